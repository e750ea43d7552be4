//! The pages of a PDF as lines of a snapshot.

use std::sync::Arc;

use tabhand_pdf::{Block, Doubt, Excerpt, Page, Piece, Wanted};
use tabhand_snapshot::{Flags, Handle, Node, Place};

use super::{Observer, SAVE};
use crate::facts::{NoPdf, Note};
use crate::protocol::{Extent, Observe, RawPage};

/// About what the page script lets a whole page hold.
pub(super) const MAX_CHARACTERS: usize = 7_000_000;
const OUTLINED_PAGES: usize = 3;

/// The page that an address asks for, from 0: https://www.rfc-editor.org/rfc/rfc8118#section-3
fn first_page(url: &str) -> usize {
    let mut parameters = url.split_once('#').map_or("", |(_, fragment)| fragment).split('&');
    parameters.find_map(|each| each.strip_prefix("page=")?.parse::<usize>().ok()).unwrap_or(1).saturating_sub(1)
}

/// What a page's nodes are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// A line of text for each paragraph and each row.
    Snapshot,
    /// Markdown, with tables and links.
    Reading,
    /// The same, of a file that no tab shows.
    Download,
}

pub(super) fn heading_of(page: usize, count: usize) -> Node {
    let mut heading = Node { role: "heading", name: format!("Page {} of {count}", page + 1), ..Node::default() };
    heading.details_mut().level = Some(2);
    heading
}

/// `number` counts from 0.
pub(super) fn nodes_of(excerpt: &Excerpt, page: &Page, number: usize, style: Style, flags: Flags) -> Vec<Node> {
    let look = match style {
        Style::Download => "a download cannot be looked at".into(),
        _ => format!("browser_vision reads it, with #page={} after the PDF's address", number + 1),
    };
    let doubt = page.doubt.map(|doubt| match doubt {
        Doubt::Picture => "a picture",
        Doubt::Recognised => "a scan, whose words and figures may be misread",
        Doubt::Layout => "a layout whose columns may be mixed up",
    });
    let mut nodes = Vec::from_iter(doubt.map(|what| Node::text(format!("({what}: {look})"), flags)));
    if style == Style::Snapshot {
        nodes.extend(page.lines().into_iter().map(|text| Node::text(text, flags)));
        return nodes;
    }
    let holder = |role, children| Node { role, children, flags, ..Node::default() };
    let pieces = |text: &str| {
        let piece = |(index, Piece { text, address }): (usize, Piece<'_>)| {
            let mut node = Node::text(text.into(), flags);
            node.flags.0 |= if index > 0 { Flags::JOINED } else { 0 };
            if let Some(address) = address {
                (node.role, node.details_mut().href) = ("link", address.into());
            }
            node
        };
        excerpt.pieces(text).into_iter().enumerate().map(piece).collect::<Vec<_>>()
    };
    let row = |cells: &Vec<String>| holder("row", cells.iter().map(|text| holder("cell", pieces(text))).collect());
    for block in &page.blocks {
        match block {
            Block::Text(text) => nodes.extend(pieces(text)),
            Block::Table(table) => nodes.push(holder("table", table.rows.iter().map(row).collect())),
        }
    }
    nodes
}

impl Observer {
    /// A view reads only as many pages as it can show, so that it costs the same for a file of any length.
    pub(super) async fn pdf_pages(
        &mut self,
        file: Arc<Vec<u8>>,
        document: u32,
        raw: &mut RawPage,
        request: &Observe,
    ) -> Result<Vec<Node>, NoPdf> {
        // Its tables are put together from the file, over all their pages.
        if request.positions {
            return Ok(Vec::new());
        }
        let one_page = raw.section.checked_sub(SAVE + 1).map(|page| page as usize);
        let is_view = request.extent != Extent::Whole;
        let (first, characters) = match one_page {
            Some(page) => (page, 0),
            None if is_view => (first_page(&raw.url), self.browser.settings().budget(None).unwrap_or(0) * 4),
            None => (0, MAX_CHARACTERS),
        };
        let password = self.pdfs.of(document).map_or("", |file| &file.password);
        let wanted = |first| Wanted {
            first,
            characters,
            time: self.parsing_time(),
            password: password.into(),
            links: request.links,
        };
        let mut excerpt = tabhand_pdf::read(file.clone(), wanted(first)).await?;
        // A file that is too long to read whole is read from the page that its address names.
        let skips =
            !is_view && one_page.is_none() && (excerpt.pages.len()..excerpt.count).contains(&first_page(&raw.url));
        if skips {
            excerpt = tabhand_pdf::read(file, wanted(first_page(&raw.url))).await?;
            self.browser.note(Note::PdfUnread(NoPdf::Before(excerpt.first + 1)));
        }
        let (count, end) = (excerpt.count, excerpt.first + excerpt.pages.len());
        let shown = first_page(&raw.url).min(count - 1);
        raw.screens = (shown, count - 1 - shown);
        let flags = |page: usize| {
            Flags::default().placed(match page.cmp(&shown) {
                std::cmp::Ordering::Less => Place::Above,
                std::cmp::Ordering::Equal => Place::Screen,
                std::cmp::Ordering::Greater => Place::Below,
            })
        };
        let heading = |page: usize| {
            let handle = Some(Handle::Node { document, id: SAVE + 1 + page as u32 });
            Node { flags: flags(page), handle, ..heading_of(page, count) }
        };
        let gap = |pages: std::ops::Range<usize>| {
            let (flags, children) = (flags(pages.start), pages.clone().take(OUTLINED_PAGES).map(heading).collect());
            (is_view && !pages.is_empty()).then(|| Node { role: "gap", flags, children, ..Node::default() })
        };
        let mut nodes = Vec::from_iter(gap(excerpt.first.saturating_sub(1)..excerpt.first));
        let style = if request.links { Style::Reading } else { Style::Snapshot };
        for (number, page) in (excerpt.first..).zip(&excerpt.pages) {
            nodes.push(heading(number));
            nodes.extend(nodes_of(&excerpt, page, number, style, flags(number)));
        }
        nodes.extend(gap(end..count));
        if end < count && !is_view && one_page.is_none() {
            self.browser.note(Note::PdfUnread(NoPdf::From(end + 1)));
        }
        Ok(nodes)
    }
}
