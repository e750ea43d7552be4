//! Keeps the agent's own code away from secrets, and holds the task's clipboard.

use std::collections::HashSet;
use std::sync::Arc;

use tabhand_backend::TabId;

use super::Browser;
use crate::error::ErrorKind;
use crate::facts::{Note, Step, invalid};
use crate::mock::Mock;
use crate::protocol::{ClipboardItem, Copied, Private};
use crate::secrets::{Filled, Masks, PERSONS, Vault, credentials};

const MAX_CLIPBOARD_BYTES: usize = 16 << 20;
/// A longer item of storage is an app's data, and no token.
const MAX_ITEM_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(super) struct Privacy {
    /// Masks what was typed into password fields as plain text, in logs.
    pub passwords: Masks,
    pub clipboard: Vec<ClipboardItem>,
    /// Whether a fixed response has been set. Any script or data of a site may have been the agent's own since.
    has_mocked: bool,
    /// The name of a guarded secret that has been typed.
    typed: Option<String>,
    /// The documents in which an expression has run, as their tabs and the counts of their commits.
    scripted: HashSet<(TabId, u64)>,
    /// The origins whose secrets the agent has been told of.
    introduced: HashSet<String>,
}

/// What an idle task hands to the one that takes its logins. A site may have stored what was typed.
#[derive(Clone)]
pub(super) struct Kept {
    vault: Arc<Vault>,
    has_mocked: bool,
    typed: Option<String>,
    was_handed_over: bool,
}

impl std::fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Kept")
    }
}

impl Browser {
    pub(super) fn kept(&self) -> Kept {
        let (has_mocked, typed) = (self.privacy.has_mocked, self.privacy.typed.clone());
        Kept { vault: self.vault.clone(), has_mocked, typed, was_handed_over: self.was_handed_over }
    }

    pub(super) fn adopt_kept(&mut self, kept: &Kept) {
        self.vault.take_over(&kept.vault);
        (self.privacy.has_mocked, self.privacy.typed) = (kept.has_mocked, kept.typed.clone());
        self.was_handed_over = kept.was_handed_over;
    }

    /// Masks secrets from now on only if the current tab can show one.
    pub fn focus_masks(&mut self) {
        let is_near = self.state().is_ok_and(|state| {
            state.current_tab().is_some_and(|tab| state.exposure.is_near(&tab.id) || self.vault.is_known_to(&tab.url))
        });
        let has_untold = self.holds_news() || self.with_history(|history| !history.news.is_empty());
        if is_near || !has_untold {
            self.vault.set_near(is_near);
        }
    }

    /// Takes in what a walk of one document says in private.
    pub fn take_private(&mut self, tab: &TabId, origin: &str, private: &mut Private) {
        if self.vault.is_known_to(origin) || !private.sealed.is_empty() {
            self.session.iter().for_each(|session| session.state().exposure.mark_near(tab));
        }
        if self.state().is_ok_and(|state| state.exposure.is_near(tab)) {
            self.vault.set_near(true);
        }
        for sealed in private.sealed.drain(..) {
            self.vault.hide(&sealed.text, if sealed.mask.is_empty() { PERSONS } else { &sealed.mask });
        }
        private.copied.take().into_iter().for_each(|copied| self.copy(copied));
    }

    fn copy(&mut self, Copied { items, around }: Copied) {
        let holds_secret = |text: &String| !self.vault.spans(text).is_empty();
        let mut texts = items.iter().filter(|item| !item.is_base64).map(|item| &item.data);
        let is_secret = self.vault.is_near() && (around.as_ref().is_none_or(holds_secret) || texts.any(holds_secret));
        let is_large = items.iter().map(|item| item.data.len()).sum::<usize>() > MAX_CLIPBOARD_BYTES;
        self.privacy.clipboard = if is_secret || is_large { Vec::new() } else { items };
        if is_secret || is_large {
            self.note(Note::NotCopied { is_secret });
        }
    }

    pub fn clipboard(&self) -> &[ClipboardItem] {
        &self.privacy.clipboard
    }

    /// Names the secrets of an origin in the next reply, once.
    pub fn introduce_secrets(&mut self, origin: &str, has_field: impl FnOnce() -> bool) {
        let names = self.vault.placeholders_for(origin);
        if !names.is_empty() && !self.privacy.introduced.contains(origin) && has_field() {
            self.privacy.introduced.insert(origin.into());
            self.note(Note::Secrets(names));
        }
    }

    /// The text to type on an origin, with its secrets.
    pub fn fill(&mut self, written: &str, origin: &str) -> Step<Filled> {
        let filled = self.vault.fill(written, origin)?;
        if let Some(name) = &filled.guarded {
            if self.privacy.has_mocked {
                let message = format!(
                    "not done: this task has had a fixed response, which could read {{{{{name}}}}}. Use another task, or \
                    have the user set secrets.{name}.expressions = true."
                );
                return Err(invalid(ErrorKind::Forbidden, message));
            }
            self.privacy.typed = Some(name.clone());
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
    pub fn admit_mock(&mut self, mock: &Mock) -> Step<()> {
        let is_exposed = self.privacy.typed.is_some() || (self.was_handed_over && !self.vault.shows_credentials());
        let what = if is_exposed { "a fixed response" } else { "a fixed response for any host" };
        self.vault.check_code(what, |origin| is_exposed || mock.may_match(origin))?;
        self.privacy.has_mocked = true;
        Ok(())
    }

    /// For an expression that is about to run in the current tab, whose document has this origin.
    pub fn admit_expression(&mut self, origin: &str) -> Step<()> {
        self.vault.check_code("an expression", |closed| closed == origin)?;
        let document = self.about_tab(|tab| (tab.id.clone(), tab.commits));
        self.privacy.scripted.retain(|(tab, _)| document.as_ref().is_none_or(|(current, _)| tab != current));
        self.privacy.scripted.extend(document);
        Ok(())
    }

    /// A person must not type into a page that the agent's own code may be listening to.
    pub fn admit_person(&self) -> Step<()> {
        let state = self.state()?;
        let scripted = state.tabs.iter().find(|tab| self.privacy.scripted.contains(&(tab.id.clone(), tab.commits)));
        let why = match scripted {
            _ if self.vault.shows_credentials() => return Ok(()),
            _ if self.privacy.has_mocked => "this task has had a fixed response. Use another task".into(),
            Some(tab) => format!("an expression has run in the page of tab {}. Reload or close it first", tab.number),
            None => return Ok(()),
        };
        Err(invalid(ErrorKind::Forbidden, format!("not done: the agent's code could read what a person types: {why}.")))
    }

    /// For a task that starts afresh.
    pub fn forget_privacy(&mut self) {
        self.privacy = Privacy { passwords: std::mem::take(&mut self.privacy.passwords), ..Privacy::default() };
    }

    /// Learns the tokens among the saved cookies and storage, so that they are masked wherever they recur.
    pub fn learn_saved_tokens(&self) {
        let cookies =
            self.saved.cookies.iter().filter(|it| it.http_only || credentials::is_credential_header(&it.name));
        cookies.for_each(|cookie| self.vault.learn_token(&cookie.value));
        let items = self.saved.origins.iter().flat_map(|origin| &origin.local_storage);
        for item in items.filter(|item| item.value.len() <= MAX_ITEM_BYTES) {
            self.vault.learn_tokens_in(&item.value);
            if credentials::is_credential(&item.name, &item.value) {
                self.vault.learn_token(&item.value);
            }
        }
    }
}
