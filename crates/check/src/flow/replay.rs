//! Plays a flow's steps on a task. A step that cannot be sure of its element stops the flow.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tabhand_core::inspect::{self, Matches};
use tabhand_core::{Error, ErrorKind, Outcome, Reply, Result, SnapshotOptions, Task, batch};
use tabhand_flow::source::suggestion;
use tabhand_flow::{Element, Expectation, Step};
use tabhand_snapshot::{Locator, Node, Part, Selector, Wanted, fold_case, is_field_role, mention, quote};
use tabhand_tools::{Dispatcher, Driver};
use tokio::time::Instant;

use super::command::command;
use super::{Flow, Resolved};
use crate::source::Mistakes;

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
    pub(crate) fn allowed_by(&self, dispatcher: &Dispatcher) -> Result<()> {
        self.steps.iter().try_for_each(|resolved| {
            let allowed = command(&resolved.step, &[], &[]).map_or(Ok(()), |command| dispatcher.allows(&command.name));
            allowed.map_err(|error| error.with_prefix(&format!("{}: ", resolved.place())))
        })
    }

    /// Finds the mistakes that only the task and its browser can tell.
    pub(crate) async fn vet(&self, task: &mut Task) -> Result<()> {
        let mut mistakes = Mistakes::default();
        for resolved @ Resolved { step, file, source, secrets } in &self.steps {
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

    pub(crate) async fn play(
        &self,
        task: &mut Task,
        steps: Range<usize>,
        options: &ReplayOptions,
        on_step: &mut impl FnMut(Played),
    ) -> Result<()> {
        let scope = self.scope.clone();
        let mut driver = options.dispatcher.drive(task, Some(Arc::new(move |text| scope.conceal(text))));
        for index in steps {
            let resolved @ Resolved { step, source, .. } = &self.steps[index];
            let mut player = Player { driver: &mut driver, patience: options.patience, told: Told::default() };
            let next = self.steps.get(index + 1).map(|next| &next.step);
            let outcome = Box::pin(player.play(step, next)).await;
            let Told { fallbacks, notes, downloads, has_acted } = player.finish();
            let notes: Vec<_> = notes.iter().map(|note| self.conceal(note)).collect();
            if let Err(error) = outcome {
                let has_acted = has_acted || self.steps[..index].iter().any(|earlier| acts(&earlier.step));
                let lines =
                    [format!("{}: stopped at {}", resolved.place(), source.text), self.conceal(&error.to_string())];
                let warning =
                    has_acted.then(|| "partly done: what the flow did before it stopped is not undone.".into());
                let message: Vec<_> = lines.into_iter().chain(notes).chain(warning).collect();
                let outcome = if has_acted { Outcome::PartlyDone } else { error.outcome() };
                // Its other facts hold page text, which may show a variable's value.
                let error = Error::new(error.kind(), message.join("\n")).with_outcome(outcome);
                return Err(driver.stopped(error.with_downloads(downloads)).await);
            }
            let told = |note: &String| format!("{}: {}", resolved.place(), self.conceal(note));
            on_step(Played {
                file: resolved.file.to_string(),
                line: source.line,
                step: source.text.clone(),
                fallbacks: fallbacks.iter().map(told).collect(),
                notes,
                downloads,
            });
        }
        Ok(())
    }
}

/// Only a browser knows which selectors it can read.
pub(crate) async fn vet_locator(
    task: &mut Task,
    locator: &Locator,
    place: &str,
    mistakes: &mut Mistakes,
) -> Result<()> {
    for part in locator.parts().filter(|part| matches!(part, Part::Selector(Selector::Css(_) | Selector::XPath(_)))) {
        match inspect::matches(task, &Locator { scopes: Vec::new(), subject: part.clone() }).await {
            Err(error) if error.kind() == ErrorKind::Argument => mistakes.add(place, error),
            Err(error) if error.kind() == ErrorKind::Browser => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Looks until the matches pass a test or the patience ends, and returns the last ones.
pub(crate) async fn look_until(
    task: &mut Task,
    locator: &Locator,
    patience: Duration,
    is_met: impl Fn(&Matches) -> bool,
) -> Result<Matches> {
    let limit = Instant::now() + patience;
    loop {
        let matches = inspect::matches(task, locator).await?;
        if is_met(&matches) || Instant::now() >= limit {
            return Ok(matches);
        }
        inspect::next_change(task).await?;
    }
}

/// On half a page a locator may seem unique, and a baseline would lack the rest. So a load gets a call's whole time.
///
/// Other work gets that time too. Returns the reply of the wait, if there was one.
pub(crate) async fn finish_work(task: &mut Task, reply: &Reply) -> Result<Option<Reply>> {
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

/// Waits until something matches.
pub(crate) async fn expect_shown(task: &mut Task, locator: &Locator, patience: Duration) -> Result<()> {
    let matches = look_until(task, locator, patience, |matches| matches.count > 0).await?;
    if matches.count > 0 { Ok(()) } else { matches.sole.map(|_| ()) }
}

struct Player<'a, 'b> {
    driver: &'a mut Driver<'b>,
    patience: Duration,
    told: Told,
}

/// What one step has to tell.
#[derive(Default)]
struct Told {
    fallbacks: Vec<String>,
    notes: Vec<String>,
    downloads: Vec<PathBuf>,
    has_acted: bool,
}

impl Told {
    fn add(&mut self, reply: &Reply) {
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
        let mut refs = Vec::new();
        for element in step.elements() {
            refs.push(self.find(element).await?);
        }
        if let Step::Expect(expectation) = step {
            self.expect(expectation).await?;
        }
        match command(step, &refs, &self.driver.task.settings().secrets) {
            Some(command) => Ok(self.driver.run(command).await?.reply),
            None => Ok(Reply::default()),
        }
    }

    /// The ref of a step's element.
    async fn find(&mut self, element: &Element) -> Result<String> {
        let Some((first, fallbacks)) = element.split_first() else { return Ok(String::new()) };
        let mut found = look_until(self.driver.task, first, self.patience, |matches| matches.count == 1).await?;
        if found.count == 0 && inspect::scroll_to(self.driver.task, first).await? {
            found = inspect::matches(self.driver.task, first).await?;
        }
        let mut others = Vec::new();
        for fallback in fallbacks {
            // Words that a person gave as an alternative may well name something else beside the first.
            if found.sole.is_err() || matches!(fallback.subject, Part::Selector(_)) {
                others
                    .extend(inspect::matches(self.driver.task, fallback).await?.sole.ok().map(|sole| (fallback, sole)));
            }
        }
        let (chosen, (node, reference)) = match (&found.sole, others.first()) {
            (Ok(sole), _) => (first, sole),
            (Err(_), Some((fallback, sole))) => (*fallback, sole),
            (Err(error), None) => return Err(error.clone()),
        };
        if let Some((other, (rival, _))) = others.iter().find(|(_, (_, other))| other != reference) {
            let (one, rival) = (mention(node), mention(rival));
            let message =
                format!("not done: the locators disagree. {chosen} finds {one}, and {other} finds another, {rival}.");
            return Err(Error::new(ErrorKind::Ambiguous, message));
        }
        if let Err(error) = &found.sole {
            if !could_be(first, chosen, node) {
                let message =
                    format!("{error}\nThe fallback {chosen} finds {}, which is not taken for it.", mention(node));
                return Err(Error::new(error.kind(), message));
            }
            let problem = if found.count == 0 { "nothing matches" } else { "no one element matches" };
            self.told.fallbacks.push(format!("{problem} {first}; the fallback {chosen} found {}", mention(node)));
        }
        Ok(reference.clone())
    }

    async fn expect(&mut self, expectation: &Expectation) -> Result<()> {
        match expectation {
            Expectation::Shown(locator) => expect_shown(self.driver.task, locator, self.patience).await,
            Expectation::Gone(locator) => {
                match look_until(self.driver.task, locator, self.patience, |it| it.count == 0).await?.count {
                    0 => Ok(()),
                    _ => Err(Error::new(ErrorKind::NotApplied, format!("{locator} still shows."))),
                }
            }
            Expectation::Url(wanted) => self.expect_of_page("address", wanted, |reply| reply.url).await,
            Expectation::Title(wanted) => self.expect_of_page("title", wanted, |reply| reply.title).await,
        }
    }

    async fn expect_of_page(&mut self, what: &str, wanted: &Wanted, read: fn(Reply) -> String) -> Result<()> {
        let limit = Instant::now() + self.patience;
        loop {
            let reply = self.driver.task.snapshot(&SnapshotOptions::default()).await?;
            self.told.add(&reply);
            let now = read(reply);
            if wanted.fits(&now) {
                return Ok(());
            }
            if Instant::now() >= limit {
                return Err(Error::new(ErrorKind::NotApplied, format!("the page's {what} is {}.", quote(&now))));
            }
            inspect::next_change(self.driver.task).await?;
        }
    }
}

/// Whether a site may have seen this step.
fn acts(step: &Step) -> bool {
    use Step::{Emulate, Expect, Mock, Pause, Snapshot, Unmock, Wait};
    !matches!(step, Expect(_) | Snapshot(_) | Wait(_) | Pause(_) | Mock(..) | Unmock | Emulate(..))
}

/// Whether a dialog that interrupts this step, such as a leave-page prompt, is the next step's to answer.
fn may_meet_dialog(step: &Step) -> bool {
    use Step::{Back, CloseTab, Forward, Open, OpenTab, Reload, SwitchTab, Wait};
    matches!(step, Open(_) | Back | Forward | Reload | OpenTab(_) | SwitchTab(_) | CloseTab(_) | Wait(_))
}

/// Whether what a selector found can be the element that the first locator described.
///
/// A redesign may hand an id to another control. So the kind must be the same and, unless a test id or a field's own
/// attribute vouches for it, one name must begin with the other, or the new one be gone.
fn could_be(first: &Locator, fallback: &Locator, found: &Node) -> bool {
    let (Part::Line(was), Part::Selector(selector)) = (&first.subject, &fallback.subject) else { return true };
    let kind = |role: &str| match role {
        "checkbox" | "radio" | "switch" => "toggle",
        _ if role == "label" || is_field_role(role) => "field",
        _ => "other",
    };
    let words = |text: &str| {
        let text = fold_case(text);
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let (old, new) = (words(was.name.as_ref().map_or("", |name| &name.text)), words(&found.name));
    let is_related = old.starts_with(&new) || new.starts_with(&old);
    let is_vouched = matches!(selector, Selector::TestId(_)) || kind(found.role) == "field";
    (kind(was.role) == kind(found.role) || (was.role == "label" && is_field_role(found.role)))
        && (is_vouched || is_related)
}
