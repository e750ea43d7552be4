//! The browser toolsets that Anthropic's and OpenAI's SDKs define. Each member becomes commands, which the dispatcher
//! runs like any other. The drivers in Python and TypeScript only carry a member here, and its result back.

mod anthropic;
mod openai;
mod words;

use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::DialogKind;
use tabhand_core::{Error, ErrorKind, Outcome, Result, inspect};

use crate::{Command, Output, Registry};

const NOTCH_PIXELS: f64 = 100.0;

/// One call of a toolset, or `state`, which only asks for the tabs.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    vendor: Vendor,
    name: String,
    #[serde(default)]
    input: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Vendor {
    Anthropic,
    OpenAi,
}

fn wrong(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Argument, message)
}

fn one(name: &str, arguments: Value) -> Result<Vec<Command>> {
    Ok(vec![Command::new(name, arguments)])
}

/// Both toolsets give a region by two corners.
fn zoom(input: &Value) -> Result<Vec<Command>> {
    match serde_json::from_value::<[i64; 4]>(input["region"].clone()) {
        Ok([left, top, right, bottom]) if (0..right).contains(&left) && (0..bottom).contains(&top) => {
            one("picture", json!({"region": format!("{left},{top},{},{}", right - left, bottom - top)}))
        }
        _ => Err(wrong("region is [left, top, right, bottom], in pixels of a screenshot.")),
    }
}

fn wheel(direction: &Value, pixels: f64, at: &Value) -> Result<Vec<Command>> {
    let (way, sign) = match direction.as_str() {
        Some("up") => ("down", -1.0),
        Some("left") => ("right", -1.0),
        Some("right") => ("right", 1.0),
        _ => ("down", 1.0),
    };
    one("wheel", json!({"x": at["x"], "y": at["y"], way: pixels * sign}))
}

fn drag<'a>(points: impl Iterator<Item = &'a Value>, modifiers: &Value) -> Result<Vec<Command>> {
    let points: Vec<_> = points.map(|point| format!("{},{}", point["x"], point["y"])).collect();
    one("drag_path", json!({"points": points, "modifiers": modifiers}))
}

/// Neither toolset has a member for a dialog, so its keys answer it, as a person's would. `None` if all is done.
async fn answering(registry: &Registry, command: Command, task: &str) -> Option<Command> {
    let Some(mut open) = registry.peek(task).await else { return Some(command) };
    let (dialog, typed) = (inspect::dialog(&open.task), &mut open.memory.prompt_text);
    typed.take_if(|_| dialog != Some(DialogKind::Prompt));
    let key = command.arguments["key"].as_str().and_then(|key| inspect::spell_key(key).ok());
    let action = match (dialog, command.name.as_str(), key.as_deref()) {
        (Some(_), "press", Some("Enter")) => "accept",
        (Some(_), "press", Some("Escape")) => "dismiss",
        (Some(DialogKind::Prompt), "type", _) if command.arguments["ref"].is_null() => {
            typed.get_or_insert_default().push_str(command.arguments["text"].as_str().unwrap_or_default());
            return None;
        }
        _ => return Some(command),
    };
    Some(Command::new("dialog", json!({"action": action, "prompt_text": typed.take().filter(|_| action == "accept")})))
}

/// Typing leaves the focus in a text field, where the next member's keys expect it. Filling in a form does not.
async fn run(registry: &Registry, command: Command, task: &str) -> Result<Output> {
    let field = &command.arguments["fields"][0];
    let (Some(target), Some(text)) = (field["ref"].as_str(), field["value"].as_str()) else {
        return registry.run(command, task).await;
    };
    let typing = Command::new("type", json!({"ref": target, "text": text}));
    let role = registry.peek(task).await.and_then(|open| inspect::role_of(&open.task, target)).unwrap_or_default();
    if role == "textbox" || role == "searchbox" {
        return registry.run(typing, task).await;
    }
    match registry.run(command, task).await {
        // With no such option, one that can be edited takes the text itself.
        Err(error) if role == "combobox" && error.outcome() == Outcome::NotDone => {
            let typed = registry.run(typing, task).await;
            typed.map_err(|other| if other.outcome() == Outcome::NotDone { error } else { other })
        }
        chosen => chosen,
    }
}

