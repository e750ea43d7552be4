//! Requests: reporting them, filtering them and answering them.

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::{fetch, network};
use serde::Deserialize;
use tabhand_backend::{Event, FixedResponse, FrameId, RequestKind, TabId};
use tabhand_rpc::bounded;

use super::{SessionKey, SessionState, State};
use crate::link::Link;

/// A reported URL only names what a page waits for, and a `data:` URL can be megabytes long.
const MAX_URL_CHARS: usize = 2_000;
/// The icon keeps the browser from asking the origin for one.
const EMPTY_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

/// Hermes Agent replaces `alert`, `confirm` and `prompt` by a synchronous request to this address, and holds that.
const HERMES_DIALOGS: &str = "http://hermes-dialog-bridge.invalid/";

/// The fields of the events about one request.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct RequestEvent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    #[serde(alias = "resourceType")]
    r#type: String,
    request: Request,
    response: Response,
    error_text: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Request {
    url: String,
    headers: serde_json::Map<String, serde_json::Value>,
}

#[derive(Deserialize, Default)]
struct Response {
    status: u16,
}

/// For the whole browser. A link that is clicked with the wheel sends its request before its tab can be given a filter,
/// and a service worker's own script is seen by no target.
pub(super) fn pause_documents() -> fetch::EnableParams {
    let pattern = |kind| fetch::RequestPattern { resource_type: Some(kind), ..Default::default() };
    let patterns = [network::ResourceType::Document, network::ResourceType::Other].map(pattern);
    fetch::EnableParams { patterns: Some(patterns.into()), handle_auth_requests: None }
}

fn fulfil(id: String, response: FixedResponse) -> fetch::FulfillRequestParams {
    let headers = response.headers.into_iter().map(|(name, value)| fetch::HeaderEntry::new(name, value));
    fetch::FulfillRequestParams {
        response_headers: Some(headers.collect()),
        // Chromium refuses a status for which it has no phrase of its own.
        response_phrase: Some("Fixed".into()),
        body: Some(BASE64_STANDARD.encode(response.body).into()),
        ..fetch::FulfillRequestParams::new(id, response.status)
    }
}

