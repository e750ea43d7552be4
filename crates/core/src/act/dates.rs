//! Sets a date that a page takes in segments, or only through a calendar.

use tabhand_backend::Key;

use super::Action;
use super::typing::Entry;
use crate::facts::{Done, Problem, ReadAs, Step};
use crate::keys::tap;
use crate::protocol::{CalendarMove, CalendarStep, ReadBack, ShowsDate};

/// A calendar that has only buttons for months is turned through at most twenty years.
const MAX_TURNS: usize = 240;

impl Action<'_> {
    pub(super) async fn set_segments(&mut self, entry: Entry) -> Step<Done> {
        let had_calendar = self.shows_calendar(&entry).await?;
        let mut read = ReadAs::Same;
        for segment in &entry.ready.segments {
            let part = self.ready_entry(&entry.target.beside(segment.id), segment.text.clone()).await?;
            if let Done::Typed { read: unsure @ (ReadAs::Unreadable | ReadAs::Interrupted), .. } =
                self.set_entry(part).await?
            {
                read = unsure;
            }
        }
        // Some open a calendar on the focus, which would cover what comes next.
        if !had_calendar && self.pause().await? && self.shows_calendar(&entry).await? {
            self.input(&tap(Key::Named("Escape"))).await?;
        }
        Ok(entry.done(read))
    }

    pub(super) async fn pick_date(&mut self, entry: Entry) -> Step<Done> {
        if entry.ready.was.as_deref() == Some(entry.text.trim()) {
            return Ok(entry.done(ReadAs::Same));
        }
        if !self.shows_calendar(&entry).await? {
            self.click_on(&entry.target).await?;
        }
        let picked = self.turn_to_day(&entry).await;
        if picked.is_err() && self.shows_calendar(&entry).await? {
            self.input(&tap(Key::Named("Escape"))).await?;
        }
        let typed = self.page.call_on(&entry.target, &ReadBack { is_last: true, settles: true }).await?;
        let now = typed.text.unwrap_or(typed.label);
        let has_changed = Some(&now) != entry.ready.was.as_ref();
        self.changed_values += u32::from(has_changed);
        picked?;
        if now == entry.text.trim() {
            return Ok(entry.done(ReadAs::Same));
        }
        let is_that_day =
            self.page.call_on(&entry.target, &ShowsDate { text: now.clone(), date: entry.text.clone() }).await?;
        match (is_that_day, has_changed) {
            (Some(true), _) | (None, true) => Ok(entry.done(ReadAs::Other(Some(now)))),
            (Some(false), true) => {
                Err(Problem::OtherValue { field: entry.field, wanted: entry.text, holds: now }.into())
            }
            // The calendar does not take that day, or waits for its own button.
            (_, false) => Err(Problem::TextNotTaken { field: entry.field, holds: Some(now) }.into()),
        }
    }

    async fn shows_calendar(&self, entry: &Entry) -> Step<bool> {
        let next = self.page.call_on(&entry.target, &CalendarStep { date: String::new() }).await?;
        Ok(!matches!(next, CalendarMove::NoCalendar))
    }

    async fn turn_to_day(&mut self, entry: &Entry) -> Step<()> {
        let mut has_calendar = false;
        for _ in 0..MAX_TURNS {
            let beside = |id| entry.target.beside(id);
            match self.page.call_on(&entry.target, &CalendarStep { date: entry.text.clone() }).await? {
                CalendarMove::Pick { id } => return self.click_on(&beside(id)).await,
                CalendarMove::Turn { id } => self.click_on(&beside(id)).await?,
                // If a field of the calendar does not work, its buttons do.
                CalendarMove::Type { id, text } => self.fill_aside(&beside(id), &text).await?,
                CalendarMove::Choose { id, text } => {
                    let changed = self.changed_values;
                    _ = Box::pin(self.choose(&beside(id), &[text])).await;
                    self.changed_values = changed;
                }
                CalendarMove::OutOfRange => {
                    has_calendar = true;
                    break;
                }
                CalendarMove::NoCalendar => break,
            }
            has_calendar = true;
        }
        Err(Problem::DayNotOffered { field: entry.field.clone(), date: entry.text.clone(), has_calendar }.into())
    }
}
