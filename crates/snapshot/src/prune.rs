//! Drops what tells an agent nothing: wrappers, empty containers and text that a name already holds.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use crate::text::{MAX_NAME_CHARS, cut_point};
use crate::tree::LONG_RUN;
use crate::{Flags, Node, Tree, is_field_role};

/// A row with more text or links than this is no record but a layout, and its cells are shown one by one.
const MAX_ROW_BYTES: usize = 500;
const MAX_ROW_LINKS: usize = 4;
/// A label stands this close to its field.
const LABEL_REACH: usize = 3;

/// Prunes a raw tree.
pub fn prune(root: Node) -> Tree {
    Tree::from_nested(pruned_all(vec![root], ""))
}

fn pruned_all(nodes: Vec<Node>, parent: &str) -> Vec<Node> {
    if nodes.is_empty() {
        return nodes;
    }
    let mut kept = Vec::with_capacity(nodes.len());
    for node in nodes {
        prune_into(&mut kept, node, parent);
    }
    drop_needless_text(&mut kept);
    kept
}

fn prune_into(kept: &mut Vec<Node>, mut node: Node, parent: &str) {
    match node.role {
        "text" => return push_text(kept, node),
        "gap" | "more" => return kept.push(node),
        "generic" => return node.children.into_iter().for_each(|child| prune_into(kept, child, parent)),
        _ => {}
    }
    let leads_a_list = matches!(&node.children[..], [first, rest] if first.acts() && rest.role == "list");
    node.children = pruned_all(take(&mut node.children), node.role);
    if node.role == "row" && node.children.iter().any(Node::is_cell) {
        merge_cells(&mut node);
    } else if node.role != "code" && !(node.is_cell() && parent == "row") {
        drop_repeats_of_name(&mut node);
    }
    if node.item_noun() == Some("row") {
        // A caption is no row, so it stands before its table.
        let first_row = node.children.iter().position(|child| matches!(child.role, "row" | "gap"));
        kept.extend(node.children.drain(..first_row.unwrap_or(0)));
    }
    let is_marked = node.acts()
        || node.flags.has(Flags::SCROLLS | Flags::MODAL | Flags::PARTIAL)
        || node.details().covers.is_some();
    if node.role == "group"
        && node.children.first().is_some_and(|first| first.role == "heading" && first.name == node.name)
    {
        node.name.clear();
    }
    let is_named = !node.name.is_empty();
    match node.role {
        _ if node.is_cell() && parent == "row" => kept.push(node),
        // Web components often wrap a real control in a host that looks like one too.
        "clickable" if matches!(&node.children[..], [only] if only.acts() && only.name == node.name) => {
            kept.append(&mut node.children);
        }
        _ if node.acts() => kept.push(node),
        "canvas" | "map" | "iframe" | "video" | "audio" | "progressbar" | "meter" => kept.push(node),
        "img" | "heading" | "code" | "option" | "row" | "tooltip" if is_named => kept.push(node),
        "alert" | "status" | "dialog" | "alertdialog" if is_named => kept.push(node),
        _ if node.children.is_empty() => {}
        _ if is_marked => kept.push(node),
        _ if node.is_cell() => kept.append(&mut node.children),
        "list" if !is_named && !is_long(&node) => kept.append(&mut node.children),
        "group" | "region" | "article" | "application" | "form" | "menu" if !is_named && node.children.len() == 1 => {
            kept.append(&mut node.children)
        }
        "listitem" if node.children.len() == 1 => {
            node.children[0].flags.0 |= Flags::ITEM;
            kept.append(&mut node.children);
        }
        "listitem" if leads_a_list && node.children[0].acts() => {
            let mut lead = node.children.remove(0);
            lead.flags.0 |= Flags::ITEM;
            lead.children.append(&mut node.children);
            kept.push(lead);
        }
        "listitem" | "alert" | "status" | "row" if !is_named && is_plain_text(&node.children[0]) => {
            let first = node.children.remove(0);
            (node.name, node.flags) = (first.name, node.flags.placed(first.flags.place()));
            kept.push(node);
        }
        _ => kept.push(node),
    }
}

