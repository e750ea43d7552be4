//! A client's `run_flow`: replays a flow in one of its tasks. Each step is a command of its own.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_check::{Flow, ReplayOptions, Variables};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_tools::{Output, Registry};
use tokio::sync::watch;

const MAX_PATIENCE: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    file: PathBuf,
    #[serde(default)]
    variables: Variables,
    /// In seconds.
    patience: Option<f64>,
}

pub(super) async fn run(
    registry: &Registry,
    given: Value,
    task: &str,
    progress: watch::Sender<String>,
) -> Result<Output> {
    let wrong = |why: &str| Error::new(ErrorKind::Argument, format!("not done: {why}."));
    // The parser's message would quote a value, which may be a password.
    let Arguments { file, variables, patience } = serde_json::from_value(given)
        .map_err(|_| wrong("run_flow takes a file, variables whose values are strings, and patience in seconds"))?;
    let mut options = ReplayOptions::default();
    options.dispatcher = registry.dispatcher(task);
    if let Some(seconds) = patience {
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| *time <= MAX_PATIENCE);
        options.patience = time.ok_or_else(|| wrong("patience is from 0 to 600 seconds"))?;
    }
    let (flow, mut steps) = (Flow::load_alone(&file, &variables)?, Vec::new());
    let replayed = flow
        .replay(&mut *registry.task(task).await?, &options, |played| {
            progress.send_replace(format!("line {}: {}", played.line, played.step));
            steps.push(played);
        })
        .await;
    let mut downloads: Vec<_> = steps.iter().flat_map(|step| &step.downloads).cloned().collect();
    if let Err(error) = replayed {
        downloads.extend_from_slice(error.downloads());
        return Err(error.with_downloads(downloads));
    }
    let notes: Vec<_> = steps.iter().flat_map(|step| step.fallbacks.iter().chain(&step.notes)).cloned().collect();
    let lines = [vec![format!("replayed {}", file.display())], notes.clone()].concat();
    let mut output = Output::text(lines.join("\n"));
    (output.reply.notes, output.reply.downloads, output.data) = (notes, downloads, Some(json!({"steps": steps})));
    Ok(output)
}
