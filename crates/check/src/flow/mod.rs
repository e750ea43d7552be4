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

impl Step {
    /// Every locator in it, with its line.
    fn locators(&self) -> Vec<(usize, &Locator)> {
        let elements = match &self.deed {
            Deed::Expect(Expectation::Shown(locator) | Expectation::Gone(locator)) => {
                return vec![(self.line, locator)];
            }
            Deed::Drag(from, to) => vec![from, to],
            Deed::Click(element, _)
            | Deed::Hover(element)
            | Deed::Type(element, _)
            | Deed::Set(element, _)
            | Deed::Select(element, _)
            | Deed::Upload(element, _)
            | Deed::Scroll(element, _) => vec![element],
            _ => Vec::new(),
        };
        elements.into_iter().flatten().map(|(line, locator)| (*line, locator)).collect()
    }
}
