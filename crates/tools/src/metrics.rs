//! Counts calls and tasks for Prometheus.

use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};

const SECONDS: [f64; 10] = [0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 20.0, 60.0];

type Labels = Vec<(&'static str, String)>;

/// The counts of one tenant, or of a registry that has none. Those of one server are read together.
#[derive(Clone)]
pub struct Metrics {
    families: Arc<Families>,
    tenant: Option<String>,
}

struct Families {
    registry: Registry,
    calls: Family<Labels, Counter>,
    times: Family<Labels, Histogram>,
    refusals: Family<Labels, Counter>,
    gauges: [Family<Labels, Gauge>; 3],
}

/// A registry's tasks at one moment.
pub(crate) struct Load {
    pub open: usize,
    pub waiting: usize,
    pub browser_bytes: Option<u64>,
}

impl std::fmt::Debug for Metrics {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Metrics").field("tenant", &self.tenant).finish_non_exhaustive()
    }
}

impl Default for Metrics {
    fn default() -> Self {
        let (mut registry, calls, refusals) = (Registry::with_prefix("tabhand"), Family::default(), Family::default());
        let times: Family<_, Histogram> = Family::new_with_constructor(|| Histogram::new(SECONDS));
        let gauges: [Family<Labels, Gauge>; 3] = Default::default();
        registry.register("calls", "Calls that have ended, by tool and by ok or the kind of error", calls.clone());
        registry.register_with_unit("call_duration", "How long calls took", Unit::Seconds, times.clone());
        registry.register("tasks_refused", "Tasks that got no place", refusals.clone());
        registry.register("tasks", "Tasks that are open", gauges[0].clone());
        registry.register("tasks_waiting", "Tasks that wait for a place", gauges[1].clone());
        registry.register_with_unit("browser_memory", "The memory of local browsers", Unit::Bytes, gauges[2].clone());
        Self { families: Arc::new(Families { registry, calls, times, refusals, gauges }), tenant: None }
    }
}

impl Metrics {
    /// Those of a tenant of the same server.
    #[must_use]
    pub fn of_tenant(&self, tenant: &str) -> Self {
        Self { families: self.families.clone(), tenant: Some(tenant.into()) }
    }

    fn labels(&self, more: &[(&'static str, &str)]) -> Labels {
        let tenant = self.tenant.as_deref().map(|tenant| ("tenant", tenant));
        tenant.iter().chain(more).map(|(name, value)| (*name, value.to_string())).collect()
    }

    pub(crate) fn count(&self, tool: &str, outcome: &str, took: Duration) {
        self.families.calls.get_or_create(&self.labels(&[("tool", tool), ("outcome", outcome)])).inc();
        self.families.times.get_or_create(&self.labels(&[("tool", tool)])).observe(took.as_secs_f64());
    }

    pub(crate) fn note(&self, Load { open, waiting, browser_bytes }: Load, new_refusals: u64) {
        self.families.refusals.get_or_create(&self.labels(&[])).inc_by(new_refusals);
        for (gauge, value) in self.families.gauges.iter().zip([Some(open as u64), Some(waiting as u64), browser_bytes])
        {
            value.into_iter().for_each(|value| _ = gauge.get_or_create(&self.labels(&[])).set(value as i64));
        }
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        _ = prometheus_client::encoding::text::encode(&mut text, &self.families.registry);
        // The encoder writes braces around no labels too.
        text.replace("{} ", " ")
    }
}
