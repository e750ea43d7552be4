//! What an action did.

use std::path::PathBuf;
use std::time::Duration;

use tabhand_backend::{Button, Emulation};

use super::problem::Problem;
use super::target::Target;
use crate::error::Outcome;
use crate::options::{Direction, Mouse, Side};
use crate::protocol::{Mention, Point, ReadAs};

#[derive(Debug)]
pub(crate) enum Done {
    Clicked {
        on: Mention,
        button: Button,
        count: u8,
        at: Option<Point>,
        hold: Option<Duration>,
    },
    Hovered(Mention),
    Moused(Mouse, Mention),
    Revealed(Mention),
    Held(String, Duration),
    Dragged {
        from: Mention,
        onto: Option<Mention>,
        by: (f64, f64),
    },
    /// `is_seen` is whether it was found there afterwards.
    Placed {
        item: Mention,
        side: Side,
        other: Mention,
        is_seen: bool,
    },
    Typed {
        field: Mention,
        read: ReadAs,
    },
    Selected {
        control: Mention,
        labels: Vec<String>,
    },
    SelectedPhrase {
        field: Mention,
        phrase: String,
    },
    Toggled {
        control: Mention,
        is_on: bool,
    },
    Uploaded {
        input: Mention,
        files: Vec<PathBuf>,
    },
    /// One field of a form was not set, and the others went on.
    FieldFailed {
        target: Target,
        problem: Problem,
        outcome: Outcome,
    },
    Submitted(Mention),
    PressedEnter,
    /// `times` is less than `of` if the page went on first.
    Pressed {
        key: String,
        times: u32,
        of: u32,
    },
    /// `moved` is `None` where nothing has a scroll bar.
    Scrolled {
        direction: Direction,
        moved: Option<bool>,
    },
    Answered {
        accepted: bool,
    },
    Emulating(Emulation),
    NewUserAgent,
    Waited,
    Shows(String),
    Gone(String),
    OpenedTab(u32),
    SwitchedTab(u32),
    ClosedTab {
        number: u32,
        now: u32,
    },
    ExpressionOpenedDialog,
    /// A line about a whole script, which its runner has worded.
    Worded(String),
}

impl Done {
    /// Whether it set a field just as was asked.
    pub fn is_plain_field(&self) -> bool {
        matches!(self, Self::Typed { read: ReadAs::Same, .. } | Self::Selected { .. } | Self::Toggled { .. })
    }

    /// Whether it is a field that was never tried.
    pub fn is_skipped_field(&self) -> bool {
        matches!(self, Self::FieldFailed { problem: Problem::FieldSkipped { .. }, .. })
    }
}
