//! Gives the verdict on one page that was seen, and writes its baseline where that is allowed.

use std::path::Path;

use crate::baseline::{self, Baseline};
use crate::compare::compare;
use crate::finding::{Finding, Kind, Severity};
use crate::line::{EXCEPTION, Line};
use crate::{Baselines, Checked, Verdict};

const ERROR_STATUS: Kind = Kind::error("error status");

/// What a page is judged by.
pub(crate) struct Standard<'a> {
    pub name: &'a str,
    /// The HTTP status that the suite expects.
    pub status: Option<u16>,
    /// The least severity that fails.
    pub fail_on: Severity,
}

impl Standard<'_> {
    pub fn against_baseline(
        &self,
        status: u16,
        seen: &[Line],
        stored: Option<&Baseline>,
        path: &Path,
        policy: Baselines,
    ) -> Checked {
        let is_unexpected = status >= 400 && self.status != Some(status);
        // An error page that an earlier release stored is still compared, but not written again.
        let was_stored = stored.is_some_and(|stored| !stored.has_behaviour && stored.status() == Some(status));
        if is_unexpected && !was_stored {
            let advice = format!("If that is right, give its entry in a suite `status = {status}`");
            return Checked::failed(self.name, ERROR_STATUS, format!("the server answered {status}. {advice}"));
        }
        let mut checked = match stored {
            Some(stored) if stored.has_behaviour => self.against(&stored.lines, seen),
            Some(stored) => {
                // Exceptions come last, so the other lines keep their places.
                self.against(&stored.lines, &seen.iter().filter_map(Line::without_behaviour).collect::<Vec<_>>())
            }
            None if matches!(policy, Baselines::Keep | Baselines::Upgrade) => {
                let why = format!("{} is missing. Write it with --update, and commit it", path.display());
                return Checked::failed(self.name, Kind::error("no baseline"), why);
            }
            None => Checked::new(self.name, Verdict::New),
        };
        let is_due = |stored: &Baseline| match policy {
            Baselines::Update => checked.verdict != Verdict::Same,
            Baselines::Upgrade => stored.is_older(),
            Baselines::Keep | Baselines::AddMissing => false,
        };
        if is_unexpected || !stored.is_none_or(is_due) {
            return checked;
        }
        if let Err(error) = baseline::write(path, seen) {
            return Checked::not_run(self.name, &error);
        }
        checked.verdict = if stored.is_some() { Verdict::Updated } else { Verdict::New };
        checked
    }

    /// Each browser words its exceptions in its own way, so only their types are compared.
    pub fn against_backend(&self, first: &[Line], second: &[Line]) -> Checked {
        let portable = |lines: &[Line]| {
            let mut lines = lines.to_vec();
            for line in lines.iter_mut().filter(|line| line.role == EXCEPTION) {
                line.name = line.name.split([':', ' ']).find(|word| word.ends_with("Error")).unwrap_or("Error").into();
            }
            lines.dedup_by(|one, other| one.role == EXCEPTION && (one.role, &one.name) == (other.role, &other.name));
            lines
        };
        self.against(&portable(first), &portable(second))
    }

    fn against(&self, expected: &[Line], seen: &[Line]) -> Checked {
        let comparison = compare(expected, seen);
        let found = Finding::group(comparison.changes);
        let verdict = match found.first() {
            None => Verdict::Same,
            Some(worst) if worst.kind().severity <= self.fail_on => Verdict::Changed,
            Some(_) => Verdict::Minor,
        };
        Checked { found, diff: comparison.diff, ..Checked::new(self.name, verdict) }
    }
}
