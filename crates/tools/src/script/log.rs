//! What a script prints. A tool's own reply has its page text quoted already, so it is kept as lines; all else is quoted.

use std::collections::HashSet;

use serde_json::Value;
use tabhand_core::{Reply, quote};

use crate::Effect;

const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Log {
    /// Each with whether it is a reply.
    parts: Vec<(String, bool)>,
    bytes: usize,
    replies: HashSet<String>,
    /// That of the last step that may have changed the page.
    last_reply: String,
    pub has_last_reply: bool,
}

impl Log {
    pub fn note_reply(&mut self, reply: &Reply, effect: Effect) {
        // What only reads and shows no ref, such as Markdown, is the page's own text.
        if effect != Effect::Reads || !reply.refs.is_empty() {
            self.replies.insert(reply.text.clone());
        }
        if effect != Effect::Reads {
            (self.last_reply, self.has_last_reply) = (reply.text.clone(), false);
        }
    }

    pub fn is_reply(&self, text: &str) -> bool {
        !text.is_empty() && self.replies.contains(text)
    }

    pub fn has_replies(&self) -> bool {
        self.parts.iter().any(|(_, is_reply)| *is_reply)
    }

    pub fn add(&mut self, values: &[Value]) {
        for (at, value) in values.iter().enumerate() {
            if self.bytes >= MAX_BYTES {
                return;
            }
            let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
            let is_reply = self.is_reply(&text);
            self.bytes += text.len() + 1;
            self.has_last_reply |= is_reply && text == self.last_reply;
            match self.parts.last_mut() {
                Some((last, false)) if !is_reply => last.extend([if at == 0 { "\n" } else { " " }, &text]),
                _ => self.parts.push((text, is_reply)),
            }
        }
    }

    pub fn text(&self) -> Option<String> {
        let line = |(text, is_reply): &(String, bool)| match is_reply {
            true => format!("logged:\n{text}"),
            false => format!("logged: {}", quote(text.trim_end())),
        };
        (!self.parts.is_empty()).then(|| self.parts.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
