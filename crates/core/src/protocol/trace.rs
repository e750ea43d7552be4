//! What an action decided on its way, for the journal and for a refusal that is asked to explain itself.

use super::refusal::Mention;

requests! {
    pub(crate) struct TakeTrace {}
}

replies! {
    #[derive(Copy)]
    pub(crate) enum TraceStep { Redrawn, Moving, Covered, Scrolled, Waited, Aimed, Guarded, Widget, Move, Judged, Busy }

    /// `detail` is a word of the page script's own, such as the name of a widget or of a refusal.
    pub(crate) struct Traced { pub step: TraceStep, pub of: Option<Mention>, pub detail: String, pub times: u32 }
}
