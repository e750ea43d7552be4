//! The journal: one file of JSON lines for each run of a task, with pictures beside it. `docs/debugging.md` has the
//! format.

mod read;
mod timeline;
mod write;

use serde::{Deserialize, Serialize};

pub use read::{Run, runs};
pub use write::{Journal, RunFile};

const VERSION: u32 = 1;
/// Every file of ours begins so, and no other is ever deleted.
const PREFIX: &str = "run-";

/// The first line of a file.
#[derive(Serialize, Deserialize)]
struct Header {
    tabhand_journal: u32,
}

/// One call. All its texts are masked already.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// When it began, as in RFC 3339.
    pub time: String,
    /// The task's id, which is empty for the default one.
    pub task: String,
    /// Such as `browser_click`.
    pub tool: String,
    /// As they were given.
    pub arguments: serde_json::Value,
    /// How long it took.
    pub millis: u64,
    /// What the agent read.
    pub reply: String,
    /// The kind of its error, or `cancelled`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The requests since the call before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Request>,
    /// The page's errors and exceptions since the call before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub console: Vec<String>,
    /// What a person was asked about its writes, each with the answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<String>,
    /// What its action decided, step by step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<String>,
    /// The name of a PNG file in the same folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
}

/// One request of a page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// As `browser_network` lists it.
    pub line: String,
    /// Whether it failed.
    pub failed: bool,
}

impl Entry {
    /// Whether the call, a request or a script of the page failed.
    pub fn has_fault(&self) -> bool {
        self.error.is_some() || !self.console.is_empty() || self.requests.iter().any(|request| request.failed)
    }
}
