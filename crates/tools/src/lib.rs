//! The tool registry of tabhand: what an agent loop calls without knowing about browsers.
//!
//! Each tool is defined once, in [`TOOLS`]. Its JSON schema, its MCP listing and its shell command all come from there.

mod arguments;
mod calls;
mod catalog;
#[cfg(feature = "handover")]
mod handover;
mod har;
#[cfg(feature = "journal")]
mod journal;
mod lists;
#[cfg(feature = "metrics")]
mod metrics;
mod network;
mod output;
mod registry;
mod report;
#[cfg(feature = "script")]
mod script;
mod state;
mod tasks;
mod tool;
mod toolset;
mod vision;
mod worker;

pub use arguments::{Arguments, nearest};
pub use catalog::TOOLS;
#[cfg(feature = "handover")]
pub use handover::HandoverOptions;
pub use har::har;
#[cfg(feature = "journal")]
pub use journal::{JournalOptions, Pictures};
pub use output::Output;
pub use registry::{Registry, RegistryOptions};
#[doc(hidden)]
pub use state::write_private;
pub use state::{read_storage_state, write_storage_state};
#[cfg(feature = "script")]
pub use tabhand_script::isolate_scripts;
pub use tasks::TaskGuard;
pub use tool::{Dialect, Effect, Kind, Parameter, Tool, ToolFuture};
pub use toolset::Toolset;
pub use vision::{Picture, Provider, VisionModel, draw_refs};
