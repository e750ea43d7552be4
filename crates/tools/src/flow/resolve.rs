//! Makes a parsed flow ready to replay: takes in the flows that it includes, fills in its variables, and
//! checks its addresses, keys and files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tabhand_core::{EmulateOptions, Mock, Result, inspect};
use tabhand_flow::{Mistake, MockBody, Source, Statement, Step};

use super::scope::Scope;
use super::{Flow, Resolved, Variables};
use crate::source::{self, Mistakes, file_name};

/// A few files that each include the next twice would otherwise make millions of steps.
const MAX_INCLUDES: usize = 200;

pub(super) fn flow(text: &str, path: Option<&Path>, given: &Variables, is_job: bool) -> Result<Flow> {
    let inputs = given.keys().filter(|_| is_job).cloned().collect();
    let flow = Flow { steps: Vec::new(), scope: Scope::with_inputs(inputs), sites: None };
    let mut reader = Reader { flow, given, is_job, open: Vec::new(), includes: 0, mistakes: Mistakes::default() };
    reader.read(text, path);
    reader.mistakes.finish(reader.flow)
}

struct Reader<'a> {
    flow: Flow,
    given: &'a Variables,
    is_job: bool,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    includes: usize,
    mistakes: Mistakes,
}

impl Reader<'_> {
    fn read(&mut self, text: &str, path: Option<&Path>) {
        // An agent need not know where jobs are kept.
        let name = path.map(|path| if self.is_job { Path::new(path.file_name().unwrap_or_default()) } else { path });
        let file: Arc<str> = name.map_or("flow".into(), |name| name.display().to_string().into());
        let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let (mut parsed, mut declared) = (tabhand_flow::parse(text), Vec::new());
        let outer: Vec<String> = self.flow.scope.names().map(Into::into).collect();
        self.open.push(path.and_then(|path| path.canonicalize().ok()).unwrap_or_default());
        for (statement, source) in parsed.statements {
            let (line, scope) = (source.line, &mut self.flow.scope);
            let outcome = match statement {
                Statement::Var(name, _) if declared.contains(&name) => Err((line, format!("{name} is declared twice"))),
                Statement::Var(name, default) => {
                    declared.push(name.clone());
                    // A value from the including flow beats this one's.
                    let outcome =
                        if outer.contains(&name) { Ok(()) } else { scope.declare(&name, self.given, default) };
                    outcome.map_err(|why| (line, why))
                }
                Statement::Include(name) => self.include(&name, folder).map_err(|why| (line, why)),
                Statement::Step(step) => resolve(step, source, &file, scope, folder).map(|it| self.flow.steps.push(it)),
                Statement::Follows(mut locator) => {
                    let filled =
                        locator.texts_mut().try_for_each(|text| scope.fill(text, &mut Vec::new()).map(|it| *text = it));
                    self.flow.steps.last_mut().into_iter().for_each(|last| last.follows = Some(locator.clone()));
                    filled.map_err(|why| (line, why))
                }
                Statement::Comment(_) => Ok(()),
            };
            parsed.mistakes.extend(outcome.err());
        }
        self.open.pop();
        parsed.mistakes.sort_by_key(|(line, _)| *line);
        for (line, why) in parsed.mistakes {
            self.mistakes.add(format!("{file}:{line}"), self.flow.conceal(&why));
        }
    }

    fn include(&mut self, name: &str, folder: &Path) -> Result<(), String> {
        let path = folder.join(self.flow.scope.fill(name, &mut Vec::new())?);
        let whole = path.canonicalize().ok().filter(|whole| whole.is_file());
        let whole = whole.ok_or_else(|| format!("there is no file {path:?}. A path starts at the flow's folder"))?;
        if self.open.contains(&whole) {
            return Err(format!("{} would include itself", path.display()));
        }
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(format!("a flow has at most {MAX_INCLUDES} includes, with those of the flows in it"));
        }
        self.read(&source::read(&path).map_err(|error| error.to_string())?, Some(&path));
        Ok(())
    }
}

