//! Finds the writes, the failed requests and the exceptions that an action caused, among those that the page has anyway.

use std::time::Duration;

use tabhand_backend::TabId;
use tokio::time::Instant;
use url::Url;

use super::settle::Work;
use super::{Action, Start};
use crate::boxed;
use crate::browser::{LogEntry, State, logs, stacks};
use crate::facts::{Later, Note, Step};
use crate::protocol::Write;

/// The page may hear of a request's end a moment before we do.
const LAG: Duration = Duration::from_millis(150);
/// Each body costs a round trip.
const MAX_BODIES: usize = 4;
/// All that a page may know of an exception in another origin's script.
const MUTED: &str = "Script error.";

fn host(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(Into::into)
}

/// Polls differ only in their numbers.
fn is_same_poll(one: &str, other: &str) -> bool {
    let letters = |c: &char| !c.is_ascii_digit() && *c != '.';
    one.chars().filter(letters).eq(other.chars().filter(letters))
}

/// What is known of an action, by which its own requests and errors are told from the page's.
struct Trail<'a> {
    tab: &'a TabId,
    start: &'a Start,
    work: &'a Work,
}

impl Trail<'_> {
    /// Of a page that loads, only what it asks of its own host counts: the rest is mostly trackers.
    fn own_requests(&self, state: &State) -> Vec<u64> {
        let Some(tab) = state.current_tab() else { return Vec::new() };
        let (here, is_new) = (host(&tab.url), tab.id != *self.tab || self.start.has_new_document(state, self.tab));
        let mut own: Vec<&LogEntry> = Vec::new();
        for entry in state.log().after(self.start.requests).filter(|entry| entry.tab == tab.id) {
            let url = &entry.request.url;
            let mut before = state.log().after(0).take_while(|it| it.number <= self.start.requests);
            let is_own = match (entry.request.kind, &self.work.caused) {
                _ if own.iter().any(|earlier| earlier.id == entry.id) => true,
                ("script" | "style", _) => host(url) == here,
                ("fetch", _) if is_new && host(url) != here => false,
                ("fetch", Some(caused)) => caused.requests.contains(url),
                ("fetch", None) => !before.any(|it| it.has_failed() && is_same_poll(&it.request.url, url)),
                _ => false,
            };
            own.extend(is_own.then_some(entry));
        }
        own.iter().map(|entry| entry.number).collect()
    }

    fn own_exceptions(&self, state: &State) -> Vec<String> {
        let plain = |(text, _): &(String, bool)| text.trim_start_matches("Uncaught (in promise) ").to_owned();
        let mut novel = state.new_exceptions.iter().filter(|(_, is_repeat)| !is_repeat).map(plain);
        let Some(caused) = &self.work.caused else { return novel.collect() };
        let last = novel.next_back();
        let unmuted = |text: &String| last.as_ref().filter(|_| text == MUTED).unwrap_or(text).clone();
        let is_own = |text: &String| caused.rejections.iter().any(|it| !it.is_empty() && text.ends_with(it));
        caused.exceptions.iter().map(unmuted).chain(state.new_exceptions.iter().map(plain).filter(is_own)).collect()
    }

    /// Each request that writes, with its entry once the browser has told of it. Those that the hooks saw come first.
    fn own_writes<'s>(&self, state: &'s State) -> Vec<(Write, Option<&'s LogEntry>)> {
        let writes = |entry: &&LogEntry| !matches!(entry.request.method.as_str(), "GET" | "HEAD" | "OPTIONS");
        let mut logged: Vec<&LogEntry> = state.log().after(self.start.requests).filter(writes).collect();
        let mut own = Vec::new();
        for write in self.work.caused.iter().flat_map(|caused| &caused.writes) {
            let at = logged.iter().position(|it| it.request.method == write.method && it.request.url == write.url);
            own.push((write.clone(), at.map(|at| logged.remove(at))));
        }
        // No hook sees a form, or what another frame sends. What the page was sending anyway is left out.
        let is_new = |entry: &&LogEntry| {
            let mut before = state.log().after(0).take_while(|it| it.number <= self.start.requests);
            entry.request.kind == "document"
                || self.work.caused.is_none()
                || !before.any(|it| writes(&it) && is_same_poll(&it.request.url, &entry.request.url))
        };
        let write = |it: &LogEntry| Write { method: it.request.method.clone(), url: it.request.url.clone() };
        own.extend(logged.into_iter().filter(is_new).map(|entry| (write(entry), Some(entry))));
        own
    }

    /// What tells that the action did something, though the page does not show it.
    fn traces(&self, state: &State, has_thrown: bool) -> Vec<Note> {
        // A failure or an exception has a note of its own, and is mostly what was logged.
        let mut requests = self.own_requests(state).into_iter().filter_map(|number| state.log().get(number));
        let error = state.new_error.clone().filter(|_| !has_thrown && !requests.any(LogEntry::has_failed));
        let is_told = |entry: &LogEntry| entry.has_failed() && self.own_requests(state).contains(&entry.number);
        let sent = self.own_writes(state).into_iter().filter(|(_, entry)| !entry.is_some_and(is_told));
        let sent = sent.map(|(Write { method, url }, entry)| Note::Sent {
            method,
            url,
            status: entry.and_then(LogEntry::status),
        });
        // The hooks know better which data requests are the action's.
        let is_open =
            |entry: &&LogEntry| !entry.has_outcome() && entry.request.kind != "fetch" && entry.request.method == "GET";
        let open = state.log().after(self.start.requests).find(is_open).filter(|_| !self.work.has_pending());
        let open = open.map(|entry| Note::Later(Later::Request(entry.request.url.clone())));
        sent.chain(error.map(Note::LoggedError)).chain(open).collect()
    }

    /// Whether the browser has told all that the page knows.
    fn has_caught_up(&self, state: &State, requests: &[u64]) -> bool {
        let is_known = |entry: &LogEntry| entry.took.is_some() || (entry.has_outcome() && !entry.has_failed());
        let may_throw = self.work.caused.as_ref().is_some_and(|caused| !caused.rejections.is_empty());
        requests.iter().filter_map(|it| state.log().get(*it)).all(|it| it.request.kind != "fetch" || is_known(it))
            && (self.work.changed || self.own_writes(state).iter().all(|(_, it)| it.is_some_and(LogEntry::has_outcome)))
            && !(may_throw && self.own_exceptions(state).is_empty())
    }
}

