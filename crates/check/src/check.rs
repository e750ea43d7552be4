//! Runs a suite: sees each page, and judges it against its baseline or against another backend.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use tabhand_core::{Error, ErrorKind, Result, Task, inspect};

use crate::before::{Before, fingerprint};
use crate::flow::vet_locator;
use crate::judge::Standard;
use crate::line::Line;
use crate::server::Running;
use crate::source::Mistakes;
use crate::stable::{Seen, without_credentials};
use crate::suite::Item;
use crate::visit::Visitor;
use crate::{Baselines, CheckOptions, Checked, Report, Suite, Verdict, baseline, upkeep};

/// Finds the picture of the page as it was, and decides whether to keep one of the page as it is.
fn plan_pictures(checked: &mut Checked, stored: Option<&[Line]>, seen: &[Line], path: &Path, options: &CheckOptions) {
    let read = || Before::read(path, stored?);
    checked.before = (options.screenshots && !checked.diff.is_empty()).then(read).flatten();
    let count = |lines: &[Line]| lines.iter().filter(|line| !line.is_event()).count();
    let shown = match checked.verdict {
        _ if !options.keeps_pictures || options.baselines == Baselines::Keep => None,
        Verdict::New | Verdict::Updated => Some(seen),
        Verdict::Same => stored.filter(|stored| count(stored) == count(seen) && read().is_none()),
        _ => None,
    };
    checked.wants_picture = shown.map(fingerprint);
}

impl Suite {
    /// Compares every page and flow with its baseline. Each runs in a task of its own, from `new_task`.
    ///
    /// An error means that nothing ran: a baseline, a selector or a secret is wrong, or the server or login failed.
    pub async fn check(&self, new_task: impl AsyncFn() -> Result<Task>, options: &CheckOptions) -> Result<Report> {
        let (mut stored, mut mistakes) = (HashMap::new(), Mistakes::default());
        for (name, _) in self.selected().flat_map(|item| self.checkpoints_of(item)) {
            let read = baseline::read(&self.path_of(&name));
            let read = if options.baselines == Baselines::Update { read.ok() } else { mistakes.keep(read) };
            stored.extend(read.flatten().map(|baseline| (name, baseline)));
        }
        mistakes.finish(())?;
        // A task that has seen no page masks both sides alike.
        let blank = self.vet(&new_task, options).await?;
        let conceal = |address: &str| inspect::conceal(&blank, address);
        stored.values_mut().for_each(|baseline| baseline.lines = without_credentials(&baseline.lines, conceal));
        let (_server, mut notes) = self.start_server().await?;
        let visitor = Visitor::log_in(self, &new_task, options).await?;
        let one = async |item: &Item| {
            let mut judge = |standard: &Standard, seen: &Seen| {
                let (stored, path) = (stored.get(standard.name), self.path_of(standard.name));
                let lines = without_credentials(&seen.lines, conceal);
                let mut checked = standard.against_baseline(seen, &lines, stored, &path, options.baselines);
                plan_pictures(&mut checked, stored.map(|it| &it.lines[..]), &lines, &path, options);
                checked
            };
            visitor.visit(item, &mut judge).await
        };
        let results = self.each(one, options).await;
        notes.extend(upkeep::old_baselines(&stored, &results));
        notes.extend(upkeep::stale_baselines(self, options.prune));
        notes.extend(upkeep::idle_rules(self, &results));
        notes.extend(upkeep::gaps(&results));
        let command = options.command.clone();
        Ok(Report { results, notes, command, is_partial: self.only.is_some() })
    }

    /// Compares what two backends show of every page and flow. No baseline is read or written.
    pub async fn compare(
        &self,
        first: impl AsyncFn() -> Result<Task>,
        second: impl AsyncFn() -> Result<Task>,
        options: &CheckOptions,
    ) -> Result<Report> {
        self.vet(&first, options).await?;
        self.vet(&second, options).await?;
        let (_server, mut notes) = self.start_server().await?;
        let (first, second) =
            (Visitor::log_in(self, &first, options).await?, Visitor::log_in(self, &second, options).await?);
        let one = async |item: &Item| {
            let mut shown = HashMap::new();
            let mut keep = |standard: &Standard, seen: &Seen| {
                shown.insert(standard.name.to_owned(), seen.clone());
                Checked::new(standard.name, Verdict::Same)
            };
            let mut earlier = first.visit(item, &mut keep).await;
            if shown.len() < earlier.len() {
                return earlier
                    .split_off(shown.len())
                    .into_iter()
                    .map(|it| it.prefixed("on the first backend: "))
                    .collect();
            }
            let mut judge = |standard: &Standard, seen: &Seen| match shown.get(standard.name) {
                Some(first) => standard.against_backend(first, seen),
                None => Checked::not_run(
                    standard.name,
                    &Error::new(ErrorKind::NotFound, "the first backend did not reach it."),
                ),
            };
            second.visit(item, &mut judge).await
        };
        let results = self.each(one, options).await;
        notes.extend(upkeep::gaps(&results));
        Ok(Report { results, notes, command: String::new(), is_partial: false })
    }

    async fn start_server(&self) -> Result<(Option<Running>, Vec<String>)> {
        let Some(server) = &self.server else { return Ok(Default::default()) };
        let running = server.start().await?;
        let note = running.is_none().then(|| "a server answered already, so the suite's was not started.".into());
        Ok((running, note.into_iter().collect()))
    }

    /// Returns the task that it used, closed.
    async fn vet(&self, new_task: &impl AsyncFn() -> Result<Task>, options: &CheckOptions) -> Result<Task> {
        let dispatcher = &options.replay.dispatcher;
        for item in self.selected() {
            item.flow().map_or_else(|| dispatcher.allows("navigate"), |flow| flow.allowed_by(dispatcher))?;
            if !item.mocks.is_empty() {
                dispatcher.allows("mock")?;
            }
        }
        let (mut task, mut mistakes) = (new_task().await?, Mistakes::default());
        let vetted = async {
            for (place, locator) in &self.locators {
                vet_locator(&mut task, locator, place, &mut mistakes).await?;
            }
            for flow in self.selected().filter_map(Item::flow).chain(&self.login) {
                mistakes.keep(flow.vet(&mut task).await);
            }
            mistakes.finish(())
        };
        let vetted = vetted.await;
        _ = task.close().await;
        vetted.map(|()| task)
    }

    async fn each(&self, one: impl AsyncFn(&Item) -> Vec<Checked>, options: &CheckOptions) -> Vec<Checked> {
        let items: &Vec<_> = &self.selected().collect();
        let bar = if options.progress { ProgressBar::new(items.len() as u64) } else { ProgressBar::hidden() };
        bar.set_style(
            ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").unwrap_or(ProgressStyle::default_bar()),
        );
        let (one, bar) = (&one, &bar);
        let tracked = |(index, item): (usize, &'_ Item)| {
            bar.set_message(item.name.clone());
            async move {
                let results = one(items[index]).await;
                bar.inc(1);
                (index, results)
            }
        };
        let (pages, flows): (Vec<_>, Vec<_>) =
            items.iter().copied().enumerate().partition(|(_, item)| item.flow().is_none());
        let mut results: Vec<_> =
            stream::iter(pages).map(tracked).buffer_unordered(options.jobs.max(1)).collect().await;
        for flow in flows {
            results.push(tracked(flow).await);
        }
        bar.finish_and_clear();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().flat_map(|(_, results)| results).collect()
    }

    pub(crate) fn path_of(&self, name: &str) -> PathBuf {
        self.baselines.join(format!("{name}.txt"))
    }
}
