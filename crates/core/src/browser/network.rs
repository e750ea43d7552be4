//! Reads the log of requests, masked, and fetches their bodies.

use tabhand_backend::{BodyOf, Headers};
use tokio::time::timeout;

use super::log::Entry;
use super::{Browser, CLEAN_UP};
use crate::facts::{FailedRequest, Note};
use crate::output::NetworkEntry;
use crate::secrets::credentials::{MASK, is_credential_header};

const MAX_KEPT_BODY_BYTES: usize = 64 << 10;

impl Entry {
    pub(super) fn failure(&self) -> Note {
        Note::RequestFailed(Box::new(FailedRequest {
            number: self.number,
            method: self.request.method.clone(),
            url: self.request.url.clone(),
            status: self.status(),
            error: self.error.clone(),
            body: self.response_body.clone(),
        }))
    }
}

impl Browser {
    /// Masks secrets, and passwords that were typed as plain text.
    pub fn conceal(&self, text: &str) -> String {
        self.privacy.passwords.masked(&self.vault.masked(text))
    }

    /// The same for a file, whichever site the text is from.
    pub fn conceal_for_file(&self, text: &str) -> String {
        self.privacy.passwords.masked(&self.vault.concealed(text))
    }

    pub fn remember_password(&mut self, password: &str) {
        if !self.vault.shows_credentials() {
            self.privacy.passwords.learn(password, "(password)");
        }
    }

    pub fn request_count(&mut self) -> u64 {
        self.with_history(|history| history.log.count)
    }

    /// Without headers and bodies.
    pub fn requests_after(&mut self, number: u64) -> Vec<NetworkEntry> {
        let entries: Vec<Entry> = self.with_history(|history| history.log.after(number).cloned().collect());
        entries.iter().map(|entry| self.summary(entry)).collect()
    }

    fn masked(&self, entry: &Entry, text: &str) -> String {
        let is_near = self.state().map_or(true, |state| state.exposure.is_request_near(&entry.id));
        self.privacy.passwords.masked(&self.vault.masked_from(is_near, text))
    }

    fn summary(&self, entry: &Entry) -> NetworkEntry {
        NetworkEntry {
            id: format!("r{}", entry.number),
            started: entry.time,
            method: self.masked(entry, &entry.request.method),
            url: self.masked(entry, &entry.request.url),
            kind: entry.request.kind.into(),
            status: entry.status(),
            error: entry.error.clone(),
            has_failed: entry.has_failed(),
            is_fixed: entry.is_fixed,
            was_offline: entry.was_offline(),
            millis: entry.took.map(|took| took.as_millis() as u64),
            protocol: entry.response.as_ref().map(|response| response.protocol.clone()).unwrap_or_default(),
            request_headers: Vec::new(),
            response_headers: Vec::new(),
            request_body: None,
            response_body: None,
        }
    }

    fn masked_headers(&self, entry: &Entry, headers: &Headers) -> Headers {
        let mask = |(name, value): &(String, String)| {
            let is_credential = is_credential_header(name) && !self.vault.shows_credentials();
            (self.masked(entry, name), if is_credential { MASK.into() } else { self.masked(entry, value) })
        };
        headers.iter().map(mask).collect()
    }

    /// With headers, and with the bodies that are text and that the browser still has.
    pub async fn request(&mut self, number: u64) -> Option<NetworkEntry> {
        let entry = self.with_history(|history| history.log.get(number).cloned())?;
        let mut whole = self.summary(&entry);
        whole.request_headers = self.masked_headers(&entry, &entry.request.headers);
        whole.response_headers =
            entry.response.as_ref().map(|it| self.masked_headers(&entry, &it.headers)).unwrap_or_default();
        let (mut sent, mut got) = (entry.request.body.clone(), entry.response_body.clone());
        if sent.is_none() && !matches!(entry.request.method.as_str(), "GET" | "HEAD") {
            sent = self.body(&entry, BodyOf::Request).await;
        }
        if got.is_none() {
            got = self.body(&entry, BodyOf::Response).await;
        }
        sent.iter().chain(&got).for_each(|body| self.vault.learn_tokens_in(body));
        (whole.request_body, whole.response_body) =
            (sent.map(|it| self.masked(&entry, &it)), got.map(|it| self.masked(&entry, &it)));
        Some(whole)
    }

    async fn body(&self, entry: &Entry, of: BodyOf) -> Option<String> {
        self.settings.policy.check(&entry.request.url).ok()?;
        // After a redirect the id is that of the next request.
        let is_whole = entry.took.is_some() && entry.status().is_some_and(|status| status / 100 != 3 || status == 304);
        let is_free = self.state().ok()?.tab(&entry.tab)?.dialog.is_none();
        if !is_free || matches!(entry.request.kind, "image" | "font") || (of == BodyOf::Response && !is_whole) {
            return None;
        }
        let asking = self.session().ok()?.backend.body(&entry.tab, &entry.id, of);
        String::from_utf8(timeout(CLEAN_UP, asking).await.ok()?.ok()??).ok()
    }

    /// Tells of a request's failure: now, with what the server said, or when it comes.
    pub async fn watch_request(&mut self, number: u64, with_body: bool) {
        let watch = |entry: &mut Entry| entry.is_watched = !entry.has_failed();
        let entry = self.with_history(|history| {
            history.log.change(number, watch);
            history.log.get(number).filter(|entry| entry.has_failed()).cloned()
        });
        let Some(mut entry) = entry else { return };
        if with_body {
            entry.response_body =
                self.body(&entry, BodyOf::Response).await.filter(|it| it.len() <= MAX_KEPT_BODY_BYTES);
            self.with_history(|history| {
                history.log.change(number, |it| it.response_body = entry.response_body.clone())
            });
        }
        self.note(entry.failure());
    }
}
