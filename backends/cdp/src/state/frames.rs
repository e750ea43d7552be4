//! Frames, their script contexts, and their navigations.

use chromiumoxide_cdp::cdp::browser_protocol::page;
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;
use tabhand_backend::{Event, FrameId, TabId, WORLD};

use super::State;

#[derive(Deserialize)]
pub(super) struct WindowOpen {
    pub url: String,
}

pub(crate) struct Frame {
    pub tab: TabId,
    pub parent: Option<FrameId>,
    /// The target whose process holds its document.
    pub target: String,
    contexts: [Option<Context>; 2],
    pub navigation: Option<Navigation>,
    /// Why it shows an error page.
    pub last_error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum World {
    Page,
    Ours,
}

/// One world of one document.
#[derive(Clone)]
pub(crate) struct Context {
    pub target: String,
    /// Another process may use the same number, so a script is only ever run by `unique_id`.
    pub number: i64,
    pub unique_id: String,
}

/// A navigation that has begun and has neither committed nor ended.
pub(crate) struct Navigation {
    serial: u64,
    url: String,
    /// Also the id of its request. Unknown until the browser process has taken the navigation over.
    pub loader: Option<String>,
    pub status: Option<u16>,
    /// What its request last asked for, after any redirects.
    pub requested: String,
    /// Why it failed. It ends only when the error page has committed, which would otherwise race the next call.
    pub error: Option<String>,
}

impl Frame {
    pub(super) fn new(tab: TabId, target: &str) -> Self {
        Self {
            tab,
            parent: None,
            target: target.to_owned(),
            contexts: [None, None],
            navigation: None,
            last_error: None,
        }
    }

    pub fn context(&self, world: World) -> Option<&Context> {
        self.contexts[world as usize].as_ref()
    }

    /// Two processes report in no fixed order, so the old one's contexts may not have been withdrawn yet.
    pub(super) fn move_to(&mut self, target: &str) {
        if self.target != target {
            target.clone_into(&mut self.target);
            self.contexts = [None, None];
        }
    }
}

/// The fields of the many small events about one frame.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    url: String,
    loader_id: Option<String>,
    reason: String,
    disposition: Option<String>,
    navigation_type: String,
}

