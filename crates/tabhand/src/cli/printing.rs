//! Commands that print what a set-up needs: the config, the schemas and shell completions.

use std::process::ExitCode;

use clap::{Arg, Command, value_parser};
use clap_complete::Shell;
use serde_json::{Map, json};
use tabhand::{Browser, ConfigEntry, Dialect};

use crate::invocation::Invocation;
use crate::outcome::{Outcome, print, report};

pub fn config_command() -> Command {
    Command::new("config").about("Print every setting in force and where it came from, with credentials masked")
}

pub fn config(invocation: &Invocation) -> Outcome {
    let config = invocation.config_flags()?.load()?;
    // Starts nothing, but finds what only shows in use, such as a secret's missing variable.
    Browser::new(&config)?;
    let entries = config.entries();
    if invocation.wants_json() {
        let entry = |it: ConfigEntry| (it.key, json!({"value": it.value, "source": it.source}));
        return report(
            json!({"settings": entries.into_iter().map(entry).collect::<Map<_, _>>(), "warnings": config.warnings()}),
            true,
        );
    }
    let backend = entries.iter().find(|entry| entry.key == "backend").and_then(|entry| entry.value.clone());
    for ConfigEntry { key, value, source, .. } in entries {
        let section = key.split('.').next().filter(|section| ["cdp", "webdriver", "cloud"].contains(section));
        let is_unused = source.is_some() && section.is_some_and(|section| backend != Some(format!("{section:?}")));
        let remark = if is_unused { " (not used by this backend)" } else { "" };
        match value {
            Some(value) => print(format!(
                "{:<48} # {}{remark}",
                format!("{key} = {value}"),
                source.as_deref().unwrap_or("default")
            )),
            None => print(format!("# {key} is not set")),
        }
    }
    for warning in config.warnings() {
        print(format!("# warning: {warning}"));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn schemas_command() -> Command {
    Command::new("schemas").about("Print the tools as the `tools` field of a model provider's request").arg(
        Arg::new("provider")
            .value_name("PROVIDER")
            .value_parser(["openai", "openai-responses", "anthropic", "gemini"])
            .required(true),
    )
}

pub fn schemas(invocation: &Invocation) -> Outcome {
    let dialect = match invocation.text("provider") {
        Some("anthropic") => Dialect::Anthropic,
        Some("openai-responses") => Dialect::OpenAiResponses,
        Some("gemini") => Dialect::Gemini,
        _ => Dialect::OpenAi,
    };
    print(format!("{:#}", invocation.config()?.tools()?.schemas(dialect)));
    Ok(ExitCode::SUCCESS)
}

pub fn completions_command() -> Command {
    Command::new("completions")
        .about("Print a shell's completion script")
        .arg(Arg::new("shell").value_name("SHELL").value_parser(value_parser!(Shell)).required(true))
        .after_help("Examples:\n  source <(tabhand completions bash)")
}

pub fn completions(invocation: &Invocation) -> Outcome {
    let shell = invocation.matches.get_one("shell").copied().unwrap_or(Shell::Bash);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::command(), "tabhand", &mut script);
    print(String::from_utf8_lossy(&script));
    Ok(ExitCode::SUCCESS)
}
