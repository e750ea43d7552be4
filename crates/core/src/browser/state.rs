//! What a session's events add up to: its tabs, their dialogs and loads, the console, and news for the next reply.
//!
//! Other rooms read this state. Only this room changes it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tabhand_backend::{Dialog, Event, FrameId, Progress, TabId};
use tabhand_snapshot::shorten;
use tokio::time::Instant;

use super::exposure::Exposure;
use super::history::History;
use super::log::{Entry, Log};
use super::{downloads, stacks};
use crate::address::origin_of;
use crate::facts::Note;
use crate::output::ConsoleEntry;
use crate::policy::UrlPolicy;
use crate::secrets::Vault;

const MAX_CONSOLE_CHARS: usize = 2000;
const MAX_URL_CHARS: usize = 300;
const MAX_NEW_EXCEPTIONS: usize = 20;

#[derive(Debug, Clone)]
pub(crate) struct Tab {
    pub id: TabId,
    pub number: u32,
    pub opener: Option<TabId>,
    pub url: String,
    pub title: String,
    pub dialog: Option<Dialog>,
    /// Where the top frame is going, until it gets there.
    pub loading: Option<String>,
    /// How many navigations of the top frame have ended, in any way.
    pub navigations: u64,
    pub commits: u64,
    /// The address and the reason of the last navigation, if it failed.
    pub failure: Option<(String, String)>,
    pub crashed: bool,
    /// The frames that hold a document which the URL policy forbids, with its address. Nothing of them is shown.
    pub forbidden: HashMap<FrameId, String>,
    pub loading_frames: HashMap<FrameId, Instant>,
    /// How many scripts and style sheets have come.
    pub scripts_come: u64,
}

pub(crate) struct State {
    pub tabs: Vec<Tab>,
    pub current: Option<TabId>,
    /// The tab that the browser was last told to show.
    pub(super) activated: Option<TabId>,
    /// Whether an action is under way, so that a new tab is its doing.
    pub is_acting: bool,
    /// The tab in which an action was left open.
    pub(super) abandoned: Option<TabId>,
    /// Whether a person has the task, so that nothing of what the page does is logged.
    pub is_handed_over: bool,
    /// Why the session is gone.
    pub gone: Option<String>,
    /// The names of downloads that are under way, by id.
    pub downloading: HashMap<String, String>,
    pub downloads_started: u64,
    pub(super) history: History,
    /// Where the current tab last set out for, if the URL policy forbids it. After a redirect, that is its target.
    pub blocked: Option<String>,
    /// What the current tab has thrown since the action began, each with whether it had before.
    pub new_exceptions: Vec<(String, bool)>,
    pub exposure: Exposure,
    /// The first error that it has logged since then.
    pub new_error: Option<String>,
    download_dir: PathBuf,
    vault: Arc<Vault>,
    policy: UrlPolicy,
}

impl State {
    pub(super) fn new(download_dir: PathBuf, vault: Arc<Vault>, policy: UrlPolicy) -> Self {
        Self {
            tabs: Vec::new(),
            current: None,
            activated: None,
            is_acting: false,
            abandoned: None,
            is_handed_over: false,
            gone: None,
            downloading: HashMap::new(),
            downloads_started: 0,
            history: History::default(),
            blocked: None,
            new_exceptions: Vec::new(),
            exposure: Exposure::default(),
            new_error: None,
            download_dir,
            vault,
            policy,
        }
    }

    pub fn all_downloads(&self) -> &[PathBuf] {
        &self.history.all_downloads
    }

    /// Whether a download began while a tab was on a site that may know a secret.
    pub fn has_download_near_secret(&self) -> bool {
        self.history.has_download_near_secret
    }

    /// Takes a file that we made ourselves as a download.
    pub(super) fn save(&mut self, name: &str, bytes: &[u8]) {
        self.history.has_download_near_secret |= self.exposure.is_any_near();
        let write = || -> std::io::Result<PathBuf> {
            let mut file = tempfile::NamedTempFile::new_in(&self.download_dir)?;
            std::io::Write::write_all(&mut file, bytes)?;
            Ok(file.keep()?.1)
        };
        self.keep_download(
            self.vault.masked_file_name(self.exposure.is_any_near(), name),
            write().map_err(|error| error.to_string()),
        );
    }

    fn keep_download(&mut self, name: String, file: Result<PathBuf, String>) {
        let keep = |file: PathBuf| downloads::keep(&file, &name, &self.download_dir).map_err(|it| it.to_string());
        let note = match file.and_then(keep) {
            Ok((path, bytes)) => {
                self.history.downloaded.push(path.clone());
                self.history.all_downloads.push(path.clone());
                Note::Downloaded { path, bytes }
            }
            Err(why) => Note::DownloadFailed { name, why },
        };
        self.history.news.add(note);
    }

