//! A session on a server without BiDi, as a [`BrowserBackend`].
//!
//! Classic WebDriver takes one command at a time and sends no events. So no command waits for long, each script also
//! reports what has happened in its document, and a background task asks when nobody else does.

mod cookies;
mod document;
mod navigate;
mod remote;
mod screenshot;
mod script;
mod watch;

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::Method;
use serde_json::{Value, json};
use tabhand_backend::{
    BrowserBackend, Button, Capabilities, Cookie, DialogKind, Error, Evaluation, Event, Events, FrameId, Input, Key,
    Navigation, Rect, Result, SessionOptions, TabId, async_trait,
};
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use self::cookies::Jar;
use self::remote::{Outbox, Remote, element_id};
use crate::actions::{self, Step};
use crate::browser::Engine;
use crate::server::Server;
use crate::{WebDriverOptions, lock};

/// How often the browser is asked while a page is loading.
const BUSY_POLL: Duration = Duration::from_millis(20);
/// And otherwise, which also keeps a Grid from finding the session idle.
const IDLE_POLL: Duration = Duration::from_millis(250);
const OPENING_ATTEMPTS: usize = 10;

/// As WebKit counts them.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);
const DOUBLE_CLICK_PIXELS: f64 = 10.0;

pub(crate) struct Session {
    remote: Arc<tokio::sync::Mutex<Remote>>,
    server: Arc<Server>,
    outbox: Arc<Outbox>,
    page_script: Arc<str>,
    capabilities: Capabilities,
    events: Mutex<Option<Events>>,
    jar: Mutex<Jar>,
    jobs: AtomicU64,
    poller: JoinHandle<()>,
}

impl Session {
    /// Refuses what only BiDi can do.
    pub fn check(browser: &WebDriverOptions, options: &SessionOptions, engine: Engine) -> Result<()> {
        let settings = [
            ("an allow or deny list", options.filter.as_ref().is_some_and(|filter| filter.only.is_none())),
            ("locale", browser.locale.is_some()),
            ("timezone", browser.timezone.is_some()),
            ("user_agent", browser.user_agent.is_some()),
        ];
        let reason = if engine == Engine::WebKit { "WebKit has none" } else { "this server offers none" };
        settings.iter().find(|(_, is_set)| *is_set).map_or(Ok(()), |(what, _)| {
            Err(Error::Start(format!(
                "{what} needs WebDriver BiDi, and {reason}. Remove the setting, or use a current Chromium or Firefox."
            )))
        })
    }

    pub async fn start(
        server: Arc<Server>,
        options: SessionOptions,
        sender: UnboundedSender<Event>,
        events: Events,
    ) -> Result<Self> {
        let (outbox, page_script) = (Arc::new(Outbox::new(sender)), options.page_script.clone());
        let mut remote = Remote::new(server.clone(), outbox.clone(), options);
        // Where a driver waits for a page although it was asked not to, it waits no longer than for a script.
        let limit = document::SCRIPT_TIMEOUT.as_millis() as u64;
        let timeouts = json!({"script": limit, "pageLoad": limit});
        let prepared = remote.send("timeouts", Some(timeouts)).await.and(remote.send("window/handles", None).await);
        let handles = prepared
            .map_err(|refusal| Error::Start(format!("the WebDriver server refused a command: {}.", refusal.message)))?;
        remote.unlisted = serde_json::from_value(handles).unwrap_or_default();

        let mut capabilities = Capabilities::default();
        capabilities.upload = server.can_upload();
        capabilities.closed_roots = server.engine != Engine::WebKit;
        capabilities.focus_across_origins = server.engine != Engine::WebKit;
        capabilities.plain_names = server.plain_names;
        capabilities.command_key = server.is_mac();
        let remote = Arc::new(tokio::sync::Mutex::new(remote));
        let poller = tokio::spawn(poll(remote.clone(), server.clone()));
        let (events, jar, jobs) = (Mutex::new(Some(events)), Mutex::default(), AtomicU64::default());
        Ok(Self { remote, server, outbox, page_script, capabilities, events, jar, jobs, poller })
    }

