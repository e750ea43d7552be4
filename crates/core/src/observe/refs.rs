//! Refs: the numbers by which an agent names nodes. No number is used twice.

use std::collections::{BTreeMap, HashMap};

use tabhand_backend::{FrameId, TabId};
use tabhand_snapshot::{Handle, Node, Rendered, shorten};

use crate::facts::{Problem, Step, Target};
use crate::output::Shown;

/// Earlier documents are kept, since going back can restore them with their refs, but only up to these sizes.
const MAX_DOCUMENTS: usize = 64;
const MAX_EARLIER_REFS: usize = 10_000;
/// A page that lives for days drops its oldest refs past this; it is more than one snapshot can hold.
const MAX_REFS: usize = 320_000;

pub(crate) struct Document {
    /// The page script's name for it.
    pub token: String,
    pub origin: String,
    pub tab: TabId,
    pub frame: FrameId,
    /// The frame element that holds it.
    pub owner: Option<Target>,
    /// The frames that its frame elements hold, by their ids.
    pub frames: HashMap<u32, Option<FrameId>>,
    pub listeners_revealed: bool,
    last_seen: u64,
}

#[derive(Default)]
pub(crate) struct Refs {
    documents: HashMap<u32, Document>,
    numbers: HashMap<Handle, u32>,
    named: BTreeMap<u32, (Handle, &'static str, Box<str>)>,
    /// The refs of the last indexed snapshot.
    indexed: Vec<u32>,
    pub last_number: u32,
    last_document: u32,
    clock: u64,
}

pub(super) fn document_of(handle: Handle) -> u32 {
    let (Handle::Node { document, .. } | Handle::Region { document, .. }) = handle;
    document
}

pub(crate) fn by_document(handles: impl Iterator<Item = Handle>) -> BTreeMap<u32, Vec<u32>> {
    let mut ids: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for handle in handles {
        if let Handle::Node { document, id } = handle {
            ids.entry(document).or_default().push(id);
        }
    }
    ids
}

impl Refs {
    pub fn document(&self, number: u32) -> Option<&Document> {
        self.documents.get(&number)
    }

    /// The number of the document that has this token.
    pub fn document_with(&self, token: &str) -> Option<u32> {
        self.documents.iter().find(|(_, document)| document.token == token).map(|(number, _)| *number)
    }

    /// The frame that an element holds, in the latest document of another frame.
    pub fn frame_in(&self, outer: &FrameId, id: u32) -> Option<FrameId> {
        let latest = self
            .documents
            .values()
            .filter(|document| document.frame == *outer)
            .max_by_key(|document| document.last_seen)?;
        latest.frames.get(&id)?.clone()
    }

    pub fn frames_in(&self, tab: &TabId) -> impl Iterator<Item = &FrameId> {
        self.documents.values().filter(move |document| document.tab == *tab).map(|document| &document.frame)
    }

    /// A tab's top frame, and the frames that were seen in its latest document or below.
    pub fn frames_of(&self, tab: &TabId) -> Vec<FrameId> {
        let mut frames = vec![tab.frame()];
        let mut next = 0;
        while let Some(outer) = frames.get(next).cloned() {
            let latest = self.documents.values().filter(|it| it.frame == outer).max_by_key(|it| it.last_seen);
            let inner = latest.into_iter().flat_map(|document| document.frames.values().flatten());
            let unseen: Vec<FrameId> = inner.filter(|frame| !frames.contains(frame)).cloned().collect();
            frames.extend(unseen);
            next += 1;
        }
        frames
    }

    /// The latest document that a frame element holds.
    pub fn document_in(&self, owner: Handle) -> Option<u32> {
        let held = self.documents.iter().filter(|(_, inner)| inner.owner.is_some_and(|it| it.handle() == owner));
        held.max_by_key(|(_, inner)| inner.last_seen).map(|(number, _)| *number)
    }

    /// Notes that a document was seen, and returns its number.
    pub(super) fn see(
        &mut self,
        token: &str,
        origin: &str,
        tab: &TabId,
        frame: &FrameId,
        owner: Option<Target>,
    ) -> (u32, &mut Document) {
        self.clock += 1;
        let known = self
            .documents
            .iter()
            .find(|(_, known)| known.token == token && known.frame == *frame)
            .map(|(number, _)| *number);
        if known.is_none() {
            self.last_document += 1;
            self.make_room(owner.is_none());
        }
        let number = known.unwrap_or(self.last_document);
        let (token, origin, tab, frame) = (token.into(), origin.into(), tab.clone(), frame.clone());
        let document = self.documents.entry(number).or_insert(Document {
            token,
            origin,
            tab,
            frame,
            owner,
            frames: HashMap::new(),
            listeners_revealed: false,
            last_seen: 0,
        });
        document.last_seen = self.clock;
        document.owner = owner.or(document.owner);
        (number, document)
    }

