//! Opens a session for each task, and ends them all.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::join_all;
use tabhand_backend::{BrowserBackend, Connector, Result, SessionOptions, async_trait};

use crate::browser::{Browser, Engine};
use crate::server::Server;
use crate::{WebDriverOptions, classic, lock, session};

/// Opens one WebDriver session for each task, on a driver that it starts or on a running server.
pub struct WebDriverConnector {
    options: WebDriverOptions,
    sessions: Mutex<Vec<Weak<dyn BrowserBackend>>>,
}

impl WebDriverConnector {
    /// Starts nothing until the first session is asked for.
    pub fn new(options: WebDriverOptions) -> Self {
        Self { options, sessions: Mutex::default() }
    }

    async fn open(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        if Browser::named(&self.options)?.engine == Engine::WebKit {
            classic::Session::check(&self.options, &options, Engine::WebKit)?;
        }
        let (sender, events) = tokio::sync::mpsc::unbounded_channel();
        let server = Arc::new(Server::open(&self.options, &options, sender.downgrade()).await?);
        let started = async {
            let session: Arc<dyn BrowserBackend> = if server.bidi_url().is_some() {
                Arc::new(session::Session::start(server.clone(), &self.options, options, sender, events).await?)
            } else {
                classic::Session::check(&self.options, &options, server.engine)?;
                Arc::new(classic::Session::start(server.clone(), options, sender, events).await?)
            };
            Ok(session)
        };
        let session = started.await;
        if session.is_err() {
            server.quit().await;
        }
        session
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
        let session = self.open(options).await?;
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
