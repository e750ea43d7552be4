//! The one way in. Whoever wrote a command, it is checked against the setting `tools`, refused while a person has the
//! task, run, and told to the log, the metrics and the journal here.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use tabhand_core::handover::{self, LatestCall};
use tabhand_core::{Error, Result, Task};
use tracing::Instrument;

use crate::memory::Memory;
use crate::report::{Report, Reporter, Veil};
use crate::tool::{Call, Caller};
use crate::vision::Vision;
use crate::{Arguments, Command, Output, RegistryOptions, Tool, Toolset};

/// Runs the steps of flows and suites. [`Registry::dispatcher`](crate::Registry::dispatcher) gives one with that
/// registry's tools and journal. The default allows every step, and keeps no journal.
#[derive(Clone)]
pub struct Dispatcher {
    pub(crate) shared: Arc<Shared>,
    /// What the journal calls a task that is not the registry's.
    name: String,
    /// Whether its steps are a part of one call, which is reported as a whole.
    is_within_call: bool,
}

pub(crate) struct Shared {
    #[cfg(feature = "job")]
    pub jobs: Option<crate::JobOptions>,
    tools: Toolset,
    pub vision: Vision,
    pub reporter: Arc<Reporter>,
    #[cfg(feature = "handover")]
    pub desk: crate::desk::Desk,
}

/// A command that has passed its check.
pub(crate) struct Work {
    pub name: &'static str,
    pub arguments: Arc<Arguments>,
    pub caller: Caller,
    pub report: Report,
    /// What the caller must be told with the reply.
    pub note: Option<String>,
}

impl Default for Dispatcher {
    fn default() -> Self {
        Self::new(None, &RegistryOptions::default())
    }
}

impl fmt::Debug for Dispatcher {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Dispatcher").field("tools", &self.shared.tools).finish_non_exhaustive()
    }
}

impl Dispatcher {
    /// `blank` is a task that is never opened, and has the settings of all.
    pub(crate) fn new(blank: Option<Task>, options: &RegistryOptions) -> Self {
        let shared = Shared {
            #[cfg(feature = "job")]
            jobs: options.jobs.clone(),
            tools: options.tools.clone(),
            vision: Vision::new(options.vision_model.clone(), options.auto_screenshot, options.screenshot_dir.clone()),
            #[cfg(feature = "handover")]
            desk: crate::desk::Desk::new(
                options.handover.clone(),
                blank.as_ref().map(|task| task.settings().policy.doors().clone()).unwrap_or_default(),
            ),
            reporter: Arc::new(Reporter::new(blank, options)),
        };
        Self { shared: Arc::new(shared), name: String::new(), is_within_call: false }
    }

    fn tool(&self, name: &str, caller: Caller) -> Result<&Tool> {
        if caller == Caller::Model { self.shared.tools.named(name) } else { self.shared.tools.command(name) }
    }

    /// Also returns the name under which the command is reported.
    pub(crate) fn check(&self, command: &Command, caller: Caller) -> (&'static str, Result<Arguments>) {
        match self.tool(&command.name, caller) {
            Ok(tool) => (tool.name, tool.check(command.arguments.clone(), caller)),
            Err(error) => ("unknown", Err(error)),
        }
    }

