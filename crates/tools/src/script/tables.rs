//! Gives a script the records of a table, and keeps count of the rows that it has not got.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;
use tabhand_core::Table;

#[derive(Default)]
pub(super) struct Tally {
    /// How many rows were read, by a table's columns and the number of rows that it says it has.
    read: BTreeMap<(Vec<String>, u32), usize>,
    /// A page that is read twice counts once.
    pages: HashSet<u64>,
    hasher: RandomState,
    pub has_dropped_footer: bool,
}

impl Tally {
    /// Without the foot, whose totals a sum would count again.
    pub fn records(&mut self, table: &Table) -> Value {
        if let Some(total) = table.total
            && self.pages.insert(self.hasher.hash_one((&table.columns, &table.rows, total)))
        {
            *self.read.entry((table.columns.clone(), total)).or_default() += table.rows.len();
        }
        self.has_dropped_footer |= !table.footer.is_empty();
        let records = table.records().into_iter().enumerate();
        records.filter(|(at, _)| table.footer.binary_search(at).is_err()).map(|(_, record)| record).collect()
    }

    /// The rows read and the rows in all, of each table that was not read to its end.
    pub fn short(&self) -> impl Iterator<Item = (usize, u32)> {
        self.read.iter().map(|((_, total), read)| (*read, *total)).filter(|(read, total)| *read < *total as usize)
    }
}
