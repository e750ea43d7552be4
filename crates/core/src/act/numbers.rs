//! Brings a slider or a spin button to an exact value, by keys whose effect is learnt from the page.

use tabhand_backend::Key;

use super::Action;
use super::typing::Entry;
use crate::facts::{Done, Problem, ReadAs, Step};
use crate::keys::tap;
use crate::protocol::{CommitChange, Method, Typed};

/// The keys for more and for less.
type Pair = (&'static str, &'static str);
const ACROSS: Pair = ("ArrowRight", "ArrowLeft");
const UPWARDS: Pair = ("ArrowUp", "ArrowDown");
const PAGES: Pair = ("PageUp", "PageDown");
/// With more steps than this to go, the page keys are tried.
const MANY_STEPS: f64 = 60.0;
const MAX_BURST: f64 = 200.0;

fn number(typed: &Typed) -> Option<f64> {
    typed.text.as_ref()?.trim().parse().ok()
}

/// Steps such as 0.1 do not add up exactly.
fn is_at(now: f64, goal: f64) -> bool {
    (now - goal).abs() <= 1e-9 * goal.abs().max(1.0)
}

impl Action<'_> {
    pub(super) async fn set_number(&mut self, mut entry: Entry) -> Step<Done> {
        let (text, was) = (entry.text.trim().to_owned(), entry.ready.was.clone().unwrap_or_default());
        let (goal, start) = (text.parse::<f64>().ok(), was.parse::<f64>().ok());
        let is_met = |typed: &Typed| match goal.zip(number(typed)) {
            Some((goal, now)) => is_at(now, goal),
            None => typed.label.eq_ignore_ascii_case(&text),
        };
        let mut now = self.read_back(&entry, false, false).await?;
        if !is_met(&now) && entry.ready.method == Method::SpinButton {
            // A word is chosen by its first letter, and the part of a date then passes the focus on.
            let typed = text.chars().take(if goal.is_some() { usize::MAX } else { 1 });
            self.input(&typed.flat_map(|c| tap(Key::Char(c))).collect::<Vec<_>>()).await?;
            now = self.read_back(&entry, false, false).await?;
            if !is_met(&now) {
                entry = self.ready_entry(&entry.target, text.clone()).await?;
            }
        }
        if !is_met(&now) && entry.ready.method == Method::Range {
            self.page.call_on(&entry.target, &CommitChange {}).await?;
            now = self.read_back(&entry, false, false).await?;
        }
        let mut nearest = None;
        if let (false, Some(goal)) = (is_met(&now), goal) {
            nearest = self.step_to(&entry, number(&now), goal).await?.filter(|now| !is_at(*now, goal));
            if let (Some(now), Some(start)) = (nearest, start) {
                self.step_to(&entry, Some(now), start).await?;
            }
        }
        let now = self.read_back(&entry, true, false).await?;
        self.changed_values += u32::from(now.text.as_ref() != Some(&was));
        match now.text.clone() {
            _ if is_met(&now) => Ok(entry.done(ReadAs::Same)),
            None => Ok(entry.done(ReadAs::Unreadable)),
            Some(holds) => {
                let nearest = nearest.filter(|nearest| Some(*nearest) != start);
                Err(Problem::ValueNotReached { field: entry.field, wanted: text, nearest, holds }.into())
            }
        }
    }

    /// Returns the value at which it stopped: the goal, or as near as the widget goes.
    async fn step_to(&mut self, entry: &Entry, now: Option<f64>, goal: f64) -> Step<Option<f64>> {
        let pairs = if entry.ready.method == Method::SpinButton { [UPWARDS; 2] } else { [ACROSS, UPWARDS] };
        // An empty spin button gets a value from its first key.
        let now = if now.is_some() { now } else { self.press_and_read(entry, pairs[0].0, 1.0, None).await? };
        let Some(mut now) = now else { return Ok(None) };
        // The last try is for a slider that runs the other way, and is at its end.
        for (pair, way) in [(pairs[0], 1.0), (pairs[1], 1.0), (pairs[0], -1.0)] {
            let Some(step) = self.learn_step(entry, pair, &mut now, goal, way).await? else { continue };
            if ((goal - now) / step).abs() > MANY_STEPS
                && let Some(page) = self.learn_step(entry, PAGES, &mut now, goal, 1.0).await?
            {
                self.approach(entry, PAGES, page, &mut now, goal).await?;
            }
            self.approach(entry, pair, step, &mut now, goal).await?;
            break;
        }
        Ok(Some(now))
    }

    /// Presses one key of a pair. Returns what the first of the pair adds, if the value moved.
    async fn learn_step(&mut self, entry: &Entry, pair: Pair, now: &mut f64, goal: f64, way: f64) -> Step<Option<f64>> {
        if is_at(*now, goal) {
            return Ok(None);
        }
        let (before, sign) = (*now, (goal - *now).signum() * way);
        *now = self
            .press_and_read(entry, if sign > 0.0 { pair.0 } else { pair.1 }, 1.0, Some(before))
            .await?
            .unwrap_or(before);
        Ok((*now != before).then_some((*now - before) * sign))
    }

    /// Some widgets drop keys that come faster than they draw, so each burst is read back and the rest is sent again.
    async fn approach(&mut self, entry: &Entry, pair: Pair, step: f64, now: &mut f64, goal: f64) -> Step<()> {
        loop {
            let (count, gap) = (((goal - *now) / step).round(), (goal - *now).abs());
            if count == 0.0 || tokio::time::Instant::now() >= self.browser().deadline() {
                return Ok(());
            }
            let key = if count > 0.0 { pair.0 } else { pair.1 };
            *now = self.press_and_read(entry, key, count.abs().min(MAX_BURST), Some(*now)).await?.unwrap_or(*now);
            if (goal - *now).abs() >= gap {
                return Ok(());
            }
        }
    }

    async fn press_and_read(
        &mut self,
        entry: &Entry,
        key: &'static str,
        count: f64,
        before: Option<f64>,
    ) -> Step<Option<f64>> {
        self.input(&vec![tap(Key::Named(key)); count as usize].concat()).await?;
        match number(&self.read_back(entry, false, false).await?) {
            now if now == before => Ok(number(&self.read_back(entry, false, true).await?)),
            now => Ok(now),
        }
    }
}
