//! Names and times as people and models write them, and texts within a limit.

use std::time::Duration;

use tabhand_core::estimate_tokens;
pub use tabhand_snapshot::nearest;

/// Kept free for the line that says what was left out.
const NOTE_TOKENS: usize = 30;
/// Longer than anyone waits, and far from overflowing a clock.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

/// A name without its case and its marks between words, which models vary.
pub(crate) fn normalized(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

pub(crate) fn without_prefix(name: &str) -> &str {
    name.trim().trim_start_matches("browser_")
}

/// Whether two names mean one tool.
pub fn same_name(one: &str, other: &str) -> bool {
    let plain = |name: &str| without_prefix(&name.to_lowercase().replace('-', "_")).to_owned();
    plain(one) == plain(other)
}

/// Reads a time such as `20s`. A bare number is refused: some tools count seconds and others milliseconds.
pub fn parse_span(text: &str) -> Option<Duration> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number: f64 = number.trim().parse().ok()?;
    let seconds = match unit.to_lowercase().as_str() {
        "" if number == 0.0 => 0.0,
        "ms" | "millisecond" | "milliseconds" => 0.001,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(number * seconds).ok().filter(|span| *span <= LONGEST)
}

/// The first lines that fit, and one at least.
pub(crate) fn fitting(lines: impl Iterator<Item = String>, budget: usize) -> Vec<String> {
    let mut spent = NOTE_TOKENS;
    let fits = |(index, line): &(usize, String)| {
        spent += estimate_tokens(line) + 1;
        budget == 0 || *index == 0 || spent <= budget
    };
    lines.enumerate().take_while(fits).map(|(_, line)| line).collect()
}

pub(crate) fn cut(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
