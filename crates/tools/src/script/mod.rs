//! `browser_script`: runs an agent's code against the tools, and gives one reply for the whole run.

mod functions;
mod report;

use std::time::Duration;

use serde_json::{Value, json};
use tabhand_core::batch::Batch;
use tabhand_core::{Error, ErrorKind, Outcome, Result};
use tabhand_script::{Event, Failure, Limits, Script};
use tokio::time::{Instant, timeout_at};

use crate::registry::Call;
use crate::{Effect, Output};

// Stated in docs/scripts.md.
const LIMITS: Limits = Limits { compute: Duration::from_secs(5), memory: 128 << 20, message: 16 << 20 };
const MAX_TIME: Duration = Duration::from_secs(600);
const MAX_STEPS: usize = 1000;
const MAX_CODE_BYTES: usize = 1 << 20;
const MAX_LOG_BYTES: usize = 1 << 20;

/// What a script has done so far.
#[derive(Default)]
struct Run {
    /// How many calls it has made, with those that only log.
    calls: usize,
    steps: Vec<Step>,
    log: String,
    /// The last reply that shows refs. Its page text is quoted already, so a script may return it as it is.
    last_view: String,
}

/// One call of a tool or a helper.
struct Step {
    call: usize,
    line: Option<u32>,
    /// The function and its first argument, such as `click "e5"`.
    summary: String,
    effect: Effect,
    error: Option<Error>,
}

/// Why a script did not return.
enum Stop {
    Script(Failure),
    TooManySteps,
    TooLong,
}

pub(crate) async fn run(mut call: Call<'_>) -> Result<Output> {
    let code = call.arguments.text("code");
    if code.len() > MAX_CODE_BYTES {
        return Err(Error::new(ErrorKind::Limit, "not done: a script has at most 1 MiB of code. Split it."));
    }
    let names = functions::names(call.tools);
    let mut script = Script::start(code.into(), names, LIMITS).map_err(|error| {
        Error::new(ErrorKind::Limit, format!("not done: the system gives no more threads ({error}). Try again."))
    })?;
    let (batch, mut run) = (Batch::begin(&mut call.open.task), Run::default());
    let ended = timeout_at(Instant::now() + MAX_TIME, run.serve(&mut script, &mut call)).await;
    drop(script);
    let ended = ended.unwrap_or(Err(Stop::TooLong));
    let room = match call.open.task.settings().budget {
        0 => usize::MAX,
        budget => budget / 2,
    };
    match ended {
        Ok(mut value) => {
            mask(&mut value, &call.open.task);
            let reply = batch.end(&mut call.open.task, run.word_return(&value, room)).await?;
            Ok(Output { data: Some(value), ..reply.into() })
        }
        Err(stop) => {
            let (error, lines) = run.word_stop(&stop, call.tools, room);
            let reply = batch.end(&mut call.open.task, lines.clone()).await;
            let text = reply.map_or_else(|late| format!("{}\n{late}", lines.join("\n")), |reply| reply.text);
            let has_acted = matches!(stop, Stop::TooLong) || run.steps.iter().any(Step::has_changed_page);
            let error = error.reworded(call.open.task.mask(&text));
            Err(error.with_outcome(if has_acted { Outcome::PartlyDone } else { Outcome::NotDone }))
        }
    }
}

/// A script can put a secret together from parts that were each harmless.
fn mask(value: &mut Value, task: &tabhand_core::Task) {
    match value {
        Value::String(text) => *text = task.mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, task)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask(field, task)),
        _ => {}
    }
}

impl Step {
    fn has_changed_page(&self) -> bool {
        self.effect != Effect::Reads && self.error.as_ref().is_none_or(|error| error.outcome() != Outcome::NotDone)
    }
}

impl Run {
    async fn serve(&mut self, script: &mut Script, host: &mut Call<'_>) -> Result<Value, Stop> {
        loop {
            let call = match script.next().await {
                Event::End(outcome) => return outcome.map_err(Stop::Script),
                Event::Call(call) => call,
            };
            self.calls += 1;
            if functions::is_log(&call.name) {
                self.add_to_log(&call.arguments);
                _ = call.answer.send(Ok(Value::Null));
                continue;
            }
            if self.steps.len() == MAX_STEPS {
                return Err(Stop::TooManySteps);
            }
            let summary = host.open.task.mask(&report::summary(&call.name, &call.arguments));
            (host.progress)(&format!("step {}: {summary}", self.steps.len() + 1));
            let (effect, outcome) = functions::call(host, &call.name, call.arguments).await;
            let error = outcome.as_ref().err().cloned();
            self.steps.push(Step { call: self.calls, line: call.line, summary, effect, error });
            _ = call.answer.send(outcome.map(|output| self.value_of(output)).map_err(|error| json!(error)));
        }
    }

    fn value_of(&mut self, output: Output) -> Value {
        if !output.reply.refs.is_empty() {
            self.last_view.clone_from(&output.reply.text);
        }
        output.data.unwrap_or(output.reply.text.into())
    }

    fn add_to_log(&mut self, values: &[Value]) {
        let words = values.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into));
        if self.log.len() < MAX_LOG_BYTES {
            self.log += &(words.collect::<Vec<_>>().join(" ") + "\n");
        }
    }
}
