//! What a script or a flow asks of a task: many calls with one reply, and small questions. None of it is part of the
//! library's promised surface.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tabhand_snapshot::{Locator, Node, plain_text, plain_url, shorten};
use tokio::time::Instant;

use super::Task;
use crate::act::{self, Ended, Evidence, Show};
use crate::error::{ErrorKind, Result};
use crate::facts::{Busy, Done, Fault, Mismatch, Note, Problem, Step};
use crate::observe::{Baseline, request_for};
use crate::options::WaitOptions;
use crate::output::Reply;
use crate::protocol::{Extent, Observe};
use crate::reply::{Writer, conclude};

/// Calls whose replies the agent does not see. While it lives, they leave the news for the reply that it does see.
pub struct Batch {
    _hold: Arc<()>,
    before: Option<Baseline>,
}

impl Batch {
    /// Begins with the page as the agent last saw it.
    pub fn begin(task: &mut Task) -> Self {
        let before = task.page.baseline().cloned();
        Self { _hold: task.page.browser_mut().history().hold_news(), before }
    }

    /// One reply: these lines, the address if that has changed, and the news. The next reply shows what the page did.
    pub async fn end_briefly(self, task: &mut Task, mut lines: Vec<String>) -> Result<Reply> {
        if !task.page.browser().is_open() || task.page.browser().dialog().is_some() {
            return self.end(task, lines).await;
        }
        let Self { _hold: hold, before } = self;
        drop(hold);
        lines.iter().for_each(|line| task.page.browser().vault().spare(line));
        let now = task.page.baseline().filter(|now| before.as_ref().is_none_or(|before| before.url != now.url));
        lines.extend(now.map(|now| format!("url: {}", shorten(&plain_url(&now.url), 300))));
        task.page.restore_baseline(before);
        let steps: Vec<_> = lines.into_iter().map(Done::Worded).collect();
        run!(task, async { Ok(task.writer()?.after(&steps).alone()) })
    }

    /// One reply: these lines, the news, and all that changed since the batch began.
    pub async fn end(self, task: &mut Task, lines: Vec<String>) -> Result<Reply> {
        let Self { _hold: hold, before } = self;
        drop(hold);
        if !task.page.browser().is_open() {
            return Ok(Reply { text: lines.join("\n"), ..Reply::default() });
        }
        // A script sees only masked text, so a mask on its own words would only tell a right guess from a wrong one.
        lines.iter().for_each(|line| task.page.browser().vault().spare(line));
        run!(task, async {
            let budget = task.settings().budget(None)?;
            let observation = match task.page.observe(&Observe::of(Extent::Screen, budget), None).await {
                Err(Fault::Dialog) => None,
                outcome => Some(outcome?),
            };
            task.page.restore_baseline(before);
            let (steps, notes) = (lines.into_iter().map(Done::Worded).collect(), Vec::new());
            let (evidence, show) = (Evidence::default(), Show::AnyChange);
            conclude(&mut task.page, Ended { steps, failure: None, evidence, notes, show, observation }).await
        })
    }
}

/// Waits on for the work of the last action, for as long as a call may take. It is no step of a recording.
///
/// The reply is that of the last look, with the news of all. It is busy if the work has not ended.
pub async fn finish_work(task: &mut Task) -> Result<Reply> {
    /// Between two looks at work that no wait follows, such as a page that only says that it is busy.
    const PAUSE: Duration = Duration::from_millis(100);
    let time = task.settings().deadline;
    let limit = Instant::now() + time;
    let download = finish_downloads(task, time).await;
    run!(task, time * 2, async {
        loop {
            let left = limit.saturating_duration_since(Instant::now()).min(act::MAX_WAIT);
            let mut ended = act::wait(&mut task.page, &WaitOptions::default(), left).await?;
            if Instant::now() >= limit || !ended.notes.iter().any(|note| matches!(note, Note::Busy(_))) {
                ended.steps.clear();
                ended.notes.extend(download.map(|name| Note::Busy(Busy::Download(name))));
                break conclude(&mut task.page, ended).await;
            }
            tokio::time::sleep(PAUSE).await;
        }
    })
}

