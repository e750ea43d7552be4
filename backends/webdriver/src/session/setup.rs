//! Connects to a new session's BiDi socket, and gives the session its scripts, viewport and filter.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tabhand_backend::{Capabilities, Error, Event, Events, Result, SessionOptions, WORLD};
use tabhand_rpc::chromium::filter_scripts;
use tabhand_rpc::{Connection, Transport};
use tokio::net::TcpListener;
use tokio::sync::mpsc::UnboundedSender;

use super::link::{Link, Reader};
use super::state::State;
use super::{Session, devtools, extension};
use crate::WebDriverOptions;
use crate::browser::Engine;
use crate::place::Place;
use crate::server::Server;

/// The browser is running by now, and these commands wait for no page.
const SETUP_TIMEOUT: Duration = Duration::from_secs(60);
/// Firefox's interception does not see what a shared worker asks for.
const NO_SHARED_WORKERS: &str = "delete globalThis.SharedWorker;";
/// A new Chromium tab is given each script twice, by chromedriver and through DevTools.
const PAGE_SCRIPT_ONCE: &str = "if (Object.hasOwn(globalThis, 'tabhand')) return;";
/// A symbol adds no name to the page's window. A listener would not do: none runs while a new pop-up is paused.
const HOOKS_ONCE: &str = "if (Object.hasOwn(globalThis, Symbol.for('tabhand'))) return;
    Object.defineProperty(globalThis, Symbol.for('tabhand'), {});";

impl Session {
    pub(crate) async fn start(
        server: Arc<Server>,
        transport: Transport,
        browser: &WebDriverOptions,
        options: SessionOptions,
        sender: UnboundedSender<Event>,
        events: Events,
    ) -> Result<Self> {
        let mut state = State::new(sender);
        state.emulation.viewport = options.viewport;
        let link = Link::new(server, options, state);
        let bidi = Connection::start(transport, Reader(link.clone()));
        tokio::spawn(link.clone().keep_alive(bidi.clone()));
        let (capabilities, events) = (Capabilities::default(), Mutex::new(Some(events)));
        let mut session =
            Self { link, bidi, devtools: None, capabilities, user_agent: browser.user_agent.clone(), events };
        let prepared = tokio::time::timeout(SETUP_TIMEOUT, session.prepare(browser)).await;
        let silent = || Err(Error::Start("the browser does not answer over BiDi. Check its driver's log.".into()));
        prepared.unwrap_or_else(|_| silent())?;
        Ok(session)
    }

    async fn prepare(&mut self, browser: &WebDriverOptions) -> Result<()> {
        let is_chromium = self.is_chromium();
        if is_chromium {
            self.devtools = devtools::open(&self.link).await;
        }
        self.capabilities.interrupt = is_chromium;
        self.capabilities.insert_text = is_chromium;
        self.capabilities.native_drag = is_chromium;
        (self.capabilities.log_network, self.capabilities.emulate) = (true, true);
        self.capabilities.isolated_world = true;
        self.capabilities.pushed_events = true;
        self.capabilities.storage_access = true;
        self.capabilities.closed_roots = true;
        self.capabilities.focus_across_origins = true;
        self.capabilities.plain_names = self.link.server.plain_names;
        (self.capabilities.emulate_touch, self.capabilities.emulate_color_scheme) = (is_chromium, is_chromium);
        self.capabilities.command_key = self.link.server.is_mac();
        self.capabilities.upload = self.link.server.can_upload();
        self.capabilities.download = self.link.server.can_download();
        self.capabilities.filter_requests = !is_chromium || self.devtools.is_some();
        if self.link.must_filter_everything() && !self.capabilities.filter_requests {
            return Err(Error::Start(
                "a URL policy cannot be enforced through a chromedriver on another machine. Use a local driver, a \
                 Selenium Grid or Firefox, or remove the allow and deny lists."
                    .into(),
            ));
        }
        let settings = self.settings(browser).into_iter().map(|(method, params)| self.require(method, params));
        let (_, preloads, downloads, intercepts, ()) = tokio::try_join!(
            try_join_all(settings),
            self.add_preload_scripts(),
            self.direct_downloads(),
            self.intercept(),
            self.set_viewport()
        )?;
        self.collect_bodies().await;
        self.capabilities.http_logins = self.intercept_logins().await;
        self.capabilities.trust_authorities = is_chromium;
        self.capabilities.preload_scripts = preloads;
        self.capabilities.download &= downloads;
        // In Firefox a preload script takes away what the filter cannot see.
        self.capabilities.filter_requests &= intercepts && (is_chromium || preloads);
        self.capabilities.respond = self.capabilities.filter_requests;
        // Firefox tells a request's body only to the extension, which asks only a tabhand on its own machine.
        self.capabilities.hold_requests =
            self.capabilities.filter_requests && (is_chromium || self.link.server.is_ours());
        if let Some(devtools) = &self.devtools {
            self.link.hold_sockets().await?;
            devtools::follow_doors(&self.link, devtools);
        }
        if self.link.must_filter_everything() && !self.capabilities.filter_requests {
            return Err(Error::Start(
                "a URL policy needs BiDi commands that this browser lacks. Update it, or remove the allow and deny lists.".into(),
            ));
        }
        Ok(())
    }

