//! What Browserbase offers beyond creating and releasing: terms, look-ups, the live view, and files.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::{Error, Result, async_trait};
use tabhand_cdp::Proxy;
use tabhand_cdp::hosted::Files;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::CloudOptions;
use crate::api::{self, Api};
use crate::retry::{Failure, retrying};
use crate::service::Service;

/// The key of our entry in a session's metadata.
pub(crate) const TAG: &str = "tabhand";
const TIMEOUT_SECONDS: std::ops::RangeInclusive<u64> = 60..=21_600;
/// A finished download reaches Browserbase's storage some seconds later.
const SYNC_TIMEOUT: Duration = Duration::from_secs(60);
const SYNC_POLL: Duration = Duration::from_millis(500);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(600);

/// The body of a create request.
pub(crate) fn terms(options: &CloudOptions) -> Result<Value> {
    let mut terms = json!({});
    if let Some(project) = api::setting(options.project_id.as_ref(), "BROWSERBASE_PROJECT_ID") {
        terms["projectId"] = project.into();
    }
    if let Some(region) = &options.region {
        terms["region"] = region.trim().to_ascii_lowercase().into();
    }
    if let Some(context) = &options.context_id {
        terms["browserSettings"] = json!({"context": {"id": context.trim(), "persist": true}});
    }
    if options.keep_alive {
        terms["keepAlive"] = true.into();
    }
    if let Some(seconds) = options.session_timeout.map(|timeout| timeout.as_secs()) {
        if !TIMEOUT_SECONDS.contains(&seconds) {
            return Err(Error::Start(format!(
                "browserbase needs a session timeout of 60 to 21600 seconds, not {seconds}."
            )));
        }
        terms["timeout"] = seconds.into();
    }
    match (&options.proxy, &options.proxy_country, options.proxies) {
        (None, None, false) => {}
        (None, None, true) => terms["proxies"] = true.into(),
        (None, Some(country), _) => {
            let country = country.trim().to_ascii_uppercase();
            terms["proxies"] = json!([{"type": "browserbase", "geolocation": {"country": country}}]);
        }
        (Some(own), None, false) => {
            let Proxy { server, credentials, .. } = Proxy::parse(own)?;
            terms["proxies"] = match credentials {
                Some((name, password)) => {
                    json!([{"type": "external", "server": server, "username": name, "password": password}])
                }
                None => json!([{"type": "external", "server": server}]),
            };
        }
        (Some(_), ..) => return Err(Error::Start("both your own proxy and browserbase's are set. Choose one.".into())),
    }
    Ok(terms)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Session {
    id: String,
    status: String,
    pub connect_url: Option<String>,
    #[serde(default)]
    user_metadata: Value,
}

impl Session {
    fn is_running(&self) -> bool {
        matches!(self.status.as_str(), "PENDING" | "RUNNING")
    }
}

/// The session, unless it has ended.
pub(crate) async fn running(api: &Api, id: &str) -> Result<Option<Session>, Failure> {
    let session = retrying(|| api.json(api.request(Method::GET, &["v1", "sessions", id]))).await?;
    Ok(Some(session).filter(Session::is_running))
}

/// The ids of the running sessions that carry this tag.
pub(crate) async fn tagged(api: &Api, tag: &str) -> Result<Vec<String>, Failure> {
    let query = [("q", format!("user_metadata['{TAG}']:'{tag}'"))];
    let found: Vec<Session> =
        retrying(|| api.json(api.request(Method::GET, &["v1", "sessions"]).query(&query))).await?;
    // Checked again here, since a search that matched too much would end other people's sessions.
    let ours = found.into_iter().filter(|session| session.is_running() && session.user_metadata[TAG] == tag);
    Ok(ours.map(|session| session.id).collect())
}

pub(crate) async fn live_view_url(api: &Api, id: &str) -> Result<Option<String>, Failure> {
    let urls: Value = retrying(|| api.json(api.request(Method::GET, &["v1", "sessions", id, "debug"]))).await?;
    Ok(urls["debuggerFullscreenUrl"].as_str().map(String::from))
}

/// The files of one session.
pub(crate) struct Storage {
    service: Arc<Service>,
    session: String,
    /// The entries of the session's archive that were handed over already.
    taken: Mutex<HashSet<String>>,
}

impl Storage {
    pub fn new(service: Arc<Service>, session: String) -> Self {
        Self { service, session, taken: Mutex::default() }
    }

    /// Every download of the session so far, as a ZIP in an unnamed file.
    async fn archive(&self) -> Result<File, Failure> {
        let api = &self.service.api;
        let request = api.request(Method::GET, &["v1", "sessions", &self.session, "downloads"]);
        let mut response = api.send(request.header("accept", "application/zip").timeout(TRANSFER_TIMEOUT)).await?;
        let unwritable = |error: std::io::Error| Failure::unanswered(error.to_string(), false);
        let mut archive = tempfile::tempfile().map_err(unwritable)?;
        while let Some(chunk) = response.chunk().await.map_err(api::unanswered)? {
            archive.write_all(&chunk).map_err(unwritable)?;
        }
        Ok(archive)
    }
}

#[async_trait]
impl Files for Storage {
    fn download_folder(&self) -> &str {
        "downloads"
    }

    async fn upload(&self, file: &Path) -> Result<String> {
        let api = &self.service.api;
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
        while Instant::now() < deadline {
            let archive = retrying(|| self.archive()).await;
            let archive = archive.map_err(|failure| self.service.api.explain("send the download", &failure))?;
            let (name, to, skipped) = (name.to_owned(), to.to_owned(), taken.clone());
            let found = tokio::task::spawn_blocking(move || extract(archive, &name, bytes, &skipped, &to)).await;
            if let Some(entry) = found.map_err(|error| error.to_string())?.map_err(|error| error.to_string())? {
                taken.insert(entry);
                return Ok(());
            }
            tokio::time::sleep(SYNC_POLL).await;
        }
        Err("it did not appear in browserbase's storage within a minute".into())
    }
}

/// Copies out the first new entry of this name and size, and returns its name in the archive.
fn extract(
    archive: File,
    name: &str,
    bytes: u64,
    taken: &HashSet<String>,
    to: &Path,
) -> std::io::Result<Option<String>> {
    // Before the first download the answer is empty.
    let Ok(mut archive) = zip::ZipArchive::new(archive) else { return Ok(None) };
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let stored = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if entry.size() == bytes && is_stored_as(name, &stored) && !taken.contains(&stored) {
            std::io::copy(&mut entry.take(bytes), &mut File::create(to)?)?;
            return Ok(Some(stored));
        }
    }
    Ok(None)
}

/// Browserbase stores `report.csv` as `report-1719265797164.csv`, and Chromium may have added ` (1)` before that.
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
