//! What we know of the browser: its sessions, tabs, targets and frames.

mod console;
mod downloads;
mod frames;
mod log;
mod logins;
mod overrides;
mod requests;
mod targets;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use chromiumoxide_cdp::cdp::browser_protocol::target::{CloseTargetParams, DisposeBrowserContextParams};
use chromiumoxide_types::Command;
pub(crate) use console::Thrown;
pub(crate) use frames::{Context, Frame, World};
pub(crate) use requests::pause_nothing;
use tabhand_backend::{Dialog, Emulation, Error, Event, FrameId, Responder, Result, SessionOptions, TabId};
use tabhand_rpc::{Call, Reply};
use tokio::sync::{Notify, mpsc};

use crate::devices::Devices;
use crate::link::Link;
use crate::setup::Setup;

/// The state, and a way to wait for it to change.
pub(crate) struct Shared {
    state: Mutex<State>,
    changed: Notify,
}

impl Shared {
    pub fn new(setup: Arc<Setup>, connect: impl FnOnce(Weak<Self>) -> Link) -> Arc<Self> {
        Arc::new_cyclic(|shared| {
            let state = State {
                shared: shared.clone(),
                setup,
                link: connect(shared.clone()),
                lost: None,
                reconnecting: false,
                watching: false,
                paused_in_browser: Vec::new(),
                departed: VecDeque::new(),
                last_number: 0,
                sessions: HashMap::new(),
                tabs: HashMap::new(),
                targets: HashMap::new(),
                frames: HashMap::new(),
                downloads: HashMap::new(),
            };
            Self { state: Mutex::new(state), changed: Notify::new() }
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and wakes those who wait for it.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.lock());
        self.changed.notify_waiters();
        outcome
    }

    /// Asks again after every change, until there is an answer.
    pub async fn until<T>(&self, mut answer: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(answer) = answer(&mut self.lock()) {
                return answer;
            }
            changed.await;
        }
    }
}

/// Names one of the trait's sessions. CDP's own sessions are called targets here.
pub(crate) type SessionKey = u64;

pub(crate) struct State {
    shared: Weak<Shared>,
    pub setup: Arc<Setup>,
    pub link: Link,
    /// Why the browser is gone.
    pub lost: Option<String>,
    pub reconnecting: bool,
    /// New targets are attached to us.
    watching: bool,
    /// The patterns of the requests that are paused for the whole browser, each with whether for every kind.
    paused_in_browser: Vec<(String, bool)>,
    /// The frames of strict sessions that are gone, each with since when. Their processes may still send requests.
    departed: VecDeque<(FrameId, SessionKey, Instant)>,
    last_number: u64,
    pub sessions: HashMap<SessionKey, SessionState>,
    pub tabs: HashMap<TabId, Tab>,
    /// By CDP session id.
    pub targets: HashMap<String, Target>,
    pub frames: HashMap<FrameId, Frame>,
    downloads: HashMap<String, downloads::Download>,
}

pub(crate) struct SessionState {
    /// `None` is the browser's default context.
    context: Option<String>,
    options: Arc<SessionOptions>,
    events: mpsc::UnboundedSender<Event>,
    /// `None` until the session first changes it.
    emulation: Option<Emulation>,
    responder: Option<Responder>,
    /// How many tabs we have asked for and not yet been told the ids of.
    opening: usize,
    /// Tabs that appeared meanwhile, which may be those.
    unclaimed: Vec<targets::Attached>,
    /// A tab that was open before the session, and stays open after it.
    adopted: Option<TabId>,
    /// The tabs that closed last, to tell a call to one of them from a call to a removed frame.
    closed_tabs: VecDeque<TabId>,
}

impl SessionState {
    fn holds_requests(&self) -> bool {
        self.options.filter.as_ref().is_some_and(|filter| filter.hold.is_some())
    }

    /// Whether every request must be checked.
    fn is_strict(&self) -> bool {
        self.options.filter.as_ref().is_some_and(|filter| filter.only.is_none())
    }

    fn is_offline(&self) -> bool {
        self.emulation.as_ref().is_some_and(|emulation| emulation.offline)
    }
}

pub(crate) struct Tab {
    pub session: SessionKey,
    /// The target of its top frame.
    pub target: String,
    pub dialog: Option<Dialog>,
    pub devices: Devices,
    /// The URL that is to be answered with an empty page.
    pub empty_page: Option<String>,
    /// Where the window that it is opening will go.
    next_popup: Option<String>,
    /// The request that stands in for the open dialog, which only Hermes can answer.
    pub dialog_request: Option<String>,
    /// Reported requests that have not ended, and their frames.
    requests: HashMap<String, FrameId>,
}

