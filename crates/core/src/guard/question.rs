//! What a person is asked about a write, and how they answer.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tabhand_snapshot::quote;

/// The writes of one action, held until a person answers. It displays as lines in which all page text is quoted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// No other question of this process has it.
    pub id: u64,
    /// What the agent did, such as `click button "Send"`.
    pub action: String,
    /// The requests, in order.
    pub writes: Vec<HeldWrite>,
}

/// One request that is held. Secrets, passwords and tokens are masked, and all its texts come from the page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HeldWrite {
    /// Such as `POST`.
    pub method: String,
    /// The origin that would get it.
    pub site: String,
    /// Its path.
    pub path: String,
    /// The names and values of its query and its body.
    pub fields: Vec<(String, String)>,
    /// Whether it holds more than these, such as a file or a very long text.
    pub is_cut: bool,
}

/// A person's answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    /// Send exactly these requests.
    Once,
    /// And for the rest of this task, those with the same method, site, path and names of fields. Ids may differ.
    Always,
    /// Send none of them.
    No,
}

type Ask = dyn Fn(Question) -> Pin<Box<dyn Future<Output = Approval> + Send>> + Send + Sync;

/// Puts each question to a person. Its future is dropped when the question ends in another way.
///
/// ```
/// # use tabhand_core::{Approval, Approver};
/// let approver = Approver::new(|question| async move {
///     println!("{question}");
///     Approval::No
/// });
/// ```
#[derive(Clone)]
pub struct Approver(pub(super) Arc<Ask>);

impl Approver {
    /// The model must have no way to give the answer.
    pub fn new<F: Future<Output = Approval> + Send + 'static>(
        ask: impl Fn(Question) -> F + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |question| Box::pin(ask(question))))
    }
}

impl fmt::Debug for Approver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Approver")
    }
}

impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "An agent's step, {}, wants to send this:", self.action)?;
        for HeldWrite { method, site, path, fields, is_cut } in &self.writes {
            write!(formatter, "\n{method} to {site}, at {}", quote(path))?;
            fields.iter().try_for_each(|(name, value)| write!(formatter, "\n  {} = {}", quote(name), quote(value)))?;
            formatter.write_str(if *is_cut { "\n  and more that cannot be shown" } else { "" })?;
        }
        Ok(())
    }
}
