//! Observes and acts on pages through any tabhand backend.
#![allow(unused)]

mod error;
mod options;
mod policy;
mod reply;
mod secrets;
mod settings;
mod storage;
mod task;

pub use error::{Error, ErrorKind, Result};
pub use options::{Answer, Area, ClickOptions, Direction, Field, SnapshotOptions, TabAction, Then, WaitOptions};
pub use policy::UrlPolicy;
pub use reply::{ConsoleEntry, Evaluated, Image, Reply, Screenshot, Shown};
pub use secrets::Secret;
pub use settings::Settings;
pub use storage::{OriginStorage, StorageItem, StorageState};
pub use tabhand_snapshot::Format;
pub use tabhand_snapshot::{estimate_tokens, quote};
pub use task::Task;
