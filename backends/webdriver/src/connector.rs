//! Opens a session for each task, and ends them all.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::join_all;
use tabhand_backend::{BrowserBackend, Connector, Error, Event, Result, SessionOptions, async_trait};
use tabhand_rpc::Transport;
use tokio::sync::mpsc::UnboundedSender;

use crate::browser::{Browser, Engine};
use crate::server::Server;
use crate::{WebDriverOptions, classic, lock, session};

/// Opens one WebDriver session for each task, on a driver that it starts or on a running server.
pub struct WebDriverConnector {
    options: WebDriverOptions,
    sessions: Mutex<Vec<Weak<dyn BrowserBackend>>>,
    servers: Mutex<Vec<Weak<Server>>>,
}

impl WebDriverConnector {
    /// Starts nothing until the first session is asked for.
    pub fn new(options: WebDriverOptions) -> Self {
        Self { options, sessions: Mutex::default(), servers: Mutex::default() }
    }

    async fn open(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        if Browser::named(&self.options)?.engine == Engine::WebKit {
            classic::Session::check(&self.options, &options, Engine::WebKit)?;
        }
        let (sender, events) = tokio::sync::mpsc::unbounded_channel();
        let mut server = Arc::new(Server::open(&self.options, &options, sender.downgrade()).await?);
        let mut socket = None;
        if let Some(url) = server.bidi_url() {
            match Transport::websocket(url, &server.headers).await {
                Ok(opened) => socket = Some(opened),
                Err(error) => server = Arc::new(self.reopen_as_classic(&server, &error, &options, &sender).await?),
            }
        }
        lock(&self.servers).retain(|server| server.strong_count() > 0);
        lock(&self.servers).push(Arc::downgrade(&server));
        let started = async {
            let session: Arc<dyn BrowserBackend> = if let Some(socket) = socket {
                Arc::new(session::Session::start(server.clone(), socket, &self.options, options, sender, events).await?)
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

    /// Device farms have granted a BiDi address that only their own machine can reach.
    async fn reopen_as_classic(
        &self,
        granted: &Server,
        error: &tabhand_rpc::Error,
        session: &SessionOptions,
        events: &UnboundedSender<Event>,
    ) -> Result<Server> {
        granted.quit().await;
        let why = format!(
            "the session's BiDi socket cannot be opened: {error}. The server must announce an address that this \
             machine can reach (on a Grid node, --grid-url)"
        );
        if let Err(lack) = classic::Session::check(&self.options, session, granted.engine) {
            return Err(Error::Start(format!("{why}. Without BiDi: {lack}")));
        }
        tracing::warn!(
            "{why}. Going on without BiDi; set webSocketUrl = false in webdriver.capabilities to skip the try."
        );
        let mut options = self.options.clone();
        options.capabilities.insert("webSocketUrl".into(), false.into());
        Server::open(&options, session, events.downgrade()).await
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

    fn process_ids(&self) -> Vec<u32> {
        lock(&self.servers).iter().filter_map(|server| server.upgrade()?.process_id()).collect()
    }
}
