//! Tasks that have no browser and no place now: idle ones, and those that have yet to begin.

use std::sync::{Arc, Weak};

use tabhand_core::keeping::{self, Cautions};
use tabhand_core::{Overrides, Result, StorageState, inspect};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use super::keeping::Kept;
use super::{Open, Tasks, caller_of};

/// How many keep their logins in memory. Each costs only its cookies, storage and fixed responses.
const MAX_RESTING: usize = 1000;
const IDLE_NOTE: &str = "this task was idle, so its tabs were closed and its refs are void. Its logins are kept.";

pub(super) struct Resting {
    logins: Option<StorageState>,
    overrides: Overrides,
    /// The overrides bring these too, but only once the task has a place.
    cautions: Cautions,
    last_ref: u32,
    notes: Vec<String>,
    kept: Kept,
}

impl Resting {
    pub fn wake(self, open: &mut Open) {
        keeping::heed(&mut open.task, self.cautions);
        keeping::give_refs_after(&mut open.task, self.last_ref);
        (open.logins, open.overrides, open.notes, open.kept) =
            (self.logins, Some(self.overrides), self.notes, self.kept);
    }
}

impl Tasks {
    /// Gives back a task's browser and place, and keeps what its next call needs.
    pub(super) async fn put_to_rest(&self, open: &mut OwnedMutexGuard<Open>) {
        let has_own_overrides = open.overrides.is_none() && !open.task.overrides().is_empty();
        let overrides = open.overrides.take().unwrap_or_else(|| open.task.overrides());
        let mut notes = std::mem::take(&mut open.notes);
        if open.used || has_own_overrides || inspect::has_page(&open.task) {
            let more = if overrides.is_empty() { "" } else { " So are its fixed responses and emulation." };
            notes.push(format!("{IDLE_NOTE}{more}"));
        }
        if open.logins.is_none() {
            // A browser that no longer answers costs only what has changed since the last action.
            let read = Box::pin(open.task.storage_state()).await;
            open.logins = Some(read.unwrap_or_else(|_| inspect::checkpoint(&open.task)))
                .filter(|it| *it != StorageState::default());
        }
        if open.used {
            self.save(open).await;
        }
        let (cautions, kept) = (keeping::cautions(&open.task), open.kept.for_next_task());
        let last_ref = keeping::last_ref(&open.task);
        let resting = Resting { logins: open.logins.take(), overrides, cautions, last_ref, notes, kept };
        open.close().await;
        let has_something = open.caller.own.is_some()
            || last_ref > 0
            || !resting.notes.is_empty()
            || !resting.overrides.is_empty()
            || resting.logins != self.options.storage_state;
        if !(self.unlist(open) && has_something) {
            return;
        }
        let mut table = self.table();
        table.resting.push_back((open.id.clone(), resting));
        if table.resting.len() > MAX_RESTING
            && let Some((oldest, _)) = table.resting.pop_front()
            && caller_of(&oldest) == oldest
            && table.callers.get(&oldest).is_some_and(|caller| caller.is_served)
        {
            table.callers.remove(&oldest);
        }
    }

    /// A model's way to end a task. It sheds neither the task's own settings, nor the mark of a private site.
    pub async fn start_afresh(self: &Arc<Self>, id: &str) -> Result<()> {
        let mut open = self.turn(id).await?;
        Box::pin(self.claim(&mut open)).await?;
        let mut fresh = self.new_task(&mut self.table(), id)?;
        keeping::give_refs_after(&mut fresh.task, keeping::last_ref(&open.task));
        open.close().await;
        self.save(&mut fresh).await;
        *open = fresh;
        self.put_to_rest(&mut open).await;
        Ok(())
    }
}

/// Puts the task to rest once it has been idle for long enough. It holds nothing alive while it sleeps.
pub(super) async fn expire(tasks: Weak<Tasks>, queue: Weak<tokio::sync::Mutex<Open>>) {
    while let (Some(tasks), Some(queue)) = (tasks.upgrade(), queue.upgrade()) {
        let mut open = queue.lock_owned().await;
        #[cfg(feature = "handover")]
        if open.memory.handover.as_ref().is_some_and(|link| link.ending().is_none()) {
            open.last_call = Instant::now();
        }
        let due = open.last_call + tasks.options.idle;
        if open.closed {
            return;
        }
        if due <= Instant::now() {
            return Box::pin(tasks.put_to_rest(&mut open)).await;
        }
        drop((open, tasks));
        tokio::time::sleep_until(due).await;
    }
}
