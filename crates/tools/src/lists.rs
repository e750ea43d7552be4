//! Console messages and images as lines within the budget.

use serde_json::json;
use tabhand_core::{ConsoleEntry, Error, ErrorKind, Image, Result, quote};

use crate::Output;
use crate::text::{cut, fitting};
use crate::tool::Call;

/// Room for a stack trace's first frames or a signed URL, and for other lines beside it.
const MAX_LINE_CHARS: usize = 1000;

pub(crate) async fn console(call: Call<'_>) -> Result<Output> {
    let task = &mut *call.task;
    let output = if let Some(expression) = call.arguments.optional("expression") {
        let evaluated = task.evaluate(expression).await?;
        Output { data: Some(evaluated.value), ..evaluated.reply.into() }
    } else {
        tabhand_core::keeping::map_stacks(task).await;
        let entries = task.console();
        let data = entries.iter().map(|entry| json!(entry)).collect();
        Output { data: Some(data), ..Output::text(console_text(&entries, task.settings().budget)) }
    };
    if call.arguments.flag("clear") {
        task.clear_console(|_| true);
    }
    Ok(output)
}

pub(crate) async fn images(call: Call<'_>) -> Result<Output> {
    let images = call.task.images().await?;
    let start = match call.arguments.optional("cursor").map(|cursor| cursor.trim().parse()) {
        None => 0,
        Some(Ok(start)) if start <= images.len() => start,
        Some(_) => {
            return Err(Error::new(ErrorKind::Argument, "that cursor does not fit this page. Call again without it."));
        }
    };
    let text = images_text(&images, start, call.task.settings().budget);
    Ok(Output { data: Some(json!(images)), ..Output::text(text) })
}

/// Errors matter most, then what is recent. The chosen lines keep their order.
fn console_text(entries: &[ConsoleEntry], budget: usize) -> String {
    let runs: Vec<_> = entries.chunk_by(|a, b| a == b).collect();
    let line = |run: &[ConsoleEntry]| {
        let times = if run.len() > 1 { format!(" ({} times)", run.len()) } else { String::new() };
        let places: Vec<_> = run[0].stack.iter().map(|place| near_place(place, &run[0].url)).collect();
        let stack = if places.is_empty() {
            String::new()
        } else {
            format!(" at {}", quote(&cut(&places.join(" < "), line_chars(budget))))
        };
        format!("{} {}{stack}{times}", run[0].level, quote(&cut(&run[0].text, line_chars(budget))))
    };
    let mut order: Vec<usize> = (0..runs.len()).rev().collect();
    order.sort_by_key(|&index| !matches!(runs[index][0].level.as_str(), "error" | "exception"));
    let page = |index: usize| format!("on {}:\n", quote(&cut(&runs[index][0].url, 120)));
    // Each line is counted with its page's, in case its neighbours are from other pages.
    let is_one_page = entries.iter().all(|entry| entry.url == entries[0].url);
    let with_page = |(place, &index): (usize, &usize)| if is_one_page && place > 0 { String::new() } else { page(index) } + &line(runs[index]);
    let lines = fitting(order.iter().enumerate().map(with_page), budget);
    order.truncate(lines.len());
    order.sort_unstable();
    let left_out = entries.len() - order.iter().map(|&index| runs[index].len()).sum::<usize>();
    let mut lines = Vec::from_iter((left_out > 0).then(|| format!("{left_out} older or lesser messages are left out")));
    for from_one_page in order.chunk_by(|&one, &other| runs[one][0].url == runs[other][0].url) {
        lines.push(page(from_one_page[0]).trim_end().into());
        lines.extend(from_one_page.iter().map(|&index| line(runs[index])));
    }
    if lines.is_empty() { "no console messages".into() } else { lines.join("\n") }
}

/// Without the origin, where that is the page's own.
fn near_place<'a>(place: &'a str, page: &str) -> &'a str {
    let origin = url::Url::parse(page).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    place.strip_prefix(&origin).filter(|path| path.starts_with('/')).unwrap_or(place)
}

fn images_text(images: &[Image], start: usize, budget: usize) -> String {
    let line = |image: &Image| {
        let (alt, src) = (quote(&cut(&image.alt, 80)), quote(&cut(&image.src, line_chars(budget))));
        format!("image {alt} {}x{} {src}", image.width, image.height)
    };
    let mut lines = fitting(images[start..].iter().map(line), budget);
    let next = start + lines.len();
    if next < images.len() {
        lines.push(format!("{} more: call again with cursor \"{next}\"", images.len() - next));
    }
    if lines.is_empty() { "no images".into() } else { lines.join("\n") }
}

/// One character can cost three tokens, and one line must not take the whole budget.
fn line_chars(budget: usize) -> usize {
    if budget == 0 { usize::MAX } else { (budget / 4).clamp(40, MAX_LINE_CHARS) }
}