/// A tab, an out-of-process frame or a worker.
pub(crate) struct Target {
    session: SessionKey,
    /// The tab, and the frame at the target's root.
    pub page: Option<(TabId, FrameId)>,
    /// The id of a shared or service worker, which stands in place of a frame's in the request for its script.
    worker: Option<String>,
    /// The target that started a dedicated worker. Its requests are paused in its frame's target.
    owner: Option<String>,
    pub crashed: bool,
    console_messages: u64,
    /// The requests that were last given a login, each with whether that was the proxy's.
    logins: VecDeque<(String, bool)>,
}

impl State {
    pub fn handle(&mut self, event: tabhand_rpc::Event<'_>) -> tabhand_rpc::Result<()> {
        let target = event.session.unwrap_or_default();
        match event.method {
            "Target.attachedToTarget" => self.attached(event.session, event.parse()?),
            "Target.detachedFromTarget" => self.detached(event.parse()?),
            "Browser.downloadWillBegin" => self.download_began(event.parse()?),
            "Browser.downloadProgress" => self.download_progressed(event.parse()?),
            "Fetch.requestPaused" if event.session.is_none() => self.paused_for_browser(self.paused(&event)?),
            "Fetch.requestPaused" => self.request_paused(target, self.paused(&event)?),
            "Security.certificateError" => self.certificate_refused(target, event.parse()?),
            "Fetch.authRequired" => self.login_required(target, event.parse()?),
            _ => {
                if let Some((tab, _)) = self.targets.get(target).and_then(|target| target.page.clone()) {
                    self.handle_in_tab(tab, target, event)?;
                }
            }
        }
        Ok(())
    }

