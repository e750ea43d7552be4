//! Waits for the work that an action caused, in the page and in the browser, and then looks.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tabhand_backend::{RequestKind, TabId};
use tokio::time::{Instant, timeout};

use crate::action::Action;
use crate::fault::{Fault, Step, fail};
use crate::inbox::Inbox;
use crate::observe::{Extent, Look, Observation};
use crate::recovery::CLEAN_UP;
use crate::refusal::Mention;
use crate::{ErrorKind, Task};

/// How long the browser may take to begin what the page has asked for: a pop-up's first page, a download, a close.
pub(crate) const GRACE: Duration = Duration::from_millis(700);
/// Frames are often advertisements, and must not hold up their page for long.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);

/// How long the page script may wait, in milliseconds, and for which action.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Patience {
    action: u32,
    since: u64,
    limit: u64,
    bystander: bool,
}

impl Patience {
    pub fn for_bystander(self) -> Self {
        Self { bystander: true, limit: self.limit.min(FRAME_PATIENCE.as_millis() as u64), ..self }
    }

    pub fn limit(self) -> Duration {
        Duration::from_millis(self.limit)
    }
}

/// What the page script saw of an action.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Settled {
    pub delivery: Option<Delivery>,
    busy: Option<Busy>,
    changed: bool,
    chooser: bool,
    download: bool,
    closing: bool,
}

