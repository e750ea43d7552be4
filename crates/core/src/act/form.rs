//! Filling many fields of any kind in one call.

use std::path::PathBuf;

use tabhand_snapshot::Focus;
use tokio::time::Instant;

use super::{Action, Show};
use crate::boxed;
use crate::error::Outcome;
use crate::facts::{Done, Fault, Problem, Step, Target};
use crate::options::{Field, Then};
use crate::protocol::{Checked, Describe, FieldKind, FinishForm, FormField, Kind, Place, Refusal};

pub(crate) const MAX_FIELDS: usize = 200;

/// How a form is submitted.
pub(crate) enum Submit {
    Button(Target),
    Enter,
}

impl Action<'_> {
    /// Sets each field, going on past those that fail. Returns which were set.
    #[boxed]
    pub async fn set_fields(&mut self, fields: &[Field], targets: &[Target]) -> Step<Vec<bool>> {
        self.show = Show::AnyChange;
        let mut were_set = Vec::new();
        for (field, target) in fields.iter().zip(targets) {
            let changed_before = self.changed_values;
            let outcome = match self.browser().page() {
                Ok(_) if Instant::now() >= self.browser().deadline() => {
                    Err(Problem::FieldSkipped { is_out_of_time: true }.into())
                }
                Ok(_) => self.set_field(target, &field.values).await,
                Err(fault) => Err(fault),
            };
            were_set.push(outcome.is_ok());
            let problem = match outcome {
                Ok(()) => continue,
                Err(Fault::Failed(problem)) => *problem,
                Err(Fault::Dialog | Fault::Moved) => Problem::FieldSkipped { is_out_of_time: false },
                Err(fault) => return Err(fault),
            };
            let outcome = if self.changed_values > changed_before { Outcome::PartlyDone } else { Outcome::NotDone };
            self.steps.push(Done::FieldFailed { target: *target, problem, outcome });
        }
        Ok(were_set)
    }

    async fn set_field(&mut self, target: &Target, values: &[String]) -> Step<()> {
        let field = self.page.call_on(target, &FieldKind {}).await?;
        let done = match (&field.kind, values) {
            (Kind::Choice, _) => match (self.choose(target, values).await, values) {
                // A combobox with no options takes free text.
                (Err(Fault::Failed(problem)), [text]) if field.takes_text && shows_no_options(&problem) => {
                    self.fill(target, text, Place::Whole).await?
                }
                (outcome, _) => outcome?,
            },
            (Kind::File, _) => self.attach(target, &values.iter().map(PathBuf::from).collect::<Vec<_>>()).await?,
            (Kind::Text, [text]) => self.fill(target, text, Place::Whole).await?,
            (Kind::Toggle, [value]) => self.toggle(target, field, value).await?,
            _ => return Err(Problem::Refused(Refusal::OneValue { target: field.target }, *target).into()),
        };
        self.steps.push(done);
        // The next field may depend on what this one loads.
        self.pause().await.map(drop)
    }

    async fn toggle(&mut self, target: &Target, field: FormField, value: &str) -> Step<Done> {
        let is_on = match value.trim().to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" | "checked" => true,
            "false" | "off" | "no" | "0" | "unchecked" => false,
            label if label == field.target.name.to_lowercase() => true,
            _ => {
                let refusal = Refusal::BadValue { target: field.target, example: "true or false".into() };
                return Err(Problem::Refused(refusal, *target).into());
            }
        };
        let toggle = Target { id: field.target.id, ..*target };
        if !is_on && field.checked && field.target.role == "radio" {
            let refusal =
                Refusal::BadValue { target: field.target, example: "only true. Choose another of its group".into() };
            return Err(Problem::Refused(refusal, *target).into());
        }
        if is_on != field.checked {
            if self.click_step(&toggle).await? && self.page.call_on(&toggle, &Checked {}).await? == Some(!is_on) {
                return Err(Problem::ToggleIgnored(field.target).into());
            }
            self.changed_values += 1;
        }
        Ok(Done::Toggled { control: field.target, is_on })
    }

    /// Leaves the last field, or finds how its form is submitted.
    #[boxed]
    pub async fn end_form(&mut self, last: &Target, then: Then) -> Step<Option<Submit>> {
        let submits = then == Then::Submit;
        let ending = match self.browser().page() {
            Ok(_) => self.page.call_on(last, &FinishForm { submits }).await,
            Err(fault) => Err(fault),
        };
        if !submits {
            return self.unless_interrupted(ending).await.map(|_| None);
        }
        let ending = ending.map_err(not_submitted)?;
        let how =
            ending.button.map(|id| Submit::Button(last.beside(id))).or(ending.takes_enter.then_some(Submit::Enter));
        how.map(Some).ok_or_else(|| not_submitted(Problem::NoSubmitButton.into()))
    }

    #[boxed]
    pub async fn submit(&mut self, how: &Submit) -> Step<()> {
        match how {
            Submit::Button(button) => {
                let named = self.page.call_on(button, &Describe {}).await.map_err(not_submitted)?;
                self.click_step(button).await.map_err(not_submitted)?;
                self.did(Done::Submitted(named));
            }
            Submit::Enter => self.press_enter().await?,
        }
        self.show = Show::Change(Focus::Ignored);
        Ok(())
    }
}

fn shows_no_options(problem: &Problem) -> bool {
    matches!(problem, Problem::Refused(Refusal::NoOption { options, .. }, _) if options.is_empty())
}

fn not_submitted(fault: Fault) -> Fault {
    match fault {
        Fault::Failed(problem) => Problem::NotSubmitted(Some(problem)).into(),
        Fault::Dialog | Fault::Moved => Problem::NotSubmitted(None).into(),
        fault => fault,
    }
}
