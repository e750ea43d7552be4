//! The files of an upload: which may be given, and whether they suit the page's chooser.

use std::path::{Path, PathBuf};

use tabhand_snapshot::quote;

use crate::browser::Browser;
use crate::error::ErrorKind;
use crate::facts::{Done, Problem, Step, invalid};
use crate::protocol::{Chooser, Mention};
use crate::uploads::Uploads;

const MAX_IN_FOLDER: usize = 10_000;

/// Files that have been checked for one chooser.
pub(super) struct Files {
    pub paths: Vec<PathBuf>,
    /// With those in a folder.
    count: usize,
    are_dropped: bool,
}

impl Files {
    pub fn for_chooser(browser: &Browser, written: &[String], chooser: &Chooser, input: &Mention) -> Step<Self> {
        let paths = checked_files(browser, written)?;
        let has_folder = paths.iter().any(|file| file.is_dir());
        if chooser.folder != has_folder || (paths.len() > 1 && (chooser.folder || !chooser.multiple)) {
            let problem = match (chooser.drops, chooser.folder, has_folder) {
                (true, ..) => Problem::NoChooser,
                (_, true, _) => Problem::WantsFolder,
                (_, _, true) => Problem::WantsFiles,
                _ => Problem::OneFile,
            };
            return Err(problem(input.clone()).into());
        }
        let count = if has_folder { count_files(browser, &paths[0])? } else { paths.len() };
        Ok(Self { paths, count, are_dropped: chooser.drops })
    }

    /// `taken` is `None` if the page has gone on, and cannot be asked.
    pub fn taken_by(self, input: Mention, taken: Option<usize>) -> Step<Done> {
        match taken.filter(|taken| *taken < self.count) {
            Some(0) if self.are_dropped => Err(Problem::NoChooser(input).into()),
            Some(taken) => Err(Problem::FilesDropped { input, taken, given: self.count }.into()),
            None => Ok(Done::Uploaded { input, files: self.paths }),
        }
    }
}

pub(crate) fn checked_files(browser: &Browser, written: &[String]) -> Step<Vec<PathBuf>> {
    if written.is_empty() {
        return Err(invalid(ErrorKind::Argument, "give the path of at least one file."));
    }
    written.iter().map(|path| uploadable(browser, Path::new(path))).collect()
}

/// Checks every file in a folder, and counts them.
fn count_files(browser: &Browser, folder: &Path) -> Step<usize> {
    let shown = quote(&folder.to_string_lossy());
    let unreadable = |error| invalid(ErrorKind::File, format!("not uploaded: {shown}: {error}. Check the path."));
    let (mut folders, mut count, mut seen) = (vec![folder.to_owned()], 0, 0);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().map_err(unreadable)? {
            let path = uploadable(browser, &entry.map_err(unreadable)?.path())?;
            count += usize::from(path.is_file());
            folders.extend(path.is_dir().then_some(path));
            seen += 1;
            if seen > MAX_IN_FOLDER {
                let message =
                    format!("not uploaded: {shown} holds more than {MAX_IN_FOLDER} files. Upload a smaller folder.");
                return Err(invalid(ErrorKind::Limit, message));
            }
        }
    }
    if count == 0 {
        return Err(invalid(ErrorKind::File, format!("not uploaded: {shown} holds no file.")));
    }
    Ok(count)
}

/// Links are followed first, so that none leads out of an allowed folder.
fn uploadable(browser: &Browser, path: &Path) -> Step<PathBuf> {
    let shown = quote(&path.to_string_lossy());
    let (settings, vault) = (browser.settings(), browser.vault());
    let uploads = Uploads {
        named: settings.upload_dirs.as_deref(),
        guard: settings.upload_guard.as_ref(),
        downloads: browser.state()?.all_downloads().to_vec(),
        holds_secret: &|text| vault.without_secrets(text) != text,
    };
    let forbidden = |why: String| invalid(ErrorKind::Forbidden, format!("not uploaded: {shown} {why}"));
    let file = dunce::canonicalize(path).map_err(|error| match uploads.has_no_folder() {
        true => forbidden(uploads.outside()),
        false => invalid(ErrorKind::File, format!("not uploaded: {shown}: {error}. Check the path.")),
    })?;
    if let Some(why) = uploads.refusal(path, &file) {
        return Err(forbidden(why));
    }
    if !file.is_file() && !file.is_dir() {
        return Err(invalid(ErrorKind::File, format!("not uploaded: {shown} is not a file or a folder.")));
    }
    Ok(file)
}
