//! What a session is opened with.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::RequestFilter;

/// The part of a session that tabhand's core decides. The browser, its locale and its proxy belong to the connector.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SessionOptions {
    /// The size of every tab, those that a page opens too.
    pub viewport: Viewport,
    /// Statements to run in [`WORLD`](crate::WORLD) at the start of every document, in every frame and tab.
    pub page_script: Arc<str>,
    /// Statements to run in the page's own world at the start of every document, before the page's own scripts.
    pub hook_script: Option<Arc<str>>,
    /// An existing folder that receives downloads, under names of the backend's choice.
    pub download_dir: PathBuf,
    /// A download is cancelled, or its file deleted, when it has more bytes than this.
    pub max_download_bytes: u64,
    /// Decides which requests leave the browser.
    pub filter: Option<RequestFilter>,
    /// Needs [`Capabilities::http_logins`](crate::Capabilities::http_logins).
    pub http_logins: Vec<HttpLogin>,
    /// More certificate authorities to trust, in DER. A browser that serves several sessions takes its first one's.
    ///
    /// Needs [`Capabilities::trust_authorities`](crate::Capabilities::trust_authorities).
    pub authorities: Vec<Vec<u8>>,
    /// The origins whose certificates are accepted unchecked.
    ///
    /// Needs [`Capabilities::accept_certificates`](crate::Capabilities::accept_certificates).
    pub unchecked_origins: Vec<String>,
}

/// The answer to one origin's HTTP authentication. It is given once for each request, and to no proxy.
#[derive(Clone)]
#[non_exhaustive]
pub struct HttpLogin {
    /// Such as `https://wiki.example:8443`.
    pub origin: String,
    /// The user's name.
    pub user: String,
    /// The user's password.
    pub password: String,
}

impl HttpLogin {
    /// A login for an origin, written as a browser writes it.
    pub fn new(origin: String, user: String, password: String) -> Self {
        Self { origin, user, password }
    }
}

impl fmt::Debug for HttpLogin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HttpLogin").field("origin", &self.origin).finish_non_exhaustive()
    }
}

/// Whether an absolute URL, as a browser writes it, is on an origin.
fn is_on(url: &str, origin: &str) -> bool {
    url.strip_prefix(origin).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl SessionOptions {
    /// The login for a request's URL.
    pub fn http_login(&self, url: &str) -> Option<&HttpLogin> {
        self.http_logins.iter().find(|login| is_on(url, &login.origin))
    }

    /// Whether a request's URL is on one of the [`unchecked_origins`](Self::unchecked_origins).
    pub fn accepts_certificate(&self, url: &str) -> bool {
        let url = url.strip_prefix("wss:").map_or_else(|| url.into(), |rest| format!("https:{rest}"));
        self.unchecked_origins.iter().any(|origin| is_on(&url, origin))
    }

    /// Options with the default viewport, no hooks, no filter and no limit on downloads.
    pub fn new(page_script: Arc<str>, download_dir: PathBuf) -> Self {
        let (viewport, max_download_bytes) = (Viewport::default(), u64::MAX);
        Self {
            viewport,
            page_script,
            hook_script: None,
            download_dir,
            max_download_bytes,
            filter: None,
            http_logins: Vec::new(),
            authorities: Vec::new(),
            unchecked_origins: Vec::new(),
        }
    }
}

/// The size of a tab's content, in CSS pixels. Scroll bars take none of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    /// Across.
    pub width: u32,
    /// Down.
    pub height: u32,
}

impl Viewport {
    /// Reads a size such as `1280x720`, of 100 to 10,000 pixels a side.
    pub fn parse(text: &str) -> Option<Self> {
        let side = |side: &str| side.trim().parse().ok().filter(|side| (100..=10_000).contains(side));
        let (width, height) = text.split_once(['x', 'X', '×', ',', '*'])?;
        Some(Self { width: side(width)?, height: side(height)? })
    }
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}
