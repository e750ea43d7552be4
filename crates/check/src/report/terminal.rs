//! The report as text.

use tabhand_snapshot::shorten;

use super::{Checked, Colour, Report, Verdict};
use crate::Severity;

/// Past these, the rest is counted. The JSON and the HTML report hold everything.
const MAX_FINDINGS: usize = 100;
const MAX_NOTICES: usize = 10;
const MAX_SAME: usize = 20;
/// Diffs longer than this in all would bury the findings.
const MAX_DIFF_LINES: usize = 30;
const MAX_ADDRESS_CHARS: usize = 120;
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const BOLD: &str = "1";
const FAINT: &str = "2";

impl Report {
    /// A line for each result, the findings with the worst first, the diffs if they are short, and a summary.
    pub fn text(&self, colour: Colour) -> String {
        Terminal { colour, is_full: false, lines: Vec::new() }.write(self)
    }

    /// Like [`text`](Self::text), with every result, finding and diff.
    pub fn full_text(&self, colour: Colour) -> String {
        Terminal { colour, is_full: true, lines: Vec::new() }.write(self)
    }
}

struct Terminal {
    colour: Colour,
    is_full: bool,
    lines: Vec<String>,
}

impl Terminal {
    fn paint(&self, style: &str, text: &str) -> String {
        let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
        if self.colour == Colour::Always && !style.is_empty() { format!("\x1b[{style}m{text}\x1b[0m") } else { text }
    }

    fn write(mut self, report: &Report) -> String {
        let shows_same = self.is_full || report.count(Verdict::Same) <= MAX_SAME;
        for result in report.results.iter().filter(|result| shows_same || result.verdict != Verdict::Same) {
            let style = match result.verdict {
                Verdict::Same => GREEN,
                Verdict::New | Verdict::Updated | Verdict::Minor => YELLOW,
                Verdict::Changed | Verdict::NotRun => RED,
            };
            let address = result.address.as_ref().filter(|_| !result.found.is_empty());
            let address = address.map(|it| self.paint(FAINT, &format!("  {}", shorten(it, MAX_ADDRESS_CHARS))));
            let verdict = self.paint(style, &format!("{:<7}", result.verdict.word()));
            self.lines.push(format!("{verdict} {}{}", result.name, address.unwrap_or_default()));
        }
        self.findings(report);
        if self.is_full || report.results.iter().map(|result| result.diff.len()).sum::<usize>() <= MAX_DIFF_LINES {
            report.results.iter().filter(|result| !result.diff.is_empty()).for_each(|result| self.diff(result));
        } else {
            self.lines.push(self.paint(FAINT, "--full prints every finding and diff, and --html FILE shows them."));
        }
        for note in &report.notes {
            self.lines.push(format!("{} {}", self.paint(YELLOW, "note:"), self.paint("", note)));
        }
        if let Some(command) = report.accepting_all() {
            self.lines.push(self.paint("", &format!("if the changes are meant: {command}")));
        }
        self.lines.push(self.paint(BOLD, &report.summary()));
        self.lines.join("\n")
    }

    fn findings(&mut self, report: &Report) {
        for groups in report.groups().chunk_by(|one, other| one.severity() == other.severity()) {
            let (style, limit) = match groups[0].severity() {
                Severity::Error => (RED, MAX_FINDINGS),
                Severity::Warning => (YELLOW, MAX_FINDINGS),
                Severity::Notice => (FAINT, MAX_NOTICES),
            };
            let limit = if self.is_full { groups.len() } else { limit };
            self.lines.push(self.paint(style, &format!("{}s:", groups[0].severity())));
            for group in groups.iter().take(limit) {
                let place = if report.results.len() > 1 { format!(" (on {})", group.place()) } else { String::new() };
                let detail = self.paint("", &group.detail().replace('\n', "\n    "));
                let kind = self.paint(BOLD, group.finding.kind().name);
                self.lines.push(format!("  {kind}: {detail}{}", self.paint(FAINT, &place)));
            }
            self.lines.extend((groups.len() > limit).then(|| format!("  and {} more", groups.len() - limit)));
        }
    }

    fn diff(&mut self, result: &Checked) {
        self.lines.push(self.paint(BOLD, &format!("diff of {}:", result.name)));
        for (mark, line) in result.diff_lines() {
            let style = match mark {
                '-' => RED,
                '+' => GREEN,
                _ => FAINT,
            };
            self.lines.push(format!("  {}", self.paint(style, &line)));
        }
    }
}
