//! Reads the text of PDF files. The files are untrusted, so reading has limits on time and memory.

mod columns;
mod extract;
mod fields;
mod lattice;
mod layout;
mod lines;
mod links;
mod records;
mod regions;
mod rules;
mod sight;
mod table;
mod ticks;

use std::sync::Arc;
use std::time::Duration;

pub use links::Piece;
use serde::{Deserialize, Serialize};
pub use tabhand_worker::Unreadable;
use tabhand_worker::Worker;
pub use table::{Table, tables};

static WORKER: Worker<Wanted, Excerpt> = Worker::new("__read-pdf", extract::extract);

/// Has each PDF read by a short-lived copy of this program. Call it first in `main`.
pub fn isolate_pdfs() {
    WORKER.isolate();
}

/// Reads pages of a file.
pub async fn read(file: Arc<Vec<u8>>, wanted: Wanted) -> Result<Excerpt, Unreadable> {
    let time = wanted.time;
    WORKER.run(file, wanted, time).await
}

/// Which pages to read, and how.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Wanted {
    /// The first page, from 0. One past the end means the last.
    pub first: usize,
    /// No page is begun once this many characters are read. The first is always read.
    pub characters: usize,
    /// No page is begun after half of this time, and reading fails after all of it.
    pub time: Duration,
    /// That of the file's user or its owner, or nothing.
    pub password: String,
    /// Whether texts mark their links, so that they must be read with [`Excerpt::pieces`].
    pub links: bool,
}

/// A run of a file's pages.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Excerpt {
    /// How many pages the file has.
    pub count: usize,
    /// Where `pages` begins, from 0.
    pub first: usize,
    /// The pages that were read.
    pub pages: Vec<Page>,
    /// The letters and the address of each link.
    links: Vec<(String, String)>,
}

/// One page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// In the order of reading.
    pub blocks: Vec<Block>,
    /// Why its text may be wrong or short.
    pub doubt: Option<Doubt>,
}

/// What only a look at a page can settle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// Much of it is a picture, or letters that the file does not name.
    Picture,
    /// Its text was recognised from a scan.
    Recognised,
    /// Texts lie over one another, or a table's cells do not line up.
    Layout,
}

/// A part of a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Block {
    /// A paragraph, or a lone line with ` | ` in its wide gaps.
    Text(String),
    /// Rows that follow one another.
    Table(Table),
}

impl Page {
    /// Its paragraphs and rows. ` | ` stands between columns, also around an empty cell.
    pub fn lines(&self) -> Vec<String> {
        let lines = |block: &Block| match block {
            Block::Text(text) => vec![text.clone()],
            Block::Table(table) => table.rows.iter().map(|row| table::line_of(row)).collect(),
        };
        self.blocks.iter().flat_map(lines).collect()
    }
}
