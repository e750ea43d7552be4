//! Each step as Playwright's calls.

use std::time::Duration;

use tabhand_snapshot::{Locator, Part, Pattern, Wanted, quote};

use super::code::{Code, Writer, fixed};
use super::locators::Sight;
use crate::{Click, Direction, Element, Expectation, Gesture, MockBody, Step, Wait};

/// As `browser_wait` has it.
const DEFAULT_WAIT: u64 = 10;

type Written = Result<(), String>;

fn is_dialog(step: &Step) -> bool {
    matches!(step, Step::AcceptDialog(_) | Step::DismissDialog)
}

/// Whether a dialog that is answered after this step may have been opened before it.
fn only_waits(step: &Step) -> bool {
    matches!(step, Step::Wait(_) | Step::Pause(_) | Step::Snapshot(_))
}

impl Writer {
    /// `later` are the steps after it.
    pub fn step(&mut self, step: &Step, later: &[&Step]) -> Written {
        self.ready_answers(step, later)?;
        let call = match step {
            Step::Open(url) => self.on_page("goto", &[url])?,
            Step::Back => self.on_page("goBack", &[])?,
            Step::Forward => self.on_page("goForward", &[])?,
            Step::Reload => self.on_page("reload", &[])?,
            Step::Click(element, click) => self.click(element.as_ref(), click)?,
            Step::Hover(Some(element), point) => {
                let (target, options) =
                    (self.element(element, Sight::Shown)?, point.map(|it| ("position", self.point(it))));
                self.call(&target, "hover", &[], options.as_slice())
            }
            Step::Hover(None, point) => self.call("page.mouse", "move", &coordinates(*point)?, &[]),
            Step::Drag(from, onto, gesture) => self.drag(from.as_ref(), onto.as_ref(), gesture)?,
            Step::Type(element, text) => {
                let (target, text) = (self.element(element, Sight::Shown)?, self.text(text)?);
                self.call(&target, "fill", &[text], &[])
            }
            Step::Append(element, text) => {
                let arguments = [self.element(element, Sight::Shown)?, self.text(text)?];
                self.helper("append", &arguments)
            }
            Step::Replace(element, phrase, text) => {
                let arguments = [self.element(element, Sight::Shown)?, self.text(phrase)?, self.text(text)?];
                self.helper("replace", &arguments)
            }
            Step::TypeAtCaret(text) => {
                let text = self.text(text)?;
                self.call("page.keyboard", "type", &[text], &[])
            }
            Step::Set(element, values) => self.give("setField", element, values, Sight::Shown)?,
            Step::Select(element, values) => self.give("choose", element, values, Sight::Shown)?,
            Step::Upload(element, paths) => self.give("upload", element, paths, Sight::Any)?,
            Step::Press(key, 1) => self.call("page.keyboard", "press", &[quote(&page_key(key)?)], &[]),
            Step::Press(key, count) => {
                self.helper("pressOften", &["page".into(), quote(&page_key(key)?), count.to_string()])
            }
            Step::Scroll(element, direction) => {
                let word = Direction::WORDS.into_iter().find(|(_, it)| it == direction).map_or("", |(word, _)| word);
                let target = match element {
                    Some(element) => self.element(element, Sight::Shown)?,
                    None => self.call("page", "locator", &[quote(":root")], &[]),
                };
                self.helper("scroll", &[target, quote(word)])
            }
            Step::Pause(time) => {
                self.millis += time.as_millis();
                self.call("page", "waitForTimeout", &[time.as_millis().to_string()], &[])
            }
            Step::Emulate(name, value) => self.emulate(name, &fixed(value)?)?,
            _ => return self.step_without_settling(step),
        };
        self.run(call);
        self.go_on_in("settle", &[]);
        Ok(())
    }

    fn step_without_settling(&mut self, step: &Step) -> Written {
        match step {
            Step::AcceptDialog(_) | Step::DismissDialog => {
                self.answers_ready = self.answers_ready.saturating_sub(1);
                self.go_on_in("answered", &[self.answers_ready.to_string()]);
            }
            Step::OpenTab(url) => {
                self.go_on_in("open", &[]);
                if let Some(url) = url {
                    let call = self.on_page("goto", &[url])?;
                    self.run(call);
                    self.go_on_in("settle", &[]);
                }
            }
            Step::SwitchTab(tab) => self.go_on_in("switchTo", &[tab.to_string()]),
            Step::CloseTab(tab) => self.go_on_in("close", tab.map(|tab| tab.to_string()).as_slice()),
            Step::Wait(wait) => self.wait(wait)?,
            Step::Mock(pattern, status, body) => {
                let (helper, body) = match body {
                    MockBody::Text(text) => ("mockText", text),
                    MockBody::File(path) => ("mockFile", path),
                };
                let arguments = ["page".into(), self.text(pattern)?, status.to_string(), self.text(body)?];
                let call = self.helper(helper, &arguments);
                self.run(call);
            }
            Step::Unmock => self.run(self.call(self.context(), "unrouteAll", &[], &[])),
            Step::Expect(expectation) => self.expectation(expectation)?,
            Step::Snapshot(_) => {
                self.comment("Only `tabhand check` compares the page here. As `tabhand run` does, this test goes on.")
            }
            _ => {
                return Err(
                    "this step cannot be exported. Do it in the test by hand, and take it out of the flow".into()
                );
            }
        }
        Ok(())
    }

