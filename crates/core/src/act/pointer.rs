//! Clicking and hovering.

use std::time::Duration;

use tabhand_backend::{Button, FramePoint, Input, Key};

use super::aim::Purpose;
use super::{Action, Show};
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, Target, invalid};
use crate::keys::{holding, parse_modifier};
use crate::options::{ClickOptions, Mouse};
use crate::protocol::{AskDelivery, CheckLabelClick, Checked, Mention, NextFrame, Point, PointAt, Refusal};

pub(crate) const MAX_HOLD: Duration = Duration::from_secs(30);
const MAX_AIMS: u32 = 3;

/// The checked options of a click.
pub(crate) struct Click {
    button: Button,
    count: u8,
    modifiers: Vec<Key>,
    point: Option<Point>,
    hold: Option<Duration>,
}

pub(crate) fn checked_hold(hold: Option<Duration>) -> Step<Option<Duration>> {
    if hold > Some(MAX_HOLD) {
        return Err(invalid(ErrorKind::Limit, format!("a hold lasts at most {} seconds.", MAX_HOLD.as_secs())));
    }
    Ok(hold.filter(|hold| !hold.is_zero()))
}

impl Click {
    const PLAIN: Self = Self { button: Button::Left, count: 1, modifiers: Vec::new(), point: None, hold: None };

    pub fn new(options: &ClickOptions) -> Step<Self> {
        let modifiers = options.modifiers.iter().map(|name| parse_modifier(name)).collect::<Result<_, _>>()?;
        let count = options.count.unwrap_or(1);
        if !(1..=3).contains(&count) {
            return Err(invalid(ErrorKind::Argument, "count is 1, 2 or 3."));
        }
        let point = options.point.map(|(x, y)| Point { x, y });
        Ok(Self { button: options.button, count, modifiers, point, hold: checked_hold(options.hold)? })
    }

    fn events(&self, points: Vec<FramePoint>) -> Vec<Input> {
        let presses =
            (1..=self.count).flat_map(|nth| [Input::Press(self.button, nth), Input::Release(self.button, nth)]);
        holding(&self.modifiers, std::iter::once(Input::Move(points)).chain(presses).collect())
    }

    fn done(&self, on: Mention, at: Option<Point>) -> Done {
        Done::Clicked { on, button: self.button, count: self.count, at, hold: self.hold }
    }

    #[boxed]
    pub async fn on(&self, action: &mut Action<'_>, target: &Target) -> Step<()> {
        let (on, is_there) = self.land(action, target).await?;
        // A radio has one use, and a page that refuses it says nothing.
        if is_there && on.role == "radio" && self.button == Button::Left && action.pause().await? {
            let is_on = action.page.call_on(&target.beside(on.id), &Checked {}).await;
            if matches!(is_on, Ok(Some(false))) {
                return Err(Problem::Refused(Refusal::ToggleIgnored { target: on }, *target).into());
            }
        }
        // Only a label on a canvas has this role.
        if is_there && on.role == "text" && self.point.is_none() && action.pause().await? {
            let checked = action.page.call_on(&target.beside(on.id), &CheckLabelClick {}).await;
            if !matches!(&checked, Err(Fault::Failed(problem)) if problem.is_page_gone()) {
                action.unless_interrupted(checked).await?;
            }
        }
        action.did(self.done(on, None));
        Ok(())
    }

    #[boxed]
    pub async fn on_screen(&self, action: &mut Action<'_>) -> Step<()> {
        let (on, points) = action.aim_at_screen(self.point.ok_or(Problem::OffScreen)?).await?;
        self.press_at(action, points).await?;
        action.did(self.done(on, self.point));
        Ok(())
    }

