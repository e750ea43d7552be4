//! Chromium's browser-level DevTools socket, for what chromedriver's BiDi misses.
//!
//! Its interception does not see a pop-up's first request or a shared worker's. It lets a new tab load before that tab
//! has its scripts. And it runs in a hidden tab, whose crash leaves the BiDi socket open and silent.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tabhand_rpc::{Connection, Event, Handler, Transport};

use super::link::Link;
use super::text;
use crate::place::Place;
use crate::server::Server;

const BIDI_TAB_TITLE: &str = "BiDi-CDP Mapper";

/// Opens the socket, and puts the session's filter on it.
pub(super) async fn open(link: &Arc<Link>) -> Option<Connection> {
    let transport = Transport::websocket(&address(&link.server).await?, &link.server.headers).await.ok()?;
    let devtools = Connection::start(transport, Watcher { link: link.clone(), bidi_tab: None });
    devtools.call("Target.setDiscoverTargets", json!({"discover": true}));
    let tabs =
        json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "page"}]});
    let watching = devtools.call("Target.setAutoAttach", tabs);
    if let Some(filter) = &link.options.filter {
        let globs = filter.only.clone().unwrap_or_else(|| vec!["*".into()]);
        let patterns: Vec<_> = globs.iter().map(|glob| json!({"urlPattern": glob})).collect();
        devtools.call("Fetch.enable", json!({"patterns": patterns})).await.ok()?;
    }
    watching.await.ok().map(|_| devtools)
}

async fn address(server: &Server) -> Option<String> {
    if server.place != Place::Here {
        return server.granted("se:cdp").as_str().map(str::to_owned);
    }
    // Unlike `debuggerAddress`, this file can be read only where the browser really runs on this machine.
    let profile = ["chrome", "msedge"].iter().find_map(|maker| server.granted(maker)["userDataDir"].as_str())?;
    let announced = tokio::fs::read_to_string(Path::new(profile).join("DevToolsActivePort")).await.ok()?;
    let (port, path) = announced.split_once('\n')?;
    Some(format!("ws://127.0.0.1:{}{}", port.parse::<u16>().ok()?, path.trim()))
}

/// Gives a new tab the scripts for its first document, and lets it load.
fn prepare_tab(link: &Link, devtools: &Connection, attached: &Value) {
    let session = attached["sessionId"].as_str().unwrap_or_default();
    devtools.call_in(Some(session), "Page.enable", json!({}));
    for (function, world) in link.preload_scripts() {
        let mut script = json!({"source": format!("({function})()")});
        if let Some(world) = world {
            script["worldName"] = world.into();
        }
        devtools.call_in(Some(session), "Page.addScriptToEvaluateOnNewDocument", script);
    }
    // A pop-up that knows its opener answers before its document is there, and detaching would take the scripts away.
    let stays = attached["targetInfo"]["canAccessOpener"] == true;
    let (after, detach) = (devtools.clone(), json!({"sessionId": session}));
    devtools.call_then(Some(session), "Runtime.runIfWaitingForDebugger", json!({}), move |_| {
        if !stays {
            after.call("Target.detachFromTarget", detach);
        }
    });
}

struct Watcher {
    link: Arc<Link>,
    bidi_tab: Option<String>,
}

impl Handler for Watcher {
    fn event(&mut self, devtools: &Connection, event: Event<'_>) {
        let Ok(params) = event.parse::<Value>() else { return };
        let (target, request) = (&params["targetInfo"], &params["requestId"]);
        let navigating = params["frameId"].as_str().filter(|_| params["resourceType"] == "Document");
        match event.method {
            "Fetch.requestPaused" if self.link.admits(&text(&params["request"]["url"]), navigating) => {
                devtools.call("Fetch.continueRequest", json!({"requestId": request}));
            }
            "Fetch.requestPaused" => {
                devtools.call("Fetch.failRequest", json!({"requestId": request, "errorReason": "BlockedByClient"}));
            }
            "Target.attachedToTarget" if params["waitingForDebugger"] == true => {
                prepare_tab(&self.link, devtools, &params);
            }
            // It exists before any page does, so no page can pose as it.
            "Target.targetCreated" if target["title"] == BIDI_TAB_TITLE => {
                self.bidi_tab.get_or_insert_with(|| text(&target["targetId"]));
            }
            "Target.targetCrashed" if params["targetId"].as_str() == self.bidi_tab.as_deref() => {
                self.link.lose("the process in which chromedriver runs BiDi crashed");
            }
            _ => {}
        }
    }

    /// Without this socket the filter no longer holds.
    fn closed(&mut self, reason: &str) {
        self.link.lose(reason);
    }
}
