//! PDF files: the one that a frame shows, and a tab printed as one.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use tabhand_backend::{Evaluation, FrameId, TabId};
use tokio::time::{Instant, sleep, timeout_at};

use super::Browser;
use crate::facts::{Fault, NoPdf, Note, Step};
use crate::protocol::OfferViewer;
use crate::script;

pub(crate) const MAX_PDF_BYTES: usize = 50 << 20;
/// A viewer tells nobody when it has the file.
const POLL: Duration = Duration::from_millis(20);
/// A browser that shows no viewer for this long has none that can be reached.
const VIEWER_START: Duration = Duration::from_secs(5);

/// The file in a frame whose document is a PDF. The inner error is final for that document, but for `Loading`.
pub async fn shown(
    browser: &Browser,
    tab: &TabId,
    frame: &FrameId,
    password: &str,
    limit: Instant,
) -> Step<Result<Vec<u8>, NoPdf>> {
    let began = Instant::now();
    let asking = async {
        loop {
            let is_here = browser.call(tab, frame, &OfferViewer {}, None).await?;
            let viewer = if is_here { Some(frame.clone()) } else { browser.reveal(tab, frame).await?.pop().flatten() };
            match viewer {
                Some(viewer) => match ask_viewer(browser, tab, &viewer, password).await {
                    Ok(Err(NoPdf::Loading)) | Err(Fault::Moved) => {}
                    outcome => return outcome,
                },
                None if began.elapsed() > VIEWER_START => return Ok(Err(NoPdf::Withheld)),
                None => {}
            }
            sleep(POLL).await;
        }
    };
    timeout_at(limit, asking).await.unwrap_or(Ok(Err(NoPdf::Loading)))
}

async fn ask_viewer(browser: &Browser, tab: &TabId, viewer: &FrameId, password: &str) -> Step<Result<Vec<u8>, NoPdf>> {
    // As numbers, it cannot be taken for code.
    let letters: Vec<u32> = password.chars().map(u32::from).collect();
    let (session, expression) = (browser.session()?, format!("({})({MAX_PDF_BYTES}, {letters:?})", script::VIEWER));
    let answer = session.backend.evaluate(viewer, &expression, "(text) => text");
    let Evaluation::Value(answer) = session.interruptible(tab, answer).await? else {
        return Ok(Err(NoPdf::Withheld));
    };
    Ok(match (answer.split_once(";base64,"), answer.as_str()) {
        (Some((_, encoded)), _) => BASE64_STANDARD.decode(encoded).map_err(|_| NoPdf::Damaged),
        (_, "loading") => Err(NoPdf::Loading),
        (_, "locked") => Err(NoPdf::Locked),
        (_, "damaged") => Err(NoPdf::Damaged),
        (_, "large") => Err(NoPdf::TooLarge),
        _ => Err(NoPdf::Withheld),
    })
}

/// The current tab, as it would be printed.
pub async fn print(browser: &Browser) -> Step<Vec<u8>> {
    let (session, tab) = (browser.session()?, browser.page()?);
    let file = session.interruptible(&tab, session.backend.print(&tab)).await?;
    browser.unless_any_forbidden(file)
}

/// Keeps the print that a page asked for.
pub fn save_print(browser: &mut Browser, title: &str, file: Step<Vec<u8>>) {
    let name = if title.is_empty() { "page".into() } else { title.replace(['/', '\\'], " ") };
    if file.and_then(|file| save(browser, &name, &file)).is_err() {
        browser.note(Note::NotPrinted);
    }
}

/// Puts a file with the downloads, and tells of it as of one.
pub fn save(browser: &Browser, name: &str, file: &[u8]) -> Step<()> {
    browser.session()?.state().save(&format!("{}.pdf", name.trim_end_matches(".pdf")), file);
    Ok(())
}
