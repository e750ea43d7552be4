//! A fast estimate of `o200k_base` tokens, which a test holds against the real encoding.

/// Estimates the tokens of a text. The estimates of its lines add up to that of the whole.
pub fn estimate_tokens(text: &str) -> usize {
    text.split_inclusive('\n').map(|line| tenths(line).div_ceil(10)).sum()
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Latin,
    Digit,
    Space,
    Mark,
    /// Costs this many tenths of a token each.
    Other(usize),
}

fn class_of(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => Class::Latin,
        '0'..='9' => Class::Digit,
        ' ' => Class::Space,
        '\0'..='\x7f' => Class::Mark,
        '\u{370}'..='\u{6ff}' | '\u{900}'..='\u{e7f}' => Class::Other(5),
        '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => Class::Other(9),
        '\u{80}'..='\u{36f}' | '\u{2000}'..='\u{206f}' | '\u{3000}'..='\u{303f}' | '\u{ff00}'..='\u{ff5f}' => {
            Class::Other(10)
        }
        '\u{10000}'.. => Class::Other(30),
        _ => Class::Other(20),
    }
}

/// The encoding splits text into words, numbers and punctuation, and a single space joins what follows it.
fn tenths(line: &str) -> usize {
    let (mut total, mut run, mut last, mut was_lower) = (0, 0, Class::Other(0), false);
    for c in line.chars() {
        let class = class_of(c);
        let starts_word = class == Class::Latin && was_lower && c.is_ascii_uppercase();
        run = if class == last && !starts_word { run + 1 } else { 0 };
        total += match class {
            Class::Latin if run == 0 => 10,
            Class::Latin if !c.is_ascii() => 3,
            Class::Latin if run >= 12 => 5,
            Class::Latin if c.is_ascii_uppercase() => 3,
            Class::Latin => 2 * usize::from(run >= 6),
            Class::Digit if run == 0 && last == Class::Space => 20,
            Class::Digit => 10 * usize::from(run % 3 == 0),
            Class::Space => 10 * usize::from(run % 32 == 1),
            // Other marks often join the word after them.
            Class::Mark if run == 0 && (last == Class::Digit || matches!(c, '+' | '%')) => 10,
            Class::Mark if run == 0 => 8,
            Class::Mark => 1 + 5 * usize::from(run >= 2),
            Class::Other(cost) => cost,
        };
        (last, was_lower) = (class, c.is_ascii_lowercase());
    }
    total
}

/// The longest start of a text whose `cost` is at most `tokens`, ended at a space if one is near.
pub fn fitting_prefix(text: &str, tokens: usize, cost: impl Fn(&str) -> usize) -> &str {
    // No token is longer than this, so a huge text is never measured whole.
    let (mut fits, mut too_long) = (0, text.len().min(tokens.saturating_mul(32)) + 1);
    while too_long - fits > 1 {
        let middle = (fits + too_long) / 2;
        if cost(&text[..text.floor_char_boundary(middle)]) <= tokens {
            fits = middle;
        } else {
            too_long = middle;
        }
    }
    let prefix = &text[..text.floor_char_boundary(fits)];
    match prefix.rfind([' ', '\n']) {
        Some(space) if prefix.len() < text.len() && prefix.len() - space < 20 && cost(&prefix[..=space]) <= tokens => {
            &prefix[..=space]
        }
        _ => prefix,
    }
}
