//! Going to a page, and answering the dialogs that pages raise.

use tabhand_backend::{DialogKind, Navigation};
use tokio::time::{Instant, timeout_at};

use crate::address::complete_url;
use crate::fault::{Fault, Step, fail};
use crate::inbox::Inbox;
use crate::settle::GRACE;
use crate::transcript::RecordedCall;
use crate::{Answer, Error, ErrorKind, Reply, Result, Task, UrlPolicy};

/// Parts of the browsers' own error names, and what they mean.
const CAUSES: [(&[&str], &str); 6] = [
    (&["REFUSED", "CONNECTIONFAILURE"], "the connection was refused. Check the address and that the server is running"),
    (&["NAME_NOT_RESOLVED", "UNKNOWN_HOST", "DNSNOTFOUND"], "the host name was not found. Check its spelling"),
    (&["REDIRECT"], "it redirects in a loop. Try another address of the site"),
    (
        &["CERT", "SSL", "NSSFAILURE"],
        "there is no secure connection to it: its certificate is not trusted, or it only speaks http://",
    ),
    (&["FILE_NOT_FOUND", "FILENOTFOUND"], "there is no such file. Check the path"),
    (&["UNSAFE_PORT", "DENIEDPORT", "PORT_ACCESS"], "browsers do not connect to that port. Use another"),
];

pub(crate) fn load_failure(policy: &UrlPolicy, inbox: &Inbox, url: &str, reason: &str) -> Error {
    let name = reason.to_uppercase();
    let cause = CAUSES.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part))).map(|(_, cause)| *cause);
    if let (None, Some(Err(refusal))) = (cause, inbox.blocked.as_ref().map(|blocked| policy.check(blocked))) {
        return refusal;
    }
    let cause = cause.unwrap_or("the request failed. Check the address, or try again");
    Error::new(ErrorKind::Navigation, format!("could not open {}: {cause} ({reason}).", inbox.quoted(url, 200)))
}

impl Task {
    /// Opens a URL in the current tab, waits for the page, and shows it. The scheme may be left out.
    pub async fn navigate(&mut self, url: &str) -> Result<Reply> {
        let url = self.checked_url(url)?;
        self.intend(|| RecordedCall::Open(url.clone()));
        run!(self, self.go(Navigation::Url(url)))
    }

    /// Goes one page back.
    pub async fn back(&mut self) -> Result<Reply> {
        self.intend(|| RecordedCall::Plain(tabhand_flow::Step::Back));
        run!(self, self.go(Navigation::Back))
    }

    /// Goes one page forward.
    pub async fn forward(&mut self) -> Result<Reply> {
        self.intend(|| RecordedCall::Plain(tabhand_flow::Step::Forward));
        run!(self, self.go(Navigation::Forward))
    }

    /// Loads the page again.
    pub async fn reload(&mut self) -> Result<Reply> {
        self.intend(|| RecordedCall::Plain(tabhand_flow::Step::Reload));
        run!(self, self.go(Navigation::Reload))
    }

    pub(crate) fn checked_url(&self, typed: &str) -> Result<String> {
        let checked = complete_url(typed).and_then(|url| self.settings.policy.check(&url).map(|()| url));
        checked
            .map_err(|error| Error::new(error.kind(), tabhand_snapshot::shorten(&self.mask(&error.to_string()), 600)))
    }

