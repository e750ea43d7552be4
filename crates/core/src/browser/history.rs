//! What outlives a session, so that a recovery loses no news and reuses no number.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::log::Log;
use crate::facts::{News, Note};
use crate::output::ConsoleEntry;

const MAX_CONSOLE_ENTRIES: usize = 1000;

#[derive(Default)]
pub(crate) struct History {
    pub console: VecDeque<ConsoleEntry>,
    /// How many entries the console has ever had.
    pub(super) logged: u64,
    pub log: Log,
    pub(super) news: News,
    /// Alive while a script runs, whose steps' replies the agent does not see.
    news_hold: Weak<()>,
    /// The downloads that no reply has told.
    pub(super) downloaded: Vec<PathBuf>,
    pub(super) all_downloads: Vec<PathBuf>,
    pub(super) has_download_near_secret: bool,
    /// Every origin that was visited, and whether that was after its storage was last read.
    pub(super) origins: BTreeMap<String, bool>,
    pub(super) last_tab_number: u32,
}

impl History {
    /// Makes news of the requests that fixed responses have answered, also of those that are not logged.
    pub fn note_fixed(&mut self) {
        self.log.answered.take_untold().into_iter().for_each(|url| self.news.add(Note::Fixed(url)));
    }

    /// Until this is dropped, no reply takes the news.
    pub fn hold_news(&mut self) -> Arc<()> {
        let hold = Arc::new(());
        self.news_hold = Arc::downgrade(&hold);
        hold
    }

    fn holds_news(&self) -> bool {
        self.news_hold.strong_count() > 0
    }

    pub fn has_news(&self) -> bool {
        !self.holds_news() && !self.news.is_empty()
    }

    /// Whether notes of earlier pages may still be worded.
    pub(super) fn has_untold(&self) -> bool {
        self.holds_news() || !self.news.is_empty()
    }

    /// Only a reply that goes to the agent may take the news.
    pub fn take_news(&mut self) -> News {
        if self.holds_news() { News::default() } else { std::mem::take(&mut self.news) }
    }

    pub fn take_downloads(&mut self) -> Vec<PathBuf> {
        if self.holds_news() { Vec::new() } else { std::mem::take(&mut self.downloaded) }
    }

    pub(super) fn add_to_console(&mut self, entry: ConsoleEntry) {
        if self.console.len() == MAX_CONSOLE_ENTRIES {
            self.console.pop_front();
        }
        self.console.push_back(entry);
        self.logged += 1;
    }
}
