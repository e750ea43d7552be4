//! Dragging: onto another element, by an offset, or along a path.

use std::time::Duration;

use tabhand_backend::{Button, FramePoint, Input, Key};

use super::Action;
use super::aim::Purpose;
use super::pointer::checked_hold;
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, Target, invalid};
use crate::keys::parse_modifier;
use crate::options::{DragOptions, Side};
use crate::protocol::{AimDrop, Aimed, DragByEvents, IsBeside, NextFrame, Point};

/// Drag libraries start after a few pixels, and reorder only as the pointer passes over each item.
const START_PIXELS: f64 = 6.0;
const STEPS: f64 = 6.0;
const MAX_PATH: usize = 200;

/// The checked options of a drag.
pub(crate) struct Gesture {
    from: Option<Point>,
    path: Vec<(f64, f64)>,
    hold: Option<Duration>,
    side: Option<Side>,
    modifiers: Vec<Key>,
}

impl Gesture {
    pub fn new(options: &DragOptions) -> Step<Self> {
        if options.to.is_none() && options.path.is_empty() {
            return Err(invalid(ErrorKind::Argument, "a drag needs an element to drop on, or a path."));
        }
        if options.side.is_some() && (options.to.is_none() || !options.path.is_empty()) {
            return Err(invalid(ErrorKind::Argument, "a drop before or after an item needs that item, and no path."));
        }
        if options.path.len() > MAX_PATH || options.path.iter().any(|(x, y)| !(x.is_finite() && y.is_finite())) {
            return Err(invalid(ErrorKind::Argument, format!("a path is at most {MAX_PATH} pairs of numbers.")));
        }
        let from = options.from.map(|(x, y)| Point { x, y });
        let modifiers = options.modifiers.iter().map(|name| parse_modifier(name)).collect::<Result<_, _>>()?;
        Ok(Self { from, path: options.path.clone(), hold: checked_hold(options.hold)?, side: options.side, modifiers })
    }
}

fn shifted(points: &[FramePoint], (right, down): (f64, f64)) -> Vec<FramePoint> {
    points.iter().map(|point| FramePoint { x: point.x + right, y: point.y + down, ..point.clone() }).collect()
}

impl Gesture {
    /// With no source, the gesture begins at a point of the screen.
    #[boxed]
    pub async fn perform(
        &self,
        action: &mut Action<'_>,
        source: Option<&Target>,
        destination: Option<&Target>,
    ) -> Step<()> {
        // Checked first, so that a drag that cannot end never begins.
        let mut onto = None;
        if let Some(destination) = destination {
            if source.is_some_and(|source| source.handle() == destination.handle()) && self.path.is_empty() {
                return Err(invalid(
                    ErrorKind::Argument,
                    "not done: both ends of the drag are the same element. Give another, or a path.",
                ));
            }
            let end = self.path.last().map(|&(x, y)| Point { x, y });
            let aimed = action.aim(destination, end, Purpose::Point).await?.0.target;
            onto = Some((Target { id: aimed.id, ..*destination }, aimed));
        }
        let (dragged, from) = match source {
            Some(source) => action.aim(source, self.from, Purpose::Drag).await?,
            None => {
                let (target, from) = action.aim_at_screen(self.from.ok_or(Problem::OffScreen)?).await?;
                (Aimed { target, ..Aimed::default() }, from)
            }
        };
        let destination = onto.as_ref().map(|(destination, _)| *destination);
        let is_near = source.zip(destination).is_some_and(|(source, it)| source.document == it.document);
        let item = if is_near { dragged.target.id } else { 0 };
        if let (None, Some(start)) = (destination, from.last()) {
            let screen = action.browser().settings().viewport;
            let is_on_screen = |&(right, down): &(f64, f64)| {
                (0.0..f64::from(screen.width)).contains(&(start.x + right))
                    && (0.0..f64::from(screen.height)).contains(&(start.y + down))
            };
            if !self.path.iter().all(is_on_screen) {
                return Err(Problem::OffScreen.into());
            }
        }
        match destination {
            Some(destination) if dragged.draggable && !action.browser().capabilities()?.native_drag => {
                action.press = None;
                if !is_near {
                    return Err(Problem::DragBetweenFrames.into());
                }
                let at = self.path.last().map(|&(x, y)| Point { x, y });
                let request = DragByEvents { from: item, to: destination.id, at, side: self.side };
                action.page.call_on(&destination, &request).await?;
            }
            _ => {
                let moved = self.carry(action, from, item, destination).await;
                // The button is released whatever happened.
                let keys = self.modifiers.iter().copied().map(Input::KeyUp);
                action.send(&Vec::from_iter([Input::Release(Button::Left, 1)].into_iter().chain(keys))).await?;
                action.unless_interrupted(moved).await?;
            }
        }
        if let (Some(side), Some((place, other))) = (self.side, onto.clone()) {
            let is_there = if action.pause().await? { self.is_placed(action, item, &place).await } else { None };
            if is_there == Some(false) {
                return Err(Problem::NotPlaced { item: dragged.target, side, other }.into());
            }
            action.did(Done::Placed { item: dragged.target, side, other, is_seen: is_there.is_some() });
            return Ok(());
        }
        let by = self.path.last().copied().unwrap_or_default();
        action.did(Done::Dragged { from: dragged.target, onto: onto.map(|(_, onto)| onto), by });
        Ok(())
    }

