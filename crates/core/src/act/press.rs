//! Pressing keys in whatever has the focus.

use std::time::Duration;

use tabhand_backend::{Key, Navigation};
use tabhand_snapshot::Focus;

use super::navigate::start_navigation;
use super::{Action, Show};
use crate::boxed;
use crate::facts::{Done, Problem, Step};
use crate::keys::{holding, tap};
use crate::protocol::{Focused, KeyHandled, OfferClipboard, Refusal, SealedStop};

/// What a browser's window does on these keys. Input goes to the page, and never reaches the window.
fn shortcut(modifiers: &[Key], key: Key) -> Option<Navigation> {
    let holds = |name| modifiers.contains(&Key::Named(name));
    match key {
        Key::Named("F5") => Some(Navigation::Reload),
        Key::Char('r' | 'R') if (holds("Control") || holds("Meta")) && !holds("Alt") => Some(Navigation::Reload),
        Key::Named("ArrowLeft") if modifiers == [Key::Named("Alt")] => Some(Navigation::Back),
        Key::Named("ArrowRight") if modifiers == [Key::Named("Alt")] => Some(Navigation::Forward),
        _ => None,
    }
}

/// `Some(true)` if the keys paste plain text only.
fn pastes(modifiers: &[Key], key: Key) -> Option<bool> {
    let holds = |name| modifiers.contains(&Key::Named(name));
    match key {
        Key::Char('v' | 'V') if holds("Control") || holds("Meta") => Some(holds("Shift")),
        Key::Named("Insert") if holds("Shift") => Some(false),
        _ => None,
    }
}

/// A key, and those that are held meanwhile.
pub(crate) struct Chord<'a> {
    pub modifiers: &'a [Key],
    pub key: Key,
    /// How long they all stay down.
    pub hold: Option<Duration>,
}

impl Chord<'_> {
    /// Whether these keys would type a character of a password, which no reply or file may then name.
    pub async fn spells_password(&self, action: &Action<'_>) -> Step<bool> {
        let Self { modifiers, key, .. } = *self;
        let is_character = matches!(key, Key::Char(_) | Key::Numpad('0'..='9'))
            && modifiers.iter().all(|it| *it == Key::Named("Shift"));
        Ok(is_character && action.browser().call(&action.tab, &action.frame, &Focused {}, None).await?.is_password)
    }

    #[boxed]
    pub async fn press(&self, action: &mut Action<'_>, written: &str, count: u32) -> Step<()> {
        let Self { modifiers, key, hold } = *self;
        let (mut sent, mut is_there) = (0, true);
        action.page.seal_fields(&action.tab, &action.frame).await?;
        if let Some(is_plain) = pastes(modifiers, key) {
            let items = action.browser().privacy.clipboard().iter().filter(|it| !is_plain || it.mime == "text/plain");
            let offer = OfferClipboard { items: items.cloned().collect() };
            action.browser().call(&action.tab, &action.frame, &offer, None).await?;
        }
        // Each press is a frame of its own, or a page that draws between keys would drop some.
        while sent < count && is_there {
            (is_there, sent) = (self.strike(action).await?, sent + 1);
            let to = shortcut(modifiers, key);
            if is_there && (sent < count || to.is_some()) {
                let handled = action.browser().call(&action.tab, &action.frame, &KeyHandled {}, None).await;
                let handled = action.unless_interrupted(handled).await?;
                let has_navigated = action.start.has_navigated(&*action.browser().state()?, &action.tab);
                is_there = handled.is_some() && !has_navigated;
                if let Some(to) = to.filter(|_| is_there && handled == Some(false)) {
                    start_navigation(action, to, "that page").await?;
                    (action.frame, is_there) = (action.tab.frame(), false);
                }
            }
        }
        action.show = Show::Change(Focus::Matters);
        if is_there && action.browser().vault().is_near() {
            let stop = action.browser().call(&action.tab, &action.frame, &SealedStop {}, None).await;
            if let Some(target) = action.unless_interrupted(stop).await?.flatten() {
                return Err(Problem::Refused(Refusal::Sealed { target }, action.focused().await?).into());
            }
        }
        let pressed = Done::Pressed { key: written.into(), times: sent, of: count };
        action.did(hold.map_or(pressed, |time| Done::Held(written.into(), time)));
        Ok(())
    }

    async fn strike(&self, action: &mut Action<'_>) -> Step<bool> {
        let events = holding(self.modifiers, tap(self.key));
        let Some(time) = self.hold else { return action.send(&events).await };
        let (down, up) = events.split_at(events.len() / 2);
        let is_there = action.send(down).await?;
        if is_there {
            tokio::time::sleep(time).await;
        }
        Ok(action.send(up).await? && is_there)
    }
}

impl Action<'_> {
    pub(super) async fn press_enter(&mut self) -> Step<()> {
        self.send(&tap(Key::Named("Enter"))).await?;
        self.did(Done::PressedEnter);
        Ok(())
    }
}
