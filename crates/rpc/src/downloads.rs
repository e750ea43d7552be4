//! Why a download could not be saved. Browsers say only that it was cancelled.

use std::io;
use std::path::Path;

const DISK_FULL: &str = "the disk that holds the download folder is full. Free some space, or set downloads.dir";
/// A write can fail while a few blocks are left.
const NEARLY_NOTHING: u64 = 64 << 10;

/// Says so if the folder's disk has no room for these bytes. Ask before the partial file is removed.
pub fn full_disk(folder: &Path, missing_bytes: u64) -> Option<String> {
    let disk = nix::sys::statvfs::statvfs(folder).ok()?;
    let free = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
    (disk.blocks() > 0 && free < missing_bytes.max(NEARLY_NOTHING).into()).then(|| DISK_FULL.into())
}

/// The reason to give for a download that we could not write ourselves.
pub fn unsaved_download(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => DISK_FULL.into(),
        _ => error.to_string(),
    }
}
