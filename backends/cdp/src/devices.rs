//! A tab's mouse and keyboard, and the CDP event that each step of input makes.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
};
use serde_json::{Value, json};
use tabhand_backend::{Button, Error, Input, Key, Result};
use tabhand_rpc::Call;

use crate::link::Link;

const ALT: i64 = 1;
const CONTROL: i64 = 2;
const META: i64 = 4;
const SHIFT: i64 = 8;
const BUTTONS: [(Button, MouseButton, i64); 3] = [
    (Button::Left, MouseButton::Left, 1),
    (Button::Right, MouseButton::Right, 2),
    (Button::Middle, MouseButton::Middle, 4),
];

/// Where a tab's pointer is, and what is held down. CDP wants all of it with every event.
#[derive(Default)]
pub(crate) struct Devices {
    /// The target in whose coordinates the pointer is. `None` is the tab.
    pub target: Option<String>,
    pub x: f64,
    pub y: f64,
    pub buttons: i64,
    modifiers: i64,
    /// What the page is dragging. Until the drop, the pointer makes drag events in place of mouse events.
    dragged: Option<Value>,
    has_entered: bool,
}

impl Devices {
    pub fn drag_began(&mut self, source: &Link, mut began: Value) {
        let data = began.get_mut("data").map(Value::take).unwrap_or_default();
        if self.buttons == 0 {
            self.drag(source, "dragCancel", &data);
        } else {
            (self.dragged, self.has_entered) = (Some(data), false);
        }
    }

    /// In plain JSON, since chromiumoxide's type leaves out an empty list of items, which Chromium requires.
    fn drag(&self, link: &Link, kind: &str, data: &Value) -> Call {
        let event = json!({"type": kind, "x": self.x, "y": self.y, "modifiers": self.modifiers, "data": data});
        link.connection.call_in(link.target.as_deref(), "Input.dispatchDragEvent", event)
    }

    /// Carries a drag on or ends it, if there is one and this event bears on it.
    pub fn continue_drag(&mut self, pointer: &Link, event: &Input) -> Option<Call> {
        let (kind, data) = match event {
            Input::Move(_) => ("dragOver", self.dragged.clone()?),
            Input::Release(..) => ("drop", self.dragged.take()?),
            Input::KeyDown(Key::Named("Escape")) => ("dragCancel", self.dragged.take()?),
            _ => return None,
        };
        if self.dragged.is_none() {
            self.buttons = 0;
        }
        if !std::mem::replace(&mut self.has_entered, true) {
            self.drag(pointer, "dragEnter", &data);
        }
        Some(self.drag(pointer, kind, &data))
    }

    pub fn mouse(&self, kind: DispatchMouseEventType) -> DispatchMouseEventParams {
        let held = BUTTONS.iter().find(|(.., bit)| self.buttons & bit != 0);
        DispatchMouseEventParams {
            modifiers: Some(self.modifiers),
            buttons: Some(self.buttons),
            button: Some(held.map_or(MouseButton::None, |(_, name, _)| name.clone())),
            // What a real mouse reports as `PointerEvent.pressure`.
            force: held.map(|_| 0.5),
            ..DispatchMouseEventParams::new(kind, self.x, self.y)
        }
    }

    pub fn button(&mut self, button: Button, count: u8, down: bool) -> Result<DispatchMouseEventParams> {
        let known = BUTTONS.iter().find(|(known, ..)| *known == button);
        let (_, name, bit) = known.ok_or_else(|| Error::Unsupported(format!("the button {button:?}")))?;
        self.buttons = if down { self.buttons | bit } else { self.buttons & !bit };
        let kind = if down { DispatchMouseEventType::MousePressed } else { DispatchMouseEventType::MouseReleased };
        Ok(DispatchMouseEventParams { button: Some(name.clone()), click_count: Some(count.into()), ..self.mouse(kind) })
    }

    /// On macOS the system, and not the browser, turns a shortcut into an edit, so a key event must name the edit.
    ///
    /// Control does the same as Meta for letters, since a caller cannot see the platform.
    pub fn editing_command(&self, key: Key) -> Option<String> {
        let selects = self.modifiers & SHIFT != 0;
        let command = match (self.modifiers & !SHIFT, key) {
            (META | CONTROL, Key::Char(letter)) => match (letter.to_ascii_lowercase(), selects) {
                ('a', false) => "selectAll",
                ('c', false) => "copy",
                ('x', false) => "cut",
                ('v', false) => "paste",
                ('z', false) => "undo",
                ('z', true) | ('y', false) => "redo",
                _ => return None,
            },
            (META, Key::Named("ArrowLeft")) => "moveToLeftEndOfLine",
            (META, Key::Named("ArrowRight")) => "moveToRightEndOfLine",
            (META, Key::Named("ArrowUp")) => "moveToBeginningOfDocument",
            (META, Key::Named("ArrowDown")) => "moveToEndOfDocument",
            (META, Key::Named("Backspace")) => "deleteToBeginningOfLine",
            (ALT, Key::Named("ArrowLeft")) => "moveWordLeft",
            (ALT, Key::Named("ArrowRight")) => "moveWordRight",
            (ALT, Key::Named("Backspace")) => "deleteWordBackward",
            (ALT, Key::Named("Delete")) => "deleteWordForward",
            _ => return None,
        };
        Some(if selects && command.starts_with("move") {
            format!("{command}AndModifySelection")
        } else {
            command.into()
        })
    }

