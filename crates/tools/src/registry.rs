//! Turns a tool's name and arguments into a call on the right task.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tabhand_backend::Connector;
use tabhand_core::{Result, Settings, StorageState, Task};
use tracing::Instrument;

use crate::arguments::Arguments;
use crate::report::{Report, Reporter};
use crate::tasks::{Open, Tasks};
use crate::vision::Vision;
use crate::worker::Workers;
use crate::{Output, TaskGuard, Tool, Toolset, VisionModel};

/// Separates a caller's task from the `task_id` that a model gave within it.
const WITHIN: char = '\u{1f}';

/// How a [`Registry`] treats its tasks.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RegistryOptions {
    /// The most tasks open at once, besides the default one.
    pub max_tasks: usize,
    /// A task with no call for this long gives its browser back, and keeps only its logins, fixed responses and
    /// emulation. Zero means never.
    pub idle: Duration,
    /// The logins that every new task starts with.
    pub storage_state: Option<StorageState>,
    /// The model that answers `browser_vision`. With none, the caller gets the image.
    pub vision_model: Option<VisionModel>,
    /// Whether the view of a page that is mostly canvas or map comes with a screenshot.
    pub auto_screenshot: bool,
    /// Where screenshots are kept. Unset, the latest are in a temporary folder until the registry ends.
    pub screenshot_dir: Option<PathBuf>,
    /// The tools that may be called.
    pub tools: Toolset,
    /// Where people take a task over, or watch it.
    #[cfg(feature = "handover")]
    pub handover: crate::HandoverOptions,
    /// Where every call is kept.
    #[cfg(feature = "journal")]
    pub journal: Option<crate::JournalOptions>,
}

impl Default for RegistryOptions {
    fn default() -> Self {
        Self {
            max_tasks: 64,
            idle: Duration::from_secs(15 * 60),
            storage_state: None,
            vision_model: None,
            auto_screenshot: false,
            screenshot_dir: None,
            tools: Toolset::default(),
            #[cfg(feature = "handover")]
            handover: crate::HandoverOptions::default(),
            #[cfg(feature = "journal")]
            journal: None,
        }
    }
}

/// The tools, and the tasks that they work on. Clones share both.
///
/// Calls on one task run one at a time, in the order in which they were first polled. Tasks never wait for each other:
/// each call works on a thread of its own. Dropping a call's future cancels it.
#[derive(Clone)]
pub struct Registry {
    tasks: Arc<Tasks>,
    vision: Arc<Vision>,
    workers: Arc<Workers>,
    reporter: Arc<Reporter>,
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Registry").field("tools", self.tools()).finish_non_exhaustive()
    }
}

/// What a tool's body works with.
pub(crate) struct Call<'a> {
    pub tool: &'a Tool,
    pub tools: &'a Toolset,
    pub open: &'a mut Open,
    pub arguments: &'a Arguments,
    pub vision: &'a Vision,
    #[cfg_attr(not(feature = "script"), expect(dead_code, reason = "only scripts report their steps"))]
    pub progress: &'a (dyn Fn(&str) + Send + Sync),
}

impl Call<'_> {
    pub async fn run(self) -> Result<Output> {
        let Self { tool, open, arguments, .. } = self;
        #[cfg(feature = "handover")]
        if let Some(result) = crate::handover::intercept(&mut Call { open: &mut *open, ..self }).await {
            open.framing.after(tool, arguments, "about:blank");
            return result;
        }
        arguments.texts().for_each(|text| tabhand_core::inspect::spare(&open.task, text));
        let result = (tool.run)(Call { open: &mut *open, ..self }).await;
        open.framing.after(tool, arguments, result.as_ref().map_or("", |output| &output.reply.url));
        result
    }
}

