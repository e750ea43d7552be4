//! Why a step inside a call stopped. Most faults are handled before the caller hears of them.

use super::problem::Problem;
use crate::error::{Error, ErrorKind};
use crate::protocol::Refusal;

pub(crate) type Step<T> = Result<T, Fault>;

#[derive(Debug)]
pub(crate) enum Fault {
    /// Final.
    Failed(Box<Problem>),
    /// The page script would not do it.
    Refused(Box<Refusal>),
    /// A dialog opened.
    Dialog,
    /// The document, or its tab, went away or is about to.
    Moved,
    /// A script has kept the page from answering.
    Blocked,
    /// The renderer or the browser died.
    Lost,
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Failed(Box::new(problem))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Problem::Worded(error).into()
    }
}

impl From<tabhand_backend::Error> for Fault {
    fn from(error: tabhand_backend::Error) -> Self {
        use tabhand_backend::Error as Backend;
        match error {
            Backend::DocumentGone | Backend::TabClosed => Self::Moved,
            Backend::DialogOpen => Self::Dialog,
            Backend::Crashed | Backend::Disconnected(_) => Self::Lost,
            _ => Problem::Backend(error).into(),
        }
    }
}

/// A fault of the call's own arguments or settings, which no fact of the page is part of.
pub(crate) fn invalid(kind: ErrorKind, message: impl Into<String>) -> Fault {
    Error::new(kind, message).into()
}
