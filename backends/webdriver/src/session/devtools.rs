//! Chromium's browser-level DevTools socket, for what chromedriver's BiDi misses.
//!
//! Its interception does not see a pop-up's first request or a shared worker's. It lets a new tab load before that tab
//! has its scripts. And it runs in a hidden tab, whose crash leaves the BiDi socket open and silent.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tabhand_backend::RequestFilter;
use tabhand_rpc::{Call, Connection, Event, Handler, Transport};

use super::link::Link;
use super::requests::Verdict;
use super::text;
use crate::place::Place;
use crate::server::Server;

const BIDI_TAB_TITLE: &str = "BiDi-CDP Mapper";

/// Opens the socket, and puts the session's filter on it.
pub(super) async fn open(link: &Arc<Link>) -> Option<Connection> {
    let devtools = Connection::start(dial(&link.server).await?, Watcher { link: link.clone(), bidi_tab: None });
    devtools.call("Target.setDiscoverTargets", json!({"discover": true}));
    let tabs =
        json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "page"}]});
    let watching = devtools.call("Target.setAutoAttach", tabs);
    intercept(link, &devtools).await.ok()?;
    watching.await.ok().map(|_| devtools)
}

pub(super) async fn dial(server: &Server) -> Option<Transport> {
    Transport::websocket(&address(server).await?, &server.headers).await.ok()
}

/// Keeps the interception and the rules for WebSockets in step with the filter's doors, while the session lasts.
pub(super) fn follow_doors(link: &Arc<Link>, devtools: &Connection) {
    let Some(mut changes) = link.options.filter.as_ref().map(|filter| filter.doors.changes()) else { return };
    let (link, devtools) = (link.clone(), devtools.clone());
    tokio::spawn(async move {
        loop {
            intercept(&link, &devtools);
            if let Err(error) = link.hold_sockets().await {
                tracing::warn!(%error, "a page's WebSockets are not held");
            }
            tokio::select! {
                _ = changes.changed() => {}
                _ = link.until(|state| state.check(None).err()) => return,
            }
        }
    });
}

/// Pauses the requests that the filter, the responder or a login must see.
pub(super) fn intercept(link: &Link, devtools: &Connection) -> Call {
    let has_responder = link.state().responder.is_some();
    let mut globs = match &link.options.filter {
        _ if has_responder || link.state().emulation.offline => vec!["*".into()],
        Some(filter) if link.shares_our_names() => {
            filter.patterns().into_iter().chain(RequestFilter::name_patterns()).collect()
        }
        Some(filter) => filter.patterns(),
        // A document that loads while nothing is intercepted can never be intercepted.
        None => vec!["about:nothing".into()],
    };
    globs.extend(link.options.http_logins.iter().map(|login| format!("{}/*", login.origin)));
    let patterns: Vec<_> = globs.iter().map(|glob| json!({"urlPattern": glob})).collect();
    devtools
        .call("Fetch.enable", json!({"patterns": patterns, "handleAuthRequests": !link.options.http_logins.is_empty()}))
}

fn answer_paused(link: &Arc<Link>, devtools: &Connection, paused: &Value) {
    let (devtools, id, request) = (devtools.clone(), paused["requestId"].clone(), &paused["request"]);
    let (url, headers) = (text(&request["url"]), request["headers"].as_object().into_iter().flatten());
    // BiDi answers this one.
    if link.state().empty_pages.contains(&url) {
        return drop(devtools.call("Fetch.continueRequest", json!({"requestId": id})));
    }
    let headers: Vec<_> = headers.map(|(name, value)| (name.clone(), text(value))).collect();
    let navigating = paused["frameId"].as_str().filter(|_| paused["resourceType"] == "Document");
    let outgoing = link.holds_requests().then(|| tabhand_rpc::chromium::outgoing(paused));
    link.judge(url, &headers, navigating, outgoing, move |verdict| {
        let fail = |reason| ("Fetch.failRequest", json!({"requestId": id, "errorReason": reason}));
        let (method, params) = match verdict {
            Verdict::Send => ("Fetch.continueRequest", json!({"requestId": id})),
            Verdict::Refused => fail("BlockedByClient"),
            Verdict::Withheld => fail("Aborted"),
            Verdict::Offline => fail("InternetDisconnected"),
            Verdict::Fixed(response) => {
                let headers: Vec<_> =
                    response.headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
                let params = json!({
                    "requestId": id, "responseCode": response.status, "responsePhrase": "Fixed",
                    "responseHeaders": headers, "body": BASE64_STANDARD.encode(response.body),
                });
                ("Fetch.fulfillRequest", params)
            }
        };
        devtools.call(method, params);
    });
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
        match event.method {
            "Fetch.requestPaused" => answer_paused(&self.link, devtools, &params),
            "Fetch.authRequired" => {
                let (challenge, id) = (&params["authChallenge"], text(request));
                let login =
                    (challenge["source"] != "Proxy").then(|| self.link.login_for(&id, &text(&challenge["origin"])));
                let answer = login.flatten().map_or(json!({"response": "CancelAuth"}), |login| {
                    json!({"response": "ProvideCredentials", "username": login.user, "password": login.password})
                });
                devtools.call("Fetch.continueWithAuth", json!({"requestId": id, "authChallengeResponse": answer}));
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
