//! One exchange with a frame's document: it installs the scripts, runs a job, and turns what it finds into events.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::{Error, Event, FrameId, Result};
use tokio::time::Instant;

use super::remote::{Pending, Remote};

/// After this the driver gives up on a script. The job goes on, and is asked for again.
pub(super) const SCRIPT_TIMEOUT: Duration = Duration::from_secs(2);
/// How long one command waits for a job before it lets other commands in.
const JOB_WAIT_MS: u64 = 100;
/// Scripts are installed once the page has loaded, so that what they miss does not vary, or else after this long.
const LOAD_WAIT: Duration = Duration::from_secs(2);
/// A timeout this soon after input is taken for a navigation, during which chromedriver holds scripts back.
const AFTER_INPUT: Duration = Duration::from_secs(10);
pub(super) const BRIDGE: &str = "window[Symbol.for('tabhand.bridge')]";
const ERROR_PAGES: &[&str] = &["chrome-error:", "about:neterror", "about:certerror", "safari-resource:"];

/// Work for the page, which may take many exchanges.
pub(super) struct Job<'a> {
    pub id: u64,
    /// The body of an async function, in which `args` is defined.
    pub source: &'a str,
    pub args: &'a Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    Value(String),
    Thrown(String),
}

pub(super) enum Progress {
    /// The job was not started.
    NotStarted,
    Running,
    Done(Outcome),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Report(Report),
    Bare(Bare),
}

/// From a document that has the scripts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    token: String,
    url: String,
    history: u64,
    leaving_for: Option<String>,
    /// The token of an earlier document that objected to being left.
    objector: Option<String>,
    entries: Vec<Entry>,
    outcome: Option<Outcome>,
}

#[derive(Deserialize)]
struct Entry {
    number: u64,
    level: String,
    text: String,
}

/// From one that has not: its URL, whether it has loaded, and the words that an error page would give as its reason.
#[derive(Deserialize)]
struct Bare(String, bool, String);

/// The page script, as a statement that sees the page's unwrapped timers.
pub(super) fn with_own_timers(page_script: &str) -> String {
    let names = "setTimeout, clearTimeout, setInterval, clearInterval, requestAnimationFrame, cancelAnimationFrame";
    format!("(({{ {names} }}) => {{{{\n{page_script}\n}}}})({BRIDGE}.timers);")
}

impl Remote {
    pub async fn exchange(&mut self, id: &FrameId, job: Option<&Job<'_>>) -> Result<Progress> {
        let frame = self.frame(id)?;
        let (tab, expected) = (frame.tab.clone(), frame.token.clone());
        let request = json!({
            "token": expected, "seen": frame.seen, "job": job.map(|job| job.id), "taken": frame.taken, "wait": JOB_WAIT_MS,
        });
        let script = format!(
            "const [request, args, done] = arguments, bridge = {BRIDGE};
            if (bridge?.document === document) return void bridge.serve(request, async () => {{ {} }}, done);
            const reason = (document.querySelector('.error-code') ?? document.body)?.textContent ?? '';
            const bare = [document.documentURI, document.readyState === 'complete', reason.slice(0, 200).replace(/[^ -~]/g, ' ')];
            done(JSON.stringify({{ bare }}));",
            job.map_or("", |job| job.source)
        );
        self.switch_to(id).await?;
        let body = json!({"script": script, "args": [request, job.map(|job| job.args)]});
        let sent = Instant::now();
        let reply = match self.send("execute/async", Some(body)).await {
            Ok(Value::String(text)) => text,
            // A dialog ends the command, and not the job.
            Ok(_) => return self.look_for_dialog(&tab).await.map(|()| Progress::Running),
            Err(refusal) if refusal.is_timeout() => {
                if self.last_input.take().is_some_and(|at| at.elapsed() < AFTER_INPUT)
                    && sent.elapsed() >= SCRIPT_TIMEOUT
                {
                    self.begin_navigation(id, "")?;
                }
                if let Some(pending) = &mut self.frame(id)?.pending {
                    pending.alive_at = Instant::now();
                }
                return Ok(Progress::Running);
            }
            Err(refusal) => return Err(self.explain(Some(id), refusal)),
        };
        match serde_json::from_str(&reply)
            .map_err(|error| Error::Protocol(format!("the page's report is unreadable: {error}")))?
        {
            Reply::Report(report) if expected.as_ref() == Some(&report.token) => {
                self.frame(id)?.taken = job.filter(|_| report.outcome.is_some()).map(|job| job.id);
                self.absorb(id, report)
            }
            // It is back from the back/forward cache, or its installation was not seen to end.
            Reply::Report(Report { token, url, objector, .. }) => {
                self.commit(id, token, url, objector, None).map(|()| Progress::NotStarted)
            }
            Reply::Bare(bare) => self.install(id, bare).await.map(|()| Progress::NotStarted),
        }
    }

