//! Shows a PDF as a document: a heading for each page with its text, and a button that saves the file.

#[cfg(feature = "pdf")]
mod pages;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tabhand_backend::{FrameId, TabId};
use tabhand_snapshot::{Flags, Handle, Node};
use tokio::time::Instant;

use super::Observer;
use crate::error::ErrorKind;
use crate::facts::{NoPdf, Note, Step, Target, invalid};
use crate::protocol::{Extent, Observe, RawPage};

/// The id of the button, which no element's id reaches. Page `n` has this id plus `n`.
const SAVE: u32 = 1 << 30;
const KEPT_FILES: usize = 8;
const MAX_TIME: Duration = Duration::from_secs(20);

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
            None => self.print().await,
        }
    }
}
