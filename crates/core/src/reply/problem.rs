//! Why a call failed, in words that name the cause and the next step.

use tabhand_backend::Viewport;
use tabhand_snapshot::{Part, lone_line, quote, shorten};

use super::notes::{HTTP_LOGIN, PROXY_LOGIN};
use super::refusal::left_behind;
use super::{Writer, label};
use crate::error::ErrorKind::{self, *};
use crate::error::{Error, ErrorFacts, Outcome};
use crate::facts::{Mismatch, NearLine, Problem};

/// Parts of the browsers' own error names, and what they mean.
const CAUSES: [(&[&str], &str); 8] = [
    (
        &["CACHE_MISS", "NOT_CACHED", "NOTCACHED"],
        "it was the answer to a form, and the browser would have to send that form again. Open the form's page instead",
    ),
    (&["REFUSED", "CONNECTIONFAILURE"], "the connection was refused. Check the address and that the server is running"),
    (&["NAME_NOT_RESOLVED", "UNKNOWN_HOST", "DNSNOTFOUND"], "the host name was not found. Check its spelling"),
    (&["REDIRECT"], "it redirects in a loop. Try another address of the site"),
    (
        &["CERT", "NSSFAILURE", "SEC_ERROR", "PKIX"],
        "its certificate is not trusted. If it is a private one, have the user set tls.authorities or tls.accept",
    ),
    (&["SSL"], "there is no secure connection to it: its certificate is not trusted, or it only speaks http://"),
    (&["FILE_NOT_FOUND", "FILENOTFOUND"], "there is no such file. Check the path"),
    (&["UNSAFE_PORT", "DENIEDPORT", "PORT_ACCESS"], "browsers do not connect to that port. Use another"),
];

