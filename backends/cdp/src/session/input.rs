//! Trusted pointer and keyboard input.

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams,
    MouseButton,
};
use chromiumoxide::cdp::js_protocol::runtime::GetIsolateIdParams;
use chromiumoxide::keys::USKEYBOARD_LAYOUT;
use serde_json::{Value, json};
use tabhand_backend::{Button, Error, FramePoint, Input, Key, Result, TabId};
use tabhand_rpc::Call;

use super::Session;
use crate::link::Link;
use crate::state::State;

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
    target: Option<String>,
    x: f64,
    y: f64,
    buttons: i64,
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
    fn continue_drag(&mut self, pointer: &Link, event: &Input) -> Option<Call> {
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

    fn mouse(&self, kind: DispatchMouseEventType) -> DispatchMouseEventParams {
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

    fn button(&mut self, button: Button, count: u8, down: bool) -> Result<DispatchMouseEventParams> {
        let known = BUTTONS.iter().find(|(known, ..)| *known == button);
        let (_, name, bit) = known.ok_or_else(|| Error::Unsupported(format!("the button {button:?}")))?;
        self.buttons = if down { self.buttons | bit } else { self.buttons & !bit };
        let kind = if down { DispatchMouseEventType::MousePressed } else { DispatchMouseEventType::MouseReleased };
        Ok(DispatchMouseEventParams { button: Some(name.clone()), click_count: Some(count.into()), ..self.mouse(kind) })
    }

    fn key(&mut self, key: Key, down: bool) -> Result<DispatchKeyEventParams> {
        let (name, text) = match key {
            Key::Named("Enter") | Key::Char('\n' | '\r') => ("Enter".into(), Some("\r".into())),
            Key::Char('\t') => ("Tab".into(), None),
            Key::Named(name) => (name.to_owned(), None),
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
        // The key table has these two on the number pad only.
        let unshifted = match name.as_str() {
            "*" => "8",
            "+" => "=",
            other => other,
        };
        let keys = USKEYBOARD_LAYOUT.iter().filter(|known| known.key == unshifted);
        let physical = keys.min_by_key(|known| known.code.starts_with("Numpad"));
        Ok(DispatchKeyEventParams {
            modifiers: Some(self.modifiers),
            code: physical.map(|known| known.code.into()),
            windows_virtual_key_code: physical.map(|known| known.key_code),
            location: (bit != 0).then_some(1),
            key: Some(name),
            unmodified_text: text.clone(),
            text,
            ..DispatchKeyEventParams::new(kind)
        })
    }
}

impl Session {
    /// A batch goes out whole, and waits in between only where Chromium would otherwise reorder or merge its events.
    pub(super) async fn send_input(&self, tab: &TabId, events: &[Input]) -> Result<()> {
        let is_key = |event: &Input| matches!(event, Input::KeyDown(_) | Input::KeyUp(_) | Input::Text(_));
        let drags = events.windows(2).any(|pair| matches!(pair, [Input::Press(..), Input::Move(_)]));
        let mut rest = events;
        while !rest.is_empty() {
            let (calls, dragged) = self
                .with(|state| {
                    let top = self.live_tab(state, tab)?;
                    // With frames in other processes, the pointer's target is looked up asynchronously and a key's is not.
                    let keys_overtake = state.targets.values().filter(|target| target.is_in(tab)).count() > 1;
                    let mut calls = Vec::new();
                    while let Some((event, later)) = rest.split_first() {
                        rest = later;
                        let (call, dragged) = dispatch(state, &top, tab, event, drags)?;
                        calls.push(call);
                        if dragged.is_some() || (keys_overtake && !is_key(event) && later.first().is_some_and(is_key)) {
                            return Ok((calls, dragged));
                        }
                    }
                    Ok((calls, None))
                })
                .await?;
            for call in calls {
                self.done(Some(tab), call).await?;
            }
            // Word that a drag began, and the drop itself, travel apart from the receipt for the event.
            if let Some(link) = dragged {
                let _ = link.send(GetIsolateIdParams::default()).await;
            }
        }
        Ok(())
    }
}

/// Sends one event. For one that may begin or belong to a drag, also returns the way to the target that got it.
fn dispatch(state: &mut State, top: &Link, tab: &TabId, event: &Input, drags: bool) -> Result<(Call, Option<Link>)> {
    if let Input::Move(points) = event {
        aim(state, tab, points, drags)?;
    }
    let devices = &mut state.tabs.get_mut(tab).ok_or(Error::TabClosed)?.devices;
    let pointer = devices.target.as_ref().map_or_else(|| top.clone(), |target| top.to(target));
    if let Some(call) = devices.continue_drag(&pointer, event) {
        return Ok((call, Some(pointer)));
    }
    let call = match event {
        Input::Move(_) => {
            let call = pointer.send(devices.mouse(DispatchMouseEventType::MouseMoved));
            return Ok((call, (devices.buttons != 0).then_some(pointer)));
        }
        Input::Press(button, count) => pointer.send(devices.button(*button, *count, true)?),
        Input::Release(button, count) => pointer.send(devices.button(*button, *count, false)?),
        Input::Wheel(right, down) => pointer.send(DispatchMouseEventParams {
            delta_x: Some(*right),
            delta_y: Some(*down),
            ..devices.mouse(DispatchMouseEventType::MouseWheel)
        }),
        Input::KeyDown(key) => top.send(devices.key(*key, true)?),
        Input::KeyUp(key) => top.send(devices.key(*key, false)?),
        Input::Text(text) => top.send(InsertTextParams::new(text)),
        other => return Err(Error::Unsupported(format!("the input {other:?}"))),
    };
    Ok((call, None))
}

/// Chooses the innermost frame that is the root of a target, which spares the browser a hit test on stale geometry.
///
/// A drag belongs to the target in which it began, so it stays there; `drags` begins it in the tab, which spans all.
fn aim(state: &mut State, tab: &TabId, points: &[FramePoint], drags: bool) -> Result<()> {
    let mut rooted = points.iter().filter_map(|point| {
        let target = &state.frames.get(&point.frame).filter(|frame| frame.tab == *tab)?.target;
        let (_, root) = state.targets.get(target)?.page.as_ref()?;
        (*root == point.frame).then_some((target, point))
    });
    let devices = &mut state.tabs.get_mut(tab).ok_or(Error::TabClosed)?.devices;
    let chosen = match (devices.buttons != 0, drags) {
        (true, _) => rooted.max_by_key(|(target, _)| devices.target.as_ref() == Some(target)),
        (false, true) => rooted.next_back(),
        (false, false) => rooted.next(),
    };
    let (target, point) = chosen.ok_or(Error::DocumentGone)?;
    (devices.target, devices.x, devices.y) = (Some(target.clone()), point.x, point.y);
    Ok(())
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
    }
}
