//! Puts a table together from one reading of it, or from many while it is scrolled or its pages are turned.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::layout::{Line, MAX_COLUMNS, Size, lay_out};
use super::number::{Figure, Marks};
use super::{Cell, Grid, MAX_CELLS, MAX_TABLE_BYTES, Source, Table, TooLarge};
use crate::{Node, fold_case, shorten};

/// Rounding moves a row by up to this many pixels from one reading to the next.
const JITTER: i64 = 2;
/// Every record repeats the names of the columns.
const MAX_NAME_CHARS: usize = 200;
/// This many like rows in a run may be waiting for their data, whatever they say.
const LIKE_ROWS: usize = 3;
const TOTALS: [&str; 14] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "итого",
    "合计",
    "合計",
    "总计",
    "합계",
];

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
struct Row {
    cells: Line,
    is_footer: bool,
}

/// The rows that were read so far.
#[derive(Debug, Default)]
pub struct Sheet {
    headers: Vec<Line>,
    /// Those of the pages before this one.
    earlier: Vec<Row>,
    /// By `aria-rowindex`, or else by the distance from the top and the order at that distance.
    rows: BTreeMap<(i64, usize), Row>,
    is_indexed: bool,
    /// The columns of cards: a kind of text, and which one of that kind in its card.
    fields: Vec<(String, usize)>,
    size: Size,
}

/// What one reading brought.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Added {
    /// Whether it had any text that is new.
    pub has_new: bool,
    /// Whether some of its rows say that they are loading.
    pub has_placeholders: bool,
    /// Whether some are blank or all alike, as rows that wait for their data are.
    pub has_like_rows: bool,
}

fn is_placeholder(text: &str) -> bool {
    let word = text.trim_end_matches(['.', '…', ' ']);
    (word.is_empty() && text.len() > 2) || word.eq_ignore_ascii_case("loading")
}

impl Row {
    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.values().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty())
    }

    /// A table of figures has dots for one that is unknown, so they must fill half of the row.
    fn is_placeholder(&self) -> bool {
        let count = self.texts().filter(|text| is_placeholder(text)).count();
        count > 0 && 2 * count >= self.texts().count()
    }
}

impl Sheet {
    /// A file's table, and the lines before its rows that are not its header.
    pub fn of_grid(mut grid: Grid) -> Result<(Self, Vec<String>), TooLarge> {
        // A rule of dashes is how plain text draws a line.
        let is_rule = |row: &[Cell]| {
            row.iter().all(|cell| {
                cell.text.is_empty() || (cell.text.len() > 2 && cell.text.chars().all(|c| "-=_`".contains(c)))
            })
        };
        grid.rows.iter_mut().flatten().for_each(Cell::tidy);
        let is_known = grid.starts_with_header;
        grid.rows.retain(|row| is_known || !is_rule(row));
        let (header, mut sheet, mut above) = (grid.header_rows(), Self::default(), Vec::new());
        let units = grid.are_units(header.end).then_some(header.end).filter(|_| !header.is_empty() && !is_known);
        for (at, cells) in grid.rows.into_iter().enumerate() {
            let cells = cells.into_iter().enumerate().filter(|(_, cell)| !cell.text.is_empty());
            let row = Row { cells: cells.collect(), is_footer: false };
            row.cells.values().try_for_each(|cell| sheet.size.add(cell, 1))?;
            if at < header.start || Some(at) == units {
                above.push(row.texts().collect::<Vec<_>>().join(" | "));
            } else if at < header.end {
                sheet.headers.push(row.cells);
            } else {
                sheet.earlier.push(row);
            }
        }
        // A group's name stands only over its first column.
        if let [groups, names] = &mut sheet.headers[..] {
            for column in names.keys() {
                let left =
                    column.checked_sub(1).filter(|left| names.contains_key(left)).and_then(|left| groups.get(&left));
                if let Some(group) = left.filter(|_| !groups.contains_key(column)).cloned() {
                    groups.insert(*column, group);
                }
            }
        }
        Ok((sheet, above))
    }

