//! `tabhand export`: reads a flow with its includes, and writes it as a Playwright test.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::json;
use tabhand::{EmulateOptions, ErrorKind, Mock};
use tabhand_core::inspect;
use tabhand_flow::export::{Language, Placed, playwright};
use tabhand_flow::template::{self, Token};
use tabhand_flow::{MockBody, Statement, Step};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, report};
use crate::paths::path_from;

/// As for a replay.
const MAX_INCLUDES: usize = 200;
const MAX_BYTES: u64 = 32 << 20;
const MAX_MISTAKES: usize = 20;

const EXAMPLES: &str = "\
Examples:
  tabhand export login.flow --output tests/login.spec.ts
  tabhand export login.flow --output tests/test_login.py
  tabhand export login.flow --language python";

pub fn command() -> Command {
    let output = Arg::new("output").long("output").short('o').value_name("FILE").value_parser(value_parser!(PathBuf));
    let language =
        Arg::new("language").long("language").value_name("NAME").value_parser(["typescript", "ts", "python", "py"]);
    Command::new("export")
        .about("Write a flow as a Playwright test")
        .args([
            Arg::new("flow").value_name("FLOW").value_parser(value_parser!(PathBuf)).required(true),
            output.help("A .ts or .py file to write. Without it, the test is printed"),
            language.help("That of the file's ending, or else typescript"),
            Arg::new("force").long("force").action(ArgAction::SetTrue).help("Replace the file if it exists"),
        ])
        .after_help(EXAMPLES)
}

fn language(invocation: &Invocation, output: Option<&PathBuf>) -> Result<Language, Failure> {
    let named = |name: &str| match name.to_lowercase().as_str() {
        "typescript" | "ts" | "mts" | "cts" => Some(Language::TypeScript),
        "python" | "py" => Some(Language::Python),
        _ => None,
    };
    let of_file = output.and_then(|file| named(file.extension()?.to_str()?));
    match (invocation.text("language").and_then(named), of_file) {
        (Some(asked), Some(other)) if asked != other => {
            Err(Failure::usage("--language is not that of the file's ending."))
        }
        (None, None) if output.is_some() => {
            Err(Failure::usage("the file ends in neither .ts nor .py. Rename it, or give --language."))
        }
        (asked, of_file) => Ok(asked.or(of_file).unwrap_or(Language::TypeScript)),
    }
}

pub fn run(invocation: &Invocation) -> Outcome {
    let flow = invocation.matches.get_one::<PathBuf>("flow").cloned().unwrap_or_default();
    let output = invocation.matches.get_one::<PathBuf>("output");
    let language = language(invocation, output)?;
    if let Some(file) = output.filter(|file| file.exists() && !invocation.matches.get_flag("force")) {
        return Err(Failure::usage(format!("{} exists. Give --force to replace it.", file.display())));
    }
    let home = output.unwrap_or(&flow).parent().unwrap_or(Path::new(""));
    let mut reader = Reader { home, statements: Vec::new(), mistakes: Vec::new(), open: Vec::new(), includes: 0 };
    reader.read(&flow).map_err(|why| Failure::usage(format!("{why}.")))?;
    let test = playwright(&flow.file_stem().unwrap_or_default().to_string_lossy(), &reader.statements, language);
    let mistakes = [reader.mistakes, test.clone().err().unwrap_or_default()].concat();
    let Some(test) = test.ok().filter(|_| mistakes.is_empty()) else {
        let line = |(place, why): &(String, String)| {
            format!("{place}: {why}{}", if why.ends_with(['.', '?']) { "" } else { "." })
        };
        let more = (mistakes.len() > MAX_MISTAKES).then(|| format!("and {} more.", mistakes.len() - MAX_MISTAKES));
        let lines: Vec<_> = mistakes.iter().take(MAX_MISTAKES).map(line).chain(more).collect();
        return Err(Failure::usage(format!("no test was written.\n{}", lines.join("\n"))));
    };
    let Some(file) = output else { return report(json!({"text": test.trim_end()}), invocation.wants_json()) };
    inspect::write_whole(file, test.as_bytes()).map_err(|error| {
        Failure::new(ErrorKind::File, format!("{} cannot be written: {}.", file.display(), error.kind()))
    })?;
    report(
        json!({"text": format!("wrote {}", file.display()), "file": file.to_string_lossy()}),
        invocation.wants_json(),
    )
}

