//! Whether a failed action left the page as it was. That is derived here, and set nowhere.

use crate::error::Outcome;

/// What was sent, and what was read back.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Evidence {
    /// Whether any input reached the page.
    pub was_delivered: bool,
    /// Whether a field held something else afterwards than before.
    pub changed_value: bool,
    /// Whether the document changed, other than by its own clocks and polls.
    pub page_reacted: bool,
}

impl Evidence {
    /// `looks_different` is whether an observation after the action differs from one before it.
    pub fn outcome(self, looks_different: bool) -> Outcome {
        if self.was_delivered && (self.changed_value || (self.page_reacted && looks_different)) {
            Outcome::PartlyDone
        } else {
            Outcome::NotDone
        }
    }

    /// For a call that ended before the page could be read again: all that it sent may have had an effect.
    pub fn unread(sent: u32) -> Outcome {
        if sent > 0 { Outcome::PartlyDone } else { Outcome::NotDone }
    }
}
