//! Which nodes a locator matches, and which come nearest when none does.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::text::is_unseen;
use crate::{Flags, Handle, Locator, Node, Part, Pattern, Selector, Tree, Wanted, fold_case, mention, quote, shorten};

/// Between the cells of a row's line.
pub(crate) const CELL_BREAK: &str = " | ";

/// Something that a locator's subject matches.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// The node, without children.
    pub node: Node,
    /// Its line. An element that has none stands at the line of its nearest ancestor, if any.
    pub index: Option<usize>,
}

/// The row around an element as the page script sees it, which needs no markup.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Row {
    /// Its texts.
    pub pieces: Vec<String>,
    /// Whether it is marked up as one item of many.
    pub is_item: bool,
}

/// What the tree does not tell, and the page was asked.
#[derive(Debug, Default)]
pub struct Facts {
    /// The row around an element.
    pub rows: HashMap<Handle, Row>,
    /// The elements that are, or lie in, a match of a selector.
    pub inside: HashMap<Selector, HashSet<Handle>>,
}

impl Wanted {
    /// Whether a text is, or holds, this one.
    pub fn fits(&self, text: &str) -> bool {
        if self.is_part {
            return fold_case(text).contains(&fold_case(&self.text));
        }
        let seen = |text: &str| text.nfc().filter(|c| !is_unseen(*c)).collect::<String>();
        self.text == text || (!(self.text.is_ascii() && text.is_ascii()) && seen(&self.text) == seen(text))
    }

    /// Like [`fits`](Self::fits), and blind to case, accents and the colon or star after a label.
    pub fn fits_loosely(&self, text: &str) -> bool {
        let bare = |text: &str| fold_case(text).trim_end_matches([':', '*', ' ']).to_owned();
        !text.is_empty() && (self.fits(text) || (!bare(text).is_empty() && bare(text) == bare(&self.text)))
    }

    /// Whether each of its cells is one of these.
    fn fits_cells<'a>(&self, cells: impl Iterator<Item = &'a str> + Clone) -> bool {
        let wanted = self.text.split(CELL_BREAK).map(|cell| cell.trim_matches([' ', '|']));
        let mut wanted = wanted.filter(|cell| !cell.is_empty()).peekable();
        wanted.peek().is_some()
            && wanted.all(|cell| {
                let cell = Self { text: cell.into(), is_part: self.is_part };
                cells
                    .clone()
                    .flat_map(|text| text.split(CELL_BREAK))
                    .any(|text| cell.fits(text.trim_matches([' ', '|'])))
            })
    }
}

/// Whether the role is that of something to fill in.
pub fn is_field_role(role: &str) -> bool {
    matches!(
        role,
        "textbox" | "searchbox" | "combobox" | "listbox" | "checkbox" | "radio" | "switch" | "slider" | "spinbutton"
    )
}

impl Pattern {
    fn fits(&self, tree: &Tree, index: usize) -> bool {
        let node = &tree.entries()[index].node;
        let details = node.details();
        let is_named = |name: &Wanted| match self.role {
            "label" => {
                let bare = |text: &str| text.trim_end_matches([':', '*', ' ']).to_owned();
                let label = Wanted { text: bare(&name.text), ..*name };
                [&node.name, &details.near].iter().any(|text| !text.is_empty() && label.fits(&bare(text)))
            }
            _ if self.goes_by_content(node) && self.role != "text" => {
                name.fits(&node.name) || name.fits_cells(texts_in(tree, index))
            }
            _ => name.fits(&node.name),
        };
        let has_role = match self.role {
            "text" => true,
            "control" => node.acts(),
            "label" => is_field_role(node.role) || details.kind == "file",
            role => role == node.role,
        };
        has_role
            && node.flags.0 & self.states == self.states
            && self.level.is_none_or(|level| details.level == Some(level))
            && self.near.as_ref().is_none_or(|near| *near == details.near)
            && self.icon.as_ref().is_none_or(|icon| *icon == details.icon)
            && self.value.as_ref().is_none_or(|value| value.fits(&details.value))
            && self.name.as_ref().is_none_or(is_named)
    }

