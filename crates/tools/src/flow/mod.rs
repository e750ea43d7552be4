//! Flows: steps by locator, in a text file.

mod command;
mod expect;
mod find;
mod replay;
mod resolve;
mod scope;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use expect::expect_shown;
#[cfg(feature = "script")]
pub use replay::{Played, ReplayOptions};
pub use replay::{finish_work, vet_locator};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_flow::{Source, Step};

use crate::source;

/// Values for a flow's variables, by name. They beat `TABHAND_VAR_NAME` in the environment, which beats the flow's own.
pub type Variables = BTreeMap<String, String>;

/// Steps that can be replayed with no model, on any backend.
#[derive(Clone)]
pub struct Flow {
    #[doc(hidden)]
    pub steps: Vec<Resolved>,
    scope: scope::Scope,
    /// The only origins that it may act on, if it is a job.
    sites: Option<Vec<String>>,
}

/// A step with its variables filled in.
#[derive(Clone)]
pub struct Resolved {
    pub step: Step,
    /// What messages call the flow that it is written in.
    file: Arc<str>,
    /// As written, so with no variable's value in it.
    source: Source,
    /// The secrets that it types.
    secrets: Vec<String>,
    /// The control that came before its element.
    follows: Option<tabhand_snapshot::Locator>,
}

impl Flow {
    /// Reads a flow's file. The error lists every mistake with its line.
    pub fn load(path: impl AsRef<Path>, variables: &Variables) -> Result<Self> {
        let path = path.as_ref();
        resolve::flow(&source::read(path)?, Some(path), variables, false)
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
        resolve::flow(text, None, variables, false)
    }

    /// The steps of a job. Its inputs are data, so in an address they are escaped.
    #[cfg(feature = "job")]
    pub(crate) fn of_job(text: &str, path: &Path, inputs: &Variables, sites: Vec<String>) -> Result<Self> {
        Ok(Self { sites: Some(sites), ..resolve::flow(text, Some(path), inputs, true)? })
    }

    /// The line of the step that follows one that was done.
    #[cfg(feature = "job")]
    pub(crate) fn line_after(&self, done: Option<&Played>) -> Option<usize> {
        let is_it = |step: &Resolved| done.is_some_and(|done| done.line == step.source.line && done.file == *step.file);
        let next = self.steps.get(self.steps.iter().position(is_it).map_or(0, |at| at + 1))?;
        next.file.ends_with(".job").then_some(next.source.line)
    }

    /// The job's own steps below a line, as written.
    #[cfg(feature = "job")]
    pub(crate) fn steps_below(&self, line: usize) -> impl Iterator<Item = &str> {
        let below = self.steps.iter().filter(move |it| it.file.ends_with(".job") && it.source.line > line);
        below.filter(|it| !matches!(it.step, Step::Expect(_) | Step::End)).map(|it| it.source.text.as_str())
    }

    /// The names of the variables that it declares.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.scope.names()
    }

    /// Puts `${name}` back for the values that the flow itself does not hold, which may be passwords.
    #[doc(hidden)]
    pub fn conceal(&self, text: &str) -> String {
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
