//! The open tasks: their queues and their limit.

mod keeping;
mod resting;

use std::collections::{HashMap, VecDeque};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use tabhand_backend::Connector;
use tabhand_core::{Error, ErrorKind, Overrides, PrivateMark, Result, Settings, StorageState, Task};
use tabhand_store::Store;
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout};

use crate::memory::Memory;
use crate::{RegistryOptions, Tailor, Tailored, TaskOptions};
use resting::Resting;

/// Separates a caller's task from the `task_id` that a model gave within it.
pub(crate) const WITHIN: char = '\u{1f}';
/// Far more than a UUID within a UUID.
const MAX_ID_BYTES: usize = 512;
/// Each holds a connection, and so many would not get a place in time anyway.
const MAX_WAITING: usize = 1000;

/// Tokio's mutex is fair, which makes it the task's queue.
type Queue = Arc<tokio::sync::Mutex<Open>>;

pub(crate) struct Tasks {
    connector: Arc<dyn Connector>,
    pub settings: Settings,
    pub options: RegistryOptions,
    tailor: Option<Tailor>,
    pub store: OnceLock<Store>,
    places: Arc<Semaphore>,
    waiting: AtomicUsize,
    /// Since the metrics were last read.
    pub refusals: AtomicU64,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    open: HashMap<String, Queue>,
    /// Oldest first.
    resting: VecDeque<(String, Resting)>,
    ended: bool,
    /// By the id that a program gave, until it ends that task.
    callers: HashMap<String, Caller>,
    /// The way to see each open task, even while it is in a call.
    #[cfg(feature = "handover")]
    remotes: HashMap<String, tabhand_core::handover::Remote>,
}

/// What holds for a program's task and all within it, since a model names those, and would carry things between them.
#[derive(Clone, Default)]
struct Caller {
    mark: PrivateMark,
    own: Option<Arc<TaskOptions>>,
    /// Whether nothing can open it again once it is forgotten, since the server made its id up.
    is_served: bool,
}

/// A task, and what the tools remember about it.
pub(crate) struct Open {
    pub task: Task,
    pub memory: Memory,
    id: String,
    caller: Caller,
    place: Option<OwnedSemaphorePermit>,
    own_connector: Option<Arc<dyn Connector>>,
    last_call: Instant,
    /// Logins to load before the first call.
    logins: Option<StorageState>,
    /// Emulation and fixed responses to take up before the first call.
    overrides: Option<Overrides>,
    notes: Vec<String>,
    kept: keeping::Kept,
    /// Whether a tool was called, so that there is something to lose.
    used: bool,
    closed: bool,
}

/// A turn on a task. Other calls on that task wait until it is dropped.
pub struct TaskGuard(OwnedMutexGuard<Open>);

/// Counts a task as waiting for as long as it lives.
struct Waiting<'a>(&'a AtomicUsize);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

fn caller_of(id: &str) -> &str {
    id.split(WITHIN).next().unwrap_or_default()
}

fn shutting_down() -> Error {
    Error::new(ErrorKind::Browser, "not done: tabhand is shutting down.").with_retry_after(Duration::ZERO)
}

