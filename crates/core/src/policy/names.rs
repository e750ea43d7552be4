//! Where names lead, as this machine resolves them.

use std::collections::HashMap;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tabhand_backend::LookUp;

/// About as long as a browser keeps an answer.
const FRESH: Duration = Duration::from_secs(60);
/// A page can make up names without end.
const MAX_NAMES: usize = 4096;

type Resolver = dyn Fn(String) -> BoxFuture<'static, Vec<IpAddr>> + Send + Sync;
type Answer = Shared<BoxFuture<'static, Vec<IpAddr>>>;

/// The latest answers. Clones share them.
#[derive(Clone)]
pub(crate) struct Names {
    resolver: Arc<Resolver>,
    answers: Arc<Mutex<HashMap<String, (Instant, Answer)>>>,
}

impl Names {
    pub fn new(resolver: impl Fn(String) -> BoxFuture<'static, Vec<IpAddr>> + Send + Sync + 'static) -> Self {
        Self { resolver: Arc::new(resolver), answers: Arc::default() }
    }

    fn answers(&self) -> MutexGuard<'_, HashMap<String, (Instant, Answer)>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a name was last seen to lead.
    pub fn known(&self, name: &str) -> Vec<IpAddr> {
        self.answers().get(name).and_then(|(_, answer)| answer.peek().cloned()).unwrap_or_default()
    }

    /// `None` if [`known`](Self::known) is up to date. A name that led nowhere is asked for again.
    pub fn look_up(&self, name: &str) -> Option<LookUp> {
        let mut answers = self.answers();
        let is_good = |(asked, answer): &(Instant, Answer)| {
            asked.elapsed() < FRESH && answer.peek().is_none_or(|addresses| !addresses.is_empty())
        };
        if !answers.get(name).is_some_and(is_good) {
            if answers.len() >= MAX_NAMES {
                // One that is still awaited must be there when its verdict is asked for.
                answers.retain(|_, (asked, answer)| asked.elapsed() < FRESH / 6 || answer.strong_count() > Some(1));
            }
            answers.insert(name.into(), (Instant::now(), (self.resolver)(name.into()).shared()));
        }
        let answer = answers[name].1.clone();
        answer.peek().is_none().then(|| answer.map(drop).boxed())
    }
}

impl Default for Names {
    fn default() -> Self {
        Self::new(|name| {
            Box::pin(async move {
                // Browsers ask nobody about these.
                if name.ends_with(".localhost") {
                    return vec![Ipv4Addr::LOCALHOST.into()];
                }
                tokio::net::lookup_host((name, 0)).await.into_iter().flatten().map(|it| it.ip()).collect()
            })
        })
    }
}

impl fmt::Debug for Names {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Names")
    }
}
