//! Pointer and keyboard input.

use crate::FrameId;

/// One step of trusted input.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// Moves the pointer to one point, given in each frame's own coordinates from the target's frame up to the top.
    ///
    /// A backend uses the first frame that it can address.
    Move(Vec<FramePoint>),
    /// Presses a button where the pointer is. The number is 2 for the second press of a double click.
    Press(Button, u8),
    /// Releases a button, with the number of its press.
    Release(Button, u8),
    /// Turns the wheel where the pointer is, by CSS pixels to the right and down.
    Wheel(f64, f64),
    /// Presses a key. A modifier holds for all input until it is released.
    KeyDown(Key),
    /// Releases a key.
    KeyUp(Key),
    /// Inserts text at the caret as an input method would: no line break acts as Enter, and no tab moves the focus.
    ///
    /// Needs [`Capabilities::insert_text`](crate::Capabilities::insert_text).
    Text(String),
}

/// A point in the viewport of one frame, in CSS pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct FramePoint {
    /// The frame whose viewport is meant.
    pub frame: FrameId,
    /// From the left edge.
    pub x: f64,
    /// From the top edge.
    pub y: f64,
}

/// A mouse button.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// The main button.
    #[default]
    Left,
    /// The wheel.
    Middle,
    /// The button that opens a context menu.
    Right,
}

/// A key, by what it means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// The key that types this character, of any script. It types nothing while Control, Alt or Meta is down.
    Char(char),
    /// One of [`Key::NAMES`].
    Named(&'static str),
    /// The key of the number pad that types this digit or one of `+-*/.`, or its Enter for a line feed.
    Numpad(char),
}

impl Key {
    /// The named keys that every backend can press, as `KeyboardEvent.key` spells them.
    #[rustfmt::skip]
    pub const NAMES: &[&str] = &[
        "Alt", "Control", "Meta", "Shift", "Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End",
        "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
        "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
    ];

    /// The keys of a US keyboard that type a digit or a sign: each one's code, what it types without and with Shift,
    /// and its `keyCode`.
    #[rustfmt::skip]
    pub const SIGNS: &[(&str, char, char, u8)] = &[
        ("Digit1", '1', '!', 49), ("Digit2", '2', '@', 50), ("Digit3", '3', '#', 51), ("Digit4", '4', '$', 52),
        ("Digit5", '5', '%', 53), ("Digit6", '6', '^', 54), ("Digit7", '7', '&', 55), ("Digit8", '8', '*', 56),
        ("Digit9", '9', '(', 57), ("Digit0", '0', ')', 48), ("Minus", '-', '_', 189), ("Equal", '=', '+', 187),
        ("BracketLeft", '[', '{', 219), ("BracketRight", ']', '}', 221), ("Backslash", '\\', '|', 220),
        ("Semicolon", ';', ':', 186), ("Quote", '\'', '"', 222), ("Backquote", '`', '~', 192),
        ("Comma", ',', '<', 188), ("Period", '.', '>', 190), ("Slash", '/', '?', 191), ("Space", ' ', ' ', 32),
    ];
}
