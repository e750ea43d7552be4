//! The files of the jobs.

use std::path::PathBuf;

use tabhand_core::{Error, ErrorKind, Result};
use tabhand_job::Job;

use super::{JobOptions, wrong};
use crate::source::{self, Mistakes};

const EXTENSION: &str = "job";

impl JobOptions {
    /// A name is never a path. Some file systems are blind to case, so all are.
    pub(super) fn path(&self, name: &str) -> Result<PathBuf> {
        let name = source::file_name(name).map_err(wrong)?;
        let known =
            self.names().into_iter().find(|known| source::composed(known).to_lowercase() == name.to_lowercase());
        Ok(self.dir.join(format!("{}.{EXTENSION}", known.unwrap_or(name))))
    }

    /// In order.
    pub(super) fn names(&self) -> Vec<String> {
        let paths = std::fs::read_dir(&self.dir).into_iter().flatten().flatten().map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        let names = paths.filter_map(|path| path.file_stem()?.to_str().map(String::from));
        let mut names: Vec<String> = names.filter(|name| source::file_name(name).is_ok()).collect();
        names.sort();
        names
    }

    /// The job, and the text of its file.
    pub(super) fn load(&self, name: &str) -> Result<(Job, String)> {
        let path = self.path(name)?;
        if !path.is_file() {
            let names = self.names();
            let advice = source::suggestion(name, &names.iter().map(String::as_str).collect::<Vec<_>>());
            return Err(Error::new(ErrorKind::NotFound, format!("not done: there is no job {name}. {advice}")));
        }
        let text = source::read(&path)?;
        match Job::parse(&text) {
            Ok(job) => Ok((job, text)),
            Err(found) => {
                let mut mistakes = Mistakes::default();
                found.into_iter().for_each(|(line, why)| mistakes.add(format!("{name}.{EXTENSION}:{line}"), why));
                mistakes.finish(()).and(Err(wrong("the job cannot be read")))
            }
        }
    }
}
