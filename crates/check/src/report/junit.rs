//! The report as JUnit XML, which CI systems show.

use std::fmt::Write;

use super::{Report, Verdict, escape};

impl Report {
    /// A test case for each result. A change is a failure, and what could not run is an error.
    pub fn junit(&self) -> String {
        let (tests, failures, errors) = (self.results.len(), self.count(Verdict::Changed), self.count(Verdict::NotRun));
        let counts = format!(r#"name="tabhand check" tests="{tests}" failures="{failures}" errors="{errors}""#);
        let mut xml =
            format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n<testsuite {counts}>\n");
        for result in &self.results {
            let (name, seconds) = (escape(&result.name), result.time.as_secs_f64());
            let entry = name.split(['.', '@']).next().unwrap_or_default();
            _ = write!(xml, r#"<testcase classname="tabhand check.{entry}" name="{name}" time="{seconds:.3}">"#);
            if matches!(result.verdict, Verdict::Changed | Verdict::NotRun) {
                let tag = if result.verdict == Verdict::Changed { "failure" } else { "error" };
                let findings = result.findings();
                let message = escape(findings.first().and_then(|first| first.lines().next()).unwrap_or_default());
                let lines =
                    findings.iter().cloned().chain([String::new()]).chain(result.diff_lines().map(|(_, line)| line));
                _ = write!(
                    xml,
                    r#"<{tag} message="{message}">{}</{tag}>"#,
                    escape(&lines.collect::<Vec<_>>().join("\n"))
                );
            }
            xml.push_str("</testcase>\n");
        }
        xml + "</testsuite>\n</testsuites>\n"
    }
}
