//! The news in words, by rank, with like notes merged.

use tabhand_backend::{Dialog, DialogKind};
use tabhand_snapshot::{mention, quote, shorten};

use super::{Writer, label};
use crate::browser::MAX_PDF_BYTES;
use crate::facts::{Busy, FailedRequest, Later, News, NoPdf, Note, Topic, Unsent};
use crate::protocol::{Prompt, Wall};

/// Past this many notes of a topic, the earlier ones are only counted.
const MAX_LISTED: usize = 4;

const SLOW_MACHINE: &str = "If the page was only slow, the user can raise timeouts.call";
pub(super) const HTTP_LOGIN: &str =
    "have the user set a secret with http_user for this origin, or check the one that is set";
pub(super) const PROXY_LOGIN: &str =
    "the proxy wants a login. Have the user write it as proxy = \"http://user:password@host:port\"";

impl Writer<'_> {
    pub(super) fn word_news(&mut self, news: &News) -> Vec<String> {
        let mut lines = Vec::new();
        for (topic, notes, count) in news.by_topic() {
            let (earlier, latest) =
                (count.saturating_sub(MAX_LISTED), &notes[notes.len().saturating_sub(MAX_LISTED)..]);
            let worded: Vec<String> = latest.iter().map(|note| self.word_note(note)).collect();
            match topic {
                Topic::BlockedRequest => {
                    let what = if count == 1 { "a request" } else { "requests" };
                    let more = if earlier > 0 { format!(" and {earlier} more") } else { String::new() };
                    lines.push(format!("the URL policy blocked {what} to {}{more}", worded.join(", ")));
                }
                Topic::Fixed => {
                    let more = if earlier > 0 { format!(" and {earlier} more") } else { String::new() };
                    lines.push(format!("a fixed response, not the server, answered {}{more}", worded.join(", ")));
                }
                _ => {
                    lines.extend(worded);
                    lines.extend((earlier > 0).then(|| format!("and before that, {earlier} more {}", things(topic))));
                }
            }
        }
        lines.iter().map(|line| self.masked(line)).collect()
    }

    fn word_note(&mut self, note: &Note) -> String {
        match note {
            Note::BrowserLost { reason, url } => format!(
                "the browser was lost ({reason}), and a new one is running. Cookies and local storage are restored; \
                tabs, refs, session storage and unsaved input are gone.{}",
                self.way_back(url)
            ),
            Note::TabReplaced { crashed, url } => format!(
                "{}, and its tab was replaced by a blank one. Cookies and local storage are kept; its refs and unsaved \
                input are gone.{}{}",
                if *crashed { "the page crashed" } else { "a script was blocking the page" },
                if *crashed { String::new() } else { format!(" {SLOW_MACHINE}.") },
                self.way_back(url)
            ),
            Note::ScriptStopped => {
                format!("a script was blocking the page and was stopped, so its work is unfinished. {SLOW_MACHINE}")
            }
            Note::Dialog(dialog) => self.word_dialog(dialog),
            Note::DialogGone(dialog) if dialog.kind == DialogKind::LeavePage => {
                "the page had unsaved work, and was left without asking, so that work is lost".into()
            }
            Note::DialogGone(dialog) => format!(
                "the dialog {} was closed before you answered it, by the browser's provider or a person. Check what \
                the page did",
                self.quoted(&dialog.message, 400)
            ),
            Note::Forbidden { url, is_top } => format!(
                "{} loaded {}, which the URL policy forbids, so it is not shown",
                if *is_top { "a tab" } else { "a frame" },
                self.quoted(url, 200)
            ),
            Note::HttpStatus(401) => {
                format!("the server answered with HTTP status 401. If it wants HTTP authentication, {HTTP_LOGIN}")
            }
            Note::HttpStatus(407) => format!("the server answered with HTTP status 407: {PROXY_LOGIN}"),
            Note::Wall(wall @ (Wall::Login | Wall::Code)) if let Some(names) = self.secrets_here() => {
                let what = if *wall == Wall::Login { "this is a login wall" } else { "this asks for a one-time code" };
                format!("{what}. If none of {names} fits, browser_handover asks a person")
            }
            Note::Wall(Wall::Login) => {
                "this is a login wall. If you have no login, browser_handover asks a person".into()
            }
            Note::Wall(Wall::Code) => {
                "this asks for a one-time code. If you have none, browser_handover asks a person".into()
            }
            Note::Wall(Wall::BotCheck) => {
                "this is a bot check, which only a person may pass: browser_handover asks one".into()
            }
            Note::HttpStatus(status) => format!("the server answered with HTTP status {status}"),
            Note::RequestFailed(request) => self.word_failed_request(request),
            Note::Exception(text, place) => {
                let place = place.as_ref().map(|place| format!(" at {}", self.address(place))).unwrap_or_default();
                format!("the page threw {}{place}", self.concealed(text, 200))
            }
            Note::Sent { method, url, status } => {
                let status = status.map(|status| format!(", {status}")).unwrap_or_default();
                format!("sent {} {}{status}", self.method(method), self.address(url))
            }
            Note::LoggedError(text) => format!("the page logged the error {}", self.concealed(text, 200)),
            Note::Fixed(url) => self.address(url),
            Note::Offline => "offline is emulated, so no request reaches a server; browser_emulate ends that".into(),
            Note::Later(later) => self.word_later(later),
            Note::Busy(busy) => format!("still busy: {}", self.word_busy(busy)),
            Note::TabOpened { number, is_current: true } => format!("tab {number} opened, and is now the current tab"),
            Note::TabOpened { number, .. } => format!("the page opened tab {number}; browser_tabs switches to it"),
            Note::TabClosed { number, back_on: Some(next) } => format!("tab {number} closed; back on tab {next}"),
            Note::TabClosed { number, .. } => format!("tab {number} closed"),
            Note::Downloaded { path, bytes } => {
                format!("downloaded {} ({bytes} bytes)", quote(&path.to_string_lossy()))
            }
            Note::DownloadFailed { name, why } => format!("the download of {} failed: {why}", self.quoted(name, 80)),
            Note::PromptDeclined(Prompt::OtherProgram { url }) => {
                format!("{} is a link for another program, so it was not opened", self.quoted(url, 100))
            }
            Note::PromptDeclined(Prompt::Passkey) => {
                "the page asked for a passkey, which only a person can give, so that was cancelled. Sign in another way"
                    .into()
            }
            Note::PromptDeclined(Prompt::FilePicker) => {
                "the page opened the browser's own file picker, which only a person can use, so that was cancelled. \
                Look for a download link or a file input"
                    .into()
            }
            Note::PromptDeclined(Prompt::Permission { name, origin }) => {
                format!(
                    "{} asked for the {name}, and was denied. The setting permissions.{name} grants it",
                    self.quoted(origin, 80)
                )
            }
            Note::PromptDeclined(Prompt::Print) => "the page asked to be printed".into(),
            Note::PromptDeclined(Prompt::PrintFrame) => {
                "a frame asked to be printed, which only a whole tab can be. Open its address, and print there".into()
            }
            Note::NotPrinted => "this browser could not save it as a PDF".into(),
            Note::PdfUnread(why) => word_no_pdf(*why),
            Note::NothingOpened => "this task has opened no page yet: call browser_navigate. If you did, check the \
                task_id, and that your client keeps one session for all calls"
                .into(),
            Note::Secrets(names) => format!("secrets for this site, to type as written: {}", names.join(", ")),
            Note::NotCopied { is_secret: true } => {
                "nothing was copied, since that text holds or borders a secret".into()
            }
            Note::NotCopied { .. } => "nothing was copied, since it is over 16 MiB".into(),
            Note::AsksForFile => "that asks for a file: call browser_upload with the same ref".into(),
            Note::Redrawn { was, now } => {
                format!("{} was drawn again, and is now {}", label(was), self.shown(now, was).reference)
            }
            Note::Meant { locator, node } => format!("{} is {}", shorten(locator, 100), mention(node)),
            Note::ScrolledToMatch => "scrolled to the first match, in a list that draws only a part".into(),
            Note::Swept { is_whole: true } => "scrolled through each list that draws only a part".into(),
            Note::Swept { .. } => {
                "time ran out in scrolling through a long list, with no match so far. Filter it".into()
            }
            Note::NotSent { method, url, why } => {
                let why = match why {
                    Unsent::ReadOnly => {
                        "this agent may only read. If that request only reads, the user can name it in policy.reads"
                    }
                    Unsent::Unprompted => {
                        "the page sent it by itself. If it only reads, the user can name it in policy.reads"
                    }
                    Unsent::NobodyToAsk => {
                        "it needs a person's yes, and nobody can be asked. The user can open `tabhand watch`"
                    }
                    Unsent::TooMany => "too many writes were waiting for a person",
                    Unsent::Refused => "the person said no. Do not try another way",
                    Unsent::Unanswered => "the person did not answer",
                };
                format!("not sent: {} {}, since {why}", self.method(method), self.address(url))
            }
            Note::Approved { method, url } => {
                format!("a person approved {} {}", self.method(method), self.address(url))
            }
            Note::Held => "a write is held until a person answers; browser_wait waits for that".into(),
            Note::UnapprovedTabs(count) => {
                format!(
                    "this task has been on a private site, so its tabs on sites that are not approved were closed: {count}"
                )
            }
            Note::Cut => {
                "the page is past the limits on size or depth, so a part is left out; a snapshot of one ref shows more"
                    .into()
            }
            Note::RecordingFailed(error) => error.to_string(),
            Note::RequestBlocked { origin } => self.quoted(origin, 80),
        }
    }

    fn secrets_here(&self) -> Option<String> {
        let browser = self.page.browser();
        let names = browser.vault().placeholders_for(&browser.about_tab(|tab| tab.url.clone())?);
        (!names.is_empty()).then(|| names.join(", "))
    }

    fn concealed(&self, text: &str, chars: usize) -> String {
        quote(&shorten(&self.page.browser().privacy.conceal(text), chars))
    }

    fn is_local(&self, url: &str) -> bool {
        let origin = |url: &str| Some(url::Url::parse(url).ok()?.origin());
        origin(url) == self.page.browser().about_tab(|tab| origin(&tab.url)).flatten()
    }

    /// Quoted, and without its host if that is the page's own.
    fn address(&self, url: &str) -> String {
        let start = if self.is_local(url) { url::Position::BeforePath } else { url::Position::BeforeHost };
        self.concealed(url::Url::parse(url).as_ref().map_or(url, |url| &url[start..]), 100)
    }

    /// A page can make up its own.
    fn method(&self, method: &str) -> String {
        let plain: String = self.masked(method).chars().filter(|c| c.is_ascii_graphic()).collect();
        shorten(&plain, 12).into_owned()
    }

    fn word_later(&self, later: &Later) -> String {
        match later {
            Later::Timer { delay, .. } => {
                format!("a timer of {} s is pending", (delay.as_millis() / 100) as f64 / 10.0)
            }
            Later::Stream => "a streamed answer has paused, and has not ended".into(),
            Later::Poll(url) => format!("the page keeps asking {}", self.address(url)),
            Later::Refresh { after, to: Some(url) } => {
                format!(
                    "after {} s the page goes on to {}; browser_wait waits for that",
                    after.as_secs(),
                    self.address(url)
                )
            }
            Later::Refresh { after, to: None } => format!("after {} s the page loads itself again", after.as_secs()),
            Later::Sign => "the page still shows a busy sign, with no work to be seen".into(),
            Later::Bar => "a progress bar is not full, and a timer keeps running".into(),
            Later::Download => "the download has not begun yet".into(),
            Later::Answer => "the page is still awaiting an answer".into(),
            Later::Request(url) => format!("the page is still loading {}", self.address(url)),
            Later::Loop => "a timer keeps running".into(),
        }
    }

    fn word_failed_request(&self, request: &FailedRequest) -> String {
        let FailedRequest { number, method, url, status, error, body } = request;
        let (is_local, address) = (self.is_local(url), self.address(url));
        // An error page's markup would fill the line with its head.
        let said = body.as_deref().map(str::trim).filter(|body| !body.is_empty() && !body.starts_with('<'));
        let outcome = match (status.filter(|status| *status >= 400), error.as_deref().unwrap_or_default(), said) {
            (Some(status), _, Some(said)) => format!("got status {status}: {}", self.concealed(said, 160)),
            (Some(status), ..) => format!("got status {status}"),
            // All that chromedriver says of what CORS refuses.
            (_, error @ "net::ERR_FAILED", _) if !is_local => format!("failed: {error}, most likely CORS"),
            (_, error, _) if error.contains("LocalNetworkAccess") => {
                "failed: a public page may not reach a local address. Only the user can allow it, in permissions.local_network".into()
            }
            (_, error, _) => format!("failed: {error}"),
        };
        format!("request r{number}, {} {address}, {outcome}", self.method(method))
    }

    pub(super) fn word_dialog(&self, dialog: &Dialog) -> String {
        let message = self.quoted(&dialog.message, 400);
        let what = match dialog.kind {
            DialogKind::LeavePage => {
                "a leave-page prompt is open: this page has unsaved changes. Accept leaves it and \
                loses them; dismiss stays"
                    .into()
            }
            DialogKind::Confirm => format!("a confirm dialog is open: {message}"),
            DialogKind::Prompt if dialog.default_text.is_empty() => format!("a prompt dialog is open: {message}"),
            DialogKind::Prompt => {
                format!("a prompt dialog is open: {message}, holding {}", self.quoted(&dialog.default_text, 80))
            }
            _ => format!("an alert dialog is open: {message}"),
        };
        format!("{what}. Answer it with browser_dialog.")
    }

    fn word_busy(&self, busy: &Busy) -> String {
        match busy {
            Busy::Request(url) => format!("the request {}", self.concealed(url, 100)),
            Busy::Download(name) => format!("the download of {}", self.quoted(name, 80)),
            Busy::Document => "the page is still loading".into(),
            Busy::Frame => "a frame is loading".into(),
            Busy::Stream => "an answer is still streaming; browser_wait waits for its end".into(),
            Busy::Blank => "the page has drawn nothing yet".into(),
            Busy::Said => "the page says so; browser_wait waits for a text".into(),
            Busy::Animation => "an animation".into(),
            Busy::Timer => "a timer".into(),
            Busy::Task => "the page is computing; browser_wait waits for its end".into(),
        }
    }

    fn way_back(&self, url: &str) -> String {
        if !url.starts_with("http") {
            return String::new();
        }
        format!(" The page was {}; browser_navigate opens it again.", shorten(&self.masked(url), 300))
    }
}

