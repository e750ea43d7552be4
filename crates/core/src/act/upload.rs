//! Uploads, through a file input or through the button that opens a chooser.

use std::path::{Path, PathBuf};

use tabhand_snapshot::quote;

use super::Action;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, Target, invalid};
use crate::protocol::{FilesTaken, OfferChooser, ReadyUpload, Refusal};

impl Action<'_> {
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
        match if is_there { self.page.call_on(&target, &OfferChooser {}).await? } else { None } {
            None => return Err(Problem::NoChooser(input).into()),
            Some(chooser) if !chooser.multiple && files.len() > 1 => return Err(Problem::OneFile(input).into()),
            Some(_) => {}
        }
        let set = self.browser().set_files(&self.tab, &self.frame, &files).await;
        let taken = match self.unless_interrupted(set).await? {
            Some(()) => self.count_taken(&target).await?,
            None => None,
        };
        self.changed_values += u32::from(taken != Some(0));
        match taken.filter(|taken| *taken < files.len()) {
            Some(taken) => Err(Problem::FilesDropped { input, taken, given: files.len() }.into()),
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

    /// Links are followed first, so that none leads out of an allowed folder.
    fn uploadable(&self, path: &Path) -> Step<PathBuf> {
        let shown = quote(&path.to_string_lossy());
        let file = path
            .canonicalize()
            .map_err(|error| invalid(ErrorKind::File, format!("not uploaded: {shown}: {error}. Check the path.")))?;
        if let Some(folders) = &self.browser().settings().upload_dirs
            && !folders.iter().filter_map(|folder| folder.canonicalize().ok()).any(|folder| file.starts_with(folder))
        {
            let allowed: Vec<String> = folders.iter().map(|folder| quote(&folder.to_string_lossy())).collect();
            let message = format!(
                "not uploaded: {shown} is outside the folders that uploads may come from ({}). Only the user can add one.",
                allowed.join(", ")
            );
            return Err(invalid(ErrorKind::Forbidden, message));
        }
        if !file.is_file() {
            return Err(invalid(
                ErrorKind::File,
                format!("not uploaded: {shown} is not a file. Name each file in it."),
            ));
        }
        Ok(file)
    }
}
