//! Counts calls for Prometheus.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};

const SECONDS: [f64; 10] = [0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 20.0, 60.0];

type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    times: Family<Labels<1>, Histogram>,
    tasks: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let (mut registry, calls, tasks) = (Registry::with_prefix("tabhand"), Family::default(), Gauge::default());
        let times: Family<_, Histogram> = Family::new_with_constructor(|| Histogram::new(SECONDS));
        registry.register("calls", "Calls that have ended, by tool and by ok or the kind of error", calls.clone());
        registry.register_with_unit("call_duration", "How long calls took", Unit::Seconds, times.clone());
        registry.register("tasks", "Tasks that are open", tasks.clone());
        Self { registry, calls, times, tasks }
    }

    pub fn count(&self, tool: &str, outcome: &str, took: Duration) {
        self.calls.get_or_create(&[("tool", tool.into()), ("outcome", outcome.into())]).inc();
        self.times.get_or_create(&[("tool", tool.into())]).observe(took.as_secs_f64());
    }

    pub fn text(&self, open_tasks: usize) -> String {
        self.tasks.set(open_tasks as i64);
        let mut text = String::new();
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
