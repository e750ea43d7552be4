//! Starts navigations, and waits for them, since only their end tells whether they failed.

use std::time::Duration;

use serde_json::json;
use tabhand_backend::{Error, Result, TabId};
use tokio::time::Instant;
use url::Url;

use super::cookies::to_classic;
use super::{BUSY_POLL, Session};
use crate::lock;

/// A step through the history that has changed nothing by then had nowhere to go.
const HISTORY_GRACE: Duration = Duration::from_secs(1);
/// A document of an origin can only be had by asking its server. Nearly every site has this one, and it does nothing.
const INERT_PATH: &str = "/robots.txt";

impl Session {
    pub(super) async fn go_to(&self, tab: &TabId, url: &str) -> Result<()> {
        if let Ok(url) = Url::parse(url)
            && !lock(&self.jar).waiting_for(&url).is_empty()
        {
            // If the site cannot be reached, the navigation itself says so.
            let _ = self.go_to_inert_page(tab, url.as_str()).await;
        }
        self.load(tab, url, "url").await?;
        // The site had no inert page, or the address led to another host. The page must not stay logged out.
        if self.set_waiting_cookies(tab).await? { self.load(tab, url, "url").await } else { Ok(()) }
    }

    pub(super) async fn reload(&self, tab: &TabId) -> Result<()> {
        let url = self.remote.lock().await.frame(&tab.frame())?.url.clone();
        self.load(tab, &url, "refresh").await
    }

    /// Also sets the cookies that were waiting for this host.
    pub(super) async fn go_to_inert_page(&self, tab: &TabId, origin: &str) -> Result<()> {
        let url = Url::parse(origin).and_then(|origin| origin.join(INERT_PATH));
        let url = url.map_err(|_| Error::Navigation(format!("{origin:?} is not an origin")))?;
        self.load(tab, url.as_str(), "url").await?;
        let mut remote = self.remote.lock().await;
        if Url::parse(&remote.frame(&tab.frame())?.url).is_ok_and(|shown| shown.origin() != url.origin()) {
            return Err(Error::Navigation(format!("{url} leads to another origin")));
        }
        drop(remote);
        self.set_waiting_cookies(tab).await.map(drop)
    }

    /// Those of the host that the tab shows. Returns whether there were any.
    async fn set_waiting_cookies(&self, tab: &TabId) -> Result<bool> {
        let mut remote = self.remote.lock().await;
        let shown = Url::parse(&remote.frame(&tab.frame())?.url);
        let waiting = shown.map(|url| lock(&self.jar).waiting_for(&url)).unwrap_or_default();
        for cookie in &waiting {
            let set = remote.send_to(&tab.frame(), "cookie", Some(to_classic(cookie))).await;
            if let Err(error) = set {
                tracing::warn!(%error, "a cookie was refused");
            }
            lock(&self.jar).was_set(cookie);
        }
        Ok(!waiting.is_empty())
    }

    async fn load(&self, tab: &TabId, url: &str, command: &str) -> Result<()> {
        let top = tab.frame();
        let mut remote = self.remote.lock().await;
        let frame = remote.frame(&top)?;
        let before = frame.token.clone();
        let is_same_place = command == "url" && url.contains('#') && frame.url == url;
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        if origin(url) != origin(&frame.url) {
            remote.sound_out(&top).await?;
        }
        match remote.send_to(&top, command, Some(json!({"url": url}))).await {
            Err(Error::Protocol(reason)) => return Err(Error::Navigation(reason)),
            outcome => outcome?,
        };
        remote.begin_navigation(&top, url)?;
        if is_same_place {
            remote.end_navigation(&top);
        }
        drop(remote);
        loop {
            let mut remote = self.remote.lock().await;
            if remote.frame(&top)?.pending.is_some()
                && let Err(error) = remote.poll_frame(&top).await
            {
                tracing::debug!(%error, "the page is between two documents");
            }
            let has_dialog = remote.tab(tab)?.dialog.is_some();
            let frame = remote.frame(&top)?;
            if frame.pending.is_none() || has_dialog {
                return frame
                    .error
                    .clone()
                    .filter(|_| frame.token != before)
                    .map_or(Ok(()), |why| Err(Error::Navigation(why)));
            }
            drop(remote);
            tokio::time::sleep(BUSY_POLL).await;
        }
    }

    /// `command` is `back` or `forward`, which both succeed where there is no such page.
    pub(super) async fn traverse(&self, tab: &TabId, command: &str) -> Result<()> {
        let top = tab.frame();
        let mut remote = self.remote.lock().await;
        remote.poll_frame(&top).await?;
        let frame = remote.frame(&top)?;
        let before = (frame.token.clone(), frame.url.clone());
        let state = remote.tab(tab)?;
        // The blank page that a tab opens with is no page to go back to.
        let is_at_start =
            state.first_page.as_ref().is_none_or(|first| *first == (before.1.clone(), state.history_length));
        if command == "back" && is_at_start {
            return Err(Error::NoHistory);
        }
        remote.send_to(&top, command, Some(json!({}))).await?;
        let start = Instant::now();
        loop {
            let is_late = start.elapsed() > HISTORY_GRACE;
            let _between_documents = remote.poll_frame(&top).await;
            let frame = remote.frame(&top)?;
            if frame.pending.is_some() || (&frame.token, &frame.url) != (&before.0, &before.1) {
                return Ok(());
            }
            if is_late {
                return Err(Error::NoHistory);
            }
            tokio::time::sleep(BUSY_POLL).await;
        }
    }
}
