//! Masks: texts such as `Updated {date}`, which stand in a baseline for whatever fits them.

use regex::{NoExpand, Regex};

use crate::source::suggestion;

const MONTH: &str = r"(?i-u:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?";
const PLACEHOLDERS: [(&str, &str); 6] = [
    (
        "date",
        r"#{4}[-/.]##?[-/.]##?|##?[-/.]##?[-/.]#{2,4}|MONTH ##?(?:st|nd|rd|th)?,? #{4}|##?(?:st|nd|rd|th|\.)? MONTH,? #{4}",
    ),
    ("time", r"##?:##(?::##(?:\.#+)?)?(?: ?(?i-u:[ap]m|[ap]\.m\.))?|##? [ap]\.m\.|(?-u:\b)(?:noon|midnight)(?-u:\b)"),
    ("number", r"#+(?:[.,]#+)*"),
    ("uuid", r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"),
    ("word", r"[^ ]+"),
    ("any", r"(?s:.+)"),
];

#[derive(Debug, Clone)]
pub(crate) struct Mask {
    pub written: String,
    pattern: Regex,
}

impl Mask {
    pub fn parse(written: &str) -> Result<Self, String> {
        let names = PLACEHOLDERS.map(|(name, _)| name);
        let (mut pattern, mut rest) = (String::new(), written);
        while let Some((before, (name, after))) =
            rest.split_once('{').and_then(|(before, from)| Some((before, from.split_once('}')?)))
        {
            let known = PLACEHOLDERS.iter().find(|(known, _)| name.trim().eq_ignore_ascii_case(known));
            let (_, fits) =
                known.ok_or_else(|| format!("a mask has no placeholder {name:?}. {}", suggestion(name, &names)))?;
            pattern.push_str(&format!(
                "{}(?:{})",
                regex::escape(before),
                fits.replace("MONTH", MONTH).replace('#', "[0-9]")
            ));
            rest = after;
        }
        if pattern.is_empty() {
            return Err(format!("the mask {written:?} has no placeholder. Write one like \"Updated {{date}}\""));
        }
        let pattern = Regex::new(&(pattern + &regex::escape(rest))).map_err(|_| "the mask is too long".to_owned())?;
        Ok(Self { written: written.into(), pattern })
    }

    /// Returns whether anything fitted.
    pub fn apply(&self, text: &mut String) -> bool {
        let std::borrow::Cow::Owned(masked) = self.pattern.replace_all(text, NoExpand(&self.written)) else {
            return false;
        };
        *text = masked;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_fits_is_masked() {
        for (mask, text, masked) in [
            (
                "{date}",
                "2026-03-01, 1/3/26, Sept. 4, 2026, 4th March 2026, 12.50",
                "{date}, {date}, {date}, {date}, 12.50",
            ),
            ("{time}", "9:05, 21:05:33.120, 9:05 PM, 4 p.m., afternoon", "{time}, {time}, {time}, {time}, afternoon"),
            ("({number} new)", "Inbox (1,204 new) of 7", "Inbox ({number} new) of 7"),
            ("Hello {word} $1", "Hello Åsa $1!", "Hello {word} $1!"),
            ("Tip: {any}", "Tip: drink water", "Tip: {any}"),
        ] {
            let mut text = text.to_owned();
            Mask::parse(mask).unwrap().apply(&mut text);
            assert_eq!(text, masked);
        }
        assert!(Mask::parse("{dat}").unwrap_err().contains("Did you mean date?"));
        assert!(Mask::parse(r"\d+").unwrap_err().contains("no placeholder"));
    }
}
