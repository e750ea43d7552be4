//! The default view: what matters most within a budget, and a counted fold for the rest.

use std::collections::HashMap;

use crate::render::{Contents, Line, RegionLine, Writer, scrolling};
use crate::text::counted;
use crate::tree::LONG_RUN;
use crate::{Flags, Format, Handle, Header, Node, Place, Refs, Rendered, Tree};

/// How many items stand for a long run that is off screen, after a table's header.
const SAMPLES: usize = 3;
/// Fewer like controls with no name may be one for each row on screen, and those are needed.
const NAMELESS_RUN: usize = 40;
/// Text is cut at the first of these lengths at which the screen fits.
const TEXT_CUTS: [usize; 5] = [usize::MAX, 800, 400, 200, 100];
/// The outline helps to choose where to look next, and should not cost as much as looking.
const OUTLINE_TOKENS: usize = 160;
/// A longer live region is page content, not a message.
const MAX_MESSAGE_LINES: usize = 12;
/// A page that costs no more than this is shown with its secondary controls.
const SMALL_PAGE_TOKENS: usize = 300;
/// A grid's cells may take one part in this many of the budget. More would cost more than a search for one of them.
const CELLS_SHARE: usize = 4;
/// The longest fold label, reserved in the budget.
const WIDEST_FOLD: &str = "scrolls sideways, more: 9999 controls, text";

/// Renders the default view of a tree in at most `budget` tokens.
pub fn fold(tree: &Tree, header: &Header, format: Format, budget: usize, refs: Refs<'_>) -> Rendered {
    if format.is_controls_only()
        && tree.entries().iter().any(|entry| entry.depth > 0 || !(entry.node.acts() || entry.node.role == "gap"))
    {
        return fold(&tree.clone().controls(), header, format, budget, refs);
    }
    let mut writer = Writer::new(format, refs);
    let region_lines = 3 * if format == Format::Json { 38 } else { 20 };
    let room = budget.saturating_sub(writer.header(header, budget) + region_lines);
    let mut view = View::new(tree, format, room);
    if !view.show_small_page() {
        view.fold_secondary();
        if !view.show_all() {
            view.show_screen();
        }
        view.show_few_cells();
    }
    view.write(header, &mut writer);
    writer.finish(None)
}

struct View<'a> {
    tree: &'a Tree,
    format: Format,
    budget: usize,
    room: usize,
    chars: usize,
    shown: Vec<bool>,
    /// Never shown in place: gaps with their outlines, and the off-screen items of long runs.
    folded: Vec<bool>,
}

impl<'a> View<'a> {
    fn new(tree: &'a Tree, format: Format, budget: usize) -> Self {
        let count = tree.entries().len();
        let mut view = Self {
            tree,
            format,
            budget,
            room: budget,
            chars: usize::MAX,
            shown: vec![false; count],
            folded: vec![false; count],
        };
        for index in 0..count {
            if view.node(index).role == "gap" {
                view.folded[tree.subtree(index)].fill(true);
            } else if !view.folded[index] && view.is_long_run(index) {
                view.fold_run(index);
            }
        }
        view
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.tree.entries()[index].node
    }

    fn is_on_screen(&self, index: usize) -> bool {
        self.node(index).flags.place() == Place::Screen
    }

    /// A table's first row is its header, and is not counted.
    fn header_rows(&self, run: usize) -> usize {
        usize::from(self.node(run).item_noun() == Some("row"))
    }

    fn items(&self, run: usize) -> usize {
        let items_in =
            |child| self.node(child).details().items.filter(|_| self.node(child).role == "gap").unwrap_or(1) as usize;
        let walked = || self.tree.children(run).map(items_in).sum::<usize>().saturating_sub(self.header_rows(run));
        let details = self.node(run).details();
        details.total.or(details.items).map_or_else(walked, |items| items as usize)
    }

    fn is_long_run(&self, index: usize) -> bool {
        self.node(index).item_noun().is_some() && self.items(index) + self.header_rows(index) >= LONG_RUN
    }

