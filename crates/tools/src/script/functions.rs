//! The functions of a script: each tool with its main arguments by position, and a few questions about the page.

use serde_json::{Map, Value, json};
use tabhand_core::{Error, ErrorKind, Mock, Result, batch};

use crate::tool::Call;
use crate::{Effect, Kind, Output, Tool};

const QUESTIONS: [&str; 4] = ["exists", "text", "value", "all"];
const MOCKS: [&str; 2] = ["mock", "unmock"];
/// Other names for a tool, as the shell and other runtimes have them.
const ALIASES: [&str; 3] = ["open", "goto", "sleep"];
const LOGS: [&str; 4] = ["console.log", "console.info", "console.warn", "console.error"];

/// A script must not go on reading the page while a person has it.
fn tools<'a>(offered: &[&'a Tool]) -> impl Iterator<Item = &'a Tool> {
    offered.iter().copied().filter(|tool| !matches!(tool.name, "browser_script" | "browser_job" | "browser_handover"))
}

/// Those that a message lists.
pub(super) fn main_names(offered: &[&Tool]) -> Vec<&'static str> {
    let mocks = MOCKS.into_iter().filter(|_| may_mock(offered));
    tools(offered).map(Tool::short_name).chain(QUESTIONS).chain(mocks).collect()
}

/// A fixed response can run any JavaScript in a site, as an expression can.
fn may_mock(offered: &[&Tool]) -> bool {
    offered.iter().any(|tool| tool.name == "browser_console")
}

pub(super) fn names(offered: &[&Tool]) -> Vec<String> {
    let others = [&QUESTIONS[..], &MOCKS, &ALIASES, &LOGS, &super::host::NAMES].concat();
    tools(offered).map(Tool::short_name).chain(others).map(Into::into).collect()
}

/// Whether a function only asks about the page, which is no step.
pub(super) fn is_question(name: &str) -> bool {
    QUESTIONS.contains(&name)
}

/// The call that is meant by another spelling of it.
pub(super) fn respell(name: &mut String, arguments: &mut Vec<Value>) {
    match (name.as_str(), &arguments[..]) {
        ("open" | "goto", _) => *name = "navigate".into(),
        ("sleep" | "wait", [Value::Number(time)]) => {
            // Other runtimes count milliseconds, and nobody sleeps for fewer than 20 of them.
            let seconds = time.as_f64().map(|time| if time >= 20.0 { time / 1000.0 } else { time });
            (*name, *arguments) = ("wait".into(), vec![json!({"pause": seconds})]);
        }
        ("tabs", [action, tab @ Value::Number(_)]) => *arguments = vec![action.clone(), json!({"tab": tab})],
        ("tabs", [action, url @ Value::String(_)]) => *arguments = vec![action.clone(), json!({"url": url})],
        _ => {}
    }
}

/// The address that a call opens, if it opens one.
pub(super) fn address_in<'a>(name: &str, arguments: &'a [Value]) -> Option<&'a str> {
    let named = arguments.last().and_then(|options| options.get("url")).filter(|_| matches!(name, "navigate" | "tabs"));
    named.or(arguments.first().filter(|_| name == "navigate"))?.as_str()
}

pub(super) fn is_log(name: &str) -> bool {
    LOGS.contains(&name)
}

/// Whether a call says by itself what to wait for, or answers what the page waits for.
pub(super) fn takes_over_waiting(name: &str, arguments: &[Value]) -> bool {
    let names_text = |given: &Value| given.is_string() || given.get("text").or(given.get("gone")).is_some();
    name == "dialog" || (name == "wait" && arguments.iter().any(names_text))
}

/// Also returns what the function may change.
pub(super) async fn call(host: &mut Call<'_>, name: &str, arguments: Vec<Value>) -> (Effect, Result<Output>) {
    match tools(host.offered).find(|tool| tool.short_name() == name) {
        Some(tool) => (tool.effect, call_tool(host, tool, arguments).await),
        None if MOCKS.contains(&name) => {
            (Effect::Reads, mock(host, name, &arguments).await.map(|()| Output::default()))
        }
        None => {
            let answer = ask(host, name, &arguments).await;
            (Effect::Reads, answer.map(|value| Output { data: Some(value), ..Output::default() }))
        }
    }
}

