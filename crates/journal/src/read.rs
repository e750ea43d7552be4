//! Lists a journal's runs, and reads one.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Entry, Header, PREFIX, Request, VERSION};

/// The calls of one task.
#[derive(Debug)]
pub struct Run {
    /// Its file.
    pub path: PathBuf,
    /// In their order.
    pub entries: Vec<Entry>,
    /// How many lines could not be read, as after a full disk.
    pub damaged: usize,
    /// For a call whose request failed after it had ended, the call that heard of that. Both count from 0.
    pub(crate) heard_in: HashMap<usize, usize>,
}

/// A request that fails after its call is written down again with a later one. This moves it to the call that sent it.
fn return_late_failures(entries: &mut [Entry]) -> HashMap<usize, usize> {
    // A line starts with the request's id and method, and has its address in quotes.
    let identity = |line: &str| {
        let start: Vec<_> = line.splitn(3, ' ').take(2).collect();
        Some(format!("{} {}", start.join(" "), line.split('"').nth(1)?))
    };
    let (mut open, mut heard_in) = (HashMap::<String, (usize, usize)>::new(), HashMap::new());
    for call in 0..entries.len() {
        for request in std::mem::take(&mut entries[call].requests) {
            let identity = identity(&request.line).unwrap_or_default();
            if let Some((sender, at)) = open.remove(&identity).filter(|(sender, _)| request.failed && *sender < call) {
                entries[sender].requests[at] = Request { line: request.line + ", after this call", failed: true };
                heard_in.entry(sender).or_insert(call);
                continue;
            }
            // One that has ended says how long it took.
            if !request.failed && !request.line.rsplit('"').next().is_some_and(|end| end.contains(" ms")) {
                open.insert(identity, (call, entries[call].requests.len()));
            }
            entries[call].requests.push(request);
        }
    }
    heard_in
}

/// The run that a file belongs to, if its name is one that we give: `run-20310423-100000-aB3x`.
pub(crate) fn run_of(file: &str) -> Option<&str> {
    let (run, ending) = file.split_once('.')?;
    let parts: Vec<_> = run.strip_prefix(PREFIX)?.split('-').collect();
    let is_ours = matches!(parts[..], [day, clock, mark] if day.len() == 8 && clock.len() == 6 && mark.len() == 4);
    (is_ours && (ending == "jsonl" || ending.ends_with(".png"))).then_some(run)
}

/// The files of the runs, oldest first.
pub fn runs(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_run = |name: &str| name.ends_with(".jsonl") && run_of(name).is_some();
    let files = std::fs::read_dir(folder)?.flatten().filter(|file| file.file_name().to_str().is_some_and(is_run));
    let mut files: Vec<_> =
        files.map(|file| (file.metadata().and_then(|it| it.modified()).ok(), file.path())).collect();
    files.sort();
    Ok(files.into_iter().map(|(_, path)| path).collect())
}

impl Run {
    /// Reads every line that is whole.
    pub fn read(path: &Path) -> io::Result<Self> {
        let bytes = std::fs::read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
        match lines.next().and_then(|line| serde_json::from_str(line).ok()) {
            Some(Header { tabhand_journal: VERSION }) => {}
            Some(Header { tabhand_journal: other }) => {
                let why = format!("it is version {other} of the format, and this tabhand reads version {VERSION}");
                return Err(io::Error::other(why));
            }
            None => return Err(io::Error::other("it is not a journal of tabhand")),
        }
        let read: Vec<Option<Entry>> = lines.map(|line| serde_json::from_str(line).ok()).collect();
        let damaged = read.iter().filter(|entry| entry.is_none()).count();
        let mut entries: Vec<_> = read.into_iter().flatten().collect();
        let heard_in = return_late_failures(&mut entries);
        Ok(Self { path: path.into(), entries, damaged, heard_in })
    }

    /// Its file's name, without the ending.
    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Such as `task "a", 12 calls, 1 with a fault`.
    pub fn summary(&self) -> String {
        let (calls, faults) = (self.entries.len(), self.entries.iter().filter(|entry| entry.has_fault()).count());
        let task = self.entries.first().filter(|entry| !entry.task.is_empty());
        let parts = [
            task.map(|entry| format!("task {:?}", entry.task)),
            Some(format!("{calls} call{}", if calls == 1 { "" } else { "s" })),
            (faults > 0).then(|| format!("{faults} with a fault")),
            (self.damaged > 0).then(|| format!("{} that cannot be read", self.damaged)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// A journal may come from someone else, so it can name no file but a picture beside it.
    pub(crate) fn picture(&self, entry: &Entry) -> Option<Vec<u8>> {
        let name = entry.picture.as_deref().filter(|name| run_of(name).is_some() && !name.contains(['/', '\\']))?;
        std::fs::read(self.path.with_file_name(name)).ok()
    }
}

#[test]
fn version_1_opens_and_a_cut_line_is_counted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let call = r#"{"time":"2031-04-23T10:00:00.000Z","task":"a","tool":"browser_back","arguments":{},"millis":3,"reply":"no","error":"refused","requests":[{"line":"r1 GET 500","failed":true}],"console":["x"],"picture":"../a.png"}"#;
    std::fs::write(&file, format!("{{\"tabhand_journal\":1}}\n{call}\n{}", &call[..40])).unwrap();
    let run = Run::read(file.path()).unwrap();
    assert_eq!(run.summary(), "task \"a\", 1 call, 1 with a fault, 1 that cannot be read");
    assert_eq!(serde_json::to_string(&run.entries[0]).unwrap(), call);
    std::fs::write(&file, "{\"tabhand_journal\":2}\n").unwrap();
    assert!(Run::read(file.path()).unwrap_err().to_string().contains("version 2"));
}