fn is_long(list: &Node) -> bool {
    list.children.len() >= LONG_RUN || (list.handle.is_some() && list.children.iter().any(|child| child.role == "gap"))
}

fn is_plain_text(node: &Node) -> bool {
    node.role == "text" && node.handle.is_none()
}

fn push_text(kept: &mut Vec<Node>, text: Node) {
    let continues = |last: &Node| {
        is_plain_text(last)
            && is_plain_text(&text)
            && text.flags.has(Flags::JOINED)
            && last.flags.place() == text.flags.place()
            && !last.flags.has(Flags::LABEL)
            && !text.flags.has(Flags::LABEL)
    };
    match kept.last_mut() {
        _ if text.name.is_empty() => {}
        Some(last) if continues(last) => append_text(&mut last.name, &text),
        _ => kept.push(text),
    }
}

fn append_text(line: &mut String, node: &Node) {
    if !line.is_empty() && (node.flags.has(Flags::SPACED) || !node.flags.has(Flags::JOINED)) {
        line.push_str(if node.flags.has(Flags::JOINED) { " " } else { crate::table::line_break(line, &node.name) });
    }
    line.push_str(&node.name);
}

/// The errors that fields give, and that stand no more often as text. Any further copy is another field's.
fn errors_told(nodes: &[Node]) -> HashSet<String> {
    let mut spare: HashMap<&str, isize> = HashMap::new();
    for error in nodes.iter().map(|node| &node.details().error).filter(|error| !error.is_empty()) {
        *spare.entry(error).or_default() += 1;
    }
    for text in nodes.iter().filter(|node| node.role == "text").take(if spare.is_empty() { 0 } else { usize::MAX }) {
        spare.entry(&text.name).and_modify(|count| *count -= 1);
    }
    spare.into_iter().filter(|(_, count)| *count >= 0).map(|(error, _)| error.to_owned()).collect()
}

/// Drops punctuation between links, and a label or an error that its field already says.
fn drop_needless_text(nodes: &mut Vec<Node>) {
    let (mut dropped_any, errors) = (false, errors_told(nodes));
    for index in 0..nodes.len() {
        let text = &nodes[index];
        if text.role != "text" || text.name.len() > 4 * MAX_NAME_CHARS {
            continue;
        }
        let around = |reach: usize| &nodes[index.saturating_sub(reach)..nodes.len().min(index + reach + 1)];
        let is_separator = text.name.chars().all(|c| " ,.;:|/·•›»()[]\u{200b}、，。".contains(c))
            && around(1).iter().any(|node| node.role == "link");
        let label = text.name.trim_end_matches([':', '*', ' ']);
        let says_it = |node: &Node| {
            let is_label_of =
                text.flags.has(Flags::LABEL) && !matches!(node.role, "link" | "clickable") && node.name.contains(label);
            let is_error_of = node.details().error == text.name && errors.contains(&text.name);
            node.acts() && (is_label_of || node.details().near == text.name || is_error_of)
        };
        let names_next = nodes.get(index + 1).is_some_and(|next| {
            next.name == text.name && (is_field_role(next.role) || matches!(next.role, "group" | "radiogroup"))
        });
        if is_separator || (names_next && text.handle.is_none()) || around(LABEL_REACH).iter().any(says_it) {
            nodes[index].name.clear();
            dropped_any = true;
        }
    }
    if dropped_any {
        nodes.retain(|node| node.role != "text" || !node.name.is_empty());
    }
}

