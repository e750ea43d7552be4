//! Which requests may leave a browser, and how a backend finds those that it must ask about.

use std::fmt;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;

use tokio::sync::watch;

/// Ends when a name has been resolved.
pub type LookUp = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Ends with whether a request may be sent.
pub type Permit = Pin<Box<dyn Future<Output = bool> + Send>>;

/// Gives a future if a request must wait, and `None` if it may go at once.
pub type Hold = Arc<dyn Fn(Outgoing) -> Option<Permit> + Send + Sync>;

/// A request that is about to leave.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Outgoing {
    /// The same each time that one request is asked about. Empty if the browser gives none.
    pub id: String,
    /// Such as `POST`.
    pub method: String,
    /// Its address.
    pub url: String,
    /// Whether it loads a document, as a form does.
    pub is_navigation: bool,
    /// Whether it is a beacon, a ping or a report, whose answer no page reads.
    pub is_beacon: bool,
    /// Those that the browser tells.
    pub headers: crate::Headers,
    /// As much of its body as the browser tells.
    pub body: Vec<u8>,
    /// Whether the body has more than that, such as a file.
    pub is_cut: bool,
}

type Resolve = dyn Fn(&str) -> Option<LookUp> + Send + Sync;

/// A rule for navigations, redirects, frames, pop-ups, workers and page requests.
#[derive(Clone)]
#[non_exhaustive]
pub struct RequestFilter {
    /// Whether a request to this URL may be sent.
    pub allows: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    /// If set, only URLs that match one of the [`patterns`](Self::patterns), which begin with these, can be refused,
    /// and the filter is a best effort.
    ///
    /// If not, every request is checked, or the connector refuses to open the session.
    pub only: Option<Vec<String>>,
    /// Gives a future if `allows` has yet to learn where a URL's host is. Await it and ask again, unless the browser
    /// resolves names elsewhere, as behind a proxy.
    pub look_up: Arc<Resolve>,
    /// What `allows` refuses whatever else it admits. They change while the session runs.
    pub doors: Doors,
    /// For a browser that cannot ask about each WebSocket: [URL patterns](https://urlpattern.spec.whatwg.org/), each
    /// with whether it admits. The first that matches decides, and where none does the socket is admitted.
    pub sockets: Vec<(String, bool)>,
    /// Asked about each HTTP request that `allows` has admitted and no fixed response answers. One that it refuses is
    /// aborted, so that a form stays on its page.
    ///
    /// A backend that heeds it declares [`Capabilities::hold_requests`](crate::Capabilities::hold_requests).
    pub hold: Option<Hold>,
}

impl RequestFilter {
    /// A filter that checks every request.
    pub fn new(allows: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self {
            allows: Arc::new(allows),
            only: None,
            look_up: Arc::new(|_| None),
            doors: Doors::default(),
            sockets: Vec::new(),
            hold: None,
        }
    }

    /// What `allows` says once the host has been looked up.
    pub async fn allows_resolved(&self, url: &str) -> bool {
        if let Some(look_up) = (self.allows)(url).then(|| (self.look_up)(url)).flatten() {
            look_up.await;
        }
        (self.allows)(url)
    }

    /// The `*` patterns of the URLs that may be refused for their own text.
    pub fn patterns(&self) -> Vec<String> {
        let Some(only) = &self.only else { return vec!["*".into()] };
        only.iter().cloned().chain(self.doors.all().iter().map(Door::pattern)).collect()
    }

    /// `*` patterns of the URLs whose host is a name. They spare `localhost` and addresses, which need no look-up.
    pub fn name_patterns() -> impl Iterator<Item = String> {
        let with_dot = ('a'..='z').map(|letter| format!("*://*.{letter}*/*"));
        with_dot.chain(('a'..='z').filter(|letter| *letter != 'l').map(|letter| format!("*://{letter}*")))
    }
}

impl fmt::Debug for RequestFilter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RequestFilter").field("only", &self.only).finish_non_exhaustive()
    }
}

/// An address at which a browser can be driven, so that no page may reach it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Door {
    /// A driver's port or a debugging port on loopback.
    Driver(u16),
    /// Where a server for people listens.
    Server(SocketAddr),
    /// Where people reach that server. The path has no final slash.
    Public { host: String, port: u16, path: String },
}

impl Door {
    fn pattern(&self) -> String {
        match self {
            // A URL leaves out its scheme's own port.
            Self::Server(address) if matches!(address.port(), 80 | 443) => "*".into(),
            Self::Server(address) => format!("*:{}/*", address.port()),
            Self::Driver(port) => format!("*:{port}/*"),
            Self::Public { host, .. } => format!("*{host}*"),
        }
    }

    /// The URL pattern of its WebSockets. A driver itself refuses those that a page opens.
    pub fn socket_pattern(&self) -> Option<String> {
        match self {
            Self::Driver(_) => None,
            Self::Server(address) => Some(format!("ws://*:{}/*", address.port())),
            Self::Public { host, port, path } => {
                let port = if matches!(port, 80 | 443) { String::new() } else { format!(":{port}") };
                Some(format!("ws{{s}}?://{}{{.}}?{port}{}/*", literal(host), literal(path)))
            }
        }
    }
}

/// A text as the part of a URL pattern that matches only that text.
pub fn literal(text: &str) -> String {
    text.chars().flat_map(|c| r"+*?:{}()\".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// The doors that are closed to a group of sessions. Clones share them.
#[derive(Debug, Clone, Default)]
pub struct Doors(watch::Sender<Vec<Door>>);

impl Doors {
    /// Closes a door until the result is dropped.
    #[must_use]
    pub fn close(&self, door: Door) -> ClosedDoor {
        self.0.send_modify(|doors| doors.push(door.clone()));
        ClosedDoor(self.clone(), door)
    }

    /// Those that are closed now.
    pub fn all(&self) -> Vec<Door> {
        self.0.borrow().clone()
    }

    /// Wakes at each change from now on.
    pub fn changes(&self) -> watch::Receiver<Vec<Door>> {
        self.0.subscribe()
    }
}

/// Keeps a [`Door`] closed.
#[derive(Debug)]
pub struct ClosedDoor(Doors, Door);

impl Drop for ClosedDoor {
    fn drop(&mut self) {
        let Self(Doors(doors), door) = self;
        doors.send_modify(|doors| _ = doors.iter().position(|it| it == door).map(|at| doors.remove(at)));
    }
}
