//! A browser process that we started. It exits when its pipe closes, so it cannot outlive us, even after SIGKILL.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tabhand_backend::{Error, Result, SessionOptions};
use tabhand_platform::files::TEMP_VARIABLE;
use tabhand_platform::process::Group;
use tabhand_rpc::{Scratch, Transport};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::task::JoinHandle;

use crate::{CdpOptions, Proxy, launch};

/// How long a browser may take to write a persistent profile to disk.
const SAVE_TIMEOUT: Duration = Duration::from_secs(10);
const EXIT_POLL: Duration = Duration::from_millis(5);
/// Chromium adds 45 bytes to `TMPDIR` for a socket, whose path must fit in 103.
const MAX_TMPDIR_BYTES: usize = 58;
const LOG_TAIL_BYTES: usize = 600;

/// A handle to the process. Dropping the last one ends it.
#[derive(Clone)]
pub(crate) struct Process {
    running: Arc<Mutex<Option<Running>>>,
    /// Where files must pass through, if the browser is a snap and so cannot reach ours.
    pub shared_folder: Option<PathBuf>,
    pub profile: PathBuf,
    pub id: u32,
}

struct Running {
    group: Group,
    saves_profile: bool,
    _scratch: Scratch,
}

pub(crate) struct Launched {
    pub process: Process,
    pub transport: Transport,
    /// The browser's fatal error, or else the end of its error output, once it has exited.
    pub error_output: JoinHandle<String>,
}

impl Process {
    pub fn launch(options: &CdpOptions, proxy: Option<&Proxy>, session: &SessionOptions) -> Result<Launched> {
        let executable = launch::find_browser(options.browser.as_deref())?;
        let snap_folder = tabhand_rpc::snap_folder(&executable);
        let scratch = Scratch::within(snap_folder.as_deref()).map_err(|error| {
            Error::Start(format!(
                "no temporary folder could be made ({error}). Set {TEMP_VARIABLE} to a writable folder."
            ))
        })?;
        let profile = match &options.profile_dir {
            Some(folder) => {
                std::fs::create_dir_all(folder).and_then(|()| dunce::canonicalize(folder)).map_err(|error| {
                    Error::Start(format!("the profile folder {folder:?} cannot be used ({error}). Choose another."))
                })?
            }
            None => scratch.path().join("profile"),
        };
        // A profile that lasts would go on trusting them once the setting is gone.
        let authorities = if options.profile_dir.is_none() { &session.authorities[..] } else { &[] };
        launch::write_preferences(&profile, authorities).map_err(|error| {
            Error::Start(format!("the profile folder {profile:?} cannot be written ({error}). Choose another."))
        })?;
        let spawned = Group::chromium(&executable, |command| {
            command.args(launch::arguments(options, proxy, &profile, session.viewport));
            // What a killed browser leaves in its temporary folder is then removed with ours.
            if scratch.path().as_os_str().len() <= MAX_TMPDIR_BYTES {
                command.env(TEMP_VARIABLE, scratch.path());
            }
            command.envs(tabhand_rpc::utf8_locale()).stderr(Stdio::piped());
        });
        let failed = |error| Error::Start(format!("{executable:?} could not be started: {error}"));
        let (group, output, input) = spawned.map_err(failed)?;
        let shared_folder = snap_folder.map(|_| scratch.path().to_owned());
        let mut running = Running { group, saves_profile: options.profile_dir.is_some(), _scratch: scratch };
        let log = running.group.leader().stderr.take().ok_or(std::io::ErrorKind::BrokenPipe.into());
        let log = log.and_then(ChildStderr::from_std).map_err(failed)?;
        let id = running.group.leader().id();
        Ok(Launched {
            process: Self { running: Arc::new(Mutex::new(Some(running))), shared_folder, profile, id },
            transport: Transport::pipe(output, input),
            error_output: tokio::spawn(tail(log)),
        })
    }

    /// Returns when the process and its folder are gone. Close the pipe first, so that a profile is saved.
    pub async fn end(self) {
        // The lock is held throughout, so that a second caller waits too.
        let _ =
            tokio::task::spawn_blocking(move || *self.running.lock().unwrap_or_else(PoisonError::into_inner) = None)
                .await;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.saves_profile {
            // If we run on the thread that would close the pipe, only a signal asks the browser to save and exit.
            self.group.interrupt();
            let start = Instant::now();
            while start.elapsed() < SAVE_TIMEOUT {
                if !matches!(self.group.leader().try_wait(), Ok(None)) {
                    return;
                }
                std::thread::sleep(EXIT_POLL);
            }
        }
        // The child is not reaped yet, so its id cannot have passed to another process.
        self.group.kill();
    }
}

async fn tail(mut log: ChildStderr) -> String {
    const FATAL: &[u8] = b"FATAL:";
    let mut fatal = None;
    let mut kept = Vec::with_capacity(4 * LOG_TAIL_BYTES);
    while log.read_buf(&mut kept).await.is_ok_and(|read| read > 0) {
        // A stack trace follows the line that gives the cause.
        if let Some(at) = kept.windows(FATAL.len()).position(|text| text == FATAL).filter(|_| fatal.is_none()) {
            fatal = kept[at..].split(|byte| *byte == b'\n').next().map(<[u8]>::to_vec);
        }
        kept.drain(..kept.len().saturating_sub(LOG_TAIL_BYTES));
    }
    String::from_utf8_lossy(&fatal.unwrap_or(kept)).trim().to_owned()
}
