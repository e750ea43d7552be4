//! Filling many fields of any kind in one call.

use tabhand_snapshot::Focus;
use tokio::time::Instant;

use super::{Action, Show};
use crate::boxed;
use crate::error::Outcome;
use crate::facts::{Done, Fault, Problem, Step, Target};
use crate::options::{Field, Then};
use crate::protocol::{CheckAmount, Describe, FinishForm, Intent, ReadAs, Refusal, Wish};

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
        self.set(target, Wish::new(Intent::Fill, values)).await?;
        // The next field may depend on what this one loads.
        self.pause().await.map(drop)
    }

    /// Reads a form's numbers again before it is sent, since many fields round or regroup only when they are left.
    pub async fn check_numbers(&mut self, fields: &[Field], targets: &[Target]) -> Step<()> {
        for (field, target) in fields.iter().zip(targets) {
            let was_typed = |step: &Done| match step {
                Done::Typed { field, read: ReadAs::Same | ReadAs::Other(Some(_)) } => field.id == target.id,
                _ => false,
            };
            if let [wanted] = &field.values[..]
                && wanted.contains(|c: char| c.is_ascii_digit())
                && self.steps.iter().any(was_typed)
                && let Err(Fault::Failed(problem)) =
                    self.page.call_on(target, &CheckAmount { wanted: wanted.clone() }).await
                && matches!(*problem, Problem::Refused(Refusal::OtherValue { .. }, _))
            {
                return Err(Fault::Failed(problem));
            }
        }
        Ok(())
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

fn not_submitted(fault: Fault) -> Fault {
    match fault {
        Fault::Failed(problem) => Problem::NotSubmitted(Some(problem)).into(),
        Fault::Dialog | Fault::Moved => Problem::NotSubmitted(None).into(),
        fault => fault,
    }
}
