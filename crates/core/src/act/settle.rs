//! What an action has set going, as the page script tells it, and the wait for that between two steps.

use std::time::Duration;

use tokio::time::Instant;

use super::Action;
use crate::facts::{Busy, Done, Fault, Later, Note, Problem, Step};
use crate::protocol::{Caused, Delivery, PageWork, Prompt, SettleLimits, Settled, Wall};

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
    /// Whether to wait also for what the last reply only named.
    pub is_patient: bool,
    /// What the action sent and logged, for a reply that has no change to show.
    pub traces: Vec<Note>,
    /// What was still pending when time ran out.
    pub busy: Option<Busy>,
    /// What was not waited for, and may still bring a result.
    pub later: Option<Later>,
    /// The order of the page's `<meta http-equiv=refresh>`.
    pub refresh: Option<String>,
    pub expects_download: bool,
    /// Data requests are waited for here only when the page's own hooks cannot tell which matter.
    pub is_hooked: bool,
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
        "bar" => Later::Bar,
        "answer" => Later::Answer,
        _ => Later::Loop,
    })
}

impl Action<'_> {
    pub(super) fn settle_limit(&self) -> Instant {
        let settings = self.browser().settings();
        (Instant::now() + settings.settle.min(settings.deadline)).min(self.browser().deadline())
    }

    pub(super) fn limits(&self, limit: Instant) -> SettleLimits {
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
    pub(super) fn absorb(&mut self, settled: Settled) -> Option<Problem> {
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
        // In a script or a job, a later step may have got past it.
        for wall in [Wall::Login, Wall::Code, Wall::BotCheck].into_iter().filter(|wall| Some(*wall) != settled.wall) {
            self.page.browser_mut().retract(&Note::Wall(wall));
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
}