impl Tasks {
    pub fn new(
        connector: Arc<dyn Connector>,
        settings: Settings,
        options: RegistryOptions,
        tailor: Option<Tailor>,
    ) -> Self {
        let places = Arc::new(Semaphore::new(options.max_tasks.min(Semaphore::MAX_PERMITS)));
        let (store, waiting, refusals, table) = Default::default();
        Self { connector, settings, options, tailor, store, places, waiting, refusals, table }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many are open, and how many wait for a place.
    #[cfg(feature = "metrics")]
    pub fn counts(&self) -> (usize, usize) {
        let placed = self.options.max_tasks.min(Semaphore::MAX_PERMITS) - self.places.available_permits();
        (placed + usize::from(self.table().open.contains_key("")), self.waiting.load(Ordering::Relaxed))
    }

    pub fn has_room(&self) -> bool {
        !self.table().ended && self.places.available_permits() > 0
    }

    #[cfg(feature = "handover")]
    pub fn remotes(&self) -> HashMap<String, tabhand_core::handover::Remote> {
        let Table { open, remotes, .. } = &mut *self.table();
        remotes.retain(|id, _| open.contains_key(id));
        remotes.clone()
    }

    pub fn knows(&self, id: &str) -> bool {
        let table = self.table();
        table.open.contains_key(id) || table.resting.iter().any(|(resting, _)| resting == id)
    }

    /// A turn on a task that is open. It starts nothing.
    pub async fn peek(&self, id: &str) -> Option<OwnedMutexGuard<Open>> {
        let queue = self.table().open.get(id).cloned()?;
        Some(queue.lock_owned().await)
    }

    /// Makes a task known, with options of its own. It takes no place before its first call.
    pub async fn define(self: &Arc<Self>, id: &str, mut own: TaskOptions, is_served: bool) -> Result<()> {
        self.tailored(&own)?;
        let logins = own.state.take();
        if self.table().callers.contains_key(id) {
            return Err(Error::new(ErrorKind::Argument, "that task has begun. Give options to a new one."));
        }
        self.table()
            .callers
            .insert(id.into(), Caller { mark: PrivateMark::default(), own: Some(own.into()), is_served });
        let mut open = self.turn(id).await?;
        open.logins = logins.or(open.logins.take());
        self.save(&mut open).await;
        self.put_to_rest(&mut open).await;
        Ok(())
    }

    async fn turn(self: &Arc<Self>, id: &str) -> Result<OwnedMutexGuard<Open>> {
        loop {
            let open = self.queue(id)?.lock_owned().await;
            if self.has_ended() {
                return Err(shutting_down());
            }
            if !open.closed {
                return Ok(open);
            }
            // Whoever closed it may have been cancelled halfway.
            self.unlist(&open);
        }
    }

    pub async fn enter(self: &Arc<Self>, id: &str) -> Result<TaskGuard> {
        let mut open = self.turn(id).await?;
        if let Err(full) = self.find_place(&mut open).await {
            Box::pin(self.put_to_rest(&mut open)).await;
            return Err(full);
        }
        let mut guard = TaskGuard(open);
        Box::pin(self.claim(&mut guard.0)).await?;
        let open = guard.open();
        if let Some(overrides) = &open.overrides {
            open.task.adopt(overrides).await?;
            open.overrides = None;
        }
        if let Some(logins) = &open.logins {
            let dropped = open.task.load_logins(logins).await?;
            open.logins = None;
            let others = if dropped.len() > 1 { format!(" (and {} more)", dropped.len() - 1) } else { String::new() };
            open.notes.extend(dropped.first().map(|first| format!("not loaded, {first}{others}")));
        }
        Ok(guard)
    }

    async fn find_place(&self, open: &mut Open) -> Result<()> {
        if open.place.is_some() || open.id.is_empty() {
            return Ok(());
        }
        let (ahead, _waiting) = (self.waiting.fetch_add(1, Ordering::Relaxed), Waiting(&self.waiting));
        let RegistryOptions { max_tasks, queue, .. } = self.options;
        let patience = if ahead < MAX_WAITING { queue } else { Duration::ZERO };
        let Ok(place) = timeout(patience, self.places.clone().acquire_owned()).await else {
            self.refusals.fetch_add(1, Ordering::Relaxed);
            let again = queue.max(Duration::from_secs(1));
            let message = format!(
                "not done: {max_tasks} tasks are open, which is the limit, and none ended within {patience:?}. Try again \
                 in {again:?}, end a task that is done (browser_tabs with action end), or have the user raise max_tasks."
            );
            return Err(Error::new(ErrorKind::Limit, message).with_retry_after(again));
        };
        open.place = Some(place.map_err(|_| shutting_down())?);
        Ok(())
    }

    fn queue(self: &Arc<Self>, id: &str) -> Result<Queue> {
        let mut table = self.table();
        if let Some(queue) = table.open.get(id) {
            return Ok(queue.clone());
        }
        if table.ended {
            return Err(shutting_down());
        }
        if id.len() > MAX_ID_BYTES {
            return Err(Error::new(ErrorKind::Argument, "task_id is too long. Use a short name."));
        }
        let mut open = self.new_task(&mut table, id)?;
        let place = table.resting.iter().position(|(resting, _)| resting == id);
        place
            .and_then(|place| table.resting.remove(place))
            .into_iter()
            .for_each(|(_, resting)| resting.wake(&mut open));
        let queue = Queue::new(tokio::sync::Mutex::new(open));
        table.open.insert(id.into(), queue.clone());
        if !self.options.idle.is_zero() {
            tokio::spawn(resting::expire(Arc::downgrade(self), Arc::downgrade(&queue)));
        }
        Ok(queue)
    }

    fn tailored(&self, own: &TaskOptions) -> Result<Tailored> {
        let tailor = self
            .tailor
            .as_ref()
            .ok_or_else(|| Error::new(ErrorKind::Unsupported, "this registry's tasks take no options."));
        tailor?(&self.settings, own)
    }

    fn new_task(&self, table: &mut Table, id: &str) -> Result<Open> {
        let caller = table.callers.entry(caller_of(id).into()).or_default().clone();
        let Tailored { mut settings, connector } = match &caller.own {
            Some(own) => self.tailored(own)?,
            None => Tailored { settings: self.settings.clone(), connector: None },
        };
        settings.private_mark = Some(caller.mark.clone());
        let task = Task::new(connector.clone().unwrap_or_else(|| self.connector.clone()), settings);
        #[cfg(feature = "handover")]
        {
            let Table { open, remotes, .. } = table;
            remotes.retain(|id, _| open.contains_key(id));
            remotes.insert(id.into(), tabhand_core::handover::remote(&task));
        }
        Ok(Open {
            task,
            memory: Memory::default(),
            id: id.into(),
            caller,
            place: None,
            own_connector: connector,
            last_call: Instant::now(),
            logins: self.options.storage_state.clone(),
            overrides: None,
            notes: Vec::new(),
            kept: keeping::Kept::default(),
            used: false,
            closed: false,
        })
    }

    /// Takes a task off the list, unless it is off already. Returns whether it was on it.
    fn unlist(&self, open: &OwnedMutexGuard<Open>) -> bool {
        let mut table = self.table();
        let is_listed = table.open.get(&open.id).is_some_and(|it| Arc::ptr_eq(it, OwnedMutexGuard::mutex(open)));
        is_listed && table.open.remove(&open.id).is_some()
    }

    /// Returns the ids of those that it knew.
    pub async fn close(&self, which: impl Fn(&str) -> bool) -> Vec<String> {
        let chosen: Vec<_> = self.table().open.extract_if(|id, _| which(id)).collect();
        join_all(chosen.iter().map(async |(_, queue)| queue.lock().await.close().await)).await;
        let mut table = self.table();
        let resting = table.resting.iter().map(|(id, _)| id.clone()).filter(|id| which(id));
        let ids = chosen.into_iter().map(|(id, _)| id).chain(resting).collect();
        table.resting.retain(|(id, _)| !which(id));
        table.callers.retain(|caller, _| !which(caller));
        ids
    }

    pub fn has_ended(&self) -> bool {
        self.table().ended
    }

    /// From now on no call begins.
    pub fn stop_taking_calls(&self) {
        self.table().ended = true;
        self.places.close();
    }

    pub async fn shutdown(&self) {
        self.stop_taking_calls();
        let table = std::mem::replace(&mut *self.table(), Table { ended: true, ..Table::default() });
        let mut idle: Vec<_> = table.open.into_values().filter_map(|queue| queue.try_lock_owned().ok()).collect();
        join_all(idle.iter_mut().map(|open| open.close())).await;
    }
}

impl Open {
    async fn close(&mut self) {
        self.closed = true;
        #[cfg(feature = "handover")]
        drop(self.memory.handover.take());
        if let Err(error) = Box::pin(self.task.close()).await {
            tracing::debug!(%error, "a task did not close cleanly");
        }
        if let Some(connector) = self.own_connector.take() {
            connector.shutdown().await;
        }
        self.place = None;
    }
}

impl TaskGuard {
    pub(crate) fn open(&mut self) -> &mut Open {
        &mut self.0
    }

    /// What the agent must be told with this call's reply.
    pub(crate) fn take_note(&mut self) -> Option<String> {
        self.0.used = true;
        Some(std::mem::take(&mut self.0.notes).join("\n")).filter(|note| !note.is_empty())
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
