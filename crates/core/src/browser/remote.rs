//! A way to see and drive a task's tab from outside its calls, for a person who watches or takes over.

mod steering;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use tabhand_backend::{BrowserBackend, Dialog, FrameId, FramePoint, Input, Key, TabId};
use tokio::time::timeout;

use super::Browser;
use super::session::{Session, Shared, decode};
use crate::guard::Guard;
use crate::protocol::{Circumstances, PersonTyped, PersonTypes, Request, encode};
use crate::secrets::{PERSONS, Vault};

/// A page that a dialog or a script blocks gives no picture and takes no input.
const PATIENCE: Duration = Duration::from_secs(3);
/// A frame that is slow to answer must not hold up the person's typing.
const FRAME_PATIENCE: Duration = Duration::from_millis(500);

/// Follows a task from session to session. Clones share it.
#[derive(Clone)]
pub struct Remote(Arc<Inner>);

struct Inner {
    vault: Arc<Vault>,
    guard: Guard,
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
    /// The keys that the person has typed since they last moved the focus, for a page that keeps them in no field.
    typed: String,
    /// What their fields hold, as each frame last said. It is masked once they go on, so that no beginning is.
    held: HashMap<FrameId, PersonTyped>,
    /// The tabs that the task had when it was handed over.
    agents_tabs: Vec<TabId>,
    latest: Option<LatestCall>,
}

/// The task's latest call, for a watcher.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct LatestCall {
    /// Its tool.
    pub tool: &'static str,
    /// Whether it succeeded, and the first line of its reply. `None` while it runs.
    pub outcome: Option<(bool, String)>,
}

/// The current tab, as a person needs to know it.
#[derive(Debug, Clone, PartialEq)]
pub struct Glance {
    /// Its address, masked.
    pub url: String,
    /// What blocks it.
    pub dialog: Option<Dialog>,
    /// Whether the person who has the task opened it.
    pub is_persons_tab: bool,
}

impl Remote {
    pub(super) fn new(vault: Arc<Vault>, guard: Guard) -> Self {
        Self(Arc::new(Inner { vault, guard, link: Mutex::default() }))
    }

    /// What holds the task's writes, and takes a person's answers.
    pub fn guard(&self) -> &Guard {
        &self.0.guard
    }

    fn link(&self) -> MutexGuard<'_, Link> {
        self.0.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn follow(&self, session: Option<&Session>) {
        self.link().session = session.map(Session::parts);
    }

    /// Takes note of a call, as it begins and as it ends.
    pub fn note_call(&self, call: LatestCall) {
        self.link().latest = Some(call);
    }

    /// The call that was last noted, masked.
    pub fn latest_call(&self) -> Option<LatestCall> {
        let mut call = self.link().latest.clone()?;
        call.outcome.iter_mut().for_each(|(_, line)| *line = self.0.vault.concealed(line));
        Some(call)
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
        let agents_tabs = self.is_handed_over().then(|| self.link().agents_tabs.clone());
        let state = shared.state();
        let tab = state.current_tab().filter(|tab| tab.forbidden.is_empty() && state.gone.is_none())?;
        let mut dialog = tab.dialog.clone();
        dialog.iter_mut().for_each(|dialog| dialog.message = self.0.vault.concealed(&dialog.message));
        let is_persons_tab = agents_tabs.is_some_and(|tabs| !tabs.contains(&tab.id)) && state.tabs.len() > 1;
        Some((backend, tab.id.clone(), Glance { url: self.0.vault.concealed(&tab.url), dialog, is_persons_tab }))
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
            self.note_typing(event).await;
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
        if let Some(url) = self.glance().filter(|_| !text.is_empty()).and_then(|it| it.dialog?.frame_url) {
            self.0.vault.hide(text, PERSONS);
            self.0.vault.close_for_person(&url);
        }
        shared.state().tab_mut(&tab).into_iter().for_each(|tab| tab.dialog = None);
        _ = timeout(PATIENCE, backend.answer_dialog(&tab, accept, Some(text))).await;
    }

    async fn note_typing(&self, event: &Input) {
        match event {
            Input::Text(text) => {
                self.link().typed.push_str(text);
                self.read_fields(text).await;
            }
            Input::KeyDown(Key::Named("Backspace")) => {
                self.link().typed.pop();
                self.read_fields("").await;
            }
            Input::Press(..) | Input::KeyDown(Key::Named("Enter" | "Tab")) => self.hide_typed().await,
            Input::KeyDown(_) => self.read_fields("").await,
            _ => {}
        }
    }

    /// Seals the field that is about to get a text, and learns what the person's fields hold with it.
    async fn read_fields(&self, text: &str) {
        let session = self.link().session.clone();
        let Some(((backend, tab, glance), (_, shared))) = self.tab().zip(session) else { return };
        if !text.is_empty() {
            self.0.vault.close_for_person(&glance.url);
        }
        let frames = {
            let exposure = &mut shared.state().exposure;
            exposure.mark_near(&tab);
            exposure.frames(&tab)
        };
        let circumstances = Circumstances { was_handed_over: true, ..Circumstances::default() };
        let request = encode(&PersonTypes { text: text.into() }, None, circumstances);
        let asked = frames.iter().map(|frame| {
            let patience = if *frame == tab.frame() { PATIENCE } else { FRAME_PATIENCE };
            timeout(patience, backend.call(frame, PersonTypes::METHOD, &request))
        });
        for (answer, frame) in join_all(asked).await.into_iter().zip(frames) {
            let Some(now) = answer.ok().and_then(|answer| decode::<PersonTyped>(&answer.ok()?).ok()) else { continue };
            if !now.texts.is_empty() {
                self.0.vault.close_for_person(&now.origin);
            }
            let document = now.document.clone();
            let left = self.link().held.insert(frame, now).filter(|earlier| earlier.document != document);
            left.into_iter().for_each(|left| self.hide_held(left));
        }
    }

    fn hide_held(&self, held: PersonTyped) {
        held.texts.iter().filter(|it| it.mask.is_empty()).for_each(|it| self.0.vault.hide(&it.text, PERSONS));
    }

    /// Masks all that the person has typed so far.
    async fn hide_typed(&self) {
        if self.glance().is_some_and(|glance| glance.dialog.is_none()) {
            self.read_fields("").await;
        }
        self.hide_known();
    }

    fn hide_known(&self) {
        let mut link = self.link();
        self.0.vault.hide(&std::mem::take(&mut link.typed), PERSONS);
        link.held.drain().for_each(|(_, held)| self.hide_held(held));
    }
}

impl Browser {
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// While a person has the task, new tabs become current, and neither the console nor requests are logged.
    pub fn set_handed_over(&mut self, is_handed_over: bool) {
        self.remote.hide_known();
        let mut link = self.remote.link();
        (link.is_handed_over, link.front) =
            (is_handed_over, self.session.as_ref().and_then(|it| it.state().activated.take()));
        link.given_back = self.about_tab(|tab| (tab.id.clone(), tab.commits));
        self.privacy.was_handed_over = true;
        if let Some(session) = &self.session {
            link.agents_tabs = session.state().tabs.iter().map(|tab| tab.id.clone()).collect();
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
