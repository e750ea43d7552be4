//! The functions that stand below an exported test. Each language has them in one file, parted by `@@ name needs…`.

use std::collections::BTreeSet;

use super::Language;

fn all(language: Language) -> impl Iterator<Item = (Vec<&'static str>, &'static str)> {
    let file = match language {
        Language::TypeScript => include_str!("helpers.ts.txt"),
        Language::Python => include_str!("helpers.py.txt"),
    };
    file.split("@@ ")
        .filter_map(|part| part.split_once('\n'))
        .map(|(head, code)| (head.split_whitespace().collect(), code))
}

/// The code of these, and of those that they need. A helper needs only ones that stand below it.
pub(super) fn text(language: Language, used: &BTreeSet<&'static str>) -> String {
    let (mut used, mut text) = (used.clone(), String::new());
    for (names, code) in all(language) {
        if names.first().is_some_and(|name| used.contains(name)) {
            used.extend(&names[1..]);
            text.push_str(if language == Language::Python { "\n\n" } else { "\n" });
            text.extend(code.trim_end().lines().flat_map(|line| [line, "\n"]));
        }
    }
    text
}

/// Whether Python code uses a module.
pub(super) fn uses(code: &str, module: &str) -> bool {
    let starts_word = |at: usize| !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let names_member = |at: usize| code[at + module.len() + 1..].starts_with(char::is_alphabetic);
    code.match_indices(&format!("{module}.")).any(|(at, _)| starts_word(at) && names_member(at))
}

#[test]
fn both_languages_have_the_same_helpers_and_each_finds_what_it_needs() {
    let heads = |language| all(language).map(|(names, _)| names).collect::<Vec<_>>();
    let heads = (heads(Language::TypeScript), heads(Language::Python));
    assert_eq!(heads.0, heads.1);
    for (at, names) in heads.0.iter().enumerate() {
        assert!(names[1..].iter().all(|needed| heads.0[at + 1..].iter().any(|it| it[0] == *needed)), "{names:?}");
    }
}
