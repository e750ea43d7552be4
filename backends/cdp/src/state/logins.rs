//! What a browser would ask a person: a proxy's or a site's login, and whether to accept a certificate.

use chromiumoxide_cdp::cdp::browser_protocol::fetch;
use serde_json::{Value, json};

use super::{Frame, State};

/// More than a page has under way at once.
const REMEMBERED_LOGINS: usize = 256;

impl State {
    /// Each gets its own credentials, once for each request: a second question means that they are wrong.
    pub(super) fn login_required(&mut self, target: &str, event: Value) {
        use fetch::AuthChallengeResponseResponse::{CancelAuth, ProvideCredentials};

        let (link, challenge) = (self.link.to(target), &event["authChallenge"]);
        let asked = (event["requestId"].as_str().unwrap_or_default().to_owned(), challenge["source"] == "Proxy");
        let mut credentials = None;
        if let Some(target) = self.targets.get_mut(target).filter(|target| !target.logins.contains(&asked)) {
            target.logins.push_front(asked.clone());
            target.logins.truncate(REMEMBERED_LOGINS);
            credentials = if asked.1 {
                self.setup.proxy.as_ref().and_then(|proxy| proxy.credentials.clone())
            } else {
                let origin = challenge["origin"].as_str().unwrap_or_default();
                let login = self.sessions.get(&target.session).and_then(|session| session.options.http_login(origin));
                login.map(|login| (login.user.clone(), login.password.clone()))
            };
        }
        let (username, password) = credentials.unzip();
        let response = if username.is_some() { ProvideCredentials } else { CancelAuth };
        link.send(fetch::ContinueWithAuthParams::new(
            asked.0,
            fetch::AuthChallengeResponse { response, username, password },
        ));
    }

    pub(super) fn certificate_refused(&mut self, target: &str, event: Value) {
        let session = self.targets.get(target).and_then(|target| self.sessions.get(&target.session));
        let url = event["requestURL"].as_str().unwrap_or_default();
        let action = if session.is_some_and(|it| it.options.accepts_certificate(url)) { "continue" } else { "cancel" };
        let answer = json!({"eventId": event["eventId"], "action": action});
        self.link.connection.call_in(Some(target), "Security.handleCertificateError", answer);
        // The browser takes a refusal for a cancelled navigation, which has no reason.
        let mut frames = self.frames.iter().filter(|_| action == "cancel");
        let is_it = |frame: &Frame| {
            frame.target == target
                && frame.navigation.as_ref().is_some_and(|it| url.split('#').next() == Some(&it.requested))
        };
        if let Some(frame) = frames.find(|(_, frame)| is_it(frame)).map(|(id, _)| id.clone()) {
            self.end_navigation(&frame, event["errorType"].as_str().map(Into::into));
        }
    }
}
