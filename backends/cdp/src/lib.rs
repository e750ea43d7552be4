//! The Chrome DevTools Protocol backend of tabhand: it launches Chromium, Chrome or Edge, or attaches to one.
//!
//! One connection serves every session. Its reading task keeps `state` current and turns the browser's events into the
//! trait's, while `session` sends the commands.

mod browser;
mod connector;
mod devices;
mod discover;
mod endpoint;
mod host;
pub mod hosted;
mod launch;
mod link;
mod options;
mod process;
mod proxy;
mod session;
mod setup;
mod state;

pub use connector::CdpConnector;
pub use launch::find_browser;
pub use options::CdpOptions;
pub use proxy::Proxy;
