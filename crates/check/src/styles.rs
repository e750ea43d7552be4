//! Puts what a page's styles do into its lines: text that cannot be seen is marked, and a name loses a style's marks.

use std::collections::HashMap;

use tabhand_core::inspect::Unseen;
use tabhand_snapshot::{MAX_NAME_CHARS, Node, shorten};

use crate::line::Line;

/// A name is cut after 80 characters, so only the start of a text is sure to be in its line.
const MAX_LETTERS: usize = 40;

/// A line has other spaces and signs than the page's texts, so they are compared without.
pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

pub(crate) fn first_letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).take(MAX_LETTERS).collect()
}

/// `nodes` have each line's text before any mask. A text that has no line is one that no agent reads.
pub(crate) fn mark_unseen(lines: &mut [Line], nodes: &[Option<Node>], unseen: &[Unseen]) {
    let text_of = |node: &Node| letters(&[node.name.as_str(), &node.details().near, &node.details().value].concat());
    let texts: Vec<_> = nodes.iter().filter(|_| !unseen.is_empty()).map(|it| it.as_ref().map(text_of)).collect();
    // The shortest lines that have all the pieces are theirs, and not ones that only mention them.
    let holders = |pieces: &[String]| {
        let has_all = |text: &&String| pieces.iter().all(|piece| text.contains(piece));
        let all: Vec<_> =
            (0..).zip(&texts).filter_map(|(at, it)| Some((at, it.as_ref().filter(has_all)?.len()))).collect();
        let least = all.iter().map(|(_, length)| *length).min();
        all.into_iter().filter(|(_, length)| Some(*length) == least).map(|(at, _)| at).collect::<Vec<usize>>()
    };
    for Unseen { text, beside, twins } in unseen.iter().filter(|it| !letters(&it.text).is_empty()) {
        let pieces: Vec<_> = beside.iter().chain([text]).map(|piece| first_letters(piece)).collect();
        let mut found = holders(&pieces);
        if found.is_empty() {
            found = holders(&[first_letters(text)]);
        }
        if let Some(at) = found.get(*twins).or(found.last()) {
            lines[*at].is_unseen = true;
        }
    }
}

/// A long name is cut, and its rest is a text below it.
pub(crate) fn as_lines(name: &str) -> Vec<String> {
    let start = shorten(name, MAX_NAME_CHARS).into_owned();
    let rest = start.strip_suffix('…').filter(|_| start != name).and_then(|start| name.strip_prefix(start));
    let rest = rest.map(|rest| rest.trim_start().to_owned());
    [start].into_iter().chain(rest).collect()
}

/// `plain` gives a name without its marks. A row's line repeats the names of its links.
pub(crate) fn drop_marks(lines: &mut [Line], plain: &HashMap<String, String>) {
    let mut row: Option<usize> = None;
    for at in 0..lines.len() {
        row = row.filter(|row| lines[*row].depth < lines[at].depth);
        let marked = lines[at].name.clone();
        match (lines[at].role, plain.get(&marked)) {
            ("row", _) => row = Some(at),
            ("text", _) if !lines[..at].last().is_some_and(|line| line.name.ends_with('…')) => {}
            (_, None) => {}
            (_, Some(name)) => {
                lines[at].rename(name);
                if let Some(row) = row {
                    let cells = lines[row].name.replacen(&marked, name, 1);
                    lines[row].rename(&cells);
                }
            }
        }
    }
}
