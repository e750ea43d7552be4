//! Decides the requests that the browser holds.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tabhand_backend::{Event, FixedResponse, FrameId, HttpLogin, Outgoing};
use tabhand_rpc::Connection;

use super::link::Link;
use super::text;
use crate::place::Place;

/// The icon spares the server a request for its own.
const EMPTY_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

/// More than a page has under way at once.
const REMEMBERED_LOGINS: usize = 256;

/// What becomes of a request.
pub(super) enum Verdict {
    Send,
    Refused,
    /// It was held, and may not go.
    Withheld,
    Offline,
    Fixed(FixedResponse),
}

impl Link {
    /// A second question for one request means that the login is wrong.
    pub(super) fn login_for(&self, request: &str, url: &str) -> Option<&HttpLogin> {
        let mut state = self.state();
        let login = self.options.http_login(url).filter(|_| state.logins.iter().all(|earlier| earlier != request))?;
        state.logins.push_front(request.into());
        state.logins.truncate(REMEMBERED_LOGINS);
        Some(login)
    }

    pub(super) fn log_in(&self, bidi: &Connection, params: &Value) {
        let (request, url) = (text(&params["request"]["request"]), text(&params["request"]["url"]));
        let answer = match (params["response"]["status"] == 401).then(|| self.login_for(&request, &url)).flatten() {
            Some(login) => {
                let credentials = json!({"type": "password", "username": login.user, "password": login.password});
                json!({"request": request, "action": "provideCredentials", "credentials": credentials})
            }
            None => json!({"request": request, "action": "cancel"}),
        };
        bidi.call("network.continueWithAuth", answer);
    }

    /// Whether the filter lets a request through. One that it stops is reported.
    ///
    /// `navigating` is the frame whose document is asked for, if one is.
    fn admits(&self, url: &str, navigating: Option<&str>) -> bool {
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

    /// Whether a name leads where it does for us.
    pub(super) fn shares_our_names(&self) -> bool {
        self.server.plain_names && self.server.place == Place::Here
    }

    /// Decides a request, however it was intercepted. Its host is looked up only if it would go to the network.
    ///
    /// `outgoing` is given by the one interception that holds requests.
    pub(super) fn judge(
        self: &Arc<Self>,
        url: String,
        headers: &[(String, String)],
        navigating: Option<&str>,
        outgoing: Option<Outgoing>,
        answer: impl FnOnce(Verdict) + Send + 'static,
    ) {
        let hold = self.options.filter.as_ref().and_then(|filter| filter.hold.clone()).zip(outgoing);
        let answer =
            move |verdict| match hold.filter(|_| matches!(verdict, Verdict::Send)).and_then(|(hold, it)| hold(it)) {
                Some(permit) => {
                    drop(tokio::spawn(async { answer(if permit.await { Verdict::Send } else { Verdict::Withheld }) }))
                }
                None => answer(verdict),
            };
        let responder = self.state().responder.clone();
        let offline = self.state().emulation.offline;
        let filter = self.options.filter.as_ref().filter(|_| self.shares_our_names());
        if !self.admits(&url, navigating) {
            answer(Verdict::Refused);
        } else if let Some(response) = responder.and_then(|responder| responder.answer(&url, headers)) {
            answer(Verdict::Fixed(response));
        } else if offline && (url.starts_with("http") || url.starts_with("ws")) {
            answer(Verdict::Offline);
        } else if let Some(look_up) = filter.and_then(|filter| (filter.look_up)(&url)) {
            let (link, navigating) = (self.clone(), navigating.map(String::from));
            tokio::spawn(async move {
                look_up.await;
                answer(if link.admits(&url, navigating.as_deref()) { Verdict::Send } else { Verdict::Refused });
            });
        } else {
            answer(Verdict::Send);
        }
    }

    /// Answers a request that BiDi has intercepted.
    pub(super) fn decide(self: &Arc<Self>, bidi: &Connection, params: &Value) {
        let (request, url) = (params["request"]["request"].clone(), text(&params["request"]["url"]));
        let navigating = params["context"].as_str().filter(|_| params["navigation"].is_string());
        let (bidi, is_in_frame) = (bidi.clone(), params["context"].is_string());
        let answer = move |verdict| match verdict {
            // The browser fails a frame's request itself, with the reason that it has for being offline.
            Verdict::Offline if !is_in_frame => drop(bidi.call("network.failRequest", json!({"request": request}))),
            Verdict::Send | Verdict::Offline => drop(bidi.call("network.continueRequest", json!({"request": request}))),
            Verdict::Refused | Verdict::Withheld => drop(bidi.call("network.failRequest", json!({"request": request}))),
            Verdict::Fixed(FixedResponse { status, headers, body, .. }) => {
                let header = |(name, value)| json!({"name": name, "value": {"type": "string", "value": value}});
                let headers: Vec<_> = headers.into_iter().map(header).collect();
                let body = json!({"type": "base64", "value": BASE64_STANDARD.encode(body)});
                let response = json!({
                    "request": request, "statusCode": status, "reasonPhrase": "Fixed", "headers": headers, "body": body,
                });
                bidi.call("network.provideResponse", response);
            }
        };
        if self.state().empty_pages.contains(&url) {
            let mut page = FixedResponse::new(200, "text/html", EMPTY_PAGE.as_bytes());
            page.headers.push(("cache-control".into(), "no-store".into()));
            return answer(Verdict::Fixed(page));
        }
        self.judge(url, &super::log::headers(&params["request"]["headers"]), navigating, None, answer);
    }
}
