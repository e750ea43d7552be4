//! What changed between two observations, in the snapshot's own lines.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::render::{Line, Writer};
use crate::text::counted;
use crate::{Flags, Format, Handle, Node, Refs, Rendered, Tree};

/// What is gone matters less than what is new, so only this much of it is listed.
const MAX_REMOVED: usize = 6;
/// Text in a change is cut here; a snapshot has all of it.
const MAX_CHARS: usize = 400;
/// With this many new lines, which are most of the screen, a fresh view is clearer.
const MANY_ADDED: usize = 40;

/// Whether a move of the keyboard focus is a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    /// It is, as after a key press.
    Matters,
    /// It goes without saying, as after a click.
    Ignored,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Added(usize),
    Changed(usize),
    Removed(usize),
}

/// The lines that differ, marked `+`, `~` and `-`; empty if none does.
///
/// `None` if they would take more than `budget` tokens, or be most of a fresh view.
pub fn diff(before: &Tree, after: &Tree, focus: Focus, budget: usize, refs: Refs<'_>) -> Option<Rendered> {
    let changes = changes(before, after, focus);
    let mut is_added = vec![false; after.entries().len()];
    let mut is_removed = vec![false; before.entries().len()];
    let (mut lines, mut removed_count) = (Vec::new(), 0usize);
    // A line that comes back with a new ref is told once, as new.
    let mut returning: HashMap<(&str, &str), usize> = HashMap::new();
    for change in &changes {
        if let Change::Added(index) = change {
            let node = &after.entries()[*index].node;
            *returning.entry((node.role, &node.name)).or_default() += 1;
        }
    }
    for change in changes {
        match change {
            Change::Added(index) => {
                is_added[index] = true;
                let depth = after.ancestors(index).take_while(|up| is_added[*up]).count();
                lines.push(("+ ", Line { chars: MAX_CHARS, ..Line::new(&after.entries()[index].node, depth) }));
            }
            Change::Changed(index) => {
                lines.push(("~ ", Line { chars: MAX_CHARS, ..Line::new(&after.entries()[index].node, 0) }))
            }
            Change::Removed(index) => {
                let node = &before.entries()[index].node;
                let is_told = before.ancestors(index).any(|up| is_removed[up]);
                // An unnamed wrapper says nothing of what went with it.
                is_removed[index] = !node.name.is_empty()
                    || matches!(node.role, "dialog" | "menu" | "listbox" | "table")
                    || before.subtree(index).len() == 1;
                let returns =
                    returning.get_mut(&(node.role, node.name.as_str())).filter(|count| **count > 0 && node.acts());
                if let Some(count) = returns {
                    *count -= 1;
                } else if is_removed[index] && !is_told {
                    removed_count += 1;
                    lines.extend(
                        (removed_count <= MAX_REMOVED).then(|| ("- ", Line { chars: 60, ..Line::new(node, 0) })),
                    );
                }
            }
        }
    }
    let added = is_added.iter().filter(|added| **added).count();
    let is_new_page = added >= MANY_ADDED && added * 3 >= after.entries().len() * 2 && after.modal().is_none();
    if is_new_page || lines.iter().map(|(_, line)| line.cost(Format::Tree) + 2).sum::<usize>() + 10 > budget {
        return None;
    }
    let mut writer = Writer::new(Format::Tree, refs);
    for (mark, line) in lines {
        writer.raw(mark);
        if mark == "- " {
            writer.raw(&crate::mention(line.node));
            writer.raw("\n");
        } else {
            writer.line(line);
        }
    }
    if removed_count > MAX_REMOVED {
        writer.raw(&format!("- and {} more", counted(removed_count - MAX_REMOVED, "line")));
    }
    Some(writer.finish(None))
}

/// The indexes of the nodes that were walked.
fn walked(tree: &Tree) -> Vec<usize> {
    let is_gap = |index: usize| tree.entries()[index].node.role == "gap";
    (0..tree.entries().len())
        .filter(|index| !is_gap(*index) && !tree.entries()[*index].parent.is_some_and(is_gap))
        .collect()
}

fn key(node: &Node) -> (&str, &str, Option<Handle>) {
    if node.acts() { (node.role, "", node.handle) } else { (node.role, &node.name, None) }
}

fn changes(before: &Tree, after: &Tree, focus: Focus) -> Vec<Change> {
    let (old, new) = (walked(before), walked(after));
    let old_node = |at: usize| &before.entries()[old[at]].node;
    let new_node = |at: usize| &after.entries()[new[at]].node;
    let old_keys: Vec<_> = (0..old.len()).map(|at| key(old_node(at))).collect();
    let new_keys: Vec<_> = (0..new.len()).map(|at| key(new_node(at))).collect();
    let operations = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
    let inserted = operations
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal)
        .flat_map(|operation| operation.new_range());
    let moved: HashSet<Handle> = inserted.filter_map(|at| new_keys[at].2).collect();
    // Opening a modal hides the page; it does not remove it.
    let hides_page = after.modal().is_some() && before.modal().is_none();
    let states = Flags::ANY_STATE & !(Flags::COVERED | Flags::FOCUSED);
    let differs = |one: &Node, other: &Node| {
        let gained_focus = focus == Focus::Matters && other.flags.has(Flags::FOCUSED) && !one.flags.has(Flags::FOCUSED);
        let (was, now) = (one.details(), other.details());
        gained_focus
            || (one.flags.0 ^ other.flags.0) & states != 0
            || one.name != other.name
            || was.value != now.value
            || was.error != now.error
    };

    let mut changes = Vec::new();
    for operation in operations {
        let (tag, mut gone, mut come) = operation.as_tag_tuple();
        let is_rewritten = |was: usize, now: usize| {
            !hides_page && old_node(was).role == new_node(now).role && !old_node(was).acts() && !new_node(now).acts()
        };
        while !gone.is_empty()
            && !come.is_empty()
            && (tag == DiffTag::Equal || (gone.len() == come.len() && is_rewritten(gone.start, come.start)))
        {
            changes.extend(
                differs(old_node(gone.start), new_node(come.start)).then_some(Change::Changed(new[come.start])),
            );
            (gone.start, come.start) = (gone.start + 1, come.start + 1);
        }
        let is_gone = |at: &usize| !hides_page && !old_keys[*at].2.is_some_and(|handle| moved.contains(&handle));
        changes.extend(gone.filter(is_gone).map(|at| Change::Removed(old[at])));
        changes.extend(come.map(|at| Change::Added(new[at])));
    }
    changes
}
