//! The report as text.

use super::{Colour, Report, Verdict};

/// A page that changed more than this is better read in the HTML report, or in the baseline's own diff.
const MAX_FINDINGS: usize = 30;
const MAX_DIFF_LINES: usize = 120;
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const BOLD: &str = "1";
const FAINT: &str = "2";

impl Report {
    /// A line for each result, with its findings and its diff, and then a summary.
    pub fn text(&self, colour: Colour) -> String {
        let paint = |style: &str, text: &str| {
            let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
            if colour == Colour::Always && !style.is_empty() { format!("\x1b[{style}m{text}\x1b[0m") } else { text }
        };
        let mut lines = Vec::new();
        for result in &self.results {
            let style = match result.verdict {
                Verdict::Same => GREEN,
                Verdict::New | Verdict::Updated => YELLOW,
                Verdict::Changed | Verdict::NotRun => RED,
            };
            lines.push(format!("{} {}", paint(style, &format!("{:<7}", result.verdict.word())), result.name));
            for finding in result.found.iter().take(MAX_FINDINGS) {
                lines.push(format!(
                    "  {}: {}",
                    paint(BOLD, finding.kind),
                    paint("", &finding.detail.replace('\n', "\n    "))
                ));
            }
            lines.extend(
                (result.found.len() > MAX_FINDINGS)
                    .then(|| format!("  and {} more", result.found.len() - MAX_FINDINGS)),
            );
            if result.diff.is_empty() {
                continue;
            }
            lines.push(String::new());
            for (mark, line) in result.diff_lines().take(MAX_DIFF_LINES) {
                let style = match mark {
                    '-' => RED,
                    '+' => GREEN,
                    _ => FAINT,
                };
                lines.push(format!("  {}", paint(style, &line)));
            }
            lines.extend(
                (result.diff.len() > MAX_DIFF_LINES)
                    .then(|| format!("  and {} more lines", result.diff.len() - MAX_DIFF_LINES)),
            );
            lines.push(String::new());
        }
        lines.push(paint(BOLD, &self.summary()));
        lines.join("\n")
    }
}
