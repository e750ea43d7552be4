//! The baseline format: a header, and then a page's stable text.

use std::cmp::Ordering;
use std::path::Path;

use tabhand_core::{Error, ErrorKind, Result, inspect};
use tabhand_snapshot::{CLICKABLE_MARK, is_control_role, known_role, read_quoted};

use crate::source::{self, Mistakes, check_header};

const HEADER: &str = "tabhand baseline 1";
/// The revision of the rules for what a snapshot shows. Raise it in a release that changes the lines of an unchanged page.
const RULES: u32 = 2;
const PAGE_FACTS: [&str; 3] = ["url:", "title:", "status:"];

/// A stored baseline.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Baseline {
    /// The revision of the rules that wrote it. One that names none is of revision 1.
    rules: u32,
    pub lines: Vec<Line>,
}

impl Baseline {
    pub fn is_older(&self) -> bool {
        self.rules < RULES
    }

    /// Why it may differ from a page that has not changed, and what to do about that.
    pub fn caveat(&self) -> Option<String> {
        let advice = match self.rules.cmp(&RULES) {
            Ordering::Equal => return None,
            Ordering::Less => {
                "so differences may come from the upgrade of tabhand. To accept only those, run `tabhand check \
                 --upgrade` on the version of the pages that last passed"
            }
            Ordering::Greater => "so differences may come from this older tabhand. Upgrade it",
        };
        Some(format!(
            "the baseline follows revision {} of the snapshot rules and this is revision {RULES}, {advice}",
            self.rules
        ))
    }
}

/// One line of stable text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Line {
    pub depth: usize,
    pub role: &'static str,
    pub name: String,
    /// What follows the name: notes, states and a value.
    pub rest: String,
    /// All of it, without its indentation.
    pub text: String,
}

impl Line {
    pub fn parse(line: &str) -> Result<Self, String> {
        let text = line.trim_start_matches(' ');
        let indentation = line.len() - text.len();
        if text.starts_with("<<<<<<<") || text.starts_with("=======") || text.starts_with(">>>>>>>") {
            return Err("this is a marker of a merge conflict".into());
        }
        if indentation % 2 == 1 || text.starts_with(char::is_whitespace) {
            return Err("a line is indented by two spaces a level".into());
        }
        if text.contains(char::is_control) {
            return Err("the line holds a tab or another control character".into());
        }
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let role = known_role(word).or(PAGE_FACTS.into_iter().find(|fact| *fact == word));
        let (role, rest) = (role.ok_or("the line starts with no role")?, rest.trim_start());
        let has_name = !(rest.is_empty() || rest.starts_with(['(', '[', '=']));
        let (name, rest) = if has_name { read_quoted(rest)? } else { (String::new(), rest) };
        Ok(Self { depth: indentation / 2, role, name, rest: rest.into(), text: text.into() })
    }

    pub fn is_control(&self) -> bool {
        is_control_role(self.role) || self.rest.ends_with(CLICKABLE_MARK.trim_start())
    }

    pub fn is_of_page(&self) -> bool {
        PAGE_FACTS.contains(&self.role)
    }

    /// Whether it shows this state, outside any quoted text.
    pub fn has_state(&self, state: &str) -> bool {
        let mut rest = self.rest.as_str();
        while let Some(at) = rest.find(['"', '[']) {
            if rest[at + 1..]
                .strip_prefix(state)
                .is_some_and(|after| after.starts_with(']') && rest[at..].starts_with('['))
            {
                return true;
            }
            rest = read_quoted(&rest[at..]).map_or(&rest[at + 1..], |(_, after)| after);
        }
        false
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
    let (text, mut mistakes) = (source::plain(text), Mistakes::default());
    let mut lines = source::lines(&text).peekable();
    let (first, header) = lines.next().unwrap_or((1, ""));
    let read = check_header(header, HEADER).map_err(|why| (first, why)).and_then(|()| {
        let rules = match lines.next_if(|(_, line)| line.trim_start().to_lowercase().starts_with("rules")) {
            Some((number, line)) => {
                revision(line).ok_or((number, format!("the line must be like `rules: {RULES}`")))?
            }
            None => 1,
        };
        let lines = lines.map(|(number, line)| Line::parse(line).map_err(|why| (number, why)));
        Ok(Baseline { rules, lines: lines.collect::<Result<_, _>>()? })
    });
    let baseline = read.unwrap_or_else(|(number, why)| {
        mistakes.add(format!("{name}:{number}"), format!("{why}. --update writes the baseline again"));
        Baseline::default()
    });
    mistakes.finish(baseline)
}

fn revision(line: &str) -> Option<u32> {
    line.split_once(':')?.1.trim().parse().ok()
}

pub(crate) fn write(path: &Path, stable_text: &str) -> Result<()> {
    inspect::write_whole(path, format!("{HEADER}\nrules: {RULES}\n{stable_text}").as_bytes()).map_err(|error| {
        Error::new(ErrorKind::File, format!("{} cannot be written: {}.", path.display(), error.kind()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str =
        "tabhand baseline 1\nrules: 2\nurl: \"/\"\nform \"A\"\n  textbox \"B\" [required] = \"[disabled]\"\n";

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
            (TEXT.replace("form", "<<<<<<< HEAD\nform"), "a:4: this is a marker of a merge conflict"),
            (TEXT.replace("  ", "\t"), "a:5: a line is indented by two spaces"),
            (TEXT.replace("baseline 1", "baseline 7"), "a:1: this is version 7"),
            (TEXT.replace(": 2", ": two"), "a:2: the line must be like `rules: "),
            (String::new(), "a:1: the first line must be"),
        ] {
            let why = parse(&saved, "a").unwrap_err().to_string();
            assert!(why.starts_with(told), "{why}");
        }
    }
}
