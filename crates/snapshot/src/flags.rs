//! A node's states and marks. A test in `tabhand-core` writes them to the page script's `dom/flags.js`.

use serde::Deserialize;

/// Where something is, seen from the screen or from its scroll box.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// In sight.
    Screen,
    /// Up or to the left.
    Above,
    /// Down or to the right.
    Below,
}

/// States and marks, one bit each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub struct Flags(pub u32);

/// Gives each flag its bit, and its word if a line shows it as a state.
macro_rules! flags {
    ($($name:ident = $bit:literal $(as $word:literal)?: $doc:literal,)*) => {
        impl Flags {
            $(#[doc = $doc] pub const $name: u32 = 1 << $bit;)*

            /// Every flag, by its name.
            pub const ALL: &[(&str, u32)] = &[$((stringify!($name), Self::$name)),*];
            /// The states that a line shows, in order.
            pub const STATES: [(u32, &str); 21] = [$($((Self::$name, $word),)?)*];
            pub(crate) const ANY_STATE: u32 = 0 $($(| { _ = $word; Self::$name })?)*;
        }
    };
}

flags! {
    CHECKED = 0 as "checked": "It is ticked.",
    MIXED = 1 as "mixed": "It is partly ticked.",
    EXPANDED = 2 as "expanded": "What it opens is open.",
    COLLAPSED = 3 as "collapsed": "What it opens is shut.",
    SELECTED = 4 as "selected": "It is the chosen one.",
    PRESSED = 5 as "pressed": "It is a toggle button that is on.",
    DISABLED = 6 as "disabled": "It takes no input.",
    READONLY = 7 as "readonly": "It takes no typing.",
    REQUIRED = 8 as "required": "It must be filled.",
    INVALID = 9 as "invalid": "The page rejects its value.",
    FOCUSED = 10 as "focused": "It has the keyboard focus.",
    CURRENT = 11 as "current": "It stands for the current page or step.",
    FILLED = 12 as "filled": "It holds a value that is not shown.",
    COVERED = 13 as "covered": "A banner lies over it.",
    MODAL = 14 as "modal": "It blocks the rest of the page.",
    ACTS = 15: "It is a control.",
    JOINED = 16: "It goes on in the line of the node before it.",
    SPACED = 17: "A space stands before it.",
    LABEL = 18: "It is the text of a field's label.",
    LIVE = 19: "It is a message, or is new, so a view keeps it wherever it is.",
    SCROLLS = 20: "It is a scroll box.",
    ABOVE = 21: "It is above the screen, or to its left.",
    BELOW = 22: "It is below the screen, or to its right.",
    DRAGGABLE = 23 as "draggable": "It can be dragged.",
    PARTIAL = 24: "It holds more rows or lines than it draws.",
    ASCENDING = 25 as "ascending": "The rows are sorted upwards by this column.",
    DESCENDING = 26 as "descending": "The rows are sorted downwards by this column.",
    SEEMS_SELECTED = 27 as "selected?": "Only a class or a style says that it is chosen.",
    SEEMS_DISABLED = 28 as "disabled?": "Only a class says that it is disabled.",
    ON_HOVER = 29 as "on hover": "It shows only under the pointer.",
    SECONDARY = 30: "A view only counts it and a diff leaves it out, as with a cell whose row gives its text.",
}

impl Flags {
    /// Its line stands for the list item that it is in, too. Pruning sets it, and no page.
    pub(crate) const ITEM: u32 = 1 << 31;
    /// States that only a class or a style suggests.
    pub(crate) const GUESSES: u32 = Self::SEEMS_SELECTED | Self::SEEMS_DISABLED;

    /// Whether any of these bits is set.
    pub fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }

    /// What follows the text of a column's header, if the rows are sorted by it.
    pub(crate) fn sort_note(self) -> &'static str {
        match (self.has(Self::ASCENDING), self.has(Self::DESCENDING)) {
            (true, _) => " (ascending)",
            (_, true) => " (descending)",
            _ => "",
        }
    }

    /// Where the node is.
    pub fn place(self) -> Place {
        match (self.has(Self::ABOVE), self.has(Self::BELOW)) {
            (true, _) => Place::Above,
            (_, true) => Place::Below,
            _ => Place::Screen,
        }
    }

    /// The same flags in another place.
    #[must_use]
    pub fn placed(self, place: Place) -> Self {
        let bit = match place {
            Place::Screen => 0,
            Place::Above => Self::ABOVE,
            Place::Below => Self::BELOW,
        };
        Self(self.0 & !(Self::ABOVE | Self::BELOW) | bit)
    }
}
