//! The report as one HTML file, which runs no script and loads nothing.

use std::fmt::Write;

use base64::Engine;

use super::{Checked, Group, Mark, Picture, Report, Verdict, escape};
use crate::Severity;
use crate::finding::Finding;

const STYLE: &str = include_str!("report.css");
/// How much of the page shows above and below the marks, and at least in all, in pixels.
const MARGIN: f64 = 200.0;
const MIN_HEIGHT: f64 = 500.0;

impl Report {
    /// The grouped findings and an index, and then each result's diff beside a screenshot that marks its findings.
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
        index(&mut html, &changed, &unchanged);
        changed.iter().for_each(|result| section(&mut html, result));
        html + "</main>\n</html>\n"
    }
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

fn section(html: &mut String, result: &Checked) {
    let name = escape(&result.name);
    _ = writeln!(html, r#"<section id="page-{name}" aria-label="{name}"><h2>{} {name}</h2><ol>"#, badge(result));
    result.found.iter().for_each(|finding| item(html, finding));
    html.push_str("</ol>\n<div class=\"sides\">\n");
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
    result.picture.iter().for_each(|picture| figure(html, picture, &name));
    html.push_str("</div></section>\n");
}

/// The part of the screenshot that has marks. Lengths are shares of it, so that it can be drawn at any size.
fn figure(html: &mut String, picture: &Picture, name: &str) {
    let side = |at: usize| Some(f64::from(u32::from_be_bytes(picture.png.get(at..at + 4)?.try_into().ok()?)));
    let Some((width, full_height)) = side(16).zip(side(20)) else { return };
    let marks: Vec<&Mark> = picture.marks.iter().filter(|mark| mark.rect.y < full_height).collect();
    let top = marks.iter().map(|mark| mark.rect.y - MARGIN).reduce(f64::min).unwrap_or(0.0).max(0.0);
    let bottom = marks.iter().map(|mark| mark.rect.y + mark.rect.height + MARGIN).fold(top + MIN_HEIGHT, f64::max);
    let height = bottom.min(full_height) - top;
    _ = write!(
        html,
        r#"<figure><div class="shot" style="aspect-ratio:{width}/{height}"><img alt="Screenshot of {name}" style="margin-top:{:.3}%" src="data:image/png;base64,{}">"#,
        -100.0 * top / width,
        base64::engine::general_purpose::STANDARD.encode(&picture.png),
    );
    for (at, Mark { rect, is_gone, .. }) in marks.iter().enumerate() {
        let is_same = |other: &&&Mark| other.rect == *rect && other.is_gone == *is_gone;
        if marks[..at].iter().any(|other| is_same(&other)) {
            continue;
        }
        let numbers: Vec<_> = marks.iter().filter(is_same).map(|mark| mark.number.to_string()).collect();
        let [x, y, across, down] = [rect.x / width, (rect.y - top) / height, rect.width / width, rect.height / height]
            .map(|share| 100.0 * share);
        _ = write!(
            html,
            r#"<div class="mark{}" style="left:{x:.3}%;top:{y:.3}%;width:{across:.3}%;height:{down:.3}%"><b>{}</b></div>"#,
            if *is_gone { " gone" } else { "" },
            numbers.join(", "),
        );
    }
    let legend = if marks.iter().any(|mark| mark.is_gone) {
        " A dashed box is what came just before something that is gone."
    } else {
        ""
    };
    _ = writeln!(html, "</div><figcaption>The page now.{legend}</figcaption></figure>");
}
