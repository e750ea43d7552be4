//! One node of a page.

use serde::Deserialize;

use crate::{Flags, Place};

/// What a ref stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Handle {
    /// An element with one meaning.
    Node {
        /// The task's number for its document.
        document: u32,
        /// The page script's id for it.
        id: u32,
    },
    /// All that lies in one place of a top document.
    Region {
        /// The task's number for that document.
        document: u32,
        /// Which part.
        place: Place,
    },
}

/// What only some nodes have. An empty string is no string.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Details {
    /// A field's value.
    pub value: String,
    /// A heading's level.
    pub level: Option<i64>,
    /// A guess at an unnamed control's icon.
    pub icon: String,
    /// The text beside an unlabelled field.
    pub near: String,
    /// What an empty field shows, if that is not its name.
    pub placeholder: String,
    /// Why a field is invalid.
    pub error: String,
    /// A link's address, when the page is read as Markdown, and in a view's landmarks.
    pub href: String,
    /// An input's type, `block` for code, what a canvas is, or why a frame cannot be read.
    pub kind: String,
    /// How many rows, items or options there are, where they were not walked.
    pub items: Option<u32>,
    /// How many rows, items or options the page says there are, where it draws only some.
    pub total: Option<u32>,
    /// The id of the control that this one is a redrawing of. A ref to that one leads here.
    pub origin: Option<u32>,
    /// Whether it is a message that came and went between two observations.
    pub gone: bool,
    /// How many controls there are, where they were not walked.
    pub controls: Option<u32>,
    /// How many controls this one covers.
    pub covers: Option<u32>,
    /// The size of a canvas or a map.
    pub size: Option<(u32, u32)>,
    /// What a canvas is known to hold.
    pub paint: Option<Paint>,
    /// Differs once a canvas has been redrawn. Negative where that cannot be told.
    pub look: Option<i64>,
    /// Whether its line tells a change to that.
    #[serde(skip)]
    pub is_redrawn: bool,
    /// Where it stands in its table, when the page is read for that.
    pub position: Position,
    /// What the page holds here and does not show now.
    pub more: Option<More>,
    /// Whether a gap holds text besides its controls' names.
    pub text: bool,
    /// The number or letter that the page draws before a list's item, when the page is read as Markdown.
    pub marker: String,
    /// How many of a landmark's links are left out, because the last page had them too.
    #[serde(skip)]
    pub kept: u32,
}

/// Why a part of the page cannot be shown yet, and so how it is reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum More {
    /// A scroll box holds more to the left or right.
    Sideways,
    /// The page is wider than the screen.
    Wide,
    /// A box with no scroll bar cuts it off at a side, as a carousel does.
    Beside,
    /// Such a box cuts it off above or below.
    Clipped,
    /// It is transparent until it comes near the screen.
    Fading,
    /// A list that the window scrolls draws only the part in sight.
    Undrawn,
    /// The page watches for the end of a list to come into sight.
    Unloaded,
}

impl More {
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Sideways => "sideways",
            Self::Wide => "the page is wider than the screen: scroll sideways",
            Self::Beside => "cut off at the side: use the controls here, or scroll it",
            Self::Clipped => "cut off: use the controls here, or scroll it",
            Self::Fading => "not shown yet: scroll down to it",
            Self::Undrawn => "only partly drawn: scroll for the rest",
            Self::Unloaded => "may load when scrolled to",
        }
    }
}

/// What is drawn on a canvas, or what keeps it from being read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Paint {
    /// Labels.
    Text,
    /// Labels in rows and columns.
    Table,
    /// A spreadsheet.
    Sheet,
    /// A chart, which may be an SVG too.
    Chart,
    /// WebGL or WebGPU draws it.
    Gpu,
    /// A worker draws it.
    Worker,
}

impl Paint {
    /// Whether its text is in the tree.
    pub fn is_read(self) -> bool {
        !matches!(self, Self::Gpu | Self::Worker)
    }

    /// Whether it has rows or values to be read whole.
    pub fn has_table(self) -> bool {
        matches!(self, Self::Table | Self::Sheet | Self::Chart)
    }

