//! Runs a suite: sees each page, and judges it against its baseline or against another backend.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use tabhand_core::{Error, ErrorKind, Result, Task, WaitOptions, inspect};

use crate::baseline::{self, Baseline, Line};
use crate::compare::{Finding, Spot, compare};
use crate::flow::{expect_shown, finish_loading, vet_locator};
use crate::report::{Mark, Picture};
use crate::source::Mistakes;
use crate::stable::{Seen, see};
use crate::suite::{Item, Subject};
use crate::{Checked, ReplayOptions, Report, Suite, Verdict};

/// More marks than this would hide the picture.
const MAX_MARKS: usize = 60;

/// Which baselines a check may write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Baselines {
    /// None: a missing baseline is a change. For CI.
    #[default]
    Keep,
    /// Those that are missing.
    AddMissing,
    /// Those that are missing, damaged or different.
    Update,
    /// Those that were written under older snapshot rules, whether or not they differ.
    Upgrade,
}

/// How a suite is run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Which baselines may be written.
    pub baselines: Baselines,
    /// How many pages are open at once. Flows change data, so they run one at a time, after the pages.
    pub jobs: usize,
    /// Whether to take the screenshots that the HTML report shows.
    pub screenshots: bool,
    /// Whether to draw a progress bar, if standard error is a terminal.
    pub progress: bool,
    /// How flows are replayed.
    pub replay: ReplayOptions,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            baselines: Baselines::Keep,
            jobs: 4,
            screenshots: false,
            progress: false,
            replay: ReplayOptions::default(),
        }
    }
}

/// Judges what was seen at the checkpoint of this name.
type Judge<'a> = &'a mut (dyn FnMut(&str, &Seen) -> Checked + Send);

impl Suite {
    /// Compares every page and flow with its baseline. Each runs in a task of its own, from `new_task`.
    ///
    /// An error means that nothing ran: a baseline, a selector or a secret is wrong.
    pub async fn check(&self, new_task: impl AsyncFn() -> Result<Task>, options: &CheckOptions) -> Result<Report> {
        let (mut stored, mut mistakes) = (HashMap::new(), Mistakes::default());
        for (name, _) in self.items.iter().flat_map(Item::checkpoints) {
            let read = baseline::read(&self.path_of(&name));
            let read = if options.baselines == Baselines::Update { read.ok() } else { mistakes.keep(read) };
            stored.extend(read.flatten().map(|baseline| (name, baseline)));
        }
        mistakes.finish(())?;
        self.vet(&new_task).await?;
        let one = async |item: &Item| {
            let mut judge =
                |name: &str, seen: &Seen| self.against_baseline(name, seen, stored.get(name), options.baselines);
            visit(item, &new_task, options, &mut judge).await
        };
        Ok(self.each(one, options).await)
    }

    /// Compares what two backends show of every page and flow. No baseline is read or written.
    pub async fn compare(
        &self,
        first: impl AsyncFn() -> Result<Task>,
        second: impl AsyncFn() -> Result<Task>,
        options: &CheckOptions,
    ) -> Result<Report> {
        self.vet(&first).await?;
        self.vet(&second).await?;
        let one = async |item: &Item| {
            let mut shown = HashMap::new();
            let mut keep = |name: &str, seen: &Seen| {
                shown.insert(name.to_owned(), lines_of(seen));
                Checked::new(name, Verdict::Same)
            };
            let mut earlier = visit(item, &first, options, &mut keep).await;
            if shown.len() < earlier.len() {
                earlier.drain(..shown.len());
                earlier
                    .iter_mut()
                    .flat_map(|it| &mut it.found)
                    .for_each(|it| it.detail.insert_str(0, "on the first backend: "));
                return earlier;
            }
            let mut judge = |name: &str, seen: &Seen| against(name, shown.get(name).map_or(&[], Vec::as_slice), seen);
            visit(item, &second, options, &mut judge).await
        };
        Ok(self.each(one, options).await)
    }

    async fn vet(&self, new_task: &impl AsyncFn() -> Result<Task>) -> Result<()> {
        let (mut task, mut mistakes) = (new_task().await?, Mistakes::default());
        let vetted = async {
            for (place, locator) in &self.locators {
                vet_locator(&mut task, locator, place, &mut mistakes).await?;
            }
            for item in &self.items {
                if let Subject::Flow(flow) = &item.subject {
                    mistakes.keep(flow.vet(&mut task).await);
                }
            }
            mistakes.finish(())
        };
        let vetted = vetted.await;
        _ = task.close().await;
        vetted
    }

    async fn each(&self, one: impl AsyncFn(&Item) -> Vec<Checked>, options: &CheckOptions) -> Report {
        let bar = if options.progress { ProgressBar::new(self.items.len() as u64) } else { ProgressBar::hidden() };
        bar.set_style(
            ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").unwrap_or(ProgressStyle::default_bar()),
        );
        let (one, bar) = (&one, &bar);
        let tracked = |(index, item): (usize, &'_ Item)| {
            bar.set_message(item.name.clone());
            async move {
                let results = one(&self.items[index]).await;
                bar.inc(1);
                (index, results)
            }
        };
        let (pages, flows): (Vec<_>, Vec<_>) =
            self.items.iter().enumerate().partition(|(_, item)| matches!(item.subject, Subject::Page(_)));
        let mut results: Vec<_> =
            stream::iter(pages).map(tracked).buffer_unordered(options.jobs.max(1)).collect().await;
        for flow in flows {
            results.push(tracked(flow).await);
        }
        bar.finish_and_clear();
        results.sort_by_key(|(index, _)| *index);
        Report { results: results.into_iter().flat_map(|(_, results)| results).collect() }
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.baselines.join(format!("{name}.txt"))
    }

