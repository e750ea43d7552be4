//! What changed between two observations, in the snapshot's own lines.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::moves::moved;
use crate::render::{Contents, Line, Writer};
use crate::text::counted;
use crate::{Flags, Format, Handle, Node, Place, Refs, Rendered, Tree, estimate_tokens};

/// What is gone matters less than what is new, so only this much of it is listed.
const MAX_REMOVED: usize = 6;
/// Text in a change is cut here; a snapshot has all of it.
const MAX_CHARS: usize = 400;
/// With this many new lines, which are most of the screen, a fresh view is clearer.
const MANY_ADDED: usize = 40;

/// The shortest diff of two unlike trees takes quadratic time. Past this the rest counts as replaced, which is still true.
const MAX_TIME: Duration = Duration::from_millis(100);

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
    /// Its index before, and now.
    Changed(usize, usize),
    Removed(usize),
}

/// The lines that differ, marked `+`, `~` and `-`; empty if none does.
///
/// `None` if they would take more than `budget` tokens, or be most of a fresh view, or less clear than one.
pub fn diff(before: &Tree, after: &Tree, focus: Focus, budget: usize, refs: Refs<'_>) -> Option<Rendered> {
    let changes = changes(before, after, focus);
    let mut is_added = vec![false; after.entries().len()];
    let mut is_changed = is_added.clone();
    let mut is_removed = vec![false; before.entries().len()];
    let (mut listed, mut unlisted) = (0usize, 0usize);
    let returns = returns(before, after, &changes);
    let has_returned: HashSet<usize> = returns.values().map(|was| was.index).collect();
    let mut told: Vec<(&str, Cow<'_, Node>, usize, String)> = Vec::new();
    for change in changes {
        match change {
            Change::Added(index) => {
                is_added[index] = true;
                let depth = after.ancestors(index).filter(|up| is_added[*up]).count();
                // A line that follows a new one is placed by that.
                let was = returns.get(&index).filter(|it| {
                    it.has_moved && depth == 0 && !is_added[index.saturating_sub(1)..index].contains(&true)
                });
                let place = was.and_then(|was| moved((before, was.index), (after, index))).unwrap_or_default();
                told.push(("+ ", Cow::Borrowed(&after.entries()[index].node), depth, place));
            }
            Change::Changed(was, index) => {
                is_changed[index] = true;
                let node = from_first_change(&before.entries()[was].node, &after.entries()[index].node);
                told.push(("~ ", node, 0, String::new()));
            }
            Change::Removed(index) => {
                let node = &before.entries()[index].node;
                let is_told = before.ancestors(index).any(|up| is_removed[up]);
                // An unnamed wrapper says nothing of what went with it.
                is_removed[index] = !node.name.is_empty()
                    || matches!(node.role, "dialog" | "menu" | "listbox" | "table")
                    || before.subtree(index).len() == 1;
                if !is_removed[index] || is_told || has_returned.contains(&index) || node.role == "more" {
                    continue;
                }
                // What was off screen may never have been shown, so it is only counted.
                if listed < MAX_REMOVED && (node.flags.place() == Place::Screen || node.flags.has(Flags::LIVE)) {
                    listed += 1;
                    told.push(("- ", Cow::Borrowed(node), 0, String::new()));
                } else {
                    unlisted += 1;
                }
            }
        }
    }
    let lines: Vec<(&str, Line<'_>)> = told
        .iter()
        .map(|(mark, node, depth, place)| {
            (*mark, Line { chars: if *mark == "- " { 60 } else { MAX_CHARS }, place, ..Line::new(node, *depth) })
        })
        .collect();
    let added = is_added.iter().filter(|added| **added).count();
    let beyond = if added > 0 { added_beyond(after) } else { String::new() };
    let is_new_page = added >= MANY_ADDED && added * 3 >= after.entries().len() * 2 && after.modal().is_none();
    if is_new_page
        || is_reordered(after, &is_added, &is_changed)
        || lines.iter().map(|(_, line)| line.cost(Format::Tree) + 2).sum::<usize>() + 10 + estimate_tokens(&beyond)
            > budget
    {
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
    writer.raw(&beyond);
    match (listed, unlisted) {
        (_, 0) => {}
        (0, _) => writer.raw(&format!("- {} off screen", counted(unlisted, "line"))),
        _ => writer.raw(&format!("- and {} more", counted(unlisted, "line"))),
    }
    Some(writer.finish(None))
}

/// Where an added line was before. It has moved or got a new ref, and is told once.
struct Earlier {
    index: usize,
    /// Whether it is surely the same item, and has passed a line that stayed.
    has_moved: bool,
}

fn returns(before: &Tree, after: &Tree, changes: &[Change]) -> HashMap<usize, Earlier> {
    let (mut is_gone, mut is_new) = (vec![false; before.entries().len()], vec![false; after.entries().len()]);
    for change in changes {
        match *change {
            Change::Removed(index) => is_gone[index] = true,
            Change::Added(index) => is_new[index] = true,
            Change::Changed(..) => {}
        }
    }
    // Each changed line, with how many named lines before it have stayed.
    let ranked = |tree: &Tree, is_changed: &[bool]| -> Vec<(usize, usize)> {
        let mut stayed = 0;
        let rank = |index: usize| {
            stayed += usize::from(!is_changed[index] && !tree.entries()[index].node.name.is_empty());
            is_changed[index].then_some((index, stayed))
        };
        compared(tree).filter_map(rank).collect()
    };
    let mut namesakes = HashMap::new();
    after.entries().iter().for_each(|it| *namesakes.entry((it.node.role, it.node.name.as_str())).or_insert(0) += 1);
    let (mut by_handle, mut by_name) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    let added = ranked(after, &is_new);
    let handles: HashSet<Handle> = added.iter().filter_map(|(index, _)| key(&after.entries()[*index].node).2).collect();
    for (index, rank) in ranked(before, &is_gone).into_iter().rev() {
        let node = &before.entries()[index].node;
        match key(node).2.filter(|handle| handles.contains(handle)) {
            Some(handle) => _ = by_handle.insert(handle, (index, rank)),
            // That one of many like texts went here and came there, as a status may, is two pieces of news.
            None if node.acts()
                || (!node.name.is_empty() && namesakes.get(&(node.role, node.name.as_str())) == Some(&1)) =>
            {
                by_name.entry((node.role, node.name.as_str())).or_default().push((index, rank))
            }
            None => {}
        }
    }
    let earlier = |(index, rank): (usize, usize)| {
        let node = &after.entries()[index].node;
        let (name, same) = ((node.role, node.name.as_str()), key(node).2.and_then(|handle| by_handle.remove(&handle)));
        let (was, old_rank) = same.or_else(|| by_name.get_mut(&name)?.pop())?;
        let is_same = same.is_some() || (namesakes[&name] == 1 && !node.name.is_empty());
        Some((index, Earlier { index: was, has_moved: is_same && rank != old_rank }))
    };
    added.into_iter().filter_map(earlier).collect()
}

/// A changed node, whose long text starts a little before its first difference if a cut would hide that.
fn from_first_change<'a>(was: &Node, now: &'a Node) -> Cow<'a, Node> {
    let later = |was: &str, now: &str| {
        let same = was.chars().zip(now.chars()).take_while(|(one, other)| one == other).count();
        let is_hidden = was != now && same > MAX_CHARS / 2 && now.chars().nth(MAX_CHARS).is_some();
        is_hidden.then(|| format!("…{}", now.chars().skip(same - MAX_CHARS / 8).collect::<String>()))
    };
    let mut node = Cow::Borrowed(now);
    if let Some(name) = later(&was.name, &now.name) {
        node.to_mut().name = name;
    }
    if let Some(value) = later(&was.details().value, &now.details().value) {
        node.to_mut().details_mut().value = value;
    }
    if was.details().look != now.details().look {
        node.to_mut().details_mut().is_redrawn = true;
    }
    node
}

/// The lines that a scroll has brought on screen, marked `+`.
///
/// `None` if they are more than a third of the screen, or would take more than `budget` tokens.
pub fn scrolled_in(before: &Tree, after: &Tree, budget: usize, refs: Refs<'_>) -> Option<Rendered> {
    fn on_screen(tree: &Tree) -> impl Iterator<Item = (usize, impl Eq + Hash)> {
        let nodes = compared(tree).map(|index| (index, &tree.entries()[index].node));
        nodes.filter(|(_, node)| node.flags.place() == Place::Screen).map(|(index, node)| {
            let states = node.flags.0 & Flags::ANY_STATE & !Flags::FOCUSED;
            (index, (key(node), &node.name, &node.details().value, states))
        })
    }
    let mut seen = HashMap::new();
    on_screen(before).for_each(|(_, line)| *seen.entry(line).or_insert(0) += 1);
    let (mut new, mut count) = (Vec::new(), 0);
    for (index, line) in on_screen(after) {
        count += 1;
        match seen.get_mut(&line) {
            Some(left @ 1..) => *left -= 1,
            _ => new.push(index),
        }
    }
    let line = |index: &usize| {
        let depth = after.ancestors(*index).take_while(|up| new.binary_search(up).is_ok()).count();
        Line::new(&after.entries()[*index].node, depth)
    };
    if new.len() * 3 > count || new.iter().map(|index| line(index).cost(Format::Tree) + 2).sum::<usize>() > budget {
        return None;
    }
    let mut writer = Writer::new(Format::Tree, refs);
    for line in new.iter().map(line) {
        writer.raw("+ ");
        writer.line(line);
    }
    Some(writer.finish(None))
}

/// Whether new rows stand in several places among a table's old ones, as after sorting. A diff would not tell their order.
fn is_reordered(tree: &Tree, is_added: &[bool], is_changed: &[bool]) -> bool {
    let is_table = |index: &usize| tree.entries()[*index].node.item_noun() == Some("row") && !is_added[*index];
    (0..is_added.len()).filter(is_table).any(|table| {
        let is_new: Vec<bool> = tree.children(table).map(|row| is_added[row] || is_changed[row]).collect();
        let places = is_new.chunk_by(|one, next| one == next).filter(|run| run[0]).count();
        places > 1 && tree.children(table).filter(|row| is_added[*row]).count() > 1
    })
}

/// The lines that count what was added off screen, and was too much to walk.
fn added_beyond(tree: &Tree) -> String {
    let line = |(place, word): (Place, &str)| {
        let is_new = |node: &&Node| node.role == "gap" && node.flags.has(Flags::LIVE) && node.flags.place() == place;
        let mut gaps = tree.entries().iter().map(|entry| &entry.node).filter(is_new).peekable();
        gaps.peek()?;
        Some(format!("+ more {word}: {}\n", Contents::of(gaps)))
    };
    [(Place::Above, "above"), (Place::Below, "below")].into_iter().filter_map(line).collect()
}

/// The indexes of the nodes that are compared: those that were walked, but for secondary controls.
fn compared(tree: &Tree) -> impl Iterator<Item = usize> {
    let node = |index: usize| &tree.entries()[index].node;
    (0..tree.entries().len()).filter(move |index| {
        let is_in_gap = tree.entries()[*index].parent.is_some_and(|up| node(up).role == "gap");
        node(*index).role != "gap" && !is_in_gap && !node(*index).flags.has(Flags::SECONDARY)
    })
}

fn key(node: &Node) -> (&str, &str, Option<Handle>) {
    match (node.handle, node.details().origin) {
        _ if !node.acts() => (node.role, &node.name, None),
        (Some(Handle::Node { document, .. }), Some(id)) => (node.role, "", Some(Handle::Node { document, id })),
        _ => (node.role, "", node.handle),
    }
}

fn changes(before: &Tree, after: &Tree, focus: Focus) -> Vec<Change> {
    // A message that came and went is news each time, and its going is none.
    let old: Vec<usize> = compared(before).filter(|index| !before.entries()[*index].node.details().gone).collect();
    let new: Vec<usize> = compared(after).collect();
    let old_node = |at: usize| &before.entries()[old[at]].node;
    let new_node = |at: usize| &after.entries()[new[at]].node;
    let old_keys: Vec<_> = (0..old.len()).map(|at| key(old_node(at))).collect();
    let new_keys: Vec<_> = (0..new.len()).map(|at| key(new_node(at))).collect();
    let operations =
        capture_diff_slices_deadline(Algorithm::Myers, &old_keys, &new_keys, Some(Instant::now() + MAX_TIME));
    let mut is_inserted = vec![false; after.entries().len()];
    let inserted = operations.iter().filter(|it| it.tag() != DiffTag::Equal).flat_map(|it| it.new_range());
    inserted.for_each(|at| is_inserted[new[at]] = true);
    // A line of a new box, such as a dialog, is news though a like line stood elsewhere.
    let mut is_in_new_box = vec![false; is_inserted.len()];
    for index in (0..is_inserted.len()).filter(|index| is_inserted[*index]) {
        let inside = &is_inserted[after.subtree(index)][1..];
        let is_box = !matches!(after.entries()[index].node.role, "row" | "listitem");
        if is_box && !is_in_new_box[index] && inside.iter().filter(|is_new| **is_new).count() * 2 > inside.len() {
            is_in_new_box[after.subtree(index)].fill(true);
        }
    }
    // A line that slides in because one above it went is no news. After a scroll, others have left the screen too.
    let has_scrolled = operations
        .iter()
        .filter(|it| it.tag() == DiffTag::Equal)
        .flat_map(|it| it.old_range().zip(it.new_range()))
        .any(|(was, now)| old_node(was).flags.place() == Place::Screen && new_node(now).flags.place() != Place::Screen);
    let comes_into_sight = |was: &Node, now: &Node| {
        let is_told = before.is_known_whole || was.flags.has(Flags::LIVE);
        has_scrolled && !is_told && was.flags.place() != Place::Screen && now.flags.place() == Place::Screen
    };
    // Opening a modal hides the page; it does not remove it.
    let hides_page = after.modal().is_some() && before.modal().is_none();
    let states = Flags::ANY_STATE & !(Flags::COVERED | Flags::FOCUSED);
    let differs = |one: &Node, other: &Node| {
        let gained_focus = focus == Focus::Matters && other.flags.has(Flags::FOCUSED) && !one.flags.has(Flags::FOCUSED);
        let (was, now) = (one.details(), other.details());
        gained_focus
            || (one.flags.0 ^ other.flags.0) & states != 0
            || one.name != other.name
            || (&was.value, &was.error, &was.icon, was.total) != (&now.value, &now.error, &now.icon, now.total)
            || (one.role == "text" && was.kind != now.kind)
            || was.look != now.look
            || now.gone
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
            let (was, now, index) = (old_node(gone.start), new_node(come.start), new[come.start]);
            let is_new = tag == DiffTag::Equal && (comes_into_sight(was, now) || (is_in_new_box[index] && !now.acts()));
            if is_new {
                changes.push(Change::Added(index));
            } else if differs(was, now) {
                changes.push(Change::Changed(old[gone.start], index));
            }
            (gone.start, come.start) = (gone.start + 1, come.start + 1);
        }
        changes.extend(gone.filter(|_| !hides_page).map(|at| Change::Removed(old[at])));
        changes.extend(come.map(|at| Change::Added(new[at])));
    }
    changes
}
