//! Observes and acts on pages through any tabhand backend.
//!
//! A [`Task`] is one agent's browser: its cookies, storage, tabs and refs. Every call on it ends within a deadline, is
//! safe to cancel by dropping its future, and leaves the task usable whether it worked or not.

#[macro_use]
mod task;

mod action;
mod address;
mod aim;
mod downloads;
mod drag;
mod durable;
mod error;
mod evaluate;
mod fault;
mod file;
mod form;
mod inbox;
#[doc(hidden)]
pub mod inspect;
mod keys;
mod locate;
mod logins;
mod navigate;
mod observe;
mod options;
mod pointer;
mod policy;
mod record;
mod recovery;
mod refs;
mod refusal;
mod reply;
mod report;
mod screenshot;
mod script;
mod scroll;
mod secrets;
mod select;
mod session;
mod settings;
mod settle;
mod storage;
mod tabs;
mod transcript;
mod typing;
mod upload;
mod view;
mod wait;

pub use error::{Error, ErrorKind, Result};
pub use options::{Answer, Area, ClickOptions, Direction, Field, SnapshotOptions, TabAction, Then, WaitOptions};
pub use policy::UrlPolicy;
pub use reply::{ConsoleEntry, Evaluated, Image, Reply, Screenshot, Shown};
#[doc(hidden)]
pub use script::PAGE as PAGE_SCRIPT;
pub use secrets::Secret;
pub use settings::Settings;
pub use storage::{OriginStorage, StorageItem, StorageState};
pub use tabhand_snapshot::{Format, estimate_tokens, quote};
pub use task::Task;

/// Gives one text to the parsers of refs, locators, keys, cursors, URLs, policy patterns and placeholders.
#[cfg(fuzzing)]
pub fn parse_as_everything(text: &str) {
    _ = (
        refs::Written::parse(text),
        text.parse::<tabhand_snapshot::Locator>(),
        keys::parse_chord(text),
        view::Cursor::parse(text),
    );
    let url = address::complete_url(text).unwrap_or_else(|_| "https://shop.test/a".into());
    _ = UrlPolicy::new(&[text], &[text]).unwrap_or_default().check(&url);
    let vault = secrets::Vault::new(&Secret::new("a", text, &["https://shop.test"]).into_iter().collect::<Vec<_>>());
    _ = (vault.fill(text, &url), vault.masked(text));
}
