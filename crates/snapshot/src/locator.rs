//! The syntax of locators, which read like the lines of a snapshot: `row "Ada" >> button "Edit"`.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use serde::Serialize;

use crate::{Flags, known_role, quote, shorten};

const MAX_PARTS: usize = 12;
const MAX_BYTES: usize = 8000;

/// Names elements by what they are, so that it outlasts the page that it was made on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Locator {
    /// What the element must lie in, outermost first.
    pub scopes: Vec<Part>,
    /// The element itself.
    pub subject: Part,
}

/// What stands between two `>>`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// Matched against the lines of a snapshot.
    Line(Pattern),
    /// Matched by the browser.
    Selector(Selector),
}

/// A query of the document. It reaches the page as data.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
#[serde(tag = "kind", content = "text", rename_all = "lowercase")]
pub enum Selector {
    /// `css=`
    Css(String),
    /// `xpath=`
    XPath(String),
    /// `id=`
    Id(String),
    /// `testid=`
    TestId(String),
    /// `column "Price"`: the cells below that header.
    Column(String),
    /// `item "Ada" (in "Name")`: what shows exactly these words. As a scope, the row or card that they belong to.
    Item {
        /// The words.
        words: String,
        /// The header of their column, or else their tag and class. Empty for any.
        place: String,
    },
}

impl Selector {
    /// What stands after its first word.
    pub fn query(&self) -> &str {
        match self {
            Self::Css(query) | Self::XPath(query) | Self::Id(query) | Self::TestId(query) => query,
            Self::Column(words) | Self::Item { words, .. } => words,
        }
    }

    /// Whether it goes by what the page shows, and not by its markup.
    pub fn is_words(&self) -> bool {
        matches!(self, Self::Column(_) | Self::Item { .. })
    }
}

/// A snapshot line, in which what is left out may be anything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pattern {
    /// A role, `label` for any field, `control` for any control, `text` for anything, or `page` for all outside frames.
    pub role: &'static str,
    /// The name.
    pub name: Option<Wanted>,
    /// The text beside an unlabelled field.
    pub near: Option<String>,
    /// An unnamed control's icon.
    pub icon: Option<String>,
    /// A heading's level.
    pub level: Option<i64>,
    /// The bits of [`Flags`] that must be set.
    pub states: u32,
    /// A field's value.
    pub value: Option<Wanted>,
    /// Whether only the main button of a dialog or a form is meant.
    pub is_main: bool,
}

/// A text to match: `"all of it"`, or `~"a part"` blind to case and accents.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wanted {
    /// The text.
    pub text: String,
    /// Whether a part is enough.
    pub is_part: bool,
}

impl Wanted {
    /// Exactly this text.
    pub fn whole(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_part: false }
    }

    /// Reads one from the start of `text`, and returns what follows too.
    pub fn read(text: &str) -> Result<(Self, &str), String> {
        let part = text.strip_prefix('~').map(str::trim_start);
        let (text, rest) = read_quoted(part.unwrap_or(text))?;
        if part.is_some() && text.trim().is_empty() {
            return Err("~\"\" is a part of everything. Put some text between the quotes".into());
        }
        Ok((Self { text, is_part: part.is_some() }, rest))
    }
}

/// Reads a string in double or single quotes, with JSON's escapes, from the start of `text`. Returns what follows too.
pub fn read_quoted(text: &str) -> Result<(String, &str), String> {
    let mark = match text.chars().next() {
        Some(mark @ ('"' | '\'')) => mark,
        Some('“' | '”' | '„' | '‘' | '’' | '«') => {
            return Err("the quotes are curly. Use straight ones: \"".into());
        }
        None => return Err("a text in quotes is missing at the end".into()),
        Some(_) => return Err(format!("{} needs quotes around it", shown(text))),
    };
    let (mut json, mut chars) = (String::from('"'), text.char_indices().skip(1));
    while let Some((at, c)) = chars.next() {
        match c {
            _ if c == mark => {
                let unknown = |_| format!("{} has an unknown escape. Write a backslash as \\\\", shown(&text[..=at]));
                return Ok((serde_json::from_str(&(json + "\"")).map_err(unknown)?, text[at + 1..].trim_start()));
            }
            '\\' => match chars.next() {
                Some((_, '\'')) => json.push('\''),
                escaped => json.extend(std::iter::once('\\').chain(escaped.map(|(_, c)| c))),
            },
            '"' | '\0'..' ' => _ = write!(json, "\\u{:04x}", c as u32),
            _ => json.push(c),
        }
    }
    Err(format!("{} has no closing quote", shown(text)))
}

