//! Where jobs are kept, and what a task remembers of them.

use std::collections::HashSet;
use std::path::PathBuf;

use tabhand_job::Inputs;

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
pub(crate) struct JobMemory {
    /// The lines that have named a site's jobs.
    pub announced: HashSet<String>,
    pub stopped: Option<Stopped>,
}

/// The run that the agent may now finish by hand.
pub(crate) struct Stopped {
    pub name: String,
    /// The file as it was then.
    pub text: String,
    pub line: usize,
    /// How many steps at the start of the trail only stand for the page that it stopped on.
    pub known_steps: usize,
    pub inputs: Inputs,
}
