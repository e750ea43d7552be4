//! Pressing keys in whatever has the focus.

use tabhand_backend::Key;
use tabhand_snapshot::Focus;

use super::{Action, Show};
use crate::facts::{Done, Step};
use crate::keys::{holding, tap};

impl Action<'_> {
    pub async fn press(&mut self, written: &str, modifiers: &[Key], key: Key) -> Step<()> {
        self.send(&holding(modifiers, tap(key))).await?;
        self.show = Show::Change(Focus::Matters);
        self.did(Done::Pressed(written.into()));
        Ok(())
    }

    pub(super) async fn press_enter(&mut self) -> Step<()> {
        self.send(&tap(Key::Named("Enter"))).await?;
        self.did(Done::PressedEnter);
        Ok(())
    }
}
