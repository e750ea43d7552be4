//! `tabhand link-hermes`: makes the link, and asks Hermes whether it will use it.

use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use clap::{Arg, Command, value_parser};
use serde::Deserialize;
use serde_json::json;
use tabhand::ErrorKind;

use super::{BUILT_IN_TOOLS, PROGRAM};
use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};

/// What `choices.py` prints.
#[derive(Deserialize)]
struct Choices {
    program: Option<PathBuf>,
    uses_browser_exec: bool,
    uses_camofox: bool,
    offers_tools: bool,
}

pub fn link_command() -> Command {
    let folder = Arg::new("folder").value_name("FOLDER").value_parser(value_parser!(PathBuf));
    Command::new("link-hermes")
        .about("Make a link named agent-browser, through which Hermes Agent uses tabhand")
        .arg(folder.help("Where to put it; by default beside tabhand"))
}

pub fn link(invocation: &Invocation) -> Outcome {
    let program = std::env::current_exe().map_err(Failure::broken)?;
    let beside = program.parent().unwrap_or(Path::new("."));
    let folder = invocation.matches.get_one::<PathBuf>("folder").map_or(beside, PathBuf::as_path);
    let folder = std::path::absolute(folder).map_err(Failure::usage)?;
    let link = folder.join(PROGRAM).with_extension(EXE_EXTENSION);
    let is_ours =
        |file: &Path| file.canonicalize().is_ok_and(|target| program.canonicalize().is_ok_and(|it| it == target));
    if !is_ours(&link) {
        std::fs::create_dir_all(&folder).and_then(|()| tabhand_platform::files::link(&program, &link)).map_err(
            |error| {
                Failure::new(ErrorKind::File, format!("{} was not made: {error}. Give another folder.", link.display()))
            },
        )?;
    }
    let (first, choices) = (on_path(PROGRAM), ask_hermes());
    let mut steps = Vec::new();
    if !first.as_deref().is_some_and(is_ours) {
        steps.push(format!("Put {} first on PATH before you start Hermes.", folder.display()));
    }
    if let Some(choices) = &choices {
        if let Some(own) = choices.program.as_ref().filter(|own| steps.is_empty() && !is_ours(own)) {
            steps
                .push(format!("Hermes prefers its own copy, {}. Remove that package with `hermes pm`.", own.display()));
        }
        if choices.uses_browser_exec {
            steps.push(format!(
                "Hermes gives its model browser_exec, which takes no snapshot from tabhand. {BUILT_IN_TOOLS}"
            ));
        } else if choices.uses_camofox {
            steps.push("Hermes uses Camofox. Unset CAMOFOX_URL.".into());
        } else if !choices.offers_tools && steps.is_empty() {
            steps.push(
                "Hermes offers no browser tools. Set AGENT_BROWSER_EXECUTABLE_PATH to Chromium's executable.".into(),
            );
        }
    }
    let verdict = match (&choices, steps.is_empty()) {
        (None, _) => "Hermes was not asked whether it will use the link: no `hermes` on PATH answered.",
        (_, true) => "Hermes will use it.",
        (_, false) => "Hermes will not use it yet.",
    };
    let used = choices.map(|_| steps.is_empty());
    let text = [vec![format!("{} now runs tabhand", link.display()), verdict.into()], steps].concat().join("\n");
    report(json!({"text": text, "link": link.to_string_lossy(), "used": used}), invocation.wants_json())
}

fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name).with_extension(EXE_EXTENSION))
        .find(|file| file.exists())
}

/// Runs Hermes's own look-ups, with the Python of its environment.
fn ask_hermes() -> Option<Choices> {
    let python = on_path("hermes")?.canonicalize().ok()?.with_file_name("python3");
    let mut command = std::process::Command::new(python);
    let output = command.args(["-I", "-c", include_str!("choices.py")]).stdin(Stdio::null()).output().ok()?;
    serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last()?).ok()
}
