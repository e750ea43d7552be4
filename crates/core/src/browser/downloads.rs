//! Where downloads go, and the safe name under which each is saved.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// Leaves room for a counter within the 255 bytes that file systems allow.
const MAX_NAME_BYTES: usize = 200;

/// Where downloads go.
pub(crate) struct Folders {
    /// Where the browser writes. Inside `kept`, so that a finished file is moved by renaming it.
    incoming: Option<TempDir>,
    pub kept: PathBuf,
    is_ours: bool,
}

impl Folders {
    pub fn new(chosen: Option<&PathBuf>) -> io::Result<Self> {
        let kept = match chosen {
            Some(folder) => fs::create_dir_all(folder).and_then(|()| std::path::absolute(folder))?,
            None => tempfile::Builder::new().prefix("tabhand-downloads-").tempdir()?.keep(),
        };
        Ok(Self {
            incoming: Some(tempfile::Builder::new().prefix(".incoming-").tempdir_in(&kept)?),
            kept,
            is_ours: chosen.is_none(),
        })
    }

    pub fn incoming(&self) -> &Path {
        self.incoming.as_ref().map_or(&self.kept, TempDir::path)
    }
}

impl Drop for Folders {
    fn drop(&mut self) {
        self.incoming = None;
        // This fails if anything was downloaded, which is then the user's to keep.
        if self.is_ours {
            _ = fs::remove_dir(&self.kept);
        }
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
    if name.is_empty() { "download".into() } else { name.into() }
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
