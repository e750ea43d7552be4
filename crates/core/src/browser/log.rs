//! The task's latest requests. They are kept as the browser told them, and masked when they are read.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use tabhand_backend::{Headers, HttpRequest, HttpResponse, Progress, TabId};
use tokio::time::Instant;

use crate::address::origin_of;
use crate::facts::{FailedRequest, Note};
use crate::mock::Answered;

// Stated in docs/debugging.md.
const MAX_ENTRIES: usize = 1000;
const MAX_EARLY: usize = 200;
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
    /// Whether its document has gone, so that it may never end.
    is_abandoned: bool,
    /// Whether it may hold a secret. One between sites that cannot know any is not masked for them.
    pub is_near: bool,
    /// Whether an action caused it and has ended, so that its failure will be news.
    pub is_watched: bool,
    /// Whether a fixed response answered it, and no server.
    pub is_fixed: bool,
    /// That of a failure, which must outlive its page.
    pub response_body: Option<String>,
    /// The `Cookie` and the `Set-Cookie` header, each once the browser has told it apart. Empty is none.
    pub cookies: [Option<String>; 2],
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

    pub(super) fn is_pending(&self) -> bool {
        self.took.is_none() && !self.is_abandoned
    }

    pub(super) fn is_code(&self) -> bool {
        matches!(self.request.kind, "script" | "style")
    }

    pub(super) fn failure(&self) -> Note {
        Note::RequestFailed(Box::new(FailedRequest {
            number: self.number,
            method: self.request.method.clone(),
            url: self.request.url.clone(),
            status: self.status(),
            error: self.error.clone(),
            body: self.response_body.clone(),
        }))
    }

    fn end(&mut self) {
        self.took.get_or_insert(self.started.elapsed());
    }

    fn bytes(&self) -> usize {
        let headers = self.request.headers.iter().chain(self.response.iter().flat_map(|response| &response.headers));
        let bodies =
            self.request.body.iter().chain(&self.response_body).chain(self.cookies.iter().flatten()).map(String::len);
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
    /// The cookies that were told before their request was: its id, and their place in [`Entry::cookies`].
    early: VecDeque<(String, usize, String)>,
    /// The addresses that we are about to ask for ourselves, which are none of the page's requests.
    pub own: Vec<String>,
}

/// A long address loses its query, or all but its origin.
fn kept_url(url: String) -> String {
    if url.len() <= MAX_TEXT_BYTES {
        return url;
    }
    let end = url.find(['?', '#']).filter(|end| *end < MAX_TEXT_BYTES);
    end.map_or_else(|| origin_of(&url).unwrap_or_default() + "/…", |end| format!("{}?…", &url[..end]))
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

    /// How many of the oldest requests are no longer kept.
    pub fn dropped(&self) -> u64 {
        self.count - self.entries.len() as u64
    }

    /// A script or a style sheet that a tab has asked for since a time and still waits for; or, if wanted, data.
    pub fn pending(&self, tab: &TabId, since: Instant, with_data: bool) -> Option<&Entry> {
        let mut recent = self.entries.iter().rev().take_while(|entry| entry.started >= since);
        let matters = |entry: &Entry| entry.is_code() || (with_data && entry.request.kind == "fetch");
        recent.find(|entry| entry.tab == *tab && entry.is_pending() && matters(entry))
    }

    /// For when the fixed responses have ended, so that the same addresses reach their servers again.
    pub fn forget_answered(&mut self) {
        for entry in self.entries.iter_mut().filter(|entry| !entry.has_outcome()) {
            entry.is_fixed = self.answered.has(|url| kept_url(url.into()) == entry.request.url);
        }
        self.answered.forget();
    }

    /// A redirect repeats an id.
    pub(super) fn latest(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.id == id)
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

    /// Takes in an answer or an end. Returns a watched request that has just failed.
    pub(super) fn advance(&mut self, id: &str, progress: Progress) -> Option<&Entry> {
        let Entry { number, ref request, .. } = *self.latest(id)?;
        match progress {
            Progress::Answered(mut response) => {
                drop_long_values(&mut response.headers);
                let is_fixed = self.answered.has(|url| kept_url(url.into()) == request.url);
                self.change(number, |it| (it.response, it.is_fixed) = (Some(response), it.is_fixed || is_fixed));
            }
            Progress::Failed(error) => self.change(number, |entry| (entry.error, _) = (Some(error), entry.end())),
            Progress::Abandoned => self.change(number, |entry| entry.is_abandoned = true),
            _ => self.change(number, Entry::end),
        }
        self.get(number).filter(|entry| entry.is_watched && entry.has_failed())?;
        self.change(number, |entry| entry.is_watched = false);
        self.get(number)
    }

    pub(super) fn add_cookies(&mut self, id: String, side: usize, header: Option<String>) {
        let header = header.unwrap_or_default();
        let header = if header.len() > MAX_TEXT_BYTES { format!("({} bytes)", header.len()) } else { header };
        match self.latest(&id).filter(|entry| entry.cookies[side].is_none()).map(|entry| entry.number) {
            Some(number) => self.change(number, |entry| entry.cookies[side] = Some(header)),
            None => self.early.push_back((id, side, header)),
        }
        self.early.drain(..self.early.len().saturating_sub(MAX_EARLY));
    }

    pub(super) fn add(&mut self, tab: TabId, id: String, mut request: HttpRequest, is_near: bool) {
        if let Some(at) = self.own.iter().position(|url| request.method == "GET" && *url == request.url) {
            return drop(self.own.remove(at));
        }
        let cookies = [0, 1].map(|side| {
            let at = self.early.iter().position(|it| it.0 == id && it.1 == side)?;
            self.early.remove(at).map(|it| it.2)
        });
        if request.kind == "other" && request.headers.iter().any(|(_, value)| value == "text/event-stream") {
            request.kind = "stream";
        }
        let redirected = self.latest(&id).map(|entry| (entry.number, entry.is_watched));
        redirected.into_iter().for_each(|(number, _)| self.change(number, Entry::end));
        drop_long_values(&mut request.headers);
        request.body.take_if(|body| body.len() > 2 * MAX_TEXT_BYTES);
        request.url = kept_url(request.url);
        self.count += 1;
        let entry = Entry {
            number: self.count,
            id,
            tab,
            started: Instant::now(),
            time: SystemTime::now(),
            request,
            response: None,
            error: None,
            took: None,
            is_abandoned: false,
            is_near,
            is_watched: redirected.is_some_and(|(_, is_watched)| is_watched),
            is_fixed: false,
            response_body: None,
            cookies,
        };
        self.bytes += entry.bytes();
        self.entries.push_back(entry);
        self.change(self.count, |_| {});
    }
}

#[test]
fn the_log_keeps_the_latest_within_its_limits() {
    let (mut log, mut random) = (Log::default(), fastrand::Rng::with_seed(3));
    for number in 0..5000 {
        let mut request = HttpRequest::default();
        request.url = format!("http://a.test/?{}", "q".repeat(random.usize(..2 * MAX_TEXT_BYTES)));
        request.body = (number > 2500).then(|| "b".repeat(random.usize(..3 * MAX_TEXT_BYTES)));
        log.add(TabId("t".into()), random.u8(..).to_string(), request, true);
        log.advance(&random.u8(..).to_string(), Progress::Finished);
        assert!(log.entries.len() <= MAX_ENTRIES && log.bytes <= MAX_BYTES);
    }
    assert_eq!(log.bytes, log.after(0).map(Entry::bytes).sum::<usize>());
    assert!(log.get(5000).is_some() && log.get(4000).is_none() && log.get(0).is_none());
}
