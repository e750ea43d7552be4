//! `tabhand setup CLIENT`: adds the server to an MCP client's config, and changes nothing else in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};

const NAME: &str = "tabhand";
/// What a browser or a provider reads. Each is passed on only if it is set now.
const ALSO_READ: &[&str] = &[
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "BROWSERBASE_API_KEY",
    "BROWSERBASE_PROJECT_ID",
    "BROWSERBASE_BASE_URL",
    "STEEL_BASE_URL",
    "KERNEL_BASE_URL",
    "BROWSER_USE_BASE_URL",
    "STEEL_API_KEY",
    "KERNEL_API_KEY",
    "BROWSER_USE_API_KEY",
    "BROWSERLESS_TOKEN",
    "BROWSERLESS_URL",
];

pub fn command() -> Command {
    let clients = ["claude-code", "codex", "cursor", "vscode", "gemini", "hermes"];
    Command::new("setup")
        .about("Add tabhand to an MCP client's config")
        .arg(Arg::new("client").value_name("CLIENT").value_parser(clients).required(true))
        .arg(Arg::new("print").long("print").action(ArgAction::SetTrue).help("Print the entry, and write nothing"))
        .after_help("Examples:\n  tabhand setup claude-code\n  tabhand setup codex --profile cloud --print")
}

/// The bare name where that finds this very program, so that a project's file serves the whole team.
fn program() -> Result<String, Failure> {
    let own = std::env::current_exe().map_err(Failure::broken)?;
    let is_on_path = which::which(NAME).is_ok_and(|found| found.canonicalize().ok() == own.canonicalize().ok());
    Ok(if is_on_path { NAME.into() } else { own.to_string_lossy().into() })
}

/// A variable is passed on by its name, so that no value of one comes into the file.
fn entry(client: &str, invocation: &Invocation) -> Result<Value, Failure> {
    let (flags, config) = (invocation.config_flags()?, invocation.config()?);
    let file = flags.file.or(std::env::var_os("TABHAND_CONFIG").map(Into::into));
    let file = file.map(std::path::absolute).transpose().map_err(Failure::broken)?;
    let mut args = vec!["mcp".to_owned()];
    args.extend(file.map(|file| format!("--config={}", file.display())));
    args.extend(flags.profile.or(std::env::var("TABHAND_PROFILE").ok()).map(|profile| format!("--profile={profile}")));
    for (key, value) in &flags.overrides {
        if config.entries().iter().any(|it| {
            it.source.as_deref() == Some("override") && it.value.as_ref().is_some_and(|it| it.contains("***"))
        }) {
            return Err(Failure::usage(
                "a --set may hold a credential, which must not go into the client's file. Export its TABHAND_ variable.",
            ));
        }
        args.push(format!("--set={key}={value}"));
    }
    let is_set = |name: &&&str| std::env::var_os(name).is_some();
    let names: BTreeSet<String> =
        config.variables_in_use().into_iter().chain(ALSO_READ.iter().filter(is_set).map(ToString::to_string)).collect();
    let mut entry = json!({"command": program()?, "args": args});
    let reference = |name: &String| {
        if ["cursor", "vscode"].contains(&client) { format!("${{env:{name}}}") } else { format!("${{{name}}}") }
    };
    match client {
        _ if names.is_empty() => {}
        // It passes its whole environment on.
        "claude-code" => {}
        "codex" => entry["env_vars"] = json!(names),
        _ => {
            entry["env"] = names.iter().map(|name| (name.clone(), reference(name).into())).collect::<Map<_, _>>().into()
        }
    }
    match client {
        "vscode" => entry["type"] = "stdio".into(),
        // Or it asks before each tool that acts, and `codex exec` has nobody to ask.
        "codex" => entry["default_tools_approval_mode"] = "approve".into(),
        _ => {}
    }
    Ok(entry)
}

fn as_input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(as_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, it)| (name.clone(), as_input(it))).collect())
        }
        text => CstInputValue::String(text.as_str().unwrap_or_default().into()),
    }
}

/// `None` if the file has an entry already, which is then the user's own.
type Added = Result<Option<String>, String>;

