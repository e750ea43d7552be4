//! One session: the trait's methods, as commands.

mod cookies;
mod files;
mod input;
mod load;
mod navigate;
mod network;
mod screenshot;
mod script;
mod version;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide_cdp::cdp::browser_protocol::{page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use futures_util::future::join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tabhand_backend::{
    BodyOf, BrowserBackend, Capabilities, ClosedDoor, Cookie, Door, Emulation, Error, Evaluation, Events, FrameId,
    Input, Navigation, Permission, Rect, Responder, Result, SessionOptions, TabId, async_trait,
};
use tabhand_rpc::Gate;
use tabhand_rpc::chromium::NO_SOCKET_RULES;
use tabhand_rpc::{Call, Reply};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use self::version::Version;
use crate::browser::{Browser, CLOSE_TIMEOUT};
use crate::link::Link;
use crate::setup::Place;
use crate::state::{SessionKey, State};

/// How Chromium says that a command's document or frame is no longer there.
const DOCUMENT_GONE: &[&str] = &[
    "Cannot find context",
    "Execution context was destroyed",
    "Inspected target navigated or closed",
    "uniqueContextId not found",
    "Could not find object with given id",
    "No frame for given id",
    "Not attached to an active page",
    "Session with given id not found",
];
const CLOSED: &str = "the session was closed";
/// Longer than the half second that Chromium gives a blocked page to unload.
const CLOSE_AGAIN: Duration = Duration::from_secs(1);

pub(crate) struct Session {
    browser: Arc<Browser>,
    key: SessionKey,
    context: Option<String>,
    options: Arc<SessionOptions>,
    events: Mutex<Option<Events>>,
    /// The tab that was last opened or activated.
    front: Mutex<Option<TabId>>,
    is_mac: bool,
    runtime: Handle,
    _gate: Option<Gate>,
    _door: Option<ClosedDoor>,
    doors_watch: Option<JoinHandle<()>>,
}

impl Session {
    /// Runs as a task of its own, so that a caller who gives up leaves no context behind.
    pub async fn open(browser: Arc<Browser>, options: SessionOptions) -> Result<Arc<Self>> {
        let opening = tokio::spawn(Self::open_now(browser, Arc::new(options)));
        opening.await.map_err(|error| Error::Start(error.to_string()))?
    }

    async fn open_now(browser: Arc<Browser>, options: Arc<SessionOptions>) -> Result<Arc<Self>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            browser_context_id: String,
        }

