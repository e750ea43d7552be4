//! `tabhand state`: logins that outlast a session.

use std::path::PathBuf;

use clap::{Arg, Command, value_parser};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};
use crate::session::{Request, Session};

pub fn command() -> Command {
    Command::new("state")
        .about("Save or load cookies, local storage and IndexedDB, in Playwright's storage-state format")
        .arg(Arg::new("action").value_name("ACTION").value_parser(["save", "load"]).required(true))
        .arg(Arg::new("file").value_name("FILE").value_parser(value_parser!(PathBuf)).required(true))
        .arg(crate::tools::task_flag())
        .after_help("Examples:\n  tabhand state save login.json\n  tabhand state load login.json")
}

pub fn run(invocation: &Invocation) -> Outcome {
    let file = invocation.matches.get_one::<PathBuf>("file").cloned().unwrap_or_default();
    let file = std::path::absolute(file).map_err(Failure::usage)?;
    let task = invocation.text("task_id").unwrap_or_default().into();
    let session = Session::chosen(invocation)?;
    let result = if invocation.text("action") == Some("save") {
        // A session that has ended would give an empty state, which must not replace a good file.
        let ended = || Failure::usage("the session is not running, so there is nothing to save. Log in first.");
        session.send_if_running(Request::SaveState { file, task })?.ok_or_else(ended)?
    } else {
        session.send(Request::LoadState { file, task })?
    };
    report(result, invocation.wants_json())
}
