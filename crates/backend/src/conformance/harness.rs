//! A session with one tab and two sites, and the steps that checks share. Every step panics when it fails.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::server::Server;
use crate::{
    BrowserBackend, Button, Capabilities, Connector, Error, Evaluation, Event, Events, FrameId, FramePoint, Input,
    Navigation, SessionOptions, TabId, Viewport,
};

/// Not the size of any default window.
pub const VIEWPORT: Viewport = Viewport { width: 900, height: 500 };
/// How long something that must happen may take on a busy machine.
const WAIT_LIMIT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(20);

pub struct Harness {
    pub backend: Arc<dyn BrowserBackend>,
    pub tab: TabId,
    pub top: FrameId,
    pub site: Server,
    pub other: Server,
    pub folder: TempDir,
    pub events: Events,
    /// Events that were received and that no step has taken.
    pub unread: Vec<Event>,
}

impl Harness {
    pub async fn open(connector: &dyn Connector) -> Self {
        Self::with(connector, |_, _| {}).await.expect("a session opens")
    }

    /// `adjust` gets the options and the other site's origin.
    pub async fn with(
        connector: &dyn Connector,
        adjust: impl FnOnce(&mut SessionOptions, &str),
    ) -> Result<Self, Error> {
        let (site, other) = (Server::start("127.0.0.1").await, Server::start("localhost").await);
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut options = SessionOptions::new(include_str!("page.js").into(), folder.path().into());
        options.viewport = VIEWPORT;
        options.hook_script = Some("window.hooked = true;".into());
        adjust(&mut options, &other.origin);
        let backend = connector.connect(options).await?;
        let events = backend.events().expect("the first call gets the events");
        let tab = backend.open_tab().await.expect("a tab opens");
        Ok(Self { top: tab.frame(), backend, tab, site, other, folder, events, unread: Vec::new() })
    }

    pub fn declared(&self) -> Capabilities {
        self.backend.capabilities()
    }

    pub async fn close(self) {
        self.backend.close().await.expect("the session closes");
    }

    /// Takes the first event that `pick` accepts, waiting for it if need be.
    pub async fn event<T>(&mut self, what: &str, pick: impl Fn(&Event) -> Option<T>) -> T {
        loop {
            if let Some((at, picked)) = self.unread.iter().enumerate().find_map(|(at, event)| Some((at, pick(event)?)))
            {
                self.unread.remove(at);
                return picked;
            }
            match tokio::time::timeout(WAIT_LIMIT, self.events.recv()).await {
                Ok(Some(event)) => self.unread.push(event),
                _ => {
                    let lines: Vec<_> =
                        self.unread.iter().map(|event| format!("{:.200}", format!("{event:?}"))).collect();
                    panic!("no event for {what}; got\n{}", lines.join("\n"))
                }
            }
        }
    }

    pub async fn expect(&mut self, wanted: Event) {
        self.event(&format!("{wanted:?}"), |event| (*event == wanted).then_some(())).await;
    }

    /// Takes every event that has arrived.
    pub fn drain(&mut self) -> Vec<Event> {
        self.unread.extend(std::iter::from_fn(|| self.events.try_recv().ok()));
        std::mem::take(&mut self.unread)
    }

    pub async fn committed(&mut self, frame: &FrameId, url: &str) {
        let is_it =
            |event: &Event| matches!(event, Event::Committed { frame: at, url: to, .. } if at == frame && to == url);
        self.event(&format!("the commit of {url}"), |event| is_it(event).then_some(())).await;
    }

    /// Waits for the top frame's navigation to end without a page, and returns its error.
    pub async fn ended(&mut self) -> Option<String> {
        let top = self.top.clone();
        self.event("the end of the navigation", |event| match event {
            Event::NavigationEnded { frame, error, .. } if *frame == top => Some(error.clone()),
            _ => None,
        })
        .await
    }

    pub async fn navigate(&self, to: Navigation) -> Result<(), Error> {
        self.backend.navigate(&self.tab, to).await
    }

