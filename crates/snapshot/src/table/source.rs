//! Finds the tables and the runs of cards in a raw tree.

use crate::{Flags, Handle, Node};

/// A table or a run of cards.
#[derive(Debug, Clone)]
pub struct Source<'a> {
    /// The table, or what holds the cards.
    pub node: &'a Node,
    /// The rows or the cards.
    pub rows: Vec<&'a Node>,
    /// What to scroll and read again, if the page draws only some of the rows or columns.
    pub partial: Option<Handle>,
}

impl Source<'_> {
    /// Whether its rows have cells.
    pub fn is_table(&self) -> bool {
        is_table(self.node)
    }

    /// The same without its rows of data.
    #[must_use]
    pub fn only_header(&self) -> Self {
        Self { rows: self.rows.iter().copied().take_while(|row| Self::is_header(row)).collect(), ..*self }
    }

    pub(super) fn is_header(row: &Node) -> bool {
        let is_heading = |cell: &Node| cell.role == "columnheader";
        row.details().position.header
            || (row.children.iter().any(is_heading)
                && row.children.iter().all(|cell| is_heading(cell) || plain_text(cell).is_empty()))
    }

    fn size(&self) -> (bool, usize) {
        (self.is_table() && self.rows.len() > 1, self.rows.iter().map(|row| count(row)).sum())
    }
}

fn count(node: &Node) -> usize {
    // A table that only lays out another is no larger for it.
    1 + node.children.iter().filter(|child| !is_table(child)).map(count).sum::<usize>()
}

fn is_table(node: &Node) -> bool {
    matches!(node.role, "table" | "grid" | "treegrid")
}

fn rows_of(node: &Node) -> Vec<&Node> {
    let rows = node.children.iter().filter(|child| !is_table(child));
    rows.flat_map(|child| if child.role == "row" { vec![child] } else { rows_of(child) }).collect()
}

fn collect<'a>(node: &'a Node, mut partial: Option<Handle>, found: &mut Vec<Source<'a>>) {
    if node.flags.has(Flags::PARTIAL) {
        partial = node.handle.or(partial);
    }
    let is_card = |child: &&Node| matches!(child.role, "listitem" | "article" | "clickable" | "option" | "treeitem");
    let mut rows = if is_table(node) { rows_of(node) } else { node.children.iter().filter(is_card).collect() };
    if is_table(node) && !rows.is_empty() {
        // A header that stays in place is often a table of its own, just before that of the rows.
        let is_headless = !Source::is_header(rows[0]);
        let is_its_header = |last: &mut Source| last.is_table() && last.rows.iter().all(|row| Source::is_header(row));
        if let Some(header) = found.pop_if(|last| is_headless && is_its_header(last)) {
            rows.splice(0..0, header.rows);
        }
        let hides_columns = rows.iter().all(|row| row.children.len() < node.details().position.across as usize);
        found.push(Source { node, rows, partial: partial.or(node.handle.filter(|_| hides_columns)) });
    } else if rows.len() > 1 {
        found.push(Source { node, rows, partial });
    }
    let is_in_row = node.role == "row";
    for child in node.children.iter().filter(|child| !matches!(child.role, "navigation" | "menu" | "menubar")) {
        collect(child, partial.filter(|_| !is_in_row), found);
    }
}

/// Every table and run of cards: tables first, and of each the largest first.
pub fn sources(root: &Node) -> Vec<Source<'_>> {
    let mut found = Vec::new();
    collect(root, None, &mut found);
    found.sort_by_cached_key(|source| std::cmp::Reverse(source.size()));
    found
}

/// The innermost one that is or holds this element.
pub fn source_around(root: &Node, element: Handle) -> Option<Source<'_>> {
    fn holds(node: &Node, element: Handle) -> bool {
        node.handle == Some(element) || node.children.iter().any(|child| holds(child, element))
    }
    let around = sources(root)
        .into_iter()
        .filter(|source| source.node.handle == Some(element) || source.rows.iter().any(|row| holds(row, element)));
    around.min_by_key(|source| (source.node.handle != Some(element), !source.is_table(), source.size()))
}

/// What a person reads in a node of a raw tree, on one line. A field gives its value, and a checkbox `true` or `false`.
pub fn plain_text(node: &Node) -> String {
    fn write(node: &Node, out: &mut String) {
        if node.flags.has(Flags::SECONDARY) && !node.is_cell() {
            return;
        }
        if !node.flags.has(Flags::JOINED) || node.flags.has(Flags::SPACED) {
            out.push(' ');
        }
        let start = out.len();
        match node.role {
            "checkbox" | "radio" | "switch" => {
                out.push_str(if node.flags.has(crate::Flags::CHECKED) { " true " } else { " false " })
            }
            role if crate::is_field_role(role) || !node.details().value.is_empty() => {
                out.push_str(&node.details().value)
            }
            _ => {
                node.children.iter().for_each(|child| write(child, out));
                if out[start..].trim().is_empty() {
                    out.push_str(&node.name);
                }
            }
        }
    }
    let mut text = String::new();
    write(node, &mut text);
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
