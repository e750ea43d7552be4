//! The failures that a caller must tell apart.

/// The result of a backend call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a backend call failed. No message holds a key or a connect URL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The frame or its document went away during the call, usually by navigation.
    #[error("the document went away")]
    DocumentGone,
    /// A dialog blocks the tab.
    #[error("a dialog is open")]
    DialogOpen,
    /// The tab no longer exists.
    #[error("the tab is closed")]
    TabClosed,
    /// The tab's renderer died. The session lives on.
    #[error("the page crashed")]
    Crashed,
    /// The browser or the connection to it is gone, and the session with it.
    #[error("the browser is gone: {0}")]
    Disconnected(String),
    /// The page could not be loaded. Holds the browser's own reason, such as `net::ERR_CONNECTION_REFUSED`.
    #[error("{0}")]
    Navigation(String),
    /// There is no history entry in that direction.
    #[error("there is no such page in the history")]
    NoHistory,
    /// The backend lacks the named capability.
    #[error("this backend does not support {0}")]
    Unsupported(String),
    /// No session could be opened. Names the cause and the next step.
    #[error("{0}")]
    Start(String),
    /// No session could be opened, because a provider has no room for one now.
    #[error("{0}")]
    Full(String),
    /// Anything else that the browser refused, an exception in the page script included.
    #[error("the browser refused a command: {0}")]
    Protocol(String),
}
