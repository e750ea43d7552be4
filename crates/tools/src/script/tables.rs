//! Gives a script the records of a table, and keeps count of the rows that it has not got.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;
use tabhand_core::{Missing, Table};

/// What a script asks of `table()` beyond the tool's own arguments.
#[derive(Default, Clone, Copy)]
pub(super) struct Asked {
    /// Whether each value is `{text, number, link}`.
    cells: bool,
    /// Whether it says how many pages it wants, so that a part is what it expects.
    pub has_pages: bool,
}

impl Asked {
    pub fn take_from(arguments: &mut [Value]) -> Self {
        let Some(Value::Object(options)) = arguments.last_mut() else { return Self::default() };
        let has_pages = options.get("pages").is_some_and(|pages| !pages.is_null());
        Self { cells: options.shift_remove("cells").is_some_and(|cells| cells == true), has_pages }
    }
}

/// All that a script has read of one table, perhaps page by page.
#[derive(Default)]
pub(super) struct Progress {
    rows: usize,
    total: Option<u32>,
    lacks_start: bool,
    /// By its latest reading.
    lacks_end: bool,
    has_placeholders: bool,
    /// Whether the script has neither asked for a part nor acted since, so that it must take the rows for all.
    pub is_taken_for_whole: bool,
}

impl Progress {
    fn is_short(&self) -> bool {
        let lacks_rows = self.total.map_or(self.lacks_start || self.lacks_end, |total| self.rows < total as usize);
        lacks_rows || self.has_placeholders
    }

    /// Such as `only 10 of 300 rows`.
    pub fn words(&self) -> String {
        match self.total.filter(|total| self.rows < *total as usize) {
            Some(total) => format!("only {} of {total} rows", self.rows),
            None if self.has_placeholders => "rows that were still loading".into(),
            None => format!("only {} rows of a table that has more pages", self.rows),
        }
    }
}

#[derive(Default)]
pub(super) struct Tally {
    /// By a table's columns.
    read: BTreeMap<Vec<String>, Progress>,
    /// A page that is read twice counts once.
    pages: HashSet<u64>,
    hasher: RandomState,
    pub has_dropped_footer: bool,
}

impl Tally {
    /// Without the totals, which a sum would count again.
    pub fn records(&mut self, table: &Table, asked: Asked) -> Value {
        let lacks = |missing| table.missing.contains(&missing);
        let progress = self.read.entry(table.columns.clone()).or_default();
        // A reading that lacks nothing, or has another total, is of the table as a filter has left it.
        let is_recounted = table.total.is_some() && table.total != progress.total;
        if table.missing.is_empty() || is_recounted || progress.rows == 0 {
            *progress =
                Progress { total: table.total, lacks_start: lacks(Missing::EarlierPages), ..Progress::default() };
        }
        if self.pages.insert(self.hasher.hash_one((&table.columns, &table.rows))) || progress.rows == 0 {
            progress.rows += table.rows.len();
        }
        progress.lacks_start &= lacks(Missing::EarlierPages);
        progress.lacks_end = [Missing::LaterPages, Missing::Unloaded, Missing::Unshown].into_iter().any(lacks);
        (progress.has_placeholders, progress.is_taken_for_whole) = (lacks(Missing::Placeholders), !asked.has_pages);
        self.has_dropped_footer |= !table.footer.is_empty();
        let records = if asked.cells { table.cells() } else { table.records() }.into_iter().enumerate();
        records.filter(|(at, _)| table.footer.binary_search(at).is_err()).map(|(_, record)| record).collect()
    }

    /// A script that acts may have found its row on the page that it read.
    pub fn note_action(&mut self) {
        self.read.values_mut().for_each(|progress| progress.is_taken_for_whole = false);
    }

    /// Each table that was not read to its end.
    pub fn short(&self) -> impl Iterator<Item = &Progress> {
        self.read.values().filter(|progress| progress.is_short())
    }
}
