//! A page's lines without what differs from run to run: refs, focus, sizes, places and unnamed wrappers.

use crate::render::{Line, Writer};
use crate::{Flags, Format, Handle, MAX_NAME_CHARS, Node, Tree, estimate_tokens, is_field_role};

/// Marks a control whose role does not say that it is one, as its ref would in a snapshot.
pub const CLICKABLE_MARK: &str = " [clickable]";

/// Whether every node of this role is a control.
pub fn is_control_role(role: &str) -> bool {
    is_field_role(role)
        || role.starts_with("menuitem")
        || matches!(role, "link" | "button" | "clickable" | "tab" | "treeitem")
}

impl Tree {
    /// The stable lines, each with its node. `mask` rewrites every string that came from the page.
    pub fn stable_lines(self, mask: &mut impl FnMut(&mut String)) -> Vec<(String, Node)> {
        // Whether these get a line depends on scroll bars, class names and how many items there are.
        let is_wrapper = |node: &Node| {
            matches!(node.role, "group" | "list" | "listitem" | "region" | "article" | "more")
                && node.name.is_empty()
                && !node.acts()
        };
        let mut depths = Vec::new();
        let mut lines = Vec::new();
        for entry in self.keep(|_, node| !is_wrapper(node)).into_entries() {
            let mut node = Node { handle: None, ..entry.node.clone() };
            node.flags.0 &= !(Flags::FOCUSED | Flags::COVERED | Flags::SCROLLS | Flags::PARTIAL | Flags::GUESSES);
            if let Some(details) = node.details.as_deref_mut() {
                (details.size, details.covers, details.total) = (None, None, None);
                details.placeholder.clear();
            }
            let depth = entry.parent.map_or(0, |parent| depths[parent]);
            let is_item = node.role == "listitem" && !node.acts();
            depths.push(depth + usize::from(!is_item));
            if is_item {
                node.role = "text";
            }
            node.each_string(mask);
            let mut text = written(Line::new(&node, depth), 0);
            if node.acts() && !is_control_role(node.role) {
                text.push_str(CLICKABLE_MARK);
            }
            lines.push((text, entry.node));
        }
        lines
    }

    /// What the whole page costs an agent, refs included.
    pub fn tokens(&self) -> usize {
        let lines = self.entries().iter().map(|entry| written(Line::new(&entry.node, entry.depth), 100) + "\n");
        lines.map(|line| estimate_tokens(&line)).sum()
    }
}

/// A node's line by itself, with its states and value, and this ref if it has a handle.
pub fn lone_line(node: &Node, number: u32) -> String {
    written(Line { with_ref: true, chars: MAX_NAME_CHARS, ..Line::new(node, 0) }, number)
}

fn written(line: Line<'_>, number: u32) -> String {
    let mut any_ref = |_: Handle, _: &Node| number;
    let mut writer = Writer::new(Format::Tree, &mut any_ref);
    writer.line(line);
    writer.finish(None).text
}
