//! What a check finds, how much each kind matters, and which findings are one change seen many times.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use tabhand_core::{Error, ErrorKind};

/// How much a finding matters to an agent. The worst sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It can stop an agent, or lead it astray.
    Error,
    /// A control is new or in another state.
    Warning,
    /// Only text or structure differs.
    Notice,
}

impl Severity {
    pub(crate) const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Notice];
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
        })
    }
}

/// Reads `error`, `warning` or `notice`. `any` is the last of these.
impl FromStr for Severity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let word = text.trim().to_lowercase();
        let found = Self::ALL.into_iter().find(|severity| severity.to_string() == word.trim_end_matches('s'));
        found.or((word == "any").then_some(Self::Notice)).ok_or_else(|| {
            Error::new(ErrorKind::Argument, format!("{text:?} is no severity. Write error, warning or notice"))
        })
    }
}

pub(crate) const REQUEST_FAILED: &str = "request failed";

/// A kind of finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    /// Such as `control removed`. Scripts match on it.
    pub name: &'static str,
    pub severity: Severity,
}

impl Kind {
    pub const fn error(name: &'static str) -> Self {
        Self { name, severity: Severity::Error }
    }

    pub const fn warning(name: &'static str) -> Self {
        Self { name, severity: Severity::Warning }
    }

    pub const fn notice(name: &'static str) -> Self {
        Self { name, severity: Severity::Notice }
    }
}

/// Where a change is among the new lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spot {
    Nowhere,
    At(usize),
    /// It is gone, and this line came before it.
    After(usize),
}

/// One change in one place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Change {
    pub kind: Kind,
    /// Such as `button "Save" → button "Send"`.
    pub what: String,
    /// Such as ` in row "Ada"`.
    pub place: String,
    /// What it has in common with the same change in other rows. Empty if all of its kind are one change.
    pub pattern: String,
    pub spot: Spot,
    /// Its line in the baseline.
    pub was: Option<usize>,
}

impl Change {
    /// One that is about the page as a whole.
    pub fn of_page(kind: Kind, what: String) -> Self {
        Self { kind, pattern: what.clone(), what, place: String::new(), spot: Spot::Nowhere, was: None }
    }

    pub fn detail(&self) -> String {
        format!("{}{}", self.what, self.place)
    }
}

/// A change, and its repeats on the same page. It is never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Finding(Vec<Change>);

/// Two changes that merely look alike are told apart, since one line for both would save nothing.
const MIN_ALIKE: usize = 3;

impl Finding {
    /// Puts repeats together, and the worst first.
    pub fn group(changes: Vec<Change>) -> Vec<Self> {
        let mut alike = HashMap::new();
        changes.iter().for_each(|change| *alike.entry((change.kind, change.pattern.clone())).or_insert(0) += 1);
        let (mut findings, mut places) = (Vec::<Self>::new(), HashMap::new());
        for change in changes {
            let is_common = change.pattern.is_empty() || alike[&(change.kind, change.pattern.clone())] >= MIN_ALIKE;
            let key = (change.kind, is_common, if is_common { change.pattern.clone() } else { change.what.clone() });
            let place = *places.entry(key).or_insert(findings.len());
            match findings.get_mut(place) {
                Some(finding) => finding.0.push(change),
                None => findings.push(change.into()),
            }
        }
        // A failed request is the likely cause of the rest.
        findings.sort_by_key(|finding| (finding.kind().severity, finding.kind().name != REQUEST_FAILED));
        findings
    }

    pub fn first(&self) -> &Change {
        &self.0[0]
    }

    pub fn changes(&self) -> &[Change] {
        &self.0
    }

    pub fn kind(&self) -> Kind {
        self.first().kind
    }

    pub fn detail(&self) -> String {
        match self.0.len() {
            1 => self.first().detail(),
            count => format!("{}, and {} more like it", self.first().detail(), count - 1),
        }
    }
}

impl From<Change> for Finding {
    fn from(change: Change) -> Self {
        Self(vec![change])
    }
}
