//! What a tool is, and its schema in each provider's form.

use std::pin::Pin;

use serde_json::{Map, Value, json};
use tabhand_core::{Error, ErrorKind, Result};

use crate::arguments::nearest;
use crate::registry::Call;
use crate::{Output, TOOLS};

/// A tool's work, as `Box::pin(async move { … })` gives it.
pub type ToolFuture<'a> = Pin<Box<dyn Future<Output = Result<Output>> + Send + 'a>>;

/// One thing that an agent can ask for.
#[derive(Debug)]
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
    pub(crate) run: for<'a> fn(Call<'a>) -> ToolFuture<'a>,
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

/// One argument of a tool.
#[derive(Debug)]
pub struct Parameter {
    /// Its key in the arguments.
    pub name: &'static str,
    /// What it holds.
    pub kind: Kind,
    /// What it means.
    pub description: &'static str,
    /// Whether a call must give it.
    pub required: bool,
    /// Whether a shell command takes it without a flag.
    pub positional: bool,
    /// Other names that models use for it.
    pub(crate) aliases: &'static [&'static str],
    /// Its name says it all, so schemas spend no tokens on the description.
    pub(crate) obvious: bool,
}

/// The type of a [`Parameter`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A string.
    Text,
    /// True or false.
    Flag,
    /// A whole number from zero up.
    Count,
    /// Any number.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Strings.
    List,
    /// Paths of local files.
    Paths,
    /// Pairs of a ref and a value.
    Fields,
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
    /// Every built-in tool, as the `tools` field of a request. [`Toolset::schemas`](crate::Toolset::schemas) gives
    /// those of one registry.
    pub fn schemas(self) -> Value {
        self.declare(TOOLS.iter())
    }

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
    /// The built-in tool of this name, with or without `browser_`.
    pub fn named(name: &str) -> Result<&'static Self> {
        find(TOOLS.iter(), name)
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

fn without_prefix(name: &str) -> &str {
    name.trim().trim_start_matches("browser_")
}

pub(crate) fn same_name(one: &str, other: &str) -> bool {
    let plain = |name: &str| without_prefix(&name.to_lowercase().replace('-', "_")).to_owned();
    plain(one) == plain(other)
}

pub(crate) fn find<'a>(tools: impl Iterator<Item = &'a Tool> + Clone, name: &str) -> Result<&'a Tool> {
    tools.clone().find(|tool| same_name(tool.name, name)).ok_or_else(|| {
        let near = nearest(without_prefix(name), tools.clone().map(Tool::short_name));
        let advice = match tools.clone().find(|tool| Some(tool.short_name()) == near) {
            Some(near) => format!("Did you mean {}?", near.name),
            None => format!("The tools are {}.", tools.map(|tool| tool.name).collect::<Vec<_>>().join(", ")),
        };
        Error::new(ErrorKind::Argument, format!("there is no tool {:?}. {advice}", crate::lists::cut(name, 60)))
    })
}

pub(crate) const TASK_ID: Parameter = Parameter::optional("task_id", Kind::Text, "The task").obvious();

impl Parameter {
    /// One that a call may leave out.
    pub const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { name, kind, description, required: false, positional: false, aliases: &[], obvious: false }
    }

    /// One that a call must give.
    pub const fn required(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { required: true, ..Self::optional(name, kind, description).positional() }
    }

    pub(crate) const fn positional(self) -> Self {
        Self { positional: true, ..self }
    }

    pub(crate) const fn obvious(self) -> Self {
        Self { obvious: true, ..self }
    }

    pub(crate) const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    fn schema(&self) -> Value {
        let string = json!({"type": "string"});
        let mut schema = match self.kind {
            Kind::Text => string,
            Kind::Flag => json!({"type": "boolean"}),
            Kind::Count => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Choice(words) => json!({"type": "string", "enum": words}),
            Kind::List | Kind::Paths => json!({"type": "array", "items": string}),
            Kind::Fields => json!({"type": "array", "items": {
                "type": "object", "properties": {"ref": string, "value": string}, "required": ["ref", "value"],
            }}),
        };
        if !self.obvious {
            schema["description"] = self.description.into();
        }
        schema
    }
}
