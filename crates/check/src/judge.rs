//! Gives the verdict on one page that was seen, and writes its baseline where that is allowed.

use std::collections::HashSet;
use std::path::Path;

use crate::baseline::{self, Baseline, FORMAT};
use crate::compare::compare;
use crate::finding::{Finding, Kind, Severity};
use crate::line::{EXCEPTION, FAILED, Line};
use crate::stable::Seen;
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
    /// `lines` are those of `seen`, as they are stored.
    pub fn against_baseline(
        &self,
        seen: &Seen,
        lines: &[Line],
        stored: Option<&Baseline>,
        path: &Path,
        policy: Baselines,
    ) -> Checked {
        let status = seen.status;
        let is_unexpected = status >= 400 && self.status != Some(status);
        // An error page that an earlier release stored is still compared, but not written again.
        let was_stored = stored.is_some_and(|stored| stored.format == 1 && stored.status() == Some(status));
        if is_unexpected && !was_stored {
            let advice = format!("If that is right, give its entry in a suite `status = {status}`");
            return Checked::failed(self.name, ERROR_STATUS, format!("the server answered {status}. {advice}"));
        }
        let mut checked = match stored {
            // Events come last, so the other lines keep their places without them.
            Some(stored) if stored.format < FORMAT => {
                let names: HashSet<_> =
                    stored.lines.iter().map(|line| (line.role.to_owned(), line.name.clone())).collect();
                let has = |role: &str, name: &str| names.contains(&(role.into(), name.into()));
                let lines: Vec<_> = lines.iter().filter_map(|line| line.in_older_format(stored.format, has)).collect();
                self.against(&stored.lines, &lines, &seen.inkless)
            }
            Some(stored) => {
                let known = stored.lines.iter().filter(|line| seen.has_requests || line.role != FAILED);
                self.against(&known.cloned().collect::<Vec<_>>(), lines, &seen.inkless)
            }
            None if matches!(policy, Baselines::Keep | Baselines::Upgrade) => {
                let why = format!("{} is missing. Write it with --update, and commit it", path.display());
                return Checked { is_acceptable: true, ..Checked::failed(self.name, Kind::error("no baseline"), why) };
            }
            None => Checked::new(self.name, Verdict::New),
        };
        let is_due = |stored: &Baseline| match policy {
            Baselines::Update => checked.verdict != Verdict::Same,
            Baselines::Upgrade => stored.is_older(),
            Baselines::Keep | Baselines::AddMissing => false,
        };
        let is_due = stored.is_none_or(is_due);
        checked.is_acceptable = !is_unexpected && !is_due && !checked.found.is_empty();
        if is_unexpected || !is_due {
            return checked;
        }
        if let Err(error) = baseline::write(path, lines) {
            return Checked::not_run(self.name, &error);
        }
        checked.verdict = if stored.is_some() { Verdict::Updated } else { Verdict::New };
        checked
    }

    /// Each browser words its exceptions in its own way, so only their types are compared.
    pub fn against_backend(&self, first: &Seen, second: &Seen) -> Checked {
        let portable = |lines: &[Line]| {
            let mut lines = lines.to_vec();
            lines.retain(|line| line.role != FAILED || (first.has_requests && second.has_requests));
            for line in lines.iter_mut().filter(|line| line.role == EXCEPTION) {
                line.name = line.name.split([':', ' ']).find(|word| word.ends_with("Error")).unwrap_or("Error").into();
            }
            lines.dedup_by(|one, other| one.role == EXCEPTION && (one.role, &one.name) == (other.role, &other.name));
            lines
        };
        self.against(&portable(&first.lines), &portable(&second.lines), &second.inkless)
    }

    fn against(&self, expected: &[Line], seen: &[Line], inkless: &[String]) -> Checked {
        let comparison = compare(expected, seen, inkless);
        let found = Finding::group(comparison.changes);
        let verdict = match found.first() {
            None => Verdict::Same,
            Some(worst) if worst.kind().severity <= self.fail_on => Verdict::Changed,
            Some(_) => Verdict::Minor,
        };
        Checked { found, diff: comparison.diff, ..Checked::new(self.name, verdict) }
    }
}
