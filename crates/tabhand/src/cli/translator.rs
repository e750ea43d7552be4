//! Turns agent-browser's commands into tabhand's, and makes up for what Hermes cannot see or ask.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabhand::{Command, Error, ErrorKind, Output, Registry, Reply, Result};

/// Hermes has no dialog tool for a local browser, so a dialog gets refs of its own.
const DIALOG_HELP: &str = "If you have no browser_dialog, use browser_click with ref @accept or @dismiss. \
                           For a prompt, browser_type with ref @accept sends the text.";
/// The script behind Hermes's `browser_get_images`, without its white space.
const IMAGES_SCRIPT: &str = "JSON.stringify([...document.images].map(img=>({src:img.src,alt:img.alt||'',\
    width:img.naturalWidth,height:img.naturalHeight})).filter(img=>img.src&&!img.src.startsWith('data:')))";
/// The latest events are enough for an agent that acts many times without looking.
const MAX_UNTOLD: usize = 20;

/// One of agent-browser's commands.
#[derive(Serialize, Deserialize)]
pub enum Order {
    Open {
        url: String,
    },
    Snapshot {
        full: bool,
    },
    Click {
        target: String,
    },
    Fill {
        target: String,
        text: String,
    },
    Scroll {
        direction: String,
    },
    Back,
    Press {
        key: String,
    },
    Eval {
        expression: String,
    },
    Screenshot {
        file: PathBuf,
        full: bool,
        annotate: bool,
    },
    Console {
        clear: bool,
    },
    Errors {
        clear: bool,
    },
    /// Starts the browser, so that its debugging port can be read.
    CdpUrl,
}

#[derive(Default)]
pub struct Translator {
    /// Hermes drops an action's reply, so its events wait here for the next snapshot.
    untold: Mutex<Vec<String>>,
}

impl Translator {
    pub async fn carry_out(&self, order: Order, registry: &Registry) -> Result<Value> {
        self.perform(order, registry).await.map_err(|error| match error.kind() {
            ErrorKind::Dialog => Error::new(error.kind(), with_dialog_help(&error.to_string())),
            ErrorKind::Script => {
                Error::new(error.kind(), format!("Evaluation error: {}", unmistakable(error.to_string())))
            }
            _ => error,
        })
    }

    async fn perform(&self, order: Order, registry: &Registry) -> Result<Value> {
        let run = |name, arguments| run(registry, name, arguments);
        let output = match order {
            Order::Open { url } => run("navigate", json!({"url": url})).await,
            Order::CdpUrl => run("location", json!({})).await,
            Order::Back => run("back", json!({})).await,
            Order::Click { target } if target == "@accept" || target == "@dismiss" => {
                run("dialog", json!({"action": &target[1..]})).await
            }
            Order::Click { target } => run("click", json!({"ref": target})).await,
            Order::Fill { target, text } if target == "@accept" => {
                run("dialog", json!({"action": "accept", "prompt_text": text})).await
            }
            Order::Fill { target, text } => match run("type", json!({"ref": target, "text": text})).await {
                // It may be a dropdown, for which Hermes has no other tool.
                Err(refusal) if refusal.kind() == ErrorKind::Refused && refusal.cover().is_none() => {
                    let set = run("fill_form", json!({"fields": [{"ref": target, "value": text}]})).await;
                    set.map_err(|error| if error.kind() == ErrorKind::Forbidden { refusal } else { error })
                }
                typed => typed,
            },
            Order::Press { key } => run("press", json!({"key": key})).await,
            Order::Scroll { direction } => run("scroll", json!({"direction": direction})).await,
            Order::Snapshot { full } => return self.snapshot(registry, full).await,
            Order::Eval { expression } => return self.evaluate(registry, &expression).await,
            Order::Screenshot { file, full, annotate } => {
                let arguments = json!({"file": file, "full": full, "annotate": annotate});
                return Ok(run("screenshot", arguments).await?.data.unwrap_or_default());
            }
            Order::Console { clear } => {
                let messages = items(run("messages", json!({"clear": clear})).await?);
                let messages: Value = messages.map(|it| json!({"type": it["level"], "text": it["text"]})).collect();
                return Ok(json!({"messages": messages}));
            }
            Order::Errors { clear } => {
                let errors = items(run("messages", json!({"exceptions": true, "clear": clear})).await?);
                let errors: Value = errors.map(|it| json!({"message": it["text"], "text": it["text"]})).collect();
                return Ok(json!({"errors": errors}));
            }
        };
        let reply = output?.reply;
        self.remember(&reply);
        Ok(json!({"url": reply.url, "title": reply.title, "text": reply.text}))
    }

