//! Typing that replaces a field's text exactly, and is read back.

use serde::Deserialize;
use serde_json::json;
use tabhand_backend::{Input, Key};

use crate::action::Action;
use crate::fault::{Step, fail};
use crate::keys::{holding, tap};
use crate::refs::Target;
use crate::settle::Delivery;
use crate::transcript::RecordedCall;
use crate::{ErrorKind, Reply, Result, Task, Then};

/// Masks and autocompletes need a key event for each character, and take short text. Longer text is inserted.
const MAX_KEYED_CHARS: usize = 80;
const MAX_TEXT_BYTES: usize = 1_000_000;
const MAX_SLIDER_STEPS: f64 = 500.0;

#[derive(Debug, Deserialize)]
struct Readied {
    method: Method,
    was: String,
    secret: bool,
    mac: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    /// The page script sets the value.
    Direct,
    Line,
    Lines,
    Editor,
    /// Boxes that each take a part, and pass the focus on.
    Boxes,
    /// A home-made slider.
    Arrows,
}

#[derive(Debug, Deserialize)]
struct ReadBack {
    text: Option<String>,
    delivery: Option<Delivery>,
}

impl Task {
    /// Replaces a field's text, reads it back, and says what changed. `{{name}}` types a secret.
    pub async fn type_text(&mut self, target: &str, text: &str, then: Then) -> Result<Reply> {
        self.intend(|| RecordedCall::Type(text.into(), then));
        run!(self, async {
            let (target, mut action) = (self.target(target).await?, self.action()?);
            let said = self.fill(&mut action, &target, text).await?;
            action.said.extend(said);
            action.reports_stillness = false;
            if then == Then::Submit && action.failure.is_none() && self.page().is_ok() {
                self.send(&mut action, &tap(Key::Named("Enter"))).await?;
                action.said.push("pressed Enter".into());
            }
            self.conclude(action).await
        })
    }

    /// Types into one field, and returns the sentence that says so unless the action has failed.
    pub(crate) async fn fill(&mut self, action: &mut Action, target: &Target, written: &str) -> Step<Option<String>> {
        if written.len() > MAX_TEXT_BYTES {
            return Err(fail(
                ErrorKind::Limit,
                format!("not done: a text has at most {MAX_TEXT_BYTES} bytes. Upload it as a file."),
            ));
        }
        let origin = self.refs.document(target.document).map(|document| document.origin.as_str()).unwrap_or_default();
        let text = self.vault.fill(written, origin)?.replace("\r\n", "\n");
        let request = json!({"length": text.encode_utf16().count(), "value": text.get(..text.len().min(100)), "breaks": text.contains('\n')});
        let (aimed, field) = self.ready::<Readied>(action, target, "readyField", request).await?;
        let name = self.say(&aimed.target);
        self.has_acted = true;

        let typed = self.enter_text(action, target, &field, &text).await;
        let read = match self.tolerate(action, typed).await? {
            Some(true) => self.call_on::<ReadBack>(target, "readBack", json!({})).await.map(Some),
            _ => Ok(None),
        };
        let Some(ReadBack { text: now, delivery }) = self.tolerate(action, read).await?.flatten() else {
            return Ok(Some(format!("typed into {name}; the page reacted before it could be read back")));
        };
        let holds = |task: &Self, now: &str| if field.secret { "something else".into() } else { task.quoted(now, 300) };
        let letters =
            |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
        let why = match (now, delivery) {
            (Some(now), _) if now == text => return Ok(Some(format!("typed into {name}"))),
            (now, Some(Delivery::Stopped { stray })) => {
                let so_far = now.map(|now| format!(" It holds {}.", holds(self, &now))).unwrap_or_default();
                format!(
                    "the page moved the focus from {name} to {}, so the other keys were stopped.{so_far}",
                    self.say_with_ref(&stray, target)
                )
            }
            (None, _) => return Ok(Some(format!("typed into {name}; it could not be read back, so check the page"))),
            (Some(now), _)
                if (now == field.was || now.is_empty())
                    && field.method != Method::Direct
                    && (letters(&now) != letters(&text) || now.is_empty()) =>
            {
                format!(
                    "{name} did not take the text, and {}.",
                    if now.is_empty() { "is empty".into() } else { format!("still holds {}", holds(self, &now)) }
                )
            }
            (Some(now), _) => return Ok(Some(format!("typed into {name}; the page made it {}", holds(self, &now)))),
        };
        action.fail(ErrorKind::NotApplied, format!("not done: {why}"));
        Ok(None)
    }

    /// False if the page is no longer there.
    async fn enter_text(&mut self, action: &mut Action, target: &Target, field: &Readied, text: &str) -> Step<bool> {
        let keys = |text: &str| text.chars().flat_map(|c| tap(Key::Char(c))).collect::<Vec<_>>();
        let mut events = Vec::new();
        match field.method {
            Method::Direct => return self.call_on::<()>(target, "commitChange", json!({})).await.map(|()| true),
            Method::Arrows => return self.slide(action, target, &field.was, text).await,
            Method::Boxes => {
                for (at, c) in text.char_indices() {
                    if at > 0 {
                        self.call_on::<()>(target, "nextBox", json!({})).await?;
                    }
                    if !self.send(action, &tap(Key::Char(c))).await? {
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
            // An editor draws only the lines in sight, so only its own shortcut selects them all.
            Method::Editor => {
                events = holding(&[Key::Named(if field.mac { "Meta" } else { "Control" })], tap(Key::Char('a')))
            }
            Method::Line | Method::Lines => {}
        }
        // Editors answer keys with indentation and closing brackets of their own, so they get none.
        let is_keyed = field.method != Method::Editor
            && text.chars().count() <= MAX_KEYED_CHARS
            && !text.contains(char::is_control);
        if text.is_empty() {
            events.extend(tap(Key::Named("Backspace")));
        } else if is_keyed {
            events.extend(keys(text));
        } else if self.session()?.backend.capabilities().insert_text {
            events.push(Input::Text(text.into()));
        } else {
            if !events.is_empty() && !self.send(action, &events).await? {
                return Ok(false);
            }
            return self.call_on::<()>(target, "insertText", json!({"text": text})).await.map(|()| true);
        }
        self.send(action, &events).await
    }

    /// Presses an arrow key once to learn the slider's step, and then as often as it takes.
    async fn slide(&mut self, action: &mut Action, target: &Target, was: &str, text: &str) -> Step<bool> {
        let (Ok(from), Ok(to)) = (was.parse::<f64>(), text.trim().parse::<f64>()) else {
            return Err(fail(
                ErrorKind::Argument,
                "not done: a slider takes a number. If it shows none, use browser_press with arrow keys.",
            ));
        };
        let arrow = tap(Key::Named(if to > from { "ArrowRight" } else { "ArrowLeft" }));
        if to == from || !self.send(action, &arrow).await? {
            return Ok(to == from);
        }
        let ReadBack { text: now, .. } = self.call_on(target, "readBack", json!({})).await?;
        let now = now.and_then(|now| now.parse::<f64>().ok()).filter(|now| *now != from);
        let steps = now.map_or(0.0, |now| ((to - now) / (now - from)).round().clamp(0.0, MAX_SLIDER_STEPS));
        self.send(action, &vec![arrow; steps as usize].concat()).await
    }
}
