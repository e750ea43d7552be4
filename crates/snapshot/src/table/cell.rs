//! What one cell says.

use serde::{Deserialize, Serialize};
use serde_json::Number;
use unicode_normalization::UnicodeNormalization;

use crate::{Flags, Node};

/// A cell's text, and what a program may want beside it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Cell {
    /// What it shows.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// Where its first link leads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// Its value, if its file holds it as a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<Number>,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Cell {
    /// Gives a file's text the spaces and the accents that a page's has, so that equal texts compare as equal.
    pub(super) fn tidy(&mut self) {
        if !self.text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            let letters = self.text.nfc().filter(|c| !c.is_control() || c.is_whitespace());
            let text: String = letters.map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c }).collect();
            self.text = text.trim().into();
        }
    }

    pub(super) fn of(node: &Node) -> Self {
        let shown = written(node, &|node| !is_label(node), true);
        let text = if shown.is_empty() { written(node, &|_| true, true) } else { shown };
        Self { text, link: link_in(node).map(Into::into), number: None }
    }

    /// Without the menus, filters and icons beside its words.
    pub(super) fn of_header(node: &Node) -> Self {
        let words = written(node, &|node| !is_label(node) && !is_field(node) && node.role != "button", false);
        // A button that sorts may hold the only words.
        let text = match words.chars().any(char::is_alphanumeric) {
            true => words,
            false => written(node, &|node| (node.role == "img" || !is_label(node)) && !is_field(node), false),
        };
        text.into()
    }
}

fn is_field(node: &Node) -> bool {
    crate::is_field_role(node.role) || matches!(node.role, "checkbox" | "radio" | "switch")
}

/// Whether its name is given only to those who cannot see it, as that of an icon is.
pub(crate) fn is_label(node: &Node) -> bool {
    let is_link_in_words = node.role == "link" && !node.details().position.unwritten;
    node.children.is_empty()
        && !matches!(node.role, "text" | "code")
        && !(is_link_in_words || is_field(node) || !node.details().value.is_empty())
}

fn link_in(node: &Node) -> Option<&str> {
    let href = node.details().href.as_str();
    let leads = !href.is_empty() && !href.starts_with("javascript:");
    if leads { Some(href) } else { node.children.iter().find_map(link_in) }
}

/// What stands for a line break where there can be none. A space would make one number of two, or one item of a list.
pub(crate) fn line_break(before: &str, after: &str) -> &'static str {
    let joins_numbers = before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
    if joins_numbers { "; " } else { " " }
}

/// What a person reads in a node of a raw tree, on one line. A field gives its value, and a checkbox `true` or `false`.
pub fn plain_text(node: &Node) -> String {
    written(node, &|_| true, false)
}

struct Line<'a> {
    text: String,
    /// What goes before the next word.
    joint: Joint,
    is_wanted: &'a dyn Fn(&Node) -> bool,
    parts_items: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Joint {
    None,
    Space,
    Line,
    Item,
}

fn written(node: &Node, is_wanted: &dyn Fn(&Node) -> bool, parts_items: bool) -> String {
    let mut line = Line { text: String::new(), joint: Joint::None, is_wanted, parts_items };
    line.node(node);
    line.text
}

impl Line<'_> {
    fn node(&mut self, node: &Node) {
        if node.flags.has(Flags::SECONDARY) && !node.is_cell() {
            return;
        }
        self.joint = self.joint.max(match node.role {
            "listitem" if self.parts_items => Joint::Item,
            _ if !node.flags.has(Flags::JOINED) => Joint::Line,
            _ if node.flags.has(Flags::SPACED) => Joint::Space,
            _ => Joint::None,
        });
        let start = self.text.len();
        match node.role {
            _ if !(self.is_wanted)(node) => {}
            "checkbox" | "radio" | "switch" => {
                self.words(if node.flags.has(Flags::CHECKED) { " true " } else { " false " })
            }
            role if crate::is_field_role(role) || !node.details().value.is_empty() => self.words(&node.details().value),
            _ => {
                node.children.iter().for_each(|child| self.node(child));
                // If its children are only labels, so is the name that it has from them.
                if self.text.len() == start && node.children.iter().all(self.is_wanted) {
                    self.words(&node.name);
                }
            }
        }
    }

    fn words(&mut self, text: &str) {
        for (index, word) in text.split(|c: char| c.is_whitespace() || c.is_control()).enumerate() {
            self.joint = self.joint.max(if index > 0 { Joint::Space } else { Joint::None });
            if word.is_empty() {
                continue;
            }
            let joint = match std::mem::replace(&mut self.joint, Joint::None) {
                _ if self.text.is_empty() => "",
                Joint::None => "",
                Joint::Item if !self.text.ends_with([',', ';']) => "; ",
                Joint::Line if self.parts_items => line_break(&self.text, word),
                _ => " ",
            };
            self.text.extend([joint, word]);
        }
    }
}
