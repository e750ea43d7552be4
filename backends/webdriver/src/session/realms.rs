//! Works around chromedriver 156 forgetting a frame's script realm.
//!
//! When a blank frame starts its first navigation, chromedriver makes every command wait for a new realm. None comes
//! if the page is of the same origin and takes over the window, or if the navigation ends without a page.

use serde_json::{Value, json};
use tabhand_backend::Result;

use super::state::State;
use super::{Session, text};

/// The realm of a frame's own world.
#[derive(Default)]
pub(super) struct Realm {
    id: Option<String>,
    is_forgotten: bool,
    /// Whether the frame has left its first, blank document.
    has_committed: bool,
}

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
        if let Some(frame) = self.frames.get_mut(frame).filter(|_| params["sandbox"].is_null()) {
            (frame.realm.id, frame.realm.is_forgotten) = (Some(text(&params["realm"])), false);
        }
    }

    pub fn realm_destroyed(&mut self, id: &str) {
        if let Some(frame) = self.frames.values_mut().find(|frame| frame.realm.id.as_deref() == Some(id)) {
            (frame.realm.id, frame.realm.is_forgotten) = (None, false);
        }
    }
}

impl Session {
    /// Has Chromium announce its realms again, if chromedriver is waiting for this frame's.
    pub(super) async fn recall_realm(&self, frame: &str) -> Result<()> {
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
