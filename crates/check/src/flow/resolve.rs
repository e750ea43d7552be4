//! Makes a parsed flow ready to replay: fills in its variables, and checks its addresses, keys and files.

use std::path::Path;

use tabhand_core::{Result, inspect};
use tabhand_flow::{Mistake, Source, Statement, Step};

use super::scope::Scope;
use super::{Flow, Resolved, Variables};
use crate::source::{Mistakes, file_name};

pub(super) fn flow(text: &str, name: &str, folder: &Path, given: &Variables) -> Result<Flow> {
    let mut flow = Flow { name: name.into(), steps: Vec::new(), scope: Scope::default() };
    let mut parsed = tabhand_flow::parse(text);
    for (statement, source) in parsed.statements {
        let outcome = match statement {
            Statement::Var(name, default) => {
                let default = default.map(|text| flow.scope.fill(&text, &mut Vec::new())).transpose();
                let declared = default.and_then(|default| flow.scope.declare(&name, given.get(&name), default));
                declared.map_err(|why| (source.line, why))
            }
            Statement::Step(step) => resolve(step, source, &flow.scope, folder).map(|step| flow.steps.push(step)),
            Statement::Comment(_) => Ok(()),
        };
        parsed.mistakes.extend(outcome.err());
    }
    parsed.mistakes.sort_by_key(|(line, _)| *line);
    let mut mistakes = Mistakes::default();
    parsed.mistakes.iter().for_each(|(line, why)| mistakes.add(flow.place(*line), flow.conceal(why)));
    mistakes.finish(flow)
}

fn resolve(mut step: Step, source: Source, scope: &Scope, folder: &Path) -> Result<Resolved, Mistake> {
    let mut secrets = Vec::new();
    for text in step.texts_mut() {
        *text = scope.fill(text, &mut secrets).map_err(|why| (source.line, why))?;
    }
    for (locator, line) in step.locators_mut().into_iter().zip(&source.locator_lines) {
        for text in locator.texts_mut() {
            *text = scope.fill(text, &mut secrets).map_err(|why| (*line, why))?;
        }
    }
    if let Step::Click(_, click) = &step {
        let checked = click.modifiers.iter().try_for_each(|key| inspect::check_modifier(key));
        checked.map_err(|error| (source.modifier_line, error.to_string()))?;
    }
    complete(&mut step, !secrets.is_empty(), folder).map_err(|why| (source.line, why))?;
    Ok(Resolved { step, source, secrets })
}

/// Checks a step's filled texts, and writes its addresses and paths in full.
fn complete(step: &mut Step, has_secret: bool, folder: &Path) -> Result<(), String> {
    match step {
        Step::Open(_) | Step::OpenTab(_) if has_secret => {
            return Err("a secret is only typed into fields. Put a variable in the address instead".into());
        }
        Step::Open(url) | Step::OpenTab(Some(url)) => {
            *url = inspect::complete_url(url).map_err(|error| error.to_string())?;
        }
        Step::Upload(_, names) => {
            for name in names {
                let path = folder.join(&name);
                if !path.is_file() {
                    return Err(format!("there is no file {path:?}. A path starts at the flow's folder"));
                }
                *name = path.into_os_string().into_string().map_err(|path| format!("{path:?} is not UTF-8"))?;
            }
        }
        Step::Press(key) => inspect::check_key(key).map_err(|error| error.to_string())?,
        Step::Wait(wait) if wait.text.iter().chain(&wait.gone).any(|text| text.trim().is_empty()) => {
            return Err("the text to wait for is empty".into());
        }
        Step::Snapshot(name) => *name = file_name(name)?,
        _ => {}
    }
    Ok(())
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