#[boxed]
pub(super) async fn note_faults(action: &mut Action<'_>) -> Step<()> {
    let trail = Trail { tab: &action.tab, start: &action.start, work: &action.work };
    let requests = trail.own_requests(&*action.browser().state()?);
    let has_written = action.work.caused.as_ref().is_some_and(|caused| !caused.writes.is_empty());
    if (has_written || !requests.is_empty()) && !action.work.is_busy() {
        let (tab, limit) = (action.browser().current_tab()?, Instant::now() + LAG);
        _ = action.browser().wait_for(&tab, limit, |state| trail.has_caught_up(state, &requests)).await;
    }
    let exceptions = trail.own_exceptions(&*action.browser().state()?);
    let traces = trail.traces(&*action.browser().state()?, !exceptions.is_empty());
    let caused = action.work.caused.as_ref().map_or(0, |caused| caused.writes.len());
    let numbers =
        |state: &State| trail.own_writes(state).into_iter().take(caused).filter_map(|it| Some(it.1?.number)).collect();
    let numbers: Vec<u64> = numbers(&*action.browser().state()?);
    action.page.browser_mut().turn.caused_writes.extend(numbers);
    let unsent = action.browser().guard.unsent();
    let was_held = |note: &Note| matches!(note, Note::Sent { url, status: None, .. } if action.browser().guard.is_open() || unsent.iter().any(|it| it.0 == *url));
    action.work.traces = traces.into_iter().filter(|note| !was_held(note)).collect();
    let mut bodies = 0;
    for number in requests {
        let is_rejected = |it: &LogEntry| it.request.kind == "fetch" && it.status() >= Some(400);
        let with_body = bodies < MAX_BODIES && action.browser().state()?.log().get(number).is_some_and(is_rejected);
        bodies += usize::from(with_body);
        logs::watch(action.page.browser_mut(), number, with_body).await;
    }
    if !exceptions.is_empty() {
        stacks::map(action.page.browser_mut()).await;
    }
    let browser = action.page.browser_mut();
    for text in exceptions {
        let thrown =
            browser.history().console.iter().rfind(|it| it.level == "exception" && it.text.ends_with(&text)).cloned();
        browser.note(Note::Exception(text, thrown.and_then(|entry| entry.stack.into_iter().next())));
    }
    Ok(())
}
