//! Answers MCP requests from the registry, and keeps each client to its own tasks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CustomRequest, CustomResult, ErrorCode, Implementation,
    InitializeRequestParams, InitializeResult, JsonObject, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_tools::{Command, Member, Output, Registry, TaskOptions};
use tokio::sync::watch;

use super::answer::{answer, listing, report_progress};
use super::files::Files;
use super::handles::{Handle, gone};
use super::sessions;

/// In the `_meta` of a request, names the caller's task. A `task_id` that a model gives then lies within it. In that of
/// a result, it is the id to use from now on.
const TASK_KEY: &str = "tabhand/task";
const OPEN_METHOD: &str = "tabhand/open_task";
const CLOSE_METHOD: &str = "tabhand/close_task";
/// Runs a [`Command`]. It is no tool, so a client has no way to let a model send it.
const COMMAND_METHOD: &str = "tabhand/command";
/// The tools that can begin with no page.
const OPENERS: [&str; 3] = ["browser_navigate", "browser_script", "browser_job"];

/// The cheapest way to use the tools. A client puts it before the model once.
const INSTRUCTIONS: &str = "Each action waits for the page and replies with what changed, so do not look again after it. \
    A locator works as a ref, so act on what you can name without finding it first: button \"Save\", label \"Email\", \
    row \"Ada\" >> button \"Edit\". Set a widget with one browser_type or browser_select, without opening it. Where \
    browser_script is offered, put all the steps that you can foresee into one, beginning with open(url).";

/// What the clients of one tenant share over HTTP.
pub(super) struct Served {
    pub replica: String,
    pub files: Files,
}

pub(super) struct Server {
    registry: Registry,
    served: Option<Arc<Served>>,
    has_session: AtomicBool,
    /// The task within which a session's tasks lie.
    scope: OnceLock<String>,
}

/// The task of a request.
enum Whose {
    /// One that the client has named, or its session's.
    Named(String),
    Handle(Handle),
    /// The client has no session, and only its arguments can tell.
    Unknown,
}

enum Request {
    Tool(&'static str, JsonObject),
    Command(Command),
    Open(TaskOptions),
    Close,
}

/// The parser's own message may quote a value, which may be a password.
fn parsed<T: DeserializeOwned>(given: Value, what: &str) -> Result<T> {
    serde_json::from_value(given).map_err(|error| {
        let why = Some(error.to_string())
            .filter(|it| ["unknown field", "missing field", "the "].iter().any(|start| it.starts_with(start)));
        Error::new(
            ErrorKind::Argument,
            format!("not done: {what} is wrong: {}.", why.as_deref().unwrap_or("a value has the wrong type")),
        )
    })
}

impl Server {
    pub fn new(registry: Registry, served: Option<Arc<Served>>) -> Self {
        Self { registry, served, has_session: AtomicBool::new(false), scope: OnceLock::new() }
    }

    fn replica(&self) -> &str {
        self.served.as_ref().map_or("", |served| &served.replica)
    }

    fn whose(&self, context: &RequestContext<RoleServer>) -> Result<Whose, ErrorData> {
        let wrong = || {
            ErrorData::invalid_params(
                format!("{TASK_KEY} must be a string, and over HTTP the id of {OPEN_METHOD}."),
                None,
            )
        };
        let named = context.meta.get(TASK_KEY).map(|task| task.as_str().ok_or_else(wrong)).transpose()?;
        let session = sessions::id_in(context).filter(|_| self.has_session.load(Ordering::Relaxed));
        Ok(match (named, session) {
            _ if self.served.is_none() => Whose::Named(named.unwrap_or_default().into()),
            (Some(id), _) => Whose::Handle(Handle::parse(id).ok_or_else(wrong)?),
            (None, Some(id)) => Whose::Named(self.scope.get_or_init(|| format!("session {id}")).clone()),
            (None, None) => Whose::Unknown,
        })
    }

