//! Tables that are ruled. Their lines say where each cell ends, however its text wraps.

use std::collections::{BTreeMap, HashMap};

use hayro_interpret::kurbo::{Point, Rect};

use crate::Table;
use crate::layout::upright;
use crate::lines::{Cell, Letter, Line, by_baseline, continued, runs_right_to_left};
use crate::records::{Row, records};
use crate::rules::{Frame, Groups, NEAR, Rule};
use crate::sight::middle_of;

/// Letters this near, in ems, are one text even across a line.
const TOUCHING: f64 = 0.1;

/// The slots between lines that cross. Slots with no line between them are one cell.
pub(crate) struct Lattice {
    xs: Vec<f64>,
    ys: Vec<f64>,
    frame: Frame,
}

/// The slots of a cell. Both ends are inside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    top: usize,
    left: usize,
    bottom: usize,
    right: usize,
}

/// One line of a cell.
#[derive(Clone)]
struct Text {
    /// Where it has gaps as wide as those between columns, its parts.
    cell: Cell,
    baseline: f64,
    size: f64,
}

/// What a cell holds.
#[derive(Clone)]
struct Held {
    span: Span,
    texts: Vec<Text>,
    /// Whether it names a group of columns, above their own names and with no line between.
    is_title: bool,
}

fn place(edges: &[f64], at: f64) -> usize {
    edges.partition_point(|edge| *edge <= at).clamp(1, edges.len() - 1) - 1
}

impl Lattice {
    pub fn new(mut frame: Frame) -> Option<Self> {
        // Where several upright lines end together, so does a row, as below the names of groups of columns.
        let (from, to) =
            frame.level.iter().fold((f64::MAX, f64::MIN), |(from, to), it| (from.min(it.from), to.max(it.to)));
        for at in frame.upright.iter().map(|rule| rule.from).collect::<Vec<_>>() {
            let ends_here = frame.upright.iter().filter(|rule| (rule.from - at).abs() < 1.0).count();
            let passes = |rule: &Rule| rule.from < at - NEAR && rule.to > at + NEAR;
            if ends_here > 1
                && frame.upright.iter().any(passes)
                && frame.level.iter().all(|rule| (rule.at - at).abs() > NEAR)
            {
                frame.level.insert(frame.level.partition_point(|rule| rule.at < at), Rule { at, from, to });
            }
        }
        // A table may be open at its sides, where the lines across it end.
        let edges = |along: &[Rule], across: &[Rule]| {
            let start = across.iter().map(|it| it.from).fold(f64::MAX, f64::min);
            let ends = [start, across.iter().map(|it| it.to).fold(f64::MIN, f64::max)];
            let is_open = |end: &f64| along.iter().all(|rule| (rule.at - end).abs() > 2.0 * NEAR);
            let mut edges: Vec<f64> =
                along.iter().map(|rule| rule.at).chain(ends.into_iter().filter(is_open)).collect();
            edges.sort_by(f64::total_cmp);
            edges.dedup();
            edges
        };
        let (xs, ys) = (edges(&frame.upright, &frame.level), edges(&frame.level, &frame.upright));
        (!frame.level.is_empty() && xs.len() > 2 && ys.len() > 1).then_some(Self { xs, ys, frame })
    }

    pub fn area(&self) -> Rect {
        Rect::new(self.xs[0], self.ys[0], self.xs[self.xs.len() - 1], self.ys[self.ys.len() - 1])
    }

    /// The cell of each slot, row by row.
    fn spans(&self) -> Vec<Span> {
        let (width, height) = (self.xs.len() - 1, self.ys.len() - 1);
        let parts = |rules: &[Rule], at: f64, ends: &[f64]| {
            let mut here = rules[rules.partition_point(|rule| rule.at < at)..].iter().take_while(|rule| rule.at == at);
            here.any(|rule| (rule.from..rule.to).contains(&f64::midpoint(ends[0], ends[1])))
        };
        // The slots side by side, and those that are also one below the other.
        let (mut runs, mut cells) = (Groups::new(width * height), Groups::new(width * height));
        for slot in 0..width * height {
            let (x, y) = (&self.xs[slot % width..], &self.ys[slot / width..]);
            if slot % width > 0 && !parts(&self.frame.upright, x[0], y) {
                runs.join(slot - 1, slot);
                cells.join(slot - 1, slot);
            }
            if slot >= width && !parts(&self.frame.level, y[0], x) {
                cells.join(slot - width, slot);
            }
        }
        let spans_of = |groups: &mut Groups| {
            let mut spans = HashMap::<usize, (Span, usize)>::new();
            for slot in 0..width * height {
                let (top, left) = (slot / width, slot % width);
                let (span, count) =
                    spans.entry(groups.first_of(slot)).or_insert((Span { top, left, bottom: top, right: left }, 0));
                (span.left, span.right, span.bottom, *count) =
                    (span.left.min(left), span.right.max(left), top, *count + 1);
            }
            (0..width * height).map(|slot| spans[&groups.first_of(slot)]).collect::<Vec<_>>()
        };
        let is_box =
            |(span, count): (Span, usize)| (span.bottom - span.top + 1) * (span.right - span.left + 1) == count;
        let slots = spans_of(&mut cells).into_iter().zip(spans_of(&mut runs));
        slots.map(|(cell, (run, _))| if is_box(cell) { cell.0 } else { run }).collect()
    }