    fn untold(&self) -> MutexGuard<'_, Vec<String>> {
        self.untold.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps a reply's events, and its live messages, which may be gone by the next snapshot.
    fn remember(&self, reply: &Reply) {
        let mut untold = self.untold();
        untold.extend(reply.notes.iter().chain(&reply.announcements).cloned());
        let excess = untold.len().saturating_sub(MAX_UNTOLD);
        untold.drain(..excess);
    }

    async fn snapshot(&self, registry: &Registry, full: bool) -> Result<Value> {
        // Hermes cuts a long snapshot itself, and keeps the whole in a file.
        let arguments = json!({"full": full, "max_tokens": full.then_some(0)});
        let (view, refs) = match run(registry, "snapshot", arguments).await.map(|output| output.reply) {
            Ok(reply) if reply.dialog.is_some() => (with_dialog_help(&reply.text), reply.refs),
            Ok(reply) => (reply.text, reply.refs),
            Err(error) if error.kind() == ErrorKind::Dialog => (with_dialog_help(&error.to_string()), Vec::new()),
            Err(error) => return Err(error),
        };
        let untold = std::mem::take(&mut *self.untold());
        let news = untold.iter().filter(|line| !view.contains(*line));
        let news: String = news.map(|line| format!("earlier: {line}\n")).collect();
        let refs: Map<_, _> =
            refs.into_iter().map(|it| (it.reference, json!({"role": it.role, "name": it.name}))).collect();
        Ok(json!({"snapshot": news + &view, "refs": refs}))
    }

    async fn evaluate(&self, registry: &Registry, expression: &str) -> Result<Value> {
        // Answered without a script, so that it works with expressions turned off, and is never cut.
        if expression.split_whitespace().collect::<String>() == IMAGES_SCRIPT {
            let images = items(run(registry, "get_images", json!({})).await?);
            let images: Value =
                images.filter(|it| it["src"].as_str().is_some_and(|src| !src.starts_with("data:"))).collect();
            return Ok(json!({"result": images.to_string()}));
        }
        let (value, reply) = match run(registry, "console", json!({"expression": expression})).await {
            // Hermes's guard against private addresses asks this, and carries on if it fails.
            Err(error) if error.kind() == ErrorKind::Forbidden && expression.trim() == "window.location.href" => {
                let reply = run(registry, "location", json!({})).await?.reply;
                (json!(reply.url), reply)
            }
            evaluated => evaluated.map(|output| (output.data.unwrap_or_default(), output.reply))?,
        };
        self.remember(&reply);
        Ok(json!({"result": value}))
    }
}

async fn run(registry: &Registry, name: &str, arguments: Value) -> Result<Output> {
    registry.run(Command::new(name, arguments), "").await
}

fn items(output: Output) -> impl Iterator<Item = Value> {
    let items = if let Some(Value::Array(items)) = output.data { items } else { Vec::new() };
    items.into_iter()
}

fn with_dialog_help(text: &str) -> String {
    format!("{text}\n{DIALOG_HELP}")
}

/// Hermes takes certain words to mean that the browser cannot evaluate at all, and tells its model so.
/// With a no-break space they read the same, and no longer match.
fn unmistakable(mut message: String) -> String {
    for (first, second) in [("not", "found"), ("not", "supported"), ("unknown", "command"), ("no such", "command")] {
        while let Some(at) = message.to_ascii_lowercase().find(&format!("{first} {second}")) {
            message.replace_range(at + first.len()..=at + first.len(), "\u{a0}");
        }
    }
    message
}
