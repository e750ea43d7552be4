//! The report as one HTML file, which runs no script and loads nothing.

use std::fmt::Write;

use super::figure::figure;
use super::{Checked, Group, Report, Verdict, escape};
use crate::Severity;
use crate::finding::{Finding, Spot};

const STYLE: &str = include_str!("report.css");

impl Report {
    /// The grouped findings and an index, and then each result's diff beside its changed places, before and now.
    pub fn html(&self) -> String {
        let summary = self.summary();
        let mut html = format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tabhand check: {summary}</title>
<style>{STYLE}</style>
<main>
<h1>What an agent sees: {summary}</h1>
"#
        );
        self.notes.iter().for_each(|note| _ = writeln!(html, r#"<p class="note">{}</p>"#, escape(note)));
        let mut results: Vec<_> = self.results.iter().collect();
        results.sort_by_key(|result| Verdict::ALL.iter().position(|verdict| *verdict == result.verdict));
        let (changed, unchanged): (Vec<_>, Vec<_>) = results.into_iter().partition(|result| !result.found.is_empty());
        self.groups().chunk_by(|one, other| one.severity() == other.severity()).for_each(|it| summarise(&mut html, it));
        accept(&mut html, "If all these changes are meant", self.accepting_all().filter(|_| changed.len() > 1));
        index(&mut html, &changed, &unchanged);
        changed.iter().for_each(|result| section(&mut html, result, self.accepting(&[result])));
        html + "</main>\n</html>\n"
    }
}

fn accept(html: &mut String, condition: &str, command: Option<String>) {
    command
        .iter()
        .for_each(|it| _ = writeln!(html, r#"<p class="accept">{condition}: <code>{}</code></p>"#, escape(it)));
}

fn link(name: &str) -> String {
    format!(r##"<a href="#page-{0}">{0}</a>"##, escape(name))
}

fn badge(result: &Checked) -> String {
    let word = result.verdict.word();
    format!(r#"<span class="badge {}">{word}</span>"#, word.replace(' ', "-"))
}

/// The findings of one severity. Notices start folded.
fn summarise(html: &mut String, groups: &[Group]) {
    let (severity, count) = (groups[0].severity(), groups.len());
    let (open, plural) = (if severity == Severity::Notice { "" } else { " open" }, if count == 1 { "" } else { "s" });
    _ = writeln!(
        html,
        r#"<details class="group"{open}><summary><span class="badge {severity}">{count} {severity}{plural}</span></summary><table>"#
    );
    for group in groups {
        let links = group.pages.iter().map(|name| link(name)).collect::<Vec<_>>().join(", ");
        let pages = match group.pages.len() {
            ..=3 => links,
            _ => format!("<details><summary>{}</summary>{links}</details>", group.place()),
        };
        let (kind, detail) = (escape(group.finding.kind().name), escape(&group.detail()));
        _ = writeln!(html, "<tr><th>{kind}<td><code>{detail}</code><td>{pages}");
    }
    html.push_str("</table></details>\n");
}

fn index(html: &mut String, changed: &[&Checked], unchanged: &[&Checked]) {
    html.push_str("<nav aria-label=\"Pages\"><h2>Pages</h2><ul>\n");
    for result in changed {
        _ = writeln!(html, "<li>{} {} ({})", badge(result), link(&result.name), result.found.len());
    }
    html.push_str("</ul>\n");
    if !unchanged.is_empty() {
        _ = writeln!(html, "<details><summary>{} with no finding</summary><ul>", unchanged.len());
        unchanged.iter().for_each(|result| _ = writeln!(html, "<li>{} {}", badge(result), escape(&result.name)));
        html.push_str("</ul></details>\n");
    }
    html.push_str("</nav>\n");
}

fn item(html: &mut String, finding: &Finding) {
    let (kind, detail) = (finding.kind(), escape(&finding.detail()));
    _ = write!(html, r#"<li><b class="is-{}">{}</b> "#, kind.severity, escape(kind.name));
    if let [_, repeats @ ..] = finding.changes()
        && !repeats.is_empty()
    {
        let repeats = repeats.iter().map(|change| escape(&change.detail())).collect::<Vec<_>>().join("\n");
        _ = writeln!(html, "<details><summary><code>{detail}</code></summary><code>{repeats}</code></details></li>");
    } else {
        _ = writeln!(html, "<code>{detail}</code></li>");
    }
}

fn section(html: &mut String, result: &Checked, command: Option<String>) {
    let name = escape(&result.name);
    _ = writeln!(html, r#"<section id="page-{name}" aria-label="{name}"><h2>{} {name}</h2>"#, badge(result));
    result.address.iter().for_each(|it| _ = writeln!(html, r#"<p class="address"><code>{}</code></p>"#, escape(it)));
    html.push_str("<ol>\n");
    result.found.iter().for_each(|finding| item(html, finding));
    html.push_str("</ol>\n");
    accept(html, "If this is meant", command);
    html.push_str("<div class=\"sides\">\n");
    if !result.diff.is_empty() {
        html.push_str("<div class=\"diff\">");
        for (mark, line) in result.diff_lines() {
            let tag = match mark {
                '-' => "del",
                '+' => "ins",
                _ => "span",
            };
            _ = write!(html, "<{tag}>{}</{tag}>", escape(&line));
        }
        html.push_str("</div>\n");
    }
    html.push_str("<div>\n");
    places(html, result, &name);
    html.push_str("</div></div></section>\n");
}

fn places(html: &mut String, result: &Checked, name: &str) {
    let mut lacks_before = false;
    for place in &result.places {
        let before = place.before.as_ref().and_then(|it| figure(it, "<b>Before</b>", &format!("{name} before")));
        lacks_before |= before.is_none();
        let is_beside = place.now.marks.iter().any(|mark| mark.is_gone);
        let caption = if is_beside { "<b>Now.</b> A dashed box stands beside what is gone." } else { "<b>Now</b>" };
        let now = figure(&place.now, caption, &format!("Screenshot of {name}"));
        _ = writeln!(html, r#"<div class="place">{}{}</div>"#, before.unwrap_or_default(), now.unwrap_or_default());
    }
    let is_marked = |number: usize| result.places.iter().flat_map(|it| &it.now.marks).any(|it| it.number == number);
    let unmarked =
        (1..).zip(&result.found).filter(|(number, it)| it.first().spot != Spot::Nowhere && !is_marked(*number));
    let unmarked: Vec<_> = unmarked.map(|(number, _)| number.to_string()).collect();
    if !result.places.is_empty() && !unmarked.is_empty() {
        _ = writeln!(html, r#"<p class="note">Findings with no mark in a picture: {}.</p>"#, unmarked.join(", "));
    }
    if lacks_before && !result.diff.is_empty() {
        html.push_str("<p class=\"note\">Where there is no picture of before, none was kept with the baseline, or it does not show that place.</p>\n");
    }
}
