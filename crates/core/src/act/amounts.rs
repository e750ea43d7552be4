//! Tells a mask that writes a number its own way from one that makes another number of it.

use super::Action;
use crate::facts::{Done, Problem, ReadAs, Step, Target};
use crate::options::Field;
use crate::protocol::ValueNow;

/// What locales put between groups of digits, besides a point and a comma.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// A number as its sign, its whole digits and its fraction, with no needless zero.
type Reading = (bool, String, String);

/// Groups have three digits, or two before the last in India.
fn is_grouped(whole: &str, mark: char) -> bool {
    let groups: Vec<_> = whole.split(|c| c == mark || GAPS.contains(&c)).collect();
    let is_digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    is_digits
        && match &groups[..] {
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && last.len() == 3
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
            }
            _ => true,
        }
}

/// The numbers that a text can mean: `1,250` is one in England and another in Germany. A unit may stand beside it.
fn readings(text: &str) -> Vec<Reading> {
    let (Some(first), Some(last)) = (text.find(|c: char| c.is_ascii_digit()), text.rfind(|c: char| c.is_ascii_digit()))
    else {
        return Vec::new();
    };
    // The point of `Rs.5` is no decimal mark, and that of `.5` is.
    let mark = text[..first].strip_suffix(['.', ',']).filter(|before| !before.ends_with(char::is_alphabetic));
    let (before, after) = (mark.unwrap_or(&text[..first]), &text[last + 1..]);
    let number = &text[before.len()..=last];
    let is_negative =
        before.contains(['-', '−']) || after.trim() == "-" || (before.contains('(') && after.contains(')'));
    let read = |(decimal, group): (char, char)| {
        let (whole, fraction) = number.split_once(decimal).unwrap_or((number, ""));
        let digits: String = whole.chars().filter(char::is_ascii_digit).skip_while(|c| *c == '0').collect();
        let is_number = is_grouped(whole, group) && fraction.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| (is_negative, digits, fraction.trim_end_matches('0').into()))
    };
    [('.', ','), (',', '.')].into_iter().filter_map(read).collect()
}

/// Whether a field that was given a number holds another, or has lost digits of it.
pub(super) fn differ(wanted: &str, now: &str) -> bool {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let (asked, held) = (readings(wanted), readings(now));
    // A unit is short. More letters make it a text with a number in it.
    let is_text = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count() > 3;
    // Digits that begin with a zero are a time, a date or a phone number.
    let is_code = wanted.trim().strip_prefix('0').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if is_text(wanted) || digits(wanted).is_empty() || (asked.is_empty() && wanted.contains(char::is_alphabetic)) {
        return false;
    }
    if !asked.is_empty() && !held.is_empty() && !is_code {
        return !asked.iter().any(|reading| held.contains(reading));
    }
    // A mask may add a prefix or a century, and drop a leading zero. One that cuts the end keeps only a beginning.
    let (asked, held) = (digits(wanted), digits(now));
    !is_text(now) && !held.is_empty() && held.len() < asked.len() && asked.starts_with(&held)
}

impl Action<'_> {
    /// Reads a form's numbers again before it is sent, since many fields round or regroup only when they are left.
    pub async fn check_numbers(&mut self, fields: &[Field], targets: &[Target]) -> Step<()> {
        for (field, target) in fields.iter().zip(targets) {
            let typed = self.steps.iter().find_map(|step| match step {
                Done::Typed { field, read: ReadAs::Same | ReadAs::Other(Some(_)) } if field.id == target.id => {
                    Some(field)
                }
                _ => None,
            });
            let (Some(typed), [wanted]) = (typed.cloned(), &field.values[..]) else { continue };
            if !readings(wanted).is_empty()
                && let Ok(Some(holds)) = self.page.call_on(target, &ValueNow {}).await
                && differ(wanted, &holds)
            {
                return Err(Problem::OtherValue { field: typed, wanted: wanted.clone(), holds }.into());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::differ;

    #[test]
    fn another_number_is_told_from_another_spelling() {
        for (wanted, now) in [
            ("12.50", "1,250"),
            ("1234.50", "123450"),
            ("1234.50", "123.450"),
            ("1250", "$12.50"),
            ("-5", "5"),
            (".5", "5"),
            ("0.125", "0,13"),
            ("500", "100 %"),
            ("5500111122223333", "5500 1111 2222"),
            ("12,5 EUR", "125"),
        ] {
            assert!(differ(wanted, now), "{wanted} became {now}");
        }
        for (wanted, now) in [
            ("1234.5", "$1,234.50"),
            ("1234.5", "1.234,50 €"),
            ("1234567", "12,34,567"),
            ("1234.5", "CHF 1’234.50"),
            ("5", "Rs.5"),
            ("-5", "(5.00)"),
            ("7", "007"),
            ("5551234567", "+1 (555) 123-4567"),
            ("5500111122223333", "5500 1111 2222 3333"),
            ("0930", "09.30"),
            ("1230", "12:30"),
            ("23042031", "23.04.2031"),
            ("2031-04-23", "Apr 23, 2031"),
            ("2031-04-23", "23/04/31"),
            ("Room 12", "ROOM 12"),
        ] {
            assert!(!differ(wanted, now), "{wanted} became {now}");
        }
    }
}
