//! Tools, results and progress in the forms of MCP.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::RoleServer;
use rmcp::model::{self, CallToolResult, ContentBlock, ProgressNotificationParam, ProtocolVersion, ToolAnnotations};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use tabhand_core::Result;
use tabhand_tools::{Effect, Output, Tool};
use tokio::sync::watch;

use super::files::Files;

/// Often enough to keep a client's timeout from running out, and longer than an ordinary call.
const PROGRESS_EVERY: Duration = Duration::from_secs(2);
/// In the `_meta` of a request, asks for structured content.
const FACTS_KEY: &str = "tabhand/facts";
/// In the `_meta` of a failed call's result.
const ERROR_KEY: &str = "tabhand/error";

/// Hints that match the protocol's defaults are left out, since each costs tokens.
pub(super) fn listing(tool: &Tool, is_routed: bool) -> model::Tool {
    let annotations = match tool.effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Moves => ToolAnnotations::new().destructive(false),
        _ => ToolAnnotations::new().destructive(true),
    };
    let mut schema = tool.schema();
    if is_routed {
        // A client then repeats it in the header `Mcp-Param-Task`.
        schema["properties"]["task_id"]["x-mcp-header"] = "Task".into();
    }
    model::Tool::new(tool.name, tool.description, schema).with_annotations(annotations)
}

/// With `files`, the client is on another machine, and gets a link to each file.
pub(super) fn answer(
    tool: &str,
    result: Result<Output>,
    context: &RequestContext<RoleServer>,
    files: Option<&Files>,
) -> CallToolResult {
    // Claude Code and Codex give a model structured content in place of the text, so it is sent only when asked for.
    let wants_facts = context.meta.get(FACTS_KEY) == Some(&Value::Bool(true));
    let facts =
        wants_facts.then(|| result.as_ref().map_or_else(|error| json!({"error": error}), |it| facts_of(tool, it)));
    let paths = match &result {
        Ok(output) => {
            output.reply.downloads.iter().chain(output.picture.as_ref().map(|it| &it.path)).cloned().collect()
        }
        Err(error) => error.downloads().to_vec(),
    };
    let mut answer = match result {
        Ok(output) => CallToolResult::success(content(output)),
        Err(error) => {
            let mut answer = CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
            let mut brief = json!({"kind": error.kind(), "outcome": error.outcome()});
            error.retry_after().into_iter().for_each(|time| brief["retry_after"] = time.as_secs_f64().into());
            answer.meta.get_or_insert_default().insert(ERROR_KEY.into(), brief);
            answer
        }
    };
    let knows_links =
        context.protocol_version().is_some_and(|it| it.as_str() >= ProtocolVersion::V_2025_06_18.as_str());
    if let Some(files) = files.filter(|_| knows_links) {
        answer.content.extend(paths.iter().map(|path| ContentBlock::resource_link(files.offer(path))));
    }
    answer.structured_content = facts;
    answer
}

fn facts_of(tool: &str, Output { reply, picture, data, .. }: &Output) -> Value {
    let mut facts = json!(reply);
    facts["data"] = data.clone().unwrap_or_else(|| match tool {
        "browser_snapshot" => json!(reply.refs),
        "browser_find" => json!(reply.matches),
        "browser_read" => reply.text.as_str().into(),
        "browser_vision" => json!({"path": picture.as_ref().map(|it| &it.path)}),
        action if action.starts_with("browser_") => {
            json!({"changed": !reply.changed_nothing, "busy": !reply.busy.is_empty()})
        }
        _ => Value::Null,
    });
    facts
}

fn content(output: Output) -> Vec<ContentBlock> {
    let image = output.picture.map(|picture| ContentBlock::image(BASE64_STANDARD.encode(picture.png), "image/png"));
    [ContentBlock::text(output.reply.text)].into_iter().chain(image).collect()
}

pub(super) async fn report_progress(
    context: &RequestContext<RoleServer>,
    step: watch::Receiver<String>,
) -> std::convert::Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let mut waited = Duration::ZERO;
    loop {
        tokio::time::sleep(PROGRESS_EVERY).await;
        waited += PROGRESS_EVERY;
        let progress = ProgressNotificationParam::new(token.clone(), waited.as_secs_f64());
        let step = step.borrow().clone();
        let message = if step.is_empty() { format!("waiting for {waited:?}") } else { step };
        let _ = context.peer.notify_progress(progress.with_message(message)).await;
    }
}
