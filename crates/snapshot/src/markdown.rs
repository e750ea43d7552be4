//! A raw tree as Markdown, for reading.

use crate::table::{is_label, line_break};
use crate::{Flags, Handle, Node};

/// Writes a raw tree, or only the section of the heading that has the handle `section`.
pub fn markdown(root: &Node, section: Option<Handle>) -> String {
    let mut writer = Markdown { section: section.map_or(Section::Everything, Section::Before), ..Markdown::default() };
    writer.node(root);
    writer.out.trim().to_owned()
}

#[derive(Default, Clone, Copy)]
enum Section {
    #[default]
    Everything,
    Before(Handle),
    Inside(Option<i64>),
    After,
}

#[derive(Default)]
struct Markdown {
    out: String,
    section: Section,
    /// What starts each line inside a list.
    indent: String,
    /// The marker that the next line starts with.
    marker: Option<String>,
    /// A heading, a link's text and a cell cannot hold a line break.
    is_one_line: bool,
    /// Whether the text of a label stands beside the current node.
    has_label: bool,
    /// Whether the names of icons that are buttons are left out, as in a cell that has text.
    drops_labels: bool,
    /// The length of `out` after a table that is only a header, and how many columns that has.
    lone_header: Option<(usize, usize)>,
}

impl Markdown {
    fn is_writing(&self) -> bool {
        matches!(self.section, Section::Everything | Section::Inside(_))
    }

    fn children(&mut self, node: &Node) {
        for (index, child) in node.children.iter().enumerate() {
            let around = &node.children[index.saturating_sub(1)..node.children.len().min(index + 2)];
            self.has_label = around.iter().any(|each| each.flags.has(Flags::LABEL));
            self.node(child);
        }
    }

    fn node(&mut self, node: &Node) {
        let details = node.details();
        match self.section {
            Section::Before(heading) if node.handle == Some(heading) => self.section = Section::Inside(details.level),
            Section::Inside(level) if node.role == "heading" && details.level <= level => self.section = Section::After,
            _ => {}
        }
        if !self.is_writing() {
            return self.children(node);
        }
        if node.flags.has(Flags::SECONDARY) && !node.is_cell() {
            return;
        }
        match node.role {
            "text" => self.inline(node, &escape(&node.name)),
            "code" if details.kind == "block" && !self.is_one_line => self.fenced(&node.name),
            "textbox" if details.value.contains('\n') && !self.is_one_line => self.fenced(&details.value),
            "code" => {
                let (ticks, code) = ("`".repeat(longest_backticks(&node.name) + 1), node.name.replace('\n', " "));
                let pad = if ticks.len() > 1 { " " } else { "" };
                self.inline(node, &format!("{ticks}{pad}{code}{pad}{ticks}"));
            }
            "link" if !details.href.is_empty() && !details.href.starts_with("javascript:") => {
                let href = details.href.replace('(', "%28").replace(')', "%29").replace(char::is_whitespace, "%20");
                self.inline(node, &format!("[{}]({href})", one_line(node)));
            }
            "img" if !node.name.is_empty() => {
                self.inline(node, &format!("(image: {})", escape(&node.name)));
                self.children(node);
            }
            "heading" if !self.is_one_line => self.block(&format!(
                "{} {}",
                "#".repeat(details.level.unwrap_or(2).clamp(1, 6) as usize),
                one_line(node)
            )),
            "list" if !self.is_one_line => self.list(node),
            "listitem" if self.is_one_line => {
                self.out.push_str(if self.out.is_empty() || self.out.ends_with([',', ';', ' ']) { "" } else { "; " });
                self.children(node);
            }
            "table" | "grid" | "treegrid" if !self.is_one_line => self.table(node),
            "button" | "clickable" if self.drops_labels && is_label(node) => {}
            "checkbox" | "radio" | "switch" => self.toggle(node),
            _ if !details.value.is_empty() => self.inline(node, &escape(&details.value)),
            "button" | "link" | "tab" | "menuitem" | "clickable" if node.children.is_empty() => {
                self.inline(node, &escape(&node.name))
            }
            "combobox" | "option" if node.role == "combobox" || !node.acts() => {}
            _ => self.children(node),
        }
    }

