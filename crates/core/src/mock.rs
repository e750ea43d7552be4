//! A fixed response for the addresses that match a pattern.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tabhand_backend::{FixedResponse, Responder};
use url::{Position, Url};
use wildmatch::WildMatchPattern;

use crate::error::{Error, ErrorKind, Result};

const MAX_BYTES: usize = 16 << 20;
/// More requests than a page has under way at once.
const MAX_ANSWERED: usize = 1000;

/// A response that pages get in place of a server's, so that they run on fixed data.
#[derive(Debug, Clone)]
pub struct Mock {
    pub(crate) pattern: String,
    pub(crate) response: FixedResponse,
    pub(crate) answered: Answered,
}

/// The addresses that a task's fixed responses have answered. Clones share them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Answered(Arc<Mutex<Addresses>>);

#[derive(Debug, Default)]
struct Addresses {
    latest: VecDeque<String>,
    /// Those that are not in the news yet.
    untold: VecDeque<String>,
}

impl Answered {
    fn addresses(&self) -> MutexGuard<'_, Addresses> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, url: &str) {
        let Addresses { latest, untold } = &mut *self.addresses();
        for list in [latest, untold] {
            list.retain(|earlier| earlier != url);
            list.truncate(MAX_ANSWERED - 1);
            list.push_front(url.into());
        }
    }

    pub fn has(&self, is_it: impl Fn(&str) -> bool) -> bool {
        self.addresses().latest.iter().any(|url| is_it(url))
    }

    /// Oldest first.
    pub fn take_untold(&self) -> Vec<String> {
        self.addresses().untold.drain(..).rev().collect()
    }

    pub fn forget(&self) {
        self.addresses().latest.clear();
    }
}

fn wrong<T>(kind: ErrorKind, why: String) -> Result<T> {
    Err(Error::new(kind, why))
}

impl Mock {
    /// `pattern` is a path such as `/api/items/*`, on any host, or a whole URL. `*` stands for any text, and the query
    /// counts only if the pattern has a `?`. The body is served as JSON if it is JSON, and else as HTML.
    pub fn new(pattern: &str, status: u16, body: &str) -> Result<Self> {
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok();
        let content_type = if is_json { "application/json" } else { "text/html; charset=utf-8" };
        Self::with_type(pattern, status, content_type, body.as_bytes())
    }

    /// Serves a file as it is now, with the content type of its ending.
    pub fn from_file(pattern: &str, status: u16, path: &Path) -> Result<Self> {
        let unread = |error: std::io::Error| format!("{} cannot be read: {}.", path.display(), error.kind());
        let body = std::fs::read(path).map_err(|error| Error::new(ErrorKind::File, unread(error)))?;
        let guessed = mime_guess::from_path(path).first_or_octet_stream();
        let charset = if guessed.type_() == "text" { "; charset=utf-8" } else { "" };
        Self::with_type(pattern, status, &format!("{guessed}{charset}"), &body)
    }

    /// Serves any bytes.
    pub fn with_type(pattern: &str, status: u16, content_type: &str, body: &[u8]) -> Result<Self> {
        let pattern = pattern.trim();
        let is_whole = pattern.starts_with("http://") || pattern.starts_with("https://");
        // A URL holds a space, and any letter beyond ASCII, only in its percent form.
        if !(is_whole || pattern.starts_with(['/', '*'])) || !pattern.chars().all(|c| c.is_ascii_graphic() && c != '#')
        {
            let advice = "Write a path like /api/items/* or a whole URL, as browser_network shows it";
            return wrong(ErrorKind::Argument, format!("{pattern:?} would match no address. {advice}."));
        }
        if !matches!(status, 200..=299 | 400..=599) {
            return wrong(
                ErrorKind::Argument,
                format!("a fixed response cannot have the status {status}. Give 200 to 299, or 400 to 599."),
            );
        }
        if !content_type.contains('/') || !content_type.chars().all(|c| c == ' ' || c.is_ascii_graphic()) {
            return wrong(
                ErrorKind::Argument,
                format!("{content_type:?} is no content type. Write one like text/csv."),
            );
        }
        if body.len() > MAX_BYTES {
            return wrong(ErrorKind::Limit, format!("a fixed response has at most {} MiB.", MAX_BYTES >> 20));
        }
        let response = FixedResponse::new(status, content_type, body);
        Ok(Self { pattern: pattern.into(), response, answered: Answered::default() })
    }

    /// Whether it could answer for some address of an origin.
    pub(crate) fn may_match(&self, origin: &str) -> bool {
        let (start, root) = (self.pattern.split('*').next().unwrap_or_default(), format!("{origin}/"));
        // A user's name may stand before the host.
        start.starts_with('/') || start.starts_with(&root) || root.starts_with(start) || start.contains('@')
    }

    pub(crate) fn matches(&self, url: &Url) -> bool {
        let start = if self.pattern.starts_with('/') { Position::BeforePath } else { Position::BeforeScheme };
        let end = if self.pattern.contains('?') { Position::AfterQuery } else { Position::AfterPath };
        WildMatchPattern::<'*', '\0'>::new(&self.pattern).matches(&url[start..end])
    }
}

/// The latest mock that matches wins.
pub(crate) fn responder(mocks: &[Mock]) -> Option<Responder> {
    let mocks = (!mocks.is_empty()).then(|| mocks.to_vec())?;
    Some(Responder::new(move |url| {
        let parsed = Url::parse(url).ok()?;
        let mock = mocks.iter().rfind(|mock| mock.matches(&parsed))?;
        mock.answered.add(url);
        Some(mock.response.clone())
    }))
}

#[test]
fn a_pattern_matches_a_whole_path_or_url() {
    let url = Url::parse("https://shop.test/api/items/7?page=2").unwrap();
    for (pattern, matches) in [
        ("/api/items/7", true),
        ("/api/*", true),
        ("**/items/*", true),
        ("https://*.test/api/*", true),
        ("/api/*?page=2", true),
        ("/api/*?page=3", false),
        ("/api/items", false),
        ("/items/*", false),
        ("http://shop.test/*", false),
    ] {
        assert_eq!(Mock::new(pattern, 200, "").unwrap().matches(&url), matches, "{pattern}");
    }
    for pattern in ["", "api/items", "/a b", "/é", "HTTP://shop.test/"] {
        assert!(Mock::new(pattern, 200, "").is_err(), "{pattern}");
    }
}
