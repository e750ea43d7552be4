//! The end of an action: waits for what it set going in the page and in the browser, and then observes.

use std::time::Duration;

use tabhand_backend::TabId;
use tokio::time::Instant;

use super::refresh::Refresh;
use super::settle::GRACE;
use super::{Action, Show};
use crate::boxed;
use crate::browser::{Browser, State};
use crate::facts::{Busy, Fault, Later, Problem, Step};
use crate::observe::{FRAME_SETTLE, Observation};
use crate::protocol::{Extent, Observe};

/// A page that goes on by itself this soon is only a step on the way, and is waited out.
const SHORT_REFRESH: Duration = Duration::from_secs(1);
/// One that stays longer than this is as good as there for good.
const LONG_REFRESH: Duration = Duration::from_secs(60);

/// Settling goes through these in order. Whatever begins meanwhile sends it back to the first, since an observation
/// is then out of date.
enum Phase {
    /// A tab that the action opened is given time to begin its first page.
    PopUp,
    /// The current tab is between two documents.
    Commit,
    /// The page script waits for the page's own timers, requests and animations, and then walks the page.
    Page,
    /// The page has asked for something that the browser has not begun yet: a download, or its own end.
    Browser {
        observation: Box<Observation>,
        is_closing: bool,
    },
    /// The browser is still busy with scripts, frames or a download of the action.
    Network(Box<Observation>),
    Settled(Box<Observation>),
}

/// What one run of the phases keeps.
pub(super) struct Settling<'a, 'b> {
    action: &'a mut Action<'b>,
    /// The tab that is being settled, which is not the action's once that has opened another.
    tab: TabId,
    limit: Instant,
    failure: Option<Problem>,
    has_asked_opener: bool,
    /// How many of the tab's scripts had come when the page was last read.
    scripts_seen: u64,
    /// How long the task had waited for people when the page was last settled.
    waited: Duration,
}

impl<'a, 'b> Settling<'a, 'b> {
    pub fn of(action: &'a mut Action<'b>) -> Self {
        let limit = action.work.time.map_or_else(|| action.settle_limit(), |time| Instant::now() + time);
        let waited = action.browser().turn.waited;
        Self { tab: action.tab.clone(), action, limit, waited, failure: None, has_asked_opener: false, scripts_seen: 0 }
    }

    fn grace(&self) -> Instant {
        (Instant::now() + GRACE).min(self.limit)
    }

    fn has_moved_on(&self, state: &State) -> bool {
        state.current.as_ref() != Some(&self.tab)
            || state.tab(&self.tab).is_none_or(|tab| tab.loading.is_some() || tab.dialog.is_some())
    }

    /// Settles and observes. `None` if a dialog blocks the page. A press that did not arrive becomes the `failure`.
    #[boxed]
    pub async fn run(&mut self, failure: &mut Option<Problem>) -> Step<Option<Observation>> {
        self.failure = failure.take();
        self.action.page.browser_mut().turn.last_action = self.action.start.at;
        if self.action.frame != self.action.tab.frame() {
            match self.action.pause().await {
                Err(Fault::Failed(problem)) => _ = self.failure.get_or_insert(*problem),
                outcome => _ = outcome?,
            }
        }
        let in_frame = (self.action.frame != self.action.tab.frame())
            .then(|| (self.action.work.busy.take(), self.action.work.later.take()));
        let mut phase = Phase::PopUp;
        let observation = loop {
            phase = match self.advance(phase).await {
                Ok(Phase::Settled(observation)) => break Some(*observation),
                Ok(next) => next,
                Err(Fault::Dialog) if self.action.browser().dialog().is_some() => break None,
                outcome => {
                    self.action.unless_interrupted(outcome).await?;
                    tokio::task::yield_now().await;
                    Phase::PopUp
                }
            };
        };
        *failure = self.failure.take();
        // The top frame, which settles last, knows nothing of the work in the frame that got the input.
        let has_stayed = self.tab == self.action.tab
            && !self.action.start.has_new_document(&*self.action.browser().state()?, &self.action.tab);
        if let Some((busy, later)) = in_frame.filter(|_| has_stayed) {
            (self.action.work.busy, self.action.work.later) =
                (self.action.work.busy.take().or(busy), later.or(self.action.work.later.take()));
        }
        Ok(observation)
    }

    async fn advance(&mut self, phase: Phase) -> Step<Phase> {
        match phase {
            Phase::PopUp => self.await_pop_up().await,
            Phase::Commit => self.await_commit().await,
            Phase::Page => self.await_page().await,
            Phase::Browser { observation, is_closing } => self.await_browser(observation, is_closing).await,
            Phase::Network(observation) => self.await_network(observation).await,
            Phase::Settled(_) => Ok(phase),
        }
    }