impl Registry {
    /// A registry whose tasks get their browser from this connector, each at its first call.
    pub fn new(connector: Arc<dyn Connector>, mut settings: Settings, options: RegistryOptions) -> Self {
        settings.guard_uploads(options.screenshot_dir.clone());
        let vision = Arc::new(Vision::new(&options));
        let reporter = Arc::new(Reporter::new(Task::new(connector.clone(), settings.clone()), &options));
        Self { vision, reporter, tasks: Arc::new(Tasks::new(connector, settings, options)), workers: Arc::default() }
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
    pub async fn dispatch_with_progress(
        &self,
        name: &str,
        arguments: Value,
        task_id: &str,
        progress: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Output> {
        let tool = self.tools().named(name);
        let known_name = tool.as_ref().map_or("unknown", |tool| tool.name);
        let checked = tool.and_then(|tool| Arguments::check(tool, arguments.clone()));
        let given = checked.as_ref().map_or(arguments["task_id"].as_str().unwrap_or_default(), |it| it.text("task_id"));
        let key = key(task_id, given);
        let report = self.reporter.begin(shown(&key), known_name, &arguments);
        // The turn is taken here, so that calls keep their order.
        let entered = async { Ok((checked?, self.tasks.enter(&key).await?)) }.await;
        let (arguments, guard) = match entered {
            Ok(entered) => entered,
            Err(error) => return Err(report.refuse(error)),
        };
        let (registry, span) = (self.clone(), report.span.clone());
        let work = async move { registry.call(known_name, &arguments, guard, &progress, report).await };
        self.workers.run(work.instrument(span)).await
    }

    async fn call(
        &self,
        name: &str,
        arguments: &Arguments,
        mut guard: TaskGuard,
        progress: &(dyn Fn(&str) + Send + Sync),
        report: Report,
    ) -> Result<Output> {
        let (tools, open) = (self.tools(), guard.open());
        let tool = tools.named(name)?;
        let result = Call { tool, tools, open, arguments, vision: &self.vision, progress }.run().await;
        let result = with_note(result, guard.take_note(), arguments);
        let unkept = report.finish(&result, guard.open()).await;
        with_note(result, unkept, arguments)
    }

    /// A link at which a person sees every task as it runs, and can do nothing. It works for 12 hours.
    #[cfg(feature = "handover")]
    pub async fn watch(&self) -> Result<String> {
        let tasks = Arc::downgrade(&self.tasks);
        let list =
            move || tasks.upgrade().iter().flat_map(|it| it.remotes()).map(|(id, it)| (shown(&id), it)).collect();
        self.tasks.desk.watch(Box::new(list)).await
    }

    /// Counts and times of calls, and the open tasks, in the text format that Prometheus reads.
    #[cfg(feature = "metrics")]
    pub fn metrics(&self) -> String {
        self.reporter.metrics.text(self.tasks.count())
    }

    /// Waits for a turn on the task that [`dispatch`](Self::dispatch) uses for this id, to call it directly.
    ///
    /// Like a tool's call, it is refused while a person has the task.
    pub async fn task(&self, task_id: &str) -> Result<TaskGuard> {
        self.tasks.enter_directly(&key(task_id, "")).await
    }

    /// Whether this task is open, or idle with its logins kept.
    pub fn has_task(&self, task_id: &str) -> bool {
        self.tasks.knows(&key(task_id, ""))
    }

    /// How long a task may be idle before it gives its browser back. Zero means for ever.
    pub fn idle_limit(&self) -> Duration {
        self.tasks.options.idle
    }

    /// Ends a task and those within it, once their calls are done, and forgets their logins.
    pub async fn close_task(&self, task_id: &str) {
        let closed = key(task_id, "");
        self.tasks
            .close(|id| id.strip_prefix(&closed).is_some_and(|rest| rest.is_empty() || rest.starts_with(WITHIN)))
            .await;
        #[cfg(feature = "journal")]
        if let Some(journal) = &self.reporter.journal {
            let closed = shown(&closed);
            journal
                .end_runs(|id| id.strip_prefix(&closed).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')));
        }
    }

    /// Ends every task that is not in a call, and refuses calls from now on.
    pub async fn shutdown(&self) {
        self.tasks.shutdown().await;
        self.vision.forget_screenshots();
    }

    /// Like [`shutdown`](Self::shutdown), but first ends the calls in progress with an error that says so.
    pub async fn abort(&self) {
        self.workers.abort().await;
        self.shutdown().await;
    }
}

fn with_note(result: Result<Output>, note: Option<String>, arguments: &Arguments) -> Result<Output> {
    let Some(note) = note else { return result };
    let mut output = result.map_err(|error| error.with_prefix(&format!("{note}\n")))?;
    if arguments.text("format") != "json" {
        output.reply.text.insert_str(0, &format!("{note}\n"));
    }
    output.reply.notes.push(note);
    Ok(output)
}

/// A key as logs show it: the caller's task, and after a slash the one that a model named within it.
fn shown(key: &str) -> String {
    crate::lists::cut(key.replace(WITHIN, "/").trim_start_matches('/'), 200)
}

fn key(caller: &str, given: &str) -> String {
    let plain = |id: &str| if id == "default" { String::new() } else { id.escape_debug().to_string() };
    match (plain(caller), plain(given.trim())) {
        (caller, given) if given.is_empty() => caller,
        (caller, given) => format!("{caller}{WITHIN}{given}"),
    }
}