    fn absorb(&mut self, id: &FrameId, report: Report) -> Result<Progress> {
        let outbox = self.outbox.clone();
        let frame = self.frame(id)?;
        let tab = frame.tab.clone();
        for Entry { number, level, text } in report.entries {
            frame.seen = number;
            let tab = tab.clone();
            match level.as_str() {
                "objection" => frame.has_objected = true,
                "exception" => outbox.emit(Event::Exception { tab, text }),
                _ => outbox.emit(Event::Console { tab, level, text }),
            }
        }
        if frame.url != report.url && frame.error.is_none() {
            frame.url = report.url.clone();
            frame.pending.take_if(|pending| pending.url == report.url || pending.url.is_empty());
            outbox.emit(Event::UrlChanged { tab: tab.clone(), frame: id.clone(), url: report.url.clone() });
        }
        if let Some(url) = report.leaving_for {
            self.begin_navigation(id, &url)?;
        }
        if *id == tab.frame() {
            let state = self.tab(&tab)?;
            state.history_length = report.history;
            if report.url != "about:blank" {
                state.first_page.get_or_insert((report.url, report.history));
            }
        }
        Ok(report.outcome.map_or(Progress::Running, Progress::Done))
    }

    async fn install(&mut self, id: &FrameId, Bare(url, has_loaded, reason): Bare) -> Result<()> {
        let frame = self.frame(id)?;
        let is_top = frame.owner.is_none();
        // A frame or a pop-up starts with a blank document, which its first page replaces.
        let is_placeholder = url == "about:blank" && frame.token.is_none() && frame.pending.is_some();
        let is_young = frame.loading_since.get_or_insert_with(Instant::now).elapsed() < LOAD_WAIT;
        let mut is_error_page = ERROR_PAGES.iter().any(|page| url.starts_with(page));
        if is_top && url == "about:blank" && !reason.is_empty() {
            // WebKitGTK writes its reason into a blank document, under the address that failed.
            is_error_page = self
                .send_to(id, "url", None)
                .await?
                .as_str()
                .is_some_and(|shown| shown.starts_with("http") || shown.starts_with("file"));
        }
        if is_young && (!has_loaded || (is_placeholder && !is_error_page)) {
            if self.frame(id)?.pending.is_none() && url != "about:blank" {
                self.begin_navigation(id, &url)?;
            }
            return Ok(());
        }
        let token = format!("{:016x}", fastrand::u64(..));
        let script = format!(
            "if (document.documentURI !== arguments[1]) return null;
            const objector = ({})(arguments[0]);
            {}
            (() => {{\n{}\n}})();
            return JSON.stringify([location.href, objector])",
            include_str!("bridge.js"),
            with_own_timers(&self.options.page_script),
            self.options.hook_script.as_deref().unwrap_or_default(),
        );
        self.switch_to(id).await?;
        let reply = match self.send("execute/sync", Some(json!({"script": script, "args": [token, url]}))).await {
            Ok(Value::String(reply)) => reply,
            // After a timeout, the next exchange finds out whether the scripts are there.
            Err(refusal) if !refusal.is_timeout() => return Err(self.explain(Some(id), refusal)),
            _ => return Ok(()),
        };
        let Ok((url, objector)) = serde_json::from_str::<(String, Option<String>)>(&reply) else { return Ok(()) };
        let reason = Some(reason.trim()).filter(|reason| !reason.is_empty()).unwrap_or("the page could not be loaded");
        self.commit(id, token, url, objector, is_error_page.then(|| reason.into()))
    }

    fn commit(
        &mut self,
        id: &FrameId,
        token: String,
        url: String,
        objector: Option<String>,
        error: Option<String>,
    ) -> Result<()> {
        self.remove_children(id);
        let frame = self.frame(id)?;
        frame.has_objected |= objector.is_some() && objector == frame.token;
        let is_first_blank = frame.token.replace(token).is_none() && url == "about:blank";
        (frame.url, frame.error, frame.seen, frame.loading_since) = (url.clone(), error.clone(), 0, None);
        let tab = frame.tab.clone();
        if is_first_blank && error.is_none() {
            return Ok(());
        }
        frame.pending = None;
        if std::mem::take(&mut frame.has_objected) {
            self.outbox.emit(Event::LeftUnsaved { tab: tab.clone() });
        }
        self.outbox.emit(match error {
            Some(_) => Event::NavigationEnded { tab, frame: id.clone(), error },
            None => Event::Committed { tab, frame: id.clone(), url },
        });
        Ok(())
    }

    /// Learns whether a page that is about to be left has unsaved work.
    pub async fn sound_out(&mut self, top: &FrameId) -> Result<()> {
        let frame = self.frame(top)?;
        if frame.pending.is_none() && frame.url.starts_with("http") {
            let question = json!({"script": format!("return {BRIDGE}?.soundOut()"), "args": []});
            let objects = self.send_to(top, "execute/sync", Some(question)).await.is_ok_and(|answer| answer == true);
            self.frame(top)?.has_objected = objects;
        }
        Ok(())
    }

    pub fn begin_navigation(&mut self, id: &FrameId, url: &str) -> Result<()> {
        let frame = self.frame(id)?;
        if url.is_empty() && frame.pending.is_some() {
            return Ok(());
        }
        frame.pending = Some(Pending { url: url.into(), alive_at: Instant::now() });
        let tab = frame.tab.clone();
        self.outbox.emit(Event::NavigationStarted { tab, frame: id.clone(), url: url.into() });
        Ok(())
    }

    pub fn end_navigation(&mut self, id: &FrameId) {
        if let Some(frame) = self.frames.get_mut(id)
            && frame.pending.take().is_some()
        {
            frame.has_objected = false;
            self.outbox.emit(Event::NavigationEnded { tab: frame.tab.clone(), frame: id.clone(), error: None });
        }
    }
}
