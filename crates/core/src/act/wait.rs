//! Waiting for what settling cannot know of, such as a message that a server pushes.

use std::time::Duration;

use tabhand_snapshot::{fold_case, prune};
use tokio::time::Instant;

use super::{Action, Ended, Show};
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, invalid};
use crate::observe::Observer;
use crate::options::WaitOptions;
use crate::protocol::{NextChange, Observe};

pub(crate) const MAX_WAIT: Duration = Duration::from_secs(600);

#[boxed]
pub(crate) async fn wait(page: &mut Observer, options: &WaitOptions, time: Duration) -> Step<Ended> {
    if time > MAX_WAIT {
        let message = format!("a wait lasts at most {} s. Wait again after that.", MAX_WAIT.as_secs());
        return Err(invalid(ErrorKind::Limit, message));
    }
    if [&options.text, &options.gone].into_iter().flatten().any(|text| fold_case(text).is_empty()) {
        return Err(invalid(ErrorKind::Argument, "the text to wait for is empty. Give one, or leave it out."));
    }
    let mut action = Action::begin(page)?;
    action.show = Show::AnyChange;
    let failure = if options.text.is_none() && options.gone.is_none() {
        // What is pending is the work of the last action.
        (action.start.at, action.work.time) = (action.browser().last_action(), Some(time));
        action.work.is_patient = true;
        action.did(Done::Waited);
        None
    } else {
        action.wait_for_text(options, time).await?
    };
    action.conclude(failure).await
}

/// A fresh view, after someone else has used the page.
#[boxed]
pub(crate) async fn look_again(page: &mut Observer, done: Done) -> Step<Ended> {
    let mut action = Action::begin(page)?;
    action.show = Show::View;
    action.did(done);
    action.conclude(None).await
}

impl Action<'_> {
    /// Returns why the wait failed, if it did.
    async fn wait_for_text(&mut self, options: &WaitOptions, time: Duration) -> Step<Option<Problem>> {
        let limit = Instant::now() + time;
        loop {
            let tree = match self.page.observe(&Observe::default(), None).await {
                Err(Fault::Dialog) => return Ok(Some(Problem::WaitInterrupted)),
                outcome => prune(outcome?.root),
            };
            let missing = options.text.as_ref().filter(|text| !tree.shows(text));
            let staying = options.gone.as_ref().filter(|text| tree.shows(text));
            let Some(text) = missing.or(staying).cloned() else {
                self.steps.extend(options.text.clone().map(Done::Shows));
                self.steps.extend(options.gone.clone().map(Done::Gone));
                return Ok(None);
            };
            if Instant::now() >= limit {
                return Ok(Some(Problem::WaitTimedOut { after: time, text, should_show: missing.is_some() }));
            }
            let changed = self.browser().call_top(&NextChange {}).await;
            self.unless_interrupted(changed).await?;
        }
    }
}