    fn fold_run(&mut self, run: usize) {
        let (tree, header_rows) = (self.tree, self.header_rows(run));
        let is_in_sight = |view: &Self, item| {
            view.node(item).role != "gap" && tree.subtree(item).any(|index| view.is_on_screen(index))
        };
        let has_screen_items = tree.children(run).skip(header_rows).any(|item| is_in_sight(self, item));
        for item in tree.children(run).skip(header_rows + if has_screen_items { 0 } else { SAMPLES }) {
            if !is_in_sight(self, item) {
                self.folded[tree.subtree(item)].fill(true);
            }
        }
    }

    fn can_fold(&self, index: usize) -> bool {
        let node = self.node(index);
        node.handle.is_some() && (node.item_noun().is_some() || node.flags.has(Flags::SCROLLS))
    }

    fn line(&self, index: usize) -> Line<'a> {
        Line { chars: self.chars, ..Line::new(self.node(index), self.tree.entries()[index].depth) }
    }

    /// Shows a node with its ancestors, if there is room.
    fn show(&mut self, index: usize) -> bool {
        let missing = std::iter::once(index).chain(self.tree.ancestors(index)).take_while(|each| !self.shown[*each]);
        let missing: Vec<usize> = missing.collect();
        // A token is rarely longer than this, so a huge text is turned down without being measured.
        let bytes =
            |each: &usize| (self.node(*each).name.len() + self.node(*each).details().value.len()).min(self.chars);
        if missing.iter().map(bytes).sum::<usize>() > self.room.saturating_mul(16) {
            return false;
        }
        let cost = |each: &usize| {
            Line { fold: if self.can_fold(*each) { WIDEST_FOLD } else { "" }, ..self.line(*each) }.cost(self.format)
        };
        let Some(room) = self.room.checked_sub(missing.iter().map(cost).sum()) else { return false };
        self.room = room;
        missing.into_iter().for_each(|each| self.shown[each] = true);
        true
    }

    /// Starts again, and shows these nodes until one does not fit.
    fn show_only(&mut self, nodes: &[usize]) -> bool {
        self.shown.fill(false);
        self.room = self.budget;
        nodes.iter().all(|index| self.show(*index))
    }

    fn unfolded(&self) -> impl Iterator<Item = usize> {
        (0..self.folded.len()).filter(|index| !self.folded[*index])
    }

    fn show_small_page(&mut self) -> bool {
        self.folded.len() < SMALL_PAGE_TOKENS / 3 && self.show_all() && self.budget - self.room <= SMALL_PAGE_TOKENS
    }

    fn fold_secondary(&mut self) {
        for (folded, entry) in self.folded.iter_mut().zip(self.tree.entries()) {
            *folded |= entry.node.flags.has(Flags::SECONDARY);
        }
    }

    /// Gives the refs of the cells on screen, all or none, from the room that is left.
    fn show_few_cells(&mut self) {
        let is_cell = |index: &usize| {
            let entry = &self.tree.entries()[*index];
            entry.node.flags.has(Flags::SECONDARY)
                && !entry.node.flags.has(Flags::ON_HOVER)
                && self.is_on_screen(*index)
                && entry.parent.is_some_and(|row| self.shown[row])
        };
        let cells: Vec<usize> = (0..self.shown.len()).filter(is_cell).collect();
        let cost: usize = cells.iter().map(|cell| self.line(*cell).cost(self.format)).sum();
        if cost <= self.room.min(self.budget / CELLS_SHARE) {
            cells.into_iter().all(|cell| self.show(cell));
        }
    }

    fn show_all(&mut self) -> bool {
        let is_loose_gap = |index: usize| {
            self.node(index).role == "gap"
                && !self.tree.entries()[index].parent.is_some_and(|up| self.is_run_with_gap(up, index))
        };
        !(0..self.folded.len()).any(is_loose_gap) && self.show_only(&self.unfolded().collect::<Vec<_>>())
    }

    fn is_run_with_gap(&self, run: usize, gap: usize) -> bool {
        self.node(run).item_noun().is_some() && self.node(gap).details().items.is_some_and(|items| items > 0)
    }

    fn show_screen(&mut self) {
        let tree = self.tree;
        let is_message = |index: &usize| {
            self.node(*index).flags.has(Flags::LIVE | Flags::MODAL) && tree.subtree(*index).len() <= MAX_MESSAGE_LINES
        };
        let messages: Vec<usize> = self
            .unfolded()
            .filter(is_message)
            .flat_map(|index| tree.subtree(index))
            .filter(|index| !self.folded[*index])
            .collect();
        // A container is shown for what it holds.
        let says_something = |index: &usize| {
            let node = self.node(*index);
            tree.subtree(*index).len() == 1
                || node.acts()
                || node.flags.has(Flags::SCROLLS)
                || (!node.name.is_empty() && matches!(node.role, "row" | "listitem" | "heading"))
        };
        let screen: Vec<usize> =
            self.unfolded().filter(|index| self.is_on_screen(*index)).filter(says_something).collect();
        let telling = self.without_nameless_runs(&screen);
        let mut fits = |nodes: &[usize], cuts: &[usize]| {
            let wanted = [&messages[..], nodes].concat();
            cuts.iter().any(|chars| {
                self.chars = *chars;
                self.show_only(&wanted)
            })
        };
        if !fits(&screen, &TEXT_CUTS[..1]) && !fits(&telling, &TEXT_CUTS) {
            // The labels of a canvas can be clicked, and are still its text.
            let is_control = |index: &usize| self.node(*index).acts() && self.node(*index).role != "text";
            let controls = telling.iter().copied().filter(is_control);
            self.show_only(
                &messages.iter().copied().chain(controls).chain(telling.iter().copied()).collect::<Vec<_>>(),
            );
        }

        let shown_with = |view: &Self, test: fn(&Node) -> bool| {
            view.unfolded().filter(|index| view.shown[*index] && test(view.node(*index))).collect::<Vec<_>>()
        };
        for table in shown_with(self, |node| node.item_noun() == Some("row")) {
            if let Some(header) =
                tree.children(table).next().filter(|row| !self.folded[*row] && !self.node(*row).name.is_empty())
            {
                self.show(header);
            }
        }
        for form in shown_with(self, |node| node.role == "form") {
            // Some frameworks wrap the whole page in one form, so only its fields, buttons and groups are its rest.
            let is_part =
                |index: &usize| !self.folded[*index] && self.node(*index).acts() && self.node(*index).role != "link";
            let rest: Vec<usize> = tree.subtree(form).filter(is_part).collect();
            rest.into_iter().all(|index| self.show(index));
        }
    }

    /// Of many like controls with no name, as in a chart or a seat plan, the first few and the chosen ones stand for all.
    fn without_nameless_runs(&self, nodes: &[usize]) -> Vec<usize> {
        let kind = |index: &usize| {
            let node = self.node(*index);
            let says_nothing =
                node.name.is_empty() && node.details().near.is_empty() && node.details().value.is_empty();
            (node.acts() && says_nothing && self.tree.subtree(*index).len() == 1)
                .then(|| (node.role, node.details().icon.as_str(), node.flags.0 & Flags::ANY_STATE))
        };
        // How many there are of each kind, and how many have been met.
        let mut runs: HashMap<_, (usize, usize)> = HashMap::new();
        nodes.iter().filter_map(kind).for_each(|kind| runs.entry(kind).or_default().0 += 1);
        let is_told = |index: &usize| {
            kind(index).and_then(|kind| runs.get_mut(&kind)).is_none_or(|(all, met)| {
                *met += 1;
                *all < NAMELESS_RUN || *met <= SAMPLES
            })
        };
        nodes.iter().copied().filter(is_told).collect()
    }

    fn hidden(&self, nodes: impl Iterator<Item = usize>) -> Contents {
        Contents::of(nodes.filter(|index| !self.shown[*index]).map(|index| self.node(index)))
    }

    fn fold_note(&self, index: usize) -> String {
        let inner = || self.tree.subtree(index).skip(1);
        if !self.can_fold(index) {
            return String::new();
        }
        if let Some(noun) = self.node(index).item_noun() {
            // The rest of a select's long name is among its children too.
            let is_shown_item =
                |child: &usize| self.shown[*child] && (noun != "option" || self.node(*child).role != "text");
            let shown = self.tree.children(index).skip(self.header_rows(index)).filter(is_shown_item).count();
            match (self.items(index), shown) {
                (items, 0) if items > 0 => return counted(items, noun),
                (items, shown) if items > shown => return format!("{}, {shown} shown", counted(items, noun)),
                _ => {}
            }
        }
        if !self.node(index).flags.has(Flags::SCROLLS) || inner().all(|each| self.shown[each]) {
            return String::new();
        }
        format!("{}, more: {}", scrolling(self.node(index)), self.hidden(inner()))
    }

    fn outline_note(&self, index: usize) -> String {
        let node = self.node(index);
        match (node.item_noun(), node.details().controls) {
            _ if node.role == "heading" => String::new(),
            (Some(noun), None) => counted(self.items(index), noun),
            (_, Some(controls)) => counted(controls as usize, "control"),
            _ => counted(self.hidden(self.tree.subtree(index)).controls, "control"),
        }
    }

    /// The chief headings and landmarks of a place that are not shown, in document order.
    fn outline(&mut self, place: Place) -> Vec<(usize, String)> {
        let rank = |index: usize| match self.node(index).role {
            "heading" => self.node(index).details().level.filter(|level| *level <= 4),
            "form" | "navigation" | "contentinfo" | "search" => Some(2),
            "table" | "grid" | "iframe" | "canvas" | "map" => Some(3),
            _ => None,
        };
        let is_listed = |index: &usize| {
            let entry = &self.tree.entries()[*index];
            let is_in_gap = entry.parent.is_some_and(|up| self.node(up).role == "gap");
            !self.shown[*index]
                && (is_in_gap || !self.folded[*index])
                && entry.node.handle.is_some()
                && entry.node.flags.place() == place
        };
        let mut ranked: Vec<(i64, usize)> =
            (0..self.shown.len()).filter(is_listed).filter_map(|index| Some((rank(index)?, index))).collect();
        // Of equal rank, the nearest to the screen comes first.
        ranked.sort_by_key(|(rank, index)| (*rank, if place == Place::Above { usize::MAX - index } else { *index }));
        let mut room = self.room.min(if place == Place::Above { OUTLINE_TOKENS / 2 } else { OUTLINE_TOKENS });
        let mut chosen = Vec::new();
        for (_, index) in ranked {
            let note = self.outline_note(index);
            let cost = self.outline_line(index, &note).cost(self.format);
            let Some(left) = room.checked_sub(cost) else { break };
            (room, self.room) = (left, self.room - cost);
            chosen.push((index, note));
        }
        chosen.sort();
        chosen
    }

    fn outline_line<'b>(&'b self, index: usize, note: &'b str) -> Line<'b> {
        Line { depth: 1, fold: note, with_ref: true, chars: 60, ..self.line(index) }
    }

    fn write_region(&mut self, place: Place, screens: usize, header: &Header, writer: &mut Writer<'_>) {
        let is_cut = |node: &Node| {
            [&node.name, &node.details().value]
                .iter()
                .any(|text| text.len() > self.chars && text.chars().count() > self.chars)
        };
        let is_missing = |index: &usize| {
            let (node, is_leaf) = (self.node(*index), self.tree.subtree(*index).len() == 1);
            node.flags.place() == place
                && if self.shown[*index] {
                    is_cut(node)
                } else {
                    is_leaf || node.acts() || node.role == "gap" || !node.name.is_empty()
                }
        };
        let missing: Vec<usize> = (0..self.shown.len()).filter(is_missing).collect();
        if missing.is_empty() {
            return;
        }
        let hidden = self.hidden(missing.iter().copied());
        let contents = Contents { screens, text: hidden.text || missing.iter().any(|cut| self.shown[*cut]), ..hidden };
        writer.region(RegionLine { handle: Handle::Region { document: header.document, place }, place, contents });
        for (index, note) in if place == Place::Screen { Vec::new() } else { self.outline(place) } {
            writer.line(self.outline_line(index, &note));
        }
    }

    fn write(&mut self, header: &Header, writer: &mut Writer<'_>) {
        self.write_region(Place::Above, header.screens.0, header, writer);
        for index in (0..self.shown.len()).filter(|index| self.shown[*index]) {
            writer.line(Line { fold: &self.fold_note(index), ..self.line(index) });
        }
        self.write_region(Place::Screen, 0, header, writer);
        self.write_region(Place::Below, header.screens.1, header, writer);
    }
}
