//! Observations that did not fit one reply, and the cursors that go on in them.

use std::collections::VecDeque;
use std::sync::Arc;

use tabhand_snapshot::{Format, Header, Pages};

use crate::facts::{Problem, Step};

/// An agent may read a section in the middle of paging through a page.
const KEPT_PAGED: usize = 3;

/// An observation that did not fit one reply.
pub(crate) struct Paged {
    serial: u32,
    pub header: Header,
    pub content: Content,
}

pub(crate) enum Content {
    Tree(Pages, Format, usize),
    /// Pages of Markdown, or of a table.
    Text(Vec<String>),
}

/// Which observation, and where in it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Cursor {
    serial: u32,
    position: usize,
}

impl Cursor {
    pub fn parse(text: &str) -> Option<Self> {
        let (serial, position) = text.trim().trim_matches('"').strip_prefix('c')?.split_once('-')?;
        Some(Self { serial: serial.parse().ok()?, position: position.parse().ok()? })
    }
}

impl std::fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "c{}-{}", self.serial, self.position)
    }
}

impl Paged {
    /// The cursor for a position in it.
    pub fn cursor(&self, position: usize) -> String {
        Cursor { serial: self.serial, position }.to_string()
    }

    fn holds(&self, position: usize) -> bool {
        match &self.content {
            Content::Tree(pages, ..) => position < pages.line_count().max(1),
            Content::Text(pages) => position < pages.len(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Cursors {
    kept: VecDeque<Arc<Paged>>,
    last_serial: u32,
}

impl Cursors {
    /// Its cursors work once it is [kept](Self::keep).
    pub fn begin(&self, header: Header, content: Content) -> Paged {
        Paged { serial: self.last_serial + 1, header, content }
    }

    pub fn keep(&mut self, paged: Paged) {
        self.last_serial = paged.serial;
        self.kept.truncate(KEPT_PAGED - 1);
        self.kept.push_front(Arc::new(paged));
    }

    /// The observation and the position that a written cursor names.
    pub fn find(&self, written: &str) -> Step<(Arc<Paged>, usize)> {
        let found = Cursor::parse(written).and_then(|Cursor { serial, position }| {
            let paged = self.kept.iter().find(|paged| paged.serial == serial && paged.holds(position))?;
            Some((Arc::clone(paged), position))
        });
        found.ok_or_else(|| Problem::UnknownCursor(written.into()).into())
    }

    pub(super) fn clear(&mut self) {
        self.kept.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_is_read_back_and_a_damaged_one_is_never_another() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let cursor = Cursor { serial: random.u32(..), position: random.usize(..) };
            let mut text = cursor.to_string();
            assert_eq!(Cursor::parse(&format!(" \"{text}\"\n")), Some(cursor));
            text.insert(random.usize(..=text.len()), ['x', 'é', '.', 'c'][random.usize(..4)]);
            assert_eq!(Cursor::parse(&text), None, "{text}");
        }
    }
}
