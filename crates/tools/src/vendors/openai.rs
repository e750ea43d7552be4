//! The members of `openai.lib.browser`, after that module's own source.

use serde_json::{Value, json};
use tabhand_core::{Outcome, Result, Shown};

use super::{NOTCH_PIXELS, drag, one, wheel, words, wrong};
use crate::{Command, Output};

const MAX_TEXT_CHARS: usize = 50_000;
/// The SDK gives `amount` no unit. Nobody scrolls by so few pixels, so up to here it counts notches of the wheel.
const MAX_NOTCHES: f64 = 20.0;
/// The SDK refuses a label of over 256 bytes.
const MAX_LABEL_CHARS: usize = 60;

pub(super) fn commands(member: &str, input: &Value) -> Result<Vec<Command>> {
    let target = &input["target"];
    let seconds = |name: &str| input[name].as_f64().map(|millis| millis / 1000.0);
    let format = if input["filter"] == "interactive" { "interactive" } else { "tree" };
    match member {
        "navigate" => one("navigate", json!({"url": input["url"]})),
        "read_page" | "read_page_scoped" => {
            let max_tokens = input["root"].is_string().then_some(0);
            one("snapshot", json!({"ref": input["root"], "format": format, "max_tokens": max_tokens}))
        }
        "click" | "hover" | "scroll_to" => one(member, json!({"ref": target})),
        "type" => one("type", json!({"ref": target, "text": input["text"]})),
        "key" => {
            let keys: Vec<_> = input["keys"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            one("press", json!({"key": keys.join("+")}))
        }
        "scroll" => {
            let amount = input["amount"].as_f64().unwrap_or_default();
            wheel(&input["direction"], if amount <= MAX_NOTCHES { amount * NOTCH_PIXELS } else { amount }, &Value::Null)
        }
        "select_option" => one("select", json!({"ref": target, "values": input["values"]})),
        "wait_for" => one("wait", json!({"text": input["text"], "timeout": seconds("timeout_ms")})),
        "hover_at" => one("hover", json!({"x": input["x"], "y": input["y"]})),
        "set_checked" => one("fill_form", json!({"fields": [{"ref": target, "value": input["checked"]}]})),
        "click_at" => {
            let (x, y, button, count) = (&input["x"], &input["y"], &input["button"], &input["click_count"]);
            one("click", json!({"x": x, "y": y, "button": button, "count": count, "modifiers": input["keys"]}))
        }
        "drag_path" => drag(input["path"].as_array().into_iter().flatten(), &input["keys"]),
        "hold_keys" => one("hold_keys", json!({"keys": input["keys"], "seconds": seconds("duration_ms")})),
        "read_diagnostics" => one(if input["source"] == "network" { "network" } else { "console" }, json!({})),
        "run_script" => one("console", json!({"expression": input["source"]})),
        // The driver has put the grant's own fields in the place of its id.
        "upload_file" => one("upload", json!({"ref": target, "paths": input["paths"]})),
        "download_file" => Ok(vec![Command::new("click", json!({"ref": target})), Command::new("wait", json!({}))]),
        _ => Err(wrong("the toolset has no such member.")),
    }
}

/// A transfer's result has no room for words.
fn transfer(member: &str, done: Result<Output>) -> (Output, Value) {
    let (status, effect) = match &done {
        Ok(output) if member == "upload_file" || !output.reply.downloads.is_empty() => ("completed", "completed"),
        Err(error) if error.outcome() == Outcome::NotDone => ("refused", "none"),
        _ => ("unknown", "unknown"),
    };
    let result = json!({"version": 1, "status": status, "effect": effect, "cleanup": "not_started"});
    (done.unwrap_or_else(|error| Output::text(error.to_string())), result)
}

pub(super) fn result(member: &str, input: &Value, done: Result<Output>) -> Result<(Output, Value)> {
    if member.ends_with("_file") {
        return Ok(transfer(member, done));
    }
    let output = done?;
    let text = words::within(&output.reply.text, MAX_TEXT_CHARS, "\n");
    let result = match member {
        "state" => Value::Null,
        "read_page_scoped" => {
            let scope = |it: &Shown| json!({"ref": it.reference, "label": crate::text::cut(format!("{} {}", it.role, it.name).trim(), MAX_LABEL_CHARS)});
            let mut scopes: Vec<_> =
                output.reply.refs.iter().filter(|it| !tabhand_snapshot::is_control_role(&it.role)).collect();
            scopes.sort_by_key(|it| (it.reference.len(), &it.reference));
            scopes.dedup();
            json!({"version": 1, "text": text, "elements": [], "omitted": [], "scopes": Vec::from_iter(scopes.into_iter().map(scope))})
        }
        "read_diagnostics" => {
            let lines: Vec<_> = text.lines().collect();
            let older = lines.len().saturating_sub(input["limit"].as_u64().unwrap_or(100) as usize);
            let omitted = Vec::from_iter((older > 0).then_some("report_limit"));
            json!({"version": 1, "text": lines[older..].join("\n"), "elements": [], "omitted": omitted})
        }
        _ => text.into(),
    };
    Ok((output, result))
}
