//! Uploads, through a file input or through the button that opens a chooser.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;
use tabhand_snapshot::quote;

use crate::action::Action;
use crate::fault::{Fault, Step, fail};
use crate::refs::Target;
use crate::transcript::RecordedCall;
use crate::{ErrorKind, Reply, Result, Task};

#[derive(Debug, Deserialize)]
struct Chooser {
    multiple: bool,
}

impl Task {
    /// Gives local files to a file input, or to the chooser that clicking the element opens.
    pub async fn upload(&mut self, target: &str, paths: &[PathBuf]) -> Result<Reply> {
        self.intend(|| RecordedCall::Upload(paths.into()));
        run!(self, async {
            let (target, mut action) = (self.target(target).await?, self.action()?);
            let said = self.attach(&mut action, &target, paths).await?;
            action.said.extend(said);
            self.conclude(action).await
        })
    }

    /// Returns the sentence that says what was uploaded, unless the action has failed.
    pub(crate) async fn attach(
        &mut self,
        action: &mut Action,
        target: &Target,
        paths: &[PathBuf],
    ) -> Step<Option<String>> {
        let files = paths.iter().map(|path| self.uploadable(path)).collect::<Step<Vec<_>>>()?;
        if files.is_empty() {
            return Err(fail(ErrorKind::Argument, "give the path of at least one file."));
        }
        let (aimed, is_input) = self.ready::<bool>(action, target, "readyUpload", json!({})).await?;
        let (name, target) = (self.say(&aimed.target), Target { id: aimed.target.id, ..*target });
        let is_there = is_input || self.click_step(action, &target).await?;
        action.opened_chooser = false;
        let chooser: Option<Chooser> =
            if is_there { self.call_on(&target, "offerChooser", json!({})).await? } else { None };
        match chooser {
            None => action.fail(
                ErrorKind::NotApplied,
                format!("not uploaded: {name} was clicked, and asked for no file. Use the control that does."),
            ),
            Some(Chooser { multiple: false }) if files.len() > 1 => {
                action.fail(ErrorKind::Refused, format!("not uploaded: {name} takes one file at a time."))
            }
            Some(_) => {
                self.has_acted = true;
                let session = self.session()?;
                let set = session.interruptible(&action.tab, session.backend.set_files(&action.frame, &files)).await;
                let taken = match self.tolerate(action, set).await? {
                    Some(()) => self.count_taken(action, &target).await?,
                    None => None,
                };
                if let Some(taken) = taken.filter(|taken| *taken < files.len()) {
                    let advice = "A browser without a UTF-8 locale drops names beyond ASCII: rename those files.";
                    action.fail(
                        ErrorKind::NotApplied,
                        format!("not uploaded: {name} got {taken} of {} files. {advice}", files.len()),
                    );
                }
            }
        }
        let names: Vec<String> =
            files.iter().map(|file| quote(&file.file_name().unwrap_or_default().to_string_lossy())).collect();
        Ok(action.failure.is_none().then(|| format!("gave {} to {name}", names.join(", "))))
    }

    /// How many files the input got. `None` if the page has gone on, and cannot be asked.
    async fn count_taken(&mut self, action: &mut Action, target: &Target) -> Step<Option<usize>> {
        if !self.pause(action).await? {
            return Ok(None);
        }
        let taken = self.call_on(target, "filesTaken", json!({})).await;
        match taken {
            Err(Fault::Failed(error)) if error.kind() == ErrorKind::Stale => Ok(None),
            taken => self.tolerate(action, taken).await,
        }
    }

    /// Links are followed first, so that none leads out of an allowed folder.
    fn uploadable(&self, path: &Path) -> Step<PathBuf> {
        let shown = quote(&path.to_string_lossy());
        let file = path
            .canonicalize()
            .map_err(|error| fail(ErrorKind::File, format!("not uploaded: {shown}: {error}. Check the path.")))?;
        if let Some(folders) = &self.settings.upload_dirs
            && !folders.iter().filter_map(|folder| folder.canonicalize().ok()).any(|folder| file.starts_with(folder))
        {
            let allowed: Vec<String> = folders.iter().map(|folder| quote(&folder.to_string_lossy())).collect();
            let message = format!(
                "not uploaded: {shown} is outside the folders that uploads may come from ({}). Only the user can add one.",
                allowed.join(", ")
            );
            return Err(fail(ErrorKind::Forbidden, message));
        }
        if !file.is_file() {
            return Err(fail(ErrorKind::File, format!("not uploaded: {shown} is not a file. Name each file in it.")));
        }
        Ok(file)
    }
}
