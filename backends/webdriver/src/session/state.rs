//! What the events have told about a session's tabs and frames.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use tabhand_backend::{Dialog, DialogKind, Emulation, Error, Event, FrameId, Responder, Result, TabId};
use tokio::sync::mpsc::UnboundedSender;

use super::text;
use crate::actions::Pointer;

#[derive(Default)]
pub(super) struct State {
    /// `None` after the last event.
    pub events: Option<UnboundedSender<Event>>,
    /// Why the session is gone.
    pub lost: Option<String>,
    /// Only the tabs that the caller knows. The browser's first tab is not one: it keeps the browser open.
    pub tabs: HashMap<TabId, Tab>,
    pub frames: HashMap<String, Frame>,
    pub front: Option<TabId>,
    /// The frame of each request whose start was reported.
    pub requests: HashMap<String, String>,
    /// URLs that are answered with an empty document.
    pub empty_pages: HashSet<String>,
    /// The requests that were last given a login.
    pub logins: std::collections::VecDeque<String>,
    /// The URL and the id of the latest data requests.
    pub fetches: std::collections::VecDeque<(String, String)>,
    pub emulation: Emulation,
    pub responder: Option<Responder>,
    /// What `network.removeIntercept` takes once there is no responder.
    pub responders_intercept: Option<Value>,
    /// What identifies each running download in the browser's events, and our id for it.
    pub downloads: Vec<(String, String)>,
    pub downloads_started: u64,
    /// The size of the download that Chromium last reported on.
    pub download_bytes: u64,
    /// The tabs that have closed most lately, for which a call is answered with [`Error::TabClosed`].
    closed: Vec<TabId>,
}

/// A caller learns of a closed tab from its event, so only the latest are still asked for.
const CLOSED_TABS_KEPT: usize = 64;

#[derive(Default)]
pub(super) struct Tab {
    pub crashed: bool,
    /// The context that reported the open dialog, and the default text if it is a prompt.
    pub dialog: Option<(String, Option<String>)>,
    pub pointer: Pointer,
    /// chromedriver's CDP session for the tab, by which a crash is reported.
    pub cdp_session: Option<String>,
    /// Counts the navigations that began in any of its frames.
    pub navigations: u64,
    /// The frames of its document that have had a Chromium process of their own.
    pub isolated_frames: HashSet<String>,
}

pub(super) struct Frame {
    pub tab: TabId,
    pub parent: Option<String>,
    pub pending: Option<Pending>,
    /// chromedriver has lost its way into the frame, and would never answer for it.
    pub is_abandoned: bool,
    pub realm: Realm,
    /// The URL of its document, once one has committed.
    pub url: Option<String>,
    /// The HTTP status that its error page stands for.
    pub error_status: Option<u64>,
}

/// A navigation that has not ended.
pub(super) struct Pending {
    pub id: String,
    pub url: String,
    /// Set once its request has failed. It ends when the error page is there, which then cannot race the next one.
    pub error: Option<String>,
    pub frame_destroyed: bool,
}

/// The realm of a frame's own world.
#[derive(Default)]
pub(super) struct Realm {
    pub id: Option<String>,
    /// The realm of the page script's world in the same frame.
    pub sandbox_id: Option<String>,
    pub is_forgotten: bool,
    /// Whether the frame has left its first, blank document.
    pub has_committed: bool,
}

impl Frame {
    fn new(tab: TabId, parent: Option<String>) -> Self {
        Self { tab, parent, pending: None, is_abandoned: false, realm: Realm::default(), error_status: None, url: None }
    }

    /// The scheme and host of its document, unless that has none of its own.
    pub fn host(&self) -> Option<String> {
        let url = url::Url::parse(self.url.as_ref()?).ok()?;
        Some(format!("{}://{}", url.scheme(), url.host_str()?))
    }
}

impl State {
    pub fn new(events: UnboundedSender<Event>) -> Self {
        Self { events: Some(events), ..Self::default() }
    }

    pub fn emit(&self, event: Event) {
        if let Some(events) = &self.events {
            let _nobody_listens = events.send(event);
        }
    }

    /// Why no reply can come from this frame, or from the session.
    pub fn check(&self, frame: Option<&str>) -> Result<()> {
        if let Some(reason) = &self.lost {
            return Err(Error::Disconnected(reason.clone()));
        }
        let Some(frame) = frame else { return Ok(()) };
        match self.tab_of(frame).and_then(|tab| self.tabs.get(&tab)) {
            Some(tab) if tab.crashed => Err(Error::Crashed),
            Some(_) if self.frames[frame].is_abandoned => Err(Error::Unsupported(
                "a frame that has left its parent's site for the second time (see docs/webdriver.md)".into(),
            )),
            Some(_) => Ok(()),
            None if self.closed.iter().any(|tab| tab.0 == frame) => Err(Error::TabClosed),
            None => Err(Error::DocumentGone),
        }
    }