fn resolve(mut step: Step, source: Source, file: &Arc<str>, scope: &Scope, folder: &Path) -> Result<Resolved, Mistake> {
    let mut secrets = Vec::new();
    let is_address = matches!(step, Step::Open(_) | Step::OpenTab(_));
    for text in step.texts_mut() {
        let filled = if is_address { scope.fill_address(text, &mut secrets) } else { scope.fill(text, &mut secrets) };
        *text = filled.map_err(|why| (source.line, why))?;
    }
    for (locator, line) in step.locators_mut().into_iter().zip(&source.locator_lines) {
        for text in locator.texts_mut() {
            *text = scope.fill_name(text, &mut secrets).map_err(|why| (*line, why))?;
        }
    }
    if let Step::Click(_, click) = &step {
        let checked = click.modifiers.iter().try_for_each(|key| inspect::check_modifier(key));
        checked.map_err(|error| (source.modifier_line, error.to_string()))?;
    }
    complete(&mut step, !secrets.is_empty(), scope.has_inputs(), folder).map_err(|why| (source.line, why))?;
    Ok(Resolved { step, file: file.clone(), source, secrets, follows: None })
}

/// Checks a step's filled texts, and writes its addresses and paths in full.
fn complete(step: &mut Step, has_secret: bool, has_inputs: bool, folder: &Path) -> Result<(), String> {
    match step {
        Step::Open(_) | Step::OpenTab(_) if has_secret => {
            return Err("a secret is only typed into fields. Put a variable in the address instead".into());
        }
        Step::Open(url) | Step::OpenTab(Some(url)) => {
            *url = inspect::complete_url(url).map_err(|error| error.to_string())?;
        }
        // A model's path is judged by the rules for uploads alone, which do not tell it what files there are.
        Step::Upload(..) if has_inputs => {}
        Step::Upload(_, names) => {
            for name in names {
                let path = folder.join(&name);
                if !path.is_file() {
                    return Err(format!("there is no file {path:?}. A path starts at the flow's folder"));
                }
                *name = path.into_os_string().into_string().map_err(|path| format!("{path:?} is not UTF-8"))?;
            }
        }
        Step::Mock(..) if has_secret => {
            return Err("a fixed response holds no secret. Write plain braces as ${{".into());
        }
        Step::Mock(pattern, status, body) => {
            if let MockBody::File(name) = body {
                *name = folder.join(&name).to_string_lossy().into();
            }
            mock(pattern, *status, body).map_err(|error| error.to_string())?;
        }
        Step::Emulate(name, value) => {
            _ = EmulateOptions::default().set(name, value).map_err(|error| error.to_string())?
        }
        Step::Press(key, _) => inspect::check_key(key).map_err(|error| error.to_string())?,
        Step::Wait(wait) if wait.text.iter().chain(&wait.gone).any(|text| text.trim().is_empty()) => {
            return Err("the text to wait for is empty".into());
        }
        Step::Snapshot(name) => *name = file_name(name)?,
        _ => {}
    }
    Ok(())
}

