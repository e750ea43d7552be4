//! The messages that set fields and read them back.

use super::acting::Point;
use super::observing::Delivery;
use super::refusal::Mention;

requests! {
    pub(crate) struct FieldKind {}
    pub(crate) struct Checked {}
    pub(crate) struct FinishForm { pub submits: bool }

    /// Where a text goes.
    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Place { Whole, End, Caret }

    pub(crate) struct ReadyField {
        pub text: String,
        pub place: Place,
        /// The text as it was written, if it holds a secret.
        pub mask: Option<String>,
        /// Whether that secret goes only into a field that can be sealed.
        pub is_guarded: bool,
        /// Whether it goes only into a password field.
        pub is_password: bool,
    }
    pub(crate) struct ValueNow {}
    pub(crate) struct NextBox {}
    pub(crate) struct InsertText {}
    pub(crate) struct PasteText {}
    pub(crate) struct CommitChange {}
    pub(crate) struct DropSelection {}
    pub(crate) struct ReadBack {
        /// Whether no more keys follow, so that the guard can go.
        pub is_last: bool,
        /// Whether to wait for the page's work, and not for one frame only.
        pub settles: bool,
    }
    pub(crate) struct CalendarStep { pub date: String }
    pub(crate) struct ShowsDate { pub text: String, pub date: String }

    pub(crate) struct ReadyChoice { pub values: Vec<String> }
    pub(crate) struct ChoiceOpener {}
    pub(crate) struct FindOption {
        /// With none, it only lists.
        pub value: Option<String>,
        /// Whether to page through the list even though it has a search field.
        pub pages: bool,
    }
    pub(crate) struct CheckChoice { pub label: String }
    pub(crate) struct ChoiceState {}
    pub(crate) struct LeaveChoice {}
}

replies! {
    pub(crate) enum Kind { Text, Toggle, Choice, File }
    pub(crate) struct FormField { pub kind: Kind, pub target: Mention, pub checked: bool, pub takes_text: bool }
    pub(crate) struct FormEnding { pub button: Option<u32>, pub takes_enter: bool }

    pub(crate) struct TextField {
        pub method: Method,
        /// What it holds, if that can be read.
        pub was: Option<String>,
        pub secret: bool,
        pub password: bool,
        pub prelude: Prelude,
        pub mac: bool,
        pub segments: Vec<Segment>,
    }

    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Method {
        /// The page script sets the value.
        Direct,
        Line,
        Lines,
        /// An element that is `contenteditable`.
        Editor,
        /// An editor that takes keys in one element, and draws its text in another.
        Code,
        /// A terminal or a canvas, which takes keys and has no text to replace.
        Keys,
        /// Boxes that each take a part, and pass the focus on.
        Boxes,
        /// A native slider that the page has hidden, to draw its own.
        Range,
        Slider,
        SpinButton,
        /// A date with one spin button for each unit.
        Segments,
        /// A read-only field that opens one.
        Calendar,
    }

    /// Keys that must come before the text.
    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Prelude { Nothing, SelectAll, ToEnd }

    pub(crate) struct Segment { pub id: u32, pub text: String }

    pub(crate) struct Typed {
        pub text: Option<String>,
        /// What a spin button or a calendar's button shows.
        pub label: String,
        pub delivery: Option<Delivery>,
        /// Whether the editor draws only a part of its text.
        pub is_partial: bool,
        /// Whether the text has turned up outside the field.
        pub is_consumed: bool,
        /// Whether the editor took line breaks as characters, and not as ends of paragraphs.
        pub needs_paste: bool,
    }

    #[serde(tag = "move")]
    pub(crate) enum CalendarMove {
        /// Click this day.
        Pick { id: u32 },
        /// Click this button, to see another month.
        Turn { id: u32 },
        Type { id: u32, text: String },
        Choose { id: u32, text: String },
        OutOfRange,
        NoCalendar,
    }

    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub(crate) enum Choice {
        /// A `select`, with the labels that it is about to get.
        Native { labels: Vec<String>, is_set: bool },
        /// A field that is set by typing this.
        Text { text: String },
        /// `held` has the label of each value that the control shows as chosen already.
        List { is_open: bool, held: Vec<Option<String>> },
    }

    pub(crate) struct Listed {
        pub option: Option<Mention>,
        pub is_chosen: bool,
        pub is_disabled: bool,
        pub several: bool,
        pub search: Option<SearchField>,
        pub paging: Paging,
        pub options: Vec<String>,
        /// Whether the control says that it has a list, which an arrow key may then open.
        pub opens_by_key: bool,
    }

    /// A field that filters a list.
    pub(crate) struct SearchField { pub id: u32, pub text: String }

    /// How more of a list comes into sight.
    #[serde(tag = "by")]
    pub(crate) enum Paging { Nothing, Script, Wheel { point: Point, pixels: f64 } }

    /// What a click on an option did.
    #[serde(tag = "is")]
    pub(crate) enum Verdict {
        Held,
        /// It was chosen before, and the click took that back.
        Unchosen,
        /// The option is still there, and the control holds what it did.
        Untouched,
        /// The list closed, and the control still shows another option.
        Kept { value: String },
        Unknown,
    }

    pub(crate) struct ListState {
        pub is_open: bool,
        /// What closes it, where a click does.
        pub toggle: Option<u32>,
        pub is_field: bool,
        pub has_changed: bool,
    }
}
