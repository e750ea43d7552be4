//! Tells an agent which jobs there are. Their words were written by another agent or by a page, so they are quoted.

use serde_json::json;
use tabhand_core::{PageTool, Reply, Result, estimate_tokens, inspect, jobs, quote};
use tabhand_job::{Input, Job};

use crate::Output;
use crate::text::cut;
use crate::tool::{Call, Caller};

/// What the name of a page's own tool begins with. No file has such a name.
pub(super) const OF_PAGE: &str = "page:";
/// The line on a site's first page names no more than this.
const MAX_ANNOUNCED: usize = 8;

/// Those of the current site first.
fn all(call: &Call<'_>) -> Vec<(String, Result<Job>)> {
    let folder = call.jobs.folder().into_iter();
    let mut all: Vec<_> = folder
        .flat_map(|it| it.names().into_iter().map(|name| (name.clone(), it.load(&name).map(|it| it.0))))
        .collect();
    all.sort_by_key(|(_, job)| !is_here(call, job));
    all
}

fn is_here(call: &Call<'_>, job: &Result<Job>) -> bool {
    job.as_ref().is_ok_and(|job| inspect::origin(call.task).is_some_and(|origin| job.sites.contains(&origin)))
}

/// Such as `close_issue(title, comment)`.
pub(super) fn signature(name: &str, job: &Job) -> String {
    format!("{name}({})", job.inputs.iter().map(|input| input.name.as_str()).collect::<Vec<_>>().join(", "))
}

fn page_signature(tool: &PageTool) -> String {
    quote(&cut(&format!("{OF_PAGE}{}({})", tool.name, tool.inputs.join(", ")), 160))
}

/// Adds a line that names the site's jobs, unless the task has been told it.
pub(super) async fn announce(call: Call<'_>, mut reply: Reply) -> (Call<'_>, Reply) {
    if call.caller == Caller::Flow || !call.offered.iter().any(|tool| tool.name == "browser_job") {
        return (call, reply);
    }
    let here = all(&call).into_iter().filter(|(_, job)| is_here(&call, job));
    let mut names: Vec<String> = here.filter_map(|(name, job)| Some(signature(&name, &job.ok()?))).collect();
    if reply.has_page_tools {
        names.extend(jobs::page_tools(call.task).await.iter().map(page_signature));
    }
    let more =
        if names.len() > MAX_ANNOUNCED { format!(", and {} more", names.len() - MAX_ANNOUNCED) } else { String::new() };
    let line = format!("browser_job has for this site: {}{more}", names[..names.len().min(MAX_ANNOUNCED)].join(", "));
    if !names.is_empty() && call.memory.jobs.announced.insert(line.clone()) {
        reply.text.insert_str(0, &format!("{line}\n"));
        reply.notes.push(line);
    }
    (call, reply)
}

pub(super) async fn list(call: Call<'_>) -> Result<Output> {
    let (mut lines, mut data) = (Vec::new(), Vec::new());
    for tool in jobs::page_tools(call.task).await {
        lines.push(format!("{}, the page's own: {}", page_signature(&tool), quote(&cut(&tool.description, 200))));
        data.push(json!({"name": format!("{OF_PAGE}{}", tool.name), "does": tool.description, "inputs": tool.inputs}));
    }
    for (name, job) in all(&call) {
        let job = match job {
            Ok(job) => job,
            Err(error) => {
                lines.push(format!(
                    "{name} cannot be read: {}",
                    cut(error.to_string().lines().next().unwrap_or_default(), 200)
                ));
                continue;
            }
        };
        let input = |Input { name, example }: &Input| {
            example.as_ref().map_or(name.clone(), |it| format!("{name} like {}", quote(&cut(it, 30))))
        };
        let inputs: Vec<_> = job.inputs.iter().map(input).collect();
        lines.push(format!("{name}({}) on {}: {}", inputs.join(", "), job.sites[0], quote(&cut(&job.does, 200))));
        let inputs: Vec<_> = job.inputs.iter().map(|input| &input.name).collect();
        data.push(json!({"name": name, "does": job.does, "inputs": inputs, "sites": job.sites}));
    }
    let (budget, mut cost) = (call.task.settings().budget, 30);
    let shown = lines.iter().take_while(|line| {
        cost += estimate_tokens(line) + 1;
        budget == 0 || cost <= budget
    });
    let left_out = lines.split_off(shown.count()).len();
    lines.extend((left_out > 0).then(|| format!("and {left_out} more. Open a site to have its own listed first")));
    let none = if call.jobs.folder().is_some() { "no jobs" } else { "no jobs: the user has set no jobs.dir" };
    let text = if lines.is_empty() { none.into() } else { call.task.mask(&lines.join("\n")) };
    Ok(Output { data: Some(data.into()), ..Output::text(text) })
}
