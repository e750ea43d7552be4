//! From lines to paragraphs and rows, by where they stand.

use std::collections::BTreeMap;

use hayro_interpret::kurbo::{Affine, Rect, Vec2};

use crate::Block;
use crate::columns::{Strip, tables_of};
use crate::lines::{Cell, Letter, Line, SAME_LINE, as_drawn, continued, find_vertical};

// Distances, in ems.
const MAX_LEADING: f64 = 1.6;
/// A line that wraps is at least this long, and is shorter than the next by no more than a long word.
const MIN_WRAPPED: f64 = 16.0;
const LONG_WORD: f64 = 6.0;
/// A column of prose is at least this wide.
const MIN_PROSE: f64 = 10.0;
/// Past this much white, a row begins another table.
const MAX_ROW_GAP: f64 = 4.5;
/// This many lines of prose beside others make two columns.
const MIN_LINES_BESIDE: usize = 3;
/// A line is compared with this many of its neighbours, which keeps a crowded page linear.
const NEIGHBOURS: usize = 64;

/// A line with its cells, and its place in the order of drawing.
struct Placed {
    line: Line,
    cells: Vec<Cell>,
    order: usize,
    /// Whether it is a part of a paragraph that wraps.
    wraps: bool,
}

impl Placed {
    fn new((order, line): (usize, Line)) -> Self {
        Self { cells: line.cells(), line, order, wraps: false }
    }

    fn length(&self) -> f64 {
        (self.line.right - self.line.left) / self.line.size
    }

    fn is_prose(&self) -> bool {
        self.cells.len() == 1 && self.length() > MIN_PROSE
    }

    fn is_figures(&self) -> bool {
        self.cells.iter().all(Cell::is_figure)
    }

    fn shares_baseline(&self, other: &Self) -> bool {
        let (small, large) = (self.line.size.min(other.line.size), self.line.size.max(other.line.size));
        (self.line.baseline - other.line.baseline).abs() < SAME_LINE * large.min(1.5 * small) * 0.8
    }

    fn wraps_into(&self, next: &Self) -> bool {
        let (this, below) = (&self.line, &next.line);
        matches!((&self.cells[..], &next.cells[..]), ([_], [cell]) if !cell.text.starts_with(['•', '◦', '–', '☐', '☒']) && !cell.text.starts_with("[ ]") && !cell.text.starts_with("[x]"))
            && (SAME_LINE..MAX_LEADING).contains(&((below.baseline - this.baseline) / this.size))
            && (below.size / this.size - 1.0).abs() < 0.15
            && self.length() > MIN_WRAPPED
            && below.left < this.right
            && this.left < below.right
            && (below.right - this.left) / this.size < self.length() + LONG_WORD
    }
}

/// A part of a page that was read by itself.
pub(crate) struct Region {
    pub area: Rect,
    /// That of its first letter.
    pub order: usize,
    pub blocks: Vec<Block>,
}

/// Text that runs another way than most, such as a label up a margin, comes last.
pub(crate) fn blocks_of(letters: Vec<Letter>, mut regions: Vec<Region>) -> Vec<Block> {
    let mut blocks: Vec<Block> =
        upright(letters).flat_map(|lines| in_order(lines, std::mem::take(&mut regions))).collect();
    blocks.extend(in_order(Vec::new(), regions));
    blocks
}

/// The lines that run each way, turned so that they run to the right. The commonest way comes first.
pub(crate) fn upright(mut letters: Vec<Letter>) -> impl Iterator<Item = Vec<Line>> {
    find_vertical(&mut letters);
    let mut by_angle = BTreeMap::<i32, Vec<Letter>>::new();
    for letter in letters {
        // A scan's recognised lines lean by a few degrees.
        by_angle
            .entry((letter.direction.atan2().to_degrees() / 15.0).round().rem_euclid(24.0) as i32)
            .or_default()
            .push(letter);
    }
    let mut groups: Vec<_> = by_angle.into_values().collect();
    groups.sort_by_key(|letters| std::cmp::Reverse(letters.len()));
    let turned = |letters: Vec<Letter>| {
        let turn = Affine::rotate(-letters.iter().fold(Vec2::ZERO, |sum, it| sum + it.direction).atan2());
        as_drawn(letters.into_iter().map(|letter| Letter { at: turn * letter.at, ..letter }))
    };
    groups.into_iter().map(turned)
}

