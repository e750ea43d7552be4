//! Takes out of a page what its lines set apart: ruled tables, and panels that stand side by side.

use hayro_interpret::kurbo::{Affine, Rect, Vec2};

use crate::Block;
use crate::lattice::Lattice;
use crate::layout::{Region, blocks_of, upright};
use crate::lines::{Cell, Letter, by_baseline};
use crate::rules::{Rule, Rules};
use crate::sight::middle_of;

/// A line that parts two panels is at least this long, in points.
const MIN_DIVIDER: f64 = 120.0;
const MAX_DIVIDERS: usize = 16;
const SEVERAL: usize = 3;

/// The paragraphs and tables of a page.
pub(crate) fn blocks(mut letters: Vec<Letter>, rules: &Rules) -> Vec<Block> {
    let quarter = |letter: &Letter| (letter.direction.atan2().to_degrees() / 90.0).round().rem_euclid(4.0) as usize;
    let commonest = (0..4).rev().max_by_key(|way| letters.iter().filter(|it| quarter(it) == *way).count()).unwrap_or(0);
    let turn = Affine::rotate(-(commonest as f64) * std::f64::consts::FRAC_PI_2);
    for letter in letters.iter_mut().filter(|_| commonest > 0) {
        (letter.at, letter.direction) = (
            turn * letter.at,
            Vec2::from_angle(letter.direction.atan2() - commonest as f64 * std::f64::consts::FRAC_PI_2),
        );
    }
    let mut regions = Vec::new();
    for with_shades in [false, true] {
        let mut lattices: Vec<Lattice> = rules.frames(turn, with_shades).into_iter().filter_map(Lattice::new).collect();
        // A table inside a box comes before that box.
        lattices.sort_by(|one, other| one.area().area().total_cmp(&other.area().area()));
        for lattice in lattices {
            take(&mut letters, lattice.area(), &mut regions, |inside| Some(vec![Block::of(lattice.table(inside)?)]));
        }
    }
    let mut dividers: Vec<Rule> = rules.frames(turn, false).into_iter().flat_map(|frame| frame.upright).collect();
    dividers.retain(|rule| rule.to - rule.from > MIN_DIVIDER);
    dividers.sort_by(|one, other| other.at.total_cmp(&one.at));
    let mut panels = Vec::new();
    for Rule { at, from, to } in dividers.into_iter().take(MAX_DIVIDERS) {
        let left: Vec<Letter> =
            letters.iter().filter(|it| Rect::new(f64::MIN, from, at, to).contains(middle_of(it))).cloned().collect();
        take(&mut letters, Rect::new(at, from, f64::MAX, to), &mut panels, |right| {
            are_apart(left, right.to_vec()).then(|| blocks_of(right.to_vec(), Vec::new()))
        });
    }
    // A panel follows all that stands to its left.
    regions.extend(
        panels.into_iter().rev().map(|panel| Region { area: Rect { y0: panel.area.y1, ..panel.area }, ..panel }),
    );
    blocks_of(letters, regions)
}

/// Makes a region of the letters in an area, if `read` can, and no other region lies there.
fn take(
    letters: &mut Vec<Letter>,
    area: Rect,
    regions: &mut Vec<Region>,
    read: impl FnOnce(&[Letter]) -> Option<Vec<Block>>,
) {
    let is_inside = |letter: &Letter| area.contains(middle_of(letter));
    if area.x1 < f64::MAX && regions.iter().any(|inner| area.inflate(1.0, 1.0).contains_rect(inner.area)) {
        return;
    }
    let inside: Vec<Letter> = letters.iter().filter(|it| is_inside(it)).cloned().collect();
    if let Some(first) = inside.first()
        && let Some(blocks) = read(&inside)
    {
        letters.retain(|letter| !is_inside(letter));
        regions.push(Region { area, order: first.order, blocks });
    }
}

/// Whether each side has figures of its own. The two sides of a table have theirs on the same lines.
fn are_apart(left: Vec<Letter>, right: Vec<Letter>) -> bool {
    let lines = |letters| {
        let lines = upright(letters).next().map(by_baseline).unwrap_or_default();
        lines.into_iter().map(|line| (line.baseline, line.size, line.cells())).collect::<Vec<_>>()
    };
    let (left, right) = (lines(left), lines(right));
    let is_record =
        |cells: &[Cell]| cells.first().is_some_and(|it| !it.is_figure()) && cells.iter().any(Cell::is_amount);
    let is_alone = |(baseline, size, _): &&(f64, f64, Vec<Cell>)| {
        let next = left.partition_point(|(other, ..)| *other < baseline - size / 4.0);
        left.get(next).is_none_or(|(other, ..)| *other > baseline + size / 4.0)
    };
    let figures = || right.iter().filter(|(.., cells)| cells.iter().any(Cell::is_amount));
    let is_unpaired = |(baseline, size, _): &&(f64, f64, Vec<Cell>)| {
        let level = left.iter().find(|(other, ..)| (other - baseline).abs() < size / 4.0);
        level.is_none_or(|(.., cells)| !cells.iter().any(Cell::is_figure))
    };
    let has_names = right.iter().filter(|(.., cells)| is_record(cells)).count() >= SEVERAL;
    let strays = if has_names { figures().filter(is_unpaired).count() } else { figures().filter(is_alone).count() };
    // Two lists side by side each have headings of their own.
    let has_headings = |lines: &[(f64, f64, Vec<Cell>)]| {
        lines.iter().filter(|(.., cells)| matches!(&cells[..], [cell] if !cell.is_figure())).count() >= 2 * SEVERAL
    };
    let are_lists = has_names && has_headings(&left) && has_headings(&right);
    left.iter().filter(|(.., cells)| is_record(cells)).count() >= SEVERAL
        && (are_lists || (strays > 0 && strays * if has_names { 8 } else { 3 } >= figures().count()))
}
