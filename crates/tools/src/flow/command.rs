//! The command that a step stands for.

use crate::Command;
use serde_json::{Value, json};
use tabhand_core::Secret;
use tabhand_flow::{Direction, MockBody, Reading, Side, Step};

/// `refs` are those of the step's elements, in order. `None` for a step that only looks.
pub(super) fn command(step: &Step, refs: &[String], secrets: &[Secret]) -> Option<Command> {
    let target = refs.first().filter(|_| !matches!(step, Step::Drag(None, ..)));
    let typed = |text: &String| with_plain_braces(text, secrets);
    let at = |point: Option<(f64, f64)>, mut arguments: Value| {
        (arguments["ref"], arguments["x"], arguments["y"]) =
            (json!(target), json!(point.map(|it| it.0)), json!(point.map(|it| it.1)));
        arguments
    };
    let (name, arguments) = match step {
        Step::Open(url) => ("navigate", json!({"url": url})),
        Step::Back => ("back", json!({})),
        Step::Forward => ("forward", json!({})),
        Step::Reload => ("reload", json!({})),
        Step::Click(_, click) => {
            let (kind, hold) = (click.kind, click.hold.map(|time| time.as_secs_f64()));
            let how = json!({"button": kind.button, "count": kind.count, "modifiers": click.modifiers, "hold": hold});
            ("click", at(click.point, how))
        }
        Step::Hover(_, point) => ("hover", at(*point, json!({}))),
        Step::Drag(_, to, gesture) => {
            let path: Vec<_> = gesture.path.iter().map(|(x, y)| format!("{x},{y}")).collect();
            let hold = gesture.hold.map(|time| time.as_secs_f64());
            let place = gesture.side.map_or("to", |side| if side == Side::Before { "before" } else { "after" });
            (
                "drag",
                at(gesture.from, json!({place: to.as_ref().and(refs.last()), "path": path.join(" "), "hold": hold})),
            )
        }
        Step::Type(_, text) | Step::TypeAtCaret(text) => ("type", json!({"ref": target, "text": typed(text)})),
        Step::Append(_, text) => ("type", json!({"ref": target, "text": typed(text), "append": true})),
        Step::Replace(_, phrase, text) => ("type", json!({"ref": target, "text": typed(text), "replace": phrase})),
        Step::Pause(time) => ("wait", json!({"pause": time.as_secs_f64()})),
        Step::Set(_, values) => {
            let values: Vec<_> = values.iter().map(typed).collect();
            ("fill_form", json!({"fields": [{"ref": target, "values": values}]}))
        }
        Step::Select(_, values) => ("select", json!({"ref": target, "values": values})),
        Step::Upload(_, paths) => ("upload", json!({"ref": target, "paths": paths})),
        Step::Press(key, count) => ("press", json!({"key": key, "count": count})),
        Step::Scroll(_, way) => {
            let word = Direction::WORDS.into_iter().find(|(_, known)| known == way).map(|(word, _)| word);
            ("scroll", json!({"ref": target, "direction": word}))
        }
        Step::AcceptDialog(text) => ("dialog", json!({"action": "accept", "prompt_text": text.as_ref().map(typed)})),
        Step::DismissDialog => ("dialog", json!({"action": "dismiss"})),
        Step::OpenTab(url) => ("tabs", json!({"action": "open", "url": url})),
        Step::SwitchTab(tab) => ("tabs", json!({"action": "switch", "tab": tab})),
        Step::CloseTab(tab) => ("tabs", json!({"action": "close", "tab": tab})),
        Step::Wait(wait) => ("wait", json!({"text": wait.text, "gone": wait.gone, "timeout": wait.seconds})),
        Step::Mock(pattern, status, body) => {
            let (key, value) = match body {
                MockBody::Text(text) => ("body", text),
                MockBody::File(path) => ("file", path),
            };
            ("mock", json!({"pattern": pattern, "status": status, key: value}))
        }
        Step::Unmock => ("unmock", json!({})),
        Step::Emulate(name, value) => ("emulate", json!({name: value})),
        Step::Read(_, Reading::Table(locator, pages)) => {
            ("table", json!({"ref": locator.as_ref().map(ToString::to_string), "pages": pages}))
        }
        Step::Expect(_) | Step::Snapshot(_) | Step::Read(..) | Step::When(_) | Step::End => return None,
    };
    Some(Command::new(name, arguments))
}

/// A task refuses a `{{name}}` that is no secret's, unless a backslash stands before it.
fn with_plain_braces(text: &str, secrets: &[Secret]) -> String {
    let mut written = String::new();
    for (at, letter) in text.char_indices() {
        let inner = text[at..].strip_prefix("{{").unwrap_or_default();
        let name = inner.split(|it: char| !(it.is_alphanumeric() || "_- ".contains(it))).next().unwrap_or_default();
        let is_placeholder = !name.trim().is_empty() && inner[name.len()..].starts_with("}}");
        if is_placeholder && !secrets.iter().any(|secret| secret.name() == name) && !written.ends_with('\\') {
            written.push('\\');
        }
        written.push(letter);
    }
    written
}