    async fn run(
        &self,
        request: Request,
        task: &str,
        context: &RequestContext<RoleServer>,
        step: watch::Sender<String>,
    ) -> Result<Output> {
        // A server sends no request to a client that has no session.
        let approver = super::elicit::approver(context, self.has_session.load(Ordering::Relaxed).then_some(task));
        let registry = &approver.map_or_else(|| self.registry.clone(), |it| self.registry.asking(it));
        match (request, &self.served) {
            (Request::Tool(name, arguments), _) => {
                let progress = move |now: &str| _ = step.send_replace(now.into());
                registry.dispatch_with_progress(name, arguments.into(), task, progress).await
            }
            (Request::Open(options), _) => registry.open_task(task, options).await.map(|()| Output::default()),
            (Request::Close, _) => {
                registry.close_task(task).await;
                Ok(Output::default())
            }
            (Request::Command(command), _) if command.name == "member" => {
                parsed::<Member>(command.arguments, "the member")?.run(registry, task).await
            }
            (Request::Command(command), Some(served)) => Box::pin(served.files.run(registry, command, task)).await,
            #[cfg(feature = "check")]
            (Request::Command(command), None) if command.name == "run_flow" => {
                Box::pin(super::flow::run(registry, command.arguments, task, step)).await
            }
            (Request::Command(command), None) => registry.run(command, task).await,
        }
    }

    /// The task of a model that has no session, and what to tell it of its id.
    async fn by_arguments(
        &self,
        tool: &str,
        arguments: &mut JsonObject,
    ) -> Result<(Handle, Option<&'static str>), (Option<Handle>, Error)> {
        let given = arguments.remove("task_id").and_then(|id| Handle::parse(id.as_str()?));
        if let Some(handle) = given.clone()
            && handle.find(&self.registry, self.replica()).await.map_err(|error| (given.clone(), error))?
        {
            let has_moved = handle.replica != self.replica();
            return Ok((handle, has_moved.then_some("this task has moved; pass this id from now on")));
        }
        if !OPENERS.contains(&tool) && self.registry.tools().named(OPENERS[0]).is_ok() {
            let message = "no such task. Pass the task_id that browser_navigate gave you, or call it to get one.";
            return Err((None, if given.is_some() { gone() } else { Error::new(ErrorKind::Argument, message) }));
        }
        let handle = Handle::open(&self.registry, self.replica(), TaskOptions::default())
            .await
            .map_err(|error| (None, error))?;
        let news = match given {
            Some(_) => "a new task, since yours is gone, with its logins; pass this id in every later call",
            None => "a new task; pass this id in every later call",
        };
        Ok((handle, Some(news)))
    }

    /// Also returns the task's handle, if it has one.
    async fn reach(
        &self,
        whose: Whose,
        mut request: Request,
        context: &RequestContext<RoleServer>,
        step: watch::Sender<String>,
    ) -> (Option<Handle>, Result<Output>) {
        match (whose, &mut request) {
            (_, Request::Open(options)) if self.served.is_some() => {
                match Handle::open(&self.registry, self.replica(), std::mem::take(options)).await {
                    Ok(handle) => (Some(handle), Ok(Output::default())),
                    Err(error) => (None, Err(error)),
                }
            }
            (Whose::Named(task), _) => (None, self.run(request, &task, context, step).await),
            (Whose::Handle(handle), _) => {
                let result = match handle.find(&self.registry, self.replica()).await {
                    Ok(true) => self.run(request, &handle.key, context, step).await,
                    Ok(false) if matches!(request, Request::Close) => Ok(Output::default()),
                    Ok(false) => Err(gone()),
                    Err(error) => Err(error),
                };
                (Some(handle), result)
            }
            (Whose::Unknown, Request::Tool(tool, arguments)) => {
                let (handle, news) = match self.by_arguments(tool, arguments).await {
                    Ok(found) => found,
                    Err((handle, error)) => return (handle, Err(error)),
                };
                let ends = *tool == "browser_tabs" && arguments.get("action").is_some_and(|action| action == "end");
                let result = self.run(request, &handle.key, context, step).await;
                if ends && result.is_ok() {
                    self.registry.close_task(&handle.key).await;
                    return (None, result);
                }
                let line =
                    news.map(|news| format!("task_id: {} ({news})\n", handle.at(self.replica()))).unwrap_or_default();
                let result = result.map_err(|error| error.with_prefix(&line)).map(|mut output| {
                    output.reply.text.insert_str(0, &line);
                    output
                });
                (Some(handle), result)
            }
            (Whose::Unknown, _) => {
                let message = format!("not done: name the task in _meta[\"{TASK_KEY}\"], by the id of {OPEN_METHOD}.");
                (None, Err(Error::new(ErrorKind::Argument, message)))
            }
        }
    }

