//! Search by a description: ranks lines by the words that they share with it, and by the kind of control that it names.

use std::collections::HashMap;

use crate::{Handle, Node, Tree, fold_case, is_field_role};

/// Words for one purpose, after the autofill field names of HTML. Markup is mostly English, whatever a page's language.
#[rustfmt::skip]
const SAME: &[&str] = &[
    "username user login account userid uname nick nickname handle logon",
    "password pass passwd pwd pw passphrase",
    "email mail",
    "confirmation confirm repeat retype again verify reenter 2",
    "search query q keyword keywords find term terms s",
    "first given fname forename",
    "last family surname lname",
    "organization organisation company business org employer",
    "phone telephone tel mobile cell",
    "postal zip zipcode postcode",
    "city town locality",
    "state province region county",
    "address street addr",
    "url website site homepage web link",
    "birth birthday birthdate dob bday born",
    "gender sex male female",
    "comment message body feedback review textarea",
    "subject title topic",
    "quantity qty amount",
    "sort sorting order orderby",
    "category cat section type filter",
    "captcha verification",
    "remember keep stay persistent autologin",
    "terms tos agree accept conditions agreement",
    "newsletter subscribe receive optin offers updates",
    "cart basket bag",
    "submit send go",
    "reset clear",
    "delete remove trash",
    "close dismiss",
];
const FILLERS: &[&str] = &["the", "a", "an", "to", "of", "for", "in", "on", "or", "and", "my", "me", "with", "that"];
const FIELDS: &[&str] = &["textbox", "searchbox", "combobox", "spinbutton"];
/// The words for a kind of element, and the roles that they mean.
const KINDS: &[(&str, &[&str])] = &[
    ("field input box bar textbox textarea text", FIELDS),
    ("button btn icon", &["button", "clickable"]),
    ("link", &["link"]),
    ("checkbox tick toggle switch", &["checkbox", "switch", "menuitemcheckbox"]),
    ("radio", &["radio"]),
    ("dropdown select picker option", &["combobox", "listbox", "option"]),
    ("slider", &["slider"]),
    ("tab", &["tab"]),
    ("heading", &["heading"]),
    ("image picture", &["img", "image"]),
];

/// The purposes that are ticked and not typed, each by the first of its words above.
const TICKED: &[&str] = &["remember", "terms", "newsletter"];

// How much a word counts, by where it stands and how it fits. The label is what a person goes by.
const IN_MARKUP: f64 = 0.85;
const AROUND: f64 = 0.35;
const AS_PART: f64 = 0.75;
const AS_SYNONYM: f64 = 0.7;
/// A field with none of the words above is in another language, or has no label. So it may have any purpose.
const AS_UNKNOWN: f64 = 0.2;
/// Shorter words turn up inside others by chance.
const MIN_PART_CHARS: usize = 4;
/// Lines that score less than this share of the best are noise.
const MIN_SHARE: f64 = 0.25;

/// `firstName2` is `first`, `name` and `2`.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in text.chars().take(300) {
        let is_seam = (last.is_lowercase() && letter.is_uppercase()) || last.is_numeric() != letter.is_numeric();
        spaced.extend(is_seam.then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        last = letter;
    }
    fold_case(&spaced).split_whitespace().map(Into::into).collect()
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// One word of the description.
struct Term {
    word: String,
    synonyms: Vec<&'static str>,
}

impl Term {
    fn fit(&self, words: &[String]) -> f64 {
        let fit = |wanted: &str| {
            // A script without spaces has no words to match whole.
            let may_be_part = wanted.len() >= MIN_PART_CHARS || !wanted.is_ascii();
            let is_joined = |pair: &[String]| wanted.strip_prefix(pair[0].as_str()) == Some(&pair[1]);
            match () {
                () if words
                    .iter()
                    .any(|it| it.trim_end_matches('s') == wanted.trim_end_matches('s') && it.len() > 1) =>
                {
                    1.0
                }
                () if words.iter().any(|it| it == wanted) || words.windows(2).any(is_joined) => 1.0,
                () if may_be_part && words.iter().any(|it| it.contains(wanted)) => AS_PART,
                () => 0.0,
            }
        };
        self.synonyms.iter().map(|it| fit(it) * AS_SYNONYM).fold(fit(&self.word), f64::max)
    }
}

