//! Waits for the work that an action caused, in the page and in the browser, and then observes.

use std::time::Duration;

use tabhand_backend::{RequestKind, TabId};
use tokio::time::Instant;

use super::{Action, Show};
use crate::boxed;
use crate::browser::State;
use crate::facts::{Busy, Done, Fault, Note, Problem, Step};
use crate::observe::{FRAME_SETTLE, Observation};
use crate::protocol::{Caused, Delivery, Extent, Observe, PageWork, Prompt, SettleLimits, Settled, Wall};

/// How long the browser may take to begin what the page has asked for: a pop-up's first page, a download, a close.
pub(super) const GRACE: Duration = Duration::from_millis(700);

/// What an action has set going, as far as is known.
#[derive(Default)]
pub(super) struct Work {
    /// Whether the document changed, other than by its own clocks and polls.
    pub changed: bool,
    pub opened_chooser: bool,
    pub asks_to_print: bool,
    /// Whether a navigation began, which is a download if it ends without a page.
    pub may_download: bool,
    /// The address that was to be opened. A login form that is found there is no wall.
    pub asked_for: Option<String>,
    /// `None` without the page's hooks.
    pub caused: Option<Caused>,
    /// How long to settle, if not the task's own time.
    pub time: Option<Duration>,
    /// What was still pending when time ran out.
    busy: Option<Busy>,
    expects_download: bool,
    /// Data requests are waited for here only when the page's own hooks cannot tell which matter.
    is_hooked: bool,
}

impl Work {
    pub fn new(is_hooked: bool) -> Self {
        Self { is_hooked, ..Self::default() }
    }

    pub fn is_busy(&self) -> bool {
        self.busy.is_some()
    }

    pub fn into_notes(self) -> Vec<Note> {
        self.busy.map(Note::Busy).into_iter().chain(self.opened_chooser.then_some(Note::AsksForFile)).collect()
    }
}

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
struct Settling {
    /// The tab that is being settled, which is not the action's once that has opened another.
    tab: TabId,
    limit: Instant,
    failure: Option<Problem>,
    has_asked_opener: bool,
}

impl Settling {
    fn grace(&self) -> Instant {
        (Instant::now() + GRACE).min(self.limit)
    }

    fn has_moved_on(&self, state: &State) -> bool {
        state.current.as_ref() != Some(&self.tab)
            || state.tab(&self.tab).is_none_or(|tab| tab.loading.is_some() || tab.dialog.is_some())
    }
}