fn in_order(lines: Vec<Line>, mut regions: Vec<Region>) -> Vec<Block> {
    let mut lines: Vec<Placed> = lines.into_iter().map(|line| Placed::new((line.letters[0].order, line))).collect();
    lines.retain(|line| !line.cells.is_empty());
    for below in 1..lines.len() {
        if lines[below - 1].wraps_into(&lines[below]) {
            (lines[below - 1].wraps, lines[below].wraps) = (true, true);
        }
    }
    lines.sort_by(|one, other| one.line.baseline.total_cmp(&other.line.baseline));
    let gutters = [gutters_of(&lines), margins_of(&lines)].concat();
    // A line beside an amount and another cell is of a table, though it wraps.
    for level in lines.chunk_by_mut(Placed::shares_baseline) {
        let cells = || level.iter().flat_map(|line| &line.cells);
        if cells().count() > 2 && cells().any(Cell::is_amount) {
            level.iter_mut().for_each(|line| line.wraps = false);
        }
    }
    let mut rows = joined_by_baseline(lines, &gutters);
    rows.sort_by_key(|row| row.order);
    let mut blocks: Vec<&[Placed]> = rows.chunk_by(Placed::wraps_into).collect();
    // Columns of prose are drawn in the order of reading, which their places alone do not tell.
    if gutters.is_empty() {
        blocks.sort_by(|one, other| one[0].line.baseline.total_cmp(&other[0].line.baseline));
    }
    let blocks = with_cells_unwrapped(blocks);
    let is_next_row = |above: &&[Placed], below: &&[Placed]| match (above, below) {
        ([above], [below]) => {
            (0.0..MAX_ROW_GAP).contains(&((below.line.baseline - above.line.baseline) / above.line.size))
                && !regions.iter().any(|it| (above.line.baseline..below.line.baseline).contains(&it.area.center().y))
        }
        _ => false,
    };
    let runs: Vec<&[&[Placed]]> = blocks.chunk_by(is_next_row).collect();
    let place = |order: usize, top: f64| if gutters.is_empty() { top } else { order as f64 };
    regions.sort_by(|one, other| place(one.order, one.area.y0).total_cmp(&place(other.order, other.area.y0)));
    let mut regions = regions.into_iter().peekable();
    let mut all = Vec::new();
    for run in runs {
        let here = place(run[0][0].order, run[0][0].line.baseline);
        while let Some(region) = regions.next_if(|it| place(it.order, it.area.y0) < here) {
            all.extend(region.blocks);
        }
        match run {
            [lines @ [_, _, ..]] => all.push(Block::Text(paragraph(lines))),
            _ => {
                let line = |block: &&[Placed]| Strip {
                    cells: block[0].cells.clone(),
                    baseline: block[0].line.baseline,
                    size: block[0].line.size,
                };
                all.extend(tables_of(&run.iter().map(line).collect::<Vec<_>>()));
            }
        }
    }
    all.extend(regions.flat_map(|region| region.blocks));
    all
}

/// Takes apart again each paragraph that is only the rest of a cell in the row above it.
fn with_cells_unwrapped(blocks: Vec<&[Placed]>) -> Vec<&[Placed]> {
    let (mut all, mut row): (Vec<&[Placed]>, Option<&Placed>) = (Vec::new(), None);
    for block in blocks {
        let (first, last) = (&block[0].line, all.last().and_then(|lines| lines.last()));
        let follows =
            last.is_some_and(|last| (0.0..MAX_LEADING).contains(&((first.baseline - last.line.baseline) / first.size)));
        let is_rest_of = |row: &Placed| {
            let under = |line: &Placed| {
                row.cells.iter().filter(|it| it.left < line.line.right && line.line.left < it.right).count()
            };
            row.cells.iter().any(Cell::is_figure) && block.iter().all(|line| under(line) == 1)
        };
        if block[0].cells.len() > 1 {
            row = Some(&block[0]);
        } else if !(follows && row.is_some_and(is_rest_of)) {
            row = None;
        }
        all.extend(block.chunks(if row.is_some() { 1 } else { block.len() }));
    }
    all
}

/// Where two columns of prose meet. The lines are sorted from the top.
fn gutters_of(lines: &[Placed]) -> Vec<f64> {
    let prose: Vec<&Placed> = lines.iter().filter(|line| line.is_prose() && !line.is_figures()).collect();
    let mut counts = BTreeMap::<i64, (usize, f64)>::new();
    for (index, one) in prose.iter().enumerate() {
        let is_beside = |other: &&&Placed| other.line.baseline - one.line.baseline < one.line.size;
        for other in prose[index + 1..].iter().take(NEIGHBOURS).take_while(is_beside) {
            let (left, right) = if one.line.left < other.line.left { (one, other) } else { (other, one) };
            if left.line.right < right.line.left {
                let count = counts.entry((right.line.left / 8.0).round() as i64).or_insert((0, right.line.left));
                *count = (count.0 + 1, count.1.min(right.line.left));
            }
        }
    }
    counts
        .into_values()
        .filter(|(count, _)| *count >= MIN_LINES_BESIDE)
        .map(|(_, left)| left - 1.0)
        .take(NEIGHBOURS)
        .collect()
}

