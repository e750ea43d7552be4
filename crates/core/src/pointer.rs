//! Clicking, hovering and dragging.

use serde_json::json;
use tabhand_backend::{Button, FramePoint, Input};

use crate::aim::{Aimed, Point, Purpose};
use crate::fault::{Fault, Step, fail};
use crate::keys::{holding, parse_modifier};
use crate::refs::Target;
use crate::refusal::Mention;
use crate::settle::Action;
use crate::transcript::Deed;
use crate::{ClickOptions, ErrorKind, Reply, Result, Task};

/// Drag libraries start after a few pixels, and reorder only as the pointer passes over each item.
const DRAG_START_PIXELS: f64 = 12.0;
const DRAG_STEPS: u8 = 6;

fn clicks(points: Vec<FramePoint>, button: Button, count: u8) -> Vec<Input> {
    let presses = (1..=count).flat_map(|number| [Input::Press(button, number), Input::Release(button, number)]);
    std::iter::once(Input::Move(points)).chain(presses).collect()
}

impl Task {
    /// Clicks an element with real input, and says what changed. A covered, hidden or disabled one is refused.
    pub async fn click(&mut self, target: &str, options: &ClickOptions) -> Result<Reply> {
        self.intend(|| Deed::Click(options.clone()));
        run!(self, async {
            let modifiers = options.modifiers.iter().map(|name| parse_modifier(name)).collect::<Result<Vec<_>>>()?;
            let verb = match (options.count.unwrap_or(1), options.button) {
                (1, Button::Right) => "right-clicked",
                (1, Button::Middle) => "middle-clicked",
                (1, _) => "clicked",
                (2, _) => "double-clicked",
                (3, _) => "triple-clicked",
                _ => return Err(fail(ErrorKind::Argument, "count is 1, 2 or 3.")),
            };
            let offset = options.point.map(|(x, y)| Point { x, y });
            let (mut action, what, points) = match offset {
                Some(point) if target.trim().is_empty() => self.aim_at_screen(point).await?,
                _ => {
                    let (target, mut action) = (self.target(target).await?, self.action()?);
                    let (aimed, points) = self.aim(&mut action, &target, offset, Purpose::Press).await?;
                    (action, self.say(&aimed.target), points)
                }
            };
            self.send(&mut action, &holding(&modifiers, clicks(points, options.button, options.count.unwrap_or(1))))
                .await?;
            action.said.push(format!("{verb} {what}"));
            self.conclude(action).await
        })
    }

    async fn aim_at_screen(&mut self, point: Point) -> Step<(Action, String, Vec<FramePoint>)> {
        let mut action = self.begin_at_focus().await?;
        action.frame = action.tab.frame();
        let Some(hit) = self.call_top::<Option<Mention>>("pointAt", json!(point)).await? else {
            let tabhand_backend::Viewport { width, height } = self.settings.viewport;
            return Err(fail(
                ErrorKind::Argument,
                format!("not done: the point is off the screen, which is {width}x{height}. Scroll first."),
            ));
        };
        let what = format!("at {:.0},{:.0}, on {}", point.x, point.y, self.say(&hit));
        let points = vec![FramePoint { frame: action.frame.clone(), x: point.x, y: point.y }];
        Ok((action, what, points))
    }

    /// One plain click that is a step of a larger action. False if that action cannot go on.
    pub(crate) async fn click_step(&mut self, action: &mut Action, target: &Target) -> Step<bool> {
        let (_, points) = self.aim(action, target, None, Purpose::Press).await?;
        Ok(self.send(action, &clicks(points, Button::Left, 1)).await? && self.pause(action).await?)
    }

    /// Moves the pointer onto an element and leaves it there, so that what opens stays open.
    pub async fn hover(&mut self, target: &str) -> Result<Reply> {
        self.intend(|| Deed::Hover);
        run!(self, async {
            let (target, mut action) = (self.target(target).await?, self.action()?);
            let (aimed, points) = self.aim(&mut action, &target, None, Purpose::Point).await?;
            self.send(&mut action, &[Input::Move(points)]).await?;
            action.said.push(format!("hovering over {}", self.say(&aimed.target)));
            self.conclude(action).await
        })
    }

    /// Drags one element onto another, by pointer or by HTML drag-and-drop, whichever the page uses.
    pub async fn drag(&mut self, target: &str, to: &str) -> Result<Reply> {
        self.intend(|| Deed::Drag);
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
