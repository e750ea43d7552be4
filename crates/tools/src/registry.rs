//! Gives each command its turn on the right task.

use std::fmt;
use std::sync::Arc;
#[cfg(any(feature = "metrics", feature = "handover"))]
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::Value;
use tabhand_backend::Connector;
use tabhand_core::{Approver, Error, ErrorKind, Result, Settings, Task, inspect};
use tracing::Instrument;

use crate::dispatcher::{Work, with_note};
use crate::tasks::{Open, Tasks, WITHIN};
use crate::tool::Caller;
use crate::worker::Workers;
use crate::{Command, Dispatcher, Output, RegistryOptions, Tailor, TaskGuard, TaskOptions, Toolset};

/// The tools, and the tasks that they work on. Clones share both.
///
/// Calls on one task run one at a time, in the order in which they were first polled. Tasks never wait for each other:
/// each call works on a thread of its own. Dropping a call's future cancels it.
#[derive(Clone)]
pub struct Registry {
    tasks: Arc<Tasks>,
    workers: Arc<Workers>,
    dispatcher: Dispatcher,
    approver: Option<Approver>,
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Registry").field("tools", self.tools()).finish_non_exhaustive()
    }
}

impl Registry {
    /// A registry whose tasks get their browser from this connector, each at its first call.
    #[doc(hidden)]
    pub fn new(
        connector: Arc<dyn Connector>,
        mut settings: Settings,
        options: RegistryOptions,
        tailor: Option<Tailor>,
    ) -> Self {
        settings.guard_uploads(options.screenshot_dir.clone());
        #[cfg(feature = "job")]
        {
            settings.keeps_trail =
                options.jobs.as_ref().is_some_and(|jobs| !jobs.is_read_only) && options.tools.named("job").is_ok();
        }
        let dispatcher = Dispatcher::new(Some(Task::new(connector.clone(), settings.clone())), &options);
        Self {
            dispatcher,
            tasks: Arc::new(Tasks::new(connector, settings, options, tailor)),
            workers: Arc::default(),
            approver: None,
        }
    }

    /// The same tools and tasks. A task that is called through it puts its questions about writes to this person.
    #[must_use]
    pub fn asking(&self, approver: Approver) -> Self {
        Self { approver: Some(approver), ..self.clone() }
    }

    async fn enter(&self, key: &str) -> Result<TaskGuard> {
        let task = self.tasks.enter(key).await?;
        self.approver.iter().for_each(|approver| inspect::guard(&task).ask_through(approver.clone()));
        Ok(task)
    }

    /// The tools that it offers.
    pub fn tools(&self) -> &Toolset {
        &self.tasks.options.tools
    }

    /// Runs a tool. Give the model the text of the output, or of the error: either way the task goes on.
    ///
    /// `arguments` is an object, or a string of JSON. `task_id` names the caller's task, and `""` is the default one. A
    /// `task_id` among the arguments names a task within it, so a model never reaches another caller's task.
    pub async fn dispatch(&self, name: &str, arguments: Value, task_id: &str) -> Result<Output> {
        self.dispatch_with_progress(name, arguments, task_id, |_| {}).await
    }

