//! One paid browser, from its creation to its release.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use tabhand_backend::{Error, Result, async_trait};
use tabhand_cdp::hosted::{self, Files, Host};
use tabhand_rpc::Transport;
use tokio::sync::{OnceCell, OwnedSemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::Provider;
use crate::browserbase::{self, Storage};
use crate::retry::{Failure, retrying};
use crate::service::{Created, Service};

pub(crate) struct Lease {
    service: Arc<Service>,
    created: Created,
    storage: Option<Storage>,
    keep_alive: bool,
    /// The tags of failed attempts. Their browsers may show up after we looked, so we look again at the end.
    doubtful: Vec<String>,
    ending: AtomicBool,
    released: OnceCell<()>,
    /// The right to use the persistent context.
    turn: Mutex<Option<OwnedSemaphorePermit>>,
}

impl Lease {
    /// Creates a browser. Must run to its end; `unwanted` only keeps it from trying again.
    pub async fn take(
        service: Arc<Service>,
        keep_alive: bool,
        turn: Option<OwnedSemaphorePermit>,
        unwanted: &CancellationToken,
    ) -> Result<Self> {
        let (mut doubtful, mut attempts) = (Vec::new(), 0);
        let created = loop {
            attempts += 1;
            let tag = uuid::Uuid::new_v4().to_string();
            let failure = match service.create(&tag).await {
                Ok(created) => break created,
                Err(failure) => failure,
            };
            let may_repeat = !failure.uncertain || service.can_find_by_tag();
            doubtful.extend(failure.uncertain.then_some(tag));
            let wait = failure.wait(attempts).filter(|_| may_repeat);
            let waited = match wait {
                Some(wait) => unwanted.run_until_cancelled(tokio::time::sleep(wait)).await,
                None => None,
            };
            release_doubtful(&service, &doubtful).await;
            if waited.is_none() {
                let warning =
                    if may_repeat { "" } else { " It may have started one all the same: check its dashboard." };
                return Err(Error::Start(service.api.explain("start a browser", &failure) + warning));
            }
        };
        let is_browserbase = service.api.provider == Provider::Browserbase;
        let storage = is_browserbase.then(|| Storage::new(service.clone(), created.id.clone()));
        let (ending, released, turn) = (AtomicBool::new(false), OnceCell::new(), Mutex::new(turn));
        Ok(Self { service, created, storage, keep_alive, doubtful, ending, released, turn })
    }

    pub async fn dial(&self) -> Result<Transport> {
        let transport = dial(&self.created.connect_url).await;
        transport.map_err(|failure| Error::Start(self.service.api.explain("connect to its browser", &failure)))
    }

    pub fn is_released(&self) -> bool {
        self.released.initialized()
    }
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

async fn release_doubtful(service: &Service, tags: &[String]) {
    for tag in tags {
        if let Err(failure) = service.release_tagged(tag).await {
            tracing::warn!("{}", service.api.explain("look for a browser that a failed request left", &failure));
        }
    }
}

#[async_trait]
impl Host for Lease {
    fn files(&self) -> Option<&dyn Files> {
        Some(self.storage.as_ref()?)
    }

    async fn reconnect(&self) -> Option<Transport> {
        if !self.keep_alive || self.ending.load(Ordering::Relaxed) {
            return None;
        }
        let session = browserbase::running(&self.service.api, &self.created.id).await.ok()??;
        dial(session.connect_url.as_ref().unwrap_or(&self.created.connect_url)).await.ok()
    }

    async fn live_view_url(&self) -> Result<Option<String>> {
        let api = &self.service.api;
        if api.provider != Provider::Browserbase {
            return Ok(self.created.live_view_url.clone());
        }
        let url = browserbase::live_view_url(api, &self.created.id).await;
        url.map_err(|failure| Error::Protocol(api.explain("give a live view", &failure)))
    }

    async fn release(&self) -> Result<()> {
        self.ending.store(true, Ordering::Relaxed);
        let release = || async {
            let outcome = self.service.release(&self.created.id).await;
            release_doubtful(&self.service, &self.doubtful).await;
            outcome
        };
        let outcome = self.released.get_or_try_init(release).await.copied();
        self.turn.lock().unwrap_or_else(PoisonError::into_inner).take();
        let action = format!("release session {}", self.created.id);
        outcome.map_err(|failure| Error::Protocol(self.service.api.explain(&action, &failure)))
    }
}
