//! Stands in for agent-browser as Hermes Agent runs it: its command line, its variables and its JSON replies.

mod link;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use link::{link, link_command};
use serde_json::{Value, json};
use tabhand::ErrorKind;

use crate::invocation::ConfigFlags;
use crate::outcome::{Failure, print};
use crate::session::{Request, Session};
use crate::translator::Order;

/// Run under this name, tabhand is the stand-in.
pub const PROGRAM: &str = "agent-browser";
const COMMANDS: &str =
    "open, snapshot, click, fill, scroll, back, press, eval, screenshot, console, errors, get and close";

const BUILT_IN_TOOLS: &str = "Set `browser.backend: off` in Hermes's config.yaml to use its own browser tools.";

/// agent-browser's variables, and the settings that they fill where tabhand's own config does not.
const VARIABLES: &[(&str, &str)] = &[
    ("AGENT_BROWSER_EXECUTABLE_PATH", "browser"),
    ("AGENT_BROWSER_ARGS", "args"),
    ("AGENT_BROWSER_HEADED", "headed"),
    ("AGENT_BROWSER_PROFILE", "cdp.profile_dir"),
    ("AGENT_BROWSER_PROXY", "proxy"),
    ("AGENT_BROWSER_USER_AGENT", "user_agent"),
    ("AGENT_BROWSER_IDLE_TIMEOUT_MS", "timeouts.idle"),
];

/// Hermes attaches to the browser's first tab by itself, to evaluate and to answer dialogs.
const FIRST_TAB: (&str, &str) = ("cdp.first_tab", "true");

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
                overrides.extend([("backend", "cdp"), ("cdp.url", *url), ("cdp.default_context", "true"), FIRST_TAB]);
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
    let (mut flags, wants_url) = (config_flags(&overrides)?, matches!(order, Order::CdpUrl));
    if wants_url && let Some((_, url)) = overrides.iter().find(|(key, _)| *key == "cdp.url") {
        return Ok(json!({"cdpUrl": url}));
    }
    // The profile's folder also tells the session's later commands that it has a port.
    let profile = folder.as_ref().map(|folder| folder.join(format!("{name}.profile")));
    match profile.as_deref() {
        Some(profile) if wants_url || profile.exists() => open_port(&mut flags, profile)?,
        None if wants_url => return Err(Failure::usage("get cdp-url needs AGENT_BROWSER_SOCKET_DIR.").into()),
        _ => {}
    }
    let data = Session::new(folder, &name, flags)?.send(Request::Hermes(order));
    let Some(profile) = profile.filter(|_| wants_url) else { return Ok(data?) };
    data.map_err(|failure| {
        Failure::usage(format!("no debugging port was opened: {} {BUILT_IN_TOOLS}", failure.message))
    })?;
    let announced = std::fs::read_to_string(profile.join("DevToolsActivePort")).unwrap_or_default();
    let (port, path) =
        announced.split_once('\n').ok_or_else(|| Failure::broken("the browser opened no debugging port."))?;
    Ok(json!({"cdpUrl": format!("ws://127.0.0.1:{port}{}", path.trim())}))
}

/// Lets Hermes reach the session's browser directly, unless the config promises what that would bypass.
fn open_port(flags: &mut ConfigFlags, profile: &Path) -> Result<(), Failure> {
    let entries = flags.load()?.entries();
    let forbids = |key: &str, value: &str| match key {
        "backend" => value != r#""cdp""#,
        "policy.expressions" => value == "false",
        _ => ["policy.allow", "policy.deny", "cdp.url", "tools"].contains(&key) || key.starts_with("secrets."),
    };
    if let Some(entry) = entries.iter().find(|it| it.value.as_ref().is_some_and(|value| forbids(&it.key, value))) {
        let message =
            format!("tabhand opens no debugging port, which would bypass its setting {}. {BUILT_IN_TOOLS}", entry.key);
        return Err(Failure::new(ErrorKind::Forbidden, message));
    }
    let own_args = entries.iter().find(|it| it.key == "args").and_then(|it| it.value.as_deref()).unwrap_or("[]");
    let args = own_args.replacen('[', r#"["--remote-debugging-port=0", "#, 1);
    let added = [("args", args.as_str()), ("cdp.profile_dir", &profile.to_string_lossy()), FIRST_TAB];
    flags.overrides.retain(|(key, _)| key != "args");
    flags.overrides.extend(added.map(|(key, value)| (key.into(), value.into())));
    Ok(())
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
        ["get", "cdp-url"] => Order::CdpUrl,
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
