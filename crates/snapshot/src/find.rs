//! Search: each match with the row, group or section that gives it its meaning.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use crate::raw::known_role;
use crate::render::{Line, Writer};
use crate::{Flags, Format, Node, Refs, Rendered, Tree, fold_case, quote};

/// A larger row, group or section is shown only around the match, and its ref opens the rest.
const MAX_UNIT_LINES: usize = 16;
/// A row is shown whole up to here, since any of its cells may be what is sought.
const MAX_ROW_LINES: usize = 60;
/// How many of the places that hold more are named when nothing matches.
const MAX_PARTIAL: usize = 3;
/// A longer text is shown only around the match.
const EXCERPT_CHARS: usize = 600;

/// The matches of a text and perhaps a role, best first while `budget` lasts, shown in document order.
///
/// Returns how many there are too.
pub fn find(tree: &Tree, text: &str, role: Option<&str>, budget: usize, refs: Refs<'_>) -> (usize, Rendered) {
    let needle = fold_case(text);
    let matches = matches(tree, &needle, role);
    let mut chosen: BTreeMap<usize, (Node, bool)> = BTreeMap::new();
    let (mut room, mut shown) = (budget.saturating_sub(40), 0);
    for found in &matches {
        let mut more: Vec<_> = context(tree, found).filter(|(index, _)| !chosen.contains_key(index)).collect();
        more.sort_by_key(|(index, with_ref)| (*index, !with_ref));
        more.dedup_by_key(|(index, _)| *index);
        let more: Vec<_> = more
            .into_iter()
            .map(|(index, with_ref)| (index, (excerpt(&tree.entries()[index].node, &needle), with_ref)))
            .collect();
        let cost = more.iter().map(|(index, (node, with_ref))| {
            Line { with_ref: *with_ref, ..Line::new(node, tree.entries()[*index].depth) }.cost(Format::Tree)
        });
        let Some(left) = room.checked_sub(cost.sum()) else { break };
        (room, shown) = (left, shown + 1);
        chosen.extend(more);
    }

    let mut writer = Writer::new(Format::Tree, refs);
    let within = if tree.is_partial() { " in what is drawn" } else { "" };
    writer.raw(&match (matches.len(), shown) {
        (0, _) if tree.is_partial() => "no match in what is drawn; these hold more, so scroll or filter them\n".into(),
        (0, _) => "no match\n".to_owned(),
        (1, 1) => format!("1 match{within}\n"),
        (all, shown) if all == shown => format!("{all} matches{within}\n"),
        (all, shown) => format!("{all} matches, {shown} shown; give a longer text or a role to see the others\n"),
    });
    let partial = tree.entries().iter().map(|entry| &entry.node).filter(|node| node.flags.has(Flags::PARTIAL));
    for node in partial.take(if matches.is_empty() { MAX_PARTIAL } else { 0 }) {
        let line = Line { chars: 40, ..Line::new(node, 0) };
        let Some(left) = room.checked_sub(line.cost(Format::Tree)) else { break };
        room = left;
        writer.line(line);
    }
    let starts: HashSet<usize> = matches[..shown].iter().map(|found| found.start).collect();
    for (index, (node, with_ref)) in &chosen {
        let depth = tree.ancestors(*index).filter(|up| chosen.contains_key(up)).count();
        let line = Line { with_ref: *with_ref || node.role == "text", ..Line::new(node, depth) };
        if starts.contains(index) { writer.matching_line(line) } else { writer.line(line) }
    }
    (matches.len(), writer.finish(None))
}

/// The role that a search names, as lines have it.
pub fn role_to_find(written: &str) -> Result<&'static str, String> {
    known_role(&written.trim().to_lowercase()).ok_or_else(|| {
        format!(
            "no line has the role {}. Use a role as a snapshot prints it, such as button, link or textbox.",
            quote(written)
        )
    })
}

impl Tree {
    /// Whether the text shows anywhere, blind to case and accents.
    pub fn shows(&self, text: &str) -> bool {
        self.shows_as(text, None)
    }

    /// Whether [`find`] would have a match.
    pub fn shows_as(&self, text: &str, role: Option<&str>) -> bool {
        !matches(self, &fold_case(text), role).is_empty()
    }
}

/// Whole names come first, then controls and headings, then other text.
fn matches(tree: &Tree, needle: &str, role: Option<&str>) -> Vec<Range<usize>> {
    let mut ranked = Vec::new();
    for (index, entry) in
        tree.entries().iter().enumerate().filter(|(_, entry)| role.is_none_or(|role| role == entry.node.role))
    {
        let (node, details) = (&entry.node, entry.node.details());
        let texts = [&node.name, &details.near, &details.icon, &details.value, &details.placeholder, &details.error]
            .into_iter()
            .filter(|text| !text.is_empty())
            .map(|text| fold_case(text));
        let best = texts
            .filter(|text| text.contains(needle))
            .map(|text| text != needle)
            .min()
            .or(needle.is_empty().then_some(true));
        // A row repeats the text of its children, and is shown with them anyway.
        let is_repeat = || {
            node.role == "row"
                && role.is_none()
                && tree.children(index).any(|child| fold_case(&tree.entries()[child].node.name).contains(needle))
        };
        if let Some(is_partial) = best.filter(|_| !is_repeat()) {
            ranked.push((is_partial, !node.acts() && node.role != "heading", index));
        }
    }
    ranked.sort_unstable();
    if ranked.is_empty() && role.is_none() {
        return spanning_matches(tree, needle);
    }
    ranked.into_iter().map(|(.., index)| index..index + 1).collect()
}

