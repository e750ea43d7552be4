//! Shows a PDF as a document: a heading for each page with its text, and a button that saves the file.

#[cfg(feature = "pdf")]
mod pages;
#[cfg(feature = "pdf")]
mod tables;
#[cfg(not(feature = "pdf"))]
mod unbuilt;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tabhand_backend::{FrameId, TabId};
use tabhand_snapshot::{Flags, Handle, Node};
use tokio::time::Instant;

use super::Observer;
use crate::browser::pdf;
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
    #[cfg_attr(not(feature = "pdf"), expect(dead_code))]
    password: String,
}

/// A document whose viewer asks for a password.
struct Locked {
    tab: TabId,
    frame: FrameId,
    document: u32,
    url: String,
}

/// The files of the latest PDF documents.
#[derive(Default)]
pub(super) struct Pdfs {
    files: VecDeque<File>,
    /// The last that was met.
    locked: Option<Locked>,
    /// Whether a password is about to be tried, so that a locked file is no news.
    is_unlocking: bool,
    /// Those that have opened downloads.
    #[cfg_attr(not(feature = "pdf"), expect(dead_code))]
    passwords: HashMap<PathBuf, String>,
}

impl Pdfs {
    fn of(&self, document: u32) -> Option<&File> {
        self.files.iter().find(|file| file.document == document)
    }

    fn keep(&mut self, file: File) {
        self.files.truncate(KEPT_FILES - 1);
        self.files.push_front(file);
    }
}

/// Whether a target is a line that we made for a PDF, and no element.
pub(crate) fn is_part(target: &Target) -> bool {
    target.id >= SAVE
}

/// The button of the first PDF in a tree.
pub(crate) fn pdf_in(node: &Node) -> Option<Target> {
    match node.handle {
        Some(Handle::Node { document, id: SAVE }) => Some(Target { document, id: SAVE, number: 0 }),
        _ => node.children.iter().find_map(pdf_in),
    }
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
            Err(NoPdf::Locked) if std::mem::take(&mut self.pdfs.is_unlocking) => {}
            Err(why) => self.browser.note(Note::PdfUnread(why)),
        }
        Ok(root)
    }

    /// The time for one part of the work on a file. The rest of the call needs some too.
    pub(super) fn parsing_time(&self) -> Duration {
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
        let bytes =
            pdf::shown(&self.browser, tab, frame, "", Instant::now() + self.parsing_time() / 2).await?.map(Arc::new);
        match bytes {
            Err(NoPdf::Loading) => {}
            Err(NoPdf::Locked) => {
                self.pdfs.locked = Some(Locked { tab: tab.clone(), frame: frame.clone(), document, url: url.into() });
            }
            _ => self.pdfs.keep(File { document, name: file_name(url), bytes: bytes.clone(), password: String::new() }),
        }
        Ok(bytes)
    }

    /// A password with its secrets filled in, which must be ones for the site at `url`.
    fn filled_password(&self, written: &str, url: &str) -> Step<String> {
        let origin = url::Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        Ok(self.browser.vault().fill(written, &origin)?.text)
    }

    /// Gives a password to the viewer of a PDF in the current tab, if one asks for it.
    pub async fn unlock_pdf(&mut self, written: &str) -> Step<()> {
        self.pdfs.locked = None;
        self.pdfs.is_unlocking = true;
        let looked = self.observe(&Observe::of(Extent::Changes, 0), None).await;
        self.pdfs.is_unlocking = false;
        looked?;
        let Some(Locked { tab, frame, document, url }) = self.pdfs.locked.take() else { return Ok(()) };
        let password = self.filled_password(written, &url)?;
        match pdf::shown(&self.browser, &tab, &frame, &password, Instant::now() + self.parsing_time()).await? {
            Err(NoPdf::Locked) => {
                Err(invalid(ErrorKind::Argument, "that is not the PDF's password. Ask the user for it."))
            }
            Err(NoPdf::Loading) => Err(invalid(ErrorKind::Timeout, "the PDF is still loading. Call again.")),
            bytes => {
                self.pdfs.keep(File { document, name: file_name(&url), bytes: bytes.map(Arc::new), password });
                Ok(())
            }
        }
    }

    /// Saves a PDF with the downloads, if the target is its button.
    pub fn save_pdf_by(&self, target: &Target) -> Option<Step<()>> {
        let file = self.pdfs.of(target.document).filter(|_| target.id == SAVE)?;
        Some(pdf::save(&self.browser, &file.name, file.bytes.as_ref().ok()?))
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
