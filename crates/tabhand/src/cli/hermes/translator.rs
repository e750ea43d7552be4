//! Carries out agent-browser's commands on a task, and makes up for what Hermes cannot see or ask.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Map, Value, json};
use tabhand::tools::draw_refs;
use tabhand::{
    Answer, Area, ClickOptions, ConsoleEntry, Direction, Error, ErrorKind, Field, Reply, Result, SnapshotOptions,
    TabAction, Task, Then,
};

use super::Order;

/// Hermes has no dialog tool for a local browser, so a dialog gets refs of its own.
const DIALOG_HELP: &str = "To answer the dialog, use browser_dialog if you have it. Otherwise use browser_click with ref @accept or @dismiss. \
                           For a prompt, browser_type with ref @accept sends the text.";
/// The script behind Hermes's `browser_get_images`, without its white space.
const IMAGES_SCRIPT: &str = "JSON.stringify([...document.images].map(img=>({src:img.src,alt:img.alt||'',\
    width:img.naturalWidth,height:img.naturalHeight})).filter(img=>img.src&&!img.src.startsWith('data:')))";
/// The latest events are enough for an agent that acts many times without looking.
const MAX_UNTOLD: usize = 20;

#[derive(Default)]
pub struct Translator {
    /// Hermes drops an action's reply, so its events wait here for the next snapshot.
    untold: Mutex<Vec<String>>,
}

impl Translator {
    pub async fn carry_out(&self, order: Order, task: &mut Task) -> Result<Value> {
        self.perform(order, task).await.map_err(|error| match error.kind() {
            ErrorKind::Dialog => Error::new(error.kind(), with_dialog_help(&error.to_string())),
            ErrorKind::Script => {
                Error::new(error.kind(), format!("Evaluation error: {}", unmistakable(error.to_string())))
            }
            _ => error,
        })
    }

    async fn perform(&self, order: Order, task: &mut Task) -> Result<Value> {
        let reply = match order {
            Order::Open { url } => task.navigate(&url).await?,
            Order::CdpUrl => task.tabs(TabAction::List).await?,
            Order::Back => task.back().await?,
            Order::Click { target } if target == "@accept" => task.dialog(Answer::Accept(None)).await?,
            Order::Click { target } if target == "@dismiss" => task.dialog(Answer::Dismiss).await?,
            Order::Click { target } => task.click(&target, &ClickOptions::default()).await?,
            Order::Fill { target, text } if target == "@accept" => task.dialog(Answer::Accept(Some(text))).await?,
            Order::Fill { target, text } => match task.type_text(&target, &text, Then::Stay).await {
                // No input was sent. It may be a dropdown, for which Hermes has no other tool.
                Err(error) if error.kind() == ErrorKind::Refused => {
                    task.fill_form(&[Field::new(target, text)], Then::Stay).await?
                }
                typed => typed?,
            },
            Order::Press { key } => task.press(&key).await?,
            Order::Scroll { direction } => task.scroll(direction_named(&direction)?, None).await?,
            Order::Snapshot { full } => return self.snapshot(task, full).await,
            Order::Eval { expression } => return self.evaluate(task, &expression).await,
            Order::Screenshot { file, full, annotate } => return screenshot(task, &file, full, annotate).await,
            Order::Console { clear } => {
                let messages = console(task, clear, |entry| entry.level != "exception");
                return Ok(
                    json!({"messages": Value::from_iter(messages.map(|it| json!({"type": it.level, "text": it.text})))}),
                );
            }
            Order::Errors { clear } => {
                let errors = console(task, clear, |entry| entry.level == "exception");
                return Ok(
                    json!({"errors": Value::from_iter(errors.map(|it| json!({"message": it.text, "text": it.text})))}),
                );
            }
        };
        self.remember(&reply);
        Ok(json!({"url": reply.url, "title": reply.title, "text": reply.text}))
    }

