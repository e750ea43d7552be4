//! One argument of a tool, and its schema.

use serde_json::{Value, json};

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
    /// Values by name. A schema asks for them as a string of JSON, since Gemini takes no object without properties.
    Object,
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

    pub(crate) fn schema(&self) -> Value {
        let string = json!({"type": "string"});
        let mut schema = match self.kind {
            Kind::Text | Kind::Object => string,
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