    async fn await_pop_up(&mut self) -> Step<Phase> {
        self.tab = self.action.browser().current_tab()?;
        if self.tab != self.action.tab && self.action.browser().state()?.tab(&self.action.tab).is_some() {
            let has_begun = |state: &State| {
                let tab = state.tab(&self.tab);
                tab.is_some_and(|tab| tab.loading.is_some() || tab.url != "about:blank" || tab.failure.is_some())
            };
            let has_begun = |state: &State| has_begun(state) || self.action.start.has_downloaded(state);
            let limit = (Instant::now() + GRACE).min(self.action.start.at + 2 * GRACE);
            if !self.action.browser().wait_for(&self.tab, limit, has_begun).await?
                && !std::mem::replace(&mut self.has_asked_opener, true)
            {
                // The opener may still be asking its server for the tab's address.
                self.action
                    .browser()
                    .call(&self.action.tab, &self.action.frame, &self.action.limits(self.limit), None)
                    .await?;
                self.action.browser().wait_for(&self.tab, self.grace(), has_begun).await?;
            }
        }
        Ok(Phase::Commit)
    }

    async fn await_commit(&mut self) -> Step<Phase> {
        let was_loading = self.action.browser().state()?.tab(&self.tab).is_some_and(|tab| tab.loading.is_some());
        self.action.page.browser_mut().wait_for_commit().await?;
        if was_loading {
            self.action.work.may_download = true;
            // A slow server has not used up the new page's time.
            self.limit = self
                .action
                .settle_limit()
                .min(
                    self.action.start.at
                        + self.action.browser().settings().deadline / 2
                        + self.action.browser().waited(),
                )
                .max(self.limit);
        }
        Ok(Phase::Page)
    }

    async fn await_page(&mut self) -> Step<Phase> {
        let is_elsewhere = self.tab != self.action.tab
            || self.action.start.has_new_document(&*self.action.browser().state()?, &self.action.tab);
        let extent = if self.action.show == Show::View || is_elsewhere { Extent::Screen } else { Extent::Changes };
        let settle = (Instant::now() < self.limit + GRACE).then(|| self.action.limits(self.limit));
        let request = Observe { settle, ..Observe::of(extent, self.action.browser().settings().budget(None)?) };
        let scripts = |browser: &Browser| browser.about_tab(|tab| tab.scripts_come).unwrap_or_default();
        let scripts_before = scripts(self.action.browser());
        let mut observation = Box::new(self.action.page.observe_once(&request, None).await?);
        // A new document has waited for its scripts. An old one cannot see an `import()` that is under way.
        self.scripts_seen = if is_elsewhere { scripts(self.action.browser()) } else { scripts_before };
        let settled = std::mem::take(&mut observation.settled);
        let is_closing = settled.closing;
        if self.action.frame != self.tab.frame() {
            self.action.take_press_as_delivered();
        }
        let missed = self.action.absorb(settled);
        self.failure = self.failure.take().or(missed);
        self.action.work.is_hooked = observation.hooked;
        // A page that has nothing to show yet is worth a longer wait than one that can be used.
        let longest = (self.action.start.at + self.action.browser().settings().deadline.mul_f32(0.75))
            .min(self.action.browser().deadline());
        let is_at_work = self.action.work.busy.as_ref().is_some_and(|busy| *busy != Busy::Said);
        if is_at_work && !observation.root.holds_control() && is_elsewhere && Instant::now() < longest {
            self.limit = self.action.settle_limit().min(longest);
            return Ok(Phase::PopUp);
        }
        Ok(Phase::Browser { observation, is_closing })
    }

    async fn await_browser(&mut self, observation: Box<Observation>, is_closing: bool) -> Step<Phase> {
        if is_closing {
            self.action.browser().wait_for(&self.tab, self.grace(), |_| false).await?;
        }
        let ended_without_page = std::mem::take(&mut self.action.work.may_download) && {
            let state = self.action.browser().state()?;
            let has_no_page = match self.tab == self.action.tab {
                true => {
                    !self.action.start.has_new_document(&state, &self.action.tab)
                        && self.action.page.baseline().is_none_or(|before| before.url == observation.header.url)
                }
                false => observation.header.url == "about:blank",
            };
            has_no_page && state.tab(&self.tab).is_none_or(|tab| tab.failure.is_none())
        };
        // A link that was to download may lead to a page after all.
        self.action.work.expects_download &= match self.tab == self.action.tab {
            true => !self.action.start.has_new_document(&*self.action.browser().state()?, &self.tab),
            false => observation.header.url == "about:blank",
        };
        if !self.await_download().await? && ended_without_page {
            let has_downloaded = |state: &State| self.action.start.has_downloaded(state);
            self.action.browser().wait_for(&self.tab, self.grace(), has_downloaded).await?;
        }
        let is_blank_pop_up = self.tab != self.action.tab && observation.header.url == "about:blank";
        let has_only_downloaded = is_blank_pop_up && {
            let state = self.action.browser().state()?;
            self.action.start.has_downloaded(&state) && state.tab(&self.action.tab).is_some()
        };
        if has_only_downloaded {
            self.action.browser().tabs()?.discard_pop_up(&self.tab).await?;
            return Ok(Phase::PopUp);
        }
        if self.await_refresh(&observation.header.url).await? {
            return Ok(Phase::PopUp);
        }
        Ok(Phase::Network(observation))
    }

