//! What a tool returns.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use tabhand_core::Reply;

use crate::Picture;

/// The result of a tool call. It displays as the text that the model reads, and serialises whole.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Output {
    /// The text, and the same facts for a program.
    pub reply: Reply,
    /// A screenshot to show to the model beside the text.
    pub picture: Option<Picture>,
    /// An expression's value, or the listed images or console messages.
    pub data: Option<Value>,
}

impl Output {
    /// An output that is only this text.
    pub fn text(text: impl Into<String>) -> Self {
        let mut output = Self::default();
        output.reply.text = text.into();
        output
    }
}

impl From<Reply> for Output {
    fn from(reply: Reply) -> Self {
        Self { reply, picture: None, data: None }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reply.fmt(formatter)
    }
}
