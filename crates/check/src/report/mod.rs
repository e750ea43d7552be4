//! What a check found, and the forms that it is told in.

mod figure;
mod html;
mod junit;
mod markdown;
mod terminal;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde_json::{Value, json};
use tabhand_backend::Rect;
use tabhand_core::Error;

use crate::before::Before;
use crate::compare::DiffLine;
use crate::finding::{Change, Finding, Kind, Severity};

/// The outcome of a suite.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// One for each page, and for each snapshot that a flow reached, in the suite's order.
    pub results: Vec<Checked>,
    /// What fails nothing but wants attention, such as a stale baseline.
    pub notes: Vec<String>,
    /// The shell's command that ran it, if it is known.
    pub(crate) command: String,
    /// Whether only some entries of the suite were checked.
    pub(crate) is_partial: bool,
}

/// One finding, and every page that has it.
struct Group<'a> {
    finding: &'a Finding,
    pages: Vec<&'a str>,
    /// On all those pages.
    changes: usize,
}

impl Group<'_> {
    fn severity(&self) -> Severity {
        self.finding.kind().severity
    }

    fn detail(&self) -> String {
        match self.pages.len() {
            pages if pages == 1 || pages == self.changes => self.finding.detail(),
            _ => format!("{}, {} times in all", self.finding.first().detail(), self.changes),
        }
    }

    /// Such as `orders, login` or `8 pages`.
    fn place(&self) -> String {
        if self.pages.len() <= 3 { self.pages.join(", ") } else { format!("{} pages", self.pages.len()) }
    }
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
    /// Where the page was, masked.
    pub(crate) address: Option<String>,
    /// Whether `--update` would write its baseline.
    pub(crate) is_acceptable: bool,
    /// Whether its backend tells of no requests.
    pub(crate) lacks_requests: bool,
    /// The picture of its baseline, until the places are cut from it.
    pub(crate) before: Option<Before>,
    /// The fingerprint of a baseline that needs the page's picture.
    pub(crate) wants_picture: Option<String>,
    pub(crate) places: Vec<Place>,
    /// Why a picture could not be taken or kept.
    pub(crate) unpictured: Option<String>,
    pub(crate) time: Duration,
    /// The masks and ignores that matched, if the page was seen.
    pub(crate) matched: Option<HashSet<String>>,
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
    /// It changed, but by less than the severity that fails. Its baseline stays.
    Minor,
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

/// A part of a page that has changed.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub before: Option<View>,
    pub now: View,
}

#[derive(Debug, Clone)]
pub(crate) struct View {
    /// PNGs of one width, from the top down.
    pub strips: Vec<Vec<u8>>,
    pub marks: Vec<Mark>,
    /// What must show of it. With nothing, its top.
    pub focus: Vec<Rect>,
}

/// Where a finding is in a picture.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub number: usize,
    /// Whether the box is that of what stands beside something that is gone.
    pub is_gone: bool,
    pub rect: Rect,
}

impl Verdict {
    const ALL: [Self; 6] = [Self::Changed, Self::NotRun, Self::Minor, Self::Updated, Self::New, Self::Same];

    fn word(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::New => "new",
            Self::Updated => "updated",
            Self::Changed => "changed",
            Self::NotRun => "not run",
            Self::Minor => "minor",
        }
    }
}

impl Checked {
    pub(crate) fn new(name: &str, verdict: Verdict) -> Self {
        Self {
            name: name.into(),
            verdict,
            found: Vec::new(),
            diff: Vec::new(),
            address: None,
            is_acceptable: false,
            lacks_requests: false,
            before: None,
            wants_picture: None,
            places: Vec::new(),
            unpictured: None,
            time: Duration::ZERO,
            matched: None,
        }
    }

    pub(crate) fn failed(name: &str, kind: Kind, detail: String) -> Self {
        Self { found: vec![Change::of_page(kind, detail).into()], ..Self::new(name, Verdict::Changed) }
    }

    pub(crate) fn not_run(name: &str, error: &Error) -> Self {
        Self { verdict: Verdict::NotRun, ..Self::failed(name, Kind::error("could not run"), error.to_string()) }
    }

