//! Tables, grids and runs of like cards as rows of text.

mod cell;
mod grid;
mod layout;
mod number;
mod sheet;
mod source;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};

use crate::estimate_tokens;
pub use cell::{Cell, plain_text};
pub(crate) use cell::{is_label, line_break};
pub use grid::Grid;
pub use sheet::{Added, Sheet};
pub use source::{Source, source_around, sources};

/// The most cells that a table may have, with the empty ones.
pub const MAX_CELLS: usize = 2_000_000;
/// The most text that it may hold, with what spans repeat.
pub const MAX_TABLE_BYTES: usize = 32 << 20;

/// A table is past [`MAX_CELLS`] or [`MAX_TABLE_BYTES`], or has more than 1,000 columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooLarge;

/// Rows of text under named columns.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Table {
    /// Each has a name of its own. Headers that span several are joined, as in `2030 / Q1`.
    pub columns: Vec<String>,
    /// Each has one text for each column.
    pub rows: Vec<Vec<String>>,
    /// How many rows the page says there are, if that is more than these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<u32>,
    /// Why these may not be all of its rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Missing>,
    /// Which of the rows, from 0, are totals: its foot, and any row that says so and adds up others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub footer: Vec<usize>,
    /// Beside `rows`, the number that each cell holds, where it can be read only one way. Empty if none holds one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<Vec<Option<Number>>>,
    /// Beside `rows`, where each cell's first link leads. Empty if none has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Vec<Option<String>>>,
}

/// Rows that a table has, or may have, and that were not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Missing {
    /// Its pager stood on a later page than the first.
    EarlierPages,
    /// It has a next page, or a button that loads more.
    LaterPages,
    /// It loaded more the last time that it was scrolled to its end.
    Unloaded,
    /// Some rows still said that they are loading.
    Placeholders,
    /// It counts more rows than it showed.
    Unshown,
}

/// How a table is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// With a header line. Text that a spreadsheet would take for a formula gets a `'` before it.
    #[default]
    Csv,
    /// An array of objects, keyed by the columns' names.
    Json,
}

impl Table {
    /// One object for each row, keyed by the columns' names.
    pub fn records(&self) -> Vec<Value> {
        self.rows.iter().map(|row| self.record(row)).collect()
    }

    /// Like [`records`](Self::records), with `{text, number, link}` for each cell. The last two may be null.
    pub fn cells(&self) -> Vec<Value> {
        let record = |(row, texts): (usize, &Vec<String>)| {
            let cells = texts.iter().enumerate().map(|(column, text)| {
                let number = self.numbers.get(row).and_then(|numbers| numbers.get(column));
                json!({"text": text, "number": number, "link": self.links.get(row).and_then(|links| links.get(column))})
            });
            Value::Object(self.columns.iter().cloned().zip(cells).collect())
        };
        self.rows.iter().enumerate().map(record).collect()
    }

    /// All of it, as a file holds it.
    pub fn write(&self, format: TableFormat) -> String {
        self.page(format, &self.rows.iter().map(|row| self.line(row, format)).collect::<Vec<_>>())
    }

    /// Pages that each stand alone, of at most `budget` tokens unless one row is longer.
    #[doc(hidden)]
    pub fn pages(&self, format: TableFormat, budget: usize) -> Vec<String> {
        let room = budget.saturating_sub(estimate_tokens(&self.page(format, &[])));
        let (mut pages, mut lines, mut cost) = (Vec::new(), Vec::new(), 0);
        for line in self.rows.iter().map(|row| self.line(row, format)) {
            let more = estimate_tokens(&line) + 1;
            if cost + more > room && !lines.is_empty() {
                pages.push(self.page(format, &std::mem::take(&mut lines)));
                cost = 0;
            }
            cost += more;
            lines.push(line);
        }
        pages.push(self.page(format, &lines));
        pages
    }

    fn record(&self, row: &[String]) -> Value {
        Value::Object(self.columns.iter().cloned().zip(row.iter().map(|text| text.as_str().into())).collect())
    }

    fn line(&self, row: &[String], format: TableFormat) -> String {
        match format {
            TableFormat::Csv => csv_line(row),
            TableFormat::Json => self.record(row).to_string(),
        }
    }

    fn page(&self, format: TableFormat, lines: &[String]) -> String {
        match format {
            TableFormat::Csv => csv_line(&self.columns) + &lines.concat(),
            TableFormat::Json => format!("[{}]\n", lines.join(",\n")),
        }
    }
}

fn csv_line(cells: &[String]) -> String {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    let cells = cells.iter().map(|text| if may_be_formula(text) { format!("'{text}") } else { text.clone() });
    // Writing to memory cannot fail.
    _ = writer.write_record(cells);
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// A signed amount stays a number, since it can call nothing: https://owasp.org/www-community/attacks/CSV_Injection
fn may_be_formula(text: &str) -> bool {
    let text = text.trim_start();
    let is_amount = |rest: &str| {
        rest.chars().all(|c| c.is_ascii_digit() || " .,%$€£¥".contains(c))
            || (rest.starts_with(|c: char| c.is_ascii_digit()) && rest.parse::<f64>().is_ok())
    };
    text.starts_with(['=', '@', '＝', '＠', '＋', '－'])
        || text.strip_prefix(['+', '-']).is_some_and(|rest| !is_amount(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(rows: Vec<Vec<String>>) -> Table {
        Table { columns: vec!["a".into(), "b".into()], rows, ..Table::default() }
    }

    #[test]
    fn no_text_becomes_a_formula_and_amounts_stay_numbers() {
        let rows = [
            ["=1+1", "@SUM(A1)"],
            ["-2+3", "+cmd|x"],
            ["-1,200.50", "+4%"],
            ["-", "say \"hi\""],
            ["-1.2e-3", "-12 kg"],
        ];
        let written = table(rows.map(|row| row.map(String::from).to_vec()).to_vec()).write(TableFormat::Csv);
        assert_eq!(
            written,
            "a,b\n'=1+1,'@SUM(A1)\n'-2+3,'+cmd|x\n\"-1,200.50\",+4%\n-,\"say \"\"hi\"\"\"\n-1.2e-3,'-12 kg\n"
        );
    }

    #[test]
    fn pages_fit_and_hold_every_row_once() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut text = || (0..random.usize(..20)).map(|_| ['x', ',', '"', ' ', 'é'][random.usize(..5)]).collect();
        let table = table((0..300).map(|_| vec![text(), text()]).collect());
        let (mut from_csv, mut from_json) = (Vec::<Vec<String>>::new(), Vec::<Value>::new());
        for page in table.pages(TableFormat::Csv, 200) {
            assert!(estimate_tokens(&page) <= 200);
            from_csv.extend(csv::Reader::from_reader(page.as_bytes()).deserialize::<Vec<String>>().map(Result::unwrap));
        }
        for page in table.pages(TableFormat::Json, 200) {
            from_json.extend(serde_json::from_str::<Vec<Value>>(&page).unwrap());
        }
        assert_eq!((from_csv, from_json), (table.rows.clone(), table.records()));
    }
}
