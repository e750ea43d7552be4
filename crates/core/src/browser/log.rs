//! The task's latest requests. They are kept as the browser told them, and masked when they are read.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use tabhand_backend::{Headers, HttpRequest, HttpResponse, Progress, TabId};
use tokio::time::Instant;

use super::Browser;
use crate::mock::Answered;

// Stated in docs/debugging.md.
const MAX_ENTRIES: usize = 1000;
const MAX_BYTES: usize = 8 << 20;
/// A longer text is dropped whole, since a cut could leave half a secret that no mask finds.
const MAX_TEXT_BYTES: usize = 8 << 10;
/// How the browsers end a request that the page gave up, or that the URL policy stopped, which has its own note.
const NOT_FAILURES: [&str; 4] = ["ERR_ABORTED", "NS_BINDING_ABORTED", "ERR_BLOCKED_BY_CLIENT", "NS_ERROR_ABORT"];
/// How they end one while they are offline.
const OFFLINE: [&str; 2] = ["ERR_INTERNET_DISCONNECTED", "NS_ERROR_OFFLINE"];

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub number: u64,
    /// The backend's own.
    pub id: String,
    pub tab: TabId,
    pub started: Instant,
    pub time: SystemTime,
    pub request: HttpRequest,
    pub response: Option<HttpResponse>,
    pub error: Option<String>,
    /// Once it has ended.
    pub took: Option<Duration>,
    /// Whether an action caused it and has ended, so that its failure will be news.
    pub is_watched: bool,
    /// Whether a fixed response answered it, and no server.
    pub is_fixed: bool,
    /// That of a failure, which must outlive its page.
    pub response_body: Option<String>,
}

impl Entry {
    pub fn status(&self) -> Option<u16> {
        self.response.as_ref().map(|response| response.status)
    }

    pub fn has_failed(&self) -> bool {
        let is_failure = |error: &String| !NOT_FAILURES.iter().any(|word| error.contains(word));
        self.status() >= Some(400) || self.error.as_ref().is_some_and(is_failure)
    }

    pub fn was_offline(&self) -> bool {
        self.error.as_ref().is_some_and(|error| OFFLINE.iter().any(|word| error.contains(word)))
    }

    pub fn has_outcome(&self) -> bool {
        self.response.is_some() || self.took.is_some()
    }

    fn bytes(&self) -> usize {
        let headers = self.request.headers.iter().chain(self.response.iter().flat_map(|response| &response.headers));
        let bodies = self.request.body.iter().chain(&self.response_body).map(String::len);
        self.request.url.len() + headers.map(|(name, value)| name.len() + value.len()).chain(bodies).sum::<usize>()
    }
}

#[derive(Default)]
pub(crate) struct Log {
    entries: VecDeque<Entry>,
    /// How many requests there have been, which is the number of the last.
    pub count: u64,
    bytes: usize,
    pub answered: Answered,
}

impl Browser {
    /// Where fixed responses keep what they have answered.
    pub fn answered(&mut self) -> Answered {
        self.with_history(|history| history.log.answered.clone())
    }

    /// Also of the requests that are not logged, such as a worker's.
    pub fn note_fixed(&mut self) {
        self.with_history(|history| history.note_fixed());
    }

    /// For when the fixed responses have ended, so that the same addresses reach their servers again.
    pub fn forget_answered(&mut self) {
        self.with_history(|history| {
            let Log { entries, answered, .. } = &mut history.log;
            for entry in entries.iter_mut().filter(|entry| !entry.has_outcome()) {
                entry.is_fixed = answered.has(|url| kept_url(url.into()) == entry.request.url);
            }
            answered.forget();
        });
    }

    /// How many of the oldest requests are no longer kept.
    pub fn requests_dropped(&mut self) -> u64 {
        self.with_history(|history| history.log.count - history.log.entries.len() as u64)
    }
}

/// A long address loses its query, or all but its origin.
fn kept_url(url: String) -> String {
    if url.len() <= MAX_TEXT_BYTES {
        return url;
    }
    let end = url.find(['?', '#']).filter(|end| *end < MAX_TEXT_BYTES);
    let origin = || url::Url::parse(&url).map(|url| url.origin().ascii_serialization());
    end.map_or_else(|| origin().unwrap_or_default() + "/…", |end| format!("{}?…", &url[..end]))
}