    /// An empty one for the same table, whose cards' texts get the same columns.
    #[must_use]
    pub fn fresh(&self) -> Self {
        Self { fields: self.fields.clone(), size: self.size, ..Self::default() }
    }

    /// Takes in one reading. `scrolled` is how far down its scroll box stood, if it is one of several readings.
    pub fn add(&mut self, source: &Source<'_>, scrolled: Option<i64>) -> Result<Added, TooLarge> {
        let headers = source.header_count();
        let mut lines = match source.is_table() {
            true => lay_out(&source.rows, headers)?,
            false => source.rows.iter().map(|card| self.card(card)).collect(),
        };
        self.headers.resize(self.headers.len().max(headers), Line::new());
        self.headers.iter_mut().zip(lines.drain(..headers)).for_each(|(known, line)| known.extend(line));
        let body = &source.rows[headers..];
        self.is_indexed |= !body.is_empty() && body.iter().all(|row| row.details().position.index > 0);
        let rows = body.iter().zip(lines).map(|(row, cells)| Row { cells, is_footer: row.details().position.footer });
        let rows: Vec<Row> = rows.collect();
        let mut added = Added {
            has_new: false,
            has_placeholders: rows.windows(2).any(|two| two.iter().all(Row::is_placeholder))
                || (rows.iter().any(Row::is_placeholder) && (scrolled.is_some() || rows.len() == 1)),
            has_like_rows: rows.windows(LIKE_ROWS).any(|run| run.iter().all(|row| row.texts().eq(run[0].texts()))),
        };
        let mut at_top = HashMap::<i64, usize>::new();
        for (node, row) in body.iter().zip(rows) {
            let position = node.details().position;
            let top = match scrolled {
                None => 0,
                // A foot that is pinned to the box is at another place in every reading.
                Some(_) if row.is_footer => i64::MAX - JITTER - 1,
                Some(_) if self.is_indexed => position.index.into(),
                Some(scrolled) => {
                    let top = scrolled + i64::from(position.top);
                    self.rows.range((top - JITTER, 0)..(top + JITTER + 1, 0)).next().map_or(top, |(key, _)| key.0)
                }
            };
            let order = *at_top.entry(top).and_modify(|order| *order += 1).or_default();
            let known = self.rows.entry((top, order)).or_default();
            if known.is_placeholder() {
                known.cells.retain(|_, cell| !is_placeholder(&cell.text));
            } else if row.is_placeholder() && !known.cells.is_empty() {
                continue;
            }
            known.is_footer = row.is_footer;
            for (column, cell) in row.cells.into_iter().filter(|(_, cell)| !cell.text.is_empty()) {
                let is_new = !known.cells.contains_key(&column);
                self.size.add(&cell, is_new.into())?;
                added.has_new |= is_new && !is_placeholder(&cell.text);
                known.cells.insert(column, cell);
            }
        }
        Ok(added)
    }

    fn body(&self) -> impl Iterator<Item = &Row> {
        self.rows.values().filter(|row| !row.is_footer && !row.cells.is_empty())
    }

    /// How many rows its latest page has, without the foot.
    pub fn row_count(&self) -> usize {
        self.body().count()
    }

