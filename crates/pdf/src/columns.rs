//! Puts the cells of rows that follow one another under their columns, so that an empty cell keeps its place.

use crate::lines::{Cell, runs_right_to_left};

/// No table on a page has more.
const MAX_COLUMNS: usize = 100;
const MAX_HEADER_ROWS: usize = 3;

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

/// From left to right. The fullest rows come first, so that a cell which spans two columns does not make them one.
fn columns_of(rows: &[&[Cell]]) -> Vec<Column> {
    let mut order: Vec<usize> = (0..rows.len()).filter(|row| rows[*row].len() > 1).collect();
    // A header may have several rows, above the first figure.
    let body = order.iter().take(MAX_HEADER_ROWS + 1).skip(1).find(|row| rows[**row].iter().any(Cell::is_figure));
    let body = body.or(order.get(1)).copied().unwrap_or(0);
    order.sort_by_key(|row| std::cmp::Reverse(rows[*row].len()));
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
    for header_is_first in [true, false] {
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

/// Each row as a line, with ` | ` between its columns.
pub(crate) fn rows_of(rows: &[&[Cell]]) -> Vec<String> {
    // A title or a sentence over several columns ends a table, and another may follow.
    let is_wide = |row: &[Cell], other: &[Cell]| matches!(row, [cell] if other.iter().filter(|it| it.left < cell.right && cell.left < it.right).count() > 1);
    rows.chunk_by(|above, below| !is_wide(above, below) && !is_wide(below, above)).flat_map(table).collect()
}

/// Parts a cell at each of its wide gaps where the two sides stand in different columns.
fn parted(cell: &Cell, columns: &[Column]) -> Vec<Cell> {
    let place = |part: &Cell| columns.iter().position(|column| column.meets(part));
    let is_same = |one: &Cell, next: &Cell| place(one).zip(place(next)).is_none_or(|(one, next)| one == next);
    let joined = |parts: &[Cell]| Cell {
        text: parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" "),
        left: parts[0].left,
        right: parts[parts.len() - 1].right,
        parts: Vec::new(),
    };
    let cells: Vec<Cell> = cell.parts.chunk_by(is_same).map(joined).collect();
    if cells.len() > 1 && !runs_right_to_left(cell.text.chars()) { cells } else { vec![cell.clone()] }
}

fn table(rows: &[&[Cell]]) -> Vec<String> {
    let rough = columns_of(rows);
    let rows: Vec<Vec<Cell>> =
        rows.iter().map(|row| row.iter().flat_map(|cell| parted(cell, &rough)).collect()).collect();
    let rows: &[&[Cell]] = &rows.iter().map(Vec::as_slice).collect::<Vec<_>>();
    let (mut columns, first) = (columns_of(rows), rows.iter().position(|row| row.len() > 1));
    let last = rows.iter().rposition(|row| row.len() > 1);
    let is_mirrored = runs_right_to_left(rows.iter().copied().flatten().flat_map(|cell| cell.text.chars()));
    if is_mirrored {
        columns.reverse();
    }
    let line = |(index, row): (usize, &&[Cell])| {
        let (mut cells, mut texts): (Vec<&Cell>, Vec<&str>) = (row.iter().collect(), Vec::new());
        if is_mirrored {
            cells.reverse();
        }
        for cell in cells {
            let place = columns
                .iter()
                .position(|column| column.meets(cell))
                .filter(|_| Some(index) >= first && (row.len() > 1 || Some(index) < last));
            texts.resize(texts.len().max(place.unwrap_or(0)), "");
            texts.push(&cell.text);
        }
        texts.join(" | ").replace("  ", " ").trim().to_owned()
    };
    rows.iter().enumerate().map(line).collect()
}
