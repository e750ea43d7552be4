//! Answers MCP requests from the registry, and keeps each client to its own tasks.

use std::sync::OnceLock;
use std::time::Duration;

use base64::Engine;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult,
    ErrorCode, Implementation, InitializeRequestParams, InitializeResult, JsonObject, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_tools::{Command, Effect, Output, Registry, Tool};
use tokio::sync::watch;

/// Often enough to keep a client's timeout from running out, and longer than an ordinary call.
const PROGRESS_EVERY: Duration = Duration::from_secs(2);
const HANDLE_PREFIX: &str = "t_";
/// In the `_meta` of a request, asks for structured content.
const FACTS_KEY: &str = "tabhand/facts";
/// In the `_meta` of a failed call's result.
const ERROR_KEY: &str = "tabhand/error";
/// In the `_meta` of a request, names the caller's task. A `task_id` that a model gives then lies within it.
const TASK_KEY: &str = "tabhand/task";
const CLOSE_METHOD: &str = "tabhand/close_task";
/// Runs a [`Command`]. It is no tool, so a client has no way to let a model send it.
const COMMAND_METHOD: &str = "tabhand/command";

pub(super) struct Server {
    registry: Registry,
    /// The task within which this client's tasks lie. A client of the sessionless protocol over HTTP has none.
    scope: OnceLock<String>,
}

impl Server {
    pub fn for_sole_client(registry: Registry) -> Self {
        Self { registry, scope: String::new().into() }
    }

    pub fn for_one_of_many(registry: Registry) -> Self {
        Self { registry, scope: OnceLock::new() }
    }

    /// The task that a request names, or else the client's own. Only a sole client may name any.
    fn task_of<'a>(&'a self, context: &'a RequestContext<RoleServer>) -> Result<Option<&'a str>, ErrorData> {
        match (self.scope.get().map(String::as_str), context.meta.get(TASK_KEY)) {
            (scope, None) => Ok(scope),
            (Some(""), Some(Value::String(task))) => Ok(Some(task)),
            _ => Err(ErrorData::invalid_params(format!("{TASK_KEY} is a string, and only for stdio."), None)),
        }
    }

    async fn call(
        &self,
        tool: &Tool,
        arguments: JsonObject,
        context: &RequestContext<RoleServer>,
        task: Option<&str>,
        step: watch::Sender<String>,
    ) -> Result<Output> {
        match task {
            Some(scope) => dispatch(&self.asking(context, task), tool, arguments, scope, step).await,
            None => self.call_by_handle(tool, arguments, step).await,
        }
    }

    /// The registry, which puts its questions about writes to this client if it can.
    fn asking(&self, context: &RequestContext<RoleServer>, task: Option<&str>) -> Registry {
        super::elicit::approver(context, task).map_or_else(|| self.registry.clone(), |it| self.registry.asking(it))
    }

    /// Without a session nothing tells clients apart, so a task's name is a secret that the server makes up.
    async fn call_by_handle(
        &self,
        tool: &Tool,
        mut arguments: JsonObject,
        step: watch::Sender<String>,
    ) -> Result<Output> {
        let given = arguments.remove("task_id");
        let given = given.as_ref().and_then(|id| id.as_str()).map(str::trim);
        if let Some(handle) = given.filter(|id| id.starts_with(HANDLE_PREFIX) && self.registry.has_task(id)) {
            return dispatch(&self.registry, tool, arguments, handle, step).await;
        }
        if !["browser_navigate", "browser_script", "browser_job"].contains(&tool.name)
            && self.registry.tools().named("browser_navigate").is_ok()
        {
            let message = "no such task. Pass the task_id that browser_navigate gave you, or call it to get one.";
            return Err(Error::new(ErrorKind::Argument, message));
        }
        let handle = format!("{HANDLE_PREFIX}{}", uuid::Uuid::new_v4().simple());
        let line = format!("task_id: {handle} (a new task; pass this id in every later call)\n");
        match dispatch(&self.registry, tool, arguments, &handle, step).await {
            Ok(mut output) => {
                output.reply.text.insert_str(0, &line);
                Ok(output)
            }
            Err(error) if self.registry.has_task(&handle) => Err(error.with_prefix(&line)),
            Err(error) => Err(error),
        }
    }
}

async fn dispatch(
    registry: &Registry,
    tool: &Tool,
    arguments: JsonObject,
    task: &str,
    step: watch::Sender<String>,
) -> Result<Output> {
    let progress = move |now: &str| _ = step.send_replace(now.into());
    registry.dispatch_with_progress(tool.name, arguments.into(), task, progress).await
}

