//! Finds a value in a text, however a URL, a form, JSON, HTML or a file name has written each of its characters.

/// How much of a value counts as that value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leniency {
    Whole,
    /// Browsers replace or drop the characters that a file's name cannot hold.
    FileName,
}

/// For each character of a value, its spellings. The first is the character itself.
pub(crate) struct Pattern(Vec<Vec<String>>);

const ENTITIES: [(char, &str); 5] = [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot"), ('\'', "apos")];
/// What pages and addresses put between groups of digits.
const GAPS: [&str; 5] = [" ", "-", "\u{a0}", "%20", "+"];
/// Besides a value's own first byte, a spelling begins with one of these.
pub(crate) const ESCAPES: &[u8] = b"%\\+&";

fn spellings(c: char) -> Vec<String> {
    let plain = c.to_string();
    let json = serde_json::Value::from(plain.as_str()).to_string();
    // Twice encoded is how one URL holds another.
    let percent = |mark: &str| plain.bytes().map(|byte| format!("{mark}{byte:02x}")).collect::<String>();
    let unicode = c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    let mut all = vec![plain.clone(), json[1..json.len() - 1].into(), percent("%"), percent("%25"), unicode];
    if c == ' ' {
        all.extend(["+".into(), "%2b".into()]);
    }
    if let Some((_, name)) = ENTITIES.iter().find(|(mark, _)| *mark == c) {
        let code = u32::from(c);
        all.extend([format!("&{name};"), format!("&#{code};"), format!("&#0{code};"), format!("&#x{code:x};")]);
    }
    all.dedup();
    all
}

impl Pattern {
    pub fn new(value: &str) -> Self {
        Self(value.chars().map(spellings).collect())
    }

    /// A code or a card's number is found in any grouping. Any other value is found as it is.
    pub fn in_any_groups(value: &str) -> Self {
        let digits = value.replace([' ', '-'], "");
        if digits.len() < super::MIN_CHARS || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Self::new(value);
        }
        let mut pattern = Self::new(&digits);
        for spellings in &mut pattern.0[1..] {
            spellings.extend(GAPS.map(|gap| format!("{gap}{}", spellings[0])));
        }
        pattern
    }

    /// How many bytes at the start of the text spell the value.
    pub fn length_at(&self, text: &str, leniency: Leniency) -> Option<usize> {
        let (first, start) = (self.0.first()?[0].as_bytes()[0], *text.as_bytes().first()?);
        if start != first && !ESCAPES.contains(&start) && leniency != Leniency::FileName {
            return None;
        }
        // `%` and `\` begin other spellings of themselves, so several readings may be open at once.
        let mut ends = vec![0];
        for spellings in &self.0 {
            let mut next: Vec<usize> = ends.iter().flat_map(|end| advance(text, *end, spellings, leniency)).collect();
            if next.is_empty() {
                return None;
            }
            next.sort_unstable();
            next.dedup();
            ends = next;
        }
        ends.pop().filter(|end| *end > 0)
    }
}

/// Where a character that begins at `at` may end.
fn advance<'a>(
    text: &'a str,
    at: usize,
    spellings: &'a [String],
    leniency: Leniency,
) -> impl Iterator<Item = usize> + 'a {
    let rest = &text.as_bytes()[at..];
    let written = spellings.iter().enumerate().filter(move |(index, spelling)| {
        let start = rest.get(..spelling.len()).unwrap_or_default();
        start == spelling.as_bytes() || (*index > 0 && start.eq_ignore_ascii_case(spelling.as_bytes()))
    });
    let is_replaceable = leniency == Leniency::FileName && !spellings[0].chars().all(char::is_alphanumeric);
    let replaced = (is_replaceable && rest.first().is_some_and(|byte| b"_- ".contains(byte))).then_some(at + 1);
    written.map(move |(_, spelling)| at + spelling.len()).chain(replaced).chain(is_replaceable.then_some(at))
}
