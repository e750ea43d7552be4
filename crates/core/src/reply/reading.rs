//! Replies that give a table or the text of a file, and say what they leave out.

use tabhand_snapshot::{Header, Missing, Table, TableFormat, lone_line, text_pages};

use super::Writer;
use crate::facts::{PagerEnd, Remark};
use crate::observe::Content;
use crate::output::Reply;
use crate::protocol::Doubt;

/// Of the tables that were not read, the rest are only counted.
const LISTED: usize = 5;

impl Writer<'_> {
    /// The first page of a table, below its size.
    pub fn table(mut self, table: &Table, remarks: &[Remark], format: TableFormat) -> Reply {
        let rows = table.rows.len();
        let mut count = vec![match table.total {
            Some(total) => format!("rows: {rows} of {total}"),
            None if table.missing.is_empty() => format!("rows: {rows}"),
            None => format!("rows: {rows} so far"),
        }];
        count.extend(table.missing.iter().filter_map(|missing| self.word_missing(*missing, remarks)));
        self.said.push(count.join("; "));
        let mut writer = self.remarking(remarks);
        let room = writer.budget - writer.budget / 8 - 24;
        let pages = table.pages(format, room).into_iter().map(|page| page.replace("[ref=", "[ref\\u003d"));
        // A row that is longer than a page goes on in the next.
        let pages = pages.flat_map(|page| text_pages(&page, room.saturating_add(16)));
        writer.first_page(Header::default(), Content::Text(pages.collect()))
    }

    /// The first page of a file's Markdown.
    pub fn file(mut self, text: &str) -> Reply {
        let text = if text.is_empty() { "(no text)".into() } else { text.replace("[ref=", "[ref\\u003d") };
        let pages = text_pages(&text, self.budget - self.budget / 8 - 24);
        self.first_page(Header::default(), Content::Text(pages))
    }

    fn word_missing(&mut self, missing: Missing, remarks: &[Remark]) -> Option<String> {
        Some(match missing {
            Missing::EarlierPages => "its earlier pages were not read".into(),
            Missing::Unloaded => "it loads more as it is scrolled: pages: N loads N times".into(),
            Missing::LaterPages => {
                let (control, document, end) = remarks.iter().find_map(|remark| match remark {
                    Remark::Pager { control, document, end } => Some((control, document, end)),
                    _ => None,
                })?;
                let control = self.line_of(&self.page.node_of(control, *document));
                match end {
                    None => format!("more after {control}: pages: N reads N pages"),
                    Some(PagerEnd::OutOfTime) => format!("time ran out, with more after {control}"),
                    Some(PagerEnd::Unchanged) => format!("a click on {control} changed no row, so this may be all"),
                    Some(PagerEnd::Failed(why)) => format!("the page after {control} was not read: {why}"),
                }
            }
            Missing::Placeholders => remarks.iter().find_map(|remark| match remark {
                Remark::Placeholders(count) => Some(format!("{count} of them still seem to be loading")),
                _ => None,
            })?,
            _ if remarks.iter().any(|remark| matches!(remark, Remark::ReadUpTo(_))) => return None,
            _ => match remarks.first() {
                Some(Remark::Surveyed(Doubt::Tooltips)) => "read from tooltips, so a point that showed none is missing",
                Some(Remark::Surveyed(Doubt::TooltipsCutShort)) => "it has more tooltips than could be read: zoom in",
                Some(Remark::Surveyed(Doubt::Unswept)) => "the canvas could not be read to its ends",
                _ => "any others are blank, folded, not drawn or on other pages",
            }
            .into(),
        })
    }

    fn line_of(&mut self, node: &tabhand_snapshot::Node) -> String {
        lone_line(node, node.handle.map_or(0, |handle| self.page.refs_mut().number(handle, node)))
    }

    /// Says these before whatever it goes on to write.
    pub fn remarking(mut self, remarks: &[Remark]) -> Self {
        let mut others = 0;
        for remark in remarks {
            others += usize::from(matches!(remark, Remark::OtherTable(_) | Remark::OtherGrid { .. }));
            let line = match remark {
                Remark::Pager { .. } | Remark::Placeholders(_) | Remark::Surveyed(_) => continue,
                Remark::OtherTable(_) | Remark::OtherGrid { .. } if others > LISTED => continue,
                Remark::Turned(turns) => format!("pages: {}; the tab stays on the last of them", turns + 1),
                Remark::OtherTable(node) => format!("not read: {}", self.line_of(node)),
                Remark::Chosen(name) => format!("from {}; give another's name as ref", self.quoted(name, 60)),
                Remark::OtherGrid { name, rows, is_hidden } => {
                    format!(
                        "not read: {} ({rows} rows{})",
                        self.quoted(name, 60),
                        if *is_hidden { ", hidden" } else { "" }
                    )
                }
                Remark::Titles(lines) => format!("before its rows: {}", self.quoted(&lines.join("\n"), 300)),
                Remark::GuessedEncoding(name) => format!("the file is not Unicode, and was read as {name}"),
                Remark::ReadUpTo(page) => {
                    format!("the PDF is too long, and was read up to page {page}; ref \"page {}\" goes on", page + 1)
                }
                Remark::DoubtfulPages(pages) => {
                    let listed: Vec<String> = pages.iter().take(LISTED).map(ToString::to_string).collect();
                    let rest = if pages.len() > LISTED { " and others" } else { "" };
                    format!(
                        "may be wrong or short: page {}{rest} is a picture, a scan or hard to lay out",
                        listed.join(", ")
                    )
                }
                Remark::OnlyArticle => "only the article; full: true adds the menus, comments and all else".into(),
            };
            self.said.push(line);
        }
        self.said.extend((others > LISTED).then(|| format!("and {} more", others - LISTED)));
        self
    }
}