    /// Whether two letters that were drawn one after the other are of one text, which no line can part.
    fn is_one_text(&self, one: &Letter, next: &Letter) -> bool {
        let is_blank = |letter: &Letter| letter.text.trim().is_empty();
        let is_ruled =
            |space: &Letter| is_blank(space) && place(&self.xs, space.at.x - 1.0) != place(&self.xs, space.end() + 1.0);
        let step = (next.at - one.at - one.direction * one.width) / one.size;
        step.hypot() < TOUCHING && !(is_blank(one) && is_blank(next)) && !is_ruled(one)
    }

    fn held(&self, letters: &[Letter]) -> (Vec<Held>, usize) {
        let (spans, mut by_cell) = (self.spans(), BTreeMap::<Span, Vec<Letter>>::new());
        for text in letters.chunk_by(|one, next| self.is_one_text(one, next)) {
            let middle: Point = middle_of(&text[0]).midpoint(middle_of(&text[text.len() - 1]));
            let span = spans[place(&self.ys, middle.y) * (self.xs.len() - 1) + place(&self.xs, middle.x)];
            by_cell.entry(span).or_default().extend_from_slice(text);
        }
        let texts = |letters| upright(letters).flat_map(by_baseline).filter_map(Text::of).collect::<Vec<_>>();
        let held = by_cell.into_iter().map(|(span, letters)| Held { span, texts: texts(letters), is_title: false });
        let is_first = |(slot, span): &(usize, &Span)| *slot == span.top * (self.xs.len() - 1) + span.left;
        (
            held.filter(|it| !it.texts.is_empty()).flat_map(|it| self.under_columns(it)).collect(),
            spans.iter().enumerate().filter(is_first).count(),
        )
    }

    /// Often only the header has upright lines. They then go on unseen through the cell below.
    fn under_columns(&self, held: Held) -> Vec<Held> {
        let column =
            |part: &Cell| place(&self.xs, f64::midpoint(part.left, part.right)).clamp(held.span.left, held.span.right);
        if !held.texts.iter().any(|text| text.cell.parts.windows(2).any(|two| column(&two[0]) != column(&two[1]))) {
            return vec![held];
        }
        let mut columns = BTreeMap::<usize, Vec<Text>>::new();
        let is_header = !held.texts.iter().flat_map(|text| &text.cell.parts).any(Cell::is_figure);
        let (titles, texts) =
            held.texts.split_at(held.texts.iter().take_while(|it| is_header && it.cell.parts.len() == 1).count());
        let title = (!titles.is_empty()).then(|| Held { span: held.span, texts: titles.to_vec(), is_title: true });
        for text in texts {
            for parts in text.cell.parts.chunk_by(|one, next| column(one) == column(next)) {
                columns.entry(column(&parts[0])).or_default().push(Text { cell: joined(parts), ..*text });
            }
        }
        let part = |(left, texts)| Held { span: Span { left, right: left, ..held.span }, texts, is_title: false };
        columns.into_iter().map(part).chain(title).collect()
    }

