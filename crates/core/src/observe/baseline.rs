//! What the agent last saw, which the next change is compared with.

use tabhand_snapshot::{Focus, Header, Rendered, Tree, diff, scrolled_in, without_kept_links};

use super::Observer;

#[derive(Clone)]
pub(crate) struct Baseline {
    pub document: u32,
    pub url: String,
    pub title: String,
    pub tree: Tree,
    /// The page as it was before the modal that `tree` shows.
    pub under_modal: Option<Tree>,
}

impl Observer {
    pub fn baseline(&self) -> Option<&Baseline> {
        self.baseline.as_ref()
    }

    /// Makes a tree the baseline, and returns the one that it replaces if that was of the same document.
    pub fn rebase(&mut self, header: &Header, mut tree: Tree) -> Option<Baseline> {
        let before = self.baseline.take().filter(|before| before.document == header.document);
        tree.is_known_whole = before.as_ref().is_some_and(|before| before.tree.is_known_whole);
        let under_modal = tree.modal().and(before.as_ref()).and_then(|before| match before.tree.modal() {
            Some(_) => before.under_modal.clone(),
            None => Some(before.tree.clone()),
        });
        let (url, title) = (header.url.clone(), header.title.clone());
        self.baseline = Some(Baseline { document: header.document, url, title, tree, under_modal });
        before
    }

    /// Notes whether the view of the baseline held all of it.
    pub fn note_shown(&mut self, is_whole: bool) {
        self.baseline.iter_mut().for_each(|now| now.tree.is_known_whole = is_whole);
    }

    /// A new page without the links that the agent knows from the last one. Their refs now lead to this page's.
    pub fn without_known_links(&mut self, header: &Header, tree: &Tree) -> Option<Tree> {
        let before = self.baseline.as_ref().filter(|before| before.url != header.url)?;
        let (rest, links) = without_kept_links(&before.tree, tree, |handle| self.refs.is_numbered(handle));
        links.into_iter().for_each(|(was, now)| self.refs.carry(was, now));
        Some(rest)
    }

    /// Goes back to what the agent saw before calls whose replies it did not see.
    pub fn restore_baseline(&mut self, seen: Option<Baseline>) {
        self.baseline = seen;
    }

    /// The lines in which the baseline differs from an earlier tree. `None` if a fresh view would be clearer.
    pub fn changes_since(&mut self, earlier: &Tree, focus: Focus, budget: usize) -> Option<Rendered> {
        let now = &self.baseline.as_ref()?.tree;
        diff(earlier, now, focus, budget, &mut |handle, node| self.refs.number(handle, node))
    }

    /// The lines that are on screen in the baseline, and were not in an earlier tree. `None` if they are many.
    pub fn scrolled_in_since(&mut self, earlier: &Tree, budget: usize) -> Option<Rendered> {
        let now = &self.baseline.as_ref()?.tree;
        scrolled_in(earlier, now, budget, &mut |handle, node| self.refs.number(handle, node))
    }
}