    fn fenced(&mut self, code: &str) {
        let fence = "`".repeat(longest_backticks(code).max(2) + 1);
        // Never indented, even in a list: code must come out as it is on the page.
        self.out.push_str(&format!("\n\n{fence}\n{code}\n{fence}"));
    }

    fn toggle(&mut self, node: &Node) {
        let name = if self.has_label { String::new() } else { escape(&node.name) };
        let is_checked = node.flags.has(crate::Flags::CHECKED);
        if is_checked || self.has_label || self.is_one_line || !name.is_empty() || !node.details().near.is_empty() {
            let name = if self.is_one_line { "" } else { &name };
            self.inline(node, &format!("[{}] {name}", if is_checked { 'x' } else { ' ' }));
        }
    }

    fn inline(&mut self, node: &Node, text: &str) {
        if text.is_empty() {
            return;
        }
        let is_joined = node.flags.has(Flags::JOINED) && self.marker.is_none() && !self.out.ends_with("```");
        if !is_joined && !self.is_one_line {
            return self.block(text);
        }
        if !self.out.is_empty() && (!is_joined || node.flags.has(Flags::SPACED)) && !self.out.ends_with(' ') {
            self.out.push_str(if is_joined { " " } else { line_break(&self.out, text) });
        }
        self.out.push_str(text);
    }

    fn block(&mut self, text: &str) {
        let start = self.marker.take().unwrap_or_else(|| format!("\n\n{}", self.indent));
        self.out.push_str(&start);
        self.out.push_str(text);
    }

    fn list(&mut self, list: &Node) {
        let outer = self.indent.clone();
        if outer.is_empty() {
            self.out.push('\n');
        }
        for item in &list.children {
            let number: String = item.details().marker.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
            let marker = if number.is_empty() { "- ".to_owned() } else { format!("{number}. ") };
            self.indent = outer.clone() + &" ".repeat(marker.len());
            self.marker = Some(format!("\n{outer}{marker}"));
            self.node(item);
        }
        (self.indent, self.marker) = (outer, None);
    }

    fn table(&mut self, table: &Node) {
        let (rows, others): (Vec<&Node>, Vec<&Node>) = table.children.iter().partition(|child| child.role == "row");
        others.into_iter().for_each(|caption| self.node(caption));
        let columns = rows.iter().map(|row| row.children.len()).max().unwrap_or(0).max(1);
        let is_header = |row: &Node| row.children.iter().any(|cell| cell.role == "columnheader");
        // A header that stays in place is often a table of its own, just before that of the rows.
        let has_header = self.lone_header.is_some_and(|(end, width)| end == self.out.len() && width >= columns)
            && !rows.first().is_some_and(|row| is_header(row));
        for (index, row) in rows.iter().enumerate() {
            let mut cells: Vec<String> = row.children.iter().map(cell).collect();
            if index == 0 && !has_header {
                cells.resize(columns, String::new());
                self.block(&format!("| {} |\n{}|{}", cells.join(" | "), self.indent, " --- |".repeat(columns)));
            } else {
                self.out.push_str(&format!("\n{}| {} |", self.indent, cells.join(" | ")));
            }
        }
        self.lone_header = rows.iter().all(|row| is_header(row)).then_some((self.out.len(), columns));
    }
}

fn cell(node: &Node) -> String {
    let mut shown = Markdown { is_one_line: true, drops_labels: true, ..Markdown::default() };
    if node.is_cell() {
        shown.children(node)
    } else {
        shown.node(node)
    }
    let text = if shown.out.is_empty() { one_line(node) } else { shown.out };
    text.trim_end_matches("; ").replace('|', "\\|") + node.flags.sort_note()
}

fn one_line(node: &Node) -> String {
    let mut inner = Markdown { is_one_line: true, ..Markdown::default() };
    inner.children(node);
    if inner.out.is_empty() { escape(&node.name) } else { inner.out }
}

fn longest_backticks(code: &str) -> usize {
    code.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Keeps page text from passing for markup, a ref or a line of its own.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let starts_markup = at == 0 && ("#>-+|".contains(c) || text.starts_with("~~~"));
        let opens_tag =
            c == '<' && text[at + 1..].starts_with(|next: char| next.is_ascii_alphabetic() || "/!".contains(next));
        if starts_markup || opens_tag || "\\`*[]".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') { ' ' } else { c });
    }
    escaped
}
