//! Appends to a journal, and keeps its folder within a size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Entry, Header, PREFIX, VERSION};

/// A run goes on in a new file after this share of the limit, and the folder is trimmed as often.
const PARTS: u64 = 20;

/// A folder of runs, which several processes may share.
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    max_bytes: u64,
    written_since_trim: AtomicU64,
}

/// The file that a task's calls go to.
#[derive(Debug)]
pub struct RunFile {
    path: PathBuf,
    bytes: u64,
    calls: u32,
}

/// Makes it under a name that no other process has.
fn private_file(folder: &Path, stem: &str, ending: &str, random: usize) -> io::Result<(File, PathBuf)> {
    Ok(tabhand_platform::private_file_in(
        tempfile::Builder::new().prefix(stem).rand_bytes(random).suffix(ending),
        folder,
    )?
    .keep()?)
}

impl Journal {
    /// Nothing is made before the first entry.
    pub fn new(folder: PathBuf, max_bytes: u64) -> Self {
        Self { folder, max_bytes, written_since_trim: AtomicU64::new(max_bytes) }
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn begin_run(&self, time: &str) -> io::Result<RunFile> {
        tabhand_platform::ensure_private_folder(&self.folder)?;
        let digits: String = time.chars().filter(char::is_ascii_digit).take(14).collect();
        let (day, clock) = digits.split_at(digits.len().min(8));
        let (mut file, path) = private_file(&self.folder, &format!("{PREFIX}{day}-{clock}-"), ".jsonl", 4)?;
        file.write_all(format!("{}\n", serde_json::to_string(&Header { tabhand_journal: VERSION })?).as_bytes())?;
        Ok(RunFile { path, bytes: 0, calls: 0 })
    }

    /// The entry is one write, so a process that is killed leaves whole lines. After an error, a new run begins.
    pub fn append(&self, run: &mut Option<RunFile>, mut entry: Entry, picture: Option<&[u8]>) -> io::Result<()> {
        let part = self.max_bytes / PARTS;
        let open = run.take().filter(|run| run.bytes < part && run.path.exists());
        let mut open = open.map_or_else(|| self.begin_run(&entry.time), Ok)?;
        open.calls += 1;
        if let Some(png) = picture {
            let name = format!("{}.{}", open.path.file_stem().unwrap_or_default().display(), open.calls);
            private_file(&self.folder, &name, ".png", 0)?.0.write_all(png)?;
            entry.picture = Some(name + ".png");
        }
        let line = serde_json::to_string(&entry)? + "\n";
        File::options().append(true).open(&open.path)?.write_all(line.as_bytes())?;
        let bytes = (line.len() + picture.map_or(0, <[u8]>::len)) as u64;
        open.bytes += bytes;
        *run = Some(open);
        if self.written_since_trim.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes) >= part {
            self.written_since_trim.store(0, Ordering::Relaxed);
            self.trim(self.max_bytes - part)?;
        }
        Ok(())
    }

    /// Deletes the runs that were written to longest ago, each with its pictures. The newest always stays.
    fn trim(&self, max_bytes: u64) -> io::Result<()> {
        let mut runs = std::collections::HashMap::<String, (Option<std::time::SystemTime>, u64, Vec<PathBuf>)>::new();
        for file in fs::read_dir(&self.folder)?.flatten() {
            let (name, Ok(facts)) = (file.file_name().to_string_lossy().into_owned(), file.metadata()) else {
                continue;
            };
            if let Some(run) = crate::read::run_of(&name) {
                let (time, bytes, files) = runs.entry(run.into()).or_default();
                (*time, *bytes) = (facts.modified().ok().max(*time), *bytes + facts.len());
                files.push(file.path());
            }
        }
        let mut runs: Vec<_> = runs.into_values().collect();
        runs.sort();
        let mut kept = runs.pop().map_or(0, |(_, bytes, _)| bytes);
        for (_, bytes, files) in runs.into_iter().rev() {
            kept += bytes;
            // Another process may be trimming too.
            files.iter().filter(|_| kept > max_bytes).for_each(|file| _ = fs::remove_file(file));
        }
        Ok(())
    }
}

#[test]
fn the_folder_stays_within_its_limit_and_keeps_what_is_not_ours() {
    let folder = tempfile::tempdir().unwrap();
    let (journal, mut runs) = (Journal::new(folder.path().into(), 100_000), [None, None]);
    fs::write(folder.path().join("run-notes.jsonl"), "mine").unwrap();
    for call in 0..600 {
        let entry = Entry { time: "2031-04-23T10:00:00Z".into(), reply: format!("reply {call}"), ..Entry::default() };
        journal.append(&mut runs[call % 2], entry, Some(&[7; 1000])).unwrap();
        let size: u64 = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert!(size <= 101_000, "{size} bytes after call {call}");
    }
    let kept: Vec<_> = crate::runs(folder.path()).unwrap().iter().map(|path| crate::Run::read(path).unwrap()).collect();
    assert!(kept.iter().flat_map(|run| &run.entries).any(|entry| entry.reply == "reply 599"));
    assert!(folder.path().join("run-notes.jsonl").exists());
}
