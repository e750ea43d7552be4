//! How much of a processor a tab's page is using.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tabhand_backend::TabId;

use super::Session;

const SAMPLE: Duration = Duration::from_millis(400);

impl Session {
    /// Of the tab's busiest process. Chromium interrupts a running script to answer, so one that is silent runs none.
    pub(super) async fn measure_share(&self, tab: &TabId) -> Option<f64> {
        let links = self.with(|state| {
            let targets = state.targets.iter().filter(|(_, target)| target.is_in(tab) && !target.crashed);
            Ok(targets.map(|(id, _)| state.link.to(id)).collect::<Vec<_>>())
        });
        let shares = links.await.ok()?.into_iter().map(async |link| {
            let clocks = async || {
                let reply: Value = link.call(("Performance.getMetrics", json!({}))).parse().await.ok()?;
                let metric =
                    |name| reply["metrics"].as_array()?.iter().find(|it| it["name"] == name)?["value"].as_f64();
                metric("ThreadTime").zip(metric("Timestamp"))
            };
            let (worked, at) = clocks().await?;
            tokio::time::sleep(SAMPLE).await;
            clocks().await.map(|(more, later)| (more - worked) / (later - at))
        });
        join_all(shares).await.into_iter().flatten().reduce(f64::max)
    }
}
