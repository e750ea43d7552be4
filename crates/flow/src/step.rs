//! What a flow can say.

use std::time::Duration;

use tabhand_snapshot::{Locator, Wanted};

/// One line of a flow, with the lines that add to it.
#[derive(Debug, Clone, PartialEq)]
pub enum Statement {
    /// A variable, and its value unless it must be given one.
    Var(String, Option<String>),
    /// Written after `#`. The parser passes over comments.
    Comment(String),
    /// The path of another flow, whose statements stand here.
    Include(String),
    /// The control that came just before the last step's element. It helps to find what has taken that one's place.
    Follows(Locator),
    /// Something to do.
    Step(Step),
}

/// An element: its locator, and then its fallbacks. With none, it is written as a mistake for a person to mend.
pub type Element = Vec<Locator>;

/// Something to do. `docs/flows.md` has the syntax of each.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum Step {
    Open(String),
    Back,
    Forward,
    Reload,
    /// With no element, a point on the screen.
    Click(Option<Element>, Click),
    /// With no element, the point is on the screen.
    Hover(Option<Element>, Option<(f64, f64)>),
    /// With no element to drag, it begins on the screen. With none to drop on, the gesture has a path.
    Drag(Option<Element>, Option<Element>, Gesture),
    Type(Element, String),
    Append(Element, String),
    /// The phrase, and what takes its place.
    Replace(Element, String, String),
    TypeAtCaret(String),
    Set(Element, Vec<String>),
    Select(Element, Vec<String>),
    Upload(Element, Vec<String>),
    /// The key, and how often.
    Press(String, u32),
    Scroll(Option<Element>, Direction),
    AcceptDialog(Option<String>),
    DismissDialog,
    OpenTab(Option<String>),
    SwitchTab(u32),
    CloseTab(Option<u32>),
    Wait(Wait),
    Pause(Duration),
    /// A pattern of addresses, and the status and the body that answer them.
    Mock(String, u16, MockBody),
    Unmock,
    /// What to emulate, and its value.
    Emulate(String, String),
    Expect(Expectation),
    /// Where `tabhand check` compares the page with a baseline of this name.
    Snapshot(String),
    /// Gives the caller a value of this name.
    Read(String, Reading),
    /// The steps up to [`Step::End`] are done only if something matches.
    When(Locator),
    End,
}

/// What a step reads.
#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    /// An element's text.
    Text(Locator),
    /// A table, or the page's largest, over this many pages of its pager.
    Table(Option<Locator>, u32),
}

/// The body of a fixed response.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum MockBody {
    Text(String),
    File(String),
}

/// How to click.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Click {
    /// The button, and how often.
    pub kind: ClickKind,
    /// From the element's top left corner, or the screen's.
    pub point: Option<(f64, f64)>,
    /// Keys held meanwhile.
    pub modifiers: Vec<String>,
    /// How long the button stays down.
    pub hold: Option<Duration>,
}

/// How to drag.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gesture {
    /// Where to take hold, from the element's top left corner.
    pub from: Option<(f64, f64)>,
    /// From the top left corner of the element to drop on, or else from the start.
    pub path: Vec<(f64, f64)>,
    /// How long to wait before the first move.
    pub hold: Option<Duration>,
    /// Beside the element to drop on, and not on it.
    pub side: Option<Side>,
}

/// Where an item goes in a list, by another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Side {
    Before,
    After,
}

impl Side {
    /// The words for where a drag ends.
    pub const WORDS: [(&str, Option<Self>); 3] =
        [("onto", None), ("before", Some(Self::Before)), ("after", Some(Self::After))];
}

/// What the verb of a click says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClickKind {
    /// `left`, `right` or `middle`.
    pub button: &'static str,
    /// From 1 to 3.
    pub count: u8,
}

impl Default for ClickKind {
    fn default() -> Self {
        Self { button: "left", count: 1 }
    }
}

impl ClickKind {
    /// Each with its verb.
    pub const WORDS: [(&str, Self); 9] = [
        ("click", Self { button: "left", count: 1 }),
        ("double-click", Self { button: "left", count: 2 }),
        ("triple-click", Self { button: "left", count: 3 }),
        ("right-click", Self { button: "right", count: 1 }),
        ("right-double-click", Self { button: "right", count: 2 }),
        ("right-triple-click", Self { button: "right", count: 3 }),
        ("middle-click", Self { button: "middle", count: 1 }),
        ("middle-double-click", Self { button: "middle", count: 2 }),
        ("middle-triple-click", Self { button: "middle", count: 3 }),
    ];
}

/// Which way to scroll.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

