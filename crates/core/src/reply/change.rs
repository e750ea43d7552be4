//! The reply to an action: what changed, or a fresh view where that is clearer.

use std::collections::HashSet;

use tabhand_snapshot::{Focus, Format, Rendered, Tree, estimate_tokens, mention, plain_url, prune, quote, shorten};

use super::Writer;
use crate::act::{Ended, Show};
use crate::boxed;
use crate::error::{Error, Outcome};
use crate::facts::{Done, Fault, Note, Problem, Step};
use crate::observe::{Baseline, Observation, Observer};
use crate::output::Reply;
use crate::protocol::{Extent, Observe};

/// As much as a change shows of a text.
const MAX_MESSAGE_CHARS: usize = 400;

/// What a reply shows below its opening.
enum Body {
    Change { lines: Rendered, mostly_pixels: bool },
    View(Box<Observation>),
    Dialog,
}

/// Words an action that has ended. Its failure is an error that holds the same text.
#[boxed]
pub(crate) async fn conclude(page: &mut Observer, ended: Ended) -> Step<Reply> {
    let Ended { steps, failure, evidence, notes, show, observation } = ended;
    let budget = page.browser().settings().budget(None)?;
    page.browser_mut().history().note_fixed();
    page.browser_mut().note_guard();
    // The reply to emulating says so anyway.
    let is_offline = page.browser().emulation().offline && !matches!(steps[..], [Done::Emulating(_), ..]);
    let offline = is_offline.then_some(Note::Offline);
    let (traces, notes): (Vec<_>, Vec<_>) = notes.into_iter().partition(Note::is_trace);
    let mut writer = Writer::new(page, budget).after(&steps);
    if let Some(problem @ Problem::LoadFailed { .. }) = &failure {
        writer.notes.extend(offline);
        return Err(writer.fail(problem, Outcome::PartlyDone).into());
    }
    (writer.notes, writer.has_failed) = (notes, failure.is_some());
    // Worded now, so that the changes get the room that is left. Its outcome depends on them, and is put right below.
    let draft = failure.as_ref().map(|problem| writer.word_problem(problem, Outcome::PartlyDone).to_string());
    writer.said.splice(0..0, draft);
    let has_scrolled = matches!(steps[..], [Done::Scrolled { .. }]) && show == Show::View;
    let body = match observation.as_ref().filter(|_| has_scrolled).and_then(|now| writer.small_scroll(now)) {
        Some(body) => body,
        None => writer.body(observation, show).await?,
    };
    let looks_different = !matches!(&body, Body::Change { lines, .. } if lines.text.is_empty());
    let error = failure.map(|problem| writer.word_failure(&problem, evidence.outcome(looks_different), &steps));
    error.iter().for_each(|error| writer.said[0] = error.to_string());
    if !looks_different && (show != Show::AnyChange || error.is_some()) {
        writer.notes.extend(traces);
    }
    let is_silent = !looks_different && show != Show::AnyChange && !writer.has_news();
    writer.notes.extend(offline);
    let reply = match body {
        Body::Change { mut lines, mostly_pixels } => {
            if is_silent {
                lines.text = if evidence.page_reacted { "nothing changed in view" } else { "nothing changed" }.into();
            }
            let opening = writer.opening(budget / 2);
            Reply {
                mostly_pixels,
                changed_nothing: is_silent && !evidence.page_reacted,
                ..writer.finish_below(opening, lines)
            }
        }
        Body::View(observation) if show == Show::View => writer.view(*observation, Format::Tree),
        Body::View(observation) => writer.next_view(*observation),
        Body::Dialog => writer.dialog(Format::Tree),
    };
    page.browser_mut().turn.changed_nothing = reply.changed_nothing;
    match error {
        Some(error) => Err(error.reworded(reply.text).into()),
        None => Ok(reply),
    }
}