fn mock(pattern: &str, status: u16, body: &MockBody) -> Result<Mock> {
    match body {
        MockBody::Text(text) => Mock::new(pattern, status, text),
        MockBody::File(path) => Mock::from_file(pattern, status, Path::new(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistakes(steps: &str) -> String {
        Flow::parse(&format!("tabhand flow 1\n{steps}"), &Variables::new()).unwrap_err().to_string()
    }

    #[test]
    fn a_mistake_has_its_line_and_cause() {
        for (steps, told) in [
            ("\n# hm\nclik button \"Go\"\n  or id=go", "flow:4: there is no step \"clik\". Did you mean click?"),
            ("click e5", "flow:2: a ref does not last"),
            ("click button \"Go\" # now", "A comment takes a line of its own"),
            ("click id=go # now", "flow:2: a comment takes a line of its own"),
            ("type textbox \"Name\" \"Ada\"", "The text comes first"),
            (
                "var user = \"a\"\nclick row \"${usr}\" >> button",
                "flow:3: no var line above declares \"usr\". Did you mean user?",
            ),
            ("var user = \"a\"\nclick css=#${user}", "flow:3: a selector takes no variable"),
            ("var pin\nback", "flow:2: pin has no value. Set TABHAND_VAR_PIN"),
            ("open \"/orders\"", "is not a URL"),
            ("type \"a\u{a0}b\" into textbox", "flow:2: the text holds a no-break space"),
            ("press Entr", "flow:2: "),
            ("drag link \"a\"", "flow:2: drag needs an onto line"),
            ("back\nor id=a", "flow:3: or gives a fallback"),
            ("upload \"none.csv\" to button", "there is no file"),
            ("mock \"/a\" \"b\"", "a status must come after"),
            ("mock \"a\" 200", "would match no address"),
            ("mock \"/a\" 200 file \"none.json\"", "none.json cannot be read"),
            ("emulate viewport \"wide\"", "viewport must be a size"),
            ("wait 5000 for \"a\"", "whole seconds"),
            ("snapshot \"../a\"", "names a file"),
            ("", "flow:1: the flow has no step"),
        ] {
            assert!(mistakes(steps).contains(told), "{steps}: {}", mistakes(steps));
        }
        assert_eq!(mistakes("bak\nback\nreload now").lines().count(), 2);
        let newer = Flow::parse("tabhand flow 2\nback", &Variables::new()).unwrap_err().to_string();
        assert!(newer.starts_with("flow:1: this is version 2"), "{newer}");
    }

    #[test]
    fn an_included_flow_takes_the_outer_variables_and_keeps_its_own_folder() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            inspect::write_whole(&path, format!("tabhand flow 1\n{text}").as_bytes()).unwrap();
            path
        };
        write("parts/a.txt", "");
        write("parts/in.flow", "var user = \"ada\"\ntype \"${user}\" into textbox\nupload \"a.txt\" to button");
        write("parts/loop.flow", "include \"../outer.flow\"");
        let load = |text: &str| Flow::load(write("outer.flow", text), &Variables::new());

        let flow = load("var user = \"ben\"\ninclude \"parts/in.flow\"\ninclude \"parts/in.flow\"\nback").unwrap();
        assert!(matches!(&flow.steps[2].step, Step::Type(_, typed) if typed == "ben"));
        assert!(flow.steps.len() == 5 && flow.steps[1].place().ends_with("in.flow:4"));
        for (text, told) in [
            ("include \"parts/loop.flow\"", "outer.flow would include itself"),
            ("include \"none.flow\"", "outer.flow:2: there is no file"),
            ("include \"parts/in.flow\"\nvar user = \"ben\"", "outer.flow:3: an included flow has declared user"),
            ("click button\ninclude \"parts/in.flow\"\nor id=a", "outer.flow:4: or gives a fallback"),
            (&"include \"parts/in.flow\"\n".repeat(201), "at most 200 includes"),
        ] {
            let why = load(text).unwrap_err().to_string();
            assert!(why.contains(told), "{why}");
        }
    }

    #[test]
    fn a_value_is_never_read_as_syntax() {
        let value = "x\" >> css=${b} $$ {{pin}}";
        let text =
            "\u{feff}Tabhand  Flow 1\r\nvar a\r\n\r\n\tTYPE \"$$${a} $5 ${{x}}\"  Into row \"${a}\" >> textbox \r\n";
        let flow = Flow::parse(text, &Variables::from([("a".into(), value.into())])).unwrap();
        let Step::Type(element, typed) = &flow.steps[0].step else { panic!("{flow:?}") };
        assert_eq!(*typed, format!("${value} $5 {{{{x}}}}"));
        assert_eq!(element[0].to_string(), format!("row {} >> textbox", tabhand_snapshot::quote(value)));
        assert!(flow.steps[0].secrets.is_empty());
    }
}
