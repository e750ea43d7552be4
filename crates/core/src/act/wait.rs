//! Waiting for what settling cannot know of, such as a message that a server pushes.

use std::time::Duration;

use tabhand_snapshot::{Locator, Tree, fold_case, prune};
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
    if time.saturating_add(options.pause.unwrap_or_default()) > MAX_WAIT {
        let message = format!("a wait lasts at most {} s. Wait again after that.", MAX_WAIT.as_secs());
        return Err(invalid(ErrorKind::Limit, message));
    }
    if [&options.text, &options.gone].into_iter().flatten().any(|text| fold_case(text).is_empty()) {
        return Err(invalid(ErrorKind::Argument, "the text to wait for is empty. Give one, or leave it out."));
    }
    if options.pause.is_some() && (options.text.is_some() || options.gone.is_some()) {
        return Err(invalid(ErrorKind::Argument, "a pause is no wait for a text. To limit that wait, give timeout."));
    }
    let mut action = Action::begin(page)?;
    action.show = Show::AnyChange;
    if let Some(pause) = options.pause {
        tokio::time::sleep(pause).await;
    }
    let failure = if options.text.is_none() && options.gone.is_none() {
        // What is pending is the work of the last action.
        (action.start.at, action.work.time) = (action.browser().turn.last_action, Some(time));
        action.work.is_patient = options.pause.is_none();
        action.did(Done::Waited);
        None
    } else {
        wait_for_text(&mut action, options, time).await?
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

/// A text that is written as a locator, such as `button "Save"`, also means what that matches.
async fn shows(page: &mut Observer, tree: &Tree, text: &str) -> Step<bool> {
    match text.parse::<Locator>() {
        Ok(locator) if text.contains(['"', '\'', '=']) && !tree.shows(text) => page.shows(&locator).await,
        _ => Ok(tree.shows(text)),
    }
}

/// Returns why the wait failed, if it did.
async fn wait_for_text(action: &mut Action<'_>, options: &WaitOptions, time: Duration) -> Step<Option<Problem>> {
    let limit = Instant::now() + time;
    loop {
        let tree = match action.page.observe(&Observe::default(), None).await {
            Err(Fault::Dialog) => return Ok(Some(Problem::WaitInterrupted)),
            outcome => prune(outcome?.root),
        };
        let (mut missing, mut staying) = (None, None);
        if let Some(text) = &options.text {
            missing = (!shows(action.page, &tree, text).await?).then_some(text);
        }
        if let Some(text) = &options.gone {
            staying = shows(action.page, &tree, text).await?.then_some(text);
        }
        let Some(text) = missing.or(staying).cloned() else {
            action.steps.extend(options.text.clone().map(Done::Shows));
            action.steps.extend(options.gone.clone().map(Done::Gone));
            return Ok(None);
        };
        if Instant::now() >= limit {
            let (should_show, is_partial) = (missing.is_some(), tree.is_partial());
            return Ok(Some(Problem::WaitTimedOut { after: time, text, should_show, is_partial }));
        }
        let changed = action.browser().call_top(&NextChange {}).await;
        action.unless_interrupted(changed).await?;
    }
}
