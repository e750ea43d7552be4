//! Which rules decided an element's line, its name and its identity, and what an action decided, in words.

use super::Writer;
use crate::protocol::{Decision, Explanation, Rule, TraceStep, Traced};

fn word(rule: Rule) -> String {
    format!("{}: {}", rule.name(), rule.reason())
}

impl Writer<'_> {
    pub fn word_traced(&self, Traced { step, of, detail, times }: &Traced) -> String {
        let of = of.as_ref().map(|it| self.name(it)).unwrap_or_default();
        let detail: String =
            detail.chars().filter(|c| c.is_ascii_alphanumeric() || " ,-".contains(*c)).take(20).collect();
        let line = match step {
            TraceStep::Redrawn => format!("followed the ref to {of}, which was drawn again"),
            TraceStep::Moving => format!("waited for {of} to stand still"),
            TraceStep::Covered => format!("found {of} in the way"),
            TraceStep::Scrolled => format!("scrolled {of} to the {detail}"),
            TraceStep::Waited => format!("waited for {of}: {detail}"),
            TraceStep::Aimed => format!("found a free point on {of} at {detail}"),
            TraceStep::Guarded => format!("the guard on the input: {detail}"),
            TraceStep::Widget => format!("took {of} for the widget {detail}"),
            TraceStep::Move => format!("move: {detail} {of}"),
            TraceStep::Judged => format!("judged {of}: {detail}"),
            TraceStep::Busy => format!("stopped waiting for the page's {detail}"),
        };
        if *times > 1 { format!("{}, {times} times", line.trim_end()) } else { line.trim_end().into() }
    }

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
