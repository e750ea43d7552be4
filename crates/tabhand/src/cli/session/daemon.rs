//! The background process of a session.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tabhand::{ConfigEntry, Registry};
use tabhand_platform::socket::{Accepted, Caller, Listener};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use super::record::{self, Record};
use super::{Envelope, GREETING, LAUNCH_VARIABLE, Launch, Request, Response, files};
use crate::outcome::{Failure, Outcome, describe};
use crate::runtime::with_browser;
use crate::translator::Translator;

/// How often a working session tells its command that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How often a session looks whether its socket is still there. A cleaner of temporary files may remove it.
const SOCKET_CHECK: Duration = Duration::from_millis(250);

struct Daemon {
    registry: Registry,
    settings: Vec<ConfigEntry>,
    translator: Translator,
}

/// The session's files, which go before its socket stops listening, so that a successor's are never touched.
struct Files {
    socket: PathBuf,
    record: Record,
}

pub fn run() -> Outcome {
    let launch = std::env::var(LAUNCH_VARIABLE).ok().and_then(|launch| serde_json::from_str(&launch).ok());
    let Launch { socket, flags } =
        launch.ok_or_else(|| Failure::usage("sessions start by themselves, on first use."))?;
    let config = flags.load()?;
    with_browser(&config, async |browser| {
        let mut listener = Listener::inherit(&socket).map_err(Failure::broken)?;
        let mut files = Files { socket, record: Record::of(&config) };
        let (registry, idle) = (browser.registry().clone(), browser.registry().idle_limit());
        let daemon = Arc::new(Daemon { registry, settings: config.entries(), translator: Translator::default() });
        let mut connections = JoinSet::new();
        let (mut checks, mut last_command) = (interval(SOCKET_CHECK), Instant::now());
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                accepted = listener.accept() => {
                    connections.spawn(daemon.clone().converse(accepted.map_err(Failure::broken)?));
                }
                Some(ended) = connections.join_next() => {
                    last_command = Instant::now();
                    if let Ok(Ok(Some(closer))) = ended {
                        _ = fs::remove_file(record::path(&files.socket));
                        // Left open until this process ends, which tells the closing command that all is gone.
                        std::mem::forget(closer.into_std());
                        break;
                    }
                }
                () = sleep_until(last_command + idle), if connections.is_empty() && !idle.is_zero() => {
                    files.record.was_idle = true;
                    _ = files.record.write(&files.socket);
                    break;
                }
                _ = checks.tick() => if !files.are_in_place() {
                    listener = files.restore()?.unwrap_or(listener);
                },
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}

impl Files {
    fn is_owner(&self) -> bool {
        files::read_pid(&self.socket) == Some(std::process::id())
    }

    fn are_in_place(&self) -> bool {
        self.is_owner() && self.socket.exists() && record::path(&self.socket).exists()
    }

    /// Makes them again, and returns the new listener if there is one. It fails if another session has the name now.
    fn restore(&self) -> Result<Option<Listener>, Failure> {
        let folder = self.socket.parent().filter(|folder| folder.parent().is_some_and(|outer| outer.exists()));
        files::private_folder(Some(folder.ok_or_else(|| Failure::broken("the session's folder is gone."))?.into()))?;
        let restore = || {
            let _lock = files::lock(&self.socket)?;
            if files::read_pid(&self.socket).is_some() && !self.is_owner() {
                return Err(io::Error::other("another session has taken this one's place."));
            }
            files::write_pid(&self.socket, std::process::id())?;
            self.record.write(&self.socket)?;
            if self.socket.exists() {
                return Ok(None);
            }
            Listener::bind(&self.socket).map(Some)
        };
        restore().map_err(Failure::broken)
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        if self.is_owner() {
            files::remove(&self.socket);
        }
    }
}

impl Daemon {
    /// Answers one command. Returns the connection if the command was to close the session.
    async fn converse(self: Arc<Self>, caller: Caller) -> io::Result<Option<Accepted>> {
        let (mut connection, mut line) = (BufReader::new(caller.admit().await?), String::new());
        connection.write_all(GREETING.as_bytes()).await?;
        connection.read_line(&mut line).await?;
        let envelope: Envelope = serde_json::from_str(&line)?;
        let is_close = matches!(envelope.request, Request::Close);
        let mut answer = std::pin::pin!(self.answer(envelope));
        let response = loop {
            tokio::select! {
                biased;
                // The command was interrupted or gave up, and so does its work.
                _ = connection.read_u8() => return Ok(None),
                response = &mut answer => break response,
                () = tokio::time::sleep(HEARTBEAT) => connection.write_all(b"\n").await?,
            }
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
            Request::Tool { command, task, as_json } => {
                Ok(describe(self.registry.dispatch(&command.name, command.arguments, &task).await?, as_json))
            }
            Request::Command { command, task } => {
                let output = self.registry.run(command, &task).await?;
                let mut fields = output.data.filter(serde_json::Value::is_object).unwrap_or_default();
                fields["text"] = output.reply.text.into();
                Ok(fields)
            }
            Request::CloseTask { task } => {
                self.registry.close_task(&task).await;
                Ok(json!({}))
            }
            Request::Hermes(order) => Ok(self.translator.carry_out(order, &self.registry).await?),
            Request::Watch => Ok(json!({"text": self.registry.watch().await?})),
            Request::Close => Ok(json!({})),
        }
    }
}
