//! Connects to a new session's BiDi socket, and gives the session its scripts, viewport and filter.

use std::sync::Mutex;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tabhand_backend::{Capabilities, Error, Result, SessionOptions, WORLD};
use tabhand_rpc::{Connection, Transport};

use super::link::{Link, Reader};
use super::state::State;
use super::{Session, devtools};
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
    pub(crate) async fn start(browser: &WebDriverOptions, options: SessionOptions) -> Result<Self> {
        let (sender, events) = tokio::sync::mpsc::unbounded_channel();
        let server = Server::open(browser, &options, sender.downgrade()).await?;
        let transport = match socket(&server).await {
            Ok(transport) => transport,
            Err(error) => {
                server.quit().await;
                return Err(error);
            }
        };
        let link = Link::new(server, options, State::new(sender));
        let bidi = Connection::start(transport, Reader(link.clone()));
        tokio::spawn(link.clone().keep_alive(bidi.clone()));
        let (capabilities, events) = (Capabilities::default(), Mutex::new(Some(events)));
        let mut session = Self { link, bidi, devtools: None, capabilities, events };
        let prepared = tokio::time::timeout(SETUP_TIMEOUT, session.prepare(browser)).await;
        let silent = || Err(Error::Start("the browser does not answer over BiDi. Check its driver's log.".into()));
        if let Err(error) = prepared.unwrap_or_else(|_| silent()) {
            session.disconnect();
            session.link.server.quit().await;
            return Err(error);
        }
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
        let session = &*self;
        // Scripts run in the order in which they were added, which commands sent together need not keep.
        let scripts = async {
            for (function, world) in session.link.preload_scripts() {
                let mut script = json!({"functionDeclaration": function});
                if let Some(world) = world {
                    script["sandbox"] = world.into();
                }
                session.require("script.addPreloadScript", script).await?;
            }
            Ok(())
        };
        let settings = session.settings(browser).into_iter().map(|(method, params)| session.require(method, params));
        tokio::try_join!(scripts, try_join_all(settings)).map(drop)
    }

    async fn require(&self, method: &str, params: Value) -> Result<Value> {
        self.send(method, params).await.map_err(|error| {
            let why = if let Error::Protocol(words) = error { words } else { error.to_string() };
            Error::Start(format!("the browser refused {method}: {why}. Check that setting, or update the browser."))
        })
    }

    fn settings(&self, browser: &WebDriverOptions) -> Vec<(&'static str, Value)> {
        let Link { server, options, .. } = &*self.link;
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
        let viewport = json!({"width": options.viewport.width, "height": options.viewport.height});
        let mut settings = vec![
            ("session.subscribe", json!({"events": events})),
            (
                "browsingContext.setViewport",
                json!({"viewport": viewport, "devicePixelRatio": 1, "userContexts": everywhere}),
            ),
        ];
        if server.place == Place::Here {
            let folder = std::path::absolute(&options.download_dir).unwrap_or_else(|_| options.download_dir.clone());
            let behavior = json!({"type": "allowed", "destinationFolder": folder.to_string_lossy()});
            settings.push(("browser.setDownloadBehavior", json!({"downloadBehavior": behavior})));
        }
        // BiDi's patterns have no wildcards, so a filter for a few addresses holds every request too.
        if options.filter.is_some() && self.devtools.is_none() {
            settings.push(("network.addIntercept", json!({"phases": ["beforeRequestSent"]})));
        }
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

impl Link {
    fn must_filter_everything(&self) -> bool {
        self.options.filter.as_ref().is_some_and(|filter| filter.only.is_none())
    }

    /// The functions to run at the start of each document, in order, each with its sandbox.
    pub(super) fn preload_scripts(&self) -> Vec<(String, Option<&'static str>)> {
        let function = |first: &str, statements: &str| format!("() => {{ {first} {{\n{statements}\n}} }}");
        let mut scripts = vec![(function(PAGE_SCRIPT_ONCE, &self.options.page_script), Some(WORLD))];
        scripts.extend(self.options.hook_script.as_ref().map(|hooks| (function(HOOKS_ONCE, hooks), None)));
        if self.server.engine == Engine::Firefox && self.must_filter_everything() {
            scripts.push((function("", NO_SHARED_WORKERS), None));
        }
        scripts
    }
}

async fn socket(server: &Server) -> Result<Transport> {
    let url = server.granted("webSocketUrl").as_str().ok_or_else(|| {
        Error::Start(
            "the WebDriver server offers no BiDi (it granted no webSocketUrl), and tabhand needs it. Use a current \
             chromedriver, geckodriver or Selenium Grid 4."
                .into(),
        )
    })?;
    Transport::websocket(url, &server.headers).await.map_err(|error| {
        Error::Start(format!(
            "the session's BiDi socket cannot be opened: {error}. The server must announce an address that this \
             machine can reach (on a Grid node, --grid-url)."
        ))
    })
}