impl Direction {
    /// Each with its word.
    pub const WORDS: [(&str, Self); 8] = [
        ("up", Self::Up),
        ("down", Self::Down),
        ("left", Self::Left),
        ("right", Self::Right),
        ("top", Self::Top),
        ("bottom", Self::Bottom),
        ("leftmost", Self::Leftmost),
        ("rightmost", Self::Rightmost),
    ];
}

/// What to wait for. With neither text, the page to settle.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Wait {
    /// How long at most.
    pub seconds: Option<u64>,
    /// Text that must show.
    pub text: Option<String>,
    /// Text that must no longer show.
    pub gone: Option<String>,
}

/// What must hold for the flow to go on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Expectation {
    Shown(Locator),
    Gone(Locator),
    Url(Wanted),
    Title(Wanted),
    Sent(Request),
}

/// A request that writes, and has been answered well.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    /// Such as `POST`.
    pub method: String,
    /// In which `*` stands for any one segment.
    pub path: String,
    /// Only its first digit counts: a form that is sent back with its errors has 200, and one that is taken has 302.
    pub status: Option<u16>,
}

impl Request {
    /// Whether a request that was answered with this status is such a one.
    pub fn fits(&self, method: &str, path: &str, status: u16) -> bool {
        let (own, other): (Vec<_>, Vec<_>) = (self.path.split('/').collect(), path.split('/').collect());
        self.method.eq_ignore_ascii_case(method)
            && own.len() == other.len()
            && own.iter().zip(other).all(|(own, other)| *own == "*" || *own == other)
            && self.status.map_or(status < 400, |own| own / 100 == status / 100)
    }
}

/// The elements of a step, by shared or by mutable reference.
macro_rules! elements {
    ($step:expr) => {
        match $step {
            Step::Drag(from, to, _) => from.into_iter().chain(to).collect(),
            Step::Click(element, _) | Step::Hover(element, _) | Step::Scroll(element, _) => {
                element.into_iter().collect()
            }
            Step::Append(element, _)
            | Step::Type(element, _)
            | Step::Replace(element, ..)
            | Step::Set(element, _)
            | Step::Select(element, _)
            | Step::Upload(element, _) => vec![element],
            _ => Vec::new(),
        }
    };
}

impl Step {
    /// What it acts on, in the order written.
    pub fn elements(&self) -> Vec<&Element> {
        elements!(self)
    }

    /// [`Step::elements`], to change.
    pub fn elements_mut(&mut self) -> Vec<&mut Element> {
        elements!(self)
    }

    /// Every locator in it, in the order written.
    pub fn locators(&self) -> Vec<&Locator> {
        match self {
            Self::Expect(Expectation::Shown(locator) | Expectation::Gone(locator))
            | Self::Read(_, Reading::Text(locator) | Reading::Table(Some(locator), _))
            | Self::When(locator) => vec![locator],
            step => step.elements().into_iter().flatten().collect(),
        }
    }

    /// [`Step::locators`], to change.
    pub fn locators_mut(&mut self) -> Vec<&mut Locator> {
        match self {
            Self::Expect(Expectation::Shown(locator) | Expectation::Gone(locator))
            | Self::Read(_, Reading::Text(locator) | Reading::Table(Some(locator), _))
            | Self::When(locator) => vec![locator],
            step => step.elements_mut().into_iter().flatten().collect(),
        }
    }

    /// Its quoted texts outside locators. Each is a [template](crate::template).
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Open(text)
            | Self::Type(_, text)
            | Self::Append(_, text)
            | Self::TypeAtCaret(text)
            | Self::Press(text, _)
            | Self::Emulate(_, text)
            | Self::Snapshot(text) => vec![text],
            Self::Replace(_, phrase, text) => vec![phrase, text],
            Self::Set(_, texts) | Self::Select(_, texts) | Self::Upload(_, texts) => texts.iter_mut().collect(),
            Self::Mock(pattern, _, MockBody::Text(body) | MockBody::File(body)) => vec![pattern, body],
            Self::AcceptDialog(text) | Self::OpenTab(text) => text.iter_mut().collect(),
            Self::Wait(Wait { text, gone, .. }) => text.iter_mut().chain(gone).collect(),
            Self::Expect(Expectation::Url(wanted) | Expectation::Title(wanted)) => vec![&mut wanted.text],
            _ => Vec::new(),
        }
    }

    /// Changes every template in it, those in its locators too.
    pub fn change_texts(&mut self, mut change: impl FnMut(&str) -> String) {
        self.texts_mut().into_iter().for_each(|text| *text = change(text));
        self.locators_mut().into_iter().flat_map(Locator::texts_mut).for_each(|text| *text = change(text));
    }
}
