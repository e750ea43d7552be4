//! A session's files: its socket, and beside it its process id, log and record.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tabhand_platform::ensure_private_folder;
use tabhand_platform::files::{RUNTIME_VARIABLE, is_own, lock_folder, runtime_folder};

use crate::outcome::Failure;

/// The folder for sockets. Another user who owned it, or could write to it, could pose as a session.
pub fn private_folder(given: Option<PathBuf>) -> Result<PathBuf, Failure> {
    let folder = given.unwrap_or_else(runtime_folder);
    match ensure_private_folder(&folder).and_then(|()| folder.symlink_metadata()) {
        Ok(found) if is_own(&found) => Ok(folder),
        Ok(_) => {
            Err(Failure::usage(format!("others can write to {}. Remove it, or chmod it to 700.", folder.display())))
        }
        Err(error) => {
            Err(Failure::broken(format!("{} cannot be made: {error}. Set {RUNTIME_VARIABLE}.", folder.display())))
        }
    }
}

/// Keeps others from starting a session in the socket's folder, until the file is dropped.
pub fn lock(socket: &Path) -> io::Result<File> {
    lock_folder(socket.parent().unwrap_or(Path::new(".")))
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
