//! Plays a flow's steps on a task. A step that cannot be sure of its element stops the flow.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tabhand_core::{Error, ErrorKind, Outcome, Reply, Result, Table, Task, batch, inspect};
use tabhand_flow::source::suggestion;
use tabhand_flow::{Reading, Step};
use tabhand_snapshot::{Locator, Part, Selector, quote};

use super::command::command;
use super::{Flow, Resolved};
use crate::sites::check_site;
use crate::source::Mistakes;
use crate::{Dispatcher, Driver};

/// How long a flow's last step waits for its downloads, which would end with the task.
const LAST_DOWNLOADS: Duration = Duration::from_secs(600);

/// How a flow is replayed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ReplayOptions {
    /// How long a step waits for its element or its expectation, once the page has settled.
    pub patience: Duration,
    /// What runs the steps. With `registry.dispatcher(name)`, they obey the setting `tools` and go into the journal.
    pub dispatcher: Dispatcher,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        Self { patience: Duration::from_secs(5), dispatcher: Dispatcher::default() }
    }
}

/// A step that was done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Played {
    /// The flow that it is written in, which may be an included one.
    pub file: String,
    /// Its line in that flow.
    pub line: usize,
    /// The step, as written.
    pub step: String,
    /// A sentence for each element that only a fallback found.
    pub fallbacks: Vec<String>,
    /// What happened beside it, as in [`Reply::notes`]: failed requests, exceptions, downloads, work still pending.
    pub notes: Vec<String>,
    /// The files that finished downloading.
    #[serde(skip)]
    pub downloads: Vec<PathBuf>,
    /// The name and the value, if the step reads one: a text, or a table's records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<(String, Value)>,
    /// What `browser_table` says of that table, with any rows that are missing.
    #[serde(skip)]
    pub(crate) table: Option<String>,
}

impl Flow {
    /// Does the steps in order, and tells `on_step` of each. The error names the line at which it stopped, and is
    /// [`Outcome::PartlyDone`] once any step has opened a page or sent input.
    ///
    /// A step that is switched off, a secret that the task lacks, or a selector that the browser cannot read, is an error
    /// before the first step.
    pub async fn replay(
        &self,
        task: &mut Task,
        options: &ReplayOptions,
        mut on_step: impl FnMut(Played),
    ) -> Result<()> {
        self.allowed_by(&options.dispatcher)?;
        self.vet(task).await?;
        self.play(task, 0..self.steps.len(), options, &mut on_step).await
    }

    /// So that the setting `tools` stops no flow halfway.
    #[doc(hidden)]
    pub fn allowed_by(&self, dispatcher: &Dispatcher) -> Result<()> {
        self.steps.iter().try_for_each(|resolved| {
            let allowed = command(&resolved.step, &[], &[]).map_or(Ok(()), |command| dispatcher.allows(&command.name));
            allowed.map_err(|error| error.with_prefix(&format!("{}: ", resolved.place())))
        })
    }

    /// Finds the mistakes that only the task and its browser can tell.
    #[doc(hidden)]
    pub async fn vet(&self, task: &mut Task) -> Result<()> {
        let mut mistakes = Mistakes::default();
        for resolved @ Resolved { step, file, source, secrets, .. } in &self.steps {
            let known: Vec<_> = task.settings().secrets.iter().map(|secret| secret.name()).collect();
            for name in secrets.iter().filter(|name| !known.contains(&name.as_str())) {
                let why = format!(
                    "the config has no secret {name:?} (write plain braces as ${{{{). {}",
                    suggestion(name, &known)
                );
                mistakes.add(resolved.place(), why);
            }
            for (locator, line) in step.locators().into_iter().zip(&source.locator_lines) {
                vet_locator(task, locator, &format!("{file}:{line}"), &mut mistakes).await?;
            }
        }
        mistakes.finish(())
    }

