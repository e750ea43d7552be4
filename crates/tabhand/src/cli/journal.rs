//! `tabhand journal`: lists the runs that were kept, and makes a timeline of one.

use std::path::{Path, PathBuf};

use clap::{Arg, Command, value_parser};
use serde_json::json;
use tabhand::ErrorKind;
use tabhand_journal::{Run, runs};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};
use crate::session::Session;

pub fn command() -> Command {
    let output = Arg::new("output").long("output").short('o').value_name("FILE").value_parser(value_parser!(PathBuf));
    Command::new("journal")
        .about("List the runs in journal.dir, or write one as an HTML timeline")
        .arg(Arg::new("run").value_name("RUN").help("A run's name or file, or `last`"))
        .arg(output.requires("run").help("Where the timeline goes [default: RUN.html]"))
        .after_help("Examples:\n  tabhand journal\n  tabhand journal last --output timeline.html")
}

fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::new(ErrorKind::File, format!("{} cannot be read: {error}.", path.display()))
}

fn kept_runs(invocation: &Invocation) -> Result<Vec<PathBuf>, Failure> {
    let unset = || Failure::usage("no journal is kept. Set journal.dir, or TABHAND_JOURNAL_DIR.");
    let (config, flags) = (invocation.config()?, invocation.config_flags()?);
    // As with the session's other settings, a later command need not repeat this one.
    let is_asked = flags.file.is_some()
        || flags.profile.is_some()
        || flags.overrides.iter().any(|(key, _)| key == "journal.dir")
        || std::env::var_os("TABHAND_JOURNAL_DIR").is_some();
    let of_session = Session::named(invocation).ok().and_then(|session| session.journal_dir());
    let folder = if is_asked { config.journal_dir().or(of_session) } else { of_session.or(config.journal_dir()) };
    let folder = folder.ok_or_else(unset)?;
    if folder.exists() { runs(&folder).map_err(|error| unreadable(&folder, &error)) } else { Ok(Vec::new()) }
}

fn list(invocation: &Invocation) -> Outcome {
    let (mut lines, mut names) = (Vec::new(), Vec::new());
    for path in kept_runs(invocation)? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        lines.push(format!("{name}  {}", Run::read(&path).map_or_else(|error| error.to_string(), |run| run.summary())));
        names.push(name);
    }
    let text = if lines.is_empty() { "the journal has no run yet".into() } else { lines.join("\n") };
    report(json!({"text": text, "runs": names}), invocation.wants_json())
}

pub fn run(invocation: &Invocation) -> Outcome {
    let Some(name) = invocation.text("run") else { return list(invocation) };
    let path = if Path::new(name).is_file() {
        name.into()
    } else {
        let is_named = |path: &PathBuf| name == "last" || path.file_stem().is_some_and(|stem| stem == name);
        let missing =
            || Failure::new(ErrorKind::File, format!("there is no run {name:?}. `tabhand journal` lists them."));
        kept_runs(invocation)?.into_iter().rfind(is_named).ok_or_else(missing)?
    };
    let run = Run::read(&path).map_err(|error| unreadable(&path, &error))?;
    let output = invocation.matches.get_one::<PathBuf>("output").cloned();
    let output = output.unwrap_or_else(|| format!("{}.html", run.name()).into());
    tabhand_tools::write_private(&output, run.timeline().as_bytes())?;
    let text = format!("wrote {}: {}", output.display(), run.summary());
    report(json!({"text": text, "file": output}), invocation.wants_json())
}
