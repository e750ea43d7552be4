//! Looks for what is not drawn now: in lists and editors that draw only the part in sight, and in closed parts.

use std::hash::{DefaultHasher, Hash, Hasher};

use tabhand_snapshot::{Candidate, Flags, Handle, Locator, More, Part, Tree, Wanted, prune};
use tokio::time::Instant;

use super::Observer;
use super::locate::{Sight, request_for};
use crate::boxed;
use crate::facts::{NearLine, Note, Step, Target};
use crate::protocol::{Extent, FindOpeners, Observe, Opener, Patience, Point, Sweep, Swept};

/// Each look overlaps the last, so that no line falls between them.
const STEP_SHARE: f64 = 0.9;
const MAX_OPENERS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) enum Sought<'a> {
    Text { text: &'a str, role: Option<&'a str> },
    Locator(&'a Locator),
}

impl Sought<'_> {
    pub fn request(self) -> Observe {
        match self {
            Self::Text { text, .. } => Observe { needle: text.into(), ..Observe::default() },
            Self::Locator(locator) => request_for(locator),
        }
    }
}

fn fingerprint(tree: &Tree) -> u64 {
    let mut hasher = DefaultHasher::new();
    tree.entries().iter().for_each(|entry| (&entry.node.name, &entry.node.details().value).hash(&mut hasher));
    hasher.finish()
}

impl Observer {
    /// Scrolls through each list that draws only a part. It stays at the first match, where `sight` becomes the page as
    /// it is then. A list with no match is put back.
    pub async fn sweep_for(&mut self, sight: &mut Sight, sought: Sought<'_>, limit: Instant) -> Step<bool> {
        let (mut has_swept, mut is_whole) = (false, true);
        for index in 0..sight.tree.entries().len() {
            let node = &sight.tree.entries()[index].node;
            let is_list = node.flags.has(Flags::PARTIAL) && matches!(node.details().more, None | Some(More::Undrawn));
            let Some(Handle::Node { document, id }) = node.handle.filter(|_| is_list) else { continue };
            let list = Target { document, id, number: 0 };
            let start = self.call_on(&list, &Sweep { to: None, patience: Patience::Drawing }).await?;
            if start.end.y <= start.top {
                continue;
            }
            if let Some(there) = self.sweep_list(&list, &start, sought, limit).await? {
                // The rows that scrolled in are no change of the next action's.
                let screen = self.observe(&Observe::of(Extent::Baseline, 0), None).await?;
                self.rebase(&screen.header, prune(screen.root));
                self.browser.note(Note::ScrolledToMatch);
                *sight = there;
                return Ok(true);
            }
            (has_swept, is_whole) = (true, Instant::now() < limit);
            // One that scrolls sideways too may have columns that were never drawn.
            if is_whole && start.end.x < 1.0 {
                sight.tree.mark_searched(index);
            }
            self.call_on(&list, &Sweep { to: Some(start.at), patience: Patience::Drawing }).await?;
        }
        if has_swept {
            self.browser.note(Note::Swept { is_whole });
        }
        Ok(false)
    }

    async fn sweep_list(
        &mut self,
        list: &Target,
        start: &Swept,
        sought: Sought<'_>,
        limit: Instant,
    ) -> Step<Option<Sight>> {
        let (mut y, mut last_y, mut last_lines, mut patience) = (start.top, None, None, Patience::Drawing);
        while Instant::now() < limit {
            let to = Some(Point { x: start.at.x, y });
            let Swept { at, size, end, .. } = self.call_on(list, &Sweep { to, patience }).await?;
            let mut sight = self.sight(&sought.request()).await?;
            let is_found = match sought {
                Sought::Text { text, role } => sight.tree.shows_as(text, role),
                Sought::Locator(locator) => !self.matching(&mut sight, locator).await?.is_empty(),
            };
            if is_found {
                return Ok(Some(sight));
            }
            let (lines, is_at_end) = (fingerprint(&sight.tree), at.y + 1.0 >= end.y || last_y == Some(at.y));
            // A list may draw after a timer, and load more at its end.
            if patience == Patience::Drawing && (is_at_end || last_lines.is_none_or(|last| last == lines)) {
                patience = Patience::Work;
            } else if is_at_end {
                break;
            } else {
                (y, last_y, last_lines, patience) =
                    (at.y + size.y * STEP_SHARE, Some(at.y), Some(lines), Patience::Drawing);
            }
        }
        Ok(None)
    }

    /// The controls that open a closed section, tab or menu which holds a text. That text itself is never told.
    #[boxed]
    pub async fn openers(&mut self, sight: &mut Sight, wanted: &Wanted, scopes: &[Part]) -> Step<Vec<NearLine>> {
        let mut found = Vec::new();
        for (document, _) in self.documents_of(sight) {
            let request = FindOpeners { needle: wanted.text.clone() };
            // A PDF or a frame that has left has none.
            for Opener { control, texts } in self.call_on(&Target::whole(document), &request).await.unwrap_or_default()
            {
                // Masked first, or guesses could spell out a secret.
                if texts.iter().any(|text| wanted.fits_loosely(&self.browser.vault().masked(text))) {
                    let line = sight.line_of(Handle::Node { document, id: control.id });
                    found.extend(line.map(|index| sight.tree.candidate(index)));
                }
            }
        }
        // A scope may lie inside the closed part too, so it only chooses among the controls.
        let scoped = self.within(sight, found.clone(), scopes).await?;
        let is_row = |scope: &Part| matches!(scope, Part::Line(pattern) if pattern.role == "row");
        let is_choice = !scoped.is_empty() || (found.len() > 1 && scopes.iter().any(is_row));
        let listed: Vec<Candidate> = if is_choice { scoped } else { found }.into_iter().take(MAX_OPENERS).collect();
        self.near_lines(sight, listed).await
    }
}
