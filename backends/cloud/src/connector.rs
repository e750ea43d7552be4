//! Leases a browser for each session, and sees to it that each is given back.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use tabhand_backend::{BrowserBackend, Connector, Error, Result, SessionOptions, async_trait};
use tabhand_cdp::CdpOptions;
use tabhand_cdp::hosted::{self, Host};
use tokio::sync::{OwnedSemaphorePermit, RwLock, Semaphore};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::lease::Lease;
use crate::service::Service;
use crate::{CloudOptions, providers};

/// Long enough for a session that was dropped a moment ago to begin its release.
const TURN_TIMEOUT: Duration = Duration::from_secs(3);

/// Gives each session a browser of its own at a cloud provider.
///
/// Await [`shutdown`](Connector::shutdown) before the program ends: a dropped session is released in the background,
/// which takes a running Tokio runtime.
pub struct CloudConnector(Arc<Leases>);

struct Leases {
    options: CloudOptions,
    service: OnceLock<Result<Arc<dyn Service>>>,
    held: Mutex<Held>,
    /// Read while a session is being opened, so that a shutdown can wait for browsers that are on their way.
    opening: Arc<RwLock<()>>,
    turn: Arc<Semaphore>,
}

#[derive(Default)]
struct Held {
    leases: Vec<Arc<Lease>>,
    sessions: Vec<Weak<dyn BrowserBackend>>,
    shutting_down: CancellationToken,
}

impl CloudConnector {
    /// A connector that has not called the provider yet.
    pub fn new(options: CloudOptions) -> Self {
        Self(Arc::new(Leases {
            options,
            service: OnceLock::new(),
            held: Mutex::default(),
            opening: Arc::default(),
            turn: Arc::new(Semaphore::new(1)),
        }))
    }
}

impl Leases {
    fn held(&self) -> MutexGuard<'_, Held> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.leases.retain(|lease| !lease.is_released());
        held.sessions.retain(|session| session.strong_count() > 0);
        held
    }

    async fn take_turn(&self, service: &dyn Service) -> Result<Option<OwnedSemaphorePermit>> {
        let Some(refusal) = service.prepare().await? else { return Ok(None) };
        loop {
            if let Ok(turn) = tokio::time::timeout(TURN_TIMEOUT, self.turn.clone().acquire_owned()).await {
                return Ok(turn.ok());
            }
            if !self.held().leases.iter().any(|lease| lease.is_ending()) {
                return self.turn.clone().try_acquire_owned().map(Some).map_err(|_| Error::Start(refusal.into()));
            }
        }
    }

    async fn open(&self, session: SessionOptions, unwanted: CancellationToken) -> Result<Arc<dyn BrowserBackend>> {
        let options = &self.options;
        let service = self.service.get_or_init(|| providers::service(options)).clone()?;
        if options.keep_alive && session.filter.as_ref().is_some_and(|filter| filter.only.is_none()) {
            return Err(Error::Start(
                "a URL policy cannot hold while a kept-alive browser is disconnected. Turn off keep-alive.".into(),
            ));
        }
        let gave_up = || Error::Start("the connector was shut down".into());
        let turn = unwanted.run_until_cancelled(self.take_turn(&*service)).await.ok_or_else(gave_up)??;
        let lease = Arc::new(Lease::take(service, turn, &unwanted).await?);
        self.held().leases.push(lease.clone());

        let mut identity = CdpOptions::default();
        identity.locale = options.locale.clone();
        identity.timezone = options.timezone.clone();
        identity.user_agent = options.user_agent.clone();
        let connect = async { hosted::connect(lease.dial().await?, lease.clone(), &identity, session).await };
        let outcome = unwanted.run_until_cancelled(connect).await.unwrap_or_else(|| Err(gave_up()));
        match &outcome {
            Ok(backend) => self.held().sessions.push(Arc::downgrade(backend)),
            Err(_) => warn_if_kept(lease.release().await),
        }
        outcome
    }

    async fn release_all(&self) {
        let mut endings = JoinSet::new();
        {
            let held = self.held();
            for session in held.sessions.iter().filter_map(Weak::upgrade) {
                endings.spawn(async move { drop(session.close().await) });
            }
            for lease in held.leases.clone() {
                endings.spawn(async move { warn_if_kept(lease.release().await) });
            }
        }
        endings.join_all().await;
    }
}

fn warn_if_kept(release: Result<()>) {
    if let Err(error) = release {
        tracing::warn!(%error, "a paid browser may still be running");
    }
}

#[async_trait]
impl Connector for CloudConnector {
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        let unwanted = self.0.held().shutting_down.child_token();
        let _caller_is_gone = unwanted.clone().drop_guard();
        let (leases, opening) = (self.0.clone(), self.0.opening.clone().read_owned().await);
        // A task of its own: a create that was dropped halfway would leave a browser whose id nobody knows.
        let task = tokio::spawn(async move {
            let _opening = opening;
            leases.open(options, unwanted).await
        });
        task.await.map_err(|error| Error::Start(error.to_string()))?
    }

    async fn shutdown(&self) {
        std::mem::take(&mut self.0.held().shutting_down).cancel();
        // What is running is released first, since a create that is under way can take a minute to answer.
        self.0.release_all().await;
        let _none_is_opening = self.0.opening.write().await;
        self.0.release_all().await;
    }
}