    fn context(&self) -> &'static str {
        self.either("page.context()", "page.context")
    }

    fn on_page(&mut self, method: &str, texts: &[&String]) -> Code {
        let texts: Vec<_> = texts.iter().map(|text| self.text(text)).collect::<Result<_, _>>()?;
        Ok(self.call("page", method, &texts, &[]))
    }

    fn give(&mut self, helper: &'static str, element: &Element, values: &[String], sight: Sight) -> Code {
        let arguments = [self.element(element, sight)?, self.texts(values.iter().map(String::as_str))?];
        Ok(self.helper(helper, &arguments))
    }

    /// Playwright must have a dialog's answer before the step that opens it.
    fn ready_answers(&mut self, step: &Step, later: &[&Step]) -> Written {
        if self.answers_ready > 0 {
            return Ok(());
        }
        let following = later.iter().copied().take_while(|it| is_dialog(it) || only_waits(it));
        for answer in [step].into_iter().chain(following).filter(|it| is_dialog(it)) {
            let arguments = match answer {
                Step::AcceptDialog(Some(text)) => vec![self.boolean(true), self.text(text)?],
                answer => vec![self.boolean(matches!(answer, Step::AcceptDialog(_)))],
            };
            self.run(self.call("tabs", "willAnswer", &arguments, &[]));
            self.answers_ready += 1;
        }
        Ok(())
    }

    fn point(&self, (x, y): (f64, f64)) -> String {
        self.record(&[("x", x.to_string()), ("y", y.to_string())])
    }

    fn click(&mut self, element: Option<&Element>, Click { kind, point, modifiers, hold }: &Click) -> Code {
        let mut options = Vec::new();
        options.extend((kind.button != "left").then(|| ("button", quote(kind.button))));
        options.extend((kind.count > 1).then(|| ("clickCount", kind.count.to_string())));
        options.extend(hold.map(|time| ("delay", time.as_millis().to_string())));
        self.millis += hold.unwrap_or_default().as_millis();
        let Some(element) = element else {
            let keys =
                |method| modifiers.iter().map(|key| self.call("page.keyboard", method, &[quote(key)], &[])).collect();
            let click = self.call("page.mouse", "click", &coordinates(*point)?, &options);
            let mut calls: Vec<String> = [keys("down"), vec![click], keys("up")].concat();
            let last = calls.pop().unwrap_or_default();
            calls.into_iter().for_each(|call| self.run(call));
            return Ok(last);
        };
        options.extend(point.map(|point| ("position", self.point(point))));
        if !modifiers.is_empty() {
            options.push(("modifiers", self.texts(modifiers.iter().map(String::as_str))?));
        }
        let target = self.element(element, Sight::Shown)?;
        Ok(self.call(&target, "click", &[], &options))
    }

    fn drag(&mut self, from: Option<&Element>, onto: Option<&Element>, gesture: &Gesture) -> Code {
        if gesture.side.is_some() {
            return Err(
                "Playwright cannot drop before or after an item. Write `onto`, with a `by X Y` for the point".into()
            );
        }
        let mut end = |element: Option<&Element>| match element {
            Some(element) => self.element(element, Sight::Shown),
            None => Ok(self.nothing()),
        };
        let (from, onto) = (end(from)?, end(onto)?);
        let pair = |(x, y): &(f64, f64)| format!("[{x}, {y}]");
        let path = format!("[{}]", gesture.path.iter().map(pair).collect::<Vec<_>>().join(", "));
        let (at, hold) =
            (gesture.from.as_ref().map_or(self.nothing(), pair), gesture.hold.unwrap_or_default().as_millis());
        self.millis += hold;
        Ok(self.helper("drag", &["page".into(), from, at, onto, path, hold.to_string()]))
    }

    fn emulate(&mut self, name: &str, value: &str) -> Code {
        let value = value.trim().to_lowercase();
        let numbers = |between: &[char]| {
            let number =
                |text: &str| text.trim().parse::<f64>().ok().filter(|it| it.is_finite()).map(|it| it.to_string());
            let pair = value.split_once(between).and_then(|(one, other)| number(one).zip(number(other)));
            pair.ok_or(format!("{name} needs two numbers"))
        };
        Ok(match name {
            "viewport" => {
                let (width, height) = numbers(&['x', '×'])?;
                self.call("tabs", "resize", &[width, height], &[])
            }
            "color_scheme" => self.call("tabs", "useScheme", &[quote(&value)], &[]),
            "offline" => self.call(self.context(), "setOffline", &[self.boolean(value == "true")], &[]),
            "location" if value == "none" => self.call(self.context(), "setGeolocation", &[self.nothing()], &[]),
            "location" => {
                let (latitude, longitude) = numbers(&[','])?;
                self.run(self.call(self.context(), "grantPermissions", &["[\"geolocation\"]".into()], &[]));
                self.call(
                    self.context(),
                    "setGeolocation",
                    &[self.record(&[("latitude", latitude), ("longitude", longitude)])],
                    &[],
                )
            }
            _ => {
                let advice = "Write `emulate viewport`, or name the device in Playwright's config";
                return Err(format!("Playwright cannot change the {name} while a test runs. {advice}"));
            }
        })
    }

    fn wait(&mut self, Wait { seconds, text, gone }: &Wait) -> Written {
        let millis = Duration::from_secs(seconds.unwrap_or(DEFAULT_WAIT)).as_millis();
        for (text, is_gone) in [(text, false), (gone, true)] {
            let Some(text) = text else { continue };
            // As in `browser_wait`, a text that is written as a locator also means what that matches.
            let part = self.text(text)?;
            let mut found = self.shown(&self.call("at", "getByText", &[part], &[]));
            if let Some(locator) = text.parse::<Locator>().ok().filter(|_| text.contains(['"', '\'', '='])) {
                let matched = self.locator(&locator, Sight::Shown).map_err(|why| inexpressible(&locator, &why))?;
                found = self.call(&found, "or", &[matched], &[]);
            }
            self.millis += millis;
            self.expect_match(&found, is_gone, Some(millis));
        }
        let is_plain = text.is_none() && gone.is_none();
        self.millis += if is_plain { millis } else { 0 };
        self.go_on_in("settle", is_plain.then(|| millis.to_string()).as_slice());
        Ok(())
    }

    fn expect_match(&mut self, found: &str, is_gone: bool, millis: Option<u128>) {
        let arguments = ["page".into(), self.in_any_frame(found), self.boolean(!is_gone)];
        let call = self.helper("expectMatch", &[&arguments, millis.map(|it| it.to_string()).as_slice()].concat());
        self.run(call);
    }

    fn expectation(&mut self, expectation: &Expectation) -> Written {
        let (locator, is_gone) = match expectation {
            Expectation::Shown(locator) => (locator, false),
            Expectation::Gone(locator) => (locator, true),
            Expectation::Url(wanted) => return self.expect_of_page("toHaveURL", wanted),
            Expectation::Title(wanted) => return self.expect_of_page("toHaveTitle", wanted),
            Expectation::Sent(_) => {
                return Err("`expect sent` cannot be exported. Expect what the page then shows".into());
            }
        };
        let mut plain = locator.clone();
        let value = match &mut plain.subject {
            Part::Line(Pattern { value, .. }) if !is_gone => value.take(),
            _ => None,
        };
        locator.clone().texts_mut().try_for_each(|text| self.text(text).map(drop))?;
        let found = self.locator(&plain, Sight::Shown).map_err(|why| inexpressible(locator, &why))?;
        match value {
            Some(value) => {
                let arguments = ["page".into(), self.in_any_frame(&found), self.wanted(&value)?];
                let call = self.helper("expectValue", &arguments);
                self.run(call);
            }
            None => self.expect_match(&found, is_gone, None),
        }
        Ok(())
    }

    fn expect_of_page(&mut self, matcher: &str, wanted: &Wanted) -> Written {
        let wanted = self.wanted(wanted)?;
        self.expect("page", matcher, &[wanted], &[]);
        Ok(())
    }
}

fn inexpressible(locator: &Locator, why: &str) -> String {
    format!("Playwright cannot express {locator}: {why}. Write it with css= or a name")
}

fn coordinates(point: Option<(f64, f64)>) -> Result<[String; 2], String> {
    point
        .map(|(x, y)| [x.to_string(), y.to_string()])
        .ok_or("a place on the screen needs a line such as `at 40 120`".into())
}

/// tabhand does what a browser's window would on these keys, and Playwright does nothing.
fn page_key(key: &str) -> Result<String, String> {
    let key = fixed(key)?;
    let step = match key.as_str() {
        "Alt+ArrowLeft" => "back",
        "Alt+ArrowRight" => "forward",
        "Control+r" | "Meta+r" => "reload",
        _ if key.ends_with("F5") => "reload",
        _ if key.is_ascii() => return Ok(key),
        _ => return Err("Playwright presses only the keys of a US keyboard. Write `insert` for a letter".into()),
    };
    Err(format!("Playwright sends {key} to the page, and not to the browser. Write `{step}`"))
}