    pub(crate) async fn run(
        &self,
        Work { name, arguments, caller, report, note }: Work,
        task: &mut Task,
        memory: &mut Memory,
        progress: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Output> {
        #[cfg(feature = "journal")]
        if self.shared.reporter.journal.is_some() {
            tabhand_core::inspect::take_trace(task);
        }
        handover::remote(task).note_call(LatestCall { tool: name, outcome: None });
        let result = self.call(self.tool(name, caller)?, &arguments, caller, task, memory, progress).await;
        let result = with_note(result.map(|output| with_data(output, name, &arguments, task)), note, &arguments);
        let unkept = report.finish(&result, task, memory).await;
        with_note(result, unkept, &arguments)
    }

    async fn call(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        caller: Caller,
        task: &mut Task,
        memory: &mut Memory,
        progress: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Output> {
        let offered: Vec<_> = self.shared.tools.iter().collect();
        let call = Call {
            tool,
            arguments,
            caller,
            task,
            memory,
            #[cfg(feature = "job")]
            jobs: self,
            vision: &self.shared.vision,
            #[cfg(feature = "handover")]
            desk: &self.shared.desk,
            offered: &offered,
            progress,
        };
        #[cfg(feature = "handover")]
        return crate::handover::unless_a_person_has_it(call).await;
        #[cfg(not(feature = "handover"))]
        call.run().await
    }

    /// The same, for a task that the journal calls by this name.
    #[doc(hidden)]
    #[must_use]
    pub fn named(&self, name: &str) -> Self {
        Self { shared: self.shared.clone(), name: name.into(), is_within_call: false }
    }

    /// The same, for the steps of a job.
    #[cfg(feature = "job")]
    pub(crate) fn within_call(&self) -> Self {
        Self { is_within_call: true, ..self.clone() }
    }

    /// Whether the setting `tools` allows a command.
    #[doc(hidden)]
    pub fn allows(&self, name: &str) -> Result<()> {
        self.tool(name, Caller::Flow).map(drop)
    }

    /// Takes a task for a run of steps. `veil` hides private values from the log and the journal.
    #[doc(hidden)]
    pub fn drive<'a>(&'a self, task: &'a mut Task, veil: Option<Veil>) -> Driver<'a> {
        #[cfg_attr(not(feature = "journal"), expect(unused_mut, reason = "only the journal changes it"))]
        let mut memory = Memory::default();
        // What the page did before is no part of the first step.
        #[cfg(feature = "journal")]
        if self.shared.reporter.journal.is_some() {
            tabhand_core::inspect::activity(task, &mut memory.journaled);
        }
        Driver { task, dispatcher: self, memory, veil }
    }
}

/// A task that a flow or a suite has to itself.
pub struct Driver<'a> {
    /// For looking. Whatever acts is a command.
    pub task: &'a mut Task,
    dispatcher: &'a Dispatcher,
    memory: Memory,
    veil: Option<Veil>,
}

impl Driver<'_> {
    fn begin(&self, name: &'static str, arguments: &Value) -> Report {
        self.dispatcher.shared.reporter.begin(self.dispatcher.name.clone(), name, arguments, self.veil.clone())
    }

    /// Runs one step.
    pub async fn run(&mut self, command: Command) -> Result<Output> {
        let (name, checked) = self.dispatcher.check(&command, Caller::Flow);
        if self.dispatcher.is_within_call {
            let (arguments, tool) = (checked?, self.dispatcher.tool(name, Caller::Flow)?);
            return self.dispatcher.call(tool, &arguments, Caller::Flow, self.task, &mut self.memory, &|_| {}).await;
        }
        let report = self.begin(name, &command.arguments);
        let arguments = match checked {
            Ok(arguments) => arguments,
            Err(error) => return Err(report.refuse(error)),
        };
        let span = report.span.clone();
        let work = Work { name, arguments: arguments.into(), caller: Caller::Flow, report, note: None };
        self.dispatcher.run(work, self.task, &mut self.memory, &|_| {}).instrument(span).await
    }

    /// Reports why a flow stopped, which may be no command's fault: an element that is not found is never sent one.
    pub async fn stopped(&mut self, error: Error) -> Error {
        if self.dispatcher.is_within_call {
            return error;
        }
        let failure = Err(error.clone());
        self.begin("flow", &serde_json::json!({})).finish(&failure, self.task, &mut self.memory).await;
        error
    }
}

/// For programs. In a script these tools give their text.
fn with_data(mut output: Output, tool: &str, arguments: &Arguments, task: &Task) -> Output {
    match tool {
        "browser_tabs" => output.data = Some(tabhand_core::inspect::tabs(task).into()),
        "browser_snapshot" if arguments.text("format") == "json" => {
            output.data = serde_json::from_str(&output.reply.text).ok()
        }
        _ => {}
    }
    output
}

pub(crate) fn with_note(result: Result<Output>, note: Option<String>, arguments: &Arguments) -> Result<Output> {
    let Some(note) = note else { return result };
    let mut output = result.map_err(|error| error.with_prefix(&format!("{note}\n")))?;
    if arguments.text("format") != "json" {
        output.reply.text.insert_str(0, &format!("{note}\n"));
    }
    output.reply.notes.push(note);
    Ok(output)
}
