//! Which rules decided an element's line, its name and its identity, in words.

use super::Writer;
use crate::protocol::{Decision, Explanation, Rule};

fn word(rule: Rule) -> String {
    format!("{}: {}", rule.name(), rule.reason())
}

impl Writer<'_> {
    /// `line` is the element's line in the whole page, if it has one.
    pub fn explanation(&self, line: Option<String>, explanation: &Explanation) -> String {
        let mut lines = vec![format!("line: {}", line.as_deref().unwrap_or("none of its own"))];
        lines.extend(explanation.line.iter().map(|Decision { rule, of }| match of.is_empty() {
            true => format!("  {}", word(*rule)),
            false => format!("  of its ancestor {}, {}", self.quoted(of, 60), word(*rule)),
        }));
        lines.push(format!("name: {}\n  {}", self.quoted(&explanation.name, 80), word(explanation.naming)));
        let marks: Vec<_> = explanation.marks.iter().map(|mark| self.quoted(mark, 60)).collect();
        lines.push(format!("identity: {}", marks.join(", ")).trim_end().into());
        lines.push(format!("  {}", word(explanation.identity)));
        lines.join("\n")
    }
}
