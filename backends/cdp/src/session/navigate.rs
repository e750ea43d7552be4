//! Starts navigations.

use chromiumoxide_cdp::cdp::browser_protocol::{network, page};
use serde::Deserialize;
use tabhand_backend::{Error, Result, TabId};

use super::Session;
use crate::link::Link;
use crate::state::pause_nothing;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Started {
    error_text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: usize,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    id: i64,
    url: String,
}

impl Session {
    async fn leave(&self, tab: &TabId) -> Result<Link> {
        self.with(|state| {
            let link = self.any_tab(state, tab)?;
            state.revive(link.target.as_deref().unwrap_or_default());
            // The navigation that this one replaces is aborted, which must not pass for the end of this one.
            if let Some(replaced) = state.frames.get_mut(&tab.frame()).and_then(|frame| frame.navigation.as_mut()) {
                replaced.loader = None;
            }
            Ok(link)
        })
        .await
    }

    /// Waits until the tab is not navigating, and returns why its last navigation failed, if it did.
    async fn navigation_over(&self, tab: &TabId) -> Result<Option<String>> {
        self.until(|state| {
            self.live_tab(state, tab)?;
            let frame = state.frames.get(&tab.frame()).ok_or(Error::TabClosed)?;
            Ok(frame.navigation.is_none().then(|| frame.last_error.clone()))
        })
        .await
    }

    pub(super) async fn go_to(&self, tab: &TabId, url: &str) -> Result<()> {
        let navigate = self.leave(tab).await?.send(page::NavigateParams::new(url));
        let error = match self.answer::<Started>(Some(tab), navigate).await {
            Err(Error::Protocol(reason)) => return Err(Error::Navigation(reason)),
            started => started?.error_text,
        };
        // A download, an empty response and a refusal to leave the page all count as aborted.
        let Some(error) = error.filter(|error| !error.is_empty() && error != "net::ERR_ABORTED") else { return Ok(()) };
        let detailed = self.navigation_over(tab).await?;
        Err(Error::Navigation(detailed.filter(|detailed| detailed.starts_with(&error)).unwrap_or(error)))
    }

    pub(super) async fn reload(&self, tab: &TabId) -> Result<()> {
        match self.done(Some(tab), self.leave(tab).await?.send(page::ReloadParams::default())).await {
            Ok(_) | Err(Error::DocumentGone) => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub(super) async fn go_through_history(&self, tab: &TabId, step: isize) -> Result<()> {
        let link = self.with(|state| self.any_tab(state, tab)).await?;
        let history: History = self.answer(Some(tab), link.send(page::GetNavigationHistoryParams::default())).await?;
        let index = history.current_index.checked_add_signed(step).ok_or(Error::NoHistory)?;
        // The blank page that a tab opens with is no page to go back to.
        let entry = history.entries.get(index).filter(|entry| index > 0 || entry.url != "about:blank");
        let go = page::NavigateToHistoryEntryParams::new(entry.ok_or(Error::NoHistory)?.id);
        self.done(Some(tab), self.leave(tab).await?.send(go)).await.map(drop)
    }

    pub(super) async fn go_to_empty_page(&self, tab: &TabId, origin: &str) -> Result<()> {
        let url = url::Url::parse(origin).and_then(|origin| origin.join("/")).ok();
        let url = url.filter(|url| url.scheme().starts_with("http"));
        let url = url.ok_or_else(|| Error::Navigation(format!("{origin:?} is not an http or https origin")))?;
        self.with(|state| self.any_tab(state, tab)).await?;
        let _answering = EmptyPage::answer(self, tab, url.as_str());
        self.go_to(tab, url.as_str()).await?;
        self.navigation_over(tab).await.map(drop)
    }
}

/// While this lives, the tab's requests for one URL get an empty page.
struct EmptyPage<'a>(&'a Session, &'a TabId);

impl<'a> EmptyPage<'a> {
    fn answer(session: &'a Session, tab: &'a TabId, url: &str) -> Self {
        let guard = Self(session, tab);
        guard.set(Some(url));
        guard
    }

    fn set(&self, url: Option<&str>) {
        let mut state = self.0.browser.shared.lock();
        let Ok(link) = self.0.any_tab(&state, self.1) else { return };
        link.send(network::SetBypassServiceWorkerParams::new(url.is_some()));
        link.send(state.interception(self.0.key, url).unwrap_or_else(pause_nothing));
        if let Some(tab) = state.tabs.get_mut(self.1) {
            tab.empty_page = url.map(String::from);
        }
    }
}

impl Drop for EmptyPage<'_> {
    fn drop(&mut self) {
        self.set(None);
    }
}