/// Waits for the downloads that are under way. Returns the name of one that had not ended in time.
pub async fn finish_downloads(task: &Task, time: Duration) -> Option<String> {
    let (browser, limit) = (task.page.browser(), Instant::now() + time);
    loop {
        let name = browser.state().ok()?.downloading.values().next().cloned()?;
        let tab = browser.current_tab().ok().filter(|_| Instant::now() < limit);
        let Some(tab) = tab else { return Some(name) };
        if browser.wait_for(&tab, limit, |state| state.downloading.is_empty()).await.is_err() {
            return Some(name);
        }
    }
}

/// What has happened since the last reply, without a look at the page.
pub fn news(task: &mut Task) -> Reply {
    Writer::new(&mut task.page, usize::MAX).alone()
}

/// Whether the page has this ref, or anything that this locator matches, now.
pub async fn exists(task: &mut Task, target: &str) -> Result<bool> {
    let found = run!(task, async {
        if let Ok(locator) = target.parse::<Locator>() {
            return task.page.shows(&locator).await;
        }
        Ok(!content(task, target).await?.children.is_empty())
    });
    found.or_else(|error| if error.kind() == ErrorKind::Stale { Ok(false) } else { Err(error) })
}

/// The refs of all that a locator matches, in the page's order.
pub async fn all(task: &mut Task, written: &str) -> Result<Vec<String>> {
    run!(task, async {
        let locator = written.parse().map_err(|why| Problem::NotLocator { written: written.into(), why })?;
        let mut sight = task.page.sight(&request_for(&locator)).await?;
        let mut refs = Vec::new();
        for found in task.page.matching(&mut sight, &locator).await? {
            refs.push(format!("e{}", task.page.sole(&mut sight, &locator, &[found]).await?.0));
        }
        Ok(refs)
    })
}

/// What a person reads in an element, on one line.
pub async fn text(task: &mut Task, target: &str) -> Result<String> {
    run!(task, async {
        let text = plain_text(&content(task, target).await?);
        task.note_text_read(Some(target)).await;
        Ok(text)
    })
}

/// What a field holds: its text, or whether it is checked. A password or a secret gives null.
pub async fn value(task: &mut Task, target: &str) -> Result<Value> {
    const FILLED: u32 = 1 << 12;
    run!(task, async {
        let mut node = content(task, target).await?;
        while !node.acts() && node.children.len() == 1 {
            node = node.children.remove(0);
        }
        Ok(match node.role {
            "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio" => {
                node.flags.has(tabhand_snapshot::Flags::CHECKED).into()
            }
            _ if node.details().kind == "password" || node.flags.has(FILLED) => Value::Null,
            role if tabhand_snapshot::is_field_role(role) || !node.details().value.is_empty() => {
                node.details().value.as_str().into()
            }
            _ => return Err(Problem::NoValue(target.into()).into()),
        })
    })
}

/// The raw tree of an element. A row or an item, which has no element to act on, gives its lines.
async fn content(task: &mut Task, written: &str) -> Step<Node> {
    let no_element = |why: &Problem| matches!(why, Problem::NoSoleMatch { mismatch: Mismatch::NoElement, .. });
    match (task.page.await_target(written).await, written.parse::<Locator>()) {
        (Err(Fault::Failed(why)), Ok(locator)) if no_element(&why) => {
            let mut sight = task.page.sight(&request_for(&locator)).await?;
            let found = task.page.matching(&mut sight, &locator).await?;
            let index = found.first().and_then(|found| found.index).ok_or(Fault::Failed(why))?;
            let (line, inner) = (&sight.tree.entries()[index], index + 1..sight.tree.entries()[index].end);
            // Its first text has become its name.
            let inner = sight.tree.entries()[inner].iter();
            let name = Node::text(line.node.name.clone(), Default::default());
            Ok(Node {
                children: std::iter::once(name).chain(inner.map(|entry| entry.node.clone())).collect(),
                ..line.node.clone()
            })
        }
        (target, _) => Ok(task.page.observe(&Observe::default(), Some(target?)).await?.root),
    }
}
