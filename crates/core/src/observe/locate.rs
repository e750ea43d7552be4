//! Finds the elements that a locator names, in every frame.

use std::collections::HashMap;

use tabhand_snapshot::{
    Candidate, Facts, Flags, Handle, Header, Locator, More, Part, Pattern, Row, Selector, Tree, prune,
};

use super::Observer;
use super::refs::by_document;
use super::walk::Observation;
use crate::boxed;
use crate::facts::{Mismatch, NearLine, Note, Problem, Step, Target};
use crate::protocol::{InsideSelector, Observe, RowText, RowsAround, SelectElements, Selected};

/// Enough to see what went wrong.
const MAX_LISTED: usize = 5;

/// A whole page, with what was asked of it since.
pub(crate) struct Sight {
    pub tree: Tree,
    pub header: Header,
    pub status: u16,
    pub is_loading: bool,
    pub facts: Facts,
}

impl Sight {
    fn handles(&self) -> impl Iterator<Item = Handle> {
        self.tree.entries().iter().filter_map(|entry| entry.node.handle)
    }

    pub fn line_of(&self, handle: Handle) -> Option<usize> {
        self.tree.entries().iter().position(|entry| entry.node.handle == Some(handle))
    }
}

/// Text has no handle unless the walk is told to look for it.
pub(crate) fn request_for(locator: &Locator) -> Observe {
    let needle = match &locator.subject {
        Part::Line(pattern) if pattern.role == "text" => pattern.name.as_ref().map(|name| name.text.clone()),
        _ => None,
    };
    Observe { needle: needle.unwrap_or_default(), ..Observe::default() }
}

impl Observer {
    pub async fn sight(&mut self, request: &Observe) -> Step<Sight> {
        self.sight_within(request, None).await
    }

    pub(super) async fn sight_within(&mut self, request: &Observe, part: Option<Target>) -> Step<Sight> {
        let Observation { root, header, status, loading, .. } = self.observe(request, part).await?;
        Ok(Sight { tree: prune(root), header, status, is_loading: loading, facts: Facts::default() })
    }

    /// The ref of the one element that a written locator names.
    #[boxed]
    pub async fn locate(&mut self, written: &str) -> Step<(u32, Handle)> {
        let locator: Locator = written.parse().map_err(|why| Problem::NotLocator { written: written.into(), why })?;
        let mut sight = self.sight(&request_for(&locator)).await?;
        let mut found = self.matching(&mut sight, &locator).await?;
        let is_guess = found.is_empty() || matches!(&locator.subject, Part::Line(pattern) if pattern.is_main);
        if found.is_empty() {
            found = self.by_shown_words(&mut sight, &locator).await?;
        }
        let (number, handle) = self.sole(&mut sight, &locator, &found).await?;
        if let Some(meant) = found.into_iter().find(|it| is_guess && it.node.handle == Some(handle)) {
            self.browser.note(Note::Meant { locator: locator.to_string(), node: Box::new(meant.node) });
        }
        Ok((number, handle))
    }

    #[boxed]
    pub async fn sole(&mut self, sight: &mut Sight, locator: &Locator, found: &[Candidate]) -> Step<(u32, Handle)> {
        // In a whole page, only what a dialog shuts off is covered, and that cannot be what is meant.
        let free: Vec<Candidate> = found.iter().filter(|it| !it.node.flags.has(Flags::COVERED)).cloned().collect();
        let (mismatch, listed) = match if free.is_empty() { found } else { &free } {
            [Candidate { node, index }] => match node.handle {
                Some(handle) => return Ok((self.refs.number(handle, node), handle)),
                None => {
                    let inside = index.iter().flat_map(|index| sight.tree.reach(*index));
                    let controls = inside.map(|index| sight.tree.candidate(index)).filter(|inner| inner.node.acts());
                    (Mismatch::NoElement, controls.take(MAX_LISTED).collect())
                }
            },
            [] => {
                let in_modal = sight.tree.modal().is_some();
                let (tree, mut nearest) = (&sight.tree, sight.tree.nearest(locator, &sight.facts, MAX_LISTED));
                // It may be in what a pane has cut off, which no locator sees.
                let cuts =
                    |at: &usize| matches!(tree.entries()[*at].node.details().more, Some(More::Clipped | More::Beside));
                nearest.extend((0..tree.entries().len()).filter(cuts).take(MAX_LISTED).map(|at| tree.candidate(at)));
                (Mismatch::Nothing { in_modal }, nearest)
            }
            several => (Mismatch::Several(several.len()), several[..several.len().min(MAX_LISTED)].to_vec()),
        };
        let lines = self.near_lines(sight, listed).await?;
        Err(Problem::NoSoleMatch { locator: locator.to_string(), mismatch, lines }.into())
    }

    pub(super) async fn near_lines(&mut self, sight: &mut Sight, listed: Vec<Candidate>) -> Step<Vec<NearLine>> {
        self.learn_rows(sight, &listed).await?;
        let line = |it: Candidate| NearLine { within: sight.tree.whereabouts(&it, &sight.facts), node: it.node };
        Ok(listed.into_iter().map(line).collect())
    }

