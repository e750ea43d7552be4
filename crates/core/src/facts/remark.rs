//! What a reply says beside a table or a text, so that a part does not pass for the whole.

use tabhand_snapshot::Node;

use crate::protocol::{Doubt, Mention};

#[derive(Debug, Clone)]
#[allow(dead_code, reason = "some arise only with the feature `pdf`")]
pub(crate) enum Remark {
    /// The control that shows more rows, and why it was not followed further than was asked.
    Pager {
        control: Mention,
        document: u32,
        end: Option<PagerEnd>,
    },
    /// How often it was clicked.
    Turned(usize),
    Placeholders(usize),
    /// Why what was read of a drawing may not be all.
    Surveyed(Doubt),
    OtherTable(Node),
    /// Which of a file's tables was read.
    Chosen(String),
    OtherGrid {
        name: String,
        rows: usize,
        is_hidden: bool,
    },
    /// The lines above a file's header, and a row of units below it.
    Titles(Vec<String>),
    GuessedEncoding(&'static str),
    /// A PDF was read up to this page.
    ReadUpTo(usize),
    /// These pages of a PDF may have been misread.
    DoubtfulPages(Vec<usize>),
    OnlyArticle,
}

#[derive(Debug, Clone)]
pub(crate) enum PagerEnd {
    Unchanged,
    OutOfTime,
    /// With the error's first line.
    Failed(String),
}
