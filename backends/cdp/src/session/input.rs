//! Trusted pointer and keyboard input.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::GetIsolateIdParams;
use tabhand_backend::{Error, FramePoint, Input, Result, TabId};
use tabhand_rpc::Call;

use super::Session;
use crate::link::Link;
use crate::state::State;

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
                        let (call, dragged) = dispatch(state, &top, tab, event, drags, self.is_mac)?;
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
fn dispatch(
    state: &mut State,
    top: &Link,
    tab: &TabId,
    event: &Input,
    drags: bool,
    is_mac: bool,
) -> Result<(Call, Option<Link>)> {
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
        Input::KeyDown(key) => {
            let commands = devices.editing_command(*key).filter(|_| is_mac).map(|command| vec![command]);
            top.send(DispatchKeyEventParams { commands, ..devices.key(*key, true)? })
        }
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
