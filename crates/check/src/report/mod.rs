//! What a check found, and the forms that it is told in.

mod html;
mod junit;
mod terminal;

use std::time::Duration;

use serde_json::{Value, json};
use tabhand_backend::Rect;

use crate::compare::{DiffLine, Finding, Spot};

/// The outcome of a suite.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// One for each page, and for each snapshot that a flow reached, in the suite's order.
    pub results: Vec<Checked>,
}

/// The outcome of one page, or of one snapshot of a flow.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Checked {
    /// The name of its baseline.
    pub name: String,
    /// How it went.
    pub verdict: Verdict,
    pub(crate) found: Vec<Finding>,
    pub(crate) diff: Vec<DiffLine>,
    pub(crate) picture: Option<Picture>,
    pub(crate) time: Duration,
}

/// How the check of one page went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// An agent sees what it did.
    Same,
    /// It had no baseline, and now has.
    New,
    /// It changed, and its baseline was written again.
    Updated,
    /// An agent sees something else, a flow broke, or a limit was passed.
    Changed,
    /// It could not be seen at all.
    NotRun,
}

/// Whether text for a terminal is coloured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colour {
    /// Plain text.
    Never,
    /// With ANSI colours.
    Always,
}

#[derive(Debug, Clone)]
pub(crate) struct Picture {
    pub png: Vec<u8>,
    pub marks: Vec<Mark>,
}

/// Where a finding is in a picture.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub number: usize,
    /// Whether the box is that of what came before something that is gone.
    pub is_gone: bool,
    pub rect: Rect,
}

impl Verdict {
    const ALL: [Self; 5] = [Self::Changed, Self::NotRun, Self::Updated, Self::New, Self::Same];

    fn word(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::New => "new",
            Self::Updated => "updated",
            Self::Changed => "changed",
            Self::NotRun => "not run",
        }
    }
}

impl Checked {
    pub(crate) fn new(name: &str, verdict: Verdict) -> Self {
        Self { name: name.into(), verdict, found: Vec::new(), diff: Vec::new(), picture: None, time: Duration::ZERO }
    }

    /// Adds a finding that no baseline can accept.
    pub(crate) fn fail(&mut self, kind: &'static str, detail: String) {
        self.found.push(Finding { kind, detail, spot: Spot::Nowhere });
        if self.verdict != Verdict::NotRun {
            self.verdict = Verdict::Changed;
        }
    }

    /// What changed, such as `control removed: button "Save"`, with controls first.
    pub fn findings(&self) -> Vec<String> {
        self.found.iter().map(|finding| format!("{}: {}", finding.kind, finding.detail)).collect()
    }

    fn diff_lines(&self) -> impl Iterator<Item = (char, String)> {
        self.diff.iter().map(|(mark, text)| (*mark, if *mark == '@' { "  …".into() } else { format!("{mark} {text}") }))
    }
}

impl Report {
    /// 0 if all is the same or was accepted, 1 if something changed, 2 if something could not run.
    pub fn exit_code(&self) -> u8 {
        if self.count(Verdict::NotRun) > 0 { 2 } else { u8::from(self.count(Verdict::Changed) > 0) }
    }

    /// The results as JSON: for each its `name`, `verdict`, `findings` and `diff`.
    pub fn json(&self) -> Value {
        let result = |it: &Checked| {
            let findings: Value = it.found.iter().map(|it| json!({"kind": it.kind, "detail": it.detail})).collect();
            let diff: Value = it.diff_lines().map(|(_, line)| line).collect();
            json!({"name": it.name, "verdict": it.verdict.word(), "findings": findings, "diff": diff})
        };
        self.results.iter().map(result).collect()
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.results.iter().filter(|result| result.verdict == verdict).count()
    }

    /// Such as `2 changed, 5 same`.
    fn summary(&self) -> String {
        let counts = Verdict::ALL.map(|verdict| (self.count(verdict), verdict.word()));
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!("{count} {word}"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// Text as HTML or XML holds it, between tags or in an attribute.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\'' => escaped.push_str(&format!("&#{};", c as u32)),
            '\n' => escaped.push(c),
            // XML cannot hold these at all.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => escaped.push('\u{fffd}'),
            _ => escaped.push(c),
        }
    }
    escaped
}
