//! Reports every request of a tab.

use serde::Deserialize;
use serde_json::{Map, Value};
use tabhand_backend::{Event, FrameId, Headers, HttpRequest, HttpResponse, Progress, TabId};

use super::State;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Logged {
    request_id: String,
    #[serde(default)]
    loader_id: String,
    #[serde(default)]
    frame_id: String,
    r#type: Option<String>,
    request: Option<Request>,
    #[serde(alias = "redirectResponse")]
    response: Option<Response>,
    error_text: Option<String>,
    blocked_reason: Option<String>,
    cors_error_status: Option<Cors>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    url: String,
    method: String,
    headers: Map<String, Value>,
    post_data: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    status: u16,
    #[serde(default)]
    protocol: String,
    headers: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cors {
    cors_error: String,
}

/// The headers as they went over the wire.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wire {
    request_id: String,
    headers: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Socket {
    request_id: String,
    url: Option<String>,
    response: Option<Response>,
    error_message: Option<String>,
}

pub(super) fn headers(map: Map<String, Value>) -> Headers {
    map.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.into()))).collect()
}

impl From<Response> for Progress {
    fn from(given: Response) -> Self {
        let mut response = HttpResponse::default();
        (response.status, response.protocol, response.headers) = (given.status, given.protocol, headers(given.headers));
        Self::Answered(response)
    }
}

impl Logged {
    fn sent(&mut self) -> Option<Progress> {
        let given = self.request.take().filter(|request| request.url.starts_with("http"))?;
        let mut request = HttpRequest::default();
        request.kind = match self.r#type.as_deref() {
            Some("Document") => "document",
            Some("Fetch" | "XHR") => "fetch",
            // A worker's own script has no loader, and its end is reported to the worker.
            Some("Script") if !self.loader_id.is_empty() => "script",
            Some("Stylesheet") => "style",
            Some("Image") => "image",
            Some("Font") => "font",
            _ => "other",
        };
        (request.method, request.url) = (given.method, given.url);
        (request.headers, request.body) = (headers(given.headers), given.post_data);
        Some(Progress::Sent(request))
    }

    fn failed(&mut self) -> Option<Progress> {
        let error = self.error_text.take()?;
        Some(Progress::Failed(match (self.cors_error_status.take(), self.blocked_reason.take()) {
            (Some(cors), _) => format!("CORS refused it: {}", cors.cors_error),
            (_, Some(reason)) if error.is_empty() || reason == "csp" => format!("the browser blocked it: {reason}"),
            _ => error,
        }))
    }
}

impl State {
    /// Read apart from what a navigation needs, so that an odd header or body costs only this request.
    pub(super) fn log_request(&mut self, tab: &TabId, event: tabhand_rpc::Event<'_>) {
        let Ok(mut logged) = event.parse::<Logged>() else { return };
        let finished = (event.method == "Network.loadingFinished").then_some(Progress::Finished);
        for progress in
            [logged.response.take().map(Progress::from), logged.sent(), logged.failed(), finished].into_iter().flatten()
        {
            let Some(open) = self.tabs.get_mut(tab).map(|tab| &mut tab.requests) else { return };
            let id = logged.request_id.clone();
            match &progress {
                Progress::Sent(request) if request.kind != "document" => {
                    open.insert(id.clone(), FrameId(logged.frame_id.clone()));
                }
                Progress::Finished | Progress::Failed(_) => _ = open.remove(&id),
                _ => {}
            }
            self.emit(tab, Event::Network { tab: tab.clone(), id, progress: progress.into() });
        }
    }

    pub(super) fn log_cookies(&mut self, tab: &TabId, event: tabhand_rpc::Event<'_>) {
        let Ok(Wire { request_id: id, headers: all }) = event.parse() else { return };
        let named =
            |wanted| headers(all).into_iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|it| it.1);
        let progress = match event.method {
            "Network.requestWillBeSentExtraInfo" => Progress::SentCookies(named("cookie")),
            _ => Progress::GotCookies(named("set-cookie")),
        };
        self.emit(tab, Event::Network { tab: tab.clone(), id, progress: progress.into() });
    }

    pub(super) fn log_socket(&mut self, tab: &TabId, event: tabhand_rpc::Event<'_>) {
        let Ok(Socket { request_id: id, url, response, error_message }) = event.parse() else { return };
        let progress = match (url, response, error_message) {
            (Some(url), ..) => {
                let mut request = HttpRequest::default();
                (request.method, request.url, request.kind) =
                    ("GET".into(), tabhand_rpc::chromium::socket_asked_for(&url), "socket");
                Progress::Sent(request)
            }
            (_, Some(response), _) => response.into(),
            (.., Some(error)) => Progress::Failed(tabhand_rpc::bounded(error, 200)),
            _ => Progress::Finished,
        };
        self.emit(tab, Event::Network { tab: tab.clone(), id, progress: progress.into() });
    }

    pub(super) fn abandon_requests(&mut self, frame: &FrameId) {
        let Some(tab) = self.frames.get(frame).map(|frame| frame.tab.clone()) else { return };
        let Some(open) = self.tabs.get_mut(&tab).map(|tab| &mut tab.requests) else { return };
        for (id, _) in open.extract_if(|_, owner| owner == frame).collect::<Vec<_>>() {
            self.emit(&tab, Event::Network { tab: tab.clone(), id, progress: Progress::Abandoned.into() });
        }
    }
}
