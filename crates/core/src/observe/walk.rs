//! One observation of a page: the page script's walk of each frame, joined into one raw tree.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use tabhand_backend::{FrameId, TabId};
use tabhand_snapshot::{Flags, Handle, Header, Node, Place};
use tokio::time::{Instant, timeout};

use super::Observer;
use crate::boxed;
use crate::browser::{Browser, privacy};
use crate::facts::{Fault, Note, Problem, Step, Target};
use crate::protocol::{Address, Extent, Observe, RawPage, SettleLimits, Settled};

const MAX_FRAMES: usize = 100;
const MAX_FRAME_DEPTH: usize = 8;
/// A frame that takes longer than this, beyond any settling, is marked so that the rest of the page still shows.
const FRAME_TIMEOUT: Duration = Duration::from_secs(3);
/// Closed roots that only declarative markup made are found one level a walk.
const MAX_CLOSED_DEPTH: usize = 4;

/// Frames are often advertisements, and must not hold up their page for long.
pub(crate) const FRAME_SETTLE: Duration = Duration::from_secs(2);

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
    browser: &Browser,
    tab: &TabId,
    frame: &FrameId,
    request: &Observe,
    scope: Option<Address<'_>>,
) -> Step<RawPage> {
    let request = Observe { scope: scope.map(|scope| scope.id), ..request.clone() };
    let address = scope.map(|scope| Address { id: 0, ..scope });
    match request.extent {
        // After one walk was taken for a blocked page, the next gets all the time that is left.
        extent if extent == Extent::Whole || browser.turn.is_too_slow => {
            browser.long_call(tab, frame, &request, address).await
        }
        _ => browser.call(tab, frame, &request, address).await,
    }
}

impl Observer {
    /// Observes the page once it is there to be seen. That changes nothing, so it may be tried again.
    #[boxed]
    pub async fn observe(&mut self, request: &Observe, scope: Option<Target>) -> Step<Observation> {
        loop {
            let outcome = match self.browser.wait_for_commit().await {
                Ok(()) => self.observe_once(request, scope).await,
                Err(fault) => Err(fault),
            };
            match outcome {
                Err(Fault::Moved) => tokio::task::yield_now().await,
                Err(Fault::Blocked) => self.browser.free_page().await,
                Err(Fault::Lost) => self.ensure_session().await?,
                outcome => return outcome,
            }
        }
    }

    /// Observes the current tab, or one element of it.
    #[boxed]
    pub async fn observe_once(&mut self, request: &Observe, scope: Option<Target>) -> Step<Observation> {
        let tab = self.browser.page()?;
        let document = scope
            .map(|scope| self.refs.document(scope.document).ok_or_else(|| Fault::from(Problem::LeftBehind(scope))))
            .transpose()?;
        let (frame, token) = document
            .map_or_else(|| (tab.frame(), None), |document| (document.frame.clone(), Some(document.token.clone())));
        let within = token.as_deref().zip(scope).map(|(document, scope)| Address {
            document,
            id: scope.id,
            wait: 0,
            continues: false,
        });
        match (walk(&self.browser, &tab, &frame, request, within).await, scope) {
            (Ok(raw), _) => self.complete(raw, &frame, request, within).await,
            (Err(Fault::Refused(refusal)), Some(scope)) => Err(Problem::Refused(*refusal, scope).into()),
            (Err(Fault::Moved), Some(scope)) => Err(Problem::LeftBehind(scope).into()),
            (Err(fault), _) => Err(fault),
        }
    }

