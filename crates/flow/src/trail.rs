//! What a task did, with all that was seen around each step. A job is made from this, once its inputs are known.

use tabhand_snapshot::{Locator, Part};

use crate::{Statement, Step};

/// The steps of a task so far. Their texts are [templates](crate::template).
#[derive(Debug, Clone, Default)]
pub struct Trail {
    /// The origin that `${base}` stands for.
    pub base: Option<String>,
    /// The variables that stand for passwords, each with its value.
    pub passwords: Vec<(String, String)>,
    /// Steps and comments, in order.
    pub entries: Vec<Entry>,
    /// Whether steps were left out, because there were too many.
    pub is_cut: bool,
}

/// One statement of a [`Trail`].
#[derive(Debug, Clone)]
pub struct Entry {
    /// A step or a comment.
    pub statement: Statement,
    /// One for each of the step's elements.
    pub elements: Vec<Sighting>,
    /// What came of it.
    pub effect: Effect,
}

impl Entry {
    /// Its step, unless it is a comment.
    pub fn step(&self) -> Option<&Step> {
        if let Statement::Step(step) = &self.statement { Some(step) } else { None }
    }
}

/// An element, as it stood before it was acted on.
#[derive(Debug, Clone, Default)]
pub struct Sighting {
    /// Its role.
    pub role: &'static str,
    /// Its role and name, or the label beside it.
    pub words: Option<Part>,
    /// The texts that could tell its row or card from others, nearest first.
    pub keys: Vec<Key>,
    /// Whether only its position tells it from its look-alikes.
    pub is_positional: bool,
    /// Whether it was ticked.
    pub is_checked: bool,
    /// Whether it is a password field.
    pub takes_password: bool,
    /// The control before it.
    pub follows: Option<Locator>,
}

/// A text near an element, as an `item` locator would name it.
#[derive(Debug, Clone, Default)]
pub struct Key {
    /// The text.
    pub words: String,
    /// Its column, or its tag and class.
    pub place: String,
    /// Whether a click on the text is a click on the element.
    pub is_own: bool,
    /// Whether it is in the element's own row or card, and not only above it.
    pub is_in_row: bool,
}

/// What a call did.
#[derive(Debug, Clone, Default)]
pub struct Effect {
    /// Whether nothing is known to have come of it.
    pub is_idle: bool,
    /// The page's address afterwards.
    pub url: String,
    /// What the page was about afterwards: its title, its headings and its fields' values.
    pub subjects: Vec<String>,
    /// Whether it showed a password field afterwards.
    pub asks_for_password: bool,
    /// The writes that it sent.
    pub sent: Vec<Sent>,
}

/// A request that wrote to the page's own site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sent {
    /// Such as `POST`.
    pub method: String,
    /// The path of its address.
    pub path: String,
    /// `None` if the call ended before the answer came.
    pub status: Option<u16>,
}
