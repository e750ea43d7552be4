//! What a session's commands, its event reader and its background tasks share.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use tabhand_backend::{Error, Event, Result, SessionOptions, TabId};
use tabhand_rpc::{Call, Connection, Handler};
use tokio::sync::{Notify, OnceCell};

use super::state::State;
use super::{console, text};
use crate::browser::Engine;
use crate::lock;
use crate::place::Place;
use crate::server::Server;

/// Often enough that a Grid never finds the session idle, and a silent loss is noticed.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// No page can delay the heartbeat's reply, but a loaded machine or a large message can.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(30);

/// How the drivers say that a call's document went away.
const DOCUMENT_GONE: &[&str] = &[
    "Cannot find context with specified id",
    "Execution context was destroyed",
    "Inspected target navigated or closed",
    "Session with given id not found",
    "uniqueContextId not found",
    "Promise was collected",
    "destroyed before query",
    "DiscardedBrowsingContextError",
    "no longer exist",
];

pub(super) struct Link {
    pub server: Arc<Server>,
    pub options: SessionOptions,
    /// The browser has no viewport for all tabs.
    pub sizes_each_tab: AtomicBool,
    pub sockets: Sockets,
    state: Mutex<State>,
    changed: Notify,
    new_tabs: Mutex<NewTabs>,
}

/// A new tab without an opener is ours or a page's, and only the reply to our own command tells which.
#[derive(Default)]
struct NewTabs {
    commands_running: usize,
    /// The tabs in doubt, each with its events so far.
    held: Vec<(TabId, Vec<(String, Value)>)>,
}

/// Marks the time in which we are opening a tab.
pub(super) struct Opening<'a>(&'a Arc<Link>, &'a Connection);

impl<'a> Opening<'a> {
    pub fn begin(link: &'a Arc<Link>, bidi: &'a Connection) -> Self {
        lock(&link.new_tabs).commands_running += 1;
        Self(link, bidi)
    }
}

impl Drop for Opening<'_> {
    fn drop(&mut self) {
        let Self(link, bidi) = self;
        let mut new_tabs = lock(&link.new_tabs);
        new_tabs.commands_running -= 1;
        if new_tabs.commands_running > 0 {
            return;
        }
        for (tab, events) in std::mem::take(&mut new_tabs.held) {
            let is_ours = link.state().tabs.contains_key(&tab);
            link.register_tab(bidi, tab, None, is_ours);
            // How our own tab came to be blank is no news to the caller.
            for (method, params) in events.iter().filter(|(method, _)| !is_ours || method.starts_with("script.")) {
                link.dispatch(bidi, method, params);
            }
        }
    }
}

impl Link {
    pub fn new(server: Arc<Server>, options: SessionOptions, state: State) -> Arc<Self> {
        let (changed, new_tabs) = (Notify::new(), Mutex::default());
        Arc::new(Self {
            server,
            options,
            sizes_each_tab: AtomicBool::new(false),
            sockets: Sockets::default(),
            state: Mutex::new(state),
            changed,
            new_tabs,
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, and wakes those who wait on it.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_waiters();
    }

    /// Waits until `look` finds something in the state.
    pub async fn until<T>(&self, look: impl Fn(&State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = look(&self.state()) {
                return found;
            }
            changed.await;
        }
    }

    /// Awaits a reply. The drivers never answer for a tab that has crashed, so this also watches the state.
    pub async fn unless_lost(
        &self,
        frame: Option<&str>,
        reply: impl Future<Output = tabhand_rpc::Result<Value>>,
    ) -> Result<Value> {
        let error = tokio::select! {
            biased;
            outcome = reply => match outcome {
                Ok(value) => return Ok(value),
                Err(error) => error,
            },
            error = self.until(|state| state.check(frame).err()) => return Err(error),
        };
        self.state().check(frame)?;
        Err(match error {
            tabhand_rpc::Error::Remote { code, message } => match code.as_str() {
                "no such frame" | "no such node" | "no such handle" => Error::DocumentGone,
                "no such history entry" => Error::NoHistory,
                "unknown command" | "unsupported operation" => Error::Unsupported(format!("a command: {message}")),
                "unexpected alert open" => Error::DialogOpen,
                _ if DOCUMENT_GONE.iter().any(|words| message.contains(words)) => Error::DocumentGone,
                _ => Error::Protocol(message),
            },
            tabhand_rpc::Error::Closed(reason) => Error::Disconnected(self.explain(&reason)),
            other => Error::Protocol(other.to_string()),
        })
    }

    /// Ends the session for a reason outside our control.
    pub fn lose(&self, reason: &str) {
        self.update(|state| state.disconnect(&self.explain(reason)));
    }

    fn explain(&self, reason: &str) -> String {
        match self.server.place {
            Place::Grid { .. } => format!("the Grid lost the node or the browser of this session ({reason})"),
            _ => reason.into(),
        }
    }

    /// Runs until the session is gone, and then frees its browser or its Grid slot.
    pub async fn keep_alive(self: Arc<Self>, bidi: Connection) {
        let beat = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                let reply = bidi.call("browser.getUserContexts", json!({}));
                if tokio::time::timeout(HEARTBEAT_TIMEOUT, reply).await.is_err() {
                    return self.lose("it stopped answering");
                }
            }
        };
        tokio::select! {
            () = beat => {}
            _ = self.until(|state| state.check(None).err()) => {}
        }
        bidi.close();
        self.server.quit().await;
    }