    fn untold(&self) -> MutexGuard<'_, Vec<String>> {
        self.untold.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps a reply's events, and its live messages, which may be gone by the next snapshot.
    fn remember(&self, reply: &Reply) {
        let is_live = |line: &&str| ["+ alert ", "+ status "].iter().any(|start| line.starts_with(start));
        let mut untold = self.untold();
        untold.extend(reply.notes.iter().cloned().chain(reply.text.lines().filter(is_live).map(Into::into)));
        let excess = untold.len().saturating_sub(MAX_UNTOLD);
        untold.drain(..excess);
    }

    async fn snapshot(&self, task: &mut Task, full: bool) -> Result<Value> {
        // Hermes cuts a long snapshot itself, and keeps the whole in a file.
        let options = if full { SnapshotOptions::whole_page() } else { SnapshotOptions::default() };
        let (view, refs) = match task.snapshot(&options).await {
            Ok(reply) if reply.dialog.is_some() => (with_dialog_help(&reply.text), reply.refs),
            Ok(reply) => (reply.text, reply.refs),
            Err(error) if error.kind() == ErrorKind::Dialog => (with_dialog_help(&error.to_string()), Vec::new()),
            Err(error) => return Err(error),
        };
        let untold = std::mem::take(&mut *self.untold());
        let news = untold.iter().map(|line| line.trim_start_matches("+ ")).filter(|line| !view.contains(line));
        let news: String = news.map(|line| format!("earlier: {line}\n")).collect();
        let refs: Map<_, _> =
            refs.into_iter().map(|it| (it.reference, json!({"role": it.role, "name": it.name}))).collect();
        Ok(json!({"snapshot": news + &view, "refs": refs}))
    }

    async fn evaluate(&self, task: &mut Task, expression: &str) -> Result<Value> {
        // Answered without a script, so that it works with expressions turned off, and is never cut.
        if expression.split_whitespace().collect::<String>() == IMAGES_SCRIPT {
            let mut images = task.images().await?;
            images.retain(|image| !image.src.starts_with("data:"));
            return Ok(json!({"result": json!(images).to_string()}));
        }
        // Hermes's guard against private addresses asks this, and carries on if it fails.
        if expression.trim() == "window.location.href" && !task.settings().expressions {
            let reply = task.tabs(TabAction::List).await?;
            self.remember(&reply);
            return Ok(json!({"result": reply.url}));
        }
        let evaluated = task.evaluate(expression).await?;
        self.remember(&evaluated.reply);
        Ok(json!({"result": evaluated.value}))
    }
}

fn with_dialog_help(text: &str) -> String {
    format!("{}\n{DIALOG_HELP}", text.replace(" Answer it with browser_dialog.", ""))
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

fn direction_named(name: &str) -> Result<Direction> {
    match name {
        "up" => Ok(Direction::Up),
        "down" => Ok(Direction::Down),
        "left" => Ok(Direction::Left),
        "right" => Ok(Direction::Right),
        _ => Err(Error::new(ErrorKind::Argument, "scroll takes up, down, left or right.")),
    }
}

fn console(task: &mut Task, clear: bool, which: fn(&ConsoleEntry) -> bool) -> impl Iterator<Item = ConsoleEntry> {
    let entries = task.console();
    if clear {
        task.clear_console(which);
    }
    entries.into_iter().filter(which)
}

async fn screenshot(task: &mut Task, file: &Path, full: bool, annotate: bool) -> Result<Value> {
    let shot = task.screenshot(if full { &Area::Page } else { &Area::Screen }).await?;
    let mut data = json!({"path": file.to_string_lossy()});
    if annotate {
        let annotations = shot.controls.iter().map(|(shown, place)| {
            let number = shown.reference.trim_start_matches('e').parse::<u64>().ok();
            json!({"ref": shown.reference, "number": number, "role": shown.role, "name": shown.name, "box": place})
        });
        data["annotations"] = annotations.collect();
    }
    let png = if annotate { draw_refs(shot)? } else { shot.png };
    let unwritten = |error| Error::new(ErrorKind::File, format!("{} cannot be written: {error}.", file.display()));
    std::fs::write(file, png).map_err(unwritten)?;
    Ok(data)
}
