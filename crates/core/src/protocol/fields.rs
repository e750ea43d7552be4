//! The messages that set fields and read them back.

use super::observing::Delivery;
use super::refusal::Mention;

requests! {
    pub(crate) struct FieldKind {}
    pub(crate) struct Checked {}
    pub(crate) struct ReadyField {
        pub length: usize,
        /// The start of the text.
        pub value: Option<String>,
        pub breaks: bool,
    }
    pub(crate) struct NextBox {}
    pub(crate) struct InsertText { pub text: String }
    pub(crate) struct CommitChange {}
    pub(crate) struct ReadBack {}
    pub(crate) struct FinishForm { pub submits: bool }
    pub(crate) struct ReadyChoice { pub values: Vec<String> }
    pub(crate) struct ChoiceOpener {}
    /// With no value, it only lists.
    pub(crate) struct FindOption { pub value: Option<String> }
    pub(crate) struct ChoiceState {}
    pub(crate) struct IsIgnored {}
    pub(crate) struct LeaveChoice {}
}

replies! {
    pub(crate) enum Kind { Text, Toggle, Choice, File }
    pub(crate) struct FormField { pub kind: Kind, pub target: Mention, pub checked: bool }
    pub(crate) struct FormEnding { pub button: Option<u32>, pub takes_enter: bool }

    pub(crate) struct TextField { pub method: Method, pub was: String, pub secret: bool, pub mac: bool }

    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Method {
        /// The page script sets the value.
        Direct,
        Line,
        Lines,
        Editor,
        /// Boxes that each take a part, and pass the focus on.
        Boxes,
        /// A home-made slider.
        Arrows,
    }

    pub(crate) struct Typed { pub text: Option<String>, pub delivery: Option<Delivery> }

    pub(crate) struct Choice {
        pub is_open: bool,
        /// The labels that a native select is about to get.
        pub chosen: Option<Vec<String>>,
    }

    pub(crate) struct Listed {
        pub option: Option<Mention>,
        pub selected: bool,
        pub several: bool,
        /// A field that filters the list.
        pub search: Option<u32>,
        pub scrolled: bool,
        pub options: Vec<String>,
    }

    pub(crate) struct ListState {
        pub is_open: bool,
        /// What closes it, where a click does.
        pub toggle: Option<u32>,
    }
}