impl Settled {
    pub fn absorb_bystander(&mut self, other: Self) {
        self.changed |= other.changed;
        self.busy = self.busy.take().or(other.busy);
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub(crate) enum Delivery {
    Waiting,
    Delivered,
    Stopped { stray: Mention },
}

#[derive(Debug, Deserialize)]
struct Busy {
    kind: String,
    label: String,
}

impl Action {
    fn patience(&self, limit: Instant) -> Patience {
        let millis = |time: Duration| time.as_millis() as u64;
        Patience {
            action: self.serial,
            since: millis(self.started.elapsed()),
            limit: millis(limit.saturating_duration_since(Instant::now())),
            bystander: false,
        }
    }

    /// What the browser, not the page, knows to be pending.
    fn pending(&self, inbox: &Inbox, tab: &TabId) -> Option<String> {
        let tab = inbox.tab(tab)?;
        let matters = |kind| kind == RequestKind::Code || !self.is_hooked;
        let request = tab.requests.values().find(|request| request.started >= self.started && matters(request.kind));
        let has_frame = tab
            .loading_frames
            .iter()
            .any(|(frame, since)| *since >= self.started && (*frame == self.frame || since.elapsed() < FRAME_PATIENCE));
        let download = inbox.downloading.values().next().filter(|_| self.has_downloaded(inbox));
        request
            .map(|request| format!("the request {}", inbox.quoted(&request.url, 100)))
            .or(has_frame.then(|| "a frame is loading".into()))
            .or(download.map(|name| format!("the download of {}", inbox.quoted(name, 80))))
    }
}

impl Task {
    fn settle_limit(&self) -> Instant {
        (Instant::now() + self.settings.settle.min(self.settings.deadline)).min(self.deadline)
    }

    /// Settles the frame that got the input, between the steps of one call. False if the page is no longer there.
    pub(crate) async fn pause(&mut self, action: &mut Action) -> Step<bool> {
        let request = json!(action.patience(self.settle_limit()));
        let outcome = self.session()?.call(&action.tab, &action.frame, "settle", &request).await;
        let Some(settled) = self.tolerate(action, outcome).await? else { return Ok(false) };
        self.absorb(action, settled);
        Ok(action.failure.is_none())
    }

    fn absorb(&mut self, action: &mut Action, settled: Settled) {
        action.changed |= settled.changed;
        action.opened_chooser |= settled.chooser;
        action.expects_download |= settled.download;
        action.busy = settled.busy.map(|Busy { kind, label }| match kind.as_str() {
            "request" => format!("the request {}", self.quoted(&label, 100)),
            "document" => "the page is still loading".into(),
            "blank" => "the page has drawn nothing yet".into(),
            "animation" => "an animation".into(),
            _ => "a timer".into(),
        });
        match (action.pressed.take(), settled.delivery) {
            (Some((target, name)), Some(Delivery::Stopped { stray })) => {
                let stray = self.say_with_ref(&stray, &target);
                action.fail(ErrorKind::NotApplied, format!("not done: the page changed under the pointer, and the click on {name} would have hit {stray}. It was stopped."));
            }
            (Some((_, name)), Some(Delivery::Waiting)) => action
                .fail(ErrorKind::NotApplied, format!("not done: the click never reached {name}. Look, and try again.")),
            _ => {}
        }
    }

    /// Stops a navigation whose server has not answered, and says so.
    pub(crate) async fn give_up_loading(&mut self, tab: &TabId, url: &str) -> String {
        if let Ok(session) = self.session() {
            _ = timeout(CLEAN_UP, session.backend.stop_loading(tab)).await;
            session.inbox().tab_mut(tab).into_iter().for_each(|tab| tab.loading = None);
        }
        format!("no response from {} in time, so loading was stopped", self.quoted(url, 200))
    }

    /// Waits until the current tab is shown and is not between two documents.
    pub(crate) async fn arrive(&mut self) -> Step<()> {
        if self.session()?.inbox().current.is_none() {
            self.open_blank_tab().await?;
        }
        self.activate().await?;
        let (session, tab) = self.page()?;
        let loading = |inbox: &Inbox| inbox.tab(&tab).and_then(|tab| tab.loading.clone());
        if session.wait_for(&tab, self.deadline, |inbox| loading(inbox).is_none()).await? {
            return Ok(());
        }
        let url = loading(&session.inbox()).unwrap_or_default();
        let why = self.give_up_loading(&tab, &url).await;
        Err(fail(ErrorKind::Timeout, format!("{why}. The earlier page is still shown; try again later.")))
    }

    /// Settles and looks. `None` if a dialog blocks the page.
    pub(crate) async fn settle(&mut self, action: &mut Action, budget: usize) -> Step<Option<Observation>> {
        let mut limit = action.patience.map_or_else(|| self.settle_limit(), |time| Instant::now() + time);
        self.last_action = action.started;
        if action.frame != action.tab.frame() {
            self.pause(action).await?;
        }
        loop {
            match self.settle_once(action, budget, &mut limit).await {
                Ok(Some(observation)) => return Ok(Some(observation)),
                Ok(None) => {}
                Err(Fault::Dialog) if self.dialog_note().is_some() => return Ok(None),
                outcome => _ = self.tolerate(action, outcome).await?,
            }
            tokio::task::yield_now().await;
        }
    }

    /// `None` if more began meanwhile, so that the look is already out of date.
    async fn settle_once(
        &mut self,
        action: &mut Action,
        budget: usize,
        limit: &mut Instant,
    ) -> Step<Option<Observation>> {
        let (session, tab) = (self.session()?, self.current_tab()?);
        let grace = |limit: Instant| (Instant::now() + GRACE).min(limit);
        if tab != action.tab && session.inbox().tab(&action.tab).is_some() {
            let has_begun = |inbox: &Inbox| {
                inbox
                    .tab(&tab)
                    .is_some_and(|tab| tab.loading.is_some() || tab.url != "about:blank" || tab.failure.is_some())
            };
            session.wait_for(&tab, grace(action.started + 2 * GRACE), has_begun).await?;
        }
        let was_loading = session.inbox().tab(&tab).is_some_and(|tab| tab.loading.is_some());
        self.arrive().await?;
        if was_loading {
            action.may_download = true;
            // A slow server has not used up the new page's time.
            *limit = self.settle_limit().min(action.started + self.settings.deadline / 2).max(*limit);
        }
        let is_elsewhere = tab != action.tab || action.has_new_document(&session.inbox());
        let extent = if action.wants_view || is_elsewhere { Extent::Screen } else { Extent::Changes };
        let look = Look {
            settle: (Instant::now() < *limit + GRACE).then(|| action.patience(*limit)),
            ..Look::of(extent, budget)
        };
        let mut observation = self.look(&look, None).await?;
        let settled = std::mem::take(&mut observation.settled);
        let is_closing = settled.closing;
        if action.frame != tab.frame() {
            action.pressed = None;
        }
        self.absorb(action, settled);
        action.is_hooked = observation.hooked;
        // A page that has nothing to show yet is worth a longer wait than one that can be used.
        let longest = (action.started + self.settings.deadline.mul_f32(0.75)).min(self.deadline);
        if action.busy.is_some() && !observation.root.holds_control() && is_elsewhere && Instant::now() < longest {
            *limit = self.settle_limit().min(longest);
            return Ok(None);
        }

        if is_closing {
            session.wait_for(&tab, grace(*limit), |_| false).await?;
        }
        let ended_without_page = {
            let inbox = session.inbox();
            let is_failed = inbox.tab(&tab).is_some_and(|tab| tab.failure.is_some());
            std::mem::take(&mut action.may_download)
                && tab == action.tab
                && !action.has_new_document(&inbox)
                && !is_failed
                && self.baseline.as_ref().is_none_or(|before| before.url == observation.header.url)
        };
        if std::mem::take(&mut action.expects_download) {
            session.wait_for(&tab, *limit, |inbox| action.has_downloaded(inbox)).await?;
        } else if ended_without_page {
            session.wait_for(&tab, grace(*limit), |inbox| action.has_downloaded(inbox)).await?;
        }
        let has_moved = |inbox: &Inbox| {
            inbox.current.as_ref() != Some(&tab)
                || inbox.tab(&tab).is_none_or(|tab| tab.loading.is_some() || tab.dialog.is_some())
        };
        let (has_moved_on, pending) = {
            let inbox = session.inbox();
            (has_moved(&inbox), action.pending(&inbox, &tab))
        };
        if has_moved_on {
            return Ok(None);
        }
        if pending.is_none() || Instant::now() >= *limit {
            action.busy = action.busy.take().or(pending);
            return Ok(Some(observation));
        }
        // A frame stops counting after a while, which no event announces.
        let recheck = (Instant::now() + FRAME_PATIENCE).min(*limit);
        session.wait_for(&tab, recheck, |inbox| has_moved(inbox) || action.pending(inbox, &tab).is_none()).await?;
        Ok(None)
    }
}
