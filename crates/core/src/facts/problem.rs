//! Why a call failed.

use std::time::Duration;

use tabhand_snapshot::{Node, Selector};

use super::target::Target;
use crate::error::Error;
use crate::options::Side;
use crate::protocol::{Mention, Refusal};

#[derive(Debug)]
pub(crate) enum Problem {
    /// Worded already. A wrong argument or setting is worded where it is checked, since constructors return those too.
    Worded(Error),
    Backend(tabhand_backend::Error),
    /// The page script's answer was not of the protocol.
    Unreadable(String),
    EndedAtStart,
    NoBrowser(Duration),
    /// Reading the storage of this many origins is still to do.
    OriginsLeft(usize),

    Refused(Refusal, Target),
    /// The target's document is no longer shown.
    LeftBehind(Target),
    InOtherTab {
        number: u32,
        tab: u32,
    },
    IsFold(u32),
    UnknownRef(u32),
    UnknownIndex {
        index: u32,
        count: usize,
    },
    UnknownCursor(String),
    NoSuchTab {
        number: u32,
        open: Vec<u32>,
    },
    NotLocator {
        written: String,
        why: String,
    },
    BadSelector(Selector),
    TooManyMatches,
    /// The selector tests a part of the page that holds a secret.
    ProbingSelector,
    NoSoleMatch {
        locator: String,
        mismatch: Mismatch,
        lines: Vec<NearLine>,
    },
    /// No locator tells it from its look-alikes.
    Indistinct(Target),

    NoResponse {
        url: String,
        was_asked_for: bool,
    },
    LoadFailed {
        url: String,
        reason: String,
        blocked: Option<String>,
    },
    NoPage(String),
    /// A leave-page prompt holds up a navigation, or the closing of a tab.
    NotLeft {
        closing: bool,
    },
    NoDialog,
    DialogOpen,
    /// The document changed during the call.
    PageChanged,
    Crashed,
    ScriptBlocking,
    /// With the address that was still loading, if one was.
    TimeRanOut(Option<String>),

    /// The guard kept back a write of the action.
    WriteNotSent,

    OffScreen,
    ClickStopped {
        on: Mention,
        stray: Mention,
        at: Target,
    },
    ClickLost(Mention),
    ClickMissed(Mention),
    DragBetweenFrames,
    NotPlaced {
        item: Mention,
        side: Side,
        other: Mention,
    },
    ChoiceInterrupted(Mention),
    FieldsFailed {
        failed: usize,
        total: usize,
        unsent: bool,
    },
    FieldSkipped {
        is_out_of_time: bool,
    },
    NotSubmitted(Option<Box<Problem>>),
    NoSubmitButton,
    NoChooser(Mention),
    OneFile(Mention),
    WantsFolder(Mention),
    WantsFiles(Mention),
    FilesDropped {
        input: Mention,
        taken: usize,
        given: usize,
    },

    NoTable {
        was_named: bool,
    },
    RowsNotDrawn(usize),
    TableTooLarge,
    TableTooLong {
        rows: usize,
        after: Duration,
    },
    NoValue(String),

    WaitInterrupted,
    WaitTimedOut {
        after: Duration,
        text: String,
        should_show: bool,
        /// Whether the page holds more than it draws.
        is_partial: bool,
    },
    PromisePending,
    Threw(String),
}

impl Problem {
    /// Whether the document that was asked is no longer there.
    pub fn is_page_gone(&self) -> bool {
        matches!(self, Self::LeftBehind(_) | Self::Refused(Refusal::OtherDocument, _))
    }
}

/// Why a locator names no one element.
#[derive(Debug)]
pub(crate) enum Mismatch {
    NoElement,
    Nothing {
        in_modal: bool,
    },
    Several(usize),
    /// It may be in a closed part of the page. The lines are what opens that.
    Closed,
}

/// A line that a locator matches, or nearly does, and the row or group that it is in.
#[derive(Debug)]
pub(crate) struct NearLine {
    pub node: Node,
    pub within: Option<String>,
}