    /// Adds a finding that no baseline can accept.
    pub(crate) fn add(&mut self, kind: Kind, detail: String, fail_on: Severity) {
        self.found.push(Change::of_page(kind, detail).into());
        self.found.sort_by_key(|finding| finding.kind().severity);
        self.verdict = match self.verdict {
            Verdict::NotRun => Verdict::NotRun,
            _ if kind.severity <= fail_on => Verdict::Changed,
            Verdict::Same => Verdict::Minor,
            verdict => verdict,
        };
    }

    pub(crate) fn prefixed(self, prefix: &str) -> Self {
        let prefixed = |it: &Finding| Change::of_page(it.kind(), format!("{prefix}{}", it.detail())).into();
        Self { found: self.found.iter().map(prefixed).collect(), ..self }
    }

    /// What changed, such as `control removed: button "Save"`, with the worst first. Repeats are one finding.
    pub fn findings(&self) -> Vec<String> {
        self.found.iter().map(|finding| format!("{}: {}", finding.kind().name, finding.detail())).collect()
    }

    /// That of its worst finding.
    pub fn severity(&self) -> Option<Severity> {
        self.found.first().map(|finding| finding.kind().severity)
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

    /// The results as JSON: for each its `name`, `url`, `verdict`, `findings`, `diff` and `accept`.
    pub fn json(&self) -> Value {
        let result = |it: &Checked| {
            let finding = |it: &Finding| {
                let (kind, changes) = (it.kind(), it.changes().iter().map(Change::detail).collect::<Value>());
                json!({"kind": kind.name, "severity": kind.severity.to_string(), "detail": it.detail(), "changes": changes})
            };
            let findings: Value = it.found.iter().map(finding).collect();
            let diff: Value = it.diff_lines().map(|(_, line)| line).collect();
            json!({
                "name": it.name, "url": it.address, "verdict": it.verdict.word(), "findings": findings, "diff": diff,
                "accept": self.accepting(&[it]),
            })
        };
        self.results.iter().map(result).collect()
    }

    /// The findings of all results as JSON, each once: its `kind`, `severity`, `detail` and `pages`.
    pub fn grouped_json(&self) -> Value {
        let group = |it: &Group| {
            let (kind, detail) = (it.finding.kind(), it.detail());
            json!({"kind": kind.name, "severity": kind.severity.to_string(), "detail": detail, "pages": it.pages})
        };
        self.groups().iter().map(group).collect()
    }

    /// The command that accepts the changes of these results, if any can be.
    fn accepting(&self, results: &[&Checked]) -> Option<String> {
        /// A command with more names is too long to read.
        const MAX_NAMED: usize = 3;
        let names: Vec<_> = results.iter().filter(|it| it.is_acceptable).map(|it| it.name.as_str()).collect();
        let is_whole = self.results.len() == 1 || names.len() > MAX_NAMED;
        let only: String = match is_whole && !self.is_partial {
            true => String::new(),
            false => names
                .iter()
                .map(|name| format!(" --only{}{name}", if name.starts_with('-') { '=' } else { ' ' }))
                .collect(),
        };
        (!names.is_empty() && !self.command.is_empty()).then(|| format!("{} --update{only}", self.command))
    }

    fn accepting_all(&self) -> Option<String> {
        self.accepting(&self.results.iter().collect::<Vec<_>>())
    }

    /// The worst first, and among those, the ones on most pages.
    fn groups(&self) -> Vec<Group<'_>> {
        let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
        for result in &self.results {
            for finding in &result.found {
                let place = *places.entry((finding.kind(), &finding.first().what)).or_insert(groups.len());
                let (name, changes) = (result.name.as_str(), finding.changes().len());
                match groups.get_mut(place).filter(|group| group.pages.last() != Some(&name)) {
                    Some(group) => {
                        group.pages.push(name);
                        group.changes += changes;
                    }
                    None => groups.push(Group { finding, pages: vec![name], changes }),
                }
            }
        }
        groups.sort_by_key(|group| (group.severity(), std::cmp::Reverse(group.pages.len())));
        groups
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
