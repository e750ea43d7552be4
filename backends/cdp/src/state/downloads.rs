//! Downloads, from the browser's first event to a file in the session's folder.

use std::path::{Path, PathBuf};

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    CancelDownloadParams, SetDownloadBehaviorBehavior as Behavior, SetDownloadBehaviorParams,
};
use serde::Deserialize;
use tabhand_backend::{Event, FrameId};

use super::{SessionKey, SessionState, State};

pub(super) struct Download {
    pub session: SessionKey,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Began {
    frame_id: String,
    guid: String,
    suggested_filename: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Progress {
    guid: String,
    total_bytes: f64,
    received_bytes: f64,
    state: String,
}

const ELSEWHERE: &str = "the browser runs on another machine, from which this backend cannot fetch files";

/// Chromium's extension for a file that it is still writing.
const PARTIAL: &str = "crdownload";

fn remove(download: &Path) {
    for file in [download, &download.with_extension(PARTIAL)] {
        let _ = std::fs::remove_file(file);
    }
}

impl State {
    fn browsers_download_dir<'a>(&'a self, session: &'a SessionState) -> &'a Path {
        self.setup.shared_folder().unwrap_or(&session.options.download_dir)
    }

    pub(super) fn direct_downloads(&self, session: &SessionState) {
        let (behavior, download_path) = match self.setup.host().and_then(|host| host.files()) {
            Some(files) => (Behavior::Allow, Some(files.download_folder().to_owned())),
            None if self.setup.is_users_context() => (Behavior::Default, None),
            None if !self.setup.can_download() => (Behavior::Deny, None),
            None => {
                let folder = self.browsers_download_dir(session);
                let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
                (Behavior::AllowAndName, Some(folder.to_string_lossy().into_owned()))
            }
        };
        let browser_context_id = session.context.clone().map(Into::into);
        self.link.send(SetDownloadBehaviorParams {
            behavior,
            browser_context_id,
            download_path,
            events_enabled: Some(true),
        });
    }

    pub(super) fn download_began(&mut self, Began { frame_id, guid: id, suggested_filename: name }: Began) {
        let tab = self.frames.get(&FrameId(frame_id)).and_then(|frame| self.tabs.get(&frame.tab));
        let Some(session) = tab.map(|tab| tab.session) else { return };
        // The id becomes a file name, and a remote browser is not trusted with our paths.
        if self.downloads.contains_key(&id) || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return;
        }
        self.emit_to_session(session, Event::DownloadStarted { id: id.clone(), name: name.clone() });
        if self.setup.can_download() {
            self.downloads.insert(id, Download { session, name });
        } else {
            let why = if self.setup.is_users_context() {
                "the browser keeps it in its own download folder"
            } else {
                ELSEWHERE
            };
            self.emit_to_session(session, Event::DownloadEnded { id, file: Err(why.into()) });
        }
    }

    pub(super) fn download_progressed(&mut self, progress: Progress) {
        let id = progress.guid;
        let Some(session) = self.downloads.get(&id).and_then(|download| self.sessions.get(&download.session)) else {
            return;
        };
        let (limit, folder) = (session.options.max_download_bytes, self.browsers_download_dir(session));
        let path = folder.join(&id);
        let bytes = progress.received_bytes.max(progress.total_bytes) as u64;
        let file = match progress.state.as_str() {
            _ if bytes > limit => Err(format!("it is larger than the limit of {limit} bytes")),
            "completed" if self.setup.host().is_some() || self.setup.shared_folder().is_some() => {
                let to = session.options.download_dir.join(&id);
                return self.fetch_download(id, bytes, path, to);
            }
            "completed" if path.is_file() => Ok(path),
            "completed" => Err(ELSEWHERE.into()),
            "canceled" => {
                let written = path.with_extension(PARTIAL).metadata().map_or(0, |partial| partial.len());
                let is_local = self.setup.host().is_none();
                let full = tabhand_rpc::full_disk(folder, bytes.saturating_sub(written));
                Err(full.filter(|_| is_local).unwrap_or_else(|| "it was interrupted".into()))
            }
            _ => return,
        };
        if file.is_err() {
            let path = folder.join(&id);
            remove(&path);
            // An interrupted download is kept to be resumed, and a running one may finish before the browser hears this.
            let browser_context_id = session.context.clone().map(Into::into);
            self.link.send_then(CancelDownloadParams { guid: id.clone(), browser_context_id }, move |_| remove(&path));
        }
        if let Some(download) = self.downloads.remove(&id) {
            self.emit_to_session(download.session, Event::DownloadEnded { id, file });
        }
    }

    fn fetch_download(&mut self, id: String, bytes: u64, from: PathBuf, to: PathBuf) {
        let (host, Some(download)) = (self.setup.host().cloned(), self.downloads.remove(&id)) else { return };
        let shared = self.shared.clone();
        tokio::spawn(async move {
            let fetched = match host.as_ref().and_then(|host| host.files()) {
                Some(files) => files.download(&download.name, bytes, &to).await,
                None => tabhand_rpc::move_download(&from, &to).await,
            };
            let file = fetched.inspect_err(|_| remove(&to)).map(|()| to);
            if let Some(shared) = shared.upgrade() {
                shared.lock().emit_to_session(download.session, Event::DownloadEnded { id, file });
            }
        });
    }

    pub(super) fn abandon_downloads(&mut self) {
        for (id, download) in std::mem::take(&mut self.downloads) {
            self.emit_to_session(
                download.session,
                Event::DownloadEnded { id, file: Err("the connection dropped".into()) },
            );
        }
    }
}
