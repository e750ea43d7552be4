//! Reports every request of a tab, and reads their bodies.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tabhand_backend::{
    BodyOf, Error, Event, Headers, HttpRequest, HttpResponse, MAX_BODY_BYTES, Progress, Result, TabId,
};

use super::state::State;
use super::{Session, items, text};

const REMEMBERED_FETCHES: usize = 64;

pub(super) fn headers(list: &Value) -> Headers {
    items(list).iter().map(|header| (text(&header["name"]), text(&header["value"]["value"]))).collect()
}

fn sent(given: &Value, is_navigation: bool) -> Progress {
    let mut request = HttpRequest::default();
    let initiator = given["goog:resourceType"].as_str().or(given["initiatorType"].as_str());
    request.kind = match (given["destination"].as_str(), initiator) {
        _ if is_navigation => "document",
        _ if headers(&given["headers"]).iter().any(|(name, _)| name.eq_ignore_ascii_case("sec-websocket-key")) => {
            "socket"
        }
        (_, Some("fetch" | "xmlhttprequest" | "Fetch" | "XHR")) => "fetch",
        (Some("script"), _) => "script",
        (Some("style"), _) => "style",
        (Some("image"), _) => "image",
        (Some("font"), _) => "font",
        _ => "other",
    };
    (request.method, request.url) = (text(&given["method"]), text(&given["url"]));
    (request.headers, request.body) = (headers(&given["headers"]), given["goog:postData"].as_str().map(Into::into));
    Progress::Sent(request)
}

fn answered(given: &Value) -> Progress {
    let mut response = HttpResponse::default();
    response.status = given["status"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or_default();
    (response.protocol, response.headers) = (text(&given["protocol"]), headers(&given["headers"]));
    Progress::Answered(response)
}

fn is_redirect(response: &Value) -> bool {
    matches!(response["status"].as_u64(), Some(301..=303 | 307 | 308))
        && items(&response["headers"]).iter().any(|header| text(&header["name"]).eq_ignore_ascii_case("location"))
}

impl State {
    /// Firefox reports a response that CORS keeps from the page as a success, and tells the rest only as an error.
    pub fn log_cors_refusal(&self, tab: &TabId, error: &str) -> Option<()> {
        let (_, reason) = error.rsplit_once('(').filter(|_| error.contains("CORS"))?;
        let (_, id) = self.fetches.iter().find(|(url, _)| error.contains(&format!(" {url}. (")))?;
        let reason = reason.split(')').next().unwrap_or_default();
        let progress = Progress::Failed(format!("CORS refused it: {}", tabhand_rpc::bounded(reason.into(), 120)));
        self.emit(Event::Network { tab: tab.clone(), id: id.clone(), progress: progress.into() });
        Some(())
    }

    pub fn log_request(&mut self, event: &str, params: &Value) {
        let request = &params["request"];
        let is_http = request["url"].as_str().is_some_and(|url| url.starts_with("http") || url.starts_with("ws"));
        let Some(tab) = self.tab_of(params["context"].as_str().unwrap_or_default()).filter(|_| is_http) else { return };
        let steps = match (event, params["errorText"].as_str()) {
            ("beforeRequestSent", _) => vec![sent(request, params["navigation"].is_string())],
            ("responseCompleted", _) if is_redirect(&params["response"]) => vec![answered(&params["response"])],
            ("responseCompleted", _) => vec![answered(&params["response"]), Progress::Finished],
            // Firefox's word for what CORS refuses.
            (_, Some(error @ "NS_ERROR_DOM_BAD_URI")) => vec![Progress::Failed(format!("CORS refused it: {error}"))],
            (_, Some(error)) => vec![Progress::Failed(error.into())],
            _ => Vec::new(),
        };
        for progress in steps {
            let id = text(&request["request"]);
            match &progress {
                Progress::Sent(sent) if sent.kind != "document" => {
                    self.requests.insert(id.clone(), text(&params["context"]));
                    if sent.kind == "fetch" {
                        self.fetches.push_front((sent.url.clone(), id.clone()));
                        self.fetches.truncate(REMEMBERED_FETCHES);
                    }
                }
                Progress::Finished | Progress::Failed(_) => _ = self.requests.remove(&id),
                _ => {}
            }
            self.emit(Event::Network { tab: tab.clone(), id, progress: progress.into() });
        }
    }

    /// The drivers do not always report the end of a request whose document is gone.
    pub fn abandon_requests(&mut self, frame: &str) {
        let abandoned: Vec<_> = self.requests.extract_if(|_, owner| owner == frame).collect();
        let Some(tab) = self.tab_of(frame) else { return };
        for (id, _) in abandoned {
            self.emit(Event::Network { tab: tab.clone(), id, progress: Progress::Abandoned.into() });
        }
    }
}

impl Session {
    /// Chromium keeps bodies unasked, and chromedriver's collector would keep a second copy of each.
    pub(super) async fn collect_bodies(&self) {
        if !self.is_chromium() {
            let params = json!({"dataTypes": ["request", "response"], "maxEncodedDataSize": MAX_BODY_BYTES});
            _ = self.send("network.addDataCollector", params).await;
        }
    }

    pub(super) async fn read_body(&self, tab: &TabId, id: &str, of: BodyOf) -> Result<Option<Vec<u8>>> {
        let (part, method, field) = match of {
            BodyOf::Request => ("request", "Network.getRequestPostData", "postData"),
            BodyOf::Response => ("response", "Network.getResponseBody", "body"),
        };
        let found = if self.is_chromium() {
            let answer = self.send_cdp(&tab.0, method, json!({"requestId": id})).await;
            answer.map(|it| (text(&it["result"][field]), it["result"]["base64Encoded"] == true))
        } else {
            let answer = self.send("network.getData", json!({"request": id, "dataType": part})).await;
            answer.map(|it| (text(&it["bytes"]["value"]), it["bytes"]["type"] == "base64"))
        };
        let bytes = match found {
            Ok((body, true)) => BASE64_STANDARD.decode(body).ok(),
            Ok((body, false)) => Some(body.into_bytes()),
            Err(Error::Protocol(_) | Error::Unsupported(_)) => None,
            Err(error) => return Err(error),
        };
        Ok(bytes.filter(|bytes| bytes.len() <= MAX_BODY_BYTES))
    }
}
