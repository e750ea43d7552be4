//! What happened beside a call, kept until a reply tells the agent.

use std::path::PathBuf;
use std::time::Duration;

use tabhand_backend::Dialog;
use tabhand_snapshot::Node;

use super::target::Target;
use crate::error::Error;
use crate::protocol::{Mention, Prompt, Wall};

/// A page that opens tabs or starts downloads in a loop must not fill the memory. The rest is counted.
const KEPT_OF_A_TOPIC: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Note {
    BrowserLost {
        reason: String,
        url: String,
    },
    TabReplaced {
        crashed: bool,
        url: String,
    },
    ScriptStopped,
    Dialog(Dialog),
    /// Someone else closed it: a cloud provider, or a person at the browser.
    DialogGone(Dialog),
    /// A document that the URL policy forbids reached the browser.
    Forbidden {
        url: String,
        is_top: bool,
    },
    HttpStatus(u16),
    RequestFailed(Box<FailedRequest>),
    /// With where it was thrown.
    Exception(String, Option<String>),
    /// A request that writes. Its address is not masked yet.
    Sent {
        method: String,
        url: String,
        status: Option<u16>,
    },
    LoggedError(String),
    /// A fixed response answered this address.
    Fixed(String),
    Offline,
    Busy(Busy),
    Later(Later),
    TabOpened {
        number: u32,
        is_current: bool,
    },
    TabClosed {
        number: u32,
        back_on: Option<u32>,
    },
    Downloaded {
        path: PathBuf,
        bytes: u64,
    },
    DownloadFailed {
        name: String,
        why: String,
    },
    Wall(Wall),
    /// The placeholders that may be typed on a site.
    Secrets(Vec<String>),
    /// Otherwise it was too large.
    NotCopied {
        is_secret: bool,
    },
    AsksForFile,
    NothingOpened,
    PromptDeclined(Prompt),
    PdfUnread(NoPdf),
    NotPrinted,
    Redrawn {
        was: Target,
        now: Mention,
    },
    /// A write that the guard kept back. Its address is not masked yet.
    NotSent {
        method: String,
        url: String,
        why: Unsent,
    },
    Approved {
        method: String,
        url: String,
    },
    /// A question is still open.
    Held,
    /// The tabs that were closed because the task has been on a private site.
    UnapprovedTabs(usize),
    /// The element that a locator was taken for, where no line has its very words.
    Meant {
        locator: String,
        node: Box<Node>,
    },
    ScrolledToMatch,
    /// The lists that draw only a part were scrolled through, and put back.
    Swept {
        is_whole: bool,
    },
    /// The page is past the limits on size or depth.
    Cut,
    RecordingFailed(Error),
    RequestBlocked {
        origin: String,
    },
}

/// Why the guard kept a write back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unsent {
    ReadOnly,
    /// No action of the agent's led to it.
    Unprompted,
    NobodyToAsk,
    TooMany,
    Refused,
    Unanswered,
}

impl Unsent {
    pub fn was_asked(self) -> bool {
        !matches!(self, Self::ReadOnly | Self::Unprompted)
    }
}

/// Notes of one topic are merged when there are many. The order is their rank: what matters most comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Recovery,
    Unsent,
    Approved,
    Dialog,
    TabOpened,
    TabClosed,
    HttpStatus,
    Offline,
    Fixed,
    FailedRequest,
    Sent,
    Exception,
    Download,
    FailedDownload,
    Busy,
    Advice,
    Redrawn,
    BlockedRequest,
}

/// A request of an action's own. Its texts are not masked yet.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FailedRequest {
    pub number: u64,
    pub method: String,
    pub url: String,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub body: Option<String>,
}

/// Why a PDF's text, or a part of it, is not shown.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "some arise only with the feature `pdf`, and one only without")]
pub(crate) enum NoPdf {
    Loading,
    /// The browser's viewer does not give the file out.
    Withheld,
    Locked,
    Damaged,
    TooLarge,
    OverLimit,
    NoWorker,
    NotBuilt,
    /// The pages from this one on did not fit the limits.
    From(usize),
    /// The same for the pages before this one.
    Before(usize),
}

#[cfg(feature = "pdf")]
impl From<tabhand_pdf::Unreadable> for NoPdf {
    fn from(why: tabhand_pdf::Unreadable) -> Self {
        use tabhand_pdf::Unreadable;
        match why {
            Unreadable::Damaged => Self::Damaged,
            Unreadable::Locked => Self::Locked,
            Unreadable::OverLimit => Self::OverLimit,
            Unreadable::NoWorker => Self::NoWorker,
        }
    }
}

