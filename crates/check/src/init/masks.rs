//! Suggests masks for what differs between two loads of a page.

use std::collections::BTreeSet;

use similar::DiffTag;
use tabhand_snapshot::{read_quoted, shorten};

use crate::compare::operations;
use crate::line::Line;
use crate::mask::Mask;

const MAX_UNSTEADY: usize = 3;

#[derive(Default)]
pub(super) struct Suggested {
    pub masks: BTreeSet<String>,
    /// Lines that differ and that no mask fits.
    pub unsteady: Vec<String>,
}

pub(super) fn suggest(first: &[Line], second: &[Line]) -> Suggested {
    let (old, new): (Vec<_>, Vec<_>) = (first.iter().map(texts).collect(), second.iter().map(texts).collect());
    let mut suggested = Suggested::default();
    for (_, gone, come) in operations(&old, &new).iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal)
    {
        if gone.len() != come.len() {
            suggested.unsteady.extend(first[gone].iter().chain(&second[come]).take(1).map(|line| line.text.clone()));
            continue;
        }
        for (was, now) in gone.zip(come) {
            let differing = old[was].iter().zip(&new[now]).filter(|(one, other)| one != other);
            match differing.map(|(one, other)| mask_for(one, other)).collect::<Option<Vec<_>>>() {
                Some(masks) => suggested.masks.extend(masks),
                None => suggested.unsteady.push(first[was].text.clone()),
            }
        }
    }
    suggested.unsteady = suggested.unsteady.iter().take(MAX_UNSTEADY).map(|line| shorten(line, 100).into()).collect();
    suggested
}

/// What a mask can change of a line: its name, its value, its target and what it sends.
fn texts(line: &Line) -> [String; 4] {
    let value = line.rest.find('"').and_then(|at| read_quoted(&line.rest[at..]).ok()).map(|(value, _)| value);
    [
        line.name.clone(),
        value.unwrap_or_default(),
        line.target.clone().unwrap_or_default(),
        line.sends.clone().unwrap_or_default(),
    ]
}

/// The narrowest mask that makes two texts the same, if one has something fixed to hold on to.
fn mask_for(one: &str, other: &str) -> Option<String> {
    let typed = |text: &str| {
        let mut text = text.to_owned();
        let masks = ["{uuid}", "{date}", "{time}", "{number}"].into_iter().filter_map(|mask| Mask::parse(mask).ok());
        masks.for_each(|mask| _ = mask.apply(&mut text));
        text
    };
    let (template, other_template) = (typed(one), typed(other));
    let mask = if template == other_template {
        let words: Vec<_> = template.split(' ').collect();
        let (first, last) =
            (words.iter().position(|it| it.contains('{'))?, words.iter().rposition(|it| it.contains('{'))?);
        let mask = words[first.saturating_sub(1)..words.len().min(last + 2)].join(" ");
        from_last_parameter(&mask, mask.find('{')?).to_owned()
    } else {
        let same = one.char_indices().zip(other.chars()).find(|((_, a), b)| a != b).map_or(0, |((at, _), _)| at);
        let fixed = one[..same].trim_end_matches(char::is_alphanumeric);
        let (rest, other_rest) = (one[fixed.len()..].split_once(' '), other[fixed.len()..].split_once(' '));
        let is_one_word = rest.map(|(_, after)| after) == other_rest.map(|(_, after)| after);
        let fixed = from_last_parameter(fixed, fixed.len());
        format!("{fixed}{}", if is_one_word { "{word}" } else { "{any}" })
    };
    // These would hide every number, or all text.
    if ["{number}", "{word}", "{any}"].contains(&mask.trim_matches(|c: char| !c.is_alphanumeric() && !"{}".contains(c)))
    {
        return None;
    }
    let (parsed, mut texts) = (Mask::parse(&mask).ok()?, [one.to_owned(), other.to_owned()]);
    texts.iter_mut().for_each(|text| _ = parsed.apply(text));
    (texts[0] == texts[1]).then_some(mask)
}

/// In an address, the name of the parameter before this place is enough, and holds for every link that has it.
fn from_last_parameter(text: &str, place: usize) -> &str {
    &text[text[..place].rfind(['?', '&']).filter(|_| !text.contains(' ')).unwrap_or(0)..]
}

#[test]
fn a_mask_is_as_narrow_as_the_difference() {
    for (one, other, mask) in [
        ("It was built in 12 ms today", "It was built in 7 ms today", Some("in {number} ms")),
        ("2026-03-01 9:05:01", "2026-03-01 9:05:03", Some("{date} {time}")),
        ("Request abXf is done", "Request aQrs is done", Some("Request {word}")),
        ("Tip: drink water", "Tip: go for a walk", Some("Tip: {any}")),
        ("/cart?a=1&token=xKq", "/cart?a=1&token=Pzw", Some("&token={word}")),
        ("12", "13", None),
        ("/abc", "/xyz", None),
        ("Sunny", "Heavy rain", None),
    ] {
        assert_eq!(mask_for(one, other).as_deref(), mask);
    }
}
