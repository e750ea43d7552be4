//! Writes lines, in each format.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use crate::text::{counted, plain_url, push_quoted};
use crate::{Flags, Handle, MAX_NAME_CHARS, More, Node, Place, estimate_tokens, fitting_prefix, quote, shorten};

/// How a snapshot is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One node a line, indented.
    #[default]
    Tree,
    /// Controls only.
    Interactive,
    /// Controls only, each acted on by its index.
    Indexed,
    /// The tree as JSON.
    Json,
}

impl Format {
    pub(crate) fn is_controls_only(self) -> bool {
        matches!(self, Self::Interactive | Self::Indexed)
    }
}

/// Gives the number of a handle's ref. Only what is printed is asked for, so numbers stay small.
pub type Refs<'a> = &'a mut dyn FnMut(Handle, &Node) -> u32;

/// What a snapshot says of the page as a whole.
#[derive(Debug, Clone, Default)]
pub struct Header {
    /// The page's address.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The task's number for its document.
    pub document: u32,
    /// How many screens lie above and below this one.
    pub screens: (usize, usize),
    /// Lines of tabhand's own that come first, such as what an action did.
    pub notes: Vec<String>,
}

/// Text, and the refs in it.
#[derive(Debug, Clone, Default)]
pub struct Rendered {
    /// What the agent reads.
    pub text: String,
    /// Its refs, in order.
    pub refs: Vec<Printed>,
    /// The numbers of those that a search has matched, without the ones that it shows round them.
    pub matches: Vec<u32>,
}

/// A ref that was printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Printed {
    /// The number after `e`.
    pub number: u32,
    /// Whether it names a control. In the indexed format, those are what the indexes count.
    pub acts: bool,
}

/// One node's line.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub node: &'a Node,
    pub depth: usize,
    /// What the node holds that is not shown.
    pub fold: &'a str,
    /// Where it has moved to, with any page text quoted.
    pub place: &'a str,
    /// Whether to print the ref of a node that is no control.
    pub with_ref: bool,
    /// Strings are cut at this many characters.
    pub chars: usize,
}

impl<'a> Line<'a> {
    pub fn new(node: &'a Node, depth: usize) -> Self {
        Self { node, depth, fold: "", place: "", with_ref: false, chars: usize::MAX }
    }

    fn handle(&self) -> Option<Handle> {
        let details = self.node.details();
        let needs_ref = self.node.acts()
            || self.with_ref
            || !self.fold.is_empty()
            || self.node.flags.has(Flags::SCROLLS | Flags::PARTIAL)
            || self.node.role == "listbox"
            || details.size.is_some()
            || details.covers.is_some()
            || details.kept > 0;
        self.node.handle.filter(|_| needs_ref)
    }

    /// At least what it will cost, whatever number its ref gets.
    pub fn cost(&self, format: Format) -> usize {
        let mut text = String::new();
        self.write(&mut text, format, self.handle().map(|_| 999_999), 999_999);
        estimate_tokens(&text)
    }

    fn write(&self, out: &mut String, format: Format, number: Option<u32>, index: usize) {
        if format == Format::Json {
            _ = writeln!(out, "{},", self.to_json(number));
            return;
        }
        let Line { node, chars, .. } = *self;
        let details = node.details();
        let is_indexed = format == Format::Indexed && node.acts();
        (0..self.depth).for_each(|_| out.push_str("  "));
        if is_indexed {
            _ = write!(out, "[{index}] ");
        }
        out.push_str(node.role);
        push_string(out, " ", &node.name, chars, "");
        push_string(out, " (near ", &details.near, chars, ")");
        if node.details.is_some() || !self.fold.is_empty() || node.flags.has(Flags::SCROLLS | Flags::PARTIAL) {
            let notes = self.notes();
            if !notes.is_empty() {
                _ = write!(out, " ({})", notes.join(", "));
            }
        }
        if let Some(level) = details.level {
            _ = write!(out, " [level={level}]");
        }
        if let Some(number) = number.filter(|_| !is_indexed) {
            _ = write!(out, " [ref=e{number}]");
        }
        for state in states(node.flags) {
            _ = write!(out, " [{state}]");
        }
        push_string(out, " = ", &details.value, chars, "");
        push_string(out, " (placeholder ", &details.placeholder, chars, ")");
        push_string(out, " (error ", &details.error, chars, ")");
        if !self.place.is_empty() {
            _ = write!(out, " ({})", self.place);
        }
        out.push('\n');
    }

