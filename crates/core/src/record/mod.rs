//! Records what a task does as a flow, which `tabhand run` replays.

mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use crate::browser::Browser;
use crate::error::{Error, ErrorKind, Result};
use crate::facts::Target;
use crate::file::write_whole;
use crate::observe::{Derived, Observer};
use crate::options::{TabAction, Then};
pub(crate) use transcript::RecordedCall;
use transcript::Transcript;

/// A task's recording, if it has one. Without one, every method costs nothing.
pub(crate) struct Recording(Option<Box<Recorder>>);

struct Recorder {
    transcript: Transcript,
    destination: Destination,
    /// What the next call is about to do.
    next: Option<RecordedCall>,
    /// What the current call does, and to which elements. `None` stands for one that nothing names.
    current: Option<(RecordedCall, Vec<Option<Derived>>)>,
}

enum Destination {
    Memory,
    File(PathBuf),
    /// A new file in it, made at the first step.
    Folder(PathBuf),
}

impl Recorder {
    fn new(destination: Destination) -> Box<Self> {
        Box::new(Self { transcript: Transcript::default(), destination, next: None, current: None })
    }

    /// The file is whole after every step, so nothing is lost if the process is killed.
    fn save(&mut self) -> Result<()> {
        let failed = |path: &Path, error: io::Error| {
            let message = format!("the recording cannot be written to {}: {}.", path.display(), error.kind());
            Error::new(ErrorKind::File, message)
        };
        if let Destination::Folder(folder) = &self.destination {
            self.destination = Destination::File(claim_name(folder).map_err(|error| failed(folder, error))?);
        }
        let Destination::File(path) = &self.destination else { return Ok(()) };
        write_whole(path, self.transcript.text().as_bytes()).map_err(|error| failed(path, error))
    }
}

fn claim_name(folder: &Path) -> io::Result<PathBuf> {
    std::fs::create_dir_all(folder)?;
    let mut number = 0;
    loop {
        number += 1;
        let path = folder.join(format!("task-{number}.flow"));
        match std::fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|_| path),
        }
    }
}

impl Recording {
    /// With a folder, the task is recorded from its start.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self(folder.map(|folder| Recorder::new(Destination::Folder(folder))))
    }

    /// Begins a flow on the current page, in place of any earlier one.
    pub fn start(&mut self, file: Option<&Path>, browser: &Browser) -> Result<()> {
        let mut recorder = Recorder::new(file.map_or(Destination::Memory, |file| Destination::File(file.into())));
        let place = browser.about_tab(|tab| (tab.url.clone(), browser.vault().concealed(&tab.title)));
        if let Some((url, title)) = place.filter(|(url, _)| !url.is_empty() && url != "about:blank") {
            recorder.transcript.add(RecordedCall::Open(url), Vec::new(), browser.vault());
            recorder.transcript.arrive_at(&title);
        }
        recorder.save()?;
        self.0 = Some(recorder);
        Ok(())
    }

    pub fn stop(&mut self) -> Option<String> {
        self.0.take().map(|recorder| recorder.transcript.text())
    }

    /// Says what the call that follows does.
    pub fn next(&mut self, call: impl FnOnce() -> RecordedCall) {
        if let Some(recorder) = &mut self.0 {
            recorder.next = Some(call());
        }
    }

    /// A call that was cancelled must not be taken for a part of the next one.
    pub fn begin_call(&mut self) {
        if let Some(recorder) = &mut self.0 {
            recorder.current = recorder.next.take().map(|call| (call, Vec::new()));
        }
    }

    fn current(&mut self) -> Option<&mut (RecordedCall, Vec<Option<Derived>>)> {
        self.0.as_mut()?.current.as_mut()
    }

    /// Names an element of the current call, while the page still shows it.
    pub async fn add_target(&mut self, page: &mut Observer, target: &Target) {
        if let Some((_, targets)) = self.current() {
            targets.push(Box::pin(page.derive(target)).await.ok());
        }
    }

    /// Says what the current call has turned out to be.
    pub fn replace(&mut self, call: RecordedCall) {
        if let Some((current, _)) = self.current() {
            *current = call;
        }
    }

    /// Says which fields of a form were set.
    pub fn set_fields(&mut self, were_set: Vec<bool>) {
        if let Some((RecordedCall::Fill { set, .. }, _)) = self.current() {
            *set = were_set;
        }
    }

    /// `failure` is why the call failed, if it did.
    pub fn end_call(&mut self, failure: Option<ErrorKind>, browser: &Browser) -> Result<()> {
        let Some(recorder) = &mut self.0 else { return Ok(()) };
        let Some((mut call, mut targets)) = recorder.current.take() else { return Ok(()) };
        match (failure, &mut call) {
            (_, RecordedCall::Tabs(TabAction::List)) => return Ok(()),
            (None, _) => {}
            (Some(_), RecordedCall::Fill { fields, then, .. }) => {
                *then = Then::Stay;
                targets.truncate(fields.len());
            }
            (Some(_), _) if browser.sent() == 0 => return Ok(()),
            // A leave-page prompt interrupts a step that goes on once it is answered.
            (Some(ErrorKind::Dialog), _) => {}
            (Some(_), _) => call = RecordedCall::Remark("a step failed here, and is left out"),
        }
        recorder.transcript.add(call, targets, browser.vault());
        if let (None, Some(title)) = (failure, browser.about_tab(|tab| browser.vault().concealed(&tab.title))) {
            recorder.transcript.arrive_at(&title);
        }
        recorder.save()
    }
}
