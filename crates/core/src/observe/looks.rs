//! What a page's styles hide from a person, and what they add to names.

use std::collections::HashMap;

use tabhand_snapshot::Handle;

use super::{Observer, by_document};
use crate::facts::{Fault, Step};
use crate::protocol::{Looks, RawLooks, UnseenText};

/// What styles do to a page's texts. A text may be a part of a secret, so it is only to be compared with lines.
#[derive(Default)]
pub struct Styled {
    /// What an agent reads and a person cannot, in the page's order.
    pub unseen: Vec<Unseen>,
    /// What is in its place and leaves no mark, so that it has no line.
    pub inkless: Vec<String>,
    /// Each name that holds a mark of a style, and what it is without.
    pub marked: HashMap<String, String>,
}

/// A text that has the colour of its background, or lies under a box.
pub struct Unseen {
    /// The text.
    pub text: String,
    /// All the texts of its line.
    pub beside: Vec<String>,
    /// How many earlier lines have just the same.
    pub twins: usize,
}

impl Observer {
    /// One round trip for each frame. What lies in an `ignored` element is passed over.
    pub async fn looks(&self, ignored: &[Handle]) -> Step<Styled> {
        let token = |(document, ids)| Some((self.refs.document(document)?.token.clone(), ids));
        let request = Looks { ignored: by_document(ignored.iter().copied()).into_iter().filter_map(token).collect() };
        let masked = |mut text: String| {
            self.browser.vault().mask(&mut text);
            text
        };
        let (tab, mut all) = (self.browser.page()?, Styled::default());
        for frame in self.frames_of(&tab)? {
            let RawLooks { unseen, inkless, marked } = match self.browser.call(&tab, &frame, &request, None).await {
                // A frame that is gone or cannot be read has no lines either.
                Err(Fault::Moved | Fault::Failed(_)) if frame != tab.frame() => continue,
                outcome => outcome?,
            };
            all.unseen.extend(unseen.into_iter().map(|UnseenText { text, beside, twins }| Unseen {
                text: masked(text),
                beside: beside.into_iter().map(masked).collect(),
                twins: twins as usize,
            }));
            all.inkless.extend(inkless.into_iter().map(masked));
            // A plain name takes the place of a line's, so it may hold nothing that the mask took from that.
            let is_safe =
                |(name, plain): &(String, String)| masked(name.clone()) == *name && masked(plain.clone()) == *plain;
            all.marked.extend(marked.into_iter().filter(is_safe));
        }
        Ok(all)
    }
}
