//! `tabhand trust`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::json;
use tabhand::Trust;

use crate::check::DEFAULT_SUITE;
use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};

const CONFIG: &str = "tabhand.toml";

pub fn command() -> Command {
    let file = Arg::new("file").value_name("FILE").value_parser(value_parser!(PathBuf)).default_value(CONFIG);
    Command::new("trust")
        .about("Let this folder's config or suite, as it is now, name programs, files and secrets")
        .arg(file)
        .arg(Arg::new("revoke").long("revoke").action(ArgAction::SetTrue).help("Take the trust back"))
        .after_help(format!("Examples:\n  tabhand trust\n  tabhand trust {DEFAULT_SUITE}"))
}

pub fn run(invocation: &Invocation) -> Outcome {
    let file = invocation.matches.get_one::<PathBuf>("file").cloned().unwrap_or_default();
    let (trust, name) = (Trust::of_user(), file.display());
    if !file.file_name().is_some_and(|it| it == CONFIG || it == DEFAULT_SUITE) {
        return Err(Failure::usage(format!(
            "only a {CONFIG} or a {DEFAULT_SUITE} needs trust. Any other file is used when you name it."
        )));
    }
    let text = if invocation.matches.get_flag("revoke") {
        format!("{name} {}", if trust.revoke(&file)? { "is no longer trusted" } else { "was not trusted" })
    } else if file.is_file() {
        trust.give(&file)?;
        format!("{name} is trusted until it changes. A running session keeps its config until `tabhand close`.")
    } else {
        return Err(Failure::usage(format!("there is no file {name}. Run this in the folder that has it.")));
    };
    report(json!({"text": text}), invocation.wants_json())
}
