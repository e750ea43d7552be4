use std::ops::{Deref, DerefMut};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use serde_json::Value;
use tabhand::backend::Connector;
use tabhand::{Error, ErrorKind, Reply, Settings, SnapshotOptions, Task, Then};
use tabhand_testkit::backends::{Backend, connector};
pub use tabhand_testkit::replies::{ref_after, ref_of};
use tabhand_testkit::site::Site;

/// A task, the site that it browses, and its last view.
pub struct Page {
    pub task: Task,
    pub site: Site,
    pub opened: String,
}

/// Patient enough for a machine that runs several tests at once.
pub fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.settle, settings.deadline) = (Duration::from_secs(15), Duration::from_secs(60));
    settings.target_wait = Duration::from_millis(200);
    settings
}

impl Page {
    pub async fn on(connector: Arc<dyn Connector>, settings: Settings, routes: Router) -> Self {
        Self { task: Task::new(connector, settings), site: Site::with(routes).await, opened: String::new() }
    }

    pub async fn blank(settings: Settings) -> Self {
        Self::on(connector().await, settings, Router::new()).await
    }

    /// Opens HTML, whose scripts may call `log(text)`.
    pub async fn of(html: &str) -> Self {
        let mut page = Self::blank(settings()).await;
        page.show(html).await;
        page
    }

    pub async fn fixture(name: &str) -> Self {
        let mut page = Self::blank(settings()).await;
        page.open(&format!("/{name}.html")).await;
        page
    }

    pub async fn open(&mut self, path: &str) -> String {
        self.opened = self.task.navigate(&self.site.url(path)).await.unwrap().text;
        self.opened.clone()
    }

    pub async fn show(&mut self, html: &str) -> String {
        let prelude = "<meta charset=utf-8><script>var logged = [], log = (text) => { logged.push(text) }</script>";
        self.opened = self.task.navigate(&self.site.page(&format!("{prelude}{html}"))).await.unwrap().text;
        self.opened = self.opened.lines().filter(|line| !line.starts_with("url: ")).collect::<Vec<_>>().join("\n");
        self.opened.clone()
    }

    pub async fn view(&mut self) -> String {
        without_header(self.task.snapshot(&Default::default()).await.unwrap())
    }

    pub async fn whole(&mut self) -> String {
        without_header(self.task.snapshot(&SnapshotOptions::whole_page()).await.unwrap())
    }

    pub async fn inside(&mut self, target: &str) -> String {
        let mut options = SnapshotOptions::whole_page();
        options.target = Some(target.into());
        without_header(self.task.snapshot(&options).await.unwrap())
    }

    /// The ref on the first line of the whole page that holds a text.
    pub async fn the(&mut self, text: &str) -> String {
        ref_of(&self.whole().await, text)
    }

    pub async fn try_click(&mut self, text: &str) -> Result<String, Error> {
        let target = self.the(text).await;
        self.click_ref(&target).await
    }

    pub async fn click_ref(&mut self, target: &str) -> Result<String, Error> {
        Ok(self.task.click(target, &Default::default()).await?.text)
    }

    pub async fn click_on(&mut self, text: &str) -> String {
        self.try_click(text).await.unwrap()
    }

    pub async fn fill(&mut self, field: &str, text: &str) -> Result<String, Error> {
        let target = self.the(field).await;
        Ok(self.task.type_text(&target, text, Then::Stay).await?.text)
    }

    pub async fn choose(&mut self, field: &str, values: &[&str]) -> Result<String, Error> {
        let (target, values) =
            (self.the(field).await, values.iter().map(|value| value.to_string()).collect::<Vec<_>>());
        Ok(self.task.select(&target, &values).await?.text)
    }

    pub async fn js(&mut self, expression: &str) -> Value {
        self.task.evaluate(expression).await.unwrap().value
    }

    /// What the page passed to `log`, joined by commas.
    pub async fn log(&mut self) -> String {
        self.js("logged.join()").await.as_str().unwrap().to_owned()
    }
}

impl Deref for Page {
    type Target = Task;
    fn deref(&self) -> &Task {
        &self.task
    }
}

impl DerefMut for Page {
    fn deref_mut(&mut self) -> &mut Task {
        &mut self.task
    }
}

pub fn without_header(reply: Reply) -> String {
    reply
        .text
        .lines()
        .filter(|line| !line.starts_with("url: ") && !line.starts_with("title: "))
        .collect::<Vec<_>>()
        .join("\n")
}

#[track_caller]
pub fn has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "expected {part:?} in:\n{}", text.to_string());
}

#[track_caller]
pub fn lacks(text: impl ToString, part: &str) {
    assert!(!text.to_string().contains(part), "did not expect {part:?} in:\n{}", text.to_string());
}

/// Returns the message.
#[track_caller]
pub fn fails<T: std::fmt::Debug>(outcome: Result<T, Error>, kind: ErrorKind, part: &str) -> String {
    let error = outcome.expect_err("the call should fail");
    has(&error, part);
    assert_eq!(error.kind(), kind, "{error}");
    error.to_string()
}

/// Runs a test that is known to fail on Firefox. There it fails once it passes, so that the mark is taken off.
pub async fn fails_on_firefox(why: &str, test: impl Future<Output = ()>) {
    if Backend::chosen() != Backend::WebDriverFirefox {
        return test.await;
    }
    let outcome = AssertUnwindSafe(test).catch_unwind().await;
    assert!(outcome.is_err(), "this now passes on Firefox, where it was known that {why}");
}

pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}
