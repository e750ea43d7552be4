//! The server at which people watch a task or take it over.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Mutex;
use std::time::Duration;

use tabhand_backend::{ClosedDoor, Door, Doors};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_handover::{Link, Offer, Server, Tasks};
use tokio::sync::OnceCell;

const WATCH_LIFETIME: Duration = Duration::from_secs(12 * 3600);

/// Where people reach the page on which they watch a task or take it over.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HandoverOptions {
    /// By default a free port on loopback.
    pub listen: SocketAddr,
    /// What links begin with, if people reach the page by another address, as through a proxy.
    pub url: Option<url::Url>,
    /// How long a link to take over works.
    pub timeout: Duration,
}

impl Default for HandoverOptions {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 0).into(), url: None, timeout: Duration::from_secs(600) }
    }
}

/// The server, which starts at the first link.
pub(crate) struct Desk {
    pub options: HandoverOptions,
    server: OnceCell<(Server, ClosedDoor)>,
    doors: Doors,
    /// The addresses that are known before it starts. A page that was opened at one then would have its origin.
    _closed: Vec<ClosedDoor>,
    watching: Mutex<Option<Link>>,
}

impl Desk {
    pub fn new(options: HandoverOptions, doors: Doors) -> Self {
        let public = options.url.as_ref().and_then(|url| {
            let (host, path) = (url.host_str()?.trim_end_matches('.').into(), url.path().trim_end_matches('/').into());
            Some(Door::Public { host, port: url.port_or_known_default()?, path })
        });
        let fixed = (options.listen.port() != 0).then_some(Door::Server(options.listen));
        let closed = public.into_iter().chain(fixed).map(|door| doors.close(door)).collect();
        Self { options, server: OnceCell::new(), doors, _closed: closed, watching: Mutex::default() }
    }

    pub async fn server(&self) -> Result<&Server> {
        let HandoverOptions { listen, url, .. } = &self.options;
        let start = async || {
            let server = Server::bind(*listen, url.clone()).await?;
            let door = self.doors.close(Door::Server(server.address()));
            Ok((server, door))
        };
        self.server.get_or_try_init(start).await.map(|(server, _)| server).map_err(|error: std::io::Error| {
            Error::new(
                ErrorKind::Argument,
                format!("not done: cannot listen on {listen}: {error}. Change handover.listen."),
            )
        })
    }

    /// The same link until it expires.
    pub async fn watch(&self, tasks: Tasks) -> Result<String> {
        let server = self.server().await?;
        let mut link = self.watching.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        link.take_if(|link| link.ending().is_some());
        Ok(link.get_or_insert_with(|| server.offer(Offer::Watch(tasks), WATCH_LIFETIME)).url().into())
    }
}
