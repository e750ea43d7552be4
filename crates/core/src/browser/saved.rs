//! The cookies and storage that the last action or reading left. They are what a recovery restores.

use tabhand_backend::Cookie;

use crate::protocol::Stored;
use crate::secrets::{Vault, credentials};
use crate::storage::{OriginStorage, StorageState};

const MAX_LEFT_OUT: usize = 20;
/// A longer item of storage is an app's data, and no token.
const MAX_ITEM_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Saved {
    state: StorageState,
    /// The credentials in it. `None` if it has changed since they were looked for.
    tokens: Option<Vec<String>>,
    /// Counts its changes.
    pub revision: u64,
}

impl Saved {
    pub fn state(&self) -> &StorageState {
        &self.state
    }

    /// Has the vault mask the tokens here wherever they recur. It keeps only the latest, so each call does this again.
    pub fn teach(&mut self, vault: &Vault) {
        self.tokens.get_or_insert_with(|| tokens_in(&self.state)).iter().for_each(|token| vault.learn_token(token));
    }

    pub(super) fn set_cookies(&mut self, cookies: Vec<Cookie>) {
        if cookies != self.state.cookies {
            (self.state.cookies, self.tokens, self.revision) = (cookies, None, self.revision + 1);
        }
    }

    /// Takes back what was said to be left out, if it begins so.
    pub(super) fn retract(&mut self, beginning: &str) {
        self.state.left_out.retain(|note| !note.starts_with(beginning));
    }

    pub(super) fn leave_out(&mut self, what: String) {
        let notes = &mut self.state.left_out;
        if !notes.contains(&what) && notes.len() <= MAX_LEFT_OUT {
            notes.push(if notes.len() < MAX_LEFT_OUT { what } else { "other origins: more of the same".into() });
        }
    }

    pub(super) fn take_in(
        &mut self,
        Stored { origin, local_storage, databases, has_session, left_out }: Stored,
        vault: &Vault,
    ) {
        let mut notes: Vec<_> =
            left_out.iter().take(5).map(|what| format!("{origin}: {}", vault.quoted(what, 160))).collect();
        // It belongs to one tab, and a new tab begins without it.
        notes.extend(has_session.then(|| format!("{origin}: its session storage")));
        notes.into_iter().for_each(|note| self.leave_out(note));
        let known =
            || self.state.origins.iter().find(|known| known.origin == origin).map(|known| known.indexed_db.clone());
        let indexed_db = databases.or_else(known).unwrap_or_default();
        self.remember(OriginStorage { origin, local_storage, indexed_db });
    }

    pub(super) fn remember(&mut self, stored: OriginStorage) {
        (self.tokens, self.revision) = (None, self.revision + 1);
        let origins = &mut self.state.origins;
        origins.retain(|known| known.origin != stored.origin);
        if !stored.local_storage.is_empty() || !stored.indexed_db.is_empty() {
            origins.insert(origins.partition_point(|known| known.origin < stored.origin), stored);
        }
    }
}

fn tokens_in(state: &StorageState) -> Vec<String> {
    let cookies = state.cookies.iter().filter(|it| it.http_only || credentials::is_credential_header(&it.name));
    let mut tokens: Vec<&str> = cookies.map(|cookie| cookie.value.as_str()).collect();
    let items = state.origins.iter().flat_map(|origin| &origin.local_storage);
    for item in items.filter(|item| item.value.len() <= MAX_ITEM_BYTES) {
        tokens.extend(credentials::find_sure(&item.value).into_iter().map(|range| &item.value[range]));
        tokens.extend(credentials::is_credential(&item.name, &item.value).then_some(item.value.as_str()));
    }
    tokens.into_iter().map(String::from).collect()
}
