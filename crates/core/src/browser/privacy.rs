//! Keeps the agent's own code away from secrets, and holds the task's clipboard.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tabhand_backend::TabId;

use super::{Browser, State};
use crate::error::ErrorKind;
use crate::facts::{Note, Step, invalid};
use crate::mock::Mock;
use crate::protocol::{ClipboardItem, Copied, Private};
use crate::secrets::{Filled, Learnt, Masks, PERSONS, Vault, credentials};

const MAX_CLIPBOARD_BYTES: usize = 16 << 20;

pub(crate) struct Privacy {
    pub vault: Arc<Vault>,
    /// Masks what was typed into password fields as plain text, in logs.
    passwords: Masks,
    clipboard: Vec<ClipboardItem>,
    /// Whether a fixed response has been set. Any script or data of a site may have been the agent's own since.
    has_mocked: bool,
    /// Whether a guarded secret has been typed.
    has_typed: bool,
    /// Whether a person has ever had the task.
    pub(super) was_handed_over: bool,
    /// For each tab, the last document in which an expression has run, as the count of its commits.
    scripted: HashMap<TabId, u64>,
    /// The origins whose secrets the agent has been told of.
    introduced: HashSet<String>,
}

/// What an idle task hands to the one that takes its logins. A site may have stored what was typed.
#[derive(Clone)]
pub(super) struct Kept {
    vault: Arc<Vault>,
    has_mocked: bool,
    has_typed: bool,
    was_handed_over: bool,
}

/// The same as `Kept`, for a task that another process takes over.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cautions {
    learnt: Learnt,
    has_mocked: bool,
    has_typed: bool,
    was_handed_over: bool,
}

impl std::fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Kept")
    }
}

impl Privacy {
    pub(super) fn new(vault: Arc<Vault>) -> Self {
        let (passwords, clipboard, scripted, introduced) = Default::default();
        Self {
            vault,
            passwords,
            clipboard,
            has_mocked: false,
            has_typed: false,
            was_handed_over: false,
            scripted,
            introduced,
        }
    }

    /// For a task that starts afresh. What it has masked stays masked.
    pub(super) fn forget(&mut self) {
        let (passwords, was_handed_over) = (std::mem::take(&mut self.passwords), self.was_handed_over);
        *self = Self { passwords, was_handed_over, ..Self::new(self.vault.clone()) };
    }

    pub(super) fn kept(&self) -> Kept {
        let Self { has_mocked, has_typed, was_handed_over, .. } = *self;
        Kept { vault: self.vault.clone(), has_mocked, has_typed, was_handed_over }
    }

    pub fn cautions(&self) -> Cautions {
        let Self { has_mocked, has_typed, was_handed_over, .. } = *self;
        Cautions { learnt: self.vault.learnt(), has_mocked, has_typed, was_handed_over }
    }

    pub fn heed(&mut self, Cautions { learnt, has_mocked, has_typed, was_handed_over }: Cautions) {
        self.vault.relearn(learnt);
        (self.has_mocked, self.has_typed, self.was_handed_over) = (has_mocked, has_typed, was_handed_over);
    }

    pub(super) fn adopt(&mut self, kept: &Kept) {
        self.vault.take_over(&kept.vault);
        (self.has_mocked, self.has_typed, self.was_handed_over) =
            (kept.has_mocked, kept.has_typed, kept.was_handed_over);
    }

    /// Masks secrets, and passwords that were typed as plain text.
    pub fn conceal(&self, text: &str) -> String {
        self.passwords.masked(&self.vault.masked(text))
    }

    /// The same for a file, whichever site the text is from.
    pub fn conceal_for_file(&self, text: &str) -> String {
        self.passwords.masked(&self.vault.concealed(text))
    }

    pub fn remember_password(&mut self, password: &str) {
        if !self.vault.shows_credentials() {
            self.passwords.learn(password, "(password)");
        }
    }

    /// The same for a text that may or may not come from a site that knows a secret.
    pub(super) fn masked(&self, is_near: bool, text: &str) -> String {
        self.passwords.masked(&self.vault.masked_from(is_near, text))
    }

    /// Returns a note if it is refused.
    fn copy(&mut self, Copied { items, around }: Copied) -> Option<Note> {
        let holds_secret = |text: &String| !self.vault.spans(text).is_empty();
        let mut texts = items.iter().filter(|item| !item.is_base64).map(|item| &item.data);
        let is_secret = self.vault.is_near() && (around.as_ref().is_none_or(holds_secret) || texts.any(holds_secret));
        let is_large = items.iter().map(|item| item.data.len()).sum::<usize>() > MAX_CLIPBOARD_BYTES;
        self.clipboard = if is_secret || is_large { Vec::new() } else { items };
        (is_secret || is_large).then_some(Note::NotCopied { is_secret })
    }

