//! What a locator means beyond the lines of a snapshot: the words that a control shows, a dialog's main button, and
//! a description.

use std::collections::HashMap;

use tabhand_snapshot::{Candidate, Flags, Handle, Locator, Part, Pattern};

use super::Observer;
use super::locate::Sight;
use super::refs::by_document;
use crate::boxed;
use crate::facts::{NearLine, Step, Target};
use crate::protocol::{Hints, HintsOf, MainButton, WordsOf};

const MAX_RANKED: usize = 10;

impl Observer {
    /// The lines that best fit a description, best first.
    #[boxed]
    pub async fn most_like(&mut self, sight: &mut Sight, description: &str) -> Step<Vec<NearLine>> {
        let controls = sight.tree.entries().iter().filter(|it| it.node.acts()).filter_map(|it| it.node.handle);
        let mut hints = HashMap::new();
        for (document, ids) in by_document(controls) {
            // A PDF or a frame that has left has none.
            let told = self.call_on(&Target::whole(document), &HintsOf { ids: ids.clone() }).await.unwrap_or_default();
            for (id, Hints { own, around }) in ids.into_iter().zip(told) {
                // Masked first, or the order could spell out a secret.
                hints.insert(Handle::Node { document, id }, [own, around].map(|it| self.browser.vault().masked(&it)));
            }
        }
        let best = tabhand_snapshot::rank(&sight.tree, description, &hints).into_iter().take(MAX_RANKED);
        let listed = best.map(|index| sight.tree.candidate(index)).collect();
        self.near_lines(sight, listed).await
    }

    /// The controls that a person would call by the locator's name: they show it, or it is the label beside them.
    #[boxed]
    pub(super) async fn by_shown_words(&mut self, sight: &mut Sight, locator: &Locator) -> Step<Vec<Candidate>> {
        let Part::Line(pattern @ Pattern { name: Some(name), is_main: false, .. }) = &locator.subject else {
            return Ok(Vec::new());
        };
        let lines = sight.tree.lines_like(&Pattern { name: None, ..pattern.clone() });
        let mut pool: Vec<Candidate> = lines.into_iter().map(|index| sight.tree.candidate(index)).collect();
        pool.retain(|it| it.node.acts());
        let mut fitting = Vec::new();
        for (document, ids) in by_document(pool.iter().filter_map(|it| it.node.handle)) {
            let words = self.call_on(&Target::whole(document), &WordsOf { ids: ids.clone() }).await?;
            let fits = |text: &String| name.fits_loosely(&self.browser.vault().masked(text));
            let found = ids.into_iter().zip(words).filter(|(_, texts)| texts.iter().any(fits));
            fitting.extend(found.map(|(id, _)| Handle::Node { document, id }));
        }
        fitting.sort_unstable();
        let is_fitting = |handle: Handle| fitting.binary_search(&handle).is_ok();
        pool.retain(|it| name.fits_loosely(&it.node.name) || it.node.handle.is_some_and(is_fitting));
        self.within(sight, pool, &locator.scopes).await
    }

    /// The one of these buttons that stands out, or all of them if none does. With no scope, those of the open dialog.
    #[boxed]
    pub(super) async fn main_button(
        &mut self,
        sight: &Sight,
        mut buttons: Vec<Candidate>,
        is_unscoped: bool,
    ) -> Step<Vec<Candidate>> {
        let entries = sight.tree.entries();
        buttons.retain(|it| !it.node.flags.has(Flags::COVERED));
        let is_dialog = |index: usize| matches!(entries[index].node.role, "dialog" | "alertdialog");
        let is_in_dialog = |it: &Candidate| it.index.is_some_and(|index| sight.tree.ancestors(index).any(is_dialog));
        // A dialog with no markup is known by the backdrop that covers the rest.
        let has_backdrop = entries.iter().any(|entry| entry.node.flags.has(Flags::COVERED));
        if is_unscoped && (!has_backdrop || buttons.iter().any(is_in_dialog)) {
            buttons.retain(is_in_dialog);
        }
        let documents: Vec<_> = by_document(buttons.iter().filter_map(|it| it.node.handle)).into_iter().collect();
        if let [(document, ids)] = &documents[..]
            && let Some(id) = self.call_on(&Target::whole(*document), &MainButton { ids: ids.clone() }).await?
        {
            buttons.retain(|it| it.node.handle == Some(Handle::Node { document: *document, id }));
        } else if buttons.len() == 1 {
            // A lone cross closes a dialog, and is not its main button.
            buttons.clear();
        }
        Ok(buttons)
    }
}