impl State {
    pub(super) fn request_began(&mut self, tab: TabId, event: RequestEvent) {
        let (id, frame) = (event.request_id, FrameId(event.frame_id));
        if self.setup.options.first_tab && event.request.url.starts_with(HERMES_DIALOGS) {
            return self.hermes_dialog_opened(tab, id, &event.request.url);
        }
        let kind = match event.r#type.as_str() {
            // A worker's own script has no loader, and its end is reported to the worker.
            "Script" | "Stylesheet" if !event.loader_id.is_empty() => RequestKind::Code,
            "Fetch" | "XHR" => RequestKind::Data,
            "Document" => {
                if let Some(navigation) = self.frames.get_mut(&frame).and_then(|frame| frame.navigation.as_mut()) {
                    navigation.loader.get_or_insert(id);
                    navigation.requested = event.request.url;
                }
                return;
            }
            _ => return,
        };
        // A redirect repeats the id.
        if self.tabs.get_mut(&tab).is_some_and(|tab| tab.requests.insert(id.clone(), frame).is_none()) {
            let url = bounded(event.request.url, MAX_URL_CHARS);
            self.emit(&tab, Event::RequestStarted { tab: tab.clone(), id, kind, url });
        }
    }

    pub(super) fn response_arrived(&mut self, event: RequestEvent) {
        let navigation = self.frames.get_mut(&FrameId(event.frame_id)).and_then(|frame| frame.navigation.as_mut());
        if let Some(navigation) = navigation.filter(|navigation| navigation.loader.as_ref() == Some(&event.request_id))
        {
            navigation.status = Some(event.response.status);
        }
    }

    pub(super) fn request_ended(&mut self, tab: TabId, event: RequestEvent) {
        let id = event.request_id;
        if self.tabs.get_mut(&tab).is_some_and(|tab| tab.dialog_request.take_if(|request| *request == id).is_some()) {
            return self.dialog_closed(tab, Default::default());
        }
        if self.tabs.get_mut(&tab).is_some_and(|tab| tab.requests.remove(&id).is_some()) {
            return self.emit(&tab, Event::RequestEnded { tab: tab.clone(), id });
        }
        let Some(error) = event.error_text else { return };
        let mut navigations = self.frames.iter_mut().filter_map(|(id, frame)| Some((id, frame.navigation.as_mut()?)));
        let Some((frame, navigation)) = navigations.find(|(_, navigation)| navigation.loader.as_ref() == Some(&id))
        else {
            return;
        };
        if error == "net::ERR_ABORTED" {
            let frame = frame.clone();
            self.end_navigation(&frame, None);
        } else {
            // Chromium shows its own error page for an error status that has no body.
            let status = navigation.status.map(|status| format!(" (HTTP {status})"));
            navigation.error = Some(error + &status.unwrap_or_default());
        }
    }

    pub(super) fn abandon_requests(&mut self, frame: &FrameId) {
        let Some(tab) = self.frames.get(frame).map(|frame| frame.tab.clone()) else { return };
        let Some(open) = self.tabs.get_mut(&tab).map(|tab| &mut tab.requests) else { return };
        for (id, _) in open.extract_if(|_, owner| owner == frame).collect::<Vec<_>>() {
            self.emit(&tab, Event::RequestEnded { tab: tab.clone(), id });
        }
    }

    /// The command that pauses the requests which we must see, if there are any. `also` is one more URL.
    pub fn interception(&self, key: SessionKey, also: Option<&str>) -> Option<fetch::EnableParams> {
        let SessionState { options, responder, .. } = self.sessions.get(&key)?;
        let logs_in = self.setup.proxy.as_ref().is_some_and(|proxy| proxy.credentials.is_some());
        let mut patterns: Vec<&str> = match options.filter.as_ref().map(|filter| &filter.only) {
            _ if logs_in || responder.is_some() => vec!["*"],
            Some(None) => vec!["*"],
            Some(Some(only)) => only.iter().map(String::as_str).collect(),
            None => Vec::new(),
        };
        let guarded: Vec<_> = options.http_logins.iter().map(|login| format!("{}/*", login.origin)).collect();
        patterns.extend(guarded.iter().map(String::as_str).chain(also));
        let pattern = |text: &&str| fetch::RequestPattern {
            url_pattern: Some(text.replace('\\', r"\\").replace('?', r"\?")),
            ..Default::default()
        };
        (!patterns.is_empty()).then(|| fetch::EnableParams {
            patterns: Some(patterns.iter().map(pattern).collect()),
            handle_auth_requests: Some(logs_in || !guarded.is_empty()),
        })
    }

    pub(super) fn request_paused(&mut self, target: &str, event: RequestEvent) {
        let (link, id, url) = (self.link.to(target), event.request_id.clone(), &event.request.url);
        let Some(target) = self.targets.get(target) else {
            // A worker of the default context can outlive its session.
            link.send(fetch::FailRequestParams::new(id, network::ErrorReason::Aborted));
            return;
        };
        let tab = target.page.as_ref().and_then(|(tab, _)| self.tabs.get(tab));
        if tab.is_some_and(|tab| tab.empty_page.as_ref() == Some(url)) {
            link.send(fulfil(id, FixedResponse::new(200, "text/html", EMPTY_PAGE.as_bytes())));
        } else if let Some(response) = self.fixed_response(target.session, &event.request) {
            link.send(fulfil(id, response));
        } else {
            self.judge(&link, Some(target.session), event);
        }
    }

    fn fixed_response(&self, key: SessionKey, request: &Request) -> Option<FixedResponse> {
        let SessionState { options, responder, .. } = self.sessions.get(&key)?;
        let response = responder.as_ref()?.answer(&request.url, &super::log::headers(request.headers.clone()))?;
        options.filter.as_ref().is_none_or(|filter| (filter.allows)(&request.url)).then_some(response)
    }

    /// Any document or worker's script in the browser, other programs' too.
    pub(super) fn document_paused(&mut self, event: RequestEvent) {
        let frame = FrameId(event.frame_id.clone());
        let worker = self.targets.values().find(|target| target.worker.as_ref() == Some(&frame.0));
        let tab = self.frames.get(&frame).and_then(|frame| self.tabs.get(&frame.tab));
        let tab = tab.filter(|tab| tab.empty_page.as_ref() != Some(&event.request.url));
        let is_waiting = |session: &SessionState| session.unclaimed.iter().any(|tab| tab.is(&frame));
        let unclaimed = || self.sessions.iter().find(|(_, session)| is_waiting(session)).map(|(&key, _)| key);
        self.judge(
            &self.link,
            tab.map(|tab| tab.session).or(worker.map(|worker| worker.session)).or_else(unclaimed),
            event,
        );
    }

    fn judge(&self, link: &Link, session: Option<SessionKey>, event: RequestEvent) {
        let (id, url, frame) = (event.request_id, event.request.url, FrameId(event.frame_id));
        let filter = session.and_then(|key| Some((key, self.sessions.get(&key)?.options.filter.as_ref()?)));
        if let Some((session, _)) = filter.filter(|(_, filter)| !(filter.allows)(&url)) {
            // After a redirect, the navigation fails at another address than it began with.
            let navigating = self.frames.get(&frame).filter(|it| event.r#type == "Document" && it.navigation.is_some());
            if let Some(tab) = navigating.map(|it| &it.tab) {
                self.emit(tab, Event::NavigationStarted { tab: tab.clone(), frame, url: url.clone() });
            }
            self.emit_to_session(session, Event::RequestBlocked { url: bounded(url, MAX_URL_CHARS) });
            link.send(fetch::FailRequestParams::new(id, network::ErrorReason::BlockedByClient));
        } else {
            link.send(fetch::ContinueRequestParams::new(id));
        }
    }
}
