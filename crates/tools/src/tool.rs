//! What a tool is, what its body works with, and its schema in each provider's form.

use std::fmt;
use std::pin::Pin;

use serde_json::{Map, Value, json};
use tabhand_core::{Error, ErrorKind, Result, Task, inspect};

use crate::memory::Memory;
use crate::parameter::TASK_ID;
use crate::text::{nearest, same_name, without_prefix};
use crate::vision::Vision;
use crate::{Arguments, Output, Parameter};

/// A tool's work, as `Box::pin(async move { … })` gives it.
pub type ToolFuture<'a> = Pin<Box<dyn Future<Output = Result<Output>> + Send + 'a>>;

/// One thing that an agent can ask for.
pub struct Tool {
    /// Such as `browser_click`.
    pub name: &'static str,
    /// What a model reads about it.
    pub description: &'static str,
    /// Its arguments, apart from the `task_id` that every tool takes.
    pub parameters: &'static [Parameter],
    /// What it may change.
    pub effect: Effect,
    /// Typical arguments, as typed in a shell.
    pub example: &'static str,
    pub(crate) run: Body,
}

type Handler = dyn for<'a> Fn(&'a mut Task, &'a Arguments) -> ToolFuture<'a> + Send + Sync;

pub(crate) enum Body {
    BuiltIn(for<'a> fn(Call<'a>) -> ToolFuture<'a>),
    Custom(Box<Handler>),
}

/// A built-in body: a function of the [`Call`], or an expression of the task and the checked arguments.
macro_rules! run {
    (|$task:ident, $arguments:pat_param| $reply:expr) => {
        $crate::tool::Body::BuiltIn(|call| {
            Box::pin(async move {
                let ($task, $arguments) = (call.task, call.arguments);
                Ok($reply.await?.into())
            })
        })
    };
    ($function:path) => {
        $crate::tool::Body::BuiltIn(|call| Box::pin($function(call)))
    };
}
pub(crate) use run;

/// Who wrote a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caller {
    /// It has only the tools, and its filler values are dropped.
    Model,
    /// It has the other commands too, and means every value.
    Program,
    /// Like a program, but its texts may hold what no reply should show.
    Flow,
}

/// Runs jobs. Their steps are calls again, so the tools know this only as a trait.
#[cfg(feature = "job")]
pub(crate) trait Jobs: Sync {
    fn folder(&self) -> Option<&crate::job_state::JobOptions>;

    fn call<'a>(&'a self, call: Call<'a>) -> ToolFuture<'a>;

    /// Adds a line that names the site's jobs.
    fn announce<'a>(
        &self,
        call: Call<'a>,
        reply: tabhand_core::Reply,
    ) -> futures_util::future::BoxFuture<'a, (Call<'a>, tabhand_core::Reply)>;
}

/// What a tool's body works with.
pub(crate) struct Call<'a> {
    pub tool: &'a Tool,
    pub arguments: &'a Arguments,
    pub caller: Caller,
    pub task: &'a mut Task,
    pub memory: &'a mut Memory,
    pub vision: &'a Vision,
    #[cfg(feature = "job")]
    pub jobs: &'a dyn Jobs,
    #[cfg(feature = "handover")]
    pub desk: &'a crate::desk::Desk,
    /// The tools that a model may call.
    pub offered: &'a [&'a Tool],
    #[cfg_attr(not(feature = "script"), expect(dead_code, reason = "only scripts report their steps"))]
    pub progress: &'a (dyn Fn(&str) + Send + Sync),
}

impl Call<'_> {
    pub async fn run(self) -> Result<Output> {
        let Self { tool, arguments, task, memory, .. } = self;
        if self.caller != Caller::Flow {
            arguments.texts().for_each(|text| inspect::spare(task, text));
        }
        let result = match &tool.run {
            Body::BuiltIn(body) => body(Call { task, memory: &mut *memory, ..self }).await,
            Body::Custom(handler) => handler(task, arguments).await,
        };
        // Looking and clicking points leave the page in place. Any other action may scroll it.
        let is_point_click = arguments.number("x").is_some() && arguments.optional("ref").is_none();
        let may_have_moved = tool.effect != Effect::Reads && !is_point_click;
        memory.framing.after(may_have_moved, result.as_ref().map_or("", |output| &output.reply.url));
        result
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Tool").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a tool may change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing.
    Reads,
    /// What is shown, but no data.
    Moves,
    /// Anything that the site lets its user change.
    Acts,
}

/// Whose form a schema takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Chat Completions, and the servers that copy it.
    OpenAi,
    /// The Messages API.
    Anthropic,
    /// `generateContent`.
    Gemini,
    /// OpenAI's Responses API.
    OpenAiResponses,
}

impl Dialect {
    pub(crate) fn declare<'a>(self, tools: impl Iterator<Item = &'a Tool>) -> Value {
        let declare =
            |tool: &Tool, key: &str| json!({"name": tool.name, "description": tool.description, key: tool.schema()});
        match self {
            Self::OpenAi => {
                tools.map(|tool| json!({"type": "function", "function": declare(tool, "parameters")})).collect()
            }
            // Unless it is told otherwise, this API makes every argument required, and `max_tokens` could not be left out.
            Self::OpenAiResponses => tools
                .map(|tool| {
                    let (name, description, parameters) = (tool.name, tool.description, tool.schema());
                    json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false})
                })
                .collect(),
            Self::Anthropic => tools.map(|tool| declare(tool, "input_schema")).collect(),
            Self::Gemini => {
                let declarations: Value = tools.map(|tool| declare(tool, "parametersJsonSchema")).collect();
                json!([{"functionDeclarations": declarations}])
            }
        }
    }
}

impl Tool {
    pub(crate) fn check(&self, arguments: Value, caller: Caller) -> Result<Arguments> {
        let mut checked = Arguments::check(self.name, self.parameters, arguments, caller != Caller::Model)?;
        if caller == Caller::Model && matches!(self.run, Body::BuiltIn(_)) {
            checked.drop_filler_zeros(self.parameters);
        }
        Ok(checked)
    }

    /// The name without `browser_`.
    pub fn short_name(&self) -> &'static str {
        self.name.trim_start_matches("browser_")
    }

    /// The JSON schema of its arguments.
    pub fn schema(&self) -> Map<String, Value> {
        let all = self.parameters.iter().chain([&TASK_ID]);
        let properties: Map<_, _> = all.map(|parameter| (parameter.name.into(), parameter.schema())).collect();
        let required: Vec<_> = self.parameters.iter().filter(|it| it.required).map(|it| it.name).collect();
        let mut schema = Map::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema
    }
}

pub(crate) fn find<'a>(tools: impl Iterator<Item = &'a Tool> + Clone, name: &str) -> Result<&'a Tool> {
    tools.clone().find(|tool| same_name(tool.name, name)).ok_or_else(|| {
        let near = nearest(without_prefix(name), tools.clone().map(Tool::short_name));
        let advice = match tools.clone().find(|tool| Some(tool.short_name()) == near) {
            Some(near) => format!("Did you mean {}?", near.name),
            None => format!("The tools are {}.", tools.map(|tool| tool.name).collect::<Vec<_>>().join(", ")),
        };
        Error::new(ErrorKind::Argument, format!("there is no tool {:?}. {advice}", crate::text::cut(name, 60)))
    })
}
