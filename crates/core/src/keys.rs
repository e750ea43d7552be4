//! Key presses, as agents spell them.

use tabhand_backend::{Input, Key};
use tabhand_snapshot::{quote, shorten};

use crate::error::{Error, ErrorKind, Result};

const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];
#[rustfmt::skip]
const ALIASES: [(&str, &str); 16] = [
    ("super", "Meta"),
    ("ctrl", "Control"), ("cmd", "Meta"), ("command", "Meta"), ("win", "Meta"), ("option", "Alt"), ("esc", "Escape"),
    ("return", "Enter"), ("del", "Delete"), ("up", "ArrowUp"), ("down", "ArrowDown"), ("left", "ArrowLeft"),
    ("right", "ArrowRight"), ("pgup", "PageUp"), ("pgdn", "PageDown"), ("controlormeta", "Control"),
];

const NUMPAD: [(&str, char); 6] =
    [("enter", '\n'), ("add", '+'), ("subtract", '-'), ("multiply", '*'), ("divide", '/'), ("decimal", '.')];

/// Reads a key by its place, as in <https://www.w3.org/TR/uievents-code/>.
fn parse_code(text: &str, is_shifted: bool) -> Option<Key> {
    let code = text.to_ascii_lowercase();
    let only = |rest: &str| rest.parse::<char>().ok();
    if let Some(rest) = code.strip_prefix("numpad") {
        let named = NUMPAD.iter().find(|(name, _)| *name == rest).map(|(_, key)| *key);
        return named.or(only(rest).filter(char::is_ascii_digit)).map(Key::Numpad);
    }
    let letter = code.strip_prefix("key").and_then(only).filter(char::is_ascii_lowercase);
    let other = Key::SIGNS
        .iter()
        .find(|(name, ..)| name.eq_ignore_ascii_case(&code))
        .map(|&(_, plain, shifted, _)| if is_shifted { shifted } else { plain });
    letter.or(other).map(Key::Char)
}

fn parse_key(text: &str) -> Option<Key> {
    let mut chars = text.chars();
    if let (Some(only), None) = (chars.next(), chars.next()) {
        return match only {
            '\n' | '\r' => Some(Key::Named("Enter")),
            '\t' => Some(Key::Named("Tab")),
            _ => (!only.is_control()).then_some(Key::Char(only)),
        };
    }
    let name = text.replace([' ', '_', '-'], "").to_ascii_lowercase();
    let sideless = name.strip_suffix("left").or(name.strip_suffix("right")).unwrap_or_default();
    if let Some(modifier) = MODIFIERS.into_iter().find(|modifier| modifier.eq_ignore_ascii_case(sideless)) {
        return Some(Key::Named(modifier));
    }
    let known = Key::NAMES.iter().copied().find(|known| known.eq_ignore_ascii_case(&name));
    match name.as_str() {
        "space" | "spacebar" => Some(Key::Char(' ')),
        "plus" => Some(Key::Char('+')),
        _ => known.or(ALIASES.iter().find(|(alias, _)| *alias == name).map(|(_, key)| *key)).map(Key::Named),
    }
}

pub(crate) fn parse_modifier(text: &str) -> Result<Key> {
    let wrong = || {
        Error::new(
            ErrorKind::Argument,
            format!("{} is not a modifier. Use {}.", quote(&shorten(text, 40)), MODIFIERS.join(", ")),
        )
    };
    parse_key(text.trim()).filter(|key| matches!(key, Key::Named(name) if MODIFIERS.contains(name))).ok_or_else(wrong)
}

/// Reads `Enter`, `Control+a` or `ñ` as modifiers and one key.
pub(crate) fn parse_chord(text: &str) -> Result<(Vec<Key>, Key)> {
    let text = if text.trim().is_empty() { text } else { text.trim() };
    // The last character is never a separator, so `Control++` presses the plus key.
    let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
    let (held, key) =
        text[..last].rfind('+').map_or((None, text), |plus| (Some(&text[..plus]), text[plus + 1..].trim_start()));
    let modifiers =
        held.into_iter().flat_map(|held| held.split('+')).map(parse_modifier).collect::<Result<Vec<_>>>()?;
    let wrong = || {
        let examples =
            "one character, or a name such as Enter, Tab, Escape, ArrowDown or Control+a. For text, use browser_type";
        Error::new(ErrorKind::Argument, format!("{} is not a key. Give {examples}.", quote(&shorten(key, 40))))
    };
    let key = match parse_key(key).or(parse_code(key, modifiers.contains(&Key::Named("Shift")))).ok_or_else(wrong)? {
        Key::Char(letter) if modifiers.contains(&Key::Named("Shift")) => Key::Char(letter.to_ascii_uppercase()),
        // People write Control+A for the shortcut that has no Shift in it.
        Key::Char(letter) if !modifiers.is_empty() => Key::Char(letter.to_ascii_lowercase()),
        key => key,
    };
    Ok((modifiers, key))
}

