//! Reads, keeps and restores what logs a task in: its cookies, local storage and IndexedDB.

use std::sync::Arc;

use tabhand_backend::{BrowserBackend, Navigation, TabId};
use tokio::time::{Instant, timeout};

use super::session::{Session, decode};
use super::{Browser, CLEAN_UP};
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Fault, Problem, Step, invalid};
use crate::protocol::{ReadStorage, Request, Stored, WriteStorage, encode};
use crate::storage::{OriginStorage, StorageState};

const MAX_LEFT_OUT: usize = 20;

impl Browser {
    /// What the last action or reading left. It is what a recovery restores.
    pub fn saved(&self) -> &StorageState {
        &self.saved
    }

    /// Brings [`saved`](Self::saved) up to date with every origin that was visited.
    ///
    /// Those visited since their last reading come first. What was read is kept, so a call that runs out of time goes
    /// on where it stopped.
    #[boxed]
    pub async fn read_logins(&mut self) -> Step<()> {
        self.saved.cookies = self.session()?.backend.cookies().await?;
        let mut origins: Vec<(String, bool)> =
            self.with_history(|history| history.origins.clone()).into_iter().collect();
        if origins.is_empty() {
            return Ok(());
        }
        origins.sort_by_key(|(_, is_unread)| !is_unread);
        self.activated = None;
        let tab = HiddenTab::open(self.session()?).await?;
        let mut left = &origins[..];
        while let [(origin, _), rest @ ..] = left
            && Instant::now() < self.deadline
        {
            if let Some(stored) = tab.call_at(origin, &ReadStorage { always: true }).await? {
                self.take_in(stored);
            }
            self.with_history(|history| history.origins.insert(origin.clone(), false));
            left = rest;
        }
        tab.close().await?;
        self.activate().await?;
        match left.iter().filter(|(_, is_unread)| *is_unread).count() {
            0 => Ok(()),
            unread => Err(Problem::OriginsLeft(unread).into()),
        }
    }

    /// Adds cookies and local storage, without any request to their sites.
    #[boxed]
    pub async fn load_logins(&mut self, state: &StorageState) -> Step<()> {
        self.activated.take_if(|_| !state.origins.is_empty());
        restore(self.session()?, state).await?;
        for stored in &state.origins {
            self.with_history(|history| history.origins.insert(stored.origin.clone(), true));
            self.remember(stored.clone());
        }
        self.saved.cookies = self.session()?.backend.cookies().await?;
        self.activate().await
    }

    fn take_in(&mut self, Stored { origin, local_storage, databases, has_session, left_out }: Stored) {
        let mut notes: Vec<_> =
            left_out.iter().take(5).map(|what| format!("{origin}: {}", self.vault.quoted(what, 160))).collect();
        // It belongs to one tab, and a new tab begins without it.
        notes.extend(has_session.then(|| format!("{origin}: its session storage")));
        notes.retain(|note| !self.saved.left_out.contains(note));
        self.saved.left_out.extend(notes.into_iter().take(MAX_LEFT_OUT.saturating_sub(self.saved.left_out.len())));
        let known =
            || self.saved.origins.iter().find(|known| known.origin == origin).map(|known| known.indexed_db.clone());
        let indexed_db = databases.or_else(known).unwrap_or_default();
        self.remember(OriginStorage { origin, local_storage, indexed_db });
    }

    fn remember(&mut self, stored: OriginStorage) {
        let origins = &mut self.saved.origins;
        origins.retain(|known| known.origin != stored.origin);
        if !stored.local_storage.is_empty() || !stored.indexed_db.is_empty() {
            origins.insert(origins.partition_point(|known| known.origin < stored.origin), stored);
        }
    }

    /// Saves what a recovery needs. It is awaited, so that a login that was reported is never lost.
    pub async fn checkpoint(&mut self) {
        let Some(session) = self.session.as_ref().filter(|it| !it.backend.capabilities().persons_logins) else {
            return;
        };
        let storage = self.call_top(&ReadStorage { always: false });
        let (cookies, storage) = tokio::join!(timeout(CLEAN_UP, session.backend.cookies()), timeout(CLEAN_UP, storage));
        if let Ok(Ok(cookies)) = cookies {
            self.saved.cookies = cookies;
        }
        if let Ok(Ok(Some(stored))) = storage {
            self.take_in(stored);
        }
    }
}

pub(super) async fn restore(session: &Session, state: &StorageState) -> Step<()> {
    if !state.cookies.is_empty() {
        session.backend.set_cookies(&state.cookies).await?;
    }
    if state.origins.is_empty() {
        return Ok(());
    }
    let tab = HiddenTab::open(session).await?;
    for stored in &state.origins {
        let request = WriteStorage { items: stored.local_storage.clone(), databases: stored.indexed_db.clone() };
        if let Some(name) = tab.call_at(&stored.origin, &request).await? {
            let what = format!("the database {name:?} of {} cannot be restored", stored.origin);
            return Err(invalid(
                ErrorKind::File,
                format!("{what}: it is not in Playwright's form. Save the state again."),
            ));
        }
    }
    tab.close().await
}

/// A tab that the agent never sees. Dropping it closes it, so that a cancelled call leaves none behind.
struct HiddenTab {
    backend: Arc<dyn BrowserBackend>,
    id: TabId,
    is_closed: bool,
}

impl HiddenTab {
    async fn open(session: &Session) -> Step<Self> {
        let backend = Arc::clone(&session.backend);
        // In a task of its own, so that the tab has an owner even if the call is dropped while it opens.
        let opening =
            tokio::spawn(async move { Ok(Self { id: backend.open_tab().await?, backend, is_closed: false }) });
        opening.await.map_err(|_| Fault::Lost)?
    }

    /// Calls the page script in an empty document of an origin.
    async fn call_at<R: Request>(&self, origin: &str, request: &R) -> Step<R::Reply> {
        self.backend.navigate(&self.id, Navigation::EmptyAt(origin.into())).await?;
        decode(&self.backend.call(&self.id.frame(), R::METHOD, &encode(request, None, Default::default())).await?)
    }

    async fn close(mut self) -> Step<()> {
        self.backend.close_tab(&self.id).await?;
        self.is_closed = true;
        Ok(())
    }
}

impl Drop for HiddenTab {
    fn drop(&mut self) {
        if let (false, Ok(runtime)) = (self.is_closed, tokio::runtime::Handle::try_current()) {
            let (backend, id) = (Arc::clone(&self.backend), self.id.clone());
            runtime.spawn(async move { backend.close_tab(&id).await });
        }
    }
}
