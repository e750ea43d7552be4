//! Reports every request of a tab, for the session's log.

use serde::Deserialize;
use serde_json::{Map, Value};
use tabhand_backend::{Event, Headers, HttpRequest, HttpResponse, Progress, TabId};

use super::State;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Logged {
    request_id: String,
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

pub(super) fn headers(map: Map<String, Value>) -> Headers {
    map.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.into()))).collect()
}

impl Logged {
    fn sent(&mut self) -> Option<Progress> {
        let given = self.request.take().filter(|request| request.url.starts_with("http"))?;
        let mut request = HttpRequest::default();
        request.kind = match self.r#type.as_deref() {
            Some("Document") => "document",
            Some("Fetch" | "XHR") => "fetch",
            Some("Script") => "script",
            Some("Stylesheet") => "style",
            Some("Image") => "image",
            Some("Font") => "font",
            _ => "other",
        };
        (request.method, request.url) = (given.method, given.url);
        (request.headers, request.body) = (headers(given.headers), given.post_data);
        Some(Progress::Sent(request))
    }

    fn answered(&mut self) -> Option<Progress> {
        let (given, mut response) = (self.response.take()?, HttpResponse::default());
        (response.status, response.protocol, response.headers) = (given.status, given.protocol, headers(given.headers));
        Some(Progress::Answered(response))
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
    /// Read apart from what settling needs, so that an odd header or body costs only this entry.
    pub(super) fn log_request(&self, tab: &TabId, event: tabhand_rpc::Event<'_>) {
        let session = self.tabs.get(tab).and_then(|tab| self.sessions.get(&tab.session));
        if !session.is_some_and(|session| session.options.log_network) {
            return;
        }
        let Ok(mut logged) = event.parse::<Logged>() else { return };
        let finished = (event.method == "Network.loadingFinished").then_some(Progress::Finished);
        for progress in [logged.answered(), logged.sent(), logged.failed(), finished].into_iter().flatten() {
            self.emit(
                tab,
                Event::Network { tab: tab.clone(), id: logged.request_id.clone(), progress: progress.into() },
            );
        }
    }
}