    fn handle_in_tab(&mut self, tab: TabId, target: &str, event: tabhand_rpc::Event<'_>) -> tabhand_rpc::Result<()> {
        if let "Network.requestWillBeSent"
        | "Network.responseReceived"
        | "Network.loadingFinished"
        | "Network.loadingFailed" = event.method
        {
            self.log_request(&tab, event);
        }
        match event.method {
            "Network.requestWillBeSentExtraInfo" | "Network.responseReceivedExtraInfo" => self.log_cookies(&tab, event),
            "Network.webSocketHandshakeResponseReceived"
            | "Network.webSocketFrameError"
            | "Network.webSocketClosed" => self.log_socket(&tab, event),
            "Inspector.targetCrashed" => self.crashed(tab, target),
            "Inspector.targetReloadedAfterCrash" => self.revive(target),
            "Input.dragIntercepted" => {
                if let Some(tab) = self.tabs.get_mut(&tab) {
                    tab.devices.drag_began(&self.link.to(target), event.parse()?);
                }
            }
            "Network.requestWillBeSent" => self.request_began(tab, event.parse()?),
            "Network.responseReceived" => self.response_arrived(event.parse()?),
            "Network.loadingFinished" | "Network.loadingFailed" => self.request_ended(tab, event.parse()?),
            "Network.webSocketCreated" => {
                self.log_socket(&tab, event);
                self.socket_created(target, event.parse()?)
            }
            "Page.frameAttached" => self.frame_attached(tab, target, event.parse()?),
            "Page.frameDetached" => self.frame_detached(event.parse()?),
            "Page.frameRequestedNavigation" | "Page.frameStartedNavigating" => {
                self.navigation_began(&tab, event.parse()?)
            }
            "Page.frameNavigated" => self.committed(tab, target, event.parse()?),
            "Page.navigatedWithinDocument" => self.url_changed(tab, event.parse()?),
            "Page.frameStoppedLoading" => self.stopped_loading(event.parse()?),
            "Page.windowOpen" => self.window_opening(&tab, event.parse()?),
            "Page.javascriptDialogOpening" => self.dialog_opened(tab, event.parse()?),
            "Page.javascriptDialogClosed" => self.dialog_closed(tab, event.parse()?),
            "Runtime.executionContextCreated" => self.context_created(tab, target, event.parse()?),
            "Runtime.executionContextDestroyed" => self.context_destroyed(event.parse()?),
            "Runtime.executionContextsCleared" => self.forget_contexts(|context| context.target == target),
            "Runtime.consoleAPICalled" => self.logged(tab, target, event.parse()?),
            "Runtime.exceptionThrown" => self.threw(tab, event.parse()?),
            _ => {}
        }
        Ok(())
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// Sends a command, and changes the state when it is answered, in order with the events.
    fn then(
        &self,
        link: &Link,
        command: impl Command,
        change: impl FnOnce(&mut Self, tabhand_rpc::Result<Reply>) + Send + 'static,
    ) {
        let shared = self.shared.clone();
        link.send_then(command, move |outcome| {
            // A target's calls are failed with the state already locked.
            if !matches!(outcome, Err(tabhand_rpc::Error::SessionEnded))
                && let Some(shared) = shared.upgrade()
            {
                shared.change(|state| change(state, outcome));
            }
        });
    }

    fn emit_to_session(&self, session: SessionKey, event: Event) {
        if let Some(session) = self.sessions.get(&session) {
            let _nobody_listens = session.events.send(event);
        }
    }

    fn emit(&self, tab: &TabId, event: Event) {
        if let Some(tab) = self.tabs.get(tab) {
            self.emit_to_session(tab.session, event);
        }
    }

    /// Registers a session, and returns the commands that must succeed for it to work.
    pub fn add_session(
        &mut self,
        context: Option<String>,
        options: Arc<SessionOptions>,
        events: mpsc::UnboundedSender<Event>,
    ) -> Result<(SessionKey, Vec<Call>)> {
        if let Some(reason) = &self.lost {
            return Err(Error::Disconnected(reason.clone()));
        }
        if context.is_none() && !self.sessions.is_empty() {
            return Err(Error::Start(
                "the browser's own profile serves one task at a time, since tasks may not share cookies. Close the \
                 other task, or run without a persistent profile."
                    .into(),
            ));
        }
        let key = self.next_number();
        let session = SessionState {
            context,
            options,
            events,
            emulation: None,
            responder: None,
            opening: 0,
            unclaimed: Vec::new(),
            adopted: None,
            closed_tabs: VecDeque::new(),
        };
        self.direct_downloads(&session);
        self.sessions.insert(key, session);
        let watch = (!std::mem::replace(&mut self.watching, true)).then(|| self.link.send(targets::watch_browser()));
        let pause = self.pause_in_browser();
        Ok((key, watch.into_iter().chain(pause).collect()))
    }

    pub fn session_keys(&self) -> Vec<SessionKey> {
        self.sessions.keys().copied().collect()
    }

    /// Has the browser close all that a session holds.
    pub fn dispose(&self, key: SessionKey) -> Vec<Call> {
        match self.sessions.get(&key).map(|session| &session.context) {
            None => Vec::new(),
            Some(Some(context)) => vec![self.link.send(DisposeBrowserContextParams::new(context.clone()))],
            Some(None) => {
                let tabs = self
                    .tabs
                    .iter()
                    .filter(|(id, tab)| tab.session == key && self.sessions[&key].adopted.as_ref() != Some(id));
                tabs.map(|(id, _)| self.link.send(CloseTargetParams::new(id.0.clone()))).collect()
            }
        }
    }

    /// Sends a session its last event, and fails its calls.
    pub fn remove_session(&mut self, key: SessionKey, reason: &str) {
        self.emit_to_session(key, Event::Disconnected { reason: reason.to_owned() });
        let stays = self.sessions.get(&key).and_then(|session| session.adopted.as_ref());
        let closes = |tab: &TabId| Some(tab) != stays && self.tabs.get(tab).is_some_and(|tab| tab.session == key);
        let frames = self.frames.iter().filter(|(_, frame)| closes(&frame.tab));
        for (tab, frame) in frames.map(|(id, frame)| (frame.tab.clone(), id.clone())).collect::<Vec<_>>() {
            self.note_departure(&tab, frame);
        }
        self.sessions.remove(&key);
        self.tabs.retain(|_, tab| tab.session != key);
        self.frames.retain(|_, frame| self.tabs.contains_key(&frame.tab));
        self.downloads.retain(|_, download| download.session != key);
        for (target, _) in self.targets.extract_if(|_, target| target.session == key) {
            self.link.connection.fail_session(&target);
        }
    }

    pub fn lose(&mut self, reason: &str) {
        self.reconnecting = false;
        self.lost.get_or_insert_with(|| reason.to_owned());
        for key in self.session_keys() {
            self.remove_session(key, reason);
        }
    }

    /// The connection has dropped, and the browser may still be there. What was under way will never be reported.
    pub fn suspend(&mut self) {
        self.reconnecting = self.lost.is_none();
        for tab in self.tabs.keys().cloned().collect::<Vec<_>>() {
            self.abandon_document(&tab.frame());
            self.end_navigation(&tab.frame(), None);
        }
        self.abandon_downloads();
        self.frames.clear();
        self.targets.clear();
    }

    /// Takes up the same tabs over a new connection.
    pub fn resume(&mut self, link: Link) {
        self.link = link;
        self.sessions.values().for_each(|session| self.direct_downloads(session));
        self.paused_in_browser.clear();
        self.pause_in_browser();
        // The browser attaches every open tab before it answers.
        self.then(&self.link, targets::watch_browser(), |state, outcome| {
            if matches!(outcome, Err(tabhand_rpc::Error::Closed(_))) {
                return;
            }
            state.reconnecting = false;
            let closed = state.tabs.iter().filter(|(_, tab)| !state.targets.contains_key(&tab.target));
            for tab in closed.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
                state.remove_tab(&tab);
            }
        });
    }
}
