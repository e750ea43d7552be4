//! Why a download could not be saved. Browsers say only that it was cancelled.

use std::io;
use std::path::Path;

use tabhand_platform::files::free_bytes;

const DISK_FULL: &str = "the disk that holds the download folder is full. Free some space, or set downloads.dir";
/// A write can fail while a few blocks are left.
const NEARLY_NOTHING: u64 = 64 << 10;

/// Says so if the folder's disk has no room for these bytes. Ask before the partial file is removed.
pub fn full_disk(folder: &Path, missing_bytes: u64) -> Option<String> {
    (free_bytes(folder)? < missing_bytes.max(NEARLY_NOTHING).into()).then(|| DISK_FULL.into())
}

/// Moves a finished download, to another disk if need be. A failure leaves nothing in either place.
pub async fn move_download(from: &Path, to: &Path) -> Result<(), String> {
    if tokio::fs::rename(from, to).await.is_ok() {
        return Ok(());
    }
    let copied = tokio::fs::copy(from, to).await;
    for leftover in [Some(from), copied.is_err().then_some(to)].into_iter().flatten() {
        let _ = tokio::fs::remove_file(leftover).await;
    }
    copied.map(drop).map_err(|error| unsaved_download(&error))
}

/// The reason to give for a download that we could not write ourselves.
pub fn unsaved_download(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => DISK_FULL.into(),
        _ => error.to_string(),
    }
}
