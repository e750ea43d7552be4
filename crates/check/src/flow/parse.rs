//! Reads the flow format. One step a line, with its locator last; `or`, `onto`, `at` and `with` lines add to it.

use std::path::Path;
use std::time::Duration;

use tabhand_backend::Button;
use tabhand_core::inspect::{self, FLOW_HEADER};
use tabhand_core::{Answer, ClickOptions, Direction, Result, TabAction, WaitOptions};
use tabhand_snapshot::{Locator, Part, Wanted, read_quoted, shorten};

use super::template::Scope;
use super::{Deed, Element, Expectation, Flow, Step, Variables};
use crate::source::{self, Mistakes, check_header, file_name, suggestion};

#[rustfmt::skip]
const VERBS: &[&str] = &[
    "open", "back", "forward", "reload", "click", "double-click", "triple-click", "right-click", "middle-click", "hover",
    "drag", "type", "set", "select", "upload", "press", "scroll", "dialog", "tab", "wait", "expect", "snapshot", "var",
];
const ADDITIONS: &[&str] = &["or", "onto", "at", "with"];
const MAX_WAIT_SECONDS: u64 = 600;

type Read<T> = Result<T, String>;

pub(super) fn flow(text: &str, name: &str, folder: &Path, given: &Variables) -> Result<Flow> {
    let text = source::plain(text);
    let (mut flow, mut mistakes) =
        (Flow { name: name.into(), steps: Vec::new(), scope: Scope::default() }, Mistakes::default());
    let mut lines = source::lines(&text);
    let (first, header) = lines.next().unwrap_or((1, ""));
    if let Err(why) = check_header(header, FLOW_HEADER) {
        mistakes.add(flow.place(first), why);
        return mistakes.finish(flow);
    }
    let (mut is_broken, mut has_steps) = (false, false);
    for (number, text) in lines {
        let mut line = Line { number, rest: text.trim(), scope: &flow.scope, secrets: Vec::new() };
        let verb = line.word();
        let outcome = match verb.as_str() {
            "var" => declaration(line).and_then(|(name, default)| flow.scope.declare(name, given.get(name), default)),
            // What adds to a wrong step would only be reported again.
            _ if ADDITIONS.contains(&verb.as_str()) && is_broken => continue,
            _ if ADDITIONS.contains(&verb.as_str()) => {
                line.add_to(&verb, flow.steps.last_mut().map(|step| &mut step.deed))
            }
            _ => {
                let deed = line.deed(&verb, folder).and_then(|deed| line.end().map(|()| deed));
                (is_broken, has_steps) = (deed.is_err(), true);
                deed.map(|deed| {
                    flow.steps.push(Step { line: number, source: text.trim().into(), deed, secrets: line.secrets })
                })
            }
        };
        outcome.unwrap_or_else(|why| mistakes.add(flow.place(number), flow.conceal(&why)));
    }
    for step in &flow.steps {
        match &step.deed {
            Deed::Drag(_, to) if to.is_empty() => {
                mistakes.add(flow.place(step.line), "drag needs an onto line below it")
            }
            Deed::Click(element, options) if element.is_empty() && options.point.is_none() => {
                mistakes.add(flow.place(step.line), "a click on the screen needs a line such as `at 40 120` below it");
            }
            _ => {}
        }
    }
    if !has_steps {
        mistakes.add(flow.place(first), "the flow has no step. Begin with open \"URL\"");
    }
    mistakes.finish(flow)
}

fn declaration<'a>(mut line: Line<'a, '_>) -> Read<(&'a str, Option<String>)> {
    let Some((name, value)) = line.rest.split_once('=') else { return Ok((line.rest, None)) };
    line.rest = value.trim_start();
    let value = line.text()?;
    line.end().map(|()| (name.trim(), Some(value)))
}

/// What is left of a line.
struct Line<'a, 'b> {
    number: usize,
    rest: &'a str,
    scope: &'b Scope,
    secrets: Vec<String>,
}

impl Line<'_, '_> {
    fn word(&mut self) -> String {
        let end = self.rest.find(|c: char| c.is_whitespace() || "\"'~".contains(c)).unwrap_or(self.rest.len());
        let word = self.rest[..end].to_lowercase();
        self.rest = self.rest[end..].trim_start();
        word
    }

    /// Passes over this word, if it comes next.
    fn takes(&mut self, word: &str) -> bool {
        let before = self.rest;
        let is_next = self.word() == word;
        self.rest = if is_next { self.rest } else { before };
        is_next
    }

    fn choice<T: Clone>(&mut self, choices: &[(&str, T)]) -> Read<T> {
        let word = self.word();
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let found = choices.iter().find(|(name, _)| *name == word);
        found.map(|(_, value)| value.clone()).ok_or_else(|| format!("one of {} must come next", names.join(", ")))
    }

