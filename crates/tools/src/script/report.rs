//! How a script ended, in words.

use serde_json::Value;
use tabhand_core::{Error, ErrorKind, estimate_tokens, fitting_prefix, quote};
use tabhand_script::Failure;

use super::tables::Progress;
use super::{LIMITS, MAX_QUESTIONS, MAX_STEPS, MAX_TIME, Run, Step, Stop, functions};
use crate::Tool;
use crate::text::cut;

/// Of a longer run, the steps before these are only counted.
const LISTED_STEPS: usize = 8;

/// Such as `click "e5"`. Later arguments are left out, since they may be a password.
pub(super) fn summary(name: &str, arguments: &[Value]) -> String {
    let is_text = name == "type" && !arguments.get(1).is_some_and(Value::is_string);
    match arguments.first().and_then(Value::as_str).filter(|_| !is_text) {
        Some(first) => format!("{name} {}", quote(&cut(first, 60))),
        None => name.into(),
    }
}

fn within(text: &str, tokens: usize) -> String {
    match fitting_prefix(text, tokens.saturating_sub(24), estimate_tokens) {
        kept if kept.len() < text.len() => format!("{kept}…\ncut from {} characters", text.chars().count()),
        _ => text.into(),
    }
}

fn counted(steps: usize) -> String {
    format!("{steps} step{}", if steps == 1 { "" } else { "s" })
}

impl Run {
    /// The first lines of the reply, in at most `room` tokens.
    pub(super) fn word_return(&self, value: &Value, room: usize) -> Vec<String> {
        let caught = self.steps.iter().filter(|step| step.error.is_some()).count();
        let caught = if caught > 0 { format!(", and {caught} failed") } else { String::new() };
        let done = self.done().count();
        let mut lines = vec![format!("script ended: {} done{caught}", counted(done))];
        let idle: Vec<_> = self.steps.iter().filter(|step| step.changed_nothing).collect();
        let place =
            |step: &&Step| step.summary.clone() + &step.line.map(|it| format!(" at line {it}")).unwrap_or_default();
        let listed = idle.iter().take(LISTED_STEPS).map(place).collect::<Vec<_>>().join(", ");
        let more =
            if idle.len() > LISTED_STEPS { format!(", and {} more", idle.len() - LISTED_STEPS) } else { String::new() };
        lines.extend((!idle.is_empty()).then(|| format!("no effect: {}", within(&(listed + &more), room / 4))));
        // Logged replies stand in for the page, and get the room that it would have had.
        let spare = if self.log.has_replies() && !self.shows_page(value) { room / 4 * 3 } else { 0 };
        lines.extend(self.word_log(spare + if value.is_null() { room / 2 } else { room / 4 }));
        let written = match value {
            Value::Null => return lines,
            Value::String(text) if self.log.is_reply(text) => format!("\n{text}"),
            Value::String(text) => format!(" {}", quote(text)),
            value => format!(" {}", value.to_string().replace("[ref=", "[ref\\u003d")),
        };
        let left = room.saturating_add(spare).saturating_sub(estimate_tokens(&lines.join("\n")) + room / 8);
        lines.push(format!("returned:{}", within(&written, left)));
        lines
    }

    /// Why the value may not be what its author takes it for.
    pub(super) fn word_doubts(&self, is_early: bool) -> Vec<String> {
        let short = |table: &Progress| format!("table() gave {}", table.words());
        let early = "it returned before its last steps ran, so the value may lack their results. Await them, with for…of in place of forEach";
        let footer = self
            .tables
            .has_dropped_footer
            .then(|| "table() left out the foot and other totals; browser_table has them".into());
        let busy = self.still_busy.iter().cloned();
        self.tables
            .short()
            .take(LISTED_STEPS)
            .map(short)
            .chain(footer)
            .chain(is_early.then(|| early.into()))
            .chain(busy)
            .collect()
    }

    pub(super) fn word_busy(&self) -> Error {
        let step = self.steps.last().map_or("the last step", |step| &step.summary);
        let advice = "To go on regardless, follow that step with wait('a text that shows when it is done').";
        Error::new(
            ErrorKind::Timeout,
            format!("the work of {step} has not ended ({}). {advice}", self.still_busy.join("; ")),
        )
    }

