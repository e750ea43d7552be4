//! Reads the files that people edit, and reports their mistakes by file and line.

use std::fmt::Display;
use std::path::Path;

use tabhand_core::{Error, ErrorKind, Result};
pub use tabhand_flow::source::{check_header, lines, plain, suggestion};
use unicode_normalization::UnicodeNormalization;

const MAX_BYTES: u64 = 32 << 20;
/// After this many, the rest are most likely the same mistake again.
const MAX_MISTAKES: usize = 20;

pub fn read(path: &Path) -> Result<String> {
    let wrong = |why: &dyn Display| Error::new(ErrorKind::Argument, format!("{}: {why}.", path.display()));
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        return Err(wrong(&"it is larger than 32 MiB"));
    }
    std::fs::read_to_string(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => wrong(&"it is not UTF-8. Save it as UTF-8"),
        kind => wrong(&format!("it cannot be read: {kind}")),
    })
}

/// The line of a TOML file that has a Windows path in double quotes, as its first byte, and what to say of it.
///
/// `dir = "C:\temp\new"` is valid, and means a tab and a line break.
pub fn misquoted_path(text: &str) -> Option<(usize, &'static str)> {
    let is_path = |quoted: &str| {
        let has_drive = quoted.get(1..3) == Some(":\\") || quoted.starts_with(".\\") || quoted.starts_with("..\\");
        has_drive && quoted.replace("\\\\", "").contains('\\')
    };
    let mut start = 0;
    text.split_inclusive('\n').find_map(|line| {
        start += line.len();
        let has_path = !line.trim_start().starts_with('#') && line.split('"').skip(1).step_by(2).any(is_path);
        has_path.then_some((
            start - line.len(),
            r"a backslash in double quotes is an escape. Put the path in single quotes, as in 'C:\Users\ada'",
        ))
    })
}

/// Every mistake found, so that one run shows them all.
#[derive(Default)]
pub struct Mistakes(Vec<String>);

impl Mistakes {
    /// `place` is a file and a line, such as `login.flow:4`.
    pub fn add(&mut self, place: impl Display, why: impl Display) {
        let why = why.to_string();
        self.0.push(format!("{place}: {why}{}", if why.ends_with(['.', '?']) { "" } else { "." }));
    }

    pub fn one(place: impl Display, why: impl Display) -> Error {
        let mut mistakes = Self::default();
        mistakes.add(place, why);
        Error::new(ErrorKind::Argument, mistakes.0.concat())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Takes in the mistakes of another file.
    pub fn keep<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.0.push(error.to_string())).ok()
    }

    pub fn finish<T>(mut self, value: T) -> Result<T> {
        if self.0.is_empty() {
            return Ok(value);
        }
        if self.0.len() > MAX_MISTAKES {
            let more = self.0.split_off(MAX_MISTAKES).len();
            self.0.push(format!("and {more} more."));
        }
        Err(Error::new(ErrorKind::Argument, self.0.join("\n")))
    }
}

/// The name as a part of a file's name on every system, if it can be one.
pub fn file_name(name: &str) -> Result<String, String> {
    let name = composed(name);
    let is_plain = (1..=100).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if is_plain {
        Ok(name)
    } else {
        Err(format!("{name:?} names a file, so it takes up to 100 letters, digits, - and _"))
    }
}

/// Some file systems store an accent apart from its letter.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}