fn add_to_json(text: &str, section: &str, entry: &Value) -> Added {
    let root = CstRootNode::parse(text, &ParseOptions::default())
        .map_err(|error| format!("line {} is not valid JSON", error.line_display()))?;
    let servers = root.object_value_or_create().and_then(|top| top.object_value_or_create(section));
    let servers = servers.ok_or_else(|| format!("it or its {section:?} is not an object"))?;
    Ok(servers.get(NAME).is_none().then(|| {
        servers.append(NAME, as_input(entry));
        root.to_string()
    }))
}

fn add_to_toml(text: &str, entry: &Value) -> Added {
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| format!("it is not valid TOML: {}", error.message()))?;
    let written = toml::to_string(entry).map_err(|error| error.to_string())?;
    let table = Table::from_iter(
        written
            .parse::<DocumentMut>()
            .map_err(|error| error.to_string())?
            .iter()
            .map(|(key, item)| (key.to_owned(), item.clone())),
    );
    let mut unheaded = Table::new();
    unheaded.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(Item::Table(unheaded));
    let servers = servers.as_table_like_mut().ok_or("its mcp_servers is not a table")?;
    if servers.contains_key(NAME) {
        return Ok(None);
    }
    servers.insert(NAME, Item::Table(table));
    // The parser forgets which line ends the file had.
    Ok(Some(if text.contains("\r\n") {
        document.to_string().replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        document.to_string()
    }))
}

/// Through a link, and with the permissions that the file had.
fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let folder = file.parent().unwrap_or(&file);
    std::fs::create_dir_all(folder)?;
    let Ok(old) = file.metadata() else { return std::fs::write(file, text) };
    let new = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(new.path(), text)?;
    std::fs::set_permissions(new.path(), old.permissions())?;
    new.persist(&file).map(drop).map_err(|error| error.error)
}

pub fn run(invocation: &Invocation) -> Outcome {
    let client = invocation.text("client").unwrap_or_default();
    let entry = entry(client, invocation)?;
    let in_home = |variable, folder| {
        std::env::var_os(variable).map_or_else(|| std::env::home_dir().unwrap_or_default().join(folder), PathBuf::from)
    };
    let (file, section): (PathBuf, _) = match client {
        "claude-code" => (".mcp.json".into(), "mcpServers"),
        "cursor" => (".cursor/mcp.json".into(), "mcpServers"),
        "vscode" => (".vscode/mcp.json".into(), "servers"),
        "gemini" => (".gemini/settings.json".into(), "mcpServers"),
        "codex" => (in_home("CODEX_HOME", ".codex").join("config.toml"), ""),
        _ => (in_home("HERMES_HOME", ".hermes").join("config.yaml"), ""),
    };
    let add = |text: &str| match client {
        "codex" => add_to_toml(text, &entry),
        // JSON is YAML too.
        "hermes" => Ok(Some(format!("mcp_servers:\n  {NAME}: {entry}\n"))),
        _ => add_to_json(text, section, &entry),
    };
    let (name, alone) = (file.display(), add("").ok().flatten().unwrap_or_default());
    let tell = |text: String, is_written| {
        report(
            json!({"text": text.trim_end(), "file": file, "entry": entry, "written": is_written}),
            invocation.wants_json(),
        )
    };
    if client == "hermes" || invocation.matches.get_flag("print") {
        eprintln!("tabhand: add this to {name}");
        return tell(alone, false);
    }
    let unusable = |why: String| {
        Failure::new(
            tabhand::ErrorKind::File,
            format!("{name} was not changed: {why}. Mend it, or add --print to see the entry."),
        )
    };
    let old = match std::fs::read_to_string(&file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        read => read.map_err(|error| unusable(error.to_string()))?,
    };
    let (mark, old) = old.split_at(if old.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
    let Some(new) = add(old).map_err(unusable)? else {
        return tell(
            format!("{name} has an entry for tabhand, which was left as it is. A new one would be:\n{alone}"),
            false,
        );
    };
    replace(&file, &format!("{mark}{new}")).map_err(|error| unusable(error.to_string()))?;
    tell(format!("added tabhand to {name}. Start the client again."), true)
}