    async fn serve(
        &self,
        request: Result<Request>,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let (whose, (step, last_step)) = (self.whose(context)?, watch::channel(String::new()));
        let tool = if let Ok(Request::Tool(name, _)) = request { name } else { "" };
        let (handle, result) = match request {
            Err(error) => (None, Err(error)),
            Ok(request) => tokio::select! {
                biased;
                () = context.ct.cancelled() => return Err(ErrorData::internal_error("cancelled", None)),
                reached = Box::pin(self.reach(whose, request, context, step)) => reached,
                never = report_progress(context, last_step) => match never {},
            },
        };
        let holder = result.as_ref().err().and_then(Error::holder);
        let id = handle.as_ref().filter(|it| holder.is_some() || self.registry.has_task(&it.key));
        let id = id.map(|handle| handle.at(holder.unwrap_or(self.replica())));
        let result = result.map_err(|error| handle.iter().fold(error, |error, handle| handle.advise(error)));
        let mut answer = answer(tool, result, context, self.served.as_ref().map(|served| &served.files));
        if let Some(id) = id {
            answer.meta.get_or_insert_default().insert(TASK_KEY.into(), id.into());
        }
        Ok(answer)
    }
}

/// A session's tasks end with it.
impl Drop for Server {
    fn drop(&mut self) {
        if let Some((scope, runtime)) = self.scope.take().zip(tokio::runtime::Handle::try_current().ok()) {
            let registry = self.registry.clone();
            runtime.spawn(async move { registry.close_task(&scope).await });
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.resources = self.served.as_ref().map(|_| Default::default());
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("tabhand", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        self.has_session.store(true, Ordering::Relaxed);
        let result = self.negotiate_initialize(&request);
        context.peer.set_peer_info(request);
        result
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let is_routed = !self.replica().is_empty() && !self.has_session.load(Ordering::Relaxed);
        Ok(ListToolsResult::with_all_items(self.registry.tools().iter().map(|tool| listing(tool, is_routed)).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.registry.tools().named(&request.name);
        let tool = tool.map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        Ok(self.serve(Ok(Request::Tool(tool.name, request.arguments.unwrap_or_default())), &context).await?.into())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let served =
            self.served.as_ref().ok_or_else(|| ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "resources/read", None))?;
        let file = served.files.read(&request.uri).await;
        let file =
            file.map_err(|error| ErrorData::invalid_params(error.to_string(), Some(json!({"kind": error.kind()}))))?;
        Ok(ReadResourceResult::new(vec![file]).into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let mut params = request.params.unwrap_or_else(|| json!({}));
        params.as_object_mut().and_then(|params| params.remove("_meta"));
        let request = match request.method.as_str() {
            OPEN_METHOD => parsed(params, "an option of the task").map(Request::Open),
            CLOSE_METHOD => Ok(Request::Close),
            COMMAND_METHOD => parsed(params, "the command").map(Request::Command),
            _ => return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None)),
        };
        Ok(CustomResult::new(json!(self.serve(request, &context).await?)))
    }
}
