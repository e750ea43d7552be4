//! Finds the elements that a locator names, in every frame.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;
use tabhand_snapshot::{
    Candidate, Facts, Handle, Header, Locator, Part, Row, Selector, Tree, lone_line, prune, shorten,
};

use crate::fault::{Fault, Step, fail};
use crate::observe::Look;
use crate::refs::{Target, by_document};
use crate::refusal::Mention;
use crate::{Error, ErrorKind, Task};

/// Enough to see what went wrong.
const MAX_LISTED: usize = 5;

/// A whole page, with what was asked of it since.
pub(crate) struct Sight {
    pub tree: Tree,
    pub header: Header,
    pub status: u16,
    pub facts: Facts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Selected {
    Invalid,
    TooMany,
    Found { listed: Vec<u32>, others: Vec<Unlisted> },
}

/// A match that has no line of its own.
#[derive(Deserialize)]
struct Unlisted {
    element: Mention,
    anchor: u32,
    shown: bool,
}

impl Sight {
    fn handles(&self) -> impl Iterator<Item = Handle> {
        self.tree.entries().iter().filter_map(|entry| entry.node.handle)
    }

    pub fn line_of(&self, handle: Handle) -> Option<usize> {
        self.tree.entries().iter().position(|entry| entry.node.handle == Some(handle))
    }
}

fn invalid(selector: &Selector) -> Fault {
    let part = Part::Selector(selector.clone());
    fail(ErrorKind::Argument, format!("the browser cannot read {}. Check its syntax.", shorten(&part.to_string(), 200)))
}

/// Text has no handle unless the walk is told to look for it.
pub(crate) fn look_for(locator: &Locator) -> Look {
    let needle = match &locator.subject {
        Part::Line(pattern) if pattern.role == "text" => pattern.name.as_ref().map(|name| name.text.clone()),
        _ => None,
    };
    Look { needle: needle.unwrap_or_default(), ..Look::default() }
}

impl Task {
    pub(crate) async fn sight(&mut self, look: &Look) -> Step<Sight> {
        let observation = self.look_calmly(look, None).await?;
        let (header, status) = (observation.header, observation.status);
        Ok(Sight { tree: prune(observation.root), header, status, facts: Facts::default() })
    }

    /// The ref of the one element that a written locator names.
    pub(crate) async fn locate(&mut self, written: &str) -> Step<(u32, Handle)> {
        let locator: Locator = written.parse().map_err(|why: String| {
            let (written, why) = (self.quoted(written, 80), why.trim_end_matches('?'));
            let advice = "Use a ref from a snapshot, such as e5; browser_find gives refs for any text.";
            fail(ErrorKind::Argument, format!("{written} is not a ref or a locator: {why}. {advice}"))
        })?;
        let mut sight = self.sight(&look_for(&locator)).await?;
        let found = self.matching(&mut sight, &locator).await?;
        self.sole(&mut sight, &locator, &found).await
    }

    pub(crate) async fn sole(
        &mut self,
        sight: &mut Sight,
        locator: &Locator,
        found: &[Candidate],
    ) -> Step<(u32, Handle)> {
        let shown = shorten(&locator.to_string(), 200).into_owned();
        let (kind, problem, listed) = match found {
            [Candidate { node, .. }] => match node.handle {
                Some(handle) => return Ok((self.refs.number(handle, node), handle)),
                None => {
                    let inside = found[0].index.into_iter().flat_map(|index| sight.tree.reach(index));
                    let controls = inside.map(|index| sight.tree.candidate(index)).filter(|inner| inner.node.acts());
                    let problem = format!("{shown} is no element to act on. Add >> and a control or a text in it");
                    (ErrorKind::Refused, problem, controls.take(MAX_LISTED).collect())
                }
            },
            [] => {
                let nearest = sight.tree.nearest(locator, &sight.facts, MAX_LISTED);
                let modal = if sight.tree.modal().is_some() { " in the open modal dialog" } else { "" };
                let next = if nearest.is_empty() { "Take a snapshot" } else { "The nearest" };
                (ErrorKind::NotFound, format!("nothing matches {shown}{modal}. {next}"), nearest)
            }
            several => {
                let problem =
                    format!("{} elements match {shown}. Put a row or a group before it, with >>", several.len());
                (ErrorKind::Ambiguous, problem, several[..several.len().min(MAX_LISTED)].to_vec())
            }
        };
        self.learn_rows(sight, &listed).await?;
        let mut message = format!("not done: {problem}{}", if listed.is_empty() { "." } else { ":" });
        for candidate in &listed {
            let number = candidate.node.handle.map_or(0, |handle| self.refs.number(handle, &candidate.node));
            message.push_str(&format!("\n  {}", lone_line(&candidate.node, number)));
            message.extend(sight.tree.whereabouts(candidate, &sight.facts).map(|place| format!(" in {place}")));
        }
        Err(Error::new(kind, message).into())
    }