#[derive(Deserialize)]
pub(super) struct Navigated {
    frame: Document,
    #[serde(default)]
    r#type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    id: String,
    loader_id: Option<String>,
    url: String,
    #[serde(default)]
    url_fragment: String,
    unreachable_url: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct ContextCreated {
    context: ContextDescription,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextDescription {
    id: i64,
    unique_id: String,
    name: String,
    aux_data: ContextPlace,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextPlace {
    frame_id: String,
    is_default: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ContextDestroyed {
    execution_context_unique_id: String,
}

impl State {
    fn frame_in(&mut self, tab: TabId, target: &str, id: FrameId) -> &mut Frame {
        self.frames.entry(id).or_insert_with(|| Frame::new(tab, target))
    }

    pub(super) fn context_created(&mut self, tab: TabId, target: &str, ContextCreated { context }: ContextCreated) {
        let world = match context.aux_data.is_default {
            true => World::Page,
            false if context.name == WORLD => World::Ours,
            false => return,
        };
        let frame = self.frame_in(tab, target, FrameId(context.aux_data.frame_id));
        frame.move_to(target);
        frame.contexts[world as usize] =
            Some(Context { target: target.to_owned(), number: context.id, unique_id: context.unique_id });
    }

    pub(super) fn context_destroyed(&mut self, destroyed: ContextDestroyed) {
        self.forget_contexts(|context| context.unique_id == destroyed.execution_context_unique_id);
    }

    pub(super) fn forget_contexts(&mut self, is_gone: impl Fn(&Context) -> bool) {
        for context in self.frames.values_mut().flat_map(|frame| &mut frame.contexts) {
            context.take_if(|context| is_gone(context));
        }
    }

    pub(super) fn frame_attached(&mut self, tab: TabId, target: &str, event: FrameEvent) {
        self.frame_in(tab, target, FrameId(event.frame_id)).parent = event.parent_frame_id.map(FrameId);
    }

    pub(super) fn frame_detached(&mut self, event: FrameEvent) {
        // A swapped frame lives on in another process.
        if event.reason != "swap" {
            self.remove_frame(&FrameId(event.frame_id));
        }
    }

    /// The frame is being removed, or is moving back into its parent's process.
    pub(super) fn frame_target_left(&mut self, id: &FrameId, target: &str) {
        let parent = self.frames.get(id).and_then(|frame| self.frames.get(frame.parent.as_ref()?));
        if let Some(home) = parent.map(|parent| parent.target.clone())
            && let Some(frame) = self.frames.get_mut(id).filter(|frame| frame.target == target)
        {
            frame.move_to(&home);
            self.abandon_document(id);
        }
    }

    fn remove_frame(&mut self, id: &FrameId) {
        self.abandon_document(id);
        self.end_navigation(id, None);
        if let Some(frame) = self.frames.remove(id) {
            self.note_departure(&frame.tab, id.clone());
        }
    }

    /// Ends the requests and the frames of a document that is gone: a process that is swapped out reports neither.
    pub(super) fn abandon_document(&mut self, id: &FrameId) {
        self.abandon_children(id, |_| true);
    }

    fn abandon_children(&mut self, id: &FrameId, is_gone: impl Fn(&Frame) -> bool) {
        let children = self.frames.iter().filter(|(_, frame)| frame.parent.as_ref() == Some(id) && is_gone(frame));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.remove_frame(&child);
        }
        self.abandon_requests(id);
    }

    pub(super) fn navigation_began(&mut self, tab: &TabId, event: FrameEvent) {
        match (event.disposition.as_deref(), event.navigation_type.as_str()) {
            (Some("newTab" | "newWindow"), _) => self.window_opening(tab, WindowOpen { url: event.url }),
            (Some("download"), _) | (_, "sameDocument" | "historySameDocument") => {}
            _ => self.begin_navigation(&FrameId(event.frame_id), event.url, event.loader_id),
        }
    }

    /// A tab that is born navigating hears our commands only after its commit, which it then never reports.
    pub(super) fn catch_up(&self, tab: TabId, target: String) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Tree {
            frame_tree: Navigated,
        }

        let serial = self.navigation_serial(&tab.frame());
        self.then(&self.link.to(&target), page::GetFrameTreeParams::default(), move |state, outcome| {
            if let Ok(Tree { frame_tree: now }) = outcome.and_then(|reply| reply.parse())
                && !matches!(now.frame.url.as_str(), "" | ":" | "about:blank")
                && state.navigation_serial(&tab.frame()) == serial
            {
                state.committed(tab, &target, now);
            }
        });
    }

    fn navigation_serial(&self, id: &FrameId) -> Option<u64> {
        Some(self.frames.get(id)?.navigation.as_ref()?.serial)
    }

    pub(super) fn begin_navigation(&mut self, id: &FrameId, url: String, loader: Option<String>) {
        let serial = self.next_number();
        let Some(frame) = self.frames.get_mut(id) else { return };
        frame.navigation =
            Some(Navigation { serial, url: url.clone(), loader, status: None, requested: String::new(), error: None });
        let tab = frame.tab.clone();
        self.emit(&tab, Event::NavigationStarted { tab: tab.clone(), frame: id.clone(), url });
    }

    /// Ends the frame's navigation, if it has one.
    pub(super) fn end_navigation(&mut self, id: &FrameId, error: Option<String>) {
        let Some(frame) = self.frames.get_mut(id) else { return };
        let Some(navigation) = frame.navigation.take() else { return };
        let (tab, error) = (frame.tab.clone(), navigation.error.or(error));
        self.emit(&tab, Event::NavigationEnded { tab: tab.clone(), frame: id.clone(), error });
    }

    pub(super) fn committed(&mut self, tab: TabId, target: &str, Navigated { frame: document, r#type }: Navigated) {
        // Such a page commits under the loader that first loaded it, and has announced its frames' contexts already.
        let restored = r#type == "BackForwardCacheRestore";
        let id = FrameId(document.id);
        self.abandon_children(&id, |child| !restored || child.context(World::Page).is_none());
        let frame = self.frame_in(tab.clone(), target, id.clone());
        frame.move_to(target);
        let navigation = frame.navigation.take();
        let url = document.url + &document.url_fragment;
        // A newer navigation may have begun while this one was committing. It is announced again.
        let (own, newer) = match navigation {
            Some(newer) if newer.loader.is_some() && newer.loader != document.loader_id && !restored => {
                (None, Some(newer))
            }
            own => (own, None),
        };
        let error = own.as_ref().and_then(|own| own.error.clone());
        frame.last_error = document.unreachable_url.map(|_| error.unwrap_or_else(|| "net::ERR_FAILED".into()));
        if let Some(error) = frame.last_error.clone() {
            self.emit(&tab, Event::NavigationEnded { tab: tab.clone(), frame: id.clone(), error: Some(error) });
        } else if own.is_some() || url != "about:blank" {
            self.emit(&tab, Event::Committed { tab: tab.clone(), frame: id.clone(), url });
        }
        if let Some(newer) = newer {
            self.begin_navigation(&id, newer.url, newer.loader);
        }
    }

    pub(super) fn url_changed(&mut self, tab: TabId, event: FrameEvent) {
        let id = FrameId(event.frame_id);
        if let Some(frame) = self.frames.get_mut(&id) {
            frame.navigation.take_if(|navigation| navigation.loader.is_none() && navigation.url == event.url);
        }
        self.emit(&tab, Event::UrlChanged { tab: tab.clone(), frame: id, url: event.url });
    }

    /// Ends a navigation that vanished without a word, such as one to another program's URL.
    pub(super) fn stopped_loading(&mut self, event: FrameEvent) {
        let id = FrameId(event.frame_id);
        let (Some(frame), stopped @ Some(_)) = (self.frames.get(&id), self.navigation_serial(&id)) else { return };
        // This comes from the browser process, and can overtake the renderer's word of a commit.
        self.then(&self.link.to(&frame.target), runtime::GetIsolateIdParams::default(), move |state, _| {
            if state.navigation_serial(&id) == stopped {
                state.end_navigation(&id, None);
            }
        });
    }
}
