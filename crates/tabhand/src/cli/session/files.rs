//! A session's files: its socket, and beside it its process id, log and record.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;

use crate::outcome::Failure;

/// The folder for sockets. Another user who owned it, or could write to it, could pose as a session.
pub fn private_folder(given: Option<PathBuf>) -> Result<PathBuf, Failure> {
    let runtime = std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|folder| folder.is_dir());
    let usual = || runtime.unwrap_or_else(std::env::temp_dir).join(format!("tabhand-{}", geteuid()));
    let folder = given.unwrap_or_else(usual);
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.symlink_metadata());
    match made {
        Ok(found) if found.uid() == geteuid().as_raw() && found.mode() & 0o022 == 0 => Ok(folder),
        Ok(_) => {
            Err(Failure::usage(format!("others can write to {}. Remove it, or chmod it to 700.", folder.display())))
        }
        Err(error) => {
            Err(Failure::broken(format!("{} cannot be made: {error}. Set XDG_RUNTIME_DIR.", folder.display())))
        }
    }
}

/// Keeps others from starting a session in the socket's folder, until the file is dropped.
pub fn lock(socket: &Path) -> io::Result<File> {
    let folder = File::open(socket.parent().unwrap_or(Path::new(".")))?;
    folder.lock().map(|()| folder)
}

pub fn bind(socket: &Path) -> io::Result<UnixListener> {
    let listener = UnixListener::bind(socket)?;
    fs::set_permissions(socket, fs::Permissions::from_mode(0o600)).map(|()| listener)
}

pub fn write_pid(socket: &Path, id: u32) -> io::Result<()> {
    fs::write(socket.with_extension("pid"), id.to_string())
}

pub fn read_pid(socket: &Path) -> Option<u32> {
    fs::read_to_string(socket.with_extension("pid")).ok()?.parse().ok()
}

/// Removes what only a running session needs. A log that says something stays.
pub fn remove(socket: &Path) {
    let log = socket.with_extension("log");
    let empty_log = log.metadata().is_ok_and(|log| log.len() == 0).then_some(log);
    for file in empty_log.into_iter().chain([socket.with_extension("pid"), socket.into()]) {
        _ = fs::remove_file(file);
    }
}
