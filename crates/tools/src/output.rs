//! What a tool returns.

use std::fmt;
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use serde_json::Value;
use tabhand_core::Reply;

/// A screenshot that fits a model's limits.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Picture {
    /// The image. It serialises as Base64.
    #[serde(serialize_with = "as_base64")]
    pub png: Vec<u8>,
    /// Where it is saved.
    pub path: PathBuf,
}

fn as_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&base64::display::Base64Display::new(bytes, &base64::engine::general_purpose::STANDARD))
}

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
