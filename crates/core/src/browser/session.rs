//! A live browser session: its backend, its state, and calls that give up when the page cannot answer.

use std::collections::BTreeMap;
use std::future::{pending, poll_fn};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tabhand_backend::{BrowserBackend, Dialog, DialogKind, Event, Events, FrameId, TabId};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};

use super::history::History;
use super::silence::Silences;
use super::state::State;
use crate::address::origin_of;
use crate::facts::{Fault, Note, Problem, Step};
use crate::protocol::{PING, Response};

/// A page can make up origins without end.
const MAX_FRAMED: usize = 500;

pub(super) struct Session {
    pub backend: Arc<dyn BrowserBackend>,
    shared: Arc<Shared>,
    pump: JoinHandle<()>,
    pub silences: Silences,
    /// Whether the answer to the last checkpoint never came, so that the page must tell all again.
    pub is_checkpoint_owed: AtomicBool,
}

pub(super) struct Shared {
    events: Mutex<(Events, State)>,
    changes: watch::Sender<()>,
    /// Each origin that has been shown in a frame, with the latest such frame.
    framed: Mutex<BTreeMap<String, Framed>>,
}

/// Where an origin was shown.
#[derive(Clone)]
pub(super) struct Framed {
    pub tab: TabId,
    pub frame: FrameId,
    /// The address of the tab at the time.
    pub within: String,
}

pub(super) struct Locked<'a>(MutexGuard<'a, (Events, State)>);

/// The history, wherever it is. A session's is locked, so never hold it across a wait.
pub(super) enum Held<'a> {
    InSession(Locked<'a>),
    Between(&'a mut History),
}

impl Deref for Held<'_> {
    type Target = History;
    fn deref(&self) -> &History {
        match self {
            Self::InSession(state) => &state.history,
            Self::Between(history) => history,
        }
    }
}

impl DerefMut for Held<'_> {
    fn deref_mut(&mut self) -> &mut History {
        match self {
            Self::InSession(state) => &mut state.history,
            Self::Between(history) => history,
        }
    }
}

impl Deref for Locked<'_> {
    type Target = State;
    fn deref(&self) -> &State {
        &self.0.1
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.0.1
    }
}

impl Shared {
    pub fn state(&self) -> Locked<'_> {
        let mut events = self.events.lock().unwrap_or_else(PoisonError::into_inner);
        while let Ok(event) = events.0.try_recv() {
            self.absorb(&mut events.1, event);
            self.changes.send_replace(());
        }
        Locked(events)
    }

    fn absorb(&self, state: &mut State, event: Event) {
        match &event {
            Event::Committed { tab, frame, url } if *frame != tab.frame() && url.starts_with("http") => {
                let mut framed = self.framed.lock().unwrap_or_else(PoisonError::into_inner);
                if let Some((origin, top)) = origin_of(url).zip(state.tab(tab))
                    && framed.len() < MAX_FRAMED
                {
                    let place = Framed { tab: tab.clone(), frame: frame.clone(), within: top.url.clone() };
                    framed.insert(origin, place);
                }
            }
            // Whoever else answered may have chosen to stay, so it is told like any other question.
            Event::DialogClosed { tab } => {
                let open = state.tab_mut(tab).and_then(|tab| tab.dialog.as_mut());
                if let Some(dialog) = open.filter(|dialog| dialog.kind == DialogKind::LeavePage) {
                    *dialog = Dialog::new(DialogKind::Confirm, "Leave this page?".into(), String::new());
                }
            }
            Event::LeftUnsaved { .. } => {
                let question =
                    Dialog::new(DialogKind::LeavePage, "Leave, and lose unsaved work?".into(), String::new());
                state.history.news.add(Note::DialogGone(question));
            }
            _ => {}
        }
        state.absorb(event);
    }

    pub async fn until<T>(&self, test: impl Fn(&State) -> Option<T>) -> T {
        let mut changes = self.changes.subscribe();
        loop {
            if let Some(found) = test(&self.state()) {
                return found;
            }
            _ = changes.changed().await;
        }
    }
}

impl Session {
    pub fn new(backend: Arc<dyn BrowserBackend>, events: Events, state: State, deadline: Duration) -> Self {
        let shared = Arc::new(Shared {
            events: Mutex::new((events, state)),
            changes: watch::Sender::new(()),
            framed: Mutex::default(),
        });
        let pumped = Arc::clone(&shared);
        // Events are absorbed between calls too, or a chatty page would fill the queue of an idle task.
        let pump = tokio::spawn(poll_fn(move |context| {
            let (events, state) = &mut *pumped.events.lock().unwrap_or_else(PoisonError::into_inner);
            while let Poll::Ready(event) = events.poll_recv(context) {
                pumped.changes.send_replace(());
                let Some(event) = event else {
                    state.gone.get_or_insert_with(|| "the connection ended".into());
                    return Poll::Ready(());
                };
                pumped.absorb(state, event);
            }
            Poll::Pending
        }));
        Self { backend, shared, pump, silences: Silences::new(deadline), is_checkpoint_owed: AtomicBool::default() }
    }