    fn make_room(&mut self, is_top: bool) {
        let limit = if is_top { MAX_DOCUMENTS } else { 4 * MAX_DOCUMENTS };
        while self.documents.len() > limit || (is_top && self.named.len() > MAX_EARLIER_REFS) {
            // The latest document of each frame may still be shown, in another tab.
            let is_replaced = |old: &Document| {
                self.documents.values().any(|new| new.frame == old.frame && new.last_seen > old.last_seen)
            };
            let candidates = self.documents.iter().filter(|(_, old)| self.documents.len() > limit || is_replaced(old));
            let Some(oldest) =
                candidates.min_by_key(|(_, old)| (!is_replaced(old), old.last_seen)).map(|(number, _)| *number)
            else {
                return;
            };
            self.documents.remove(&oldest);
            self.numbers.retain(|handle, _| document_of(*handle) != oldest);
            self.named.retain(|_, (handle, ..)| document_of(*handle) != oldest);
        }
    }

    pub(super) fn forget_documents(&mut self) {
        *self = Self { last_number: self.last_number, last_document: self.last_document, ..Self::default() };
    }

    pub fn number(&mut self, handle: Handle, node: &Node) -> u32 {
        if self.named.len() >= MAX_REFS
            && let Some((_, (oldest, ..))) = self.named.pop_first()
        {
            self.numbers.remove(&oldest);
        }
        let number = *self.numbers.entry(handle).or_insert_with(|| {
            self.last_number += 1;
            self.named.insert(
                self.last_number,
                (handle, node.role, shorten(&node.name, tabhand_snapshot::MAX_NAME_CHARS).into()),
            );
            self.last_number
        });
        // A link that was carried to the next page is this page's again, after going back.
        self.named.entry(number).and_modify(|(named, ..)| *named = handle);
        number
    }

    pub fn is_numbered(&self, handle: Handle) -> bool {
        self.numbers.contains_key(&handle)
    }

    /// Lets the ref of a link stand for the same link on another page.
    pub fn carry(&mut self, was: Handle, now: Handle) {
        if let Some(number) = self.numbers.get(&was).copied() {
            self.numbers.insert(now, number);
            self.named.entry(number).and_modify(|(named, ..)| *named = now);
        }
    }

    /// Lets the indexes of an indexed snapshot stand for its refs.
    pub fn keep_indexes(&mut self, rendered: &Rendered) {
        self.indexed = rendered.refs.iter().filter(|printed| printed.acts).map(|printed| printed.number).collect();
    }

    pub fn shown(&self, number: u32) -> Option<Shown> {
        let (_, role, name) = self.named.get(&number)?;
        Some(Shown { reference: format!("e{number}"), role: (*role).into(), name: name.to_string() })
    }

    /// The number and the handle of a ref or an index.
    pub(super) fn look_up(&self, written: Written) -> Step<(u32, Handle)> {
        let number = match written {
            Written::Ref(number) => number,
            Written::Index(index) => {
                *self.indexed.get(index as usize).ok_or(Problem::UnknownIndex { index, count: self.indexed.len() })?
            }
        };
        match self.named.get(&number) {
            Some((handle, ..)) => Ok((number, *handle)),
            None if (1..=self.last_number).contains(&number) => {
                Err(Problem::LeftBehind(Target { number, ..Target::whole(0) }).into())
            }
            None => Err(Problem::UnknownRef(number).into()),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Written {
    Ref(u32),
    Index(u32),
}

impl Written {
    /// Models copy refs with what surrounds them, so `[ref=e5]` is `e5`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok()).flatten();
        let reference = bare.strip_prefix("ref=").or(bare.strip_prefix('@')).unwrap_or(bare);
        reference.strip_prefix(['e', 'E']).and_then(digits).map(Self::Ref).or_else(|| digits(bare).map(Self::Index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ref_is_read_as_models_write_it() {
        for text in ["e5", "@e5", " E5 ", "ref=e5", "[ref=e5]"] {
            assert_eq!(Written::parse(text), Some(Written::Ref(5)), "{text}");
        }
        assert_eq!(Written::parse("[3]"), Some(Written::Index(3)));
        for text in ["", "e", "e+5", "@5", "e5x", "e99999999999", "-1"] {
            assert_eq!(Written::parse(text), None, "{text}");
        }
    }

    #[test]
    fn random_text_never_names_a_number_that_it_does_not_spell() {
        let mut random = fastrand::Rng::with_seed(3);
        let parts = ["e", "E", "@", "[", "]", "ref=", "1", "20", " ", "é", "-", "+"];
        let mut read = 0;
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..5)).map(|_| parts[random.usize(..parts.len())]).collect();
            if let Some(Written::Ref(number) | Written::Index(number)) = Written::parse(&text) {
                read += 1;
                assert_eq!(text.replace(|c: char| !c.is_ascii_digit(), ""), number.to_string());
                assert!(text.contains(&number.to_string()));
            }
        }
        assert!(read > 500);
    }
}
