//! Saves each task in the store after each call, and takes over those that another process has left.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabhand_core::keeping::{self, Cautions};
use tabhand_core::{Error, ErrorKind, Result, StorageState, inspect, quote};
use tabhand_store::{Claim, Store};
use tokio::sync::OwnedMutexGuard;

use super::{Open, Tasks, caller_of};
use crate::TaskOptions;

/// For a page that is slow to tell what it has stored since the last action.
const LAST_LOOK: Duration = Duration::from_secs(2);

/// A task in the store, beside its logins. The store's own version covers this form.
#[derive(Serialize, Deserialize)]
struct Record {
    address: Option<String>,
    own: Option<TaskOptions>,
    is_served: bool,
    is_private: bool,
    had_overrides: bool,
    cautions: Cautions,
    /// Rounded up, so that few calls change the record.
    #[serde(default)]
    last_ref: u32,
}

/// What the store has of a task.
#[derive(Default)]
pub(super) struct Kept {
    /// Whether this process has saved or taken it, so that what it has is the task.
    has_copy: bool,
    /// The hash of the record, and the revision of the logins.
    saved: Option<(u64, u64)>,
    /// Of the last page, which outlasts its tab.
    address: Option<String>,
}

impl Kept {
    /// A new [`Task`](tabhand_core::Task) counts its revisions anew.
    pub fn for_next_task(&mut self) -> Self {
        Self { saved: None, ..std::mem::take(self) }
    }
}

fn takeover_note(record: &Record, was_busy: bool) -> Option<String> {
    let address = record.address.as_deref();
    let page = address
        .map(|it| format!(" It was at {}; open that again if it is safe to.", quote(&crate::text::cut(it, 300))));
    let more = if record.had_overrides { " So are its fixed responses and emulation." } else { "" };
    let call = if was_busy { " Its last call was cut off, done or not." } else { "" };
    (address.is_some() || record.had_overrides || was_busy).then(|| {
        format!(
            "this task's server has ended, and another has taken it over. Its logins are kept. Its tabs, refs, unsent input \
             and downloads are lost.{more}{call}{}",
            page.unwrap_or_default()
        )
    })
}

impl Tasks {
    /// Only a task that a server has named has an id that is safe to encrypt under.
    fn store_for(&self, id: &str) -> Option<&Store> {
        self.store.get().filter(|_| !caller_of(id).is_empty())
    }

    /// Fails if another process holds the task. If the store is down, the task goes on, and its save says so.
    pub(super) async fn claim(&self, open: &mut OwnedMutexGuard<Open>) -> Result<()> {
        let Some(store) = self.store_for(&open.id) else { return Ok(()) };
        let refusal = match store.claim(&open.id, open.kept.has_copy).await {
            Err(_) | Ok(Claim::Kept) => return Ok(()),
            Ok(Claim::Missing) => {
                open.kept.saved = None;
                return Ok(());
            }
            Ok(Claim::Held(replica)) => Error::held_by(&replica, store.replica()),
            Ok(Claim::Taken { data, was_busy }) => match self.take_over(open, store, data, was_busy).await {
                Ok(()) => return Ok(()),
                Err(error) => {
                    _ = store.release(&open.id, None).await;
                    error.with_prefix("not done: this task cannot be taken over: ")
                }
            },
        };
        open.close().await;
        self.unlist(open);
        self.table().callers.retain(|id, caller| !(*id == open.id && caller.is_served));
        Err(refusal)
    }

    /// Takes a task over without starting its browser. Returns whether the store still had it.
    pub async fn fetch(self: &Arc<Self>, id: &str) -> Result<bool> {
        let mut open = self.turn(id).await?;
        self.claim(&mut open).await?;
        if !open.kept.has_copy {
            // An empty task under this id would lack the stored one's policy.
            open.close().await;
            self.unlist(&open);
            self.table().callers.remove(id);
        }
        Ok(!open.closed)
    }