    /// Clicks an element. Also returns whether the page is still there.
    async fn land(&self, action: &mut Action<'_>, target: &Target) -> Step<(Mention, bool)> {
        let mut aims = 0;
        loop {
            let (aimed, points) = action.aim(target, self.point, Purpose::Press).await?;
            // A rating takes its value from where the pointer was when it was last drawn.
            if aimed.target.role == "radio" {
                action.input(&[Input::Move(points.clone())]).await?;
                action.browser().call(&action.tab, &action.frame, &NextFrame {}, None).await?;
            }
            let is_there = self.press_at(action, points).await?;
            aims += 1;
            if !(is_there && aimed.may_shift) {
                return Ok((aimed.target, is_there));
            }
            // What a scroll reveals may be laid out late, and a field that loses the focus may show a hint. Either moves
            // the target away, so that it gets no click, and a person would aim again.
            let delivery = action.browser().call(&action.tab, &action.frame, &AskDelivery {}, None).await;
            let Some(delivery) = action.unless_interrupted(delivery).await? else { return Ok((aimed.target, false)) };
            match action.confirm_press(delivery) {
                None => return Ok((aimed.target, true)),
                Some(Problem::ClickMissed(_) | Problem::ClickStopped { .. }) if aims < MAX_AIMS => {}
                Some(problem) => return Err(problem.into()),
            }
        }
    }

    async fn press_at(&self, action: &mut Action<'_>, points: Vec<FramePoint>) -> Step<bool> {
        let events = self.events(points);
        let Some(time) = self.hold else { return action.send(&events).await };
        let (down, up) = events.split_at(events.len() - self.modifiers.len() - 1);
        if action.send(down).await? {
            tokio::time::sleep(time).await;
        }
        action.send(up).await
    }
}

impl Action<'_> {
    /// Whatever is at a point of the screen.
    pub(super) async fn aim_at_screen(&mut self, Point { x, y }: Point) -> Step<(Mention, Vec<FramePoint>)> {
        self.frame = self.tab.frame();
        let hit = self.browser().call_top(&PointAt { x, y }).await?.ok_or(Problem::OffScreen)?;
        Ok((hit, vec![FramePoint { frame: self.frame.clone(), x, y }]))
    }

    /// A plain click, or a double one, that is a step of a larger action. False if the page is no longer there.
    #[boxed]
    pub(super) async fn click_step(&mut self, target: &Target, count: u8) -> Step<bool> {
        Ok(Click { count, ..Click::PLAIN }.land(self, target).await?.1 && self.pause().await?)
    }

    /// [`click_step`](Self::click_step), for an action that cannot go on without the page.
    pub(super) async fn click_on(&mut self, target: &Target, count: u8) -> Step<()> {
        self.click_step(target, count).await?.then_some(()).ok_or(Fault::Moved)
    }
}

/// With no target, `point` is on the screen.
#[boxed]
pub(crate) async fn hover(action: &mut Action<'_>, target: Option<&Target>, point: Option<Point>) -> Step<()> {
    let (on, points) = match target {
        Some(target) => {
            action.aim(target, point, Purpose::Point).await.map(|(aimed, points)| (aimed.target, points))?
        }
        None => action.aim_at_screen(point.ok_or(Problem::OffScreen)?).await?,
    };
    action.send(&[Input::Move(points)]).await?;
    action.did(Done::Hovered(on));
    Ok(())
}

#[boxed]
pub(crate) async fn mouse(action: &mut Action<'_>, at: Point, mouse: Mouse) -> Step<()> {
    let (on, points) = action.aim_at_screen(at).await?;
    let input = match mouse {
        Mouse::Down => Input::Press(Button::Left, 1),
        Mouse::Up => Input::Release(Button::Left, 1),
        Mouse::Wheel(right, down) => Input::Wheel(right, down),
    };
    if action.send(&[Input::Move(points), input]).await? && matches!(mouse, Mouse::Wheel(..)) {
        // The browser scrolls after it has taken the wheel.
        let frame = action.browser().call_top(&NextFrame {}).await;
        action.unless_interrupted(frame).await?;
        action.show = Show::View;
    }
    action.did(Done::Moused(mouse, on));
    Ok(())
}

/// Scrolls as far as a pointer would need to reach the element.
#[boxed]
pub(crate) async fn reveal(action: &mut Action<'_>, target: &Target) -> Step<()> {
    let element = action.aim(target, None, Purpose::Point).await?.0.target;
    action.show = Show::View;
    action.did(Done::Revealed(element));
    Ok(())
}
