//! Finds a value in a text, however a URL, a form, JSON or a file name has written each of its characters.

/// How much of a value counts as that value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leniency {
    Whole,
    /// Its first characters too, from this many on.
    Beginning(usize),
    /// Browsers replace or drop the characters that a file's name cannot hold.
    FileName,
}

/// For each character of a value, its spellings. The first is the character itself.
pub(crate) struct Pattern(Vec<Vec<String>>);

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
    all.dedup();
    all
}

impl Pattern {
    pub fn new(value: &str) -> Self {
        Self(value.chars().map(spellings).collect())
    }

    /// How many bytes at the start of the text spell the value.
    pub fn length_at(&self, text: &str, leniency: Leniency) -> Option<usize> {
        let (first, start) = (self.0.first()?[0].as_bytes()[0], *text.as_bytes().first()?);
        if start != first && !b"%\\+".contains(&start) && leniency != Leniency::FileName {
            return None;
        }
        // `%` and `\` begin other spellings of themselves, so several readings may be open at once.
        let mut ends = vec![0];
        for (count, spellings) in self.0.iter().enumerate() {
            let mut next: Vec<usize> = ends.iter().flat_map(|end| advance(text, *end, spellings, leniency)).collect();
            if next.is_empty() {
                return matches!(leniency, Leniency::Beginning(least) if count >= least).then(|| ends[ends.len() - 1]);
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
