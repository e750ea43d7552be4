//! `browser_toolset_20260801`, after `anthropic/lib/tools/_toolsets` and the `BetaBrowser*Input` types of the SDK.

use serde_json::{Value, json};
use tabhand_core::Result;
use tabhand_flow::MAX_PRESSES;

use super::{NOTCH_PIXELS, drag, one, wheel, words, wrong};
use crate::{Command, Output};

/// The SDK cuts an action's line, and an error, at this many characters.
const MAX_LINE_CHARS: usize = 4096;
const MAX_TEXT_CHARS: usize = 50_000;

pub(super) fn commands(member: &str, input: &Value) -> Result<Vec<Command>> {
    let (target, text) = (&input["target"], input["text"].as_str().unwrap_or_default());
    let aimed = json!({"ref": target["ref"], "x": target["x"], "y": target["y"]});
    let click = |button: &str, count: u8| {
        let modifiers: Vec<_> =
            input["modifiers"].as_str().unwrap_or_default().split('+').filter(|it| !it.is_empty()).collect();
        let mut arguments = aimed.clone();
        (arguments["button"], arguments["count"], arguments["modifiers"]) =
            (button.into(), count.into(), modifiers.into());
        one("click", arguments)
    };
    match member {
        "navigate" => match input["url"].as_str().unwrap_or_default().trim().to_lowercase().as_str() {
            word @ ("back" | "forward" | "reload") => one(word, json!({})),
            _ => one("navigate", json!({"url": input["url"]})),
        },
        "left_click" => click("left", 1),
        "right_click" => click("right", 1),
        "middle_click" => click("middle", 1),
        "double_click" => click("left", 2),
        "triple_click" => click("left", 3),
        "hover" | "mouse_move" => one("hover", aimed),
        "left_click_drag" => drag([&input["from"], target].into_iter(), &Value::Null),
        "left_mouse_down" | "left_mouse_up" => {
            one(&member["left_".len()..], json!({"x": target["x"], "y": target["y"]}))
        }
        "scroll" => {
            wheel(&input["scroll_direction"], input["scroll_amount"].as_f64().unwrap_or(3.0) * NOTCH_PIXELS, target)
        }
        "scroll_to" => one("scroll_to", json!({"ref": target["ref"]})),
        "type" => one("type", json!({"text": text})),
        "key" => presses(text, input["repeat"].as_u64().unwrap_or(1).max(1) as usize),
        "hold_key" => one("hold_keys", json!({"keys": [text], "seconds": input["duration"]})),
        "form_input" => {
            // Python's SDK makes 3.0 of 3.
            let value =
                input["value"].as_f64().map_or_else(|| input["value"].clone(), |number| number.to_string().into());
            one("fill_form", json!({"fields": [{"ref": target["ref"], "value": value}]}))
        }
        "read_page" => {
            let (is_whole, part) = (input["filter"] == "all", input["ref"].as_str().filter(|it| !it.is_empty()));
            let format = if input["filter"] == "interactive" { "interactive" } else { "tree" };
            let max_tokens = (is_whole || part.is_some()).then_some(0);
            one(
                "snapshot",
                json!({"ref": part, "full": is_whole && part.is_none(), "format": format, "max_tokens": max_tokens}),
            )
        }
        "wait" => one("wait", json!({"pause": input["duration"]})),
        "file_upload" if input["document_ids"].get(0).is_some() => {
            Err(wrong("this browser takes paths, and no document_ids."))
        }
        "file_upload" => one("upload", json!({"ref": target["ref"], "paths": input["paths"]})),
        "read_console" => one("console", json!({"clear": true})),
        "read_network" => one("network", json!({})),
        "javascript_exec" => one("console", json!({"expression": text})),
        _ => Err(wrong("the toolset has no such member.")),
    }
}

/// All are checked first, so that a sentence given by mistake presses nothing.
fn presses(text: &str, repeat: usize) -> Result<Vec<Command>> {
    let keys: Vec<&str> = if text.trim().is_empty() { vec![text] } else { text.split_whitespace().collect() };
    keys.iter().try_for_each(|key| tabhand_core::inspect::check_key(key))?;
    if keys.len().saturating_mul(repeat) > MAX_PRESSES as usize {
        return Err(wrong(format!("press at most {MAX_PRESSES} keys in one call.")));
    }
    let press = |run: &[&str]| Command::new("press", json!({"key": run[0], "count": run.len()}));
    Ok(keys.repeat(repeat).chunk_by(|one, next| one == next).map(press).collect())
}

fn tab_entry(tab: &Value) -> Value {
    json!({"tab_id": tab["id"].to_string(), "title": tab["title"], "url": tab["url"], "active": tab["active"]})
}

pub(super) fn result(member: &str, done: Result<Output>, tabs: &[Value]) -> Result<(Output, Value)> {
    let output =
        done.map_err(|error| error.clone().reworded(words::within(&error.to_string(), MAX_LINE_CHARS, "\n")))?;
    let reply = &output.reply;
    let result = match member {
        "navigate" => {
            json!({"url": reply.url, "title": reply.title, "status": (reply.status != 0).then_some(reply.status)})
        }
        "state" | "list_tabs" => tabs.iter().map(tab_entry).collect(),
        "new_tab" | "switch_tab" => tabs.iter().find(|tab| tab["active"] == true).map(tab_entry).into(),
        "close_tab" | "screenshot" | "zoom" => Value::Null,
        "read_page" | "find" | "get_page_text" | "read_console" | "read_network" | "javascript_exec" => {
            words::within(&reply.text, MAX_TEXT_CHARS, "\n").into()
        }
        _ => words::within(&words::one_line(&reply.text), MAX_LINE_CHARS, "; ").into(),
    };
    Ok((output, result))
}
