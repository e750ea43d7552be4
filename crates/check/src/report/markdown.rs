//! The report as Markdown, short enough for a comment on a pull request.

use std::fmt::Write;

use tabhand_snapshot::shorten;

use super::Report;

/// With [`MAX_CHARS`], well within the 65,536 characters of a comment on GitHub.
const MAX_FINDINGS: usize = 40;
const MAX_CHARS: usize = 300;

impl Report {
    /// The summary, the worst findings and the notes.
    pub fn markdown(&self) -> String {
        let (groups, mut text) = (self.groups(), format!("### tabhand check: {}\n", self.summary()));
        text.push_str(if groups.is_empty() { "" } else { "\n" });
        for group in groups.iter().take(MAX_FINDINGS) {
            let kind = group.finding.kind();
            let (detail, pages) = (code(&group.detail()), code(&group.place()));
            _ = writeln!(text, "- **{}**, {}: {detail} on {pages}", kind.severity, kind.name);
        }
        if groups.len() > MAX_FINDINGS {
            _ = writeln!(text, "- and {} more findings", groups.len() - MAX_FINDINGS);
        }
        self.accepting_all().iter().for_each(|it| _ = writeln!(text, "\nIf the changes are meant: {}", code(it)));
        self.notes.iter().take(MAX_FINDINGS).for_each(|note| _ = writeln!(text, "\nNote: {}", code(note)));
        text
    }
}

/// Page text as a code span, in which it cannot be a link, a mention or markup.
fn code(text: &str) -> String {
    let text = shorten(text, MAX_CHARS).replace(char::is_control, " ");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

#[test]
fn page_text_cannot_leave_its_code_span() {
    assert_eq!(code("a `` @b\n<img>`"), "``` a `` @b <img>` ```");
}
