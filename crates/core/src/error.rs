//! Why a call was not done, in words that tell a model what to do next.

/// The result of a call on a task.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A call that was not done. The task goes on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`], for programs and exit codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is wrong.
    Argument,
    /// No such ref was given, or nothing matches the locator.
    NotFound,
    /// Several elements match the locator.
    Ambiguous,
    /// The ref's element is gone or means something else now.
    Stale,
    /// The element cannot take the action: covered, hidden, disabled, read-only or of the wrong kind.
    Refused,
    /// Input was sent, and the page did not take it.
    NotApplied,
    /// A dialog must be answered first.
    Dialog,
    /// The page could not be loaded.
    Navigation,
    /// The expression threw.
    Script,
    /// The URL policy, a secret's origins or another setting forbids it.
    Forbidden,
    /// A stated limit was passed.
    Limit,
    /// Time ran out.
    Timeout,
    /// The backend cannot do it.
    Unsupported,
    /// The browser did not start, crashed or misbehaved.
    Browser,
    /// A file could not be read or written.
    File,
}

impl Error {
    /// An error whose message names the cause and the next step.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