    /// Presses, and moves to the end of the drag.
    async fn carry(
        &self,
        action: &mut Action<'_>,
        from: Vec<FramePoint>,
        source: u32,
        destination: Option<Target>,
    ) -> Step<()> {
        // The second move tells the backend that a drag begins.
        let press = [Input::Move(from.clone()), Input::Press(Button::Left, 1), Input::Move(from.clone())];
        action.input(&Vec::from_iter(self.modifiers.iter().copied().map(Input::KeyDown).chain(press))).await?;
        match self.hold {
            Some(time) => tokio::time::sleep(time).await,
            // A page that wants a hold before a drag has just set a timer for it.
            None => action.await_work().await?,
        }
        let origin = match destination {
            Some(destination) => {
                let nudges =
                    [0.5, 1.0].map(|share| Input::Move(shifted(&from, (share * START_PIXELS, share * START_PIXELS))));
                action.input(&nudges).await?;
                self.drop_point(action, source, &destination).await?
            }
            None => from.clone(),
        };
        let mut at = from;
        for offset in if self.path.is_empty() { &[(0.0, 0.0)] } else { &self.path[..] } {
            let to = shifted(&origin, *offset);
            move_between(action, &at, &to).await?;
            at = to;
        }
        if let Some(destination) = destination {
            // A list ignores the pointer while its items slide, and looks again at the next move.
            action.await_work().await?;
            // One that takes an item in at once has moved the others to make room.
            if self.is_placed(action, source, &destination).await == Some(false) {
                let to = self.drop_point(action, source, &destination).await?;
                move_between(action, &at, &to).await?;
                action.await_work().await?;
                at = to;
            }
            action.input(&[Input::Move(shifted(&at, (1.0, 0.0))), Input::Move(at)]).await?;
        }
        action.await_work().await
    }

    async fn drop_point(&self, action: &mut Action<'_>, source: u32, destination: &Target) -> Step<Vec<FramePoint>> {
        let request = AimDrop { corner: !self.path.is_empty(), side: self.side, source };
        let drop = action.page.call_on(destination, &request).await?;
        action.carry_up(destination, drop.point.ok_or(Fault::Moved)?, Purpose::Point).await
    }

    /// Whether the item is on the side that was asked for. `None` if there is none, or that cannot be told.
    async fn is_placed(&self, action: &Action<'_>, source: u32, other: &Target) -> Option<bool> {
        let question = IsBeside { other: other.id, side: self.side.filter(|_| source != 0)? };
        action.page.call_on(&other.beside(source), &question).await.ok().flatten()
    }
}

async fn move_between(action: &mut Action<'_>, from: &[FramePoint], to: &[FramePoint]) -> Step<()> {
    let way = from.last().zip(to.last()).map_or((0.0, 0.0), |(from, to)| (from.x - to.x, from.y - to.y));
    let steps = (way.0.hypot(way.1) / START_PIXELS).ceil().clamp(1.0, STEPS) as u8;
    for step in (0..steps).rev() {
        let share = f64::from(step) / f64::from(steps);
        // Across frames, the way lies in the top one.
        let along = if step == 0 || from[0].frame == to[0].frame { to } else { &to[to.len() - 1..] };
        action.input(&[Input::Move(shifted(along, (way.0 * share, way.1 * share)))]).await?;
    }
    action.browser().call(&action.tab, &action.frame, &NextFrame {}, None).await
}