    #[doc(hidden)]
    pub async fn play(
        &self,
        task: &mut Task,
        steps: Range<usize>,
        options: &ReplayOptions,
        on_step: &mut impl FnMut(Played),
    ) -> Result<()> {
        let scope = self.scope.clone();
        let mut driver = options.dispatcher.drive(task, Some(Arc::new(move |text| scope.conceal(text))));
        let mut writes = Writes::default();
        inspect::activity(driver.task, &mut writes.since);
        let mut is_skipping = false;
        for index in steps {
            let resolved @ Resolved { step, source, follows, .. } = &self.steps[index];
            is_skipping &= *step != Step::End;
            if is_skipping {
                continue;
            }
            let (patience, sites) = (options.patience, self.sites.as_deref());
            let mut player =
                Player { driver: &mut driver, patience, sites, writes: &mut writes, told: Told::default() };
            let next = self.steps.get(index + 1).map(|next| &next.step);
            let mut outcome = Box::pin(player.play(step, next)).await;
            if let (Err(error), Some(before)) = (&mut outcome, follows)
                && error.kind() == ErrorKind::NotFound
                && let Ok(Some(line)) = inspect::control_after(player.driver.task, before).await
            {
                *error = error.clone().reworded(format!("{error}\nIn its place, after {before}:\n  {line}"));
            }
            let Told { fallbacks, notes, downloads, has_acted, value, table, is_unmet } = player.finish();
            is_skipping = is_unmet;
            let notes: Vec<_> = notes.iter().map(|note| self.conceal(note)).collect();
            if let Err(error) = outcome {
                let has_acted = match sites {
                    None => has_acted || self.steps[..index].iter().any(|earlier| acts(&earlier.step)),
                    // A job that has only gone from page to page may be run again.
                    Some(_) => writes.has_changed_page || !inspect::writes(driver.task, &writes.since).is_empty(),
                };
                let lines =
                    [format!("{}: stopped at {}", resolved.place(), source.text), self.conceal(&error.to_string())];
                let warning =
                    has_acted.then(|| "partly done: what the flow did before it stopped is not undone.".into());
                // A job's reply has the news and the outcome anyway.
                let more = notes.into_iter().chain(warning).filter(|_| sites.is_none());
                let message: Vec<_> = lines.into_iter().chain(more).collect();
                let outcome = if has_acted { Outcome::PartlyDone } else { error.outcome() };
                // Its other facts hold page text, which may show a variable's value.
                let error = Error::new(error.kind(), message.join("\n")).with_outcome(outcome);
                return Err(driver.stopped(error.with_downloads(downloads)).await);
            }
            let told = |note: &String| format!("{}: {}", resolved.place(), self.conceal(note));
            if is_skipping {
                continue;
            }
            on_step(Played {
                file: resolved.file.to_string(),
                line: source.line,
                step: source.text.clone(),
                fallbacks: fallbacks.iter().map(told).collect(),
                notes,
                downloads,
                value,
                table,
            });
        }
        Ok(())
    }
}

