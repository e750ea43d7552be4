//! A Chromium that tabhand did not start, with a debugging port on loopback.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, geteuid};
use tabhand_rpc::Scratch;

const WAIT_LIMIT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(10);
/// The unused pipe makes the browser exit with the test, however that ends.
const MOVE_PIPE: &str = r#"exec "$0" "$@" 3<&0 4>/dev/null </dev/null"#;
const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--remote-debugging-port=0",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-field-trial-config",
    "--disable-extensions",
    "--password-store=basic",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,NetworkTimeServiceQuerying",
];

/// A browser with one blank tab, killed when dropped.
pub struct Chromium {
    /// Its debugging port.
    pub port: u16,
    /// The path of its WebSocket.
    pub path: String,
    child: Child,
    scratch: Scratch,
}

impl Chromium {
    /// Starts one with a temporary profile.
    pub async fn start() -> Self {
        Self::with_profile(None).await
    }

    /// Starts one with this profile folder, or a temporary one.
    pub async fn with_profile(profile: Option<&Path>) -> Self {
        Self::launch(profile, None, "about:blank").await
    }

    /// Starts one that shows a page, in a window on this X display if there is one.
    pub async fn launch(profile: Option<&Path>, display: Option<&str>, url: &str) -> Self {
        let scratch = Scratch::new().expect("a temporary folder");
        let profile = profile.map_or_else(|| scratch.path().join("profile"), PathBuf::from);
        let port_file = profile.join("DevToolsActivePort");
        let _ = std::fs::remove_file(&port_file);
        let child = Command::new("/bin/sh")
            .args(["-c", MOVE_PIPE])
            .arg(tabhand_cdp::find_browser(None).expect("a browser is installed"))
            .args(FLAGS)
            .args(display.is_none().then_some("--headless"))
            .envs(display.map(|display| ("DISPLAY", display)))
            .arg(url)
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.display()))
            .env("TMPDIR", scratch.path())
            .envs(tabhand_rpc::utf8_locale())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("the browser starts");
        let mut browser = Self { port: 0, path: String::new(), child, scratch };
        let start = Instant::now();
        loop {
            if let Some((port, path)) = std::fs::read_to_string(&port_file).unwrap_or_default().split_once('\n') {
                (browser.port, browser.path) = (port.parse().expect("a port"), path.trim().into());
                return browser;
            }
            assert!(start.elapsed() < WAIT_LIMIT, "the browser opened no debugging port");
            tokio::time::sleep(POLL).await;
        }
    }

    /// The URL of its WebSocket.
    pub fn url(&self) -> String {
        format!("ws://127.0.0.1:{}{}", self.port, self.path)
    }

    /// A folder that lasts as long as the browser.
    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Lets the browser write its profile, and waits until it has exited.
    pub async fn quit(mut self) {
        kill(self.pid(), Signal::SIGINT).expect("the browser is signalled");
        let start = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < WAIT_LIMIT {
            tokio::time::sleep(POLL).await;
        }
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = killpg(self.pid(), Signal::SIGKILL);
            let _ = self.child.wait();
        }
    }
}
