//! What `tabhand-check` and the journal ask of a task. None of it is part of the library's promised surface.

use std::collections::HashMap;
use std::time::Duration;

use tabhand_backend::Viewport;
pub use tabhand_snapshot::Locator;
use tabhand_snapshot::{Handle, Node, Part, Tree};

use super::Task;
use crate::browser::logs;
use crate::error::{Outcome, Result};
use crate::facts::Fault;
pub use crate::file::write_whole;
pub use crate::observe::{Behaviour, Obstacle, Shot, Styled, Unseen};
use crate::observe::{Sought, by_document, request_for};
use crate::output::{ConsoleEntry, NetworkEntry};
use crate::protocol::{NextChange, Observe};
use crate::settings::Settings;
use crate::storage::StorageState;

/// What a locator matches now.
pub struct Matches {
    /// How many nodes.
    pub count: usize,
    /// The only one and its ref, or why there is none to act on.
    pub sole: Result<(Node, String)>,
}

/// A whole page, without its ignored regions.
pub struct Page {
    /// Its address.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Its HTTP status, or 0.
    pub status: u16,
    /// Its lines.
    pub tree: Tree,
    /// What all of it costs an agent, with the ignored regions.
    pub tokens: usize,
    /// Whether each ignored locator matched anything.
    pub has_matched: Vec<bool>,
    ignored: Vec<Handle>,
}

/// Whether a key or a chord can be pressed.
pub fn check_key(key: &str) -> Result<()> {
    crate::keys::parse_chord(key).map(|_| ())
}

/// A key or a chord in the names of <https://www.w3.org/TR/uievents-key/>, such as `Control+a` for `ctrl+A`.
pub fn spell_key(key: &str) -> Result<String> {
    crate::keys::spell_chord(key)
}

/// Whether a key can be held during a click.
pub fn check_modifier(key: &str) -> Result<()> {
    crate::keys::parse_modifier(key).map(|_| ())
}

/// The URL as navigating would complete it.
pub fn complete_url(url: &str) -> Result<String> {
    crate::address::complete_url(url)
}

/// The logins as the last action left them. It asks the browser nothing.
pub fn checkpoint(task: &Task) -> StorageState {
    task.page.browser().saved.state().clone()
}

/// Whether the current tab shows anything.
pub fn has_page(task: &Task) -> bool {
    task.page.browser().about_tab(|tab| !tab.url.is_empty() && tab.url != "about:blank").unwrap_or(false)
}

/// The role that a ref such as `e5` was shown with.
pub fn role_of(task: &Task, reference: &str) -> Option<String> {
    Some(task.page.refs().shown(reference.trim().strip_prefix('e')?.parse().ok()?)?.role)
}

/// The current tab's address, masked.
pub fn address(task: &Task) -> Option<String> {
    task.page.browser().about_tab(|tab| tab.url.clone()).filter(|_| has_page(task)).map(|url| task.mask(&url))
}

/// Each tab's `id`, `title` and `url`, masked, and whether it is `active`. It asks the browser nothing.
pub fn tabs(task: &Task) -> Vec<serde_json::Value> {
    let browser = task.page.browser();
    let Ok(state) = browser.state() else { return Vec::new() };
    let listed = state.tabs.iter().map(|tab| {
        let [url, title] = [&tab.url, &tab.title].map(|it| browser.vault().masked_from(state.exposure.is_near(&tab.id), it));
        serde_json::json!({"id": tab.number, "title": title, "url": url, "active": state.current.as_ref() == Some(&tab.id)})
    });
    listed.collect()
}

/// The dialog that blocks the current tab. Its text is not masked.
pub fn dialog(task: &Task) -> Option<tabhand_backend::DialogKind> {
    task.page.browser().dialog().map(|dialog| dialog.kind)
}

/// How far a reader has come in a task's requests and console.
#[derive(Debug, Clone, Default)]
pub struct Bookmark {
    requests: u64,
    messages: u64,
    /// The requests that had not ended.
    open: Vec<u64>,
}

