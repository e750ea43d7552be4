//! chromiumoxide's command types, sent over our own connection.

use chromiumoxide_types::Command;
use tabhand_rpc::{Call, Connection, Reply};

/// The way to the browser itself, or to one of its targets.
#[derive(Clone)]
pub(crate) struct Link {
    pub connection: Connection,
    /// The CDP session of the target.
    pub target: Option<String>,
}

impl Link {
    pub fn browser(connection: &Connection) -> Self {
        Self { connection: connection.clone(), target: None }
    }

    pub fn to(&self, target: &str) -> Self {
        Self { connection: self.connection.clone(), target: Some(target.to_owned()) }
    }

    /// Sends the command now. The reply need not be awaited.
    pub fn send(&self, command: impl Command) -> Call {
        self.connection.call_in(self.target.as_deref(), &command.identifier(), &command)
    }

    /// Like [`send`](Self::send), for a command that chromiumoxide lacks.
    pub fn call(&self, (method, params): (&str, serde_json::Value)) -> Call {
        self.connection.call_in(self.target.as_deref(), method, params)
    }

    /// Sends the command, and handles its outcome in order with the events.
    pub fn send_then(&self, command: impl Command, then: impl FnOnce(tabhand_rpc::Result<Reply>) + Send + 'static) {
        self.connection.call_then(self.target.as_deref(), &command.identifier(), &command, then);
    }
}