    async fn take_over(&self, open: &mut Open, store: &Store, data: Vec<u8>, was_busy: bool) -> Result<()> {
        let read = store.unseal(&open.id, data).and_then(|json| {
            serde_json::from_slice::<(Record, StorageState)>(&json).map_err(|_| "its record cannot be read".into())
        });
        let (record, logins) = read.map_err(|why| Error::new(ErrorKind::File, format!("{why}. Begin a new task.")))?;
        let mut new = {
            let mut table = self.table();
            let caller = table.callers.entry(caller_of(&open.id).into()).or_default();
            (caller.own, caller.is_served) = (record.own.clone().map(Arc::new), record.is_served);
            if record.is_private {
                caller.mark.set();
            }
            self.new_task(&mut table, &open.id)?
        };
        new.notes.extend(takeover_note(&record, was_busy));
        keeping::heed(&mut new.task, record.cautions);
        keeping::give_refs_after(&mut new.task, record.last_ref);
        (new.logins, new.place) = (Some(logins), open.place.take());
        new.kept = Kept { has_copy: true, saved: None, address: record.address };
        std::mem::replace(open, new).close().await;
        Ok(())
    }

    /// Returns what the agent must be told if it was not saved.
    pub async fn save(&self, open: &mut Open) -> Option<String> {
        self.write(open, false)
            .await
            .err()
            .map(|why| format!("this task is not being saved, so a restart would lose it: {why}"))
    }

    async fn write(&self, open: &mut Open, lets_go: bool) -> Result<(), String> {
        let Some(store) = self.store_for(&open.id) else { return Ok(()) };
        open.kept.address = inspect::address(&open.task).or(open.kept.address.take());
        let record = json!(Record {
            address: open.kept.address.clone(),
            own: open.caller.own.as_deref().cloned(),
            is_served: open.caller.is_served,
            is_private: open.caller.mark.is_set(),
            had_overrides: !open.overrides.clone().unwrap_or_else(|| open.task.overrides()).is_empty(),
            cautions: keeping::cautions(&open.task),
            last_ref: keeping::last_ref(&open.task).next_multiple_of(100),
        });
        let now = (BuildHasherDefault::<DefaultHasher>::default().hash_one(&record), keeping::revision(&open.task));
        let put =
            async |data| if lets_go { store.release(&open.id, data).await } else { store.save(&open.id, data).await };
        // Taken first, so that a save that fails or is cancelled is made up for by the next.
        let is_same = open.kept.saved.take() == Some(now) && open.logins.is_none();
        if !(is_same && put(None).await?) {
            let logins = open.logins.clone().unwrap_or_else(|| inspect::checkpoint(&open.task));
            let data = serde_json::to_vec(&(record, logins)).map_err(|error| error.to_string())?;
            put(Some(data)).await?.then_some(()).ok_or("another replica has taken it over")?;
        }
        (open.kept.saved, open.kept.has_copy) = (Some(now), true);
        Ok(())
    }

    /// Lets go of each task as soon as its call has ended, so that another replica can take it at once.
    pub async fn release_all(&self) {
        let Some(store) = self.store.get() else {
            let queues: Vec<_> = self.table().open.values().cloned().collect();
            return drop(join_all(queues.iter().map(|queue| queue.lock())).await);
        };
        let (queues, resting): (Vec<_>, Vec<_>) = {
            let table = self.table();
            (table.open.values().cloned().collect(), table.resting.iter().map(|(id, _)| id.clone()).collect())
        };
        let open = queues.iter().map(async |queue| {
            let mut open = queue.lock().await;
            if open.closed || !open.kept.has_copy && !open.used {
                return;
            }
            _ = tokio::time::timeout(LAST_LOOK, keeping::refresh_logins(&mut open.task)).await;
            if let Err(why) = self.write(&mut open, true).await {
                tracing::warn!("a task was not saved: {why}");
            }
            open.close().await;
        });
        tokio::join!(join_all(open), join_all(resting.iter().map(|id| store.release(id, None))));
    }
}
