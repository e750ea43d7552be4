//! `browser_job`: lists, saves and runs the jobs of a folder, and a page's own tools.

mod folder;
mod list;
mod run;
mod save;

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::{Map, Value};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_job::Inputs;

use crate::Output;
use crate::tool::Call;
pub(crate) use list::announce;

/// Where jobs are kept.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct JobOptions {
    /// The folder, with one file for each.
    pub dir: PathBuf,
    /// Whether agents only run them, so that a team can review each change.
    pub is_read_only: bool,
}

impl JobOptions {
    /// A folder that agents may save to.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), is_read_only: false }
    }
}

/// What a task's jobs remember.
#[derive(Default)]
pub(crate) struct Memory {
    /// The lines that have named a site's jobs.
    announced: HashSet<String>,
    stopped: Option<Stopped>,
}

/// The run that the agent may now finish by hand.
struct Stopped {
    name: String,
    /// The file as it was then.
    text: String,
    line: usize,
    /// How many steps at the start of the trail only stand for the page that it stopped on.
    known_steps: usize,
    inputs: Inputs,
}

fn wrong(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Argument, format!("not done: {message}."))
}

fn given(call: &Call<'_>) -> Map<String, Value> {
    serde_json::from_str(call.arguments.text("inputs")).unwrap_or_default()
}

/// Any other value than a text stands as its JSON.
fn texts(given: &Map<String, Value>) -> Inputs {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    given.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.clone(), text(value))).collect()
}

pub(crate) async fn run(call: Call<'_>) -> Result<Output> {
    let arguments = call.arguments;
    match (arguments.optional("name").map(str::trim), arguments.optional("save"), arguments.optional("code")) {
        (None, None, None) => list::list(call).await,
        (None, ..) => Err(wrong("name is missing: give the job one, such as close_issue")),
        (Some(name), Some(does), code) => save::save(call, name, does, code),
        (Some(_), None, Some(_)) => {
            Err(wrong("code is for saving. Give save too, with a sentence that says what it does"))
        }
        (Some(name), None, None) => run::run(call, name).await,
    }
}