    /// All that a locator matches.
    #[boxed]
    pub async fn matching(&mut self, sight: &mut Sight, locator: &Locator) -> Step<Vec<Candidate>> {
        let (shown, hidden) = match &locator.subject {
            Part::Line(pattern) => (
                sight.tree.lines_like(pattern).into_iter().map(|index| sight.tree.candidate(index)).collect(),
                Vec::new(),
            ),
            Part::Selector(selector) => self.select_elements(sight, selector).await?,
        };
        let found = self.within(sight, shown, &locator.scopes).await?;
        // A file input is often hidden, and still the element that is meant.
        if found.is_empty() && !hidden.is_empty() {
            return self.within(sight, hidden, &locator.scopes).await;
        }
        match &locator.subject {
            Part::Line(pattern) if pattern.is_main => self.main_button(sight, found, locator.scopes.is_empty()).await,
            Part::Line(Pattern { role: "control", .. }) if found.is_empty() => {
                self.by_shown_words(sight, locator).await
            }
            _ => Ok(found),
        }
    }

    /// The candidates that lie in every scope.
    pub async fn within(
        &mut self,
        sight: &mut Sight,
        candidates: Vec<Candidate>,
        scopes: &[Part],
    ) -> Step<Vec<Candidate>> {
        for scope in scopes {
            match scope {
                Part::Line(pattern) if pattern.role == "row" => self.learn_rows(sight, &candidates).await?,
                Part::Line(_) => {}
                Part::Selector(selector) => {
                    self.check_selector(selector).await?;
                    if self.names_secret(selector) {
                        return Ok(Vec::new());
                    }
                    let mut ids = by_document(sight.handles().chain(candidates.iter().filter_map(|it| it.node.handle)));
                    ids.entry(sight.header.document).or_default();
                    for (document, ids) in ids {
                        let request = InsideSelector { selector: selector.clone(), ids };
                        let inside = self.call_on(&Target::whole(document), &request).await?;
                        let inside = inside.ok_or_else(|| Problem::BadSelector(selector.clone()))?.into_iter();
                        let known = sight.facts.inside.entry(selector.clone()).or_default();
                        known.extend(inside.map(|id| Handle::Node { document, id }));
                    }
                }
            }
        }
        Ok(sight.tree.narrow(candidates, scopes, &sight.facts))
    }

    /// Whether a locator matches anything that is shown.
    pub async fn shows(&mut self, locator: &Locator) -> Step<bool> {
        let mut sight = self.sight(&request_for(locator)).await?;
        let Part::Selector(selector) = &locator.subject else {
            return Ok(!self.matching(&mut sight, locator).await?.is_empty());
        };
        let (shown, _) = self.select_elements(&sight, selector).await?;
        Ok(!self.within(&mut sight, shown, &locator.scopes).await?.is_empty())
    }

    /// Asks the page for the rows that no markup calls rows.
    pub async fn learn_rows(&mut self, sight: &mut Sight, candidates: &[Candidate]) -> Step<()> {
        let unmarked = candidates.iter().filter(|candidate| sight.tree.row_around(candidate).is_none());
        let unknown = unmarked.filter_map(|it| it.node.handle).filter(|handle| !sight.facts.rows.contains_key(handle));
        for (document, ids) in by_document(unknown) {
            let rows = self.call_on(&Target::whole(document), &RowsAround { ids: ids.clone() }).await?;
            for (id, RowText { mut pieces, is_item }) in ids.into_iter().zip(rows) {
                pieces.iter_mut().for_each(|piece| self.browser.vault().mask(piece));
                sight.facts.rows.insert(Handle::Node { document, id }, Row { pieces, is_item });
            }
        }
        Ok(())
    }

    /// The page's documents, each with the line of its frame.
    pub(super) fn documents_of(&self, sight: &Sight) -> Vec<(u32, Option<usize>)> {
        let frames = sight.tree.entries().iter().enumerate().filter(|(_, entry)| entry.node.role == "iframe");
        let frames = frames.filter_map(|(at, entry)| Some((self.refs.document_in(entry.node.handle?)?, Some(at))));
        std::iter::once((sight.header.document, None)).chain(frames).collect()
    }

    /// The matches of a selector in every frame: those that are shown, and those that are not.
    pub async fn select_elements(
        &mut self,
        sight: &Sight,
        selector: &Selector,
    ) -> Step<(Vec<Candidate>, Vec<Candidate>)> {
        self.check_selector(selector).await?;
        if self.names_secret(selector) {
            return Ok((Vec::new(), Vec::new()));
        }
        let entries = sight.tree.entries().iter().enumerate();
        let lines: HashMap<Handle, usize> = entries.filter_map(|(at, entry)| Some((entry.node.handle?, at))).collect();
        let (mut ids, mut shown, mut hidden) = (by_document(sight.handles()), Vec::new(), Vec::new());
        for (document, frame_line) in self.documents_of(sight) {
            let request =
                SelectElements { selector: selector.clone(), listed: ids.remove(&document).unwrap_or_default() };
            let line = |id: u32| lines.get(&Handle::Node { document, id }).copied();
            match self.call_on(&Target::whole(document), &request).await? {
                Selected::Invalid => return Err(Problem::BadSelector(selector.clone()).into()),
                Selected::TooMany => return Err(Problem::TooManyMatches.into()),
                Selected::Found { listed, others } => {
                    shown.extend(listed.into_iter().filter_map(line).map(|index| sight.tree.candidate(index)));
                    for other in others {
                        let index = line(other.anchor).or(frame_line);
                        let candidate = Candidate { node: self.node_of(&other.element, document), index };
                        if other.shown { &mut shown } else { &mut hidden }.push(candidate);
                    }
                }
            }
        }
        Ok((shown, hidden))
    }
}
