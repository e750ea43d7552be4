//! Gives each cell of a table its column: <https://html.spec.whatwg.org/multipage/tables.html#forming-a-table>

use std::collections::BTreeMap;

use super::number::is_amount;
use super::{Cell, MAX_CELLS, MAX_TABLE_BYTES, TooLarge};
use crate::Node;

/// Cells by their column.
pub(super) type Line = BTreeMap<usize, Cell>;

/// HTML's own limit on a span. It also bounds what a page can make of `aria-colindex`.
pub(super) const MAX_COLUMNS: usize = 1000;

/// Counts what a table holds before it is copied, since spans multiply it.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Size {
    cells: usize,
    bytes: usize,
}

impl Size {
    pub fn add(&mut self, cell: &Cell, copies: usize) -> Result<(), TooLarge> {
        let bytes = cell.text.len() + cell.link.as_ref().map_or(0, String::len);
        self.cells = self.cells.saturating_add(copies);
        self.bytes = self.bytes.saturating_add(bytes.saturating_mul(copies));
        if self.cells > MAX_CELLS || self.bytes > MAX_TABLE_BYTES { Err(TooLarge) } else { Ok(()) }
    }
}

/// The first `headers` rows are the head.
///
/// A label that spans rows stands in each. An amount does not, nor a cell of the body that spans columns, or a sum would
/// count it twice.
pub(super) fn lay_out(rows: &[&Node], headers: usize) -> Result<Vec<Line>, TooLarge> {
    let (mut lines, mut size) = (vec![Line::new(); rows.len()], Size::default());
    // The first row in which each column is free again, and the first past the group that spans end with.
    let (mut free_at, mut group_end) = (vec![0; MAX_COLUMNS + 1], 0);
    for (at, row) in rows.iter().enumerate() {
        if at == group_end {
            let opens = |next: &usize| rows[*next].details().position.opens_group;
            group_end = (at + 1..rows.len()).find(opens).unwrap_or(rows.len());
        }
        let (is_header, mut column) = (at < headers, 0);
        for node in row.children.iter().filter(|node| node.role != "more") {
            let position = node.details().position;
            while column < MAX_COLUMNS && free_at[column] > at {
                column += 1;
            }
            column = (position.index as usize).checked_sub(1).unwrap_or(column);
            if column >= MAX_COLUMNS {
                return Err(TooLarge);
            }
            let cell = if is_header { Cell::of_header(node) } else { Cell::of(node) };
            let right = column.saturating_add(position.across.max(1) as usize).min(MAX_COLUMNS);
            let bottom = at.saturating_add(position.down.max(1) as usize).min(group_end);
            if bottom > at + 1 {
                free_at[column..right].fill(bottom);
            }
            let repeats = bottom > at + 1 && (column == 0 || node.role == "rowheader" || !is_amount(&cell.text));
            let down = at..if is_header {
                bottom.min(headers)
            } else if repeats {
                bottom
            } else {
                at + 1
            };
            let across = column..if is_header { right } else { column + 1 };
            size.add(&cell, down.len() * across.len())?;
            for line in &mut lines[down] {
                line.extend(across.clone().map(|each| (each, cell.clone())));
            }
            column = right;
        }
    }
    Ok(lines)
}
