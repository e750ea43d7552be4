//! Named sessions: each a background process that keeps a browser between commands.
//!
//! A command connects to the session's socket, reads a greeting, sends one line of JSON and reads one back. Until the
//! greeting has come nothing has been sent, so trying again can never repeat an action.

mod client;
mod daemon;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgAction, Command};
pub use client::Session;
pub use daemon::run as run_daemon;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::hermes;
use crate::invocation::{ConfigFlags, Invocation};
use crate::outcome::{Failure, Outcome, report};

/// The first argument of the background process.
pub const DAEMON_WORD: &str = "--background-session";
/// Holds the [`Launch`]. Unlike arguments, the environment is hidden from other users.
const LAUNCH_VARIABLE: &str = "TABHAND_BACKGROUND_LAUNCH";
const GREETING: &str = concat!("tabhand ", env!("CARGO_PKG_VERSION"), "\n");
/// Far more than a process takes to start or to end its browser, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Launch {
    socket: PathBuf,
    flags: ConfigFlags,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    /// The settings that the command was given, which must be those that the session runs with.
    settings: Vec<(String, Option<String>)>,
    request: Request,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Tool { name: String, arguments: Value, task: String, as_json: bool },
    SaveState { file: PathBuf, task: String },
    LoadState { file: PathBuf, task: String },
    CloseTask { task: String },
    Flow { order: crate::flows::Order, task: String },
    Hermes(hermes::Order),
    Close,
}

type Response = Result<Value, Failure>;

pub fn close_command() -> Command {
    let all = Arg::new("all").long("all").action(ArgAction::SetTrue).conflicts_with("task_id");
    Command::new("close")
        .about("End the session and its browser, or one task")
        .args([all.help("End every session"), crate::tools::task_flag()])
}

pub fn close(invocation: &Invocation) -> Outcome {
    let is_all = invocation.matches.get_flag("all");
    let mut lines = Vec::new();
    for session in if is_all { Session::running()? } else { vec![Session::named(invocation)?] } {
        let task = invocation.text("task_id");
        let request = task.map_or(Request::Close, |task| Request::CloseTask { task: task.into() });
        lines.push(match (session.send_if_running(request)?, task) {
            (None, _) => format!("session {} is not running", session.name()),
            (Some(_), Some(task)) => format!("closed task {task}"),
            (Some(_), None) => format!("closed session {}", session.name()),
        });
    }
    let text = if lines.is_empty() { "no session is running".into() } else { lines.join("\n") };
    report(json!({"text": text}), invocation.wants_json())
}

pub fn list_command() -> Command {
    Command::new("sessions").about("List the running sessions")
}

pub fn list(invocation: &Invocation) -> Outcome {
    let names: Vec<_> = Session::running()?.iter().map(Session::name).collect();
    let text = if names.is_empty() { "no session is running".into() } else { names.join("\n") };
    report(json!({"text": text, "sessions": names}), invocation.wants_json())
}
