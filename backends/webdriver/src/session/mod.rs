//! One BiDi session, as a [`BrowserBackend`].

mod console;
mod cookies;
mod devtools;
mod downloads;
mod extension;
mod input;
mod link;
mod log;
mod navigation;
mod overrides;
mod realms;
mod requests;
mod script;
mod setup;
mod sockets;
mod state;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::join_all;
use serde_json::{Value, json};
use tabhand_backend::{
    BodyOf, BrowserBackend, Capabilities, Cookie, Emulation, Error, Evaluation, Events, FrameId, Input, Navigation,
    Permission, Rect, Responder, Result, TabId, async_trait,
};
use tabhand_rpc::Connection;

use self::link::Link;
use crate::browser::Engine;
use crate::lock;

/// The one handle that keeps a session open.
pub(crate) struct Session {
    link: Arc<Link>,
    bidi: Connection,
    /// Chromium's browser-level socket, if it can be reached.
    devtools: Option<Connection>,
    capabilities: Capabilities,
    /// The one that the config gives.
    user_agent: Option<String>,
    events: Mutex<Option<Events>>,
}

impl Session {
    fn is_chromium(&self) -> bool {
        self.link.server.engine == Engine::Chromium
    }

    /// Sends a command that concerns no frame.
    async fn send(&self, method: &str, params: Value) -> Result<Value> {
        let reply = self.bidi.call(method, params).parse();
        self.link.unless_lost(None, reply).await
    }

    /// Sends a command about a frame or a tab, which fails as soon as that tab crashes or closes.
    async fn send_to(&self, frame: &str, method: &str, params: Value) -> Result<Value> {
        self.link.state().check(Some(frame))?;
        let reply = self.bidi.call(method, params).parse();
        self.link.unless_lost(Some(frame), reply).await
    }

    /// Sends a CDP command to a frame's target through chromedriver.
    async fn send_cdp(&self, frame: &str, method: &str, params: Value) -> Result<Value> {
        let target = self.send_to(frame, "goog:cdp.getSession", json!({"context": frame})).await?;
        let command = json!({"session": target["session"], "method": method, "params": params});
        self.send_to(frame, "goog:cdp.sendCommand", command).await
    }

    /// A tab behind another draws no frames, and input and screenshots wait for one.
    async fn bring_to_front(&self, tab: &TabId) -> Result<()> {
        self.resync_realm(&tab.0).await?;
        if self.link.state().front.as_ref() == Some(tab) { Ok(()) } else { self.activate_tab(tab).await }
    }

    fn disconnect(&self) {
        self.link.update(|state| state.disconnect("the session was closed"));
        self.bidi.close();
        self.devtools.iter().for_each(Connection::close);
        self.link.sockets.close();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.disconnect();
    }
}

#[async_trait]
impl BrowserBackend for Session {
    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn events(&self) -> Option<Events> {
        lock(&self.events).take()
    }

    async fn open_tab(&self) -> Result<TabId> {
        let _opening = link::Opening::begin(&self.link, &self.bidi);
        // Firefox waits for the tab that a new one covers to notice, which a blocked page never does.
        let kind = if self.is_chromium() || self.link.state().tabs.is_empty() { "tab" } else { "window" };
        let created = self.send("browsingContext.create", json!({"type": kind})).await?;
        let tab = TabId(text(&created["context"]));
        self.link.update(|state| state.adopt_tab(&tab));
        if self.link.state().emulation.color_scheme.is_some() {
            let (method, params) = self.link.color_scheme();
            self.send_cdp(&tab.0, method, params).await?;
        }
        Ok(tab)
    }

    async fn activate_tab(&self, tab: &TabId) -> Result<()> {
        self.send_to(&tab.0, "browsingContext.activate", json!({"context": tab.0})).await?;
        self.link.state().front = Some(tab.clone());
        Ok(())
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        let closed = self.send("browsingContext.close", json!({"context": tab.0, "promptUnload": false})).await;
        if let Err(error) = closed
            && error != Error::DocumentGone
        {
            return Err(error);
        }
        self.link.update(|state| state.remove_frame(&tab.0));
        Ok(())
    }

    async fn navigate(&self, tab: &TabId, to: Navigation) -> Result<()> {
        match to {
            Navigation::Url(url) => self.load(tab, "browsingContext.navigate", json!({"url": url})).await,
            Navigation::Reload => self.load(tab, "browsingContext.reload", json!({})).await,
            Navigation::Back => self.traverse(tab, -1).await,
            Navigation::Forward => self.traverse(tab, 1).await,
            Navigation::EmptyAt(origin) => self.load_empty(tab, &origin).await,
            other => Err(Error::Unsupported(format!("the navigation {other:?}"))),
        }
    }

    async fn call(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        self.call_page_script(frame, method, json).await
    }

