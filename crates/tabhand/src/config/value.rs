//! The types of settings, read from TOML or from plain text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tabhand_backend::Viewport;
use toml::Value as Toml;

/// A name without its letter case and its marks between words, which people vary.
pub(super) fn squeezed(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    /// A URL, which may hold a password or a key.
    Address,
    /// A credential, which only the environment or a program may give.
    Token,
    Flag,
    /// A whole number, from this one up.
    Count(u64),
    Span,
    Size,
    Choice(&'static [&'static str]),
    Path,
    /// A path, or a bare name to look for on `PATH`.
    Program,
    Paths,
    /// A path or a URL.
    Place,
    List,
    /// Command-line flags, which may hold commas and spaces of their own.
    Arguments,
    /// A table, or the JSON of one, which may hold a key. It is kept as JSON.
    Table,
}

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    Text(String),
    Flag(bool),
    Count(u64),
    Span(Duration),
    Size(Viewport),
    List(Vec<String>),
}

impl Kind {
    /// Reads a value, taking relative paths from `base`. Empty text unsets it. The error says what is wanted.
    pub fn read(self, given: &Toml, base: &Path) -> Result<Option<Value>, String> {
        if given.as_str().is_some_and(|text| text.trim().is_empty()) {
            return Ok(None);
        }
        self.convert(given, base).map(Some).ok_or_else(|| match self {
            Self::Address | Self::Place | Self::Token | Self::Table => format!("must be {}.", self.wanted()),
            _ => format!("must be {}, not {given}.", self.wanted()),
        })
    }

    fn convert(self, given: &Toml, base: &Path) -> Option<Value> {
        let text = || scalar(given);
        Some(match self {
            Self::Text | Self::Address | Self::Token => Value::Text(text()?),
            Self::Flag => match text()?.to_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Value::Flag(true),
                "false" | "no" | "off" | "0" => Value::Flag(false),
                _ => return None,
            },
            Self::Count(least) => Value::Count(text()?.parse().ok().filter(|count| *count >= least)?),
            Self::Span => Value::Span(tabhand_tools::parse_span(&text()?)?),
            Self::Size => Value::Size(size(given)?),
            Self::Choice(words) => {
                let word = squeezed(&text()?);
                Value::Text(words.iter().find(|known| squeezed(known) == word)?.to_string())
            }
            Self::Program if !text()?.contains(std::path::is_separator) => Value::Text(text()?),
            Self::Place if text()?.contains("://") => Value::Text(text()?),
            Self::Path | Self::Program | Self::Place => Value::Text(path(&text()?, base)),
            Self::Paths => Value::List(list(given)?.iter().map(|item| path(item, base)).collect()),
            Self::Table => {
                let json = given.as_str().map_or_else(|| serde_json::to_value(given), serde_json::from_str);
                Value::Text(json.ok().filter(serde_json::Value::is_object)?.to_string())
            }
            Self::List => Value::List(list(given)?),
            Self::Arguments => Value::List(given.as_str().and_then(arguments).or_else(|| list(given))?),
        })
    }

    fn wanted(self) -> String {
        match self {
            Self::Text | Self::Token => "text in quotes".into(),
            Self::Address => "a URL in quotes".into(),
            Self::Place => "a folder or a URL, in quotes".into(),
            Self::Table => "a table, or a JSON object".into(),
            Self::Flag => "true or false".into(),
            Self::Count(least) => format!("a whole number from {least} up"),
            Self::Span => r#"a time with its unit, such as "500ms", "20s" or "5m""#.into(),
            Self::Size => r#"a size such as "1280x720", from 100 to 10000 pixels a side"#.into(),
            Self::Choice(words) => format!("one of {}", words.join(", ")),
            Self::Path | Self::Program => "a path in quotes".into(),
            Self::Paths | Self::List | Self::Arguments => r#"a list such as ["a", "b"]"#.into(),
        }
    }

    /// The value as TOML, without any credential.
    pub fn show(self, value: &Value) -> String {
        let toml = match value {
            Value::Text(_) if matches!(self, Self::Token | Self::Table) => "***".into(),
            Value::Text(text) if self == Self::Address || (self == Self::Place && text.contains("://")) => {
                host_only(text).into()
            }
            Value::Text(text) => text.as_str().into(),
            Value::Flag(flag) => Toml::from(*flag),
            Value::Count(count) => return count.to_string(),
            Value::Span(span) => format!("{}s", span.as_secs_f64()).into(),
            Value::Size(size) => format!("{}x{}", size.width, size.height).into(),
            Value::List(items) => items.clone().into(),
        };
        toml.to_string()
    }
}

fn scalar(given: &Toml) -> Option<String> {
    match given {
        Toml::String(text) => Some(text.trim().into()),
        Toml::Integer(_) | Toml::Float(_) | Toml::Boolean(_) => Some(given.to_string()),
        _ => None,
    }
}

fn size(given: &Toml) -> Option<Viewport> {
    let sides: Vec<String> = match given {
        Toml::String(text) => return Viewport::parse(text),
        Toml::Array(sides) => sides.iter().map(scalar).collect::<Option<_>>()?,
        Toml::Table(sides) if sides.len() == 2 => vec![scalar(sides.get("width")?)?, scalar(sides.get("height")?)?],
        _ => return None,
    };
    Viewport::parse(&sides.join("x"))
}

fn path(text: &str, base: &Path) -> String {
    let in_home = Path::new(text).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| base.join(text)).components().collect::<PathBuf>().to_string_lossy().into_owned()
}

/// An array, the text of one, or items between commas.
pub(super) fn list(given: &Toml) -> Option<Vec<String>> {
    let items = match given {
        Toml::Array(items) => items.iter().map(scalar).collect::<Option<Vec<_>>>()?,
        Toml::String(text) => match text.trim().parse() {
            Ok(array @ Toml::Array(_)) => return list(&array),
            _ => text.split([',', '\n']).map(|item| item.trim().to_owned()).collect(),
        },
        _ => return None,
    };
    Some(items.into_iter().filter(|item| !item.is_empty()).collect())
}

/// Splits `--a=1,2 --b,--c` where a flag begins.
fn arguments(text: &str) -> Option<Vec<String>> {
    let text = text.trim().starts_with('-').then(|| text.replace(",-", "\n-").replace(" -", "\n-"))?;
    Some(text.lines().map(|flag| flag.trim_matches([' ', ',']).to_owned()).filter(|flag| !flag.is_empty()).collect())
}

/// Keys hide in a URL's user part, its path and its query.
fn host_only(address: &str) -> String {
    let Some(url) = url::Url::parse(address).ok().filter(url::Url::has_host) else { return "***".into() };
    let user = if url.username().is_empty() && url.password().is_none() { "" } else { "***@" };
    let rest = if matches!(&url[url::Position::BeforePath..], "" | "/") { "" } else { "/***" };
    format!("{}://{user}{}{rest}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort])
}