    /// WebKit's driver presses the left button for the middle one and the main Enter for the number pad's, and makes a
    /// double click of any two quick clicks.
    async fn prepare_webkit_for(&self, tab: &TabId, events: &[Input]) -> Result<()> {
        if events.iter().any(|event| matches!(event, Input::Press(Button::Middle, _))) {
            return Err(Error::Unsupported("the middle button in WebKit".into()));
        }
        if events.iter().any(|event| matches!(event, Input::KeyDown(Key::Numpad('\n')))) {
            return Err(Error::Unsupported("the number pad's Enter in WebKit".into()));
        }
        let Some(press) = events.iter().position(|event| matches!(event, Input::Press(_, 1))) else { return Ok(()) };
        let mut remote = self.remote.lock().await;
        let state = remote.tab(tab)?;
        let moved = events[..press]
            .iter()
            .rev()
            .find_map(|event| if let Input::Move(points) = event { points.last() } else { None });
        let (target, last) = (moved.or(state.pointer.at.as_ref()).cloned(), state.last_click.clone());
        drop(remote);
        if let Some((target, (at, time))) = target.zip(last)
            && (target.x - at.x).hypot(target.y - at.y) <= DOUBLE_CLICK_PIXELS
        {
            tokio::time::sleep_until(time + DOUBLE_CLICK_TIME).await;
        }
        Ok(())
    }
}

