//! Dragging one element onto another.

use tabhand_backend::{Button, FramePoint, Input};

use super::Action;
use super::aim::Purpose;
use crate::facts::{Done, Fault, Problem, Step, Target};
use crate::protocol::{AimDrop, DragByEvents};

/// Drag libraries start after a few pixels, and reorder only as the pointer passes over each item.
const DRAG_START_PIXELS: f64 = 12.0;
const DRAG_STEPS: u8 = 6;

impl Action<'_> {
    pub async fn drag(&mut self, source: &Target, destination: &Target) -> Step<()> {
        // Checked first, so that a drag that cannot end never begins.
        let (onto, _) = self.aim(destination, None, Purpose::Point).await?;
        let destination = Target { id: onto.target.id, ..*destination };
        let (dragged, from) = self.aim(source, None, Purpose::Press).await?;
        if dragged.draggable && !self.browser().capabilities()?.native_drag {
            self.press = None;
            if source.document != destination.document {
                return Err(Problem::DragBetweenFrames.into());
            }
            self.page.call_on(source, &DragByEvents { from: dragged.target.id, to: destination.id }).await?;
        } else {
            let moved = self.drag_across(from, &destination).await;
            // The button is released whatever happened.
            self.send(&[Input::Release(Button::Left, 1)]).await?;
            self.unless_interrupted(moved).await?;
        }
        self.did(Done::Dragged { from: dragged.target, onto: onto.target });
        Ok(())
    }

    async fn drag_across(&mut self, from: Vec<FramePoint>, destination: &Target) -> Step<()> {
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
        if !self.send(&[[Input::Move(from.clone()), Input::Press(Button::Left, 1)], nudges].concat()).await? {
            return Ok(());
        }
        let drop = self.page.call_on(destination, &AimDrop {}).await?;
        let to = self.carry_up(destination, drop.point.ok_or(Fault::Moved)?, Purpose::Point).await?;
        let way = from.last().zip(to.last()).map_or((0.0, 0.0), |(from, to)| (from.x - to.x, from.y - to.y));
        for step in (0..DRAG_STEPS).rev() {
            let share = f64::from(step) / f64::from(DRAG_STEPS);
            // Across frames, the way lies in the top one.
            let along = if step == 0 || from[0].frame == to[0].frame { &to[..] } else { &to[to.len() - 1..] };
            self.send(&[shifted(along, (way.0 * share, way.1 * share))]).await?;
        }
        self.send(&[shifted(&to, (1.0, 1.0)), Input::Move(to)]).await.map(|_| ())
    }
}