    pub fn log(&self) -> &Log {
        &self.history.log
    }

    pub fn tab(&self, id: &TabId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == *id)
    }

    pub(super) fn tab_mut(&mut self, id: &TabId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == *id)
    }

    pub fn current_tab(&self) -> Option<&Tab> {
        self.tab(self.current.as_ref()?)
    }

    pub(super) fn add_tab(&mut self, id: TabId, opener: Option<TabId>) -> u32 {
        self.history.last_tab_number += 1;
        let number = self.history.last_tab_number;
        self.tabs.push(Tab {
            id,
            number,
            opener,
            url: "about:blank".into(),
            title: String::new(),
            dialog: None,
            loading: None,
            navigations: 0,
            commits: 0,
            failure: None,
            crashed: false,
            forbidden: HashMap::new(),
            loading_frames: HashMap::new(),
            scripts_come: 0,
        });
        number
    }

    /// Returns the tab's number. If it was the current one, its opener or the newest tab takes over.
    pub(super) fn remove_tab(&mut self, id: &TabId) -> Option<u32> {
        let tab = self.tabs.remove(self.tabs.iter().position(|tab| tab.id == *id)?);
        if self.current.as_ref() == Some(id) {
            self.current =
                tab.opener.and_then(|opener| self.tab(&opener)).or(self.tabs.last()).map(|next| next.id.clone());
        }
        Some(tab.number)
    }

    pub(super) fn absorb(&mut self, event: Event) {
        self.exposure.absorb(&event, self.current.as_ref(), !self.history.news.is_empty(), &self.vault);
        match event {
            Event::TabOpened { tab, opener } => {
                let number = self.add_tab(tab.clone(), opener.or_else(|| self.current.clone()));
                let is_current = self.is_acting || self.is_handed_over;
                if is_current {
                    self.current = Some(tab);
                }
                self.history.news.add(Note::TabOpened { number, is_current });
            }
            Event::TabClosed { tab } => {
                let was_current = self.current.as_ref() == Some(&tab);
                if let Some(number) = self.remove_tab(&tab) {
                    let back_on = self.current_tab().filter(|_| was_current).map(|next| next.number);
                    self.history.news.add(Note::TabClosed { number, back_on });
                }
            }
            Event::RequestBlocked { url } => {
                self.history.news.add(Note::RequestBlocked { origin: origin_of(&url).unwrap_or(url) });
            }
            Event::DownloadStarted { id, name } => {
                self.downloads_started += 1;
                self.history.has_download_near_secret |= self.exposure.is_any_near();
                self.downloading.insert(id, self.vault.masked_file_name(self.exposure.is_any_near(), &name));
            }
            Event::DownloadEnded { id, file } => {
                let name = self.downloading.remove(&id).unwrap_or_default();
                self.keep_download(name, file);
            }
            Event::Console { .. } | Event::Exception { .. } if self.is_handed_over => {}
            Event::Console { tab, .. } | Event::Exception { tab, .. }
                if self.tab(&tab).is_some_and(|tab| !tab.forbidden.is_empty()) => {}
            Event::Console { tab, level, text } => self.add_to_console(&tab, level, &text),
            Event::Exception { tab, text } => self.add_to_console(&tab, "exception".into(), &text),
            Event::Network { tab, id, progress } => self.add_to_log(tab, id, *progress),
            Event::Disconnected { reason } => self.gone = Some(reason),
            event => self.absorb_in_tab(event),
        }
    }

    fn add_to_log(&mut self, tab: TabId, id: String, progress: Progress) {
        let progress = match progress {
            Progress::SentCookies(header) => return self.history.log.add_cookies(id, 0, header),
            Progress::GotCookies(header) => return self.history.log.add_cookies(id, 1, header),
            other => other,
        };
        let is_near = self.exposure.absorb_request(&tab, &progress, &self.vault);
        let Some(owner) = self.tabs.iter_mut().find(|it| it.id == tab) else { return };
        let log = &mut self.history.log;
        let failed = match progress {
            Progress::Sent(_) if self.is_handed_over => return,
            Progress::Sent(_) | Progress::Answered(_) if !owner.forbidden.is_empty() => return,
            Progress::Sent(request) => {
                log.add(tab, id, request, is_near);
                None
            }
            Progress::Answered(_) => log.advance(&id, progress),
            _ => {
                owner.scripts_come += u64::from(log.latest(&id).is_some_and(|it| it.is_pending() && it.is_code()));
                log.advance(&id, progress)
            }
        };
        if let Some(note) = failed.map(Entry::failure) {
            self.history.news.add(note);
        }
        self.history.note_fixed();
    }

    fn add_to_console(&mut self, tab: &TabId, level: String, text: &str) {
        let masked = |text| self.vault.masked_from(self.exposure.is_near(tab), text);
        let (message, stack) = if level == "exception" { stacks::split(text) } else { (text, Vec::new()) };
        let stack = stack.into_iter().map(|place| shorten(&masked(place), MAX_URL_CHARS).into()).collect();
        let text: String = shorten(&masked(message), MAX_CONSOLE_CHARS).into();
        let url = shorten(&masked(self.tab(tab).map_or("", |tab| &tab.url)), MAX_URL_CHARS).into();
        let console = &self.history.console;
        let is_watched =
            self.is_acting && self.current.as_ref() == Some(tab) && self.new_exceptions.len() < MAX_NEW_EXCEPTIONS;
        if is_watched && level == "exception" && self.new_exceptions.iter().all(|(earlier, _)| *earlier != text) {
            self.new_exceptions.push((text.clone(), console.iter().any(|earlier| earlier.text == text)));
        }
        if is_watched && level == "error" {
            self.new_error.get_or_insert_with(|| text.clone());
        }
        self.history.add_to_console(ConsoleEntry { level, text, url, stack, is_mapped: false });
    }

    fn absorb_in_tab(&mut self, event: Event) {
        let (Event::NavigationStarted { tab: id, .. }
        | Event::Committed { tab: id, .. }
        | Event::NavigationEnded { tab: id, .. }
        | Event::UrlChanged { tab: id, .. }
        | Event::DialogOpened { tab: id, .. }
        | Event::DialogClosed { tab: id }
        | Event::Crashed { tab: id }) = &event
        else {
            return;
        };
        let Some(tab) = self.tabs.iter_mut().find(|tab| tab.id == *id) else { return };
        let top = tab.id.frame();
        // A page may come from a cache, with no request.
        if let Event::Committed { url, .. } = &event {
            self.policy.note_contact(url);
        }
        // The browser's own pages, such as its error page, are not the policy's business here.
        let forbids = |url: &str| url.starts_with("http") && self.policy.check(url).is_err();
        match &event {
            Event::NavigationStarted { frame, url, .. } if *frame == top && self.current.as_ref() == Some(id) => {
                self.blocked = forbids(url).then(|| url.clone());
            }
            // A browser can load a page without asking the request filter, from a prefetch for one.
            Event::Committed { frame, url, .. } if forbids(url) => {
                tab.forbidden.insert(frame.clone(), url.clone());
                self.history.news.add(Note::Forbidden { url: url.clone(), is_top: *frame == top });
            }
            Event::Committed { frame, .. } if *frame == top => tab.forbidden.clear(),
            Event::Committed { frame, .. } => _ = tab.forbidden.remove(frame),
            _ => {}
        }
        match event {
            Event::NavigationStarted { frame, url, .. } if frame == top => tab.loading = Some(url),
            Event::NavigationStarted { frame, .. } => _ = tab.loading_frames.insert(frame, Instant::now()),
            Event::Committed { frame, url, .. } if frame == top => {
                self.history.origins.extend(origin_of(&url).filter(|_| url.starts_with("http")).map(|it| (it, true)));
                (tab.url, tab.loading, tab.failure) = (url, None, None);
                (tab.navigations, tab.commits) = (tab.navigations + 1, tab.commits + 1);
                tab.title.clear();
                tab.loading_frames.clear();
            }
            Event::NavigationEnded { frame, error, .. } if frame == top => {
                let url = tab.loading.take().unwrap_or_default();
                tab.failure = error.map(|error| (url, error));
                tab.navigations += 1;
            }
            Event::UrlChanged { frame, url, .. } if frame == top => {
                // A page may rewrite its own address while a navigation elsewhere is under way.
                if tab.loading.as_ref().is_none_or(|loading| *loading == url || loading.is_empty()) {
                    (tab.loading, tab.navigations) = (None, tab.navigations + 1);
                }
                tab.url = url;
            }
            Event::Committed { frame, .. } | Event::NavigationEnded { frame, .. } | Event::UrlChanged { frame, .. } => {
                tab.loading_frames.remove(&frame);
            }
            Event::DialogOpened { mut dialog, .. } => {
                if tab.forbidden.contains_key(&top) || dialog.frame_url.as_deref().is_some_and(forbids) {
                    (dialog.message, dialog.default_text) = Default::default();
                }
                tab.dialog = Some(dialog);
            }
            // Our own answer takes the dialog away first.
            Event::DialogClosed { .. } => {
                tab.dialog.take().into_iter().for_each(|dialog| self.history.news.add(Note::DialogGone(dialog)));
            }
            Event::Crashed { .. } => tab.crashed = true,
            _ => {}
        }
    }
}
