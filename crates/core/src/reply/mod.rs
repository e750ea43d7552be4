//! All that an agent reads. Facts are worded here, once, masked and within the budget.

mod change;
mod explain;
mod notes;
mod opening;
mod problem;
mod reading;
mod refusal;
mod results;
mod steps;
mod view;

use tabhand_snapshot::{Rendered, mention};

use crate::facts::{News, Note, Target};
use crate::observe::Observer;
use crate::output::{Reply, Shown};
use crate::protocol::Mention;
pub(crate) use change::conclude;
use opening::Opening;

/// Writes one reply. The browser's news is taken only when that reply is complete.
pub(crate) struct Writer<'a> {
    page: &'a mut Observer,
    budget: usize,
    /// The first lines: what was done, or why it was not.
    said: Vec<String>,
    /// Notes on this call alone.
    notes: Vec<Note>,
    /// An error has no list of downloads, so they are kept for the next reply.
    has_failed: bool,
    announcements: Vec<String>,
    status: u16,
}

impl<'a> Writer<'a> {
    pub fn new(page: &'a mut Observer, budget: usize) -> Self {
        Self {
            page,
            budget,
            said: Vec::new(),
            notes: Vec::new(),
            has_failed: false,
            announcements: Vec::new(),
            status: 0,
        }
    }

    fn masked(&self, text: &str) -> String {
        self.page.browser().vault().masked(text)
    }

    /// Page text for a message: masked, cut and quoted.
    fn quoted(&self, text: &str, chars: usize) -> String {
        self.page.browser().vault().quoted(text, chars)
    }

    /// Such as `button "Save"`.
    fn name(&self, element: &Mention) -> String {
        mention(&self.page.node_of(element, 0))
    }

    /// Gives a ref to an element that is in the same document as `beside`.
    fn shown(&mut self, element: &Mention, beside: &Target) -> Shown {
        let node = self.page.node_of(element, beside.document);
        let number = self.page.refs_mut().number(beside.beside(element.id).handle(), &node);
        Shown { reference: format!("e{number}"), role: node.role.into(), name: node.name }
    }

    /// All that is still to be told.
    fn news(&mut self) -> News {
        self.page.browser_mut().note_guard();
        let mut news = self.page.browser_mut().history().take_news();
        self.notes.extend(self.page.browser().guard.is_open().then_some(Note::Held));
        self.notes.drain(..).for_each(|note| news.add(note));
        news
    }

    fn finish(&mut self, opening: Opening, rendered: Rendered) -> Reply {
        let browser = self.page.browser();
        let tab = browser.about_tab(|tab| (tab.url.clone(), tab.title.clone(), tab.dialog.clone()));
        let (url, title, mut dialog) = tab.unwrap_or_default();
        if let Some(dialog) = &mut dialog {
            let texts = [&mut dialog.message, &mut dialog.default_text].into_iter().chain(&mut dialog.frame_url);
            texts.for_each(|text| *text = self.masked(text));
        }
        Reply {
            refs: rendered.refs.iter().filter_map(|printed| self.page.refs().shown(printed.number)).collect(),
            matches: rendered.matches.iter().filter_map(|number| self.page.refs().shown(*number)).collect(),
            text: rendered.text,
            url: self.masked(&url),
            title: self.masked(&title),
            dialog,
            downloads: if self.has_failed { Vec::new() } else { self.page.browser_mut().history().take_downloads() },
            notes: opening.notes,
            busy: opening.busy,
            announcements: std::mem::take(&mut self.announcements),
            is_loading: opening.is_loading,
            was_blocked: opening.was_blocked,
            changed_nothing: false,
            has_page_tools: self.page.has_web_mcp,
            status: self.status,
            mostly_pixels: false,
        }
    }

    /// A reply that is its opening and then a body.
    fn finish_below(&mut self, opening: Opening, mut body: Rendered) -> Reply {
        let lines =
            opening.lines.iter().map(String::as_str).chain((!body.text.is_empty()).then_some(body.text.as_str()));
        body.text = lines.collect::<Vec<_>>().join("\n");
        self.finish(opening, body)
    }
}

/// How the agent named a target.
fn label(target: &Target) -> String {
    if target.number == 0 { "the element".into() } else { format!("e{}", target.number) }
}
