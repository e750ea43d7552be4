//! Leaves out the steps of a trail that did not matter.

use tabhand_flow::Step;
use tabhand_flow::trail::Entry;

/// Whether it only looks about, so that what follows does not depend on it once another page is opened.
pub(crate) fn only_moves(entry: &Entry) -> bool {
    let moves = match entry.step() {
        Some(Step::Click(..)) => entry.elements.first().is_some_and(|it| matches!(it.role, "link" | "tab")),
        Some(Step::Open(_) | Step::Back | Step::Forward | Step::Reload | Step::Scroll(..) | Step::Hover(..)) => true,
        Some(Step::Wait(_) | Step::Pause(_) | Step::Read(..)) | None => true,
        Some(_) => false,
    };
    moves && entry.effect.sent.is_empty()
}

/// The field whose whole value a step sets.
fn field_set_by(entry: &Entry) -> Option<&tabhand_flow::Element> {
    match entry.step()? {
        Step::Type(field, _) | Step::Set(field, _) if entry.effect.sent.is_empty() => Some(field),
        _ => None,
    }
}

pub(crate) fn without_detours(entries: Vec<Entry>) -> Vec<Entry> {
    let mut kept: Vec<Entry> = Vec::new();
    for entry in entries {
        let Some(step) = entry.step() else {
            kept.push(entry);
            continue;
        };
        // A click that shows nothing may have put the caret where the keys go.
        let is_idle =
            |last: &mut Entry| last.effect.is_idle && matches!(last.step(), Some(Step::Click(..) | Step::Hover(..)));
        if !matches!(step, Step::TypeAtCaret(_) | Step::Press(..)) {
            kept.pop_if(is_idle);
        }
        // What was read on the way only told the agent what to do.
        while !matches!(step, Step::Read(..))
            && kept.pop_if(|last| matches!(last.step(), Some(Step::Read(..)))).is_some()
        {}
        let strayed = kept.iter().rev().take_while(|it| only_moves(it)).count();
        match step {
            Step::Open(_) => kept.truncate(kept.len() - strayed),
            Step::Back => {
                let is_same_page = |it: &Entry| it.step().is_some() && it.effect.url == entry.effect.url;
                if let Some(from) = kept.iter().rposition(is_same_page).filter(|from| from + 1 + strayed >= kept.len())
                {
                    kept.truncate(from + 1);
                    continue;
                }
            }
            Step::Read(..) if kept.iter().rev().take(strayed).any(|it| it.step() == Some(step)) => continue,
            _ => _ = kept.pop_if(|last| field_set_by(last).is_some() && field_set_by(last) == field_set_by(&entry)),
        }
        kept.push(entry);
    }
    kept.pop_if(|last| last.effect.is_idle && last.step().is_some());
    kept
}
