//! `browser_script`: runs an agent's code against the tools, and gives one reply for the whole run.

mod functions;
mod host;
mod log;
mod report;
mod tables;

use std::time::Duration;

use serde_json::{Value, json};
use tabhand_core::batch::{self, Batch};
use tabhand_core::{Error, ErrorKind, Outcome, Result, Table, Task};
use tabhand_script::{Event, Failure, Limits, Returned, Script};
use tokio::time::{Instant, timeout_at};

use crate::tool::Call;
use crate::{Effect, Output};

// Stated in docs/scripts.md.
const LIMITS: Limits = Limits { compute: Duration::from_secs(5), memory: 128 << 20, message: 16 << 20 };
const MAX_TIME: Duration = Duration::from_secs(600);
const MAX_STEPS: usize = 1000;
const MAX_QUESTIONS: usize = 10_000;
const MAX_CODE_BYTES: usize = 1 << 20;

/// What a script has done so far.
#[derive(Default)]
struct Run {
    /// How many calls it has made, with those that only log.
    calls: usize,
    steps: Vec<Step>,
    /// The calls that only asked about the page. They are no steps, but one that fails is told like one.
    questions: usize,
    log: log::Log,
    /// Whether the work of the last step may still go on.
    is_busy: bool,
    /// What outlasted the wait for that work.
    still_busy: Vec<String>,
    tables: tables::Tally,
}

/// One call of a tool or a helper.
struct Step {
    call: usize,
    line: Option<u32>,
    /// The function and its first argument, such as `click "e5"`.
    summary: String,
    effect: Effect,
    error: Option<Error>,
    is_question: bool,
    changed_nothing: bool,
}

/// Why a script did not return.
enum Stop {
    Script(Failure),
    TooManySteps,
    TooLong,
    /// It has returned, and has read only this much of a table.
    ShortTable(String),
    /// The work of the last step did not end, or failed, and another step was to follow.
    Unfinished(Error),
}

pub(crate) async fn run(mut call: Call<'_>) -> Result<Output> {
    let code = call.arguments.text("code");
    run_code(&mut call, code, None).await
}

/// A job's script has the only origins that it may run on.
pub(crate) async fn run_code(call: &mut Call<'_>, code: &str, sites: Option<&[String]>) -> Result<Output> {
    if code.len() > MAX_CODE_BYTES {
        return Err(Error::new(ErrorKind::Limit, "not done: a script has at most 1 MiB of code. Split it."));
    }
    let names = functions::names(call.offered);
    let mut script = Script::start(code.into(), names, LIMITS).map_err(|error| {
        Error::new(ErrorKind::Limit, format!("not done: the script cannot start: {error}. Use single calls."))
    })?;
    let (batch, mut run) = (Batch::begin(call.task), Run::default());
    let ended = timeout_at(Instant::now() + MAX_TIME, run.serve(&mut script, call, sites)).await;
    drop(script);
    let ended = ended.unwrap_or(Err(Stop::TooLong));
    let room = match call.task.settings().budget {
        0 => usize::MAX,
        budget => budget / 2,
    };
    match ended {
        Ok(Returned { value, is_early }) => {
            let doubts = run.word_doubts(is_early);
            let mut lines = run.word_return(&value, room);
            lines.splice(1..1, doubts.clone());
            let reply = match run.shows_page(&value) {
                true => batch.end(call.task, lines).await,
                false => batch.end_briefly(call.task, lines).await,
            };
            let mut reply = reply.map_err(|error| error.with_outcome(run.outcome()))?;
            reply.notes.extend(doubts);
            reply.busy.extend(run.still_busy);
            Ok(Output { data: Some(value), ..reply.into() })
        }
        Err(stop) => {
            let (error, lines) = run.word_stop(&stop, call.offered, room);
            let reply = batch.end(call.task, lines.clone()).await;
            let late = |late: Error| (format!("{}\n{late}", lines.join("\n")), Vec::new());
            let (text, downloads) = reply.map_or_else(late, |reply| (reply.text, reply.downloads));
            let outcome = if matches!(stop, Stop::TooLong) { Outcome::PartlyDone } else { run.outcome() };
            Err(error.reworded(text).with_outcome(outcome).with_downloads(downloads))
        }
    }
}

impl Step {
    fn has_changed_page(&self) -> bool {
        self.effect != Effect::Reads && self.error.as_ref().is_none_or(|error| error.outcome() != Outcome::NotDone)
    }
}