    /// Unquoted, so nothing here is text as the page wrote it.
    fn notes(&self) -> Vec<String> {
        let details = self.node.details();
        let words = |text: &str| {
            text.chars().filter(|c| c.is_ascii_alphanumeric() || " -:".contains(*c)).take(44).collect::<String>()
        };
        let mut notes = Vec::new();
        if !details.icon.is_empty() {
            notes.push(format!("icon {}", words(&details.icon)));
        }
        if !details.kind.is_empty() && self.node.role != "code" {
            notes.push(words(&details.kind));
        }
        if details.is_redrawn {
            return vec![if details.look < Some(0) { "may be redrawn" } else { "redrawn" }.into()];
        }
        if let Some((paint, size)) = details.paint.zip(details.size) {
            notes.push(paint.note(size));
        } else if let Some((width, height)) = details.size {
            let advice = if details.kind.is_empty() { ", no text: use browser_vision" } else { "" };
            notes.push(format!("{width}x{height}{advice}"));
        }
        if let Some(covers) = details.covers {
            notes.push(format!("covers {}", counted(covers as usize, "control")));
        }
        if details.kept > 0 {
            notes.push(format!("{} as on the last page", counted(details.kept as usize, "link")));
        }
        if let Some(more) = details.more.filter(|_| self.node.role == "more") {
            return vec![more.advice().into()];
        }
        if !self.fold.is_empty() {
            notes.push(self.fold.to_owned());
        } else if let Some((total, noun)) = details.total.zip(self.node.item_noun()) {
            notes.push(counted(total as usize, noun));
        } else if self.node.flags.has(Flags::SCROLLS) {
            notes.push(scrolling(self.node));
        }
        if self.node.flags.has(Flags::PARTIAL) {
            notes.push("only partly drawn".into());
        }
        if details.gone {
            notes.push("gone now".into());
        }
        notes
    }

    fn to_json(self, number: Option<u32>) -> Value {
        let (node, details) = (self.node, self.node.details());
        let mut object = Map::from_iter([("depth".into(), self.depth.into()), ("role".into(), node.role.into())]);
        let notes = self.notes().join(", ");
        let reference = number.map(|number| format!("e{number}")).unwrap_or_default();
        for (key, text) in [
            ("name", &node.name),
            ("value", &details.value),
            ("near", &details.near),
            ("placeholder", &details.placeholder),
            ("error", &details.error),
        ] {
            if !text.is_empty() {
                object.insert(key.into(), shorten(text, self.chars).into());
            }
        }
        object.extend(
            [("ref", reference), ("note", notes)]
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(key, text)| (key.into(), text.into())),
        );
        object.extend(details.level.map(|level| ("level".into(), level.into())));
        if node.flags.has(Flags::ANY_STATE) {
            object.insert("states".into(), states(node.flags).collect());
        }
        object.into()
    }
}

fn states(flags: Flags) -> impl Iterator<Item = &'static str> {
    let all: &[_] = if flags.has(Flags::ANY_STATE) { &Flags::STATES } else { &[] };
    all.iter().filter(move |(bit, _)| flags.has(*bit)).map(|(_, state)| *state)
}

fn push_string(out: &mut String, before: &str, text: &str, chars: usize, after: &str) {
    if text.is_empty() {
        return;
    }
    let short = shorten(text, chars);
    out.push_str(before);
    push_quoted(out, &short);
    if short != text {
        _ = write!(out, " (of {} characters)", text.chars().count());
    }
    out.push_str(after);
}

/// A node's role and name, as a sentence names it.
pub fn mention(node: &Node) -> String {
    let mut short = Node { role: node.role, name: shorten(&node.name, MAX_NAME_CHARS).into(), ..Node::default() };
    short.details_mut().icon.clone_from(&node.details().icon);
    short.details_mut().near.clone_from(&node.details().near);
    let mut text = String::new();
    Line::new(&short, 0).write(&mut text, Format::Tree, None, 0);
    text.pop();
    text
}

/// How a scroll box is said to move.
pub(crate) fn scrolling(node: &Node) -> String {
    node.details().more.map(More::advice).map_or_else(|| "scrolls".into(), |way| format!("scrolls {way}"))
}

/// What a part of the page that is not shown holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub screens: usize,
    pub controls: usize,
    pub text: bool,
}

impl Contents {
    pub fn of<'a>(nodes: impl Iterator<Item = &'a Node>) -> Self {
        nodes.fold(Self::default(), |sum, node| {
            let controls =
                if node.role == "gap" { node.details().controls.unwrap_or(0) as usize } else { node.acts().into() };
            Self { controls: sum.controls.saturating_add(controls), text: sum.text || node.is_text(), ..sum }
        })
    }
}

