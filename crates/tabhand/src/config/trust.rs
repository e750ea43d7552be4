//! The files that the user has trusted: each in one place, with one content.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tabhand_core::{Error, ErrorKind, Result};

/// The record of trust, in the user's config folder.
#[doc(hidden)]
#[derive(Debug)]
pub struct Trust(Option<PathBuf>);

impl Trust {
    /// That of this process's user.
    pub fn of_user() -> Self {
        Self::new(&super::variables())
    }

    pub(super) fn new(variables: &BTreeMap<String, String>) -> Self {
        Self(super::file::own_folder(variables).map(|folder| folder.join("trusted")))
    }

    /// Whether this file was trusted when it held this.
    pub fn covers(&self, file: &Path, content: &[u8]) -> bool {
        self.record_of(file).and_then(std::fs::read_to_string).is_ok_and(|kept| kept == digest(content))
    }

    /// Trusts a file as it is now.
    pub fn give(&self, file: &Path) -> Result<()> {
        let give =
            || tabhand_core::inspect::write_whole(&self.record_of(file)?, digest(&std::fs::read(file)?).as_bytes());
        give().map_err(|error| Error::new(ErrorKind::File, format!("{} cannot be trusted: {error}.", file.display())))
    }

    /// Returns whether there was any trust to take back.
    pub fn revoke(&self, file: &Path) -> Result<bool> {
        match self.record_of(file).and_then(std::fs::remove_file) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::new(ErrorKind::File, format!("{} is still trusted: {error}.", file.display())))
            }
            removed => Ok(removed.is_ok()),
        }
    }

    /// Paths in a file start at its folder, so a copy or a link elsewhere means something else.
    fn record_of(&self, file: &Path) -> io::Result<PathBuf> {
        let records = self.0.as_ref().ok_or_else(|| io::Error::other("there is no config folder. Set HOME"))?;
        let file = std::path::absolute(file)?;
        let place = file.parent().unwrap_or(&file).canonicalize()?.join(file.file_name().unwrap_or_default());
        Ok(records.join(digest(place.as_os_str().as_encoded_bytes())))
    }
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
