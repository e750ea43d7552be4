//! A shell command for every tool, made from the tool's definition.

use std::io::Read;
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, Command, ValueHint};
use serde_json::{Map, Value, json};
use tabhand::tools::{Kind, Parameter, Tool};
use tabhand::{ErrorKind, Table, TableFormat};
use url::Url;

use crate::invocation::{Invocation, task_flag};
use crate::outcome::{Failure, Outcome, describe, report};
use crate::runtime::with_browser;
use crate::session::{Request, Session};

pub fn name(tool: &Tool) -> String {
    if tool.short_name() == "navigate" { "open".into() } else { tool.short_name().replace('_', "-") }
}

pub fn command(tool: &Tool) -> Command {
    let summary = tool.description.split(". ").next().unwrap_or_default().trim_end_matches('.');
    let example = format!("Examples:\n  tabhand {} {}", name(tool), tool.example);
    let command = Command::new(name(tool))
        // Replies name tools as a model knows them.
        .alias(tool.name)
        .about(summary)
        .long_about(tool.description)
        .args(tool.parameters.iter().map(argument))
        .args(tool.parameters.iter().filter_map(as_flag))
        .arg(task_flag())
        .allow_negative_numbers(true)
        .after_help(example.trim_end().to_owned());
    match tool.short_name() {
        "navigate" => command.visible_alias("navigate"),
        "type" => command.allow_missing_positional(true),
        "drag" => command.mut_arg("path", |path| path.allow_hyphen_values(true)),
        "console" => command.visible_alias("eval"),
        "click" => command.arg(Arg::new("double").long("double").action(ArgAction::SetTrue).hide(true)),
        "vision" => command.visible_alias("screenshot"),
        "script" => command.mut_arg("code", |code| {
            code.value_name("FILE").value_hint(ValueHint::FilePath).help("The script, or - for standard input")
        }),
        "job" => command.mut_arg("code", |code| {
            code.value_name("FILE").value_hint(ValueHint::FilePath).help("Save this script, and not the task's steps")
        }),
        "table" => {
            let output = Arg::new("output").long("output").short('o').value_name("FILE").conflicts_with("cursor");
            command.arg(
                output.value_hint(ValueHint::FilePath).help("Write all rows to this file, as JSON if it ends in .json"),
            )
        }
        "network" => {
            let har = Arg::new("har").long("har").value_name("FILE").conflicts_with_all(["filter", "id", "cursor"]);
            command.arg(har.value_hint(ValueHint::FilePath).help("Write all requests to this file, as an HTTP Archive"))
        }
        // Left out, it stays as it is.
        "emulate" => command.mut_arg("offline", |offline| {
            offline
                .action(ArgAction::Set)
                .num_args(0..=1)
                .default_missing_value("true")
                .value_parser(clap::value_parser!(bool))
        }),
        "snapshot" => {
            let page = Arg::new("page").value_name("URL|FILE").value_hint(ValueHint::FilePath);
            let page = page.help("Print this page in a browser of its own, instead of the session's page");
            command.arg(page).after_help(format!("{example}\n  tabhand snapshot example.com"))
        }
        _ => command,
    }
}

/// What one command takes by position, another takes as a flag, so the flag is understood in both.
fn as_flag(parameter: &Parameter) -> Option<Arg> {
    let flag = Arg::new(format!("--{}", parameter.name)).long(parameter.name.replace('_', "-")).hide(true);
    (parameter.positional && !parameter.required).then(|| flag.conflicts_with(parameter.name))
}

fn argument(parameter: &Parameter) -> Arg {
    let mut argument = Arg::new(parameter.name).help(parameter.description).required(parameter.required);
    if !parameter.positional {
        argument = argument.long(parameter.name.replace('_', "-"));
    }
    if parameter.kind == Kind::Flag {
        return argument.action(ArgAction::SetTrue);
    }
    argument = argument.value_name(parameter.name.to_uppercase());
    match parameter.kind {
        Kind::Choice(words) => {
            argument.value_parser(PossibleValuesParser::new(words.iter().map(choice))).ignore_case(true)
        }
        Kind::List if !parameter.positional => argument.action(ArgAction::Append).value_delimiter(','),
        Kind::List => argument.action(ArgAction::Append),
        Kind::Paths => argument.action(ArgAction::Append).value_hint(ValueHint::FilePath),
        Kind::Fields => argument.action(ArgAction::Append).value_name("REF=VALUE"),
        _ => argument,
    }
}

