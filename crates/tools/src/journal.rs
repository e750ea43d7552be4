//! Writes each call to the journal, before its reply goes out.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde_json::Value;
use tabhand_core::{Task, inspect, quote};
use tabhand_journal::{Entry, Journal, Request, RunFile};

use crate::command::Ended;
use crate::memory::Memory;
use crate::text::cut;

// Stated in docs/debugging.md.
const MAX_TEXT_CHARS: usize = 20_000;
const MAX_LISTED: usize = 50;
/// Past this many tasks, each goes on in a new file.
const MAX_RUNS: usize = 1024;

/// Where a [`Registry`](crate::Registry) keeps its journal.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct JournalOptions {
    /// The folder.
    pub dir: PathBuf,
    /// Past this, the oldest runs are deleted.
    pub max_bytes: u64,
    /// When a picture of the screen is kept.
    pub pictures: Pictures,
}

/// Which calls get a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pictures {
    /// None.
    Never,
    /// Those that fail, or during which a request or a script of the page does.
    OnFailure,
    /// All.
    Always,
}

impl JournalOptions {
    /// At most 500 MB, with pictures on failure.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), max_bytes: 500 << 20, pictures: Pictures::OnFailure }
    }
}

pub(crate) struct Keeper {
    journal: Journal,
    pictures: Pictures,
    runs: Mutex<HashMap<String, RunFile>>,
}

fn concealed(value: &Value, conceal: &dyn Fn(&str) -> String) -> Value {
    let text = |text: &str| cut(&conceal(text), MAX_TEXT_CHARS);
    match value {
        Value::String(given) => text(given).into(),
        Value::Number(number) if text(&number.to_string()) != number.to_string() => text(&number.to_string()).into(),
        Value::Array(items) => items.iter().take(MAX_TEXT_CHARS / 100).map(|item| concealed(item, conceal)).collect(),
        Value::Object(fields) => {
            let given = fields.iter().filter(|(_, value)| !value.is_null()).take(MAX_LISTED);
            given.map(|(name, value)| (text(name), concealed(value, conceal))).collect()
        }
        other => other.clone(),
    }
}

/// A password is known to be one only once it is typed. So where a script may not have typed all of its texts, those
/// that its reply does not show are left out.
fn without_untyped_texts(code: &str, ended: &Ended<'_>) -> String {
    let lower = code.to_lowercase();
    let may_type = ["type", "fill"].iter().any(|word| lower.contains(word));
    let may_skip = ended.error.is_some() || ["if", "?", "&&", "||", "catch"].iter().any(|word| lower.contains(word));
    if !(may_type && may_skip) {
        return code.into();
    }
    let (mut kept, mut rest) = (String::new(), code);
    while let Some(start) = rest.find(['"', '\'', '`']) {
        let (quote, inner) = (&rest[start..=start], &rest[start + 1..]);
        let end = inner.match_indices(quote).map(|(at, _)| at).find(|at| !inner[..*at].ends_with('\\'));
        let text = &inner[..end.unwrap_or(inner.len())];
        let is_locator = text.parse::<tabhand_core::inspect::Locator>().is_ok() && text.contains(['"', '=']);
        let is_harmless = is_locator || text.starts_with("{{") || text == "(password)" || ended.reply.contains(text);
        kept.extend([&rest[..=start], if is_harmless { text } else { "(left out)" }, quote]);
        rest = inner.get(text.len() + 1..).unwrap_or_default();
    }
    kept + rest
}

/// Failures come first when there are too many, and the order stays.
fn requests(all: &[tabhand_core::NetworkEntry]) -> Vec<Request> {
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&at| (!all[at].has_failed, all[at].kind != "fetch"));
    order.truncate(MAX_LISTED);
    order.sort_unstable();
    let listed = order.iter().map(|&at| Request { line: crate::network::line(&all[at]), failed: all[at].has_failed });
    let more = (all.len() > MAX_LISTED)
        .then(|| Request { line: format!("and {} more", all.len() - MAX_LISTED), failed: false });
    listed.chain(more).collect()
}

impl Keeper {
    pub fn new(options: &JournalOptions) -> Self {
        let journal = Journal::new(options.dir.clone(), options.max_bytes);
        Self { journal, pictures: options.pictures, runs: Mutex::default() }
    }

