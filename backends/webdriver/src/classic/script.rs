//! Runs the page script and expressions, both in the page's own world.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use tabhand_backend::{Error, Evaluation, FrameId, Result};

use super::document::{Job, Outcome, Progress, with_own_timers};
use super::remote::{Frame, Pending, element_id};
use super::{BUSY_POLL, Session};

/// What a job throws where the page has removed the page script.
const MISSING: &str = "the page script is missing";
/// What a job throws where the page's content policy forbids `eval`.
const NO_EVAL: &str = "eval is forbidden";
/// Each possible host of a closed root costs a command.
const MAX_HOSTS: usize = 200;

/// For each offered element: itself if it is a frame or could have a closed root, and whether it is loading a page.
const OFFERED: &str = r"
    const hosts = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span|.*-.*)$/;
    const nameOf = Object.getOwnPropertyDescriptor(Element.prototype, 'localName').get;
    return tabhand.offered().map((element) => {
        const name = nameOf.call(element);
        if (hosts.test(name)) return arguments[0] && !element.shadowRoot ? { host: element } : null;
        if (!['iframe', 'frame'].includes(name) || !element.contentWindow) return null;
        return { frame: element, loads: element.hasAttribute('srcdoc') || /^(http|file|data|blob)/.test(element.src) };
    });";

impl Session {
    /// Runs a job in the frame's current document, and awaits it there.
    async fn run(&self, frame: &FrameId, source: &str, args: Value) -> Result<Outcome> {
        let job = Job { id: self.jobs.fetch_add(1, Ordering::Relaxed), source, args: &args };
        let mut started_in = None;
        loop {
            let mut remote = self.remote.lock().await;
            let Frame { tab, token, .. } = remote.frame(frame)?;
            let (tab, token) = (tab.clone(), token.clone());
            if started_in.is_some() && started_in != token {
                return Err(Error::DocumentGone);
            }
            let progress = match remote.tab(&tab)?.dialog {
                Some(_) => None,
                None => match remote.exchange(frame, Some(&job)).await {
                    Err(Error::DialogOpen) => remote.look_for_dialog(&tab).await.map(|()| None)?,
                    Err(Error::DocumentGone) => {
                        remote.poll_windows().await?;
                        // The caller must find the navigation in the queue when this call fails.
                        let _ = remote.poll_frame(frame).await;
                        return Err(remote.tab(&tab).err().unwrap_or(Error::DocumentGone));
                    }
                    progress => Some(progress?),
                },
            };
            match progress {
                Some(Progress::Done(outcome)) => {
                    if remote.has_fresh_input() {
                        remote.poll_windows().await?;
                    }
                    return Ok(outcome);
                }
                Some(Progress::Running) => started_in = token,
                Some(Progress::NotStarted) if started_in.is_some() => return Err(Error::DocumentGone),
                Some(Progress::NotStarted) if remote.frame(frame)?.token != token => {}
                _ => {
                    drop(remote);
                    tokio::time::sleep(BUSY_POLL).await;
                }
            }
        }
    }

    pub(super) async fn call_page_script(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        // An element with the id `tabhand` is a global too, but not an own one.
        let source = |if_missing: &str| {
            format!("if (!Object.hasOwn(window, 'tabhand')) {if_missing}\nreturn window.tabhand.call(...args)")
        };
        let mut outcome = self.run(frame, &source(&format!("throw {MISSING:?};")), json!([method, json])).await?;
        if matches!(&outcome, Outcome::Thrown(thrown) if thrown == MISSING) {
            outcome = self.run(frame, &source(&with_own_timers(&self.page_script)), json!([method, json])).await?;
        }
        match outcome {
            Outcome::Value(text) => Ok(text),
            Outcome::Thrown(thrown) => Err(Error::Protocol(thrown)),
        }
    }

    pub(super) async fn evaluate_in_page(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        let formatted = |value: &str| format!("return ({format}\n)(await {value})");
        let source = format!("try {{ (0, eval)('0') }} catch {{ throw {NO_EVAL:?} }} {}", formatted("(0, eval)(args)"));
        let mut outcome = self.run(frame, &source, expression.into()).await?;
        if matches!(&outcome, Outcome::Thrown(thrown) if thrown == NO_EVAL) {
            // The driver compiles it instead, which takes one expression and no statements.
            let inline = format!("({}\n)", expression.trim_end().trim_end_matches(';'));
            outcome = match self.run(frame, &formatted(&inline), Value::Null).await {
                Err(Error::Protocol(why)) => Outcome::Thrown(format!(
                    "SyntaxError: {}. This page's content policy allows one expression, and no statements.",
                    why.trim_end_matches('.')
                )),
                outcome => outcome?,
            };
        }
        Ok(match outcome {
            Outcome::Value(text) => Evaluation::Value(text),
            Outcome::Thrown(thrown) => Evaluation::Threw(thrown),
        })
    }

    pub(super) async fn reveal_offered(&self, parent: &FrameId) -> Result<Vec<Option<FrameId>>> {
        let mut remote = self.remote.lock().await;
        let offered = remote.execute(parent, OFFERED, json!([self.capabilities.closed_roots])).await?;
        let offered = offered.as_array().map_or(&[][..], Vec::as_slice);
        let mut roots = Vec::new();
        for host in offered.iter().filter_map(|element| element_id(&element["host"])).take(MAX_HOSTS) {
            roots.extend(remote.send(&format!("element/{host}/shadow"), None).await.ok());
        }
        if !roots.is_empty() {
            remote.execute(parent, "for (const root of arguments) tabhand.adopt(root)", roots.into()).await?;
        }
        let tab = remote.frame(parent)?.tab.clone();
        let child = |element: &Value| {
            let id = FrameId(format!("{}/{}", parent.0, element_id(&element["frame"])?));
            remote.frames.entry(id.clone()).or_insert_with(|| {
                let pending = (element["loads"] == true)
                    .then(|| Pending { url: String::new(), alive_at: tokio::time::Instant::now() });
                Frame { pending, ..Frame::new(tab.clone(), Some((parent.clone(), element["frame"].clone()))) }
            });
            Some(id)
        };
        Ok(offered.iter().map(child).collect())
    }
}
