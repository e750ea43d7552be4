//! Opens a task's session, and brings it back after a crash or a blocked page.

use std::sync::Arc;
use std::time::Duration;

use tabhand_backend::{SessionOptions, TabId};
use tokio::time::timeout;

use crate::downloads::Folders;
use crate::fault::{Fault, Step};
use crate::inbox::Inbox;
use crate::logins::restore;
use crate::session::Session;
use crate::{Error, ErrorKind, Result, Task, script};

/// Tidying up after a fault gets this long for each step, because the browser may be past answering.
pub(crate) const CLEAN_UP: Duration = Duration::from_secs(1);
/// Stopping a script takes effect only once the browser's own work, such as a large layout, is done.
const INTERRUPT: Duration = Duration::from_secs(8);

impl Task {
    pub(crate) fn detach(&mut self) -> Option<Arc<Session>> {
        let session = self.session.take()?;
        self.history = std::mem::take(&mut session.inbox().history);
        self.refs.forget_documents();
        (self.baseline, self.activated) = (None, None);
        self.paged.clear();
        Some(session)
    }

    /// Leaves the task with a live session whose current tab is usable and shown.
    pub(crate) async fn ensure_session(&mut self) -> Result<()> {
        let limit = self.settings.start;
        let attempts = async {
            // A browser that has just died may still hand out one session.
            match self.repair().await {
                Err(Fault::Lost | Fault::Moved) => self.repair().await,
                outcome => outcome,
            }
        };
        match timeout(limit, Box::pin(attempts)).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(Fault::Failed(error))) => Err(Error::new(error.kind(), self.vault.masked(&error.to_string()))),
            Ok(Err(_)) => Err(Error::new(
                ErrorKind::Browser,
                "the browser ended as soon as it had started. Run `tabhand doctor`.",
            )),
            Err(_) => Err(Error::new(
                ErrorKind::Timeout,
                format!(
                    "no browser was ready within {} s. Run `tabhand doctor`; if a Grid or a provider is full, try later or raise timeouts.start.",
                    limit.as_secs()
                ),
            )),
        }
    }

    async fn repair(&mut self) -> Step<()> {
        if let Some(session) = self.session.clone() {
            let url = self.current_url();
            let gone = session.inbox().gone.clone();
            if let Some(reason) = gone {
                self.detach();
                self.note(format!(
                    "the browser was lost ({reason}), and a new one is running. Cookies and local storage are restored; \
                    tabs, refs and unsaved input are gone.{}",
                    way_back(&url)
                ));
                _ = timeout(CLEAN_UP, session.backend.close()).await;
            }
        }
        if self.session.is_none() {
            self.connect().await?;
        }
        let session = self.session()?;
        let crashed = session.inbox().current_tab().filter(|tab| tab.crashed).map(|tab| tab.id.clone());
        if let Some(tab) = crashed {
            self.replace_tab(&tab, "the page crashed").await?;
        }
        if session.inbox().current.is_none() {
            self.open_blank_tab().await?;
        }
        self.activate().await
    }

    async fn connect(&mut self) -> Step<()> {
        let folders = match self.folders.take() {
            Some(folders) => folders,
            None => Folders::new(self.settings.download_dir.as_ref()).map_err(|error| {
                Error::new(ErrorKind::File, format!("the download folder cannot be made: {error}. Choose another."))
            })?,
        };
        let (incoming, kept) = (folders.incoming().to_owned(), folders.kept.clone());
        self.folders = Some(folders);
        let mut options = SessionOptions::new(script::PAGE.clone(), incoming);
        options.viewport = self.settings.viewport;
        options.hook_script = self.settings.page_hooks.then(|| script::HOOKS.clone());
        options.max_download_bytes = self.settings.max_download_bytes;
        options.filter = Some(self.settings.policy.filter());
        let backend = self.connector.connect(options).await?;
        let events = backend.events().ok_or(Fault::Lost)?;
        let session = Session::new(backend, events, Inbox::new(Default::default(), kept, Arc::clone(&self.vault)));
        // The first tab comes first, because closing its last tab ends some browsers.
        let tab = session.backend.open_tab().await?;
        restore(&session, &self.saved).await?;
        {
            let mut inbox = session.inbox();
            inbox.history = std::mem::take(&mut self.history);
            inbox.add_tab(tab.clone(), None);
            inbox.current = Some(tab.clone());
        }
        self.activated = self.saved.origins.is_empty().then_some(tab);
        self.session = Some(Arc::new(session));
        Ok(())
    }

    fn current_url(&self) -> String {
        self.session
            .as_ref()
            .and_then(|session| session.inbox().current_tab().map(|tab| tab.url.clone()))
            .unwrap_or_default()
    }

    /// The page is not opened again, because loading it may repeat what it did.
    async fn replace_tab(&mut self, tab: &TabId, why: &str) -> Step<()> {
        let (session, url) = (self.session()?, self.current_url());
        session.inbox().remove_tab(tab);
        self.note(format!(
            "{why}, and its tab was replaced by a blank one. Cookies and local storage are kept; its refs and unsaved input are gone.{}",
            way_back(&url)
        ));
        // The new tab comes first, because closing its last tab ends some browsers.
        self.open_blank_tab().await?;
        _ = timeout(INTERRUPT, session.backend.close_tab(tab)).await;
        Ok(())
    }

    /// Frees a page that a script blocks: by stopping the script if the backend can, or else with a new tab.
    pub(crate) async fn free_page(&mut self) {
        let Ok((session, tab)) = self.page() else { return };
        let stopped = async {
            session.backend.interrupt(&tab).await.ok()?;
            // The stop may hit this question instead, if the script had just ended.
            session.backend.call(&tab.frame(), "ping", "{}").await.err();
            Some(())
        };
        let limit = self.deadline.saturating_duration_since(tokio::time::Instant::now()).clamp(CLEAN_UP, INTERRUPT);
        if session.backend.capabilities().interrupt
            && timeout(limit, stopped).await.is_ok_and(|stopped| stopped.is_some())
        {
            self.note("a script was blocking the page and was stopped, so its work is unfinished");
        } else if timeout(limit, self.replace_tab(&tab, "a script was blocking the page")).await.is_err() {
            session.inbox().gone.get_or_insert_with(|| "a script blocked it".into());
        }
    }
}

fn way_back(url: &str) -> String {
    if url.starts_with("http") {
        format!(" The page was {}; browser_navigate opens it again.", tabhand_snapshot::shorten(url, 300))
    } else {
        String::new()
    }
}
