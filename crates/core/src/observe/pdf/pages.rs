//! The pages of a PDF as lines of a snapshot.

use std::sync::Arc;

use tabhand_snapshot::{Flags, Handle, Node, Place};

use super::{Observer, SAVE};
use crate::facts::{NoPdf, Note};
use crate::protocol::{Extent, Observe, RawPage};

/// About what the page script lets a whole page hold.
const MAX_CHARACTERS: usize = 7_000_000;
const OUTLINED_PAGES: usize = 3;

/// The page that an address asks for, from 0: https://www.rfc-editor.org/rfc/rfc8118#section-3
fn first_page(url: &str) -> usize {
    let mut parameters = url.split_once('#').map_or("", |(_, fragment)| fragment).split('&');
    parameters.find_map(|each| each.strip_prefix("page=")?.parse::<usize>().ok()).unwrap_or(1).saturating_sub(1)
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
        let one_page = raw.section.checked_sub(SAVE + 1).map(|page| page as usize);
        let is_view = request.extent != Extent::Whole;
        let (first, characters) = match one_page {
            Some(page) => (page, 0),
            None if is_view => (first_page(&raw.url), self.browser.settings().budget(None).unwrap_or(0) * 4),
            None => (0, MAX_CHARACTERS),
        };
        let wanted = |first| tabhand_pdf::Wanted { first, characters, time: self.pdf_time() };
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
            let (name, id) = (format!("Page {} of {count}", page + 1), SAVE + 1 + page as u32);
            let handle = Some(Handle::Node { document, id });
            let mut heading = Node { role: "heading", name, flags: flags(page), handle, ..Node::default() };
            heading.details_mut().level = Some(2);
            heading
        };
        let gap = |pages: std::ops::Range<usize>| {
            let (flags, children) = (flags(pages.start), pages.clone().take(OUTLINED_PAGES).map(heading).collect());
            (is_view && !pages.is_empty()).then(|| Node { role: "gap", flags, children, ..Node::default() })
        };
        let mut nodes = Vec::from_iter(gap(excerpt.first.saturating_sub(1)..excerpt.first));
        for (number, page) in (excerpt.first..).zip(excerpt.pages) {
            nodes.push(heading(number));
            let advice = page.needs_vision.then(|| {
                format!("(a picture: browser_vision reads it, with #page={} after the PDF's address)", number + 1)
            });
            nodes.extend(advice.into_iter().chain(page.paragraphs).map(|text| Node::text(text, flags(number))));
        }
        nodes.extend(gap(end..count));
        if end < count && !is_view && one_page.is_none() {
            self.browser.note(Note::PdfUnread(NoPdf::From(end + 1)));
        }
        Ok(nodes)
    }
}