    /// One at a time: scripts run in the order in which they were added, which commands sent together need not keep.
    async fn add_preload_scripts(&self) -> Result<bool> {
        for (function, world) in self.link.preload_scripts() {
            let mut script = json!({"functionDeclaration": function});
            if let Some(world) = world {
                script["sandbox"] = world.into();
            }
            if !self.attempt("script.addPreloadScript", script).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn direct_downloads(&self) -> Result<bool> {
        if self.link.server.place != Place::Here {
            return Ok(true);
        }
        let behavior =
            json!({"type": "allowed", "destinationFolder": self.link.browsers_download_dir().to_string_lossy()});
        self.attempt("browser.setDownloadBehavior", json!({"downloadBehavior": behavior})).await
    }

    /// BiDi's patterns have no wildcards, so a filter for a few addresses holds every request too.
    async fn intercept(&self) -> Result<bool> {
        if self.devtools.is_some() {
            return Ok(true);
        }
        let intercepts = self.link.options.filter.is_none()
            || self.attempt("network.addIntercept", json!({"phases": ["beforeRequestSent"]})).await?;
        if intercepts && !self.is_chromium() && (self.link.must_filter_everything() || self.link.server.is_ours()) {
            return self.install_extension().await;
        }
        Ok(intercepts)
    }

    /// Left to itself, Firefox opens a prompt that nobody answers.
    async fn intercept_logins(&self) -> bool {
        if self.is_chromium() {
            return self.devtools.is_some();
        }
        self.send("session.subscribe", json!({"events": ["network.authRequired"]})).await.is_ok()
            && self.send("network.addIntercept", json!({"phases": ["authRequired"]})).await.is_ok()
    }

    async fn install_extension(&self) -> Result<bool> {
        let failed = |error| Error::Start(format!("the URL policy needs a loopback port: {error}"));
        let listener = match self.link.server.is_ours() {
            true => Some(TcpListener::bind("127.0.0.1:0").await.map_err(failed)?),
            false => None,
        };
        let package =
            extension::package(listener.as_ref(), self.link.must_filter_everything(), self.link.holds_requests())
                .map_err(failed)?;
        let is_installed = self.attempt("webExtension.install", package).await?;
        if let Some(listener) = listener.filter(|_| is_installed) {
            extension::accept(listener, &self.link).await.map_err(failed)?;
        }
        Ok(is_installed)
    }

    /// An older browser can size a tab, but not all tabs to come.
    async fn set_viewport(&self) -> Result<()> {
        let mut params = self.link.viewport();
        params["userContexts"] = json!(["default"]);
        let is_set = self.send("browsingContext.setViewport", params).await.is_ok();
        self.link.sizes_each_tab.store(!is_set, Ordering::Relaxed);
        self.size_screen().await;
        Ok(())
    }

    /// False if the browser lacks the command.
    async fn attempt(&self, method: &str, params: Value) -> Result<bool> {
        match self.send(method, params).await {
            Err(Error::Unsupported(_)) => Ok(false),
            outcome => outcome.map(|_| true).map_err(|error| refused(method, error)),
        }
    }

    async fn require(&self, method: &str, params: Value) -> Result<Value> {
        self.send(method, params).await.map_err(|error| refused(method, error))
    }

    fn settings(&self, browser: &WebDriverOptions) -> Vec<(&'static str, Value)> {
        let server = &self.link.server;
        let everywhere = json!(["default"]);
        let mut events = vec![
            "browsingContext",
            "log.entryAdded",
            "network.beforeRequestSent",
            "network.responseCompleted",
            "network.fetchError",
        ];
        if server.engine == Engine::Chromium {
            events.extend([
                "script.realmCreated",
                "script.realmDestroyed",
                "goog:cdp.Inspector.targetCrashed",
                "goog:cdp.Page.downloadProgress",
                "goog:cdp.Target.attachedToTarget",
            ]);
        }
        let mut settings = vec![("session.subscribe", json!({"events": events}))];
        for (method, field, value) in [
            ("emulation.setLocaleOverride", "locale", &browser.locale),
            ("emulation.setTimezoneOverride", "timezone", &browser.timezone),
            ("emulation.setUserAgentOverride", "userAgent", &browser.user_agent),
        ] {
            settings.extend(value.as_ref().map(|value| (method, json!({field: value, "userContexts": everywhere}))));
        }
        settings
    }
}

fn refused(method: &str, error: Error) -> Error {
    let why = if let Error::Protocol(words) = error { words } else { error.to_string() };
    Error::Start(format!("the browser refused {method}: {why}. Check that setting, or update the browser."))
}

impl Link {
    /// The parameters of `browsingContext.setViewport`, less what it applies to.
    pub(super) fn viewport(&self) -> Value {
        let size = self.state().emulation.viewport;
        json!({"viewport": {"width": size.width, "height": size.height}, "devicePixelRatio": 1})
    }

    pub(super) fn must_filter_everything(&self) -> bool {
        self.options.filter.as_ref().is_some_and(|filter| filter.only.is_none())
    }

    pub(super) fn holds_requests(&self) -> bool {
        self.options.filter.as_ref().is_some_and(|filter| filter.hold.is_some())
    }

    pub(super) fn filter_scripts(&self) -> Vec<String> {
        filter_scripts(self.options.filter.as_ref(), self.server.has_gate() || self.server.engine != Engine::Chromium)
    }

    /// The functions to run at the start of each document, in order, each with its sandbox.
    pub(super) fn preload_scripts(&self) -> Vec<(String, Option<&'static str>)> {
        let function = |first: &str, statements: &str| format!("() => {{ {first} {{\n{statements}\n}} }}");
        let mut scripts = vec![(function(PAGE_SCRIPT_ONCE, &self.options.page_script), Some(WORLD))];
        scripts.extend(self.options.hook_script.as_ref().map(|hooks| (function(HOOKS_ONCE, hooks), None)));
        scripts.extend(self.filter_scripts().iter().map(|script| (function("", script), None)));
        if self.server.engine == Engine::Firefox && (self.must_filter_everything() || !self.server.is_ours()) {
            scripts.push((function("", NO_SHARED_WORKERS), None));
        }
        scripts
    }
}
