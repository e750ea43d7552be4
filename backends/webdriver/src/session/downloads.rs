//! Brings each download into the session's folder, from this machine or from a Grid node.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use tabhand_backend::Event;
use tabhand_rpc::Connection;

use super::link::Link;
use super::state::State;
use super::text;
use crate::place::Place;

/// A disk with less room than this is taken for the cause when a download of unknown size fails.
const USUAL_BYTES: u64 = 16 << 20;
const ID_PREFIX: &str = "download-";

impl Link {
    /// Where a browser on this machine writes.
    pub(super) fn browsers_download_dir(&self) -> PathBuf {
        let ours = &self.options.download_dir;
        let shared = self.server.shared_folder.as_ref().map(|folder| folder.join("downloads"));
        shared
            .inspect(|folder| drop(std::fs::create_dir_all(folder)))
            .or_else(|| std::path::absolute(ours).ok())
            .unwrap_or_else(|| ours.clone())
    }

    pub(super) fn download_started(&self, state: &mut State, frame: &str, params: &Value) {
        state.downloads_started += 1;
        let id = format!("{ID_PREFIX}{}", state.downloads_started);
        state.downloads.push((identity(params), id.clone()));
        state.emit(Event::DownloadStarted { id, name: text(&params["suggestedFilename"]) });
        state.became_download(frame, params);
    }

    /// Only Chromium reports progress, and can cancel.
    pub(super) fn download_grew(&self, bidi: &Connection, state: &mut State, progress: &Value) {
        state.download_bytes = progress["totalBytes"].as_f64().unwrap_or_default() as u64;
        let limit = self.options.max_download_bytes as f64;
        let is_over = |field: &str| progress[field].as_f64().is_some_and(|bytes| bytes > limit);
        if progress["state"] == "inProgress" && (is_over("receivedBytes") || is_over("totalBytes")) {
            let cancel = json!({"method": "Browser.cancelDownload", "params": {"guid": progress["guid"]}});
            bidi.call("goog:cdp.sendCommand", cancel);
        }
    }

    pub(super) fn download_ended(self: &Arc<Self>, state: &mut State, params: &Value) {
        let Some(index) = state.downloads.iter().position(|(known, _)| *known == identity(params)) else { return };
        let (_, id) = state.downloads.remove(index);
        let (link, saved) = (self.clone(), params["filepath"].as_str().map(str::to_owned));
        let is_complete = params["status"] == "complete";
        // Measured before the partial file goes.
        let (folder, is_here) = (self.browsers_download_dir(), self.server.place == Place::Here);
        // Firefox tells no size, and may have removed its partial file already.
        let bytes = if state.download_bytes == 0 { USUAL_BYTES } else { state.download_bytes };
        let full_disk = (is_here && !is_complete)
            .then(|| tabhand_rpc::full_disk(&folder, bytes.min(self.options.max_download_bytes)))
            .flatten();
        if is_here && !is_complete && state.downloads.is_empty() {
            remove_partial_files(&folder);
        }
        tokio::spawn(async move {
            let file = match saved {
                _ if !link.server.can_download() => Err("this WebDriver server does not hand over downloads".into()),
                Some(saved) if is_complete => link.collect(&saved, &id).await,
                _ if full_disk.is_some() => Err(full_disk.unwrap_or_default()),
                _ if link.options.max_download_bytes == u64::MAX => Err("it was cancelled or broke off".into()),
                _ => Err(format!("it broke off, or {}", link.too_large())),
            };
            link.state().emit(Event::DownloadEnded { id, file });
        });
    }

    /// Gives the file a name that no page has chosen, and that no later download can overwrite.
    async fn collect(&self, saved: &str, id: &str) -> Result<PathBuf, String> {
        let (folder, limit) = (&self.options.download_dir, self.options.max_download_bytes);
        // The node may run Windows.
        let name = saved.rsplit(['/', '\\']).next().unwrap_or(saved);
        let file = free_path(folder, id);
        if self.server.place == Place::Here {
            tabhand_rpc::move_download(&self.browsers_download_dir().join(name), &file).await?;
        } else {
            self.server
                .fetch_download(name, file.clone(), limit.saturating_add(1))
                .await
                .inspect_err(|_| drop(std::fs::remove_file(&file)))?;
        }
        if tokio::fs::metadata(&file).await.map_err(|error| error.to_string())?.len() > limit {
            let _ = tokio::fs::remove_file(&file).await;
            return Err(self.too_large());
        }
        Ok(file)
    }

    fn too_large(&self) -> String {
        format!("it is larger than the limit of {} bytes", self.options.max_download_bytes)
    }
}

/// The browsers name them as they like, and Firefox holds the final name with an empty file.
fn remove_partial_files(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_partial =
            entry.path().extension().is_some_and(|extension| extension == "crdownload" || extension == "part");
        let is_collected = entry.file_name().as_encoded_bytes().starts_with(ID_PREFIX.as_bytes());
        if !is_collected && (is_partial || entry.metadata().is_ok_and(|file| file.len() == 0)) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Firefox gives a download no id, and one from a `download` link no navigation either.
fn identity(params: &Value) -> String {
    ["download", "navigation", "url"].iter().find_map(|field| params[field].as_str()).unwrap_or_default().into()
}

/// Sessions may share a folder.
fn free_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{id}-{:016x}", fastrand::u64(..)))
}