fn things(topic: Topic) -> &'static str {
    match topic {
        Topic::TabOpened => "tabs opened",
        Topic::TabClosed => "tabs closed",
        Topic::Download => "files were downloaded to that folder",
        Topic::FailedDownload => "downloads failed",
        Topic::FailedRequest => "requests failed; browser_network lists them",
        Topic::Sent => "requests were sent; browser_network lists them",
        Topic::Exception => "exceptions; browser_console lists them",
        Topic::Unsent => "writes were not sent",
        Topic::Approved => "writes were approved",
        Topic::Redrawn => "elements were drawn again",
        _ => "of this kind",
    }
}

fn word_no_pdf(why: NoPdf) -> String {
    let (cause, next) = match why {
        NoPdf::From(page) => {
            return format!(
                "the PDF is too long, and was read up to page {}; add #page={page} to its address",
                page - 1
            );
        }
        NoPdf::Before(page) => return format!("the PDF is too long, and was read from page {page} on"),
        NoPdf::TooLarge => {
            return format!("the PDF is not read: it is over {} MB. Use browser_vision", MAX_PDF_BYTES >> 20);
        }
        NoPdf::Loading => ("it is still loading", "Take a snapshot later"),
        NoPdf::Withheld => ("this browser's viewer does not give the file out", "Use browser_vision"),
        NoPdf::Locked => ("it needs a password", "Give it to browser_read as password"),
        NoPdf::Damaged => ("the file is damaged", "Ask the site for it again"),
        NoPdf::OverLimit => ("it takes more time or memory than is allowed", "Save it, or use browser_vision"),
        NoPdf::NoWorker => ("no process could be started to read it", "Try again, or save it"),
        NoPdf::NotBuilt => ("this build lacks the feature `pdf`", "Save it, or use browser_vision"),
    };
    format!("the PDF is not read: {cause}. {next}")
}
