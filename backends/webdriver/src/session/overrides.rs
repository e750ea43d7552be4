//! What a session changes while it runs: emulation and fixed responses.

use serde_json::{Value, json};
use tabhand_backend::{Emulation, Responder, Result};

use super::Session;
use super::link::Link;

impl Link {
    /// The CDP command for a tab's colour scheme, for which BiDi has none.
    pub(super) fn color_scheme(&self) -> (&'static str, Value) {
        let scheme = self.state().emulation.color_scheme.unwrap_or_default();
        ("Emulation.setEmulatedMedia", json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}))
    }
}

impl Session {
    /// Sends only what has changed, so that an older browser fails only at what it lacks.
    pub(super) async fn set_emulation(&self, new: &Emulation) -> Result<()> {
        let settings = |it: &Emulation| {
            let place = it.location.map(|(latitude, longitude)| json!({"latitude": latitude, "longitude": longitude}));
            let size = json!({"width": it.viewport.width, "height": it.viewport.height});
            [
                ("emulation.setTouchOverride", "maxTouchPoints", json!(it.touch.then_some(5))),
                (
                    "emulation.setNetworkConditions",
                    "networkConditions",
                    json!(it.offline.then(|| json!({"type": "offline"}))),
                ),
                (
                    "emulation.setUserAgentOverride",
                    "userAgent",
                    json!(it.user_agent.as_ref().or(self.user_agent.as_ref())),
                ),
                ("emulation.setGeolocationOverride", "coordinates", json!(place)),
                ("browsingContext.setViewport", "viewport", size),
            ]
        };
        let old = self.link.state().emulation.clone();
        for ((method, field, value), (.., before)) in settings(new).into_iter().zip(settings(&old)) {
            if value != before {
                self.send(method, json!({field: value, "userContexts": ["default"]})).await?;
            }
        }
        self.link.state().emulation = new.clone();
        if old.color_scheme != new.color_scheme {
            let (method, params) = self.link.color_scheme();
            let tabs: Vec<_> =
                self.link.state().tabs.iter().filter(|(_, it)| it.dialog.is_none()).map(|(id, _)| id.clone()).collect();
            for tab in tabs {
                self.send_cdp(&tab.0, method, params.clone()).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn set_responder(&self, responder: Option<Responder>) -> Result<()> {
        let is_wanted = responder.is_some();
        self.link.state().responder = responder;
        // chromedriver's own interception lets a CORS preflight go to the server.
        if let Some(devtools) = &self.devtools {
            return self
                .link
                .unless_lost(None, super::devtools::intercept(&self.link, devtools).parse())
                .await
                .map(drop);
        }
        let intercept = self.link.state().responders_intercept.clone();
        let intercept = match (intercept, is_wanted) {
            (None, true) => Some(self.send("network.addIntercept", json!({"phases": ["beforeRequestSent"]})).await?),
            (Some(intercept), false) => self.send("network.removeIntercept", intercept).await.map(|_| None)?,
            (intercept, _) => intercept,
        };
        self.link.state().responders_intercept = intercept;
        Ok(())
    }
}
