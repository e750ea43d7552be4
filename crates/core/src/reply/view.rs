//! Replies that show a page: the default view, a whole tree or Markdown in pages, and search.

use tabhand_snapshot::{
    Details, Format, Handle, Header, Pages, Place, Rendered, Tree, find, fold, markdown, prune, text_pages,
};

use super::Writer;
use crate::facts::{Busy, NearLine, Note, Step};
use crate::observe::{Content, Observation, Paged, Sight};
use crate::output::Reply;

impl Writer<'_> {
    /// Adds what any view of a page must say.
    fn note_page_state(&mut self, observation: &Observation) {
        let is_blank = observation.header.url == "about:blank" && observation.root.children.is_empty();
        self.note_state(observation.status, observation.loading, is_blank);
    }

    fn note_state(&mut self, status: u16, is_loading: bool, is_blank: bool) {
        self.status = status;
        self.notes.extend((status >= 400).then_some(Note::HttpStatus(status)));
        self.notes.extend(is_loading.then_some(Note::Busy(Busy::Document)));
        let is_unused = self.page.browser().about_tab(|tab| tab.number == 1 && tab.navigations == 0) == Some(true);
        // A task that goes on from another has had a page, and is told why that has gone.
        let is_unused = is_unused && self.page.refs().last_number == 0;
        self.notes.extend((is_unused && is_blank && self.said.is_empty()).then_some(Note::NothingOpened));
    }

    fn keep_indexes(&mut self, format: Format, rendered: &Rendered) {
        if format == Format::Indexed {
            self.page.refs_mut().keep_indexes(rendered);
        }
    }

    /// The default view of the screen, which becomes the baseline.
    pub fn view(self, observation: Observation, format: Format) -> Reply {
        self.screen(observation, format, false)
    }

    /// The view of the page that an action has led to, which only counts the menus that the last page had too.
    pub(super) fn next_view(self, observation: Observation) -> Reply {
        self.screen(observation, Format::Tree, true)
    }

    fn screen(mut self, observation: Observation, format: Format, is_next: bool) -> Reply {
        self.note_page_state(&observation);
        let opening = self.opening(self.budget / 2);
        let header = Header { notes: opening.lines.clone(), ..observation.header };
        let tree = prune(observation.root);
        let news = is_next.then(|| self.page.without_known_links(&header, &tree)).flatten();
        let (refs, mut is_whole) = (self.page.refs_mut(), true);
        let rendered = fold(news.as_ref().unwrap_or(&tree), &header, format, self.budget, &mut |handle, node| {
            is_whole &= !matches!(handle, Handle::Region { .. });
            refs.number(handle, node)
        });
        self.keep_indexes(format, &rendered);
        self.page.rebase(&header, tree);
        self.page.note_shown(is_whole);
        Reply { mostly_pixels: observation.mostly_pixels, ..self.finish(opening, rendered) }
    }

    /// The reply while a dialog keeps the page from being read.
    pub fn dialog(mut self, format: Format) -> Reply {
        self.notes.extend(self.page.browser().dialog().map(Note::Dialog));
        let opening = self.opening(self.budget / 2);
        let place = self.page.browser().about_tab(|tab| (self.masked(&tab.url), self.masked(&tab.title)));
        let (url, title) = place.unwrap_or_default();
        let header = Header { url, title, notes: opening.lines.clone(), ..Header::default() };
        let rendered = fold(&Tree::default(), &header, format, self.budget, &mut |_, _| 0);
        self.finish(opening, rendered)
    }

    /// The first page of all that was observed, or of one place of it.
    pub fn tree(mut self, observation: Observation, region: Option<Place>, format: Format) -> Reply {
        self.note_page_state(&observation);
        let tree = prune(observation.root);
        let tree = match (observation.section, region) {
            (Some(heading), _) => tree.section(heading),
            (_, Some(place)) => tree.region(place),
            _ => tree,
        };
        let content = Content::Tree(Pages::new(tree, format, self.budget), format, self.budget);
        Reply { mostly_pixels: observation.mostly_pixels, ..self.first_page(observation.header, content) }
    }

    pub fn markdown(mut self, mut observation: Observation, region: Option<Place>) -> Reply {
        self.note_page_state(&observation);
        if let Some(place) = region {
            observation.root.visit(&mut |node| {
                node.children.retain(|child| !child.children.is_empty() || child.flags.place() == place)
            });
        }
        let mut is_partial = false;
        observation.root.visit(&mut |node| is_partial |= node.flags.has(tabhand_snapshot::Flags::PARTIAL));
        self.said.extend(is_partial.then(|| {
            "only partly drawn: a list, an editor or a section here shows more when it is scrolled. \
            browser_table reads a whole grid"
                .into()
        }));
        let text = markdown(&observation.root, observation.section);
        let text = if text.is_empty() { "(no text)" } else { &text };
        // The rest is for the cursor, and for any news.
        let pages = text_pages(text, self.budget - self.budget / 16 - 24);
        self.first_page(observation.header, Content::Text(pages))
    }

    pub fn ranked(mut self, sight: &Sight, lines: &[NearLine]) -> Reply {
        self.note_state(sight.status, sight.is_loading, false);
        let opening = self.opening(self.budget / 2);
        let partial = if sight.tree.is_partial() { ", of what is drawn" } else { "" };
        let text = match lines {
            [] => format!("nothing has such words{partial}. Use the page's own words, or read the page"),
            _ => format!("best first, by their words{partial}:{}", self.near_lines(lines)),
        };
        let mut reply = self.finish_below(opening, Rendered { text, ..Rendered::default() });
        for node in lines.iter().map(|line| &line.node) {
            let number = node.handle.map(|handle| self.page.refs_mut().number(handle, node));
            reply.refs.extend(number.and_then(|number| self.page.refs().shown(number)));
        }
        reply
    }

    /// `openers` are the controls of closed parts that hold the text.
    pub fn matches(mut self, sight: Sight, text: &str, role: Option<&str>, openers: &[NearLine]) -> Reply {
        let Sight { tree, header, status, is_loading, .. } = sight;
        self.note_state(status, is_loading, header.url == "about:blank" && tree.entries().is_empty());
        let opening = self.opening(self.budget / 2);
        let refs = self.page.refs_mut();
        let (count, mut rendered) =
            find(&tree, text, role, self.budget - opening.cost, &mut |handle, node| refs.number(handle, node));
        if count == 0 && tree.modal().is_some() {
            rendered.text.push_str("; only the open modal dialog was searched");
        }
        let is_unread =
            |it: &Details| it.size.is_some() && it.paint.map_or(it.kind.is_empty(), |paint| !paint.is_read());
        if count == 0 && tree.entries().iter().any(|entry| is_unread(entry.node.details())) {
            rendered.text.push_str("; text on the page's canvas or map is not searched: use browser_vision");
        }
        if !openers.is_empty() {
            rendered.text = format!(
                "no match is shown. A closed part has that text, and this opens it:{}",
                self.near_lines(openers)
            );
        }
        self.finish_below(opening, rendered)
    }

    /// The page that a cursor names.
    pub fn later_page(mut self, cursor: &str) -> Step<Reply> {
        let (paged, position) = self.page.cursors().find(cursor)?;
        Ok(self.page_of(&paged, position).0)
    }

    pub(super) fn first_page(&mut self, header: Header, content: Content) -> Reply {
        let paged = self.page.cursors().begin(header, content);
        let (reply, has_more) = self.page_of(&paged, 0);
        if has_more {
            self.page.cursors().keep(paged);
        }
        reply
    }

    /// A page, and whether more follow.
    fn page_of(&mut self, paged: &Paged, position: usize) -> (Reply, bool) {
        match &paged.content {
            Content::Tree(pages, format, budget) => {
                let (opening, mut has_more) = (self.opening(budget / 4), false);
                let header = Header { notes: opening.lines.clone(), ..paged.header.clone() };
                let next = |position| {
                    has_more = true;
                    paged.cursor(position)
                };
                let refs = self.page.refs_mut();
                let rendered = pages.page(&header, position, next, &mut |handle, node| refs.number(handle, node));
                self.keep_indexes(*format, &rendered);
                (self.finish(opening, rendered), has_more)
            }
            Content::Text(pages) => {
                let mut text = pages.get(position).map_or("", |page| page.trim_end()).to_owned();
                let (number, count) = (position + 1, pages.len());
                if number < count {
                    let cursor = paged.cursor(number);
                    text.push_str(&format!("\n\nmore: page {number} of {count}; go on with cursor \"{cursor}\""));
                }
                let opening = self.opening(self.budget / 8);
                (self.finish_below(opening, Rendered { text, ..Rendered::default() }), number < count)
            }
        }
    }
}