    pub fn entry(ended: &Ended<'_>, conceal: &dyn Fn(&str) -> String) -> Entry {
        let mut arguments = concealed(ended.arguments, conceal);
        // A text that may not have reached its field is not known to be no password.
        let unsure: &[&str] = match (ended.error.as_deref(), ended.tool) {
            (Some(_), "browser_type" | "browser_fill_form" | "unknown") => &["text", "value", "fields", "replace"],
            // The reply names any key but one of a password.
            (_, "browser_press")
                if !ended.arguments["key"].as_str().is_some_and(|key| ended.reply.contains(&quote(key))) =>
            {
                &["key"]
            }
            (_, "hold_keys") => &["keys"],
            (_, "browser_read") => &["password"],
            (Some("cancelled"), _) => &["code", "script"],
            _ => &[],
        };
        let given = arguments.as_object_mut().into_iter().flatten();
        given.filter(|(name, _)| unsure.contains(&name.as_str())).for_each(|(_, value)| *value = "(left out)".into());
        // Any of them may be a password that the script never came to type.
        arguments.get_mut("inputs").into_iter().for_each(|inputs| *inputs = "(left out)".into());
        if let Some(Value::String(code)) = arguments.get_mut("code") {
            *code = without_untyped_texts(code, ended);
        }
        Entry {
            time: humantime::format_rfc3339_millis(SystemTime::now() - ended.took).to_string(),
            task: conceal(ended.task),
            tool: cut(ended.tool, 60),
            arguments,
            millis: ended.took.as_millis() as u64,
            reply: cut(&conceal(&ended.reply), MAX_TEXT_CHARS),
            error: ended.error.clone(),
            ..Entry::default()
        }
    }

    /// A call that ran, with what its page did meanwhile. Returns what to tell if it could not be kept.
    pub async fn keep_call(
        &self,
        ended: &Ended<'_>,
        task: &mut Task,
        memory: &mut Memory,
        veil: &(dyn Fn(String) -> String + Sync),
    ) -> Option<String> {
        let (all, console) = inspect::activity(task, &mut memory.journaled);
        let trace = inspect::take_trace(task);
        let conceal = |text: &str| veil(inspect::conceal(task, text));
        let mut entry = Self::entry(ended, &conceal);
        // A missing icon or tracker is listed, and is no fault of the call.
        let is_fault = all.iter().any(|it| it.has_failed && matches!(it.kind.as_str(), "document" | "fetch"));
        entry.trace = trace.iter().map(|line| conceal(line)).collect();
        entry.questions = inspect::guard(task).take_log().iter().map(|text| conceal(text)).collect();
        entry.requests = requests(&all);
        entry.requests.iter_mut().for_each(|it| it.line = conceal(&it.line));
        let errors = console.iter().filter(|it| matches!(it.level.as_str(), "error" | "exception")).take(MAX_LISTED);
        entry.console = errors.map(|it| format!("{} {}", it.level, quote(&conceal(&it.text)))).collect();
        let has_failed = entry.error.is_some() || is_fault || console.iter().any(|it| it.level == "exception");
        let picture = match self.pictures {
            // It would show what the person types.
            _ if tabhand_core::handover::remote(task).has_had_person() => None,
            Pictures::Always => inspect::glimpse(task).await,
            Pictures::OnFailure if has_failed => inspect::glimpse(task).await,
            _ => None,
        };
        self.keep(ended.task, entry, picture.as_deref())
    }

    pub fn keep(&self, task: &str, entry: Entry, picture: Option<&[u8]>) -> Option<String> {
        let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        let mut run = runs.remove(task);
        let outcome = self.journal.append(&mut run, entry, picture);
        if runs.len() >= MAX_RUNS {
            runs.clear();
        }
        runs.extend(run.map(|run| (task.into(), run)));
        let why =
            format!("the journal cannot be written to {}: {}", self.journal.folder().display(), outcome.err()?.kind());
        tracing::warn!("{why}");
        Some(why)
    }

    /// The next call of a task that was closed begins a new run.
    pub fn end_runs(&self, which: impl Fn(&str) -> bool) {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner).retain(|task, _| !which(task));
    }
}
