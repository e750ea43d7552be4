//! Puts a table together from one reading of it, or from many while it is scrolled.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Source, Table, plain_text};
use crate::Node;

/// Texts by their column.
type Line = BTreeMap<usize, String>;

/// HTML's own limit on a span. It also bounds what a page can make of `aria-colindex`.
const MAX_COLUMNS: usize = 1000;
/// Rounding moves a row by up to this many pixels from one reading to the next.
const JITTER: i64 = 2;

/// The rows that were read so far.
#[derive(Debug, Default)]
pub struct Sheet {
    headers: Vec<Line>,
    /// By `aria-rowindex`, or else by the distance from the top and the order at that distance.
    rows: BTreeMap<(i64, usize), Line>,
    /// The keys of those that are in the foot.
    footer: HashSet<(i64, usize)>,
    is_indexed: bool,
    /// The columns of cards: a kind of text, and which one of that kind in its card.
    fields: Vec<(String, usize)>,
}

impl Sheet {
    /// Takes in one reading. `scrolled` is how far down its scroll box stood, if it is one of several readings.
    ///
    /// Returns whether it had any text that is new.
    pub fn add(&mut self, source: &Source<'_>, scrolled: Option<i64>) -> bool {
        let mut lines = match source.is_table() {
            true => lay_out(&source.rows),
            false => source.rows.iter().map(|card| self.card(card)).collect(),
        };
        let headers = source.rows.iter().take_while(|row| Source::is_header(row)).count();
        self.headers.resize(self.headers.len().max(headers), Line::new());
        self.headers.iter_mut().zip(lines.drain(..headers)).for_each(|(known, line)| known.extend(line));
        let body = &source.rows[headers..];
        self.is_indexed |= !body.is_empty() && body.iter().all(|row| row.details().position.index > 0);
        let (mut at_top, mut has_new) = (HashMap::<i64, usize>::new(), false);
        for (row, line) in body.iter().zip(lines) {
            let position = row.details().position;
            let top = match scrolled {
                None => 0,
                Some(_) if self.is_indexed => position.index.into(),
                Some(scrolled) => {
                    let top = scrolled + i64::from(position.top);
                    self.rows.range((top - JITTER, 0)..(top + JITTER + 1, 0)).next().map_or(top, |(key, _)| key.0)
                }
            };
            let order = *at_top.entry(top).and_modify(|order| *order += 1).or_default();
            self.footer.extend(position.footer.then_some((top, order)));
            let known = self.rows.entry((top, order)).or_default();
            for (column, text) in line.into_iter().filter(|(_, text)| !text.is_empty()) {
                has_new |= known.insert(column, text).is_none();
            }
        }
        has_new
    }

    /// How many rows it has.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// How many rows were never drawn, between two that were. Only for a table that was scrolled.
    pub fn missing_rows(&self) -> usize {
        let indexes = self.rows.keys().map(|key| key.0).filter(|_| self.is_indexed);
        indexes.clone().zip(indexes.skip(1)).map(|(one, next)| (next - one - 1).max(0) as usize).sum()
    }

    /// A card's texts go to the column of their kind, so that a card that lacks one shifts no other.
    fn card(&mut self, card: &Node) -> Line {
        fn leaves<'a>(node: &'a Node, found: &mut Vec<&'a Node>) {
            if node.children.is_empty()
                || matches!(node.role, "link" | "button" | "heading") && node.children.len() == 1
            {
                return found.push(node);
            }
            node.children.iter().for_each(|child| leaves(child, found));
        }
        let (mut found, mut line, mut seen) = (Vec::new(), Line::new(), HashMap::<&str, usize>::new());
        leaves(card, &mut found);
        for (leaf, text) in found.into_iter().map(|leaf| (leaf, plain_text(leaf))).filter(|(_, text)| !text.is_empty())
        {
            let kind =
                if leaf.role == "text" && !leaf.details().kind.is_empty() { &leaf.details().kind } else { leaf.role };
            let field = (kind.to_owned(), *seen.entry(kind).and_modify(|count| *count += 1).or_default());
            let column = self.fields.iter().position(|known| *known == field).unwrap_or(self.fields.len());
            if column == self.fields.len() && column < MAX_COLUMNS {
                self.fields.push(field);
            }
            let cell = line.entry(column.min(MAX_COLUMNS - 1)).or_default();
            *cell = if cell.is_empty() { text } else { format!("{cell} {text}") };
        }
        line
    }

    /// Leaves out the columns and the rows that have no text at all.
    pub fn finish(self) -> Table {
        let lines = self.headers.iter().chain(self.rows.values());
        let used: std::collections::BTreeSet<usize> =
            lines.flatten().filter(|(_, text)| !text.is_empty()).map(|(column, _)| *column).collect();
        let mut taken = HashSet::new();
        let columns = used.iter().zip(1..).map(|(column, number)| {
            let mut parts: Vec<&str> =
                self.headers.iter().filter_map(|line| Some(line.get(column)?.as_str())).collect();
            parts.extend(self.fields.get(*column).map(|(kind, _)| kind.as_str()));
            parts.retain(|part| !part.is_empty());
            parts.dedup();
            let name = if parts.is_empty() { format!("column {number}") } else { parts.join(" / ") };
            let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} {number}")));
            names.find(|name| taken.insert(name.clone())).unwrap_or_default()
        });
        let columns = columns.collect();
        let rows: Vec<_> = self.rows.into_iter().filter(|(_, line)| !line.is_empty()).collect();
        let footer = (0..rows.len()).filter(|at| self.footer.contains(&rows[*at].0)).collect();
        let rows = rows
            .into_iter()
            .map(|(_, mut line)| used.iter().map(|column| line.remove(column).unwrap_or_default()).collect());
        Table { columns, rows: rows.collect(), total: None, footer }
    }
}