impl Writer<'_> {
    /// The error of a call that has no page to show, with the news below it.
    pub fn fail(mut self, problem: &Problem, outcome: Outcome) -> Error {
        let (error, news) = (self.word_problem(problem, outcome), self.news());
        let lead = self.said.last().map(|step| format!("{step}, but ")).unwrap_or_default();
        let lines = [vec![self.masked(&format!("{lead}{error}"))], self.word_news(&news)].concat();
        error.reworded(lines.join("\n"))
    }

    pub fn word_problem(&mut self, problem: &Problem, outcome: Outcome) -> Error {
        if let Problem::Worded(error) = problem {
            return error.clone().reworded(self.masked(&error.to_string()));
        }
        let mut facts = ErrorFacts { outcome, ..ErrorFacts::default() };
        let (kind, message) = self.word_cause(problem, &mut facts);
        Error::with_facts(kind, self.masked(&message), facts)
    }

    fn word_cause(&mut self, problem: &Problem, facts: &mut ErrorFacts) -> (ErrorKind, String) {
        let (lead, effect) = match facts.outcome {
            Outcome::NotDone => ("not done", "Nothing was done"),
            Outcome::PartlyDone => ("partly done", "The action was sent, and is not repeated"),
        };
        let led = |(kind, why): (ErrorKind, String)| (kind, format!("{lead}: {why}"));
        let dialog = self.page.browser().dialog().map_or("a dialog is open".into(), |it| self.word_dialog(&it));
        match problem {
            Problem::Worded(error) => (error.kind(), error.to_string()),
            Problem::Backend(error) => match facts.cause.insert(error.clone()) {
                tabhand_backend::Error::Unsupported(_) => led((Unsupported, format!("{error}."))),
                tabhand_backend::Error::NoHistory => led((Navigation, format!("{error}. Use browser_navigate."))),
                tabhand_backend::Error::Full(_) => (Limit, error.to_string()),
                _ => (Browser, error.to_string()),
            },
            Problem::Unreadable(why) => {
                (Browser, format!("the page script's answer could not be read ({why}). Try again."))
            }
            Problem::EndedAtStart => {
                (Browser, "the browser ended as soon as it had started. Run `tabhand doctor`.".into())
            }
            Problem::NoBrowser(limit) => {
                let advice =
                    "Run `tabhand doctor`; if a Grid or a provider is full, try later or raise timeouts.start.";
                (Timeout, format!("no browser was ready within {} s. {advice}", limit.as_secs()))
            }
            Problem::OriginsLeft(count) => {
                (Timeout, format!("time ran out with the storage of {count} sites still to read. Call again to go on."))
            }

            Problem::Refused(refusal, at) => led(self.word_refusal(refusal, at, facts)),
            Problem::LeftBehind(target) => led(left_behind(target)),
            Problem::InOtherTab { number, tab } => {
                led((Refused, format!("e{number} is in tab {tab}. Switch to it with browser_tabs.")))
            }
            Problem::IsFold(number) => {
                led((Refused, format!("e{number} is a fold. Open it with browser_snapshot, or use browser_scroll.")))
            }
            Problem::UnknownRef(number) => {
                (NotFound, format!("unknown ref e{number}. Take a snapshot, and use a ref that it shows."))
            }
            Problem::UnknownIndex { index, count: 0 } => {
                (NotFound, format!("{index} is an index, and no indexed snapshot gave one. For a ref, write e{index}."))
            }
            Problem::UnknownIndex { index, count } => {
                (NotFound, format!("there is no index {index}: the last indexed snapshot has 0 to {}.", count - 1))
            }
            Problem::UnknownCursor(written) => {
                let cursor = quote(&shorten(written, 40));
                (Argument, format!("the cursor {cursor} is unknown or has expired. Start again without one."))
            }
            Problem::NoSuchTab { number, open } => {
                let open: Vec<String> = open.iter().map(u32::to_string).collect();
                (NotFound, format!("there is no tab {number}. Open tabs: {}.", open.join(", ")))
            }
            Problem::NotLocator { written, why } => {
                let (written, why) = (self.quoted(written, 80), why.trim_end_matches('?'));
                let advice = "Use a ref from a snapshot, such as e5; browser_find gives refs for any text.";
                (Argument, format!("{written} is not a ref or a locator: {why}. {advice}"))
            }
            Problem::BadSelector(selector) => {
                let written = Part::Selector(selector.clone()).to_string();
                (Argument, format!("the browser cannot read {}. Check its syntax.", shorten(&written, 200)))
            }
            Problem::TooManyMatches => led((Limit, "the selector matches thousands of elements. Narrow it.".into())),
            Problem::ProbingSelector => {
                let why = "this page holds a secret where that selector could test it.";
                led((Forbidden, format!("{why} Use a role and a name.")))
            }
            Problem::NoTable { was_named } => {
                let place = if *was_named { "in or around that element" } else { "on this page" };
                (NotFound, format!("there is no table, grid or run of like cards {place}. Use browser_read."))
            }
            Problem::RowsNotDrawn(count) => {
                let advice = "Call again, or scroll and read it in parts.";
                (NotApplied, format!("{count} rows of the table were never drawn while it was scrolled. {advice}"))
            }
            Problem::TableTooLarge => {
                let (cells, megabytes) = (tabhand_snapshot::MAX_CELLS, tabhand_snapshot::MAX_TABLE_BYTES >> 20);
                (Limit, format!("a table may have {cells} cells, 1000 columns and {megabytes} MB. Filter it first."))
            }
            Problem::TableTooLong { rows, after } => {
                let seconds = after.as_secs();
                (
                    Limit,
                    format!("the table had no end after {rows} rows and {seconds} s of scrolling. Filter it first."),
                )
            }
            Problem::NoValue(written) => {
                (Refused, format!("{} is no field, so it has no value. Use text().", quote(&shorten(written, 80))))
            }
            Problem::NoSoleMatch { locator, mismatch, lines } => led(self.word_mismatch(locator, mismatch, lines)),
            Problem::Indistinct(target) => {
                let advice = "Give it a name or a test id.";
                (Ambiguous, format!("nothing tells {} from its look-alikes. {advice}", label(target)))
            }

            Problem::NoResponse { url, was_asked_for } => {
                let advice = match was_asked_for {
                    true => "Check the address, or try again later.",
                    false => "The earlier page is still shown; try again later.",
                };
                (Timeout, format!("{}. {advice}", self.no_response(url)))
            }
            Problem::LoadFailed { url, reason, blocked } => self.word_load_failure(url, reason, blocked.as_deref()),
            Problem::NoPage(url) => {
                (Navigation, format!("{} gave no page, so the earlier one is still shown.", self.quoted(url, 200)))
            }
            Problem::NotLeft { closing } => {
                let then = if *closing { "\nAfter accepting, close the tab again." } else { "" };
                (Dialog, format!("not left yet: {dialog}{then}"))
            }
            Problem::NoDialog => {
                let why = "no alert, confirm or prompt is open. A dialog that a snapshot shows has buttons to click.";
                led((Refused, why.into()))
            }
            Problem::DialogOpen => led((Dialog, dialog)),
            Problem::PageChanged => {
                (Stale, format!("the page changed during the call. {effect}. Take a new snapshot."))
            }
            Problem::Crashed => {
                (Browser, format!("the page or its browser crashed. {effect}. The next call recovers."))
            }
            Problem::ScriptBlocking => (Timeout, format!("script blocking the page. {effect}. Take a new snapshot.")),
            Problem::TimeRanOut(loading) => {
                let too_busy =
                    || "time ran out: the page is too busy or too large to answer within timeouts.call".into();
                let why = loading.as_ref().map_or_else(too_busy, |url| self.no_response(url));
                (Timeout, format!("{why}. {effect}. Take a new snapshot."))
            }

            Problem::WriteNotSent => led((Forbidden, "its write was not sent, whatever the page shows.".into())),

            Problem::OffScreen => {
                let Viewport { width, height } = self.page.browser().settings().viewport;
                led((Argument, format!("the point is off the screen, which is {width}x{height}. Scroll first.")))
            }
            Problem::ClickStopped { on, stray, at } => {
                let (on, stray) = (self.name(on), self.name_cover(stray, at, facts));
                let why = format!("the page changed under the pointer, and the click on {on} would have hit {stray}.");
                led((NotApplied, format!("{why} It was stopped.")))
            }
            Problem::ClickLost(on) => {
                led((NotApplied, format!("the click never reached {}. Look, and try again.", self.name(on))))
            }
            Problem::ClickMissed(on) => led((
                NotApplied,
                format!(
                    "{} moved away between press and release, so it got no click. Look, and try again.",
                    self.name(on)
                ),
            )),
            Problem::WantsFolder(input) => {
                (Refused, format!("not uploaded: {} takes one folder. Give its path.", self.name(input)))
            }
            Problem::WantsFiles(input) => (
                File,
                format!(
                    "not uploaded: {} takes files, and a folder is not a file. Name each file in it.",
                    self.name(input)
                ),
            ),
            Problem::NotPlaced { item, side, other } => {
                let (item, side, other) = (self.name(item), side.word(), self.name(other));
                led((
                    NotApplied,
                    format!("{item} was dropped, and is not just {side} {other}. Try its handle, or hold."),
                ))
            }
            Problem::DragBetweenFrames => {
                led((Unsupported, "this backend cannot drag from one frame to another.".into()))
            }
            Problem::ChoiceInterrupted(control) => {
                led((NotApplied, format!("the page changed before the choice in {} was complete.", self.name(control))))
            }
            Problem::FieldsFailed { failed, total, unsent } => {
                let unsent = if *unsent { ", so the form was not submitted" } else { "" };
                (NotApplied, format!("{failed} of {total} fields could not be set{unsent}"))
            }
            Problem::FieldSkipped { is_out_of_time: true } => led((Timeout, "time ran out.".into())),
            Problem::FieldSkipped { .. } => led((NotApplied, "the page changed first.".into())),
            Problem::NotSubmitted(None) => (NotApplied, "the page changed before the form was submitted".into()),
            Problem::NotSubmitted(Some(why)) => {
                let outcome = std::mem::take(&mut facts.outcome);
                let (kind, why) = self.word_cause(why, facts);
                facts.outcome = outcome;
                (kind, format!("the fields are set, but submitting was {why}"))
            }
            Problem::NoSubmitButton => {
                led((NotFound, "they have no submit button. Click the one that you mean.".into()))
            }
            Problem::NoChooser(input) => {
                let why = format!("{} was clicked, and asked for no file", self.name(input));
                (NotApplied, format!("not uploaded: {why}. Use the control that does."))
            }
            Problem::OneFile(input) => {
                (Refused, format!("not uploaded: {} takes one file at a time.", self.name(input)))
            }
            Problem::FilesDropped { input, taken, given } => {
                let advice = "A browser without a UTF-8 locale drops names beyond ASCII: rename those files.";
                (NotApplied, format!("not uploaded: {} got {taken} of {given} files. {advice}", self.name(input)))
            }

            Problem::WaitInterrupted => (Dialog, "stopped waiting".into()),
            Problem::WaitTimedOut { after, text, should_show, is_partial } => {
                let state = match (should_show, is_partial) {
                    (true, true) => "does not show in what is drawn, and the page holds more. Scroll, or wait again",
                    (true, false) => "does not show. Wait again, or take a snapshot",
                    (false, _) => "still shows. Wait again, or take a snapshot",
                };
                (Timeout, format!("after {:.1} s, {} {state}.", after.as_secs_f64(), self.quoted(text, 80)))
            }
            Problem::PromisePending => {
                let why = "the expression gave a promise that did not settle in time. The page is still usable.";
                (Timeout, format!("promise pending: {why}"))
            }
            Problem::Threw(what) => (Script, format!("the expression threw {}", self.quoted(what, 500))),
        }
    }

    fn no_response(&self, url: &str) -> String {
        format!("no response from {} in time, so loading was stopped", self.quoted(url, 200))
    }

    fn word_load_failure(&self, url: &str, reason: &str, blocked: Option<&str>) -> (ErrorKind, String) {
        let name = reason.to_uppercase();
        let cause = CAUSES.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part))).map(|(_, it)| *it);
        let policy = &self.page.browser().settings().policy;
        if let (None, Some(Err(refusal))) = (cause, blocked.map(|blocked| policy.check(blocked))) {
            return (refusal.kind(), refusal.to_string());
        }
        let says = |parts: [&str; 2]| parts.iter().any(|part| name.contains(part));
        let login = format!("it wants HTTP authentication: {HTTP_LOGIN}");
        let has_proxy_asked = says(["HTTP 407", "PROXY_AUTH"]).then_some(PROXY_LOGIN);
        let cause = cause.or(has_proxy_asked).or(says(["HTTP 401", "INVALID_AUTH"]).then_some(login.as_str()));
        let cause = cause.unwrap_or("the request failed. Check the address, or try again");
        (Navigation, format!("could not open {}: {cause} ({reason}).", self.quoted(url, 200)))
    }

    fn word_mismatch(&mut self, locator: &str, mismatch: &Mismatch, lines: &[NearLine]) -> (ErrorKind, String) {
        let shown = shorten(&self.masked(locator), 200).into_owned();
        let (kind, mut message) = match mismatch {
            Mismatch::NoElement => {
                (Refused, format!("{shown} is no element to act on. Add >> and a control or a text in it"))
            }
            Mismatch::Nothing { in_modal } => {
                let modal = if *in_modal { " in the open modal dialog" } else { "" };
                let next = if lines.is_empty() { "Take a snapshot" } else { "The nearest" };
                (NotFound, format!("nothing matches {shown}{modal}. {next}"))
            }
            Mismatch::Closed => (
                NotFound,
                format!("nothing that is shown matches {shown}. A closed part has that text, and this opens it"),
            ),
            Mismatch::Several(count) => {
                (Ambiguous, format!("{count} elements match {shown}. Put a row or a group before it, with >>"))
            }
        };
        message.push(if lines.is_empty() { '.' } else { ':' });
        (kind, message + &self.near_lines(lines))
    }

    /// Each on a new line, indented.
    pub(super) fn near_lines(&mut self, lines: &[NearLine]) -> String {
        let mut message = String::new();
        for NearLine { node, within } in lines {
            let number = node.handle.map_or(0, |handle| self.page.refs_mut().number(handle, node));
            message.push_str(&format!("\n  {}", lone_line(node, number)));
            message.extend(within.as_ref().map(|place| format!(" in {place}")));
        }
        message
    }
}
