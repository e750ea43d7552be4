//! Holds Chromium's WebSockets, which no interception sees: while offline, at closed doors, and where there is no gate.
//!
//! Each page, frame and worker must be told, so a second DevTools connection attaches to them all once there is need.

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::{Value, json};
use tabhand_backend::{Error, Result};
use tabhand_rpc::chromium::{NO_SOCKET_RULES, network_conditions, socket_rules};
use tabhand_rpc::{Call, Connection, Event, Handler};

use super::link::Link;
use super::{devtools, text};
use crate::lock;

/// A target under a dialog or a script does not answer, though the browser has heard.
const PATIENCE: Duration = Duration::from_secs(2);

fn watch(kinds: &[&str]) -> Value {
    let filter: Vec<_> = kinds.iter().map(|kind| json!({"type": kind})).collect();
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter})
}

impl Link {
    fn socket_rules(&self) -> Vec<(String, bool)> {
        let Some(filter) = &self.options.filter else { return Vec::new() };
        let doors = filter.doors.all().into_iter().filter_map(|door| Some((door.socket_pattern()?, false)));
        doors.chain(filter.sockets.iter().filter(|_| !self.server.has_gate()).cloned()).collect()
    }

    fn tell_target(&self, connection: &Connection, target: &str) -> Call {
        let offline = self.state().emulation.offline;
        let send = |(method, params): (&str, Value)| connection.call_in(Some(target), method, params);
        let conditions = send(network_conditions(offline));
        if offline { conditions } else { send(socket_rules(self.socket_rules())) }
    }

    /// Brings every target up to date.
    pub(super) async fn hold_sockets(self: &Arc<Self>) -> Result<()> {
        let sockets = &self.sockets;
        let is_needed = self.state().emulation.offline || !self.socket_rules().is_empty();
        if !is_needed && !sockets.connection.initialized() {
            return Ok(());
        }
        let connection = sockets.connection.get_or_try_init(async || {
            let lost = || Error::Protocol("its DevTools socket cannot be opened".into());
            let transport = devtools::dial(&self.server).await.ok_or_else(lost)?;
            let connection = Connection::start(transport, Watcher(Arc::downgrade(self)));
            let kinds = watch(&["page", "service_worker", "shared_worker"]);
            connection.call("Target.setAutoAttach", kinds).await.map_err(|_| lost())?;
            Ok(connection)
        });
        let connection = connection.await?;
        let told = async {
            while let Some(attaching) = { lock(&sockets.attaching).pop() } {
                _ = attaching.await;
            }
        };
        _ = tokio::time::timeout(PATIENCE, told).await;
        let calls: Vec<_> = lock(&sockets.targets).iter().map(|target| self.tell_target(connection, target)).collect();
        let answers = tokio::time::timeout(PATIENCE, futures_util::future::join_all(calls)).await.unwrap_or_default();
        let depends = self.must_filter_everything() && !self.server.has_gate();
        if depends && !answers.is_empty() && answers.iter().all(|answer| answer.is_err()) {
            return Err(Error::Start(NO_SOCKET_RULES.into()));
        }
        Ok(())
    }
}

struct Watcher(Weak<Link>);

impl Handler for Watcher {
    fn event(&mut self, connection: &Connection, event: Event<'_>) {
        let Some(link) = self.0.upgrade().filter(|_| event.method.starts_with("Target.")) else { return };
        let Ok(params) = event.parse::<Value>() else { return };
        let target = text(&params["sessionId"]);
        let send = |method, params| connection.call_in(Some(&target), method, params);
        match event.method {
            "Target.attachedToTarget" => {
                send("Network.enable", json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}));
                link.tell_target(connection, &target);
                if text(&params["targetInfo"]["type"]).ends_with("worker") {
                    for script in link.filter_scripts() {
                        send("Runtime.evaluate", json!({"expression": script}));
                    }
                }
                let attaching = send("Target.setAutoAttach", watch(&["iframe", "worker", "worklet"]));
                if params["waitingForDebugger"] != true {
                    lock(&link.sockets.attaching).push(attaching);
                }
                send("Runtime.runIfWaitingForDebugger", json!({}));
                lock(&link.sockets.targets).insert(target);
            }
            "Target.detachedFromTarget" => {
                lock(&link.sockets.targets).remove(&target);
                connection.fail_session(&target);
            }
            _ => {}
        }
    }

    fn closed(&mut self, reason: &str) {
        self.0.upgrade().inspect(|link| link.lose(reason));
    }
}
