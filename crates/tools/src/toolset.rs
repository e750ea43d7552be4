//! The tools that one registry offers: all or some of the built-in ones, and the program's own.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use tabhand_core::{Error, ErrorKind, Result, Task};

use crate::arguments::normalized;
use crate::registry::Call;
use crate::tool::{TASK_ID, find, same_name};
use crate::{Arguments, Dialect, Effect, Parameter, TOOLS, Tool, ToolFuture};

type Handler = dyn for<'a> Fn(&'a mut Task, &'a Arguments) -> ToolFuture<'a> + Send + Sync;

/// The tools that a [`Registry`](crate::Registry) offers. The default is every built-in one.
#[derive(Clone)]
pub struct Toolset {
    built_in: Vec<&'static Tool>,
    custom: Vec<(Arc<Tool>, Arc<Handler>)>,
}

impl Default for Toolset {
    fn default() -> Self {
        Self { built_in: TOOLS.iter().collect(), custom: Vec::new() }
    }
}

impl fmt::Debug for Toolset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter().map(|tool| tool.name)).finish()
    }
}

impl Toolset {
    /// Only these built-in tools, each named with or without `browser_`.
    pub fn only(names: &[impl AsRef<str>]) -> Result<Self> {
        let chosen = names.iter().map(|name| Ok(Tool::named(name.as_ref())?.name)).collect::<Result<Vec<_>>>()?;
        Ok(Self { built_in: TOOLS.iter().filter(|tool| chosen.contains(&tool.name)).collect(), custom: Vec::new() })
    }

    /// Adds a tool of your own. Its handler gets the caller's task, and arguments that fit `parameters`.
    ///
    /// To replace a built-in tool, leave that one out with [`only`](Self::only).
    pub fn add(
        &mut self,
        name: &'static str,
        description: &'static str,
        parameters: &'static [Parameter],
        effect: Effect,
        handler: impl for<'a> Fn(&'a mut Task, &'a Arguments) -> ToolFuture<'a> + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        let wrong =
            |why: &str| Err(Error::new(ErrorKind::Argument, format!("the tool {name:?} cannot be added: {why}.")));
        // What OpenAI, Anthropic and Gemini all accept.
        let is_plain = name.len() <= 64
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !is_plain {
            return wrong("a name takes up to 64 letters, digits, _ and -, and starts with a letter");
        }
        if self.iter().any(|tool| same_name(tool.name, name)) {
            return wrong("there is one of that name already");
        }
        let keys: Vec<_> = parameters.iter().chain([&TASK_ID]).map(|parameter| normalized(parameter.name)).collect();
        if (1..keys.len()).any(|at| keys[..at].contains(&keys[at])) {
            return wrong("each parameter needs a name of its own, and every tool has task_id already");
        }
        let tool = Tool { name, description, parameters, effect, example: "", run: run_custom };
        self.custom.push((Arc::new(tool), Arc::new(handler)));
        Ok(self)
    }

    /// The built-in tools in their usual order, and then your own.
    pub fn iter(&self) -> impl Iterator<Item = &Tool> + Clone {
        self.built_in.iter().copied().chain(self.custom.iter().map(|(tool, _)| &**tool))
    }

    /// The tool of this name, with or without `browser_`. The error names those that there are.
    pub fn named(&self, name: &str) -> Result<&Tool> {
        find(self.iter(), name).map_err(|unknown| match Tool::named(name) {
            Ok(tool) => {
                let offered: Vec<_> = self.iter().map(|tool| tool.name).collect();
                let message = format!("{} is switched off here. The tools are {}.", tool.name, offered.join(", "));
                Error::new(ErrorKind::Forbidden, message)
            }
            Err(_) => unknown,
        })
    }

    /// These tools, as the `tools` field of a request.
    pub fn schemas(&self, dialect: Dialect) -> Value {
        dialect.declare(self.iter())
    }
}

fn run_custom(call: Call<'_>) -> ToolFuture<'_> {
    let found = call.tools.custom.iter().find(|(tool, _)| tool.name == call.tool.name);
    let (_, handler) = found.expect("a call's tool is from its own toolset");
    handler(&mut call.open.task, call.arguments)
}
