//! `tabhand run`, and what it shares with `tabhand check`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::{Value, json};
use tabhand::Browser;
use tabhand::check::{Flow, ReplayOptions, Variables};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, print, report};
use crate::runtime::with_browser;

/// The flags of every command that replays flows.
pub fn replay_flags() -> [Arg; 2] {
    let variable = Arg::new("var").long("var").value_name("NAME=VALUE").action(ArgAction::Append);
    let patience = Arg::new("patience").long("patience").value_name("SECONDS").default_value("5");
    [
        variable.help("Set a flow's variable; TABHAND_VAR_NAME does too"),
        patience.value_parser(value_parser!(u64).range(..=600)).help("How long a step waits for its element"),
    ]
}

pub fn variables(invocation: &Invocation) -> Result<Variables, Failure> {
    let pair = |given: &String| given.split_once('=').map(|(name, value)| (name.trim().into(), value.into()));
    let given = invocation.matches.get_many::<String>("var").into_iter().flatten();
    given
        .map(pair)
        .collect::<Option<_>>()
        .ok_or_else(|| Failure::usage("--var takes NAME=VALUE, such as --var user=ada."))
}

/// The journal keeps the steps under `name`.
pub fn replay_options(invocation: &Invocation, browser: &Browser, name: &str) -> ReplayOptions {
    let mut options = ReplayOptions::default();
    options.patience = invocation.matches.get_one("patience").copied().map_or(options.patience, Duration::from_secs);
    options.dispatcher = browser.registry().dispatcher(name);
    options
}

pub fn run_command() -> Command {
    Command::new("run")
        .about("Replay a flow, with no model")
        .arg(Arg::new("flow").value_name("FLOW").value_parser(value_parser!(PathBuf)).required(true))
        .args(replay_flags())
        .after_help("Examples:\n  tabhand run login.flow --var base=http://localhost:8000")
}

pub fn run(invocation: &Invocation) -> Outcome {
    let (file, given) =
        (invocation.matches.get_one::<PathBuf>("flow").cloned().unwrap_or_default(), variables(invocation)?);
    let flow = Flow::load_alone(&file, &given)?;
    with_browser(&invocation.config()?, async |browser| {
        let (mut task, mut steps, as_json) = (browser.task().await?, Vec::new(), invocation.wants_json());
        let (mut notes, mut downloads) = (Vec::new(), Vec::new());
        let options = replay_options(invocation, browser, &file.file_stem().unwrap_or_default().to_string_lossy());
        let replayed = flow
            .replay(&mut task, &options, |played| {
                if !as_json {
                    let is_included = played.file != file.display().to_string();
                    let from = if is_included { format!("  ({})", played.file) } else { String::new() };
                    print(format!("{:>4}  {}{from}", played.line, played.step));
                    played.value.iter().for_each(|(name, value)| print(format!("      {name}: {value}")));
                    played.fallbacks.iter().chain(&played.notes).for_each(|note| print(format!("      {note}")));
                }
                steps.push(json!(played));
                notes.extend(played.notes);
                downloads.extend(played.downloads);
            })
            .await;
        _ = task.close().await;
        downloads.extend(replayed.as_ref().err().iter().flat_map(|error| error.downloads()).cloned());
        let downloads: Vec<_> = downloads.iter().map(|path| path.to_string_lossy()).collect();
        let facts = [("steps", json!(steps)), ("notes", json!(notes)), ("downloads", json!(downloads))];
        let facts = facts.map(|(name, fact)| (name.to_owned(), fact));
        match replayed {
            Ok(()) => {
                let text = ("text".to_owned(), json!(format!("replayed {}", file.display())));
                report(Value::Object([text].into_iter().chain(facts).collect()), as_json)
            }
            Err(error) => {
                let mut failure = Failure::from(error);
                failure.facts.extend(facts);
                Err(failure)
            }
        }
    })
}
