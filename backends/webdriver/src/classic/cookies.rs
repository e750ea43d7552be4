//! Classic WebDriver reaches only the cookies of the current page, so the session's are collected page by page.

use serde_json::{Value, json};
use tabhand_backend::{Cookie, SameSite};
use url::Url;

#[derive(Default)]
pub(super) struct Jar {
    /// As they were when a page that gets them was last shown.
    seen: Vec<Cookie>,
    /// To be set when a page of their host is first opened.
    waiting: Vec<Cookie>,
}

impl Jar {
    pub fn all(&self) -> Vec<Cookie> {
        self.seen.iter().chain(&self.waiting).cloned().collect()
    }

    pub fn add(&mut self, cookie: &Cookie) {
        self.seen.retain(|other| !is_same(other, cookie));
        self.waiting.retain(|other| !is_same(other, cookie));
        self.waiting.push(cookie.clone());
    }

    /// The waiting cookies that can be set from a page at this URL.
    pub fn waiting_for(&self, url: &Url) -> Vec<Cookie> {
        self.waiting.iter().filter(|cookie| is_for_host(cookie, url)).cloned().collect()
    }

    pub fn was_set(&mut self, cookie: &Cookie) {
        self.seen.extend(self.waiting.extract_if(.., |other| is_same(other, cookie)));
    }

    /// Takes in what the browser says that a page at this URL gets.
    pub fn update(&mut self, url: &Url, reply: &Value) {
        let current: Vec<_> = reply.as_array().into_iter().flatten().map(from_classic).collect();
        let is_stale = |old: &Cookie| {
            let is_sent =
                is_for_host(old, url) && url.path().starts_with(&old.path) && (!old.secure || url.scheme() == "https");
            is_sent || current.iter().any(|cookie| is_same(cookie, old))
        };
        self.seen.retain(|old| !is_stale(old));
        self.seen.extend(current.into_iter().filter(|cookie| !self.waiting.iter().any(|newer| is_same(newer, cookie))));
    }
}

fn is_same(one: &Cookie, other: &Cookie) -> bool {
    (&one.name, &one.domain, &one.path) == (&other.name, &other.domain, &other.path)
}

fn is_for_host(cookie: &Cookie, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == cookie.domain.trim_start_matches('.') || (cookie.domain.starts_with('.') && host.ends_with(&cookie.domain))
}

fn from_classic(stored: &Value) -> Cookie {
    let text = |field: &str| stored[field].as_str().unwrap_or_default().to_owned();
    let mut cookie = Cookie::default();
    (cookie.name, cookie.value, cookie.domain, cookie.path) =
        (text("name"), text("value"), text("domain"), text("path"));
    cookie.expires = stored["expiry"].as_f64().filter(|expiry| *expiry > 0.0).unwrap_or(-1.0);
    (cookie.http_only, cookie.secure) = (stored["httpOnly"] == true, stored["secure"] == true);
    cookie.same_site = match stored["sameSite"].as_str() {
        Some("Strict") => SameSite::Strict,
        Some("None") if cookie.secure => SameSite::None,
        _ => SameSite::Lax,
    };
    cookie
}

/// The body of Add Cookie. Naming a domain would send a host's own cookie to its subdomains too.
pub(super) fn to_classic(cookie: &Cookie) -> Value {
    let mut body = json!({"cookie": {
        "name": cookie.name, "value": cookie.value, "path": cookie.path,
        "httpOnly": cookie.http_only, "secure": cookie.secure, "sameSite": cookie.same_site,
    }});
    if cookie.domain.starts_with('.') {
        body["cookie"]["domain"] = cookie.domain.as_str().into();
    }
    if cookie.expires > 0.0 {
        body["cookie"]["expiry"] = (cookie.expires as u64).into();
    }
    body
}