    pub fn key(&mut self, key: Key, down: bool) -> Result<DispatchKeyEventParams> {
        let (name, text) = match key {
            Key::Named("Enter") | Key::Char('\n' | '\r') | Key::Numpad('\n') => ("Enter".into(), Some("\r".into())),
            Key::Char('\t') => ("Tab".into(), None),
            Key::Named(name) => (name.to_owned(), None),
            Key::Numpad(typed) => (typed.to_string(), Some(typed.to_string())),
            Key::Char(typed) => {
                let typed = if self.modifiers & SHIFT == 0 { typed } else { typed.to_ascii_uppercase() };
                (typed.to_string(), Some(typed.to_string()))
            }
            other => return Err(Error::Unsupported(format!("the key {other:?}"))),
        };
        let modifiers = [("Alt", ALT), ("Control", CONTROL), ("Meta", META), ("Shift", SHIFT)];
        let bit = modifiers.iter().find(|(modifier, _)| *modifier == name).map_or(0, |(_, bit)| *bit);
        self.modifiers = if down { self.modifiers | bit } else { self.modifiers & !bit };
        let text = text.filter(|_| down && self.modifiers & !SHIFT == 0);
        let kind = match (down, &text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, None) => DispatchKeyEventType::RawKeyDown,
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
        };
        let physical = numpad_key(key).or_else(|| main_key(&name));
        Ok(DispatchKeyEventParams {
            modifiers: Some(self.modifiers),
            windows_virtual_key_code: physical.as_ref().map(|(_, number)| *number),
            code: physical.map(|(code, _)| code),
            is_keypad: matches!(key, Key::Numpad(_)).then_some(true),
            location: (bit != 0).then_some(1),
            key: Some(name),
            unmodified_text: text.clone(),
            text,
            ..DispatchKeyEventParams::new(kind)
        })
    }
}

/// The code of a key of the main block, and its virtual key code on Windows.
fn main_key(name: &str) -> Option<(String, i64)> {
    #[rustfmt::skip]
    const NAMED: [(&str, i64); 18] = [
        ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("ShiftLeft", 16), ("ControlLeft", 17), ("AltLeft", 18), ("Escape", 27),
        ("PageUp", 33), ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39),
        ("ArrowDown", 40), ("Insert", 45), ("Delete", 46), ("MetaLeft", 91),
    ];
    match name.parse::<char>().map(|typed| typed.to_ascii_uppercase()) {
        Ok(letter @ 'A'..='Z') => Some((format!("Key{letter}"), letter as i64)),
        Ok(sign) => {
            let key = Key::SIGNS.iter().find(|(_, plain, shifted, _)| sign == *plain || sign == *shifted);
            key.map(|&(code, .., number)| (code.into(), number.into()))
        }
        Err(_) => match NAMED.iter().find(|(code, _)| *code == name || code.strip_suffix("Left") == Some(name)) {
            Some(&(code, number)) => Some((code.into(), number)),
            None => Some((name.into(), 111 + name.strip_prefix('F')?.parse::<i64>().ok()?)),
        },
    }
}

/// The same for a key of the number pad.
fn numpad_key(key: Key) -> Option<(String, i64)> {
    let Key::Numpad(typed) = key else { return None };
    let (name, number) = match typed {
        '\n' => ("Enter", 13),
        '*' => ("Multiply", 106),
        '+' => ("Add", 107),
        '-' => ("Subtract", 109),
        '.' => ("Decimal", 110),
        '/' => ("Divide", 111),
        digit => return Some((format!("Numpad{digit}"), 96 + i64::from(digit.to_digit(10)?))),
    };
    Some((format!("Numpad{name}"), number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_named_key_and_ascii_character_is_on_the_main_keyboard() {
        for key in Key::NAMES.iter().map(|name| Key::Named(name)).chain((' '..='~').map(Key::Char)) {
            let code = Devices::default().key(key, true).unwrap().code;
            assert!(code.as_ref().is_some_and(|code| !code.starts_with("Numpad")), "{key:?} is {code:?}");
        }
        for (name, code, number) in [
            ("a", "KeyA", 65),
            ("*", "Digit8", 56),
            ("Shift", "ShiftLeft", 16),
            ("ArrowLeft", "ArrowLeft", 37),
            ("F12", "F12", 123),
        ] {
            assert_eq!(main_key(name), Some((code.into(), number)));
        }
        assert_eq!(main_key("é"), None);
    }
}
