//! Input in smaller parts than a click or a press, for models that work by coordinates. A flow has no steps for these.

use std::time::Duration;

use super::Task;
use crate::act::{self, Action, Chord};
use crate::error::{Error, ErrorKind, Result};
use crate::keys::{parse_chord, parse_modifier};
use crate::options::Mouse;
use crate::output::Reply;
use crate::protocol::Point;
use crate::record::RecordedCall;

const MAX_HELD_KEYS: usize = 8;

impl Task {
    /// Moves the pointer to a point of the screen, and presses the button, releases it or turns the wheel there.
    ///
    /// Between [`Mouse::Down`] and [`Mouse::Up`], [`hover`](Self::hover) drags.
    pub async fn mouse(&mut self, mouse: Mouse, (x, y): (f64, f64)) -> Result<Reply> {
        if !matches!(mouse, Mouse::Wheel(..)) {
            self.recording.next(|| RecordedCall::Remark("the mouse's button was used here, and is not replayed"));
            self.intend("using the mouse");
        }
        run!(self, async {
            let begun = Action::begin_at_focus(&mut self.page).await;
            act!(self, begun, |action| act::mouse(&mut action, Point { x, y }, mouse))
        })
    }

    /// Scrolls an element into view, and shows the new view.
    pub async fn scroll_to(&mut self, target: &str) -> Result<Reply> {
        run!(self, async {
            let target = self.page.await_target(target).await?;
            act!(self, |action| act::reveal(&mut action, &target))
        })
    }

    /// Holds keys down for up to 30 seconds: a chord such as `Shift+ArrowRight`, or several plain keys.
    pub async fn hold_keys(&mut self, keys: &[String], time: Duration) -> Result<Reply> {
        let (modifiers, plain): (Vec<_>, Vec<_>) = keys.iter().cloned().partition(|key| parse_modifier(key).is_ok());
        let wrong = || {
            let message = format!("hold one chord, or up to {MAX_HELD_KEYS} keys with no modifier.");
            Error::new(ErrorKind::Argument, message)
        };
        let written = [&modifiers[..], &plain].concat().join("+");
        let (held, key) = if plain.len() > 1 {
            let alone =
                |key: &String| parse_chord(key).and_then(|it| it.0.is_empty().then_some(it.1).ok_or_else(wrong));
            let mut all = plain.iter().map(alone).collect::<Result<Vec<_>>>()?;
            let last = all.pop().filter(|_| modifiers.is_empty() && all.len() < MAX_HELD_KEYS).ok_or_else(wrong)?;
            (all, last)
        } else {
            parse_chord(&written)?
        };
        self.recording.next(|| RecordedCall::Remark("a key was held here, and is not replayed"));
        self.intend("holding a key");
        run!(self, self.time_with(Some(time)), async {
            let chord = Chord { modifiers: &held, key, hold: act::checked_hold(Some(time))? };
            act!(self, Action::begin_at_focus(&mut self.page).await, |action| async {
                let is_private = Chord { modifiers: &held[..if plain.len() > 1 { 0 } else { held.len() }], ..chord };
                let is_private = is_private.spells_password(&action).await?;
                chord.press(&mut action, if is_private { "(password)" } else { &written }, 1).await
            })
        })
    }
}
