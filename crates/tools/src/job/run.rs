//! Runs a job in its caller's task, and gives one short reply.

use std::time::Duration;

use serde_json::{Map, Value, json};
use tabhand_core::batch::Batch;
use tabhand_core::{Error, ErrorKind, Outcome, Result, estimate_tokens, fitting_prefix, jobs, quote};
use tabhand_job::{Body, Inputs, Job};

use super::list::{OF_PAGE, signature};
use super::{Stopped, given, texts, wrong};
use crate::flow::{Flow, Played, ReplayOptions};
use crate::text::cut;
use crate::tool::Call;
use crate::{Dispatcher, Output};

/// As for a script.
const MAX_TIME: Duration = Duration::from_secs(600);
const LISTED_STEPS: usize = 8;

pub(super) async fn run(mut call: Call<'_>, dispatcher: &Dispatcher, name: &str) -> Result<Output> {
    let given = given(&call);
    if let Some(tool) = name.strip_prefix(OF_PAGE) {
        // It can do whatever a click can.
        dispatcher.allows("click")?;
        return run_page_tool(call, tool, given).await;
    }
    let folder = dispatcher.shared.jobs.as_ref();
    let folder = folder.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, "not done: there are no jobs, since the user has set no jobs.dir.")
    })?;
    let ((job, text), inputs) = (folder.load(name)?, texts(&given));
    let private = job.inputs.iter().filter(|input| input.example.is_none()).filter_map(|input| inputs.get(&input.name));
    private.for_each(|password| jobs::keep_private(call.task, password));
    check_inputs(name, &job, &inputs)?;
    let flow = match &job.body {
        Body::Flow(flow) => Flow::of_job(flow, &folder.path(name)?, &inputs, job.sites.clone())?,
        Body::Script(code) => {
            dispatcher.allows("script")?;
            jobs::pause_trail(call.task);
            let outcome = crate::script::run_code(&mut call, code, Some(&job.sites)).await;
            call.memory.jobs.stopped = None;
            jobs::begin_trail(call.task);
            return outcome;
        }
    };
    let (batch, mut played) = (Batch::begin(call.task), Vec::new());
    let options = ReplayOptions { patience: call.task.settings().target_wait, dispatcher: dispatcher.within_call() };
    jobs::pause_trail(call.task);
    let progress = call.progress;
    let replay = flow.replay(call.task, &options, |step| {
        progress(&format!("step {}: {}", played.len() + 1, step.step));
        played.push(step);
    });
    let too_long = || {
        Error::new(ErrorKind::Timeout, "a job runs for at most 10 minutes, and its last step was cut off.")
            .with_outcome(Outcome::PartlyDone)
    };
    let outcome = tokio::time::timeout(MAX_TIME, replay).await.unwrap_or_else(|_| Err(too_long()));
    jobs::begin_trail(call.task);
    call.memory.jobs.stopped = None;
    let Err(error) = outcome else { return finish(call, batch, name, played).await };

    let line = flow.line_after(played.last());
    let known_steps = jobs::trail(call.task).map_or(0, |trail| trail.entries.len());
    call.memory.jobs.stopped = line.map(|line| Stopped { name: name.into(), text, line, known_steps, inputs });
    let state = if error.outcome() == Outcome::NotDone { "not done" } else { "partly done" };
    let done: Vec<_> = played
        .iter()
        .filter(|it| it.step != "end" && !it.step.starts_with("when "))
        .map(|it| cut(&it.step, 80))
        .collect();
    let (earlier, listed) = done.split_at(done.len().saturating_sub(LISTED_STEPS));
    let mut lines = vec![format!("{state}: {error}")];
    lines.push(match earlier.len() {
        _ if listed.is_empty() => "no step was done".into(),
        0 => format!("done before that: {}", listed.join(", ")),
        count => format!("done before that: {count} steps, then {}", listed.join(", ")),
    });
    let left: Vec<_> =
        line.iter().flat_map(|line| flow.steps_below(*line)).take(LISTED_STEPS).map(|step| cut(step, 80)).collect();
    lines.extend((!left.is_empty()).then(|| format!("left: {}", left.join(", "))));
    lines.extend(
        (!folder.is_read_only).then(|| "If the page has changed, finish by hand and save the job again.".into()),
    );
    let lines: Vec<_> = lines.iter().map(|line| call.task.mask(line)).collect();
    let reply = batch.end(call.task, lines.clone()).await;
    let (text, downloads) =
        reply.map_or_else(|late| (format!("{}\n{late}", lines.join("\n")), Vec::new()), |it| (it.text, it.downloads));
    Err(error.reworded(text).with_downloads(downloads))
}

fn check_inputs(name: &str, job: &Job, inputs: &Inputs) -> Result<()> {
    let unknown = inputs.keys().find(|given| job.inputs.iter().all(|input| input.name != **given));
    let missing = job.inputs.iter().find(|input| !inputs.contains_key(&input.name));
    match (unknown, missing) {
        (Some(unknown), _) => Err(wrong(format!("{} has no input {}", signature(name, job), quote(&cut(unknown, 60))))),
        (_, Some(missing)) => Err(wrong(format!("{} needs {} in inputs", signature(name, job), missing.name))),
        _ => Ok(()),
    }
}

fn within(text: &str, tokens: usize) -> String {
    match fitting_prefix(text, tokens, estimate_tokens) {
        kept if kept.len() < text.len() => format!("{kept}…\ncut from {} characters", text.chars().count()),
        _ => text.into(),
    }
}

async fn finish(call: Call<'_>, batch: Batch, name: &str, played: Vec<Played>) -> Result<Output> {
    let mut lines = vec![format!("{name} is done, in {} steps", played.len())];
    let readings = played.iter().filter(|step| step.value.is_some()).count().max(1);
    let room = Some(call.task.settings().budget / 3 / readings).filter(|room| *room > 0).unwrap_or(usize::MAX);
    let mut values = Map::new();
    for Played { fallbacks, value, table, .. } in played {
        lines.extend(fallbacks);
        let Some((name, value)) = value else { continue };
        let shown = table
            .map_or_else(|| format!(" {}", quote(value.as_str().unwrap_or_default())), |table| format!("\n{table}"));
        lines.push(format!("{name}:{}", within(&shown, room)));
        values.insert(name, value);
    }
    let reply = batch.end_briefly(call.task, lines).await.map_err(|error| error.with_outcome(Outcome::PartlyDone))?;
    Ok(Output { data: Some(json!({"values": values, "url": reply.url, "downloads": reply.downloads})), ..reply.into() })
}

async fn run_page_tool(call: Call<'_>, name: &str, inputs: Map<String, Value>) -> Result<Output> {
    if jobs::page_tools(call.task).await.iter().all(|tool| tool.name != name) {
        return Err(Error::new(
            ErrorKind::NotFound,
            format!("not done: this page has no tool {}.", quote(&cut(name, 60))),
        ));
    }
    let (result, mut reply) = jobs::run_page_tool(call.task, name, &Value::Object(inputs).to_string()).await?;
    let room = Some(call.task.settings().budget / 3).filter(|room| *room > 0).unwrap_or(usize::MAX);
    reply.text = format!("the page's tool returned {}\n{}", within(&quote(&result), room), reply.text);
    Ok(Output { data: Some(serde_json::from_str(&result).unwrap_or(result.into())), ..reply.into() })
}