    fn receive(self: &Arc<Self>, bidi: &Connection, method: &str, params: Value) {
        if params["isBlocked"] == true && method == "network.authRequired" {
            return self.log_in(bidi, &params);
        }
        if params["isBlocked"] == true {
            self.decide(bidi, &params);
        }
        let mut new_tabs = lock(&self.new_tabs);
        let context = params["context"].as_str().unwrap_or_default();
        let mut held = new_tabs.held.iter_mut();
        if let Some((_, events)) = held.find(|(tab, _)| tab.0 == context || params["parent"] == *tab.0) {
            events.push((method.into(), params));
        } else if method == "browsingContext.contextCreated" && params["parent"].is_null() {
            let tab = TabId(context.into());
            let opener = self.state().tab_of(params["originalOpener"].as_str().unwrap_or_default());
            if opener.is_none() && new_tabs.commands_running > 0 {
                new_tabs.held.push((tab, Vec::new()));
            } else if !self.state().tabs.is_empty() {
                let is_ours = self.state().tabs.contains_key(&tab);
                self.register_tab(bidi, tab, opener, is_ours);
            }
        } else {
            self.dispatch(bidi, method, &params);
        }
    }

    fn register_tab(self: &Arc<Self>, bidi: &Connection, tab: TabId, opener: Option<TabId>, is_ours: bool) {
        if !is_ours {
            self.update(|state| {
                state.adopt_tab(&tab);
                state.emit(Event::TabOpened { tab: tab.clone(), opener });
            });
        }
        if self.sizes_each_tab.load(Ordering::Relaxed) {
            let mut params = self.viewport();
            params["context"] = tab.0.as_str().into();
            bidi.call("browsingContext.setViewport", params);
        }
        if self.server.engine == Engine::Chromium {
            let (link, bidi) = (self.clone(), bidi.clone());
            bidi.clone().call_then(None, "goog:cdp.getSession", json!({"context": tab.0}), move |reply| {
                let Ok(target) = reply.and_then(|reply| reply.parse::<Value>()) else { return };
                if let Some(tab) = link.state().tabs.get_mut(&tab) {
                    tab.cdp_session = Some(text(&target["session"]));
                }
                // Keeps the tab drawing frames when a pop-up covers it.
                let focus = ("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
                let has_scheme = link.state().emulation.color_scheme.is_some();
                for (method, params) in [focus].into_iter().chain(has_scheme.then(|| link.color_scheme())) {
                    bidi.call(
                        "goog:cdp.sendCommand",
                        json!({"session": target["session"], "method": method, "params": params}),
                    );
                }
            });
        }
    }

    fn dispatch(self: &Arc<Self>, bidi: &Connection, method: &str, params: &Value) {
        let context = params["context"].as_str().unwrap_or_default();
        let name = method.rsplit('.').next().unwrap_or(method);
        if method.starts_with("network.") {
            self.state().log_request(name, params);
        }
        self.update(|state| match name {
            "contextCreated" => state.add_child(context.into(), text(&params["parent"])),
            "contextDestroyed" => self.context_destroyed(state, context),
            "navigationStarted" => state.navigation_started(context, params),
            "navigationCommitted" => state.navigation_committed(context, params),
            "navigationFailed" | "navigationAborted" => self.navigation_failed(state, context, params),
            "domContentLoaded" => self.content_loaded(bidi, state, context, params),
            "fragmentNavigated" | "historyUpdated" => state.url_changed(context, params),
            "userPromptOpened" => state.dialog_opened(params, self.server.is_as_new_as_tested()),
            "userPromptClosed" => state.dialog_closed(context),
            "fetchError" => self.document_request_failed(state, context, params),
            "downloadWillBegin" => self.download_started(state, context, params),
            "downloadProgress" => self.download_grew(bidi, state, &params["params"]),
            "downloadEnd" => self.download_ended(state, params),
            "entryAdded" => console::report(state, params),
            "attachedToTarget" => state.target_attached(bidi, &params["params"]),
            "realmCreated" => state.realm_created(context, params),
            "realmDestroyed" => state.realm_destroyed(&text(&params["realm"])),
            "targetCrashed" => state.crashed(&text(&params["session"])),
            _ => {}
        });
    }
}

/// Reads the BiDi connection.
pub(super) struct Reader(pub Arc<Link>);

impl Handler for Reader {
    fn event(&mut self, connection: &Connection, event: tabhand_rpc::Event<'_>) {
        let params = match event.method {
            "log.entryAdded" => console::parse(event),
            _ => event.parse(),
        };
        match params {
            Ok(params) => self.0.receive(connection, event.method, params),
            Err(error) => tracing::warn!(event.method, %error, "skipped an event"),
        }
    }

    fn closed(&mut self, reason: &str) {
        self.0.lose(reason);
    }
}

/// What `sockets.rs` keeps.
#[derive(Default)]
pub(super) struct Sockets {
    pub connection: OnceCell<Connection>,
    pub targets: Mutex<HashSet<String>>,
    /// A target's children are attached before it answers this.
    pub attaching: Mutex<Vec<Call>>,
}

impl Sockets {
    pub fn close(&self) {
        self.connection.get().into_iter().for_each(Connection::close);
    }
}
