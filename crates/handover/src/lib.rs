//! A small web server with a page on which a person sees a task's tab, and may take it over.
//!
//! Each page is behind a [`Link`], which works until it is dropped, answered or out of time.

mod driving;
mod routes;
mod watching;

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::Duration;

use subtle::ConstantTimeEq;
use tabhand_core::handover::Remote;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};
use url::Url;

/// How a link ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// The person pressed Done.
    Done,
    /// The person pressed Cancel.
    Cancelled,
    /// Its time ran out, or it was withdrawn.
    Expired,
    /// The browser or the page crashed.
    Lost,
}

/// Gives every open task, with its name.
pub type Tasks = Box<dyn Fn() -> Vec<(String, Remote)> + Send + Sync>;

/// What a link lets a person do.
pub enum Offer {
    /// Drive one task. The text says why.
    TakeOver(Remote, String),
    /// See every task, and answer its questions about writes.
    Watch(Tasks),
}

fn random() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

struct Room {
    token: String,
    offer: Offer,
    expires: Instant,
    ending: watch::Sender<Option<Ending>>,
    /// Begins each cookie that its page sets, so that only a browser which has loaded the page can have one.
    pass: String,
    /// The cookie of the first browser that connected to take over. No other may.
    owner: OnceLock<String>,
    /// Counts the pages that have opened it. Only the latest may drive.
    visits: watch::Sender<u64>,
}

impl Room {
    fn end(&self, ending: Ending) {
        self.ending.send_modify(|first| _ = first.get_or_insert(ending));
    }

    fn ending(&self) -> Option<Ending> {
        self.ending.borrow().or((Instant::now() >= self.expires).then_some(Ending::Expired))
    }

    async fn ended(&self) -> Ending {
        _ = timeout_at(self.expires, self.ending.subscribe().wait_for(Option::is_some)).await;
        self.ending().unwrap_or(Ending::Expired)
    }
}

/// An address for a person. Dropping it ends it.
pub struct Link {
    url: String,
    room: Arc<Room>,
}

impl Link {
    /// Whoever has it can use it, until a browser has taken the task over.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// `None` while it works.
    pub fn ending(&self) -> Option<Ending> {
        self.room.ending()
    }

    /// Waits for its end.
    pub async fn ended(&self) -> Ending {
        self.room.ended().await
    }

    /// Ends it as [`Ending::Lost`] if this comes first.
    pub fn end_at(&self, loss: impl Future<Output = ()> + Send + 'static) {
        let room = self.room.clone();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = room.ended() => {}
                () = loss => room.end(Ending::Lost),
            }
        });
    }

    /// Whether anyone has opened it.
    pub fn was_opened(&self) -> bool {
        *self.room.visits.borrow() > 0
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.room.end(Ending::Expired);
    }
}

struct Shared {
    /// What links begin with. It ends in a slash.
    base: Url,
    /// The origins under which the server may be reached.
    origins: Vec<Url>,
    rooms: Mutex<Vec<Weak<Room>>>,
    /// The latest links' tokens and endings, for a person who reloads the page afterwards.
    endings: Mutex<VecDeque<(String, watch::Receiver<Option<Ending>>)>>,
}

const ENDINGS_KEPT: usize = 100;

impl Shared {
    fn ending(&self, token: &str) -> Option<Ending> {
        let endings = self.endings.lock().unwrap_or_else(PoisonError::into_inner);
        *endings.iter().find(|(own, _)| own.as_bytes().ct_eq(token.as_bytes()).into())?.1.borrow()
    }

    fn room(&self, token: &str) -> Option<Arc<Room>> {
        let rooms = self.rooms.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |room: &Arc<Room>| room.token.as_bytes().ct_eq(token.as_bytes()).into();
        rooms.iter().filter_map(Weak::upgrade).find(is_it).filter(|room| room.ending().is_none())
    }
}

/// The server. Dropping it stops it.
pub struct Server {
    shared: Arc<Shared>,
    address: SocketAddr,
    serving: JoinHandle<()>,
}

impl Server {
    /// `public` is the address at which people reach it, if that is not `address`.
    pub async fn bind(address: SocketAddr, public: Option<Url>) -> io::Result<Self> {
        let listener = tokio::net::TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        let own = [format!("http://{address}/"), format!("http://localhost:{}/", address.port())];
        let origins: Vec<Url> = public.into_iter().chain(own.iter().filter_map(|url| url.parse().ok())).collect();
        let mut base = origins[0].clone();
        base.set_path(&format!("{}/", base.path().trim_end_matches('/')));
        let shared = Arc::new(Shared { base, origins, rooms: Mutex::default(), endings: Mutex::default() });
        let routes = routes::all(shared.clone());
        // Small messages, such as the one before each picture, must not wait for more.
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        Ok(Self { shared, address, serving: tokio::spawn(async { _ = axum::serve(listener, routes).await }) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// A new link, with 122 random bits in it.
    pub fn offer(&self, offer: Offer, lifetime: Duration) -> Link {
        let (token, expires) = (random(), Instant::now() + lifetime);
        let url = format!("{}{token}", self.shared.base);
        let room = Arc::new(Room {
            token,
            offer,
            expires,
            pass: random(),
            owner: OnceLock::new(),
            ending: Default::default(),
            visits: Default::default(),
        });
        let mut rooms = self.shared.rooms.lock().unwrap_or_else(PoisonError::into_inner);
        rooms.retain(|room| room.strong_count() > 0);
        rooms.push(Arc::downgrade(&room));
        let mut endings = self.shared.endings.lock().unwrap_or_else(PoisonError::into_inner);
        endings.truncate(ENDINGS_KEPT - 1);
        endings.push_front((room.token.clone(), room.ending.subscribe()));
        Link { url, room }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.serving.abort();
    }
}
