//! Puts a job's inputs where their values stood, in texts and in addresses.

use percent_encoding::percent_decode_str;
use tabhand_flow::template::{self, Token};

use crate::Inputs;

/// A shorter value is an input only where it is the whole text.
const MIN_PART_CHARS: usize = 3;

/// Each input's name, and its value as a template writes it.
pub(crate) struct Values(Vec<(String, String)>);

impl Values {
    pub fn new(inputs: &Inputs) -> Self {
        Self(inputs.iter().map(|(name, value)| (name.clone(), template::literal(value, &[]))).collect())
    }

    /// The input whose whole value this template is.
    pub fn named_by(&self, text: &str) -> Option<&str> {
        let found =
            self.0.iter().find(|(_, value)| !value.is_empty() && value.split_whitespace().eq(text.split_whitespace()));
        found.map(|(name, _)| name.as_str())
    }

    /// `Ada` is not found in `Adam`. Scripts that have no capitals have no spaces between words either.
    pub fn in_text(&self, text: &str) -> String {
        if let Some(name) = self.named_by(text) {
            return template::variable(name);
        }
        let is_in_word = |c: char| c.is_numeric() || c.is_lowercase() || c.is_uppercase();
        template::extract_where(text, &self.0, |before, value, after| {
            value.chars().count() >= MIN_PART_CHARS
                && !(before.ends_with(is_in_word) && value.starts_with(is_in_word))
                && !(after.starts_with(is_in_word) && value.ends_with(is_in_word))
        })
    }

    /// An input is a whole segment of a path, or a whole value of a query, or the whole address.
    pub fn in_address(&self, address: &str, base: &str) -> String {
        if let Some(name) = self.named_by(&address.replacen(&template::variable("base"), base, 1)) {
            return template::variable(name);
        }
        let (mut written, mut is_in_query) = (String::new(), false);
        for piece in address.split_inclusive(['/', '?', '&', '=', '#']) {
            let part = piece.trim_end_matches(['/', '?', '&', '=', '#']);
            let spaced = if is_in_query { part.replace('+', " ") } else { part.into() };
            let value = template::literal(&percent_decode_str(&spaced.replace("$$", "$")).decode_utf8_lossy(), &[]);
            match self.named_by(&value).filter(|_| !piece.ends_with('=') && !written.ends_with("//")) {
                Some(name) => written.extend([&template::variable(name), &piece[part.len()..]]),
                None => written.push_str(piece),
            }
            is_in_query |= piece.ends_with('?');
        }
        written
    }

    /// Whether a segment of a request's path may differ from run to run: it is an id, or is made from an input.
    pub fn may_vary(&self, segment: &str) -> bool {
        let letters =
            |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
        let own = letters(&percent_decode_str(segment).decode_utf8_lossy());
        let is_version = segment.strip_prefix('v').is_some_and(|rest| rest.parse::<u8>().is_ok());
        (own.contains(char::is_numeric) && !is_version)
            || segment.contains('*')
            || self.0.iter().map(|(_, value)| letters(value)).any(|value| !value.is_empty() && own.contains(&value))
    }
}

/// The variables that a template uses.
pub(crate) fn variables_in(text: &str) -> Vec<String> {
    let tokens = template::tokens(text).unwrap_or_default().into_iter();
    tokens.filter_map(|token| if let Token::Variable(name) = token { Some(name.into()) } else { None }).collect()
}

#[test]
fn an_input_stands_only_where_its_whole_value_did() {
    let inputs = [("who", "Ada"), ("n", "7"), ("q", "a&b $c")].map(|(name, value)| (name.into(), value.into()));
    let values = Values::new(&inputs.into());
    for (text, made) in
        [("Hi Ada, Adam", "Hi ${who}, Adam"), ("7", "${n}"), ("7 days", "7 days"), ("{{Ada}}", "{{Ada}}")]
    {
        assert_eq!(values.in_text(text), made);
    }
    let address = values.in_address("${base}/v7/7/Ada?Ada=a%26b+%24c&x=Adam#/7", "http://a.test");
    assert_eq!(address, "${base}/v7/${n}/${who}?Ada=${q}&x=Adam#/${n}");
}
