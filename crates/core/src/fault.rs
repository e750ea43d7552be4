//! Why a step inside a call stopped. Most faults are handled before the caller hears of them.

use crate::refusal::Refusal;
use crate::{Error, ErrorKind};

pub(crate) type Step<T> = Result<T, Fault>;

#[derive(Debug)]
pub(crate) enum Fault {
    /// Final, and ready to be told.
    Failed(Error),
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

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<tabhand_backend::Error> for Fault {
    fn from(error: tabhand_backend::Error) -> Self {
        use tabhand_backend::Error as Backend;
        match error {
            Backend::DocumentGone | Backend::TabClosed => Self::Moved,
            Backend::DialogOpen => Self::Dialog,
            Backend::Crashed | Backend::Disconnected(_) => Self::Lost,
            Backend::Unsupported(_) => fail(ErrorKind::Unsupported, format!("not done: {error}.")),
            Backend::NoHistory => fail(ErrorKind::Navigation, format!("not done: {error}. Use browser_navigate.")),
            _ => fail(ErrorKind::Browser, error.to_string()),
        }
    }
}

pub(crate) fn fail(kind: ErrorKind, message: impl Into<String>) -> Fault {
    Fault::Failed(Error::new(kind, message))
}
