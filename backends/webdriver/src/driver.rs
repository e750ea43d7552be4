//! A WebDriver server of our own, with the display that its browser may need.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tabhand_backend::{Error, Result, Viewport};
use tabhand_rpc::Scratch;
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use crate::WebDriverOptions;
use crate::browser::{Browser, Engine};
use crate::guard::Guarded;

/// A driver listens within milliseconds; this allows for a cold disk on a loaded machine.
const LISTEN_TIMEOUT: Duration = Duration::from_secs(30);
const LISTEN_POLL: Duration = Duration::from_millis(10);
/// A port that was free may be taken by the time the driver wants it.
const ATTEMPTS: usize = 3;
/// Room on the display for a window's frame and tool bars.
const WINDOW_MARGIN: u32 = 400;

/// A running driver. Dropping it ends the driver and its browser, and then removes their files.
pub(crate) struct Driver {
    process: Guarded,
    _display: Option<Guarded>,
    scratch: Scratch,
    is_snap: bool,
}

impl Driver {
    /// Starts the driver on a free loopback port, and returns its address.
    pub async fn start(browser: &Browser, options: &WebDriverOptions, viewport: Viewport) -> Result<(Self, Url)> {
        let program = find(browser, options.driver.as_deref())?;
        let failed = |why: String| {
            Error::Start(format!("{} did not start: {why}. Check that it runs by hand.", program.display()))
        };
        let snap_folder = browser.program.as_deref().and_then(tabhand_rpc::snap_folder);
        let scratch = Scratch::within(snap_folder.as_deref()).map_err(|error| failed(error.to_string()))?;
        let (display, number) =
            if browser.needs_display() && !options.headed { Some(start_display(viewport).await?) } else { None }
                .unzip();
        let mut last_line = String::new();
        for _ in 0..ATTEMPTS {
            // WebKit's drivers do not say on which port they listen.
            let port = if browser.engine == Engine::WebKit {
                free_port().await.map_err(|error| failed(error.to_string()))?
            } else {
                0
            };
            let process = Guarded::spawn(&program, |command| {
                command
                    .arg(format!("--port={port}"))
                    .args((browser.engine == Engine::Firefox).then_some("--websocket-port=0"));
                // The drivers make the browser's profile here.
                command.env(tabhand_platform::files::TEMP_VARIABLE, scratch.path()).envs(tabhand_rpc::utf8_locale());
                // Without this, a release build of Firefox keeps polling Mozilla's settings server.
                command.env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
                if let Some(number) = number {
                    command.env("DISPLAY", format!(":{number}")).env("GDK_BACKEND", "x11");
                    // Painting through a software OpenGL costs more than all the rest.
                    command.env("WEBKIT_DISABLE_COMPOSITING_MODE", "1").env("NO_AT_BRIDGE", "1");
                }
            });
            let mut process = process.map_err(|error| failed(error.to_string()))?;
            let listening = async {
                tokio::select! {
                    announced = process.announcement(announced_port) => announced,
                    () = accepts(port), if port != 0 => Ok(port),
                }
            };
            match tokio::time::timeout(LISTEN_TIMEOUT, listening)
                .await
                .map_err(|_| failed("it never listened on a port".into()))?
            {
                Ok(port) => {
                    let url =
                        Url::parse(&format!("http://127.0.0.1:{port}/")).map_err(|error| failed(error.to_string()))?;
                    return Ok((Self { process, _display: display, scratch, is_snap: snap_folder.is_some() }, url));
                }
                Err(line) => last_line = line,
            }
        }
        Err(failed(format!("it ended, saying {last_line:?}")))
    }

    pub fn process_id(&self) -> u32 {
        self.process.process.id()
    }

    /// Where files must pass through, if the browser is a snap and so cannot reach ours.
    pub fn shared_folder(&self) -> Option<PathBuf> {
        self.is_snap.then(|| self.scratch.path().to_owned())
    }
}

/// An X server that shows nothing, and the number of its display.
async fn start_display(viewport: Viewport) -> Result<(Guarded, u32)> {
    let failed = |why: String| {
        Error::Start(format!(
            "WebKit has no headless mode, and Xvfb did not start: {why}. Run `apt install xvfb`, or set headed."
        ))
    };
    let program = which::which("Xvfb").map_err(|_| failed("it is not on PATH".into()))?;
    let screen = format!("{}x{}x24", viewport.width + WINDOW_MARGIN, viewport.height + WINDOW_MARGIN);
    let server = Guarded::spawn(&program, |command| {
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &screen]);
    });
    let mut server = server.map_err(|error| failed(error.to_string()))?;
    let number = tokio::time::timeout(LISTEN_TIMEOUT, server.announcement(|line| line.trim().parse().ok())).await;
    Ok((server, number.unwrap_or_else(|_| Err("it named no display".into())).map_err(failed)?))
}

async fn free_port() -> std::io::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?.local_addr()?.port())
}

async fn accepts(port: u16) {
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
        tokio::time::sleep(LISTEN_POLL).await;
    }
}

fn announced_port(line: &str) -> Option<u16> {
    let (_, port) = line.split_once("successfully on port ").or_else(|| line.split_once("Listening on 127.0.0.1:"))?;
    port.trim().trim_end_matches('.').parse().ok()
}

fn find(browser: &Browser, chosen: Option<&Path>) -> Result<PathBuf> {
    if let Some(chosen) = chosen {
        return which::which(chosen).map_err(|_| {
            Error::Start(format!("there is no driver at {}. Correct the driver setting.", chosen.display()))
        });
    }
    let (name, source) = browser.driver();
    let cached = || which::which(std::env::home_dir()?.join(".cache/tabhand/bin").join(name)).ok();
    which::which(name).ok().or_else(cached).ok_or_else(|| {
        Error::Start(format!(
            "{name} is not on PATH or in ~/.cache/tabhand/bin. Install it ({source}), or name it in the driver setting."
        ))
    })
}
