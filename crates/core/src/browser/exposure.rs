//! Which tabs may show a secret, or what a person typed. Only their text is masked for those.

use std::collections::{HashMap, HashSet};

use tabhand_backend::{Event, FrameId, Progress, TabId};

use crate::secrets::Vault;

/// As many as a walk reads.
const MAX_FRAMES: usize = 100;

#[derive(Default)]
pub(crate) struct Exposure {
    tabs: HashMap<TabId, TabExposure>,
}

#[derive(Default)]
struct TabExposure {
    /// It holds a site that can know a secret, or such a site has led it on.
    is_near: bool,
    /// The agent has sent it to the address of a site that cannot know one.
    is_sent_away: bool,
    frames: HashSet<FrameId>,
}

impl Exposure {
    pub fn is_near(&self, tab: &TabId) -> bool {
        self.tabs.get(tab).is_some_and(|tab| tab.is_near)
    }

    pub fn is_any_near(&self) -> bool {
        self.tabs.values().any(|tab| tab.is_near)
    }

    /// The top frame, and those that have had a document since it did.
    pub fn frames(&self, tab: &TabId) -> Vec<FrameId> {
        let inner = self.tabs.get(tab).into_iter().flat_map(|tab| tab.frames.iter().cloned());
        std::iter::once(tab.frame()).chain(inner).collect()
    }

    pub fn mark_near(&mut self, tab: &TabId) {
        self.tabs.entry(tab.clone()).or_default().is_near = true;
    }

    pub fn send_to(&mut self, tab: &TabId, is_known: bool) {
        let tab = self.tabs.entry(tab.clone()).or_default();
        (tab.is_near, tab.is_sent_away) = (tab.is_near || is_known, !is_known);
    }

    /// `has_news` is whether notes of earlier pages are still to be worded.
    pub fn absorb(&mut self, event: &Event, current: Option<&TabId>, has_news: bool, vault: &Vault) {
        match event {
            Event::TabOpened { tab, opener } if opener.as_ref().or(current).is_some_and(|it| self.is_near(it)) => {
                self.mark_near(tab);
            }
            Event::TabClosed { tab } => _ = self.tabs.remove(tab),
            // A redirect may pass through a site that knows a secret.
            Event::NavigationStarted { tab, frame, url } if *frame == tab.frame() && vault.is_known_to(url) => {
                self.send_to(tab, true);
            }
            Event::Committed { tab: id, frame, url, .. } => {
                let tab = self.tabs.entry(id.clone()).or_default();
                if *frame == id.frame() {
                    tab.is_near &= !std::mem::take(&mut tab.is_sent_away);
                    tab.frames.clear();
                    if tab.is_near {
                        vault.make_known_to(url);
                    }
                } else if tab.frames.len() < MAX_FRAMES {
                    tab.frames.insert(frame.clone());
                }
                tab.is_near |= vault.is_known_to(url);
                if current == Some(id) && (tab.is_near || !has_news) {
                    vault.set_near(tab.is_near);
                }
            }
            _ => {}
        }
    }

    /// Returns whether a request that is sent may carry a secret, or be answered with one.
    pub fn absorb_request(&self, tab: &TabId, progress: &Progress, vault: &Vault) -> bool {
        match progress {
            Progress::Sent(request) => {
                vault.learn_tokens_of(&request.url, &request.headers, request.body.as_deref());
                let is_leaving = request.kind == "document" && self.tabs.get(tab).is_some_and(|it| it.is_sent_away);
                let is_near = vault.is_known_to(&request.url) || (self.is_near(tab) && !is_leaving);
                // The agent's own page could send its guesses to a site of its choice.
                if is_near && self.is_near(tab) {
                    std::iter::once(&request.url).chain(&request.body).for_each(|it| vault.follow(it, &request.url));
                }
                return is_near;
            }
            Progress::Answered(response) if response.status < 400 => vault.learn_tokens_of("", &response.headers, None),
            // A failure in a tab that was left is still told.
            Progress::Answered(_) | Progress::Failed(_) if self.is_near(tab) => vault.set_near(true),
            _ => {}
        }
        false
    }
}
