//! The tools that one registry offers: all or some of the built-in ones, and the program's own.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use tabhand_core::{Error, ErrorKind, Result, Task};

use crate::commands::{COMMANDS, Given};
use crate::parameter::TASK_ID;
use crate::text::{normalized, same_name};
use crate::tool::{Body, find};
use crate::{Arguments, Dialect, Effect, Parameter, TOOLS, Tool, ToolFuture};

/// The tools that a [`Registry`](crate::Registry) offers, and the other commands that it runs. The default is all.
#[derive(Clone)]
pub struct Toolset {
    built_in: Vec<&'static Tool>,
    custom: Vec<Arc<Tool>>,
    commands: Vec<&'static Tool>,
}

impl Default for Toolset {
    fn default() -> Self {
        let commands = COMMANDS.iter().map(|(command, _)| command).collect();
        Self { built_in: TOOLS.iter().collect(), custom: Vec::new(), commands }
    }
}

impl fmt::Debug for Toolset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter().map(|tool| tool.name)).finish()
    }
}

impl Toolset {
    /// Only these built-in tools, each named with or without `browser_`, and the commands that come with them.
    ///
    /// A [`Command`](crate::Command) that is no tool may be named too. No model is offered it.
    pub fn only(names: &[impl AsRef<str>]) -> Result<Self> {
        let is_named = |name: &str| names.iter().any(|given| same_name(given.as_ref(), name));
        for name in names.iter().map(AsRef::as_ref) {
            if !COMMANDS.iter().any(|(command, _)| same_name(command.name, name)) {
                find(TOOLS.iter(), name)?;
            }
        }
        let commands = COMMANDS.iter().filter(|(command, given)| match given {
            Given::Always => true,
            Given::With(tool) => is_named(tool) || is_named(command.name),
            Given::ByName => is_named(command.name),
        });
        let built_in = TOOLS.iter().filter(|tool| is_named(tool.name)).collect();
        Ok(Self { built_in, custom: Vec::new(), commands: commands.map(|(command, _)| command).collect() })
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
        let tool = Tool { name, description, parameters, effect, example: "", run: Body::Custom(Box::new(handler)) };
        self.custom.push(Arc::new(tool));
        Ok(self)
    }

    /// The built-in tools in their usual order, and then your own.
    pub fn iter(&self) -> impl Iterator<Item = &Tool> + Clone {
        self.built_in.iter().copied().chain(self.custom.iter().map(|tool| &**tool))
    }

    /// The tool of this name, with or without `browser_`. The error names those that there are.
    pub fn named(&self, name: &str) -> Result<&Tool> {
        find(self.iter(), name).map_err(|unknown| match find(TOOLS.iter(), name) {
            Ok(tool) => {
                let offered: Vec<_> = self.iter().map(|tool| tool.name).collect();
                let message = format!("{} is switched off here. The tools are {}.", tool.name, offered.join(", "));
                Error::new(ErrorKind::Forbidden, message)
            }
            Err(_) => unknown,
        })
    }

    /// The tool or the other command of this name.
    pub(crate) fn command(&self, name: &str) -> Result<&Tool> {
        self.named(name).or_else(|unknown| {
            let (command, _) = COMMANDS.iter().find(|(command, _)| command.name == name).ok_or(unknown)?;
            self.commands.iter().copied().find(|it| it.name == command.name).ok_or_else(|| {
                let message = format!("{name} is switched off here. Have the user add it to the setting tools.");
                Error::new(ErrorKind::Forbidden, message)
            })
        })
    }

    /// These tools, as the `tools` field of a request.
    pub fn schemas(&self, dialect: Dialect) -> Value {
        dialect.declare(self.iter())
    }
}
