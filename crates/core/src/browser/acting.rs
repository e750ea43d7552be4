//! The span of an action, which ends with its call however that ends.

use std::sync::Arc;

use futures_util::future::join_all;
use tabhand_backend::{FrameId, TabId};
use tokio::time::timeout;

use super::session::Shared;
use super::{Browser, CLEAN_UP};
use crate::facts::{Fault, Step};
use crate::protocol::End;

/// While this lives, a new tab is the action's doing.
pub(crate) struct Acting {
    shared: Arc<Shared>,
    /// The tab whose pages take the action for open, until its result has been observed.
    open_in: Option<TabId>,
}

impl Acting {
    pub fn conclude(&mut self) {
        self.open_in = None;
    }
}

impl Drop for Acting {
    fn drop(&mut self) {
        let mut state = self.shared.state();
        state.is_acting = false;
        state.abandoned = self.open_in.take().or(state.abandoned.take());
    }
}

impl Browser {
    /// Earlier failures are not the action's.
    pub fn begin_action(&self, tab: &TabId) -> Step<Acting> {
        let session = self.session()?;
        let mut state = session.state();
        state.tab_mut(tab).ok_or(Fault::Moved)?.failure = None;
        (state.is_acting, state.blocked, state.new_error) = (true, None, None);
        state.new_exceptions.clear();
        Ok(Acting { shared: session.parts().1, open_in: Some(tab.clone()) })
    }

    /// Ends in the page an action that was cancelled, that failed before its input, or that only aimed.
    pub async fn end_abandoned(&self, frames_of: impl Fn(&TabId) -> Vec<FrameId>) {
        let Ok(session) = self.session() else { return };
        let Some(tab) = session.state().abandoned.clone() else { return };
        // A dialog blocks the page. Answering it carries the action on.
        if session.state().tab(&tab).is_some_and(|tab| tab.dialog.is_some()) {
            return;
        }
        let frames = frames_of(&tab);
        // Only the top frame gets the time that a slow page needs, so that no stuck advert can hold a call up.
        let patience = |frame: &FrameId| if *frame == tab.frame() { self.settings.deadline / 4 } else { CLEAN_UP };
        join_all(frames.iter().map(|frame| timeout(patience(frame), self.call(&tab, frame, &End {}, None)))).await;
        session.state().abandoned = None;
    }
}