    /// The same for two pages with the same texts.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.body().for_each(|row| row.texts().for_each(|text| text.hash(&mut hasher)));
        hasher.finish()
    }

    /// Goes on with the next page. One that begins with all the rows of the last, as after "Load more", replaces it.
    pub fn turn_page(&mut self, next: Self) {
        let is_longer = next.row_count() > self.row_count();
        let repeats = is_longer && self.body().zip(next.body()).all(|(one, other)| one.texts().eq(other.texts()));
        let last = std::mem::replace(&mut self.rows, next.rows);
        let is_kept = |row: &Row| !(repeats || row.is_footer && self.rows.values().any(|other| other == row));
        let kept: Vec<Row> = last.into_values().filter(is_kept).collect();
        self.earlier.extend(kept);
        self.fields = next.fields;
        // What was replaced is not counted twice.
        if !repeats {
            self.size = next.size;
        }
    }

    /// How many rows were never drawn, between two that were. Only for a table that was scrolled.
    pub fn missing_rows(&self) -> usize {
        let indexes = self.rows.iter().filter(|(_, row)| self.is_indexed && !row.is_footer).map(|(key, _)| key.0);
        indexes.clone().zip(indexes.skip(1)).map(|(one, next)| (next - one - 1).max(0) as usize).sum()
    }

    /// How many rows still say that they are loading. A lone one among others stands for rows that the author left out.
    pub fn placeholders(&self) -> usize {
        let rows: Vec<&Row> = self.earlier.iter().chain(self.body()).collect();
        let runs = rows.chunk_by(|one, next| one.is_placeholder() == next.is_placeholder());
        runs.filter(|run| run[0].is_placeholder() && run.len() >= rows.len().min(2)).map(<[_]>::len).sum()
    }

    /// A card's texts go to the column of their kind, so that a card that lacks one shifts no other.
    fn card(&mut self, card: &Node) -> Line {
        fn leaves<'a>(node: &'a Node, link: Option<&'a str>, found: &mut Vec<(&'a Node, Option<&'a str>)>) {
            let link = Some(node.details().href.as_str()).filter(|href| href.starts_with("http")).or(link);
            if node.children.is_empty()
                || matches!(node.role, "link" | "button" | "heading") && node.children.len() == 1
            {
                return found.push((node, link));
            }
            node.children.iter().for_each(|child| leaves(child, link, found));
        }
        let (mut found, mut line, mut seen) = (Vec::new(), Line::new(), HashMap::<&str, usize>::new());
        leaves(card, None, &mut found);
        for (leaf, link) in found {
            let own = Cell::of(leaf);
            if own.text.is_empty() {
                continue;
            }
            let is_of_kind = matches!(leaf.role, "text" | "code") && !leaf.details().kind.is_empty();
            let kind = if is_of_kind { &leaf.details().kind } else { leaf.role };
            let field = (kind.to_owned(), *seen.entry(kind).and_modify(|count| *count += 1).or_default());
            let column = self.fields.iter().position(|known| *known == field).unwrap_or(self.fields.len());
            if column == self.fields.len() && column < MAX_COLUMNS {
                self.fields.push(field);
            }
            let cell = line.entry(column.min(MAX_COLUMNS - 1)).or_default();
            cell.text.extend([if cell.text.is_empty() { "" } else { " " }, &own.text]);
            cell.link = own.link.or(link.map(Into::into));
        }
        line
    }

    fn names(&self, columns: &[usize]) -> Vec<String> {
        let (mut taken, mut copies) = (HashSet::new(), HashMap::<String, usize>::new());
        let name = |(column, number): (&usize, usize)| {
            let mut parts: Vec<&str> =
                self.headers.iter().filter_map(|line| Some(line.get(column)?.text.as_str())).collect();
            parts.extend(self.fields.get(*column).map(|(kind, _)| kind.as_str()));
            parts.retain(|part| !part.is_empty());
            parts.dedup();
            let name = if parts.is_empty() { format!("column {number}") } else { parts.join(" / ").replace('\n', " ") };
            let name = shorten(&name, MAX_NAME_CHARS).into_owned();
            let copy = copies.entry(name.clone()).or_default();
            loop {
                *copy += 1;
                let name = if *copy == 1 { name.clone() } else { format!("{name} {copy}") };
                if taken.insert(name.clone()) {
                    return name;
                }
            }
        };
        columns.iter().zip(1..).map(name).collect()
    }

    /// Leaves out the columns and the rows that have no text at all, and copies of the header.
    ///
    /// `decimal_mark` is that of the page's language, for the numbers that no other in the table settles.
    pub fn finish(mut self, decimal_mark: Option<char>) -> Result<Table, TooLarge> {
        let mut rows = std::mem::take(&mut self.earlier);
        rows.extend(std::mem::take(&mut self.rows).into_values());
        let is_header = |row: &Row| {
            let is_copy =
                |line: &Line| row.texts().eq(line.values().map(|cell| &cell.text).filter(|it| !it.is_empty()));
            row.cells.len() > 1 && self.headers.iter().any(is_copy)
        };
        rows.retain(|row| !row.cells.is_empty() && !is_header(row));
        let lines = self.headers.iter().chain(rows.iter().map(|row| &row.cells)).flatten();
        let used: BTreeSet<usize> =
            lines.filter(|(_, cell)| !cell.text.is_empty()).map(|(column, _)| *column).collect();
        let used = Vec::from_iter(used);
        let columns = self.names(&used);
        let names_bytes: usize = columns.iter().map(String::len).sum();
        if rows.len() * used.len() > MAX_CELLS || rows.len() * names_bytes > MAX_TABLE_BYTES {
            return Err(TooLarge);
        }
        let mut table = Table { columns, ..Table::default() };
        let has_links = rows.iter().any(|row| row.cells.values().any(|cell| cell.link.is_some()));
        for (at, mut row) in rows.into_iter().enumerate() {
            let mut cells: Vec<Cell> = used.iter().map(|column| row.cells.remove(column).unwrap_or_default()).collect();
            table.footer.extend(row.is_footer.then_some(at));
            table.links.extend(has_links.then(|| cells.iter_mut().map(|cell| cell.link.take()).collect()));
            table.numbers.push(cells.iter_mut().map(|cell| cell.number.take()).collect());
            table.rows.push(cells.into_iter().map(|cell| cell.text).collect());
        }
        read_numbers(&mut table, decimal_mark);
        find_totals(&mut table);
        Ok(table)
    }
}

