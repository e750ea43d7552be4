//! Takes a task through one page or flow of a suite, and has each checkpoint judged.

use std::ops::Range;
use std::time::Instant;

use serde_json::json;
use tabhand_core::{Error, ErrorKind, Result, StorageState, Task, inspect};
use tabhand_tools::{Command, Dispatcher};

use crate::finding::{Finding, Kind, Severity, Spot};
use crate::flow::{expect_shown, finish_work};
use crate::judge::Standard;
use crate::report::{Mark, Picture};
use crate::stable::{Seen, see};
use crate::suite::{Item, Subject};
use crate::{CheckOptions, Checked, Flow, ReplayOptions, Suite, Verdict};

/// More marks than this would hide the picture.
const MAX_MARKS: usize = 60;
const MAX_MARKS_A_FINDING: usize = 10;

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
            let mut task = new_task().await?;
            let logins = async {
                login.replay(&mut task, &named(options, "login"), |_| {}).await?;
                task.storage_state().await
            };
            let logins = logins.await;
            _ = task.close().await;
            let failed = |error: Error| error.with_prefix("the suite's login failed.\n");
            visitor.logins = Some(logins.map_err(failed)?);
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
        let (mut results, mut done) = (Vec::new(), 0);
        for (name, until) in self.suite.checkpoints_of(item) {
            let (start, mut fallbacks) = (Instant::now(), Vec::new());
            let seen = self.reach(item, &mut task, done..until, &mut fallbacks).await;
            let standard = Standard { name: &name, status: item.status, fail_on };
            let mut checked = seen.as_ref().map_or_else(|error| stopped(&name, error), |seen| judge(&standard, seen));
            fallbacks.into_iter().for_each(|note| checked.add(Kind::warning("fallback used"), note, fail_on));
            if let Ok(seen) = &seen {
                if let Some(limit) = item.max_tokens.filter(|limit| seen.tokens > *limit) {
                    let why = format!("the whole page costs about {}, and the limit is {limit}", seen.tokens);
                    checked.add(Kind::error("too many tokens"), why, fail_on);
                }
                checked.matched = Some(seen.matched.clone());
            }
            if self.options.screenshots && !checked.found.is_empty() && checked.verdict != Verdict::NotRun {
                checked.picture = picture(&mut task, &checked.found, seen.as_ref().ok()).await;
            }
            checked.time = start.elapsed();
            results.push(checked);
            done = until;
            if seen.is_err() {
                break;
            }
        }
        _ = task.close().await;
        results
    }

    async fn reach(
        &self,
        item: &Item,
        task: &mut Task,
        steps: Range<usize>,
        fallbacks: &mut Vec<String>,
    ) -> Result<Seen> {
        let replay = &named(self.options, &item.name);
        match &item.subject {
            Subject::Page(url) => open(&replay.dispatcher, task, url).await?,
            Subject::Flow(flow) => flow.play(task, steps, replay, &mut |it| fallbacks.extend(it.fallbacks)).await?,
        }
        if let Some(ready) = &item.ready {
            expect_shown(task, ready, replay.patience).await?;
        }
        let flows: Vec<&Flow> = item.flow().into_iter().chain(&self.suite.login).collect();
        let conceal = |text: &str| flows.iter().fold(text.to_owned(), |text, flow| flow.conceal(&text));
        see(task, &item.options, &conceal).await
    }
}

/// Each entry has a run of its own in the journal.
fn named(options: &CheckOptions, name: &str) -> ReplayOptions {
    let mut replay = options.replay.clone();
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

/// `None` if the page cannot be pictured, as under a dialog; the findings stand without it.
async fn picture(task: &mut Task, findings: &[Finding], seen: Option<&Seen>) -> Option<Picture> {
    let node = |line: usize| seen?.nodes.get(line)?.as_ref();
    let changes = findings.iter().zip(1..).flat_map(|(finding, number)| {
        finding.changes().iter().take(MAX_MARKS_A_FINDING).map(move |change| (change.spot, number))
    });
    let spots = changes.filter_map(|(spot, number)| match spot {
        Spot::At(line) => Some((number, false, node(line)?)),
        Spot::After(line) => Some((number, true, node(line)?)),
        Spot::Nowhere => None,
    });
    let spots: Vec<_> = spots.take(MAX_MARKS).collect();
    let (png, boxes) = inspect::picture(task, &spots.iter().map(|(.., node)| *node).collect::<Vec<_>>()).await.ok()?;
    let marks = spots
        .into_iter()
        .zip(boxes)
        .filter_map(|((number, is_gone, _), rect)| Some(Mark { number, is_gone, rect: rect? }));
    Some(Picture { png, marks: marks.collect() })
}
