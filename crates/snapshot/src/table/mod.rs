//! Tables, grids and runs of like cards as rows of text.

mod sheet;
mod source;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::estimate_tokens;
pub use sheet::Sheet;
pub use source::{Source, plain_text, source_around, sources};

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
    /// Which of the rows, from 0, are its foot, where totals stand.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub footer: Vec<usize>,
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
    let is_amount = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || " .,%$€£¥".contains(c));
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
        let rows = [["=1+1", "@SUM(A1)"], ["-2+3", "+cmd|x"], ["-1,200.50", "+4%"], ["-", "say \"hi\""]];
        let written = table(rows.map(|row| row.map(String::from).to_vec()).to_vec()).write(TableFormat::Csv);
        assert_eq!(written, "a,b\n'=1+1,'@SUM(A1)\n'-2+3,'+cmd|x\n\"-1,200.50\",+4%\n-,\"say \"\"hi\"\"\"\n");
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
