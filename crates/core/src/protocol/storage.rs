//! The message that saves a state.

requests! {
    /// Unlike a checkpoint, it waits for the databases however long they take.
    pub(crate) struct WholeStorage {}
}
