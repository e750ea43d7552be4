//! Joins the lines of a table whose cells wrap, where no rule says which lines are one record.

use crate::lines::{Cell, continued};

/// Lines of one cell are no further apart than this, in ems.
const MAX_LEADING: f64 = 1.55;
/// Records that stand this much further apart than lines do are told by that alone.
const CLEARLY_WIDER: f64 = 1.12;

/// The cells on one baseline, by their columns.
pub(crate) struct Row {
    pub cells: Vec<Option<Cell>>,
    pub baseline: f64,
    pub size: f64,
}

impl Row {
    pub fn put(&mut self, column: usize, cell: &Cell) {
        match &mut self.cells[column] {
            Some(known) => known.text = format!("{} {}", known.text, cell.text),
            free => *free = Some(cell.clone()),
        }
    }

    fn count(&self) -> usize {
        self.cells.iter().flatten().count()
    }

    fn has_amount(&self) -> bool {
        self.cells.iter().flatten().any(Cell::is_amount)
    }
}

/// Whether no column would get two amounts, which no wrapping makes.
fn may_join(record: &[Row], next: &Row) -> bool {
    let is_amount = |row: &Row, column: usize| row.cells[column].as_ref().is_some_and(Cell::is_amount);
    (0..next.cells.len()).all(|column| !is_amount(next, column) || record.iter().all(|row| row.cells[column].is_none()))
}

pub(crate) fn records(rows: Vec<Row>) -> Vec<Vec<String>> {
    let gap = |above: &Row, below: &Row| (below.baseline - above.baseline) / above.size.max(below.size);
    // The nearest that two lines come which are surely two records.
    let apart = rows.windows(2).filter(|two| !may_join(&two[..1], &two[1])).map(|two| gap(&two[0], &two[1]));
    let pitch = apart.min_by(f64::total_cmp).unwrap_or_else(|| {
        let mut gaps: Vec<f64> = rows.windows(2).map(|two| gap(&two[0], &two[1])).collect();
        gaps.sort_by(f64::total_cmp);
        // One wide gap is the header's.
        gaps.iter().rev().nth(1).copied().unwrap_or(0.0)
    });
    let mut records: Vec<Vec<Row>> = Vec::new();
    for row in rows {
        let goes_on = |record: &&mut Vec<Row>| {
            let gap = gap(&record[record.len() - 1], &row);
            let is_under_text = |(column, cell): (usize, &Option<Cell>)| {
                cell.is_none()
                    || record.iter().any(|above| above.cells[column].as_ref().is_some_and(|it| !it.is_amount()))
            };
            // With even spacing, only a description that goes on beside an empty first column is sure.
            let is_rest = row.cells[0].is_none()
                && record[0].has_amount()
                && row.count() < record[0].count() - 1
                && row.cells.iter().enumerate().all(is_under_text);
            let is_close = gap * CLEARLY_WIDER < pitch && (row.count() < row.cells.len() || !row.has_amount());
            let is_alike = row.size.max(record[0].size) < 1.4 * row.size.min(record[0].size);
            gap < MAX_LEADING && is_alike && may_join(record, &row) && (is_close || is_rest)
        };
        match records.last_mut().filter(goes_on) {
            Some(record) => record.push(row),
            None => records.push(vec![row]),
        }
    }
    let joined = |lines: Vec<Row>| {
        let text = |column: usize| {
            lines
                .iter()
                .filter_map(|line| Some(line.cells[column].as_ref()?.text.as_str()))
                .fold(String::new(), continued)
        };
        (0..lines[0].cells.len()).map(text).collect()
    };
    records.into_iter().map(joined).collect()
}
