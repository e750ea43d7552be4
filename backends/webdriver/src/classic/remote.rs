//! The commands of a session, which all act on one current frame, and what is known of its tabs and frames.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::Method;
use serde_json::{Value, json};
use tabhand_backend::{Dialog, Error, Event, FrameId, FramePoint, Result, SessionOptions, TabId};
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use crate::actions::Pointer;
use crate::lock;
use crate::server::{Refusal, Server};

/// A command that takes this long never ends, and no other can follow it. WebKit does not time out a blocked script.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
/// A caller learns of a closed tab from its event, so only the latest are still asked for.
const CLOSED_TABS_KEPT: usize = 64;
/// The key of an element reference, as the standard gives it.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// The session's events. It can end the session while a command is under way.
pub(super) struct Outbox(Mutex<Result<UnboundedSender<Event>, String>>);

impl Outbox {
    pub fn new(events: UnboundedSender<Event>) -> Self {
        Self(Mutex::new(Ok(events)))
    }

    pub fn emit(&self, event: Event) {
        if let Ok(events) = &*lock(&self.0) {
            let _nobody_listens = events.send(event);
        }
    }

    /// The first reason counts.
    pub fn disconnect(&self, reason: &str) -> Error {
        let mut events = lock(&self.0);
        if let Ok(sender) = &*events {
            let _nobody_listens = sender.send(Event::Disconnected { reason: reason.into() });
            *events = Err(reason.into());
        }
        Error::Disconnected(events.as_ref().err().cloned().unwrap_or_default())
    }

    pub fn check(&self) -> Result<()> {
        lock(&self.0).as_ref().map(drop).map_err(|reason| Error::Disconnected(reason.clone()))
    }
}

pub(super) struct Remote {
    pub server: Arc<Server>,
    pub outbox: Arc<Outbox>,
    pub options: SessionOptions,
    pub tabs: HashMap<TabId, Tab>,
    pub frames: HashMap<FrameId, Frame>,
    /// The tab that was last opened or activated.
    pub front: Option<TabId>,
    /// Spare windows, which the caller does not know.
    pub unlisted: HashSet<String>,
    /// The window that commands go to. WebKit hangs if it is switched to one that has a dialog open.
    window: Option<TabId>,
    /// The frame that commands go to. `None` while that is in doubt.
    pub current: Option<FrameId>,
    pub last_input: Option<Instant>,
    closed: Vec<TabId>,
}

#[derive(Default)]
pub(super) struct Tab {
    pub dialog: Option<Dialog>,
    pub pointer: Pointer,
    pub last_click: Option<(FramePoint, Instant)>,
    pub is_sized: bool,
    pub crashed: bool,
    /// The URL of its first real page, and the length of the history there.
    pub first_page: Option<(String, u64)>,
    pub history_length: u64,
}

pub(super) struct Frame {
    pub tab: TabId,
    /// The frame that holds it, and the reference to its element there.
    pub owner: Option<(FrameId, Value)>,
    /// Names the document in which the scripts were last found.
    pub token: Option<String>,
    pub url: String,
    /// The number of the last console entry that was reported.
    pub seen: u64,
    /// The job whose outcome came with the last report, and which the page may now forget.
    pub taken: Option<u64>,
    pub pending: Option<Pending>,
    /// When a document without the scripts was first seen.
    pub loading_since: Option<Instant>,
    /// Why its last navigation failed.
    pub error: Option<String>,
    /// Whether its document has objected to the navigation that is under way.
    pub has_objected: bool,
}

/// A navigation that has not ended.
pub(super) struct Pending {
    /// Empty if it is not known.
    pub url: String,
    /// When it was last known to be under way.
    pub alive_at: Instant,
}

impl Frame {
    pub fn new(tab: TabId, owner: Option<(FrameId, Value)>) -> Self {
        Self {
            tab,
            owner,
            has_objected: false,
            token: None,
            url: "about:blank".into(),
            seen: 0,
            taken: None,
            pending: None,
            loading_since: None,
            error: None,
        }
    }
}

pub(super) fn element_id(reference: &Value) -> Option<&str> {
    reference[ELEMENT].as_str()
}

impl Remote {
    pub fn new(server: Arc<Server>, outbox: Arc<Outbox>, options: SessionOptions) -> Self {
        let (tabs, frames, unlisted) = Default::default();
        Self {
            server,
            outbox,
            options,
            tabs,
            frames,
            unlisted,
            front: None,
            window: None,
            current: None,
            last_input: None,
            closed: Vec::new(),
        }
    }

    /// Sends a command: a GET without a body, and a POST with one.
    pub async fn send(&self, path: &str, body: Option<Value>) -> Result<Value, Refusal> {
        self.request(if body.is_some() { Method::POST } else { Method::GET }, path, body).await
    }

