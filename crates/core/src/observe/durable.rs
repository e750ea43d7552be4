//! Derives the most durable locator that names one element and no other.

use tabhand_flow::trail::{Key, Sighting};
use tabhand_snapshot::{Candidate, Flags, Locator, Part, Pattern, Selector, Wanted, by_looks, by_words};

use super::Observer;
use super::locate::Sight;
use crate::boxed;
use crate::facts::{Problem, Step, Target};
use crate::protocol::{Keys, KeysOf, MarksOf, Mention, Observe, RawKey};

/// An element, as a flow names it.
#[derive(Clone)]
pub(crate) struct Derived {
    pub locator: Locator,
    /// Another way to the same element, in the same scope.
    pub fallback: Option<Locator>,
    /// The same without the count in its name, if it has one. A recording prefers this.
    pub uncounted: Option<Locator>,
    pub sighting: Sighting,
}

impl Observer {
    #[boxed]
    pub async fn derive(&mut self, target: &Target) -> Step<Derived> {
        let marks = self.call_on(target, &MarksOf {}).await?;
        let (mut sight, me, words) = self.sight_of(&marks.element, target).await?;
        self.learn_rows(&mut sight, std::slice::from_ref(&me)).await?;
        let scopes = sight.tree.scopes_for(&me, &sight.facts);
        let holds_no_secret = |part: &Part| self.browser.vault().without_secrets(&part.to_string()) == part.to_string();
        let lasting: Vec<Part> = marks.lasting.into_iter().map(Part::Selector).filter(holds_no_secret).collect();
        let classes = marks.classes.map(|classes| Part::Selector(Selector::Css(classes)));
        let subjects = words.iter().chain(&lasting).cloned().chain(by_looks(&me.node)).chain(classes);

        let mut chosen = None;
        for subject in subjects.collect::<Vec<_>>() {
            chosen = self.first_unique(&mut sight, &me, subject, &scopes).await?;
            if chosen.is_some() {
                break;
            }
        }
        let is_positional = chosen.is_none();
        if is_positional {
            // The words stay, so that something else in the same position is not taken for it.
            let path = Part::Selector(Selector::Css(marks.path));
            let (inner, subject) = words.clone().map_or((None, path.clone()), |words| (Some(path), words));
            let scopes: Vec<Vec<Part>> =
                scopes.iter().map(|scope| scope.iter().chain(&inner).cloned().collect()).collect();
            chosen = self.first_unique(&mut sight, &me, subject, &scopes).await?;
        }
        let locator = chosen.ok_or(Problem::Indistinct(*target))?;
        let mut fallback = None;
        for subject in lasting.into_iter().filter(|subject| *subject != locator.subject && !is_positional) {
            fallback = self.first_unique(&mut sight, &me, subject, std::slice::from_ref(&locator.scopes)).await?;
            if fallback.is_some() {
                break;
            }
        }
        let Keys { keys, is_in_menu } = self.call_on(target, &KeysOf {}).await?;
        let keys = keys.into_iter().filter(|key| self.browser.vault().concealed(&key.words) == key.words);
        let keys: Vec<Key> =
            keys.map(|RawKey { words, place, is_own, is_in_row }| Key { words, place, is_own, is_in_row }).collect();
        let mut uncounted = None;
        if me.node.name.contains(char::is_numeric) {
            uncounted = fallback
                .clone()
                .filter(|it| me.node.role == "link" && it.subject.to_string().starts_with("css=a[href="));
            // Elsewhere a number may be all that tells one record from the next.
            let label = keys.iter().find(|key| key.is_own && !key.words.contains(char::is_numeric) && is_in_menu);
            if let (None, Some(Key { words, place, .. })) = (&uncounted, label) {
                let item = Part::Selector(Selector::Item { words: words.clone(), place: place.clone() });
                uncounted = self.first_unique(&mut sight, &me, item, &[Vec::new()]).await?;
            }
        }
        let is_renamable =
            fallback.is_none() && locator.scopes.is_empty() && matches!(me.node.role, "button" | "clickable");
        let follows = me.index.filter(|_| is_renamable).and_then(|index| sight.tree.control_before(index));
        let sighting = Sighting {
            role: me.node.role,
            words,
            keys,
            is_positional,
            is_checked: me.node.flags.has(Flags::CHECKED),
            takes_password: marks.secret,
            follows,
        };
        Ok(Derived { locator, fallback, uncounted, sighting })
    }

    /// The page, the element in it, and the words that name it.
    async fn sight_of(&mut self, element: &Mention, beside: &Target) -> Step<(Sight, Candidate, Option<Part>)> {
        let handle = beside.beside(element.id).handle();
        let sight = self.sight(&Observe::default()).await?;
        if let Some(me) = sight.line_of(handle).map(|index| sight.tree.candidate(index)) {
            let words = by_words(&me.node);
            return Ok((sight, me, words));
        }
        let text: String = self
            .browser
            .vault()
            .without_secrets(&element.name)
            .chars()
            .take(tabhand_snapshot::MAX_NAME_CHARS)
            .collect();
        let sight = self.sight(&Observe { needle: text.trim().into(), ..Observe::default() }).await?;
        let Some(me) = sight.line_of(handle).map(|index| sight.tree.candidate(index)) else {
            let owner = self.refs.document(beside.document).and_then(|document| document.owner);
            let index = owner.and_then(|owner| sight.line_of(owner.handle()));
            return Ok((sight, Candidate { node: self.node_of(element, beside.document), index }, None));
        };
        let name = Wanted { is_part: me.node.name != text, text: text.trim().into() };
        Ok((sight, me, Some(Part::Line(Pattern { role: "text", name: Some(name), ..Pattern::default() }))))
    }

    async fn first_unique(
        &mut self,
        sight: &mut Sight,
        me: &Candidate,
        subject: Part,
        scopes: &[Vec<Part>],
    ) -> Step<Option<Locator>> {
        let locator = Locator { scopes: Vec::new(), subject };
        let all = self.matching(sight, &locator).await?;
        for scopes in scopes {
            if matches!(&self.within(sight, all.clone(), scopes).await?[..], [only] if only.node.handle == me.node.handle)
            {
                return Ok(Some(Locator { scopes: scopes.clone(), ..locator }));
            }
        }
        Ok(None)
    }
}
