//! What a browser reports by itself.

use std::path::PathBuf;

use crate::{FrameId, Progress, TabId};

/// The receiving end of a session's events.
pub type Events = tokio::sync::mpsc::UnboundedReceiver<Event>;

/// Something that happened in a session.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Event {
    /// A page opened a tab, which accepts calls from now on. Its first navigation may still be to come.
    TabOpened { tab: TabId, opener: Option<TabId> },
    /// A tab closed.
    TabClosed { tab: TabId },
    /// A frame is about to load another document. Sent as early as the browser knows, and perhaps more than once.
    /// If the [`RequestFilter`](crate::RequestFilter) stops a redirect, the last one has the address that it refused.
    ///
    /// [`Committed`](Self::Committed), [`NavigationEnded`](Self::NavigationEnded) or
    /// [`UrlChanged`](Self::UrlChanged) always follows, unless the tab closes.
    NavigationStarted { tab: TabId, frame: FrameId, url: String },
    /// A frame has another document, new or from the back/forward cache, and calls reach it.
    Committed { tab: TabId, frame: FrameId, url: String },
    /// A navigation ended with no page: it failed, became a download, was cancelled, or its frame was removed.
    ///
    /// `error` is the browser's reason for a failure. No `Committed` is sent for the error page.
    NavigationEnded { tab: TabId, frame: FrameId, error: Option<String> },
    /// A frame's URL changed within one document.
    UrlChanged { tab: TabId, frame: FrameId, url: String },
    /// A request of a tab's frames has come further. Needs [`log_network`](crate::Capabilities::log_network).
    ///
    /// A request of the kind `fetch`, `script` or `style` always comes to an end, unless its tab closes.
    Network { tab: TabId, id: String, progress: Box<Progress> },
    /// The [`RequestFilter`](crate::RequestFilter) stopped a request.
    RequestBlocked { url: String },
    /// A dialog opened, in any frame of the tab.
    DialogOpened { tab: TabId, dialog: Dialog },
    /// The tab's dialog closed: by our answer, or by a person's or a cloud provider's.
    DialogClosed { tab: TabId },
    /// A page objected to being left, and the browser left it without asking.
    LeftUnsaved { tab: TabId },
    /// A download began. `name` is the untrusted name that the page suggests.
    DownloadStarted { id: String, name: String },
    /// A download ended: with a file inside [`download_dir`](crate::SessionOptions::download_dir), or the reason why not.
    DownloadEnded { id: String, file: Result<PathBuf, String> },
    /// The page logged something. `level` is `log`, `info`, `warning`, `error` or `debug`.
    Console { tab: TabId, level: String, text: String },
    /// The page threw an exception or rejected a promise, and nothing caught it.
    Exception { tab: TabId, text: String },
    /// The tab's renderer died.
    Crashed { tab: TabId },
    /// The session is gone. This is the last event.
    Disconnected { reason: String },
}

/// A native dialog, which blocks its page until it is answered.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dialog {
    /// Which kind it is.
    pub kind: DialogKind,
    /// The page's text.
    pub message: String,
    /// What a prompt's field holds at first.
    pub default_text: String,
    /// The URL of the document that raised it, which may be in any frame. `None` where the browser does not say.
    ///
    /// It is a URL and not an origin: a frame that inherits its origin has `about:blank` or `about:srcdoc`.
    pub frame_url: Option<String>,
}

impl Dialog {
    /// A dialog that names no frame.
    pub fn new(kind: DialogKind, message: String, default_text: String) -> Self {
        Self { kind, message, default_text, frame_url: None }
    }
}

/// The kinds of native dialog.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DialogKind {
    /// `alert()`.
    Alert,
    /// `confirm()`.
    Confirm,
    /// `prompt()`.
    Prompt,
    /// The browser's question whether to leave a page that has unsaved work.
    LeavePage,
}