/// A column's other numbers settle a doubt, or else the table's, or else the page's language.
fn read_numbers(table: &mut Table, decimal_mark: Option<char>) {
    let (mut of_columns, mut of_table) = (vec![Marks::default(); table.columns.len()], Marks::default());
    let mut doubts = Vec::new();
    for (at, (texts, numbers)) in table.rows.iter().zip(&mut table.numbers).enumerate() {
        for (column, (text, number)) in
            texts.iter().zip(numbers).enumerate().filter(|(_, (_, number))| number.is_none())
        {
            let Some(figure) = Figure::of(text) else { continue };
            let mark = figure.mark();
            of_columns[column].note(mark);
            of_table.note(mark);
            *number = figure.value(None);
            doubts.extend(number.is_none().then_some((at, column, figure)));
        }
    }
    for (at, column, figure) in doubts {
        table.numbers[at][column] = figure.value(of_columns[column].or(of_table.or(decimal_mark)));
    }
    if table.numbers.iter().flatten().all(Option::is_none) {
        table.numbers.clear();
    }
}

/// A row of the body is a total if it says so, and adds up the rows above it or ends the table with gaps in it.
fn find_totals(table: &mut Table) {
    let (mut whole, mut section) = (vec![0.0; table.columns.len()], vec![0.0; table.columns.len()]);
    let mut totals = Vec::new();
    for (at, (texts, numbers)) in table.rows.iter().zip(&table.numbers).enumerate() {
        let label =
            texts.iter().find(|text| !text.is_empty()).filter(|text| text.len() < 60).map(|text| fold_case(text));
        let label = label.as_deref().unwrap_or_default().trim_end_matches([':', ' ']);
        let values = || numbers.iter().map(|number| number.as_ref().and_then(serde_json::Number::as_f64));
        let adds_up = |sums: &[f64]| {
            values().zip(sums).any(|(value, sum)| value.is_some_and(|it| it != 0.0 && (it - sum).abs() < 0.006))
        };
        let is_named = label.split(' ').any(|word| TOTALS.contains(&word));
        let ends_it = TOTALS.contains(&label) && at + 1 == table.rows.len() && texts.iter().any(String::is_empty);
        if table.footer.binary_search(&at).is_ok()
            || (at > 0 && is_named && (ends_it || adds_up(&whole) || adds_up(&section)))
        {
            totals.push(at);
            section.fill(0.0);
        } else {
            for ((value, whole), section) in values().zip(&mut whole).zip(&mut section) {
                (*whole, *section) = (*whole + value.unwrap_or(0.0), *section + value.unwrap_or(0.0));
            }
        }
    }
    if !table.numbers.is_empty() {
        table.footer = totals;
    }
}