    pub fn tab_of(&self, frame: &str) -> Option<TabId> {
        self.frames.get(frame).map(|frame| frame.tab.clone())
    }

    pub fn frames_of(&self, tab: &TabId) -> Vec<String> {
        self.frames.iter().filter(|(_, frame)| frame.tab == *tab).map(|(id, _)| id.clone()).collect()
    }

    /// Takes in a tab that the caller opened, or is told of.
    pub fn adopt_tab(&mut self, tab: &TabId) {
        self.tabs.entry(tab.clone()).or_default();
        self.frames.entry(tab.0.clone()).or_insert(Frame::new(tab.clone(), None));
        self.front = None;
    }

    pub fn add_child(&mut self, frame: String, parent: String) {
        if let Some(tab) = self.tab_of(&parent) {
            self.frames.entry(frame).or_insert(Frame::new(tab, Some(parent)));
        }
    }

    pub fn remove_children(&mut self, id: &str) {
        let children = self.frames.iter().filter(|(_, frame)| frame.parent.as_deref() == Some(id));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.remove_frame(&child);
        }
    }

    pub fn remove_frame(&mut self, id: &str) {
        self.remove_children(id);
        self.abandon_requests(id);
        let Some(Frame { tab, parent, pending, .. }) = self.frames.remove(id) else { return };
        if parent.is_none() {
            self.tabs.remove(&tab);
            self.front = None;
            self.closed.insert(0, tab.clone());
            self.closed.truncate(CLOSED_TABS_KEPT);
            self.emit(Event::TabClosed { tab });
        } else if pending.is_some() {
            self.emit(Event::NavigationEnded { tab, frame: FrameId(id.into()), error: None });
        }
    }

    /// `names_frames` says that the browser is known to report a frame's dialog under that frame, and not under its tab.
    pub fn dialog_opened(&mut self, params: &Value, names_frames: bool) {
        let context = text(&params["context"]);
        let Some(tab) = self.tab_of(&context) else { return };
        let kind = match params["type"].as_str() {
            Some("confirm") => DialogKind::Confirm,
            Some("prompt") => DialogKind::Prompt,
            Some("beforeunload") => DialogKind::LeavePage,
            _ => DialogKind::Alert,
        };
        // Firefox's own wording of that question is not the page's text.
        let message = if kind == DialogKind::LeavePage { String::new() } else { text(&params["message"]) };
        let default = text(&params["defaultValue"]);
        let frame = &self.frames[&context];
        let is_certain = names_frames || frame.parent.is_some() || self.frames_of(&tab).len() == 1;
        // The next document may be running before its commit is reported.
        let is_current = !frame.is_abandoned && (frame.pending.is_none() || kind == DialogKind::LeavePage);
        let frame_url = frame.url.clone().filter(|_| is_certain && is_current);
        self.tabs.entry(tab.clone()).or_default().dialog =
            Some((context, (kind == DialogKind::Prompt).then(|| default.clone())));
        let mut dialog = Dialog::new(kind, message, default);
        dialog.frame_url = frame_url;
        self.emit(Event::DialogOpened { tab, dialog });
    }

    /// The frame that opened the dialog may be gone by now.
    pub fn dialog_closed(&mut self, context: &str) {
        let owner = self.tab_of(context);
        let found = self.tabs.iter_mut().find(|(id, tab)| {
            tab.dialog.as_ref().is_some_and(|(opener, _)| opener == context || owner.as_ref() == Some(id))
        });
        if let Some((id, tab)) = found {
            tab.dialog = None;
            let tab = id.clone();
            self.emit(Event::DialogClosed { tab });
        }
    }

    pub fn crashed(&mut self, cdp_session: &str) {
        let found = self.tabs.iter_mut().find(|(_, tab)| tab.cdp_session.as_deref() == Some(cdp_session));
        if let Some((id, tab)) = found {
            tab.crashed = true;
            let tab = id.clone();
            self.emit(Event::Crashed { tab });
        }
    }

    /// The first reason counts.
    pub fn disconnect(&mut self, reason: &str) {
        self.emit(Event::Disconnected { reason: reason.into() });
        self.events = None;
        self.lost.get_or_insert_with(|| reason.into());
    }
}
