//! Private files, locks and the usual folders.

use std::collections::BTreeMap;
use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;

/// The variable that tells a program where its temporary files go.
pub const TEMP_VARIABLE: &str = "TMPDIR";
/// The variable that moves [`runtime_folder`].
pub const RUNTIME_VARIABLE: &str = "XDG_RUNTIME_DIR";

/// Makes a new file that only its owner can read.
pub fn create_private(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).mode(0o600).open(path)
}

/// Makes a new folder that only its owner can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// Whether this user owns it, and nobody else may write to it.
pub fn is_own(found: &Metadata) -> bool {
    found.uid() == geteuid().as_raw() && found.mode() & 0o022 == 0
}

/// Waits for a folder's lock, which lasts until the file is dropped or the process ends.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    folder.lock().map(|()| folder)
}

/// Whether nobody holds a folder's lock.
pub fn is_unlocked(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|folder| folder.try_lock().is_ok())
}

/// The room on a folder's disk.
pub fn free_bytes(folder: &Path) -> Option<u128> {
    let disk = nix::sys::statvfs::statvfs(folder).ok().filter(|disk| disk.blocks() > 0)?;
    Some(u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()))
}

/// Whether a file of this name would be a device, in any folder.
pub fn is_device_name(_name: &str) -> bool {
    false
}

/// Makes a symbolic link to a file.
pub fn link(file: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(file, link)
}

/// Where programs keep this user's settings, given the environment.
pub fn config_folder(variables: &BTreeMap<String, String>) -> Option<PathBuf> {
    let home = || Some(Path::new(variables.get("HOME")?).join(".config"));
    variables.get("XDG_CONFIG_HOME").map(PathBuf::from).or_else(home)
}

/// Where this user's sessions keep their files.
pub fn runtime_folder() -> PathBuf {
    let runtime = std::env::var_os(RUNTIME_VARIABLE).map(PathBuf::from).filter(|folder| folder.is_dir());
    runtime.unwrap_or_else(std::env::temp_dir).join(format!("tabhand-{}", geteuid()))
}