fn label(node: &Node) -> Vec<String> {
    let details = node.details();
    let value = if is_field_role(node.role) { details.value.as_str() } else { "" };
    words(&[&node.name, &details.near, &details.placeholder, &details.icon, value].join(" "))
}

/// How likely a line is meant, by its role alone. With no kind named, a description is mostly of something to fill in.
fn prior(node: &Node, roles: &[&str]) -> f64 {
    match node.role {
        role if roles.contains(&role) => 1.0,
        _ if !node.acts() => 0.3,
        "link" if roles.contains(&"button") => 0.7,
        _ if !roles.is_empty() => 0.45,
        "link" | "clickable" | "option" => 0.55,
        "button" => 0.7,
        _ => 1.0,
    }
}

/// The indexes of the lines that fit a description, best first. `hints` has the words of each control's markup, and of
/// its form's.
pub fn rank(tree: &Tree, description: &str, hints: &HashMap<Handle, [String; 2]>) -> Vec<usize> {
    let mut asked: Vec<String> = words(description).into_iter().filter(|it| !FILLERS.contains(&it.as_str())).collect();
    let kind = |word: &String| KINDS.iter().find(|(names, _)| is_in(names, word)).map(|(_, roles)| *roles);
    let mut roles: Vec<&str> = asked.iter().filter_map(kind).flatten().copied().collect();
    asked.retain(|word| kind(word).is_none());
    let term = |word: String| {
        let synonyms = SAME.iter().filter(|list| is_in(list, &word)).flat_map(|list| list.split(' ')).collect();
        Term { word, synonyms }
    };
    let terms: Vec<Term> = asked.into_iter().take(20).map(term).collect();
    let purposes: Vec<&str> = terms.iter().filter_map(|term| term.synonyms.first().copied()).collect();
    if roles.is_empty() && purposes.iter().any(|it| TICKED.contains(it)) {
        roles.push("checkbox");
    }
    let score = |index: usize| {
        let node = &tree.entries()[index].node;
        let [own, form] =
            node.handle.and_then(|it| hints.get(&it)).map(|it| it.each_ref().map(|it| words(it))).unwrap_or_default();
        let before = index.checked_sub(1).map(|it| &tree.entries()[it].node).filter(|it| node.acts() && !it.acts());
        let above = tree.ancestors(index).take(3).map(|up| &tree.entries()[up].node);
        let around: Vec<String> = above.chain(before).flat_map(|it| words(&it.name)).chain(form).collect();
        let label = label(node);
        let fits = terms.iter().map(|term| {
            let (shown, marked) = (term.fit(&label), term.fit(&own) * IN_MARKUP);
            shown.max(marked).max(term.fit(&around) * AROUND) + shown.min(marked) * 0.15
        });
        let share = match terms.len() {
            0 => f64::from(u8::from(roles.contains(&node.role))),
            count => fits.sum::<f64>() / count as f64,
        };
        let is_fit = if roles.is_empty() { FIELDS.contains(&node.role) } else { roles.contains(&node.role) };
        let is_known = |word: &String| word.len() > 1 && SAME.iter().any(|list| is_in(list, word));
        let is_unknown = is_fit && !purposes.is_empty() && !label.iter().chain(&own).any(is_known);
        let share = if is_unknown { share.max(AS_UNKNOWN) } else { share };
        // Of two that have the words, the one with fewer others is meant.
        let others = label.len().saturating_sub(terms.len()).min(20) as f64;
        share * prior(node, &roles) / (1.0 + others * 0.02)
    };
    let is_repeat = |index: &usize| tree.entries()[*index].node.role == "option" && !roles.contains(&"option");
    let mut scored: Vec<(f64, usize)> =
        (0..tree.entries().len()).filter(|it| !is_repeat(it)).map(|it| (score(it), it)).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let least = scored.first().map_or(0.0, |best| best.0 * MIN_SHARE);
    scored.into_iter().take_while(|(score, _)| *score > least).map(|(_, index)| index).collect()
}
