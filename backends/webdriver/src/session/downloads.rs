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

impl Link {
    pub(super) fn download_started(&self, state: &mut State, frame: &str, params: &Value) {
        state.downloads_started += 1;
        let id = format!("download-{}", state.downloads_started);
        state.downloads.push((identity(params), id.clone()));
        state.emit(Event::DownloadStarted { id, name: text(&params["suggestedFilename"]) });
        state.became_download(frame, params);
    }

    /// Only Chromium reports progress, and can cancel.
    pub(super) fn download_grew(&self, bidi: &Connection, progress: &Value) {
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
        tokio::spawn(async move {
            let file = match saved {
                _ if !link.server.can_download() => Err("this WebDriver server does not hand over downloads".into()),
                Some(saved) if is_complete => link.collect(&saved, &id).await,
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
            tokio::fs::rename(folder.join(name), &file).await.map_err(|error| error.to_string())?;
        } else {
            self.server.fetch_download(name, file.clone(), limit.saturating_add(1)).await?;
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

/// Firefox gives a download no id, and one from a `download` link no navigation either.
fn identity(params: &Value) -> String {
    ["download", "navigation", "url"].iter().find_map(|field| params[field].as_str()).unwrap_or_default().into()
}

/// Sessions may share a folder.
fn free_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{id}-{:016x}", fastrand::u64(..)))
}