    /// The state, with every event so far absorbed.
    pub fn state(&self) -> Locked<'_> {
        self.shared.state()
    }

    pub fn parts(&self) -> (Arc<dyn BrowserBackend>, Arc<Shared>) {
        (self.backend.clone(), self.shared.clone())
    }

    pub async fn until<T>(&self, test: impl Fn(&State) -> Option<T>) -> T {
        self.shared.until(test).await
    }

    pub fn framed(&self) -> BTreeMap<String, Framed> {
        self.shared.framed.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Waits for a state of the state. False if `limit` comes first; a fault if the tab is interrupted.
    pub async fn wait_for(&self, tab: &TabId, limit: Instant, test: impl Fn(&State) -> bool) -> Step<bool> {
        let outcome = self.until(|state| if test(state) { Some(Ok(true)) } else { interruption(state, tab).map(Err) });
        timeout_at(limit, outcome).await.unwrap_or(Ok(false))
    }

    async fn blockage(&self, tab: &TabId, frame: &FrameId) {
        let is_loading =
            || self.state().tab(tab).is_none_or(|it| it.loading.is_some() || it.loading_frames.contains_key(frame));
        self.silences.blockage(&self.backend, tab, frame, is_loading).await;
    }

    /// Awaits work in a tab, unless a dialog opens, the tab is lost or left, or it stops answering.
    pub async fn watched<T>(
        &self,
        tab: &TabId,
        frame: &FrameId,
        work: impl Future<Output = tabhand_backend::Result<T>>,
    ) -> Step<T> {
        tokio::select! {
            biased;
            outcome = self.interruptible(tab, work) => outcome,
            () = self.blockage(tab, frame) => Err(Fault::Blocked),
        }
    }

    pub async fn interruptible<T>(
        &self,
        tab: &TabId,
        work: impl Future<Output = tabhand_backend::Result<T>>,
    ) -> Step<T> {
        tokio::select! {
            biased;
            outcome = work => outcome.map_err(|error| self.noted(tab, error)),
            fault = self.until(|state| interruption(state, tab)) => Err(fault),
        }
    }

    /// The error of a call can come before the event that says the same.
    pub fn noted(&self, tab: &TabId, error: tabhand_backend::Error) -> Fault {
        let mut state = self.state();
        match (&error, state.tab_mut(tab)) {
            (tabhand_backend::Error::Crashed, Some(tab)) => tab.crashed = true,
            (tabhand_backend::Error::Disconnected(reason), _) => _ = state.gone.get_or_insert_with(|| reason.clone()),
            _ => {}
        }
        error.into()
    }

    /// Drops an answer from a document that the URL policy forbids, as if the frame had moved on.
    pub fn unless_forbidden<T>(&self, tab: &TabId, frame: &FrameId, answer: T) -> Step<T> {
        match self.state().tab(tab) {
            Some(tab) if tab.forbidden.contains_key(frame) => Err(Fault::Moved),
            _ => Ok(answer),
        }
    }

    /// Calls the page script. A navigation of the tab ends the call, since its answer would be out of date.
    pub async fn call<T: DeserializeOwned>(
        &self,
        tab: &TabId,
        frame: &FrameId,
        method: &str,
        request: &str,
    ) -> Step<T> {
        let leaves = self.until(|state| state.tab(tab).is_some_and(|tab| tab.loading.is_some()).then_some(()));
        tokio::select! {
            biased;
            text = self.watched(tab, frame, self.backend.call(frame, method, request)) => {
                decode(&self.unless_forbidden(tab, frame, text?)?)
            }
            () = leaves => Err(Fault::Moved),
        }
    }

    /// For our own long work on a large page, which must not be taken for a blocked page once it has begun.
    pub async fn long_call<T: DeserializeOwned>(
        &self,
        tab: &TabId,
        frame: &FrameId,
        method: &str,
        request: &str,
    ) -> Step<T> {
        let unanswered = async {
            match self.call::<Option<bool>>(tab, frame, PING, "{}").await {
                Ok(_) => pending().await,
                Err(fault) => fault,
            }
        };
        tokio::select! {
            biased;
            fault = unanswered => Err(fault),
            text = self.interruptible(tab, self.backend.call(frame, method, request)) => {
                decode(&self.unless_forbidden(tab, frame, text?)?)
            }
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.pump.abort();
    }
}

fn interruption(state: &State, tab: &TabId) -> Option<Fault> {
    match state.tab(tab) {
        _ if state.gone.is_some() => Some(Fault::Lost),
        None => Some(Fault::Moved),
        Some(tab) if tab.crashed => Some(Fault::Lost),
        Some(tab) if tab.dialog.is_some() => Some(Fault::Dialog),
        // A pop-up can share its opener's thread, which its dialog then blocks.
        Some(_) => state.current_tab().filter(|current| current.dialog.is_some()).map(|_| Fault::Dialog),
    }
}

pub(super) fn decode<T: DeserializeOwned>(text: &str) -> Step<T> {
    match serde_json::from_str(text) {
        Ok(Response::Ok(value)) => Ok(value),
        Ok(Response::Refused(refusal)) => Err(Fault::Refused(refusal)),
        Err(error) => Err(Problem::Unreadable(error.to_string()).into()),
    }
}
