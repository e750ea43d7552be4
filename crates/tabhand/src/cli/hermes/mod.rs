//! Stands in for agent-browser as Hermes Agent runs it: its command line, its variables and its JSON replies.

mod translator;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, Command, value_parser};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabhand::ErrorKind;
pub use translator::Translator;

use crate::invocation::{ConfigFlags, Invocation};
use crate::outcome::{Failure, Outcome, print, report};
use crate::session::{Request, Session};

/// Run under this name, tabhand is the stand-in.
pub const PROGRAM: &str = "agent-browser";
const COMMANDS: &str = "open, snapshot, click, fill, scroll, back, press, eval, screenshot, console, errors and close";

/// agent-browser's variables, and the settings that they fill where tabhand's own config does not.
const VARIABLES: &[(&str, &str)] = &[
    ("AGENT_BROWSER_EXECUTABLE_PATH", "browser"),
    ("AGENT_BROWSER_ARGS", "args"),
    ("AGENT_BROWSER_HEADED", "headed"),
    ("AGENT_BROWSER_PROXY", "proxy"),
    ("AGENT_BROWSER_USER_AGENT", "user_agent"),
    ("AGENT_BROWSER_IDLE_TIMEOUT_MS", "timeouts.idle"),
];

/// One of agent-browser's commands.
#[derive(Serialize, Deserialize)]
pub enum Order {
    Open { url: String },
    Snapshot { full: bool },
    Click { target: String },
    Fill { target: String, text: String },
    Scroll { direction: String },
    Back,
    Press { key: String },
    Eval { expression: String },
    Screenshot { file: PathBuf, full: bool, annotate: bool },
    Console { clear: bool },
    Errors { clear: bool },
}

/// Why there is no data: the command line's fault, with agent-browser's name for it, or the command's.
enum Refusal {
    Usage(&'static str, String),
    Failed(Failure),
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub fn main() -> ExitCode {
    let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    if let [] | ["--version" | "-V" | "--help" | "-h"] = words[..] {
        print(format!("tabhand {}, in place of {PROGRAM}. It knows {COMMANDS}.", env!("CARGO_PKG_VERSION")));
        return ExitCode::SUCCESS;
    }
    let reply = match run(&words) {
        Ok(data) => json!({"success": true, "data": data, "error": null}),
        Err(Refusal::Failed(failure)) => json!({"success": false, "data": null, "error": failure.message}),
        Err(Refusal::Usage(kind, message)) => json!({"success": false, "error": message, "type": kind}),
    };
    print(&reply);
    if reply["success"] == true { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Flags count only before the command. Hermes sends no `--`, so whatever follows may be a user's text.
fn run(mut words: &[&str]) -> Result<Value, Refusal> {
    let folder = variable("AGENT_BROWSER_SOCKET_DIR").map(PathBuf::from);
    // With `--cdp`, Hermes names the session only in its folder.
    let in_folder = || Some(folder.as_ref()?.file_name()?.to_str()?.strip_prefix("agent-browser-")?.to_owned());
    let mut name = variable("AGENT_BROWSER_SESSION").or_else(in_folder).unwrap_or(PROGRAM.into());
    let mut overrides = Vec::new();
    loop {
        words = match words {
            ["--json", rest @ ..] | ["--engine", "chrome" | "auto", rest @ ..] => rest,
            ["--engine", ..] => {
                return Err(Failure::usage("only the engine chrome is known. Unset browser.engine.").into());
            }
            ["--session", session, rest @ ..] => {
                name = session.to_string();
                rest
            }
            ["--headed", rest @ ..] => {
                overrides.push(("headed", "true"));
                rest
            }
            ["--cdp", url, rest @ ..] => {
                overrides.extend([("backend", "cdp"), ("cdp.url", *url), ("cdp.default_context", "true")]);
                rest
            }
            _ => break,
        };
    }
    if words == ["close"] {
        Session::new(folder, &name, ConfigFlags::default())?.close()?;
        return Ok(json!({"closed": true}));
    }
    let order = order(words)?;
    Ok(Session::new(folder, &name, config_flags(&overrides)?)?.send(Request::Hermes(order))?)
}

fn order(words: &[&str]) -> Result<Order, Refusal> {
    let has = |flag: &str| words.contains(&flag);
    Ok(match *words {
        ["open", url] => Order::Open { url: url.into() },
        ["snapshot"] => Order::Snapshot { full: true },
        ["snapshot", "-c" | "--compact" | "-i"] => Order::Snapshot { full: false },
        ["click", target] => Order::Click { target: target.into() },
        ["fill", target, text] => Order::Fill { target: target.into(), text: text.into() },
        ["scroll", direction] | ["scroll", direction, _] => Order::Scroll { direction: direction.into() },
        ["back"] => Order::Back,
        ["press", key] => Order::Press { key: key.into() },
        ["eval", expression] => Order::Eval { expression: expression.into() },
        ["screenshot", .., file] if !file.starts_with("--") => {
            let file = std::path::absolute(file).map_err(Failure::usage)?;
            Order::Screenshot { file, full: has("--full"), annotate: has("--annotate") }
        }
        ["console"] | ["console", "--clear"] => Order::Console { clear: has("--clear") },
        ["errors"] | ["errors", "--clear"] => Order::Errors { clear: has("--clear") },
        [command, ..] if command != "and" && COMMANDS.split([',', ' ']).any(|known| known == command) => {
            return Err(Refusal::Usage("missing_arguments", format!("Missing or wrong arguments for: {command}")));
        }
        _ => {
            let command = words.first().unwrap_or(&"");
            return Err(Refusal::Usage(
                "unknown_command",
                format!("Unknown command: {command}. tabhand knows {COMMANDS}."),
            ));
        }
    })
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn config_flags(overrides: &[(&str, &str)]) -> Result<ConfigFlags, Failure> {
    let mut flags = ConfigFlags::default();
    let own = flags.load()?.entries();
    for (name, key) in VARIABLES.iter().filter(|(_, key)| own.iter().any(|it| it.key == *key && it.source.is_none())) {
        let unit = if name.ends_with("_MS") { "ms" } else { "" };
        flags.overrides.extend(variable(name).map(|value| (key.to_string(), value + unit)));
    }
    flags.overrides.extend(overrides.iter().map(|(key, value)| (key.to_string(), value.to_string())));
    Ok(flags)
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
    let link = folder.join(PROGRAM);
    let is_ours = |file: &Path| file.canonicalize().is_ok_and(|target| target == program);
    if !is_ours(&link) {
        std::fs::create_dir_all(&folder).and_then(|()| std::os::unix::fs::symlink(&program, &link)).map_err(
            |error| {
                Failure::new(ErrorKind::File, format!("{} was not made: {error}. Give another folder.", link.display()))
            },
        )?;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let first = std::env::split_paths(&path).map(|folder| folder.join(PROGRAM)).find(|file| file.exists());
    let mut text = format!("{} now runs tabhand", link.display());
    if !first.is_some_and(|first| is_ours(&first)) {
        text += &format!("\nPut {} first on PATH before you start Hermes.", folder.display());
    }
    report(json!({"text": text, "link": link.to_string_lossy()}), invocation.wants_json())
}
