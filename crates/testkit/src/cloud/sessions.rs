//! The stand-in's browsers, and the sockets that lead to them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Path, Query, State, WebSocketUpgrade};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio_tungstenite::tungstenite;

use super::{Answer, Cloud, Fault, KEY, Refusal, SIGNING_KEY, Shared, require};
use crate::chromium::Chromium;

pub struct Session {
    pub id: String,
    /// The body that created it.
    pub terms: Value,
    /// `None` once it has ended.
    pub browser: Option<Chromium>,
    /// Otherwise it runs until it is released.
    ends_with_socket: bool,
    refuses_sockets: bool,
    /// The downloads that have reached storage, by their names there.
    pub stored: Vec<(String, Vec<u8>)>,
}

impl Session {
    /// The session's own stand-in for a folder on the provider's machine.
    pub fn folder(&self, name: &str) -> Answer<PathBuf> {
        let browser = self.browser.as_ref().ok_or_else(|| Refusal(410, "the session has ended".into()))?;
        let folder = browser.folder().join(name);
        std::fs::create_dir_all(&folder).expect("a folder");
        Ok(folder)
    }

    /// Steel and Kernel also know a session by what its creator called it.
    fn is_called(&self, name: &str) -> bool {
        self.id == name || self.terms["name"] == name
    }
}

impl Cloud {
    pub(super) async fn create(&self, terms: Value, ends_with_socket: bool) -> Answer<String> {
        let (fault, id) = {
            let mut state = self.state();
            state.creates.push(terms.clone());
            let id =
                terms["sessionId"].as_str().map_or_else(|| format!("session-{}", state.creates.len()), String::from);
            (state.faults.pop_front(), id)
        };
        if let Some(Fault::Refuse(status)) = fault {
            return Err(Refusal(status, format!("refused for key {KEY} at {}", self.connect_url(&id))));
        }
        let profile = terms["browserSettings"]["context"]["id"].as_str().map(|id| self.folder.path().join(id));
        let browser = Some(Chromium::with_profile(profile.as_deref()).await);
        let refuses_sockets = matches!(fault, Some(Fault::RefuseSocket));
        let session = Session { id: id.clone(), terms, browser, ends_with_socket, refuses_sockets, stored: Vec::new() };
        self.state().sessions.push(session);
        match fault {
            Some(Fault::LoseAnswer) => return Err(Refusal(504, "gateway timeout".into())),
            Some(Fault::Hold(go)) => go.notified().await,
            _ => {}
        }
        Ok(id)
    }

    pub(super) fn with<T>(&self, id: &str, read: impl FnOnce(&mut Session) -> Answer<T>) -> Answer<T> {
        let mut state = self.state();
        let session = state.sessions.iter_mut().find(|session| session.is_called(id));
        read(session.ok_or_else(|| Refusal(404, "no such session".into()))?)
    }

    pub(super) async fn end(&self, id: &str) -> Answer<()> {
        let persists = |session: &Session| session.terms["browserSettings"]["context"]["persist"] == true;
        if let (Some(browser), true) = self.with(id, |session| Ok((session.browser.take(), persists(session))))? {
            browser.quit().await;
        }
        Ok(())
    }

    pub(super) fn connect_url(&self, id: &str) -> String {
        format!("{}/connect/{id}?signingKey={SIGNING_KEY}", self.origin.replacen("http", "ws", 1))
    }

    pub(super) fn accept(self: Arc<Self>, id: String, upgrade: WebSocketUpgrade) -> Answer<Response> {
        self.with(&id, |session| require(!session.refuses_sockets, 403, "refused").and(session.folder("")))?;
        Ok(upgrade.on_upgrade(move |socket| async move {
            tokio::select! { _ = self.relay(&id, socket) => {}, () = self.cut.notified() => {} }
            if self.with(&id, |session| Ok(session.ends_with_socket)).unwrap_or(false) {
                let _ = self.end(&id).await;
            }
        }))
    }

    async fn relay(&self, id: &str, socket: WebSocket) -> Option<()> {
        let url = self.with(id, |session| Ok(session.browser.as_ref().map(Chromium::url))).ok()??;
        let browser = tokio_tungstenite::connect_async_with_config(url, None, true).await.ok()?.0;
        let ((mut to_browser, mut from_browser), (mut to_client, mut from_client)) = (browser.split(), socket.split());
        let up = async {
            while let Message::Text(text) = from_client.next().await?.ok()? {
                let command = self.localise(id, serde_json::from_str(&text).ok()?).ok()?;
                to_browser.send(tungstenite::Message::text(command.to_string())).await.ok()?;
            }
            Some(())
        };
        let down = async {
            while let tungstenite::Message::Text(text) = from_browser.next().await?.ok()? {
                to_client.send(Message::text(text.as_str())).await.ok()?;
            }
            Some(())
        };
        tokio::select! { ended = up => ended, ended = down => ended }
    }

    /// Maps the provider's two documented folders to the session's. No other path leads anywhere, as on another machine.
    fn localise(&self, id: &str, mut command: Value) -> Answer<Value> {
        let method = command["method"].as_str().unwrap_or_default().to_owned();
        let folder = |name: &str| self.with(id, |session| session.folder(name));
        let params = &mut command["params"];
        if method == "Browser.setDownloadBehavior" && params["downloadPath"].is_string() {
            let is_documented = params["downloadPath"] == "downloads" && params["behavior"] == "allow";
            params["downloadPath"] = folder(if is_documented { "downloads" } else { "unsynced" })?.to_str().into();
        } else if method == "DOM.setFileInputFiles" {
            for file in params["files"].as_array_mut().into_iter().flatten() {
                let name = file.as_str().and_then(|path| path.strip_prefix("/tmp/.uploads/")).unwrap_or("missing");
                *file = folder("uploads")?.join(name).to_str().into();
            }
        }
        self.state().commands.push(method);
        Ok(command)
    }
}

pub async fn connect(
    State(cloud): Shared,
    Path(id): Path<String>,
    Query(query): Query<HashMap<String, String>>,
    upgrade: WebSocketUpgrade,
) -> Answer<Response> {
    require(query.get("signingKey").is_some_and(|key| key == SIGNING_KEY), 401, "bad signature")?;
    let is_steel = cloud.with(&id, |session| Ok(session.terms["sessionId"].is_string()))?;
    require(!is_steel || query.get("apiKey").is_some_and(|key| key == KEY), 401, "bad key")?;
    cloud.accept(id, upgrade)
}
