//! Dragging one element onto another.

use serde_json::json;
use tabhand_backend::{Button, FramePoint, Input};

use crate::action::Action;
use crate::aim::{Aimed, Purpose};
use crate::fault::{Fault, Step, fail};
use crate::refs::Target;
use crate::transcript::RecordedCall;
use crate::{ErrorKind, Reply, Result, Task};

/// Drag libraries start after a few pixels, and reorder only as the pointer passes over each item.
const DRAG_START_PIXELS: f64 = 12.0;
const DRAG_STEPS: u8 = 6;

impl Task {
    /// Drags one element onto another, by pointer or by HTML drag-and-drop, whichever the page uses.
    pub async fn drag(&mut self, target: &str, to: &str) -> Result<Reply> {
        self.intend(|| RecordedCall::Drag);
        run!(self, async {
            let (source, destination, mut action) =
                (self.target(target).await?, self.target(to).await?, self.action()?);
            // Checked first, so that a drag that cannot end never begins.
            let (onto, _) = self.aim(&mut action, &destination, None, Purpose::Point).await?;
            let destination = Target { id: onto.target.id, ..destination };
            let (dragged, from) = self.aim(&mut action, &source, None, Purpose::Press).await?;
            if dragged.draggable && !self.session()?.backend.capabilities().native_drag {
                if source.document != destination.document {
                    return Err(fail(
                        ErrorKind::Unsupported,
                        "not done: this backend cannot drag from one frame to another.",
                    ));
                }
                (action.pressed, self.has_acted) = (None, true);
                self.call_on::<()>(&source, "dragByEvents", json!({"from": dragged.target.id, "to": destination.id}))
                    .await?;
            } else {
                let moved = self.drag_across(&mut action, from, &destination).await;
                // The button is released whatever happened.
                self.send(&mut action, &[Input::Release(Button::Left, 1)]).await?;
                self.tolerate(&mut action, moved).await?;
            }
            action.said.push(format!("dragged {} onto {}", self.say(&dragged.target), self.say(&onto.target)));
            self.conclude(action).await
        })
    }

    async fn drag_across(&mut self, action: &mut Action, from: Vec<FramePoint>, destination: &Target) -> Step<()> {
        let shifted = |points: &[FramePoint], by: (f64, f64)| {
            Input::Move(
                points
                    .iter()
                    .map(|point| FramePoint { x: point.x + by.0, y: point.y + by.1, ..point.clone() })
                    .collect(),
            )
        };
        let nudges =
            [0.5, 1.0].map(|share| shifted(&from, (share * DRAG_START_PIXELS / 2.0, share * DRAG_START_PIXELS / 2.0)));
        if !self.send(action, &[[Input::Move(from.clone()), Input::Press(Button::Left, 1)], nudges].concat()).await? {
            return Ok(());
        }
        let drop: Aimed = self.call_on(destination, "aimDrop", json!({})).await?;
        let to = self.carry_up(action, destination, drop.point.ok_or(Fault::Moved)?, Purpose::Point).await?;
        let way = from.last().zip(to.last()).map_or((0.0, 0.0), |(from, to)| (from.x - to.x, from.y - to.y));
        for step in (0..DRAG_STEPS).rev() {
            let share = f64::from(step) / f64::from(DRAG_STEPS);
            // Across frames, the way lies in the top one.
            let along = if step == 0 || from[0].frame == to[0].frame { &to[..] } else { &to[to.len() - 1..] };
            self.send(action, &[shifted(along, (way.0 * share, way.1 * share))]).await?;
        }
        self.send(action, &[shifted(&to, (1.0, 1.0)), Input::Move(to)]).await.map(|_| ())
    }
}
