//! Quoting, cutting and comparing page text.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

/// A longer name is cut.
pub const MAX_NAME_CHARS: usize = 80;

/// Quotes page text as a JSON string that stays on one line and cannot be taken for a ref.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    push_quoted(&mut quoted, text);
    quoted
}

pub(crate) fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    // 0xc2 and 0xe2 begin the line separators and direction overrides beyond ASCII.
    if text.bytes().any(|byte| matches!(byte, ..0x20 | b'"' | b'\\' | b'=' | 0x7f | 0xc2 | 0xe2)) {
        for (at, c) in text.char_indices() {
            match c {
                '"' => out.push_str("\\\""),
                '\\' => out.push_str("\\\\"),
                '\n' => out.push_str("\\n"),
                '\t' => out.push_str("\\t"),
                '=' if text[..at].ends_with("[ref") => out.push_str("\\u003d"),
                '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => _ = write!(out, "\\u{:04x}", c as u32),
                _ if c.is_control() => _ = write!(out, "\\u{:04x}", c as u32),
                _ => out.push(c),
            }
        }
    } else {
        out.push_str(text);
    }
    out.push('"');
}

/// A URL to print without quotes. Only a `data:` URL can hold spaces and brackets, which are escaped as in any other.
pub fn plain_url(url: &str) -> String {
    let mut plain = String::with_capacity(url.len());
    for byte in url.bytes() {
        match byte {
            b'!'..=b'~' => plain.push(byte.into()),
            _ => _ = write!(plain, "%{byte:02X}"),
        }
    }
    plain.replace("[ref=", "%5Bref=")
}

/// Where to cut so that the start and an ellipsis are at most `chars` characters: at a space if one is near.
pub(crate) fn cut_point(text: &str, chars: usize) -> Option<usize> {
    if text.len() <= chars || text.chars().nth(chars).is_none() {
        return None;
    }
    let mut end = text.char_indices().nth(chars.saturating_sub(1)).map_or(0, |(at, _)| at);
    // An accent must stay with its letter.
    while let Some(before) = text[..end].chars().next_back()
        && text[end..].starts_with(unicode_normalization::char::is_combining_mark)
    {
        end -= before.len_utf8();
    }
    let space = text[..end].rfind(' ').filter(|space| end - space < 16 && *space > 0 && !text[end..].starts_with(' '));
    Some(space.unwrap_or(end))
}

/// The text in at most `chars` characters, ending in an ellipsis if it was cut.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    cut_point(text, chars).map_or(Cow::Borrowed(text), |end| Cow::Owned(format!("{}…", &text[..end])))
}

/// Whether it only tells where a line may break, or which way the text runs.
pub(crate) fn is_unseen(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The known word that a mistyped one most likely means: one that two slips would give, or else one that starts alike.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(MAX_NAME_CHARS).collect();
    let likeness = |known: &str| {
        let known = known.to_lowercase();
        (strsim::osa_distance(&word, &known) <= 2, strsim::jaro_winkler(&word, &known))
    };
    let close = known
        .into_iter()
        .map(|known| (likeness(known), known))
        .filter(|((is_slip, score), _)| *is_slip || *score > 0.8);
    close.reduce(|best, other| if other.0 > best.0 { other } else { best }).map(|(_, known)| known)
}

/// Lower case, without accents or the marks around struck-out text, with single spaces.
pub fn fold_case(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        let plain = text.nfkd().filter(|c| !matches!(c, '\u{300}'..='\u{36f}') && !is_unseen(*c));
        // Vietnamese đ is a letter of its own in Unicode, and a d to someone without that key.
        plain.flat_map(char::to_lowercase).map(|c| if c == 'đ' { 'd' } else { c }).collect()
    };
    let lower = if lower.contains("~~") { lower.replace("~~", "") } else { lower };
    lower.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
