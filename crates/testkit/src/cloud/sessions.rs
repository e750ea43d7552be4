//! The stand-in's browsers, and the sockets that lead to them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Path, Query, State, WebSocketUpgrade};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite;

use super::{Answer, Cloud, Fault, KEY, Refusal, SIGNING_KEY, Shared, require};
use crate::chromium::Chromium;

/// Browserbase saves a context some seconds after the session has ended.
const CONTEXT_SAVE_TIME: Duration = Duration::from_secs(2);

pub struct Session {
    pub id: String,
    /// The body that created it.
    pub request: Value,
    /// `None` once it has ended.
    pub browser: Option<Chromium>,
    /// Otherwise it runs until it is released.
    ends_with_socket: bool,
    refuses_sockets: bool,
    dismisses_dialogs: bool,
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
        self.id == name || self.request["name"] == name
    }
}

impl Cloud {
    pub(super) async fn create(&self, request: Value, ends_with_socket: bool) -> Answer<String> {
        let (fault, id) = {
            let mut state = self.state();
            state.creates.push(request.clone());
            let id =
                request["sessionId"].as_str().map_or_else(|| format!("session-{}", state.creates.len()), String::from);
            (state.faults.pop_front(), id)
        };
        if let Some(Fault::Refuse(status)) = fault {
            return Err(Refusal(status, format!("refused for key {KEY} at {}", self.connect_url(&id))));
        }
        let mut profile = request["profile"].as_str().map(|name| self.folder.path().join(name));
        if let Some(context) = request["browserSettings"]["context"]["id"].as_str() {
            // Until it is saved back, another session finds the context empty.
            let (saved, working) = (self.folder.path().join(context), self.folder.path().join(&id));
            std::fs::rename(&saved, &working).and_then(|()| std::fs::create_dir(saved)).expect("a profile folder");
            profile = Some(working);
        }
        let browser = Some(Chromium::with_profile(profile.as_deref()).await);
        let refuses_sockets = matches!(fault, Some(Fault::RefuseSocket));
        let session = Session {
            id: id.clone(),
            request,
            browser,
            ends_with_socket,
            refuses_sockets,
            dismisses_dialogs: matches!(fault, Some(Fault::DismissDialogs)),
            stored: Vec::new(),
        };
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
        let (Some(browser), request) =
            self.with(id, |session| Ok((session.browser.take(), session.request.clone())))?
        else {
            return Ok(());
        };
        let context = &request["browserSettings"]["context"];
        if let Some(name) = context["id"].as_str().filter(|_| context["persist"] == true) {
            let (saved, working) = (self.folder.path().join(name), self.folder.path().join(id));
            browser.quit().await;
            tokio::spawn(async {
                tokio::time::sleep(CONTEXT_SAVE_TIME).await;
                std::fs::rename(working, saved)
            });
        } else if request["profile"].is_string() {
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
        let dismisses_dialogs = self.with(id, |session| Ok(session.dismisses_dialogs)).ok()?;
        let (own_commands, mut to_send) = tokio::sync::mpsc::unbounded_channel();
        let up = async {
            loop {
                let command: Value = tokio::select! {
                    message = from_client.next() => self.localise(id, serde_json::from_str(message?.ok()?.to_text().ok()?).ok()?).ok()?,
                    command = to_send.recv() => command?,
                };
                to_browser.send(tungstenite::Message::text(command.to_string())).await.ok()?;
            }
        };
        let down = async {
            while let tungstenite::Message::Text(text) = from_browser.next().await?.ok()? {
                if dismisses_dialogs && text.starts_with(r#"{"method":"Page.javascriptDialogOpening""#) {
                    let session = serde_json::from_str::<Value>(&text).ok()?["sessionId"].take();
                    let method = "Page.handleJavaScriptDialog";
                    own_commands.send(json!({"id": i32::MAX, "sessionId": session, "method": method, "params": {"accept": false}})).ok()?;
                }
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
        let is_fixed_size = self.with(id, |session| Ok(session.request["allowResizing"] == false))?;
        if method == "Emulation.setDeviceMetricsOverride" && is_fixed_size {
            // Browser Use acknowledges it and does nothing.
            command["method"] = "Emulation.clearDeviceMetricsOverride".into();
        }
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
    let is_steel = cloud.with(&id, |session| Ok(session.request["sessionId"].is_string()))?;
    require(!is_steel || query.get("apiKey").is_some_and(|key| key == KEY), 401, "bad key")?;
    cloud.accept(id, upgrade)
}
