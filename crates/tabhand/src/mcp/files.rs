//! Files between an HTTP client and its tasks. A client never names a path of this machine.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{Resource, ResourceContents};
use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_tools::{Command, Output, Registry};

/// The latest so many files of a tenant can be fetched.
const MAX_OFFERED: usize = 10_000;
/// The commands that name no file of this machine, and so need no care.
const PLAIN: &[&str] = &["locator", "explain", "exists", "text", "value", "all", "stop_recording", "propose_reads"];

pub(super) struct Files {
    replica: String,
    max_bytes: u64,
    gives_logins: bool,
    /// Each by its address, which cannot be guessed.
    offered: Mutex<VecDeque<(String, PathBuf)>>,
}

/// A file that a client sends.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sent {
    name: String,
    /// In Base64.
    blob: String,
}

fn unusable(error: io::Error) -> Error {
    Error::new(ErrorKind::File, format!("the server cannot use the file: {}.", error.kind()))
}

impl Files {
    pub fn new(replica: &str, max_bytes: u64, gives_logins: bool) -> Self {
        Self { replica: replica.into(), max_bytes, gives_logins, offered: Mutex::default() }
    }

    /// The most that a request may hold, with one file in Base64.
    pub fn max_body_bytes(&self) -> usize {
        usize::try_from(self.max_bytes / 3 * 4).unwrap_or(usize::MAX).saturating_add(4 << 20)
    }

    fn check_size(&self, bytes: u64) -> Result<()> {
        let megabytes = self.max_bytes >> 20;
        let message =
            format!("not done: the file has over {megabytes} MB. Have the operator raise mcp.max_file_megabytes.");
        (bytes <= self.max_bytes).then_some(()).ok_or_else(|| Error::new(ErrorKind::Limit, message))
    }

    pub fn offer(&self, path: &Path) -> Resource {
        let uri = format!("tabhand://files/f_{}_{}", self.replica, uuid::Uuid::new_v4().simple());
        let mut offered = self.offered.lock().unwrap_or_else(PoisonError::into_inner);
        offered.push_front((uri.clone(), path.into()));
        offered.truncate(MAX_OFFERED);
        let resource = Resource::new(uri, path.file_name().unwrap_or_default().to_string_lossy());
        let resource = resource.with_mime_type(mime_guess::from_path(path).first_or_octet_stream().essence_str());
        resource.with_size(path.metadata().map_or(0, |file| file.len()))
    }

    async fn encoded(&self, path: &Path) -> Result<String> {
        self.check_size(tokio::fs::metadata(path).await.map_err(unusable)?.len())?;
        Ok(BASE64_STANDARD.encode(tokio::fs::read(path).await.map_err(unusable)?))
    }

    pub async fn read(&self, uri: &str) -> Result<ResourceContents> {
        let found = self.offered.lock().unwrap_or_else(PoisonError::into_inner).iter().find(|it| it.0 == uri).cloned();
        let message = "no such file: it is another replica's, or too old, or was lost in a restart. Download it again.";
        let (_, path) = found.ok_or_else(|| Error::new(ErrorKind::NotFound, message))?;
        let kind = mime_guess::from_path(&path).first_or_octet_stream();
        Ok(ResourceContents::blob(self.encoded(&path).await?, uri).with_mime_type(kind.essence_str()))
    }

    fn decoded(&self, given: Value) -> Result<(String, Vec<u8>)> {
        let wrong =
            || Error::new(ErrorKind::Argument, "not done: over HTTP, send a file as its name and a blob in Base64.");
        let Sent { name, blob } = serde_json::from_value(given).map_err(|_| wrong())?;
        let bytes = BASE64_STANDARD.decode(blob).map_err(|_| wrong())?;
        self.check_size(bytes.len() as u64).map(|()| (name, bytes))
    }

    /// Runs a command of a remote program. Its files come with it, and go back as `blob` in its data.
    pub async fn run(&self, registry: &Registry, command: Command, task: &str) -> Result<Output> {
        let Command { name, arguments, .. } = command;
        let forbidden = |message: &str| Err(Error::new(ErrorKind::Forbidden, format!("not done: {message}")));
        match name.as_str() {
            plain if PLAIN.contains(&plain) => registry.run(Command::new(name, arguments), task).await,
            "start_recording" if arguments["file"].is_null() => registry.run(Command::new(name, json!({})), task).await,
            "send_file" => {
                registry.tools().named("browser_upload")?;
                let (name, bytes) = self.decoded(arguments)?;
                let path = tabhand_core::keeping::receive(&mut *registry.task(task).await?, &name, &bytes).await?;
                Ok(Output::text(path.to_string_lossy()))
            }
            "save_state" if !self.gives_logins => {
                forbidden("this server gives no logins away. Only its operator can set mcp.give_logins.")
            }
            "save_state" | "save_pdf" | "save_har" | "load_state" => {
                let folder = tempfile::Builder::new().prefix("tabhand-").tempdir().map_err(unusable)?;
                let (file, is_loaded) = (folder.path().join("file"), name == "load_state");
                if is_loaded {
                    tokio::fs::write(&file, self.decoded(arguments)?.1).await.map_err(unusable)?;
                }
                let plain = |text: String| text.replace(&*file.to_string_lossy(), "the file");
                let done = registry.run(Command::new(name, json!({"file": file})), task).await;
                let mut output = done.map_err(|error| error.clone().reworded(plain(error.to_string())))?;
                output.reply.text = plain(output.reply.text);
                if !is_loaded {
                    output.data.get_or_insert_default()["blob"] = self.encoded(&file).await?.into();
                }
                Ok(output)
            }
            _ => forbidden(
                "that command does not exist over HTTP. For a recording, leave the file out; for a flow, use a job.",
            ),
        }
    }
}
