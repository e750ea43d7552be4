//! The report as one HTML file, which runs no script and loads nothing.

use std::fmt::Write;

use base64::Engine;

use super::{Checked, Mark, Picture, Report, Verdict, escape};

const STYLE: &str = include_str!("report.css");
/// How much of the page shows above and below the marks, and at least in all, in pixels.
const MARGIN: f64 = 200.0;
const MIN_HEIGHT: f64 = 500.0;

impl Report {
    /// The findings and the diff of each result, beside a screenshot on which they are marked.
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
        for verdict in Verdict::ALL {
            self.results
                .iter()
                .filter(|result| result.verdict == verdict)
                .for_each(|result| section(&mut html, result));
        }
        html + "</main>\n</html>\n"
    }
}

fn section(html: &mut String, result: &Checked) {
    let (name, word) = (escape(&result.name), result.verdict.word());
    let class = word.replace(' ', "-");
    _ = writeln!(html, r#"<section aria-label="{name}"><h2><span class="verdict {class}">{word}</span> {name}</h2>"#);
    if !result.found.is_empty() {
        html.push_str("<ol>\n");
        for finding in &result.found {
            _ = writeln!(html, "<li><b>{}</b> <code>{}</code></li>", escape(finding.kind), escape(&finding.detail));
        }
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
        html.push_str("</div>\n");
    }
    html.push_str("</section>\n");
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
