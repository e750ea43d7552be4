//! A task's browser: its session, tabs, recovery and logins. It gives typed events, never prose.

mod acting;
mod downloads;
mod exposure;
mod history;
mod input;
mod log;
pub mod logins;
pub mod logs;
pub mod overrides;
pub mod pdf;
pub mod privacy;
mod recovery;
mod remote;
mod saved;
mod session;
mod silence;
pub mod stacks;
mod state;
mod tabs;
mod turn;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tabhand_backend::{Capabilities, Connector, FrameId, Rect, TabId};
use tokio::time::Instant;

use crate::address::origin_of;
use crate::facts::{Fault, Note, Problem, Step};
use crate::guard::{Guard, Rules};
use crate::protocol::{Address, Circumstances, Request, encode};
use crate::secrets::Vault;
use crate::settings::Settings;
pub(crate) use acting::Acting;
use downloads::Folders;
use history::History;
pub(crate) use log::Entry as LogEntry;
pub use overrides::Overrides;
pub(crate) use pdf::MAX_PDF_BYTES;
use privacy::Privacy;
pub use remote::{Glance, LatestCall, Remote};
use saved::Saved;
use session::{Held, Session};
pub(crate) use state::State;
use turn::Turn;

/// Tidying up after a fault gets this long for each step, because the browser may be past answering.
const CLEAN_UP: Duration = Duration::from_secs(1);

pub(crate) struct Browser {
    pub connector: Arc<dyn Connector>,
    settings: Settings,
    pub guard: Guard,
    pub privacy: Privacy,
    pub saved: Saved,
    pub turn: Turn,
    /// How many downloads had begun when a reply said that one more is to come.
    pub late_download: Option<u64>,
    overrides: Overrides,
    remote: Remote,
    session: Option<Session>,
    /// Counts the sessions that have ended, so that others can tell when their documents are gone.
    generation: u32,
    /// Held here while there is no session.
    history: History,
    folders: Option<Folders>,
}

impl Browser {
    pub fn new(connector: Arc<dyn Connector>, mut settings: Settings) -> Self {
        let vault = Arc::new(Vault::new(&settings.secrets, settings.show_credentials));
        settings.policy.mark = settings.private_mark.clone().unwrap_or_default();
        let (writes, reads) = (settings.policy.writes, settings.policy.reads.clone());
        let rules = Rules { writes, reads, patience: settings.approval, is_watched: settings.is_watched.clone() };
        let guard = Guard::new(rules, settings.approver.clone(), vault.clone());
        Self {
            connector,
            remote: Remote::new(vault.clone(), guard.clone()),
            guard,
            privacy: Privacy::new(vault),
            saved: Saved::default(),
            turn: Turn::after(Instant::now()),
            late_download: None,
            overrides: Overrides::new(settings.viewport),
            settings,
            session: None,
            generation: 0,
            history: History::default(),
            folders: None,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn vault(&self) -> &Vault {
        &self.privacy.vault
    }

    pub fn generation(&self) -> u32 {
        self.generation
    }

    pub fn is_open(&self) -> bool {
        self.session.is_some()
    }

    pub fn deadline(&self) -> Instant {
        self.turn.deadline + self.waited()
    }

    /// How long this call has waited for a person's answers.
    pub fn waited(&self) -> Duration {
        self.guard.waited().saturating_sub(self.turn.waited)
    }

    /// `None` if the call's deadline passes first.
    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.guard.in_time(self.turn.deadline, self.turn.waited, work).await
    }

    /// Takes a note out of the news, if no reply has had it yet.
    pub fn retract(&mut self, note: &Note) {
        self.history().news.retract(note);
    }

    /// Adds what the guard has done to the news.
    pub fn note_guard(&mut self) {
        self.guard.take_notes().into_iter().for_each(|note| self.note(note));
    }

    /// How long a target may take to be ready, within the call's deadline.
    pub fn target_wait(&self) -> Duration {
        self.settings.target_wait.min(self.deadline().saturating_duration_since(Instant::now()) / 2)
    }

    pub fn begin_call(&mut self) {
        self.turn =
            Turn { deadline: self.turn.deadline, waited: self.guard.waited(), ..Turn::after(self.turn.last_action) };
        privacy::focus_masks(self);
        self.saved.teach(&self.privacy.vault);
    }

    /// How often the current call has sent input.
    pub fn sent(&self) -> u32 {
        self.turn.sent.load(Ordering::Relaxed)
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
            let origin = self.about_tab(|tab| origin_of(&tab.url));
            origin.flatten().is_some_and(|origin| !self.settings.denies("clipboard", &origin))
        };
        let clipboard =
            Some(self.privacy.clipboard()).filter(|it| !it.is_empty() && *frame == tab.frame() && may_read());
        Circumstances {
            was_handed_over: self.privacy.was_handed_over,
            is_near_secret: self.vault().is_near(),
            clipboard,
        }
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
        if R::IS_INPUT { self.turn.counted(call).await } else { call.await }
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

    /// The news, the console and the log of requests. It may be locked, so never hold it across a wait.
    pub fn history(&mut self) -> impl DerefMut<Target = History> + '_ {
        match &self.session {
            Some(session) => Held::InSession(session.state()),
            None => Held::Between(&mut self.history),
        }
    }

    /// Keeps a note for the next reply.
    pub fn note(&mut self, note: Note) {
        self.history().news.add(note);
    }
}
