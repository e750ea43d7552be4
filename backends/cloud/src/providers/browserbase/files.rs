//! Uploads and downloads, through Browserbase's storage.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;
use serde_json::json;
use tabhand_backend::{Error, Result, async_trait};
use tabhand_cdp::hosted::Files;
use tokio::io::AsyncWriteExt;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::api::{self, Api};
use crate::retry::{Failure, retrying};

/// A finished download reaches Browserbase's storage some seconds later.
const SYNC_TIMEOUT: Duration = Duration::from_secs(60);
const SYNC_POLL: Duration = Duration::from_millis(500);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(600);
const PAGE_SIZE: usize = 100;

/// The files of one session.
pub(super) struct Storage {
    api: Api,
    session: String,
    /// The ids of the downloads that were handed over already.
    taken: Mutex<HashSet<String>>,
}

#[derive(Deserialize)]
struct Page {
    downloads: Vec<Stored>,
    total: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    id: String,
    session_id: String,
    filename: String,
    size: u64,
}

impl Storage {
    pub fn new(api: Api, session: String) -> Self {
        Self { api, session, taken: Mutex::default() }
    }

    /// The id of the first of the session's downloads that `fits`.
    async fn find(&self, fits: impl Fn(&Stored) -> bool) -> Result<Option<String>, Failure> {
        let mut offset = 0;
        loop {
            let query = json!({"sessionId": self.session, "limit": PAGE_SIZE, "offset": offset});
            let page: Page =
                retrying(|| self.api.json(self.api.request(Method::GET, &["v1", "downloads"]).query(&query))).await?;
            offset += page.downloads.len();
            let is_last = page.downloads.is_empty() || offset >= page.total;
            let found = page.downloads.into_iter().find(|stored| stored.session_id == self.session && fits(stored));
            if found.is_some() || is_last {
                return Ok(found.map(|stored| stored.id));
            }
        }
    }

    async fn fetch(&self, id: &str, bytes: u64, to: &Path) -> Result<(), Failure> {
        let request =
            self.api.request(Method::GET, &["v1", "downloads", id]).header("accept", "application/octet-stream");
        let mut response = self.api.send(request.timeout(TRANSFER_TIMEOUT)).await?;
        let unwritable = |error: std::io::Error| Failure::refused(&tabhand_rpc::unsaved_download(&error));
        let (mut file, mut received) = (tokio::fs::File::create(to).await.map_err(unwritable)?, 0);
        while received <= bytes
            && let Some(chunk) = response.chunk().await.map_err(api::unanswered)?
        {
            received += chunk.len() as u64;
            file.write_all(&chunk).await.map_err(unwritable)?;
        }
        file.flush().await.map_err(unwritable)?;
        if received == bytes { Ok(()) } else { Err(Failure::unanswered("the file has another size".into(), false)) }
    }
}

#[async_trait]
impl Files for Storage {
    fn download_folder(&self) -> &str {
        "downloads"
    }

    async fn upload(&self, file: &Path) -> Result<String> {
        let api = &self.api;
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let attempt = || async {
            let bytes = tokio::fs::read(file).await.map_err(|error| Failure::unanswered(error.to_string(), false))?;
            let form = Form::new().part("file", Part::bytes(bytes).file_name(name.clone()));
            let request = api.request(Method::POST, &["v1", "sessions", &self.session, "uploads"]);
            api.send(request.multipart(form).timeout(TRANSFER_TIMEOUT)).await
        };
        retrying(attempt).await.map_err(|failure| Error::Protocol(api.explain("take the file", &failure)))?;
        Ok(format!("/tmp/.uploads/{name}"))
    }

    async fn download(&self, name: &str, bytes: u64, to: &Path) -> Result<(), String> {
        let mut taken = self.taken.lock().await;
        let deadline = Instant::now() + SYNC_TIMEOUT;
        let explain = |failure| self.api.explain("send the download", &failure);
        while Instant::now() < deadline {
            let fits = |stored: &Stored| {
                stored.size == bytes && is_stored_as(name, &stored.filename) && !taken.contains(&stored.id)
            };
            if let Some(id) = self.find(fits).await.map_err(explain)? {
                taken.insert(id.clone());
                return retrying(|| self.fetch(&id, bytes, to)).await.map_err(explain);
            }
            tokio::time::sleep(SYNC_POLL).await;
        }
        Err("it did not appear in browserbase's storage within a minute".into())
    }
}

/// Browserbase may store `report.csv` as `report-1719265797164.csv`, and Chromium may have added ` (1)` before that.
fn is_stored_as(name: &str, stored: &str) -> bool {
    let shared: usize = name.chars().zip(stored.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let added = stored[shared..].strip_suffix(&name[shared..]);
    added.is_some_and(|added| {
        added.is_empty()
            || (added.starts_with(['-', ' ']) && added.chars().all(|c| c.is_ascii_digit() || "- ()".contains(c)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_name_is_the_suggested_one_with_a_timestamp() {
        for (name, stored) in
            [("a.csv", "a-17.csv"), ("đơn", "đơn-17"), ("a-1.tar.gz", "a-1.tar (2)-17.gz"), ("a", "a")]
        {
            assert!(is_stored_as(name, stored), "{stored}");
        }
        for stored in ["ab-17.csv", "a2-17.csv", "a-17.txt", "b-17.csv", ""] {
            assert!(!is_stored_as("a.csv", stored), "{stored}");
        }
    }
}
