//! Takes a task through one page or flow of a suite, and has each checkpoint judged.

use std::ops::Range;
use std::time::Instant;

use serde_json::json;
use tabhand_core::inspect::Bookmark;
use tabhand_core::{Error, ErrorKind, Result, StorageState, Task, inspect};
use tabhand_tools::{Command, Dispatcher};

use crate::finding::{Kind, Severity};
use crate::flow::{expect_shown, finish_work};
use crate::judge::Standard;
use crate::picture::{self, Care};
use crate::stable::{Seen, see};
use crate::suite::{Item, Subject};
use crate::{CheckOptions, Checked, Flow, ReplayOptions, Suite, Verdict};

/// Judges what was seen at a checkpoint.
type Judge<'a> = &'a mut (dyn FnMut(&Standard, &Seen) -> Checked + Send);

/// Visits a suite's entries on one backend.
pub(crate) struct Visitor<'a, F> {
    suite: &'a Suite,
    new_task: &'a F,
    options: &'a CheckOptions,
    /// What the suite's login left.
    logins: Option<StorageState>,
}

impl<'a, F: AsyncFn() -> Result<Task>> Visitor<'a, F> {
    /// Runs the suite's login, if an entry needs it.
    pub async fn log_in(suite: &'a Suite, new_task: &'a F, options: &'a CheckOptions) -> Result<Self> {
        let mut visitor = Self { suite, new_task, options, logins: None };
        if let Some(login) = suite.login.as_ref().filter(|_| suite.selected().any(|item| item.logs_in)) {
            visitor.logins = Some(logins_of(login, new_task, &options.replay).await?);
        }
        Ok(visitor)
    }

    async fn task_for(&self, item: &Item) -> Result<Task> {
        let mut task = (self.new_task)().await?;
        if let Some(viewport) = item.viewport {
            task = inspect::with_viewport(task, viewport).await?;
        }
        if let Some(logins) = self.logins.as_ref().filter(|_| item.logs_in) {
            task.load_storage_state(logins).await?;
        }
        for mock in &item.mocks {
            task.mock(mock.clone()).await?;
        }
        Ok(task)
    }

    /// Goes through an item's checkpoints, until one cannot be reached.
    pub async fn visit(&self, item: &Item, judge: Judge<'_>) -> Vec<Checked> {
        let mut task = match self.task_for(item).await {
            Ok(task) => task,
            Err(error) => return vec![Checked::not_run(&item.name, &error)],
        };
        let fail_on = self.options.fail_on.or(self.suite.fail_on).unwrap_or(Severity::Notice);
        let (mut results, mut done, mut last) = (Vec::new(), 0, Bookmark::default());
        let (checkpoints, chosen) = (item.checkpoints(), self.suite.checkpoints_of(item));
        let end = chosen.last().map(|(name, _)| name.clone());
        for (name, until) in checkpoints {
            let (start, mut fallbacks) = (Instant::now(), Vec::new());
            let seen = self.reach(item, &mut task, done..until, &mut fallbacks, &mut last).await;
            done = until;
            // One that is not checked is still read, so that its events are not taken for the next one's.
            if seen.is_ok() && !chosen.iter().any(|(it, _)| *it == name) {
                continue;
            }
            let is_end = seen.is_err() || end.as_ref() == Some(&name);
            let standard = Standard { name: &name, status: item.status, fail_on };
            let mut checked = seen.as_ref().map_or_else(|error| stopped(&name, error), |seen| judge(&standard, seen));
            fallbacks.into_iter().for_each(|note| checked.add(Kind::warning("fallback used"), note, fail_on));
            if let Ok(seen) = &seen {
                if let Some(limit) = item.max_tokens.filter(|limit| seen.tokens > *limit) {
                    let why = format!("the whole page costs about {}, and the limit is {limit}", seen.tokens);
                    checked.add(Kind::error("too many tokens"), why, fail_on);
                }
                (checked.matched, checked.lacks_requests) = (Some(seen.matched.clone()), !seen.has_requests);
            }
            checked.address = match (&seen, &item.subject) {
                (Ok(seen), _) => seen.url.as_ref().map(ToString::to_string),
                (Err(_), Subject::Page(url)) => Some(url.clone()),
                (Err(_), Subject::Flow(_)) => inspect::address(&task),
            }
            .map(|address| self.conceal(item, &inspect::conceal(&task, &address)));
            let care = if is_end || checked.verdict == Verdict::Changed { Care::MayMove } else { Care::KeepStill };
            self.take_pictures(&mut task, &mut checked, seen.as_ref().ok(), care).await;
            checked.time = start.elapsed();
            results.push(checked);
            if is_end {
                break;
            }
        }
        _ = task.close().await;
        results
    }

