//! The background process of a session.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use nix::unistd;
use serde_json::json;
use tabhand::tools::{read_storage_state, write_storage_state};
use tabhand::{ConfigEntry, Registry, StorageState};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;

use super::{Envelope, GREETING, LAUNCH_VARIABLE, Launch, Request, Response};
use crate::hermes::Translator;
use crate::outcome::{Failure, Outcome, describe};
use crate::runtime::with_browser;

struct Daemon {
    registry: Registry,
    settings: Vec<ConfigEntry>,
    translator: Translator,
}

/// The session's files, which go before its socket stops listening, so that a successor's are never touched.
struct Files(PathBuf);

pub fn run() -> Outcome {
    let launch = std::env::var(LAUNCH_VARIABLE).ok().and_then(|launch| serde_json::from_str(&launch).ok());
    let Launch { socket, flags } =
        launch.ok_or_else(|| Failure::usage("sessions start by themselves, on first use."))?;
    let config = flags.load()?;
    let listener = detach().map_err(Failure::broken)?;
    with_browser(&config, async |browser| {
        let listener = UnixListener::from_std(listener).map_err(Failure::broken)?;
        let files = Files(socket);
        fs::write(files.0.with_extension("pid"), std::process::id().to_string()).map_err(Failure::broken)?;
        let (registry, idle) = (browser.registry().clone(), browser.registry().idle_limit());
        let daemon = Arc::new(Daemon { registry, settings: config.entries(), translator: Translator::default() });
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                accepted = listener.accept() => {
                    connections.spawn(daemon.clone().converse(accepted.map_err(Failure::broken)?.0));
                }
                Some(ended) = connections.join_next() => if let Ok(Ok(Some(closer))) = ended {
                    // Left open until this process ends, which tells the closing command that all is gone.
                    std::mem::forget(closer.into_std());
                    break;
                },
                () = tokio::time::sleep(idle), if connections.is_empty() && !idle.is_zero() => break,
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}

/// Leaves the terminal, and takes the listening socket off standard input so that no child inherits it.
fn detach() -> io::Result<std::os::unix::net::UnixListener> {
    unistd::setsid()?;
    let listener = std::os::unix::net::UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    unistd::dup2_stdin(File::open("/dev/null")?)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

impl Drop for Files {
    fn drop(&mut self) {
        let log = self.0.with_extension("log");
        let empty_log = log.metadata().is_ok_and(|log| log.len() == 0).then_some(log);
        for file in empty_log.into_iter().chain([self.0.with_extension("pid"), self.0.clone()]) {
            let _ = fs::remove_file(file);
        }
    }
}

impl Daemon {
    /// Answers one command. Returns the connection if the command was to close the session.
    async fn converse(self: Arc<Self>, stream: UnixStream) -> io::Result<Option<UnixStream>> {
        if stream.peer_cred()?.uid() != unistd::geteuid().as_raw() {
            return Ok(None);
        }
        let (mut connection, mut line) = (BufReader::new(stream), String::new());
        connection.write_all(GREETING.as_bytes()).await?;
        connection.read_line(&mut line).await?;
        let envelope: Envelope = serde_json::from_str(&line)?;
        let is_close = matches!(envelope.request, Request::Close);
        let response = tokio::select! {
            biased;
            response = self.answer(envelope) => response,
            // The command was interrupted, and so is its work.
            _ = connection.read_u8() => return Ok(None),
        };
        let sent = connection.write_all((serde_json::to_string(&response)? + "\n").as_bytes()).await;
        if is_close { Ok(Some(connection.into_inner())) } else { sent.map(|()| None) }
    }

    async fn answer(&self, Envelope { settings, request }: Envelope) -> Response {
        let in_force = |(key, value): &(String, _)| self.settings.iter().any(|it| it.key == *key && it.value == *value);
        if let Some((key, _)) = settings.iter().find(|setting| !in_force(setting)) {
            let advice = "Run `tabhand close` first, or choose another --session.";
            return Err(Failure::usage(format!("this session was started with another {key}. {advice}")));
        }
        match request {
            Request::Tool { name, arguments, task, as_json } => {
                Ok(describe(self.registry.dispatch(&name, arguments, &task).await?, as_json))
            }
            Request::SaveState { file, task } => {
                if !self.registry.has_task(&task) {
                    return Err(Failure::usage("that task has opened no page, so there is nothing to save."));
                }
                let state = self.registry.task(&task).await?.storage_state().await?;
                write_storage_state(&file, &state)?;
                Ok(json!({"text": format!("saved {} to {}", contents(&state), file.display())}))
            }
            Request::LoadState { file, task } => {
                let state = read_storage_state(&file)?;
                self.registry.task(&task).await?.load_storage_state(&state).await?;
                Ok(json!({"text": format!("loaded {}", contents(&state))}))
            }
            Request::CloseTask { task } => {
                self.registry.close_task(&task).await;
                Ok(json!({}))
            }
            Request::Flow { order, task } => order.carry_out(&mut *self.registry.task(&task).await?).await,
            Request::Hermes(order) => Ok(self.translator.carry_out(order, &mut *self.registry.task("").await?).await?),
            Request::Close => Ok(json!({})),
        }
    }
}

fn contents(state: &StorageState) -> String {
    let items: usize = state.origins.iter().map(|origin| origin.local_storage.len()).sum();
    format!("the logins (cookies: {}, local storage items: {items})", state.cookies.len())
}
