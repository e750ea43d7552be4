//! The messages that read a page, and that settle it first.

use std::collections::HashMap;

use tabhand_backend::Rect;
use tabhand_snapshot::{RawNodes, Selector};

use super::Private;
use super::refusal::Mention;
use crate::storage::StorageItem;

requests! {
    #[derive(Copy, Default, PartialEq, Eq)]
    pub(crate) enum Extent {
        /// The screen and a little more, with the rest counted.
        Screen,
        /// The screen alone, to compare a change with.
        Baseline,
        /// What the last observation covered, and what changed since.
        Changes,
        #[default]
        Whole,
    }

    #[derive(Default)]
    pub(crate) struct Observe {
        pub extent: Extent,
        /// How many characters off screen to walk, to learn whether the page fits.
        pub allowance: usize,
        /// The id of the one element or section to walk.
        pub scope: Option<u32>,
        /// Whether a whole page tells what is on screen.
        pub placed: bool,
        /// Whether links carry their addresses.
        pub links: bool,
        /// Whether rows, cells and cards say where they stand.
        pub positions: bool,
        /// Text that holds this gets a handle.
        pub needle: String,
        /// The ids of elements to leave out, by their documents' tokens.
        pub skip: Option<HashMap<String, Vec<u32>>>,
        pub settle: Option<SettleLimits>,
    }

    /// How long the page script may wait, in milliseconds, and for which action.
    #[derive(Copy)]
    pub(crate) struct SettleLimits {
        /// Tells one action from the next.
        pub action: u32,
        /// How long ago the action began.
        pub since: u32,
        pub limit: u32,
        /// The action was in another frame, so this one waits only if it has work.
        pub other_frame: bool,
        /// The agent has asked to wait, so also for the work that the last reply only named.
        pub patient: bool,
    }

    pub(crate) struct Describe {}
    pub(crate) struct PointAt { pub x: f64, pub y: f64 }
    pub(crate) struct ListImages {}
    pub(crate) struct OfferViewer {}
    pub(crate) struct Measure { pub ids: Vec<u32> }

    pub(crate) struct Behaviours { pub ids: Vec<u32>, pub ignored: Vec<u32> }
    /// The ids of the ignored regions, by their document's token.
    pub(crate) struct Looks { pub ignored: HashMap<String, Vec<u32>> }
    /// With no node, all that was scrolled for this goes back.
    pub(crate) struct Bring { pub node: Option<u32> }
    pub(crate) struct CutOff { pub ids: Vec<u32> }
    pub(crate) struct SelectElements {
        #[cfg_attr(test, ts(type = "Selector"))]
        pub selector: Selector,
        /// The ids that have a line.
        pub listed: Vec<u32>,
    }
    pub(crate) struct InsideSelector {
        #[cfg_attr(test, ts(type = "Selector"))]
        pub selector: Selector,
        pub ids: Vec<u32>,
    }
    pub(crate) struct RowsAround { pub ids: Vec<u32> }
    pub(crate) struct WordsOf { pub ids: Vec<u32> }
    pub(crate) struct HintsOf { pub ids: Vec<u32> }
    /// A source map's text, or for a script the address of its map.
    pub(crate) struct ReadSource { pub url: String, pub is_script: bool }
    pub(crate) struct MainButton { pub ids: Vec<u32> }
    pub(crate) struct FindOpeners { pub needle: String }
    pub(crate) struct MarksOf {}
    pub(crate) struct KeysOf {}
    pub(crate) struct ListPageTools {}
    pub(crate) struct RunPageTool { pub name: String, pub inputs: String }
    pub(crate) struct ReadStorage {
        /// Whether to answer even if nothing changed since the last time.
        pub always: bool,
    }
    pub(crate) struct WriteStorage {
        pub items: Vec<StorageItem>,
        #[cfg_attr(test, ts(type = "any[]"))]
        pub databases: Vec<serde_json::Value>,
    }
}

impl Observe {
    pub fn of(extent: Extent, budget: usize) -> Self {
        // A token of a snapshot is rarely more than four characters.
        Self { extent, allowance: budget.saturating_mul(4).min(100_000_000), ..Self::default() }
    }
}