    /// Adds to a walk what the page script cannot reach by itself: closed roots and other frames.
    pub async fn complete(
        &mut self,
        raw: RawPage,
        frame: &FrameId,
        request: &Observe,
        scope: Option<Address<'_>>,
    ) -> Step<Observation> {
        let tab = self.browser.page()?;
        let (document, mut raw) = self.reveal(&tab, frame, None, raw, request, scope).await?;
        let mut root = self.tree_of((&tab, frame), document, &mut raw, request).await?;
        privacy::introduce_secrets(&mut self.browser, &raw.origin, || has_text_field(&root));
        let mut next = self.children(&mut root, document, &raw.frames, Place::Screen);
        let (mut contents, mut is_cut, mut frames_left) = (HashMap::new(), raw.cut, MAX_FRAMES);
        let settle = request.settle.map(|limits| SettleLimits {
            other_frame: true,
            limit: limits.limit.min(FRAME_SETTLE.as_millis() as u32),
            ..limits
        });
        let inner_request = Observe { settle, ..request.clone() };
        let frame_time = FRAME_TIMEOUT + Duration::from_millis(settle.map_or(0, |limits| limits.limit.into()));
        for depth in 0.. {
            if next.is_empty() {
                break;
            }
            let allowed = if depth < MAX_FRAME_DEPTH { frames_left.min(next.len()) } else { 0 };
            frames_left -= allowed;
            contents
                .extend(next.drain(allowed..).map(|child| (child.owner.handle(), Err("not read: too many frames"))));
            let limit = frame_time.min(self.browser.deadline().saturating_duration_since(Instant::now()));
            let walks = next.iter().map(|child| async {
                let frame = child.frame.as_ref()?;
                // This timeout replaces the ping of `long_call`.
                let walk = async {
                    match self.browser.call(&tab, frame, &inner_request, None).await {
                        // Its first, blank document has just given way.
                        Err(Fault::Moved) => self.browser.call(&tab, frame, &inner_request, None).await,
                        outcome => outcome,
                    }
                };
                timeout(limit, walk).await.ok()
            });
            let walks = join_all(walks).await;
            for (child, walked) in std::mem::take(&mut next).into_iter().zip(walks) {
                let revealed = match (walked, &child.frame) {
                    (Some(Ok(inner)), Some(frame)) => {
                        self.reveal(&tab, frame, Some(child.owner), inner, &inner_request, None).await.ok()
                    }
                    (Some(Err(Fault::Dialog)), _) => return Err(Fault::Dialog),
                    _ => None,
                };
                let readable = revealed.filter(|(_, inner)| !inner.url.starts_with("chrome-error:"));
                let mut content = None;
                if let Some(((number, mut inner), frame)) = readable.zip(child.frame.as_ref()) {
                    content = self.tree_of((&tab, frame), number, &mut inner, request).await.ok();
                    privacy::introduce_secrets(&mut self.browser, &inner.origin, || {
                        content.as_ref().is_some_and(has_text_field)
                    });
                    next.extend(
                        content.iter_mut().flat_map(|tree| self.children(tree, number, &inner.frames, child.place)),
                    );
                    is_cut |= inner.cut;
                    raw.settled.changed |= inner.settled.changed;
                    raw.settled.busy = raw.settled.busy.take().or(inner.settled.busy);
                }
                contents.insert(child.owner.handle(), content.ok_or("cannot be read"));
            }
        }
        if !contents.is_empty() {
            attach(&mut root, &mut contents);
        }
        if is_cut {
            self.browser.note(Note::Cut);
        }
        let vault = self.browser.vault();
        vault.learn_tokens_in(&raw.url);
        self.mask_across_nodes(&mut root);
        if raw.private.is_json {
            root.each_string(&mut |text| *text = vault.masked(text));
        } else if vault.has_masks() {
            root.each_string(&mut |text| vault.mask(text));
        }
        if request.links {
            root.visit(&mut |node| {
                if !node.details().href.is_empty() {
                    node.details_mut().href = vault.masked(&node.details().href);
                }
            });
        }
        let (url, title) =
            self.browser.tabs()?.learn_place(&tab, (*frame == tab.frame()).then_some((raw.url, raw.title)))?;
        let (url, title) = (vault.masked(&url), vault.masked(&title));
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
        request: &Observe,
        scope: Option<Address<'_>>,
    ) -> Step<(u32, RawPage)> {
        let mut rounds = 0;
        loop {
            privacy::take_private(&mut self.browser, tab, &raw.origin, &mut raw.private);
            let has_open_secret = rounds == 0 && !self.browser.vault().spans(&raw.private.boxes).is_empty();
            if has_open_secret {
                self.seal_fields(tab, frame).await?;
            }
            if owner.is_none() {
                self.has_web_mcp = raw.web_mcp;
            }
            let (number, document) = self.refs.see(&raw.document, &raw.origin, tab, frame, owner);
            let is_unhooked = !raw.hooked && !std::mem::replace(&mut document.listeners_revealed, true);
            let has_new_frames = raw.frames.iter().any(|id| document.frames.get(id).is_none_or(Option::is_none));
            if rounds == MAX_CLOSED_DEPTH || !(has_open_secret || is_unhooked || has_new_frames || raw.closed_hosts > 0)
            {
                return Ok((number, raw));
            }
            rounds += 1;
            let found = self.browser.reveal(tab, frame).await?;
            document.frames.extend(raw.frames.iter().copied().zip(found));
            if is_unhooked {
                self.browser.reveal_listeners(tab, frame).await?;
            } else if raw.closed_hosts == 0 && !has_open_secret {
                return Ok((number, raw));
            }
            let again = Observe {
                settle: None,
                extent: if raw.counted { Extent::Screen } else { request.extent },
                ..request.clone()
            };
            raw = RawPage { settled: raw.settled, ..walk(&self.browser, tab, frame, &again, scope).await? };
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

fn has_text_field(node: &Node) -> bool {
    node.role == "textbox" || node.children.iter().any(has_text_field)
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
