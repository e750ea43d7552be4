//! Turns a batch of input into action sequences, which BiDi and classic WebDriver share.

use serde_json::{Value, json};
use tabhand_backend::{Button, Error, FrameId, FramePoint, Input, Key, Result};

use crate::browser::Engine;

/// The code points with which WebDriver names keys, and which it therefore cannot type.
const KEY_CODES: std::ops::RangeInclusive<char> = '\u{E000}'..='\u{E05D}';

/// One command's worth of input.
#[derive(Debug, PartialEq)]
pub(crate) enum Step {
    /// Actions in one context, each with the type of its source.
    Actions {
        context: Option<FrameId>,
        ticks: Vec<(&'static str, Value)>,
    },
    Text(String),
}

/// A tab's mouse, from batch to batch.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pointer {
    pub at: Option<FramePoint>,
    pub buttons_down: usize,
    /// Part of the input source's name. chromedriver makes a double click of any two quick clicks by one source.
    pub generation: u64,
}

/// `choose` picks the frame in whose coordinates a move is given.
pub(crate) fn plan(
    engine: Engine,
    pointer: &mut Pointer,
    events: &[Input],
    choose: impl Fn(&[FramePoint]) -> Option<&FramePoint>,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let first_of_pointer = events.iter().find(|event| matches!(event, Input::Move(_) | Input::Press(..)));
    if engine == Engine::Chromium
        && pointer.buttons_down == 0
        && !matches!(first_of_pointer, None | Some(Input::Press(_, 2..)))
    {
        pointer.generation += 1;
        if let (Some(Input::Press(..)), Some(at)) = (first_of_pointer, &pointer.at) {
            push(&mut steps, Some(&at.frame), "pointer", move_to(at));
        }
    }
    for event in events {
        let (source, action) = match event {
            Input::Move(points) => {
                let point = choose(points);
                let point = point.ok_or_else(|| Error::Protocol("a move needs a point".into()))?;
                pointer.at = Some(point.clone());
                ("pointer", move_to(point))
            }
            Input::Press(button, _) => {
                pointer.buttons_down += 1;
                ("pointer", json!({"type": "pointerDown", "button": number(*button)}))
            }
            Input::Release(button, _) => {
                pointer.buttons_down = pointer.buttons_down.saturating_sub(1);
                ("pointer", json!({"type": "pointerUp", "button": number(*button)}))
            }
            Input::Wheel(right, down) => {
                let (x, y) = pointer.at.as_ref().map_or((0.0, 0.0), |at| (at.x, at.y));
                let [x, y, right, down] = [x, y, right.round(), down.round()].map(|pixels| pixels as i64);
                ("wheel", json!({"type": "scroll", "x": x, "y": y, "deltaX": right, "deltaY": down}))
            }
            Input::KeyDown(key) => ("key", json!({"type": "keyDown", "value": code_point(*key)?})),
            Input::KeyUp(key) => ("key", json!({"type": "keyUp", "value": code_point(*key)?})),
            Input::Text(text) if engine == Engine::Chromium => {
                steps.push(Step::Text(text.clone()));
                continue;
            }
            Input::Text(_) => return Err(Error::Unsupported("inserting text in this browser".into())),
            _ => return Err(Error::Unsupported("this kind of input".into())),
        };
        push(&mut steps, pointer.at.as_ref().filter(|_| source != "key").map(|at| &at.frame), source, action);
    }
    Ok(steps)
}

/// Joins the last command unless the two need different frames. A key needs none.
fn push(steps: &mut Vec<Step>, frame: Option<&FrameId>, source: &'static str, action: Value) {
    match steps.last_mut() {
        Some(Step::Actions { context, ticks }) if frame.is_none() || context.is_none() || context.as_ref() == frame => {
            *context = context.take().or_else(|| frame.cloned());
            ticks.push((source, action));
        }
        _ => steps.push(Step::Actions { context: frame.cloned(), ticks: vec![(source, action)] }),
    }
}

/// WebDriver runs its sources side by side, so each pauses while another acts.
pub(crate) fn sources(ticks: &[(&str, Value)], generation: u64) -> Vec<Value> {
    let used = ["key", "pointer", "wheel"].into_iter().filter(|kind| ticks.iter().any(|(source, _)| source == kind));
    used.map(|kind| {
        let pause = json!({"type": "pause"});
        let actions: Vec<_> =
            ticks.iter().map(|(source, action)| if *source == kind { action } else { &pause }).collect();
        let id = if kind == "pointer" { format!("pointer-{generation}") } else { kind.into() };
        json!({"type": kind, "id": id, "actions": actions})
    })
    .collect()
}

fn move_to(point: &FramePoint) -> Value {
    json!({"type": "pointerMove", "x": point.x, "y": point.y, "duration": 0})
}

fn number(button: Button) -> u8 {
    match button {
        Button::Middle => 1,
        Button::Right => 2,
        _ => 0,
    }
}

fn code_point(key: Key) -> Result<char> {
    let unsupported = || Error::Unsupported(format!("the key {key:?}"));
    Ok(match key {
        Key::Named("Backspace") => '\u{E003}',
        Key::Named("Tab") | Key::Char('\t') => '\u{E004}',
        Key::Named("Enter") | Key::Char('\n' | '\r') => '\u{E006}',
        Key::Named("Shift") => '\u{E008}',
        Key::Named("Control") => '\u{E009}',
        Key::Named("Alt") => '\u{E00A}',
        Key::Named("Escape") => '\u{E00C}',
        Key::Named("PageUp") => '\u{E00E}',
        Key::Named("PageDown") => '\u{E00F}',
        Key::Named("End") => '\u{E010}',
        Key::Named("Home") => '\u{E011}',
        Key::Named("ArrowLeft") => '\u{E012}',
        Key::Named("ArrowUp") => '\u{E013}',
        Key::Named("ArrowRight") => '\u{E014}',
        Key::Named("ArrowDown") => '\u{E015}',
        Key::Named("Insert") => '\u{E016}',
        Key::Named("Delete") => '\u{E017}',
        Key::Named("Meta") => '\u{E03D}',
        Key::Named(name) => {
            let index = name.strip_prefix('F').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
            index.and_then(|index| ('\u{E031}'..='\u{E03C}').nth(index)).ok_or_else(unsupported)?
        }
        Key::Numpad('\n') => '\u{E007}',
        Key::Numpad(typed) => {
            let index = "0123456789*+,-./".find(typed);
            index.and_then(|index| ('\u{E01A}'..).nth(index)).ok_or_else(unsupported)?
        }
        Key::Char(character) if !KEY_CODES.contains(&character) => character,
        _ => return Err(unsupported()),
    })
}