    async fn reveal(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>> {
        self.reveal_offered(frame).await
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        self.evaluate_in_page(frame, expression, format).await
    }

    async fn input(&self, tab: &TabId, frame: &FrameId, events: &[Input]) -> Result<()> {
        self.bring_to_front(tab).await?;
        self.perform(tab, frame, events).await
    }

    async fn set_files(&self, frame: &FrameId, files: &[PathBuf]) -> Result<()> {
        let mut paths = Vec::new();
        for file in files {
            paths.push(self.link.server.upload(file).await?.to_string_lossy().into_owned());
        }
        let element = self.first_offered(frame).await?;
        let params = json!({"context": frame.0, "element": element, "files": paths});
        self.send_to(&frame.0, "input.setFiles", params).await.map(drop)
    }

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        let open = self.link.state().tabs.get(tab).and_then(|tab| tab.dialog.clone());
        let (context, prompt) = open.unwrap_or_else(|| (tab.0.clone(), None));
        let mut params = json!({"context": context, "accept": accept});
        // Firefox refuses a text for any other kind of dialog, and Chromium forgets the prompt's own.
        if let Some(default) = prompt {
            params["userText"] = text.unwrap_or(&default).into();
        }
        self.send_to(&tab.0, "browsingContext.handleUserPrompt", params).await.map(drop)
    }

    async fn screenshot(&self, tab: &TabId, part: Option<Rect>) -> Result<Vec<u8>> {
        self.bring_to_front(tab).await?;
        let mut params = json!({"context": tab.0});
        if let Some(Rect { x, y, width, height }) = part {
            params["origin"] = "document".into();
            params["clip"] = json!({"type": "box", "x": x, "y": y, "width": width, "height": height});
        }
        let shot = self.send_to(&tab.0, "browsingContext.captureScreenshot", params).await?;
        BASE64_STANDARD.decode(text(&shot["data"])).map_err(|error| Error::Protocol(error.to_string()))
    }

    async fn print(&self, tab: &TabId) -> Result<Vec<u8>> {
        let file = self.send_to(&tab.0, "browsingContext.print", json!({"context": tab.0, "background": true})).await?;
        BASE64_STANDARD.decode(text(&file["data"])).map_err(|error| Error::Protocol(error.to_string()))
    }

    async fn body(&self, tab: &TabId, request: &str, of: BodyOf) -> Result<Option<Vec<u8>>> {
        self.read_body(tab, request, of).await
    }

    async fn respond(&self, responder: Option<Responder>) -> Result<()> {
        self.set_responder(responder).await
    }

    async fn emulate(&self, emulation: &Emulation) -> Result<()> {
        self.set_emulation(emulation).await
    }

    async fn grant(&self, origin: &str, permission: Permission) -> Result<()> {
        for name in permission.descriptors() {
            let params = json!({"descriptor": {"name": name}, "state": "granted", "origin": origin});
            self.send("permissions.setPermission", params).await?;
        }
        Ok(())
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        let stored = self.send("storage.getCookies", json!({})).await?;
        Ok(items(&stored["cookies"]).iter().map(cookies::from_bidi).collect())
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        let sent = cookies.iter().map(|cookie| self.send("storage.setCookie", cookies::to_bidi(cookie)));
        join_all(sent).await.into_iter().try_for_each(|reply| reply.map(drop))
    }

    async fn interrupt(&self, tab: &TabId) -> Result<()> {
        if !self.capabilities.interrupt {
            return Err(Error::Unsupported("stopping a script in Firefox".into()));
        }
        // A frame of another site runs in a process of its own, and any of them may be the one that spins.
        let frames = self.link.state().frames_of(tab);
        let targets = frames.iter().map(|frame| self.send_to(frame, "goog:cdp.getSession", json!({"context": frame})));
        let mut targets: Vec<_> = join_all(targets).await.iter().flatten().map(|it| text(&it["session"])).collect();
        targets.sort();
        targets.dedup();
        let stop = |target| json!({"session": target, "method": "Runtime.terminateExecution", "params": {}});
        join_all(targets.iter().map(|target| self.send_to(&tab.0, "goog:cdp.sendCommand", stop(target)))).await;
        self.link.state().check(Some(&tab.0))
    }

    async fn processor_share(&self, _: &TabId) -> f64 {
        self.link.server.processor_share().await
    }

    async fn stop_loading(&self, tab: &TabId) -> Result<()> {
        // Chromium holds every script back while a navigation waits for its response.
        if self.is_chromium() {
            self.send_cdp(&tab.0, "Page.stopLoading", json!({})).await.map(drop)
        } else {
            self.run(&tab.frame(), "() => window.stop()", Vec::new()).await.map(drop)
        }
    }

    async fn close(&self) -> Result<()> {
        self.disconnect();
        self.link.server.quit().await;
        Ok(())
    }
}

/// A string of a message, or the empty one where it is missing.
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// An array of a message, or the empty one where it is missing.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
