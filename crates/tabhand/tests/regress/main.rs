//! Locators, flows and baselines, against real browsers.

mod breaks;
mod cli;
mod django;
mod export;
mod jobs;
mod locators;
mod outcomes;
mod recording;
mod redesign;
mod report;
mod suites;
#[allow(dead_code, unused_imports, reason = "shared with the tests of the front ends")]
#[path = "../front/support.rs"]
mod support;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::response::Html;
use axum::routing::get;
use tabhand::check::{Flow, Played, ReplayOptions, Variables};
use tabhand::{Browser, Config, SnapshotOptions, Task};
use tabhand_testkit::backends::Backend;
use tabhand_testkit::replies::ref_after;
use tabhand_testkit::site::Site;

async fn browser_on(backend: Backend) -> Browser {
    let mut config = Config::default();
    config.set("timeouts.call", "90s").unwrap().set("timeouts.settle", "60s").unwrap();
    Browser::with_connector(backend.shared().await, &config).unwrap()
}

async fn browser() -> Browser {
    browser_on(Backend::chosen()).await
}

async fn whole_page(task: &mut Task) -> String {
    for _ in 0..300 {
        let page = task.snapshot(&SnapshotOptions::whole_page()).await.unwrap();
        if !page.notes.iter().any(|note| note.starts_with("still busy")) {
            return page.text;
        }
        task.wait(&Default::default()).await.unwrap();
    }
    panic!("the page never finished loading");
}

/// For pages that are whole once they have settled.
fn impatient() -> ReplayOptions {
    let mut options = ReplayOptions::default();
    options.patience = Duration::ZERO;
    options
}

async fn replay(task: &mut Task, flow: &str, variables: &[(&str, &str)]) -> tabhand::Result<Vec<Played>> {
    let variables: Variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let mut played = Vec::new();
    Flow::parse(flow, &variables)?.replay(task, &impatient(), |step| played.push(step)).await?;
    Ok(played)
}

/// Serves `app.html` at `/app`, after a script that a test may change.
struct App {
    site: Site,
    script: Arc<Mutex<String>>,
}

impl App {
    async fn start() -> Self {
        let script = Arc::new(Mutex::new(String::new()));
        let shared = script.clone();
        let page = move || async move {
            Html(format!("{}<script>{}</script>", include_str!("app.html"), shared.lock().unwrap()))
        };
        Self { site: Site::with(axum::Router::new().route("/app", get(page))).await, script }
    }

    fn change(&self, script: &str) {
        *self.script.lock().unwrap() = script.into();
    }

    fn url(&self) -> String {
        self.site.url("/app")
    }
}
