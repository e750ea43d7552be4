//! Puts the cells of rows that follow one another under their columns, so that an empty cell keeps its place.

use crate::lines::{Cell, runs_right_to_left};
use crate::records::{Row, records};
use crate::{Block, Table};

/// No table on a page has more.
const MAX_COLUMNS: usize = 100;
/// A gap is compared with this many lines, which keeps a long table linear.
const MAX_COMPARED: usize = 80;
const MAX_HEADER_ROWS: usize = 3;

/// The cells on one baseline, from left to right.
#[derive(Clone)]
pub(crate) struct Strip {
    pub cells: Vec<Cell>,
    pub baseline: f64,
    pub size: f64,
}

#[derive(Clone)]
struct Column {
    left: f64,
    right: f64,
    /// The rows that have a cell of it.
    rows: Vec<usize>,
}

impl Column {
    fn meets(&self, cell: &Cell) -> bool {
        cell.left < self.right && self.left < cell.right
    }
}

/// From left to right. The fullest and most regular rows come first, so that a cell which spans two columns does not make them one.
fn columns_of(rows: &[&[Cell]]) -> Vec<Column> {
    let mut order: Vec<usize> = (0..rows.len()).filter(|row| rows[*row].len() > 1).collect();
    // A header may have several rows, above the first figure.
    let body = order.iter().take(MAX_HEADER_ROWS + 1).skip(1).find(|row| rows[**row].iter().any(Cell::is_figure));
    let body = body.or(order.get(1)).copied().unwrap_or(0);
    let is_usual = |cell: &&Cell| {
        let is_aligned = |it: &Cell| (it.left - cell.left).abs() < 1.0 || (it.right - cell.right).abs() < 1.0;
        rows.iter().take(MAX_COMPARED).filter(|row| row.iter().any(is_aligned)).nth(2).is_some()
    };
    order.sort_by_cached_key(|row| std::cmp::Reverse((rows[*row].iter().filter(is_usual).count(), rows[*row].len())));
    let mut columns: Vec<Column> = Vec::new();
    for (row, cell) in order.into_iter().flat_map(|row| rows[row].iter().map(move |cell| (row, cell))) {
        let has_room = columns.len() < MAX_COLUMNS;
        let mut met = columns.iter_mut().filter(|column| column.meets(cell));
        match (met.next(), met.next()) {
            (None, _) if has_room => columns.push(Column { left: cell.left, right: cell.right, rows: vec![row] }),
            (Some(column), None) => {
                (column.left, column.right) = (column.left.min(cell.left), column.right.max(cell.right));
                column.rows.push(row);
            }
            _ => {}
        }
    }
    columns.sort_by(|one, other| one.left.total_cmp(&other.left));
    // A short header at the left of its column misses the short amounts at the right of it.
    let is_bare_header = |column: &Column| column.rows.iter().all(|row| *row < body);
    let unnamed = columns.iter().filter(|column| column.rows.iter().all(|row| *row >= body)).count();
    let is_each_named = unnamed <= 1 + columns.iter().filter(|column| is_bare_header(column)).count();
    for header_is_first in [true, false].into_iter().filter(|_| is_each_named) {
        columns.dedup_by(|later, earlier| {
            let (named, other) = if header_is_first { (&*earlier, &*later) } else { (&*later, &*earlier) };
            let is_one = is_bare_header(named)
                && !is_bare_header(other)
                && named.rows.iter().all(|row| !other.rows.contains(row));
            if is_one {
                earlier.right = later.right;
                earlier.rows.append(&mut later.rows);
            }
            is_one
        });
    }
    columns
}

