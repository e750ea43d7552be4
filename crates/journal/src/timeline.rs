//! A run as one HTML file, which runs no script and loads nothing.

use std::fmt::Write;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_text as escape;

use crate::{Entry, Run};

const STYLE: &str = include_str!("timeline.css");
const LEGEND: &str = r#"<p class="legend"><span class="failed">The call failed</span> <span class="faulty">A request or a script of the page failed</span></p>
"#;
/// A longer reply is folded after this many lines.
const SHOWN_LINES: usize = 16;

impl Run {
    /// Each call with its picture, its reply, its requests and the page's errors.
    pub fn timeline(&self) -> String {
        let (name, summary) = (self.name(), self.summary());
        let (name, summary) = (escape(&name), escape(&summary));
        let began = self.entries.first().map_or("", |entry| &entry.time);
        let mut html = format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tabhand journal: {name}</title>
<style>{STYLE}</style>
<main>
<h1>{name}</h1>
<p>{summary}. Began at {}.</p>
<nav aria-label="Calls">
"#,
            escape(began)
        );
        for (number, entry) in (1..).zip(&self.entries) {
            _ = writeln!(html, r##"<a class="{}" href="#call-{number}">{number}</a>"##, class(entry));
        }
        html.push_str("</nav>\n");
        html.push_str(LEGEND);
        for (number, entry) in (1..).zip(&self.entries) {
            self.write_call(&mut html, number, entry, since(began, &entry.time).unwrap_or_default());
        }
        html + "</main>\n</html>\n"
    }

    fn write_call(&self, html: &mut String, number: usize, entry: &Entry, after: Duration) {
        let tool = escape(entry.tool.trim_start_matches("browser_"));
        let error = entry.error.as_ref().map(|kind| format!("<b>failed: {}</b>", escape(&kind.replace('_', " "))));
        let heard_in = self.heard_in.get(&(number - 1)).copied();
        let error = error.or(heard_in.map(|_| "<b>its request failed later</b>".into()));
        _ = writeln!(
            html,
            r#"<section id="call-{number}" class="{}"><div><h2>{number}. {tool} {} <small>at {:.1} s, took {} ms</small></h2>"#,
            class(entry),
            error.unwrap_or_default(),
            after.as_secs_f64(),
            entry.millis
        );
        for (name, value) in entry.arguments.as_object().into_iter().flatten() {
            let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
            _ = writeln!(html, r#"<p class="argument"><i>{}</i> {}</p>"#, escape(name), escape(&value));
        }
        let lines: Vec<_> = entry.reply.lines().collect();
        let (shown, folded) = lines.split_at(lines.len().min(SHOWN_LINES));
        write_lines(html, shown.iter().map(|line| (change(line), *line)));
        if !folded.is_empty() {
            _ = write!(html, "<details><summary>{} more lines</summary>", folded.len());
            write_lines(html, folded.iter().map(|line| (change(line), *line)));
            html.push_str("</details>");
        }
        if !entry.console.is_empty() {
            html.push_str("<details open><summary>Errors of the page</summary>");
            write_lines(html, entry.console.iter().map(|line| ("bad", line.as_str())));
            html.push_str("</details>");
        }
        if !entry.questions.is_empty() {
            html.push_str("<details open><summary>What a person was asked</summary>");
            write_lines(html, entry.questions.iter().flat_map(|text| text.lines()).map(|line| ("", line)));
            html.push_str("</details>");
        }
        if !entry.trace.is_empty() {
            html.push_str("<details><summary>What the action decided</summary>");
            write_lines(html, entry.trace.iter().map(|line| ("", line.as_str())));
            html.push_str("</details>");
        }
        if !entry.requests.is_empty() {
            let open = if entry.requests.iter().any(|request| request.failed) { " open" } else { "" };
            _ = write!(html, "<details{open}><summary>Requests: {}</summary>", entry.requests.len());
            write_lines(html, entry.requests.iter().map(|it| (if it.failed { "bad" } else { "" }, it.line.as_str())));
            html.push_str("</details>");
        }
        html.push_str("</div>");
        let later = heard_in.and_then(|call| Some((call + 1, self.picture(&self.entries[call])?)));
        if let Some((after, png)) = self.picture(entry).map(|png| (number, png)).or(later) {
            _ = write!(
                html,
                r#"<label><small>The screen after call {after}</small> <input type="checkbox"> <small>large</small><img alt="The screen after call {after}" src="data:image/png;base64,{}"></label>"#,
                BASE64_STANDARD.encode(png)
            );
        }
        html.push_str("</section>\n");
    }
}

fn since(began: &str, time: &str) -> Option<Duration> {
    humantime::parse_rfc3339(time).ok()?.duration_since(humantime::parse_rfc3339(began).ok()?).ok()
}

fn class(entry: &Entry) -> &'static str {
    match entry.error {
        Some(_) => "failed",
        None if entry.has_fault() => "faulty",
        None => "",
    }
}

fn change(line: &str) -> &'static str {
    [("+ ", "new"), ("- ", "bad"), ("~ ", "changed")]
        .iter()
        .find(|(mark, _)| line.starts_with(mark))
        .map_or("", |it| it.1)
}

fn write_lines<'a>(html: &mut String, lines: impl Iterator<Item = (&'static str, &'a str)>) {
    html.push_str("<pre>");
    lines.for_each(|(class, line)| _ = writeln!(html, r#"<span class="{class}">{}</span>"#, escape(line)));
    html.push_str("</pre>");
}
