//! What a session is opened with.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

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
    /// Whether to send [`Event::Network`](crate::Event::Network), and to keep bodies.
    pub log_network: bool,
}

impl SessionOptions {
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
            log_network: false,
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

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

/// A rule for navigations, redirects, frames, pop-ups, workers and page requests.
#[derive(Clone)]
#[non_exhaustive]
pub struct RequestFilter {
    /// Whether a request to this URL may be sent.
    pub allows: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    /// If set, only URLs that match one of these `*` patterns can be refused, and the filter is a best effort.
    ///
    /// If not, every request is checked, or the connector refuses to open the session.
    pub only: Option<Vec<String>>,
}

impl RequestFilter {
    /// A filter that checks every request.
    pub fn new(allows: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { allows: Arc::new(allows), only: None }
    }
}

impl fmt::Debug for RequestFilter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RequestFilter").field("only", &self.only).finish_non_exhaustive()
    }
}