fn choice(word: &&'static str) -> PossibleValue {
    PossibleValue::new(*word).aliases((*word == "open").then_some("new"))
}

pub fn run(tool: &Tool, invocation: &Invocation) -> Outcome {
    let mut arguments = Map::new();
    for parameter in tool.parameters {
        arguments.insert(parameter.name.into(), value(parameter, invocation)?);
    }
    if tool.short_name() == "click" {
        arguments.insert("double".into(), invocation.matches.get_flag("double").into());
    }
    if tool.short_name() == "snapshot"
        && let Some(page) = invocation.text("page")
    {
        if !is_ref(page) || Path::new(page).exists() {
            return snapshot_once(page, arguments, invocation);
        }
        arguments.insert("ref".into(), page.into());
    }
    if tool.short_name() == "type" && arguments["ref"].is_null() && invocation.text("text").is_some_and(is_ref) {
        return Err(Failure::usage("the text is missing. Give a ref and then a text, or only a text for the caret."));
    }
    if let Some(url) = arguments.get_mut("url")
        && let Some(file) = url.as_str().filter(|word| names_a_file(word))
    {
        *url = page_url(file)?.into();
    }
    let task = invocation.text("task_id").unwrap_or_default().into();
    if let Some(code) = arguments.get_mut("code").filter(|code| code.is_string()) {
        *code = read_script(code.as_str().unwrap_or_default())?.into();
    }
    if tool.short_name() == "table"
        && let Some(file) = invocation.text("output")
    {
        let request =
            Request::Tool { command: tabhand::Command::new(tool.name, arguments.into()), task, as_json: true };
        return write_table(Session::chosen(invocation)?.send(request)?, file, invocation);
    }
    let as_json = invocation.wants_json();
    if tool.short_name() == "network"
        && let Some(file) = invocation.text("har")
    {
        return crate::commands::save("save_har", Path::new(file), invocation);
    }
    let request = Request::Tool { command: tabhand::Command::new(tool.name, arguments.into()), task, as_json };
    report(Session::chosen(invocation)?.send(request)?, as_json)
}

fn read_script(file: &str) -> Result<String, Failure> {
    /// The tool's own limit, and room for carriage returns.
    const MAX_BYTES: u64 = 2 << 20;
    let (mut bytes, limit) = (Vec::new(), MAX_BYTES + 1);
    let read = match file {
        "-" => std::io::stdin().take(limit).read_to_end(&mut bytes),
        _ => std::fs::File::open(file).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
    };
    if bytes.len() as u64 > MAX_BYTES {
        let failure = Failure::new(ErrorKind::Limit, "not done: a script has at most 1 MiB of code. Split it.");
        return Err(failure.with_outcome(tabhand::Outcome::NotDone));
    }
    let read = read.and_then(|_| std::io::read_to_string(&bytes[..]));
    let code = read.map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => Failure::usage(format!("{file} is not UTF-8. Save it as UTF-8.")),
        kind => {
            Failure::usage(format!("{file} cannot be read: {kind}. Give a script's file, or - for standard input."))
        }
    })?;
    // The engine would count no line at a lone carriage return.
    Ok(code.replace("\r\n", "\n").replace('\r', "\n"))
}

fn write_table(mut result: Value, file: &str, invocation: &Invocation) -> Outcome {
    let table: Table = serde_json::from_value(result["data"].take()).map_err(Failure::broken)?;
    let by_ending = file.to_lowercase().ends_with(".json");
    let is_json = invocation.text("format").map_or(by_ending, |format| format.eq_ignore_ascii_case("json"));
    let text = table.write(if is_json { TableFormat::Json } else { TableFormat::Csv });
    std::fs::write(file, text)
        .map_err(|error| Failure::new(ErrorKind::File, format!("{file} cannot be written: {error}.")))?;
    let size = result["text"].as_str().and_then(|text| text.lines().next()).unwrap_or_default();
    report(json!({"text": format!("wrote {file}\n{size}"), "rows": table.rows.len()}), invocation.wants_json())
}

