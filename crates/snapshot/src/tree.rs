//! A pruned page, as a list of its lines.

use std::ops::Range;

use crate::{Flags, Handle, Node, Place};

/// A run of like items is long from here on, as `LONG_RUN` in the page script says too.
pub(crate) const LONG_RUN: usize = 12;

/// The nodes that are worth a line, parents first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tree {
    entries: Vec<Entry>,
    /// Whether the agent was shown the lines off screen too, so that they are no news when they come into sight.
    pub is_known_whole: bool,
}

/// A node and where it stands in a [`Tree`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The node, without its children.
    pub node: Node,
    /// How many ancestors it has.
    pub depth: usize,
    /// The index of its parent.
    pub parent: Option<usize>,
    /// The index after its last descendant.
    pub end: usize,
}

impl Tree {
    /// A tree of nodes in document order, each with its depth.
    pub fn from_depths(nodes: impl IntoIterator<Item = (usize, Node)>) -> Self {
        let nodes = nodes.into_iter();
        let mut entries: Vec<Entry> = Vec::with_capacity(nodes.size_hint().0);
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (depth, node) in nodes {
            let index = entries.len();
            while let Some((closed, _)) = open.pop_if(|(_, open_depth)| *open_depth >= depth) {
                entries[closed].end = index;
            }
            entries.push(Entry { node, depth: open.len(), parent: open.last().map(|(parent, _)| *parent), end: 0 });
            open.push((index, depth));
        }
        for (closed, _) in open {
            entries[closed].end = entries.len();
        }
        Self { entries, is_known_whole: false }
    }

    pub(crate) fn from_nested(nodes: Vec<Node>) -> Self {
        fn append(entries: &mut Vec<Entry>, nodes: Vec<Node>, depth: usize, parent: Option<usize>) {
            for mut node in nodes {
                let (index, children) = (entries.len(), std::mem::take(&mut node.children));
                entries.push(Entry { node, depth, parent, end: 0 });
                append(entries, children, depth + 1, Some(index));
                entries[index].end = entries.len();
            }
        }
        let mut entries = Vec::new();
        append(&mut entries, nodes, 0, None);
        Self { entries, is_known_whole: false }
    }

    /// Its nodes, parents first.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn into_entries(self) -> Vec<Entry> {
        self.entries
    }

    /// The indexes of a node's ancestors, nearest first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.entries[index].parent, |up| self.entries[*up].parent)
    }

    /// The indexes of a node's children.
    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.entries[index].end;
        std::iter::successors(Some(index + 1), |child| self.entries.get(*child).map(|entry| entry.end))
            .take_while(move |child| *child < end)
    }

    pub(crate) fn subtree(&self, index: usize) -> Range<usize> {
        index..self.entries[index].end
    }

    /// The modal dialog that blocks the page.
    pub fn modal(&self) -> Option<&Node> {
        self.entries.first().map(|entry| &entry.node).filter(|node| node.flags.has(Flags::MODAL))
    }

    /// Whether the page holds more than these lines: a list, an editor or a box shows only a part.
    pub fn is_partial(&self) -> bool {
        self.entries.iter().any(|entry| entry.node.flags.has(Flags::PARTIAL))
    }

    /// Takes note that nothing sought lies in the undrawn part of a line.
    pub fn mark_searched(&mut self, index: usize) {
        self.entries[index].node.flags.0 &= !Flags::PARTIAL;
    }

    /// A heading and all that follows it, up to the next heading of its level or a higher one.
    pub(crate) fn section_range(&self, heading: usize) -> Range<usize> {
        let level = self.entries[heading].node.details().level;
        let limit = self.ancestors(heading).find(|up| {
            self.entries[*up].end > self.entries[heading].end + 1 && self.entries[*up].node.role != "banner"
        });
        let limit = limit.map_or(self.entries.len(), |up| self.entries[up].end);
        let ends_it = |node: &Node| node.role == "heading" && node.details().level <= level;
        heading..(heading + 1..limit).find(|index| ends_it(&self.entries[*index].node)).unwrap_or(limit)
    }

    /// The section of the heading that has this handle.
    #[must_use]
    pub fn section(self, heading: Handle) -> Self {
        let start = self.entries.iter().position(|entry| entry.node.handle == Some(heading));
        let range = start.map_or(0..0, |start| self.section_range(start));
        self.keep(|index, _| range.contains(&index))
    }

    /// The nodes in one place, with their ancestors.
    #[must_use]
    pub fn region(self, place: Place) -> Self {
        let mut wanted: Vec<bool> = self.entries.iter().map(|entry| entry.node.flags.place() == place).collect();
        for (index, entry) in self.entries.iter().enumerate().rev() {
            if let (true, Some(parent)) = (wanted[index], entry.parent) {
                wanted[parent] = true;
            }
        }
        self.keep(|index, _| wanted[index])
    }

    /// The controls alone, in a flat list.
    #[must_use]
    pub fn controls(self) -> Self {
        let kept = self.entries.into_iter().filter(|entry| entry.node.acts() || entry.node.role == "gap");
        Self::from_depths(kept.map(|entry| (0, entry.node)))
    }

    /// Only the nodes that pass a test. The children of another move up.
    #[must_use]
    pub fn keep(self, wanted: impl Fn(usize, &Node) -> bool) -> Self {
        let mut child_depths = vec![0; self.entries.len()];
        Self::from_depths(self.entries.into_iter().enumerate().filter_map(|(index, entry)| {
            let (depth, is_kept) = (entry.parent.map_or(0, |parent| child_depths[parent]), wanted(index, &entry.node));
            child_depths[index] = depth + usize::from(is_kept);
            is_kept.then_some((depth, entry.node))
        }))
    }
}