async fn call_tool(host: &mut Call<'_>, tool: &Tool, given: Vec<Value>) -> Result<Output> {
    let arguments = tool.check(named(tool, given)?.into(), host.caller)?;
    if arguments.optional("task_id").is_some() {
        return Err(Error::new(ErrorKind::Argument, "a script stays in its own task. Leave task_id out."));
    }
    Call { tool, arguments: &arguments, task: &mut *host.task, memory: &mut *host.memory, ..*host }.run().await
}

/// `type('e5', 'Ada', { submit: true })` as the object that the tool takes.
fn named(tool: &Tool, mut given: Vec<Value>) -> Result<Map<String, Value>> {
    let positional: Vec<_> = tool.parameters.iter().filter(|parameter| parameter.positional).collect();
    let is_fields = |at: usize| positional.get(at).is_some_and(|parameter| parameter.kind == Kind::Fields);
    let count = given.len();
    let options = given.pop_if(|last| last.is_object() && (!is_fields(count - 1) || last.get("fields").is_some()));
    let mut named = options.and_then(|options| options.as_object().cloned()).unwrap_or_default();
    let open: Vec<_> = positional.iter().filter(|parameter| !named.contains_key(parameter.name)).collect();
    if given.len() > open.len() {
        let (name, names) = (tool.short_name(), positional.iter().map(|parameter| format!("{}, ", parameter.name)));
        let message = format!("too many arguments. Call {name}({}{{ other arguments }}).", names.collect::<String>());
        return Err(Error::new(ErrorKind::Argument, message));
    }
    // An undefined ref must not pass for one that was left out, or text would go to the caret.
    if let Some((parameter, _)) = open.iter().zip(&given).find(|(_, value)| value.is_null()) {
        return Err(Error::new(ErrorKind::Argument, format!("not done: {} is undefined or null.", parameter.name)));
    }
    // With one argument, `type` has a text and no ref.
    let skipped =
        open.iter().rposition(|parameter| parameter.required).map_or(0, |last| (last + 1).saturating_sub(given.len()));
    let skipped = skipped.min(open.iter().take_while(|parameter| !parameter.required).count());
    named.extend(open.into_iter().skip(skipped).map(|parameter| parameter.name.to_owned()).zip(given));
    Ok(named)
}

/// `mock('/api/items', body, { status: 500, type: 'text/csv' })`. A body that is no string is sent as JSON.
async fn mock(host: &mut Call<'_>, name: &str, arguments: &[Value]) -> Result<()> {
    if !may_mock(host.offered) {
        let message = "not done: fixed responses are switched off with browser_console, by the setting tools.";
        return Err(Error::new(ErrorKind::Forbidden, message));
    }
    let wrong = || Error::new(ErrorKind::Argument, "call mock(pattern, body, { status, type }), or unmock().");
    let (pattern, body, options) = match (name, arguments) {
        ("unmock", []) => return host.task.unmock().await,
        ("mock", [Value::String(pattern), body]) => (pattern, body, &Map::new()),
        ("mock", [Value::String(pattern), body, Value::Object(options)]) => (pattern, body, options),
        _ => return Err(wrong()),
    };
    let status = options.get("status").map_or(Some(200), |status| status.as_u64()?.try_into().ok());
    let status = status.filter(|_| options.keys().all(|key| key == "status" || key == "type")).ok_or_else(wrong)?;
    let body = body.as_str().map_or_else(|| body.to_string(), Into::into);
    let mock = match options.get("type") {
        Some(given) => Mock::with_type(pattern, status, given.as_str().ok_or_else(wrong)?, body.as_bytes()),
        None => Mock::new(pattern, status, &body),
    };
    host.task.mock(mock?).await
}

async fn ask(host: &mut Call<'_>, name: &str, arguments: &[Value]) -> Result<Value> {
    if name == "sleep" {
        return Err(Error::new(ErrorKind::Argument, "sleep takes one number, as in sleep(500) for half a second."));
    }
    let ([Value::String(target)], true) = (arguments, is_question(name)) else {
        let why =
            if is_question(name) { "takes one ref or locator, as a string" } else { "is off, by the setting tools" };
        return Err(Error::new(ErrorKind::Argument, format!("{name} {why}.")));
    };
    let task = &mut *host.task;
    Ok(match name {
        "exists" => batch::exists(task, target).await?.into(),
        "text" => batch::text(task, target).await?.into(),
        "value" => batch::value(task, target).await?,
        _ => batch::all(task, target).await?.into(),
    })
}
