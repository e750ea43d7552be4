//! A locator as Playwright's. One that could find another element than tabhand would is refused.

use tabhand_snapshot::{Flags, Locator, Part, Pattern, Selector, Wanted, is_control_role, is_field_role, quote};

use super::code::{Code, Writer};
use crate::Element;

/// Ends a name that a snapshot has cut.
const CUT: char = '…';

/// Whether a selector may find what is hidden, as a file input often is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sight {
    Shown,
    Any,
}

impl Writer {
    /// The one element that a step acts on.
    pub fn element(&mut self, element: &Element, sight: Sight) -> Code {
        let search = self.search(element, sight)?;
        let call = self.helper("find", &["page".into(), search]);
        Ok(self.either(&format!("(await {call})"), &call).into())
    }

    /// A function that gives a locator for each frame. `page >>` finds nothing but in the top one.
    pub fn in_any_frame(&self, code: &str) -> String {
        let start = if code.contains("(await inSection(") { "async (at) =>" } else { "(at) =>" };
        format!("{} {code}", self.either(start, "lambda at:"))
    }

    /// Its locators joined by `or`, so that the test fails if they find two elements. Those that Playwright lacks are
    /// named in a comment, and with no other it is a mistake.
    fn search(&mut self, element: &Element, sight: Sight) -> Code {
        let (mut codes, mut refusals) = (Vec::new(), Vec::new());
        for locator in element {
            // A variable that is not declared is a mistake, whatever the other locators can do.
            locator.clone().texts_mut().try_for_each(|text| self.text(text).map(drop))?;
            match self.locator(locator, sight) {
                Ok(code) => codes.push(self.unless_renamed(code, &element[0], locator)?),
                Err(why) => refusals.push(format!("{locator}: {why}")),
            }
        }
        let Some((first, others)) = codes.split_first() else {
            return Err(format!(
                "Playwright cannot express {}. Add a line such as `or css=…` below the step",
                refusals.join("; nor ")
            ));
        };
        refusals.iter().for_each(|why| self.comment(&format!("Not used, since Playwright cannot express {why}.")));
        let all =
            others.iter().fold(first.clone(), |all, other| self.call(&all, "or", std::slice::from_ref(other), &[]));
        Ok(self.in_any_frame(&all))
    }

    /// A redesign may hand an id to another button, so such a fallback counts only while it has the name.
    fn unless_renamed(&mut self, code: String, first: &Locator, fallback: &Locator) -> Code {
        match (&first.subject, &fallback.subject) {
            (
                Part::Line(Pattern { role, name: Some(name), .. }),
                Part::Selector(Selector::Id(_) | Selector::Css(_) | Selector::XPath(_)),
            ) if !is_field_role(role) && *role != "label" && self.locator(first, Sight::Shown).is_ok() => {
                let name = self.text(name.text.trim_end_matches(CUT))?;
                Ok(self.helper("stillNamed", &[code, name]))
            }
            _ => Ok(code),
        }
    }

    pub fn locator(&mut self, locator: &Locator, sight: Sight) -> Code {
        let (mut scope, mut heading, mut round_selector) = ("at".to_owned(), None, None::<String>);
        for (at, part) in locator.parts().enumerate() {
            let is_subject = at == locator.scopes.len();
            let mut code = match part {
                Part::Line(Pattern { role: "page", .. }) => {
                    scope = self.helper("topOnly", &["at".into()]);
                    continue;
                }
                Part::Line(pattern) => {
                    let inside = self.pattern(&scope, pattern)?;
                    // A selector's match counts as lying in itself, which is how a recording checks a position.
                    match round_selector.take() {
                        Some(outer) => {
                            let own = self.pattern(&outer, pattern)?;
                            self.call(&inside, "or", &[self.call(&scope, "and", &[own], &[])], &[])
                        }
                        None => inside,
                    }
                }
                Part::Selector(selector) if is_subject && sight == Sight::Shown => {
                    let found = self.selector(&scope, selector)?;
                    self.shown(&found)
                }
                Part::Selector(selector) => self.selector(&scope, selector)?,
            };
            round_selector = matches!(part, Part::Selector(_)).then(|| scope.clone());
            if let Some(heading) = heading.take() {
                let call = self.helper("inSection", &[heading, code]);
                code = self.either(&format!("(await {call})"), &call).into();
            }
            match part {
                Part::Line(Pattern { role: "heading", .. }) if !is_subject => heading = Some(code),
                Part::Line(Pattern { role: "iframe", .. }) if !is_subject => {
                    scope = code + self.either(".contentFrame()", ".content_frame");
                }
                _ => scope = code,
            }
        }
        Ok(scope)
    }

    pub fn shown(&self, code: &str) -> String {
        self.call(code, "filter", &[], &[("visible", self.boolean(true))])
    }

    fn css(&self, scope: &str, query: &str) -> String {
        self.call(scope, "locator", &[quote(query)], &[])
    }

    fn selector(&mut self, scope: &str, selector: &Selector) -> Code {
        let attribute = |name: &str| {
            let escaped =
                |c: char| if c.is_control() || "\"\\".contains(c) { format!("\\{:x} ", c as u32) } else { c.into() };
            format!("[{name}=\"{}\"]", selector.query().chars().map(escaped).collect::<String>())
        };
        Ok(match selector {
            Selector::Css(query) => self.css(scope, &format!("css={query}")),
            Selector::XPath(query) => self.css(scope, &format!("xpath={query}")),
            Selector::Id(_) => self.css(scope, &attribute("id")),
            Selector::TestId(id) => self.helper("byTestId", &[scope.into(), quote(id)]),
            Selector::Column(_) | Selector::Item { .. } => return Err("it knows no columns and no items".into()),
        })
    }

