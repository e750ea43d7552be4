//! One paid browser, from its creation to its release.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use tabhand_backend::{Error, Result, TabId, async_trait};
use tabhand_cdp::hosted::{self, Files, Host};
use tabhand_rpc::Transport;
use tokio::sync::{OnceCell, OwnedSemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::retry::{Failure, retrying};
use crate::service::{Created, Service};

pub(crate) struct Lease {
    service: Arc<dyn Service>,
    created: Created,
    files: Option<Box<dyn Files>>,
    /// The tags of failed attempts. Their browsers may show up after we looked, so we look again at the end.
    uncertain: Vec<String>,
    began: Instant,
    ending: AtomicBool,
    released: OnceCell<()>,
    /// The right to use what serves one session at a time.
    turn: Mutex<Option<OwnedSemaphorePermit>>,
}

impl Lease {
    /// Creates a browser. Must run to its end; `unwanted` only keeps it from trying again.
    pub async fn take(
        service: Arc<dyn Service>,
        turn: Option<OwnedSemaphorePermit>,
        unwanted: &CancellationToken,
    ) -> Result<Self> {
        let (mut uncertain, mut attempts) = (Vec::new(), 0);
        let created = loop {
            attempts += 1;
            let tag = uuid::Uuid::new_v4().to_string();
            let failure = match service.create(&tag).await {
                Ok(created) => break created,
                Err(failure) => failure,
            };
            uncertain.extend(failure.uncertain.then_some(tag));
            let wait = failure.wait(attempts);
            let waited = match wait {
                Some(wait) => unwanted.run_until_cancelled(tokio::time::sleep(wait)).await,
                None => None,
            };
            release_uncertain(&*service, &uncertain).await;
            if waited.is_none() {
                return Err(not_started(&*service, "start a browser", &failure));
            }
        };
        let files = service.files(&created.id);
        let (ending, released, turn) = (AtomicBool::new(false), OnceCell::new(), Mutex::new(turn));
        Ok(Self { service, created, files, uncertain, began: Instant::now(), ending, released, turn })
    }

    pub async fn dial(&self) -> Result<Transport> {
        let transport = dial(&self.created.connect_url).await;
        transport.map_err(|failure| not_started(&*self.service, "connect to its browser", &failure))
    }

    pub fn is_ending(&self) -> bool {
        self.ending.load(Ordering::Relaxed)
    }

    pub fn is_released(&self) -> bool {
        self.released.initialized()
    }
}

fn not_started(service: &dyn Service, action: &str, failure: &Failure) -> Error {
    let message = service.api().explain(action, failure);
    if failure.status == Some(429) { Error::Full(message) } else { Error::Start(message) }
}

async fn dial(url: &str) -> Result<Transport, Failure> {
    let attempt = || async {
        hosted::dial(url, &[]).await.map_err(|error| match error {
            tabhand_rpc::Error::Refused { status, headers } => Failure::answered(status, *headers, String::new()),
            other => Failure::unanswered(other.to_string(), false),
        })
    };
    retrying(attempt).await
}

async fn release_uncertain(service: &dyn Service, tags: &[String]) {
    for tag in tags {
        let release = async {
            for id in service.find(tag).await? {
                service.release(&id).await?;
            }
            Ok(())
        };
        if let Err(failure) = release.await {
            tracing::warn!("{}", service.api().explain("look for a browser that a failed request left", &failure));
        }
    }
}

#[async_trait]
impl Host for Lease {
    fn files(&self) -> Option<&dyn Files> {
        self.files.as_deref()
    }

    async fn reconnect(&self) -> Option<Transport> {
        if self.is_ending() {
            return None;
        }
        dial(&self.service.reconnect_url(&self.created).await?).await.ok()
    }

    fn advice_on_loss(&self) -> Option<String> {
        let (provider, seconds) = (self.service.api().provider, self.began.elapsed().as_secs());
        let usual =
            self.service.usual_limit().map(|it| format!(" (by default {} s)", it.as_secs())).unwrap_or_default();
        Some(format!(
            "{provider} ended its session after {seconds} s. If that is its time limit{usual}, raise cloud.session_timeout"
        ))
    }

    fn reuses_profile(&self) -> bool {
        self.created.reuses_profile
    }

    async fn live_view_url(&self, tab: Option<&TabId>) -> Result<Option<String>> {
        let url = self.service.live_view_url(&self.created, tab).await;
        url.map_err(|failure| Error::Protocol(self.service.api().explain("give a live view", &failure)))
    }

    async fn release(&self) -> Result<()> {
        self.ending.store(true, Ordering::Relaxed);
        let release = || async {
            let outcome = self.service.release(&self.created.id).await;
            release_uncertain(&*self.service, &self.uncertain).await;
            outcome
        };
        let outcome = self.released.get_or_try_init(release).await.copied();
        self.turn.lock().unwrap_or_else(PoisonError::into_inner).take();
        let action = format!("release session {}", self.created.id);
        outcome.map_err(|failure| Error::Protocol(self.service.api().explain(&action, &failure)))
    }
}
