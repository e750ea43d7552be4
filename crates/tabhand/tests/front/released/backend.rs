//! A backend that knows only the traits and types of 0.1.0. It passes the work on to a real one.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use tabhand::backend::{
    BrowserBackend, Capabilities, Connector, Cookie, Dialog, Error, Evaluation, Event, Events, FrameId, FramePoint,
    Input, Key, Navigation, Rect, RequestFilter, Result, SessionOptions, TabId, Viewport, async_trait,
};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

pub struct OldConnector {
    inner: Arc<dyn Connector>,
    /// Makes every read of the cookies fail.
    pub hides_cookies: Arc<AtomicBool>,
}

impl OldConnector {
    pub async fn new() -> Arc<Self> {
        Arc::new(Self { inner: tabhand_testkit::backends::connector().await, hides_cookies: Arc::default() })
    }
}

#[async_trait]
impl Connector for OldConnector {
    async fn connect(&self, given: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        let mut options = SessionOptions::new(given.page_script, given.download_dir);
        let Viewport { width, height } = given.viewport;
        (options.viewport, options.hook_script) = (Viewport { width, height }, given.hook_script);
        options.max_download_bytes = given.max_download_bytes;
        options.filter = given.filter.map(|RequestFilter { allows, only, .. }| {
            let mut filter = RequestFilter::new(move |url| allows(url));
            filter.only = only;
            filter
        });
        let inner = self.inner.connect(options).await?;
        let (sender, events) = unbounded_channel();
        let relay = Arc::new(Mutex::new((inner.events().expect("the first call"), sender)));
        let pumped = relay.clone();
        tokio::spawn(std::future::poll_fn(move |context| {
            let (from, to) = &mut *pumped.lock().unwrap();
            while let Some(event) = std::task::ready!(from.poll_recv(context)) {
                _ = old_event(event).map(|event| to.send(event));
            }
            Poll::Ready(())
        }));
        let hides_cookies = self.hides_cookies.clone();
        Ok(Arc::new(OldBackend { inner, relay, events: Mutex::new(Some(events)), hides_cookies }))
    }

    async fn shutdown(&self) {
        self.inner.shutdown().await;
    }
}

/// Every variant is matched and made with all its fields, so that a new field breaks the build.
fn old_event(event: Event) -> Option<Event> {
    macro_rules! remade {
        ($($variant:ident { $($field:ident),* })*) => {
            match event {
                $(Event::$variant { $($field),* } => Some(Event::$variant { $($field),* }),)*
                Event::DialogOpened { tab, dialog: Dialog { kind, message, default_text, .. } } => {
                    Some(Event::DialogOpened { tab, dialog: Dialog::new(kind, message, default_text) })
                }
                _ => None,
            }
        };
    }
    remade! {
        TabOpened { tab, opener } TabClosed { tab } NavigationStarted { tab, frame, url } Committed { tab, frame, url }
        NavigationEnded { tab, frame, error } UrlChanged { tab, frame, url } RequestStarted { tab, id, kind, url }
        RequestEnded { tab, id } RequestBlocked { url } DialogClosed { tab } DownloadStarted { id, name }
        DownloadEnded { id, file } Console { tab, level, text } Exception { tab, text } Crashed { tab }
        Disconnected { reason }
    }
}

fn old_input(input: &Input) -> Result<Input> {
    let point = |FramePoint { frame: FrameId(frame), x, y }| FramePoint { frame: FrameId(frame), x, y };
    match input.clone() {
        Input::Move(points) => Ok(Input::Move(points.into_iter().map(point).collect())),
        known @ (Input::Press(_, _)
        | Input::Release(_, _)
        | Input::Wheel(_, _)
        | Input::KeyDown(Key::Char(_) | Key::Named(_))
        | Input::KeyUp(_)
        | Input::Text(_)) => Ok(known),
        other => Err(Error::Unsupported(format!("{other:?}"))),
    }
}

struct OldBackend {
    inner: Arc<dyn BrowserBackend>,
    relay: Arc<Mutex<(Events, UnboundedSender<Event>)>>,
    events: Mutex<Option<Events>>,
    hides_cookies: Arc<AtomicBool>,
}

impl OldBackend {
    /// Events that came before a reply must be in the queue when it returns.
    fn after_events<T>(&self, reply: T) -> T {
        let (from, to) = &mut *self.relay.lock().unwrap();
        std::iter::from_fn(|| from.try_recv().ok()).filter_map(old_event).for_each(|event| _ = to.send(event));
        reply
    }
}

#[async_trait]
impl BrowserBackend for OldBackend {
    fn capabilities(&self) -> Capabilities {
        let (real, mut old) = (self.inner.capabilities(), Capabilities::default());
        (old.interrupt, old.insert_text, old.native_drag) = (real.interrupt, real.insert_text, real.native_drag);
        (old.upload, old.download, old.filter_requests) = (real.upload, real.download, real.filter_requests);
        old
    }

    fn events(&self) -> Option<Events> {
        self.events.lock().unwrap().take()
    }

    async fn open_tab(&self) -> Result<TabId> {
        let TabId(id) = self.after_events(self.inner.open_tab().await)?;
        Ok(TabId(id))
    }

    async fn activate_tab(&self, tab: &TabId) -> Result<()> {
        self.after_events(self.inner.activate_tab(tab).await)
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        self.after_events(self.inner.close_tab(tab).await)
    }

    async fn navigate(&self, tab: &TabId, to: Navigation) -> Result<()> {
        use Navigation::{Back, EmptyAt, Forward, Reload, Url};
        if !matches!(to, Url(_) | Back | Forward | Reload | EmptyAt(_)) {
            return Err(Error::Unsupported(format!("{to:?}")));
        }
        self.after_events(self.inner.navigate(tab, to).await)
    }

    async fn call(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        self.after_events(self.inner.call(frame, method, json).await)
    }

    async fn reveal(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>> {
        self.after_events(self.inner.reveal(frame).await)
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        match self.after_events(self.inner.evaluate(frame, expression, format).await)? {
            known @ (Evaluation::Value(_) | Evaluation::Threw(_)) => Ok(known),
        }
    }

    async fn input(&self, tab: &TabId, frame: &FrameId, events: &[Input]) -> Result<()> {
        let events = events.iter().map(old_input).collect::<Result<Vec<_>>>()?;
        self.after_events(self.inner.input(tab, frame, &events).await)
    }

    async fn set_files(&self, frame: &FrameId, files: &[PathBuf]) -> Result<()> {
        self.after_events(self.inner.set_files(frame, files).await)
    }

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        self.after_events(self.inner.answer_dialog(tab, accept, text).await)
    }

    async fn screenshot(&self, tab: &TabId, part: Option<Rect>) -> Result<Vec<u8>> {
        let Rect { x: _, y: _, width: _, height: _ } = part.unwrap_or_default();
        self.after_events(self.inner.screenshot(tab, part).await)
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        if self.hides_cookies.load(Ordering::Relaxed) {
            return Err(Error::Protocol("the cookies are hidden".into()));
        }
        self.after_events(self.inner.cookies().await)
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.after_events(self.inner.set_cookies(cookies).await)
    }

    async fn interrupt(&self, tab: &TabId) -> Result<()> {
        self.after_events(self.inner.interrupt(tab).await)
    }

    async fn stop_loading(&self, tab: &TabId) -> Result<()> {
        self.after_events(self.inner.stop_loading(tab).await)
    }

    async fn close(&self) -> Result<()> {
        self.inner.close().await
    }
}