fn shown(text: &str) -> String {
    format!("`{}`", shorten(text, 40).replace(char::is_control, " "))
}

impl Locator {
    /// Its scopes and then its subject.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.scopes.iter().chain([&self.subject])
    }

    /// Every text that it compares with a snapshot's, to change.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.scopes.iter_mut().chain([&mut self.subject]).flat_map(|part| match part {
            Part::Line(Pattern { name, near, value, .. }) => {
                name.iter_mut().chain(value).map(|wanted| &mut wanted.text).chain(near).collect()
            }
            Part::Selector(Selector::Column(words) | Selector::Item { words, .. }) => vec![words],
            Part::Selector(_) => Vec::new(),
        })
    }
}

impl FromStr for Locator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("a locator has at most {MAX_BYTES} bytes"));
        }
        let (mut scopes, mut rest) = (Vec::new(), text.trim());
        loop {
            let (part, after) = read_part(rest)?;
            match after.strip_prefix(">>") {
                None if after.is_empty() => return Ok(Self { scopes, subject: part }),
                None => return Err(format!("{} was not expected here. Parts are joined by >>", shown(after))),
                Some(_) if scopes.len() + 1 == MAX_PARTS => {
                    return Err(format!("a locator has at most {MAX_PARTS} parts"));
                }
                Some(next) => rest = next.trim_start(),
            }
            scopes.push(part);
        }
    }
}

fn read_part(text: &str) -> Result<(Part, &str), String> {
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let (word, rest) = (word.to_ascii_lowercase(), rest.trim_start());
    let selector: fn(String) -> Selector = match word.as_str() {
        "css" => Selector::Css,
        "xpath" => Selector::XPath,
        "id" => Selector::Id,
        "testid" => Selector::TestId,
        "column" | "item" => return read_words(&word, rest).map(|(selector, rest)| (Part::Selector(selector), rest)),
        _ if text.is_empty() => return Err("an element is missing. Write one like button \"Save\"".into()),
        _ => {
            let role = known_role(&word).filter(|role| !matches!(*role, "gap" | "generic"));
            let role = role
                .or(["label", "control", "page"].into_iter().find(|own| *own == word))
                .ok_or_else(|| unknown_role(&word, text))?;
            return read_pattern(role, rest).map(|(pattern, rest)| (Part::Line(pattern), rest));
        }
    };
    let rest = rest.strip_prefix('=').ok_or_else(|| format!("{word} needs = after it"))?.trim_start();
    let (query, rest) = if rest.starts_with('"') { read_quoted(rest)? } else { read_bare(rest) };
    if query.is_empty() {
        return Err(format!("{word}= needs something after it"));
    }
    Ok((Part::Selector(selector(query)), rest))
}

fn read_words<'a>(kind: &str, text: &'a str) -> Result<(Selector, &'a str), String> {
    let (words, rest) = read_quoted(text)?;
    match rest.strip_prefix("(in") {
        _ if words.trim().is_empty() => Err(format!("{kind} needs a text between its quotes")),
        _ if kind == "column" => Ok((Selector::Column(words), rest)),
        None => Ok((Selector::Item { words, place: String::new() }, rest)),
        Some(inner) => {
            let (place, rest) = read_quoted(inner.trim_start())?;
            Ok((
                Selector::Item { words, place },
                rest.strip_prefix(')').ok_or("(in has no closing bracket")?.trim_start(),
            ))
        }
    }
}

