//! Sets the files of a file input.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::dom::SetFileInputFilesParams;
use serde::de::IgnoredAny;
use serde_json::json;
use tabhand_backend::{Error, FrameId, Result};

use super::Session;
use super::script::by_value;
use crate::host::Files;
use crate::state::World;

/// In base64 this stays below the 100 MB that Chromium accepts in one message.
const MAX_INLINE_BYTES: u64 = 50 << 20;
const SET_CONTENTS: &str = "(files) => {
    const input = tabhand.offered()[0], transfer = new DataTransfer();
    for (const { name, type, data } of files) {
        const text = atob(data), bytes = new Uint8Array(text.length);
        for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
        transfer.items.add(new File([bytes], name, { type }));
    }
    input.files = transfer.files;
    input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    input.dispatchEvent(new Event('change', { bubbles: true }));
}";

fn unreadable(file: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::Protocol(format!("{file:?} cannot be read: {error}"))
}

impl Session {
    /// For a browser that can read the files itself: here, or where `remote` puts them.
    pub(super) async fn set_file_paths(
        &self,
        frame: &FrameId,
        files: &[PathBuf],
        remote: Option<&dyn Files>,
    ) -> Result<()> {
        let realm = self.realm(frame, World::Ours).await?.with_handles();
        let input = realm.run(realm.function("() => tabhand.offered()[0]", Vec::new())).await?;
        let mut paths = Vec::new();
        for file in files {
            tokio::fs::metadata(file).await.map_err(unreadable(file))?;
            paths.push(match (remote, self.browser.setup.shared_folder()) {
                (Some(remote), _) => remote.upload(file).await?,
                (_, Some(folder)) => {
                    tabhand_rpc::copy_into(folder, file).await.map_err(unreadable(file))?.to_string_lossy().into_owned()
                }
                _ => std::path::absolute(file).map_err(unreadable(file))?.to_string_lossy().into_owned(),
            });
        }
        let set = SetFileInputFilesParams {
            object_id: input.object_id.map(Into::into),
            ..SetFileInputFilesParams::new(paths)
        };
        realm.answer::<IgnoredAny>(realm.link.send(set)).await.map(drop)
    }

    /// For any other browser, the bytes travel over the connection. The page sees events that are not trusted.
    pub(super) async fn set_file_contents(&self, frame: &FrameId, files: &[PathBuf]) -> Result<()> {
        let realm = self.realm(frame, World::Ours).await?;
        let (mut contents, mut total) = (Vec::new(), 0);
        for file in files {
            total += tokio::fs::metadata(file).await.map_err(unreadable(file))?.len();
            if total > MAX_INLINE_BYTES {
                return Err(Error::Unsupported(format!("uploads of more than {} MB", MAX_INLINE_BYTES >> 20)));
            }
            contents.push(json!({
                "name": file.file_name().unwrap_or_default().to_string_lossy(),
                "type": mime_guess::from_path(file).first_raw().unwrap_or_default(),
                "data": BASE64_STANDARD.encode(tokio::fs::read(file).await.map_err(unreadable(file))?),
            }));
        }
        realm.run(realm.function(SET_CONTENTS, vec![by_value(contents)])).await.map(drop)
    }
}
