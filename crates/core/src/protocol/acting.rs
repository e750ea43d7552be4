//! The messages that ready the pointer and the wheel.

use serde::{Deserialize, Serialize};

use super::observing::RawPage;
use super::refusal::Mention;
use crate::options::{Direction, Side};

/// In CSS pixels.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

requests! {
    pub(crate) struct Begin {}
    pub(crate) struct End {}
    pub(crate) struct NextFrame {}
    pub(crate) struct NextChange {}
    pub(crate) struct Aim {
        /// From the element's top left corner.
        pub offset: Option<Point>,
        /// Whether a button will be pressed, so that a guard must watch where it lands.
        pub presses: bool,
        pub drags: bool,
    }
    /// Carries a point of a child frame into the document that holds the frame.
    pub(crate) struct AimThrough { pub point: Point, pub presses: bool }
    pub(crate) struct AimDrop {
        /// Whether its top left corner is wanted, and not its middle.
        pub corner: bool,
        pub side: Option<Side>,
        /// What is being dragged, or 0 if that is not in this document.
        pub source: u32,
    }
    pub(crate) struct DragByEvents { pub from: u32, pub to: u32, pub at: Option<Point>, pub side: Option<Side> }
    pub(crate) struct IsBeside { pub other: u32, pub side: Side }
    pub(crate) struct ReadyScroll { pub direction: Direction, pub skips_clipped: bool }
    pub(crate) struct FinishScroll { pub wheeled: bool }
    pub(crate) struct Focused {}
    pub(crate) struct KeyHandled {}
    pub(crate) struct AskDelivery {}
}

replies! {
    pub(crate) struct Begun {
        pub before: Option<RawPage>,
        /// The frame element that has the focus.
        pub frame: Option<u32>,
    }

    /// What the page script says of an element that it has made ready.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Aimed {
        pub target: Mention,
        pub point: Option<Point>,
        /// The screen just before the action, if the last observation no longer shows it.
        pub before: Option<RawPage>,
        pub draggable: bool,
        /// Whether the layout may yet change: after a scroll, or because a press there blurs a text field.
        pub may_shift: bool,
    }

    pub(crate) struct Ready<T> { pub aimed: Aimed, pub more: T }

    pub(crate) struct Wheel {
        /// Where the wheel moves the right box; otherwise the page script moves it.
        pub point: Option<Point>,
        pub by: (f64, f64),
        /// Whether the box has no scroll bar, and may only clip its content.
        pub is_guess: bool,
    }

    pub(crate) struct Focus {
        pub document: String,
        pub id: u32,
        #[serde(default)]
        pub is_password: bool,
    }
}
