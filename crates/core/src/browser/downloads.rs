//! Where downloads go, and the safe name under which each is saved.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tabhand_platform::files;
use tempfile::TempDir;

use super::Browser;
use crate::error::ErrorKind;
use crate::facts::{Fault, Step, invalid};

/// Leaves room for a counter within the 255 bytes that file systems allow.
const MAX_NAME_BYTES: usize = 200;
const OUR_FOLDER: &str = "tabhand-downloads-";
const INCOMING: &str = ".partial-";

/// Where downloads go.
pub(crate) struct Folders {
    /// Where the browser writes. Inside `kept`, so that a finished file is moved by renaming it.
    incoming: Option<TempDir>,
    pub kept: PathBuf,
    /// Held on a folder that we made, so that no sweep takes it for a dead process's.
    lock: Option<File>,
}

impl Folders {
    pub fn new(chosen: Option<&PathBuf>) -> io::Result<Self> {
        let kept = match chosen {
            Some(folder) => fs::create_dir_all(folder).and_then(|()| std::path::absolute(folder))?,
            None => {
                sweep(&std::env::temp_dir());
                tempfile::Builder::new().prefix(OUR_FOLDER).tempdir()?.keep()
            }
        };
        let lock = chosen.is_none().then(|| files::lock_folder(&kept)).transpose()?;
        Ok(Self { incoming: Some(tempfile::Builder::new().prefix(INCOMING).tempdir_in(&kept)?), kept, lock })
    }

    pub fn incoming(&self) -> &Path {
        self.incoming.as_ref().map_or(&self.kept, TempDir::path)
    }
}

impl Drop for Folders {
    fn drop(&mut self) {
        self.incoming = None;
        // This fails if anything was downloaded, which is then the user's to keep.
        if self.lock.is_some() {
            _ = fs::remove_dir(&self.kept);
        }
    }
}

/// Removes what killed processes left: unfinished downloads, and their folder if it holds nothing else.
fn sweep(parent: &Path) {
    let folders = |parent: &Path, prefix: &'static str| {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()))
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path())
    };
    for kept in folders(parent, OUR_FOLDER) {
        // A live process locks its folder before it makes the inner one.
        for incoming in folders(&kept, INCOMING) {
            if files::is_unlocked(&kept) {
                _ = fs::remove_dir_all(incoming).and_then(|()| fs::remove_dir(&kept));
            }
        }
    }
}

impl Browser {
    pub fn receive(&mut self, name: &str, bytes: &[u8]) -> Step<PathBuf> {
        let folders = self.folders.as_ref().ok_or(Fault::Lost)?;
        let saved = tempfile::NamedTempFile::new_in(folders.incoming())
            .and_then(|file| fs::write(file.path(), bytes).and_then(|()| keep(file.path(), name, &folders.kept)));
        let (path, _) =
            saved.map_err(|error| invalid(ErrorKind::File, format!("the file cannot be kept: {error}.")))?;
        self.history().all_downloads.push(path.clone());
        Ok(path)
    }
}

/// Moves a file into a folder under the page's name for it, made safe, without replacing anything.
pub(crate) fn keep(file: &Path, suggested: &str, folder: &Path) -> io::Result<(PathBuf, u64)> {
    let name = safe_name(suggested);
    let (stem, extension) =
        name.rsplit_once('.').map_or((name.as_str(), String::new()), |(stem, end)| (stem, format!(".{end}")));
    let mut copy = 1;
    loop {
        let path = folder.join(if copy == 1 { name.clone() } else { format!("{stem} ({copy}){extension}") });
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => copy += 1,
            created => {
                created?;
                fs::rename(file, &path)?;
                return Ok((path.clone(), fs::metadata(path)?.len()));
            }
        }
    }
}

fn safe_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain: String =
        last.chars().map(|c| if c.is_alphanumeric() || " .-_()+,".contains(c) { c } else { '_' }).collect();
    let start = plain.ceil_char_boundary(plain.len().saturating_sub(MAX_NAME_BYTES));
    // A leading dot hides a file, and a leading dash makes it an option.
    let name = plain[start..].trim_start_matches(['.', '-', ' ']).trim_end_matches(['.', ' ']);
    match name {
        "" => "download".into(),
        device if files::is_device_name(device) => format!("_{device}"),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_the_folder_or_hide() {
        for (suggested, safe) in [
            ("../../.bashrc", "bashrc"),
            ("a\\b\n$(x).csv", "b__(x).csv"),
            ("..", "download"),
            ("báo cáo.pdf", "báo cáo.pdf"),
        ] {
            assert_eq!(safe_name(suggested), safe);
        }
        assert!(safe_name(&format!("{}.csv", "é".repeat(300))).ends_with(".csv"));
    }

    #[test]
    fn a_sweep_spares_live_folders_and_finished_files() {
        let parent = tempfile::tempdir().unwrap();
        let [live, dead, used] = ["live", "dead", "used"].map(|name| parent.path().join(format!("{OUR_FOLDER}{name}")));
        [&live, &dead, &used].iter().for_each(|kept| fs::create_dir_all(kept.join(INCOMING)).unwrap());
        fs::write(used.join("a.csv"), "one").unwrap();
        let lock = File::open(&live).unwrap();
        lock.lock().unwrap();
        sweep(parent.path());
        assert!(live.join(INCOMING).exists() && !dead.exists());
        assert!(used.join("a.csv").exists() && !used.join(INCOMING).exists());
    }

    #[test]
    fn an_earlier_file_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        for (content, name) in [("one", "a.csv"), ("three", "a (2).csv")] {
            fs::write(folder.path().join("part"), content).unwrap();
            let kept = keep(&folder.path().join("part"), "a.csv", folder.path()).unwrap();
            assert_eq!(kept, (folder.path().join(name), content.len() as u64));
        }
        assert_eq!(fs::read_to_string(folder.path().join("a.csv")).unwrap(), "one");
    }
}
