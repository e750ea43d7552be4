//! Flows: steps by locator, in a text file.

mod parse;
mod replay;
mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use replay::{Played, ReplayOptions};
pub(crate) use replay::{expect_shown, finish_loading, vet_locator};
use tabhand_core::{Answer, ClickOptions, Direction, Result, TabAction, WaitOptions};
use tabhand_snapshot::{Locator, Wanted};

use crate::source;

/// Values for a flow's variables, by name. They beat `TABHAND_VAR_NAME` in the environment, which beats the flow's own.
pub type Variables = BTreeMap<String, String>;

/// Steps that can be replayed with no model, on any backend.
#[derive(Clone)]
pub struct Flow {
    /// What messages call it.
    name: String,
    pub(crate) steps: Vec<Step>,
    scope: template::Scope,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub line: usize,
    /// As written, so with no variable's value in it.
    source: String,
    pub deed: Deed,
    /// The secrets that it types.
    secrets: Vec<String>,
}

/// An element: its locator and then its fallbacks, each with its line.
type Element = Vec<(usize, Locator)>;

#[derive(Clone)]
pub(crate) enum Deed {
    Open(String),
    Back,
    Forward,
    Reload,
    /// With no locator, a point on the screen.
    Click(Element, ClickOptions),
    Hover(Element),
    Drag(Element, Element),
    Type(Element, String),
    Set(Element, Vec<String>),
    Select(Element, Vec<String>),
    Upload(Element, Vec<PathBuf>),
    Press(String),
    Scroll(Element, Direction),
    Dialog(Answer),
    Tabs(TabAction),
    Wait(WaitOptions),
    Expect(Expectation),
    /// Where `tabhand check` compares the page with a baseline of this name.
    Snapshot(String),
}

#[derive(Clone)]
pub(crate) enum Expectation {
    Shown(Locator),
    Gone(Locator),
    Url(Wanted),
    Title(Wanted),
}

impl Flow {
    /// Reads a flow's file. The error lists every mistake with its line.
    pub fn load(path: impl AsRef<Path>, variables: &Variables) -> Result<Self> {
        let path = path.as_ref();
        parse::flow(&source::read(path)?, &path.display().to_string(), path.parent().unwrap_or(path), variables)
    }

    /// Reads a flow from its text, such as a recording.
    pub fn parse(text: &str, variables: &Variables) -> Result<Self> {
        parse::flow(text, "flow", Path::new(""), variables)
    }

    /// The names of the variables that it declares.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.scope.names()
    }

    /// Puts `${name}` back for the values that the flow itself does not hold, which may be passwords.
    pub(crate) fn conceal(&self, text: &str) -> String {
        self.scope.conceal(text)
    }

    pub(crate) fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.name)
    }
}

impl std::fmt::Debug for Flow {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.steps.iter().map(|step| &step.source)).finish()
    }
}

/// The pattern of every deed that has one element.
macro_rules! on_one {
    ($element:ident) => {
        Deed::Click($element, _)
            | Deed::Hover($element)
            | Deed::Type($element, _)
            | Deed::Set($element, _)
            | Deed::Select($element, _)
            | Deed::Upload($element, _)
            | Deed::Scroll($element, _)
    };
}

impl Deed {
    /// What it acts on, in order.
    fn elements(&self) -> Vec<&Element> {
        match self {
            Deed::Drag(from, to) => vec![from, to],
            on_one!(element) => vec![element],
            _ => Vec::new(),
        }
    }

    /// The element that was written last, to which a fallback belongs.
    fn last_element(&mut self) -> Option<&mut Element> {
        match self {
            Deed::Drag(from, to) => Some(if to.is_empty() { from } else { to }),
            on_one!(element) if !element.is_empty() => Some(element),
            _ => None,
        }
    }
}

impl Step {
    /// Every locator in it, with its line.
    fn locators(&self) -> Vec<(usize, &Locator)> {
        match &self.deed {
            Deed::Expect(Expectation::Shown(locator) | Expectation::Gone(locator)) => vec![(self.line, locator)],
            deed => deed.elements().into_iter().flatten().map(|(line, locator)| (*line, locator)).collect(),
        }
    }
}