/// The requests and console entries since the last reading. A request that was open then comes again if it has failed.
pub fn activity(task: &mut Task, bookmark: &mut Bookmark) -> (Vec<NetworkEntry>, Vec<ConsoleEntry>) {
    let browser = task.page.browser_mut();
    // One that ends between these two lines is told twice, which is better than never.
    let mut requests = logs::late_failures(browser, &mut bookmark.open, bookmark.requests);
    requests.extend(logs::requests_after(browser, bookmark.requests));
    let (console, messages) = logs::console_after(browser, bookmark.messages);
    (bookmark.requests, bookmark.messages) = (browser.history().log.count, messages);
    (requests, console)
}

/// The requests that write, since the last reading or the start of the task.
pub fn writes(task: &mut Task, since: &Bookmark) -> Vec<NetworkEntry> {
    let mut requests = logs::requests_after(task.page.browser_mut(), since.requests);
    requests.retain(|request| !matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS"));
    requests
}

/// Whether the backend has told of any request, which the classic WebDriver protocol cannot.
pub fn has_requests(task: &mut Task) -> bool {
    task.page.browser_mut().history().log.count > 0
}

/// What holds the task's writes.
pub fn guard(task: &Task) -> &crate::guard::Guard {
    &task.page.browser().guard
}

/// The origin of the current tab's page.
pub fn origin(task: &Task) -> Option<String> {
    task.page.browser().about_tab(|tab| crate::address::origin_of(&tab.url)).flatten()
}

/// Masks secrets, and the passwords that were typed as plain text.
pub fn conceal(task: &Task, text: &str) -> String {
    task.page.browser().privacy.conceal_for_file(text)
}

/// Puts placeholders in the place of secrets alone.
pub fn without_secrets(task: &Task, text: &str) -> String {
    task.page.browser().vault().without_secrets(text)
}

/// Takes note of a text that the agent wrote, so that no mask in a reply tells it whether that held a secret.
pub fn spare(task: &Task, given: &str) {
    let vault = task.page.browser().vault();
    vault.spare(given);
    // A page shows the parts of its address one by one.
    url::Url::parse(given).iter().flat_map(url::Url::query_pairs).for_each(|(_, value)| vault.spare(&value));
}

/// A PNG of the screen, if the page can give one at once. Unlike a call, it starts no browser and changes nothing.
pub async fn glimpse(task: &mut Task) -> Option<Vec<u8>> {
    tokio::time::timeout(Duration::from_secs(2), task.page.picture(None)).await.ok()?.ok()
}

/// Looks for a locator once.
pub async fn matches(task: &mut Task, locator: &Locator) -> Result<Matches> {
    run!(task, async {
        let mut sight = task.page.sight(&request_for(locator)).await?;
        let found = task.page.matching(&mut sight, locator).await?;
        let sole = match task.page.sole(&mut sight, locator, &found).await {
            Ok((number, handle)) => {
                let sole = found.iter().find(|it| it.node.handle == Some(handle)).unwrap_or(&found[0]);
                Ok((sole.node.clone(), format!("e{number}")))
            }
            Err(Fault::Failed(problem)) => Err(task.writer()?.word_problem(&problem, Outcome::NotDone)),
            Err(fault) => return Err(fault),
        };
        Ok(Matches { count: found.len(), sole })
    })
}

/// Scrolls through the lists that draw only a part, up to a locator's first match. Returns whether there is one.
pub async fn scroll_to(task: &mut Task, locator: &Locator) -> Result<bool> {
    let time = task.settings().deadline;
    run!(task, time * 2, async {
        let (mut sight, limit) = (task.page.sight(&request_for(locator)).await?, tokio::time::Instant::now() + time);
        task.page.sweep_for(&mut sight, Sought::Locator(locator), limit).await
    })
}

/// The line of the control that comes next after a locator's one match, with a ref.
pub async fn control_after(task: &mut Task, locator: &Locator) -> Result<Option<String>> {
    run!(task, async {
        let mut sight = task.page.sight(&request_for(locator)).await?;
        let found = task.page.matching(&mut sight, locator).await?;
        let [tabhand_snapshot::Candidate { index: Some(index), .. }] = found[..] else { return Ok(None) };
        let next = sight.tree.entries()[index + 1..].iter().map(|entry| &entry.node).find(|node| node.acts());
        let line =
            |node: &Node| Some(tabhand_snapshot::lone_line(node, task.page.refs_mut().number(node.handle?, node)));
        Ok(next.and_then(line))
    })
}

/// Returns when the page changes, or after a moment.
pub async fn next_change(task: &mut Task) -> Result<()> {
    run!(task, async {
        match task.page.browser().call_top(&NextChange {}).await {
            Err(Fault::Moved) => Ok(()),
            outcome => outcome,
        }
    })
}

/// Reads the whole page, leaving out all that these locators match.
pub async fn page(task: &mut Task, ignored: &[Locator]) -> Result<Page> {
    run!(task, async {
        let mut sight = task.page.sight(&Observe::default()).await?;
        let tokens = sight.tree.tokens();
        // An element that a selector matches may have no line, so the walk itself must pass it by.
        let (selectors, lines): (Vec<_>, Vec<_>) =
            ignored.iter().enumerate().partition(|(_, it)| matches!(it.subject, Part::Selector(_)));
        let (mut handles, mut has_matched) = (Vec::new(), vec![false; ignored.len()]);
        for (place, locator) in selectors {
            let found = task.page.matching(&mut sight, locator).await?;
            has_matched[place] = !found.is_empty();
            handles.extend(found.into_iter().filter_map(|it| it.node.handle));
        }
        if !handles.is_empty() {
            let token = |(document, ids)| Some((task.page.refs().document(document)?.token.clone(), ids));
            let skip: HashMap<_, _> = by_document(handles.iter().copied()).into_iter().filter_map(token).collect();
            sight = task.page.sight(&Observe { skip: Some(skip), ..Observe::default() }).await?;
        }
        let mut is_ignored = vec![false; sight.tree.entries().len()];
        for (place, locator) in lines {
            for index in task.page.matching(&mut sight, locator).await?.into_iter().filter_map(|it| it.index) {
                is_ignored[sight.tree.reach(index)].fill(true);
                handles.extend(sight.tree.entries()[index].node.handle);
                has_matched[place] = true;
            }
        }
        let tree = sight.tree.keep(|index, _| !is_ignored[index]);
        let (url, title) = (sight.header.url, sight.header.title);
        Ok(Page { url, title, status: sight.status, tree, tokens, has_matched, ignored: handles })
    })
}

/// What each control of a page that was just read does. The page is scrolled back to where it was.
pub async fn behaviours(task: &mut Task, page: &Page) -> Result<HashMap<Handle, Behaviour>> {
    let controls = page.tree.entries().iter().filter(|entry| entry.node.acts()).filter_map(|entry| entry.node.handle);
    let controls: Vec<_> = controls.collect();
    run!(task, task.page.behaviours(controls, &page.ignored))
}

/// A task like this unused one, with its logins, at another size.
pub async fn with_viewport(mut task: Task, viewport: Viewport) -> Result<Task> {
    let (logins, connector) = (checkpoint(&task), task.page.browser().connector.clone());
    let mut resized = Task::new(connector, Settings { viewport, ..task.settings().clone() });
    task.close().await?;
    if logins != StorageState::default() {
        resized.load_storage_state(&logins).await?;
    }
    Ok(resized)
}

/// What the styles of a page that was just read hide, and what they add to names.
pub async fn looks(task: &mut Task, page: &Page) -> Result<Styled> {
    run!(task, task.page.looks(&page.ignored))
}

/// A handle for each of these nodes that has an element. A text is searched for, which costs a walk of the page.
pub async fn handles(task: &mut Task, nodes: &[&Node]) -> Result<Vec<Option<Handle>>> {
    run!(task, task.page.handles_of(nodes))
}

/// A picture of the screen, and where these nodes are in it. The page is scrolled to `middle` for it, and back.
pub async fn screen_shot(task: &mut Task, middle: Option<Handle>, nodes: &[Handle]) -> Result<Shot> {
    run!(task, task.page.screen_shot(middle, nodes))
}

/// A picture of the page from its top, in strips, and where these nodes are in it. It may make the page load more.
pub async fn page_shot(task: &mut Task, nodes: &[Handle]) -> Result<Shot> {
    run!(task, task.page.page_shot(nodes))
}

/// The decisions of the actions since the last question. From the first on, the task keeps them.
pub fn take_trace(task: &mut Task) -> Vec<String> {
    task.trace.is_kept = true;
    std::mem::take(&mut task.trace.lines)
}