    /// Rows, and containers with no name, are known by a text in them.
    fn goes_by_content(&self, node: &Node) -> bool {
        self.role == "text" || matches!(node.role, "row" | "listitem") || (node.name.is_empty() && !node.acts())
    }
}

fn texts_in(tree: &Tree, index: usize) -> impl Iterator<Item = &str> + Clone {
    tree.entries()[tree.subtree(index)].iter().map(|entry| entry.node.name.as_str())
}

impl Tree {
    /// The lines that fit a pattern. Of nested ones that fit by the same text, only the innermost counts.
    pub fn lines_like(&self, pattern: &Pattern) -> Vec<usize> {
        let all: Vec<usize> = (0..self.entries().len()).filter(|index| pattern.fits(self, *index)).collect();
        let is_outer = |at: usize| {
            let entry = &self.entries()[all[at]];
            pattern.name.is_some()
                && pattern.goes_by_content(&entry.node)
                && all.get(at + 1).is_some_and(|next| *next < entry.end)
        };
        (0..all.len()).filter(|at| !is_outer(*at)).map(|at| all[at]).collect()
    }

    /// What a line holds, with itself. A heading holds its section.
    pub fn reach(&self, index: usize) -> Range<usize> {
        if self.entries()[index].node.role == "heading" { self.section_range(index) } else { self.subtree(index) }
    }

    /// A line as a candidate.
    pub fn candidate(&self, index: usize) -> Candidate {
        Candidate { node: self.entries()[index].node.clone(), index: Some(index) }
    }

    /// A candidate's own line and those around it, innermost first.
    pub(crate) fn around(&self, candidate: &Candidate) -> impl Iterator<Item = usize> {
        candidate.index.into_iter().flat_map(|index| std::iter::once(index).chain(self.ancestors(index)))
    }

    pub(crate) fn is_in_frame(&self, candidate: &Candidate) -> bool {
        let mut around = self.around(candidate).map(|index| &self.entries()[index].node);
        around.any(|node| node.role == "iframe" && node.handle != candidate.node.handle)
    }

    /// The line of the row that a candidate is in.
    pub fn row_around(&self, candidate: &Candidate) -> Option<usize> {
        self.around(candidate).find(|index| self.entries()[*index].node.role == "row")
    }

    /// The texts of the row that a candidate is in.
    pub fn row_texts<'a>(&'a self, candidate: &Candidate, facts: &'a Facts) -> Vec<&'a str> {
        let texts: Vec<&str> = match self.row_around(candidate) {
            Some(row) if self.entries()[row].node.name.is_empty() => texts_in(self, row).collect(),
            Some(row) => vec![&self.entries()[row].node.name],
            None => facts.row_of(candidate).into_iter().flat_map(|row| &row.pieces).map(String::as_str).collect(),
        };
        texts.iter().flat_map(|text| text.split(CELL_BREAK)).map(str::trim).filter(|text| !text.is_empty()).collect()
    }

    /// Keeps the candidates that lie in every scope.
    pub fn narrow(&self, mut candidates: Vec<Candidate>, scopes: &[Part], facts: &Facts) -> Vec<Candidate> {
        for scope in scopes {
            match scope {
                Part::Line(Pattern { role: "page", .. }) => candidates.retain(|it| !self.is_in_frame(it)),
                Part::Line(pattern) => {
                    let mut is_inside = vec![false; self.entries().len()];
                    self.lines_like(pattern).into_iter().for_each(|line| is_inside[self.reach(line)].fill(true));
                    // An item with no line of its own can be meant only where no name is asked of it.
                    if pattern.role == "listitem" && pattern.name.is_none() && pattern.states == 0 {
                        let items =
                            (0..is_inside.len()).filter(|line| self.entries()[*line].node.flags.has(Flags::ITEM));
                        items.for_each(|line| is_inside[self.subtree(line)].fill(true));
                    }
                    let unmarked_row = pattern.name.as_ref().filter(|_| pattern.role == "row" && pattern.states == 0);
                    candidates.retain(|candidate| {
                        let in_unmarked_row = |name: &Wanted| {
                            self.row_around(candidate).is_none()
                                && name.fits_cells(self.row_texts(candidate, facts).into_iter())
                        };
                        candidate.index.is_some_and(|index| is_inside[index])
                            || unmarked_row.is_some_and(in_unmarked_row)
                    });
                }
                Part::Selector(selector) => candidates.retain(|candidate| {
                    let around = self.around(candidate).filter_map(|index| self.entries()[index].node.handle);
                    let mut handles = candidate.node.handle.into_iter().chain(around);
                    facts.inside.get(selector).is_some_and(|inside| handles.any(|handle| inside.contains(&handle)))
                }),
            }
        }
        candidates
    }