impl Run {
    async fn serve(
        &mut self,
        script: &mut Script,
        host: &mut Call<'_>,
        sites: Option<&[String]>,
    ) -> Result<Returned, Stop> {
        loop {
            let mut call = match script.next().await {
                Event::End(outcome) => {
                    let returned = outcome.map_err(Stop::Script)?;
                    // Nothing reads the page after this, so the reply need only say what is left.
                    self.finish_work(host.task).await?;
                    let short = self.tables.short().find(|table| table.is_taken_for_whole);
                    return short.map_or(Ok(returned), |table| Err(Stop::ShortTable(table.words())));
                }
                Event::Call(call) => call,
            };
            self.calls += 1;
            if functions::is_log(&call.name) {
                self.log.add(&call.arguments);
                _ = call.answer.send(Ok(Value::Null));
                continue;
            }
            if let Some(value) = host::answer(&call.name, &call.arguments, host.arguments.text("inputs")) {
                _ = call.answer.send(Ok(value));
                continue;
            }
            functions::respell(&mut call.name, &mut call.arguments);
            let (is_question, steps) = (functions::is_question(&call.name), self.steps.len() - self.questions);
            if (is_question && self.questions == MAX_QUESTIONS) || (!is_question && steps == MAX_STEPS) {
                return Err(Stop::TooManySteps);
            }
            if !functions::takes_over_waiting(&call.name, &call.arguments) {
                self.finish_work(host.task).await?;
                if !self.still_busy.is_empty() {
                    return Err(Stop::Unfinished(self.word_busy()));
                }
            }
            if let Some(sites) = sites {
                let address = functions::address_in(&call.name, &call.arguments);
                crate::sites::check_site(host.task, address, sites).map_err(Stop::Unfinished)?;
            }
            let summary = report::summary(&call.name, &call.arguments);
            if !is_question {
                (host.progress)(&format!("step {}: {summary}", steps + 1));
            }
            let asked = (call.name == "table").then(|| tables::Asked::take_from(&mut call.arguments));
            let (effect, outcome) = functions::call(host, &call.name, call.arguments).await;
            let effect = if asked.is_some_and(|asked| !asked.has_pages) { Effect::Reads } else { effect };
            if effect != Effect::Reads && asked.is_none() {
                self.tables.note_action();
            }
            let error = outcome.as_ref().err().cloned();
            self.is_busy = match &outcome {
                Ok(output) => !output.reply.busy.is_empty(),
                Err(error) => error.outcome() != Outcome::NotDone,
            };
            let changed_nothing = outcome.as_ref().is_ok_and(|output| output.reply.changed_nothing);
            let replies = outcome.iter().filter(|output| output.data.is_none());
            replies.for_each(|output| self.log.note_reply(&output.reply, effect));
            self.questions += usize::from(is_question);
            let (number, line) = (self.calls, call.line);
            self.steps.push(Step { call: number, line, summary, effect, error, is_question, changed_nothing });
            _ = call.answer.send(outcome.map(|output| self.value_of(asked, output)).map_err(|error| json!(error)));
        }
    }

    /// A script cannot see that its step was cut short, and would read the page from before.
    async fn finish_work(&mut self, task: &mut Task) -> Result<(), Stop> {
        if !std::mem::take(&mut self.is_busy) {
            return Ok(());
        }
        match batch::finish_work(task).await {
            Ok(reply) => self.still_busy = reply.busy,
            // The next step meets it, and may be the one that answers it.
            Err(error) if error.kind() == ErrorKind::Dialog => {}
            Err(error) => return Err(Stop::Unfinished(error)),
        }
        Ok(())
    }

    /// A script that returns a value, or has logged its last reply, has said what it wants to see.
    fn shows_page(&self, value: &Value) -> bool {
        value.is_null() && !self.log.has_last_reply
    }

    fn outcome(&self) -> Outcome {
        if self.steps.iter().any(Step::has_changed_page) { Outcome::PartlyDone } else { Outcome::NotDone }
    }

    fn value_of(&mut self, asked: Option<tables::Asked>, mut output: Output) -> Value {
        let table =
            output.data.take_if(|_| asked.is_some()).and_then(|data| serde_json::from_value::<Table>(data).ok());
        match table {
            Some(table) => self.tables.records(&table, asked.unwrap_or_default()),
            None => output.data.unwrap_or(output.reply.text.into()),
        }
    }
}
