//! Why a call was not done, in words that tell a model what to do next.

use std::path::PathBuf;
use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::output::Shown;

/// The result of a call on a task.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A call that was not done, or not as asked. The task goes on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    facts: Box<ErrorFacts>,
}

/// What a program needs in order to recover, without reading the message.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ErrorFacts {
    pub outcome: Outcome,
    pub cover: Option<Shown>,
    pub replacement: Option<Shown>,
    pub downloads: Vec<PathBuf>,
    pub cause: Option<tabhand_backend::Error>,
    pub retry_after: Option<Duration>,
    pub holder: Option<String>,
}

/// What a failed call left behind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// No value, selection or content of the page changed.
    #[default]
    NotDone,
    /// Input was sent, and the page changed or may have. Look before you repeat the call.
    PartlyDone,
}

/// The kinds of [`Error`], for programs and exit codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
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
        Self::with_facts(kind, message.into(), ErrorFacts::default())
    }

    pub(crate) fn with_facts(kind: ErrorKind, message: String, facts: ErrorFacts) -> Self {
        Self { kind, message, facts: Box::new(facts) }
    }

    /// The same error in other words.
    #[doc(hidden)]
    #[must_use]
    pub fn reworded(self, message: String) -> Self {
        Self { message, ..self }
    }

    /// The same error, with a text before its message.
    #[doc(hidden)]
    #[must_use]
    pub fn with_prefix(self, prefix: &str) -> Self {
        Self { message: format!("{prefix}{}", self.message), ..self }
    }

    /// The same error with another outcome, as for a tool of your own that fails after it has acted.
    #[must_use]
    pub fn with_outcome(mut self, outcome: Outcome) -> Self {
        self.facts.outcome = outcome;
        self
    }

    /// The same error, of a run of steps that had downloaded these files.
    #[doc(hidden)]
    #[must_use]
    pub fn with_downloads(mut self, downloads: Vec<PathBuf>) -> Self {
        self.facts.downloads = downloads;
        self
    }

    /// The same error, of a call that was not begun and may work after this time.
    #[doc(hidden)]
    #[must_use]
    pub fn with_retry_after(mut self, time: Duration) -> Self {
        self.facts.retry_after = Some(time);
        self
    }

    /// For a task that another replica has.
    #[doc(hidden)]
    pub fn held_by(holder: &str, here: &str) -> Self {
        let [there, here] = [holder, here]
            .map(|it| if it.is_empty() { "a server with no mcp.replica".into() } else { format!("replica {it}") });
        let message = format!("not done: this call has reached {here}, and {there} has its task.");
        Self::with_facts(
            ErrorKind::NotFound,
            message,
            ErrorFacts { holder: Some(holder.into()), ..ErrorFacts::default() },
        )
        .with_retry_after(Duration::from_millis(200))
    }

    /// The replica that has the task.
    #[doc(hidden)]
    pub fn holder(&self) -> Option<&str> {
        self.facts.holder.as_deref()
    }

    /// When the same call may work, as when a server is full.
    pub fn retry_after(&self) -> Option<Duration> {
        self.facts.retry_after
    }

    /// What a script or a flow had downloaded when it stopped.
    pub fn downloads(&self) -> &[PathBuf] {
        &self.facts.downloads
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the page is as it was before the call.
    pub fn outcome(&self) -> Outcome {
        self.facts.outcome
    }

    /// What covers the target, or took the input that was meant for it.
    pub fn cover(&self) -> Option<&Shown> {
        self.facts.cover.as_ref()
    }

    /// For a stale ref, the element that now means what it did.
    pub fn replacement(&self) -> Option<&Shown> {
        self.facts.replacement.as_ref()
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    /// The backend's own [`Error`](tabhand_backend::Error), where one caused this.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.facts.cause.as_ref().map(|cause| cause as _)
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let more = usize::from(!self.facts.downloads.is_empty()) + usize::from(self.facts.retry_after.is_some());
        let mut fields = serializer.serialize_struct("Error", 6 + more)?;
        fields.serialize_field("kind", &self.kind)?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("outcome", &self.facts.outcome)?;
        fields.serialize_field("cover", &self.facts.cover)?;
        fields.serialize_field("replacement", &self.facts.replacement)?;
        fields.serialize_field("cause", &self.facts.cause.as_ref().map(ToString::to_string))?;
        if !self.facts.downloads.is_empty() {
            fields.serialize_field("downloads", &self.facts.downloads)?;
        }
        if let Some(time) = self.facts.retry_after {
            fields.serialize_field("retry_after", &time.as_secs_f64())?;
        }
        fields.end()
    }
}