impl std::fmt::Display for Contents {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let counts = [(self.screens, "screen"), (self.controls, "control")].into_iter().filter(|(count, _)| *count > 0);
        let mut parts: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
        parts.extend(self.text.then(|| "text".into()));
        out.write_str(&if parts.is_empty() { "no text".into() } else { parts.join(", ") })
    }
}

/// The line that counts what lies in one place.
pub(crate) struct RegionLine {
    pub handle: Handle,
    pub place: Place,
    pub contents: Contents,
}

/// Collects lines into a snapshot.
pub(crate) struct Writer<'a> {
    format: Format,
    refs: Refs<'a>,
    rendered: Rendered,
    controls: usize,
}

/// A URL or a title may take this share of a budget, and this many tokens of none.
const HEADER_SHARE: usize = 8;
const MAX_HEADER_TOKENS: usize = 250;

impl<'a> Writer<'a> {
    pub fn new(format: Format, refs: Refs<'a>) -> Self {
        Self { format, refs, rendered: Rendered::default(), controls: 0 }
    }

    /// Returns what it cost, with what [`finish`](Self::finish) adds.
    pub fn header(&mut self, header: &Header, budget: usize) -> usize {
        let fitted = |text: &str| {
            let prefix = fitting_prefix(text, (budget / HEADER_SHARE).min(MAX_HEADER_TOKENS), |part| {
                estimate_tokens(&quote(part))
            });
            if prefix.len() < text.len() { format!("{prefix}…") } else { prefix.to_owned() }
        };
        let url = fitted(&plain_url(&header.url));
        let (title, out) = (fitted(&header.title), &mut self.rendered.text);
        if self.format == Format::Json {
            _ = writeln!(
                out,
                r#"{{"url":{},"title":{},"notes":{},"nodes":["#,
                quote(&url),
                quote(&title),
                json!(header.notes)
            );
        } else {
            header.notes.iter().for_each(|note| _ = writeln!(out, "{note}"));
            _ = writeln!(out, "url: {url}\ntitle: {}", quote(&title));
        }
        estimate_tokens(out) + 3
    }

    fn number(&mut self, handle: Handle, node: &Node) -> u32 {
        let number = (self.refs)(handle, node);
        self.rendered.refs.push(Printed { number, acts: node.acts() });
        number
    }

    pub fn line(&mut self, line: Line<'_>) {
        let number = line.handle().map(|handle| self.number(handle, line.node));
        line.write(&mut self.rendered.text, self.format, number, self.controls);
        self.controls += usize::from(number.is_some() && line.node.acts());
    }

    pub fn matching_line(&mut self, line: Line<'_>) {
        let before = self.rendered.refs.len();
        self.line(line);
        self.rendered.matches.extend(self.rendered.refs[before..].iter().map(|printed| printed.number));
    }

    pub fn raw(&mut self, text: &str) {
        self.rendered.text.push_str(text);
    }

    pub fn region(&mut self, RegionLine { handle, place, contents }: RegionLine) {
        let label = match place {
            Place::Above => "above",
            Place::Screen => "more on screen",
            Place::Below => "below",
        };
        let number = self.number(handle, &Node { role: "fold", name: label.into(), ..Node::default() });
        let out = &mut self.rendered.text;
        if self.format == Format::Json {
            let (Contents { screens, controls, text }, reference) = (contents, format!("e{number}"));
            let fold = json!({
                "role": "fold", "name": label, "screens": screens, "controls": controls, "text": text, "ref": reference
            });
            _ = writeln!(out, "{fold},");
        } else {
            _ = writeln!(out, "{label}: {contents} [ref=e{number}]");
        }
    }

    /// `more` is how many lines are left, and the cursor that goes on.
    pub fn finish(mut self, more: Option<(usize, &str)>) -> Rendered {
        let out = &mut self.rendered.text;
        out.truncate(out.trim_end_matches('\n').len());
        if self.format == Format::Json {
            out.truncate(out.trim_end_matches(',').len());
            out.push_str("\n]");
            more.inspect(|(lines, cursor)| _ = write!(out, r#","more":{lines},"cursor":"{cursor}""#));
            out.push('}');
        } else if let Some((lines, cursor)) = more {
            _ = write!(out, "\nmore: {}; go on with cursor \"{cursor}\"", counted(lines, "line"));
        }
        self.rendered
    }
}
