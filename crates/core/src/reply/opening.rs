//! The first lines of a reply, within their share of the budget.

use tabhand_snapshot::{estimate_tokens, fitting_prefix};

use super::Writer;
use crate::facts::{Busy, News, Note};

pub(super) struct Opening {
    pub lines: Vec<String>,
    pub cost: usize,
    /// Those of the lines that tell of events, uncut.
    pub notes: Vec<String>,
    pub busy: Vec<String>,
    pub is_loading: bool,
    pub was_blocked: bool,
}

impl Writer<'_> {
    /// What was done and then the news, in at most `room` tokens. Call it once: it takes the news.
    pub(super) fn opening(&mut self, room: usize) -> Opening {
        let is_loading = self.notes.contains(&Note::Busy(Busy::Document));
        let mut busy = News::default();
        self.notes.iter().filter(|note| matches!(note, Note::Busy(_))).for_each(|note| busy.add(note.clone()));
        let (busy, news) = (self.word_news(&busy), self.news());
        let notes = self.word_news(&news);
        let was_blocked = news
            .by_topic()
            .flat_map(|(_, notes, _)| notes)
            .any(|note| matches!(note, Note::ScriptStopped | Note::TabReplaced { crashed: false, .. }));
        let mut lines: Vec<String> = self.said.iter().map(|line| self.masked(line)).chain(notes.clone()).collect();
        fit(&mut lines, room);
        Opening {
            cost: lines.iter().map(|line| estimate_tokens(line) + 1).sum(),
            lines,
            notes,
            busy,
            is_loading,
            was_blocked,
        }
    }
}

/// Cuts the longest lines to one length, so that short ones stay whole and none is dropped.
fn fit(lines: &mut [String], room: usize) {
    let mut costs: Vec<usize> = lines.iter().map(|line| estimate_tokens(line) + 1).collect();
    if costs.iter().sum::<usize>() <= room {
        return;
    }
    costs.sort_unstable();
    let (mut left, mut whole) = (room, 0);
    while costs[whole] <= left / (costs.len() - whole) {
        (left, whole) = (left - costs[whole], whole + 1);
    }
    let share = left / (costs.len() - whole);
    for line in lines.iter_mut().filter(|line| estimate_tokens(line) >= share) {
        *line = format!("{}…", fitting_prefix(line, share.saturating_sub(2), estimate_tokens));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_and_short_ones_stay_whole() {
        let mut lines = ["word ".repeat(500), "the server answered with HTTP status 500".into(), "tab 2 closed".into()];
        fit(&mut lines, 60);
        assert!(lines[0].ends_with('…'));
        assert_eq!(lines[1..], ["the server answered with HTTP status 500", "tab 2 closed"]);
        assert!(lines.iter().map(|line| estimate_tokens(line) + 1).sum::<usize>() <= 60);
    }
}
