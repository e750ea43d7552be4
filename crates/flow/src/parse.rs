//! Reads the flow format. One step a line, with its locator last; lines such as `or` and `at` add to it.

use std::time::Duration;

use tabhand_snapshot::{Locator, Part, Wanted, read_quoted, shorten};

use crate::source::{self, check_header, suggestion};
use crate::{
    Click, ClickKind, Direction, Element, Expectation, Gesture, HEADER, MockBody, Reading, Request, Side, Statement,
    Step, Wait, template,
};

#[rustfmt::skip]
const VERBS: &[&str] = &[
    "open", "back", "forward", "reload", "click", "double-click", "triple-click", "right-click", "middle-click", "hover",
    "drag", "type", "set", "select", "upload", "press", "scroll", "dialog", "tab", "wait", "expect", "snapshot", "var",
    "append", "insert", "include", "mock", "unmock", "emulate", "right-double-click", "right-triple-click",
    "middle-double-click", "middle-triple-click", "replace", "pause", "read", "table", "when", "end", "follows",
];
const ADDITIONS: &[&str] = &["or", "onto", "at", "with", "by", "hold", "times", "before", "after"];
const MAX_HOLD_SECONDS: f64 = 30.0;
/// How often one step may press a key.
pub const MAX_PRESSES: u32 = 200;
const MAX_WAIT_SECONDS: u64 = 600;

type Read<T> = Result<T, String>;

/// A line's number, and what is wrong with it.
pub type Mistake = (usize, String);

/// A flow's text, read as far as it could be.
#[derive(Debug, Default)]
pub struct Parsed {
    /// The statements that are right.
    pub statements: Vec<(Statement, Source)>,
    /// Every mistake, so that one run shows them all.
    pub mistakes: Vec<Mistake>,
}

/// Where a statement was written.
#[derive(Debug, Clone, Default)]
pub struct Source {
    /// The number of its first line.
    pub line: usize,
    /// That line.
    pub text: String,
    /// The line of each of [`Step::locators`].
    pub locator_lines: Vec<usize>,
    /// The line of a click's `with`.
    pub modifier_line: usize,
}

/// Reads a flow's syntax. Variables are not filled in, and keys, addresses and paths are not checked.
pub fn parse(text: &str) -> Parsed {
    let (text, mut parsed) = (source::plain(text), Parsed::default());
    let mut lines = source::lines(&text);
    let (first, header) = lines.next().unwrap_or((1, ""));
    if let Err(why) = check_header(header, HEADER) {
        parsed.mistakes.push((first, why));
        return parsed;
    }
    let (mut is_broken, mut has_steps) = (false, false);
    for (number, text) in lines {
        let mut line = Line { rest: text.trim() };
        let mut source = Source { line: number, text: line.rest.into(), ..Source::default() };
        let verb = line.word();
        let outcome = match verb.as_str() {
            "var" => line.declaration().map(|statement| parsed.statements.push((statement, source))),
            "include" => {
                let path = line.text().and_then(|path| line.end().map(|()| path));
                (is_broken, has_steps) = (path.is_err(), true);
                path.map(|path| parsed.statements.push((Statement::Include(path), source)))
            }
            "follows" if !has_steps => Err("follows goes below a step that acts on an element".into()),
            "follows" => line.locator().map(|locator| parsed.statements.push((Statement::Follows(locator), source))),
            // What adds to a wrong step would only be reported again.
            _ if ADDITIONS.contains(&verb.as_str()) && is_broken => continue,
            _ if ADDITIONS.contains(&verb.as_str()) => parsed.add_to_last_step(&verb, line, number),
            _ => {
                let step = line.step(&verb).and_then(|step| line.end().map(|()| step));
                (is_broken, has_steps) = (step.is_err(), true);
                step.map(|step| {
                    source.locator_lines = vec![number; step.locators().len()];
                    parsed.statements.push((Statement::Step(step), source));
                })
            }
        };
        parsed.mistakes.extend(outcome.err().map(|why| (number, why)));
    }
    let unfinished = parsed.statements.iter().filter_map(|(it, source)| Some((source.line, missing_line(it)?.into())));
    parsed.mistakes.extend(unfinished);
    parsed.check_blocks();
    if !has_steps {
        parsed.mistakes.push((first, "the flow has no step. Begin with open \"URL\"".into()));
    }
    parsed
}