/// Numbers stay text: the registry reads them, and words its complaints, as it does for a model.
fn value(parameter: &Parameter, invocation: &Invocation) -> Result<Value, Failure> {
    if parameter.kind == Kind::Flag {
        return Ok(invocation.matches.get_one::<bool>(parameter.name).copied().into());
    }
    let Some(words) = invocation.matches.get_many::<String>(parameter.name) else {
        return Ok(as_flag(parameter).and_then(|flag| invocation.text(flag.get_id().as_str())).into());
    };
    let field = |word: &String| {
        let wrong = || Failure::usage(format!("{word:?} is not REF=VALUE. Write one like @e5=Ada."));
        split_field(word).map(|(target, value)| json!({"ref": target, "value": value})).ok_or_else(wrong)
    };
    // The session may have started in another folder.
    let absolute = |word: &String| std::path::absolute(word).map_or(word.clone(), |path| path.to_string_lossy().into());
    match parameter.kind {
        Kind::List => Ok(words.cloned().collect()),
        Kind::Paths => Ok(words.map(absolute).collect()),
        Kind::Fields => words.map(field).collect(),
        _ => Ok(invocation.text(parameter.name).into()),
    }
}

/// A file may be named like a host, so only a path or a page's ending counts.
fn names_a_file(word: &str) -> bool {
    (has_page_ending(word) || word.starts_with(['.', '/'])) && Path::new(word).is_file()
}

fn has_page_ending(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".html") || name.ends_with(".htm")
}

fn is_ref(word: &str) -> bool {
    word.trim_start_matches('@').strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok())
}

fn snapshot_once(page: &str, arguments: Map<String, Value>, invocation: &Invocation) -> Outcome {
    let mut config = invocation.config()?;
    // The user names the page, so no model's tool opens it.
    config.set("tools", "")?;
    let url = page_url(page)?;
    if url.starts_with("file:") {
        config.set("policy.allow_files", "true")?;
    }
    let is_default_view = arguments.values().all(|value| value.is_null() || *value == false);
    with_browser(&config, async |browser| {
        let registry = browser.registry();
        let mut output = registry.dispatch("browser_navigate", json!({"url": url}), "").await?;
        if !is_default_view {
            output.reply.notes.iter().for_each(|note| eprintln!("tabhand: {note}"));
            output = registry.dispatch("browser_snapshot", arguments.into(), "").await?;
        }
        report(describe(output, invocation.wants_json()), invocation.wants_json())
    })
}

/// The URL of a page that the user names by its URL or its path.
pub fn page_url(page: &str) -> Result<String, Failure> {
    if let Some(url) = Path::new(page).canonicalize().ok().and_then(|path| Url::from_file_path(path).ok()) {
        return Ok(url.into());
    }
    let first = page.split('/').next().unwrap_or_default().to_lowercase();
    let is_host = first.contains(['.', ':']) && !first.starts_with('.') || first == "localhost";
    if !is_host || has_page_ending(&first) {
        return Err(Failure::new(
            ErrorKind::File,
            format!("there is no file {page}. Give a file, or a URL with http://."),
        ));
    }
    Ok(page.into())
}

/// Splits `TARGET=VALUE` at the first `=` that is no part of a locator.
fn split_field(word: &str) -> Option<(&str, &str)> {
    let (mut open, mut depth, mut is_escaped) = (None, 0usize, false);
    for (at, c) in word.char_indices() {
        let ends_keyword = || {
            let part = word[..at].rsplit(">>").next().unwrap_or_default().trim().to_lowercase();
            ["css", "xpath", "id", "testid", "ref"].contains(&part.as_str())
        };
        match (c, open) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', _) => is_escaped = true,
            (_, Some(mark)) => open = (c != mark).then_some(mark),
            ('"' | '\'', _) => open = Some(c),
            ('[' | '(', _) => depth += 1,
            (']' | ')', _) => depth = depth.saturating_sub(1),
            ('=', _) if depth == 0 && !ends_keyword() => return Some((&word[..at], &word[at + 1..])),
            _ => {}
        }
    }
    None
}

#[test]
fn a_field_is_split_after_its_locator() {
    for target in ["@e5", "id=city", r#"row "a=b" >> css=input[name=x]"#, r#"textbox "5\" = ?""#] {
        assert_eq!(split_field(&format!("{target}=it's=1")), Some((target, "it's=1")));
    }
    assert_eq!(split_field("id=city"), None);
}
