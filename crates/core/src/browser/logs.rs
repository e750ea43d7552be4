//! Reads the console and the log of requests, masked, and fetches the requests' bodies.

use tabhand_backend::{BodyOf, Headers};
use tokio::time::timeout;

use super::log::Entry;
use super::{Browser, CLEAN_UP};
use crate::output::{ConsoleEntry, NetworkEntry};
use crate::secrets::credentials::{MASK, is_credential_header};

const MAX_KEPT_BODY_BYTES: usize = 64 << 10;

/// The console's entries after the first `seen` of all time, and how many there have been.
pub fn console_after(browser: &mut Browser, seen: u64) -> (Vec<ConsoleEntry>, u64) {
    let (mut entries, count): (Vec<ConsoleEntry>, _) = {
        let history = browser.history();
        let old = history.console.len().saturating_sub(history.logged.saturating_sub(seen) as usize);
        (history.console.range(old..).cloned().collect(), history.logged)
    };
    // A page may log a token before it is known to be one.
    browser.saved.teach(&browser.privacy.vault);
    let texts = entries.iter_mut().flat_map(|it| it.stack.iter_mut().chain([&mut it.text]));
    texts.for_each(|text| *text = browser.privacy.masked(false, text));
    (entries, count)
}

/// Without headers and bodies.
pub fn requests_after(browser: &mut Browser, number: u64) -> Vec<NetworkEntry> {
    let entries: Vec<Entry> = browser.history().log.after(number).cloned().collect();
    entries.iter().map(|entry| summary(browser, entry)).collect()
}

/// Those of the `open` requests that have failed since. It keeps the ones that still may, and adds those after `number`.
pub fn late_failures(browser: &mut Browser, open: &mut Vec<u64>, number: u64) -> Vec<NetworkEntry> {
    let failed: Vec<Entry> = {
        let history = browser.history();
        let earlier = || open.iter().filter_map(|number| history.log.get(*number));
        let failed = earlier().filter(|entry| entry.has_failed()).cloned().collect();
        let still_open = earlier().chain(history.log.after(number)).filter(|it| it.is_pending() && !it.has_failed());
        *open = still_open.map(|entry| entry.number).collect();
        failed
    };
    failed.iter().map(|entry| summary(browser, entry)).collect()
}

fn summary(browser: &Browser, entry: &Entry) -> NetworkEntry {
    NetworkEntry {
        id: format!("r{}", entry.number),
        started: entry.time,
        method: browser.privacy.masked(entry.is_near, &entry.request.method),
        url: browser.privacy.masked(entry.is_near, &entry.request.url),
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

fn masked_headers(browser: &Browser, entry: &Entry, headers: &Headers) -> Headers {
    let mask = |(name, value): &(String, String)| {
        let is_credential = is_credential_header(name) && !browser.vault().shows_credentials();
        (
            browser.privacy.masked(entry.is_near, name),
            if is_credential { MASK.into() } else { browser.privacy.masked(entry.is_near, value) },
        )
    };
    headers.iter().map(mask).collect()
}

/// With headers, and with the bodies that are text and that the browser still has.
pub async fn request(browser: &mut Browser, number: u64) -> Option<NetworkEntry> {
    let mut entry = browser.history().log.get(number)?.clone();
    let sides = [Some(&mut entry.request.headers), entry.response.as_mut().map(|it| &mut it.headers)];
    for ((headers, name), told) in sides.into_iter().zip(["Cookie", "Set-Cookie"]).zip(&entry.cookies) {
        if let Some(headers) = headers.filter(|all| all.iter().all(|(known, _)| !known.eq_ignore_ascii_case(name))) {
            headers.extend(told.iter().flat_map(|it| it.lines()).map(|value| (name.into(), value.into())));
        }
    }
    let mut whole = summary(browser, &entry);
    whole.request_headers = masked_headers(browser, &entry, &entry.request.headers);
    whole.response_headers =
        entry.response.as_ref().map(|it| masked_headers(browser, &entry, &it.headers)).unwrap_or_default();
    let (mut sent, mut got) = (entry.request.body.clone(), entry.response_body.clone());
    if sent.is_none() && !matches!(entry.request.method.as_str(), "GET" | "HEAD") {
        sent = body(browser, &entry, BodyOf::Request).await;
    }
    if got.is_none() {
        got = body(browser, &entry, BodyOf::Response).await;
    }
    sent.iter().chain(&got).for_each(|body| browser.vault().learn_tokens_in(body));
    (whole.request_body, whole.response_body) = (
        sent.map(|it| browser.privacy.masked(entry.is_near, &it)),
        got.map(|it| browser.privacy.masked(entry.is_near, &it)),
    );
    Some(whole)
}

async fn body(browser: &Browser, entry: &Entry, of: BodyOf) -> Option<String> {
    browser.settings.policy.check(&entry.request.url).ok()?;
    // After a redirect the id is that of the next request.
    let is_whole = entry.took.is_some() && entry.status().is_some_and(|status| status / 100 != 3 || status == 304);
    let is_free = browser.state().ok()?.tab(&entry.tab)?.dialog.is_none();
    if !is_free || matches!(entry.request.kind, "image" | "font") || (of == BodyOf::Response && !is_whole) {
        return None;
    }
    let asking = browser.session().ok()?.backend.body(&entry.tab, &entry.id, of);
    String::from_utf8(timeout(CLEAN_UP, asking).await.ok()?.ok()??).ok()
}

/// Tells of a request's failure: now, with what the server said, or when it comes.
pub async fn watch(browser: &mut Browser, number: u64, with_body: bool) {
    let entry = {
        let log = &mut browser.history().log;
        log.change(number, |entry| entry.is_watched = !entry.has_failed());
        log.get(number).filter(|entry| entry.has_failed()).cloned()
    };
    let Some(mut entry) = entry else { return };
    if with_body {
        entry.response_body =
            body(browser, &entry, BodyOf::Response).await.filter(|it| it.len() <= MAX_KEPT_BODY_BYTES);
        browser.history().log.change(number, |it| it.response_body = entry.response_body.clone());
    }
    browser.note(entry.failure());
}
