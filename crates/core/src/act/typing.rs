//! Typing that replaces a field's text exactly, and is read back.

use tabhand_backend::{Input, Key};

use super::{Action, Show};
use crate::error::ErrorKind;
use crate::facts::{Done, Problem, ReadAs, Step, Target, invalid};
use crate::keys::{holding, tap};
use crate::options::Then;
use crate::protocol::{CommitChange, Delivery, InsertText, Method, NextBox, ReadBack, ReadyField, TextField, Typed};

/// Masks and autocompletes need a key event for each character, and take short text. Longer text is inserted.
const MAX_KEYED_CHARS: usize = 80;
const MAX_TEXT_BYTES: usize = 1_000_000;
const MAX_SLIDER_STEPS: f64 = 500.0;

impl Action<'_> {
    pub async fn type_text(&mut self, target: &Target, text: &str, then: Then) -> Step<()> {
        self.show = Show::AnyChange;
        let done = self.fill(target, text).await?;
        self.did(done);
        if then == Then::Submit && self.browser().page().is_ok() {
            self.press_enter().await?;
        }
        Ok(())
    }

    /// Types into one field, and reads it back.
    pub(super) async fn fill(&mut self, target: &Target, written: &str) -> Step<Done> {
        if written.len() > MAX_TEXT_BYTES {
            let message = format!("not done: a text has at most {MAX_TEXT_BYTES} bytes. Upload it as a file.");
            return Err(invalid(ErrorKind::Limit, message));
        }
        let origin = self.page.refs().document(target.document).map(|it| it.origin.as_str()).unwrap_or_default();
        let text = self.browser().vault().fill(written, origin)?.replace("\r\n", "\n");
        let value = text.get(..text.len().min(100)).map(str::to_owned);
        let request = ReadyField { length: text.encode_utf16().count(), value, breaks: text.contains('\n') };
        let (aimed, ready) = self.ready(target, &request).await?;
        let field = aimed.target;

        let typed = self.enter_text(target, &ready, &text).await;
        let read = match self.unless_interrupted(typed).await? {
            Some(true) => self.page.call_on(target, &ReadBack {}).await.map(Some),
            _ => Ok(None),
        };
        let Some(Typed { text: now, delivery }) = self.unless_interrupted(read).await?.flatten() else {
            return Ok(Done::Typed { field, read: ReadAs::Interrupted });
        };
        self.changed_values += u32::from(now.as_ref() != Some(&ready.was));
        let shown = |now: String| (!ready.secret || now.is_empty()).then_some(now);
        let letters =
            |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
        let read = match (now, delivery) {
            (Some(now), _) if now == text => ReadAs::Same,
            (now, Some(Delivery::Stopped { stray })) => {
                return Err(Problem::KeysStopped { field, stray, at: *target, holds: now.map(shown) }.into());
            }
            (None, _) => ReadAs::Unreadable,
            (Some(now), _)
                if (now == ready.was || now.is_empty())
                    && ready.method != Method::Direct
                    && (letters(&now) != letters(&text) || now.is_empty()) =>
            {
                return Err(Problem::TextNotTaken { field, holds: shown(now) }.into());
            }
            (Some(now), _) => ReadAs::Other(shown(now)),
        };
        Ok(Done::Typed { field, read })
    }

    /// False if the page is no longer there.
    async fn enter_text(&mut self, target: &Target, field: &TextField, text: &str) -> Step<bool> {
        let keys = |text: &str| text.chars().flat_map(|c| tap(Key::Char(c))).collect::<Vec<_>>();
        let mut events = Vec::new();
        match field.method {
            Method::Direct => return self.page.call_on(target, &CommitChange {}).await.map(|()| true),
            Method::Arrows => return self.slide(target, &field.was, text).await,
            Method::Boxes => {
                for (at, c) in text.char_indices() {
                    if at > 0 {
                        self.page.call_on(target, &NextBox {}).await?;
                    }
                    if !self.send(&tap(Key::Char(c))).await? {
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
        } else if self.browser().capabilities()?.insert_text {
            events.push(Input::Text(text.into()));
        } else {
            if !events.is_empty() && !self.send(&events).await? {
                return Ok(false);
            }
            return self.page.call_on(target, &InsertText { text: text.into() }).await.map(|()| true);
        }
        self.send(&events).await
    }

    /// Presses an arrow key once to learn the slider's step, and then as often as it takes.
    async fn slide(&mut self, target: &Target, was: &str, text: &str) -> Step<bool> {
        let (Ok(from), Ok(to)) = (was.parse::<f64>(), text.trim().parse::<f64>()) else {
            return Err(invalid(
                ErrorKind::Argument,
                "not done: a slider takes a number. If it shows none, use browser_press with arrow keys.",
            ));
        };
        let arrow = tap(Key::Named(if to > from { "ArrowRight" } else { "ArrowLeft" }));
        if to == from || !self.send(&arrow).await? {
            return Ok(to == from);
        }
        let Typed { text: now, .. } = self.page.call_on(target, &ReadBack {}).await?;
        let now = now.and_then(|now| now.parse::<f64>().ok()).filter(|now| *now != from);
        let steps = now.map_or(0.0, |now| ((to - now) / (now - from)).round().clamp(0.0, MAX_SLIDER_STEPS));
        self.send(&vec![arrow; steps as usize].concat()).await
    }
}
