//! Reads the number in a cell. Whether `1,234` is a thousand or one, only the cells around it or the page can tell.

use serde_json::Number;

/// Letters after a number that change its size or its sign.
const SCALES: [&str; 16] =
    ["k", "m", "mm", "b", "bn", "t", "mn", "mio", "mrd", "tsd", "mil", "cr", "dr", "am", "pm", "h"];

/// A text that is one number, with its marks.
pub(super) struct Figure {
    is_negative: bool,
    /// Digits, `.`, `,`, and `_` for any other mark between groups.
    digits: String,
    exponent: String,
}

fn plain(letter: char) -> char {
    let zero = ['０', '٠', '۰', '०'].into_iter().find(|zero| (letter as u32).wrapping_sub(*zero as u32) < 10);
    match letter {
        '−' | '–' | '－' => '-',
        '．' => '.',
        '，' => ',',
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        _ => zero.map_or(letter, |zero| char::from(b'0' + (letter as u32 - zero as u32) as u8)),
    }
}

fn is_currency(letter: char) -> bool {
    matches!(letter, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}' | '￥' | '円' | '元' | '원')
}

impl Figure {
    pub fn of(text: &str) -> Option<Self> {
        let is_mark = |c: &char| matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}');
        let text: String = text.chars().take(64).filter(|c| !is_mark(c)).map(plain).collect();
        let start = text.find(|c: char| c.is_ascii_digit()).filter(|_| text.len() < 60)?;
        let start = start - usize::from(text[..start].ends_with('.') && !text[..start].contains(char::is_alphabetic));
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let (before, after) = (&text[..start], &text[end..]);
        let (digits, exponent) = text[start..end].split_once(['e', 'E']).unwrap_or((&text[start..end], "0"));
        let in_brackets = before.contains('(') && after.contains(')');
        let bare = |side: &str| side.replace(|c| "+- ".contains(c) || (in_brackets && "()".contains(c)), "");
        let (prefix, suffix) = (bare(before), bare(after));
        let is_code = |side: &str| side.len() == 3 && side.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_money = |side: &str| {
            let letters = side.trim_end_matches(is_currency);
            letters.len() < side.len() && letters.len() <= 2 && letters.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        let is_unit = after.starts_with(' ')
            && suffix.chars().count() <= 3
            && suffix.chars().all(|c| c.is_alphabetic() || c == '°')
            && !SCALES.contains(&suffix.to_lowercase().as_str());
        let signs = [before, after].concat().matches(['-', '+']).count() + usize::from(in_brackets);
        let fits = (prefix.is_empty() || is_money(&prefix) || (is_code(&prefix) && before.contains(' ')))
            && (suffix.is_empty() || suffix == "%" || suffix.chars().all(is_currency) || is_unit)
            && signs <= 1
            && !after.contains('+')
            && exponent.parse::<i16>().is_ok()
            // Such as a short hash, `12e45`.
            && (exponent == "0" || digits.contains(['.', ',']) || exponent.starts_with(['+', '-']))
            && digits.chars().all(|c| c.is_ascii_digit() || ".,'’ ".contains(c));
        let is_negative = in_brackets || before.contains('-') || after.contains('-');
        fits.then(|| Self { is_negative, digits: digits.replace(['\'', '’', ' '], "_"), exponent: exponent.into() })
    }

    /// Its value if `mark` is the decimal mark, and its groups are then well formed.
    fn with(&self, mark: char) -> Option<Number> {
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((&self.digits, ""));
        let between = whole.chars().find(|c| !c.is_ascii_digit()).unwrap_or('_');
        let groups: Vec<&str> = whole.split(between).collect();
        let are_grouped = match &groups[..] {
            // India has two digits in each group but the last.
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && last.len() == 3
                    && [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size && first.len() <= *size))
            }
            _ => true,
        };
        let (whole_digits, sign) = (groups.concat(), if self.is_negative { "-" } else { "" });
        // A code has zeros in front, and a float would change the end of a long one.
        let is_code = (whole.len() > 1 && whole.starts_with('0')) || whole_digits.len() > 15;
        if is_code || !are_grouped || !whole_digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let value: f64 = format!("{sign}0{whole_digits}.{fraction}0e{}", self.exponent).parse().ok()?;
        if value.fract() == 0.0 && value.abs() < 1e15 { Some((value as i64).into()) } else { Number::from_f64(value) }
    }

    /// The decimal mark, if it can be read with only one.
    pub fn mark(&self) -> Option<char> {
        match (self.with('.'), self.with(',')) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }

    /// `mark` settles a doubt, and nothing else.
    pub fn value(&self, mark: Option<char>) -> Option<Number> {
        match (self.with('.'), self.with(',')) {
            (Some(one), Some(other)) if one != other => Some(if mark? == '.' { one } else { other }),
            (one, other) => one.or(other),
        }
    }
}

/// The marks that some figures show.
#[derive(Default, Clone, Copy)]
pub(super) struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    pub fn note(&mut self, mark: Option<char>) {
        self.point |= mark == Some('.');
        self.comma |= mark == Some(',');
    }

    /// The one mark, or `otherwise` if there is none. Where they disagree, nothing else can be trusted.
    pub fn or(self, otherwise: Option<char>) -> Option<char> {
        match (self.point, self.comma) {
            (true, true) => None,
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (false, false) => otherwise,
        }
    }
}

/// A number, with a sign, a currency or a short unit around it. A date or a time has other marks between its digits.
pub(super) fn is_amount(text: &str) -> bool {
    Figure::of(text).is_some_and(|figure| figure.value(Some('.')).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, mark: Option<char>) -> Option<f64> {
        Figure::of(text)?.value(mark)?.as_f64()
    }

    #[test]
    fn a_number_that_can_be_read_one_way_needs_no_locale() {
        let texts = ["100", "-1,200.50", "1.200.000", "1 200,50 €", "US$ 5", "CHF 1'200", "(40)", "12 kg", "7%", "−.5"];
        let values = [100.0, -1200.5, 1_200_000.0, 1200.5, 5.0, 1200.0, -40.0, 12.0, 7.0, -0.5];
        assert_eq!(texts.map(|text| read(text, None)), values.map(Some));
        let texts = ["1,00,000", "0,125", "12,5-", "-$3", "-1.2e-3", "１２", "31.14 USD"];
        assert_eq!(texts.map(|text| read(text, None)), [100_000.0, 0.125, -12.5, -3.0, -0.0012, 12.0, 31.14].map(Some));
    }

    #[test]
    fn what_is_in_doubt_stays_text() {
        assert_eq!([None, Some('.'), Some(',')].map(|mark| read("1,234", mark)), [None, Some(1234.0), Some(1.234)]);
        for text in [
            "",
            "North",
            "Q1",
            "#1001",
            "INV-7",
            "INV7",
            "2030-01-02",
            "1.2.2030",
            "9:05",
            "Room 12",
            "3 March",
            "007",
            "1.2M",
            "5 CR",
            "10³",
            "10; 200",
            "4111111111111111",
            "10 20",
            "<5",
            "50+",
            "12e45",
            "1-2",
            "10.0.0.1",
            "3rd",
        ] {
            assert_eq!(read(text, Some('.')), None, "{text}");
        }
    }
}