    /// Loads a page completely, its frames too.
    pub async fn visit(&mut self, url: &str) {
        self.navigate(Navigation::Url(url.into())).await.expect("the page opens");
        self.committed(&self.top.clone(), url).await;
        self.until(&self.top, "document.readyState == 'complete'").await;
    }

    pub async fn show(&mut self, html: &str) {
        self.visit(&self.site.page(html)).await;
    }

    /// Evaluates in the page script's world.
    pub async fn run(&self, frame: &FrameId, expression: &str) -> Value {
        let text = self.backend.call(frame, "run", &json!(expression).to_string()).await;
        serde_json::from_str(&text.unwrap_or_else(|error| panic!("{expression}: {error:?}"))).expect("JSON")
    }

    /// Evaluates in the page's world.
    pub async fn page_value(&self, frame: &FrameId, expression: &str) -> Value {
        match self.backend.evaluate(frame, expression, "(value) => JSON.stringify(value ?? null)").await {
            Ok(Evaluation::Value(text)) => serde_json::from_str(&text).expect("JSON"),
            other => panic!("{expression}: {other:?}"),
        }
    }

    /// Waits until a condition holds in the page's world.
    pub async fn until(&self, frame: &FrameId, condition: &str) {
        let holds = Ok(Evaluation::Value("true".into()));
        let start = tokio::time::Instant::now();
        loop {
            let outcome = self.backend.evaluate(frame, condition, "(value) => String(value)").await;
            if outcome == holds {
                return;
            }
            assert!(start.elapsed() < WAIT_LIMIT, "{condition} is still {outcome:?}");
            tokio::time::sleep(POLL).await;
        }
    }

    pub async fn offer(&self, frame: &FrameId, selector: &str) {
        self.run(frame, &format!("void (tabhand.offer = [...document.querySelectorAll({})])", json!(selector))).await;
    }

    /// The frames that a frame holds, in document order.
    pub async fn frames(&self, parent: &FrameId) -> Vec<FrameId> {
        self.offer(parent, "iframe").await;
        let frames = self.backend.reveal(parent).await.expect("frames are revealed");
        frames.into_iter().map(|frame| frame.expect("an iframe holds a frame")).collect()
    }

    /// A move to a point of the top frame.
    pub fn move_to(&self, x: f64, y: f64) -> Input {
        Input::Move(vec![FramePoint { frame: self.top.clone(), x, y }])
    }

    pub async fn input(&self, events: &[Input]) {
        self.backend.input(&self.tab, &self.top, events).await.expect("the input is delivered");
    }

    /// Clicks near the top left corner. The task ends when the page has handled it, which a dialog delays.
    pub fn click(&self) -> tokio::task::JoinHandle<Result<(), Error>> {
        let events = [self.move_to(10.0, 10.0), Input::Press(Button::Left, 1), Input::Release(Button::Left, 1)];
        let (backend, tab) = (self.backend.clone(), self.tab.clone());
        tokio::spawn(async move { backend.input(&tab, &tab.frame(), &events).await })
    }

    /// Runs a statement from a timer of the page. It is not awaited, since its dialog may open before the call returns.
    pub fn after(&self, millis: u32, frame: &FrameId, statement: &str) {
        let (backend, frame) = (self.backend.clone(), frame.clone());
        let expression = format!("void setTimeout(() => {{ {statement} }}, {millis})");
        tokio::spawn(async move { backend.evaluate(&frame, &expression, "String").await });
    }

    pub async fn popup(&mut self) -> TabId {
        self.event("a new tab", |event| match event {
            Event::TabOpened { tab, .. } => Some(tab.clone()),
            _ => None,
        })
        .await
    }
}

/// Waits until something outside the browser is so.
pub async fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let start = tokio::time::Instant::now();
    while !is_so() {
        assert!(start.elapsed() < WAIT_LIMIT, "it never came true that {what}");
        tokio::time::sleep(POLL).await;
    }
}

#[track_caller]
pub fn assert_unsupported<T: std::fmt::Debug>(outcome: Result<T, Error>) {
    assert!(matches!(outcome, Err(Error::Unsupported(_))), "a missing capability gave {outcome:?}");
}
