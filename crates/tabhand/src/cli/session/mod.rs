//! Named sessions: each a background process that keeps a browser between commands.
//!
//! A command connects to the session's socket, reads a greeting, sends one line of JSON and reads one back. Until the
//! greeting has come nothing has been sent, so trying again can never repeat an action. While the session works, it
//! sends an empty line each second, so that a command can tell a long call from a process that is stuck.

mod client;
mod daemon;
mod files;
mod record;

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command};
pub use client::Session;
pub use daemon::run as run_daemon;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::invocation::{ConfigFlags, Invocation, task_flag};
use crate::outcome::{Failure, Outcome, report};
use crate::translator;

/// The first argument of the background process.
pub const DAEMON_WORD: &str = "--background-session";
/// Holds the [`Launch`]. Unlike arguments, the environment is hidden from other users.
const LAUNCH_VARIABLE: &str = "TABHAND_BACKGROUND_LAUNCH";
const GREETING: &str = concat!("tabhand ", env!("CARGO_PKG_VERSION"), " protocol 3\n");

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
    /// As a model would call it.
    Tool {
        command: tabhand::Command,
        task: String,
        as_json: bool,
    },
    Command {
        command: tabhand::Command,
        task: String,
    },
    CloseTask {
        task: String,
    },
    Hermes(translator::Order),
    Watch,
    Close,
}

type Response = Result<Value, Failure>;

pub fn close_command() -> Command {
    let all = Arg::new("all").long("all").action(ArgAction::SetTrue).conflicts_with("task_id");
    Command::new("close")
        .about("End the session and its browser, or one task")
        .args([all.help("End every session"), task_flag()])
}

pub fn close(invocation: &Invocation) -> Outcome {
    let is_all = invocation.matches.get_flag("all");
    let mut lines = Vec::new();
    for session in if is_all { Session::all()? } else { vec![Session::named(invocation)?] } {
        let (was_running, closed) = match invocation.text("task_id") {
            Some(task) => {
                (session.send_if_running(Request::CloseTask { task: task.into() })?.is_some(), format!("task {task}"))
            }
            None => (session.close()?, format!("session {}", session.name())),
        };
        if was_running {
            lines.push(format!("closed {closed}"));
        } else if !is_all {
            lines.push(format!("session {} is not running", session.name()));
        }
    }
    let text = if lines.is_empty() { "no session is running".into() } else { lines.join("\n") };
    report(json!({"text": text}), invocation.wants_json())
}

pub fn list_command() -> Command {
    Command::new("sessions").about("List the running sessions")
}

pub fn list(invocation: &Invocation) -> Outcome {
    let running: Vec<_> = Session::all()?.into_iter().filter(Session::is_running).collect();
    let names: Vec<_> = running.iter().map(Session::name).collect();
    let stuck: Vec<_> = running.iter().filter(|session| session.is_stuck()).map(Session::name).collect();
    let line = |name: &String| if stuck.contains(name) { format!("{name} (does not answer)") } else { name.clone() };
    let lines: Vec<_> = names.iter().map(line).collect();
    let text = if lines.is_empty() { "no session is running".into() } else { lines.join("\n") };
    report(json!({"text": text, "sessions": names, "stuck": stuck}), invocation.wants_json())
}
