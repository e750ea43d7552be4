//! CSV, with the separator that the file uses.

use std::collections::HashMap;

use tabhand_snapshot::{Cell, Grid, MAX_CELLS};

use crate::NoTable;

/// Of two that fit equally well, the later is taken: a comma is the likeliest to be part of a value.
const SEPARATORS: [u8; 4] = *b"|,;\t";
const SAMPLED_RECORDS: usize = 200;
/// Stands after the file, so that it is a record of its own unless a quote is left open.
const END: &str = "\n\u{1}";

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::StringRecord> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text is valid UTF-8, and records may be of any length, so none fails.
    reader.into_records().flatten()
}

/// How many in a thousand of the first records have the commonest number of fields.
fn fit(text: &str, separator: u8) -> usize {
    let mut counts = HashMap::<usize, usize>::new();
    let lengths: Vec<usize> = records(text, separator).take(SAMPLED_RECORDS).map(|record| record.len()).collect();
    lengths.iter().filter(|length| **length > 1).for_each(|length| *counts.entry(*length).or_default() += 1);
    let is_figure = |line: &str| line.trim().chars().all(|c| c.is_ascii_digit() || ",.-".contains(c));
    // One column of numbers with a decimal comma has no comma in its header.
    let is_one_column =
        separator == b',' && lengths.first() == Some(&1) && text.lines().skip(1).take(20).all(is_figure);
    let count = counts.into_values().max().unwrap_or(0);
    if is_one_column || 3 * count < lengths.len() { 0 } else { 1000 * count / lengths.len().max(1) }
}

pub(crate) fn grid(text: &str) -> Result<Grid, NoTable> {
    // Excel's own way to name it.
    let (first, rest) = text.split_once(['\n', '\r']).unwrap_or((text, ""));
    let (text, separator) = match first.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => (rest, *separator),
        _ => {
            let fits = SEPARATORS.map(|separator| (fit(text, separator), separator));
            (text, fits.into_iter().filter(|(fit, _)| *fit > 0).max_by_key(|(fit, _)| *fit).map_or(b'\t', |(_, it)| it))
        }
    };
    let text = without_padding(text, separator as char) + END;
    let (mut rows, mut cells, mut last) = (Vec::new(), 0, None);
    for record in records(&text, separator) {
        cells += record.len();
        if cells > MAX_CELLS {
            return Err(NoTable::TooLarge);
        }
        rows.push(record.iter().map(|field| Cell::from(value_of(field))).collect::<Vec<_>>());
        last = record.position().map(csv::Position::line);
    }
    match rows.pop().as_deref() {
        Some([end]) if end.text == END.trim_start() => Ok(Grid { rows, ..Grid::default() }),
        _ => Err(NoTable::OpenQuote(last.unwrap_or(1))),
    }
}

/// A quote opens a field only as its first character, and people put a space after each separator.
fn without_padding(text: &str, separator: char) -> String {
    let (mut plain, mut is_quoted, mut is_at_start) = (String::with_capacity(text.len() + END.len()), false, true);
    let mut has_closed = false;
    for c in text.chars() {
        if c == ' ' && is_at_start && separator != ' ' {
            continue;
        }
        let toggles = c == '"' && (is_quoted || is_at_start || has_closed);
        (is_quoted, has_closed) = (is_quoted != toggles, toggles && is_quoted);
        is_at_start = !is_quoted && (c == separator || c == '\n' || c == '\r');
        plain.push(c);
    }
    plain
}

/// Exports write `="007"` to keep Excel from dropping the zeros.
fn value_of(field: &str) -> String {
    let field = field.trim();
    let inner = field.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"'));
    inner.unwrap_or(field).replace("\r\n", "\n")
}
