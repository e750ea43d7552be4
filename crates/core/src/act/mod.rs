//! Actions: aiming, input and settling. An action gathers facts, and words none of them.
//!
//! [`Action`] has only what all share. Each kind, such as a [`Click`] or a [`Gesture`], is given one and works on it.

mod aim;
mod drag;
mod emulate;
mod evaluate;
mod faults;
mod form;
mod navigate;
mod outcome;
mod phases;
mod pointer;
mod press;
mod refresh;
mod scroll;
mod set;
mod settle;
mod survey;
mod table;
mod tabs;
mod upload;
mod wait;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use tabhand_backend::{FrameId, Input, TabId};
use tabhand_snapshot::Focus;
use tokio::time::Instant;

use crate::address::is_same_site;
use crate::browser::{Acting, Browser, State, logins, pdf};
use crate::facts::{Done, Fault, Note, Problem, Step, Target};
use crate::observe::{Observation, Observer};
use crate::protocol::Mention;
use phases::Settling;
use settle::Work;
// What a kind of action marks as `pub(crate)` is for `task/`.
pub(crate) use {
    aim::*, drag::*, emulate::*, evaluate::*, form::*, navigate::*, outcome::*, pointer::*, press::*, scroll::*,
    survey::*, table::*, tabs::*, upload::*, wait::*,
};

/// An action under way.
pub(crate) struct Action<'a> {
    page: &'a mut Observer,
    acting: Acting,
    tab: TabId,
    /// The frame that got the last input.
    frame: FrameId,
    start: Start,
    /// The last press, until its delivery is known.
    press: Option<Press>,
    /// How many batches of input the guard stopped or missed.
    undelivered: u32,
    /// How many fields were read back, and held something else than before.
    changed_values: u32,
    work: Work,
    steps: Vec<Done>,
    show: Show,
}

/// How things stood when an action began.
struct Start {
    at: Instant,
    navigations: u64,
    commits: u64,
    downloads: u64,
    requests: u64,
}

struct Press {
    target: Target,
    on: Mention,
    /// What the action has done, if the press arrives.
    then: Option<Done>,
}

/// What a reply shows of the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Show {
    /// What changed, or that nothing did.
    Change(Focus),
    /// What changed, if anything: the steps say enough by themselves.
    AnyChange,
    /// A fresh view, whatever changed.
    View,
}

/// An action that has ended, and the page after it.
pub(crate) struct Ended {
    pub steps: Vec<Done>,
    pub failure: Option<Problem>,
    pub evidence: Evidence,
    /// What only this action knows, beside the browser's news.
    pub notes: Vec<Note>,
    pub show: Show,
    /// `None` if a dialog blocks the page.
    pub observation: Option<Observation>,
}

impl Start {
    /// Tells one action from the next, in the page. A wait for an action's work has that action's.
    fn serial(&self) -> u32 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self.at) as u32 | 1
    }

    fn has_navigated(&self, state: &State, tab: &TabId) -> bool {
        state.tab(tab).is_none_or(|tab| tab.loading.is_some() || tab.navigations > self.navigations)
    }

    fn has_new_document(&self, state: &State, tab: &TabId) -> bool {
        state.tab(tab).is_none_or(|tab| tab.commits > self.commits)
    }

    fn has_downloaded(&self, state: &State) -> bool {
        state.downloads_started > self.downloads
    }
}

impl<'a> Action<'a> {
    /// Begins an action in the current tab.
    pub fn begin(page: &'a mut Observer) -> Step<Self> {
        let browser = page.browser();
        let tab = browser.current_tab()?;
        let acting = browser.begin_action(&tab)?;
        let (navigations, commits) = browser.about_tab(|tab| (tab.navigations, tab.commits)).ok_or(Fault::Moved)?;
        let (downloads, requests) = browser.state().map(|state| (state.downloads_started, state.log().count))?;
        Ok(Self {
            acting,
            frame: tab.frame(),
            tab,
            start: Start { at: Instant::now(), navigations, commits, downloads, requests },
            press: None,
            undelivered: 0,
            changed_values: 0,
            work: Work::new(browser.settings().page_hooks),
            steps: Vec::new(),
            show: Show::Change(Focus::Ignored),
            page,
        })
    }

