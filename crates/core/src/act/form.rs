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

/// At least one field, and the element of each.
pub(crate) struct Form<'a> {
    pub fields: &'a [Field],
    pub targets: &'a [Target],
}

impl Form<'_> {
    /// Sets each field, going on past those that fail. Returns which were set.
    #[boxed]
    pub async fn fill(&self, action: &mut Action<'_>) -> Step<Vec<bool>> {
        action.show = Show::AnyChange;
        let mut were_set = Vec::new();
        for (field, target) in self.fields.iter().zip(self.targets) {
            let changed_before = action.changed_values;
            let outcome = match action.browser().page() {
                Ok(_) if Instant::now() >= action.browser().deadline() => {
                    Err(Problem::FieldSkipped { is_out_of_time: true }.into())
                }
                Ok(_) => set_field(action, target, &field.values).await,
                Err(fault) => Err(fault),
            };
            were_set.push(outcome.is_ok());
            let problem = match outcome {
                Ok(()) => continue,
                Err(Fault::Failed(problem)) => *problem,
                Err(Fault::Dialog | Fault::Moved) => Problem::FieldSkipped { is_out_of_time: false },
                Err(fault) => return Err(fault),
            };
            let outcome = if action.changed_values > changed_before { Outcome::PartlyDone } else { Outcome::NotDone };
            action.steps.push(Done::FieldFailed { target: *target, problem, outcome });
        }
        Ok(were_set)
    }

    /// Reads a form's numbers again before it is sent, since many fields round or regroup only when they are left.
    pub async fn check_numbers(&self, action: &mut Action<'_>) -> Step<()> {
        for (field, target) in self.fields.iter().zip(self.targets) {
            let was_typed = |step: &Done| match step {
                Done::Typed { field, read: ReadAs::Same | ReadAs::Other(Some(_)) } => field.id == target.id,
                _ => false,
            };
            if let [wanted] = &field.values[..]
                && wanted.contains(|c: char| c.is_ascii_digit())
                && action.steps.iter().any(was_typed)
                && let Err(Fault::Failed(problem)) =
                    action.page.call_on(target, &CheckAmount { wanted: wanted.clone() }).await
                && matches!(*problem, Problem::Refused(Refusal::OtherValue { .. }, _))
            {
                return Err(Fault::Failed(problem));
            }
        }
        Ok(())
    }

    /// Leaves the last field, or finds how its form is submitted.
    #[boxed]
    pub async fn end(&self, action: &mut Action<'_>, then: Then) -> Step<Option<Submit>> {
        let last = &self.targets[self.targets.len() - 1];
        let submits = then == Then::Submit;
        let ending = match action.browser().page() {
            Ok(_) => action.page.call_on(last, &FinishForm { submits }).await,
            Err(fault) => Err(fault),
        };
        if !submits {
            return action.unless_interrupted(ending).await.map(|_| None);
        }
        let ending = ending.map_err(not_submitted)?;
        let how =
            ending.button.map(|id| Submit::Button(last.beside(id))).or(ending.takes_enter.then_some(Submit::Enter));
        how.map(Some).ok_or_else(|| not_submitted(Problem::NoSubmitButton.into()))
    }
}

impl Submit {
    #[boxed]
    pub async fn perform(&self, action: &mut Action<'_>) -> Step<()> {
        match self {
            Self::Button(button) => {
                let named = action.page.call_on(button, &Describe {}).await.map_err(not_submitted)?;
                action.click_step(button, 1).await.map_err(not_submitted)?;
                action.did(Done::Submitted(named));
            }
            Self::Enter => action.press_enter().await?,
        }
        action.show = Show::Change(Focus::Ignored);
        Ok(())
    }
}

async fn set_field(action: &mut Action<'_>, target: &Target, values: &[String]) -> Step<()> {
    action.set(target, Wish::new(Intent::Fill, values)).await?;
    // The next field may depend on what this one loads.
    action.pause().await.map(drop)
}

fn not_submitted(fault: Fault) -> Fault {
    match fault {
        Fault::Failed(problem) => Problem::NotSubmitted(Some(problem)).into(),
        Fault::Dialog | Fault::Moved => Problem::NotSubmitted(None).into(),
        fault => fault,
    }
}
