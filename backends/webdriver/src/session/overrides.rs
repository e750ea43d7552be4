//! What a session changes while it runs: emulation and fixed responses.

use serde_json::{Value, json};
use tabhand_backend::{Emulation, Error, Responder, Result};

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
    fn check_sees_workers(&self, is_needed: bool, what: &str) -> Result<()> {
        if is_needed && !self.capabilities.respond {
            let advice = "Use a local driver or a Selenium Grid, with a current browser";
            return Err(Error::Unsupported(format!(
                "{what} here, since workers would still reach the server. {advice}"
            )));
        }
        Ok(())
    }

    /// An older browser lacks the command, and keeps its own screen.
    pub(super) async fn size_screen(&self) {
        let params = json!({"screenArea": self.link.viewport()["viewport"], "userContexts": ["default"]});
        _ = self.send("emulation.setScreenSettingsOverride", params).await;
    }

    /// Sends only what has changed, so that an older browser fails only at what it lacks.
    pub(super) async fn set_emulation(&self, new: &Emulation) -> Result<()> {
        self.check_sees_workers(new.offline, "being offline")?;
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
        self.size_screen().await;
        if self.is_chromium() && old.user_agent != new.user_agent {
            let hints = new.user_agent.as_deref().map(tabhand_rpc::chromium::client_hints);
            let params = json!({"clientHints": hints, "userContexts": ["default"]});
            _ = self.send("userAgentClientHints.setClientHintsOverride", params).await;
        }
        if let Some(devtools) = self.devtools.as_ref().filter(|_| old.offline != new.offline) {
            self.link.unless_lost(None, super::devtools::intercept(&self.link, devtools).parse()).await?;
            self.link.hold_sockets().await?;
        }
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
        self.check_sees_workers(is_wanted, "fixed responses")?;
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
