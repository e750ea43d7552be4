//! One thing to do on a task, as every front end spells it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A tool's name and arguments, or those of a command that only programs have.
///
/// These are no tools, and no model is offered them:
///
/// | Name | Arguments |
/// |---|---|
/// | `save_state`, `load_state`, `save_pdf`, `save_har` | `file` |
/// | `locator`, `explain`, `exists`, `text`, `value`, `all` | `ref` |
/// | `start_recording` | `file` and `force`, both optional |
/// | `stop_recording`, `unmock`, `propose_reads` | |
/// | `mock` | `pattern`, `status`, and `body` or `file` |
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// Such as `browser_click`, `click` or `save_state`.
    pub name: String,
    /// An object, or a string of JSON.
    #[serde(default)]
    pub arguments: Value,
}

impl Command {
    /// Nothing is checked before it is run.
    pub fn new(name: impl Into<String>, arguments: Value) -> Self {
        Self { name: name.into(), arguments }
    }
}

/// A call that has ended. Its texts are not masked yet.
#[cfg_attr(not(feature = "journal"), expect(dead_code, reason = "only the journal reads them all"))]
pub(crate) struct Ended<'a> {
    pub task: &'a str,
    pub tool: &'a str,
    pub arguments: &'a Value,
    pub took: Duration,
    pub reply: String,
    /// Its kind, or `cancelled`.
    pub error: Option<String>,
}