    /// The error whose kind and facts the reply has, and the reply's first lines.
    pub(super) fn word_stop(&self, stop: &Stop, tools: &[&Tool], room: usize) -> (Error, Vec<String>) {
        let failed_step = match stop {
            Stop::Script(Failure::Threw(thrown)) => self.steps.iter().find(|step| Some(step.call) == thrown.call),
            _ => None,
        };
        let (line, error) = match (failed_step, stop) {
            (Some(Step { line, summary, error: Some(error), .. }), _) => {
                (*line, error.clone().with_prefix(&format!("{summary}: ")))
            }
            (_, Stop::Script(Failure::Threw(thrown))) => (thrown.line, word_exception(&thrown.message, tools)),
            (_, Stop::Unfinished(_)) => (self.steps.last().and_then(|step| step.line), word_limit(stop)),
            _ => (None, word_limit(stop)),
        };
        let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
        // A step's own account of what changed is replaced by that of the whole run.
        let why = error.to_string().replace("\nnothing changed in view", "").replace("\nnothing changed", "");
        let mut lines = vec![format!("script stopped{place}: {}", within(&why, room / 2))];
        let done: Vec<_> = self.done().map(|step| &*step.summary).collect();
        let (earlier, listed) = done.split_at(done.len().saturating_sub(LISTED_STEPS));
        lines.push(match (earlier.len(), listed.join(", ")) {
            (_, listed) if listed.is_empty() => "no step was done".into(),
            (0, listed) => format!("done before that: {listed}"),
            (earlier, listed) => format!("done before that: {}, then {listed}", counted(earlier)),
        });
        lines.extend(self.word_log(room / 4));
        (error, lines)
    }

    fn word_log(&self, tokens: usize) -> Option<String> {
        self.log.text().map(|text| within(&text, tokens))
    }

    fn done(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.error.is_none() && !step.is_question)
    }
}

fn word_exception(message: &str, tools: &[&Tool]) -> Error {
    let advice = match message.starts_with("ReferenceError") {
        true => format!(
            " A script runs outside the page, with these functions: {}.",
            functions::main_names(tools).join(", ")
        ),
        false => String::new(),
    };
    Error::new(ErrorKind::Script, format!("it threw {}.{advice}", quote(&cut(message, 600))))
}

fn word_limit(stop: &Stop) -> Error {
    use ErrorKind::{Argument, Browser, Limit, Script, Timeout};
    let (kind, message) = match stop {
        Stop::Unfinished(error) => return error.clone(),
        Stop::Script(Failure::Idle) => (
            Argument,
            "it took no step and returned nothing. Give statements such as await click('e5'), or one function.".into(),
        ),
        Stop::ShortTable(read) => (
            Script,
            format!(
                "table() gave {read}. table({{pages: 100}}) follows a pager, and table({{pages: 1}}) accepts a part."
            ),
        ),
        Stop::TooManySteps => {
            (Limit, format!("a script takes at most {MAX_STEPS} steps, and {MAX_QUESTIONS} questions. Split the job."))
        }
        Stop::TooLong => {
            let minutes = MAX_TIME.as_secs() / 60;
            (
                Timeout,
                format!("a script runs for at most {minutes} minutes, and its last step was cut off. Split the job."),
            )
        }
        Stop::Script(Failure::Time) => {
            let seconds = LIMITS.compute.as_secs();
            (Timeout, format!("it computed for more than {seconds} s. Look for a loop that never ends."))
        }
        Stop::Script(Failure::Memory) => {
            (Limit, format!("it used more than {} MiB, or threw null. Keep less data.", LIMITS.memory >> 20))
        }
        Stop::Script(Failure::Stack) => (Limit, "its calls nest too deeply. Use a loop in place of recursion.".into()),
        Stop::Script(Failure::Message) => {
            (Limit, format!("it passed or returned more than {} MiB. Use a smaller value.", LIMITS.message >> 20))
        }
        Stop::Script(Failure::Stuck) => {
            (Script, "it awaits a promise that nothing can settle. To wait for the page, call wait().".into())
        }
        Stop::Script(Failure::Engine(why)) => (Browser, format!("the engine failed: {why}. Try again.")),
        Stop::Script(Failure::Threw(thrown)) => (Script, quote(&thrown.message)),
    };
    Error::new(kind, message)
}