/// What was still pending when time ran out.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Busy {
    Request(String),
    Download(String),
    Document,
    Frame,
    Stream,
    Blank,
    /// Only the page says so.
    Said,
    Animation,
    Timer,
    /// A render in slices, or work that the browser does for the page.
    Task,
}

/// Work of an action that was not waited for.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Later {
    Timer {
        delay: Duration,
        is_far: bool,
    },
    Stream,
    Poll(String),
    /// With no address, the page loads itself again.
    Refresh {
        after: Duration,
        to: Option<String>,
    },
    /// A busy sign that has outlasted a wait.
    Sign,
    /// A progress bar that the action has moved, beside a timer that keeps running.
    Bar,
    /// A link's download, of which the browser tells only once the server answers.
    Download,
    Answer,
    /// A request that no hook follows, such as an image's or a video's.
    Request(String),
    Loop,
}

impl Note {
    /// Whether it is told only in place of `nothing changed`, since beside a change it would mostly be noise.
    pub fn is_trace(&self) -> bool {
        use Later::{Answer, Loop, Request, Timer};
        matches!(
            self,
            Self::Sent { .. }
                | Self::LoggedError(_)
                | Self::Later(Timer { is_far: true, .. } | Answer | Request(_) | Loop)
        )
    }

    pub fn topic(&self) -> Topic {
        match self {
            Self::BrowserLost { .. } | Self::TabReplaced { .. } | Self::ScriptStopped => Topic::Recovery,
            Self::Dialog(_) | Self::PromptDeclined(_) => Topic::Dialog,
            Self::HttpStatus(_) => Topic::HttpStatus,
            Self::RequestFailed(_) => Topic::FailedRequest,
            Self::Sent { .. } => Topic::Sent,
            Self::Fixed(_) => Topic::Fixed,
            Self::Offline => Topic::Offline,
            Self::Exception(..) | Self::LoggedError(_) => Topic::Exception,
            Self::Busy(_) | Self::Later(_) => Topic::Busy,
            Self::TabOpened { .. } => Topic::TabOpened,
            Self::TabClosed { .. } => Topic::TabClosed,
            Self::DialogGone(_) => Topic::Dialog,
            Self::Forbidden { .. } => Topic::Recovery,
            Self::Downloaded { .. } => Topic::Download,
            Self::DownloadFailed { .. } => Topic::FailedDownload,
            Self::AsksForFile | Self::NothingOpened | Self::Cut | Self::RecordingFailed(_) => Topic::Advice,
            Self::PdfUnread(_) | Self::NotPrinted | Self::Wall(_) => Topic::Advice,
            Self::Secrets(_) | Self::NotCopied { .. } => Topic::Advice,
            Self::Meant { .. } | Self::ScrolledToMatch | Self::Swept { .. } => Topic::Advice,
            Self::NotSent { .. } | Self::Held => Topic::Unsent,
            Self::Approved { .. } => Topic::Approved,
            Self::UnapprovedTabs(_) => Topic::TabClosed,
            Self::Redrawn { .. } => Topic::Redrawn,
            Self::RequestBlocked { .. } => Topic::BlockedRequest,
        }
    }
}

/// Notes that no reply has told yet. Each topic has its own room, so that none can push out another.
#[derive(Debug, Clone, Default)]
pub(crate) struct News {
    topics: std::collections::BTreeMap<Topic, (Vec<Note>, usize)>,
}

impl News {
    pub fn add(&mut self, note: Note) {
        let (kept, dropped) = self.topics.entry(note.topic()).or_default();
        if kept.contains(&note) {
            return;
        }
        if kept.len() == KEPT_OF_A_TOPIC {
            kept.remove(0);
            *dropped += 1;
        }
        kept.push(note);
    }

    pub fn retract(&mut self, note: &Note) {
        self.topics.values_mut().for_each(|(kept, _)| kept.retain(|other| other != note));
        self.topics.retain(|_, (kept, _)| !kept.is_empty());
    }

    pub fn is_empty(&self) -> bool {
        self.topics.is_empty()
    }

    /// Each topic by rank, with its latest notes and the number of all.
    pub fn by_topic(&self) -> impl Iterator<Item = (Topic, &[Note], usize)> {
        self.topics.iter().map(|(topic, (kept, dropped))| (*topic, &kept[..], kept.len() + dropped))
    }
}
