//! One session with one tab, for tests that speak to a backend directly.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tabhand_backend::{
    BrowserBackend, Connector, Evaluation, Event, Events, Navigation, Result, SessionOptions, TabId,
};
use tempfile::TempDir;

const WAIT_LIMIT: Duration = Duration::from_secs(60);
/// A call evaluates its `json` as an expression.
const PAGE_SCRIPT: &str = "globalThis.tabhand = {
    call: async (_, source) => String(await (0, eval)(source)),
    offered: () => [...document.querySelectorAll('input, iframe')],
    listened: (...elements) => void (globalThis.listening = elements),
};";

/// A session. Its steps panic when they fail.
pub struct Probe {
    /// The session.
    pub backend: Arc<dyn BrowserBackend>,
    /// Its tab.
    pub tab: TabId,
    /// Its events.
    pub events: Events,
    /// Its download folder.
    pub folder: TempDir,
}

impl Probe {
    /// Opens a session and a tab.
    pub async fn open(connector: &dyn Connector) -> Self {
        Self::with(connector, |_| {}).await.expect("a session opens")
    }

    /// Tries to, with other options.
    pub async fn with(connector: &dyn Connector, adjust: impl FnOnce(&mut SessionOptions)) -> Result<Self> {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut options = SessionOptions::new(PAGE_SCRIPT.into(), folder.path().into());
        adjust(&mut options);
        let backend = connector.connect(options).await?;
        let events = backend.events().expect("the first call gets the events");
        Ok(Self { tab: backend.open_tab().await?, backend, events, folder })
    }

    /// Why no session opens.
    pub async fn refusal(connector: &dyn Connector) -> String {
        Self::with(connector, |_| {}).await.err().expect("the session is refused").to_string()
    }

    /// Skips events until `pick` accepts one.
    pub async fn event<T>(&mut self, pick: impl Fn(Event) -> Option<T>) -> T {
        loop {
            let event = tokio::time::timeout(WAIT_LIMIT, self.events.recv()).await.expect("the event comes in time");
            if let Some(picked) = pick(event.expect("the event comes before the session ends")) {
                return picked;
            }
        }
    }

    /// Loads a page completely.
    pub async fn visit(&mut self, url: &str) {
        self.backend.navigate(&self.tab, Navigation::Url(url.into())).await.expect("the page opens");
        let top = self.tab.frame();
        self.event(|event| matches!(event, Event::Committed { frame, .. } if frame == top).then_some(())).await;
        self.value(
            "document.readyState == 'complete' || new Promise((done) => addEventListener('load', () => done()))",
        )
        .await;
    }

    /// Evaluates in the page's own world.
    pub async fn value(&self, expression: &str) -> Value {
        match self.backend.evaluate(&self.tab.frame(), expression, "(value) => JSON.stringify(value ?? null)").await {
            Ok(Evaluation::Value(text)) => serde_json::from_str(&text).expect("JSON"),
            other => panic!("{expression}: {other:?}"),
        }
    }
}

/// Waits until something is so, and panics after a minute.
pub async fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < WAIT_LIMIT, "it never came true that {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
