//! Finds out what BiDi would report by itself: new and closed tabs, dialogs, and the end of a navigation.

use std::time::Duration;

use serde_json::{Value, json};
use tabhand_backend::{Dialog, DialogKind, Error, Event, FrameId, Result, TabId};
use tokio::time::Instant;

use super::remote::{Pending, Remote};
use crate::browser::Engine;

/// A navigation that shows no sign of life for this long became a download, got no content or was cancelled.
const NAVIGATION_GRACE: Duration = Duration::from_millis(700);
/// For one that could show no sign: WebKit's of a frame, or to the address that is shown already.
const BLIND_GRACE: Duration = Duration::from_secs(5);
/// As in `bridge.js`.
const SEPARATOR: char = '\u{2063}';

impl Remote {
    /// Whether something is under way whose end a caller may be waiting for.
    pub fn is_busy(&self) -> bool {
        self.frames.values().any(|frame| frame.pending.is_some())
    }

    /// Whether input was sent so lately that it may yet open or close a window.
    pub fn has_fresh_input(&self) -> bool {
        self.last_input.is_some_and(|at| at.elapsed() < BLIND_GRACE)
    }

    /// One look at the windows, at the front tab, and at each frame that is navigating.
    pub async fn poll(&mut self) -> Result<()> {
        self.poll_windows().await?;
        let is_front = |id: &FrameId| self.front.as_ref().is_some_and(|front| front.0 == id.0);
        let watched = self.frames.iter().filter(|(id, frame)| frame.pending.is_some() || is_front(id));
        for id in watched.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            if let Err(error) = self.poll_frame(&id).await {
                tracing::debug!(%error, "a frame was not polled");
            }
        }
        self.outbox.check()
    }

    pub async fn poll_windows(&mut self) -> Result<()> {
        let handles = self.send("window/handles", None).await.map_err(|refusal| self.explain(None, refusal))?;
        let handles: Vec<_> = handles.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        for tab in self.tabs.keys().filter(|tab| !handles.contains(&tab.0.as_str())).cloned().collect::<Vec<_>>() {
            self.remove_frame(&tab.frame());
        }
        for tab in handles.into_iter().map(|handle| TabId(handle.into())) {
            if !self.tabs.contains_key(&tab) && !self.unlisted.contains(&tab.0) {
                self.add_tab(&tab);
                self.outbox.emit(Event::TabOpened { tab: tab.clone(), opener: self.front.clone() });
                self.begin_navigation(&tab.frame(), "")?;
            }
        }
        Ok(())
    }

    pub async fn poll_frame(&mut self, id: &FrameId) -> Result<()> {
        let tab = self.frame(id)?.tab.clone();
        if self.tab(&tab)?.dialog.is_some() {
            return self.look_for_dialog(&tab).await;
        }
        let looked = async {
            self.exchange(id, None).await?;
            self.follow_navigation(id).await?;
            if self.frame(id)?.token.is_some() { self.fit_viewport(&tab).await } else { Ok(()) }
        };
        match looked.await {
            Err(Error::DialogOpen) => self.look_for_dialog(&tab).await,
            outcome => outcome,
        }
    }

    /// WebKit's current URL is that of a pending navigation. chromedriver runs no script while there is one.
    pub async fn follow_navigation(&mut self, id: &FrameId) -> Result<()> {
        let is_webkit = self.server.engine == Engine::WebKit;
        let frame = self.frame(id)?;
        let (is_top, shown) = (frame.owner.is_none(), frame.url.clone());
        if frame.loading_since.is_some() {
            return Ok(());
        }
        let without_fragment = |url: &str| url.split('#').next().unwrap_or_default().to_owned();
        let is_seen_pending = if is_webkit && is_top && frame.error.is_none() && frame.pending.is_some() {
            let active = self.send_to(id, "url", None).await?;
            active
                .as_str()
                .is_some_and(|active| !active.is_empty() && without_fragment(active) != without_fragment(&shown))
        } else {
            false
        };
        let frame = self.frame(id)?;
        let Some(Pending { url, alive_at }) = &mut frame.pending else { return Ok(()) };
        let is_blind = !is_top || frame.error.is_some() || (url.is_empty() && shown != "about:blank") || *url == shown;
        if is_seen_pending {
            *alive_at = Instant::now();
        } else if alive_at.elapsed() > if is_webkit && is_blind { BLIND_GRACE } else { NAVIGATION_GRACE } {
            self.end_navigation(id);
        }
        Ok(())
    }

    pub async fn look_for_dialog(&mut self, tab: &TabId) -> Result<()> {
        self.switch_to_window(tab).await?;
        let text = match self.send("alert/text", None).await {
            Ok(text) => text.as_str().unwrap_or_default().to_owned(),
            Err(refusal) if refusal.code == "no such alert" => {
                self.dialog_closed(tab);
                return Ok(());
            }
            Err(refusal) => return Err(self.explain(Some(&tab.frame()), refusal)),
        };
        if self.tab(tab)?.dialog.is_some() {
            return Ok(());
        }
        let dialog = match text.split(SEPARATOR).collect::<Vec<_>>()[..] {
            [message, "alert", _] => Dialog::new(DialogKind::Alert, message.into(), String::new()),
            [message, "confirm", _] => Dialog::new(DialogKind::Confirm, message.into(), String::new()),
            [message, "prompt", default] => Dialog::new(DialogKind::Prompt, message.into(), default.into()),
            // It opened before the scripts were installed. Only a prompt takes text, and an alert passes for a confirm.
            _ => {
                let takes_text = self.send("alert/text", Some(json!({"text": ""}))).await.is_ok();
                Dialog::new(if takes_text { DialogKind::Prompt } else { DialogKind::Confirm }, text, String::new())
            }
        };
        self.tab(tab)?.dialog = Some(dialog.clone());
        self.outbox.emit(Event::DialogOpened { tab: tab.clone(), dialog });
        Ok(())
    }

    pub fn dialog_closed(&mut self, tab: &TabId) {
        if self.tabs.get_mut(tab).is_some_and(|tab| tab.dialog.take().is_some()) {
            self.outbox.emit(Event::DialogClosed { tab: tab.clone() });
        }
    }

    /// Leaves a new window with its size, a blank page and the scripts.
    pub async fn make_blank(&mut self, tab: &TabId) -> Result<()> {
        self.fit_viewport(tab).await?;
        let url = self.send_to(&tab.frame(), "url", None).await?;
        if url.as_str().is_some_and(|url| !["", "about:blank"].contains(&url)) {
            self.send_to(&tab.frame(), "url", Some(json!({"url": "about:blank"}))).await?;
        }
        self.exchange(&tab.frame(), None).await.map(drop)
    }

    /// Only a window can be sized, so what its frame and tool bars take is measured. A phone's cannot be sized at all.
    pub async fn fit_viewport(&mut self, tab: &TabId) -> Result<()> {
        const ATTEMPTS: usize = 6;
        const RESIZED: &str = "const [[width, height], patience, done] = arguments, start = Date.now();
            const look = () => (innerWidth == width && innerHeight == height) || Date.now() - start >= patience
                ? done([innerWidth, innerHeight]) : setTimeout(look, 10);
            look();";
        if self.tab(tab)?.is_sized || self.server.granted("setWindowRect") == false {
            return Ok(());
        }
        let (top, wanted) = (tab.frame(), [self.options.viewport.width, self.options.viewport.height].map(i64::from));
        let mut patience = 0;
        for _ in 0..ATTEMPTS {
            let measure = json!({"script": RESIZED, "args": [wanted, patience]});
            let inner = self.send_to(&top, "execute/async", Some(measure)).await?;
            if inner == json!(wanted) {
                break;
            }
            let outer = self.send_to(&top, "window/rect", None).await?;
            let side = |index: usize, name: &str| Some(outer[name].as_i64()? + wanted[index] - inner[index].as_i64()?);
            self.send_to(&top, "window/rect", Some(json!({"width": side(0, "width"), "height": side(1, "height")})))
                .await?;
            patience = 200;
        }
        self.tab(tab)?.is_sized = true;
        Ok(())
    }
}
