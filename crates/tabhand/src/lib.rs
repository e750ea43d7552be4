//! Eyes and hands in a real browser for LLM agents.
//!
//! A [`Browser`] is made from a [`Config`]. It gives [`Task`]s, to drive pages from Rust, and a [`Registry`] of tools,
//! to let a model drive them.
//!
//! ```
//! #[tokio::main]
//! async fn main() -> tabhand::Result<()> {
//!     let browser = tabhand::Browser::new(&tabhand::Config::load()?)?;
//!     let mut task = browser.task().await?;
//!     let page = task.navigate("data:text/html,<button onclick='this.append(`d`)'>Save</button>").await?;
//!     let change = task.click(&page.refs[0].reference, &Default::default()).await?;
//!     assert!(change.text.contains(r#"button "Saved""#));
//!     browser.shutdown().await;
//!     Ok(())
//! }
//! ```
//!
//! # Features
//!
//! All are on by default. `cdp`, `webdriver` and `cloud` are the backends, `mcp` is the MCP server, `check` is flows
//! and baselines, `script` is the tool `browser_script`, `job` is `browser_job`, `pdf` reads the text of PDFs, `spreadsheets` reads
//! workbooks, `journal` keeps every call, `handover` lets a person take over, `redis` keeps a server's tasks
//! in Redis, and `cli` is the `tabhand` command.

mod browser;
mod config;
mod connector;
#[cfg(feature = "mcp")]
pub mod mcp;

pub use browser::{Browser, BrowserBuilder};
#[doc(hidden)]
pub use config::Trust;
pub use config::{Config, ConfigEntry};
pub use tabhand_backend as backend;
pub use tabhand_backend::Button;
#[cfg(feature = "check")]
pub use tabhand_check as check;
pub use tabhand_core::isolate_pdfs;
pub use tabhand_core::{
    Answer, Approval, Approver, Area, ClickOptions, ConsoleEntry, Direction, DragOptions, EmulateOptions, Error,
    ErrorKind, Evaluated, Field, Format, HeldWrite, Image, Missing, Mock, Mouse, NetworkEntry, OriginStorage, Outcome,
    Question, ReadOptions, Reply, Result, Screenshot, Secret, Settings, Shown, Side, SnapshotOptions, StorageItem,
    StorageState, TabAction, Table, TableFormat, TableOptions, Task, Then, TypeOptions, UrlPolicy, WaitOptions, Writes,
};
pub use tabhand_tools as tools;
#[cfg(feature = "script")]
pub use tabhand_tools::isolate_scripts;
pub use tabhand_tools::{Command, Dialect, Output, Registry, TaskOptions, TaskSecret, Toolset};
