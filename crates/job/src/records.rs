//! Names each element by the inputs that chose it, so that another input finds another record, or none.

use tabhand_flow::Element;
use tabhand_flow::trail::{Key, Sighting};
use tabhand_snapshot::{Locator, Part, Pattern, Selector};

use crate::inputs::{Values, variables_in};

fn item(key: &Key) -> Part {
    Part::Selector(Selector::Item { words: key.words.clone(), place: key.place.clone() })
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

/// The texts round an element that hold an input, as templates. `chosen` are the inputs that have found their record.
fn keys_with_inputs(seen: &Sighting, values: &Values, chosen: &[String]) -> Vec<Key> {
    let templated = |key: &Key| Key { words: values.in_text(&key.words), ..key.clone() };
    let is_new = |key: &Key| variables_in(&key.words).iter().any(|name| !chosen.contains(name));
    let mut keys: Vec<Key> = Vec::new();
    for key in seen.keys.iter().filter(|key| values.named_by(&key.words).is_some()).map(templated) {
        let tells = key.is_own || key.is_in_row || is_new(&key);
        keys.extend((tells && keys.iter().all(|known| known.words != key.words)).then_some(key));
    }
    // A row that has an input only within a longer text must not stay the recorded row for every input.
    if !keys.iter().any(|key| key.is_own || key.is_in_row) {
        keys.extend(seen.keys.iter().filter(|key| key.is_in_row && !key.is_own).map(templated).find(is_new));
    }
    keys
}

/// Returns whether the element now depends on an input.
pub(crate) fn name_by_inputs(element: &mut Element, seen: &Sighting, values: &Values, chosen: &[String]) -> bool {
    let Some(recorded) = element.first().cloned() else { return false };
    let (mut keys, mut locator) = (keys_with_inputs(seen, values, chosen), with_inputs(recorded.clone(), values));
    // A link with a number in its name is recorded by its address, which is that of the recorded record.
    let words = seen.words.clone().map(|subject| with_inputs(Locator { scopes: Vec::new(), subject }, values).subject);
    if keys.is_empty() && locator == recorded && !words.as_ref().is_some_and(has_input) {
        return false;
    }
    if let (Part::Selector(_), Some(words)) = (&locator.subject, words) {
        locator.subject = words;
    }
    let own = keys.iter().position(|key| key.is_own).map(|at| keys.remove(at));
    let has_row = keys.iter().any(|key| key.is_in_row);
    // A choice in a list that hangs from a row says nothing of which row that is.
    let is_choice = matches!(seen.role, "option" | "menuitem" | "menuitemradio" | "menuitemcheckbox" | "radio" | "tab");
    let is_record = has_row || (!is_choice && (own.is_some() || has_input(&locator.subject)));
    // The other words of the recorded row, and its position, held only for the recorded value.
    locator.scopes.retain(|scope| !(is_record && picks_an_item(scope) || has_row && has_input(scope)));
    locator.scopes.splice(0..0, keys.iter().map(item));
    *element = match own {
        None => vec![locator],
        Some(key) => {
            let by_place = Locator { subject: item(&key), ..locator.clone() };
            let is_named =
                matches!(&locator.subject, Part::Line(Pattern { name: Some(it), .. }) if it.text == key.words);
            // In a row, the same name may stand in another column. Elsewhere the name outlasts a redesign.
            match (is_named, is_choice, key.is_in_row) {
                (true, true, _) => vec![locator],
                (true, _, false) => vec![locator, by_place],
                _ => vec![by_place],
            }
        }
    };
    true
}
