//! The baseline format: a header, and then a page's lines.
//!
//! Version 2 adds the revision of the snapshot rules, obstacles, targets and exceptions. Version 3 adds failed requests,
//! fields' names and unseen text, and drops the marks of styles from names. An older one is compared as it was written.

use std::path::{Path, PathBuf};

use tabhand_core::{Error, ErrorKind, Result, inspect};

use crate::line::Line;
use crate::source::{self, Mistakes, check_header};

const HEADER: &str = "tabhand baseline";
pub(crate) const FORMAT: u32 = 3;
const RULES: &str = "rules:";
/// The revision of the rules for what a snapshot shows. Raise it in a release that changes an unchanged page's lines.
pub(crate) const RULES_REVISION: u32 = 3;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Baseline {
    pub lines: Vec<Line>,
    /// The version of the format.
    pub format: u32,
    /// The revision of the snapshot rules that wrote it.
    pub rules: u32,
}

impl Baseline {
    pub fn is_older(&self) -> bool {
        self.format < FORMAT || self.rules < RULES_REVISION
    }

    pub fn status(&self) -> Option<u16> {
        self.lines.iter().find(|line| line.role == "status:")?.name.parse().ok()
    }
}

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<Baseline>> {
    if !path.exists() {
        return Ok(None);
    }
    parse(&source::read(path)?, &path.display().to_string()).map(Some)
}

fn parse(text: &str, name: &str) -> Result<Baseline> {
    read_lines(&source::plain(text)).map_err(|(number, why)| {
        Mistakes::one(format!("{name}:{number}"), format!("{why}. --update writes the baseline again"))
    })
}

fn read_lines(text: &str) -> Result<Baseline, (usize, String)> {
    let mut lines = source::lines(text);
    let (first, header) = lines.next().unwrap_or((1, ""));
    let (format, mut rules) = (format_of(header).map_err(|why| (first, why))?, 1);
    if format > 1 {
        let (number, line) = lines.next().unwrap_or((first, ""));
        let revision =
            line.to_lowercase().replace(' ', "").strip_prefix(RULES).and_then(|revision| revision.trim().parse().ok());
        rules = revision.ok_or((number, format!("the second line must be like `{RULES} {RULES_REVISION}`")))?;
    }
    let lines = lines.map(|(number, line)| Line::parse(line).map_err(|why| (number, why)));
    Ok(Baseline { lines: lines.collect::<Result<_, _>>()?, format, rules })
}

fn format_of(header: &str) -> Result<u32, String> {
    let is_of = |format: u32| check_header(header, &format!("{HEADER} {format}")).map(|()| format);
    (1..FORMAT).find_map(|format| is_of(format).ok()).map_or_else(|| is_of(FORMAT), Ok)
}

pub(crate) fn write(path: &Path, lines: &[Line]) -> Result<()> {
    let lines: String = lines.iter().map(|line| line.written() + "\n").collect();
    inspect::write_whole(path, format!("{HEADER} {FORMAT}\n{RULES} {RULES_REVISION}\n{lines}").as_bytes()).map_err(
        |error| Error::new(ErrorKind::File, format!("{} cannot be written: {}.", path.display(), error.kind())),
    )
}

/// The baselines in a folder. Any other file there is not tabhand's.
pub(crate) fn all_in(folder: &Path) -> Vec<PathBuf> {
    let is_baseline = |path: &PathBuf| {
        let text = source::read(path).map(|text| source::plain(&text)).unwrap_or_default();
        let header = source::lines(&text).next().map_or("", |(_, line)| line);
        format_of(header).is_ok()
    };
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|ending| ending == "txt") && is_baseline(path)).collect();
    found.sort();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "tabhand baseline 1\nurl: \"/\"\nform \"A\"\n  textbox \"B\" [required] = \"[disabled]\"\n";

    #[test]
    fn an_editors_habits_change_nothing() {
        let clean = parse(TEXT, "a").unwrap();
        assert!(clean.lines[2].has_state("required") && !clean.lines[2].has_state("disabled"));
        for saved in [TEXT.replace('\n', "\r\n"), format!("\u{feff}{}", TEXT.trim_end()), TEXT.replace('\n', " \n\n")] {
            assert_eq!(parse(&saved, "a").unwrap(), clean);
        }
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        for (saved, told) in [
            (TEXT.replace("form", "<<<<<<< HEAD\nform"), "a:3: this is a marker of a merge conflict"),
            (TEXT.replace("  ", "\t"), "a:4: a line is indented by two spaces"),
            (TEXT.replace("baseline 1", "baseline 7"), "a:1: this is version 7"),
            (TEXT.replace("baseline 1", "baseline 2"), "a:2: the second line must be like `rules: "),
            (String::new(), "a:1: the first line must be"),
        ] {
            let why = parse(&saved, "a").unwrap_err().to_string();
            assert!(why.starts_with(told), "{why}");
        }
    }
}
