//! One JSON command and event connection over a pipe or a WebSocket, for both CDP and WebDriver BiDi.
//!
//! It also holds what else the backends share, such as [`Scratch`] folders for profiles and the [`Gate`] for WebSockets.

pub mod chromium;
mod client;
mod common;
mod connection;
mod downloads;
mod error;
mod gate;
mod machine;
mod message;
mod scratch;
mod transport;

pub use client::{Retries, http_client, tls_config, tls_provider};
pub use common::{bounded, is_loopback, loopback_port, root_cause, utf8_locale};
pub use connection::{Call, Connection, Handler};
pub use downloads::{full_disk, move_download, unsaved_download};
pub use error::{Error, Result};
pub use gate::Gate;
pub use machine::{
    SANDBOX_ADVICE, copy_into, find_program, install_advice, machine_flags, processor_share, snap_folder,
};
pub use message::{Event, Reply};
pub use scratch::Scratch;
pub use transport::Transport;