    /// The nodes most like what a locator asks for, best first.
    pub fn nearest(&self, locator: &Locator, facts: &Facts, count: usize) -> Vec<Candidate> {
        let name_of = |part: &Part| match part {
            Part::Line(pattern) => pattern.name.as_ref().map(|name| &name.text).or(pattern.near.as_ref()).cloned(),
            Part::Selector(selector) => Some(selector.query().to_owned()),
        };
        let role = if let Part::Line(pattern) = &locator.subject { pattern.role } else { "" };
        let (name, places) = (name_of(&locator.subject), locator.scopes.iter().filter_map(name_of).collect::<Vec<_>>());
        let mut ranked = Vec::new();
        for (index, entry) in self.entries().iter().enumerate() {
            let (node, details) = (&entry.node, entry.node.details());
            if !(node.acts() || node.role == role || (role == "text" && !node.name.is_empty())) {
                continue;
            }
            let own = node.name.split(CELL_BREAK).chain([details.near.as_str(), &details.icon]);
            let score = name.as_ref().map_or(0.0, |name| 2.0 * likeness(name, own));
            let is_of_role = node.role == role || (role == "label" && is_field_role(node.role));
            ranked.push((score + if is_of_role { 0.6 } else { 0.0 }, self.candidate(index)));
        }
        let best_first = |one: &(f64, Candidate), other: &(f64, Candidate)| other.0.total_cmp(&one.0);
        ranked.sort_by(best_first);
        ranked.truncate(2000);
        for (score, candidate) in &mut ranked {
            let mut texts = self.row_texts(candidate, facts);
            texts.extend(self.around(candidate).skip(1).map(|index| self.entries()[index].node.name.as_str()));
            *score += places.iter().map(|place| likeness(place, texts.iter().copied())).fold(0.0, f64::max);
        }
        ranked.sort_by(best_first);
        ranked.into_iter().take(count).map(|(_, candidate)| candidate).collect()
    }

    /// Where a candidate is, such as `row "Ada | 12.50"`, to tell it from its look-alikes.
    pub fn whereabouts(&self, candidate: &Candidate, facts: &Facts) -> Option<String> {
        let row = self.row_texts(candidate, facts);
        if candidate.node.role != "row" && row.iter().any(|text| *text != candidate.node.name) {
            return Some(format!("row {}", quote(&shorten(&row.join(CELL_BREAK), 60))));
        }
        let Part::Line(place) = self.places_around(candidate).into_iter().next()? else { return None };
        let name = place.name.map(|name| name.text).unwrap_or_default();
        Some(mention(&Node { role: place.role, name, ..Node::default() }))
    }
}

impl Facts {
    pub(crate) fn row_of(&self, candidate: &Candidate) -> Option<&Row> {
        self.rows.get(&candidate.node.handle?)
    }
}

/// From 0 to 1, how like the wanted text the best of these is.
fn likeness<'a>(wanted: &str, texts: impl Iterator<Item = &'a str>) -> f64 {
    let plain = |text: &str| fold_case(&shorten(text, 80));
    let wanted = plain(wanted);
    let like = |text: String| {
        let overlaps = text.len().min(wanted.len()) > 2 && (text.contains(&wanted) || wanted.contains(&text));
        strsim::normalized_levenshtein(&wanted, &text).max(if overlaps { 0.8 } else { 0.0 })
    };
    texts.filter(|text| !text.is_empty()).map(plain).map(like).fold(0.0, f64::max)
}