    pub fn clipboard(&self) -> &[ClipboardItem] {
        &self.clipboard
    }

    /// The text to type on an origin, with its secrets.
    pub fn fill(&mut self, written: &str, origin: &str) -> Step<Filled> {
        let filled = self.vault.fill(written, origin)?;
        if let Some(name) = &filled.guarded {
            if self.has_mocked {
                let message = format!(
                    "not done: this task has had a fixed response, which could read {{{{{name}}}}}. Use another task, or \
                    have the user set secrets.{name}.expressions = true."
                );
                return Err(invalid(ErrorKind::Forbidden, message));
            }
            self.has_typed = true;
        }
        Ok(filled)
    }

    /// Whether one of these placeholders is a password's: by its name, or since it went into a password field.
    ///
    /// A site keeps what goes into another field, and then shows it to others, searches it and cuts it short.
    pub fn holds_password(&self, placeholders: &[String]) -> bool {
        placeholders.iter().any(|it| credentials::names_password(it) || self.vault.is_password(it))
    }

    /// A fixed script of another host runs in the page that loads it, so no pattern is safe once a secret is typed.
    pub(super) fn admit_mock(&mut self, mock: &Mock) -> Step<()> {
        let is_exposed = self.has_typed || (self.was_handed_over && !self.vault.shows_credentials());
        let what = if is_exposed { "a fixed response" } else { "a fixed response for any host" };
        self.vault.check_code(what, |origin| is_exposed || mock.may_match(origin))?;
        self.has_mocked = true;
        Ok(())
    }

    /// For an expression that is about to run in a document of this origin: a tab, and the count of its commits.
    pub fn admit_expression(&mut self, origin: &str, document: Option<(TabId, u64)>) -> Step<()> {
        self.vault.check_code("an expression", |closed| closed == origin)?;
        self.scripted.extend(document);
        Ok(())
    }

    /// A person must not type into a page that the agent's own code may be listening to.
    pub fn admit_person(&self, state: &State) -> Step<()> {
        let scripted = state.tabs.iter().find(|tab| self.scripted.get(&tab.id) == Some(&tab.commits));
        let why = match scripted {
            _ if self.vault.shows_credentials() => return Ok(()),
            _ if self.has_mocked => "this task has had a fixed response. Use another task".into(),
            Some(tab) => format!("an expression has run in the page of tab {}. Reload or close it first", tab.number),
            None => return Ok(()),
        };
        Err(invalid(ErrorKind::Forbidden, format!("not done: the agent's code could read what a person types: {why}.")))
    }
}

/// Masks secrets from now on only if the current tab can show one.
pub fn focus_masks(browser: &mut Browser) {
    let is_near = browser.state().is_ok_and(|state| {
        state
            .current_tab()
            .is_some_and(|tab| state.exposure.is_near(&tab.id) || browser.privacy.vault.is_known_to(&tab.url))
    });
    let has_untold = browser.history().has_untold();
    if is_near || !has_untold {
        browser.privacy.vault.set_near(is_near);
    }
}

/// Takes in what a walk of one document says in private.
pub fn take_private(browser: &mut Browser, tab: &TabId, origin: &str, private: &mut Private) {
    if browser.privacy.vault.is_known_to(origin) || !private.sealed.is_empty() {
        browser.session.iter().for_each(|session| session.state().exposure.mark_near(tab));
    }
    if browser.state().is_ok_and(|state| state.exposure.is_near(tab)) {
        browser.privacy.vault.set_near(true);
    }
    for sealed in private.sealed.drain(..) {
        browser.privacy.vault.hide(&sealed.text, if sealed.mask.is_empty() { PERSONS } else { &sealed.mask });
    }
    if let Some(note) = private.copied.take().and_then(|copied| browser.privacy.copy(copied)) {
        browser.note(note);
    }
}

/// Names the secrets of an origin in the next reply, once.
pub fn introduce_secrets(browser: &mut Browser, origin: &str, has_field: impl FnOnce() -> bool) {
    let names = browser.privacy.vault.placeholders_for(origin);
    if !names.is_empty() && !browser.privacy.introduced.contains(origin) && has_field() {
        browser.privacy.introduced.insert(origin.into());
        browser.note(Note::Secrets(names));
    }
}
