//! Turns a log entry into one line of text.

use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::Event;
use tabhand_rpc::bounded;

use super::state::State;
use super::{items, text};

/// As much of an object as a browser's console previews.
const PREVIEW_ITEMS: usize = 10;
const PREVIEW_DEPTH: usize = 2;
const MAX_FRAMES: usize = 10;
/// Far more than anyone reads, and little enough that a page cannot fill the event queue with a few messages.
const MAX_CHARS: usize = 10_000;

/// Reads an entry, without its arguments if they are nested too deeply to read.
pub(super) fn parse(event: tabhand_rpc::Event<'_>) -> tabhand_rpc::Result<Value> {
    #[derive(Deserialize)]
    struct Shallow {
        r#type: Value,
        method: Option<Value>,
        level: Value,
        source: Value,
        text: Value,
    }

    event.parse().or_else(|_| {
        let Shallow { r#type, method, level, source, text } = event.parse()?;
        Ok(json!({"type": r#type, "method": method, "level": level, "source": source, "text": text}))
    })
}

pub(super) fn report(state: &State, entry: &Value) {
    let Some(tab) = state.tab_of(&text(&entry["source"]["context"])) else { return };
    if entry["type"] == "javascript" && entry["level"] == "error" {
        state.log_cors_refusal(&tab, &text(&entry["text"]));
        let frame = |frame: &Value| {
            let [line, column] = ["lineNumber", "columnNumber"].map(|key| frame[key].as_u64().unwrap_or_default() + 1);
            format!("\n    at {}:{line}:{column}", text(&frame["url"]))
        };
        let stack: String = items(&entry["stackTrace"]["callFrames"]).iter().take(MAX_FRAMES).map(frame).collect();
        let text = bounded(text(&entry["text"]), MAX_CHARS) + &bounded(stack, MAX_CHARS);
        return state.emit(Event::Exception { tab, text });
    }
    let level = match (entry["level"].as_str(), entry["method"].as_str()) {
        (Some("warn"), _) => "warning",
        (Some(level @ ("error" | "debug")), _) | (_, Some(level @ "info")) => level,
        _ => "log",
    };
    // The driver's own text has applied `%s` and the like, but shows an object only as `Object(2)`.
    let arguments = items(&entry["args"]);
    let text = if arguments.first().is_none_or(|first| text(&first["value"]).contains('%')) {
        text(&entry["text"])
    } else {
        arguments.iter().map(|argument| preview(argument, 0)).collect::<Vec<_>>().join(" ")
    };
    state.emit(Event::Console { tab, level: level.into(), text: bounded(text, MAX_CHARS) });
}

fn preview(remote: &Value, depth: usize) -> String {
    let list = |show: &dyn Fn(&Value) -> String| {
        let all = items(&remote["value"]);
        let shown = all.iter().take(PREVIEW_ITEMS).map(show);
        shown.chain((all.len() > PREVIEW_ITEMS).then(|| "…".into())).collect::<Vec<_>>().join(", ")
    };
    match (remote["type"].as_str().unwrap_or_default(), &remote["value"]) {
        ("string", value) if depth > 0 => value.to_string(),
        (_, Value::String(value)) => value.clone(),
        (_, value @ (Value::Number(_) | Value::Bool(_))) => value.to_string(),
        ("array" | "set", Value::Array(_)) if depth < PREVIEW_DEPTH => {
            format!("[{}]", list(&|item| preview(item, depth + 1)))
        }
        ("object" | "map", Value::Array(_)) if depth < PREVIEW_DEPTH => {
            let key = |key: &Value| key.as_str().map_or_else(|| preview(key, depth + 1), str::to_owned);
            format!("{{{}}}", list(&|pair| format!("{}: {}", key(&pair[0]), preview(&pair[1], depth + 1))))
        }
        ("node", node) if node["localName"].is_string() => format!("<{}>", text(&node["localName"])),
        (kind, _) => kind.into(),
    }
}
