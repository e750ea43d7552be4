//! Starts navigations, and turns each driver's account of one into the same events.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tabhand_backend::{Error, Event, FrameId, Result, TabId};
use tabhand_rpc::Connection;
use url::Url;

use super::link::Link;
use super::state::{Pending, State};
use super::{Session, text};

/// The longest wait for an event that normally follows at once, but that no standard promises.
const FOLLOW_UP_TIMEOUT: Duration = Duration::from_secs(3);
/// How the browsers end a navigation that became a download, got no content, or was cancelled or replaced.
const NOT_FAILURES: &[&str] = &[
    "ERR_ABORTED",
    "NS_BINDING_ABORTED",
    "NS_BINDING_CANCELLED",
    "avigation canceled",
    "avigation aborted",
    "Beforeunload",
];
/// Firefox shows no error page for a request that the filter stopped.
const STOPPED_IN_FIREFOX: &str = "NS_ERROR_ABORT";
/// Chromium fails a navigation to an HTTP error that has no body, and does not say which error it was.
const EMPTY_HTTP_ERROR: &str = "ERR_HTTP_RESPONSE_CODE_FAILURE";
const FIREFOX_ERROR_PAGES: &[&str] = &["about:neterror", "about:certerror", "about:blocked", "about:httpsonlyerror"];

impl Session {
    /// Returns at the commit, which is when both drivers answer.
    pub(super) async fn load(&self, tab: &TabId, method: &str, mut params: Value) -> Result<()> {
        params["context"] = tab.0.as_str().into();
        params["wait"] = "none".into();
        match self.send_to(&tab.0, method, params).await {
            Err(Error::Protocol(reason)) if is_failure(&reason) => {
                let is_over = |state: &State| state.pending(&tab.0).is_none().then_some(());
                if tokio::time::timeout(FOLLOW_UP_TIMEOUT, self.link.until(is_over)).await.is_err() {
                    self.link.update(|state| state.end_navigation(&tab.0, Some(reason.clone())));
                }
                Err(Error::Navigation(self.link.state().with_status(&tab.0, reason.trim_start_matches("Error: "))))
            }
            Ok(_) | Err(Error::Protocol(_)) => Ok(()),
            Err(other) => Err(other),
        }
    }

    pub(super) async fn traverse(&self, tab: &TabId, delta: i8) -> Result<()> {
        if delta < 0 && self.is_chromium() {
            // Chromium keeps a tab's first, blank page in its history, and Firefox does not.
            let history = self.send_cdp(&tab.0, "Page.getNavigationHistory", json!({})).await?["result"].take();
            if history["currentIndex"] == 1 && history["entries"][0]["url"] == "about:blank" {
                return Err(Error::NoHistory);
            }
        }
        let count = |state: &State| state.tabs.get(tab).map(|tab| tab.navigations);
        let before = count(&self.link.state());
        self.send_to(&tab.0, "browsingContext.traverseHistory", json!({"context": tab.0, "delta": delta})).await?;
        // chromedriver answers before the navigation starts.
        let started = self.link.until(|state| (count(state) != before).then_some(()));
        let _ = tokio::time::timeout(FOLLOW_UP_TIMEOUT, started).await;
        Ok(())
    }

    pub(super) async fn load_empty(&self, tab: &TabId, origin: &str) -> Result<()> {
        let url = Url::parse(origin).and_then(|origin| origin.join("/.tabhand-empty"));
        let url = String::from(url.map_err(|_| Error::Navigation(format!("{origin:?} is not an origin")))?);
        self.link.state().empty_pages.insert(url.clone());
        let patterns = json!([{"type": "string", "pattern": url}]);
        let params = json!({"phases": ["beforeRequestSent"], "contexts": [tab.0], "urlPatterns": patterns});
        let intercept = self.send_to(&tab.0, "network.addIntercept", params).await?;
        let loaded = self.load(tab, "browsingContext.navigate", json!({"url": url})).await;
        self.link.state().empty_pages.remove(&url);
        self.send("network.removeIntercept", intercept).await?;
        loaded
    }
}

fn is_failure(reason: &str) -> bool {
    !NOT_FAILURES.iter().any(|words| reason.contains(words))
}

