//! `tabhand pdf`: the current page as a PDF file.

use std::path::PathBuf;

use clap::{Arg, Command, value_parser};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};
use crate::session::{Request, Session};

pub fn command() -> Command {
    Command::new("pdf")
        .about("Save the page as it would be printed, or the PDF that the tab shows")
        .arg(Arg::new("file").value_name("FILE").value_parser(value_parser!(PathBuf)).default_value("page.pdf"))
        .arg(crate::tools::task_flag())
        .after_help("Example:\n  tabhand pdf invoice.pdf")
}

pub fn run(invocation: &Invocation) -> Outcome {
    let file = invocation.matches.get_one::<PathBuf>("file").cloned().unwrap_or_default();
    let file = std::path::absolute(file).map_err(Failure::usage)?;
    let request = Request::SavePdf { file, task: invocation.text("task_id").unwrap_or_default().into() };
    let ended = || Failure::usage("the session is not running, so there is nothing to save. Open a page first.");
    report(Session::chosen(invocation)?.send_if_running(request)?.ok_or_else(ended)?, invocation.wants_json())
}
