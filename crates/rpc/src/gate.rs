//! Holds WebSockets to a request filter, which Chromium's own interception does not.
//!
//! Chromium sends WebSockets, and nothing else, to a SOCKS proxy that is set beside direct rules for http and https.

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use url::Url;

const TLS_HANDSHAKE: u8 = 0x16;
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

    /// Listens on a free port. `admits` decides each WebSocket by its URL.
    pub async fn open(admits: impl Fn(&str) -> bool + Send + Sync + 'static) -> io::Result<Self> {
        let admits = Arc::new(admits);
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let proxy_rules = format!("http=direct://;https=direct://;socks=socks5://{}", listener.local_addr()?);
        let task = tokio::spawn(async move {
            let mut sockets = JoinSet::new();
            while let Ok((socket, _)) = listener.accept().await {
                while sockets.try_join_next().is_some() {}
                sockets.spawn(pass(socket, admits.clone()));
            }
        });
        Ok(Self { proxy_rules, task })
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn pass(browser: TcpStream, admits: Arc<impl Fn(&str) -> bool>) -> io::Result<()> {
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
    if !admits(url.as_str()) {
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
