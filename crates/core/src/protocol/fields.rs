//! The messages that set a widget of any kind, one move at a time.

use super::acting::Point;
use super::refusal::Refusal;

requests! {
    /// Which tool asks. A form's field is set in whatever way suits it.
    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Intent { Type, Select, Fill, Upload }

    /// Where a text goes.
    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Place { Whole, End, Caret }

    pub(crate) struct Secrecy {
        /// The text as it was written.
        pub mask: String,
        /// Whether the secret goes only into a field that can be sealed.
        pub is_guarded: bool,
        /// Whether it goes only into a password field.
        pub is_password: bool,
    }

    /// What a widget should hold.
    pub(crate) struct Wish {
        pub intent: Intent,
        pub values: Vec<String>,
        pub place: Place,
        /// The part of the text that the value replaces.
        pub phrase: Option<String>,
        pub secret: Option<Secrecy>,
        /// Whether the backend can insert a text, as an input method does.
        pub can_insert: bool,
        /// Whether only a click can bring the focus into this frame.
        pub clicks_to_focus: bool,
    }

    pub(crate) struct NextMove {
        /// Whether the last move could not be made.
        pub has_failed: bool,
    }
    /// Lets the page script make its own move, and asks for the next.
    pub(crate) struct MakeMove {}

    pub(crate) struct Checked {}
    pub(crate) struct CheckAmount { pub wanted: String }
    pub(crate) struct FinishForm { pub submits: bool }
}

replies! {
    pub(crate) struct FirstTurn { pub is_secret: bool, pub is_password: bool, pub turn: Turn }

    pub(crate) struct Turn {
        pub r#move: Move,
        /// What is true if the page goes on at this move, or at the end.
        pub held: Option<Held>,
    }

    #[serde(tag = "move", rename_all_fields = "camelCase")]
    pub(crate) enum Move {
        Keys { chords: Vec<String>, text: String },
        Insert { text: String },
        Click { id: u32 },
        DoubleClick { id: u32 },
        Hover { id: u32 },
        Wheel { point: Point, pixels: f64 },
        Files { chooser: Chooser },
        /// The page script is about to change the page itself.
        Script,
        Settle,
        End { refusal: Option<Box<Refusal>>, has_changed: bool },
    }

    pub(crate) struct Chooser {
        pub multiple: bool,
        pub folder: bool,
        /// Whether it is the page script's own, whose files are then dropped on the element.
        pub drops: bool,
    }

    #[serde(tag = "as", rename_all_fields = "camelCase")]
    pub(crate) enum Held {
        Typed { read: ReadAs },
        Chosen { labels: Vec<String> },
        /// It is selected.
        Phrase { text: String },
        Toggled { is_on: bool },
        /// `None` if the page went on before they could be counted.
        Files { taken: Option<usize> },
    }

    /// What reading a field back gave.
    #[serde(tag = "is", content = "text")]
    pub(crate) enum ReadAs {
        Same,
        /// A mask or a format changed it. `None` if it must not be shown.
        Other(Option<String>),
        /// The page went on first.
        Interrupted,
        Unreadable,
        /// The field emptied itself, and the page shows the text elsewhere.
        Consumed,
    }

    pub(crate) struct FormEnding { pub button: Option<u32>, pub takes_enter: bool }
}