    /// All that a locator matches.
    pub(crate) async fn matching(&mut self, sight: &mut Sight, locator: &Locator) -> Step<Vec<Candidate>> {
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
            self.within(sight, hidden, &locator.scopes).await
        } else {
            Ok(found)
        }
    }

    /// The candidates that lie in every scope.
    pub(crate) async fn within(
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
                    let mut ids = by_document(sight.handles().chain(candidates.iter().filter_map(|it| it.node.handle)));
                    ids.entry(sight.header.document).or_default();
                    for (document, ids) in ids {
                        let request = json!({"selector": selector, "ids": ids});
                        let inside: Option<Vec<u32>> =
                            self.call_on(&Target::whole(document), "insideSelector", request).await?;
                        let inside = inside.ok_or_else(|| invalid(selector))?.into_iter();
                        let known = sight.facts.inside.entry(selector.clone()).or_default();
                        known.extend(inside.map(|id| Handle::Node { document, id }));
                    }
                }
            }
        }
        Ok(sight.tree.narrow(candidates, scopes, &sight.facts))
    }

    /// Asks the page for the rows that no markup calls rows.
    pub(crate) async fn learn_rows(&mut self, sight: &mut Sight, candidates: &[Candidate]) -> Step<()> {
        let unmarked = candidates.iter().filter(|candidate| sight.tree.row_around(candidate).is_none());
        let unknown = unmarked.filter_map(|it| it.node.handle).filter(|handle| !sight.facts.rows.contains_key(handle));
        for (document, ids) in by_document(unknown) {
            let rows: Vec<Row> = self.call_on(&Target::whole(document), "rowsAround", json!({"ids": ids})).await?;
            for (id, mut row) in ids.into_iter().zip(rows) {
                row.pieces.iter_mut().for_each(|piece| self.vault.mask(piece));
                sight.facts.rows.insert(Handle::Node { document, id }, row);
            }
        }
        Ok(())
    }

    /// The matches of a selector in every frame: those that are shown, and those that are not.
    pub(crate) async fn select_elements(
        &mut self,
        sight: &Sight,
        selector: &Selector,
    ) -> Step<(Vec<Candidate>, Vec<Candidate>)> {
        let entries = sight.tree.entries().iter().enumerate();
        let lines: HashMap<Handle, usize> = entries.filter_map(|(at, entry)| Some((entry.node.handle?, at))).collect();
        let frames = sight.tree.entries().iter().enumerate().filter(|(_, entry)| entry.node.role == "iframe");
        let frames = frames.filter_map(|(at, entry)| Some((self.refs.document_in(entry.node.handle?)?, Some(at))));
        let documents: Vec<_> = std::iter::once((sight.header.document, None)).chain(frames).collect();
        let (mut ids, mut shown, mut hidden) = (by_document(sight.handles()), Vec::new(), Vec::new());
        for (document, frame_line) in documents {
            let request = json!({"selector": selector, "listed": ids.remove(&document).unwrap_or_default()});
            let line = |id: u32| lines.get(&Handle::Node { document, id }).copied();
            match self.call_on(&Target::whole(document), "selectElements", request).await? {
                Selected::Invalid => return Err(invalid(selector)),
                Selected::TooMany => {
                    return Err(fail(
                        ErrorKind::Limit,
                        "not done: the selector matches thousands of elements. Narrow it.",
                    ));
                }
                Selected::Found { listed, others } => {
                    shown.extend(listed.into_iter().filter_map(line).map(|index| sight.tree.candidate(index)));
                    for other in others {
                        let candidate = self.unlisted(&other.element, document, line(other.anchor).or(frame_line));
                        if other.shown { &mut shown } else { &mut hidden }.push(candidate);
                    }
                }
            }
        }
        Ok((shown, hidden))
    }

    pub(crate) fn unlisted(&self, element: &Mention, document: u32, index: Option<usize>) -> Candidate {
        let mut node = self.node_of(element);
        node.handle = Some(Handle::Node { document, id: element.id });
        Candidate { node, index }
    }
}
