//! What the tools remember about a task from one call to the next.

use crate::vision::Framing;

#[derive(Default)]
pub(crate) struct Memory {
    pub framing: Framing,
    /// While a person has the task.
    #[cfg(feature = "handover")]
    pub handover: Option<tabhand_handover::Link>,
    #[cfg(feature = "job")]
    pub jobs: crate::job_state::JobMemory,
    #[cfg(feature = "journal")]
    pub journaled: tabhand_core::inspect::Bookmark,
}
