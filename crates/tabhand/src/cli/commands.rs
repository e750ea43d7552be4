//! The session's commands that are no tools: `state`, `pdf`, `record`, `locator` and `explain`.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::{Value, json};

use crate::invocation::{Invocation, task_flag};
use crate::outcome::{Failure, Outcome, report};
use crate::session::{Request, Session};

/// `without_session` says why the command makes no sense in a new session. With `None`, one is started.
fn send(name: &str, arguments: Value, without_session: Option<&str>, invocation: &Invocation) -> Outcome {
    let task = invocation.text("task_id").unwrap_or_default().into();
    let request = Request::Command { command: tabhand::Command::new(name, arguments), task };
    let session = Session::chosen(invocation)?;
    let result = match without_session {
        Some(why) => session.send_if_running(request)?.ok_or_else(|| Failure::usage(why))?,
        None => session.send(request)?,
    };
    report(result, invocation.wants_json())
}

/// The session may have started in another folder.
fn absolute(file: &Path) -> Result<Value, Failure> {
    serde_json::to_value(std::path::absolute(file).map_err(Failure::usage)?).map_err(Failure::usage)
}

fn file_argument() -> Arg {
    Arg::new("file").value_name("FILE").value_parser(value_parser!(PathBuf))
}

fn file(invocation: &Invocation) -> Option<&Path> {
    invocation.matches.get_one::<PathBuf>("file").map(PathBuf::as_path)
}

/// A session that has ended would give an empty file, which must not replace a good one.
pub fn save(name: &str, file: &Path, invocation: &Invocation) -> Outcome {
    let ended = "the session is not running, so there is nothing to save. Open a page first.";
    send(name, json!({"file": absolute(file)?}), Some(ended), invocation)
}

pub fn state_command() -> Command {
    Command::new("state")
        .about("Save or load cookies, local storage and IndexedDB, in Playwright's storage-state format")
        .arg(Arg::new("action").value_name("ACTION").value_parser(["save", "load"]).required(true))
        .args([file_argument().required(true), task_flag()])
        .after_help("Examples:\n  tabhand state save login.json\n  tabhand state load login.json")
}

pub fn state(invocation: &Invocation) -> Outcome {
    let file = file(invocation).unwrap_or(Path::new(""));
    match invocation.text("action") {
        Some("save") => save("save_state", file, invocation),
        _ => send("load_state", json!({"file": absolute(file)?}), None, invocation),
    }
}

pub fn pdf_command() -> Command {
    Command::new("pdf")
        .about("Save the page as it would be printed, or the PDF that the tab shows")
        .args([file_argument().default_value("page.pdf"), task_flag()])
        .after_help("Example:\n  tabhand pdf invoice.pdf")
}

pub fn pdf(invocation: &Invocation) -> Outcome {
    save("save_pdf", file(invocation).unwrap_or(Path::new("")), invocation)
}

pub fn record_command() -> Command {
    Command::new("record")
        .about("Record the session's actions as a flow")
        .arg(Arg::new("action").value_name("ACTION").value_parser(["start", "stop"]).required(true))
        .args([file_argument().required_if_eq("action", "start").help("Written after every step"), task_flag()])
        .arg(Arg::new("force").long("force").action(ArgAction::SetTrue).help("Replace the file if it exists"))
        .after_help("Examples:\n  tabhand record start login.flow\n  tabhand record stop")
}

pub fn record(invocation: &Invocation) -> Outcome {
    match (invocation.text("action"), file(invocation)) {
        (Some("start"), Some(file)) => {
            let arguments = json!({"file": absolute(file)?, "force": invocation.matches.get_flag("force")});
            send("start_recording", arguments, None, invocation)
        }
        (_, Some(_)) => Err(Failure::usage("stop takes no file: the flow is in the one that start was given.")),
        _ => {
            let ended = "nothing is being recorded. Begin with `tabhand record start FILE`.";
            send("stop_recording", json!({}), Some(ended), invocation)
        }
    }
}

pub fn locator_command() -> Command {
    Command::new("locator")
        .about("Print the most durable locator of a ref")
        .args([Arg::new("ref").value_name("REF").required(true), task_flag()])
        .after_help("Examples:\n  tabhand locator @e5\n  tabhand click 'row \"Ada\" >> button \"Edit\"'")
}

pub fn locator(invocation: &Invocation) -> Outcome {
    ask_about_element("locator", invocation)
}

pub fn explain_command() -> Command {
    Command::new("explain")
        .about("Say which rules decided an element's line, its name and its identity")
        .args([Arg::new("ref").value_name("TARGET").required(true), task_flag()])
        .after_help("Examples:\n  tabhand explain e5\n  tabhand explain 'css=#save'")
}

pub fn explain(invocation: &Invocation) -> Outcome {
    ask_about_element("explain", invocation)
}

fn ask_about_element(name: &str, invocation: &Invocation) -> Outcome {
    let ended = "the session is not running, so it has no refs. Open a page first.";
    send(name, json!({"ref": invocation.text("ref")}), Some(ended), invocation)
}

pub fn reads_command() -> Command {
    Command::new("reads")
        .about("Propose rules for policy.reads, from the writes that the guard met in a task that only read")
        .arg(task_flag())
        .after_help("Example:\n  tabhand --set policy.writes=deny open shop.example\n  tabhand reads")
}

pub fn reads(invocation: &Invocation) -> Outcome {
    send(
        "propose_reads",
        json!({}),
        Some("the session is not running. Set policy.writes, and browse first."),
        invocation,
    )
}
