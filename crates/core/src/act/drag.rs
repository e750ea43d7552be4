//! Dragging: onto another element, by an offset, or along a path.

use std::time::Duration;

use tabhand_backend::{Button, FramePoint, Input};

use super::Action;
use super::aim::Purpose;
use super::pointer::checked_hold;
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, Target, invalid};
use crate::options::DragOptions;
use crate::protocol::{AimDrop, DragByEvents, NextFrame, Point};

/// Drag libraries start after a few pixels, and reorder only as the pointer passes over each item.
const START_PIXELS: f64 = 6.0;
const STEPS: f64 = 6.0;
const MAX_PATH: usize = 200;

/// The checked options of a drag.
pub(crate) struct Gesture {
    from: Option<Point>,
    path: Vec<(f64, f64)>,
    hold: Option<Duration>,
}

impl Gesture {
    pub fn new(options: &DragOptions) -> Step<Self> {
        if options.to.is_none() && options.path.is_empty() {
            return Err(invalid(ErrorKind::Argument, "a drag needs an element to drop on, or a path."));
        }
        if options.path.len() > MAX_PATH || options.path.iter().any(|(x, y)| !(x.is_finite() && y.is_finite())) {
            return Err(invalid(ErrorKind::Argument, format!("a path is at most {MAX_PATH} pairs of numbers.")));
        }
        let from = options.from.map(|(x, y)| Point { x, y });
        Ok(Self { from, path: options.path.clone(), hold: checked_hold(options.hold)? })
    }
}

fn shifted(points: &[FramePoint], (right, down): (f64, f64)) -> Vec<FramePoint> {
    points.iter().map(|point| FramePoint { x: point.x + right, y: point.y + down, ..point.clone() }).collect()
}

impl Action<'_> {
    #[boxed]
    pub async fn drag(&mut self, source: &Target, destination: Option<&Target>, gesture: &Gesture) -> Step<()> {
        // Checked first, so that a drag that cannot end never begins.
        let mut onto = None;
        if let Some(destination) = destination {
            if destination.handle() == source.handle() && gesture.path.is_empty() {
                return Err(invalid(
                    ErrorKind::Argument,
                    "not done: both ends of the drag are the same element. Give another, or a path.",
                ));
            }
            let end = gesture.path.last().map(|&(x, y)| Point { x, y });
            let aimed = self.aim(destination, end, Purpose::Point).await?.0.target;
            onto = Some((Target { id: aimed.id, ..*destination }, aimed));
        }
        let (dragged, from) = self.aim(source, gesture.from, Purpose::Press).await?;
        let destination = onto.as_ref().map(|(destination, _)| *destination);
        if let (None, Some(start)) = (destination, from.last()) {
            let screen = self.browser().settings().viewport;
            let is_on_screen = |&(right, down): &(f64, f64)| {
                (0.0..f64::from(screen.width)).contains(&(start.x + right))
                    && (0.0..f64::from(screen.height)).contains(&(start.y + down))
            };
            if !gesture.path.iter().all(is_on_screen) {
                return Err(Problem::OffScreen.into());
            }
        }
        match destination {
            Some(destination) if dragged.draggable && !self.browser().capabilities()?.native_drag => {
                self.press = None;
                if source.document != destination.document {
                    return Err(Problem::DragBetweenFrames.into());
                }
                let at = gesture.path.last().map(|&(x, y)| Point { x, y });
                self.page.call_on(source, &DragByEvents { from: dragged.target.id, to: destination.id, at }).await?;
            }
            _ => {
                let moved = self.carry(from, destination, gesture).await;
                // The button is released whatever happened.
                self.send(&[Input::Release(Button::Left, 1)]).await?;
                self.unless_interrupted(moved).await?;
            }
        }
        let by = gesture.path.last().copied().unwrap_or_default();
        self.did(Done::Dragged { from: dragged.target, onto: onto.map(|(_, onto)| onto), by });
        Ok(())
    }

    /// Presses, and moves to the end of the drag.
    async fn carry(&mut self, from: Vec<FramePoint>, destination: Option<Target>, gesture: &Gesture) -> Step<()> {
        // The second move tells the backend that a drag begins.
        self.input(&[Input::Move(from.clone()), Input::Press(Button::Left, 1), Input::Move(from.clone())]).await?;
        match gesture.hold {
            Some(time) => tokio::time::sleep(time).await,
            // A page that wants a hold before a drag has just set a timer for it.
            None => self.await_work().await?,
        }
        let origin = match destination {
            Some(destination) => {
                let nudges =
                    [0.5, 1.0].map(|share| Input::Move(shifted(&from, (share * START_PIXELS, share * START_PIXELS))));
                self.input(&nudges).await?;
                let drop = self.page.call_on(&destination, &AimDrop { corner: !gesture.path.is_empty() }).await?;
                self.carry_up(&destination, drop.point.ok_or(Fault::Moved)?, Purpose::Point).await?
            }
            None => from.clone(),
        };
        let mut at = from;
        for offset in if gesture.path.is_empty() { &[(0.0, 0.0)] } else { &gesture.path[..] } {
            let to = shifted(&origin, *offset);
            self.move_between(&at, &to).await?;
            at = to;
        }
        if destination.is_some() {
            // A list ignores the pointer while its items slide, and looks again at the next move.
            self.await_work().await?;
            self.input(&[Input::Move(shifted(&at, (1.0, 0.0))), Input::Move(at)]).await?;
        }
        self.await_work().await
    }

    async fn move_between(&mut self, from: &[FramePoint], to: &[FramePoint]) -> Step<()> {
        let way = from.last().zip(to.last()).map_or((0.0, 0.0), |(from, to)| (from.x - to.x, from.y - to.y));
        let steps = (way.0.hypot(way.1) / START_PIXELS).ceil().clamp(1.0, STEPS) as u8;
        for step in (0..steps).rev() {
            let share = f64::from(step) / f64::from(steps);
            // Across frames, the way lies in the top one.
            let along = if step == 0 || from[0].frame == to[0].frame { to } else { &to[to.len() - 1..] };
            self.input(&[Input::Move(shifted(along, (way.0 * share, way.1 * share)))]).await?;
        }
        self.browser().call(&self.tab, &self.frame, &NextFrame {}, None).await
    }
}
