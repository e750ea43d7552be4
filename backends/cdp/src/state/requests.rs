//! Requests: those of navigations, and filtering and answering any.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::{fetch, network};
use serde::Deserialize;
use tabhand_backend::{Event, FixedResponse, FrameId, Outgoing, RequestFilter, TabId};
use tabhand_rpc::{Call, bounded, chromium};

use super::{SessionKey, SessionState, State};
use crate::link::Link;

/// A blocked URL is only named, and a `data:` URL can be megabytes long.
const MAX_URL_CHARS: usize = 2_000;
/// A process whose frame is gone is ended by the browser long before this.
const LINGERING: Duration = Duration::from_secs(300);
/// The icon keeps the browser from asking the origin for one.
const EMPTY_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

/// Hermes Agent replaces `alert`, `confirm` and `prompt` by a synchronous request to this address, and holds that.
const HERMES_DIALOGS: &str = "http://hermes-dialog-bridge.invalid/";

/// The fields of the events about one request.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct RequestEvent {
    request_id: String,
    frame_id: String,
    #[serde(alias = "resourceType")]
    r#type: String,
    request: Request,
    response: Response,
    error_text: Option<String>,
    /// Of a paused request, if any session holds requests.
    #[serde(skip)]
    pub outgoing: Option<Box<Outgoing>>,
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

#[derive(Deserialize)]
pub(super) struct Socket {
    url: String,
}

/// A document or a worker that loads while nothing is intercepted can never be intercepted.
pub(crate) fn pause_nothing() -> fetch::EnableParams {
    fetch::EnableParams { patterns: Some(vec![pattern("about:nothing", None)]), handle_auth_requests: None }
}

