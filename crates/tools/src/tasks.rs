//! The open tasks: their queues, their limit and their expiry.

use std::collections::{HashMap, VecDeque};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use futures_util::future::join_all;
use tabhand_backend::Connector;
use tabhand_core::{Error, ErrorKind, Overrides, PrivateMark, Result, Settings, StorageState, Task, inspect};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::RegistryOptions;
use crate::memory::Memory;

/// Separates a caller's task from the `task_id` that a model gave within it.
pub(crate) const WITHIN: char = '\u{1f}';
/// How many expired tasks keep their logins. Each costs only its cookies, storage and fixed responses.
const MAX_EXPIRED: usize = 256;
const IDLE_NOTE: &str = "this task was idle, so its tabs were closed and its refs are void. Its logins are kept.";
/// Far more than a UUID within a UUID.
const MAX_ID_BYTES: usize = 512;

/// Tokio's mutex is fair, which makes it the task's queue.
type Queue = Arc<tokio::sync::Mutex<Open>>;

pub(crate) struct Tasks {
    connector: Arc<dyn Connector>,
    pub settings: Settings,
    pub options: RegistryOptions,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    open: HashMap<String, Queue>,
    /// Oldest first, each with its logins and what it pretended.
    expired: VecDeque<(String, (StorageState, Overrides))>,
    ended: bool,
    /// For each caller, until it ends its task.
    marks: HashMap<String, PrivateMark>,
    /// The way to see each open task, even while it is in a call.
    #[cfg(feature = "handover")]
    remotes: HashMap<String, tabhand_core::handover::Remote>,
}

/// A task, and what the tools remember about it.
pub(crate) struct Open {
    pub task: Task,
    pub memory: Memory,
    last_call: Instant,
    /// Logins to load before the first call.
    logins: Option<StorageState>,
    /// Emulation and fixed responses to take up before the first call.
    overrides: Option<Overrides>,
    note: Option<String>,
    /// Whether a tool was called, so that there is something to lose.
    used: bool,
    closed: bool,
}

/// A turn on a task. Other calls on that task wait until it is dropped.
pub struct TaskGuard(OwnedMutexGuard<Open>);

impl Tasks {
    pub fn new(connector: Arc<dyn Connector>, settings: Settings, options: RegistryOptions) -> Self {
        Self { connector, settings, options, table: Mutex::default() }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cfg(feature = "metrics")]
    pub fn count(&self) -> usize {
        self.table().open.len()
    }

    #[cfg(feature = "handover")]
    pub fn remotes(&self) -> HashMap<String, tabhand_core::handover::Remote> {
        let Table { open, remotes, .. } = &mut *self.table();
        remotes.retain(|id, _| open.contains_key(id));
        remotes.clone()
    }

    pub fn knows(&self, id: &str) -> bool {
        let table = self.table();
        table.open.contains_key(id) || table.expired.iter().any(|(expired, _)| expired == id)
    }

    pub async fn enter(self: &Arc<Self>, id: &str) -> Result<TaskGuard> {
        loop {
            let mut guard = TaskGuard(self.queue(id)?.lock_owned().await);
            let open = guard.open();
            if open.closed {
                continue;
            }
            if let Some(overrides) = &open.overrides {
                open.task.adopt(overrides).await?;
                open.overrides = None;
            }
            if let Some(logins) = &open.logins {
                let dropped = open.task.load_logins(logins).await?;
                open.logins = None;
                if let Some(first) = dropped.first() {
                    let others =
                        if dropped.len() > 1 { format!(" (and {} more)", dropped.len() - 1) } else { String::new() };
                    let earlier = open.note.take().map(|note| note + "\n").unwrap_or_default();
                    open.note = Some(format!("{earlier}not loaded, {first}{others}"));
                }
            }
            return Ok(guard);
        }
    }

