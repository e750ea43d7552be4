//! What a session changes while it runs: emulation and fixed responses. Every target must be told of each.

use serde_json::json;
use tabhand_backend::{Emulation, Responder};
use tabhand_rpc::Call;
use tabhand_rpc::chromium::{client_hints, device_metrics, network_conditions, socket_rules};

use super::requests::pause_nothing;
use super::{SessionKey, SessionState, State};
use crate::link::Link;

/// Whether a target has been told anything that may have to be undone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Telling {
    First,
    Again,
}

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
        let awaited = told.filter(|(_, link, is_top)| *is_top && self.will_answer(link));
        let mut calls: Vec<_> = awaited.flat_map(|(calls, ..)| calls).collect();
        calls.extend(self.retell(key));
        calls
    }

    pub(super) fn tell_emulation(&self, link: &Link, emulation: &Emulation, is_top: bool) -> Vec<Call> {
        let (Emulation { viewport, .. }, identity) = (emulation, &self.setup.options);
        let user_agent = emulation.user_agent.as_ref().or(identity.user_agent.as_ref()).map_or("", String::as_str);
        let mut agent = json!({"userAgent": user_agent});
        emulation.user_agent.iter().for_each(|it| agent["userAgentMetadata"] = client_hints(it));
        identity.locale.iter().for_each(|locale| agent["acceptLanguage"] = locale.as_str().into());
        let scheme = json!({"name": "prefers-color-scheme", "value": emulation.color_scheme.unwrap_or_default()});
        let mut commands = vec![
            ("Emulation.setUserAgentOverride", agent),
            ("Emulation.setTouchEmulationEnabled", json!({"enabled": emulation.touch, "maxTouchPoints": 5})),
            ("Emulation.setEmulatedMedia", json!({"features": [scheme]})),
        ];
        if is_top {
            commands.push(device_metrics(*viewport));
            commands.push(match emulation.location {
                Some((latitude, longitude)) => (
                    "Emulation.setGeolocationOverride",
                    json!({"latitude": latitude, "longitude": longitude, "accuracy": 10}),
                ),
                None => ("Emulation.clearGeolocationOverride", json!({})),
            });
        }
        commands.into_iter().map(|command| link.call(command)).collect()
    }

    pub fn respond(&mut self, key: SessionKey, responder: Option<Responder>) -> Vec<Call> {
        self.sessions.entry(key).and_modify(|session| session.responder = responder);
        self.retell(key)
    }

    /// Tells every page and worker of a session what to pause and where it may connect.
    ///
    /// A worker may be too busy to answer. The browser has heard all the same when it answers a later command.
    pub fn retell(&mut self, key: SessionKey) -> Vec<Call> {
        let mut calls: Vec<_> = self.pause_in_browser().into_iter().collect();
        let Some(session) = self.sessions.get(&key) else { return calls };
        for (id, target) in self.targets.iter().filter(|(_, target)| target.session == key && !target.crashed) {
            let link = self.link.to(id);
            self.tell_network(&link, session, Telling::Again);
            if target.owner.is_none() {
                let also = target.page.as_ref().and_then(|(tab, _)| self.tabs.get(tab)?.empty_page.as_deref());
                let call = link.send(self.interception(key, also).unwrap_or_else(pause_nothing));
                calls.extend(self.will_answer(&link).then_some(call));
            }
        }
        calls
    }

    /// Says whether a target is offline, and else which WebSockets it may open. Returns the command for the latter.
    pub(super) fn tell_network(&self, link: &Link, session: &SessionState, telling: Telling) -> Option<Call> {
        if session.emulation.is_some() {
            link.call(network_conditions(session.is_offline()));
        }
        let filter = session.options.filter.as_ref().filter(|_| !session.is_offline())?;
        let mut rules: Vec<_> =
            filter.doors.all().iter().filter_map(|it| Some((it.socket_pattern()?, false))).collect();
        if !self.setup.can_have_gate() {
            rules.extend(filter.sockets.iter().cloned());
        }
        (telling == Telling::Again || !rules.is_empty()).then(|| link.call(socket_rules(rules)))
    }
}
