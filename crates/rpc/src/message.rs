//! Incoming messages. The envelope is read first and the body only on demand, so a bad body fails its own call alone.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{Error, Result};

/// Something that the other end reported by itself.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Event<'a> {
    /// Its name, such as `Page.frameNavigated`.
    pub method: &'a str,
    /// The CDP session that it came from.
    pub session: Option<&'a str>,
    params: &'a str,
}

impl Event<'_> {
    /// Reads the parameters. An unpaired surrogate becomes U+FFFD.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        parse(self.params)
    }
}

/// The successful answer to a command.
#[derive(Debug)]
pub struct Reply {
    message: String,
    result: Range<usize>,
}

impl Reply {
    /// Reads the result. An unpaired surrogate becomes U+FFFD.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        parse(&self.message[self.result.clone()])
    }

    pub(crate) fn new(message: String, result: Range<usize>) -> Self {
        Self { message, result }
    }
}

/// Skipping a raw value has no limit on depth and does not check surrogates, so this reads any well-formed message.
#[derive(Deserialize)]
pub(crate) struct Envelope<'a> {
    pub id: Option<u64>,
    #[serde(borrow)]
    method: Option<Cow<'a, str>>,
    #[serde(borrow, rename = "sessionId")]
    session: Option<Cow<'a, str>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

impl Envelope<'_> {
    pub fn event(&self) -> Option<Event<'_>> {
        let params = self.params.map_or("{}", RawValue::get);
        Some(Event { method: self.method.as_deref()?, session: self.session.as_deref(), params })
    }

    /// Where the result lies in `text`, from which this envelope was read, or the other end's error.
    pub fn outcome(&self, text: &str) -> Result<Range<usize>> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Failure {
            Bidi(String),
            Cdp { code: i64, message: String, data: Option<serde_json::Value> },
        }

        let Some(error) = self.error else {
            let result = self.result.ok_or_else(|| Error::Malformed("a reply has no result".into()))?.get();
            let start = result.as_ptr().addr() - text.as_ptr().addr();
            return Ok(start..start + result.len());
        };
        Err(match parse(error.get())? {
            Failure::Bidi(code) => {
                let message = self.message.map_or_else(|| Ok(code.clone()), |message| parse(message.get()))?;
                Error::Remote { code, message }
            }
            Failure::Cdp { code, message, data } => {
                let detail = data.as_ref().and_then(|data| data.as_str());
                let message = detail.map(|detail| format!("{message}: {detail}")).unwrap_or(message);
                Error::Remote { code: code.to_string(), message }
            }
        })
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(json)))
        .map_err(|error| Error::Malformed(error.to_string()))
}

/// JavaScript strings may hold an unpaired surrogate; Rust strings may not.
fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\uXXXX".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let (text, length) = match (unit(rest), rest.get(ESCAPE..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (&rest[..2 * ESCAPE], 2 * ESCAPE),
            (Some(0xD800..=0xDFFF), _) => (r"\ufffd", ESCAPE),
            _ if rest.starts_with(r"\\") => (r"\\", 2),
            _ => (r"\", 1),
        };
        repaired.push_str(text);
        rest = &rest[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_run_of_code_units_reads_as_its_lossy_text() {
        let units = [0xD83D, 0xDE00, 0xDBFF, 0xDC00, 0x5C, 0x75, 0x64, 0x38, 0xE9];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let text: Vec<u16> = (0..random.usize(..10)).map(|_| units[random.usize(..units.len())]).collect();
            let escape = |unit: &u16| match unit {
                0x5C => r"\\".to_owned(),
                0..0x100 => char::from(*unit as u8).to_string(),
                _ => format!(r"\u{unit:04x}"),
            };
            let json = format!("\"{}\"", text.iter().map(escape).collect::<String>());
            assert_eq!(parse::<String>(&json).unwrap(), String::from_utf16_lossy(&text), "{json}");
        }
    }
}