/// The tables in lines that follow one another, and the lines around them.
pub(crate) fn tables_of(strips: &[Strip]) -> Vec<Block> {
    // A title or a sentence over several columns ends a table, and another may follow.
    let is_wide = |one: &Strip, other: &Strip| matches!(&one.cells[..], [cell] if other.cells.iter().filter(|it| it.left < cell.right && cell.left < it.right).count() > 1);
    // So do new names above a column of amounts.
    let is_renamed = |above: &Strip, below: &Strip| {
        let is_under_amount =
            |cell: &&Cell| above.cells.iter().any(|it| it.is_amount() && it.left < cell.right && cell.left < it.right);
        let are_names =
            below.cells.iter().all(|cell| !cell.text.contains(char::is_numeric) && !matches!(&*cell.text, "-" | "–"));
        let is_apart = below.baseline - above.baseline > 1.6 * below.size;
        are_names && is_apart && below.cells.len() > 3 && below.cells.iter().filter(is_under_amount).count() > 0
    };
    // A typewriter draws its rules with dashes.
    let is_rule = |strip: &&Strip| {
        strip.cells.iter().all(|cell| cell.text.len() > 2 && cell.text.chars().all(|c| "-=_ ".contains(c)))
    };
    let (strips, mut blocks): (Vec<Strip>, _) =
        (strips.iter().filter(|strip| !is_rule(strip)).cloned().collect(), Vec::new());
    for run in
        strips.chunk_by(|above, below| !is_wide(above, below) && !is_wide(below, above) && !is_renamed(above, below))
    {
        let first = run.iter().position(|strip| strip.cells.len() > 1).unwrap_or(run.len());
        let last = run.iter().rposition(|strip| strip.cells.len() > 1).map_or(first, |last| last + 1);
        // The last record's description may go on below it.
        let goes_on = |two: &&[Strip]| {
            two[1].cells[0].left > run[first].cells[0].right && two[1].baseline - two[0].baseline < 1.5 * two[0].size
        };
        let end = last + run[last - 1..].windows(2).take_while(goes_on).count();
        let line = |strip: &Strip| {
            let mut texts: Vec<&str> = strip.cells.iter().map(|cell| cell.text.as_str()).collect();
            if runs_right_to_left(texts.iter().flat_map(|text| text.chars())) {
                texts.reverse();
            }
            Block::Text(texts.join(" | "))
        };
        let (first, end) = if end - first > 1 { (first, end) } else { (run.len(), run.len()) };
        blocks.extend(run[..first].iter().map(line));
        blocks.extend((first < end).then(|| Block::of(table(&run[first..end]))));
        blocks.extend(run[end..].iter().map(line));
    }
    blocks
}

/// Parts a cell at each of its wide gaps where the two sides stand in different columns.
fn parted(cell: &Cell, columns: &[Column]) -> Vec<Cell> {
    let place = |part: &Cell| columns.iter().position(|column| column.meets(part));
    let is_same = |one: &Cell, next: &Cell| place(one).zip(place(next)).is_none_or(|(one, next)| one == next);
    let cells: Vec<Cell> = cell.parts.chunk_by(is_same).map(joined).collect();
    if cells.len() > 1 && !runs_right_to_left(cell.text.chars()) { cells } else { vec![cell.clone()] }
}

/// Parts each cell at the gaps that go on through nearly all the lines, with cells beginning or ending beside them.
fn at_channels(strips: &[&Strip]) -> Vec<Vec<Cell>> {
    let size = strips.first().map_or(0.0, |strip| strip.size);
    let pieces = |cell: &Cell| if cell.parts.is_empty() { vec![cell.clone()] } else { cell.parts.clone() };
    let lines: Vec<Vec<Cell>> =
        strips.iter().take(MAX_COMPARED).map(|strip| strip.cells.iter().flat_map(pieces).collect()).collect();
    let count = |test: &dyn Fn(&Cell) -> bool| lines.iter().filter(|line| line.iter().any(test)).count();
    let split = |cell: &Cell| {
        let is_channel = |one: &Cell, next: &Cell| {
            let middle = f64::midpoint(one.right, next.left);
            let is_sign = one.text.chars().all(|c| "$€£¥-–•".contains(c));
            let is_aligned = |it: &Cell| (it.left - next.left).abs() < 1.0 || (it.right - next.right).abs() < 1.0;
            !is_sign
                && next.left - one.right > 0.8 * size
                && 5 * count(&|it| it.left < middle && middle < it.right) <= lines.len()
                && count(&is_aligned) > 2.max(lines.len() / 4)
        };
        let cells: Vec<Cell> = cell.parts.chunk_by(|one, next| !is_channel(one, next)).map(joined).collect();
        if cells.len() > 1 && !runs_right_to_left(cell.text.chars()) { cells } else { vec![cell.clone()] }
    };
    strips.iter().map(|strip| strip.cells.iter().flat_map(split).collect()).collect()
}