fn messages(tree: &Tree) -> impl Iterator<Item = String> {
    let nodes = tree.entries().iter().map(|entry| &entry.node);
    nodes
        .filter(|node| matches!(node.role, "alert" | "status") && !node.name.is_empty())
        .map(|node| format!("{} {}", node.role, quote(&shorten(&node.name, MAX_MESSAGE_CHARS))))
}

impl Writer<'_> {
    fn has_news(&mut self) -> bool {
        !self.notes.is_empty() || self.page.browser_mut().history().has_news()
    }

    /// A form's failure has the kind and the facts of its first field's.
    fn word_failure(&mut self, problem: &Problem, outcome: Outcome, steps: &[Done]) -> Error {
        let error = self.word_problem(problem, outcome);
        let first = steps.iter().find_map(|step| match step {
            Done::FieldFailed { problem, .. } => Some(problem),
            _ => None,
        });
        match first {
            Some(first) => self.word_problem(first, outcome).reworded(error.to_string()),
            None => error,
        }
    }

    /// `None` unless the screen is much as it was.
    fn small_scroll(&mut self, now: &Observation) -> Option<Body> {
        self.page.baseline().filter(|before| before.document == now.header.document && before.url == now.header.url)?;
        let before = self.page.rebase(&now.header, prune(now.root.clone()))?;
        let lines = self.page.scrolled_in_since(&before.tree, self.budget / 2)?;
        Some(Body::Change { lines, mostly_pixels: now.mostly_pixels })
    }

    async fn body(&mut self, observation: Option<Observation>, show: Show) -> Step<Body> {
        let Some(mut observation) = observation else { return Ok(Body::Dialog) };
        let is_same_document =
            self.page.baseline().is_some_and(|before| before.document == observation.header.document);
        if is_same_document && show != Show::View {
            let before = self.page.rebase(&observation.header, prune(std::mem::take(&mut observation.root)));
            let focus = if let Show::Change(focus) = show { focus } else { Focus::Ignored };
            if let Some(lines) = before.and_then(|before| self.changed_lines(&before, focus)) {
                return Ok(Body::Change { lines, mostly_pixels: observation.mostly_pixels });
            }
            observation.counted = false;
        }
        if !observation.counted {
            observation = match self.page.observe(&Observe::of(Extent::Screen, self.budget), None).await {
                Err(Fault::Dialog) => return Ok(Body::Dialog),
                outcome => outcome?,
            };
        }
        Ok(Body::View(Box::new(observation)))
    }

    /// `None` if a fresh view is clearer.
    fn changed_lines(&mut self, before: &Baseline, focus: Focus) -> Option<Rendered> {
        let now = self.page.baseline()?;
        let mut lines = Vec::new();
        lines.extend((now.url != before.url).then(|| format!("url: {}", shorten(&plain_url(&now.url), 300))));
        lines.extend((now.title != before.title).then(|| format!("title: {}", quote(&shorten(&now.title, 120)))));
        let earlier = match (before.tree.modal(), now.tree.modal()) {
            (Some(closed), None) => {
                lines.push(format!("- {}", mention(closed)));
                before.under_modal.as_ref()?
            }
            _ => &before.tree,
        };
        let known: HashSet<_> = messages(earlier).collect();
        self.announcements = messages(&now.tree).filter(|message| !known.contains(message)).collect();
        // The opening may take half of the budget. Without news, its cost is known.
        let said = estimate_tokens(&self.said.join("\n")) + self.said.len();
        let has_news = self.has_news() || self.page.browser().emulation().offline;
        let spare = if has_news { 0 } else { (self.budget / 2).saturating_sub(said) };
        let room = (self.budget / 2).checked_sub(estimate_tokens(&lines.join("\n")))? + spare;
        let mut changes = self.page.changes_since(earlier, focus, room)?;
        lines.extend((!changes.text.is_empty()).then(|| std::mem::take(&mut changes.text)));
        changes.text = lines.join("\n");
        Some(changes)
    }
}
