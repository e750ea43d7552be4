//! The public methods of a task, and the one wrapper that every call passes through.

/// Runs the body of a public call: opens or recovers the session, keeps the deadline, and turns faults into errors.
macro_rules! run {
    ($task:ident, $body:expr) => {
        run!($task, $task.settings().deadline, $body)
    };
    ($task:ident, $time:expr, $body:expr) => {{
        let deadline = $task.enter($time).await?;
        let (guard, waited) = ($task.page.browser().guard.clone(), $task.page.browser().turn.waited);
        let outcome = guard.in_time(deadline, waited, Box::pin($body)).await;
        $task.leave(outcome).await
    }};
}

/// Runs the steps of an action that has begun, and then settles and words it.
macro_rules! act {
    ($task:ident, $begun:expr, |$action:ident| $steps:expr) => {{
        let mut $action = $begun?;
        let outcome = $steps.await;
        let ended = $action.finish(outcome).await?;
        $crate::reply::conclude(&mut $task.page, ended).await
    }};
    ($task:ident, |$action:ident| $steps:expr) => {
        act!($task, $crate::act::Action::begin(&mut $task.page), |$action| $steps)
    };
}

mod acting;
pub mod batch;
mod gestures;
pub mod handover;
pub mod inspect;
pub mod jobs;
pub mod keeping;
mod network;
mod reading;
mod session;
mod tables;
mod trace;

use std::sync::Arc;
use std::time::Duration;

use tabhand_backend::Connector;
use tokio::time::Instant;

use crate::act::Evidence;
use crate::boxed;
use crate::browser::Browser;
use crate::error::{Error, ErrorKind, Result};
use crate::facts::{Fault, Note, Problem, Step};
use crate::observe::Observer;
use crate::record::Recording;
use crate::reply::Writer;
use crate::settings::Settings;

/// The last part of a deadline is kept for freeing the page and saying what happened.
const MAX_RESERVE: Duration = Duration::from_secs(2);

/// One agent's browser: its own cookies, storage, tabs and refs.
///
/// Where a call takes a `target`, that is a ref (`e5` or `@e5`), an index of the last indexed snapshot (`3`), or a
/// locator (`row "Ada" >> button "Edit"`).
pub struct Task {
    page: Observer,
    recording: Recording,
    trace: trace::Trace,
    /// What the next call does, as a person is told with its writes.
    intent: Option<&'static str>,
}

impl std::fmt::Debug for Task {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Task").field("is_open", &self.page.browser().is_open()).finish_non_exhaustive()
    }
}

impl Task {
    /// A task whose browser starts at its first call.
    #[doc(hidden)]
    pub fn new(connector: Arc<dyn Connector>, settings: Settings) -> Self {
        let recording = Recording::new(settings.record_dir.clone(), settings.keeps_trail);
        Self {
            page: Observer::new(Browser::new(connector, settings)),
            recording,
            trace: trace::Trace::default(),
            intent: None,
        }
    }

    /// What the task was set up with.
    pub fn settings(&self) -> &Settings {
        self.page.browser().settings()
    }

    /// Replaces the values of secrets by their placeholders.
    pub fn mask(&self, text: &str) -> String {
        self.page.browser().vault().masked_from(true, text)
    }

    /// Says that the call which follows sends input, so that a person may be asked about its writes.
    fn intend(&mut self, action: &'static str) {
        self.intent = Some(action);
    }

    /// A writer with the task's own budget.
    fn writer(&mut self) -> Step<Writer<'_>> {
        let budget = self.settings().budget(None)?;
        Ok(Writer::new(&mut self.page, budget))
    }

    /// Returns when the call must end.
    async fn enter(&mut self, time: Duration) -> Result<Instant> {
        // The page is left as it is while a person looks at its write.
        let (guard, intent) = (self.page.browser().guard.clone(), self.intent.take());
        guard.answered().await;
        guard.end_call();
        intent.into_iter().for_each(|action| guard.begin(Some(action)));
        self.page.browser_mut().begin_call();
        self.recording.begin_call(self.page.browser_mut());
        if let Err(fault) = self.page.ensure_session().await {
            return Err(self.error_of(Some(fault)).await);
        }
        self.page.browser().end_abandoned(|tab| self.page.refs().frames_of(tab)).await;
        let end = Instant::now() + time.min(Duration::from_secs(86_400));
        self.page.browser_mut().turn.deadline = end - (time / 6).min(MAX_RESERVE);
        Ok(end - (time / 12).min(MAX_RESERVE / 2))
    }

    /// `outcome` is `None` if the deadline passed.
    async fn leave<T>(&mut self, outcome: Option<Step<T>>) -> Result<T> {
        let result = match outcome {
            Some(Ok(value)) => Ok(value),
            Some(Err(fault)) => Err(self.error_of(Some(fault)).await),
            None => Err(self.error_of(None).await),
        };
        let result = self.traced(result).await;
        self.page.browser().guard.end_call();
        let failure: Option<ErrorKind> = result.as_ref().err().map(Error::kind);
        if let Err(error) = self.recording.end_call(failure, &mut self.page) {
            tracing::warn!("{error}");
            self.page.browser_mut().note(Note::RecordingFailed(error));
        }
        result
    }

    /// Leaves the page usable, and words what stopped the call: a fault, or else the deadline.
    #[boxed]
    async fn error_of(&mut self, fault: Option<Fault>) -> Error {
        let browser = self.page.browser_mut();
        let problem = match fault {
            Some(Fault::Failed(problem)) => *problem,
            Some(Fault::Dialog) => Problem::DialogOpen,
            Some(Fault::Moved | Fault::Refused(_)) => Problem::PageChanged,
            Some(Fault::Lost) => Problem::Crashed,
            Some(Fault::Blocked) => {
                browser.free_page().await;
                if browser.turn.is_too_slow { Problem::TimeRanOut(None) } else { Problem::ScriptBlocking }
            }
            None => {
                let loading = browser.page().ok().zip(browser.about_tab(|tab| tab.loading.clone()).flatten());
                if let (Some((tab, _)), Ok(tabs)) = (&loading, browser.tabs()) {
                    tabs.stop_loading(tab).await;
                }
                Problem::TimeRanOut(loading.map(|(_, url)| url))
            }
        };
        if matches!(problem, Problem::LoadFailed { .. }) && browser.emulation().offline {
            browser.note(Note::Offline);
        }
        let outcome = Evidence::unread(browser.sent());
        Writer::new(&mut self.page, usize::MAX).fail(&problem, outcome)
    }
}
