//! What a session changes while it runs: emulation and fixed responses. Every target must be told of each.

use chromiumoxide::cdp::browser_protocol::fetch;
use serde_json::json;
use tabhand_backend::{Emulation, Responder};
use tabhand_rpc::Call;

use super::{SessionKey, State};
use crate::link::Link;

impl State {
    /// The way to each live page target of a session, and whether it is a tab's top.
    fn pages_of(&self, key: SessionKey) -> impl Iterator<Item = (Link, bool)> {
        let live = self.targets.iter().filter(move |(_, target)| target.session == key && !target.crashed);
        live.filter_map(|(id, target)| target.page.as_ref().map(|(tab, root)| (self.link.to(id), *root == tab.frame())))
    }

    /// A tab under a dialog answers only once that is closed, so it is told but not waited for.
    fn will_answer(&self, link: &Link) -> bool {
        let page = link.target.as_ref().and_then(|id| self.targets.get(id)?.page.as_ref());
        page.and_then(|(tab, _)| self.tabs.get(tab)).is_some_and(|tab| tab.dialog.is_none())
    }

    pub fn emulate(&mut self, key: SessionKey, emulation: &Emulation) -> Vec<Call> {
        self.sessions.entry(key).and_modify(|session| session.emulation = Some(emulation.clone()));
        let told =
            self.pages_of(key).map(|(link, is_top)| (self.tell_emulation(&link, emulation, is_top), link, is_top));
        told.filter(|(_, link, is_top)| *is_top && self.will_answer(link)).flat_map(|(calls, ..)| calls).collect()
    }

    pub(super) fn tell_emulation(&self, link: &Link, emulation: &Emulation, is_top: bool) -> Vec<Call> {
        let (Emulation { viewport, offline, .. }, identity) = (emulation, &self.setup.options);
        let user_agent = emulation.user_agent.as_ref().or(identity.user_agent.as_ref()).map_or("", String::as_str);
        let mut agent = json!({"userAgent": user_agent});
        identity.locale.iter().for_each(|locale| agent["acceptLanguage"] = locale.as_str().into());
        let scheme = json!({"name": "prefers-color-scheme", "value": emulation.color_scheme.unwrap_or_default()});
        let network = json!({"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
        let mut commands = vec![
            ("Emulation.setUserAgentOverride", agent),
            ("Emulation.setTouchEmulationEnabled", json!({"enabled": emulation.touch, "maxTouchPoints": 5})),
            ("Emulation.setEmulatedMedia", json!({"features": [scheme]})),
            ("Network.emulateNetworkConditions", network),
        ];
        if is_top {
            let size =
                json!({"width": viewport.width, "height": viewport.height, "deviceScaleFactor": 1, "mobile": false});
            commands.push(("Emulation.setDeviceMetricsOverride", size));
            commands.push(match emulation.location {
                Some((latitude, longitude)) => (
                    "Emulation.setGeolocationOverride",
                    json!({"latitude": latitude, "longitude": longitude, "accuracy": 10}),
                ),
                None => ("Emulation.clearGeolocationOverride", json!({})),
            });
        }
        let send = |(method, params)| link.connection.call_in(link.target.as_deref(), method, params);
        commands.into_iter().map(send).collect()
    }

    pub fn respond(&mut self, key: SessionKey, responder: Option<Responder>) -> Vec<Call> {
        self.sessions.entry(key).and_modify(|session| session.responder = responder);
        let tell = |(link, _): (Link, bool)| {
            let call = match self.interception(key, None) {
                Some(enable) => link.send(enable),
                None => link.send(fetch::DisableParams::default()),
            };
            self.will_answer(&link).then_some(call)
        };
        self.pages_of(key).filter_map(tell).collect()
    }
}
