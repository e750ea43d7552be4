//! A chromedriver or geckodriver of our own, which cannot outlive this process.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tabhand_backend::{Error, Result};
use tabhand_rpc::Scratch;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdout;
use url::Url;

use crate::browser::Engine;

/// Runs the driver, and kills its whole process group, the browser included, when the driver ends or when standard
/// input closes. The system closes it however tabhand ends, SIGKILL included.
const GUARD: &str = r#"{ "$@" </dev/null 2>&1; kill -s KILL 0; } & read -r _; kill -s KILL 0"#;
/// A driver listens within milliseconds; this allows for a cold disk on a loaded machine.
const LISTEN_TIMEOUT: Duration = Duration::from_secs(30);
/// chromedriver picks a port that is free for IPv6, and gives up if it is taken for IPv4.
const ATTEMPTS: usize = 3;

/// A running driver. Dropping it ends the driver and its browser, and removes their files.
pub(crate) struct Driver {
    guard: Child,
    scratch: Scratch,
}

impl Driver {
    /// Starts the driver on a free loopback port, and returns its address.
    pub async fn start(engine: Engine, chosen: Option<&Path>) -> Result<(Self, Url)> {
        let program = find(engine, chosen)?;
        let failed = |why: String| {
            Error::Start(format!("{} did not start: {why}. Check that it runs by hand.", program.display()))
        };
        let mut error_output = String::new();
        for _ in 0..ATTEMPTS {
            let mut driver = Self::spawn(engine, &program).map_err(|error| failed(error.to_string()))?;
            let listening = tokio::time::timeout(LISTEN_TIMEOUT, driver.address()).await;
            match listening.map_err(|_| failed("it never said on which port it listens".into()))? {
                Ok(url) => return Ok((driver, url)),
                Err(words) => error_output = words,
            }
        }
        Err(failed(format!("it ended, saying {error_output:?}")))
    }

    fn spawn(engine: Engine, program: &Path) -> std::io::Result<Self> {
        let scratch = Scratch::new()?;
        let guard = Command::new("/bin/sh")
            .args(["-c", GUARD, "tabhand-guard"])
            .arg(program)
            .arg("--port=0")
            .args((engine == Engine::Firefox).then_some("--websocket-port=0"))
            // Both drivers make the browser's profile here.
            .env("TMPDIR", scratch.path())
            // Without this, a release build of Firefox keeps polling Mozilla's settings server.
            .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")
            .envs(tabhand_rpc::utf8_locale())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { guard, scratch })
    }

    /// Where the driver says that it listens, or its last line of output.
    async fn address(&mut self) -> Result<Url, String> {
        let output = self.guard.stdout.take().and_then(|output| ChildStdout::from_std(output).ok());
        let mut lines = BufReader::new(output.ok_or("its output cannot be read")?).split(b'\n');
        let mut last = String::new();
        while let Ok(Some(line)) = lines.next_segment().await {
            last = String::from_utf8_lossy(&line).into_owned();
            if let Some(url) = announced_address(&last) {
                // A full pipe would block the driver.
                tokio::spawn(async move {
                    while let Ok(Some(line)) = lines.next_segment().await {
                        tracing::trace!(line = %String::from_utf8_lossy(&line), "driver");
                    }
                });
                return Ok(url);
            }
        }
        Err(last)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Waiting closes the guard's input first. The folder goes afterwards, when nothing writes to it any more.
        let _ = self.guard.wait();
        tracing::debug!(folder = %self.scratch.path().display(), "ended a driver");
    }
}

fn announced_address(line: &str) -> Option<Url> {
    let (_, port) = line.split_once("successfully on port ").or_else(|| line.split_once("Listening on 127.0.0.1:"))?;
    let port: u16 = port.trim().trim_end_matches('.').parse().ok()?;
    Url::parse(&format!("http://127.0.0.1:{port}/")).ok()
}

fn find(engine: Engine, chosen: Option<&Path>) -> Result<PathBuf> {
    if let Some(chosen) = chosen {
        return which::which(chosen).map_err(|_| {
            Error::Start(format!("there is no driver at {}. Correct the driver setting.", chosen.display()))
        });
    }
    let (name, source) = match engine {
        Engine::Chromium => ("chromedriver", "apt install chromium-driver"),
        Engine::Firefox => ("geckodriver", "cargo install geckodriver"),
    };
    let cached = || which::which(std::env::home_dir()?.join(".cache/tabhand/bin").join(name)).ok();
    which::which(name).ok().or_else(cached).ok_or_else(|| {
        Error::Start(format!(
            "{name} is not on PATH or in ~/.cache/tabhand/bin. Install it (`{source}`), or name it in the driver setting."
        ))
    })
}
