//! The arguments of observations and actions.

use std::time::Duration;

use tabhand_backend::Button;

/// What a snapshot shows. The default is the budgeted view of the screen.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SnapshotOptions {
    /// The whole page, in pages of the budget.
    pub full: bool,
    /// Only what this ref or locator holds: an element, a heading's section or a fold.
    pub target: Option<String>,
    /// The budget for this call; 0 lifts it.
    pub max_tokens: Option<usize>,
    /// Where to go on, as the previous page printed it.
    pub cursor: Option<String>,
    /// How to write it.
    pub format: tabhand_snapshot::Format,
}

impl SnapshotOptions {
    /// The whole page in one piece.
    pub fn whole_page() -> Self {
        Self { full: true, max_tokens: Some(0), ..Self::default() }
    }
}

/// What to read as Markdown. The default is the page, or only its article.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Only what this ref or locator holds. In a file: a sheet's name, or the page to begin with.
    pub target: Option<String>,
    /// All of the page, with what stands around its article.
    pub full: bool,
    /// The name or the path of one of the task's own downloads, to read in place of the page.
    pub file: Option<String>,
    /// That of a PDF, or a secret's placeholder. The file then stays open for other calls.
    pub password: Option<String>,
    /// Where to go on, as the previous page printed it.
    pub cursor: Option<String>,
    /// The budget for this call's page; 0 lifts it.
    pub max_tokens: Option<usize>,
}

impl std::fmt::Debug for ReadOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut options = formatter.debug_struct("ReadOptions");
        options
            .field("target", &self.target)
            .field("full", &self.full)
            .field("file", &self.file)
            .finish_non_exhaustive()
    }
}

/// Which table to read. The default is the page's largest, as far as it shows without a click.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// A ref or a locator of the table, of what holds it or of something in it. In a file: the name of a sheet or a table.
    pub target: Option<String>,
    /// How the reply writes it.
    pub format: tabhand_snapshot::TableFormat,
    /// How many pages of its pager to read, or how often a feed may load more. Unset means 1.
    pub pages: Option<usize>,
    /// The name or the path of one of the task's own downloads, to read in place of the page.
    pub file: Option<String>,
}

/// How to click. The default is one left click.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ClickOptions {
    /// Which button.
    pub button: Button,
    /// 2 for a double click, 3 for a triple. Unset means 1.
    pub count: Option<u8>,
    /// Keys held meanwhile: `Alt`, `Control`, `Meta` or `Shift`.
    pub modifiers: Vec<String>,
    /// A point in CSS pixels from the target's top left corner. With an empty target, a point on the screen.
    pub point: Option<(f64, f64)>,
    /// How long the button stays down, up to 30 seconds.
    pub hold: Option<Duration>,
}

/// How to drag. It needs `to`, `path` or both.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DragOptions {
    /// The element to drop on: a ref or a locator.
    pub to: Option<String>,
    /// Where to take hold, in CSS pixels from the dragged element's top left corner, or with none the screen's.
    pub from: Option<(f64, f64)>,
    /// Points to pass through, of which the last is the drop. They count from the top left corner of `to`, or else from
    /// where the drag began.
    pub path: Vec<(f64, f64)>,
    /// Whether to drop it before or after `to`, as in a list, and not on it.
    pub side: Option<Side>,
    /// How long to wait between the press and the first move. Unset, the page's own timers are waited for.
    pub hold: Option<Duration>,
    /// Keys held meanwhile: `Alt`, `Control`, `Meta` or `Shift`.
    pub modifiers: Vec<String>,
}

/// One part of a gesture, at a point of the screen.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Mouse {
    /// Presses the left button, which stays down through later calls.
    Down,
    /// Releases it.
    Up,
    /// Turns the wheel, by CSS pixels to the right and down.
    Wheel(f64, f64),
}

/// Where an item goes in a list, by another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Side {
    Before,
    After,
}

impl Side {
    pub(crate) fn word(self) -> &'static str {
        if self == Self::Before { "before" } else { "after" }
    }
}

impl DragOptions {
    /// Onto this ref or locator.
    pub fn onto(target: impl Into<String>) -> Self {
        Self { to: Some(target.into()), ..Self::default() }
    }
}

/// How to type. The default replaces the field's text.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct TypeOptions {
    /// Whether the text goes after what the field holds.
    pub append: bool,
    /// The phrase that the text replaces. It must be in the field exactly once, and the rest stays.
    pub replace: Option<String>,
    /// What follows.
    pub then: Then,
}

/// What follows once fields are filled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Then {
    /// Nothing: the focus stays in the field.
    #[default]
    Stay,
    /// The form is submitted, as Enter does.
    Submit,
}

/// Which way to scroll.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
    Leftmost,
    Rightmost,
}

/// One field of a form, and what it should hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// A ref or a locator.
    pub target: String,
    /// The text, `true` or `false` for a checkbox, or the options to choose.
    pub values: Vec<String>,
}

impl Field {
    /// A field with one value.
    pub fn new(target: impl Into<String>, value: impl Into<String>) -> Self {
        Self::with_values(target, vec![value.into()])
    }

    /// A field that takes several options.
    pub fn with_values(target: impl Into<String>, values: Vec<String>) -> Self {
        Self { target: target.into(), values }
    }
}

/// The answer to a native dialog.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// OK, with the text for a prompt.
    Accept(Option<String>),
    /// Cancel.
    Dismiss,
}

/// What to do with tabs. They are numbered from 1, and a number is never reused.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum TabAction {
    /// List them.
    List,
    /// Open one, blank or at a URL, and switch to it.
    Open(Option<String>),
    /// Switch to one.
    Switch(u32),
    /// Close one, or the current one.
    Close(Option<u32>),
}

/// What to wait for. With neither text, the wait ends when the page has settled.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct WaitOptions {
    /// A time to let pass, in place of a text to wait for.
    pub pause: Option<Duration>,
    /// Text that must show, or a locator such as `button "Save"`.
    pub text: Option<String>,
    /// Text that must no longer show.
    pub gone: Option<String>,
    /// How long at most. It may be longer than the task's deadline, up to ten minutes.
    pub timeout: Option<Duration>,
}

/// What a screenshot shows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Area {
    /// What is on screen.
    #[default]
    Screen,
    /// The whole page.
    Page,
    /// The element with this ref or locator.
    Element(String),
}
