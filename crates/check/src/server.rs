//! The server that a suite starts, waits for and ends.

use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tabhand_core::{Error, ErrorKind, Result};
use tabhand_platform::process::{Group, shell};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

const POLL: Duration = Duration::from_millis(100);
/// How long a server has to end by itself, once asked.
const GRACE: Duration = Duration::from_secs(3);
const OUTPUT_LINES: usize = 10;

#[derive(Debug, Clone)]
pub(crate) struct Server {
    /// A line for the shell, as the suite's author wrote it.
    pub command: String,
    pub folder: PathBuf,
    /// It is ready when this answers.
    pub url: Url,
    pub timeout: Duration,
}

/// Ends the server, and the processes that it started, when dropped.
pub(crate) struct Running(Group);

impl Server {
    /// `None` if something answers already.
    pub async fn start(&self) -> Result<Option<Running>> {
        let failed = |why: String| Error::new(ErrorKind::Navigation, format!("the suite's server {why}"));
        let limit = Instant::now() + self.timeout;
        let answers = async || timeout_at(limit, is_ready(&self.url)).await.is_ok_and(|ready| ready.unwrap_or(false));
        if answers().await {
            return Ok(None);
        }
        let (mut running, mut log) = self.spawn().map_err(|error| failed(format!("cannot be started: {error}.")))?;
        while !answers().await {
            // A command such as `docker compose up -d` ends well, and leaves its server starting.
            let why = match running.0.leader().try_wait() {
                Ok(Some(status)) if !status.success() => format!("ended ({status})"),
                _ if Instant::now() >= limit => {
                    let place = &self.url[Position::BeforeHost..Position::AfterPath];
                    format!("did not answer at {place} in {:?}. Check its url, or raise its timeout", self.timeout)
                }
                _ => {
                    tokio::time::sleep(POLL).await;
                    continue;
                }
            };
            let mut output = Vec::new();
            _ = log.rewind().and_then(|()| log.read_to_end(&mut output));
            let output = String::from_utf8_lossy(&output);
            let lines: Vec<_> = output.lines().collect();
            let last = lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n");
            return Err(failed(format!("{why}.\n{last}").trim_end().into()));
        }
        Ok(Some(running))
    }

    fn spawn(&self) -> std::io::Result<(Running, std::fs::File)> {
        let log = tempfile::tempfile()?;
        let mut command = shell(&self.command);
        command.current_dir(PathBuf::from(".").join(&self.folder));
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        Ok((Running(Group::spawn(&mut command)?), log))
    }
}

/// An https server is ready once it takes a connection, since its certificate is the browser's to judge.
async fn is_ready(url: &Url) -> std::io::Result<bool> {
    let port = url.port_or_known_default().unwrap_or_default();
    let mut stream = TcpStream::connect(format!("{}:{port}", url.host_str().unwrap_or_default())).await?;
    if url.scheme() != "http" {
        return Ok(true);
    }
    let (path, host) =
        (&url[Position::BeforePath..Position::AfterQuery], &url[Position::BeforeHost..Position::AfterPort]);
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").as_bytes()).await?;
    let mut start = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut start).await?;
    // A proxy in front of a server that is still starting answers with one of these.
    Ok(![b"502", b"503", b"504"].iter().any(|status| start.ends_with(*status)))
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.terminate();
        let limit = Instant::now() + GRACE;
        while matches!(self.0.leader().try_wait(), Ok(None)) && Instant::now() < limit {
            std::thread::sleep(POLL / 10);
        }
        self.0.kill();
    }
}
