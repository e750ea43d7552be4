//! Shows a PDF as a document: a heading for each page with its text, and a button that saves the file.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tabhand_backend::{FrameId, TabId};
use tabhand_snapshot::{Flags, Handle, Node, Place};
use tokio::time::Instant;

use super::Observer;
use crate::error::ErrorKind;
use crate::facts::{NoPdf, Note, Step, Target, invalid};
use crate::protocol::{Extent, Observe, RawPage};

/// The id of the button, which no element's id reaches. Page `n` has this id plus `n`.
const SAVE: u32 = 1 << 30;
const KEPT_FILES: usize = 8;
const MAX_TIME: Duration = Duration::from_secs(20);
/// About what the page script lets a whole page hold.
const MAX_CHARACTERS: usize = 7_000_000;
const OUTLINED_PAGES: usize = 3;

struct File {
    document: u32,
    name: String,
    bytes: Result<Arc<Vec<u8>>, NoPdf>,
}

/// The files of the latest PDF documents.
#[derive(Default)]
pub(super) struct Pdfs(VecDeque<File>);

impl Pdfs {
    fn of(&self, document: u32) -> Option<&File> {
        self.0.iter().find(|file| file.document == document)
    }
}

/// Whether a target is a line that we made for a PDF, and no element.
pub(super) fn is_part(target: &Target) -> bool {
    target.id >= SAVE
}

/// The page that an address asks for, from 0: https://www.rfc-editor.org/rfc/rfc8118#section-3
fn first_page(url: &str) -> usize {
    let mut parameters = url.split_once('#').map_or("", |(_, fragment)| fragment).split('&');
    parameters.find_map(|each| each.strip_prefix("page=")?.parse::<usize>().ok()).unwrap_or(1).saturating_sub(1)
}

fn file_name(url: &str) -> String {
    let url = url::Url::parse(url).ok();
    let last = url.as_ref().and_then(|url| url.path_segments()?.next_back()).filter(|last| !last.is_empty());
    percent_decode_str(last.unwrap_or("document")).decode_utf8_lossy().into_owned()
}

impl Observer {
    /// The tree of a walked document.
    pub(super) async fn tree_of(
        &mut self,
        (tab, frame): (&TabId, &FrameId),
        document: u32,
        raw: &mut RawPage,
        request: &Observe,
    ) -> Step<Node> {
        let mut root = std::mem::take(&mut raw.nodes).nest(document);
        if !raw.pdf {
            return Ok(root);
        }
        let bytes = self.pdf_file(tab, frame, document, &raw.url).await?;
        // Viewers set the title when they like, and each in its own way.
        raw.title = file_name(&raw.url);
        let button = Node {
            role: "button",
            name: "Save PDF".into(),
            flags: Flags(Flags::ACTS),
            handle: Some(Handle::Node { document, id: SAVE }),
            ..Node::default()
        };
        root.children.extend(bytes.is_ok().then_some(button));
        let pages = async { self.pdf_pages(bytes?, document, raw, request).await };
        match pages.await {
            Ok(pages) => root.children.extend(pages),
            Err(why) => self.browser.note(Note::PdfUnread(why)),
        }
        Ok(root)
    }

    /// The time for one part of the work on a PDF. The rest of the call needs some too.
    fn pdf_time(&self) -> Duration {
        MAX_TIME.min(self.browser.deadline().saturating_duration_since(Instant::now()).mul_f32(0.75))
    }

    async fn pdf_file(
        &mut self,
        tab: &TabId,
        frame: &FrameId,
        document: u32,
        url: &str,
    ) -> Step<Result<Arc<Vec<u8>>, NoPdf>> {
        if let Some(file) = self.pdfs.of(document) {
            return Ok(file.bytes.clone());
        }
        let bytes = self.browser.shown_pdf(tab, frame, Instant::now() + self.pdf_time() / 2).await?.map(Arc::new);
        if !matches!(bytes, Err(NoPdf::Loading | NoPdf::Locked)) {
            self.pdfs.0.truncate(KEPT_FILES - 1);
            self.pdfs.0.push_front(File { document, name: file_name(url), bytes: bytes.clone() });
        }
        Ok(bytes)
    }

    #[cfg(not(feature = "pdf"))]
    async fn pdf_pages(&mut self, _: Arc<Vec<u8>>, _: u32, _: &mut RawPage, _: &Observe) -> Result<Vec<Node>, NoPdf> {
        Err(NoPdf::NotBuilt)
    }

    /// A view reads only as many pages as it can show, so that it costs the same for a file of any length.
    #[cfg(feature = "pdf")]
    async fn pdf_pages(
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
        let excerpt = tabhand_pdf::read(file, tabhand_pdf::Wanted { first, characters, time: self.pdf_time() }).await?;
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

    /// Saves a PDF with the downloads, if the target is its button.
    pub fn save_pdf_by(&self, target: &Target) -> Option<Step<()>> {
        let file = self.pdfs.of(target.document).filter(|_| target.id == SAVE)?;
        Some(self.browser.save_pdf(&file.name, file.bytes.as_ref().ok()?))
    }

    /// The PDF that the current tab shows, or else the tab as it would be printed.
    pub async fn as_pdf(&mut self) -> Step<Vec<u8>> {
        let document = self.observe(&Observe::of(Extent::Changes, 0), None).await?.header.document;
        match self.pdfs.of(document).map(|file| file.bytes.as_ref()) {
            Some(Ok(bytes)) => Ok(bytes.to_vec()),
            Some(Err(_)) => Err(invalid(ErrorKind::File, "the tab's PDF could not be had. A snapshot says why.")),
            None => self.browser.print().await,
        }
    }
}
