//! Reports a page's requests, and decides those that the browser holds.

use serde_json::{Value, json};
use tabhand_backend::{Event, FrameId, RequestKind};
use tabhand_rpc::Connection;

use super::link::Link;
use super::state::State;
use super::{items, text};

/// The icon spares the server a request for its own.
const EMPTY_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

impl Link {
    /// Whether the filter lets a request through. One that it stops is reported.
    ///
    /// `navigating` is the frame whose document is asked for, if one is.
    pub(super) fn admits(&self, url: &str, navigating: Option<&str>) -> bool {
        let allowed = self.options.filter.as_ref().is_none_or(|filter| (filter.allows)(url));
        if !allowed {
            let state = self.state();
            // After a redirect, the navigation fails at another address than it began with.
            if let Some((id, frame)) =
                navigating.and_then(|id| state.frames.get_key_value(id)).filter(|(_, it)| it.pending.is_some())
            {
                state.emit(Event::NavigationStarted {
                    tab: frame.tab.clone(),
                    frame: FrameId(id.clone()),
                    url: url.into(),
                });
            }
            state.emit(Event::RequestBlocked { url: url.into() });
        }
        allowed
    }

    /// Answers a request that BiDi has intercepted.
    pub(super) fn decide(&self, bidi: &Connection, params: &Value) {
        let (request, url) = (&params["request"]["request"], text(&params["request"]["url"]));
        let is_empty_page = self.state().empty_pages.contains(&url);
        if is_empty_page {
            let string = |value| json!({"type": "string", "value": value});
            let headers = json!([
                {"name": "content-type", "value": string("text/html")},
                {"name": "cache-control", "value": string("no-store")},
            ]);
            let response =
                json!({"request": request, "statusCode": 200, "headers": headers, "body": string(EMPTY_PAGE)});
            bidi.call("network.provideResponse", response);
        } else {
            let verdict = if self.admits(&url, params["context"].as_str().filter(|_| params["navigation"].is_string()))
            {
                "network.continueRequest"
            } else {
                "network.failRequest"
            };
            bidi.call(verdict, json!({"request": request}));
        }
    }
}

impl State {
    pub fn request_started(&mut self, frame: &str, request: &Value) {
        // chromedriver gives an `XMLHttpRequest` no initiator type.
        let initiator = request["goog:resourceType"].as_str().or(request["initiatorType"].as_str());
        let kind = match (request["destination"].as_str(), initiator) {
            (_, Some("fetch" | "xmlhttprequest" | "Fetch" | "XHR")) => RequestKind::Data,
            (Some("script" | "style"), _) => RequestKind::Code,
            _ => return,
        };
        let (Some(tab), id) = (self.tab_of(frame), text(&request["request"])) else { return };
        // A redirect keeps the id.
        if self.requests.insert(id.clone(), frame.into()).is_none() {
            self.emit(Event::RequestStarted { tab, id, kind, url: text(&request["url"]) });
        }
    }

    pub fn response_completed(&mut self, params: &Value) {
        let response = &params["response"];
        let is_redirect = matches!(response["status"].as_u64(), Some(301..=303 | 307 | 308))
            && items(&response["headers"]).iter().any(|header| text(&header["name"]).eq_ignore_ascii_case("location"));
        if !is_redirect {
            self.end_request(&text(&params["request"]["request"]));
        }
    }

    pub fn end_request(&mut self, id: &str) {
        if let Some(tab) = self.requests.remove(id).and_then(|frame| self.tab_of(&frame)) {
            self.emit(Event::RequestEnded { tab, id: id.into() });
        }
    }

    /// The drivers do not always report the end of a request whose document is gone.
    pub fn end_requests_of(&mut self, frame: &str) {
        let ids: Vec<_> = self.requests.iter().filter(|(_, owner)| *owner == frame).map(|(id, _)| id.clone()).collect();
        ids.iter().for_each(|id| self.end_request(id));
    }
}
