//! An action under way: its start, its input, and what its reply will say.

use std::time::Duration;

use tabhand_backend::{FrameId, Input, TabId};
use tabhand_snapshot::Focus;
use tokio::time::Instant;

use crate::fault::{Fault, Step};
use crate::inbox::Inbox;
use crate::refs::Target;
use crate::{Error, ErrorKind, Task};

/// An action under way, and what its reply will say.
pub(crate) struct Action {
    pub tab: TabId,
    /// The frame that got the last input.
    pub frame: FrameId,
    pub started: Instant,
    /// The first lines of the reply.
    pub said: Vec<String>,
    /// The element that the last press was for, until its delivery is known.
    pub pressed: Option<(Target, String)>,
    /// Set if the action failed after input was sent; the error then carries the changes too.
    pub failure: Option<Error>,
    pub focus: Focus,
    /// How long to settle, if not the task's own time.
    pub patience: Option<Duration>,
    /// Whether the reply is a fresh view, whatever changed.
    pub wants_view: bool,
    /// Whether the reply says so when nothing changed.
    pub reports_stillness: bool,
    pub changed: bool,
    pub opened_chooser: bool,
    /// What was still pending when time ran out.
    pub busy: Option<String>,
    /// Whether a navigation began, which is a download if it ends without a page.
    pub may_download: bool,
    pub serial: u32,
    navigations: u64,
    commits: u64,
    downloads: u64,
    pub expects_download: bool,
    /// Data requests are waited for here only when the page's own hooks cannot tell which matter.
    pub is_hooked: bool,
}

impl Action {
    pub fn fail(&mut self, kind: ErrorKind, message: String) {
        self.failure.get_or_insert(Error::new(kind, message));
    }

    pub fn has_navigated(&self, inbox: &Inbox) -> bool {
        inbox.tab(&self.tab).is_none_or(|tab| tab.loading.is_some() || tab.navigations > self.navigations)
    }

    pub fn has_new_document(&self, inbox: &Inbox) -> bool {
        inbox.tab(&self.tab).is_none_or(|tab| tab.commits > self.commits)
    }

    pub fn has_downloaded(&self, inbox: &Inbox) -> bool {
        inbox.downloads_started > self.downloads
    }
}

impl Task {
    /// Begins an action in the current tab.
    pub(crate) fn action(&mut self) -> Step<Action> {
        let (session, tab) = (self.session()?, self.current_tab()?);
        let mut inbox = session.inbox();
        (inbox.is_acting, inbox.blocked) = (true, None);
        let downloads = inbox.downloads_started;
        let state = inbox.tab_mut(&tab).ok_or(Fault::Moved)?;
        state.failure = None;
        Ok(Action {
            frame: tab.frame(),
            started: Instant::now(),
            said: Vec::new(),
            pressed: None,
            failure: None,
            focus: Focus::Ignored,
            patience: None,
            wants_view: false,
            reports_stillness: true,
            changed: false,
            opened_chooser: false,
            busy: None,
            may_download: false,
            serial: fastrand::u32(..),
            navigations: state.navigations,
            commits: state.commits,
            downloads,
            expects_download: false,
            is_hooked: self.settings.page_hooks,
            tab,
        })
    }

    /// Sends input once. A dialog or a navigation that it causes is its effect, not its failure.
    ///
    /// Returns whether the same page is still there to take more.
    pub(crate) async fn send(&mut self, action: &mut Action, events: &[Input]) -> Step<bool> {
        self.has_acted = true;
        let outcome = self.session()?.input(&action.tab, &action.frame, events).await;
        Ok(self.tolerate(action, outcome).await?.is_some())
    }

    /// `None` if the step was cut short by something that the reply will tell.
    pub(crate) async fn tolerate<T>(&mut self, action: &mut Action, outcome: Step<T>) -> Step<Option<T>> {
        match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(Fault::Blocked) => self.free_page().await,
            Err(Fault::Dialog | Fault::Moved) => {}
            Err(fault) => return Err(fault),
        }
        action.pressed = None;
        Ok(None)
    }
}
