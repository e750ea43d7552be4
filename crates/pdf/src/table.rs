//! A page's tables, and those that go on over several pages.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Block, Excerpt};

/// A page's own head and foot, such as its number, take no more lines than this.
const MAX_LINES_BETWEEN: usize = 8;

/// Rows of cells.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// Each has a text for each column.
    pub rows: Vec<Vec<String>>,
    /// Where each column begins and ends.
    pub(crate) columns: Vec<(f64, f64)>,
    /// Whether many of its cells fit no one column.
    pub(crate) is_guess: bool,
}

pub(crate) fn line_of(row: &[String]) -> String {
    let used = row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    row[..used].join(" | ").replace("  ", " ").trim().to_owned()
}

impl Block {
    /// A table of one column is only lines.
    pub(crate) fn of(table: Table) -> Self {
        if table.columns.len() > 1 { Self::Table(table) } else { Self::Text(table.rows.concat().join(" ")) }
    }
}

impl Table {
    /// The column here of each of another's, if they are the same table's. A page may leave a column empty.
    fn places_of(&self, next: &Self) -> Option<Vec<usize>> {
        let is_header = |row: &Vec<String>| {
            row.iter().filter(|it| !it.is_empty()).count() > 1 && self.rows.iter().take(3).any(|it| it == row)
        };
        if next.rows.iter().take(3).any(is_header) {
            return Some((0..self.columns.len()).collect());
        }
        let place = |(left, right): &(f64, f64)| {
            let mut met = self.columns.iter().enumerate().filter(|(_, it)| right.min(it.1) - left.max(it.0) > 1.0);
            met.next().filter(|_| met.next().is_none()).map(|(at, _)| at)
        };
        let places: Vec<usize> = next.columns.iter().map(place).collect::<Option<_>>()?;
        // Names above figures begin another table.
        let has_digit = |row: &[String]| row.iter().any(|cell| cell.contains(char::is_numeric));
        let is_headed = !has_digit(&next.rows[0])
            && next.rows[0].iter().filter(|text| text.is_empty()).count() < 2
            && next.rows.iter().any(|row| has_digit(row));
        let fits = places.windows(2).all(|two| two[0] < two[1]) && 2 * places.len() > self.columns.len();
        (fits && !is_headed).then_some(places)
    }
}

/// Each table with the pages that it stands on, from 0. One that goes on at the top of the next page is one table.
pub fn tables(excerpt: &Excerpt) -> Vec<(Range<usize>, Table)> {
    let mut found: Vec<(Range<usize>, Table)> = Vec::new();
    // The tables that end near the foot of the page before.
    let mut open: Vec<usize> = Vec::new();
    let lines = |block: &Block| if let Block::Table(table) = block { table.rows.len() } else { 1 };
    for (number, page) in (excerpt.first..).zip(&excerpt.pages) {
        let (mut before, mut after) = (0, page.blocks.iter().map(lines).sum::<usize>());
        let mut earlier = std::mem::take(&mut open);
        for block in &page.blocks {
            after -= lines(block);
            if let Block::Table(table) = block {
                let fitting = |at: &usize| Some((*at, found[*at].1.places_of(table)?));
                let at = match earlier.iter().rev().filter(|_| before <= MAX_LINES_BETWEEN).find_map(fitting) {
                    Some((at, places)) => {
                        earlier.retain(|other| *other != at);
                        found[at].0.end = number + 1;
                        append(&mut found[at].1, table, &places);
                        at
                    }
                    None => {
                        found.push((number..number + 1, table.clone()));
                        found.len() - 1
                    }
                };
                open.extend((after <= MAX_LINES_BETWEEN).then_some(at));
            }
            before += lines(block);
        }
    }
    found
}

fn append(table: &mut Table, next: &Table, places: &[usize]) {
    let repeated = next.rows.iter().zip(&table.rows).take_while(|(one, other)| one == other).count();
    for row in &next.rows[if repeated < next.rows.len() { repeated } else { 0 }..] {
        let mut placed = vec![String::new(); table.columns.len()];
        places.iter().zip(row).for_each(|(place, text)| placed[*place].clone_from(text));
        table.rows.push(placed);
    }
}