    /// A literal, or a regular expression for a part or for the start of a name that was cut.
    pub fn wanted(&mut self, wanted: &Wanted) -> Code {
        let start = wanted.text.strip_suffix(CUT).filter(|_| !wanted.is_part);
        let text = self.text(start.unwrap_or(&wanted.text))?;
        Ok(match start {
            // A short name may end in dots of its own.
            Some(start) if start.chars().count() < tabhand_snapshot::MAX_NAME_CHARS / 2 => self.text(&wanted.text)?,
            Some(_) => self.helper("starting", &[text]),
            None if wanted.is_part => self.helper("part", &[text]),
            None => text,
        })
    }

    fn pattern(&mut self, scope: &str, pattern: &Pattern) -> Code {
        let Pattern { role, name, near, icon, level, states, value, is_main } = pattern;
        let lack = [
            (near.is_some(), "it does not know what text stands near a field"),
            (icon.is_some(), "it does not know icons"),
            (*is_main, "it does not know which button is the main one"),
            (value.is_some(), "only a plain `expect` can test a value"),
            (matches!(*role, "map" | "more" | "control"), "it has no such role"),
            (*role == "clickable" && name.is_none(), "it does not know what a script makes clickable"),
        ];
        if let Some((_, why)) = lack.into_iter().find(|(applies, _)| *applies) {
            return Err(why.into());
        }
        let (mut states, page) = (*states, scope.to_owned());
        let mut code = match (*role, name) {
            ("row" | "listitem", Some(Wanted { text, is_part })) => {
                let cells = text.split(" | ").map(|cell| cell.trim_matches([' ', '|'])).filter(|cell| !cell.is_empty());
                let cells: Vec<_> = cells
                    .map(|cell| self.wanted(&Wanted { text: cell.into(), is_part: *is_part }))
                    .collect::<Result<_, _>>()?;
                if cells.is_empty() {
                    return Err("it cannot find a row by no text".into());
                }
                self.helper("row", &[page, format!("[{}]", cells.join(", "))])
            }
            (_, Some(name)) if name.text.is_empty() => return Err("it cannot ask for an empty name".into()),
            ("text" | "clickable" | "code" | "label" | "iframe", Some(name)) => {
                let name = self.wanted(name)?;
                let helper = match *role {
                    "label" => "field",
                    "iframe" => "frameNamed",
                    _ => "text",
                };
                self.helper(helper, &[page, name])
            }
            ("iframe" | "canvas" | "video" | "audio" | "form", None) => self.shown(&self.css(scope, role)),
            ("canvas" | "video" | "audio", Some(name)) => {
                let name = self.wanted(name)?;
                let named = self.call(scope, "getByLabel", &[name], &[("exact", self.boolean(true))]);
                self.call(&self.css(scope, role), "and", &[named], &[])
            }
            (_, Some(name)) if !is_control_role(role) && !matches!(*role, "heading" | "img" | "option") => {
                let name = self.wanted(name)?;
                self.helper("container", &[page, quote(role), name])
            }
            ("button" | "textbox" | "checkbox" | "radio", Some(name)) if pattern.states == 0 => {
                let name = self.wanted(name)?;
                self.helper("control", &[page, quote(role), name])
            }
            _ => {
                let mut options = Vec::new();
                if let Some(name) = name {
                    options.extend([("name", self.wanted(name)?), ("exact", self.boolean(true))]);
                }
                options.extend(level.map(|level| ("level", level.to_string())));
                let known = [
                    (Flags::CHECKED, "checked", true),
                    (Flags::DISABLED, "disabled", true),
                    (Flags::EXPANDED, "expanded", true),
                    (Flags::COLLAPSED, "expanded", false),
                    (Flags::SELECTED, "selected", true),
                    (Flags::PRESSED, "pressed", true),
                ];
                for (bit, option, value) in known.into_iter().filter(|(bit, ..)| pattern.states & bit != 0) {
                    states &= !bit;
                    options.push((option, self.boolean(value)));
                }
                self.call(scope, "getByRole", &[quote(role)], &options)
            }
        };
        if level.is_some() && *role != "heading" {
            return Err("it knows only a heading's level".into());
        }
        for (_, state) in Flags::STATES.iter().filter(|(bit, _)| states & bit != 0) {
            let query = match *state {
                "checked" => ":checked, [aria-checked=true]",
                "mixed" => ":indeterminate, [aria-checked=mixed]",
                "disabled" => ":disabled, [aria-disabled=true]",
                "readonly" => "[readonly], [aria-readonly=true]",
                "required" => ":required, [aria-required=true]",
                "invalid" => ":user-invalid, [aria-invalid=true]",
                "focused" => ":focus",
                "current" => "[aria-current]:not([aria-current=false])",
                "selected" => "[aria-selected=true]",
                _ => return Err(format!("it does not know the state [{state}] there")),
            };
            code = self.call(&code, "and", &[self.css(scope, query)], &[]);
        }
        Ok(code)
    }
}