/// Only a browser knows which selectors it can read.
pub async fn vet_locator(task: &mut Task, locator: &Locator, place: &str, mistakes: &mut Mistakes) -> Result<()> {
    for part in locator.parts().filter(|part| matches!(part, Part::Selector(Selector::Css(_) | Selector::XPath(_)))) {
        match inspect::matches(task, &Locator { scopes: Vec::new(), subject: part.clone() }).await {
            Err(error) if error.kind() == ErrorKind::Argument => mistakes.add(place, error),
            Err(error) if error.kind() == ErrorKind::Browser => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// On half a page a locator may seem unique, and a baseline would lack the rest. So a load gets a call's whole time.
///
/// Other work gets that time too. Returns the reply of the wait, if there was one.
pub async fn finish_work(task: &mut Task, reply: &Reply) -> Result<Option<Reply>> {
    if reply.busy.is_empty() {
        return Ok(None);
    }
    let later = batch::finish_work(task).await?;
    if later.is_loading {
        let message = "the page did not finish loading. Raise timeouts.call if it is slow.";
        return Err(Error::new(ErrorKind::Timeout, message).with_outcome(Outcome::PartlyDone));
    }
    Ok(Some(later))
}

pub(super) struct Player<'a, 'b> {
    pub driver: &'a mut Driver<'b>,
    pub patience: Duration,
    /// Those of the job that is run.
    pub sites: Option<&'a [String]>,
    pub writes: &'a mut Writes,
    pub told: Told,
}

/// What a run has changed.
#[derive(Default)]
pub(super) struct Writes {
    pub since: inspect::Bookmark,
    /// The ids of the requests that can meet no further expectation.
    pub counted: Vec<String>,
    /// Whether a step has done more than to go to a page.
    has_changed_page: bool,
}

/// What one step has to tell.
#[derive(Default)]
pub(super) struct Told {
    pub fallbacks: Vec<String>,
    notes: Vec<String>,
    downloads: Vec<PathBuf>,
    has_acted: bool,
    value: Option<(String, Value)>,
    table: Option<String>,
    /// Whether it is a `when` that nothing matches.
    is_unmet: bool,
}

impl Told {
    pub fn add(&mut self, reply: &Reply) {
        let new: Vec<_> = reply.notes.iter().filter(|note| !self.notes.contains(note)).cloned().collect();
        self.notes.extend(new);
        self.downloads.extend(reply.downloads.iter().cloned());
    }
}

impl Player<'_, '_> {
    fn finish(mut self) -> Told {
        self.told.add(&batch::news(self.driver.task));
        self.told
    }

    /// Does a step, and waits for its work.
    async fn play(&mut self, step: &Step, next: Option<&Step>) -> Result<()> {
        let is_answered = may_meet_dialog(step) && matches!(next, Some(Step::AcceptDialog(_) | Step::DismissDialog));
        let reply = match self.act(step).await {
            Err(error) if error.kind() == ErrorKind::Dialog && is_answered => return Ok(()),
            outcome => outcome?,
        };
        self.told.has_acted = acts(step);
        self.told.add(&reply);
        if reply.is_loading || !matches!(next, Some(Step::Wait(_))) {
            match finish_work(self.driver.task, &reply).await {
                Ok(Some(later)) => {
                    self.told.notes.retain(|note| !reply.busy.contains(note));
                    self.told.add(&later);
                }
                Err(error) if error.kind() != ErrorKind::Dialog => return Err(error),
                _ => {}
            }
        }
        if next.is_none()
            && let Some(name) = batch::finish_downloads(self.driver.task, LAST_DOWNLOADS).await
        {
            let message = format!("the download of {} did not end.", quote(&name));
            return Err(Error::new(ErrorKind::Timeout, message));
        }
        Ok(())
    }

    async fn act(&mut self, step: &Step) -> Result<Reply> {
        if let Some(sites) = self.sites {
            let address = if let Step::Open(url) | Step::OpenTab(Some(url)) = step { Some(url.as_str()) } else { None };
            check_site(self.driver.task, address, sites)?;
        }
        let mut refs = Vec::new();
        for element in step.elements() {
            refs.push(self.find(element).await?);
        }
        match step {
            Step::Expect(expectation) => self.expect(expectation).await?,
            Step::When(locator) => self.told.is_unmet = inspect::matches(self.driver.task, locator).await?.count == 0,
            Step::Read(name, Reading::Text(locator)) => {
                self.told.value =
                    Some((name.clone(), batch::text(self.driver.task, &locator.to_string()).await?.into()));
            }
            _ => {}
        }
        let Some(command) = command(step, &refs, &self.driver.task.settings().secrets) else {
            return Ok(Reply::default());
        };
        // What was sent before a step is no proof of it.
        if acts(step) {
            self.writes.counted =
                inspect::writes(self.driver.task, &self.writes.since).into_iter().map(|it| it.id).collect();
        }
        let output = self.driver.run(command).await?;
        self.writes.has_changed_page |= acts(step) && !only_moves(step);
        if let (Step::Read(name, _), Some(Ok(table))) = (step, output.data.map(serde_json::from_value::<Table>)) {
            // A sum would count the totals again.
            let records = table.records().into_iter().enumerate().filter(|(at, _)| !table.footer.contains(at));
            self.told.value = Some((name.clone(), records.map(|(_, record)| record).collect()));
            self.told.table = Some(output.reply.text.clone());
        }
        Ok(output.reply)
    }
}

/// Whether a site may have seen this step.
fn acts(step: &Step) -> bool {
    use Step::{Emulate, End, Expect, Mock, Pause, Read, Snapshot, Unmock, Wait, When};
    !matches!(
        step,
        Expect(_) | Snapshot(_) | Wait(_) | Pause(_) | Mock(..) | Unmock | Emulate(..) | Read(..) | When(_) | End
    )
}

fn only_moves(step: &Step) -> bool {
    let is_way = |locator: &&Locator| matches!(&locator.subject, Part::Line(it) if matches!(it.role, "link" | "tab" | "searchbox"));
    matches!(step, Step::Open(_) | Step::Back | Step::Forward | Step::Scroll(..) | Step::Hover(..))
        || step.locators().first().is_some_and(is_way)
}

/// Whether a dialog that interrupts this step, such as a leave-page prompt, is the next step's to answer.
fn may_meet_dialog(step: &Step) -> bool {
    use Step::{Back, CloseTab, Forward, Open, OpenTab, Reload, SwitchTab, Wait};
    matches!(step, Open(_) | Back | Forward | Reload | OpenTab(_) | SwitchTab(_) | CloseTab(_) | Wait(_))
}
