//! The tool registry of tabhand: what an agent loop calls without knowing about browsers.
//!
//! Each tool is defined once, in `catalog.rs`. Its JSON schema, its MCP listing and its shell command all come from there.

mod arguments;
mod calls;
mod catalog;
mod command;
mod commands;
#[cfg(feature = "handover")]
mod desk;
mod dispatcher;
#[doc(hidden)]
pub mod flow;
#[cfg(feature = "handover")]
mod handover;
mod hands;
mod har;
#[cfg(feature = "job")]
mod job;
#[cfg(feature = "job")]
mod job_state;
#[cfg(feature = "journal")]
mod journal;
mod lists;
mod look;
mod memory;
#[cfg(feature = "metrics")]
mod metrics;
mod network;
mod options;
mod output;
mod own;
mod parameter;
mod registry;
mod report;
#[cfg(feature = "script")]
mod script;
mod sites;
#[doc(hidden)]
pub mod source;
mod state;
mod tasks;
mod text;
mod tool;
mod toolset;
mod vendors;
mod vision;
mod worker;

pub use arguments::Arguments;
#[doc(hidden)]
pub use catalog::TOOLS;
pub use command::Command;
#[cfg(feature = "handover")]
pub use desk::HandoverOptions;
pub use dispatcher::Dispatcher;
#[doc(hidden)]
pub use dispatcher::Driver;
pub use har::har;
#[cfg(feature = "job")]
pub use job_state::JobOptions;
#[cfg(feature = "journal")]
pub use journal::{JournalOptions, Pictures};
#[cfg(feature = "metrics")]
#[doc(hidden)]
pub use metrics::Metrics;
pub use options::RegistryOptions;
pub use output::{Output, Picture};
#[doc(hidden)]
pub use own::{Tailor, Tailored};
pub use own::{TaskOptions, TaskSecret};
pub use parameter::{Kind, Parameter};
pub use registry::Registry;
#[doc(hidden)]
pub use state::write_private;
pub use state::{read_storage_state, write_storage_state};
#[cfg(feature = "script")]
pub use tabhand_script::isolate_scripts;
#[doc(hidden)]
pub use tasks::TaskGuard;
#[doc(hidden)]
pub use text::{nearest, parse_span, same_name};
pub use tool::{Dialect, Effect, Tool, ToolFuture};
pub use toolset::Toolset;
#[doc(hidden)]
pub use vendors::Member;
pub use vision::{Provider, VisionModel};