fn drop_long_values(headers: &mut Headers) {
    for (_, value) in headers.iter_mut().filter(|(_, value)| value.len() > MAX_TEXT_BYTES) {
        *value = format!("({} bytes)", value.len());
    }
}

impl Log {
    /// Oldest first.
    pub fn after(&self, number: u64) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.range(self.entries.partition_point(|entry| entry.number <= number)..)
    }

    pub fn get(&self, number: u64) -> Option<&Entry> {
        self.after(number.checked_sub(1)?).next().filter(|entry| entry.number == number)
    }

    pub(super) fn change(&mut self, number: u64, change: impl FnOnce(&mut Entry)) {
        if let Ok(at) = self.entries.binary_search_by_key(&number, |entry| entry.number) {
            self.bytes -= self.entries[at].bytes();
            change(&mut self.entries[at]);
            self.bytes += self.entries[at].bytes();
        }
        while self.entries.len() > MAX_ENTRIES || self.bytes > MAX_BYTES {
            self.bytes -= self.entries.pop_front().map_or(self.bytes, |oldest| oldest.bytes());
        }
    }

    /// Returns a watched request that has just failed.
    pub(super) fn absorb(&mut self, tab: TabId, id: String, progress: Progress) -> Option<&Entry> {
        let earlier = self.entries.iter().rfind(|entry| entry.id == id).map(|entry| entry.number);
        let end = |entry: &mut Entry| _ = entry.took.get_or_insert(entry.started.elapsed());
        match progress {
            Progress::Sent(request) => {
                let is_watched = earlier.and_then(|number| self.get(number)).is_some_and(|entry| entry.is_watched);
                earlier.into_iter().for_each(|redirected| self.change(redirected, end));
                self.add(tab, id, request, is_watched);
                return None;
            }
            Progress::Answered(mut response) => {
                drop_long_values(&mut response.headers);
                let asked = &self.get(earlier?)?.request.url;
                let is_fixed = self.answered.has(|url| kept_url(url.into()) == *asked);
                self.change(earlier?, |entry| {
                    (entry.response, entry.is_fixed) = (Some(response), entry.is_fixed || is_fixed)
                });
            }
            Progress::Failed(error) => self.change(earlier?, |entry| (entry.error, _) = (Some(error), end(entry))),
            _ => self.change(earlier?, end),
        }
        self.get(earlier?).filter(|entry| entry.is_watched && entry.has_failed())?;
        self.change(earlier?, |entry| entry.is_watched = false);
        self.get(earlier?)
    }

    fn add(&mut self, tab: TabId, id: String, mut request: HttpRequest, is_watched: bool) {
        drop_long_values(&mut request.headers);
        request.body.take_if(|body| body.len() > 2 * MAX_TEXT_BYTES);
        request.url = kept_url(request.url);
        self.count += 1;
        let (number, started, time) = (self.count, Instant::now(), SystemTime::now());
        let (response, error, took, is_fixed, response_body) = Default::default();
        let entry = Entry {
            number,
            id,
            tab,
            started,
            time,
            request,
            response,
            error,
            took,
            is_watched,
            is_fixed,
            response_body,
        };
        self.bytes += entry.bytes();
        self.entries.push_back(entry);
        self.change(number, |_| {});
    }
}

#[test]
fn the_log_keeps_the_latest_within_its_limits() {
    let (mut log, mut random) = (Log::default(), fastrand::Rng::with_seed(3));
    for number in 0..5000 {
        let mut request = HttpRequest::default();
        request.url = format!("http://a.test/?{}", "q".repeat(random.usize(..2 * MAX_TEXT_BYTES)));
        request.body = (number > 2500).then(|| "b".repeat(random.usize(..3 * MAX_TEXT_BYTES)));
        log.absorb(TabId("t".into()), random.u8(..).to_string(), Progress::Sent(request));
        log.absorb(TabId("t".into()), random.u8(..).to_string(), Progress::Finished);
        assert!(log.entries.len() <= MAX_ENTRIES && log.bytes <= MAX_BYTES);
    }
    assert_eq!(log.bytes, log.after(0).map(Entry::bytes).sum::<usize>());
    assert!(log.get(5000).is_some() && log.get(4000).is_none() && log.get(0).is_none());
}