/// In one spelling, in which a key of the number pad goes by its place.
pub(crate) fn spell_chord(text: &str) -> Result<String> {
    let (modifiers, key) = parse_chord(text)?;
    let is_portable = text.to_ascii_lowercase().contains("controlormeta");
    let spell = |key: Key| match key {
        Key::Named("Control") if is_portable => "ControlOrMeta".into(),
        Key::Named(name) => name.into(),
        Key::Char(' ') => "Space".into(),
        Key::Char(letter) => letter.to_string(),
        Key::Numpad(sign) => match NUMPAD.iter().find(|(_, it)| *it == sign) {
            Some((name, _)) => format!("Numpad{}{}", name[..1].to_uppercase(), &name[1..]),
            None => format!("Numpad{sign}"),
        },
        other => format!("{other:?}"),
    };
    Ok(modifiers.into_iter().chain([key]).map(spell).collect::<Vec<String>>().join("+"))
}

/// The chord in lower case, with `ControlOrMeta` as the Command key.
pub(crate) fn as_on_a_mac(chord: &str) -> String {
    chord.to_ascii_lowercase().replace("controlormeta", "meta")
}

pub(crate) fn tap(key: Key) -> Vec<Input> {
    vec![Input::KeyDown(key), Input::KeyUp(key)]
}

pub(crate) fn holding(modifiers: &[Key], events: Vec<Input>) -> Vec<Input> {
    modifiers
        .iter()
        .copied()
        .map(Input::KeyDown)
        .chain(events)
        .chain(modifiers.iter().rev().copied().map(Input::KeyUp))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONTROL: Key = Key::Named("Control");

    #[test]
    fn chords_are_read_as_people_write_them() {
        assert_eq!(parse_chord(&as_on_a_mac("ControlOrMeta+A")).unwrap().0, [Key::Named("Meta")]);
        assert_eq!(parse_chord(" enter ").unwrap(), (vec![], Key::Named("Enter")));
        assert_eq!(parse_chord("Page Down").unwrap(), (vec![], Key::Named("PageDown")));
        assert_eq!(parse_chord("ctrl + A").unwrap(), (vec![CONTROL], Key::Char('a')));
        assert_eq!(parse_chord("Control++").unwrap(), (vec![CONTROL], Key::Char('+')));
        assert_eq!(parse_chord(" ").unwrap(), (vec![], Key::Char(' ')));
        assert_eq!(parse_chord("ControlLeft+KeyA").unwrap(), (vec![CONTROL], Key::Char('a')));
        assert_eq!(parse_chord("Shift+Digit2").unwrap().1, Key::Char('@'));
        assert_eq!(parse_chord("NumpadEnter").unwrap().1, Key::Numpad('\n'));
        assert_eq!(
            ["ctrl + A", "numpadenter", "esc"].map(|it| spell_chord(it).unwrap()),
            ["Control+a", "NumpadEnter", "Escape"]
        );
        for text in ["", "KeyAB", "Numpad", "hello", "a+b", "Control+", "+a"] {
            assert_eq!(parse_chord(text).unwrap_err().kind(), ErrorKind::Argument, "{text:?}");
        }
    }

    #[test]
    fn any_character_is_its_own_key_and_every_press_is_released() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..5000 {
            let c = random.char('\u{a1}'..);
            let held: Vec<&str> = MODIFIERS.into_iter().filter(|_| random.bool() && !c.is_whitespace()).collect();
            let (modifiers, key) = parse_chord(&[held.clone(), vec![&c.to_string()]].concat().join("+")).unwrap();
            assert_eq!((modifiers.len(), key), (held.len(), Key::Char(c)));
            let events = holding(&modifiers, tap(key));
            assert!(events.iter().zip(events.iter().rev()).all(|pair| matches!(pair, (Input::KeyDown(a), Input::KeyUp(b)) | (Input::KeyUp(a), Input::KeyDown(b)) if a == b)));
        }
    }
}
