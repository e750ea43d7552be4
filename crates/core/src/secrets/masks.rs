//! A set of values, each with the text that stands in its place.

use std::ops::Range;

use super::MIN_CHARS;
use super::spelling::{ESCAPES, Leniency, Pattern};

/// Past this many values that turned up during a task, the oldest go.
const MAX_LEARNT: usize = 256;
const MAX_LEARNT_CHARS: usize = 1000;

struct Mask {
    value: String,
    pattern: Pattern,
    text: String,
    /// `None` for a value that is kept for good.
    turn: Option<usize>,
}

/// Longest first, so that a value that contains another is masked whole.
#[derive(Default)]
pub(crate) struct Masks {
    all: Vec<Mask>,
    /// The bytes that a match can begin with.
    starts: Vec<u8>,
    turns: usize,
}

impl Masks {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn insert(&mut self, mask: Mask) {
        if self.all.iter().all(|known| known.value != mask.value) {
            self.all.insert(self.all.partition_point(|known| known.value.len() >= mask.value.len()), mask);
            self.starts = self.all.iter().filter_map(|it| it.value.bytes().next()).chain(ESCAPES.to_vec()).collect();
            self.starts.sort_unstable();
            self.starts.dedup();
        }
    }

    pub(super) fn keep(&mut self, value: &str, text: &str) {
        self.insert(Mask {
            value: value.into(),
            pattern: Pattern::in_any_groups(value),
            text: text.into(),
            turn: None,
        });
    }

    /// Masks a value that turned up during the task, such as a one-time code.
    pub fn learn(&mut self, value: &str, text: &str) {
        let value = value.trim();
        if !(MIN_CHARS..=MAX_LEARNT_CHARS).contains(&value.chars().count()) || self.masked(value) == text {
            return;
        }
        self.turns += 1;
        let turn = self.turns;
        self.all.retain(|it| it.turn.is_none_or(|old| old + MAX_LEARNT > turn));
        let pattern = Pattern::in_any_groups(value);
        self.insert(Mask { value: value.into(), pattern, text: text.into(), turn: Some(turn) });
    }

    /// Each value that turned up during the task, with its mask.
    pub(super) fn learnt(&self) -> Vec<(String, String)> {
        self.all.iter().filter(|it| it.turn.is_some()).map(|it| (it.value.clone(), it.text.clone())).collect()
    }

    /// Where the values stand in a text, with their masks. One that lies within a `spared` text does not count.
    pub(super) fn find<'a>(
        &'a self,
        text: &str,
        leniency: Leniency,
        spared: &[Pattern],
    ) -> Vec<(Range<usize>, &'a str)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(next) = text[at..].chars().next().filter(|_| !self.is_empty()) {
            let rest = &text[at..];
            let may_start = leniency == Leniency::FileName || self.starts.contains(&rest.as_bytes()[0]);
            let hit = |mask: &'a Mask| Some((mask.pattern.length_at(rest, leniency)?, mask.text.as_str()));
            let hit = may_start.then(|| self.all.iter().find_map(hit)).flatten();
            let passed = spared.iter().filter_map(|given| given.length_at(rest, Leniency::Whole)).max();
            at += match (hit, passed) {
                (Some((length, mask)), _) if Some(length) > passed => {
                    found.push((at..at + length, mask));
                    length
                }
                (_, Some(length)) => length,
                // A value may be a part of its own mask.
                _ if matches!(next, '{' | '(') => {
                    self.all.iter().find(|it| rest.starts_with(&it.text)).map_or(1, |it| it.text.len())
                }
                _ => next.len_utf8(),
            };
        }
        found
    }

    pub fn masked(&self, text: &str) -> String {
        let mut masked = text.to_owned();
        replace(&mut masked, self.find(text, Leniency::Whole, &[]));
        masked
    }
}

/// The ranges are in order, and apart.
pub(super) fn replace(text: &mut String, parts: Vec<(Range<usize>, &str)>) {
    if parts.is_empty() {
        return;
    }
    let (mut replaced, mut copied) = (String::new(), 0);
    for (range, mask) in parts {
        replaced.extend([&text[copied..range.start], mask]);
        copied = range.end;
    }
    *text = replaced + &text[copied..];
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masks(value: &str) -> Masks {
        let mut masks = Masks::default();
        masks.keep(value, "{{pw}}");
        masks
    }

    #[test]
    fn the_usual_spellings_are_masked() {
        for text in [
            "plum \"otter\"&é",
            r#"plum \"otter\"&é"#,
            "plum+%22otter%22%26%C3%A9",
            "plum%20%22otter%22%26%C3%A9",
            "plum &quot;otter&#34;&amp;é",
        ] {
            assert_eq!(masks("plum \"otter\"&é").masked(&format!("a={text};")), "a={{pw}};");
        }
    }

    #[test]
    fn any_mix_of_encodings_is_masked() {
        let value = "plum'ot ter!41%é*";
        let (masks, mut random) = (masks(value), fastrand::Rng::with_seed(4));
        for _ in 0..2000 {
            let encoded = |c: char, form: u8| -> String {
                let bytes = c.to_string().into_bytes().into_iter();
                match form {
                    0 => bytes.map(|byte| format!("%{byte:02X}")).collect(),
                    1 => bytes.map(|byte| format!("%{byte:02x}")).collect(),
                    2 => bytes.map(|byte| format!("%25{byte:02X}")).collect(),
                    _ => c.into(),
                }
            };
            let text: String = value.chars().map(|c| encoded(c, random.u8(..6))).collect();
            assert_eq!(masks.masked(&format!("?p={text}&q")), "?p={{pw}}&q", "{text}");
        }
    }

    #[test]
    fn a_beginning_is_left_alone() {
        assert_eq!(masks("Summer-2031").masked("Summary Summer-203 Summer-2031"), "Summary Summer-203 {{pw}}");
    }

    #[test]
    fn a_learnt_number_is_found_in_any_groups() {
        let mut masks = Masks::default();
        masks.learn("664 208", "(code)");
        assert_eq!(masks.masked("664208, 66-42-08, 664%20208, 66420"), "(code), (code), (code), 66420");
    }

    #[test]
    fn learnt_values_never_push_out_a_secret() {
        let mut masks = masks("plum-otter");
        (0..2 * MAX_LEARNT).for_each(|number| masks.learn(&format!("word{number}."), "(x)"));
        assert_eq!(masks.masked("plum-otter word0. word511."), "{{pw}} word0. (x)");
    }
}