    /// For naming an element between two steps.
    pub fn page(&mut self) -> &mut Observer {
        self.page
    }

    fn browser(&self) -> &Browser {
        self.page.browser()
    }

    /// Sends input once. A dialog or a navigation that it causes is its effect, not its failure.
    ///
    /// Returns whether the same page is still there to take more.
    async fn send(&mut self, events: &[Input]) -> Step<bool> {
        let outcome = self.input(events).await;
        Ok(self.unless_interrupted(outcome).await?.is_some())
    }

    /// [`send`](Self::send), for an action that cannot go on without the page.
    async fn input(&self, events: &[Input]) -> Step<()> {
        self.browser().input(&self.tab, &self.frame, events).await
    }

    /// `None` if the step was cut short by something that the reply will tell.
    pub async fn unless_interrupted<T>(&mut self, outcome: Step<T>) -> Step<Option<T>> {
        match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(Fault::Blocked) => self.page.browser_mut().free_page().await,
            Err(Fault::Dialog | Fault::Moved) => {}
            Err(fault) => return Err(fault),
        }
        self.take_press_as_delivered();
        Ok(None)
    }

    /// Notes a step that ends with the last press. It counts only once that press is known to have arrived.
    fn did(&mut self, done: Done) {
        match &mut self.press {
            Some(press) => press.then = Some(done),
            None => self.steps.push(done),
        }
    }

    fn take_press_as_delivered(&mut self) {
        self.steps.extend(self.press.take().and_then(|press| press.then));
    }

    /// Ends the action: settles, saves the login, and observes.
    ///
    /// A problem that came before any input is returned as it is. A later one is told together with what changed.
    pub async fn finish(self, outcome: Step<()>) -> Step<Ended> {
        match outcome {
            Ok(()) => self.conclude(None).await,
            Err(Fault::Failed(problem)) if self.browser().sent() > 0 || !self.steps.is_empty() => {
                self.conclude(Some(*problem)).await
            }
            Err(fault) => Err(fault),
        }
    }

    async fn conclude(mut self, mut failure: Option<Problem>) -> Step<Ended> {
        let observation = Settling::of(&mut self).run(&mut failure).await?;
        if observation.is_some() {
            self.acting.conclude();
        }
        self.take_press_as_delivered();
        if let Some(page) = observation.as_ref().filter(|_| self.work.asks_to_print) {
            let file = self.page.print().await;
            pdf::save_print(self.page.browser_mut(), &page.header.title, file);
        }
        _ = faults::note_faults(&mut self).await;
        logins::checkpoint(self.page.browser_mut()).await;
        let failed_load = self.browser().about_tab(|tab| tab.failure.clone()).flatten();
        if let Some((url, reason)) = failed_load {
            failure = Some(self.load_failure(url, reason)?);
        }
        if self.has_unsent_write() {
            // Firefox reports a form that was stopped as a page that did not load.
            failure.take_if(|failure| matches!(failure, Problem::LoadFailed { .. }));
            failure.get_or_insert(Problem::WriteNotSent);
        }
        let evidence = Evidence {
            was_delivered: self.browser().sent() > self.undelivered,
            changed_value: self.changed_values > 0,
            page_reacted: self.work.changed,
        };
        Ok(Ended { steps: self.steps, failure, evidence, notes: self.work.into_notes(), show: self.show, observation })
    }

    /// What a read-only agent's next page sends as it loads, and what goes to another site, is only told.
    fn has_unsent_write(&self) -> bool {
        let has_stayed = self.browser().state().is_ok_and(|state| !self.start.has_navigated(&state, &self.tab));
        let here = self.browser().about_tab(|tab| tab.url.clone()).unwrap_or_default();
        let is_its = |(url, is_meant): &(String, bool)| *is_meant || (has_stayed && is_same_site(url, &here));
        self.browser().sent() > 0 && self.show != Show::View && self.browser().guard.unsent().iter().any(is_its)
    }

    fn load_failure(&self, url: String, reason: String) -> Step<Problem> {
        Ok(Problem::LoadFailed { url, reason, blocked: self.browser().state()?.blocked.clone() })
    }
}
