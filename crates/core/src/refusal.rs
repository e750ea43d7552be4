//! Why the page script would not act, in words that say what to do next.

use serde::Deserialize;
use tabhand_snapshot::{Node, known_role, mention};

use crate::fault::{Fault, fail};
use crate::refs::Target;
use crate::{ErrorKind, Task};

/// Enough to choose from; `browser_find` searches a longer list.
const MAX_LISTED_OPTIONS: usize = 30;

/// An element, as the page script names it outside a snapshot.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Mention {
    pub id: u32,
    pub role: String,
    pub name: String,
    icon: String,
    near: String,
    /// The other text of its row.
    row: String,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "why", rename_all = "camelCase")]
pub(crate) enum Refusal {
    OtherDocument,
    Stale { was: Option<Mention>, now: Option<Mention>, moved: Option<Mention> },
    Hidden { target: Option<Mention> },
    Covered { target: Option<Mention>, cover: Mention },
    Disabled { target: Mention },
    ReadOnly { target: Mention },
    Outside { target: Mention, size: (u32, u32) },
    NotField { target: Mention },
    Unfocusable { target: Mention, cover: Mention },
    TooLong { target: Mention, room: usize },
    BadValue { target: Mention, example: String },
    OneValue { target: Mention },
    NoOption { target: Mention, value: String, several: bool, options: Vec<String> },
    Reverted { target: Mention, value: String },
}

impl Task {
    pub(crate) fn node_of(&self, element: &Mention) -> Node {
        let mut node =
            Node { role: known_role(&element.role).unwrap_or("group"), name: element.name.clone(), ..Node::default() };
        (node.details_mut().icon, node.details_mut().near) = (element.icon.clone(), element.near.clone());
        node.each_string(&mut |text| self.vault.mask(text));
        node
    }

    /// Such as `button "Save"`.
    pub(crate) fn say(&self, element: &Mention) -> String {
        mention(&self.node_of(element))
    }

    /// The ref of an element that is in the same document as `beside`.
    pub(crate) fn ref_of(&mut self, element: &Mention, beside: &Target) -> String {
        format!("e{}", self.refs.number(beside.beside(element.id).handle(), &self.node_of(element)))
    }

    pub(crate) fn say_with_ref(&mut self, element: &Mention, beside: &Target) -> String {
        format!("{} [ref={}]", self.say(element), self.ref_of(element, beside))
    }

    pub(crate) fn quoted(&self, text: &str, chars: usize) -> String {
        self.vault.quoted(text, chars)
    }

    fn say_in_row(&self, element: &Mention) -> String {
        if element.row.is_empty() {
            self.say(element)
        } else {
            format!("{} in {}", self.say(element), self.quoted(&element.row, 60))
        }
    }

    pub(crate) fn no_option(&self, target: &Mention, value: &str, several: bool, options: &[String]) -> String {
        let mut listed: Vec<String> =
            options.iter().take(MAX_LISTED_OPTIONS).map(|option| self.quoted(option, 60)).collect();
        listed.extend(
            (options.len() > MAX_LISTED_OPTIONS).then(|| format!("and {} more", options.len() - MAX_LISTED_OPTIONS)),
        );
        let (target, value, listed) = (self.say(target), self.quoted(value, 60), listed.join(", "));
        match (several, options.len()) {
            (true, _) => format!(
                "not done: several options of {target} match {value}. Give one of {listed}, or click the option."
            ),
            (_, 0) => format!(
                "not done: {target} showed no options. For free text use browser_type; or click it, and look at what opens."
            ),
            _ => format!("not done: {target} has no option {value}. Its options: {listed}."),
        }
    }

    pub(crate) fn explain(&mut self, refusal: Refusal, at: &Target) -> Fault {
        let label = at.label();
        let name =
            |task: &Self, target: Option<Mention>| target.map_or_else(|| label.clone(), |target| task.say(&target));
        let why = match refusal {
            Refusal::OtherDocument => return at.left_behind(),
            Refusal::Stale { was, now, moved } => {
                let before = was.as_ref().map_or_else(String::new, |was| format!(" was {} and", self.say_in_row(was)));
                let after = match &now {
                    Some(now) => format!("now shows {}, which is {}", self.say_in_row(now), self.ref_of(now, at)),
                    None => "is gone".into(),
                };
                let next = match &moved {
                    Some(moved) => format!("{} is now {}.", self.say_in_row(moved), self.ref_of(moved, at)),
                    None => "Take a new snapshot, or use browser_find.".into(),
                };
                return fail(ErrorKind::Stale, format!("not done: {label}{before} {after}. {next}"));
            }
            Refusal::NoOption { target, value, several, options } => {
                return fail(ErrorKind::NotFound, self.no_option(&target, &value, several, &options));
            }
            Refusal::Hidden { target } => {
                format!("{} is not visible now. Open what holds it, or take a new snapshot.", name(self, target))
            }
            Refusal::Covered { target, cover } => {
                format!(
                    "{} is covered by {}. Close that or answer it first.",
                    name(self, target),
                    self.say_with_ref(&cover, at)
                )
            }
            Refusal::Disabled { target } => format!("{} is disabled. Do what enables it first.", self.say(&target)),
            Refusal::ReadOnly { target } => {
                format!("{} is read-only. If it opens a picker, click it.", self.say(&target))
            }
            Refusal::Outside { target, size: (width, height) } => {
                format!("the point is outside {}, which is {width}x{height}.", self.say(&target))
            }
            Refusal::NotField { target } => {
                format!("{} takes no text. Use browser_click, browser_select or browser_upload.", self.say(&target))
            }
            Refusal::Unfocusable { target, cover } => {
                format!(
                    "{} does not keep the focus, which is on {}. No key was sent.",
                    self.say(&target),
                    self.say_with_ref(&cover, at)
                )
            }
            Refusal::TooLong { target, room } => {
                format!("{} takes at most {room} characters. Shorten the text.", self.say(&target))
            }
            Refusal::BadValue { target, example } => format!("{} takes {example}.", self.say(&target)),
            Refusal::OneValue { target } => format!("{} takes exactly one value.", self.say(&target)),
            Refusal::Reverted { target, value } => {
                return fail(
                    ErrorKind::NotApplied,
                    format!("not done: the page set {} back to {}.", self.say(&target), self.quoted(&value, 80)),
                );
            }
        };
        fail(ErrorKind::Refused, format!("not done: {why}"))
    }
}