    pub(crate) async fn go(&mut self, to: Navigation) -> Step<Reply> {
        let (session, tab) = self.page()?;
        let mut action = self.action()?;
        let documents = |inbox: &Inbox| inbox.tab(&tab).map(|tab| (tab.commits, tab.url.clone()));
        let (before, is_to_url) = (documents(&session.inbox()), matches!(to, Navigation::Url(_)));
        action.wants_view = true;
        self.has_acted = true;
        let url = if let Navigation::Url(url) = &to { url.clone() } else { "that page".into() };
        let start = async {
            match session.backend.navigate(&tab, to).await {
                Err(tabhand_backend::Error::Navigation(reason)) => Ok(Some(reason)),
                outcome => outcome.map(|()| None),
            }
        };
        let started = timeout_at(self.deadline, async {
            let mut start = std::pin::pin!(start);
            loop {
                // The old page must answer before it can be left.
                match session.watched(&tab, &tab.frame(), &mut start).await {
                    Err(Fault::Blocked) if session.backend.capabilities().interrupt => {
                        _ = session.backend.interrupt(&tab).await
                    }
                    outcome => break outcome,
                }
            }
        });
        match started.await {
            Err(_) => {
                let why = self.give_up_loading(&tab, &url).await;
                return Err(fail(ErrorKind::Timeout, format!("{why}. Check the address, or try again later.")));
            }
            Ok(Ok(Some(reason))) => {
                return Err(load_failure(&self.settings.policy, &session.inbox(), &url, &reason).into());
            }
            Ok(Ok(None)) => {
                let limit = (Instant::now() + GRACE).min(self.deadline);
                session
                    .wait_for(&tab, limit, |inbox| action.has_navigated(inbox) || action.has_downloaded(inbox))
                    .await
                    .ok();
            }
            Ok(Err(Fault::Dialog | Fault::Moved)) => {}
            Ok(Err(fault)) => return Err(fault),
        }
        // Going to the fragment that is shown already asks no server, so no download can follow.
        action.may_download = !(url.contains('#') && before.as_ref().is_some_and(|(_, shown)| *shown == url));
        let reply = self.conclude(action).await?;
        let stayed = documents(&session.inbox()) == before && before.is_some_and(|(_, shown)| shown != url);
        match &reply.dialog {
            Some(dialog) if dialog.kind == DialogKind::LeavePage => {
                Err(fail(ErrorKind::Dialog, format!("not left yet: {}", reply.text)))
            }
            None if is_to_url && stayed && reply.notes.is_empty() => Err(fail(
                ErrorKind::Navigation,
                format!("{} gave no page, so the earlier one is still shown.", self.quoted(&url, 200)),
            )),
            _ => Ok(reply),
        }
    }

    /// Answers the open alert, confirm, prompt or leave-page prompt, and says what followed.
    pub async fn dialog(&mut self, answer: Answer) -> Result<Reply> {
        self.intend(|| RecordedCall::Dialog(answer.clone()));
        run!(self, async {
            let (session, mut action) = (self.session()?, self.action()?);
            let open = session.inbox().current_tab().and_then(|tab| Some((tab.dialog.clone()?, tab.url.clone())));
            let Some((dialog, url)) = open else {
                return Err(fail(
                    ErrorKind::Refused,
                    "not done: no alert, confirm or prompt is open. A dialog that a snapshot shows has buttons to click.",
                ));
            };
            let (accept, text) = match answer {
                Answer::Accept(Some(text)) => (true, Some(self.vault.fill(&text, &url)?)),
                Answer::Accept(None) => (true, Some(dialog.default_text.clone())),
                Answer::Dismiss => (false, None),
            };
            // Cleared first, so that a dialog which opens at once is not lost.
            session.inbox().tab_mut(&action.tab).into_iter().for_each(|tab| tab.dialog = None);
            self.has_acted = true;
            session
                .backend
                .answer_dialog(&action.tab, accept, text.as_deref().filter(|_| dialog.kind == DialogKind::Prompt))
                .await?;
            action.said.push(format!("{} the dialog", if accept { "accepted" } else { "dismissed" }));
            if dialog.kind == DialogKind::LeavePage && accept {
                session.wait_for(&action.tab, Instant::now() + GRACE, |inbox| action.has_navigated(inbox)).await.ok();
            } else if dialog.kind == DialogKind::LeavePage {
                session.inbox().tab_mut(&action.tab).into_iter().for_each(|tab| tab.loading = None);
            }
            self.conclude(action).await
        })
    }
}