/// Drops the children that a name repeats, and cuts a long name, keeping its rest as text.
fn drop_repeats_of_name(node: &mut Node) {
    if node.name.is_empty() {
        return;
    }
    let cut = cut_point(&node.name, MAX_NAME_CHARS);
    let holds_controls = node.children.iter().any(Node::holds_control);
    let is_named_by_content = node.acts() || matches!(node.role, "heading" | "tooltip");
    let said = if holds_controls { &node.name[..cut.unwrap_or(node.name.len())] } else { &node.name };
    if is_named_by_content && node.details().items.is_none() {
        let mut unread = said;
        // Text that was searched for keeps its own ref in a box, whose middle may be another thing.
        let is_sought = |child: &Node| {
            node.role == "clickable" && child.role == "text" && child.handle.is_some() && child.name != said
        };
        node.children.retain(|child| {
            child.holds_control() || is_sought(child) || !(is_within(child, said, &mut unread) || child.role == "img")
        });
    } else {
        node.children.retain(|child| !(is_plain_text(child) && child.name == said));
    }
    if let Some(cut) = cut {
        let rest = node.name.split_off(cut);
        node.name.push('…');
        if !(holds_controls && is_named_by_content) {
            node.children.insert(0, Node::text(rest.trim_start().to_owned(), node.flags));
        }
    }
}

/// `unread` moves along the name, so that a long name with many children is read once.
fn is_within<'a>(node: &Node, name: &'a str, unread: &mut &'a str) -> bool {
    let is_said = match unread.find(&node.name) {
        Some(at) => {
            *unread = &unread[at + node.name.len()..];
            true
        }
        None => name.len() < 1000 && name.contains(&node.name),
    };
    is_said
        && !matches!(node.role, "gap" | "more" | "canvas" | "iframe")
        && node.children.iter().all(|child| is_within(child, name, unread))
}

/// Makes a row one line of its cells' text, with its controls below it.
fn merge_cells(row: &mut Node) {
    let mut cells = take(&mut row.children);
    for cell in cells.iter_mut().filter(|cell| !cell.is_cell()) {
        *cell = Node { role: "cell", children: vec![take(cell)], ..Node::default() };
    }
    let parts = || cells.iter().flat_map(|cell| &cell.children);
    let is_spoken = |part: &Node| matches!(part.role, "text" | "link" | "clickable" | "img" | "code");
    let is_record = parts().all(|part| part.acts() || is_spoken(part))
        && parts().filter(|part| part.role == "link").count() <= MAX_ROW_LINKS
        && parts().filter(|part| is_spoken(part)).map(|part| part.name.len()).sum::<usize>() <= MAX_ROW_BYTES
        && (parts().any(|part| !part.acts() || part.role == "clickable")
            || cells.iter().any(|cell| cell.role == "columnheader"));
    row.name.clear();
    if is_record {
        for (index, cell) in cells.iter().enumerate() {
            let mut text = String::new();
            cell.children
                .iter()
                .filter(|part| is_spoken(part) && !part.name.is_empty())
                .for_each(|part| append_text(&mut text, part));
            // A header's text is often that of the button that sorts by it.
            if let Some(button) = cell.children.first().filter(|_| text.is_empty() && cell.role == "columnheader") {
                text.push_str(if button.role == "button" { &button.name } else { "" });
            }
            text.push_str(cell.flags.sort_note());
            row.name.push_str(if index == 0 { "" } else { " | " });
            row.name.push_str(&text);
        }
        while let Some(shorter) = row.name.strip_suffix(" | ") {
            row.name.truncate(shorter.len());
        }
    }
    for mut cell in cells {
        let acts = cell.acts();
        if !is_record && !acts && !cell.flags.sort_note().is_empty() {
            cell.children.push(Node::text(cell.flags.sort_note().trim_start().into(), cell.flags));
        }
        // The row's line gives the text of a record.
        cell.children.retain(|part| !is_record || part.handle.is_some());
        if acts {
            cell.role = "clickable";
            cell.flags.0 &= if is_record { !0 } else { !Flags::SECONDARY };
            drop_repeats_of_name(&mut cell);
            row.children.push(cell);
        } else {
            row.children.append(&mut cell.children);
        }
    }
}
