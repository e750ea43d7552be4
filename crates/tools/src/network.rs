//! `browser_network`: a task's requests as lines within the budget, or one with its headers and bodies.

use serde_json::json;
use tabhand_core::{Error, ErrorKind, NetworkEntry, Result, estimate_tokens, fitting_prefix, quote};

use crate::Output;
use crate::text::{cut, fitting};
use crate::tool::Call;

const MAX_URL_CHARS: usize = 160;
const MAX_HEADER_CHARS: usize = 200;
/// Kept free for the line that says how to go on.
const NOTE_TOKENS: usize = 40;

pub(crate) async fn run(call: Call<'_>) -> Result<Output> {
    let (task, given) = (&mut *call.task, call.arguments);
    let cursor = given.optional("cursor").map(|cursor| cursor.trim().parse::<usize>());
    let cursor = cursor.transpose().map_err(|_| Error::new(ErrorKind::Argument, "that is no cursor. Leave it out."))?;
    let (budget, filter) = (task.settings().budget, given.text("filter").trim());
    let is_id = filter.strip_prefix('r').is_some_and(|number| number.parse::<u64>().is_ok());
    if let Some(id) = given.optional("id").or(is_id.then_some(filter)) {
        let entry = task.request(id).await?;
        return Ok(Output { data: Some(json!(entry)), ..Output::text(details(&entry, cursor, budget)) });
    }
    let all = task.requests()?;
    let (chosen, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|entry| is_wanted(entry, filter));
    let dropped = dropped(task.requests_dropped());
    let budget =
        if budget == 0 { 0 } else { budget.saturating_sub(dropped.as_deref().map_or(0, estimate_tokens)).max(1) };
    let lines: Vec<String> = dropped.into_iter().chain([list(&chosen, others.len(), cursor, budget)]).collect();
    Ok(Output { data: Some(json!(chosen)), ..Output::text(lines.join("\n")) })
}

pub(crate) fn dropped(count: u64) -> Option<String> {
    (count > 0).then(|| format!("the log has dropped its oldest requests, up to r{count}"))
}

/// Says that no server got a request.
pub(crate) fn mark(entry: &NetworkEntry) -> Option<&'static str> {
    entry.is_fixed.then_some("fixed response").or(entry.was_offline.then_some("offline"))
}

/// Every word must fit. With none, what only dresses a page is left out unless it failed.
fn is_wanted(entry: &NetworkEntry, filter: &str) -> bool {
    if filter.is_empty() {
        return entry.has_failed || matches!(entry.kind.as_str(), "document" | "fetch" | "socket" | "stream");
    }
    let status = entry.status.map(|status| status.to_string()).unwrap_or_default();
    filter.to_lowercase().split_whitespace().all(|word| match word {
        "all" => true,
        "failed" | "error" | "errors" => entry.has_failed,
        "pending" => entry.millis.is_none(),
        "fixed" => entry.is_fixed,
        "socket" | "stream" if word == entry.kind => true,
        "xhr" => entry.kind == "fetch",
        _ if word.len() == 3 && word.ends_with("xx") => status.starts_with(word.trim_end_matches('x')),
        "get" | "head" | "post" | "put" | "patch" | "delete" | "options" => entry.method.eq_ignore_ascii_case(word),
        "document" | "fetch" | "script" | "style" | "image" | "font" | "other" => word == entry.kind,
        _ if word == status => true,
        // A status must not be found in a port or an id.
        _ if word.parse().is_ok_and(|status: u16| (100..600).contains(&status)) => false,
        _ => entry.url.to_lowercase().contains(word),
    })
}

/// Such as `r12 POST 422 "http://shop.test/save" fetch, 31 ms`.
pub(crate) fn line(entry: &NetworkEntry) -> String {
    let NetworkEntry { id, method, kind, .. } = entry;
    let outcome = match (entry.status, &entry.error) {
        (Some(status), _) if status >= 400 || !entry.has_failed => status.to_string(),
        (_, Some(error)) => format!("{} ({error})", if entry.has_failed { "failed" } else { "stopped" }),
        _ => "no answer".into(),
    };
    let time = entry.millis.map(|millis| format!(", {millis} ms")).unwrap_or_default();
    let mark = mark(entry).map(|mark| format!(", {mark}")).unwrap_or_default();
    format!("{id} {} {outcome} {} {kind}{time}{mark}", cut(method, 12), quote(&cut(&entry.url, MAX_URL_CHARS)))
}

fn number(entry: &NetworkEntry) -> usize {
    entry.id[1..].parse().unwrap_or_default()
}

/// The newest that fit. `before` is the number at which the page before began.
fn list(entries: &[NetworkEntry], others: usize, before: Option<usize>, budget: usize) -> String {
    let entries = &entries[..entries.partition_point(|entry| before.is_none_or(|before| number(entry) < before))];
    let room = if budget == 0 { 0 } else { budget.saturating_sub(NOTE_TOKENS).max(1) };
    let mut lines = fitting(entries.iter().rev().map(line), room);
    let older = entries.len() - lines.len();
    lines.extend((older > 0).then(|| format!("{older} older: call again with cursor \"{}\"", number(&entries[older]))));
    lines.reverse();
    lines.extend(entries.is_empty().then(|| if others == 0 { "no requests" } else { "no request matches" }.into()));
    lines.extend((others > 0).then(|| format!("{others} other requests are left out; filter \"all\" shows them")));
    lines.join("\n")
}

/// What tells most comes first. `from` is a place in the whole text, in bytes.
fn details(entry: &NetworkEntry, from: Option<usize>, budget: usize) -> String {
    let mut lines = vec![line(entry)];
    lines.extend((entry.url.chars().count() > MAX_URL_CHARS).then(|| format!("url: {}", quote(&entry.url))));
    lines.extend(entry.request_body.as_ref().map(|body| format!("request body: {}", quote(body))));
    lines.push(match &entry.response_body {
        Some(body) => format!("response body: {}", quote(body)),
        None if entry.status.is_none() => "no response".into(),
        None => "the response body is not text, is over 1 MB, has not all come, or went with its page".into(),
    });
    for (title, headers) in [("request", &entry.request_headers), ("response", &entry.response_headers)] {
        lines.extend((!headers.is_empty()).then(|| format!("{title} headers:")));
        let header =
            |(name, value): &(String, String)| format!("  {}: {}", cut(name, 60), quote(&cut(value, MAX_HEADER_CHARS)));
        lines.extend(headers.iter().map(header));
    }
    let whole = lines.join("\n");
    let start = whole.floor_char_boundary(from.unwrap_or(0));
    let room = if budget == 0 { usize::MAX } else { budget.saturating_sub(NOTE_TOKENS).max(NOTE_TOKENS) };
    let page = fitting_prefix(&whole[start..], room, estimate_tokens);
    let page = page
        .rfind('\n')
        .filter(|end| start + page.len() < whole.len() && *end > page.len() / 2)
        .map_or(page, |end| &page[..=end]);
    // A page that begins inside a quoted text must not read as our own words.
    let is_inside = start > 0 && !whole[..start].ends_with('\n');
    let (end, opening) = (start + page.len(), if is_inside { "continued: \"…" } else { "" });
    let rest = whole.len() - end;
    let note =
        if rest > 0 { format!("…\n{rest} more bytes: call again with cursor \"{end}\"") } else { String::new() };
    format!("{opening}{page}{note}")
}