    fn queue(self: &Arc<Self>, id: &str) -> Result<Queue> {
        let mut table = self.table();
        if let Some(queue) = table.open.get(id) {
            return Ok(queue.clone());
        }
        if table.ended {
            return Err(Error::new(ErrorKind::Browser, "tabhand is shutting down."));
        }
        if id.len() > MAX_ID_BYTES {
            return Err(Error::new(ErrorKind::Argument, "task_id is too long. Use a short name."));
        }
        if !id.is_empty() && table.open.keys().filter(|id| !id.is_empty()).count() >= self.options.max_tasks {
            let limit = self.options.max_tasks;
            let advice = "Use the task_id of one of them, or have the user raise max_tasks.";
            return Err(Error::new(ErrorKind::Limit, format!("{limit} tasks are open, which is the limit. {advice}")));
        }
        let place = table.expired.iter().position(|(expired, _)| expired == id);
        let (kept, overrides) = place.and_then(|place| table.expired.remove(place)).map(|(_, kept)| kept).unzip();
        let more = |it: &Overrides| if it.is_empty() { "" } else { " So are its fixed responses and emulation." };
        let note = overrides.as_ref().map(|it| format!("{IDLE_NOTE}{}", more(it)));
        // A model names its own tasks, and would carry what it has read from one to the next.
        let mut settings = self.settings.clone();
        let caller = id.split(WITHIN).next().unwrap_or_default();
        settings.private_mark = Some(table.marks.entry(caller.into()).or_default().clone());
        let task = Task::new(self.connector.clone(), settings);
        #[cfg(feature = "handover")]
        {
            let Table { open, remotes, .. } = &mut *table;
            remotes.retain(|id, _| open.contains_key(id));
            remotes.insert(id.into(), tabhand_core::handover::remote(&task));
        }
        let queue = Queue::new(tokio::sync::Mutex::new(Open {
            task,
            memory: Memory::default(),
            last_call: Instant::now(),
            logins: kept.or_else(|| self.options.storage_state.clone()),
            overrides,
            note,
            used: false,
            closed: false,
        }));
        table.open.insert(id.into(), queue.clone());
        if !self.options.idle.is_zero() {
            tokio::spawn(expire(Arc::downgrade(self), id.into(), Arc::downgrade(&queue)));
        }
        Ok(queue)
    }

    pub async fn close(&self, which: impl Fn(&str) -> bool) {
        let chosen: Vec<_> = self.table().open.extract_if(|id, _| which(id)).collect();
        join_all(chosen.iter().map(async |(_, queue)| queue.lock().await.close().await)).await;
        self.table().expired.retain(|(id, _)| !which(id));
        self.table().marks.retain(|caller, _| !which(caller));
    }

    pub async fn shutdown(&self) {
        let ended = Table { ended: true, ..Table::default() };
        let table = std::mem::replace(&mut *self.table(), ended);
        let mut idle: Vec<_> = table.open.into_values().filter_map(|queue| queue.try_lock_owned().ok()).collect();
        join_all(idle.iter_mut().map(|open| open.close())).await;
    }
}

/// Closes the task once it has been idle for long enough. It holds nothing alive while it sleeps.
async fn expire(tasks: Weak<Tasks>, id: String, queue: Weak<tokio::sync::Mutex<Open>>) {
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
        if due > Instant::now() {
            drop((open, tasks));
            tokio::time::sleep_until(due).await;
            continue;
        }
        let logins = match open.logins.take() {
            Some(never_loaded) => never_loaded,
            // A browser that no longer answers costs only what has changed since the last action.
            None => open.task.storage_state().await.unwrap_or_else(|_| inspect::checkpoint(&open.task)),
        };
        let overrides = open.overrides.take().unwrap_or_else(|| open.task.overrides());
        open.close().await;
        let mut table = tasks.table();
        let listed = table.open.get(&id).is_some_and(|listed| Arc::ptr_eq(listed, OwnedMutexGuard::mutex(&open)));
        if listed {
            table.open.remove(&id);
            if open.used || open.note.is_some() || !overrides.is_empty() || logins != StorageState::default() {
                table.expired.push_back((id, (logins, overrides)));
            }
            if table.expired.len() > MAX_EXPIRED {
                table.expired.pop_front();
            }
        }
        return;
    }
}

impl Open {
    async fn close(&mut self) {
        #[cfg(feature = "handover")]
        drop(self.memory.handover.take());
        if let Err(error) = self.task.close().await {
            tracing::debug!(%error, "a task did not close cleanly");
        }
        self.closed = true;
    }
}

impl TaskGuard {
    pub(crate) fn open(&mut self) -> &mut Open {
        &mut self.0
    }

    /// What the agent must be told with this call's reply.
    pub(crate) fn take_note(&mut self) -> Option<String> {
        self.0.used = true;
        self.0.note.take()
    }
}

impl Deref for TaskGuard {
    type Target = Task;

    fn deref(&self) -> &Task {
        &self.0.task
    }
}

impl DerefMut for TaskGuard {
    fn deref_mut(&mut self) -> &mut Task {
        &mut self.0.task
    }
}

impl Drop for TaskGuard {
    fn drop(&mut self) {
        self.0.last_call = Instant::now();
    }
}
