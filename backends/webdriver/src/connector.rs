//! Opens a session for each task, and ends them all.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::join_all;
use tabhand_backend::{BrowserBackend, Connector, Result, SessionOptions, async_trait};

use crate::session::Session;
use crate::{WebDriverOptions, lock};

/// Opens one WebDriver session for each task, on a driver that it starts or on a running server.
pub struct WebDriverConnector {
    options: WebDriverOptions,
    sessions: Mutex<Vec<Weak<Session>>>,
}

impl WebDriverConnector {
    /// Starts nothing until the first session is asked for.
    pub fn new(options: WebDriverOptions) -> Self {
        Self { options, sessions: Mutex::default() }
    }
}

impl fmt::Debug for WebDriverConnector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("WebDriverConnector").field("options", &self.options).finish_non_exhaustive()
    }
}

#[async_trait]
impl Connector for WebDriverConnector {
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        let session = Arc::new(Session::start(&self.options, options).await?);
        let mut sessions = lock(&self.sessions);
        sessions.retain(|session| session.strong_count() > 0);
        sessions.push(Arc::downgrade(&session));
        Ok(session)
    }

    async fn shutdown(&self) {
        let sessions: Vec<_> = lock(&self.sessions).drain(..).filter_map(|session| session.upgrade()).collect();
        join_all(sessions.iter().map(|session| session.close())).await;
    }
}
