//! Plays a flow's steps on a task. A step that cannot be sure of its element stops the flow.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use tabhand_backend::Button;
use tabhand_core::inspect::{self, Matches};
use tabhand_core::{
    Answer, ClickOptions, Direction, EmulateOptions, Error, ErrorKind, Field, Reply, Result, SnapshotOptions,
    TabAction, Task, Then, WaitOptions,
};
use tabhand_flow::source::suggestion;
use tabhand_flow::{Click, ClickKind, Element, Expectation, Step, Wait};
use tabhand_snapshot::{Locator, Node, Part, Selector, Wanted, fold_case, is_field_role, mention, quote};
use tokio::time::Instant;

use super::{Flow, Resolved};
use crate::source::Mistakes;

/// How a flow is replayed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ReplayOptions {
    /// How long a step waits for its element or its expectation, once the page has settled.
    pub patience: Duration,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        Self { patience: Duration::from_secs(5) }
    }
}

/// A step that was done.
#[derive(Debug, Clone, PartialEq, Eq)]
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
}

impl Flow {
    /// Does the steps in order, and tells `on_step` of each. The error names the line at which it stopped.
    ///
    /// A secret that the task lacks, or a selector that the browser cannot read, is an error before the first step.
    pub async fn replay(
        &self,
        task: &mut Task,
        options: &ReplayOptions,
        mut on_step: impl FnMut(Played),
    ) -> Result<()> {
        self.vet(task).await?;
        self.play(task, 0..self.steps.len(), options, &mut on_step).await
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
        for index in steps {
            let resolved @ Resolved { step, source, .. } = &self.steps[index];
            let mut player = Player { task, patience: options.patience, fallbacks: Vec::new() };
            let next = self.steps.get(index + 1).map(|next| &next.step);
            let answers_next = matches!(next, Some(Step::AcceptDialog(_) | Step::DismissDialog));
            match Box::pin(player.act(step)).await {
                Err(error) if !(error.kind() == ErrorKind::Dialog && may_meet_dialog(step) && answers_next) => {
                    let why = self.conceal(&error.to_string());
                    return Err(Error::new(
                        error.kind(),
                        format!("{}: stopped at {}\n{why}", resolved.place(), source.text),
                    ));
                }
                _ => {}
            }
            let told = |note: &String| format!("{}: {}", resolved.place(), self.conceal(note));
            on_step(Played {
                file: resolved.file.to_string(),
                line: source.line,
                step: source.text.clone(),
                fallbacks: player.fallbacks.iter().map(told).collect(),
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
pub(crate) async fn finish_loading(task: &mut Task, reply: &Reply) -> Result<()> {
    let is_loading = |reply: &Reply| reply.notes.iter().any(|note| note == "still busy: the page is still loading");
    if !is_loading(reply) {
        return Ok(());
    }
    let limit = Instant::now() + task.settings().deadline;
    while is_loading(&task.snapshot(&SnapshotOptions::default()).await?) {
        if Instant::now() >= limit {
            return Err(Error::new(
                ErrorKind::Timeout,
                "the page did not finish loading. Raise timeouts.call if it is slow.",
            ));
        }
        inspect::next_change(task).await?;
    }
    Ok(())
}

/// Waits until something matches.
pub(crate) async fn expect_shown(task: &mut Task, locator: &Locator, patience: Duration) -> Result<()> {
    let matches = look_until(task, locator, patience, |matches| matches.count > 0).await?;
    if matches.count > 0 { Ok(()) } else { matches.sole.map(|_| ()) }
}

struct Player<'a> {
    task: &'a mut Task,
    patience: Duration,
    fallbacks: Vec<String>,
}

impl Player<'_> {
    async fn act(&mut self, step: &Step) -> Result<()> {
        let mut refs = [String::new(), String::new()];
        for (found, element) in refs.iter_mut().zip(step.elements()) {
            *found = self.find(element).await?;
        }
        let [target, onto] = refs;
        let task = &mut *self.task;
        let done = match step {
            Step::Open(url) => task.navigate(url).await,
            Step::Back => task.back().await,
            Step::Forward => task.forward().await,
            Step::Reload => task.reload().await,
            Step::Click(_, click) => task.click(&target, &click_options(click)).await,
            Step::Hover(_, None) => task.hover(&target).await,
            Step::Hover(element, Some(point)) => task.hover_at(element.as_ref().map(|_| target.as_str()), *point).await,
            Step::Drag(_, to, gesture) => {
                let mut options = tabhand_core::DragOptions::default();
                options.to = to.as_ref().map(|_| onto);
                (options.from, options.path, options.hold) = (gesture.from, gesture.path.clone(), gesture.hold);
                task.drag_with(&target, &options).await
            }
            Step::Append(_, text) => {
                let mut options = tabhand_core::TypeOptions::default();
                options.append = true;
                task.type_with(Some(&target), text, &options).await
            }
            Step::TypeAtCaret(text) => task.type_with(None, text, &Default::default()).await,
            Step::Type(_, text) => task.type_text(&target, text, Then::Stay).await,
            Step::Set(_, values) => task.fill_form(&[Field::with_values(target, values.clone())], Then::Stay).await,
            Step::Select(_, values) => task.select(&target, values).await,
            Step::Upload(_, paths) => task.upload(&target, &paths.iter().map(PathBuf::from).collect::<Vec<_>>()).await,
            Step::Press(key, count) => task.press_repeatedly(key, *count).await,
            Step::Scroll(element, way) => task.scroll(direction(*way), element.as_ref().map(|_| target.as_str())).await,
            Step::AcceptDialog(text) => task.dialog(Answer::Accept(text.clone())).await,
            Step::DismissDialog => task.dialog(Answer::Dismiss).await,
            Step::OpenTab(url) => task.tabs(TabAction::Open(url.clone())).await,
            Step::SwitchTab(tab) => task.tabs(TabAction::Switch(*tab)).await,
            Step::CloseTab(tab) => task.tabs(TabAction::Close(*tab)).await,
            Step::Wait(wait) => task.wait(&wait_options(wait)).await,
            Step::Mock(pattern, status, body) => return task.mock(super::resolve::mock(pattern, *status, body)?).await,
            Step::Unmock => return task.unmock().await,
            Step::Emulate(name, value) => task.emulate(EmulateOptions::default().set(name, value)?).await,
            Step::Expect(expectation) => return self.expect(expectation).await,
            Step::Snapshot(_) => return Ok(()),
        };
        finish_loading(task, &done?).await
    }

    /// The ref of a step's element.
    async fn find(&mut self, element: &Element) -> Result<String> {
        let Some((first, fallbacks)) = element.split_first() else { return Ok(String::new()) };
        let found = look_until(self.task, first, self.patience, |matches| matches.count == 1).await?;
        let mut others = Vec::new();
        for fallback in fallbacks {
            // Words that a person gave as an alternative may well name something else beside the first.
            if found.sole.is_err() || matches!(fallback.subject, Part::Selector(_)) {
                others.extend(inspect::matches(self.task, fallback).await?.sole.ok().map(|sole| (fallback, sole)));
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
            self.fallbacks.push(format!("{problem} {first}; the fallback {chosen} found {}", mention(node)));
        }
        Ok(reference.clone())
    }

    async fn expect(&mut self, expectation: &Expectation) -> Result<()> {
        match expectation {
            Expectation::Shown(locator) => expect_shown(self.task, locator, self.patience).await,
            Expectation::Gone(locator) => {
                match look_until(self.task, locator, self.patience, |it| it.count == 0).await?.count {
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
            let now = read(self.task.snapshot(&SnapshotOptions::default()).await?);
            if wanted.fits(&now) {
                return Ok(());
            }
            if Instant::now() >= limit {
                return Err(Error::new(ErrorKind::NotApplied, format!("the page's {what} is {}.", quote(&now))));
            }
            inspect::next_change(self.task).await?;
        }
    }
}

/// Whether a dialog that interrupts this step, such as a leave-page prompt, is the next step's to answer.
fn may_meet_dialog(step: &Step) -> bool {
    use Step::{Back, CloseTab, Forward, Open, OpenTab, Reload, SwitchTab, Wait};
    matches!(step, Open(_) | Back | Forward | Reload | OpenTab(_) | SwitchTab(_) | CloseTab(_) | Wait(_))
}

fn click_options(click: &Click) -> ClickOptions {
    let mut options = ClickOptions::default();
    (options.button, options.count) = match click.kind {
        ClickKind::Single => (Button::Left, Some(1)),
        ClickKind::Double => (Button::Left, Some(2)),
        ClickKind::Triple => (Button::Left, Some(3)),
        ClickKind::Right => (Button::Right, Some(1)),
        ClickKind::Middle => (Button::Middle, Some(1)),
    };
    (options.point, options.modifiers, options.hold) = (click.point, click.modifiers.clone(), click.hold);
    options
}

fn wait_options(wait: &Wait) -> WaitOptions {
    let mut options = WaitOptions::default();
    (options.text, options.gone) = (wait.text.clone(), wait.gone.clone());
    options.timeout = wait.seconds.map(Duration::from_secs);
    options
}

fn direction(direction: tabhand_flow::Direction) -> Direction {
    match direction {
        tabhand_flow::Direction::Up => Direction::Up,
        tabhand_flow::Direction::Down => Direction::Down,
        tabhand_flow::Direction::Left => Direction::Left,
        tabhand_flow::Direction::Right => Direction::Right,
        tabhand_flow::Direction::Top => Direction::Top,
        tabhand_flow::Direction::Bottom => Direction::Bottom,
    }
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
