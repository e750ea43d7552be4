//! Opens a task's session, and brings it back after a crash or a blocked page.

use std::sync::Arc;
use std::time::Duration;

use tabhand_backend::{Capabilities, SessionOptions, TabId};
use tokio::time::{Instant, timeout};

use super::downloads::Folders;
use super::logins::restore;
use super::session::{Session, decode};
use super::state::State;
use super::{Browser, CLEAN_UP, overrides};
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Fault, Note, Problem, Step, invalid};
use crate::protocol::PING;
use crate::script;
use crate::secrets::Secret;

/// Stopping a script takes effect only once the browser's own work, such as a large layout, is done.
const INTERRUPT: Duration = Duration::from_secs(8);

/// A setting that a backend would ignore is an error.
fn check_supported(options: &SessionOptions, can: Capabilities) -> Step<()> {
    let lack = match options {
        _ if options.filter.as_ref().is_some_and(|filter| filter.hold.is_some()) && !can.hold_requests => {
            "policy.writes. Use cdp, or WebDriver with a Chromium or a Firefox that tabhand starts"
        }
        _ if !options.http_logins.is_empty() && !can.http_logins => {
            "a secret's http_user. Use cdp, or WebDriver with BiDi"
        }
        _ if !options.authorities.is_empty() && !can.trust_authorities => {
            "tls.authorities, which needs a Chromium that tabhand starts with a new profile. Import the authority into \
             the browser's own profile, or use tls.accept"
        }
        _ if !options.unchecked_origins.is_empty() && !can.accept_certificates => {
            "tls.accept. Use cdp, or tls.authorities"
        }
        _ => return Ok(()),
    };
    Err(invalid(ErrorKind::Unsupported, format!("this browser does not support {lack}.")))
}

impl Browser {
    fn detach(&mut self) -> Option<Session> {
        let session = self.session.take()?;
        self.remote.follow(None);
        self.history = std::mem::take(&mut session.state().history);
        self.generation += 1;
        Some(session)
    }

    /// Ends the session, and forgets cookies and storage. `None` if the browser did not answer in time.
    pub async fn close(&mut self) -> Option<tabhand_backend::Result<()>> {
        self.guard.refuse_all();
        self.saved = Default::default();
        overrides::forget(self);
        self.privacy.forget();
        let Some(session) = self.detach() else { return Some(Ok(())) };
        self.history.origins.clear();
        timeout(self.settings.deadline, session.backend.close()).await.ok()
    }

    /// Ends when the session is lost or its current page crashes.
    pub fn loss(&self) -> impl Future<Output = ()> + Send + use<> {
        let shared = self.session.as_ref().map(|session| session.parts().1);
        async move {
            let is_lost = |state: &State| state.gone.is_some() || state.current_tab().is_some_and(|tab| tab.crashed);
            if let Some(shared) = shared {
                shared.until(|state| is_lost(state).then_some(())).await;
            }
        }
    }

    /// Leaves a live session whose current tab is usable and shown.
    pub async fn ensure_session(&mut self) -> Step<()> {
        let limit = self.settings.start;
        let attempts = async {
            // A browser that has just died may still hand out one session.
            match self.repair().await {
                Err(Fault::Lost | Fault::Moved) => self.repair().await,
                outcome => outcome,
            }
        };
        match timeout(limit, Box::pin(attempts)).await {
            Ok(outcome @ (Ok(()) | Err(Fault::Failed(_)))) => outcome,
            Ok(Err(_)) => Err(Problem::EndedAtStart.into()),
            Err(_) => Err(Problem::NoBrowser(limit).into()),
        }
    }

    async fn repair(&mut self) -> Step<()> {
        let (url, gone) = (self.current_url(), self.state().ok().and_then(|state| state.gone.clone()));
        if let Some(reason) = gone
            && let Some(session) = self.detach()
        {
            self.note(Note::BrowserLost { reason, url });
            _ = timeout(CLEAN_UP, session.backend.close()).await;
        }
        if self.session.is_none() {
            self.connect().await?;
        }
        if let Some(tab) = self.about_tab(|tab| tab.crashed.then(|| tab.id.clone())).flatten() {
            self.replace_tab(&tab).await?;
        }
        self.close_unapproved_tabs().await?;
        if self.state()?.current.is_none() {
            self.tabs()?.open_blank().await?;
        }
        self.tabs()?.activate().await
    }