    pub async fn request(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, Refusal> {
        let reply = tokio::time::timeout(COMMAND_TIMEOUT, self.server.command(method, path, body)).await;
        reply.unwrap_or_else(|_| Err(Refusal::lost("it stopped answering".into())))
    }

    /// Sends a command to a frame.
    pub async fn send_to(&mut self, frame: &FrameId, path: &str, body: Option<Value>) -> Result<Value> {
        self.switch_to(frame).await?;
        let reply = self.send(path, body).await;
        reply.map_err(|refusal| self.explain(Some(frame), refusal))
    }

    /// Runs the body of a function in a frame, and returns at once.
    pub async fn execute(&mut self, frame: &FrameId, script: &str, args: Value) -> Result<Value> {
        self.send_to(frame, "execute/sync", Some(json!({"script": script, "args": args}))).await
    }

    pub fn frame(&mut self, id: &FrameId) -> Result<&mut Frame> {
        self.outbox.check()?;
        match self.frames.get_mut(id) {
            Some(frame) if self.tabs.get(&frame.tab).is_some_and(|tab| tab.crashed) => Err(Error::Crashed),
            Some(frame) => Ok(frame),
            None if self.closed.iter().any(|tab| tab.0 == id.0) => Err(Error::TabClosed),
            None => Err(Error::DocumentGone),
        }
    }

    pub fn tab(&mut self, id: &TabId) -> Result<&mut Tab> {
        self.outbox.check()?;
        self.tabs.get_mut(id).ok_or(Error::TabClosed)
    }

    /// Leaves the current frame as it is, if that is in this window.
    pub async fn switch_to_window(&mut self, tab: &TabId) -> Result<()> {
        if self.window.as_ref() != Some(tab) {
            (self.window, self.current) = (None, None);
            let switched = self.send("window", Some(json!({"handle": tab.0}))).await;
            switched.map_err(|refusal| self.explain(None, refusal))?;
            (self.window, self.current) = (Some(tab.clone()), Some(tab.frame()));
        }
        Ok(())
    }

    pub async fn switch_to(&mut self, target: &FrameId) -> Result<()> {
        let tab = self.frame(target)?.tab.clone();
        self.switch_to_window(&tab).await?;
        let (mut steps, mut at) = (Vec::new(), target.clone());
        while self.current.as_ref() != Some(&at) {
            let Some((parent, element)) = self.frame(&at)?.owner.clone() else {
                steps.push((at, Value::Null));
                break;
            };
            steps.push((std::mem::replace(&mut at, parent), element));
        }
        for (frame, element) in steps.into_iter().rev() {
            // The caller may drop this future between the command and its reply.
            self.current = None;
            if let Err(refusal) = self.send("frame", Some(json!({"id": element}))).await {
                let error = self.explain(Some(&frame), refusal);
                if error == Error::DocumentGone && frame != tab.frame() {
                    self.remove_frame(&frame);
                }
                return Err(error);
            }
            self.current = Some(frame);
        }
        Ok(())
    }

    pub fn explain(&mut self, frame: Option<&FrameId>, refusal: Refusal) -> Error {
        let tab = frame.and_then(|frame| self.frames.get(frame)).map(|frame| frame.tab.clone());
        let says = |words: &[&str]| words.iter().any(|words| refusal.message.contains(words));
        match refusal.code.as_str() {
            Refusal::LOST | "invalid session id" => self.outbox.disconnect(&refusal.message),
            "unexpected alert open" => Error::DialogOpen,
            _ if says(&["tab crashed"]) => {
                if let Some((tab, state)) = tab.and_then(|tab| Some((tab.clone(), self.tabs.get_mut(&tab)?))) {
                    state.crashed = true;
                    self.outbox.emit(Event::Crashed { tab });
                }
                Error::Crashed
            }
            // Whether the window is gone, or only a frame of it, shows at the next look at the list of windows.
            "no such window" | "no such frame" | "no such element" | "stale element reference" => {
                self.current = None;
                Error::DocumentGone
            }
            _ if says(&[
                "document unloaded",
                "target frame detached",
                "aborted by navigation",
                "no such execution context",
            ]) =>
            {
                self.current = None;
                Error::DocumentGone
            }
            code => Error::Protocol(if refusal.message.is_empty() { code.into() } else { refusal.message }),
        }
    }

    /// A spare window if there is one, since each costs a process.
    pub async fn new_window(&mut self) -> Result<TabId> {
        if let Some(spare) = self.unlisted.iter().next().cloned() {
            self.unlisted.remove(&spare);
            return Ok(TabId(spare));
        }
        if let Some(any) = self.tabs.keys().next().cloned().filter(|_| self.window.is_none()) {
            self.switch_to_window(&any).await?;
        }
        // WebKit draws no frames in a tab that is behind another, and has no way to bring it to the front.
        let opened = self.send("window/new", Some(json!({"type": "window"}))).await;
        let opened = opened.map_err(|refusal| self.explain(None, refusal))?;
        Ok(TabId(opened["handle"].as_str().unwrap_or_default().into()))
    }

    pub fn add_tab(&mut self, tab: &TabId) {
        self.tabs.insert(tab.clone(), Tab::default());
        self.frames.insert(tab.frame(), Frame::new(tab.clone(), None));
    }

    pub fn remove_children(&mut self, id: &FrameId) {
        let children =
            self.frames.iter().filter(|(_, frame)| frame.owner.as_ref().is_some_and(|(parent, _)| parent == id));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.remove_frame(&child);
        }
    }

    pub fn remove_frame(&mut self, id: &FrameId) {
        self.remove_children(id);
        self.current.take_if(|current| current == id);
        let Some(Frame { tab, owner, pending, .. }) = self.frames.remove(id) else { return };
        if owner.is_none() {
            self.tabs.remove(&tab);
            self.window.take_if(|window| *window == tab);
            self.closed.insert(0, tab.clone());
            self.closed.truncate(CLOSED_TABS_KEPT);
            self.outbox.emit(Event::TabClosed { tab });
        } else if pending.is_some() {
            self.outbox.emit(Event::NavigationEnded { tab, frame: id.clone(), error: None });
        }
    }
}