fn joined(parts: &[Cell]) -> Cell {
    Cell {
        text: parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" "),
        left: parts[0].left,
        right: parts[parts.len() - 1].right,
        parts: if parts.len() > 1 { parts.to_vec() } else { Vec::new() },
    }
}

/// The columns of some lines, in the order of reading, and each line's cells under them. Also counts the lines
/// whose amounts stand between columns, or share one.
fn placed(strips: &[&Strip]) -> (Vec<Column>, Vec<Row>, usize) {
    let lines = at_channels(strips);
    let rough = columns_of(&lines.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let mut lines: Vec<Vec<Cell>> =
        lines.iter().map(|line| line.iter().flat_map(|cell| parted(cell, &rough)).collect()).collect();
    let mut columns = columns_of(&lines.iter().map(Vec::as_slice).collect::<Vec<_>>());
    if runs_right_to_left(lines.iter().flatten().flat_map(|cell| cell.text.chars())) {
        columns.reverse();
        lines.iter_mut().for_each(|cells| cells.reverse());
    }
    let mut misfits = 0;
    let row = |(strip, cells): (&&Strip, Vec<Cell>)| {
        let mut is_misfit = false;
        let mut row = Row { cells: vec![None; columns.len().max(1)], baseline: strip.baseline, size: strip.size };
        for cell in &cells {
            let distance = |at: &usize| (columns[*at].left - cell.right).max(cell.left - columns[*at].right);
            let mut met = (0..columns.len()).filter(|at| columns[*at].meets(cell));
            let nearest = || (0..columns.len()).min_by(|one, other| distance(one).total_cmp(&distance(other)));
            is_misfit |= cell.is_amount() && met.clone().filter(|at| row.cells[*at].is_none()).count() != 1;
            let place = met.clone().find(|at| row.cells[*at].is_none()).or(met.next()).or_else(nearest);
            row.put(place.unwrap_or(0), cell);
        }
        misfits += usize::from(is_misfit);
        row
    };
    let rows = strips.iter().zip(lines).map(row).collect();
    (columns, rows, misfits)
}

/// Whether each record takes two lines with names of their own, as a header of two such lines shows.
fn has_double_records(strips: &[Strip]) -> bool {
    let is_under = |cell: &Cell, strip: &Strip| {
        let is_near = |one: f64, other: f64| (one - other).abs() < 1.5 * strip.size;
        strip.cells.iter().any(|head| is_near(head.left, cell.left) || is_near(head.right, cell.right))
    };
    let fits = |strip: &Strip, head: &Strip| strip.cells.iter().filter(|cell| is_under(cell, head)).count();
    let [upper, lower, body @ ..] = strips else { return false };
    let is_names = |strip: &Strip| strip.cells.len() > 1 && !strip.cells.iter().any(Cell::is_figure);
    let is_record =
        |two: &[Strip]| fits(&two[0], upper) > fits(&two[0], lower) && fits(&two[1], lower) > fits(&two[1], upper);
    let records = body.chunks_exact(2).filter(|two| is_record(two)).count();
    is_names(upper) && is_names(lower) && body.len() % 2 == 0 && records > 0 && 4 * records >= 3 * (body.len() / 2)
}

fn table(strips: &[Strip]) -> Table {
    let edges = |columns: &[Column]| columns.iter().map(|column| (column.left, column.right)).collect::<Vec<_>>();
    if !has_double_records(strips) {
        let (columns, rows, misfits) = placed(&Vec::from_iter(strips));
        let is_guess = misfits > 1 && 10 * misfits >= rows.len();
        return Table { rows: records(rows), columns: edges(&columns), is_guess };
    }
    let [(upper, firsts, _), (lower, seconds, _)] =
        [0, 1].map(|line| placed(&Vec::from_iter(strips[line..].iter().step_by(2))));
    let record = |(first, second): (Row, Row)| {
        first.cells.into_iter().chain(second.cells).map(|cell| cell.map(|it| it.text).unwrap_or_default()).collect()
    };
    Table {
        rows: firsts.into_iter().zip(seconds).map(record).collect(),
        columns: [edges(&upper), edges(&lower)].concat(),
        is_guess: false,
    }
}