/// A sentence with a link in it, or a name that was cut, lies on several lines.
fn spanning_matches(tree: &Tree, needle: &str) -> Vec<Range<usize>> {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (needle, mut all, mut starts) = (letters(needle), String::new(), Vec::new());
    for entry in tree.entries() {
        let continues = entry.node.flags.has(Flags::JOINED)
            || entry.parent.is_some_and(|up| tree.entries()[up].node.name.ends_with('…'));
        all.extend((!continues).then_some('\n'));
        starts.push(all.len());
        all.push_str(&letters(&fold_case(&entry.node.name)));
    }
    let entry_at = |offset: usize| starts.partition_point(|start| *start <= offset) - 1;
    let found = all
        .match_indices(&needle)
        .filter(|_| !needle.is_empty())
        .map(|(at, _)| entry_at(at)..entry_at(at + needle.len() - 1) + 1);
    found.filter(|range| range.len() > 1).collect()
}

/// The nodes to show for a match, each with whether it is a place worth a ref.
fn context(tree: &Tree, found: &Range<usize>) -> impl Iterator<Item = (usize, bool)> {
    let (index, entries) = (found.start, tree.entries());
    let node = |index: usize| &entries[index].node;
    let is_small = |index: &usize| {
        tree.subtree(*index).len() <= if node(*index).role == "row" { MAX_ROW_LINES } else { MAX_UNIT_LINES }
    };
    let is_unit = |index: &usize| {
        matches!(
            node(*index).role,
            "row" | "listitem" | "group" | "radiogroup" | "article" | "alert" | "status" | "clickable"
        )
    };
    let around = || std::iter::once(index).chain(tree.ancestors(index)).take_while(is_small);
    let unit = match around().find(|up| node(*up).role == "row").or_else(|| around().find(is_unit)) {
        _ if node(index).role == "heading" => {
            let section = tree.section_range(index);
            index..section.end.min(index + MAX_UNIT_LINES)
        }
        Some(unit) => tree.subtree(unit),
        None => sentence(tree, found),
    };
    let has_own_label = tree.ancestors(index).next().is_some_and(|up| node(up).role == "group");
    let heading = (0..=index).rev().take(3000).find(|each| {
        node(*each).role == "heading" && entries[*each].parent.is_none_or(|up| tree.subtree(up).contains(&index))
    });
    let is_telling = |up: &usize| {
        !node(*up).name.is_empty()
            || node(*up).acts()
            || matches!(node(*up).role, "table" | "dialog" | "iframe" | "navigation" | "row")
    };
    let places: Vec<usize> =
        tree.ancestors(index).filter(is_telling).chain(heading.filter(|_| !has_own_label)).collect();
    let header = tree
        .ancestors(index)
        .find(|up| node(*up).item_noun() == Some("row"))
        .map(|table| table + 1)
        .filter(|row| !node(*row).name.is_empty());
    // A group that is too large to show whole is still told by its first line, such as a summary.
    let lead =
        tree.ancestors(index).find(|up| node(*up).role == "group" && node(*up).name.is_empty()).map(|group| group + 1);
    places
        .into_iter()
        .map(|place| (place, true))
        .chain(unit.chain(found.clone()).chain(header).chain(lead).map(|index| (index, false)))
}

/// A match, the nodes on its line of text, and the field that it may be the label of.
fn sentence(tree: &Tree, found: &Range<usize>) -> Range<usize> {
    let entries = tree.entries();
    let is_joined = |index: usize| {
        entries
            .get(index)
            .is_some_and(|entry| entry.node.flags.has(Flags::JOINED) && entry.depth == entries[found.start].depth)
    };
    let before = (1..=found.start).rev().take(3).take_while(|index| is_joined(*index)).count();
    let end = entries[found.end - 1].end.min(found.end + 3);
    let after = (end..end + 3).take_while(|index| is_joined(*index)).count();
    let labels_next = entries[found.start].node.role == "text" && entries.get(end).is_some_and(|next| next.node.acts());
    found.start - before..end + after.max(usize::from(labels_next))
}

fn excerpt(node: &Node, needle: &str) -> Node {
    let mut node = node.clone();
    node.each_string(&mut |text| {
        let length = text.chars().count();
        if length <= EXCERPT_CHARS {
            return;
        }
        // Folding changes lengths a little, so the place is approximate; the excerpt is wide enough for that.
        let folded = fold_case(text);
        let share = folded
            .find(needle)
            .map_or(0.0, |at| folded[..at].chars().count() as f64 / folded.chars().count().max(1) as f64);
        let start = ((length as f64 * share) as usize).saturating_sub(EXCERPT_CHARS / 2).min(length - EXCERPT_CHARS);
        let part: String = text.chars().skip(start).take(EXCERPT_CHARS).collect();
        *text = format!(
            "{}{part}{}",
            if start > 0 { "…" } else { "" },
            if start + EXCERPT_CHARS < length { "…" } else { "" }
        );
    });
    node
}