/// Gives each cell its column: https://html.spec.whatwg.org/multipage/tables.html#forming-a-table
///
/// A cell that spans rows stands in each. One that spans columns does so only in a header, or a sum would count it twice.
fn lay_out(rows: &[&Node]) -> Vec<Line> {
    let mut lines = vec![Line::new(); rows.len()];
    for (at, row) in rows.iter().enumerate() {
        let (is_header, mut column) = (Source::is_header(row), 0);
        for cell in &row.children {
            let position = cell.details().position;
            while lines[at].contains_key(&column) {
                column += 1;
            }
            column = (position.index as usize).checked_sub(1).unwrap_or(column);
            let text = if is_header { header_text(cell) } else { plain_text(cell) };
            let columns = column..column.saturating_add(position.across.max(1) as usize).min(MAX_COLUMNS);
            // A label holds for each row that it spans, and an amount only once.
            let is_label = column == 0 || cell.role == "rowheader" || position.down < 2 || !is_amount(&text);
            for (below, line) in lines[at..].iter_mut().take(position.down.max(1) as usize).enumerate() {
                let stands_at = |each| is_header || (each == column && (below == 0 || is_label));
                let text_at = |each| if stands_at(each) { text.clone() } else { String::new() };
                line.extend(columns.clone().map(|each| (each, text_at(each))));
            }
            column = columns.end;
        }
    }
    lines
}

/// A number, with a sign, a currency or a short unit around it. A date or a time has other marks between its digits.
fn is_amount(text: &str) -> bool {
    let number = text.trim_matches(|it: char| !it.is_ascii_digit());
    let letters = text.chars().filter(|it| it.is_alphabetic()).count();
    let before = text.split(|it: char| it.is_ascii_digit()).next().unwrap_or_default().trim();
    let is_code = before.len() == 3 && before.chars().all(|it| it.is_ascii_uppercase());
    let is_date = number.matches('.').count() == 2 && number.rsplit('.').next().is_some_and(|end| end.len() != 3);
    !number.is_empty()
        && number.chars().all(|it| it.is_ascii_digit() || it.is_whitespace() || ".,'’".contains(it))
        && letters <= 3
        && (is_code || !before.ends_with(|it: char| it.is_alphabetic() || it == '#'))
        && !is_date
}

/// Without the menus, filters and icons beside its words.
fn header_text(cell: &Node) -> String {
    fn has_words(node: &Node) -> bool {
        node.role == "text" || (node.role == "link" && node.children.is_empty()) || node.children.iter().any(has_words)
    }
    let mut words = cell.clone();
    words.visit(&mut |node| node.children.retain(has_words));
    // A button that sorts may hold the only words.
    let with_buttons = plain_text(&words);
    words.visit(&mut |node| node.children.retain(|child| child.role != "button"));
    Some(plain_text(&words)).filter(|text| text.chars().any(char::is_alphanumeric)).unwrap_or(with_buttons)
}

#[test]
fn an_amount_is_told_from_a_label() {
    for amount in ["100", "-1,200.50", "1.200.000", "1 200,50 €", "$5", "US$ 5", "CHF 1'200", "(40)", "12 kg", "7%"] {
        assert!(is_amount(amount), "{amount}");
    }
    for label in ["", "North", "Q1", "#1001", "INV-7 open", "2030-01-02", "1.2.2030", "9:05", "Room 12", "3 March"] {
        assert!(!is_amount(label), "{label}");
    }
}
