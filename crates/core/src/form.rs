//! Filling many fields of any kind in one call.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use tabhand_backend::Key;

use crate::action::Action;
use crate::fault::{Fault, Step, fail};
use crate::keys::tap;
use crate::refs::Target;
use crate::refusal::Mention;
use crate::transcript::RecordedCall;
use crate::{ErrorKind, Field, Reply, Result, Task, Then};

const MAX_FIELDS: usize = 200;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    Toggle,
    Choice,
    File,
}

#[derive(Debug, Deserialize)]
struct Described {
    kind: Kind,
    target: Mention,
    checked: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ending {
    button: Option<u32>,
    takes_enter: bool,
}

impl Task {
    /// Sets text fields, checkboxes, radios, selects and file inputs in order, and reports each.
    ///
    /// If one cannot be set, the others still are, the form is not submitted, and the call is an error.
    pub async fn fill_form(&mut self, fields: &[Field], then: Then) -> Result<Reply> {
        self.intend(|| RecordedCall::Fill { fields: fields.into(), set: Vec::new(), then });
        run!(self, async {
            if fields.is_empty() || fields.len() > MAX_FIELDS {
                return Err(fail(ErrorKind::Argument, format!("give 1 to {MAX_FIELDS} fields.")));
            }
            let mut targets = Vec::new();
            for field in fields {
                targets.push(self.target(&field.target).await?);
            }
            let (mut action, mut failures) = (self.action()?, Vec::new());
            for (field, target) in fields.iter().zip(&targets) {
                let outcome = match self.page() {
                    Ok(_) if tokio::time::Instant::now() >= self.deadline => {
                        Err(fail(ErrorKind::Timeout, "not done: time ran out."))
                    }
                    Ok(_) => self.set_field(&mut action, target, &field.values).await,
                    Err(fault) => Err(fault),
                };
                let error = match outcome {
                    Ok(said) => {
                        action.said.extend(said);
                        action.failure.take()
                    }
                    Err(Fault::Failed(error)) => Some(error),
                    Err(Fault::Dialog | Fault::Moved) => {
                        Some(crate::Error::new(ErrorKind::NotApplied, "not done: the page changed first."))
                    }
                    Err(fault) => return Err(fault),
                };
                action.said.extend(error.as_ref().map(|error| format!("{}: {error}", target.label())));
                self.record_field(error.is_none());
                failures.extend(error);
            }
            action.reports_stillness = false;
            if let Some(first) = failures.first() {
                let unsent = if then == Then::Submit { ", so the form was not submitted" } else { "" };
                action.fail(
                    first.kind(),
                    format!("{} of {} fields could not be set{unsent}", failures.len(), fields.len()),
                );
            } else {
                let ended = self.end_form(&mut action, &targets[targets.len() - 1], then).await;
                match ended {
                    Err(Fault::Failed(error)) => {
                        action.fail(error.kind(), format!("the fields are set, but submitting was {error}"))
                    }
                    Err(Fault::Dialog | Fault::Moved) if then == Then::Submit => {
                        action.fail(ErrorKind::NotApplied, "the page changed before the form was submitted".into())
                    }
                    outcome => _ = self.tolerate(&mut action, outcome).await?,
                }
            }
            self.conclude(action).await
        })
    }

    async fn set_field(&mut self, action: &mut Action, target: &Target, values: &[String]) -> Step<Option<String>> {
        let field: Described = self.call_on(target, "fieldKind", json!({})).await?;
        let name = self.say(&field.target);
        let said = match (field.kind, values) {
            (Kind::Choice, _) => self.choose(action, target, values).await?,
            (Kind::File, _) => {
                self.attach(action, target, &values.iter().map(PathBuf::from).collect::<Vec<_>>()).await?
            }
            (Kind::Text, [text]) => self.fill(action, target, text).await?,
            (Kind::Toggle, [value]) => {
                let wanted = match value.trim().to_lowercase().as_str() {
                    "true" | "on" | "yes" | "1" | "checked" => true,
                    "false" | "off" | "no" | "0" | "unchecked" => false,
                    label if label == field.target.name.to_lowercase() => true,
                    _ => return Err(fail(ErrorKind::Argument, format!("not done: {name} takes true or false."))),
                };
                let toggle = Target { id: field.target.id, ..*target };
                if wanted != field.checked
                    && self.click_step(action, &toggle).await?
                    && self.call_on::<Option<bool>>(&toggle, "checked", json!({})).await? == Some(!wanted)
                {
                    action.fail(ErrorKind::NotApplied, format!("not done: {name} was clicked, and did not change."));
                }
                action.failure.is_none().then(|| format!("{} {name}", if wanted { "checked" } else { "unchecked" }))
            }
            _ => return Err(fail(ErrorKind::Argument, format!("not done: {name} takes exactly one value."))),
        };
        // The next field may depend on what this one loads.
        self.pause(action).await?;
        Ok(said)
    }

    async fn end_form(&mut self, action: &mut Action, last: &Target, then: Then) -> Step<()> {
        self.page()?;
        let ending: Ending = self.call_on(last, "finishForm", json!({"submits": then == Then::Submit})).await?;
        match (then, ending.button) {
            (Then::Submit, Some(button)) => {
                let button = last.beside(button);
                let mention: Mention = self.call_on(&button, "mention", json!({})).await?;
                self.record_target(&button).await;
                self.click_step(action, &button).await?;
                action.said.extend(action.failure.is_none().then(|| format!("submitted with {}", self.say(&mention))));
            }
            (Then::Submit, None) if ending.takes_enter => {
                self.send(action, &tap(Key::Named("Enter"))).await?;
                action.said.push("pressed Enter".into());
            }
            (Then::Submit, None) => {
                return Err(fail(
                    ErrorKind::NotFound,
                    "not done: they have no submit button. Click the one that you mean.",
                ));
            }
            _ => return Ok(()),
        }
        action.reports_stillness = true;
        Ok(())
    }
}