fn unknown_role(word: &str, text: &str) -> String {
    let common = ["button", "link", "textbox", "checkbox", "combobox", "heading", "searchbox", "dialog", "radio"];
    match crate::nearest(word, common) {
        Some(near) => format!("there is no role {word}. Did you mean {near}?"),
        None => format!(
            "{} starts with no role. Write it as a snapshot does, such as button \"Save\", or after css= or xpath=",
            shown(text)
        ),
    }
}

/// Up to the next `>>` that is outside the selector's own quotes.
fn read_bare(text: &str) -> (String, &str) {
    let (mut open, mut is_escaped) = (None, false);
    for (at, c) in text.char_indices() {
        match (c, open) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', _) => is_escaped = true,
            ('"' | '\'', None) => open = Some(c),
            (_, Some(mark)) if c == mark => open = None,
            ('>', None) if text[at..].starts_with(">>") => return (text[..at].trim_end().into(), &text[at..]),
            _ => {}
        }
    }
    (text.trim_end().into(), "")
}

fn read_pattern<'a>(role: &'static str, mut rest: &'a str) -> Result<(Pattern, &'a str), String> {
    let mut pattern = Pattern { role, ..Pattern::default() };
    if !(rest.is_empty() || rest.starts_with(['(', '[', '=', '>'])) {
        let (name, after) = Wanted::read(rest)?;
        let text = name.text.split_whitespace().collect::<Vec<_>>().join(" ");
        (pattern.name, rest) = (Some(Wanted { text, ..name }), after);
    }
    loop {
        if let Some(inner) = rest.strip_prefix("(near") {
            let (near, after) = read_quoted(inner.trim_start())?;
            (pattern.near, rest) = (Some(near), after.strip_prefix(')').ok_or("(near has no closing bracket")?);
        // A line that was pasted from a snapshot has this, which says nothing of which field it is.
        } else if let Some(inner) = rest.strip_prefix("(placeholder") {
            rest = read_quoted(inner.trim_start())?.1.strip_prefix(')').ok_or("(placeholder has no closing bracket")?;
        } else if let Some((icon, after)) = rest.strip_prefix("(icon ").and_then(|inner| inner.split_once(')')) {
            (pattern.icon, rest) = (Some(icon.trim().into()), after);
        } else if let Some((mark, after)) = rest.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
            read_mark(&mut pattern, &mark.trim().to_lowercase())?;
            rest = after;
        } else if let Some(inner) = rest.strip_prefix('=').filter(|_| pattern.value.is_none()) {
            if matches!(role, "text" | "label") && pattern.name.is_none() {
                return Err(format!("{role} takes no =. Write {role} \"Save\""));
            }
            let (value, after) = Wanted::read(inner.trim_start())?;
            (pattern.value, rest) = (Some(value), after);
        } else if matches!(role, "text" | "label") && pattern.name.as_ref().is_none_or(|name| name.text.is_empty()) {
            return Err(format!("{role} needs a text in quotes after it"));
        } else if role == "page" && (pattern != Pattern { role, ..Pattern::default() } || !rest.starts_with(">>")) {
            return Err("page stands alone before >>, as in page >> button \"Pay\"".into());
        } else {
            return Ok((pattern, rest));
        }
        rest = rest.trim_start();
    }
}

fn read_mark(pattern: &mut Pattern, mark: &str) -> Result<(), String> {
    if let Some(level) = mark.strip_prefix("level=").and_then(|level| level.parse().ok()) {
        pattern.level = Some(level);
    } else if mark == "main" {
        if pattern.role != "button" {
            return Err("only a button can be [main]".into());
        }
        pattern.is_main = true;
    } else if let Some((bit, _)) = Flags::STATES.iter().find(|(_, state)| *state == mark) {
        pattern.states |= bit;
    // A line that was pasted from a snapshot still has its ref.
    } else if !mark.starts_with("ref=e") {
        return Err(format!("{} is no state. Use one that a snapshot shows, such as [checked]", shown(mark)));
    }
    Ok(())
}

impl Display for Locator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.scopes.iter().try_for_each(|scope| write!(formatter, "{scope} >> "))?;
        self.subject.fmt(formatter)
    }
}