    /// Such a page could keep what the agent types into it, and send that on another day.
    async fn close_unapproved_tabs(&mut self) -> Step<()> {
        let policy = &self.settings.policy;
        let is_unapproved = |url: &str| policy.is_marked() && url.starts_with("http") && policy.check(url).is_err();
        let tabs: Vec<TabId> =
            self.state()?.tabs.iter().filter(|tab| is_unapproved(&tab.url)).map(|tab| tab.id.clone()).collect();
        if tabs.is_empty() {
            return Ok(());
        }
        self.note(Note::UnapprovedTabs(tabs.len()));
        let session = self.session()?;
        tabs.iter().for_each(|tab| _ = session.state().remove_tab(tab));
        if session.state().tabs.is_empty() {
            self.tabs()?.open_blank().await?;
        }
        for tab in &tabs {
            _ = timeout(INTERRUPT, session.backend.close_tab(tab)).await;
        }
        Ok(())
    }

    async fn connect(&mut self) -> Step<()> {
        let folders = match self.folders.take() {
            Some(folders) => folders,
            None => Folders::new(self.settings.download_dir.as_ref()).map_err(|error| {
                invalid(ErrorKind::File, format!("the download folder cannot be made: {error}. Choose another."))
            })?,
        };
        let (incoming, kept) = (folders.incoming().to_owned(), folders.kept.clone());
        self.folders = Some(folders);
        let mut options = SessionOptions::new(script::PAGE.clone(), incoming);
        options.viewport = self.settings.viewport;
        options.hook_script = self.settings.page_hooks.then(|| script::HOOKS.clone());
        options.max_download_bytes = self.settings.max_download_bytes;
        options.filter = Some(self.settings.policy.filter());
        options.filter.iter_mut().for_each(|filter| filter.hold = self.guard.hold());
        options.http_logins = self.settings.secrets.iter().flat_map(Secret::http_logins).collect();
        (options.authorities, options.unchecked_origins) =
            (self.settings.authorities.clone(), self.settings.unchecked_origins.clone());
        let backend = self.connector.connect(options.clone()).await?;
        check_supported(&options, backend.capabilities())?;
        let events = backend.events().ok_or(Fault::Lost)?;
        let state = State::new(kept, Arc::clone(&self.privacy.vault), self.settings.policy.clone());
        let session = Session::new(backend, events, state, self.settings.deadline);
        // The first tab comes first, because closing its last tab ends some browsers.
        let tab = session.backend.open_tab().await?;
        if !session.backend.capabilities().persons_logins {
            restore(&session, self.saved.state()).await?;
        }
        overrides::apply(self, &*session.backend).await?;
        {
            let mut state = session.state();
            state.history = std::mem::take(&mut self.history);
            state.add_tab(tab.clone(), None);
            state.current = Some(tab.clone());
            state.activated = self.saved.state().origins.is_empty().then_some(tab);
        }
        self.remote.follow(Some(&session));
        self.session = Some(session);
        Ok(())
    }

    fn current_url(&self) -> String {
        self.about_tab(|tab| tab.url.clone()).unwrap_or_default()
    }

    /// The page is not opened again, because loading it may repeat what it did.
    async fn replace_tab(&mut self, tab: &TabId) -> Step<()> {
        let (url, crashed) = (self.current_url(), self.about_tab(|tab| tab.crashed).unwrap_or_default());
        self.note(Note::TabReplaced { crashed, url });
        let session = self.session()?;
        session.state().remove_tab(tab);
        // The new tab comes first, because closing its last tab ends some browsers.
        self.tabs()?.open_blank().await?;
        _ = timeout(INTERRUPT, session.backend.close_tab(tab)).await;
        Ok(())
    }

    /// Frees a page that a script blocks: by stopping the script if the backend can, or else with a new tab.
    #[boxed]
    pub async fn free_page(&mut self) {
        let (Ok(session), Ok(tab)) = (self.session(), self.page()) else { return };
        let stopped = || async {
            session.backend.interrupt(&tab).await.ok()?;
            // The stop may hit this question instead, if the script had just ended.
            let answer = session.backend.call(&tab.frame(), PING, "{}").await;
            Some(answer.is_ok_and(|answer| matches!(decode(&answer), Ok(true))))
        };
        let limit = self.deadline().saturating_duration_since(Instant::now()).clamp(CLEAN_UP, INTERRUPT);
        let can_stop = session.backend.capabilities().interrupt;
        let is_overdue = session.silences.is_overdue(&tab);
        let was_ours = if can_stop { timeout(limit, stopped()).await.ok().flatten() } else { None };
        if was_ours.is_none() && can_stop && !is_overdue {
            // The stop is on its way to a page that is slow to take it.
            self.turn.is_too_slow = true;
            return self.note(Note::ScriptStopped);
        }
        session.silences.forget(&tab);
        if let Some(was_ours) = was_ours {
            self.turn.is_too_slow = was_ours;
            if !was_ours {
                self.note(Note::ScriptStopped);
            }
        } else if timeout(limit, self.replace_tab(&tab)).await.is_err()
            && let Ok(session) = self.session()
        {
            session.state().gone.get_or_insert_with(|| "a script blocked it".into());
        }
    }
}
