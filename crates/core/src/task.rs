//! One agent's browser, and the frame that every call on it shares.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tabhand_backend::{Connector, TabId};
use tokio::time::{Instant, timeout};

use crate::downloads::Folders;
use crate::fault::{Fault, Step, fail};
use crate::inbox::History;
use crate::record::Recorder;
use crate::refs::{Refs, Target};
use crate::report::Baseline;
use crate::secrets::Vault;
use crate::session::Session;
use crate::view::Paged;
use crate::{ConsoleEntry, Error, ErrorKind, Result, Settings, StorageState};

/// Runs the body of a public call: opens or recovers the session, keeps the deadline, and turns faults into errors.
macro_rules! run {
    ($task:ident, $body:expr) => {
        run!($task, $task.settings.deadline, $body)
    };
    ($task:ident, $time:expr, $body:expr) => {{
        let deadline = $task.enter($time).await?;
        let outcome = tokio::time::timeout_at(deadline, Box::pin($body)).await;
        $task.leave(outcome.ok()).await
    }};
}

/// The last part of a deadline is kept for freeing the page and saying what happened.
const MAX_RESERVE: Duration = Duration::from_secs(2);

/// One agent's browser: its own cookies, storage, tabs and refs.
///
/// Where a call takes a `target`, that is a ref (`e5` or `@e5`), an index of the last indexed snapshot (`3`), or a
/// locator (`row "Ada" >> button "Edit"`).
pub struct Task {
    pub(crate) connector: Arc<dyn Connector>,
    pub(crate) settings: Settings,
    pub(crate) vault: Arc<Vault>,
    pub(crate) session: Option<Arc<Session>>,
    /// Held here while there is no session.
    pub(crate) history: History,
    pub(crate) folders: Option<Folders>,
    pub(crate) refs: Refs,
    pub(crate) recorder: Option<Box<Recorder>>,
    /// What the agent last saw of the current tab.
    pub(crate) baseline: Option<Baseline>,
    pub(crate) paged: VecDeque<Paged>,
    pub(crate) last_cursor: u32,
    /// What a recovery restores.
    pub(crate) saved: StorageState,
    /// The tab that the browser was last told to show.
    pub(crate) activated: Option<TabId>,
    /// When the current call must stop waiting.
    pub(crate) deadline: Instant,
    /// When the last action began.
    pub(crate) last_action: Instant,
    /// Whether the current call has sent input, which a failure must own up to.
    pub(crate) has_acted: bool,
}

impl Task {
    /// A task whose browser starts at its first call.
    pub fn new(connector: Arc<dyn Connector>, settings: Settings) -> Self {
        Self {
            connector,
            vault: Arc::new(Vault::new(&settings.secrets)),
            recorder: settings.record_dir.clone().map(|folder| Box::new(Recorder::in_folder(folder))),
            settings,
            session: None,
            history: History::default(),
            folders: None,
            refs: Refs::default(),
            baseline: None,
            paged: VecDeque::new(),
            last_cursor: 0,
            saved: StorageState::default(),
            activated: None,
            deadline: Instant::now(),
            last_action: Instant::now(),
            has_acted: false,
        }
    }

    /// What the task was set up with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The latest 1,000 console messages and uncaught exceptions, oldest first.
    pub fn console(&mut self) -> Vec<ConsoleEntry> {
        self.with_history(|history| history.console.iter().cloned().collect())
    }

    /// Forgets the console entries that pass a test.
    pub fn clear_console(&mut self, which: impl Fn(&ConsoleEntry) -> bool) {
        self.with_history(|history| history.console.retain(|entry| !which(entry)));
    }

    /// Replaces the values of secrets by their placeholders.
    pub fn mask(&self, text: &str) -> String {
        self.vault.masked(text)
    }

    /// Where a person can watch this task's browser, if the backend offers that.
    pub async fn live_view_url(&mut self) -> Result<Option<String>> {
        run!(self, async { Ok(self.session()?.backend.live_view_url().await?) })
    }

    /// Releases the browser, and forgets cookies and storage. A later call starts afresh, and reuses no ref.
    pub async fn close(&mut self) -> Result<()> {
        self.saved = StorageState::default();
        let Some(session) = self.detach() else { return Ok(()) };
        self.history.origins.clear();
        match timeout(self.settings.deadline, session.backend.close()).await {
            Ok(Ok(()) | Err(tabhand_backend::Error::Disconnected(_))) => Ok(()),
            Ok(Err(error)) => Err(Error::new(ErrorKind::Browser, error.to_string())),
            Err(_) => Err(Error::new(ErrorKind::Timeout, "the browser did not confirm that the task was closed.")),
        }
    }

    pub(crate) fn with_history<T>(&mut self, work: impl FnOnce(&mut History) -> T) -> T {
        match &self.session {
            Some(session) => work(&mut session.inbox().history),
            None => work(&mut self.history),
        }
    }

