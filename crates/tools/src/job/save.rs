//! Keeps a task's steps, or a script, as a job.

use serde_json::json;
use tabhand_core::{Error, ErrorKind, Result, inspect, jobs};
use tabhand_flow::{Expectation, Statement, Step, write_statement};
use tabhand_job::{Body, Job};

use super::list::signature;
use super::{given, texts, wrong};
use crate::Output;
use crate::flow::Flow;
use crate::text::cut;
use crate::tool::Call;

const MAX_SENTENCE_CHARS: usize = 300;
const MAX_LISTED_STEPS: usize = 30;

pub(super) fn save(call: Call<'_>, name: &str, does: &str, code: Option<&str>) -> Result<Output> {
    let forbidden = |why: &str| Error::new(ErrorKind::Forbidden, format!("not saved: {why}."));
    let folder = call.jobs.folder().ok_or_else(|| forbidden("the user has set no jobs.dir"))?;
    let trail = jobs::trail(call.task).filter(|_| !folder.is_read_only);
    let mut trail = trail.ok_or_else(|| forbidden("the user has made the jobs read-only, with jobs.read_only"))?;
    let (path, mut inputs) = (folder.path(name)?, texts(&given(&call)));
    let refused = |why: String| Error::new(ErrorKind::Argument, format!("not saved: {why}."));
    if !(1..=MAX_SENTENCE_CHARS).contains(&does.trim().chars().count()) {
        return Err(refused(format!("save is one sentence of up to {MAX_SENTENCE_CHARS} characters")));
    }
    let was_there = path.is_file();
    let stopped = call
        .memory
        .jobs
        .stopped
        .as_ref()
        .filter(|it| code.is_none() && folder.path(&it.name).is_ok_and(|it| it == path));
    // Steps by hand that open the job's first page are the whole job again.
    let restart = stopped.and_then(|stopped| {
        let first = stopped.text.lines().map(str::trim).find(|line| line.starts_with("open "))?;
        trail.entries.iter().skip(stopped.known_steps).rposition(|entry| write_statement(&entry.statement) == first)
    });
    let (mut steps, stopped) = (Vec::new(), stopped.map(|it| (it, restart.is_some())));
    let text = if let Some(code) = code {
        tabhand_job::from_code(code, does, &trail, &inputs).map_err(refused)?
    } else {
        if let Some((stopped, _)) = stopped {
            inputs = stopped.inputs.clone().into_iter().chain(inputs).collect();
            trail.entries.drain(..(stopped.known_steps + restart.unwrap_or(0)).min(trail.entries.len()));
        }
        let draft = tabhand_job::from_trail(&trail, &inputs).map_err(refused)?;
        steps = draft.statements.iter().filter(|it| !matches!(it, Statement::Follows(_))).cloned().collect();
        if !steps.iter().any(|it| matches!(it, Statement::Step(step) if !matches!(step, Step::Open(_)))) {
            return Err(refused(
                "this task has taken no step since it began, or since its last job. Do the job first".into(),
            ));
        }
        match stopped.filter(|(_, is_whole)| !is_whole) {
            Some((stopped, _)) if folder.load(name)?.1 != stopped.text => {
                return Err(refused("the job's file has changed since it ran. Run it again".into()));
            }
            Some((stopped, _)) => tabhand_job::repaired(&stopped.text, stopped.line, &draft, does).map_err(refused)?,
            None => draft.text(does),
        }
    };
    let job = Job::parse(&text).map_err(|mistakes| wrong(&mistakes[0].1))?;
    if let Body::Flow(flow) = &job.body {
        let is_used = |input: &&String| flow.contains(&tabhand_flow::template::variable(input));
        if let Some(unused) = inputs.keys().find(|input| !is_used(input)) {
            let advice = "Give it exactly as it was typed, chosen, or shown in the row that was acted on";
            return Err(refused(format!(
                "the value of {unused} stands in no step, so another would change nothing. {advice}"
            )));
        }
        let examples =
            job.inputs.iter().map(|it| (it.name.clone(), inputs.get(&it.name).cloned().unwrap_or("x".into())));
        Flow::of_job(flow, &path, &examples.collect(), job.sites.clone())?;
    }
    if inspect::without_secrets(call.task, &text) != text {
        return Err(refused("it would hold a secret. Write its placeholder instead".into()));
    }
    let unwritten = |error: std::io::Error| {
        Error::new(ErrorKind::File, format!("not saved: jobs.dir cannot be written: {}.", error.kind()))
    };
    inspect::write_whole(&path, text.as_bytes()).map_err(unwritten)?;

    let how = match stopped {
        Some((stopped, false)) => format!("mended {}, from line {} on", signature(name, &job), stopped.line),
        _ => format!("{} {}", if was_there { "replaced" } else { "saved" }, signature(name, &job)),
    };
    let line = |statement| format!("  {}", cut(write_statement(statement).lines().next().unwrap_or_default(), 120));
    let mut lines: Vec<String> = [how].into_iter().chain(steps.iter().take(MAX_LISTED_STEPS).map(line)).collect();
    lines.extend((steps.len() > MAX_LISTED_STEPS).then(|| format!("  and {} more", steps.len() - MAX_LISTED_STEPS)));
    let has_check = |it: &Statement| {
        matches!(it, Statement::Step(Step::Expect(Expectation::Sent(_)) | Step::Read(..) | Step::Wait(_)))
    };
    let is_unchecked = !steps.is_empty() && stopped.is_none() && !steps.iter().any(has_check);
    lines.extend(is_unchecked.then(|| "no write was seen, so a run checks only that each step can be done".into()));
    call.memory.jobs.stopped = None;
    jobs::begin_trail(call.task);
    Ok(Output { data: Some(json!({"name": name, "text": text})), ..Output::text(lines.join("\n")) })
}
