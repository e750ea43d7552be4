//! Holds WebSockets to a request filter, which Chromium's own interception does not.
//!
//! Chromium sends WebSockets, and nothing else, to a SOCKS proxy that is set beside direct rules for http and https.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use tabhand_backend::{Error, Event, RequestFilter};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::WeakUnboundedSender;
use tokio::task::{JoinHandle, JoinSet};
use url::Url;

const TLS_HANDSHAKE: u8 = 0x16;
/// With no descriptor left, accepting fails at once and would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
const MAX_REQUEST_LINE_BYTES: u64 = 64 << 10;

/// A SOCKS5 server on loopback for one session. Dropping it closes its sockets.
#[derive(Debug)]
pub struct Gate {
    /// What Chromium must be given as its proxy server.
    pub proxy_rules: String,
    task: JoinHandle<()>,
}

impl Gate {
    /// What Chromium must be given as its bypass list. It otherwise takes no proxy to loopback and link-local addresses.
    pub const BYPASS_NOTHING: &str = "<-loopback>";

    /// Whether a gate can be used with these browser arguments. It would take the place of a proxy that they or the
    /// environment name.
    pub fn fits(args: &[String]) -> bool {
        let is_proxy = |name: &str| matches!(&*name.to_ascii_lowercase(), "http_proxy" | "https_proxy" | "all_proxy");
        !args.iter().any(|flag| flag.starts_with("--proxy-") || flag.starts_with("--host-"))
            && !std::env::vars_os().any(|(name, value)| !value.is_empty() && name.to_str().is_some_and(is_proxy))
    }

    /// Listens on a free port. The filter decides each WebSocket, and one that it stops is reported.
    pub async fn open(filter: RequestFilter, events: WeakUnboundedSender<Event>) -> tabhand_backend::Result<Self> {
        let failed = |error| Error::Start(format!("the URL policy needs a loopback port: {error}"));
        let listener = TcpListener::bind("127.0.0.1:0").await.map_err(failed)?;
        let admits = Arc::new(move |url: String| {
            let (filter, events) = (filter.clone(), events.clone());
            async move {
                let allowed = filter.allows_resolved(&url).await;
                if let Some(events) = events.upgrade().filter(|_| !allowed) {
                    let _nobody_listens = events.send(Event::RequestBlocked { url });
                }
                allowed
            }
        });
        let proxy_rules =
            format!("http=direct://;https=direct://;socks=socks5://{}", listener.local_addr().map_err(failed)?);
        let sockets = stream::poll_fn(move |context| {
            listener.poll_accept(context).map(|accepted| Some(accepted.map(|(socket, _)| socket)))
        });
        let task = tokio::spawn(serve(sockets, admits));
        Ok(Self { proxy_rules, task })
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve<F: Future<Output = bool> + Send + 'static>(
    mut accepted: impl Stream<Item = io::Result<TcpStream>> + Unpin,
    admits: Arc<impl Fn(String) -> F + Send + Sync + 'static>,
) {
    let mut sockets = JoinSet::new();
    while let Some(socket) = accepted.next().await {
        while sockets.try_join_next().is_some() {}
        match socket {
            Ok(socket) => drop(sockets.spawn(pass(socket, admits.clone()))),
            Err(error) => {
                tracing::warn!(%error, "a page's WebSocket could not be accepted");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn pass<F: Future<Output = bool>>(browser: TcpStream, admits: Arc<impl Fn(String) -> F>) -> io::Result<()> {
    browser.set_nodelay(true)?;
    let mut browser = BufReader::new(browser);
    let (host, port) = greet(&mut browser).await?;
    // The first bytes tell the scheme, and the path too unless they are encrypted.
    let mut line = String::new();
    let is_secure = browser.fill_buf().await?.first() == Some(&TLS_HANDSHAKE);
    if !is_secure {
        (&mut browser).take(MAX_REQUEST_LINE_BYTES).read_line(&mut line).await?;
    }
    let path = line.split(' ').nth(1).filter(|path| path.starts_with('/')).unwrap_or("/");
    let name = if host.contains(':') { format!("[{host}]") } else { host };
    let scheme = if is_secure { "wss" } else { "ws" };
    let url = Url::parse(&format!("{scheme}://{name}:{port}{path}")).map_err(io::Error::other)?;
    if !admits(url.to_string()).await {
        return Ok(());
    }
    // We connect to the very address that was checked. Like Chromium, we take any `*.localhost` for loopback.
    let host = url.host_str().map(|host| if host.ends_with(".localhost") { "localhost" } else { host });
    let port = url.port_or_known_default().unwrap_or(port);
    let mut server = TcpStream::connect(format!("{}:{port}", host.unwrap_or_default())).await?;
    server.set_nodelay(true)?;
    server.write_all(line.as_bytes()).await?;
    tokio::io::copy_bidirectional(&mut browser, &mut server).await.map(drop)
}

/// Chromium's part of RFC 1928: no login, and a connection to a host that is always given as text.
async fn greet(browser: &mut BufReader<TcpStream>) -> io::Result<(String, u16)> {
    async fn expect<const N: usize>(browser: &mut BufReader<TcpStream>, wanted: [u8; N]) -> io::Result<()> {
        let mut got = [0; N];
        browser.read_exact(&mut got).await?;
        if got == wanted { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    expect(browser, [5, 1, 0]).await?;
    browser.write_all(&[5, 0]).await?;
    expect(browser, [5, 1, 0, 3]).await?;
    let mut host = vec![0; browser.read_u8().await?.into()];
    browser.read_exact(&mut host).await?;
    let port = browser.read_u16().await?;
    browser.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok((String::from_utf8(host).map_err(io::Error::other)?, port))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_failed_accept_ends_neither_the_gate_nor_its_sockets() {
        let (gate, server) =
            (TcpListener::bind("127.0.0.1:0").await.unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let (sender, mut accepted) = tokio::sync::mpsc::unbounded_channel();
        tokio::spawn(serve(stream::poll_fn(move |context| accepted.poll_recv(context)), Arc::new(async |_| true)));
        let open = async || {
            let mut browser = TcpStream::connect(gate.local_addr().unwrap()).await.unwrap();
            sender.send(Ok(gate.accept().await.unwrap().0)).unwrap();
            let port = server.local_addr().unwrap().port().to_be_bytes();
            browser
                .write_all(&[&[5, 1, 0, 5, 1, 0, 3, 9][..], b"127.0.0.1", &port, b"GET / \n"].concat())
                .await
                .unwrap();
            browser.read_exact(&mut [0; 12]).await.unwrap();
            (browser, server.accept().await.unwrap().0)
        };

        let before = open().await;
        sender.send(Err(std::io::Error::other("too many open files"))).unwrap();
        let after = open().await;

        for (mut browser, mut server) in [before, after] {
            server.write_u8(7).await.unwrap();
            assert_eq!(browser.read_u8().await.unwrap(), 7);
        }
    }
}