fn missing_line(statement: &Statement) -> Option<&'static str> {
    match statement {
        Statement::Step(Step::Drag(_, None, Gesture { path, .. })) if path.is_empty() => {
            Some("drag needs an onto line below it, or one such as `by 40 0`")
        }
        Statement::Step(Step::Drag(None, _, Gesture { from: None, .. })) => {
            Some("a drag from the screen needs a line such as `at 40 120` below it")
        }
        Statement::Step(Step::Hover(None, None)) => {
            Some("hovering on the screen needs a line such as `at 40 120` below it")
        }
        Statement::Step(Step::Click(None, Click { point: None, .. })) => {
            Some("a click on the screen needs a line such as `at 40 120` below it")
        }
        _ => None,
    }
}

impl Parsed {
    fn check_blocks(&mut self) {
        let mut open = None;
        for (statement, Source { line, .. }) in &self.statements {
            let why = match statement {
                Statement::Step(Step::When(_)) => open.replace(*line).map(|_| "the when above needs its end first"),
                Statement::Step(Step::End) => open.take().is_none().then_some("end goes below a when"),
                Statement::Step(Step::Snapshot(_)) | Statement::Include(_) => {
                    open.map(|_| "this cannot stand between when and end")
                }
                _ => None,
            };
            self.mistakes.extend(why.map(|why| (*line, why.into())));
        }
        self.mistakes.extend(open.map(|line| (line, "when needs a line `end` below its steps".into())));
    }

    fn add_to_last_step(&mut self, word: &str, mut line: Line, number: usize) -> Read<()> {
        let last =
            match self.statements.iter_mut().rfind(|(it, _)| !matches!(it, Statement::Var(..) | Statement::Follows(_)))
            {
                Some((Statement::Step(step), source)) => Some((step, source)),
                _ => None,
            };
        let (step, source) = last.unzip();
        line.add_to(word, step)?;
        match (word, source) {
            ("or" | "onto" | "before" | "after", Some(source)) => source.locator_lines.push(number),
            ("with", Some(source)) => source.modifier_line = number,
            _ => {}
        }
        line.end()
    }
}

/// What is left of a line.
struct Line<'a> {
    rest: &'a str,
}

