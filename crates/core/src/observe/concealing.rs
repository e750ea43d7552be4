//! Finds where a page holds a secret, to paint over it, to seal its field, or to refuse a selector that could test it.
//!
//! The page script lists the page's texts and they are searched here, so no secret is sent to a page for this.

use tabhand_backend::{FrameId, Rect, TabId};
use tabhand_snapshot::{Node, Selector};

use super::Observer;
use crate::error::ErrorKind;
use crate::facts::{Fault, Problem, Step, invalid};
use crate::protocol::{ListTexts, PageText, SealFields, Texts, Unveil, Veil};

/// A shorter value turns up by chance across two cells of figures.
const MIN_SPREAD_BYTES: usize = 8;

/// The texts of a document that hold a secret or a part of one.
#[derive(Default)]
struct Holders {
    places: Vec<usize>,
    attributes: Vec<String>,
    mask: String,
}

impl Observer {
    /// Every frame of the tab that an event or a walk has told of.
    pub(super) fn frames_of(&self, tab: &TabId) -> Step<Vec<FrameId>> {
        let mut frames = self.browser.state()?.exposure.frames(tab);
        for frame in self.refs.frames_in(tab) {
            frames.extend((!frames.contains(frame)).then(|| frame.clone()));
        }
        Ok(frames)
    }

    /// `None` if the frame is gone.
    async fn holders(&self, tab: &TabId, frame: &FrameId, of: Texts) -> Step<Option<Holders>> {
        let texts: Vec<PageText> = match self.browser.call(tab, frame, &ListTexts { of }, None).await {
            Err(Fault::Moved) if *frame != tab.frame() => return Ok(None),
            outcome => outcome?,
        };
        // Joined, since a value may be spread over boxes, or marked up in part.
        let (mut whole, mut ends) = (String::new(), Vec::new());
        for PageText { text, .. } in &texts {
            whole.push_str(text);
            ends.push(whole.len());
        }
        let mut holders = Holders::default();
        for (span, mask) in self.browser.vault().spans(&whole) {
            let places = ends.partition_point(|end| *end <= span.start)..=ends.partition_point(|end| *end < span.end);
            holders.attributes.extend(texts[places.clone()].iter().map(|text| text.attribute.to_lowercase()));
            holders.places.extend(places);
            holders.mask = mask;
        }
        Ok(Some(holders))
    }

    /// Masks a secret that is spread over nodes: by the page's markup, or where a long text is parted at the screen's edge.
    pub(super) fn mask_across_nodes(&self, root: &mut Node) {
        let vault = self.browser.vault();
        if !vault.is_near() {
            return;
        }
        // A node that is named by its content would part the texts below it from those before it.
        let counts = |node: &Node| node.children.is_empty();
        let (mut whole, mut edges) = (String::new(), vec![0]);
        root.visit(&mut |node| {
            whole.extend(counts(node).then_some(node.name.as_str()));
            edges.push(whole.len());
        });
        let (mut spans, mut start) = (vault.spans(&whole), 0);
        let is_edge = |at: usize| edges.binary_search(&at).is_ok();
        spans.retain(|(span, _)| span.len() >= MIN_SPREAD_BYTES || (is_edge(span.start) && is_edge(span.end)));
        root.visit(&mut |node| {
            let (from, to) = (start, start + if counts(node) { node.name.len() } else { 0 });
            start = to;
            let first = spans.partition_point(|(span, _)| span.end <= from);
            let met = &spans[first..first + spans[first..].partition_point(|(span, _)| span.start < to)];
            for (span, mask) in met.iter().rev().filter(|_| from < to) {
                node.name.replace_range(
                    span.start.max(from) - from..span.end.min(to) - from,
                    if span.start < from { "…" } else { mask },
                );
            }
        });
    }

    /// Seals the fields that got a secret in another way than by typing: drawn anew, restored, or filled by the site.
    pub async fn seal_fields(&self, tab: &TabId, frame: &FrameId) -> Step<()> {
        if self.browser.vault().is_near()
            && let Some(Holders { places, mask, .. }) = self.holders(tab, frame, Texts::Fields).await?
            && !places.is_empty()
        {
            self.browser.call(tab, frame, &SealFields { texts: places, mask }, None).await?;
        }
        Ok(())
    }

    /// Words are matched against the unmasked page too, so a right guess at a secret must find nothing, as a wrong one does.
    pub(super) fn names_secret(&self, selector: &Selector) -> bool {
        selector.is_words() && self.browser.vault().without_secrets(selector.query()) != selector.query()
    }

    /// A selector is matched against the unmasked page, so guesses at what it tests could spell out a secret.
    pub(super) async fn check_selector(&self, selector: &Selector) -> Step<()> {
        let query = match selector {
            _ if !self.browser.vault().is_near() => return Ok(()),
            Selector::XPath(_) => None,
            Selector::Css(query) if query.contains('[') => Some(query.to_lowercase()),
            _ => return Ok(()),
        };
        // An escape can spell any attribute's name.
        let tests = |name: &String| {
            query.as_ref().is_none_or(|it| !name.is_empty() && (it.contains(name) || it.contains('\\')))
        };
        let tab = self.browser.page()?;
        for frame in self.frames_of(&tab)? {
            if self.holders(&tab, &frame, Texts::Markup).await?.is_some_and(|it| it.attributes.iter().any(tests)) {
                return Err(Problem::ProbingSelector.into());
            }
        }
        Ok(())
    }

    /// A PNG of the screen or of a part of the page, with secrets painted over.
    pub async fn picture(&self, part: Option<Rect>) -> Step<Vec<u8>> {
        self.veiled(false, self.browser.screenshot(part)).await
    }

    /// The page as a PDF, with secrets left out.
    pub async fn print(&self) -> Step<Vec<u8>> {
        self.veiled(true, crate::browser::pdf::print(&self.browser)).await
    }

    async fn veiled(&self, is_for_print: bool, capture: impl Future<Output = Step<Vec<u8>>>) -> Step<Vec<u8>> {
        if !self.browser.vault().is_near() {
            return capture.await;
        }
        let (tab, mut veiled) = (self.browser.page()?, Vec::new());
        let commits = || self.browser.about_tab(|tab| tab.commits);
        let before = commits();
        // After a failure, the next call to each page lifts its veils.
        for frame in self.frames_of(&tab)? {
            let Some(Holders { places, .. }) = self.holders(&tab, &frame, Texts::Shown).await? else { continue };
            let is_hidden = self.browser.call(&tab, &frame, &Veil { texts: places, is_for_print }, None).await;
            veiled.push(frame);
            if !is_hidden? {
                let why = "not done: the page shows a secret that cannot be painted over. Use browser_snapshot.";
                return Err(invalid(ErrorKind::Forbidden, why));
            }
        }
        let file = capture.await?;
        for frame in &veiled {
            // What was drawn anew meanwhile had no veil.
            if commits() != before || !self.browser.call(&tab, frame, &Unveil {}, None).await? {
                return Err(Problem::PageChanged.into());
            }
        }
        Ok(file)
    }
}
