//! Observes and acts on pages through any tabhand backend.
//!
//! A [`Task`] is one agent's browser: its cookies, storage, tabs and refs. Every call on it ends within a deadline, is
//! safe to cancel by dropping its future, and leaves the task usable whether it worked or not.

// The rooms. Each uses only those below it.
mod task;

mod record;
mod reply;

mod act;

mod observe;

mod browser;

mod facts;

mod protocol;

// Plain values and pure functions.
mod address;
mod emulate;
mod error;
mod file;
mod guard;
mod keys;
mod mock;
mod options;
mod output;
mod policy;
mod script;
mod secrets;
mod settings;
mod storage;
mod uploads;

/// Boxes the future of a room's entry point. A plain `async fn` is compiled again in every crate that awaits it.
pub(crate) use async_recursion::async_recursion as boxed;
#[doc(hidden)]
pub use browser::Overrides;
pub use emulate::EmulateOptions;
pub use error::{Error, ErrorKind, Outcome, Result};
pub use guard::{Approval, Approver, Guard, HeldWrite, Question, Watched};
pub use mock::Mock;
pub use options::{
    Answer, Area, ClickOptions, Direction, DragOptions, Field, Mouse, ReadOptions, Side, SnapshotOptions, TabAction,
    TableOptions, Then, TypeOptions, WaitOptions,
};
pub use output::{ConsoleEntry, Evaluated, Image, NetworkEntry, PageTool, Reply, Screenshot, Shown};
pub use policy::{PrivateMark, UrlPolicy, Writes};
#[doc(hidden)]
pub use script::PAGE as PAGE_SCRIPT;
pub use secrets::Secret;
pub use settings::Settings;
pub use storage::{OriginStorage, StorageItem, StorageState};
#[doc(hidden)]
pub use tabhand_snapshot::fitting_prefix;
pub use tabhand_snapshot::{Format, Missing, Table, TableFormat, estimate_tokens, quote};
pub use task::Task;
#[doc(hidden)]
pub use task::{batch, handover, inspect, jobs, keeping};
#[doc(hidden)]
pub use uploads::UploadGuard;

/// Gives one text to the parsers of refs, locators, keys, cursors, URLs, policy patterns and placeholders.
#[cfg(fuzzing)]
pub fn parse_as_everything(text: &str) {
    _ = (
        observe::Written::parse(text),
        text.parse::<tabhand_snapshot::Locator>(),
        keys::parse_chord(text),
        observe::Cursor::parse(text),
    );
    let url = address::complete_url(text).unwrap_or_else(|_| "https://shop.test/a".into());
    _ = UrlPolicy::new(&[text], &[text]).unwrap_or_default().check(&url);
    let vault = secrets::Vault::new(&Vec::from_iter(Secret::new("a", text, &["https://shop.test"])), false);
    _ = (vault.fill(text, &url), vault.concealed(text));
}

/// Has each PDF and each workbook read by a short-lived copy of this program, with a limit on its memory. Call it first
/// in `main`: in that copy, it does not return.
///
/// Without it, they are read on a thread, where a file that unpacks to gigabytes takes that much memory.
pub fn isolate_pdfs() {
    #[cfg(feature = "pdf")]
    tabhand_pdf::isolate_pdfs();
    #[cfg(feature = "spreadsheets")]
    tabhand_documents::isolate_workbooks();
}
