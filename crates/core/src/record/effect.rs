//! What a recorded call did: the page that it led to, and the writes that it sent.

use std::collections::HashSet;

use tabhand_flow::trail::{Effect, Sent};
use tabhand_snapshot::Node;
use url::Url;

use crate::address::is_same_site;
use crate::browser::{Browser, logs};
use crate::observe::Observer;

const MAX_SUBJECTS: usize = 60;
const MAX_SUBJECT_BYTES: usize = 400;
const MAX_BACKGROUND: usize = 500;

/// The page as the agent last saw it.
pub(super) fn on_page(page: &Observer) -> Effect {
    let browser = page.browser();
    let (url, title) = browser.about_tab(|tab| (tab.url.clone(), tab.title.clone())).unwrap_or_default();
    let nodes = || page.baseline().into_iter().flat_map(|seen| seen.tree.entries()).map(|entry| &entry.node);
    let subject = |node: &Node| if node.role == "heading" { node.name.clone() } else { node.details().value.clone() };
    let subjects = std::iter::once(browser.vault().concealed(&title)).chain(nodes().map(subject));
    Effect {
        url: browser.vault().concealed(&url),
        subjects: subjects.filter(|text| (1..=MAX_SUBJECT_BYTES).contains(&text.len())).take(MAX_SUBJECTS).collect(),
        asks_for_password: nodes().any(|node| node.details().kind == "password"),
        ..Effect::default()
    }
}

/// Tells a call's writes from those that the page sends anyway.
#[derive(Default)]
pub(super) struct Writes {
    /// The number of the last request that was looked at.
    seen: u64,
    /// The methods and paths that were sent between two calls.
    background: HashSet<(String, String)>,
}

impl Writes {
    /// Each with whether it is known to be an action's: a form, or one that the hooks have followed.
    fn since(&mut self, browser: &mut Browser) -> Vec<(Sent, bool)> {
        let here = browser.about_tab(|tab| tab.url.clone()).unwrap_or_default();
        let count = browser.history().log.count;
        let requests = logs::requests_after(browser, std::mem::replace(&mut self.seen, count));
        let caused: Vec<_> = browser.turn.caused_writes.iter().map(|number| format!("r{number}")).collect();
        let writes = requests.into_iter().filter(|it| !matches!(it.method.as_str(), "GET" | "HEAD" | "OPTIONS"));
        writes
            .filter_map(|request| {
                let url = Url::parse(&request.url).ok()?;
                let is_own = is_same_site(&here, &request.url);
                let is_meant = request.kind == "document" || (request.kind == "fetch" && is_own);
                let is_sure = request.kind == "document" || caused.contains(&request.id);
                let sent = Sent { method: request.method, path: url.path().into(), status: request.status };
                is_meant.then_some((sent, is_sure))
            })
            .collect()
    }

    /// For the start of a call.
    pub fn pass_over(&mut self, browser: &mut Browser) {
        let room = MAX_BACKGROUND.saturating_sub(self.background.len());
        let sent = self.since(browser);
        self.background.extend(sent.into_iter().take(room).map(|(it, _)| (it.method, it.path)));
    }

    /// For its end. A job checks the first, so the most telling comes first.
    pub fn take(&mut self, browser: &mut Browser) -> Vec<Sent> {
        let mut sent = self.since(browser);
        let is_usual = |it: &Sent| self.background.contains(&(it.method.clone(), it.path.clone()));
        sent.retain(|(it, is_sure)| *is_sure || !is_usual(it));
        sent.sort_by_key(|(it, is_sure)| (is_usual(it), !is_sure));
        sent.into_iter().map(|(it, _)| it).collect()
    }
}