    /// Adds a line to the next reply.
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.with_history(|history| history.note(note.into()));
    }

    pub(crate) fn session(&self) -> Step<Arc<Session>> {
        self.session.clone().ok_or(Fault::Lost)
    }

    pub(crate) fn current_tab(&self) -> Step<TabId> {
        self.session()?.inbox().current.clone().ok_or(Fault::Moved)
    }

    /// The session and its current tab, which no dialog blocks.
    pub(crate) fn page(&self) -> Step<(Arc<Session>, TabId)> {
        let session = self.session()?;
        let tab = session.inbox().current_tab().map(|tab| (tab.id.clone(), tab.dialog.is_some()));
        match tab.ok_or(Fault::Moved)? {
            (_, true) => Err(Fault::Dialog),
            (tab, false) => Ok((session, tab)),
        }
    }

    /// Calls the page script in the top frame.
    pub(crate) async fn call_top<T: DeserializeOwned>(&mut self, method: &str, request: Value) -> Step<T> {
        let (session, tab) = self.page()?;
        session.call(&tab, &tab.frame(), method, &request).await
    }

    /// Calls the page script in a target's document, about that target.
    pub(crate) async fn call_on<T: DeserializeOwned>(
        &mut self,
        target: &Target,
        method: &str,
        mut request: Value,
    ) -> Step<T> {
        let session = self.session()?;
        let document = self.refs.document(target.document).ok_or_else(|| target.left_behind())?;
        let (tab, frame) = (document.tab.clone(), document.frame.clone());
        (request["document"], request["id"]) = (document.token.as_str().into(), target.id.into());
        match session.call(&tab, &frame, method, &request).await {
            Err(Fault::Refused(refusal)) => Err(self.explain(*refusal, target)),
            Err(Fault::Moved) if !self.has_acted => Err(target.left_behind()),
            outcome => outcome,
        }
    }

    /// The token budget of a reply.
    pub(crate) fn budget(&self, asked: Option<usize>) -> Step<usize> {
        match asked.unwrap_or(self.settings.budget) {
            0 => Ok(usize::MAX),
            tokens if tokens < tabhand_snapshot::MIN_BUDGET => {
                let least = tabhand_snapshot::MIN_BUDGET;
                Err(fail(
                    ErrorKind::Argument,
                    format!("a budget of {tokens} tokens holds no page. Give at least {least}, or 0 for no limit."),
                ))
            }
            tokens => Ok(tokens),
        }
    }

    pub(crate) async fn enter(&mut self, time: Duration) -> Result<Instant> {
        self.has_acted = false;
        self.recorder.iter_mut().for_each(|recorder| recorder.begin_call());
        self.ensure_session().await?;
        let end = Instant::now() + time.min(Duration::from_secs(86_400));
        self.deadline = end - (time / 6).min(MAX_RESERVE);
        Ok(end - (time / 12).min(MAX_RESERVE / 2))
    }

    /// `outcome` is `None` if the deadline passed.
    pub(crate) async fn leave<T>(&mut self, outcome: Option<Step<T>>) -> Result<T> {
        if let Some(session) = &self.session {
            session.inbox().is_acting = false;
        }
        let effect = if self.has_acted { "The action was sent, and is not repeated" } else { "Nothing was done" };
        let (kind, message) = match outcome {
            Some(Ok(value)) => {
                self.record_outcome(None);
                return Ok(value);
            }
            Some(Err(Fault::Failed(error))) => (error.kind(), error.to_string()),
            Some(Err(Fault::Dialog)) => (
                ErrorKind::Dialog,
                format!("not done: {}", self.dialog_note().unwrap_or_else(|| "a dialog is open".into())),
            ),
            Some(Err(Fault::Moved | Fault::Refused(_))) => {
                (ErrorKind::Stale, format!("the page changed during the call. {effect}. Take a new snapshot."))
            }
            Some(Err(Fault::Lost)) => {
                (ErrorKind::Browser, format!("the page or its browser crashed. {effect}. The next call recovers."))
            }
            Some(Err(Fault::Blocked)) => {
                self.free_page().await;
                (ErrorKind::Timeout, format!("script blocking the page. {effect}. Take a new snapshot."))
            }
            None => (ErrorKind::Timeout, format!("{}. {effect}. Take a new snapshot.", self.phase_at_deadline().await)),
        };
        self.record_outcome(Some(kind));
        let notes = self.with_history(|history| std::mem::take(&mut history.notes));
        Err(Error::new(kind, self.vault.masked(&[vec![message], notes].concat().join("\n"))))
    }

    async fn phase_at_deadline(&mut self) -> String {
        let Ok((session, tab)) = self.page() else { return "time ran out".into() };
        let loading = session.inbox().tab(&tab).and_then(|tab| tab.loading.clone());
        match loading {
            Some(url) => self.give_up_loading(&tab, &url).await,
            None => "time ran out: the page is too busy or too large to answer".into(),
        }
    }
}