    /// A page may refuse a picture, as under a dialog. The findings stand without it.
    async fn take_pictures(&self, task: &mut Task, checked: &mut Checked, seen: Option<&Seen>, care: Care) {
        let before = checked.before.take();
        if let Some((fingerprint, seen)) = checked.wants_picture.take().zip(seen) {
            checked.unpictured = picture::keep(task, seen, fingerprint, &self.suite.path_of(&checked.name), care).await;
        }
        if self.options.screenshots && !checked.found.is_empty() && checked.verdict != Verdict::NotRun {
            match picture::places(task, &checked.found, seen, before.as_ref(), care).await {
                Ok(places) => checked.places = places,
                Err(error) => checked.unpictured = Some(error.to_string()),
            }
        }
    }

    /// Hides the values that the entry's flow and the login were given.
    fn conceal(&self, item: &Item, text: &str) -> String {
        item.flow().into_iter().chain(&self.suite.login).fold(text.to_owned(), |text, flow| flow.conceal(&text))
    }

    async fn reach(
        &self,
        item: &Item,
        task: &mut Task,
        steps: Range<usize>,
        fallbacks: &mut Vec<String>,
        last: &mut Bookmark,
    ) -> Result<Seen> {
        let replay = &named(&self.options.replay, &item.name);
        match &item.subject {
            Subject::Page(url) => open(&replay.dispatcher, task, url).await?,
            Subject::Flow(flow) => flow.play(task, steps, replay, &mut |it| fallbacks.extend(it.fallbacks)).await?,
        }
        if let Some(ready) = &item.ready {
            expect_shown(task, ready, replay.patience).await?;
        }
        let flows: Vec<&Flow> = item.flow().into_iter().chain(&self.suite.login).collect();
        let conceal = |text: &str| flows.iter().fold(text.to_owned(), |text, flow| flow.conceal(&text));
        see(task, &item.options, &conceal, last).await
    }
}

/// The cookies and storage that a login leaves.
pub(crate) async fn logins_of(
    login: &Flow,
    new_task: &impl AsyncFn() -> Result<Task>,
    options: &ReplayOptions,
) -> Result<StorageState> {
    let mut task = new_task().await?;
    let logins = async {
        login.replay(&mut task, &named(options, "login"), |_| {}).await?;
        task.storage_state().await
    };
    let logins = logins.await;
    _ = task.close().await;
    logins.map_err(|error| error.with_prefix("the suite's login failed.\n"))
}

/// Each entry has a run of its own in the journal.
fn named(options: &ReplayOptions, name: &str) -> ReplayOptions {
    let mut replay = options.clone();
    replay.dispatcher = replay.dispatcher.named(name);
    replay
}

/// Opens a page, and waits until it is whole.
pub(crate) async fn open(dispatcher: &Dispatcher, task: &mut Task, url: &str) -> Result<()> {
    let reply = dispatcher.drive(task, None).run(Command::new("navigate", json!({"url": url}))).await?.reply;
    // What is left of such a page says nothing of the app, and must not become a baseline.
    if reply.was_blocked {
        let message =
            "a script was blocking the page. If the machine is busy, run fewer --jobs or raise timeouts.call.";
        return Err(Error::new(ErrorKind::Timeout, message));
    }
    finish_work(task, &reply).await.map(drop)
}

/// A step that the page no longer allows is a change. Any other failure says nothing of the page.
fn stopped(name: &str, error: &Error) -> Checked {
    use ErrorKind::{Ambiguous, Dialog, NotApplied, NotFound, Refused, Stale};
    match error.kind() {
        NotFound | Ambiguous | Stale | Refused | NotApplied | Dialog => {
            Checked::failed(name, Kind::error("stopped"), error.to_string())
        }
        _ => Checked::not_run(name, error),
    }
}
