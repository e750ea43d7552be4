//! Temporary folders that outlive their owner only until the next start, even after SIGKILL.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;

use tabhand_platform::{files, private_folder_in};

const PREFIX: &str = "tabhand-";
/// Marks a folder as ours. Its owner holds a lock on it, which the system releases however the owner ends.
const MARKER: &str = ".tabhand-scratch";

/// A private temporary folder, removed on drop. End the processes that write to it first.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    _lock: File,
}

impl Scratch {
    /// Makes a folder in the system's temporary folder. The first call also sweeps stale ones, in the background.
    pub fn new() -> io::Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(|| drop(std::thread::Builder::new().spawn(|| sweep(&std::env::temp_dir()))));
        Self::inside(&std::env::temp_dir())
    }

    /// Makes one in this folder instead, if there is one, and sweeps that.
    pub fn within(parent: Option<&Path>) -> io::Result<Self> {
        let Some(parent) = parent else { return Self::new() };
        fs::create_dir_all(parent)?;
        sweep(parent);
        Self::inside(parent)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn inside(parent: &Path) -> io::Result<Self> {
        let path = private_folder_in(PREFIX, parent)?;
        // The marker gets its name only once it is locked, so no sweep can take a new folder for a stale one.
        let lock = tempfile::NamedTempFile::new_in(&path).and_then(|marker| {
            marker.as_file().lock()?;
            Ok(marker.persist(path.join(MARKER))?)
        });
        Ok(Self { _lock: lock.inspect_err(|_| remove(&path))?, path })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

/// The marker goes last, so that a removal which is cut short is finished by a later sweep.
fn remove(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.file_name() != MARKER) {
        let _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
    }
    if fs::read_dir(folder).is_ok_and(|entries| entries.count() <= 1) {
        let _ = fs::remove_dir_all(folder);
    }
}

fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && files::is_own(&metadata))
            && let Ok(marker) = File::open(entry.path().join(MARKER))
            && marker.try_lock().is_ok()
        {
            remove(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_removes_only_our_own_stale_folders() {
        let parent = tempfile::tempdir().unwrap();
        let folder = |name: &str, file: &str| {
            let path = parent.path().join(name);
            files::create_private_folder(&path).and_then(|()| fs::create_dir(path.join("Default"))).unwrap();
            fs::write(path.join(file), "").unwrap();
            path
        };
        let live = Scratch::inside(parent.path()).unwrap();
        let stale = folder("tabhand-stale", MARKER);
        let checkout = folder("tabhand-main", "Cargo.toml");
        let linked = folder("elsewhere", MARKER);
        files::link(&linked, &parent.path().join("tabhand-link")).unwrap();

        sweep(parent.path());

        assert!(!stale.exists());
        assert!(live.path().exists() && checkout.join("Default").exists() && linked.join("Default").exists());
        let path = live.path().to_owned();
        drop(live);
        assert!(!path.exists());
    }
}