impl Link {
    pub(super) fn document_request_failed(self: &Arc<Self>, state: &mut State, frame: &str, params: &Value) {
        let reason = text(&params["errorText"]);
        let Some(pending) = state.pending_as(frame, params) else { return };
        // chromedriver may give the id of a new navigation to the request of the one that it replaced.
        if reason == "net::ERR_ABORTED" {
            return;
        }
        if !is_failure(&reason) || reason == STOPPED_IN_FIREFOX {
            return state.end_navigation(frame, is_failure(&reason).then_some(reason));
        }
        pending.error = Some(reason);
        self.give_up_later(state, frame);
    }

    pub(super) fn navigation_failed(self: &Arc<Self>, state: &mut State, frame: &str, params: &Value) {
        if state.pending_as(frame, params).is_none_or(|pending| pending.error.is_some()) {
            return;
        }
        if state.may_be_changing_process(frame) {
            self.give_up_later(state, frame);
        } else {
            state.end_navigation(frame, None);
        }
    }

    /// Asks an error page for its HTTP status first, because chromedriver does not always report the response.
    pub(super) fn content_loaded(self: &Arc<Self>, bidi: &Connection, state: &mut State, id: &str, params: &Value) {
        let error = state.pending_as(id, params).and_then(|pending| pending.error.as_deref());
        if !error.is_some_and(|error| error.ends_with(EMPTY_HTTP_ERROR)) {
            return state.content_loaded(id, params);
        }
        let expression = "performance.getEntriesByType('navigation')[0].responseStatus";
        let question = json!({"expression": expression, "target": {"context": id}, "awaitPromise": false});
        let (link, id, params) = (self.clone(), id.to_owned(), params.clone());
        bidi.call_then(None, "script.evaluate", question, move |reply| {
            let answer = reply.and_then(|reply| reply.parse::<Value>()).unwrap_or_default();
            link.update(|state| {
                if let Some(frame) = state.frames.get_mut(&id) {
                    frame.error_status = answer["result"]["value"].as_u64().filter(|status| *status >= 400);
                }
                state.content_loaded(&id, &params);
            });
        });
    }

    pub(super) fn context_destroyed(self: &Arc<Self>, state: &mut State, frame: &str) {
        if state.may_be_changing_process(frame) {
            state.remove_children(frame);
            if let Some(pending) = state.frames.get_mut(frame).and_then(|frame| frame.pending.as_mut()) {
                pending.frame_destroyed = true;
            }
            self.give_up_later(state, frame);
        } else {
            state.remove_frame(frame);
        }
    }

    /// Ends the frame's present navigation if no event has done so after a while.
    fn give_up_later(self: &Arc<Self>, state: &State, frame: &str) {
        let Some(id) = state.pending(frame).map(|pending| pending.id.clone()) else { return };
        let (link, frame) = (Arc::downgrade(self), frame.to_owned());
        tokio::spawn(async move {
            tokio::time::sleep(FOLLOW_UP_TIMEOUT).await;
            let Some(link) = link.upgrade() else { return };
            link.update(|state| match state.pending(&frame).filter(|pending| pending.id == id) {
                Some(pending) if pending.frame_destroyed => state.remove_frame(&frame),
                Some(_) => state.end_navigation(&frame, None),
                None => {}
            });
        });
    }
}

impl State {
    fn pending(&self, frame: &str) -> Option<&Pending> {
        self.frames.get(frame)?.pending.as_ref()
    }

    /// The frame's navigation, if it is the one that this event is about.
    fn pending_as(&mut self, frame: &str, event: &Value) -> Option<&mut Pending> {
        self.frames.get_mut(frame)?.pending.as_mut().filter(|pending| event["navigation"] == *pending.id)
    }

    fn with_status(&self, frame: &str, reason: &str) -> String {
        match self.frames.get(frame).and_then(|frame| frame.error_status) {
            Some(status) if reason.ends_with(EMPTY_HTTP_ERROR) => format!("{reason} (HTTP {status})"),
            _ => reason.into(),
        }
    }

    pub fn navigation_started(&mut self, id: &str, params: &Value) {
        let Some(frame) = self.frames.get_mut(id) else { return };
        let (tab, url) = (frame.tab.clone(), text(&params["url"]));
        frame.realm.navigation_started();
        frame.error_status = None;
        frame.pending =
            Some(Pending { id: text(&params["navigation"]), url: url.clone(), error: None, frame_destroyed: false });
        self.tabs.entry(tab.clone()).or_default().navigations += 1;
        self.emit(Event::NavigationStarted { tab, frame: FrameId(id.into()), url });
    }

