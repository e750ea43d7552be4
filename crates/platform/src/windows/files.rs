//! Private files, locks and the usual folders.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_DELETE_ON_CLOSE;

use super::win32::{self, OwnerOnly};

/// The variable that tells a program where its temporary files go.
pub const TEMP_VARIABLE: &str = "TMP";
/// The variable that moves [`runtime_folder`].
pub const RUNTIME_VARIABLE: &str = "LOCALAPPDATA";

const LOCK_POLL: Duration = Duration::from_millis(5);
/// A lock file refuses access for a moment while it is being deleted.
const DELETE_LIMIT: Duration = Duration::from_secs(1);

/// Makes a new file that only its owner can read.
pub fn create_private(path: &Path) -> io::Result<File> {
    OwnerOnly::new()?.create_file(path)
}

/// Makes a new folder that only its owner can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    OwnerOnly::new()?.create_folder(path)
}

/// Whether this user owns it, and nobody else may write to it. Here each user has a temporary folder of their own.
pub fn is_own(_found: &Metadata) -> bool {
    true
}

/// Waits for a folder's lock, which lasts until the file is dropped or the process ends.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let mut last_held = Instant::now();
    loop {
        match open_lock(folder) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION.cast_signed()) => {
                last_held = Instant::now();
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && last_held.elapsed() < DELETE_LIMIT => {}
            opened => return opened,
        }
        std::thread::sleep(LOCK_POLL);
    }
}

/// Whether nobody holds a folder's lock.
pub fn is_unlocked(folder: &Path) -> bool {
    open_lock(folder).is_ok()
}

/// A folder cannot be locked, so a file beside it stands in, which one process at a time can open.
fn open_lock(folder: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).truncate(false).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    options.open(folder.with_added_extension("lock"))
}

/// The room on a folder's disk.
pub fn free_bytes(folder: &Path) -> Option<u128> {
    win32::free_bytes(folder).ok().map(u128::from)
}

/// Whether a file of this name would be [a device](https://learn.microsoft.com/windows/win32/fileio/naming-a-file), in
/// any folder.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str())
        || number.is_some_and(|number| number.parse().is_ok_and(char::is_numeric))
}

/// Makes a symbolic link to a file. That needs Developer Mode, or an administrator.
pub fn link(file: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(file, link)
}

/// Where programs keep this user's settings, given the environment.
pub fn config_folder(variables: &BTreeMap<String, String>) -> Option<PathBuf> {
    variables.get("APPDATA").map(PathBuf::from)
}

/// Where this user's sessions keep their files.
pub fn runtime_folder() -> PathBuf {
    std::env::var_os(RUNTIME_VARIABLE).map_or_else(std::env::temp_dir, PathBuf::from).join(r"tabhand\sessions")
}
