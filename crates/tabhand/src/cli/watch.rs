//! `tabhand watch`: a link to see a session's tasks.

use clap::Command;

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};
use crate::session::{Request, Session};

pub fn command() -> Command {
    Command::new("watch")
        .about("Print a link at which you see the session's tasks as they run")
        .after_help("For the tasks of an MCP server, start it with `tabhand mcp --watch`.")
}

pub fn run(invocation: &Invocation) -> Outcome {
    let ended = || Failure::usage("the session is not running, so there is nothing to watch. Open a page first.");
    report(Session::chosen(invocation)?.send_if_running(Request::Watch)?.ok_or_else(ended)?, invocation.wants_json())
}