    pub(crate) fn note(self, (width, height): (u32, u32)) -> String {
        let (what, advice) = match self {
            Self::Text | Self::Table => ("", "shapes and colours: use browser_vision"),
            Self::Sheet => ("sheet, ", "find a cell by its address, all rows: use browser_table"),
            Self::Chart => ("chart, ", "values: use browser_table"),
            Self::Gpu => ("WebGL, ", "not read: use browser_vision"),
            Self::Worker => ("drawn by a worker, ", "not read: use browser_vision"),
        };
        format!("{what}{width}x{height}, {advice}")
    }
}

/// Where a row, a card or a cell stands. Zero is unknown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Position {
    /// The number of its row or column, from 1.
    pub index: u32,
    /// A row's distance from the top of the screen.
    pub top: i32,
    /// How many rows a cell spans.
    pub down: u32,
    /// How many columns a cell spans, or a table has.
    pub across: u32,
    /// Whether a row is in the table's head.
    pub header: bool,
    /// Whether a row is in the table's foot.
    pub footer: bool,
    /// Whether a row is the first of its group, past which no cell spans.
    #[serde(rename = "opensGroup")]
    pub opens_group: bool,
    /// Whether a link has a name, and shows no text.
    pub unwritten: bool,
}

static NO_DETAILS: Details = Details {
    value: String::new(),
    level: None,
    icon: String::new(),
    near: String::new(),
    placeholder: String::new(),
    error: String::new(),
    href: String::new(),
    kind: String::new(),
    items: None,
    total: None,
    origin: None,
    gone: false,
    controls: None,
    covers: None,
    size: None,
    paint: None,
    look: None,
    is_redrawn: false,
    position: Position {
        index: 0,
        top: 0,
        down: 0,
        across: 0,
        header: false,
        footer: false,
        opens_group: false,
        unwritten: false,
    },
    more: None,
    text: false,
    marker: String::new(),
    kept: 0,
};

/// A node and its children.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Node {
    /// An ARIA role, `text`, `code`, `clickable`, `more`, or `gap` for a part that was counted and not walked.
    pub role: &'static str,
    /// The accessible name, or the text itself.
    pub name: String,
    /// Its states and marks.
    pub flags: Flags,
    /// What a ref to it would stand for.
    pub handle: Option<Handle>,
    /// See [`details`](Self::details).
    pub details: Option<Box<Details>>,
    /// Empty once the node is in a [`Tree`](crate::Tree).
    pub children: Vec<Node>,
}

impl Node {
    /// A piece of text.
    pub fn text(name: String, flags: Flags) -> Self {
        Self { role: "text", name, flags: Flags::default().placed(flags.place()), ..Self::default() }
    }

    /// Its details, which are empty for most nodes.
    pub fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    /// Its details, to change.
    pub fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    /// Whether it is a control.
    pub fn acts(&self) -> bool {
        self.flags.has(Flags::ACTS)
    }

    /// Calls a function on it and on each descendant, parents first.
    pub fn visit(&mut self, each: &mut impl FnMut(&mut Node)) {
        each(self);
        self.children.iter_mut().for_each(|child| child.visit(each));
    }

    /// Calls a function on every string that came from the page.
    pub fn each_string(&mut self, each: &mut impl FnMut(&mut String)) {
        self.visit(&mut |node| {
            each(&mut node.name);
            if let Some(details) = node.details.as_deref_mut() {
                [&mut details.value, &mut details.kind, &mut details.near, &mut details.error, &mut details.href]
                    .into_iter()
                    .chain([&mut details.placeholder])
                    .for_each(&mut *each);
            }
        });
    }

    /// Whether it or a descendant is a control.
    pub fn holds_control(&self) -> bool {
        self.acts() || self.children.iter().any(Self::holds_control)
    }

    /// What its children are called, if they can form a long run.
    pub(crate) fn item_noun(&self) -> Option<&'static str> {
        match self.role {
            "table" | "grid" | "treegrid" => Some("row"),
            "list" | "tree" | "menu" => Some("item"),
            "listbox" => Some("option"),
            "combobox" if self.details().items.is_some() => Some("option"),
            _ => None,
        }
    }

    /// Whether it says something that is no control's name.
    pub(crate) fn is_text(&self) -> bool {
        self.details().text || (!self.acts() && !self.name.is_empty() && self.role != "option")
    }

    pub(crate) fn is_cell(&self) -> bool {
        matches!(self.role, "cell" | "gridcell" | "columnheader" | "rowheader")
    }
}
