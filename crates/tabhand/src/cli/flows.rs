//! `tabhand locator`, `tabhand explain`, `tabhand record` and `tabhand run`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgAction, Command, value_parser};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabhand::Task;
use tabhand::check::{Flow, ReplayOptions, Variables};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, print, report};
use crate::runtime::with_browser;
use crate::session::{Request, Session};

/// What these commands ask of a session's task.
#[derive(Serialize, Deserialize)]
pub enum Order {
    Locator(String),
    Explain(String),
    StartRecording(PathBuf),
    StopRecording,
}

impl Order {
    pub async fn carry_out(self, task: &mut Task) -> Result<Value, Failure> {
        let text = match self {
            Self::Locator(target) => task.locator(&target).await?,
            Self::Explain(target) => task.explain(&target).await?,
            Self::StartRecording(file) => {
                task.start_recording(Some(&file))?;
                format!("recording to {}", file.display())
            }
            Self::StopRecording => task.stop_recording().ok_or_else(not_recording)?.trim_end().into(),
        };
        Ok(json!({"text": text}))
    }

    fn request(self, invocation: &Invocation) -> Request {
        Request::Flow { order: self, task: invocation.text("task_id").unwrap_or_default().into() }
    }
}

fn not_recording() -> Failure {
    Failure::usage("nothing is being recorded. Begin with `tabhand record start FILE`.")
}

pub fn locator_command() -> Command {
    Command::new("locator")
        .about("Print the most durable locator of a ref")
        .args([Arg::new("ref").value_name("REF").required(true), crate::tools::task_flag()])
        .after_help("Examples:\n  tabhand locator @e5\n  tabhand click 'row \"Ada\" >> button \"Edit\"'")
}

pub fn explain_command() -> Command {
    Command::new("explain")
        .about("Say which rules decided an element's line, its name and its identity")
        .args([Arg::new("ref").value_name("TARGET").required(true), crate::tools::task_flag()])
        .after_help("Examples:\n  tabhand explain e5\n  tabhand explain 'css=#save'")
}

pub fn locator(invocation: &Invocation) -> Outcome {
    ask_about_element(invocation, Order::Locator)
}

pub fn explain(invocation: &Invocation) -> Outcome {
    ask_about_element(invocation, Order::Explain)
}

fn ask_about_element(invocation: &Invocation, order: fn(String) -> Order) -> Outcome {
    let request = order(invocation.text("ref").unwrap_or_default().into()).request(invocation);
    let ended = || Failure::usage("the session is not running, so it has no refs. Open a page first.");
    report(Session::chosen(invocation)?.send_if_running(request)?.ok_or_else(ended)?, invocation.wants_json())
}

pub fn record_command() -> Command {
    let file =
        Arg::new("file").value_name("FILE").value_parser(value_parser!(PathBuf)).required_if_eq("action", "start");
    Command::new("record")
        .about("Record the session's actions as a flow")
        .arg(Arg::new("action").value_name("ACTION").value_parser(["start", "stop"]).required(true))
        .args([file.help("Written after every step"), crate::tools::task_flag()])
        .arg(Arg::new("force").long("force").action(ArgAction::SetTrue).help("Replace the file if it exists"))
        .after_help("Examples:\n  tabhand record start login.flow\n  tabhand record stop")
}

pub fn record(invocation: &Invocation) -> Outcome {
    let session = Session::chosen(invocation)?;
    let result = match (invocation.text("action"), invocation.matches.get_one::<PathBuf>("file")) {
        (Some("start"), Some(file)) if file.exists() && !invocation.matches.get_flag("force") => {
            return Err(Failure::usage(format!("{} exists. Choose another name, or add --force.", file.display())));
        }
        (Some("start"), Some(file)) => session
            .send(Order::StartRecording(std::path::absolute(file).map_err(Failure::usage)?).request(invocation))?,
        (_, Some(_)) => return Err(Failure::usage("stop takes no file: the flow is in the one that start was given.")),
        _ => session.send_if_running(Order::StopRecording.request(invocation))?.ok_or_else(not_recording)?,
    };
    report(result, invocation.wants_json())
}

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

pub fn replay_options(invocation: &Invocation) -> ReplayOptions {
    let mut options = ReplayOptions::default();
    options.patience = invocation.matches.get_one("patience").copied().map_or(options.patience, Duration::from_secs);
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
    let flow = Flow::load(&file, &given)?;
    if let Some(unknown) = given.keys().find(|name| !flow.variables().any(|known| known == *name)) {
        let known: Vec<_> = flow.variables().collect();
        return Err(Failure::usage(format!("{} has no variable {unknown:?}. It has {known:?}.", file.display())));
    }
    with_browser(&invocation.config()?, async |browser| {
        let (mut task, mut steps, as_json) = (browser.task().await?, Vec::new(), invocation.wants_json());
        let (mut notes, mut downloads) = (Vec::new(), Vec::new());
        let replayed = flow
            .replay(&mut task, &replay_options(invocation), |played| {
                if !as_json {
                    let is_included = played.file != file.display().to_string();
                    let from = if is_included { format!("  ({})", played.file) } else { String::new() };
                    print(format!("{:>4}  {}{from}", played.line, played.step));
                    played.fallbacks.iter().chain(&played.notes).for_each(|note| print(format!("      {note}")));
                }
                steps.push(json!({
                    "file": played.file, "line": played.line, "step": played.step, "fallbacks": played.fallbacks,
                    "notes": played.notes,
                }));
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