struct Reader<'a> {
    /// The test's folder.
    home: &'a Path,
    statements: Vec<Placed>,
    mistakes: Vec<(String, String)>,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    includes: usize,
}

/// The text of a template that has no variable and no secret.
fn plain(text: &str) -> Option<String> {
    template::tokens(text)
        .ok()?
        .into_iter()
        .map(|token| if let Token::Text(text) = token { Some(text) } else { None })
        .collect()
}

impl Reader<'_> {
    fn read(&mut self, path: &Path) -> Result<(), String> {
        let unread = |why: &dyn std::fmt::Display| format!("{} cannot be read: {why}", path.display());
        let whole = path.canonicalize().map_err(|error| unread(&error.kind()))?;
        if self.open.contains(&whole) {
            return Err(format!("{} would include itself", path.display()));
        }
        if !whole.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES) {
            return Err(unread(&"it is no file of at most 32 MiB"));
        }
        let parsed = tabhand_flow::parse(&std::fs::read_to_string(path).map_err(|error| unread(&error))?);
        let (folder, place) =
            (path.parent().unwrap_or(Path::new("")), |line: usize| format!("{}:{line}", path.display()));
        self.mistakes.extend(parsed.mistakes.into_iter().map(|(line, why)| (place(line), why)));
        self.open.push(whole);
        for (mut statement, source) in parsed.statements {
            let outcome = match &mut statement {
                Statement::Include(name) => self.include(name, folder),
                Statement::Step(step) => self.complete(step, folder),
                _ => Ok(()),
            };
            match outcome {
                Err(why) => self.mistakes.push((place(source.line), why)),
                Ok(()) if matches!(statement, Statement::Include(_)) => {}
                Ok(()) => self.statements.push(Placed { statement, place: place(source.line), text: source.text }),
            }
        }
        self.open.pop();
        Ok(())
    }

    fn include(&mut self, name: &str, folder: &Path) -> Result<(), String> {
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(format!("a flow has at most {MAX_INCLUDES} includes, with those of the flows in it"));
        }
        self.read(
            &folder
                .join(plain(name).ok_or("an include is taken in when the test is written, so it takes no variable")?),
        )
    }

    /// Checks a step's texts as a replay would, and writes them as Playwright needs them.
    fn complete(&self, step: &mut Step, folder: &Path) -> Result<(), String> {
        let rewrite = |text: &mut String, change: &dyn Fn(&str) -> tabhand::Result<String>| {
            if let Some(plain) = plain(text) {
                *text = template::literal(&change(&plain).map_err(|error| error.to_string())?, &[]);
            }
            Ok::<(), String>(())
        };
        match step {
            Step::Open(url) | Step::OpenTab(Some(url)) => rewrite(url, &inspect::complete_url),
            Step::Press(key, _) => rewrite(key, &inspect::spell_key),
            Step::Click(_, click) => click.modifiers.iter_mut().try_for_each(|key| {
                inspect::check_modifier(key).map_err(|error| error.to_string())?;
                rewrite(key, &inspect::spell_key)
            }),
            Step::Emulate(name, value) => {
                rewrite(value, &|it| EmulateOptions::default().set(name, it).map(|_| it.into()))
            }
            Step::Upload(_, paths) => paths.iter_mut().try_for_each(|path| self.move_path(path, folder)),
            Step::Mock(pattern, status, body) => {
                rewrite(pattern, &|it| Mock::new(it, *status, "").map(|_| it.into()))?;
                if let MockBody::File(path) = body { self.move_path(path, folder) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    /// A flow's path starts at its folder, and a test's at the test's.
    fn move_path(&self, path: &mut String, folder: &Path) -> Result<(), String> {
        match plain(path) {
            Some(name) if !folder.join(&name).is_file() => {
                return Err(format!("there is no file {:?}. A path starts at the flow's folder", folder.join(name)));
            }
            Some(name) => *path = template::literal(&path_from(self.home, &folder.join(name)), &[]),
            None => {
                // The test takes what follows `/./` as it is, if that turns out to be a whole path.
                let way = path_from(self.home, folder);
                path.insert_str(0, &template::literal(&format!("{}/./", if way.is_empty() { "." } else { &way }), &[]));
            }
        }
        Ok(())
    }
}
