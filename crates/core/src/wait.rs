//! Waiting for what settling cannot know of, such as a message over a socket.

use std::time::Duration;

use serde_json::json;
use tabhand_snapshot::{fold_case, prune};
use tokio::time::Instant;

use crate::fault::{Fault, Step, fail};
use crate::observe::Look;
use crate::transcript::RecordedCall;
use crate::{ErrorKind, Reply, Result, Task, WaitOptions};

const DEFAULT_WAIT: Duration = Duration::from_secs(10);
const MAX_WAIT: Duration = Duration::from_secs(600);

impl Task {
    /// Waits until a text shows or is gone, or with neither until pending work ends, and says what changed.
    pub async fn wait(&mut self, options: &WaitOptions) -> Result<Reply> {
        let time = options.timeout.unwrap_or(DEFAULT_WAIT.min(self.settings.deadline / 2));
        self.intend(|| RecordedCall::Wait(options.clone()));
        run!(self, time.min(MAX_WAIT) + self.settings.deadline, self.wait_until(options, time))
    }

    async fn wait_until(&mut self, options: &WaitOptions, time: Duration) -> Step<Reply> {
        if time > MAX_WAIT {
            return Err(fail(
                ErrorKind::Limit,
                format!("a wait lasts at most {} s. Wait again after that.", MAX_WAIT.as_secs()),
            ));
        }
        if [&options.text, &options.gone].into_iter().flatten().any(|text| fold_case(text).is_empty()) {
            return Err(fail(ErrorKind::Argument, "the text to wait for is empty. Give one, or leave it out."));
        }
        let (mut action, limit) = (self.action()?, Instant::now() + time);
        action.reports_stillness = false;
        if options.text.is_none() && options.gone.is_none() {
            // What is pending is the work of the last action.
            (action.started, action.patience) = (self.last_action, Some(time));
            action.said.push("waited".into());
            return self.conclude(action).await;
        }
        loop {
            let tree = match self.look_calmly(&Look::default(), None).await {
                Err(Fault::Dialog) => {
                    action.fail(ErrorKind::Dialog, "stopped waiting".into());
                    break;
                }
                outcome => prune(outcome?.root),
            };
            let missing = options
                .text
                .as_ref()
                .filter(|text| !tree.shows(text))
                .map(|text| format!("{} does not show", self.quoted(text, 80)));
            let staying = options
                .gone
                .as_ref()
                .filter(|text| tree.shows(text))
                .map(|text| format!("{} still shows", self.quoted(text, 80)));
            let Some(unmet) = missing.or(staying) else {
                action.said.extend(options.text.as_ref().map(|text| format!("{} shows", self.quoted(text, 80))));
                action.said.extend(options.gone.as_ref().map(|text| format!("{} is gone", self.quoted(text, 80))));
                break;
            };
            if Instant::now() >= limit {
                action.fail(
                    ErrorKind::Timeout,
                    format!("after {:.1} s, {unmet}. Wait again, or take a snapshot.", time.as_secs_f64()),
                );
                break;
            }
            let changed = self.call_top::<()>("nextChange", json!({})).await;
            self.tolerate(&mut action, changed).await?;
        }
        self.conclude(action).await
    }
}
