//! Tells of each call once it has ended, however it ended: in the log, the metrics and the journal.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use tabhand_core::handover::{self, LatestCall};
use tabhand_core::{Error, Result, Task};

use crate::command::Ended;
use crate::memory::Memory;
use crate::{Output, RegistryOptions};

/// Hides what only the caller knows to be private, such as the values of a flow's variables.
pub(crate) type Veil = Arc<dyn Fn(&str) -> String + Send + Sync>;

/// What all calls of a registry report to.
pub(crate) struct Reporter {
    /// A task that is never opened, to mask the calls that reached none.
    mask: std::sync::Mutex<Option<Task>>,
    #[cfg(feature = "journal")]
    pub journal: Option<crate::journal::Keeper>,
    #[cfg(feature = "metrics")]
    pub metrics: crate::metrics::Metrics,
}

/// A call under way. If it is dropped before it is finished, it was cancelled.
pub(crate) struct Report {
    reporter: Arc<Reporter>,
    task: String,
    /// `unknown` for a name that is no tool's, so that a model cannot grow the metrics.
    tool: &'static str,
    arguments: Value,
    veil: Option<Veil>,
    began: Instant,
    is_finished: bool,
    pub span: tracing::Span,
}

impl Reporter {
    pub fn new(mask: Option<Task>, _options: &RegistryOptions) -> Self {
        Self {
            mask: mask.into(),
            #[cfg(feature = "journal")]
            journal: _options.journal.as_ref().map(crate::journal::Keeper::new),
            #[cfg(feature = "metrics")]
            metrics: _options.metrics.clone(),
        }
    }

    fn masked(&self, text: &str, mask: fn(&Task, &str) -> String) -> String {
        let task = self.mask.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        task.as_ref().map_or_else(|| text.into(), |task| mask(task, text))
    }

    pub fn begin(self: &Arc<Self>, task: String, tool: &'static str, arguments: &Value, veil: Option<Veil>) -> Report {
        let span = tracing::info_span!("call", task = self.masked(&task, Task::mask), tool);
        #[cfg(feature = "journal")]
        let is_kept = self.journal.is_some();
        #[cfg(not(feature = "journal"))]
        let is_kept = false;
        let from_text = || serde_json::from_str(arguments.as_str()?).ok();
        let arguments = if is_kept { from_text().unwrap_or_else(|| arguments.clone()) } else { Value::Null };
        Report { reporter: self.clone(), task, tool, arguments, veil, began: Instant::now(), is_finished: false, span }
    }
}

impl Report {
    /// Writes the log and the metrics. They hold no argument, since one may be a password.
    fn end(&mut self, reply: String, error: Option<String>) -> (Ended<'_>, &Reporter) {
        self.is_finished = true;
        let reply = veiled(self.veil.as_ref(), reply);
        let (took, outcome) = (self.began.elapsed(), error.as_deref().unwrap_or("ok"));
        let first_line = || self.reporter.masked(reply.lines().next().unwrap_or_default(), Task::mask);
        let millis = took.as_millis() as u64;
        tracing::info!(parent: &self.span, outcome, millis, "{}", crate::text::cut(&first_line(), 200));
        #[cfg(feature = "metrics")]
        self.reporter.metrics.count(self.tool, outcome, took);
        (Ended { task: &self.task, tool: self.tool, arguments: &self.arguments, took, reply, error }, &self.reporter)
    }

    fn end_without_task(&mut self, reply: String, error: Option<String>) {
        let _veil = self.veil.clone();
        let (_ended, _reporter) = self.end(reply, error);
        #[cfg(feature = "journal")]
        if let Some(journal) = &_reporter.journal {
            let conceal = |text: &str| veiled(_veil.as_ref(), _reporter.masked(text, tabhand_core::inspect::conceal));
            let entry = crate::journal::Keeper::entry(&_ended, &conceal);
            journal.keep(_ended.task, entry, None);
        }
    }

    /// For a call that reached no task.
    pub fn refuse(mut self, error: Error) -> Error {
        self.end_without_task(error.to_string(), Some(kind_of(&error)));
        error
    }

    /// For a call that has left no task.
    pub fn finish_without_task(mut self, result: Result<Output>) -> Result<Output> {
        self.end_without_task(
            result.as_ref().map_or_else(ToString::to_string, ToString::to_string),
            result.as_ref().err().map(kind_of),
        );
        result
    }

    /// Returns what the agent must be told beside the reply.
    pub async fn finish(mut self, result: &Result<Output>, task: &mut Task, _memory: &mut Memory) -> Option<String> {
        let reply = result.as_ref().map_or_else(ToString::to_string, ToString::to_string);
        let (tool, _veil) = (self.tool, self.veil.clone());
        let (ended, _reporter) = self.end(reply, result.as_ref().err().map(kind_of));
        let line = crate::text::cut(ended.reply.lines().next().unwrap_or_default(), 1000);
        handover::remote(task).note_call(LatestCall { tool, outcome: Some((result.is_ok(), line)) });
        #[cfg(feature = "journal")]
        if let Some(journal) = &_reporter.journal {
            return journal.keep_call(&ended, task, _memory, &|text| veiled(_veil.as_ref(), text)).await;
        }
        None
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        if !self.is_finished {
            self.end_without_task("the call was cancelled, done or not".into(), Some("cancelled".into()));
        }
    }
}

fn veiled(veil: Option<&Veil>, text: String) -> String {
    veil.map(|veil| veil(&text)).unwrap_or(text)
}

fn kind_of(error: &Error) -> String {
    serde_json::json!(error.kind()).as_str().unwrap_or_default().into()
}
