//! What the tools remember about a task from one call to the next.

use crate::vision::Framing;

#[derive(Default)]
pub(crate) struct Memory {
    pub framing: Framing,
    /// What a toolset has typed into the open prompt, which Enter then accepts.
    pub prompt_text: Option<String>,
    /// While a person has the task.
    #[cfg(feature = "handover")]
    pub handover: Option<tabhand_handover::Link>,
    #[cfg(feature = "job")]
    pub jobs: crate::job_state::JobMemory,
    #[cfg(feature = "journal")]
    pub journaled: tabhand_core::inspect::Bookmark,
}