    fn against_baseline(&self, name: &str, seen: &Seen, stored: Option<&Baseline>, policy: Baselines) -> Checked {
        let path = self.path_of(name);
        let mut checked =
            stored.map_or_else(|| Checked::new(name, Verdict::Changed), |stored| against(name, &stored.lines, seen));
        let writes = match (policy, stored) {
            (Baselines::Update, _) => checked.verdict != Verdict::Same,
            (Baselines::Upgrade, Some(stored)) => stored.is_older(),
            (Baselines::AddMissing, None) => true,
            _ => false,
        };
        if writes {
            if let Err(error) = baseline::write(&path, &seen.text()) {
                return not_run(name, &error);
            }
            checked.verdict = if stored.is_some() { Verdict::Updated } else { Verdict::New };
        } else if stored.is_none() {
            checked
                .fail("no baseline", format!("{} is missing. Write it with --update, and commit it", path.display()));
        } else if let Some(detail) = stored.and_then(Baseline::caveat).filter(|_| checked.verdict == Verdict::Changed) {
            checked.found.insert(0, Finding { kind: "other rules", detail, spot: Spot::Nowhere });
        }
        checked
    }
}

fn lines_of(seen: &Seen) -> Vec<Line> {
    let unread = |text: &str| Line { role: "text", name: text.into(), text: text.into(), ..Line::default() };
    seen.lines.iter().map(|(text, _)| Line::parse(text).unwrap_or_else(|_| unread(text))).collect()
}

fn against(name: &str, expected: &[Line], seen: &Seen) -> Checked {
    let comparison = compare(expected, &lines_of(seen));
    let verdict = if comparison.findings.is_empty() { Verdict::Same } else { Verdict::Changed };
    Checked { found: comparison.findings, diff: comparison.diff, ..Checked::new(name, verdict) }
}

fn not_run(name: &str, error: &Error) -> Checked {
    let finding = Finding { kind: "could not run", detail: error.to_string(), spot: Spot::Nowhere };
    Checked { found: vec![finding], ..Checked::new(name, Verdict::NotRun) }
}

/// A step that the page no longer allows is a change. Any other failure says nothing of the page.
fn stopped(name: &str, error: &Error) -> Checked {
    use ErrorKind::{Ambiguous, Dialog, NotApplied, NotFound, Refused, Stale};
    if !matches!(error.kind(), NotFound | Ambiguous | Stale | Refused | NotApplied | Dialog) {
        return not_run(name, error);
    }
    let mut checked = Checked::new(name, Verdict::Changed);
    checked.fail("stopped", error.to_string());
    checked
}

/// Goes through an item's checkpoints, until one cannot be reached.
async fn visit(
    item: &Item,
    new_task: &impl AsyncFn() -> Result<Task>,
    options: &CheckOptions,
    judge: Judge<'_>,
) -> Vec<Checked> {
    let mut task = match new_task().await {
        Ok(task) => task,
        Err(error) => return vec![not_run(&item.name, &error)],
    };
    let (mut results, mut done) = (Vec::new(), 0);
    for (name, until) in item.checkpoints() {
        let (start, mut fallbacks) = (Instant::now(), Vec::new());
        let seen = reach(item, &mut task, done..until, &options.replay, &mut fallbacks).await;
        let mut checked = seen.as_ref().map_or_else(|error| stopped(&name, error), |seen| judge(&name, seen));
        fallbacks.into_iter().for_each(|note| checked.fail("fallback used", note));
        if let Some((seen, limit)) =
            seen.as_ref().ok().zip(item.max_tokens).filter(|(seen, limit)| seen.tokens > *limit)
        {
            checked.fail(
                "too many tokens",
                format!("the whole page costs about {}, and the limit is {limit}", seen.tokens),
            );
        }
        if options.screenshots && matches!(checked.verdict, Verdict::Changed | Verdict::Updated) {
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
    item: &Item,
    task: &mut Task,
    steps: std::ops::Range<usize>,
    options: &ReplayOptions,
    fallbacks: &mut Vec<String>,
) -> Result<Seen> {
    match &item.subject {
        Subject::Page(url) => {
            let reply = task.navigate(url).await?;
            finish_loading(task, &reply).await?;
            if reply.notes.iter().any(|note| note.starts_with("still busy")) {
                task.wait(&WaitOptions::default()).await?;
            }
        }
        Subject::Flow(flow) => {
            flow.play(task, steps, options, &mut |played| fallbacks.extend(played.fallbacks)).await?
        }
    }
    if let Some(ready) = &item.ready {
        expect_shown(task, ready, options.patience).await?;
    }
    let conceal = |text: &str| if let Subject::Flow(flow) = &item.subject { flow.conceal(text) } else { text.into() };
    see(task, &item.options, &conceal).await
}

/// `None` if the page cannot be pictured, as under a dialog; the findings stand without it.
async fn picture(task: &mut Task, findings: &[Finding], seen: Option<&Seen>) -> Option<Picture> {
    let node = |line: usize| seen?.lines.get(line)?.1.as_ref();
    let spots = findings.iter().zip(1..).filter_map(|(finding, number)| match finding.spot {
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