impl Action<'_> {
    fn settle_limit(&self) -> Instant {
        let settings = self.browser().settings();
        (Instant::now() + settings.settle.min(settings.deadline)).min(self.browser().deadline())
    }

    fn limits(&self, limit: Instant) -> SettleLimits {
        let millis = |time: Duration| u32::try_from(time.as_millis()).unwrap_or(u32::MAX);
        SettleLimits {
            action: self.start.serial,
            since: millis(self.start.at.elapsed()),
            limit: millis(limit.saturating_duration_since(Instant::now())),
            other_frame: false,
        }
    }

    /// Settles the frame that got the input, between the steps of one call. False if the page is no longer there.
    pub(super) async fn pause(&mut self) -> Step<bool> {
        let outcome = self.browser().call(&self.tab, &self.frame, &self.limits(self.settle_limit()), None).await;
        let Some(settled) = self.unless_interrupted(outcome).await? else { return Ok(false) };
        self.absorb(settled).map_or(Ok(true), |problem| Err(problem.into()))
    }

    /// [`pause`](Self::pause), for an action that cannot go on without the page.
    pub(super) async fn await_work(&mut self) -> Step<()> {
        self.pause().await?.then_some(()).ok_or(Fault::Moved)
    }

    /// Takes in what the page script saw. Returns why the last press did not arrive, if it did not.
    fn absorb(&mut self, settled: Settled) -> Option<Problem> {
        self.work.changed |= settled.changed;
        self.work.opened_chooser |= settled.chooser;
        self.work.expects_download |= settled.download;
        self.work.busy = settled.busy.map(|PageWork { kind, label }| match kind.as_str() {
            "request" => Busy::Request(label),
            "document" => Busy::Document,
            "stream" => Busy::Stream,
            "said" => Busy::Said,
            "blank" => Busy::Blank,
            "animation" => Busy::Animation,
            _ => Busy::Timer,
        });
        if let Some(Caused { requests, exceptions, rejections }) = settled.caused {
            let caused = self.work.caused.get_or_insert_default();
            caused.requests.extend(requests);
            caused.exceptions.extend(exceptions);
            caused.rejections.extend(rejections);
        }
        for prompt in settled.prompts {
            // An editor may look at the clipboard when we paste, and has its text without.
            let has_typed = self.steps.iter().any(|step| matches!(step, Done::Typed { .. }));
            if let Prompt::Permission { name, origin } = &prompt
                && (!self.browser().settings().denies(name, origin) || (has_typed && name == "clipboard"))
            {
                continue;
            }
            self.work.asks_to_print |= prompt == Prompt::Print;
            self.page.browser_mut().note(Note::PromptDeclined(prompt));
        }
        if let Some(wall) = settled.wall.filter(|wall| *wall != Wall::Login || self.was_turned_away()) {
            self.page.browser_mut().note(Note::Wall(wall));
        }
        self.confirm_press(settled.delivery)
    }

    fn was_turned_away(&self) -> bool {
        let path = |url: &str| Some(url::Url::parse(url).ok()?.path().trim_end_matches('/').to_owned());
        self.work
            .asked_for
            .as_ref()
            .is_some_and(|asked| self.browser().about_tab(|tab| path(&tab.url)) != Some(path(asked)))
    }

    /// Returns why the last press did not arrive, if it did not.
    pub(super) fn confirm_press(&mut self, delivery: Option<Delivery>) -> Option<Problem> {
        let press = self.press.take()?;
        let problem = match delivery {
            Some(Delivery::Missed) => return Some(Problem::ClickMissed(press.on)),
            Some(Delivery::Stopped { stray }) => Problem::ClickStopped { on: press.on, stray, at: press.target },
            Some(Delivery::Waiting) => Problem::ClickLost(press.on),
            Some(Delivery::Delivered) | None => {
                self.steps.extend(press.then);
                return None;
            }
        };
        self.undelivered += 1;
        Some(problem)
    }

    /// Settles and observes. `None` if a dialog blocks the page. A press that did not arrive becomes the `failure`.
    #[boxed]
    pub(super) async fn settle(&mut self, failure: &mut Option<Problem>) -> Step<Option<Observation>> {
        let limit = self.work.time.map_or_else(|| self.settle_limit(), |time| Instant::now() + time);
        let mut run = Settling { tab: self.tab.clone(), limit, failure: failure.take(), has_asked_opener: false };
        self.page.browser_mut().set_last_action(self.start.at);
        if self.frame != self.tab.frame() {
            match self.pause().await {
                Err(Fault::Failed(problem)) => _ = run.failure.get_or_insert(*problem),
                outcome => _ = outcome?,
            }
        }
        let mut phase = Phase::PopUp;
        let observation = loop {
            phase = match self.advance(phase, &mut run).await {
                Ok(Phase::Settled(observation)) => break Some(*observation),
                Ok(next) => next,
                Err(Fault::Dialog) if self.browser().dialog().is_some() => break None,
                outcome => {
                    self.unless_interrupted(outcome).await?;
                    tokio::task::yield_now().await;
                    Phase::PopUp
                }
            };
        };
        *failure = run.failure;
        Ok(observation)
    }

    async fn advance(&mut self, phase: Phase, run: &mut Settling) -> Step<Phase> {
        match phase {
            Phase::PopUp => self.await_pop_up(run).await,
            Phase::Commit => self.await_commit(run).await,
            Phase::Page => self.await_page(run).await,
            Phase::Browser { observation, is_closing } => self.await_browser(run, observation, is_closing).await,
            Phase::Network(observation) => self.await_network(run, observation).await,
            Phase::Settled(_) => Ok(phase),
        }
    }

    async fn await_pop_up(&mut self, run: &mut Settling) -> Step<Phase> {
        run.tab = self.browser().current_tab()?;
        if run.tab != self.tab && self.browser().state()?.tab(&self.tab).is_some() {
            let has_begun = |state: &State| {
                let tab = state.tab(&run.tab);
                tab.is_some_and(|tab| tab.loading.is_some() || tab.url != "about:blank" || tab.failure.is_some())
            };
            let has_begun = |state: &State| has_begun(state) || self.start.has_downloaded(state);
            let limit = (Instant::now() + GRACE).min(self.start.at + 2 * GRACE);
            if !self.browser().wait_for(&run.tab, limit, has_begun).await?
                && !std::mem::replace(&mut run.has_asked_opener, true)
            {
                // The opener may still be asking its server for the tab's address.
                self.browser().call(&self.tab, &self.frame, &self.limits(run.limit), None).await?;
                self.browser().wait_for(&run.tab, run.grace(), has_begun).await?;
            }
        }
        Ok(Phase::Commit)
    }

    async fn await_commit(&mut self, run: &mut Settling) -> Step<Phase> {
        let was_loading = self.browser().state()?.tab(&run.tab).is_some_and(|tab| tab.loading.is_some());
        self.page.browser_mut().wait_for_commit().await?;
        if was_loading {
            self.work.may_download = true;
            // A slow server has not used up the new page's time.
            run.limit = self.settle_limit().min(self.start.at + self.browser().settings().deadline / 2).max(run.limit);
        }
        Ok(Phase::Page)
    }

    async fn await_page(&mut self, run: &mut Settling) -> Step<Phase> {
        let is_elsewhere = run.tab != self.tab || self.start.has_new_document(&*self.browser().state()?, &self.tab);
        let extent = if self.show == Show::View || is_elsewhere { Extent::Screen } else { Extent::Changes };
        let settle = (Instant::now() < run.limit + GRACE).then(|| self.limits(run.limit));
        let request = Observe { settle, ..Observe::of(extent, self.browser().settings().budget(None)?) };
        let mut observation = Box::new(self.page.observe_once(&request, None).await?);
        let settled = std::mem::take(&mut observation.settled);
        let is_closing = settled.closing;
        if self.frame != run.tab.frame() {
            self.take_press_as_delivered();
        }
        let missed = self.absorb(settled);
        run.failure = run.failure.take().or(missed);
        self.work.is_hooked = observation.hooked;
        // A page that has nothing to show yet is worth a longer wait than one that can be used.
        let longest = (self.start.at + self.browser().settings().deadline.mul_f32(0.75)).min(self.browser().deadline());
        if self.work.busy.is_some() && !observation.root.holds_control() && is_elsewhere && Instant::now() < longest {
            run.limit = self.settle_limit().min(longest);
            return Ok(Phase::PopUp);
        }
        Ok(Phase::Browser { observation, is_closing })
    }

    async fn await_browser(&mut self, run: &Settling, observation: Box<Observation>, is_closing: bool) -> Step<Phase> {
        if is_closing {
            self.browser().wait_for(&run.tab, run.grace(), |_| false).await?;
        }
        let ended_without_page = std::mem::take(&mut self.work.may_download) && {
            let state = self.browser().state()?;
            let has_no_page = match run.tab == self.tab {
                true => {
                    !self.start.has_new_document(&state, &self.tab)
                        && self.page.baseline().is_none_or(|before| before.url == observation.header.url)
                }
                false => observation.header.url == "about:blank",
            };
            has_no_page && state.tab(&run.tab).is_none_or(|tab| tab.failure.is_none())
        };
        let expects_download = std::mem::take(&mut self.work.expects_download);
        if expects_download || ended_without_page {
            let limit = if expects_download { run.limit } else { run.grace() };
            self.browser().wait_for(&run.tab, limit, |state| self.start.has_downloaded(state)).await?;
        }
        let is_blank_pop_up = run.tab != self.tab && observation.header.url == "about:blank";
        let has_only_downloaded = is_blank_pop_up && {
            let state = self.browser().state()?;
            self.start.has_downloaded(&state) && state.tab(&self.tab).is_some()
        };
        if has_only_downloaded {
            self.page.browser_mut().discard_pop_up(&run.tab).await?;
            return Ok(Phase::PopUp);
        }
        Ok(Phase::Network(observation))
    }

    async fn await_network(&mut self, run: &Settling, observation: Box<Observation>) -> Step<Phase> {
        let (has_moved_on, pending) = {
            let state = self.browser().state()?;
            (run.has_moved_on(&state), self.pending(&state, &run.tab))
        };
        if has_moved_on {
            tokio::task::yield_now().await;
            return Ok(Phase::PopUp);
        }
        if pending.is_none() || Instant::now() >= run.limit {
            self.work.busy = self.work.busy.take().or(pending);
            return Ok(Phase::Settled(observation));
        }
        // A frame stops counting after a while, which no event announces.
        let recheck = (Instant::now() + FRAME_SETTLE).min(run.limit);
        let has_ended = |state: &State| run.has_moved_on(state) || self.pending(state, &run.tab).is_none();
        self.browser().wait_for(&run.tab, recheck, has_ended).await?;
        Ok(Phase::PopUp)
    }

    /// What the browser, not the page, knows to be pending.
    fn pending(&self, state: &State, tab: &TabId) -> Option<Busy> {
        let (tab, began) = (state.tab(tab)?, self.start.at);
        let matters = |kind| kind == RequestKind::Code || !self.work.is_hooked;
        let request = tab.requests.values().find(|request| request.started >= began && matters(request.kind));
        let has_frame = tab
            .loading_frames
            .iter()
            .any(|(frame, since)| *since >= began && (*frame == self.frame || since.elapsed() < FRAME_SETTLE));
        let download = state.downloading.values().next().filter(|_| self.start.has_downloaded(state));
        request
            .map(|request| Busy::Request(request.url.clone()))
            .or(has_frame.then_some(Busy::Frame))
            .or(download.cloned().map(Busy::Download))
    }
}
