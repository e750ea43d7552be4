//! Waits for the work that an action caused, in the page and in the browser, and then observes.

use std::time::Duration;

use tabhand_backend::{RequestKind, TabId};
use tokio::time::Instant;

use super::refresh::Refresh;
use super::{Action, Show};
use crate::boxed;
use crate::browser::{Browser, State};
use crate::facts::{Busy, Done, Fault, Later, Note, Problem, Step};
use crate::observe::{FRAME_SETTLE, Observation};
use crate::protocol::{Caused, Delivery, Extent, Observe, PageWork, Prompt, SettleLimits, Settled, Wall};

/// How long the browser may take to begin what the page has asked for: a pop-up's first page, a download, a close.
pub(super) const GRACE: Duration = Duration::from_millis(700);
/// A page that goes on by itself this soon is only a step on the way, and is waited out.
const SHORT_REFRESH: Duration = Duration::from_secs(1);
/// One that stays longer than this is as good as there for good.
const LONG_REFRESH: Duration = Duration::from_secs(60);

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
    /// Whether to wait also for what the last reply only named.
    pub is_patient: bool,
    /// What the action sent and logged, for a reply that has no change to show.
    pub traces: Vec<Note>,
    /// What was still pending when time ran out.
    busy: Option<Busy>,
    /// What was not waited for, and may still bring a result.
    later: Option<Later>,
    /// The order of the page's `<meta http-equiv=refresh>`.
    refresh: Option<String>,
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

    pub fn has_pending(&self) -> bool {
        self.is_busy() || self.later.is_some()
    }

    pub fn into_notes(self) -> Vec<Note> {
        let pending = self.busy.map(Note::Busy).or(self.later.map(Note::Later));
        pending.into_iter().chain(self.opened_chooser.then_some(Note::AsksForFile)).chain(self.traces).collect()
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
    /// How many of the tab's scripts had come when the page was last read.
    scripts_seen: u64,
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

fn later_work(PageWork { kind, label }: PageWork) -> Option<Later> {
    Some(match kind.as_str() {
        "long timer" | "far timer" => Later::Timer {
            delay: Duration::try_from_secs_f64(label.parse::<f64>().ok()? / 1000.0).ok()?,
            is_far: kind == "far timer",
        },
        "open stream" => Later::Stream,
        "poll" => Later::Poll(label),
        "image" => Later::Request(label),
        "said" => Later::Sign,
        "answer" => Later::Answer,
        _ => Later::Loop,
    })
}

impl Action<'_> {
    fn settle_limit(&self) -> Instant {
        let settings = self.browser().settings();
        (Instant::now() + settings.settle.min(settings.deadline)).min(self.browser().deadline())
    }

    fn limits(&self, limit: Instant) -> SettleLimits {
        let millis = |time: Duration| u32::try_from(time.as_millis()).unwrap_or(u32::MAX);
        SettleLimits {
            action: self.start.serial(),
            since: millis(self.start.at.elapsed()),
            limit: millis(limit.saturating_duration_since(Instant::now())),
            other_frame: false,
            patient: self.work.is_patient,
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
            "stream" | "open stream" => Busy::Stream,
            "poll" => Busy::Request(label),
            "task" | "loop" | "answer" | "image" => Busy::Task,
            "said" => Busy::Said,
            "blank" => Busy::Blank,
            "animation" => Busy::Animation,
            _ => Busy::Timer,
        });
        self.work.later = settled.later.and_then(later_work);
        self.work.refresh = settled.refresh;
        if let Some(Caused { requests, writes, exceptions, rejections }) = settled.caused {
            let caused = self.work.caused.get_or_insert_default();
            caused.requests.extend(requests);
            caused.writes.extend(writes);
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
        let (tab, has_asked_opener, scripts_seen) = (self.tab.clone(), false, 0);
        let mut run = Settling { tab, limit, failure: failure.take(), has_asked_opener, scripts_seen };
        self.page.browser_mut().set_last_action(self.start.at);
        if self.frame != self.tab.frame() {
            match self.pause().await {
                Err(Fault::Failed(problem)) => _ = run.failure.get_or_insert(*problem),
                outcome => _ = outcome?,
            }
        }
        let in_frame = (self.frame != self.tab.frame()).then(|| (self.work.busy.take(), self.work.later.take()));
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
        // The top frame, which settles last, knows nothing of the work in the frame that got the input.
        let has_stayed = run.tab == self.tab && !self.start.has_new_document(&*self.browser().state()?, &self.tab);
        if let Some((busy, later)) = in_frame.filter(|_| has_stayed) {
            (self.work.busy, self.work.later) = (self.work.busy.take().or(busy), later.or(self.work.later.take()));
        }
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
        let scripts = |browser: &Browser| browser.about_tab(|tab| tab.scripts_come).unwrap_or_default();
        let scripts_before = scripts(self.browser());
        let mut observation = Box::new(self.page.observe_once(&request, None).await?);
        // A new document has waited for its scripts. An old one cannot see an `import()` that is under way.
        run.scripts_seen = if is_elsewhere { scripts(self.browser()) } else { scripts_before };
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
        let is_at_work = self.work.busy.as_ref().is_some_and(|busy| *busy != Busy::Said);
        if is_at_work && !observation.root.holds_control() && is_elsewhere && Instant::now() < longest {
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
        if self.await_refresh(run, &observation.header.url).await? {
            return Ok(Phase::PopUp);
        }
        Ok(Phase::Network(observation))
    }

    /// Waits out a page that is about to go on by itself, or else names that. Returns whether it has gone.
    async fn await_refresh(&mut self, run: &Settling, here: &str) -> Step<bool> {
        let order = self.work.refresh.take().or(self.refresh_header(&*self.browser().state()?, &run.tab));
        let Some(Refresh { after, to }) = order.and_then(|order| Refresh::parse(&order, here)) else {
            return Ok(false);
        };
        let left = run.limit.saturating_duration_since(Instant::now());
        if after < left && (self.work.is_patient || (after <= SHORT_REFRESH && to.is_some())) {
            let (limit, commits) = (Instant::now() + after + GRACE, self.browser().about_tab(|tab| tab.commits));
            let has_gone =
                |state: &State| run.has_moved_on(state) || state.tab(&run.tab).map(|it| it.commits) != commits;
            let has_ended = |state: &State| has_gone(state) || self.start.has_downloaded(state);
            if self.browser().wait_for(&run.tab, limit.min(run.limit), has_ended).await? {
                self.work.is_patient = false;
                return Ok(has_gone(&*self.browser().state()?));
            }
        }
        if after <= LONG_REFRESH {
            self.work.later = Some(Later::Refresh { after, to });
        }
        Ok(false)
    }

    /// That of the page that the action, or the one that it waits for, has loaded.
    fn refresh_header(&self, state: &State, tab: &TabId) -> Option<String> {
        let here = state.tab(tab)?.url.split('#').next()?;
        let recent = state.log().after(0).rev().take_while(|entry| entry.started >= self.start.at);
        let mut pages = recent.filter(|entry| entry.tab == *tab && entry.request.kind == "document");
        let headers = &pages.find(|entry| entry.request.url == here)?.response.as_ref()?.headers;
        headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("refresh")).map(|(_, order)| order.clone())
    }

    async fn await_network(&mut self, run: &Settling, observation: Box<Observation>) -> Step<Phase> {
        let (is_outdated, pending) = {
            let state = self.browser().state()?;
            let has_new_script = state.tab(&run.tab).is_some_and(|tab| tab.scripts_come > run.scripts_seen);
            (run.has_moved_on(&state) || (has_new_script && Instant::now() < run.limit), self.pending(&state, &run.tab))
        };
        if is_outdated {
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
