//! A whole tree or text, in pages of a budget.

use std::mem::take;

use crate::render::{Line, Writer};
use crate::{Flags, Format, Header, Node, Refs, Rendered, Tree, estimate_tokens, fitting_prefix, quote};

/// What the line that gives the cursor costs at most.
const FOOTER_TOKENS: usize = 22;

/// One observation, held so that its pages fit together however the page changes meanwhile.
#[derive(Debug, Clone)]
pub struct Pages {
    lines: Vec<(usize, Node)>,
    format: Format,
    budget: usize,
}

impl Pages {
    /// Pages of at most `budget` tokens; `usize::MAX` gives one page. Text too long for a page becomes several lines.
    pub fn new(tree: Tree, format: Format, budget: usize) -> Self {
        let tree = if format.is_controls_only() { tree.controls() } else { tree };
        let mut lines = Vec::with_capacity(tree.entries().len());
        for entry in tree.into_entries() {
            let (depth, mut node) = (entry.depth, entry.node);
            let is_too_long = budget != usize::MAX && Line::new(&node, depth).cost(format) > budget / 3;
            let overflow = if is_too_long { take_overflow(&mut node, budget / 4) } else { Vec::new() };
            let overflow_depth = depth + usize::from(!matches!(node.role, "text" | "code"));
            lines.push((depth, node));
            lines.extend(overflow.into_iter().map(|text| (overflow_depth, text)));
        }
        Self { lines, format, budget }
    }

    /// How many lines there are.
    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// The page that starts at a line. `cursor` names the line at which the next one starts.
    pub fn page(
        &self,
        header: &Header,
        start: usize,
        cursor: impl FnOnce(usize) -> String,
        refs: Refs<'_>,
    ) -> Rendered {
        let mut writer = Writer::new(self.format, refs);
        let mut room = self.budget.saturating_sub(writer.header(header, self.budget) + FOOTER_TOKENS);
        for (index, (depth, node)) in self.lines.iter().enumerate().skip(start) {
            let line = Line::new(node, *depth);
            if self.budget != usize::MAX {
                let cost = line.cost(self.format);
                if cost > room && index > start {
                    return writer.finish(Some((self.lines.len() - index, &cursor(index))));
                }
                room = room.saturating_sub(cost);
            }
            writer.line(line);
        }
        writer.finish(None)
    }
}

/// Cuts a node's strings to `tokens` in all, and returns the rest as lines of text.
fn take_overflow(node: &mut Node, tokens: usize) -> Vec<Node> {
    let role = if node.role == "code" { "code" } else { "text" };
    let mut strings = vec![&mut node.name];
    if let Some(details) = node.details.as_deref_mut() {
        strings.extend([&mut details.near, &mut details.value, &mut details.error]);
    }
    strings.retain(|text| !text.is_empty());
    let share = tokens / (2 * strings.len()).max(1);
    let mut overflow = Vec::new();
    for text in strings {
        let whole = take(text);
        let mut parts = split(&whole, share, tokens, |part| estimate_tokens(&quote(part)));
        *text = parts.next().unwrap_or_default().to_owned();
        overflow.extend(parts.map(|part| Node { role, ..Node::text(part.to_owned(), Flags::default()) }));
    }
    overflow
}

/// Parts that join up to the text, the first of at most `first` tokens and the others of at most `rest`.
fn split(mut text: &str, first: usize, rest: usize, cost: impl Fn(&str) -> usize + Copy) -> impl Iterator<Item = &str> {
    let mut tokens = first;
    std::iter::from_fn(move || {
        let least = text.chars().next()?.len_utf8();
        let part;
        (part, text) = text.split_at(fitting_prefix(text, tokens, cost).len().max(least));
        tokens = rest;
        Some(part)
    })
}

/// Splits Markdown into pages of at most `budget` tokens, at line ends where it can. A code block that is split is
/// closed and opened again, so that each page stands alone.
pub fn text_pages(text: &str, budget: usize) -> Vec<String> {
    let (mut pages, mut page, mut cost) = (Vec::new(), String::new(), 0);
    let mut fence: Option<&str> = None;
    let room = budget.saturating_sub(8).max(8);
    for line in text.split_inclusive('\n') {
        for part in split(line, room, room, estimate_tokens) {
            let more = estimate_tokens(part);
            if cost + more > room && cost > 0 {
                page.extend(fence.map(|fence| format!("{}{fence}", if page.ends_with('\n') { "" } else { "\n" })));
                pages.push(std::mem::replace(&mut page, fence.map(|fence| format!("{fence}\n")).unwrap_or_default()));
                cost = 0;
            }
            page.push_str(part);
            cost += more;
        }
        let mark = line.trim_end();
        if mark.len() >= 3 && mark.bytes().all(|byte| byte == b'`') && fence.is_none_or(|open| open == mark) {
            fence = if fence.is_none() { Some(mark) } else { None };
        }
    }
    pages.push(page);
    pages
}