fn pattern(text: &str, resource_type: Option<network::ResourceType>) -> fetch::RequestPattern {
    let url_pattern = Some(text.replace('\\', r"\\").replace('?', r"\?"));
    fetch::RequestPattern { url_pattern, resource_type, ..Default::default() }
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
        let navigation = self.frames.get_mut(&frame).and_then(|frame| frame.navigation.as_mut());
        if let Some(navigation) = navigation.filter(|_| event.r#type == "Document") {
            navigation.loader.get_or_insert(id);
            navigation.requested = event.request.url;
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

    /// The patterns of the requests that may be refused or answered for a session.
    fn suspects(&self, session: &SessionState) -> Vec<String> {
        match &session.options.filter {
            _ if session.is_strict() || session.responder.is_some() || session.is_offline() => vec!["*".into()],
            Some(filter) if self.setup.shares_our_names() => {
                filter.patterns().into_iter().chain(RequestFilter::name_patterns()).collect()
            }
            Some(filter) => filter.patterns(),
            None => Vec::new(),
        }
    }

    /// The command that pauses the requests which we must see, if there are any. `also` is one more URL.
    pub fn interception(&self, key: SessionKey, also: Option<&str>) -> Option<fetch::EnableParams> {
        let session = self.sessions.get(&key)?;
        let logs_in = self.setup.proxy.as_ref().is_some_and(|proxy| proxy.credentials.is_some());
        let mut patterns = if logs_in { vec!["*".into()] } else { self.suspects(session) };
        patterns.extend(session.options.http_logins.iter().map(|login| format!("{}/*", login.origin)));
        patterns.extend(also.map(String::from));
        (!patterns.is_empty()).then(|| fetch::EnableParams {
            patterns: Some(patterns.iter().map(|text| pattern(text, None)).collect()),
            handle_auth_requests: Some(logs_in || !session.options.http_logins.is_empty()),
        })
    }

    /// For the whole browser. A link that is clicked with the wheel sends its request before its tab can be given a
    /// filter, and a service worker's own script is seen by no target. A target that ends lets go what it has paused,
    /// so a strict session's requests of every kind are paused here once more.
    pub(super) fn pause_in_browser(&mut self) -> Option<Call> {
        let of = |session: &SessionState| {
            let is_strict = session.is_strict();
            self.suspects(session).into_iter().map(move |text| (text, is_strict))
        };
        let mut wanted: Vec<_> = self.sessions.values().flat_map(of).collect();
        wanted.sort();
        wanted.dedup();
        if wanted.is_empty() || wanted == self.paused_in_browser {
            return None;
        }
        let patterns = wanted.iter().flat_map(|(text, is_every_kind)| {
            let some = [Some(network::ResourceType::Document), Some(network::ResourceType::Other)];
            if *is_every_kind { vec![None] } else { some.into() }.into_iter().map(|kind| pattern(text, kind))
        });
        let patterns = patterns.collect();
        self.paused_in_browser = wanted;
        Some(self.link.send(fetch::EnableParams { patterns: Some(patterns), handle_auth_requests: None }))
    }

    /// Reports a WebSocket that the browser fails by our rules. The gate reports its own.
    pub(super) fn socket_created(&self, target: &str, Socket { url }: Socket) {
        let url = chromium::socket_asked_for(&url);
        let Some(key) = self.targets.get(target).map(|target| target.session) else { return };
        let filter = self.sessions.get(&key).and_then(|session| session.options.filter.as_ref());
        if filter.is_some_and(|it| it.only.is_none() && !self.setup.can_have_gate() && !(it.allows)(&url)) {
            self.emit_to_session(key, Event::RequestBlocked { url: bounded(url, MAX_URL_CHARS) });
        }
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
        } else {
            self.decide(&link, Some(target.session), event);
        }
    }

    pub(super) fn note_departure(&mut self, tab: &TabId, frame: FrameId) {
        let key = self.tabs.get(tab).map(|tab| tab.session);
        let Some(key) = key.filter(|key| self.sessions.get(key).is_some_and(SessionState::is_strict)) else { return };
        self.departed.drain(..self.departed.partition_point(|(.., since)| since.elapsed() > LINGERING));
        self.departed.push_back((frame, key, Instant::now()));
    }

    /// A request of any page in the browser, other programs' too.
    pub(super) fn paused_for_browser(&mut self, event: RequestEvent) {
        let frame = FrameId(event.frame_id.clone());
        if !self.frames.contains_key(&frame)
            && let Some(&(_, key, _)) = self.departed.iter().find(|(id, ..)| *id == frame)
        {
            // Nobody is asked about what a page sends once it is gone.
            if self.sessions.get(&key).is_none_or(SessionState::holds_requests) {
                return drop(
                    self.link.send(fetch::FailRequestParams::new(event.request_id, network::ErrorReason::Aborted)),
                );
            }
            return self.decide(&self.link, Some(key), event);
        }
        let worker = self.targets.values().find(|target| target.worker.as_ref() == Some(&frame.0));
        let tab = self.frames.get(&frame).and_then(|frame| self.tabs.get(&frame.tab));
        let tab = tab.filter(|tab| tab.empty_page.as_ref() != Some(&event.request.url));
        let is_waiting = |session: &SessionState| session.unclaimed.iter().any(|tab| tab.is(&frame));
        let unclaimed = || self.sessions.iter().find(|(_, session)| is_waiting(session)).map(|(&key, _)| key);
        self.decide(
            &self.link,
            tab.map(|tab| tab.session).or(worker.map(|worker| worker.session)).or_else(unclaimed),
            event,
        );
    }

    /// Answers a paused request. Its host is looked up only if it would go to the network.
    fn decide(&self, link: &Link, key: Option<SessionKey>, event: RequestEvent) {
        let (id, Request { url, headers }) = (event.request_id.clone(), &event.request);
        let session = key.and_then(|key| self.sessions.get(&key));
        let Some(session) = session.filter(|it| it.options.filter.as_ref().is_none_or(|it| (it.allows)(url))) else {
            return self.judge(link, key, event);
        };
        let fixed = session.responder.as_ref().and_then(|it| it.answer(url, &super::log::headers(headers.clone())));
        let filter = session.options.filter.as_ref().filter(|_| self.setup.shares_our_names());
        if let Some(response) = fixed {
            link.send(fulfil(id, response));
        } else if session.is_offline() && url.starts_with("http") {
            link.send(fetch::FailRequestParams::new(id, network::ErrorReason::InternetDisconnected));
        } else if let Some(look_up) = filter.and_then(|filter| (filter.look_up)(url)) {
            let (shared, link) = (self.shared.clone(), link.clone());
            tokio::spawn(async move {
                look_up.await;
                shared.upgrade().inspect(|shared| shared.change(|state| state.judge(&link, key, event)));
            });
        } else {
            self.judge(link, key, event);
        }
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
        } else if let Some(permit) = filter.and_then(|(_, filter)| filter.hold.as_ref()?(*event.outgoing?)) {
            let link = link.clone();
            tokio::spawn(async move {
                match permit.await {
                    true => link.send(fetch::ContinueRequestParams::new(id)),
                    false => link.send(fetch::FailRequestParams::new(id, network::ErrorReason::Aborted)),
                };
            });
        } else {
            link.send(fetch::ContinueRequestParams::new(id));
        }
    }

    /// Reads a `Fetch.requestPaused` event. Its body is read only where it may be held.
    pub(super) fn paused(&self, event: &tabhand_rpc::Event<'_>) -> tabhand_rpc::Result<RequestEvent> {
        let is_held = self.sessions.values().any(SessionState::holds_requests);
        let outgoing = is_held.then(|| event.parse().map(|paused| chromium::outgoing(&paused).into())).transpose()?;
        Ok(RequestEvent { outgoing, ..event.parse()? })
    }
}