impl Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, query) = match self {
            Self::Line(pattern) => return pattern.fmt(formatter),
            Self::Selector(Selector::Css(query)) => ("css", query),
            Self::Selector(Selector::XPath(query)) => ("xpath", query),
            Self::Selector(Selector::Id(query)) => ("id", query),
            Self::Selector(Selector::TestId(query)) => ("testid", query),
            Self::Selector(Selector::Column(header)) => return write!(formatter, "column {}", quote(header)),
            Self::Selector(Selector::Item { words, place }) => {
                write!(formatter, "item {}", quote(words))?;
                return if place.is_empty() { Ok(()) } else { write!(formatter, " (in {})", quote(place)) };
            }
        };
        let is_plain = read_bare(&format!("{query} >> x")).0 == *query
            && !query.starts_with(['"', ' '])
            && query.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ');
        if is_plain { write!(formatter, "{word}={query}") } else { write!(formatter, "{word}={}", quote(query)) }
    }
}

impl Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.role)?;
        self.name.iter().try_for_each(|name| write!(formatter, " {name}"))?;
        self.near.iter().try_for_each(|near| write!(formatter, " (near {})", quote(near)))?;
        self.icon.iter().try_for_each(|icon| write!(formatter, " (icon {icon})"))?;
        self.level.iter().try_for_each(|level| write!(formatter, " [level={level}]"))?;
        let mut states = Flags::STATES.iter().filter(|(bit, _)| self.states & bit != 0);
        states.try_for_each(|(_, state)| write!(formatter, " [{state}]"))?;
        formatter.write_str(if self.is_main { " [main]" } else { "" })?;
        self.value.iter().try_for_each(|value| write!(formatter, " = {value}"))
    }
}

impl Display for Wanted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", if self.is_part { "~" } else { "" }, quote(&self.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_read_as_people_write_it() {
        for (written, meant) in [
            (r#"Row 'Ada'>>BUTTON  "Edit  me" [ref=e5]"#, r#"row "Ada" >> button "Edit me""#),
            (r#"textbox (near "Age") [invalid] = ~"4""#, r#"textbox (near "Age") [invalid] = ~"4""#),
            (r#"CSS = a[title=">>"] > b >> clickable (icon x)"#, r#"css=a[title=">>"] > b >> clickable (icon x)"#),
            (r#"row "Ada" >> Column 'Price' >> button [Main]"#, r#"row "Ada" >> column "Price" >> button [main]"#),
            (r#"item 'Ada'(in 'Name')>>item 'x'"#, r#"item "Ada" (in "Name") >> item "x""#),
            (r#"link 'it\'s "so"'"#, r#"link "it's \"so\"""#),
        ] {
            assert_eq!(written.parse::<Locator>().unwrap().to_string(), meant);
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (written, cause) in [
            ("buton \"Save\"", "Did you mean button?"),
            ("button Save", "needs quotes"),
            ("button “Save”", "curly"),
            ("button \"Save", "no closing quote"),
            ("button \"Save\" >>", "an element is missing"),
            ("#save", "css="),
            ("link [main]", "only a button"),
            ("text=Save", "takes no ="),
            ("checkbox [ticked]", "no state"),
            ("link \"a\" link \"b\"", "joined by >>"),
        ] {
            let why = written.parse::<Locator>().unwrap_err();
            assert!(why.contains(cause), "{written}: {why}");
        }
    }

    #[test]
    fn any_text_survives_printing_and_no_text_panics() {
        let mut random = fastrand::Rng::with_seed(8);
        let bits = ["\"", "'", "\\", ">>", ">", " ", "é", "\n", "[", "]", "css=", "row", "=", "~", "(near", "[ref="];
        for _ in 0..5000 {
            let text: String = (0..random.usize(1..6)).map(|_| bits[random.usize(..bits.len())]).collect();
            let value =
                Part::Line(Pattern { role: "textbox", value: Some(Wanted::whole(&text)), ..Pattern::default() });
            let locator = Locator { scopes: vec![Part::Selector(Selector::Css(text.clone()))], subject: value };
            assert_eq!(locator.to_string().parse(), Ok(locator));
            if let Ok(read) = text.parse::<Locator>() {
                assert_eq!(read.to_string().parse(), Ok(read));
            }
        }
    }
}
