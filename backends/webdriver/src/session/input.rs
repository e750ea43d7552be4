//! Sends input over BiDi.

use std::collections::HashMap;

use serde_json::json;
use tabhand_backend::{Error, FrameId, FramePoint, Input, Result, TabId};

use super::Session;
use super::state::{Frame, State};
use crate::actions::{Step, plan, sources};
use crate::browser::Engine;

impl Session {
    pub(super) async fn perform(&self, tab: &TabId, frame: &FrameId, events: &[Input]) -> Result<()> {
        let engine = self.link.server.engine;
        let (steps, generation) = {
            let mut state = self.link.state();
            let State { tabs, frames, .. } = &mut *state;
            let pointer = &mut tabs.get_mut(tab).ok_or(Error::TabClosed)?.pointer;
            (plan(engine, pointer, events, |points| choose(engine, frames, points))?, pointer.generation)
        };
        let keyboard_context = if engine == Engine::Chromium { tab.frame() } else { frame.clone() };
        for step in steps {
            match step {
                Step::Text(text) => self.send_cdp(&tab.0, "Input.insertText", json!({"text": text})).await?,
                Step::Actions { context, ticks } => {
                    let context = context.unwrap_or_else(|| keyboard_context.clone());
                    let params = json!({"context": context.0, "actions": sources(&ticks, generation)});
                    self.send_to(&context.0, "input.performActions", params).await?
                }
            };
        }
        Ok(())
    }
}

/// Both drivers ignore the transform of a frame that shares its parent's process, so the point is given as far out as
/// can be. Firefox misses a frame of another process from outside it (`input_reaches_frames`).
fn choose<'a>(engine: Engine, frames: &HashMap<String, Frame>, points: &'a [FramePoint]) -> Option<&'a FramePoint> {
    if engine == Engine::Chromium {
        return points.last();
    }
    let host = |point: &FramePoint| frames.get(&point.frame.0)?.host();
    let innermost = points.iter().find_map(host);
    points
        .iter()
        .take_while(|point| host(point).is_none() || host(point) == innermost)
        .filter(|point| host(point).is_some())
        .last()
        .or(points.last())
}
