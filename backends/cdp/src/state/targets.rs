//! Tabs, out-of-process frames and workers. Each waits, paused, until it has the session's scripts, size and filter.

use std::collections::{HashMap, VecDeque};

use chromiumoxide_cdp::cdp::browser_protocol::{emulation, input, inspector, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::json;
use tabhand_backend::{Error, Event, FrameId, MAX_BODY_BYTES, Result, TabId, WORLD};
use tabhand_rpc::Call;
use tabhand_rpc::chromium::{WITHOUT_SHARED_WORKERS, filter_scripts};
use tokio::sync::oneshot;

use super::frames::WindowOpen;
use super::overrides::Telling;
use super::{Frame, SessionKey, State, Tab, Target};
use crate::devices::Devices;
use crate::link::Link;

const REMEMBERED_TABS: usize = 64;
/// What each renderer keeps of the latest bodies.
const KEPT_BODY_BYTES: i64 = 8 << 20;
/// A larger one is read only when it is asked for.
const TOLD_BODY_BYTES: i64 = 16 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Attached {
    session_id: String,
    target_info: TargetInfo,
    waiting_for_debugger: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    r#type: String,
    subtype: Option<String>,
    opener_id: Option<String>,
    parent_frame_id: Option<String>,
    browser_context_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Detached {
    session_id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scripts {
    /// For a pop-up, whose opener can write into its first, blank document.
    AtOnce,
    FromNextDocument,
}

/// The commands that tell whether a target was set up.
pub(crate) struct Preparation {
    pub timezone: Option<Call>,
    pub scripts: Call,
    /// Where an allow or deny list depends on them.
    pub socket_rules: Option<Call>,
}

fn watch(filter: &[(Option<&str>, bool)]) -> target::SetAutoAttachParams {
    let entry = |&(kind, wanted): &(Option<&str>, bool)| target::FilterEntry {
        exclude: Some(!wanted),
        r#type: kind.map(String::from),
    };
    target::SetAutoAttachParams {
        flatten: Some(true),
        filter: Some(target::TargetFilter::new(filter.iter().map(entry).collect::<Vec<_>>())),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

pub(super) fn watch_browser() -> target::SetAutoAttachParams {
    watch(&[(Some("page"), true), (Some("service_worker"), true), (Some("shared_worker"), true)])
}

/// Workers must be attached too: Chromium pauses them whether or not the filter names them.
fn watch_page() -> target::SetAutoAttachParams {
    watch(&[(Some("service_worker"), false), (None, true)])
}

impl State {
    /// Asks for a blank tab, or for one that is open already. Its target is attached before the browser answers.
    pub fn open_tab(
        &mut self,
        key: SessionKey,
        existing: Option<String>,
    ) -> oneshot::Receiver<Result<(TabId, Preparation)>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }

        let (sender, receiver) = oneshot::channel();
        let Some(session) = self.sessions.get_mut(&key) else { return receiver };
        session.opening += 1;
        let create = target::CreateTargetParams {
            browser_context_id: session.context.clone().map(Into::into),
            background: self.setup.is_in_use().then_some(true),
            ..target::CreateTargetParams::new("about:blank")
        };
        let attach =
            existing.clone().map(|id| target::AttachToTargetParams { target_id: id.into(), flatten: Some(true) });
        let claim = move |state: &mut Self, outcome: tabhand_rpc::Result<tabhand_rpc::Reply>| {
            let Some(session) = state.sessions.get_mut(&key) else { return };
            session.opening -= 1;
            let (is_adopted, when) =
                (existing.is_some(), if existing.is_some() { Scripts::AtOnce } else { Scripts::FromNextDocument });
            session.adopted = existing.clone().map(TabId).or(session.adopted.take());
            let ours = outcome
                .and_then(|reply| existing.map_or_else(|| reply.parse(), |target_id| Ok(Created { target_id })))
                .map_err(|error| error.to_string());
            let ours = ours.and_then(|created| {
                let at = session.unclaimed.iter().position(|tab| tab.target_info.target_id == created.target_id);
                at.map(|at| session.unclaimed.remove(at)).ok_or_else(|| "the new tab was not attached".to_owned())
            });
            for other in std::mem::take(&mut session.unclaimed) {
                state.attached(None, other);
            }
            let opened =
                ours.map_err(Error::Protocol).and_then(|tab| state.add_tab(key, &tab, when).ok_or(Error::TabClosed));
            if let Err(Ok((unwanted, _))) = sender.send(opened)
                && !is_adopted
            {
                state.link.send(target::CloseTargetParams::new(unwanted.0));
            }
        };
        match attach {
            Some(attach) => self.then(&self.link, attach, claim),
            None => self.then(&self.link, create, claim),
        }
        receiver
    }

    pub(super) fn attached(&mut self, parent: Option<&str>, attached: Attached) {
        let info = &attached.target_info;
        let wanted = match (parent, info.r#type.as_str()) {
            (Some(parent), "iframe") => self.add_frame_target(parent, &attached),
            (Some(parent), "worker") => self.add_dedicated_worker(parent, &attached),
            (None, "page") if info.subtype.is_none() => return self.tab_appeared(attached),
            (None, "service_worker" | "shared_worker") => self.add_worker(&attached),
            _ => None,
        };
        if wanted.is_none() {
            self.resume_and_detach(parent, attached.session_id);
        }
    }

    fn resume_and_detach(&self, parent: Option<&str>, target: String) {
        let parent = parent.map_or_else(|| self.link.clone(), |parent| self.link.to(parent));
        self.link.to(&target).send_then(runtime::RunIfWaitingForDebuggerParams::default(), move |_| {
            parent.send(target::DetachFromTargetParams { session_id: Some(target.into()) });
        });
    }

    fn session_of(&self, info: &TargetInfo) -> Option<SessionKey> {
        let mut sessions = self.sessions.iter();
        let found =
            sessions.find(|(_, session)| session.context.is_none() || session.context == info.browser_context_id);
        found.map(|(&key, _)| key)
    }

    fn tab_appeared(&mut self, attached: Attached) {
        let info = &attached.target_info;
        let Some(key) = self.session_of(info) else { return self.resume_and_detach(None, attached.session_id) };
        if self.tabs.contains_key(&TabId(info.target_id.clone())) {
            self.add_tab(key, &attached, Scripts::FromNextDocument);
            return;
        }
        let mut opener = info.opener_id.clone().map(TabId).filter(|opener| self.tabs.contains_key(opener));
        if opener.is_none() {
            if let Some(session) = self.sessions.get_mut(&key).filter(|session| session.opening > 0) {
                return session.unclaimed.push(attached);
            }
            // The browser names no opener for a link that was clicked with the wheel or with Control.
            let asking = self.tabs.iter().find(|(_, tab)| tab.session == key && tab.next_popup.is_some());
            opener = asking.map(|(id, _)| id.clone());
            if opener.is_none() && (self.setup.is_users_context() || !attached.waiting_for_debugger) {
                return self.resume_and_detach(None, attached.session_id);
            }
        }
        let Some((tab, _)) = self.add_tab(key, &attached, Scripts::AtOnce) else { return };
        let url = opener.as_ref().and_then(|opener| self.tabs.get_mut(opener)?.next_popup.take());
        self.emit(&tab, Event::TabOpened { tab: tab.clone(), opener });
        // This navigation may have begun before we could listen.
        if let Some(url) = url.filter(|url| url.starts_with("http") || url.starts_with("file")) {
            self.begin_navigation(&tab.frame(), url, None);
            self.catch_up(tab, attached.session_id);
        }
    }

    pub(super) fn window_opening(&mut self, opener: &TabId, window: WindowOpen) {
        if let Some(opener) = self.tabs.get_mut(opener) {
            opener.next_popup = Some(window.url);
        }
    }

    fn add_tab(&mut self, session: SessionKey, attached: &Attached, when: Scripts) -> Option<(TabId, Preparation)> {
        let (id, target) = (TabId(attached.target_info.target_id.clone()), &attached.session_id);
        let tab = Tab {
            session,
            target: target.clone(),
            dialog: None,
            devices: Devices::default(),
            empty_page: None,
            next_popup: None,
            dialog_request: None,
            requests: HashMap::new(),
        };
        self.tabs.insert(id.clone(), tab);
        self.frames.insert(id.frame(), Frame::new(id.clone(), target));
        self.targets.insert(target.clone(), Target::new(session, Some((id.clone(), id.frame()))));

        let (link, options) = (self.link.to(target), &self.sessions.get(&session)?.options);
        link.call(tabhand_rpc::chromium::device_metrics(options.viewport));
        link.send(emulation::SetScrollbarsHiddenParams::new(true));
        // A prerendered page would replace the tab's target, and load without the filter.
        link.send(page::SetPrerenderingAllowedParams::new(false));
        Some((id, self.prepare(&link, session, attached, when)?))
    }

    fn add_frame_target(&mut self, parent: &str, attached: &Attached) -> Option<()> {
        let (id, target) = (FrameId(attached.target_info.target_id.clone()), &attached.session_id);
        let parent = self.targets.get(parent)?;
        let (session, (tab, root)) = (parent.session, parent.page.clone()?);
        let frame = self.frames.entry(id.clone()).or_insert_with(|| Frame::new(tab.clone(), target));
        frame.move_to(target);
        frame.parent.get_or_insert(attached.target_info.parent_frame_id.clone().map_or(root, FrameId));
        self.targets.insert(target.clone(), Target::new(session, Some((tab, id))));
        self.prepare(&self.link.to(target), session, attached, Scripts::FromNextDocument);
        Some(())
    }

    /// A dedicated worker's requests pass through its frame's filter, but shared and service workers have their own.
    fn add_worker(&mut self, attached: &Attached) -> Option<()> {
        let session = self.session_of(&attached.target_info).filter(|_| !self.setup.is_users_context())?;
        let link = self.link.to(&attached.session_id);
        link.send(self.interception(session, None).unwrap_or_else(super::requests::pause_nothing));
        let worker = Some(attached.target_info.target_id.clone());
        self.start_worker(attached, Target { worker, ..Target::new(session, None) })
    }

    fn add_dedicated_worker(&mut self, parent: &str, attached: &Attached) -> Option<()> {
        let session = self.targets.get(parent)?.session;
        self.start_worker(attached, Target { owner: Some(parent.into()), ..Target::new(session, None) })
    }

    /// It stays attached, so that it can be told of later changes.
    fn start_worker(&mut self, attached: &Attached, target: Target) -> Option<()> {
        let (link, session) = (self.link.to(&attached.session_id), self.sessions.get(&target.session)?);
        link.send(network::EnableParams {
            max_total_buffer_size: Some(0),
            max_resource_buffer_size: Some(0),
            max_post_data_size: Some(1),
            ..Default::default()
        });
        self.tell_network(&link, session, Telling::First);
        for script in filter_scripts(session.options.filter.as_ref(), self.setup.can_have_gate()) {
            link.send(runtime::EvaluateParams::new(script));
        }
        link.send(watch_page());
        link.send(runtime::RunIfWaitingForDebuggerParams::default());
        self.targets.insert(attached.session_id.clone(), target);
        Some(())
    }

    /// Chromium does not report the end of a target whose parent has ended.
    fn forget_orphans(&mut self) {
        let is_orphan = |it: &Target, all: &HashMap<_, _>| it.owner.as_ref().is_some_and(|id| !all.contains_key(id));
        while let Some((id, _)) = self.targets.iter().find(|(_, it)| is_orphan(it, &self.targets)) {
            let id = id.clone();
            self.targets.remove(&id);
            self.link.connection.fail_session(&id);
        }
    }

    /// All in one round trip: a target handles its commands in order, and the last lets it run.
    fn prepare(&self, link: &Link, key: SessionKey, attached: &Attached, when: Scripts) -> Option<Preparation> {
        let (identity, session) = (&self.setup.options, self.sessions.get(&key)?);
        let options = &session.options;
        link.send(self.interception(key, None).unwrap_or_else(super::requests::pause_nothing));
        if !options.unchecked_origins.is_empty() {
            let send = |method, params| link.connection.call_in(link.target.as_deref(), method, params);
            send("Security.enable", json!({}));
            send("Security.setOverrideCertificateErrors", json!({"override": true}));
        }
        link.send(inspector::EnableParams::default());
        link.send(page::EnableParams::default());
        if !attached.waiting_for_debugger {
            // After a reconnection the whole console would be reported again.
            link.send(runtime::DiscardConsoleEntriesParams::default());
        }
        link.send(runtime::EnableParams::default());
        link.send(network::EnableParams {
            max_total_buffer_size: Some(KEPT_BODY_BYTES),
            max_resource_buffer_size: Some(MAX_BODY_BYTES as i64),
            max_post_data_size: Some(TOLD_BODY_BYTES),
            ..Default::default()
        });
        link.send(watch_page());
        // Left to itself, Chromium 156 cancels about half of all drags on a busy machine.
        link.send(input::SetInterceptDragsParams::new(true));
        link.send(page::SetInterceptFileChooserDialogParams::new(true));
        // Without this, animation frames stop in a tab that is not in front.
        link.send(emulation::SetFocusEmulationEnabledParams::new(true));
        if identity.user_agent.is_some() || identity.locale.is_some() {
            link.send(emulation::SetUserAgentOverrideParams {
                accept_language: identity.locale.clone(),
                ..emulation::SetUserAgentOverrideParams::new(identity.user_agent.clone().unwrap_or_default())
            });
        }
        if identity.locale.is_some() {
            link.send(emulation::SetLocaleOverrideParams { locale: identity.locale.clone() });
        }
        let timezone =
            identity.timezone.as_ref().map(|zone| link.send(emulation::SetTimezoneOverrideParams::new(zone)));
        if let Some(emulation) = &session.emulation {
            self.tell_emulation(link, emulation, attached.target_info.r#type == "page");
        }
        let socket_rules = self.tell_network(link, session, Telling::First);
        let socket_rules = socket_rules.filter(|_| session.is_strict() && !self.setup.can_have_gate());
        // This must be on before a script blocks the page, to tell that from a slow machine.
        link.call(("Performance.enable", json!({})));
        let add_script = |source: &str, world: Option<&str>| {
            link.send(page::AddScriptToEvaluateOnNewDocumentParams {
                world_name: world.map(String::from),
                run_immediately: Some(when == Scripts::AtOnce),
                ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
            })
        };
        let scripts = add_script(&options.page_script, Some(WORLD));
        for script in filter_scripts(options.filter.as_ref(), self.setup.can_have_gate()) {
            add_script(&script, None);
        }
        if session.is_strict() && self.setup.is_users_context() {
            link.send(network::SetBypassServiceWorkerParams::new(true));
            add_script(WITHOUT_SHARED_WORKERS, None);
        }
        if let Some(hooks) = &options.hook_script {
            add_script(hooks, None);
        }
        link.send(runtime::RunIfWaitingForDebuggerParams::default());
        Some(Preparation { timezone, scripts, socket_rules })
    }

    pub(super) fn detached(&mut self, Detached { session_id: target }: Detached) {
        match self.targets.remove(&target).and_then(|target| target.page) {
            Some((tab, root)) if root == tab.frame() => self.remove_tab(&tab),
            Some((_, root)) => self.frame_target_left(&root, &target),
            None => {}
        }
        self.link.connection.fail_session(&target);
        self.forget_orphans();
    }

    pub(super) fn remove_tab(&mut self, tab: &TabId) {
        self.abandon_document(&tab.frame());
        self.emit(tab, Event::TabClosed { tab: tab.clone() });
        for (frame, _) in self.frames.extract_if(|_, frame| frame.tab == *tab).collect::<Vec<_>>() {
            self.note_departure(tab, frame);
        }
        if let Some(session) = self.tabs.remove(tab).and_then(|tab| self.sessions.get_mut(&tab.session)) {
            session.closed_tabs.push_front(tab.clone());
            session.closed_tabs.truncate(REMEMBERED_TABS);
        }
        for (target, _) in self.targets.extract_if(|_, target| target.is_in(tab)) {
            self.link.connection.fail_session(&target);
        }
    }

    pub fn was_tab(&self, session: SessionKey, frame: &FrameId) -> bool {
        self.sessions.get(&session).is_some_and(|session| session.closed_tabs.iter().any(|tab| tab.0 == frame.0))
    }

    pub(super) fn crashed(&mut self, tab: TabId, id: &str) {
        let Some(target) = self.targets.get_mut(id) else { return };
        target.crashed = true;
        let Some((_, root)) = target.page.clone() else { return };
        if root == tab.frame() {
            self.emit(&tab, Event::Crashed { tab: tab.clone() });
        }
        self.abandon_document(&root);
        self.end_navigation(&root, None);
        self.forget_contexts(|context| context.target == id);
        self.link.connection.fail_session(id);
    }

    /// A navigation gives a crashed target a new renderer.
    pub fn revive(&mut self, target: &str) {
        if let Some(target) = self.targets.get_mut(target) {
            target.crashed = false;
        }
    }
}

impl Attached {
    pub fn is(&self, frame: &FrameId) -> bool {
        self.target_info.target_id == frame.0
    }
}

impl Target {
    fn new(session: SessionKey, page: Option<(TabId, FrameId)>) -> Self {
        Self { session, page, worker: None, owner: None, crashed: false, console_messages: 0, logins: VecDeque::new() }
    }

    pub fn is_in(&self, tab: &TabId) -> bool {
        self.page.as_ref().is_some_and(|(own, _)| own == tab)
    }
}
