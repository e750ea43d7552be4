//! Pressing keys in whatever has the focus.

use tabhand_backend::{Key, Navigation};
use tabhand_snapshot::Focus;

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

impl Action<'_> {
    /// Whether these keys would type a character of a password, which no reply or file may then name.
    pub async fn spells_password(&self, modifiers: &[Key], key: Key) -> Step<bool> {
        let is_character = matches!(key, Key::Char(_) | Key::Numpad('0'..='9'))
            && modifiers.iter().all(|it| *it == Key::Named("Shift"));
        Ok(is_character && self.browser().call(&self.tab, &self.frame, &Focused {}, None).await?.is_password)
    }

    #[boxed]
    pub async fn press(&mut self, written: &str, modifiers: &[Key], key: Key, count: u32) -> Step<()> {
        let (mut sent, mut is_there) = (0, true);
        self.page.seal_fields(&self.tab, &self.frame).await?;
        if let Some(is_plain) = pastes(modifiers, key) {
            let items = self.browser().clipboard().iter().filter(|it| !is_plain || it.mime == "text/plain");
            let offer = OfferClipboard { items: items.cloned().collect() };
            self.browser().call(&self.tab, &self.frame, &offer, None).await?;
        }
        // Each press is a frame of its own, or a page that draws between keys would drop some.
        while sent < count && is_there {
            (is_there, sent) = (self.send(&holding(modifiers, tap(key))).await?, sent + 1);
            let to = shortcut(modifiers, key);
            if is_there && (sent < count || to.is_some()) {
                let handled = self.browser().call(&self.tab, &self.frame, &KeyHandled {}, None).await;
                let handled = self.unless_interrupted(handled).await?;
                let has_navigated = self.start.has_navigated(&*self.browser().state()?, &self.tab);
                is_there = handled.is_some() && !has_navigated;
                if let Some(to) = to.filter(|_| is_there && handled == Some(false)) {
                    self.start_navigation(to, "that page").await?;
                    (self.frame, is_there) = (self.tab.frame(), false);
                }
            }
        }
        self.show = Show::Change(Focus::Matters);
        if is_there && self.browser().vault().is_near() {
            let stop = self.browser().call(&self.tab, &self.frame, &SealedStop {}, None).await;
            if let Some(target) = self.unless_interrupted(stop).await?.flatten() {
                return Err(Problem::Refused(Refusal::Sealed { target }, self.focused().await?).into());
            }
        }
        self.did(Done::Pressed { key: written.into(), times: sent, of: count });
        Ok(())
    }

    pub(super) async fn press_enter(&mut self) -> Step<()> {
        self.send(&tap(Key::Named("Enter"))).await?;
        self.did(Done::PressedEnter);
        Ok(())
    }
}
