//! One look at a page: the page script's walk of each frame, joined into one raw tree.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabhand_backend::{FrameId, TabId};
use tabhand_snapshot::{Flags, Handle, Header, Node, Place, RawNodes};
use tokio::time::{Instant, timeout};

use crate::Task;
use crate::fault::{Fault, Step};
use crate::refs::Target;
use crate::session::Session;
use crate::settle::{Patience, Settled};

const MAX_FRAMES: usize = 100;
const MAX_FRAME_DEPTH: usize = 8;
/// A frame that takes longer than this, beyond any settling, is marked so that the rest of the page still shows.
const FRAME_TIMEOUT: Duration = Duration::from_secs(3);
/// Closed roots that only declarative markup made are found one level a look.
const MAX_CLOSED_DEPTH: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Extent {
    /// The screen and a little more, with the rest counted.
    Screen,
    /// The screen alone, to compare a change with.
    Baseline,
    /// What the last look covered, and what changed since.
    Changes,
    #[default]
    Whole,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Look {
    pub extent: Extent,
    /// How many characters off screen to walk, to learn whether the page fits.
    pub allowance: usize,
    /// Whether a whole page tells what is on screen.
    pub placed: bool,
    /// Whether links carry their addresses.
    pub links: bool,
    /// Text that holds this gets a handle.
    pub needle: String,
    /// The ids of elements to leave out, by their documents' tokens.
    #[serde(skip_serializing_if = "HashMap::is_empty")]
    pub skip: HashMap<String, Vec<u32>>,
    pub settle: Option<Patience>,
}

impl Look {
    pub fn of(extent: Extent, budget: usize) -> Self {
        // A token of a snapshot is rarely more than four characters.
        Self { extent, allowance: budget.saturating_mul(4).min(100_000_000), ..Self::default() }
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct RawPage {
    document: String,
    url: String,
    origin: String,
    title: String,
    status: u16,
    screens: (usize, usize),
    nodes: RawNodes,
    counted: bool,
    cut: bool,
    section: u32,
    frames: Vec<u32>,
    suspects: usize,
    hooked: bool,
    loading: bool,
    pixels: f64,
    #[serde(default)]
    settled: Settled,
}

/// A page with its frames, masked and not yet pruned.
pub(crate) struct Observation {
    pub root: Node,
    pub header: Header,
    pub status: u16,
    /// Whether it holds what a default view needs.
    pub counted: bool,
    /// The heading whose section was asked for.
    pub section: Option<Handle>,
    pub hooked: bool,
    pub loading: bool,
    pub mostly_pixels: bool,
    pub settled: Settled,
}

/// A frame that is still to be walked.
struct Child {
    owner: Target,
    frame: Option<FrameId>,
    place: Place,
}

async fn walk(
    session: &Session,
    tab: &TabId,
    frame: &FrameId,
    look: &Look,
    scope: Option<(&str, u32)>,
) -> Step<RawPage> {
    let mut request = json!(look);
    if let Some((token, id)) = scope {
        (request["document"], request["scope"]) = (token.into(), id.into());
    }
    match look.extent {
        Extent::Whole => session.long_call(tab, frame, "observe", &request).await,
        _ => session.call(tab, frame, "observe", &request).await,
    }
}

impl Task {
    /// Looks at the current tab, or at one element of it.
    pub(crate) async fn look(&mut self, look: &Look, scope: Option<Target>) -> Step<Observation> {
        let (session, tab) = self.page()?;
        let document =
            scope.map(|scope| self.refs.document(scope.document).ok_or_else(|| scope.left_behind())).transpose()?;
        let (frame, token) = document
            .map_or_else(|| (tab.frame(), None), |document| (document.frame.clone(), Some(document.token.clone())));
        let within = token.as_deref().zip(scope.map(|scope| scope.id));
        match (walk(&session, &tab, &frame, look, within).await, scope) {
            (Ok(raw), _) => self.complete(raw, &frame, look, within).await,
            (Err(Fault::Refused(refusal)), Some(scope)) => Err(self.explain(*refusal, &scope)),
            (Err(Fault::Moved), Some(scope)) => Err(scope.left_behind()),
            (Err(fault), _) => Err(fault),
        }
    }

    /// Adds to a walk what the page script cannot reach by itself: closed roots and other frames.
    pub(crate) async fn complete(
        &mut self,
        raw: RawPage,
        frame: &FrameId,
        look: &Look,
        scope: Option<(&str, u32)>,
    ) -> Step<Observation> {
        let (session, tab) = self.page()?;
        let (document, mut raw) = self.reveal(&tab, frame, None, raw, look, scope).await?;
        let mut root = std::mem::take(&mut raw.nodes).nest(document);
        let mut next = self.children(&mut root, document, &raw.frames, Place::Screen);
        let (mut contents, mut is_cut, mut frames_left) = (HashMap::new(), raw.cut, MAX_FRAMES);
        let child_look = Look { settle: look.settle.map(Patience::for_bystander), ..look.clone() };
        let patience = FRAME_TIMEOUT + child_look.settle.map_or(Duration::ZERO, Patience::limit);
        let request = json!(child_look);
        for depth in 0.. {
            if next.is_empty() {
                break;
            }
            let allowed = if depth < MAX_FRAME_DEPTH { frames_left.min(next.len()) } else { 0 };
            frames_left -= allowed;
            contents
                .extend(next.drain(allowed..).map(|child| (child.owner.handle(), Err("not read: too many frames"))));
            let limit = patience.min(self.deadline.saturating_duration_since(Instant::now()));
            let walks = next.iter().map(|child| async {
                let frame = child.frame.as_ref()?;
                // The limit stands in for the question that a long call asks first.
                timeout(limit, session.call::<RawPage>(&tab, frame, "observe", &request)).await.ok()
            });
            let walks = join_all(walks).await;
            for (child, walked) in std::mem::take(&mut next).into_iter().zip(walks) {
                let revealed = match (walked, &child.frame) {
                    (Some(Ok(inner)), Some(frame)) => {
                        self.reveal(&tab, frame, Some(child.owner), inner, &child_look, None).await.ok()
                    }
                    (Some(Err(Fault::Dialog)), _) => return Err(Fault::Dialog),
                    _ => None,
                };
                let content =
                    revealed.filter(|(_, inner)| !inner.url.starts_with("chrome-error:")).map(|(number, inner)| {
                        let mut content = inner.nodes.nest(number);
                        next.extend(self.children(&mut content, number, &inner.frames, child.place));
                        is_cut |= inner.cut;
                        raw.settled.absorb_bystander(inner.settled);
                        content
                    });
                contents.insert(child.owner.handle(), content.ok_or("cannot be read"));
            }
        }
        if !contents.is_empty() {
            attach(&mut root, &mut contents);
        }
        if !self.vault.is_empty() {
            root.each_string(&mut |text| self.vault.mask(text));
        }

        let mut inbox = session.inbox();
        if is_cut {
            inbox.history.note(
                "the page is past the limits on size or depth, so a part is left out; a snapshot of one ref shows more"
                    .into(),
            );
        }
        let shown = inbox.tab_mut(&tab).ok_or(Fault::Moved)?;
        if *frame == tab.frame() {
            // An error page has an address of the browser's own.
            shown.url = if raw.url.starts_with("chrome-error:") { shown.url.clone() } else { raw.url };
            shown.title = raw.title;
        }
        let (url, title) = (self.vault.masked(&shown.url), self.vault.masked(&shown.title));
        Ok(Observation {
            root,
            header: Header { url, title, document, screens: raw.screens, notes: Vec::new() },
            status: raw.status,
            counted: raw.counted,
            section: (raw.section != 0).then_some(Handle::Node { document, id: raw.section }),
            hooked: raw.hooked,
            loading: raw.loading,
            mostly_pixels: raw.pixels > 0.4,
            settled: raw.settled,
        })
    }

    /// Registers a walked document, learns its frames, and walks it again if that uncovers more of it.
    async fn reveal(
        &mut self,
        tab: &TabId,
        frame: &FrameId,
        owner: Option<Target>,
        mut raw: RawPage,
        look: &Look,
        scope: Option<(&str, u32)>,
    ) -> Step<(u32, RawPage)> {
        let session = self.session()?;
        let mut rounds = 0;
        loop {
            let (number, document) = self.refs.see(&raw.document, &raw.origin, tab, frame, owner);
            let is_unhooked = !raw.hooked && !std::mem::replace(&mut document.listeners_revealed, true);
            let has_new_frames = raw.frames.iter().any(|id| document.frames.get(id).is_none_or(Option::is_none));
            if rounds == MAX_CLOSED_DEPTH || !(is_unhooked || has_new_frames || raw.suspects > 0) {
                return Ok((number, raw));
            }
            rounds += 1;
            let found = session.watched(tab, frame, session.backend.reveal(frame)).await?;
            document.frames.extend(raw.frames.iter().copied().zip(found));
            if is_unhooked {
                session.watched(tab, frame, session.backend.reveal_listeners(frame)).await?;
            } else if raw.suspects == 0 {
                return Ok((number, raw));
            }
            let again =
                Look { settle: None, extent: if raw.counted { Extent::Screen } else { look.extent }, ..look.clone() };
            raw = RawPage { settled: raw.settled, ..walk(&session, tab, frame, &again, scope).await? };
        }
    }

    /// The frames in a document's tree. A document in a frame that is off screen is all off screen.
    fn children(&self, root: &mut Node, document: u32, ids: &[u32], place: Place) -> Vec<Child> {
        let mut children = Vec::new();
        if ids.is_empty() && place == Place::Screen {
            return children;
        }
        let frames = self.refs.document(document).map(|document| &document.frames);
        root.visit(&mut |node| {
            if place != Place::Screen {
                node.flags = node.flags.placed(place);
            }
            if let (Some(Handle::Node { id, .. }), "iframe") = (node.handle, node.role)
                && ids.contains(&id)
            {
                let frame = frames.and_then(|frames| frames.get(&id).cloned().flatten());
                children.push(Child { owner: Target { document, id, number: 0 }, frame, place: node.flags.place() });
            }
        });
        children
    }
}

fn attach(root: &mut Node, contents: &mut HashMap<Handle, Result<Node, &str>>) {
    root.visit(&mut |node| match node
        .handle
        .filter(|_| node.role == "iframe")
        .and_then(|handle| contents.remove(&handle))
    {
        Some(Ok(mut content)) => {
            // A frame's modal blocks only that frame.
            content.children.iter_mut().for_each(|top| top.flags.0 &= !Flags::MODAL);
            node.children = content.children;
        }
        Some(Err(why)) => node.details_mut().kind = why.into(),
        None => {}
    });
}
