//! What tabhand does differently on Linux, macOS and Windows. No other crate asks which system it runs on.
//!
//! `unix/` and `windows/` export the same names.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

use std::io;
use std::path::{Path, PathBuf};

pub use system::{browsers, files, process, socket};
use tempfile::NamedTempFile;

/// A browser that tabhand looks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Brand {
    /// The open-source build.
    Chromium,
    /// Google Chrome.
    Chrome,
    /// Microsoft Edge.
    Edge,
    /// Mozilla Firefox.
    Firefox,
}

/// A temporary file with the builder's name, which only its owner can read, also once it is kept.
pub fn private_file_in(builder: &tempfile::Builder<'_, '_>, folder: &Path) -> io::Result<NamedTempFile> {
    builder.make_in(folder, files::create_private)
}

/// Makes a folder and those above it. If the folder is new, only its owner can enter it.
pub fn ensure_private_folder(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    files::create_private_folder(path).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}

/// A new folder with a random name, which only its owner can enter. The caller removes it.
pub fn private_folder_in(prefix: &str, parent: &Path) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    let made = builder.prefix(prefix).disable_cleanup(true).make_in(parent, files::create_private_folder)?;
    Ok(made.path().to_owned())
}

/// Has all threads allocate from one heap, unless `MALLOC_ARENA_MAX` says otherwise. Call it before any starts.
///
/// glibc gives each thread a heap of its own. What a short-lived thread leaves there keeps the free space around it.
pub fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if std::env::var_os("MALLOC_ARENA_MAX").is_none() {
        // SAFETY: It takes two numbers, and sets a limit under the allocator's own lock.
        #[allow(unsafe_code, reason = "no crate wraps this call")]
        unsafe {
            nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1)
        };
    }
}