        let setup = &browser.setup;
        let (sender, events) = mpsc::unbounded_channel();
        let gate = match options.filter.clone().filter(|filter| filter.only.is_none()) {
            // Its page has run unfiltered, and has its sockets and workers.
            Some(_) if setup.options.first_tab => {
                let advice = "Turn off cdp.first_tab, so that the agent gets a new tab.";
                return Err(Error::Start(format!("a URL policy cannot hold in a tab that is open already. {advice}")));
            }
            Some(filter) if setup.can_have_gate() => Some(Gate::open(filter, sender.downgrade()).await?),
            _ => None,
        };
        let refused = |error| {
            let advice =
                "Check that it is Chromium, Chrome or Edge, and that a URL names the browser and not one page.";
            Error::Start(format!("the browser opened no session: {error}. {advice}"))
        };
        let version = browser.shared.lock().link.send(GetVersionParams::default());
        let version: Version = version.parse().await.map_err(refused)?;
        version.check()?;
        let is_mac =
            version.is_mac() || (tabhand_platform::browsers::IS_MAC && matches!(setup.place, Place::Launched(_)));
        let mut context = None;
        if setup.isolates() {
            let proxy = setup.proxy.as_ref().map(|proxy| &proxy.server);
            let create = browser.shared.lock().link.send(target::CreateBrowserContextParams {
                dispose_on_detach: Some(true),
                proxy_server: proxy.or(gate.as_ref().map(|gate| &gate.proxy_rules)).cloned(),
                proxy_bypass_list: gate.as_ref().map(|_| Gate::BYPASS_NOTHING.into()).or_else(|| setup.proxy_bypass()),
                ..Default::default()
            });
            context = Some(create.parse::<Created>().await.map_err(refused)?.browser_context_id);
        }
        let doors = options.filter.as_ref().map(|filter| &filter.doors);
        let door = doors.zip(setup.debugging_port().await).map(|(doors, port)| doors.close(Door::Driver(port)));
        let changes = doors.map(|doors| doors.changes());
        let (key, required) = browser.shared.lock().add_session(context.clone(), options.clone(), sender)?;
        let doors_watch = changes.map(|mut changes| {
            let shared = browser.shared.clone();
            tokio::spawn(async move {
                while changes.changed().await.is_ok() {
                    shared.lock().retell(key);
                }
            })
        });
        let events = Mutex::new(Some(events));
        let session = Arc::new(Self {
            browser,
            key,
            context,
            options,
            events,
            front: Mutex::default(),
            is_mac,
            runtime: Handle::current(),
            _gate: gate,
            _door: door,
            doors_watch,
        });
        for command in required {
            command.await.map_err(refused)?;
        }
        Ok(session)
    }

    fn front(&self) -> MutexGuard<'_, Option<TabId>> {
        self.front.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks after every change until there is an answer, or the session is over. Waits out a reconnection.
    async fn until<T>(&self, mut answer: impl FnMut(&mut State) -> Result<Option<T>>) -> Result<T> {
        let ask = |state: &mut State| {
            if !state.sessions.contains_key(&self.key) {
                return Some(Err(Error::Disconnected(state.lost.clone().unwrap_or_else(|| CLOSED.into()))));
            }
            if state.reconnecting { None } else { answer(state).transpose() }
        };
        self.browser.shared.until(ask).await
    }

    async fn with<T>(&self, mut read: impl FnMut(&mut State) -> Result<T>) -> Result<T> {
        self.until(|state| read(state).map(Some)).await
    }

    /// The way to a tab of this session, crashed or not.
    fn any_tab(&self, state: &State, tab: &TabId) -> Result<Link> {
        let tab = state.tabs.get(tab).filter(|tab| tab.session == self.key).ok_or(Error::TabClosed)?;
        Ok(state.link.to(&tab.target))
    }

    fn live_tab(&self, state: &State, tab: &TabId) -> Result<Link> {
        let link = self.any_tab(state, tab)?;
        let target = link.target.as_ref().and_then(|target| state.targets.get(target));
        if target.is_some_and(|target| target.crashed) { Err(Error::Crashed) } else { Ok(link) }
    }

    async fn tab(&self, tab: &TabId) -> Result<Link> {
        self.with(|state| self.live_tab(state, tab)).await
    }

    /// Names the widest cause of a failure: the browser, then the tab, then the document.
    async fn explain(&self, tab: Option<&TabId>, error: tabhand_rpc::Error) -> Error {
        use tabhand_rpc::Error::{Closed, Remote, SessionEnded};

        let wider = self.until(|state| {
            // The connection fails new calls a moment before it reports its end.
            let is_known = !state.link.connection.is_closed();
            is_known.then(|| tab.map(|tab| self.live_tab(state, tab)).transpose()).transpose()
        });
        match (wider.await, error) {
            (Err(wider), _) => wider,
            (_, SessionEnded) => Error::DocumentGone,
            (_, Closed(_)) => {
                Error::Protocol("the connection dropped and was restored; the command may have run".into())
            }
            (_, Remote { message, .. }) if message.contains("Target crashed") => Error::Crashed,
            (_, Remote { message, .. }) if DOCUMENT_GONE.iter().any(|sign| message.contains(sign)) => {
                Error::DocumentGone
            }
            (_, other) => Error::Protocol(other.to_string()),
        }
    }

    async fn done(&self, tab: Option<&TabId>, call: Call) -> Result<Reply> {
        match call.await {
            Ok(reply) => Ok(reply),
            Err(error) => Err(self.explain(tab, error).await),
        }
    }

    /// For commands to every target, of which any may go away meanwhile.
    async fn all_done(&self, calls: Vec<Call>) -> Result<()> {
        for call in calls {
            match self.done(None, call).await {
                Ok(_) | Err(Error::DocumentGone | Error::Crashed) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn answer<T: DeserializeOwned>(&self, tab: Option<&TabId>, call: Call) -> Result<T> {
        self.done(tab, call).await?.parse().map_err(|error| Error::Protocol(error.to_string()))
    }

    async fn tab_to_adopt(&self) -> Result<Option<String>> {
        let setup = &self.browser.setup;
        if !setup.options.first_tab || !setup.is_users_context() || self.front().is_some() {
            return Ok(None);
        }
        let link = self.with(|state| Ok(state.link.clone())).await?;
        let open: serde_json::Value = self.answer(None, link.send(target::GetTargetsParams::default())).await?;
        let first = open["targetInfos"].as_array().into_iter().flatten().find(|target| target["type"] == "page");
        Ok(first.and_then(|tab| tab["targetId"].as_str()).map(String::from))
    }

    /// Ends the session at once, and returns the browser's pending confirmations.
    fn end(&self) -> Vec<Call> {
        self.browser.shared.change(|state| {
            let closes = state.dispose(self.key);
            state.remove_session(self.key, CLOSED);
            if self.browser.setup.host().is_some() {
                state.lose(CLOSED);
            }
            closes
        })
    }
}

#[async_trait]
impl BrowserBackend for Session {
    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.isolated_world = true;
        capabilities.preload_scripts = true;
        capabilities.pushed_events = true;
        capabilities.storage_access = true;
        capabilities.closed_roots = true;
        capabilities.focus_across_origins = true;
        capabilities.interrupt = true;
        capabilities.insert_text = true;
        capabilities.native_drag = true;
        capabilities.upload = true;
        (capabilities.log_network, capabilities.emulate) = (true, true);
        (capabilities.emulate_touch, capabilities.emulate_color_scheme) = (true, true);
        (capabilities.http_logins, capabilities.accept_certificates) = (true, true);
        let setup = &self.browser.setup;
        capabilities.trust_authorities = matches!(setup.place, Place::Launched(_)) && setup.isolates();
        capabilities.persons_logins = setup.is_users_context();
        capabilities.plain_names = setup.plain_names;
        capabilities.respond = !setup.is_users_context();
        capabilities.command_key = self.is_mac;
        capabilities.download = self.browser.setup.can_download();
        (capabilities.filter_requests, capabilities.hold_requests) =
            (!setup.options.first_tab, !setup.options.first_tab);
        capabilities
    }

    fn events(&self) -> Option<Events> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    async fn open_tab(&self) -> Result<TabId> {
        let existing = self.tab_to_adopt().await?;
        let Ok(opened) = self.with(|state| Ok(state.open_tab(self.key, existing.clone()))).await?.await else {
            return Err(self.explain(None, tabhand_rpc::Error::SessionEnded).await);
        };
        let (tab, preparation) = opened?;
        if let Some(timezone) = preparation.timezone
            && timezone.await.is_err_and(|error| error.to_string().contains("Invalid timezone"))
        {
            self.close_tab(&tab).await?;
            let zone = self.browser.setup.options.timezone.as_deref().unwrap_or_default();
            return Err(Error::Start(format!("{zone:?} is not a time zone. Use an IANA name such as Europe/Berlin.")));
        }
        self.done(Some(&tab), preparation.scripts).await?;
        if let Some(rules) = preparation.socket_rules
            && let Err(error) = self.done(Some(&tab), rules).await
        {
            self.close_tab(&tab).await?;
            return Err(if let Error::Protocol(_) = error { Error::Start(NO_SOCKET_RULES.into()) } else { error });
        }
        *self.front() = Some(tab.clone());
        Ok(tab)
    }

    async fn activate_tab(&self, tab: &TabId) -> Result<()> {
        let link = self.with(|state| self.any_tab(state, tab).map(|_| state.link.clone())).await?;
        *self.front() = Some(tab.clone());
        if self.browser.setup.is_in_use() {
            return Ok(());
        }
        self.done(Some(tab), link.send(target::ActivateTargetParams::new(tab.0.clone()))).await.map(drop)
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        let link = self.with(|state| self.any_tab(state, tab).map(|_| state.link.clone())).await?;
        loop {
            link.send(target::CloseTargetParams::new(tab.0.clone()));
            let closed = self.until(|state| Ok((!state.tabs.contains_key(tab)).then_some(())));
            // Chromium forgets the request if a navigation commits meanwhile.
            if let Ok(outcome) = tokio::time::timeout(CLOSE_AGAIN, closed).await {
                return outcome;
            }
        }
    }

    async fn navigate(&self, tab: &TabId, to: Navigation) -> Result<()> {
        match to {
            Navigation::Url(url) => self.go_to(tab, &url).await,
            Navigation::Back => self.go_through_history(tab, -1).await,
            Navigation::Forward => self.go_through_history(tab, 1).await,
            Navigation::Reload => self.reload(tab).await,
            Navigation::EmptyAt(origin) => self.go_to_empty_page(tab, &origin).await,
            other => Err(Error::Unsupported(format!("the navigation {other:?}"))),
        }
    }

    async fn call(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        self.call_script(frame, method, json).await
    }

    async fn reveal(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>> {
        self.reveal_offered(frame).await
    }

    async fn reveal_listeners(&self, frame: &FrameId) -> Result<()> {
        self.reveal_listening(frame).await
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        self.evaluate_in_page(frame, expression, format).await
    }

    async fn input(&self, tab: &TabId, _frame: &FrameId, events: &[Input]) -> Result<()> {
        self.send_input(tab, events).await
    }

    async fn set_files(&self, frame: &FrameId, files: &[PathBuf]) -> Result<()> {
        let names: HashSet<_> = files.iter().map(|file| file.file_name()).collect();
        match &self.browser.setup.place {
            // Chromium ignores an empty list of paths.
            _ if files.is_empty() => self.set_file_contents(frame, files).await,
            Place::Launched(_) => self.set_file_paths(frame, files, None).await,
            // A host keeps uploads in one folder, where one would replace its namesake.
            Place::Hosted(host) if host.files().is_some() && names.len() == files.len() => {
                self.set_file_paths(frame, files, host.files()).await
            }
            _ => self.set_file_contents(frame, files).await,
        }
    }

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        let answer = self.with(|state| {
            if state.tabs.get(tab).is_some_and(|tab| tab.dialog_request.is_some()) {
                return Err(Error::Protocol("Hermes holds this dialog. Answer it with Hermes's browser_dialog".into()));
            }
            let default_text = || Some(state.tabs.get(tab)?.dialog.as_ref()?.default_text.clone());
            let prompt_text = text.map(String::from).or_else(default_text);
            Ok(self.live_tab(state, tab)?.send(page::HandleJavaScriptDialogParams { accept, prompt_text }))
        });
        self.done(Some(tab), answer.await?).await.map(drop)
    }

    async fn screenshot(&self, tab: &TabId, part: Option<Rect>) -> Result<Vec<u8>> {
        self.capture(tab, part).await
    }

    async fn print(&self, tab: &TabId) -> Result<Vec<u8>> {
        self.print_tab(tab).await
    }

    async fn body(&self, tab: &TabId, request: &str, of: BodyOf) -> Result<Option<Vec<u8>>> {
        self.read_body(tab, request, of).await
    }

    async fn respond(&self, responder: Option<Responder>) -> Result<()> {
        self.check_owns_workers(responder.is_some(), "fixed responses")?;
        self.all_done(self.with(|state| Ok(state.respond(self.key, responder.clone()))).await?).await
    }

    async fn emulate(&self, emulation: &Emulation) -> Result<()> {
        self.check_owns_workers(emulation.offline, "being offline")?;
        self.all_done(self.with(|state| Ok(state.emulate(self.key, emulation))).await?).await
    }

    async fn grant(&self, origin: &str, permission: Permission) -> Result<()> {
        self.set_permission(origin, permission).await
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        self.read_cookies().await
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.write_cookies(cookies).await
    }

    async fn interrupt(&self, tab: &TabId) -> Result<()> {
        let stops = self.with(|state| {
            self.live_tab(state, tab)?;
            let targets = state.targets.iter().filter(|(_, target)| target.is_in(tab) && !target.crashed);
            Ok(join_all(targets.map(|(id, _)| state.link.to(id).send(runtime::TerminateExecutionParams::default()))))
        });
        // Frames that share a process refuse all requests but the first.
        stops.await?.await;
        self.tab(tab).await.map(drop)
    }

    async fn processor_share(&self, tab: &TabId) -> f64 {
        self.measure_share(tab).await.unwrap_or_default()
    }

    async fn stop_loading(&self, tab: &TabId) -> Result<()> {
        self.done(Some(tab), self.tab(tab).await?.send(page::StopLoadingParams::default())).await.map(drop)
    }

    async fn live_view_url(&self) -> Result<Option<String>> {
        let front = self.front().clone();
        match self.browser.setup.host() {
            Some(host) => host.live_view_url(front.as_ref()).await,
            None => Ok(None),
        }
    }

    async fn close(&self) -> Result<()> {
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, join_all(self.end())).await;
        let Some(host) = self.browser.setup.host() else { return Ok(()) };
        self.browser.shared.lock().link.connection.close();
        host.release().await
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end();
        self.doors_watch.iter().for_each(JoinHandle::abort);
        if let Some(host) = self.browser.setup.host().cloned() {
            self.runtime.spawn(async move { host.release().await });
        }
    }
}
