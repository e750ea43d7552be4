//! Which tab is current, and opening, showing and closing tabs.

use tabhand_backend::{Dialog, Navigation, TabId};
use tokio::time::{Instant, timeout};

use super::session::Session;
use super::state::{State, Tab};
use super::{Browser, CLEAN_UP};
use crate::facts::{Fault, Note, Problem, Step};

/// The tabs of a live session.
pub(crate) struct Tabs<'a>(&'a Session);

impl Browser {
    pub fn tabs(&self) -> Step<Tabs<'_>> {
        self.session().map(Tabs)
    }

    pub fn current_tab(&self) -> Step<TabId> {
        self.state()?.current.clone().ok_or(Fault::Moved)
    }

    /// Reads something of the current tab, if there is one.
    pub fn about_tab<T>(&self, read: impl FnOnce(&Tab) -> T) -> Option<T> {
        self.state().ok()?.current_tab().map(read)
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.about_tab(|tab| tab.dialog.clone())?
    }

    /// The current tab, which no dialog blocks.
    pub fn page(&self) -> Step<TabId> {
        match self.state()?.current_tab().ok_or(Fault::Moved)? {
            Tab { dialog: Some(_), .. } => Err(Fault::Dialog),
            tab => Ok(tab.id.clone()),
        }
    }

    /// Waits until the current tab is shown and is not between two documents.
    pub async fn wait_for_commit(&mut self) -> Step<()> {
        if self.state()?.current.is_none() {
            self.tabs()?.open_blank().await?;
        }
        self.tabs()?.activate().await?;
        let tab = self.page()?;
        let loading = |state: &State| state.tab(&tab).and_then(|tab| tab.loading.clone());
        // A form may be held for a person, whose time moves the deadline on.
        loop {
            if self.wait_for(&tab, self.deadline(), |state| loading(state).is_none()).await? {
                return self.leave_forbidden_page(&tab).await;
            }
            self.guard.answered().await;
            if Instant::now() >= self.deadline() {
                break;
            }
        }
        let url = loading(&*self.state()?).unwrap_or_default();
        self.tabs()?.stop_loading(&tab).await;
        Err(Problem::NoResponse { url, was_asked_for: false }.into())
    }

    /// Blanks a tab whose page the URL policy forbids. The navigation that led there counts as refused.
    async fn leave_forbidden_page(&self, tab: &TabId) -> Step<()> {
        let forbidden = |state: &State| state.tab(tab).and_then(|it| it.forbidden.get(&tab.frame()).cloned());
        let Some(url) = forbidden(&*self.state()?) else { return Ok(()) };
        let (session, blank) = (self.session()?, Navigation::Url("about:blank".into()));
        session.watched(tab, &tab.frame(), session.backend.navigate(tab, blank)).await?;
        if !self.wait_for(tab, self.deadline(), |state| forbidden(state).is_none()).await? {
            return Err(Problem::LoadFailed { blocked: Some(url.clone()), url, reason: String::new() }.into());
        }
        let mut state = session.state();
        state.blocked = Some(url.clone());
        state.tab_mut(tab).ok_or(Fault::Moved)?.failure = Some((url, String::new()));
        Ok(())
    }
}

impl Tabs<'_> {
    pub fn numbered(&self, number: u32) -> Step<TabId> {
        let state = self.0.state();
        let tab = state.tabs.iter().find(|tab| tab.number == number).map(|tab| tab.id.clone());
        tab.ok_or_else(|| Problem::NoSuchTab { number, open: state.tabs.iter().map(|tab| tab.number).collect() }.into())
    }

    pub fn switch_to(&self, tab: TabId) {
        self.0.state().current = Some(tab);
    }

    /// Takes in what the top document says of itself, and returns the tab's address and title.
    pub fn learn_place(&self, tab: &TabId, place: Option<(String, String)>) -> Step<(String, String)> {
        let mut state = self.0.state();
        let tab = state.tab_mut(tab).ok_or(Fault::Moved)?;
        if let Some((url, title)) = place {
            // An error page has an address of the browser's own.
            if !url.starts_with("chrome-error:") {
                tab.url = url;
            }
            tab.title = title;
        }
        Ok((tab.url.clone(), tab.title.clone()))
    }

    /// Opens a tab, makes it the current one, and returns its number.
    pub async fn open_blank(&self) -> Step<u32> {
        let session = self.0;
        let tab = session.backend.open_tab().await.map_err(|error| session.noted(&TabId(String::new()), error))?;
        let mut state = session.state();
        let opener = state.current.replace(tab.clone());
        Ok(state.add_tab(tab, opener))
    }

    /// Closes a tab without asking its page, and returns its number.
    pub async fn close(&self, tab: &TabId) -> Step<u32> {
        let session = self.0;
        let number = session.state().remove_tab(tab).unwrap_or_default();
        // The new tab comes first, because closing its last tab ends some browsers.
        if session.state().current.is_none() {
            self.open_blank().await?;
        }
        session.backend.close_tab(tab).await?;
        Ok(number)
    }

    /// Closes a tab that was opened only to start a download. The agent need not hear of it.
    pub async fn discard_pop_up(&self, tab: &TabId) -> Step<()> {
        let number = self.close(tab).await?;
        self.0.state().history.news.retract(&Note::TabOpened { number, is_current: true });
        Ok(())
    }

    /// Tells the browser to show the current tab, if it does not already.
    pub async fn activate(&self) -> Step<()> {
        let session = self.0;
        let tab = session.state().current.clone().ok_or(Fault::Moved)?;
        if session.state().activated.as_ref() != Some(&tab) {
            match session.interruptible(&tab, session.backend.activate_tab(&tab)).await {
                Err(Fault::Dialog) => return Ok(()),
                outcome => outcome?,
            }
            session.state().activated = Some(tab);
        }
        Ok(())
    }

    /// Stops a navigation whose server has not answered.
    pub async fn stop_loading(&self, tab: &TabId) {
        _ = timeout(CLEAN_UP, self.0.backend.stop_loading(tab)).await;
        self.forget_navigation(tab);
    }

    /// For a navigation whose end no event tells.
    pub fn forget_navigation(&self, tab: &TabId) {
        self.0.state().tab_mut(tab).into_iter().for_each(|tab| tab.loading = None);
    }
}