impl Line<'_> {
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

    fn is_at_quote(&self) -> bool {
        self.rest.starts_with(['"', '\''])
    }

    fn text(&mut self) -> Read<String> {
        let (text, rest) = read_quoted(self.rest)?;
        // It comes unseen with text that is pasted from a web page, and would be typed.
        if self.rest[..self.rest.len() - rest.len()].trim_end().contains('\u{a0}') {
            return Err("the text holds a no-break space. Write a plain one, or \\u00a0 if it is meant".into());
        }
        self.rest = rest;
        Ok(text)
    }

    fn texts(&mut self) -> Read<Vec<String>> {
        let mut texts = vec![self.text()?];
        while self.is_at_quote() {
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
        Ok(wanted)
    }

    fn locator(&mut self) -> Read<Locator> {
        let written = std::mem::take(&mut self.rest);
        let is_ref = written.trim_start_matches('@').strip_prefix('e').is_some_and(|rest| rest.parse::<u32>().is_ok());
        if is_ref {
            return Err(format!("a ref does not last. `tabhand locator {written}` prints a locator that does"));
        }
        let comment =
            |why| if written.contains(" #") { format!("{why}. A comment takes a line of its own") } else { why };
        let locator: Locator = written.parse().map_err(comment)?;
        for part in locator.parts() {
            let Part::Selector(selector) = part else { continue };
            if selector.is_words() {
                continue;
            }
            if selector.query().contains("${") {
                return Err("a selector takes no variable. Put it in a name, such as row \"${user}\"".into());
            }
            if selector.query().contains(" # ") {
                return Err("a comment takes a line of its own".into());
            }
        }
        Ok(locator)
    }

    fn element(&mut self) -> Read<Element> {
        Ok(vec![self.locator()?])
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

    fn declaration(&mut self) -> Read<Statement> {
        let (name, value) = self.rest.split_once('=').map_or((self.rest, None), |(name, value)| (name, Some(value)));
        self.rest = value.unwrap_or_default().trim_start();
        let (name, value) = (name.trim(), value.map(|_| self.text()).transpose()?);
        self.end()?;
        if !template::is_name(name) {
            return Err("a variable's name takes letters, digits and _. Write var name = \"value\"".into());
        }
        Ok(Statement::Var(name.into(), value))
    }

    fn step(&mut self, verb: &str) -> Read<Step> {
        if let Some((_, kind)) = ClickKind::WORDS.into_iter().find(|(word, _)| *word == verb) {
            let target = (!self.takes("screen")).then(|| self.element()).transpose()?;
            return Ok(Step::Click(target, Click { kind, ..Click::default() }));
        }
        Ok(match verb {
            "open" => Step::Open(self.text()?),
            "back" => Step::Back,
            "forward" => Step::Forward,
            "reload" => Step::Reload,
            "hover" => Step::Hover((!self.takes("screen")).then(|| self.element()).transpose()?, None),
            "drag" => {
                Step::Drag((!self.takes("screen")).then(|| self.element()).transpose()?, None, Gesture::default())
            }
            "type" | "append" => match self.texts_for_element()? {
                (texts, _) if texts.len() > 1 => {
                    return Err(format!("{verb} takes one text. Write a quote inside it as \\\""));
                }
                (mut texts, element) if verb == "type" => Step::Type(element, texts.remove(0)),
                (mut texts, element) => Step::Append(element, texts.remove(0)),
            },
            "replace" => {
                let phrase = self.text()?;
                self.choice(&[("with", ())])?;
                let text = self.text()?;
                self.choice(&[("in", ())])?;
                Step::Replace(self.element()?, phrase, text)
            }
            "pause" => Step::Pause(
                self.seconds(MAX_WAIT_SECONDS as f64).ok_or("pause takes up to 600 seconds, as in `pause 1.5s`")?,
            ),
            "insert" => Step::TypeAtCaret(self.text()?),
            "set" => self.texts_for_element().map(|(values, element)| Step::Set(element, values))?,
            "select" => self.texts_for_element().map(|(values, element)| Step::Select(element, values))?,
            "upload" => self.texts_for_element().map(|(paths, element)| Step::Upload(element, paths))?,
            "press" if self.is_at_quote() => Step::Press(self.text()?, 1),
            "press" => Step::Press(template::literal(std::mem::take(&mut self.rest), &[]), 1),
            "scroll" => {
                let direction = self.choice(&Direction::WORDS)?;
                Step::Scroll(self.takes("in").then(|| self.element()).transpose()?, direction)
            }
            "dialog" if self.choice(&[("accept", true), ("dismiss", false)])? => {
                Step::AcceptDialog(self.optional_text()?)
            }
            "dialog" => Step::DismissDialog,
            "tab" => self.tab_step()?,
            "mock" => self.mock()?,
            "unmock" => Step::Unmock,
            "emulate" => Step::Emulate(
                self.word(),
                self.text().map_err(|why| format!("{why}, as in emulate viewport \"390x844\""))?,
            ),
            "wait" => Step::Wait(self.wait()?),
            "expect" if self.takes("no") => Step::Expect(Expectation::Gone(self.locator()?)),
            "expect" if self.takes("url") => Step::Expect(Expectation::Url(self.wanted()?)),
            "expect" if self.takes("title") => Step::Expect(Expectation::Title(self.wanted()?)),
            "expect" if self.takes("sent") => Step::Expect(Expectation::Sent(self.request()?)),
            "read" | "table" => self.reading(verb)?,
            "when" => Step::When(self.locator()?),
            "end" => Step::End,
            "expect" => Step::Expect(Expectation::Shown(self.locator()?)),
            "snapshot" => Step::Snapshot(self.text()?),
            _ => {
                let advice = suggestion(verb, &[VERBS, ADDITIONS].concat());
                return Err(format!("there is no step {:?}. {advice}", shorten(verb, 40)));
            }
        })
    }

    fn request(&mut self) -> Read<Request> {
        let example = || "write it like expect sent POST \"/orders/*/pay\" 302".to_owned();
        let (method, path) = (self.word().to_uppercase(), self.text().map_err(|_| example())?);
        let status = Some(self.word()).filter(|word| !word.is_empty()).map(|word| word.parse().map_err(|_| example()));
        let is_right = path.starts_with('/') && !method.is_empty() && method.chars().all(|c| c.is_ascii_alphabetic());
        is_right.then_some(Request { method, path, status: status.transpose()? }).ok_or_else(example)
    }

    fn reading(&mut self, verb: &str) -> Read<Step> {
        let example = || format!("{verb} takes a name first, as in {verb} orders from region \"Orders\"");
        let name = self.rest.split_whitespace().next().unwrap_or_default().to_owned();
        if !template::is_name(&name) || self.word() == "from" {
            return Err(example());
        }
        let mut pages = 1;
        if verb == "table" && self.takes("over") {
            let count = self.word().parse().ok().filter(|count| (1..=1000).contains(count) && self.takes("pages"));
            pages = count.ok_or("over takes up to 1000 pages, as in table orders over 20 pages")?;
        }
        match (verb, self.takes("from").then(|| self.locator()).transpose()?) {
            ("table", locator) => Ok(Step::Read(name, Reading::Table(locator, pages))),
            (_, locator) => Ok(Step::Read(name, Reading::Text(locator.ok_or_else(example)?))),
        }
    }

    fn mock(&mut self) -> Read<Step> {
        let example = |why: String| format!("{why}. Write one like mock \"/api/items\" 200 file \"items.json\"");
        let pattern = self.text().map_err(example)?;
        let status = self.word().parse().map_err(|_| example("a status must come after the pattern".into()))?;
        let body = match self.takes("file") {
            true => self.text().map(MockBody::File),
            false => self.optional_text().map(|text| MockBody::Text(text.unwrap_or_default())),
        };
        Ok(Step::Mock(pattern, status, body.map_err(example)?))
    }

    fn tab_step(&mut self) -> Read<Step> {
        let action = self.choice(&[("open", "open"), ("switch", "switch"), ("close", "close")])?;
        match action {
            "open" => return self.optional_text().map(Step::OpenTab),
            "close" if self.rest.is_empty() => return Ok(Step::CloseTab(None)),
            _ => {}
        }
        let number = self.word().parse().map_err(|_| format!("tab {action} takes a tab's number"))?;
        Ok(if action == "switch" { Step::SwitchTab(number) } else { Step::CloseTab(Some(number)) })
    }

    fn wait(&mut self) -> Read<Wait> {
        let mut wait = Wait::default();
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let seconds = self.word().strip_suffix('s').and_then(|seconds| seconds.parse().ok());
            let seconds = seconds.filter(|seconds| *seconds <= MAX_WAIT_SECONDS);
            wait.seconds = Some(seconds.ok_or("a wait's limit is in whole seconds, from 0s to 600s")?);
        }
        if self.takes("for") || self.is_at_quote() {
            wait.text = Some(self.text()?);
        }
        if self.takes("gone") {
            wait.gone = Some(self.text()?);
        }
        Ok(wait)
    }

    fn seconds(&mut self, most: f64) -> Option<Duration> {
        let seconds: f64 = self.word().strip_suffix('s')?.parse().ok()?;
        (0.0..=most).contains(&seconds).then(|| Duration::from_secs_f64(seconds))
    }

    fn point(&mut self, word: &str) -> Read<(f64, f64)> {
        let mut number = || self.word().parse::<f64>().ok().filter(|number| number.is_finite());
        number().zip(number()).ok_or_else(|| format!("{word} takes two numbers, such as `{word} 40 120`"))
    }

    fn add_to(&mut self, word: &str, step: Option<&mut Step>) -> Read<()> {
        match (word, step) {
            ("onto" | "before" | "after", Some(Step::Drag(_, to @ None, gesture))) => {
                gesture.side = Side::WORDS.into_iter().find(|(it, _)| *it == word).and_then(|(_, side)| side);
                *to = Some(self.element()?);
            }
            ("or", step) => {
                let last = step.and_then(|step| step.elements_mut().into_iter().rfind(|element| !element.is_empty()));
                last.ok_or("or gives a fallback, so it goes below a step that acts on an element")?
                    .push(self.locator()?);
            }
            (
                "at",
                Some(
                    Step::Click(_, Click { point, .. })
                    | Step::Hover(_, point)
                    | Step::Drag(_, _, Gesture { from: point, .. }),
                ),
            ) if point.is_none() => {
                *point = Some(self.point(word)?);
            }
            ("by", Some(Step::Drag(_, _, gesture))) => gesture.path.push(self.point(word)?),
            ("hold", Some(Step::Click(_, Click { hold, .. }) | Step::Drag(_, _, Gesture { hold, .. })))
                if hold.is_none() =>
            {
                *hold = Some(self.seconds(MAX_HOLD_SECONDS).ok_or("hold takes up to 30 seconds, as in `hold 0.8s`")?);
            }
            ("times", Some(Step::Press(_, count @ 1))) => {
                let times = self.word().parse().ok().filter(|times| (1..=MAX_PRESSES).contains(times));
                *count = times.ok_or("times takes a whole number from 1 to 200")?;
            }
            ("with", Some(Step::Click(_, click))) if !self.rest.is_empty() => {
                click.modifiers.extend(std::mem::take(&mut self.rest).split_whitespace().map(str::to_owned));
            }
            ("by", _) => return Err("by goes below a drag".into()),
            ("hold", _) => return Err("hold goes once below a click or a drag".into()),
            ("times", _) => return Err("times goes once below a press".into()),
            ("at", _) => return Err("at goes once below a click, a hover or a drag, as in `at 40 120`".into()),
            ("onto" | "before" | "after", _) => return Err(format!("{word} goes once below a drag")),
            _ => return Err(format!("{word} goes once below a click, as in `with Shift`")),
        }
        Ok(())
    }
}
