//! A table from a file, in which nothing marks the header.

use serde::{Deserialize, Serialize};

use super::Cell;
use super::number::is_amount;

/// A title and the facts of an export take no more rows than this.
const MAX_ROWS_ABOVE: usize = 30;
const SAMPLED_ROWS: usize = 200;

/// Rows of cells as a file has them: a sheet, a CSV file, a list in JSON or a table of a PDF.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// What tells it from the file's others.
    pub name: String,
    /// They may differ in length.
    pub rows: Vec<Vec<Cell>>,
    /// Whether the first row is known to name the columns.
    pub starts_with_header: bool,
    /// Whether a spreadsheet would not show it.
    pub is_hidden: bool,
}

fn filled(row: &[Cell]) -> usize {
    row.iter().filter(|cell| !cell.text.is_empty()).count()
}

/// A year or a day may name a column, but an amount does not.
fn is_data(cell: &Cell) -> bool {
    let is_year = cell.text.len() == 4 && cell.text.parse::<u16>().is_ok_and(|year| (1800..2200).contains(&year));
    !is_year && is_amount(&cell.text)
}

impl Grid {
    /// How many of its cells hold text.
    pub fn size(&self) -> usize {
        self.rows.iter().map(|row| filled(row)).sum()
    }

    /// Whether a row only gives the units of the amounts below it, as in `- | $ | (kg)`.
    pub(super) fn are_units(&self, at: usize) -> bool {
        let Some([row, next]) = self.rows.get(at..at + 2) else { return false };
        let is_unit = |cell: &Cell| cell.text.chars().count() <= 8 && !cell.text.contains(|c: char| c.is_ascii_digit());
        let is_blank = |cell: &Cell| matches!(&*cell.text, "" | "-" | "–");
        let is_over_amount =
            |(cell, below): (&Cell, &Cell)| is_blank(cell) || (is_unit(cell) && is_amount(&below.text));
        row.len() > 1
            && !row.iter().all(is_blank)
            && row.len() <= next.len()
            && row.iter().zip(next).all(is_over_amount)
    }

    /// The rows that name the columns. Those before them are titles, and those after them data.
    pub(super) fn header_rows(&self) -> std::ops::Range<usize> {
        let rows = &self.rows[..self.rows.len().min(SAMPLED_ROWS)];
        if self.starts_with_header || rows.len() < 2 {
            return 0..rows.len().min(1);
        }
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let has = |row: &[Cell], column: usize| row.get(column).is_some_and(|cell| !cell.text.is_empty());
        let counts = (0..width).map(|column| rows.iter().filter(|row| has(row, column)).count());
        let used: Vec<usize> =
            counts.enumerate().filter(|(_, count)| 3 * count > rows.len().min(12)).map(|it| it.0).collect();
        let lacks = |row: &[Cell]| used.iter().skip(1).filter(|column| !has(row, **column)).count();
        let starts = || rows.iter().enumerate().take(MAX_ROWS_ABOVE);
        // A column of running numbers or of ticks may have no name.
        let is_wide = |row: &[Cell]| {
            4 * lacks(row) <= used.len().saturating_sub(1) && filled(row) >= used.len().min(2).min(width)
        };
        let is_names = |row: &[Cell]| filled(row) > 0 && !row.iter().any(is_data);
        // `Exported: | 2031-02-03` is as wide as a table of two columns.
        let is_fact = |row: &[Cell]| {
            filled(row) <= 2 && row.first().is_some_and(|cell| cell.text.ends_with(':') || cell.text.starts_with("# "))
        };
        let first = starts()
            .position(|(_, row)| (is_wide(row) || (lacks(row) == 0 && filled(row) > 0)) && !is_fact(row))
            .unwrap_or(0);
        // Columns may be named by numbers, such as sizes, but then not from the first on and not with fractions.
        let is_numbered = |row: &[Cell]| {
            let numbers: Option<Vec<u32>> =
                row.iter().skip(1).filter(|it| !it.text.is_empty()).map(|it| it.text.parse().ok()).collect();
            !is_data(&row[0])
                && numbers.is_some_and(|all| all.len() > 2 && all.windows(2).all(|two| two[1] == two[0] + 1))
        };
        if !is_names(&rows[first]) && (rows[first].is_empty() || !is_numbered(&rows[first])) {
            // The header may be the narrower row just above.
            let is_above =
                first > 0 && is_names(&rows[first - 1]) && 2 * filled(&rows[first - 1]) >= filled(&rows[first]).max(3);
            return if is_above { first - 1..first } else { first..first };
        }
        // Groups of columns are named in a row of their own, above names that repeat or are missing.
        let needs_group = |row: &[Cell]| {
            let mut names: Vec<&str> =
                used.iter().map(|column| row.get(*column).map_or("", |cell| &cell.text)).collect();
            names.sort_unstable();
            names.first() == Some(&"") || names.windows(2).any(|two| two[0] == two[1])
        };
        let is_group_row = |row: &[Cell]| is_names(row) && filled(row) > usize::from(has(row, 0));
        let is_under = |row: &Vec<Cell>| {
            is_names(row) && !row.iter().any(|cell| cell.text.contains(char::is_numeric) && cell.text.len() > 4)
        };
        let has_amounts_below = rows.get(first + 2).is_some_and(|row| row.iter().any(is_data));
        if first > 0 && is_group_row(&rows[first - 1]) && !is_fact(&rows[first - 1]) && needs_group(&rows[first]) {
            first - 1..first + 1
        } else if rows.get(first + 1).is_some_and(|next| {
            has(next, 0) && rows[first].first().is_some_and(|it| it.text == next[0].text) && is_names(next)
        }) {
            // A name that spans both rows of the header stands in each.
            first..first + 2
        } else if lacks(&rows[first]) > 0 && rows.get(first + 1).is_some_and(is_under) && has_amounts_below {
            first..first + 2
        } else {
            first..first + 1
        }
    }
}
