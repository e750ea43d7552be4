//! What jobs ask of a task: its steps so far, and the page's own tools. None of it is part of the library's promised
//! surface.

use tabhand_flow::trail::Trail;

use super::Task;
use crate::act::Action;
use crate::error::Result;
use crate::facts::Problem;
use crate::output::{PageTool, Reply};
use crate::protocol::{ListPageTools, PageToolResult, RunPageTool};
use crate::record::RecordedCall;
use crate::reply::conclude;

/// The steps since the task began, or since [`begin_trail`]. `None` unless the settings keep them.
pub fn trail(task: &Task) -> Option<Trail> {
    task.recording.trail()
}

/// Forgets the steps so far. The next ones start on the current page.
pub fn begin_trail(task: &mut Task) {
    task.recording.begin_trail(&task.page);
}

/// Forgets the steps so far and keeps none until [`begin_trail`], so that a job's own steps cost nothing.
pub fn pause_trail(task: &mut Task) {
    task.recording.pause_trail();
}

/// Keeps a password out of the journal and the log, even if no step types it.
pub fn keep_private(task: &mut Task, password: &str) {
    task.page.browser_mut().privacy.remember_password(password);
}

/// The current page's WebMCP tools, masked. A browser without WebMCP has none.
pub async fn page_tools(task: &mut Task) -> Vec<PageTool> {
    let browser = task.page.browser();
    if !super::inspect::has_page(task) || browser.dialog().is_some() {
        return Vec::new();
    }
    let asked = tokio::time::timeout(
        browser.settings().target_wait.max(std::time::Duration::from_secs(1)),
        browser.call_top(&ListPageTools {}),
    );
    let mut tools = asked.await.ok().and_then(Result::ok).unwrap_or_default();
    for PageTool { name, description, inputs } in &mut tools {
        inputs.iter_mut().chain([name, description]).for_each(|text| browser.vault().mask(text));
    }
    tools
}

/// Runs one of them as an action. `inputs` is a JSON object. Returns its masked result, and what changed.
pub async fn run_page_tool(task: &mut Task, name: &str, inputs: &str) -> Result<(String, Reply)> {
    task.recording.next(|| RecordedCall::Remark("a tool of the page was run here, and is not replayed"));
    task.intend("running a tool of the page");
    run!(task, async {
        let (mut action, mut result) = (Action::begin_at_focus(&mut task.page).await?, String::new());
        let answer = action.page().browser().call_top(&RunPageTool { name: name.into(), inputs: inputs.into() }).await;
        let outcome = match action.unless_interrupted(answer).await {
            Ok(Some(PageToolResult::Threw(why))) => Err(Problem::Threw(why).into()),
            Ok(Some(PageToolResult::Returned(text))) => {
                result = text;
                Ok(())
            }
            other => other.map(drop),
        };
        let ended = action.finish(outcome).await?;
        let reply = conclude(&mut task.page, ended).await?;
        Ok((task.mask(&result), reply))
    })
}