    fn text(&mut self) -> Read<String> {
        let (text, rest) = read_quoted(self.rest)?;
        // It comes unseen with text that is pasted from a web page, and would be typed.
        if self.rest[..self.rest.len() - rest.len()].trim_end().contains('\u{a0}') {
            return Err("the text holds a no-break space. Write a plain one, or \\u00a0 if it is meant".into());
        }
        self.rest = rest;
        self.scope.fill(&text, &mut self.secrets)
    }

    fn texts(&mut self) -> Read<Vec<String>> {
        let mut texts = vec![self.text()?];
        while self.rest.starts_with(['"', '\'']) {
            texts.push(self.text()?);
        }
        Ok(texts)
    }

    fn optional_text(&mut self) -> Read<Option<String>> {
        (!self.rest.is_empty()).then(|| self.text()).transpose()
    }

    fn wanted(&mut self) -> Read<Wanted> {
        let (wanted, rest) = Wanted::read(self.rest)?;
        self.rest = rest;
        Ok(Wanted { text: self.scope.fill(&wanted.text, &mut self.secrets)?, ..wanted })
    }

    fn url(&mut self) -> Read<String> {
        let url = self.text()?;
        if !self.secrets.is_empty() {
            return Err("a secret is only typed into fields. Put a variable in the address instead".into());
        }
        inspect::complete_url(&url).map_err(|error| error.to_string())
    }

    fn locator(&mut self) -> Read<Locator> {
        let written = std::mem::take(&mut self.rest);
        let is_ref = written.trim_start_matches('@').strip_prefix('e').is_some_and(|rest| rest.parse::<u32>().is_ok());
        if is_ref {
            return Err(format!("a ref does not last. `tabhand locator {written}` prints a locator that does"));
        }
        let comment =
            |why| if written.contains(" #") { format!("{why}. A comment takes a line of its own") } else { why };
        let mut locator: Locator = written.parse().map_err(comment)?;
        for part in locator.parts() {
            let Part::Selector(selector) = part else { continue };
            if selector.query().contains("${") {
                return Err("a selector takes no variable. Put it in a name, such as row \"${user}\"".into());
            }
            if selector.query().contains(" # ") {
                return Err("a comment takes a line of its own".into());
            }
        }
        for text in locator.texts_mut() {
            *text = self.scope.fill(text, &mut self.secrets)?;
        }
        Ok(locator)
    }

    fn element(&mut self) -> Read<Element> {
        Ok(vec![(self.number, self.locator()?)])
    }

    /// Texts, and then an element after `in`, `into` or `to`.
    fn texts_for_element(&mut self) -> Read<(Vec<String>, Element)> {
        let texts = self
            .texts()
            .map_err(|why| format!("{why}. The text comes first, as in type \"Ada\" into textbox \"Name\""))?;
        self.choice(&[("in", ()), ("into", ()), ("to", ())])?;
        Ok((texts, self.element()?))
    }

    fn end(&self) -> Read<()> {
        match self.rest {
            "" => Ok(()),
            rest if rest.starts_with('#') => Err("a comment takes a line of its own".into()),
            rest => Err(format!("{:?} was not expected at the end", shorten(rest, 40))),
        }
    }

    fn deed(&mut self, verb: &str, folder: &Path) -> Read<Deed> {
        Ok(match verb {
            "open" => Deed::Open(self.url()?),
            "back" => Deed::Back,
            "forward" => Deed::Forward,
            "reload" => Deed::Reload,
            "click" => self.click(Button::Left, 1)?,
            "double-click" => self.click(Button::Left, 2)?,
            "triple-click" => self.click(Button::Left, 3)?,
            "right-click" => self.click(Button::Right, 1)?,
            "middle-click" => self.click(Button::Middle, 1)?,
            "hover" => Deed::Hover(self.element()?),
            "drag" => Deed::Drag(self.element()?, Vec::new()),
            "type" => match self.texts_for_element()? {
                (mut texts, element) if texts.len() == 1 => Deed::Type(element, texts.remove(0)),
                _ => return Err("type takes one text. Write a quote inside it as \\\"".into()),
            },
            "set" => self.texts_for_element().map(|(values, element)| Deed::Set(element, values))?,
            "select" => self.texts_for_element().map(|(values, element)| Deed::Select(element, values))?,
            "upload" => {
                let (names, element) = self.texts_for_element()?;
                let paths: Vec<_> = names.iter().map(|name| folder.join(name)).collect();
                if let Some(missing) = paths.iter().find(|path| !path.is_file()) {
                    return Err(format!("there is no file {missing:?}. A path starts at the flow's folder"));
                }
                Deed::Upload(element, paths)
            }
            "press" => {
                let is_quoted = self.rest.starts_with(['"', '\'']);
                let key = if is_quoted { self.text()? } else { std::mem::take(&mut self.rest).into() };
                inspect::check_key(&key).map_err(|error| error.to_string())?;
                Deed::Press(key)
            }
            "scroll" => {
                use Direction::{Bottom, Down, Left, Right, Top, Up};
                let ways =
                    [("up", Up), ("down", Down), ("left", Left), ("right", Right), ("top", Top), ("bottom", Bottom)];
                let direction = self.choice(&ways)?;
                Deed::Scroll(if self.takes("in") { self.element()? } else { Vec::new() }, direction)
            }
            "dialog" if self.choice(&[("accept", true), ("dismiss", false)])? => {
                Deed::Dialog(Answer::Accept(self.optional_text()?))
            }
            "dialog" => Deed::Dialog(Answer::Dismiss),
            "tab" => Deed::Tabs(self.tab_action()?),
            "wait" => Deed::Wait(self.wait()?),
            "expect" if self.takes("no") => Deed::Expect(Expectation::Gone(self.locator()?)),
            "expect" if self.takes("url") => Deed::Expect(Expectation::Url(self.wanted()?)),
            "expect" if self.takes("title") => Deed::Expect(Expectation::Title(self.wanted()?)),
            "expect" => Deed::Expect(Expectation::Shown(self.locator()?)),
            "snapshot" => Deed::Snapshot(file_name(&self.text()?)?),
            _ => {
                let advice = suggestion(verb, &[VERBS, ADDITIONS].concat());
                return Err(format!("there is no step {:?}. {advice}", shorten(verb, 40)));
            }
        })
    }

