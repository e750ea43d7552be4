//! The address of an element within a task.

use tabhand_snapshot::Handle;

/// An element to act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Target {
    pub document: u32,
    pub id: u32,
    /// The ref that the agent gave, or 0 for an element that tabhand chose.
    pub number: u32,
}

impl Target {
    /// A document as a whole.
    pub fn whole(document: u32) -> Self {
        Self { document, id: 0, number: 0 }
    }

    /// Another element of the same document.
    pub fn beside(&self, id: u32) -> Self {
        Self { document: self.document, id, number: 0 }
    }

    pub fn handle(&self) -> Handle {
        Handle::Node { document: self.document, id: self.id }
    }
}