    /// `None` if the lines are a chart's or a frame's, or part only some of the columns.
    pub fn table(&self, letters: &[Letter]) -> Option<Table> {
        let (width, (held, cells)) = (self.xs.len() - 1, self.held(letters));
        let texts = || held.iter().flat_map(|it| &it.texts);
        // A currency sign is often set at the far side of its cell.
        let is_parted =
            |text: &&Text| text.cell.parts.iter().filter(|it| it.text.contains(char::is_alphanumeric)).count() > 1;
        if 6 * texts().filter(is_parted).count() > texts().count() || 8 * held.len() < cells {
            return None;
        }
        let is_mirrored = runs_right_to_left(letters.iter().flat_map(|letter| letter.text.chars()));
        let column_of = |span: Span| if is_mirrored { width - 1 - span.right } else { span.left };
        let mut bands = BTreeMap::<(usize, bool), Vec<&Held>>::new();
        held.iter().for_each(|it| bands.entry((it.span.top, !it.is_title)).or_default().push(it));
        let (mut rows, mut labels) = (Vec::<Vec<String>>::new(), Vec::<(Span, String)>::new());
        let has_few_rules = bands.len() <= 3;
        for ((top, _), band) in bands {
            labels.retain(|(span, _)| span.bottom >= top);
            let mut its = self.rows_of(&band, has_few_rules, &column_of);
            // As on a page, a label that spans rows stands in each, and an amount only in the first.
            its.iter_mut()
                .for_each(|row| labels.iter().for_each(|(span, text)| row[column_of(*span)].clone_from(text)));
            let is_label = |it: &&&Held| it.span.bottom > top && !it.is_title && !it.texts[0].cell.is_amount();
            labels.extend(
                band.iter()
                    .filter(is_label)
                    .filter(|_| its.len() == 1)
                    .map(|it| (it.span, its[0][column_of(it.span)].clone())),
            );
            rows.append(&mut its);
        }
        let is_full = |row: &&Vec<String>| row.iter().filter(|text| !text.is_empty()).count() > 1;
        if rows.len() < 2 || !rows.iter().any(|row| is_full(&row)) {
            return None;
        }
        let mut columns: Vec<(f64, f64)> = self.xs.windows(2).map(|two| (two[0], two[1])).collect();
        if is_mirrored {
            columns.reverse();
        }
        // A column in which no cell begins is the gap of a double line, or a part of wider cells.
        let is_used: Vec<bool> = (0..width).map(|column| rows.iter().any(|row| !row[column].is_empty())).collect();
        fn used<T>(all: Vec<T>, is_used: &[bool]) -> Vec<T> {
            all.into_iter().zip(is_used).filter_map(|(each, is_used)| is_used.then_some(each)).collect()
        }
        let rows = rows.into_iter().map(|row| used(row, &is_used)).collect();
        Some(Table { rows, columns: used(columns, &is_used), is_guess: false })
    }

    /// What lies between two level lines is one row, unless its lines are records side by side.
    fn rows_of(&self, band: &[&Held], has_few_rules: bool, column_of: &impl Fn(Span) -> usize) -> Vec<Vec<String>> {
        let is_level = |one: &Text, other: &Text| (one.baseline - other.baseline).abs() < one.size / 2.0;
        let is_beside = |text: &Text, held: &Held| {
            band.iter().any(|it| it.span != held.span && it.texts.iter().any(|it| is_level(it, text)))
        };
        // Lines that are short of their cell's width were not broken by wrapping.
        let is_list = |held: &Held| {
            let room = self.xs[held.span.right + 1] - self.xs[held.span.left];
            held.texts.len() > 2
                && held
                    .texts
                    .windows(2)
                    .all(|two| two.iter().map(|it| it.cell.right - it.cell.left + it.size).sum::<f64>() < room)
        };
        let is_of_records = |held: &&Held| {
            let amounts = held.texts.iter().filter(|text| text.cell.is_amount() && is_beside(text, held)).count();
            (amounts > 1 && 2 * amounts > held.texts.len())
                || (has_few_rules && is_list(held) && held.texts.iter().all(|text| is_beside(text, held)))
        };
        let width = self.xs.len() - 1;
        let amounts = || {
            band.iter().flat_map(|held| held.texts.iter().filter(|text| text.cell.is_amount() && is_beside(text, held)))
        };
        let has_amounts_apart = has_few_rules
            && amounts().next().is_some_and(|first| amounts().any(|it| (it.baseline - first.baseline).abs() > it.size));
        if !has_amounts_apart && !band.iter().any(is_of_records) {
            let mut row = vec![String::new(); width];
            for Held { span, texts, .. } in band {
                let cell = &mut row[column_of(*span)];
                *cell = texts.iter().map(|text| text.cell.text.as_str()).fold(std::mem::take(cell), continued);
            }
            return vec![row];
        }
        let mut texts: Vec<(usize, &Text)> =
            band.iter().flat_map(|it| it.texts.iter().map(|text| (column_of(it.span), text))).collect();
        texts.sort_by(|one, other| one.1.baseline.total_cmp(&other.1.baseline));
        let row = |texts: &[(usize, &Text)]| {
            let mut row = Row { cells: vec![None; width], baseline: texts[0].1.baseline, size: texts[0].1.size };
            texts.iter().for_each(|(column, text)| row.put(*column, &text.cell));
            row
        };
        records(texts.chunk_by(|one, next| is_level(one.1, next.1)).map(row).collect())
    }
}

/// `parts` are from left to right, and there is one at least.
fn joined(parts: &[Cell]) -> Cell {
    let mut texts: Vec<&str> = parts.iter().map(|cell| cell.text.as_str()).collect();
    if runs_right_to_left(texts.iter().flat_map(|text| text.chars())) {
        texts.reverse();
    }
    Cell { text: texts.join(" "), left: parts[0].left, right: parts[parts.len() - 1].right, parts: parts.to_vec() }
}

impl Text {
    fn of(line: Line) -> Option<Self> {
        let cells = line.cells();
        (!cells.is_empty()).then(|| Self { cell: joined(&cells), baseline: line.baseline, size: line.size })
    }
}
