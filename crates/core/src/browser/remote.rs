//! A way to see and drive a task's tab from outside its calls, for a person who watches or takes over.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tabhand_backend::{BrowserBackend, Dialog, FramePoint, Input, Key, TabId};
use tokio::time::timeout;

use super::Browser;
use super::session::{Session, Shared};
use crate::secrets::Vault;

/// What replies show in place of a person's text.
const MASK: &str = "(typed by the person)";
/// A page that a dialog or a script blocks gives no picture and takes no input.
const PATIENCE: Duration = Duration::from_secs(3);

/// Follows a task from session to session. Clones share it.
#[derive(Clone)]
pub struct Remote(Arc<Inner>);

struct Inner {
    vault: Arc<Vault>,
    link: Mutex<Link>,
}

#[derive(Default)]
struct Link {
    session: Option<(Arc<dyn BrowserBackend>, Arc<Shared>)>,
    is_handed_over: bool,
    /// The tab and the count of its documents when a person last gave the task back.
    given_back: Option<(TabId, u64)>,
    /// The tab that was last shown for the person.
    front: Option<TabId>,
    /// What the person has typed since they last moved the focus.
    typed: String,
}

/// The current tab, as a person needs to know it.
#[derive(Debug, Clone, PartialEq)]
pub struct Glance {
    /// Its address, masked.
    pub url: String,
    /// What blocks it.
    pub dialog: Option<Dialog>,
}

impl Remote {
    pub(super) fn new(vault: Arc<Vault>) -> Self {
        Self(Arc::new(Inner { vault, link: Mutex::default() }))
    }

    fn link(&self) -> MutexGuard<'_, Link> {
        self.0.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn follow(&self, session: Option<&Session>) {
        self.link().session = session.map(Session::parts);
    }

    /// Whether a person has the task.
    pub fn is_handed_over(&self) -> bool {
        self.link().is_handed_over
    }

    /// Whether the screen may show what a person typed: they have the task, or its page is as they left it.
    pub fn has_had_person(&self) -> bool {
        let link = self.link();
        let document =
            |(_, shared): &(_, Arc<Shared>)| shared.state().current_tab().map(|tab| (tab.id.clone(), tab.commits));
        link.is_handed_over
            || (link.given_back.is_some() && link.session.as_ref().and_then(document) == link.given_back)
    }

    /// `None` if there is no tab, or it holds something that the URL policy forbids.
    fn tab(&self) -> Option<(Arc<dyn BrowserBackend>, TabId, Glance)> {
        let (backend, shared) = self.link().session.clone()?;
        let state = shared.state();
        let tab = state.current_tab().filter(|tab| tab.forbidden.is_empty() && state.gone.is_none())?;
        let mut dialog = tab.dialog.clone();
        dialog.iter_mut().for_each(|dialog| self.0.vault.mask(&mut dialog.message));
        Some((backend, tab.id.clone(), Glance { url: self.0.vault.masked(&tab.url), dialog }))
    }

    /// `None` while there is nothing to show.
    pub fn glance(&self) -> Option<Glance> {
        self.tab().map(|(.., glance)| glance)
    }

    /// A PNG of the screen.
    pub async fn picture(&self) -> Option<Vec<u8>> {
        let (backend, tab, _) = self.tab().filter(|(.., glance)| glance.dialog.is_none())?;
        let picture = async {
            // A pop-up that the person opens becomes the current tab, with no call to show it.
            if self.is_handed_over() && self.link().front.replace(tab.clone()).is_some_and(|front| front != tab) {
                backend.activate_tab(&tab).await?;
            }
            backend.screenshot(&tab, None).await
        };
        timeout(PATIENCE, picture).await.ok()?.ok()
    }

    /// A move to a point of the screen.
    pub fn move_to(&self, x: f64, y: f64) -> Option<Input> {
        self.tab().map(|(_, tab, _)| Input::Move(vec![FramePoint { frame: tab.frame(), x, y }]))
    }

    /// Sends a person's input, while they have the task. Returns whether it arrived.
    pub async fn input(&self, events: &[Input]) -> bool {
        let Some((backend, tab, _)) = self.tab().filter(|_| self.is_handed_over()) else { return false };
        let (mut sent, can_insert) = (Vec::new(), backend.capabilities().insert_text);
        for event in events {
            self.note_typing(event);
            match event {
                // Keys are what one-time code boxes and masked fields listen for.
                Input::Text(text) if !can_insert || text.chars().count() == 1 => {
                    let keys = text.chars().filter(|c| !c.is_control()).map(Key::Char);
                    sent.extend(keys.flat_map(|key| [Input::KeyDown(key), Input::KeyUp(key)]));
                }
                other => sent.push(other.clone()),
            }
        }
        matches!(timeout(PATIENCE, backend.input(&tab, &tab.frame(), &sent)).await, Ok(Ok(())))
    }

    /// Answers the open dialog for the person.
    pub async fn answer(&self, accept: bool, text: &str) {
        let Some((backend, shared)) = self.link().session.clone() else { return };
        let Some(tab) = shared.state().current.clone().filter(|_| self.is_handed_over()) else { return };
        self.0.vault.hide(text, MASK);
        shared.state().tab_mut(&tab).into_iter().for_each(|tab| tab.dialog = None);
        _ = timeout(PATIENCE, backend.answer_dialog(&tab, accept, Some(text))).await;
    }

    fn note_typing(&self, event: &Input) {
        let mut link = self.link();
        match event {
            Input::Text(text) => link.typed.push_str(text),
            Input::KeyDown(Key::Named("Backspace")) => _ = link.typed.pop(),
            Input::Press(..) | Input::KeyDown(Key::Named("Enter" | "Tab")) => self.hide_typed(&mut link),
            _ => {}
        }
    }

    fn hide_typed(&self, link: &mut Link) {
        self.0.vault.hide(std::mem::take(&mut link.typed).trim(), MASK);
    }
}

impl Browser {
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// While a person has the task, new tabs become current, and neither the console nor requests are logged.
    pub fn set_handed_over(&mut self, is_handed_over: bool) {
        let mut link = self.remote.link();
        self.remote.hide_typed(&mut link);
        (link.is_handed_over, link.front) = (is_handed_over, self.activated.take());
        link.given_back = self.about_tab(|tab| (tab.id.clone(), tab.commits));
        self.was_handed_over = true;
        if let Some(session) = &self.session {
            session.state().is_handed_over = is_handed_over;
        }
    }
}

/// A watcher's copy must not keep the browser open.
impl Drop for Browser {
    fn drop(&mut self) {
        self.remote.follow(None);
    }
}
