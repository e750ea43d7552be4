//! Uploads, through a file input or through the button that opens a chooser.

use std::path::{Path, PathBuf};

use tabhand_snapshot::quote;

use super::Action;
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, Target, invalid};
use crate::protocol::{DropFiles, FilesTaken, OfferChooser, ReadyUpload, Refusal};
use crate::uploads::Uploads;

const MAX_IN_FOLDER: usize = 10_000;

impl Action<'_> {
    #[boxed]
    pub async fn upload(&mut self, target: &Target, paths: &[PathBuf]) -> Step<()> {
        let done = self.attach(target, paths).await?;
        self.did(done);
        Ok(())
    }

    pub(super) async fn attach(&mut self, target: &Target, paths: &[PathBuf]) -> Step<Done> {
        let files = paths.iter().map(|path| self.uploadable(path)).collect::<Step<Vec<_>>>()?;
        if files.is_empty() {
            return Err(invalid(ErrorKind::Argument, "give the path of at least one file."));
        }
        let (aimed, is_input) = self.ready(target, &ReadyUpload {}).await?;
        let (target, input) = (Target { id: aimed.target.id, ..*target }, aimed.target);
        let is_there = is_input || self.click_step(&target).await?;
        self.work.opened_chooser = false;
        if !is_there {
            return Err(Problem::NoChooser(input).into());
        }
        let chooser = self.page.call_on(&target, &OfferChooser {}).await?;
        let has_folder = files.iter().any(|file| file.is_dir());
        if chooser.folder != has_folder || (files.len() > 1 && (chooser.folder || !chooser.multiple)) {
            return Err(match (chooser.drops, chooser.folder, has_folder) {
                (true, ..) => Problem::NoChooser(input),
                (_, true, _) => Problem::WantsFolder(input),
                (_, _, true) => Problem::WantsFiles(input),
                _ => Problem::OneFile(input),
            }
            .into());
        }
        let given = if has_folder { self.count_files(&files[0])? } else { files.len() };
        let set = self.browser().set_files(&self.tab, &self.frame, &files).await;
        let taken = match self.unless_interrupted(set).await? {
            Some(()) if chooser.drops => {
                let dropped = self.page.call_on(&target, &DropFiles {}).await;
                match self.unless_interrupted(dropped).await? {
                    Some(0) => return Err(Problem::NoChooser(input).into()),
                    dropped => dropped,
                }
            }
            Some(()) => self.count_taken(&target).await?,
            None => None,
        };
        self.changed_values += u32::from(taken != Some(0));
        match taken.filter(|taken| *taken < given) {
            Some(taken) => Err(Problem::FilesDropped { input, taken, given }.into()),
            None => Ok(Done::Uploaded { input, files }),
        }
    }

    /// How many files the input got. `None` if the page has gone on, and cannot be asked.
    async fn count_taken(&mut self, target: &Target) -> Step<Option<usize>> {
        if !self.pause().await? {
            return Ok(None);
        }
        let taken = self.page.call_on(target, &FilesTaken {}).await;
        match taken {
            Err(Fault::Failed(why))
                if matches!(
                    *why,
                    Problem::LeftBehind(_) | Problem::Refused(Refusal::OtherDocument | Refusal::Stale { .. }, _)
                ) =>
            {
                Ok(None)
            }
            taken => self.unless_interrupted(taken).await,
        }
    }

    /// Checks every file in a folder, and counts them.
    fn count_files(&self, folder: &Path) -> Step<usize> {
        let shown = quote(&folder.to_string_lossy());
        let unreadable = |error| invalid(ErrorKind::File, format!("not uploaded: {shown}: {error}. Check the path."));
        let (mut folders, mut count, mut seen) = (vec![folder.to_owned()], 0, 0);
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir().map_err(unreadable)? {
                let path = self.uploadable(&entry.map_err(unreadable)?.path())?;
                count += usize::from(path.is_file());
                folders.extend(path.is_dir().then_some(path));
                seen += 1;
                if seen > MAX_IN_FOLDER {
                    let message = format!(
                        "not uploaded: {shown} holds more than {MAX_IN_FOLDER} files. Upload a smaller folder."
                    );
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
    fn uploadable(&self, path: &Path) -> Step<PathBuf> {
        let shown = quote(&path.to_string_lossy());
        let (browser, settings) = (self.browser(), self.browser().settings());
        let vault = browser.vault();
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
}
