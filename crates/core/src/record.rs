//! Records what a task does as a flow, which `tabhand run` replays.

use std::io::{self};
use std::path::{Path, PathBuf};

use crate::durable::Derived;
use crate::file::write_whole;
use crate::refs::Target;
use crate::transcript::{RecordedCall, Transcript};
use crate::{Error, ErrorKind, Result, TabAction, Task};

pub(crate) struct Recorder {
    transcript: Transcript,
    destination: Destination,
    /// What the next call is about to do.
    intended: Option<RecordedCall>,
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
    fn new(destination: Destination) -> Self {
        Self { transcript: Transcript::default(), destination, intended: None, current: None }
    }

    pub fn in_folder(folder: PathBuf) -> Self {
        Self::new(Destination::Folder(folder))
    }

    /// A call that was cancelled must not be taken for a part of the next one.
    pub fn begin_call(&mut self) {
        self.current = self.intended.take().map(|call| (call, Vec::new()));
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

impl Task {
    /// Records every action from now on as a flow, which starts on the current page. Replaces an earlier recording.
    ///
    /// With a file, the flow is written there after each step. It holds no secret and no password.
    pub fn start_recording(&mut self, file: Option<&Path>) -> Result<()> {
        let mut recorder = Recorder::new(file.map_or(Destination::Memory, |file| Destination::File(file.into())));
        if let Some((url, title)) = self.place().filter(|(url, _)| !url.is_empty() && url != "about:blank") {
            recorder.transcript.add(RecordedCall::Open(url), Vec::new(), &self.vault);
            recorder.transcript.arrive_at(&title);
        }
        recorder.save()?;
        self.recorder = Some(Box::new(recorder));
        Ok(())
    }

    /// Ends the recording, and returns the text of its flow. `None` if there was none.
    pub fn stop_recording(&mut self) -> Option<String> {
        self.recorder.take().map(|recorder| recorder.transcript.text())
    }

    fn place(&self) -> Option<(String, String)> {
        let inbox = self.session.as_ref()?.inbox();
        inbox.current_tab().map(|tab| (tab.url.clone(), self.vault.masked(&tab.title)))
    }

    /// Says what the call that follows does. It costs nothing unless the task is recorded.
    pub(crate) fn intend(&mut self, call: impl FnOnce() -> RecordedCall) {
        if let Some(recorder) = &mut self.recorder {
            recorder.intended = Some(call());
        }
    }

    /// Names an element of the current step, while the page still shows it.
    pub(crate) async fn record_target(&mut self, target: &Target) {
        if self.recorder.as_ref().is_some_and(|recorder| recorder.current.is_some()) {
            let derived = Box::pin(self.derive(target)).await.ok();
            if let Some((_, targets)) = self.recorder.as_mut().and_then(|recorder| recorder.current.as_mut()) {
                targets.push(derived);
            }
        }
    }

    /// Says whether the next field of a form was set.
    pub(crate) fn record_field(&mut self, was_set: bool) {
        if let Some((RecordedCall::Fill { set, .. }, _)) =
            self.recorder.as_mut().and_then(|recorder| recorder.current.as_mut())
        {
            set.push(was_set);
        }
    }

    /// Ends the current step. `failure` is why the call failed, if it did.
    pub(crate) fn record_outcome(&mut self, failure: Option<ErrorKind>) {
        let Some((mut call, mut targets)) = self.recorder.as_mut().and_then(|recorder| recorder.current.take()) else {
            return;
        };
        if matches!(call, RecordedCall::Tabs(TabAction::List)) {
            return;
        }
        let title = self.place().map(|(_, title)| title);
        let Some(recorder) = &mut self.recorder else { return };
        match (failure, &mut call) {
            (None, _) => {}
            (Some(_), RecordedCall::Fill { fields, then, .. }) => {
                *then = crate::Then::Stay;
                targets.truncate(fields.len());
            }
            // A leave-page prompt interrupts a step that goes on once it is answered.
            (Some(ErrorKind::Dialog), _) if self.has_acted => {}
            (Some(_), _) if self.has_acted => call = RecordedCall::Remark("a step failed here, and is left out"),
            (Some(_), _) => return,
        }
        recorder.transcript.add(call, targets, &self.vault);
        title.iter().filter(|_| failure.is_none()).for_each(|title| recorder.transcript.arrive_at(title));
        if let Err(error) = recorder.save() {
            tracing::warn!("{error}");
            self.note(error.to_string());
        }
    }
}