    /// Waits for the download of a link to begin, or else names it. Returns whether one was expected.
    async fn await_download(&mut self) -> Step<bool> {
        let named = self.action.browser().late_download.filter(|_| self.action.work.is_patient);
        let expected = self.action.work.expects_download.then_some(self.action.start.downloads);
        let Some(before) = expected.or(named) else { return Ok(false) };
        let has_begun = |state: &State| state.downloads_started > before;
        let is_late = !self.action.browser().wait_for(&self.tab, self.limit, has_begun).await?;
        self.action.page.browser_mut().late_download = expected.filter(|_| is_late);
        if is_late {
            self.action.work.later = Some(Later::Download);
        }
        Ok(true)
    }

    /// Waits out a page that is about to go on by itself, or else names that. Returns whether it has gone.
    async fn await_refresh(&mut self, here: &str) -> Step<bool> {
        let order =
            self.action.work.refresh.take().or(self.refresh_header(&*self.action.browser().state()?, &self.tab));
        let Some(Refresh { after, to }) = order.and_then(|order| Refresh::parse(&order, here)) else {
            return Ok(false);
        };
        let left = self.limit.saturating_duration_since(Instant::now());
        if after < left && (self.action.work.is_patient || (after <= SHORT_REFRESH && to.is_some())) {
            let (limit, commits) = (Instant::now() + after + GRACE, self.action.browser().about_tab(|tab| tab.commits));
            let has_gone =
                |state: &State| self.has_moved_on(state) || state.tab(&self.tab).map(|it| it.commits) != commits;
            let has_ended = |state: &State| has_gone(state) || self.action.start.has_downloaded(state);
            if self.action.browser().wait_for(&self.tab, limit.min(self.limit), has_ended).await? {
                let has_gone = has_gone(&*self.action.browser().state()?);
                self.action.work.is_patient = false;
                return Ok(has_gone);
            }
        }
        if after <= LONG_REFRESH {
            self.action.work.later = Some(Later::Refresh { after, to });
        }
        Ok(false)
    }

    /// That of the page that the action, or the one that it waits for, has loaded.
    fn refresh_header(&self, state: &State, tab: &TabId) -> Option<String> {
        let here = state.tab(tab)?.url.split('#').next()?;
        let recent = state.log().after(0).rev().take_while(|entry| entry.started >= self.action.start.at);
        let mut pages = recent.filter(|entry| entry.tab == *tab && entry.request.kind == "document");
        let headers = &pages.find(|entry| entry.request.url == here)?.response.as_ref()?.headers;
        headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("refresh")).map(|(_, order)| order.clone())
    }

    async fn await_network(&mut self, observation: Box<Observation>) -> Step<Phase> {
        let guard = self.action.browser().guard.clone();
        guard.answered().await;
        // The page's work begins anew with a person's answer.
        if std::mem::replace(&mut self.waited, guard.waited()) != self.waited {
            self.limit = self.limit.max(self.action.settle_limit());
            return Ok(Phase::PopUp);
        }
        let (is_outdated, pending) = {
            let state = self.action.browser().state()?;
            let has_new_script = state.tab(&self.tab).is_some_and(|tab| tab.scripts_come > self.scripts_seen);
            (
                self.has_moved_on(&state) || (has_new_script && Instant::now() < self.limit),
                self.pending(&state, &self.tab),
            )
        };
        if is_outdated {
            tokio::task::yield_now().await;
            return Ok(Phase::PopUp);
        }
        if pending.is_none() || Instant::now() >= self.limit {
            self.action.work.busy = self.action.work.busy.take().or(pending);
            return Ok(Phase::Settled(observation));
        }
        // A frame stops counting after a while, which no event announces.
        let recheck = (Instant::now() + FRAME_SETTLE).min(self.limit);
        let has_ended = |state: &State| self.has_moved_on(state) || self.pending(state, &self.tab).is_none();
        self.action.browser().wait_for(&self.tab, recheck, has_ended).await?;
        Ok(Phase::PopUp)
    }

    /// What the browser, not the page, knows to be pending.
    fn pending(&self, state: &State, tab: &TabId) -> Option<Busy> {
        let (tab, began) = (state.tab(tab)?, self.action.start.at);
        let request = state.log().pending(&tab.id, began, !self.action.work.is_hooked);
        let has_frame = tab
            .loading_frames
            .iter()
            .any(|(frame, since)| *since >= began && (*frame == self.action.frame || since.elapsed() < FRAME_SETTLE));
        let download = state.downloading.values().next().filter(|_| self.action.start.has_downloaded(state));
        request
            .map(|entry| Busy::Request(entry.request.url.clone()))
            .or(has_frame.then_some(Busy::Frame))
            .or(download.cloned().map(Busy::Download))
    }
}
