//! Why a connection or a call failed.

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a connection or a call failed. No message holds the URL or a header's value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The WebSocket could not be opened.
    #[error("{0}")]
    Connect(String),
    /// The server answered the WebSocket handshake with an HTTP error.
    #[error("the server answered with HTTP status {status}")]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The answer's headers, which may say when to try again.
        headers: Box<http::HeaderMap>,
    },
    /// The other end answered with an error.
    #[error("{message}")]
    Remote {
        /// BiDi's error name, such as `no such frame`, or CDP's number.
        code: String,
        /// The other end's own words.
        message: String,
    },
    /// A message did not have the expected shape.
    #[error("unreadable message: {0}")]
    Malformed(String),
    /// [`Connection::fail_session`](crate::Connection::fail_session) ended the call.
    #[error("the session ended")]
    SessionEnded,
    /// The connection is closed, for this reason.
    #[error("{0}")]
    Closed(String),
}