    /// Like [`dispatch`](Self::dispatch). A script tells `progress` each step as it begins, such as `step 3: click "e5"`.
    #[doc(hidden)]
    pub async fn dispatch_with_progress(
        &self,
        name: &str,
        arguments: Value,
        task_id: &str,
        progress: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Output> {
        self.send(Command::new(name, arguments), Caller::Model, task_id, progress).await
    }

    /// Runs a command that your program chose: a tool, or one of [those that no model has](Command).
    ///
    /// Never pass it a name that a model gave. That is what [`dispatch`](Self::dispatch) is for.
    pub async fn run(&self, command: Command, task_id: &str) -> Result<Output> {
        self.send(command, Caller::Program, task_id, |_| {}).await
    }

    async fn send(
        &self,
        command: Command,
        caller: Caller,
        task_id: &str,
        progress: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Output> {
        let (name, checked) = self.dispatcher.check(&command, caller);
        let unchecked = command.arguments["task_id"].as_str().unwrap_or_default();
        let key = key(task_id, checked.as_ref().map_or(unchecked, |it| it.text("task_id")));
        let report = self.dispatcher.shared.reporter.begin(shown(&key), name, &command.arguments, None);
        if name == "browser_tabs" && checked.as_ref().is_ok_and(|it| it.text("action") == "end") {
            let ended = Box::pin(self.tasks.start_afresh(&key)).await;
            return report.finish_without_task(
                ended.map(|()| Output::text("ended the task: its tabs are closed, and its logins forgotten")),
            );
        }
        // The turn is taken here, so that calls keep their order.
        let entered = async {
            let arguments = checked?;
            // An empty file must not replace a good one.
            if caller == Caller::Program && name.starts_with("save_") && !self.tasks.knows(&key) {
                return Err(Error::new(ErrorKind::Argument, crate::commands::NOTHING_TO_SAVE));
            }
            Ok((arguments, self.enter(&key).await?))
        };
        let (arguments, mut guard) = match entered.await {
            Ok(entered) => entered,
            Err(error) => return Err(report.refuse(error)),
        };
        let (dispatcher, tasks, span) = (self.dispatcher.clone(), self.tasks.clone(), report.span.clone());
        let work = async move {
            let (arguments, note, Open { task, memory, .. }) = (Arc::new(arguments), guard.take_note(), guard.open());
            let work = Work { name, arguments: arguments.clone(), caller, report, note };
            let result = dispatcher.run(work, task, memory, &progress).await;
            // Before the reply, so that a login that was told is never lost.
            with_note(result, tasks.save(guard.open()).await, &arguments)
        };
        self.workers.run(work.instrument(span)).await
    }

    /// What holds a flow or a suite to this registry's tools, and keeps its steps in the journal under this name.
    pub fn dispatcher(&self, task_id: &str) -> Dispatcher {
        self.dispatcher.named(&shown(&key(task_id, "")))
    }

    /// A link at which a person sees every task as it runs, and answers its questions about writes. It works for 12 hours.
    #[cfg(feature = "handover")]
    pub async fn watch(&self) -> Result<String> {
        let tasks = Arc::downgrade(&self.tasks);
        let list =
            move || tasks.upgrade().iter().flat_map(|it| it.remotes()).map(|(id, it)| (shown(&id), it)).collect();
        let link = self.dispatcher.shared.desk.watch(Box::new(list)).await?;
        self.tasks.settings.is_watched.store(true, Ordering::Relaxed);
        Ok(link)
    }

    /// Counts and times of calls, and the open tasks, in the text format that Prometheus reads.
    #[cfg(feature = "metrics")]
    pub fn metrics(&self) -> String {
        self.note_load(None);
        self.dispatcher.shared.reporter.metrics.text()
    }

    /// Brings the gauges up to date, with the memory of its browsers if that is known.
    #[cfg(feature = "metrics")]
    #[doc(hidden)]
    pub fn note_load(&self, browser_bytes: Option<u64>) {
        let ((open, waiting), refusals) = (self.tasks.counts(), self.tasks.refusals.swap(0, Ordering::Relaxed));
        self.dispatcher.shared.reporter.metrics.note(crate::metrics::Load { open, waiting, browser_bytes }, refusals);
    }

    /// Gives a task that has had no call settings, secrets and a login of its own. They hold until it is closed, and
    /// all but the login hold for the tasks within it too.
    pub async fn open_task(&self, task_id: &str, options: TaskOptions) -> Result<()> {
        self.tasks.define(&key(task_id, ""), options, false).await
    }

    /// The same for an id that a server has made up, and will ask [`find_task`](Self::find_task) about before each call.
    #[doc(hidden)]
    pub async fn open_served_task(&self, task_id: &str, options: TaskOptions) -> Result<()> {
        self.tasks.define(&key(task_id, ""), options, true).await
    }

    /// From now on, tasks are saved in this store, and taken over from it.
    #[doc(hidden)]
    pub fn keep_in(&self, store: tabhand_store::Store) {
        _ = self.tasks.store.set(store);
    }

    /// Whether there is such a task. One that the store has, and no living process, is taken over.
    #[doc(hidden)]
    pub async fn find_task(&self, task_id: &str) -> Result<bool> {
        let key = key(task_id, "");
        let Some(store) = self.tasks.store.get().filter(|_| !self.tasks.knows(&key)) else {
            return Ok(self.tasks.knows(&key));
        };
        let is_stored = store.has(&key).await.map_err(|why| {
            let message =
                format!("not done: this server does not have the task, and cannot look for it now: {why}. Try again.");
            Error::new(ErrorKind::Browser, message).with_retry_after(Duration::from_secs(1))
        })?;
        Ok(is_stored && Box::pin(self.tasks.fetch(&key)).await?)
    }

    /// Where its calls are counted.
    #[cfg(feature = "metrics")]
    #[doc(hidden)]
    pub fn counts(&self) -> &crate::Metrics {
        &self.tasks.options.metrics
    }

    /// Whether a new task would get a place at once.
    #[doc(hidden)]
    pub fn has_room(&self) -> bool {
        self.tasks.has_room()
    }

    /// A task that is open and that no person has. Nothing starts.
    pub(crate) async fn peek(&self, task_id: &str) -> Option<tokio::sync::OwnedMutexGuard<crate::tasks::Open>> {
        let open = self.tasks.peek(&key(task_id, "")).await;
        #[cfg(feature = "handover")]
        let open = open.filter(|open| open.memory.handover.is_none());
        open
    }

    pub(crate) async fn tabs(&self, task_id: &str) -> Vec<Value> {
        self.peek(task_id).await.map(|open| inspect::tabs(&open.task)).unwrap_or_default()
    }

    /// Waits for a turn on the task that [`dispatch`](Self::dispatch) uses for this id, to call it directly.
    ///
    /// Like a tool's call, it is refused while a person has the task.
    pub async fn task(&self, task_id: &str) -> Result<TaskGuard> {
        let mut guard = self.enter(&key(task_id, "")).await?;
        let open = guard.open();
        #[cfg(feature = "handover")]
        crate::handover::admit(&mut open.task, &mut open.memory).await?;
        open.memory.framing.after(true, "");
        Ok(guard)
    }

    /// Whether this task is open, or idle with its logins kept.
    #[doc(hidden)]
    pub fn has_task(&self, task_id: &str) -> bool {
        self.tasks.knows(&key(task_id, ""))
    }

    /// How long a task may be idle before it gives its browser back. Zero means for ever.
    #[doc(hidden)]
    pub fn idle_limit(&self) -> Duration {
        self.tasks.options.idle
    }

    /// Ends a task and those within it, once their calls are done, and forgets their logins.
    pub async fn close_task(&self, task_id: &str) {
        let closed = key(task_id, "");
        // A session that ends only because its server does must leave its tasks to the next.
        if self.tasks.has_ended() {
            return;
        }
        let is_within =
            |id: &str| id.strip_prefix(&closed).is_some_and(|rest| rest.is_empty() || rest.starts_with(WITHIN));
        for id in self.tasks.close(is_within).await {
            if let Some(store) = self.tasks.store.get()
                && let Err(why) = store.forget(&id).await
            {
                tracing::warn!("an ended task stays in state.store until it expires: {why}");
            }
        }
        #[cfg(feature = "journal")]
        if let Some(journal) = &self.dispatcher.shared.reporter.journal {
            let closed = shown(&closed);
            journal
                .end_runs(|id| id.strip_prefix(&closed).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')));
        }
    }

    /// Ends every task that is not in a call, and refuses calls from now on.
    pub async fn shutdown(&self) {
        self.tasks.shutdown().await;
        self.dispatcher.shared.vision.forget_screenshots();
    }

    /// Begins no more calls, gives those in progress this long, and saves every task for another process to take.
    #[doc(hidden)]
    pub async fn drain(&self, time: Duration) {
        self.tasks.stop_taking_calls();
        let mut released = std::pin::pin!(self.tasks.release_all());
        if tokio::time::timeout(time, &mut released).await.is_err() {
            tokio::join!(self.workers.abort(), released);
        }
    }

    /// Like [`shutdown`](Self::shutdown), but first ends the calls in progress with an error that says so.
    #[doc(hidden)]
    pub async fn abort(&self) {
        self.workers.abort().await;
        self.shutdown().await;
    }
}

/// A key as logs show it: the caller's task, and after a slash the one that a model named within it.
fn shown(key: &str) -> String {
    crate::text::cut(key.replace(WITHIN, "/").trim_start_matches('/'), 200)
}

fn key(caller: &str, given: &str) -> String {
    let plain = |id: &str| if id == "default" { String::new() } else { id.escape_debug().to_string() };
    match (plain(caller), plain(given.trim())) {
        (caller, given) if given.is_empty() => caller,
        (caller, given) => format!("{caller}{WITHIN}{given}"),
    }
}