    pub fn navigation_committed(&mut self, id: &str, params: &Value) {
        let url = text(&params["url"]);
        self.abandon_requests(id);
        if url.starts_with("chrome-error:") || FIREFOX_ERROR_PAGES.iter().any(|page| url.starts_with(page)) {
            let code = Url::parse(&url)
                .ok()
                .and_then(|url| url.query_pairs().find(|(name, _)| name == "e").map(|(_, code)| code.into_owned()));
            return self.end_navigation(id, Some(code.unwrap_or_else(|| "the page could not be loaded".into())));
        }
        let Some(frame) = self.frames.get_mut(id) else { return };
        (frame.pending, frame.is_abandoned) = (None, false);
        frame.realm.committed(&url);
        frame.url = Some(url.clone());
        let tab = frame.tab.clone();
        if let Some(top) = self.tabs.get_mut(&tab).filter(|_| tab.0 == id) {
            top.isolated_frames.clear();
        }
        self.emit(Event::Committed { tab, frame: FrameId(id.into()), url });
    }

    /// chromedriver reports a frame that returns to its parent's process as failed and destroyed, and then commits it.
    fn may_be_changing_process(&self, id: &str) -> bool {
        let frame = self.frames.get(id).filter(|frame| frame.pending.is_some());
        frame.and_then(|frame| self.tabs.get(&frame.tab)).is_some_and(|tab| tab.isolated_frames.contains(id))
    }

    /// chromedriver reports no commit for an error page, nor for the first page of some pop-ups.
    fn content_loaded(&mut self, frame: &str, params: &Value) {
        let Some(pending) = self.pending_as(frame, params) else { return };
        let url = text(&params["url"]);
        // It also reports the blank document that a new frame starts with, under the id of the navigation.
        if url.is_empty() || (url == "about:blank" && pending.url != url) {
            return;
        }
        if pending.error.is_some() {
            self.abandon_requests(frame);
            self.end_navigation(frame, None);
        } else {
            self.navigation_committed(frame, params);
        }
    }

    pub fn url_changed(&mut self, id: &str, params: &Value) {
        let url = text(&params["url"]);
        let Some(frame) = self.frames.get_mut(id) else { return };
        frame.pending.take_if(|pending| params["navigation"] == *pending.id || pending.url == url);
        frame.url = Some(url.clone());
        let tab = frame.tab.clone();
        self.tabs.entry(tab.clone()).or_default().navigations += 1;
        self.emit(Event::UrlChanged { tab, frame: FrameId(id.into()), url });
    }

    /// chromedriver 156 attaches to a frame's own process only once, and leaves the frame paused the next time.
    /// Letting it run keeps the page working (`a_frame_keeps_its_id_from_site_to_site`).
    pub fn target_attached(&mut self, bidi: &Connection, params: &Value) {
        let id = text(&params["targetInfo"]["targetId"]);
        let Some(frame) = self.frames.get_mut(&id).filter(|frame| frame.parent.is_some()) else { return };
        if self.tabs.get_mut(&frame.tab).is_some_and(|tab| !tab.isolated_frames.insert(id.clone())) {
            frame.is_abandoned = true;
            self.end_navigation(&id, None);
            let method = "Runtime.runIfWaitingForDebugger";
            bidi.call("goog:cdp.sendCommand", json!({"session": params["sessionId"], "method": method, "params": {}}));
        }
    }

    /// Firefox reports no end for a navigation that becomes a download.
    pub fn became_download(&mut self, frame: &str, params: &Value) {
        if self.pending_as(frame, params).is_some() {
            self.end_navigation(frame, None);
        }
    }

    /// The error of the navigation's own request comes before `otherwise`.
    fn end_navigation(&mut self, id: &str, otherwise: Option<String>) {
        let Some(frame) = self.frames.get_mut(id) else { return };
        if let Some(pending) = frame.pending.take() {
            let tab = frame.tab.clone();
            let error = pending.error.or(otherwise).map(|reason| self.with_status(id, &reason));
            self.emit(Event::NavigationEnded { tab, frame: FrameId(id.into()), error });
        }
    }
}
