//! A task's browser: its session, tabs, recovery and logins. It gives typed events, never prose.

mod acting;
mod downloads;
mod exposure;
mod input;
mod log;
mod logins;
mod network;
mod overrides;
mod pdf;
mod privacy;
mod recovery;
mod remote;
mod session;
mod silence;
mod state;
mod tabs;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tabhand_backend::{Capabilities, Connector, FrameId, Rect, TabId};
use tokio::time::Instant;

use crate::facts::{Fault, News, Note, Problem, Step};
use crate::output::ConsoleEntry;
use crate::protocol::{Address, Circumstances, Request, encode};
use crate::secrets::Vault;
use crate::settings::Settings;
use crate::storage::StorageState;
pub(crate) use acting::Acting;
use downloads::Folders;
pub(crate) use log::Entry as LogEntry;
pub use overrides::Overrides;
pub(crate) use pdf::MAX_PDF_BYTES;
use privacy::Privacy;
pub use remote::{Glance, Remote};
use session::Session;
use state::History;
pub(crate) use state::State;

/// Tidying up after a fault gets this long for each step, because the browser may be past answering.
const CLEAN_UP: Duration = Duration::from_secs(1);

pub(crate) struct Browser {
    connector: Arc<dyn Connector>,
    settings: Settings,
    vault: Arc<Vault>,
    privacy: Privacy,
    overrides: Overrides,
    remote: Remote,
    /// Whether a person has ever had the task.
    was_handed_over: bool,
    session: Option<Session>,
    /// Counts the sessions that have ended, so that others can tell when their documents are gone.
    generation: u32,
    /// Held here while there is no session.
    history: History,
    folders: Option<Folders>,
    /// Alive while a script runs, whose steps' replies the agent does not see.
    news_hold: Weak<()>,
    /// What a recovery restores.
    saved: StorageState,
    /// The tab that the browser was last told to show.
    activated: Option<TabId>,
    /// When the current call must stop waiting.
    deadline: Instant,
    /// Whether the current call has had to stop its own walk of the page.
    is_too_slow: bool,
    /// When the last action began.
    last_action: Instant,
    /// How often the current call has sent input. Every method that can change a page counts itself.
    sent: AtomicU32,
}

impl Browser {
    pub fn new(connector: Arc<dyn Connector>, settings: Settings) -> Self {
        let vault = Arc::new(Vault::new(&settings.secrets, settings.show_credentials));
        Self {
            connector,
            remote: Remote::new(vault.clone()),
            was_handed_over: false,
            vault,
            privacy: Privacy::default(),
            overrides: Overrides::new(settings.viewport),
            settings,
            session: None,
            generation: 0,
            history: History::default(),
            folders: None,
            news_hold: Weak::new(),
            saved: StorageState::default(),
            activated: None,
            deadline: Instant::now(),
            is_too_slow: false,
            last_action: Instant::now(),
            sent: AtomicU32::new(0),
        }
    }

    pub fn connector(&self) -> Arc<dyn Connector> {
        self.connector.clone()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    pub fn generation(&self) -> u32 {
        self.generation
    }

    pub fn is_open(&self) -> bool {
        self.session.is_some()
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// How long a target may take to be ready, within the call's deadline.
    pub fn target_wait(&self) -> Duration {
        self.settings.target_wait.min(self.deadline.saturating_duration_since(Instant::now()) / 2)
    }

    pub fn set_deadline(&mut self, deadline: Instant) {
        self.deadline = deadline;
    }

    pub fn last_action(&self) -> Instant {
        self.last_action
    }

    pub fn set_last_action(&mut self, began: Instant) {
        self.last_action = began;
    }

    pub fn begin_call(&mut self) {
        (*self.sent.get_mut(), self.is_too_slow) = (0, false);
        self.focus_masks();
        self.learn_saved_tokens();
    }

    pub fn is_too_slow(&self) -> bool {
        self.is_too_slow
    }

    /// How often the current call has sent input.
    pub fn sent(&self) -> u32 {
        self.sent.load(Ordering::Relaxed)
    }

    /// Awaits work that sends input. It counts from its start, unless the backend turns it down.
    async fn counted<T>(&self, work: impl Future<Output = Step<T>>) -> Step<T> {
        use tabhand_backend::Error::{NoHistory, Unsupported};
        self.sent.fetch_add(1, Ordering::Relaxed);
        let outcome = work.await;
        if matches!(&outcome, Err(Fault::Failed(why)) if matches!(**why, Problem::Backend(NoHistory | Unsupported(_))))
        {
            self.sent.fetch_sub(1, Ordering::Relaxed);
        }
        outcome
    }

    fn session(&self) -> Step<&Session> {
        self.session.as_ref().ok_or(Fault::Lost)
    }

    pub fn capabilities(&self) -> Step<Capabilities> {
        Ok(self.session()?.backend.capabilities())
    }

    /// The tabs, with every event so far taken in. It is locked, so never hold it across a wait.
    pub fn state(&self) -> Step<impl Deref<Target = State> + '_> {
        Ok(self.session()?.state())
    }

    /// Waits for a state. False if `limit` comes first; a fault if the tab is interrupted.
    pub async fn wait_for(&self, tab: &TabId, limit: Instant, test: impl Fn(&State) -> bool) -> Step<bool> {
        self.session()?.wait_for(tab, limit, test).await
    }

    fn circumstances(&self, tab: &TabId, frame: &FrameId) -> Circumstances<'_> {
        let may_read = || {
            let origin = self.about_tab(|tab| Some(url::Url::parse(&tab.url).ok()?.origin().ascii_serialization()));
            origin.flatten().is_some_and(|origin| !self.settings.denies("clipboard", &origin))
        };
        let clipboard = Some(self.clipboard()).filter(|it| !it.is_empty() && *frame == tab.frame() && may_read());
        Circumstances { was_handed_over: self.was_handed_over, is_near_secret: self.vault.is_near(), clipboard }
    }