async fn poll(remote: Arc<tokio::sync::Mutex<Remote>>, server: Arc<Server>) {
    let mut last = Instant::now();
    loop {
        tokio::time::sleep(BUSY_POLL).await;
        let Ok(mut remote) = remote.try_lock() else { continue };
        if remote.is_busy() || last.elapsed() >= IDLE_POLL {
            if let Err(Error::Disconnected(_)) = remote.poll().await {
                return server.quit().await;
            }
            last = Instant::now();
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.poller.abort();
        self.outbox.disconnect("the session was closed");
    }
}

#[async_trait]
impl BrowserBackend for Session {
    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn events(&self) -> Option<Events> {
        lock(&self.events).take()
    }

    async fn open_tab(&self) -> Result<TabId> {
        let mut remote = self.remote.clone().lock_owned().await;
        // A task of its own: a window whose caller gave up would pass for a pop-up.
        let opening = tokio::spawn(async move {
            remote.outbox.check()?;
            let tab = remote.new_window().await?;
            remote.add_tab(&tab);
            remote.front = Some(tab.clone());
            // The window's first document may be replaced under a command.
            for _ in 1..OPENING_ATTEMPTS {
                match remote.make_blank(&tab).await {
                    Err(Error::DocumentGone | Error::Protocol(_)) => tokio::time::sleep(BUSY_POLL).await,
                    outcome => return outcome.map(|()| tab),
                }
            }
            remote.make_blank(&tab).await.map(|()| tab)
        });
        opening.await.map_err(|error| Error::Protocol(error.to_string()))?
    }

    async fn activate_tab(&self, tab: &TabId) -> Result<()> {
        let mut remote = self.remote.lock().await;
        remote.tab(tab)?;
        remote.switch_to_window(tab).await?;
        remote.front = Some(tab.clone());
        Ok(())
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        let mut remote = self.remote.lock().await;
        if remote.tab(tab)?.dialog.is_some() {
            remote.switch_to_window(tab).await?;
            remote.send("alert/dismiss", Some(json!({}))).await.ok();
        }
        if remote.tabs.len() == 1 && remote.unlisted.is_empty() {
            // A session ends with its last window.
            let spare = remote.new_window().await?;
            remote.unlisted.insert(spare.0);
        }
        let closed = async {
            remote.switch_to_window(tab).await?;
            let closed = remote.request(Method::DELETE, "window", None).await;
            closed.map_err(|refusal| remote.explain(None, refusal))
        };
        match closed.await {
            Ok(_) | Err(Error::DocumentGone) => remote.remove_frame(&tab.frame()),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn navigate(&self, tab: &TabId, to: Navigation) -> Result<()> {
        match to {
            Navigation::Url(url) => self.go_to(tab, &url).await,
            Navigation::Reload => self.reload(tab).await,
            Navigation::Back => self.traverse(tab, "back").await,
            Navigation::Forward => self.traverse(tab, "forward").await,
            Navigation::EmptyAt(origin) => self.go_to_inert_page(tab, &origin).await,
            other => Err(Error::Unsupported(format!("the navigation {other:?}"))),
        }
    }

    async fn call(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        self.call_page_script(frame, method, json).await
    }

    async fn reveal(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>> {
        self.reveal_offered(frame).await
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        self.evaluate_in_page(frame, expression, format).await
    }

    async fn input(&self, tab: &TabId, _frame: &FrameId, events: &[Input]) -> Result<()> {
        if self.server.engine == Engine::WebKit {
            self.prepare_webkit_for(tab, events).await?;
        }
        let mut remote = self.remote.lock().await;
        let pointer = &mut remote.tab(tab)?.pointer;
        let steps = actions::plan(self.server.engine, pointer, events, |points| points.last())?;
        let generation = pointer.generation;
        if steps.iter().any(|step| matches!(step, Step::Text(_))) {
            return Err(Error::Unsupported("inserting text without BiDi".into()));
        }
        for step in steps {
            let Step::Actions { mut ticks, .. } = step else { continue };
            // Older drivers take whole pixels only.
            for (_, action) in ticks.iter_mut().filter(|(_, action)| action["type"] == "pointerMove") {
                for axis in ["x", "y"] {
                    action[axis] = action[axis].as_f64().map(|pixels| pixels.round() as i64).into();
                }
            }
            let body = json!({"actions": actions::sources(&ticks, generation)});
            remote.send_to(&tab.frame(), "actions", Some(body)).await?;
        }
        remote.last_input = Some(Instant::now());
        if events.iter().any(|event| matches!(event, Input::Release(..))) {
            let state = remote.tab(tab)?;
            state.last_click = state.pointer.at.clone().map(|at| (at, Instant::now()));
        }
        Ok(())
    }

    async fn set_files(&self, frame: &FrameId, files: &[PathBuf]) -> Result<()> {
        let mut paths = Vec::new();
        for file in files {
            paths.push(self.server.upload(file).await?.to_string_lossy().into_owned());
        }
        if let Some(path) = paths.iter().find(|path| path.contains('\n')) {
            return Err(Error::Unsupported(format!("uploading {path:?}, whose name has a line break, without BiDi")));
        }
        // The driver adds to the files of a `multiple` input.
        let emptied = "const input = tabhand.offered()[0];
            input.value = '';
            for (const type of arguments[0]) input.dispatchEvent(new Event(type, { bubbles: true }));
            return input";
        let mut remote = self.remote.lock().await;
        let input = remote
            .execute(frame, emptied, json!([if paths.is_empty() { &["input", "change"][..] } else { &[] }]))
            .await?;
        if !paths.is_empty() {
            let path = format!("element/{}/value", element_id(&input).ok_or(Error::DocumentGone)?);
            remote.send_to(frame, &path, Some(json!({"text": paths.join("\n")}))).await?;
        }
        Ok(())
    }

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        let mut remote = self.remote.lock().await;
        remote.look_for_dialog(tab).await?;
        let dialog = remote.tab(tab)?.dialog.clone().ok_or_else(|| Error::Protocol("no dialog is open".into()))?;
        let answered = async {
            if accept && dialog.kind == DialogKind::Prompt {
                remote.send("alert/text", Some(json!({"text": text.unwrap_or(&dialog.default_text)}))).await?;
            }
            remote.send(if accept { "alert/accept" } else { "alert/dismiss" }, Some(json!({}))).await
        };
        answered.await.map_err(|refusal| remote.explain(Some(&tab.frame()), refusal))?;
        remote.dialog_closed(tab);
        remote.last_input = Some(Instant::now());
        Ok(())
    }

    async fn screenshot(&self, tab: &TabId, part: Option<Rect>) -> Result<Vec<u8>> {
        self.remote.lock().await.screenshot(&tab.frame(), part).await
    }

    async fn print(&self, tab: &TabId) -> Result<Vec<u8>> {
        self.remote.lock().await.print(&tab.frame()).await
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        let mut remote = self.remote.lock().await;
        remote.outbox.check()?;
        let shown = remote.front.clone().and_then(|tab| {
            let frame =
                remote.frames.get(&tab.frame()).filter(|frame| frame.pending.is_none() && frame.error.is_none())?;
            let url = url::Url::parse(&frame.url).ok().filter(|url| url.scheme().starts_with("http"))?;
            Some((tab.frame(), url))
        });
        if let Some((top, url)) = shown {
            let reply: Value = remote.send_to(&top, "cookie", None).await?;
            lock(&self.jar).update(&url, &reply);
        }
        Ok(lock(&self.jar).all())
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        cookies.iter().for_each(|cookie| lock(&self.jar).add(cookie));
        self.outbox.check()
    }

    async fn interrupt(&self, _: &TabId) -> Result<()> {
        Err(Error::Unsupported("stopping a script without BiDi".into()))
    }

    async fn processor_share(&self, _: &TabId) -> f64 {
        self.server.processor_share().await
    }

    async fn stop_loading(&self, tab: &TabId) -> Result<()> {
        let (mut remote, top) = (self.remote.lock().await, tab.frame());
        if self.server.engine == Engine::Chromium {
            let path = format!("{}/cdp/execute", self.server.vendor_prefix());
            remote.send_to(&top, &path, Some(json!({"cmd": "Page.stopLoading", "params": {}}))).await?;
        } else {
            remote.execute(&top, "stop()", json!([])).await?;
        }
        remote.end_navigation(&top);
        Ok(())
    }

    async fn close(&self) -> Result<()> {
        self.poller.abort();
        self.outbox.disconnect("the session was closed");
        self.server.quit().await;
        Ok(())
    }
}