impl Member {
    /// The output's text is for the model. Its data has the `tabs`, and the `result` in the SDK's own form.
    pub async fn run(self, registry: &Registry, task: &str) -> Result<Output> {
        let done = Box::pin(self.perform(registry, task)).await;
        let in_their_words = |text: &str| words::renamed(text, self.vendor);
        let mut done = done.map_err(|error| error.clone().reworded(in_their_words(&error.to_string())));
        if let Ok(output) = &mut done {
            // Markdown does not quote the page's text.
            if self.name != "get_page_text" {
                output.reply.text = in_their_words(&output.reply.text);
            }
            for note in &mut output.reply.notes {
                let reworded = in_their_words(note);
                output.reply.text = output.reply.text.replacen(note.as_str(), &reworded, 1);
                *note = reworded;
            }
        }
        let tabs = registry.tabs(task).await;
        let (mut output, result) = match self.vendor {
            Vendor::Anthropic => anthropic::result(&self.name, done, &tabs)?,
            Vendor::OpenAi => openai::result(&self.name, &self.input, done)?,
        };
        output.data = Some(json!({"tabs": tabs, "result": result}));
        Ok(output)
    }

    async fn perform(&self, registry: &Registry, task: &str) -> Result<Output> {
        let Self { vendor, name, input } = self;
        let tab = input["tab_id"].as_str().filter(|id| !id.is_empty()).map(|id| {
            id.trim().parse::<u32>().map_err(|_| wrong("there is no tab with that tab_id. Use one of the listed tabs."))
        });
        let tab = tab.transpose()?;
        let mut commands = match (name.as_str(), vendor) {
            ("state" | "list_tabs", _) => Vec::new(),
            ("new_tab", _) => one("tabs", json!({"action": "open", "url": input["url"]}))?,
            ("switch_tab" | "close_tab", _) => {
                let tab = tab.ok_or_else(|| wrong("tab_id is missing. Use one of the listed tabs."))?;
                one("tabs", json!({"action": name.trim_end_matches("_tab"), "tab": tab}))?
            }
            ("screenshot", _) => one("picture", json!({}))?,
            ("zoom", _) => zoom(input)?,
            ("find", _) => one("find_like", json!({"text": input["query"]}))?,
            ("get_page_text", _) => one("read_whole", json!({}))?,
            (_, Vendor::Anthropic) => anthropic::commands(name, input)?,
            (_, Vendor::OpenAi) => openai::commands(name, input)?,
        };
        let is_elsewhere = |tabs: &[Value]| !tabs.iter().any(|it| it["active"] == true && it["id"] == json!(tab));
        let switches = tab.is_some() && !name.ends_with("_tab") && is_elsewhere(&registry.tabs(task).await);
        if switches {
            commands.insert(0, Command::new("tabs", json!({"action": "switch", "tab": tab})));
        }
        let (mut whole, mut has_acted) = (Output::default(), false);
        for (at, command) in commands.into_iter().enumerate() {
            let Some(command) = answering(registry, command, task).await else {
                return Ok(Output::text("typed into the prompt, which is still open. The key Enter accepts it"));
            };
            let earlier = if whole.reply.text.is_empty() { String::new() } else { format!("{}\n", whole.reply.text) };
            let mut output = run(registry, command, task).await.map_err(|error| {
                let outcome = if has_acted { Outcome::PartlyDone } else { error.outcome() };
                error.with_prefix(&earlier).with_outcome(outcome)
            })?;
            if switches && at == 0 {
                output.reply.text = output.reply.notes.join("\n");
            } else {
                has_acted = true;
            }
            output.reply.text.insert_str(0, &earlier);
            output.reply.notes.splice(0..0, whole.reply.notes);
            output.reply.downloads.splice(0..0, whole.reply.downloads);
            whole = output;
        }
        Ok(whole)
    }
}