async fn run(registry: Registry, command: Command, task: &str, _step: watch::Sender<String>) -> Result<Output> {
    #[cfg(feature = "check")]
    if command.name == "run_flow" {
        return Box::pin(super::flow::run(&registry, command.arguments, task, _step)).await;
    }
    registry.run(command, task).await
}

/// A session's tasks end with it.
impl Drop for Server {
    fn drop(&mut self) {
        if let Some(scope) = self.scope.take().filter(|scope| !scope.is_empty())
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let registry = self.registry.clone();
            runtime.spawn(async move { registry.close_task(&scope).await });
        }
    }
}

/// The cheapest way to use the tools. A client puts it before the model once.
const INSTRUCTIONS: &str = "Each action waits for the page and replies with what changed, so do not look again after it. \
    A locator works as a ref, so act on what you can name without finding it first: button \"Save\", label \"Email\", \
    row \"Ada\" >> button \"Edit\". Set a widget with one browser_type or browser_select, without opening it. Where \
    browser_script is offered, put all the steps that you can foresee into one, beginning with open(url).";

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tabhand", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        self.scope.get_or_init(|| format!("session {}", uuid::Uuid::new_v4()));
        let result = self.negotiate_initialize(&request);
        context.peer.set_peer_info(request);
        result
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.registry.tools().iter().map(listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.registry.tools().named(&request.name);
        let tool = tool.map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let task = self.task_of(&context)?;
        let (step, last_step) = watch::channel(String::new());
        let result = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Err(ErrorData::internal_error("cancelled", None)),
            result = self.call(tool, request.arguments.unwrap_or_default(), &context, task, step) => result,
            never = report_progress(&context, last_step) => match never {},
        };
        Ok(answer(result, &context).into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let is_sole_client = self.scope.get().is_some_and(String::is_empty);
        let (step, last_step) = watch::channel(String::new());
        let work = async {
            match self.task_of(&context)? {
                Some(task) if request.method == CLOSE_METHOD => {
                    self.registry.close_task(task).await;
                    Ok(json!({}))
                }
                // Commands read and write this machine's files, so they are for the program that started the server.
                Some(task) if request.method == COMMAND_METHOD && is_sole_client => {
                    let command = serde_json::from_value::<Command>(request.params.unwrap_or_default());
                    let command = command.map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
                    tokio::select! {
                        biased;
                        () = context.ct.cancelled() => Err(ErrorData::internal_error("cancelled", None)),
                        result = run(self.asking(&context, Some(task)), command, task, step) => Ok(json!(answer(result, &context))),
                    }
                }
                _ => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None)),
            }
        };
        tokio::select! {
            result = work => result.map(CustomResult::new),
            never = report_progress(&context, last_step) => match never {},
        }
    }
}

fn answer(result: Result<Output>, context: &RequestContext<RoleServer>) -> CallToolResult {
    // Claude Code and Codex give a model structured content in place of the text, so it is sent only when asked for.
    let wants_facts = context.meta.get(FACTS_KEY) == Some(&Value::Bool(true));
    let facts = wants_facts.then(|| result.as_ref().map_or_else(|error| json!({"error": error}), facts_of));
    let mut answer = match result {
        Ok(output) => CallToolResult::success(content(output)),
        Err(error) => {
            let mut answer = CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
            let brief = json!({"kind": error.kind(), "outcome": error.outcome()});
            answer.meta.get_or_insert_default().insert(ERROR_KEY.into(), brief);
            answer
        }
    };
    answer.structured_content = facts;
    answer
}

/// Hints that match the protocol's defaults are left out, since each costs tokens.
fn listing(tool: &Tool) -> model::Tool {
    let annotations = match tool.effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Moves => ToolAnnotations::new().destructive(false),
        _ => ToolAnnotations::new().destructive(true),
    };
    model::Tool::new(tool.name, tool.description, tool.schema()).with_annotations(annotations)
}

fn facts_of(output: &Output) -> Value {
    let mut facts = json!(output.reply);
    facts["data"] = output.data.clone().into();
    facts
}

fn content(output: Output) -> Vec<ContentBlock> {
    let image = output.picture.map(|picture| base64::engine::general_purpose::STANDARD.encode(picture.png));
    [ContentBlock::text(output.reply.text)]
        .into_iter()
        .chain(image.map(|data| ContentBlock::image(data, "image/png")))
        .collect()
}

async fn report_progress(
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