    /// Calls the page script in a frame. A navigation of the tab ends the call.
    pub async fn call<R: Request>(
        &self,
        tab: &TabId,
        frame: &FrameId,
        request: &R,
        address: Option<Address<'_>>,
    ) -> Step<R::Reply> {
        let request = encode(request, address, self.circumstances(tab, frame));
        let call = self.session()?.call(tab, frame, R::METHOD, &request);
        if R::IS_INPUT { self.counted(call).await } else { call.await }
    }

    /// Like [`call`](Self::call), for our own long work on a large page, which must not be taken for a blocked page.
    pub async fn long_call<R: Request>(
        &self,
        tab: &TabId,
        frame: &FrameId,
        request: &R,
        address: Option<Address<'_>>,
    ) -> Step<R::Reply> {
        let request = encode(request, address, self.circumstances(tab, frame));
        self.session()?.long_call(tab, frame, R::METHOD, &request).await
    }

    /// Calls the page script in the top frame of the current tab.
    pub async fn call_top<R: Request>(&self, request: &R) -> Step<R::Reply> {
        let tab = self.page()?;
        self.call(&tab, &tab.frame(), request, None).await
    }

    /// Hands closed shadow roots to the page script, and returns the frames of the elements that it offers.
    pub async fn reveal(&self, tab: &TabId, frame: &FrameId) -> Step<Vec<Option<FrameId>>> {
        let session = self.session()?;
        session.watched(tab, frame, session.backend.reveal(frame)).await
    }

    pub async fn reveal_listeners(&self, tab: &TabId, frame: &FrameId) -> Step<()> {
        let session = self.session()?;
        session.watched(tab, frame, session.backend.reveal_listeners(frame)).await
    }

    pub async fn screenshot(&self, part: Option<Rect>) -> Step<Vec<u8>> {
        let (session, tab) = (self.session()?, self.page()?);
        let picture = session.interruptible(&tab, session.backend.screenshot(&tab, part)).await?;
        self.unless_any_forbidden(picture)
    }

    /// For a picture or a print, which holds every frame of the tab.
    fn unless_any_forbidden(&self, picture: Vec<u8>) -> Step<Vec<u8>> {
        match self.about_tab(|tab| tab.forbidden.values().next().cloned()).flatten() {
            Some(url) => Err(Problem::LoadFailed { blocked: Some(url.clone()), url, reason: String::new() }.into()),
            None => Ok(picture),
        }
    }

    pub async fn live_view_url(&self) -> Step<Option<String>> {
        Ok(self.session()?.backend.live_view_url().await?)
    }

    fn with_history<T>(&mut self, work: impl FnOnce(&mut History) -> T) -> T {
        match &self.session {
            Some(session) => work(&mut session.state().history),
            None => work(&mut self.history),
        }
    }

    /// Keeps a note for the next reply.
    pub fn note(&mut self, note: Note) {
        self.with_history(|history| history.news.add(note));
    }

    pub fn has_news(&mut self) -> bool {
        !self.holds_news() && self.with_history(|history| !history.news.is_empty())
    }

    /// Until this is dropped, no reply takes the news.
    pub fn hold_news(&mut self) -> Arc<()> {
        let hold = Arc::new(());
        self.news_hold = Arc::downgrade(&hold);
        hold
    }

    pub fn holds_news(&self) -> bool {
        self.news_hold.strong_count() > 0
    }

    /// Only a reply that goes to the agent may take the news.
    pub fn take_news(&mut self) -> News {
        if self.holds_news() {
            return News::default();
        }
        self.with_history(|history| std::mem::take(&mut history.news))
    }

    pub fn take_downloads(&mut self) -> Vec<PathBuf> {
        self.with_history(|history| std::mem::take(&mut history.downloaded))
    }

    pub fn console(&mut self) -> Vec<ConsoleEntry> {
        self.console_after(0).0
    }

    /// Those after the first `seen` of all time, and how many there have been.
    pub fn console_after(&mut self, seen: u64) -> (Vec<ConsoleEntry>, u64) {
        let (mut entries, count): (Vec<ConsoleEntry>, _) = self.with_history(|history| {
            let old = history.console.len().saturating_sub(history.logged.saturating_sub(seen) as usize);
            (history.console.range(old..).cloned().collect(), history.logged)
        });
        // A page may log a token before it is known to be one.
        self.learn_saved_tokens();
        entries
            .iter_mut()
            .for_each(|it| it.text = self.privacy.passwords.masked(&self.vault.masked_from(false, &it.text)));
        (entries, count)
    }

    pub fn clear_console(&mut self, which: impl Fn(&ConsoleEntry) -> bool) {
        self.with_history(|history| history.console.retain(|entry| !which(entry)));
    }
}
