//! Names each element by the inputs that chose it, so that another input finds another record, or none.

use tabhand_flow::trail::{Key, Sighting};
use tabhand_flow::{Element, template};
use tabhand_snapshot::{Locator, Part, Pattern, Selector};

use crate::inputs::{Values, variables_in};

fn item(key: &Key, name: &str) -> Part {
    Part::Selector(Selector::Item { words: template::variable(name), place: key.place.clone() })
}

fn with_inputs(mut locator: Locator, values: &Values) -> Locator {
    locator.texts_mut().for_each(|text| *text = values.in_text(text));
    locator
}

fn has_input(part: &Part) -> bool {
    !variables_in(&part.to_string()).is_empty()
}

/// Whether a scope picks one of many like items, by its words or by its position.
fn picks_an_item(scope: &Part) -> bool {
    match scope {
        Part::Line(Pattern { role, .. }) => matches!(*role, "row" | "listitem" | "article"),
        Part::Selector(_) => true,
    }
}

/// Returns whether the element now depends on an input.
pub(crate) fn name_by_inputs(element: &mut Element, seen: &Sighting, values: &Values) -> bool {
    let Some(recorded) = element.first().cloned() else { return false };
    let mut keys: Vec<(&Key, &str)> = Vec::new();
    for key in &seen.keys {
        let name = values.named_by(&key.words).filter(|name| keys.iter().all(|(_, known)| known != name));
        keys.extend(name.map(|name| (key, name)));
    }
    let mut locator = with_inputs(recorded.clone(), values);
    // A link with a number in its name is recorded by its address, which is that of the recorded record.
    let words = seen.words.clone().map(|subject| with_inputs(Locator { scopes: Vec::new(), subject }, values).subject);
    if keys.is_empty() && locator == recorded && !words.as_ref().is_some_and(has_input) {
        return false;
    }
    if let (Part::Selector(_), Some(words)) = (&locator.subject, words) {
        locator.subject = words;
    }
    let own = keys.iter().position(|(key, _)| key.is_own).map(|at| keys.remove(at));
    let is_chosen = own.is_some() || has_input(&locator.subject) || keys.iter().any(|(key, _)| key.is_in_row);
    // The other words of the recorded row, and its position, held only for the recorded value.
    locator.scopes.retain(|scope| !(is_chosen && picks_an_item(scope)));
    locator.scopes.retain(|scope| !(is_chosen && has_input(scope) && keys.iter().any(|(key, _)| key.is_in_row)));
    locator.scopes.splice(0..0, keys.iter().map(|(key, name)| item(key, name)));
    *element = match own {
        None => vec![locator],
        Some((key, name)) => {
            let by_place = Locator { subject: item(key, name), ..locator.clone() };
            let is_named = matches!(&locator.subject, Part::Line(Pattern { name: Some(it), .. }) if it.text == template::variable(name));
            // In a row, the same name may stand in another column. Elsewhere the name outlasts a redesign.
            if is_named && !key.is_in_row { vec![locator, by_place] } else { vec![by_place] }
        }
    };
    true
}
