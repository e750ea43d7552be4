//! Records what a task does as a flow, which `tabhand run` replays, and as a trail, from which a job is made.

mod effect;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use tabhand_flow::Reading;
use tabhand_flow::trail::Trail;

use crate::browser::Browser;
use crate::error::{Error, ErrorKind, Result};
use crate::facts::Target;
use crate::file::write_whole;
use crate::observe::{Derived, Observer};
use crate::options::{TabAction, Then};
pub(crate) use transcript::RecordedCall;
use transcript::Transcript;

/// A task's recording and its trail. With neither, every method costs nothing.
#[derive(Default)]
pub(crate) struct Recording {
    flow: Option<Box<Recorder>>,
    trail: Option<Box<Transcript>>,
    keeps_trail: bool,
    /// What the next call is about to do.
    next: Option<Box<RecordedCall>>,
    current: Option<Box<Current>>,
    writes: effect::Writes,
}

struct Current {
    call: RecordedCall,
    /// Its elements. `None` stands for one that nothing names.
    targets: Vec<Option<Derived>>,
}

struct Recorder {
    transcript: Transcript,
    destination: Destination,
}

enum Destination {
    Memory,
    File(PathBuf),
    /// A new file in it, made at the first step.
    Folder(PathBuf),
}

impl Recorder {
    fn new(destination: Destination) -> Box<Self> {
        Box::new(Self { transcript: Transcript::default(), destination })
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

/// One that begins by opening the current page.
fn transcript_from(page: &Observer) -> Transcript {
    let (mut transcript, browser) = (Transcript::default(), page.browser());
    if let Some(url) = browser.about_tab(|tab| tab.url.clone()).filter(|url| !url.is_empty() && url != "about:blank") {
        transcript.add(RecordedCall::Open(url), Vec::new(), effect::on_page(page), browser.vault());
    }
    transcript
}

impl Recording {
    /// With a folder, the task is recorded from its start.
    pub fn new(folder: Option<PathBuf>, keeps_trail: bool) -> Self {
        let flow = folder.map(|folder| Recorder::new(Destination::Folder(folder)));
        Self { flow, trail: keeps_trail.then(Box::default), keeps_trail, ..Self::default() }
    }

    /// Begins a flow on the current page, in place of any earlier one.
    pub fn start(&mut self, file: Option<&Path>, page: &Observer) -> Result<()> {
        let mut recorder = Recorder::new(file.map_or(Destination::Memory, |file| Destination::File(file.into())));
        recorder.transcript = transcript_from(page);
        recorder.save()?;
        self.flow = Some(recorder);
        Ok(())
    }

    pub fn stop(&mut self) -> Option<String> {
        self.flow.take().map(|recorder| recorder.transcript.text())
    }

    pub fn trail(&self) -> Option<Trail> {
        self.keeps_trail.then(|| self.trail.as_ref().map(|trail| trail.trail()).unwrap_or_default())
    }

    pub fn begin_trail(&mut self, page: &Observer) {
        self.trail = self.keeps_trail.then(|| transcript_from(page).into());
        self.writes = effect::Writes::default();
    }

    pub fn pause_trail(&mut self) {
        self.trail = None;
    }

    pub fn trail_length(&self) -> usize {
        self.trail.as_ref().map_or(0, |trail| trail.len())
    }

    /// Only a job returns what was read. It replaces the steps beyond `length`, such as the clicks on a pager.
    pub fn add_reading(&mut self, length: usize, reading: Reading, page: &Observer) {
        if let Some(trail) = self.trail.as_mut().filter(|trail| !trail.is_full()) {
            trail.truncate(length);
            trail.add(
                RecordedCall::Literal(vec![tabhand_flow::Step::Read(String::new(), reading)]),
                Vec::new(),
                effect::on_page(page),
                page.browser().vault(),
            );
        }
    }

    pub fn has_trail(&self) -> bool {
        self.trail.is_some()
    }

    /// Says what the call that follows does.
    pub fn next(&mut self, call: impl FnOnce() -> RecordedCall) {
        self.next = (self.flow.is_some() || self.trail.is_some()).then(|| call().into());
    }

    /// A call that was cancelled must not be taken for a part of the next one.
    pub fn begin_call(&mut self, browser: &mut Browser) {
        self.current = self.next.take().map(|call| Current { call: *call, targets: Vec::new() }.into());
        if self.current.is_some() {
            self.writes.pass_over(browser);
        }
    }

    /// Names an element of the current call, while the page still shows it.
    pub async fn add_target(&mut self, page: &mut Observer, target: &Target) {
        if let Some(current) = &mut self.current {
            current.targets.push(Box::pin(page.derive(target)).await.ok());
        }
    }

    /// Says what the current call has turned out to be.
    pub fn replace(&mut self, call: RecordedCall) {
        if let Some(current) = &mut self.current {
            current.call = call;
        }
    }

    /// Says which fields of a form were set.
    pub fn set_fields(&mut self, were_set: Vec<bool>) {
        if let Some(Current { call: RecordedCall::Fill { set, .. }, .. }) = self.current.as_deref_mut() {
            *set = were_set;
        }
    }

    /// `failure` is why the call failed, if it did.
    pub fn end_call(&mut self, failure: Option<ErrorKind>, page: &mut Observer) -> Result<()> {
        let Some(Current { mut call, mut targets }) = self.current.take().map(|current| *current) else {
            return Ok(());
        };
        match (failure, &mut call) {
            (_, RecordedCall::Tabs(TabAction::List)) => return Ok(()),
            (None, _) => {}
            (Some(_), RecordedCall::Fill { fields, then, .. }) => {
                *then = Then::Stay;
                targets.truncate(fields.len());
            }
            (Some(_), _) if page.browser().sent() == 0 => return Ok(()),
            // A leave-page prompt interrupts a step that goes on once it is answered.
            (Some(ErrorKind::Dialog), _) => {}
            (Some(_), _) => call = RecordedCall::Remark("a step failed here, and is left out"),
        }
        let mut effect = effect::on_page(page);
        effect.sent = self.writes.take(page.browser_mut());
        effect.is_idle = page.browser().turn.changed_nothing && effect.sent.is_empty();
        let vault = page.browser().vault();
        if let Some(trail) = self.trail.as_mut().filter(|trail| !trail.is_full()) {
            trail.add(call.clone(), targets.clone(), effect.clone(), vault);
        }
        let Some(recorder) = &mut self.flow else { return Ok(()) };
        recorder.transcript.add(call, targets, effect, vault);
        recorder.save()
    }
}