replies! {
    /// One walk of one document.
    pub(crate) struct RawPage {
        pub document: String,
        pub url: String,
        pub origin: String,
        pub title: String,
        pub status: u16,
        pub screens: (usize, usize),
        #[cfg_attr(test, ts(type = "unknown[]"))]
        pub nodes: RawNodes,
        pub counted: bool,
        pub cut: bool,
        pub section: u32,
        pub frames: Vec<u32>,
        /// How many offered elements may have a closed shadow root.
        pub closed_hosts: usize,
        pub hooked: bool,
        #[serde(default)]
        pub web_mcp: bool,
        pub loading: bool,
        pub pixels: f64,
        /// Whether the document is a PDF, which has no nodes here.
        #[serde(default)]
        pub pdf: bool,
        #[serde(default)]
        #[cfg_attr(test, ts(as = "Option<Settled>", optional))]
        pub settled: Settled,
        #[serde(default)]
        #[cfg_attr(test, ts(as = "Option<Private>", optional))]
        pub private: Private,
    }

    /// What the page script saw of an action.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Settled {
        pub delivery: Option<Delivery>,
        pub busy: Option<PageWork>,
        /// Work that was not waited for.
        pub later: Option<PageWork>,
        /// What a new document's `<meta http-equiv=refresh>` says.
        pub refresh: Option<String>,
        pub changed: bool,
        pub chooser: bool,
        pub download: bool,
        pub closing: bool,
        pub prompts: Vec<Prompt>,
        pub caused: Option<Caused>,
        pub wall: Option<Wall>,
    }

    /// What stands between the agent and a page.
    #[derive(Copy, PartialEq)]
    pub(crate) enum Wall { Login, Code, BotCheck }

    /// What a document's origin keeps.
    pub(crate) struct Stored {
        pub origin: String,
        pub local_storage: Vec<StorageItem>,
        /// `None` if they were not read.
        #[cfg_attr(test, ts(type = "unknown[] | null"))]
        pub databases: Option<Vec<serde_json::Value>>,
        #[serde(default)]
        pub has_session: bool,
        #[serde(default)]
        pub left_out: Vec<String>,
    }

    /// The addresses that an action's own work asked for, what it threw, and the failures that it may have caught.
    #[derive(Default)]
    pub(crate) struct Caused {
        pub requests: Vec<String>,
        pub writes: Vec<Write>,
        pub exceptions: Vec<String>,
        pub rejections: Vec<String>,
    }

    /// A request with another method than `GET`, `HEAD` and `OPTIONS`.
    pub(crate) struct Write { pub method: String, pub url: String }

    /// A prompt of the browser's own that was kept from opening. No input reaches a page while one is open.
    #[derive(PartialEq)]
    #[serde(tag = "for")]
    pub(crate) enum Prompt { OtherProgram { url: String }, Passkey, FilePicker, Print, PrintFrame, Permission { name: String, origin: String } }

    /// Whether guarded input reached its target.
    #[serde(tag = "state")]
    pub(crate) enum Delivery {
        Waiting,
        Delivered,
        /// The target moved away between press and release.
        Missed,
        Stopped { stray: Mention },
    }

    /// Work of an action that has not ended.
    pub(crate) struct PageWork { pub kind: String, pub label: String }

    pub(crate) struct RawBehaviour {
        pub obstacle: Option<RawObstacle>,
        pub target: Option<String>,
        pub former_target: Option<String>,
        pub sends: Vec<String>,
        pub options: Vec<(String, String)>,
    }

    /// A cover comes with its tag, id and classes.
    pub(crate) enum RawObstacle { Covered(Option<Mention>, String), NoPointer, FormBlocked }

    pub(crate) struct RawLooks { pub unseen: Vec<UnseenText>, pub inkless: Vec<String>, pub marked: Vec<(String, String)> }

    /// `beside` is all the text of its line, and `twins` counts the earlier lines that have just the same.
    pub(crate) struct UnseenText { pub text: String, pub beside: Vec<String>, pub twins: u32 }

    /// Where a table is scrolled to, how much of it is in sight, and how far it can go.
    pub(crate) struct Measured {
        pub boxes: Vec<Option<ScaledRect>>,
        pub is_scrolled_away: bool,
        #[cfg_attr(test, ts(type = "Rect"))]
        pub screen: Rect,
        pub page: (f64, f64),
    }

    #[derive(Copy)]
    pub(crate) struct ScaledRect {
        pub x: f64,
        pub y: f64,
        pub width: f64,
        pub height: f64,
        /// For a frame, how large its content is drawn.
        #[cfg_attr(test, ts(optional))]
        pub scale: Option<f64>,
    }

    pub(crate) enum Selected {
        Invalid,
        TooMany,
        Found { listed: Vec<u32>, others: Vec<Unlisted> },
    }

    /// A match that has no line of its own.
    pub(crate) struct Unlisted { pub element: Mention, pub anchor: u32, pub shown: bool }

    /// The row around an element, which needs no markup.
    pub(crate) struct RowText {
        pub pieces: Vec<String>,
        pub is_item: bool,
    }

    /// A control that opens a closed part of the page, and the texts in there that hold the needle.
    pub(crate) struct Opener { pub control: Mention, pub texts: Vec<String> }

    /// The texts that could tell an element's row from others, nearest first.
    pub(crate) struct Keys { pub keys: Vec<RawKey>, pub is_in_menu: bool }
    pub(crate) struct RawKey { pub words: String, pub place: String, pub is_own: bool, pub is_in_row: bool }

    pub(crate) enum PageToolResult { Returned(String), Threw(String) }

    /// What the markup says of an element, without its generated ids and classes.
    pub(crate) struct Marks {
        pub element: Mention,
        /// Its test id, id, and name or address.
        #[cfg_attr(test, ts(type = "Selector[]"))]
        pub lasting: Vec<Selector>,
        pub classes: Option<String>,
        pub path: String,
        pub secret: bool,
    }
}

replies! {
    /// What a control's markup says of its purpose.
    pub(crate) struct Hints {
        pub own: String,
        /// That of its form.
        pub around: String,
    }
}
