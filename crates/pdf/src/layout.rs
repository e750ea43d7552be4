//! From lines to paragraphs and rows, by where they stand.

use std::collections::BTreeMap;

use hayro_interpret::kurbo::{Affine, Vec2};

use crate::columns::rows_of;
use crate::lines::{Cell, Letter, Line, SAME_LINE, as_drawn, find_vertical, is_unspaced};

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
        matches!((&self.cells[..], &next.cells[..]), ([_], [cell]) if !cell.text.starts_with(['•', '◦', '–']))
            && (SAME_LINE..MAX_LEADING).contains(&((below.baseline - this.baseline) / this.size))
            && (below.size / this.size - 1.0).abs() < 0.15
            && self.length() > MIN_WRAPPED
            && below.left < this.right
            && this.left < below.right
            && (below.right - this.left) / this.size < self.length() + LONG_WORD
    }
}

/// The paragraphs and rows of a page. Text that runs another way than most, such as a label up a margin, comes last.
pub(crate) fn paragraphs(mut letters: Vec<Letter>) -> Vec<String> {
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
    let upright = |letters: Vec<Letter>| {
        let turn = Affine::rotate(-letters.iter().fold(Vec2::ZERO, |sum, it| sum + it.direction).atan2());
        as_drawn(letters.into_iter().map(|letter| Letter { at: turn * letter.at, ..letter }))
    };
    groups.into_iter().map(upright).flat_map(texts_of).collect()
}

fn texts_of(lines: Vec<Line>) -> Vec<String> {
    let mut lines: Vec<Placed> = lines.into_iter().enumerate().map(Placed::new).collect();
    lines.retain(|line| !line.cells.is_empty());
    for below in 1..lines.len() {
        if lines[below - 1].wraps_into(&lines[below]) {
            (lines[below - 1].wraps, lines[below].wraps) = (true, true);
        }
    }
    lines.sort_by(|one, other| one.line.baseline.total_cmp(&other.line.baseline));
    let gutters = gutters_of(&lines);
    let mut rows = joined_by_baseline(lines, &gutters);
    rows.sort_by_key(|row| row.order);
    let mut blocks: Vec<&[Placed]> = rows.chunk_by(Placed::wraps_into).collect();
    // Columns of prose are drawn in the order of reading, which their places alone do not tell.
    if gutters.is_empty() {
        blocks.sort_by(|one, other| one[0].line.baseline.total_cmp(&other[0].line.baseline));
    }
    let is_next_row = |above: &&[Placed], below: &&[Placed]| match (above, below) {
        ([above], [below]) => {
            (0.0..MAX_ROW_GAP).contains(&((below.line.baseline - above.line.baseline) / above.line.size))
        }
        _ => false,
    };
    let texts = |run: &[&[Placed]]| match run {
        [paragraph @ [_, _, ..]] => vec![paragraph.iter().map(|it| &*it.cells[0].text).fold(String::new(), continued)],
        _ => rows_of(&run.iter().map(|block| &block[0].cells[..]).collect::<Vec<_>>()),
    };
    blocks.chunk_by(is_next_row).flat_map(texts).collect()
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
            row.shares_baseline(&line) && !is_parted && (is_near || may_join)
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

fn continued(mut paragraph: String, line: &str) -> String {
    let stem = paragraph.strip_suffix(['-', '\u{2010}', '\u{ad}']).filter(|stem| stem.ends_with(char::is_alphabetic));
    let word = [paragraph.rsplit(' ').next(), line.split(' ').next()].map(Option::unwrap_or_default).concat();
    // No typesetter breaks an address, or a word that has another hyphen, anywhere but at a hyphen of its own.
    let is_own = word.contains(['@', '/']) || word.matches('-').count() > 1;
    match stem.map(str::len) {
        Some(length) if line.starts_with(char::is_lowercase) && !is_own => paragraph.truncate(length),
        None if !(paragraph.is_empty() || (paragraph.ends_with(is_unspaced) && line.starts_with(is_unspaced))) => {
            paragraph.push(' ');
        }
        _ => {}
    }
    paragraph + line
}
