use std::sync::Arc;
use std::time::Duration;

use tabhand_backend::{
    BrowserBackend, Button, Connector, Evaluation, Event, Events, FramePoint, Input, Navigation, Result,
    SessionOptions, TabId,
};
use tabhand_webdriver::{WebDriverConnector, WebDriverOptions};
use tempfile::TempDir;

/// Offers the elements that match a selector.
const PAGE_SCRIPT: &str = "let offered = [];
    globalThis.tabhand = {
        call: (_, selector) => String((offered = [...document.querySelectorAll(selector)]).length),
        offered: () => offered,
    };";

pub fn browser(name: &str) -> WebDriverOptions {
    let mut options = WebDriverOptions::default();
    options.browser_name = Some(name.into());
    options
}

/// Turns a hang into a failure.
pub async fn in_time<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(150), work).await.expect("no hang")
}

pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    in_time(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
}

/// A session with one tab.
pub struct Task {
    pub backend: Arc<dyn BrowserBackend>,
    pub tab: TabId,
    pub events: Events,
    pub folder: TempDir,
}

impl Task {
    pub async fn start(options: WebDriverOptions) -> Self {
        Self::on(&WebDriverConnector::new(options), |_| {}).await.unwrap()
    }

    pub async fn on(connector: &WebDriverConnector, adjust: impl FnOnce(&mut SessionOptions)) -> Result<Self> {
        let folder = tempfile::tempdir().unwrap();
        let mut options = SessionOptions::new(PAGE_SCRIPT.into(), folder.path().into());
        adjust(&mut options);
        let backend = connector.connect(options).await?;
        Ok(Self { tab: backend.open_tab().await?, events: backend.events().unwrap(), backend, folder })
    }

    pub async fn go(&self, url: &str) {
        self.backend.navigate(&self.tab, Navigation::Url(url.into())).await.unwrap();
        self.value("document.readyState == 'complete' || new Promise((done) => addEventListener('load', done))").await;
    }

    pub async fn value(&self, expression: &str) -> String {
        match self.backend.evaluate(&self.tab.frame(), expression, "String").await.unwrap() {
            Evaluation::Value(value) => value,
            Evaluation::Threw(error) => panic!("{expression} threw {error}"),
        }
    }

    /// Clicks near the top left corner.
    pub async fn click(&self) -> Result<()> {
        let point = FramePoint { frame: self.tab.frame(), x: 20.0, y: 15.0 };
        let events = [Input::Move(vec![point]), Input::Press(Button::Left, 1), Input::Release(Button::Left, 1)];
        self.backend.input(&self.tab, &self.tab.frame(), &events).await
    }

    pub async fn wait<T>(&mut self, mut pick: impl FnMut(Event) -> Option<T>) -> T {
        loop {
            let event = self.events.recv().await.expect("the event comes before the session ends");
            println!("{event:?}");
            if let Some(found) = pick(event) {
                return found;
            }
        }
    }
}
