//! Clicking and hovering.

use serde_json::json;
use tabhand_backend::{Button, FramePoint, Input};

use crate::action::Action;
use crate::aim::{Point, Purpose};
use crate::fault::{Step, fail};
use crate::keys::{holding, parse_modifier};
use crate::refs::Target;
use crate::refusal::Mention;
use crate::transcript::RecordedCall;
use crate::{ClickOptions, ErrorKind, Reply, Result, Task};

fn clicks(points: Vec<FramePoint>, button: Button, count: u8) -> Vec<Input> {
    let presses = (1..=count).flat_map(|number| [Input::Press(button, number), Input::Release(button, number)]);
    std::iter::once(Input::Move(points)).chain(presses).collect()
}

impl Task {
    /// Clicks an element with real input, and says what changed. A covered, hidden or disabled one is refused.
    pub async fn click(&mut self, target: &str, options: &ClickOptions) -> Result<Reply> {
        self.intend(|| RecordedCall::Click(options.clone()));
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
        self.intend(|| RecordedCall::Hover);
        run!(self, async {
            let (target, mut action) = (self.target(target).await?, self.action()?);
            let (aimed, points) = self.aim(&mut action, &target, None, Purpose::Point).await?;
            self.send(&mut action, &[Input::Move(points)]).await?;
            action.said.push(format!("hovering over {}", self.say(&aimed.target)));
            self.conclude(action).await
        })
    }
}
