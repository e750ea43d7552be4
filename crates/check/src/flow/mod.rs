//! Flows: steps by locator, in a text file.

mod replay;
mod resolve;
mod scope;

use std::collections::BTreeMap;
use std::path::Path;

pub use replay::{Played, ReplayOptions};
pub(crate) use replay::{expect_shown, finish_loading, vet_locator};
use tabhand_core::Result;
use tabhand_flow::{Source, Step};

use crate::source;

/// Values for a flow's variables, by name. They beat `TABHAND_VAR_NAME` in the environment, which beats the flow's own.
pub type Variables = BTreeMap<String, String>;

/// Steps that can be replayed with no model, on any backend.
#[derive(Clone)]
pub struct Flow {
    /// What messages call it.
    name: String,
    pub(crate) steps: Vec<Resolved>,
    scope: scope::Scope,
}

/// A step with its variables filled in.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub step: Step,
    /// As written, so with no variable's value in it.
    source: Source,
    /// The secrets that it types.
    secrets: Vec<String>,
}

impl Flow {
    /// Reads a flow's file. The error lists every mistake with its line.
    pub fn load(path: impl AsRef<Path>, variables: &Variables) -> Result<Self> {
        let path = path.as_ref();
        resolve::flow(&source::read(path)?, &path.display().to_string(), path.parent().unwrap_or(path), variables)
    }

    /// Reads a flow from its text, such as a recording.
    pub fn parse(text: &str, variables: &Variables) -> Result<Self> {
        resolve::flow(text, "flow", Path::new(""), variables)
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
        formatter.debug_list().entries(self.steps.iter().map(|step| &step.source.text)).finish()
    }
}
