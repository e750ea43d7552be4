//! Works around chromedriver 156 forgetting a frame's script realm.
//!
//! When a blank frame starts its first navigation, chromedriver makes every command wait for a new realm. None comes
//! if the page is of the same origin and takes over the window, or if the navigation ends without a page.
//!
//! It also drops a realm of a frame in another process when one with the same number ends in the parent's process.

use serde_json::{Value, json};
use tabhand_backend::{Result, WORLD};

use super::state::{Realm, State};
use super::{Session, text};

impl Realm {
    pub fn navigation_started(&mut self) {
        self.is_forgotten |= self.id.is_some() && !self.has_committed;
    }

    pub fn committed(&mut self, url: &str) {
        self.has_committed |= !url.starts_with("about:blank");
    }
}

impl State {
    pub fn realm_created(&mut self, frame: &str, params: &Value) {
        let Some(realm) = self.frames.get_mut(frame).map(|frame| &mut frame.realm) else { return };
        match params["sandbox"].as_str() {
            None => (realm.id, realm.is_forgotten) = (Some(text(&params["realm"])), false),
            Some(WORLD) => realm.sandbox_id = Some(text(&params["realm"])),
            Some(_) => {}
        }
    }

    pub fn realm_destroyed(&mut self, id: &str) {
        for (frame_id, frame) in &mut self.frames {
            let realm = &mut frame.realm;
            if realm.id.take_if(|own| own == id).is_some() {
                realm.is_forgotten = false;
            } else if realm.sandbox_id.take_if(|own| own == id).is_none() {
                continue;
            }
            let is_isolated = self.tabs.get(&frame.tab).is_some_and(|tab| tab.isolated_frames.contains(frame_id));
            realm.is_forgotten |= is_isolated && frame.pending.is_none();
        }
    }
}

impl Session {
    /// Has Chromium announce its realms again, if chromedriver is waiting for this frame's.
    pub(super) async fn resync_realm(&self, frame: &str) -> Result<()> {
        if !self.link.state().frames.get(frame).is_some_and(|frame| frame.realm.is_forgotten) {
            return Ok(());
        }
        let target = self.send_to(frame, "goog:cdp.getSession", json!({"context": frame})).await?;
        // Enabling would otherwise repeat every console message.
        for method in ["Runtime.discardConsoleEntries", "Runtime.disable", "Runtime.enable"] {
            self.bidi
                .call("goog:cdp.sendCommand", json!({"session": target["session"], "method": method, "params": {}}));
        }
        Ok(())
    }
}
