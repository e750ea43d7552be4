//! Reads the text of PDF files. The files are untrusted, so reading has limits on time and memory.

mod columns;
mod extract;
mod fields;
mod layout;
mod lines;
mod sight;
mod worker;

use std::time::Duration;

use serde::{Deserialize, Serialize};
pub use worker::{isolate_pdfs, read};

/// Which pages to read.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Wanted {
    /// The first page, from 0. One past the end means the last.
    pub first: usize,
    /// No page is begun once this many characters are read. The first is always read.
    pub characters: usize,
    /// No page is begun after half of this time, and reading fails after all of it.
    pub time: Duration,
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
}

/// One page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// Paragraphs and rows, in the order of reading. ` | ` stands between columns, also around an empty cell.
    pub paragraphs: Vec<String>,
    /// Whether much of it is a picture, or letters that the file does not name.
    pub needs_vision: bool,
}

/// Why a file has no excerpt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unreadable {
    /// It is no PDF, or a damaged one.
    Damaged,
    /// It needs a password.
    Locked,
    /// It takes more time or memory than is allowed.
    OverLimit,
    /// The process that reads it could not start.
    NoWorker,
}