/// Where notes in a margin meet the text. Unlike the labels of a list, most of them begin on no line of it.
fn margins_of(lines: &[Placed]) -> Vec<f64> {
    let body = || lines.iter().filter(|it| it.wraps && it.length() > 2.0 * MIN_PROSE).map(|it| &it.line);
    let (left, right) = body().fold((f64::MAX, f64::MIN), |(left, right), it| (left.min(it.left), right.max(it.right)));
    let has_notes = |is_outside: &dyn Fn(&Line) -> bool| {
        let is_level = |at: usize| {
            let is_beside =
                |it: &Placed| !is_outside(&it.line) && (it.line.baseline - lines[at].line.baseline).abs() < 0.5;
            lines[at.saturating_sub(2)..lines.len().min(at + 3)].iter().any(is_beside)
        };
        let notes: Vec<usize> = (0..lines.len()).filter(|at| is_outside(&lines[*at].line)).collect();
        notes.len() > MIN_LINES_BESIDE && 2 * notes.iter().filter(|at| is_level(**at)).count() < notes.len()
    };
    let sides =
        [(has_notes(&|line| line.right < left), left - 1.0), (has_notes(&|line| line.left > right), right + 1.0)];
    sides.into_iter().filter_map(|(holds, at)| (holds && 3 * body().count() > lines.len()).then_some(at)).collect()
}

/// Makes one row of the lines on a baseline, whenever each was drawn. The lines are sorted from the top.
fn joined_by_baseline(lines: Vec<Placed>, gutters: &[f64]) -> Vec<Placed> {
    let mut rows: Vec<(Placed, bool)> = Vec::new();
    for line in lines {
        let belongs = |(row, _): &&mut (Placed, bool)| {
            let (left, right) = (row.line.right.min(line.line.right), row.line.left.max(line.line.left));
            let is_near = right - left < line.line.size;
            let is_parted = gutters.iter().any(|gutter| (left..right).contains(gutter));
            // A paragraph is not broken up for a note beside it, but a long description has its amount.
            let may_join = (!row.wraps || line.is_figures()) && (!line.wraps || row.is_figures());
            let rightmost = if row.line.left > line.line.left { row } else { &line };
            let is_alike = row.line.size.max(line.line.size) < 1.4 * row.line.size.min(line.line.size);
            row.shares_baseline(&line)
                && !is_parted
                && ((is_near && is_alike) || may_join && (is_alike || is_near || rightmost.is_figures()))
        };
        match rows.iter_mut().rev().take(NEIGHBOURS).find(belongs) {
            Some((row, is_joined)) => {
                (row.order, row.wraps, *is_joined) = (row.order.min(line.order), row.wraps || line.wraps, true);
                row.line.take(line.line);
            }
            None => rows.push((line, false)),
        }
    }
    let read = |(row, is_joined): (Placed, bool)| if is_joined { Placed::new((row.order, row.line)) } else { row };
    rows.into_iter().map(read).collect()
}

/// Only text that is set flush on both sides is broken inside words. Elsewhere a hyphen is the word's own.
fn paragraph(lines: &[Placed]) -> String {
    let (full, first) = (&lines[..lines.len() - 1], &lines[0].line);
    let is_flush = full.len() > 1 && full.iter().all(|it| (it.line.right - first.right).abs() < 0.2 * first.size);
    let join = |mut text: String, line: &Placed| {
        let line = line.cells[0].text.as_str();
        let stem = text.strip_suffix(['-', '\u{2010}']).filter(|stem| stem.ends_with(char::is_alphabetic));
        let word = [text.rsplit(' ').next(), line.split(' ').next()].map(Option::unwrap_or_default).concat();
        // No typesetter breaks an address, or a word that has another hyphen, anywhere but at a hyphen of its own.
        let is_own =
            word.contains(['@', '/']) || word.matches('-').count() > 1 || !line.starts_with(char::is_lowercase);
        match stem.map(str::len).filter(|_| is_flush && !is_own) {
            Some(length) => {
                text.truncate(length);
                text + line
            }
            None => continued(text, line),
        }
    };
    lines.iter().fold(String::new(), join)
}
