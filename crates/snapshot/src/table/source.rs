//! Finds the tables and the runs of cards in a raw tree.

use super::Cell;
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
    /// How many others come before it in the page.
    pub order: usize,
}

impl Source<'_> {
    /// Whether its rows have cells.
    pub fn is_table(&self) -> bool {
        is_table(self.node)
    }

    /// An element by which the page script finds it, and whether that is a row and not what holds them.
    pub fn anchor(&self) -> Option<(Handle, bool)> {
        let card = self.rows.iter().rev().find_map(|row| row.handle).filter(|_| !self.is_table());
        card.map(|handle| (handle, true)).or(self.node.handle.map(|handle| (handle, false)))
    }

    /// Its own line.
    pub fn alone(&self) -> Node {
        let Node { role, name, flags, handle, details, .. } = self.node;
        Node {
            role,
            name: name.clone(),
            flags: *flags,
            handle: *handle,
            details: details.clone(),
            children: Vec::new(),
        }
    }

    /// Whether it draws fewer columns than it says it has.
    pub fn hides_columns(&self) -> bool {
        hides_columns(self.node, &self.rows)
    }

    /// The same without its rows of data.
    #[must_use]
    pub fn only_header(&self) -> Self {
        Self { rows: self.rows[..self.header_count()].to_vec(), ..*self }
    }

    /// What tells it from the other tables of its page, and stays when a pager is turned.
    pub fn likeness(&self) -> String {
        let names = self.rows[..self.header_count()].iter().flat_map(|row| &row.children).map(Cell::of_header);
        names.fold(self.node.role.to_owned(), |all, cell| all + "|" + &cell.text)
    }

    /// How many of its first rows name its columns.
    pub(super) fn header_count(&self) -> usize {
        let in_head = self.rows.iter().take_while(|row| row.details().position.header).count();
        let headings = self.rows.iter().take_while(|row| is_heading(row)).count();
        if in_head > 0 {
            // Some pages put every row in the head.
            let has_body = in_head < self.rows.len();
            return if has_body || (headings == 0 && in_head == 1) { in_head } else { headings };
        }
        // A row with one text, below the names of several columns, begins a section.
        let texts = |row: &Node| row.children.iter().filter(|cell| !Cell::of_header(cell).text.is_empty()).count();
        let is_section = |at: &usize| texts(self.rows[*at]) == 1 && texts(self.rows[*at - 1]) > 1;
        (1..headings).find(is_section).unwrap_or(headings)
    }

    fn size(&self) -> (bool, usize) {
        (self.is_table() && self.rows.len() > 1, self.rows.iter().map(|row| count(row)).sum())
    }
}

fn is_heading(row: &Node) -> bool {
    let names = |cell: &Node| cell.role == "columnheader";
    row.children.iter().any(names)
        && row.children.iter().all(|cell| names(cell) || Cell::of_header(cell).text.is_empty())
}

fn count(node: &Node) -> usize {
    // A table that only lays out another is no larger for it.
    1 + node.children.iter().filter(|child| !is_table(child)).map(count).sum::<usize>()
}

fn hides_columns(table: &Node, rows: &[&Node]) -> bool {
    rows.iter().all(|row| row.children.len() < table.details().position.across as usize)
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
    let is_card = |child: &&Node| match child.role {
        // An item that is placed by a style has the role of any floating box.
        "generic" | "group" => node.role == "list",
        role => matches!(role, "listitem" | "article" | "clickable" | "option" | "treeitem"),
    };
    let mut rows = if is_table(node) { rows_of(node) } else { node.children.iter().filter(is_card).collect() };
    if is_table(node) && !rows.is_empty() {
        // A header that stays in place is often a table of its own, just before that of the rows.
        let is_headless = !(rows[0].details().position.header || is_heading(rows[0]));
        let is_its_header = |last: &mut Source| last.is_table() && last.header_count() == last.rows.len();
        if let Some(header) = found.pop_if(|last| is_headless && is_its_header(last)) {
            rows.splice(0..0, header.rows);
        }
        let hides_columns = hides_columns(node, &rows);
        found.push(Source {
            node,
            rows,
            partial: partial.or(node.handle.filter(|_| hides_columns)),
            order: found.len(),
        });
    } else if rows.len() > 1 {
        found.push(Source { node, rows, partial, order: found.len() });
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
