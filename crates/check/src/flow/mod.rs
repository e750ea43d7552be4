//! Flows: steps by locator, in a text file.

mod command;
mod replay;
mod resolve;
mod scope;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use replay::{Played, ReplayOptions};
pub(crate) use replay::{expect_shown, finish_work, vet_locator};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_flow::{Source, Step};

use crate::source;

/// Values for a flow's variables, by name. They beat `TABHAND_VAR_NAME` in the environment, which beats the flow's own.
pub type Variables = BTreeMap<String, String>;

/// Steps that can be replayed with no model, on any backend.
#[derive(Clone)]
pub struct Flow {
    pub(crate) steps: Vec<Resolved>,
    scope: scope::Scope,
}

/// A step with its variables filled in.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub step: Step,
    /// What messages call the flow that it is written in.
    file: Arc<str>,
    /// As written, so with no variable's value in it.
    source: Source,
    /// The secrets that it types.
    secrets: Vec<String>,
}

impl Flow {
    /// Reads a flow's file. The error lists every mistake with its line.
    pub fn load(path: impl AsRef<Path>, variables: &Variables) -> Result<Self> {
        let path = path.as_ref();
        resolve::flow(&source::read(path)?, Some(path), variables)
    }

    /// Like [`load`](Self::load), but a variable that the flow does not declare is a mistake.
    #[doc(hidden)]
    pub fn load_alone(path: &Path, variables: &Variables) -> Result<Self> {
        let flow = Self::load(path, variables)?;
        let known: Vec<_> = flow.variables().collect();
        if let Some(unknown) = variables.keys().find(|name| !known.contains(&name.as_str())) {
            let message = format!("{} has no variable {unknown:?}. It has {known:?}.", path.display());
            return Err(Error::new(ErrorKind::Argument, message));
        }
        Ok(flow)
    }

    /// Reads a flow from its text, such as a recording.
    pub fn parse(text: &str, variables: &Variables) -> Result<Self> {
        resolve::flow(text, None, variables)
    }

    /// The names of the variables that it declares.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.scope.names()
    }

    /// Puts `${name}` back for the values that the flow itself does not hold, which may be passwords.
    pub(crate) fn conceal(&self, text: &str) -> String {
        self.scope.conceal(text)
    }
}

impl Resolved {
    /// Such as `login.flow:4`.
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.source.line)
    }
}

impl std::fmt::Debug for Flow {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.steps.iter().map(|step| &step.source.text)).finish()
    }
}