    fn click(&mut self, button: Button, count: u8) -> Read<Deed> {
        let mut options = ClickOptions::default();
        (options.button, options.count) = (button, Some(count));
        Ok(Deed::Click(if self.takes("screen") { Vec::new() } else { self.element()? }, options))
    }

    fn tab_action(&mut self) -> Read<TabAction> {
        let action = self.choice(&[("open", "open"), ("switch", "switch"), ("close", "close")])?;
        let mut number = || self.word().parse().map_err(|_| format!("tab {action} takes a tab's number"));
        Ok(match action {
            "switch" => TabAction::Switch(number()?),
            "open" => TabAction::Open((!self.rest.is_empty()).then(|| self.url()).transpose()?),
            _ if self.rest.is_empty() => TabAction::Close(None),
            _ => TabAction::Close(Some(self.word().parse().map_err(|_| "tab close takes a tab's number")?)),
        })
    }

    fn wait(&mut self) -> Read<WaitOptions> {
        let mut options = WaitOptions::default();
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let seconds = self.word().strip_suffix('s').and_then(|seconds| seconds.parse().ok());
            let seconds = seconds.filter(|seconds| *seconds <= MAX_WAIT_SECONDS);
            options.timeout =
                Some(Duration::from_secs(seconds.ok_or("a wait's limit is in whole seconds, from 0s to 600s")?));
        }
        if self.takes("for") || self.rest.starts_with(['"', '\'']) {
            options.text = Some(self.text()?);
        }
        if self.takes("gone") {
            options.gone = Some(self.text()?);
        }
        if options.text.iter().chain(&options.gone).any(|text| text.trim().is_empty()) {
            return Err("the text to wait for is empty".into());
        }
        Ok(options)
    }

    fn add_to(mut self, word: &str, deed: Option<&mut Deed>) -> Read<()> {
        match (word, deed) {
            ("onto", Some(Deed::Drag(_, to))) if to.is_empty() => *to = self.element()?,
            ("or", deed) => {
                let element = deed
                    .and_then(Deed::last_element)
                    .ok_or("or gives a fallback, so it goes below a step that acts on an element")?;
                element.extend(self.element()?);
            }
            ("at", Some(Deed::Click(_, options))) if options.point.is_none() => {
                let mut number = || self.word().parse::<f64>().ok().filter(|number| number.is_finite());
                options.point = Some(number().zip(number()).ok_or("at takes two numbers, such as `at 40 120`")?);
            }
            ("with", Some(Deed::Click(_, options))) if !self.rest.is_empty() => {
                for key in std::mem::take(&mut self.rest).split_whitespace() {
                    inspect::check_modifier(key).map_err(|error| error.to_string())?;
                    options.modifiers.push(key.into());
                }
            }
            ("onto", _) => return Err("onto goes once below a drag".into()),
            _ => return Err(format!("{word} goes once below a click, as in `at 40 120` or `with Shift`")),
        }
        self.end()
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
        let Deed::Type(element, typed) = &flow.steps[0].deed else { panic!("{flow:?}") };
        assert_eq!(*typed, format!("${value} $5 {{{{x}}}}"));
        assert_eq!(element[0].1.to_string(), format!("row {} >> textbox", tabhand_snapshot::quote(value)));
        assert!(flow.steps[0].secrets.is_empty());
    }
}
