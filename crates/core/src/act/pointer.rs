//! Clicking and hovering.

use tabhand_backend::{Button, FramePoint, Input, Key};

use super::Action;
use super::aim::Purpose;
use crate::error::ErrorKind;
use crate::facts::{Done, Problem, Step, Target, invalid};
use crate::keys::{holding, parse_modifier};
use crate::options::ClickOptions;
use crate::protocol::{Mention, Point, PointAt};

/// The checked options of a click.
pub(crate) struct Click {
    button: Button,
    count: u8,
    modifiers: Vec<Key>,
    point: Option<Point>,
}

impl Click {
    const PLAIN: Self = Self { button: Button::Left, count: 1, modifiers: Vec::new(), point: None };

    pub fn new(options: &ClickOptions) -> Step<Self> {
        let modifiers = options.modifiers.iter().map(|name| parse_modifier(name)).collect::<Result<_, _>>()?;
        let count = options.count.unwrap_or(1);
        if !(1..=3).contains(&count) {
            return Err(invalid(ErrorKind::Argument, "count is 1, 2 or 3."));
        }
        Ok(Self { button: options.button, count, modifiers, point: options.point.map(|(x, y)| Point { x, y }) })
    }

    fn events(&self, points: Vec<FramePoint>) -> Vec<Input> {
        let presses =
            (1..=self.count).flat_map(|nth| [Input::Press(self.button, nth), Input::Release(self.button, nth)]);
        holding(&self.modifiers, std::iter::once(Input::Move(points)).chain(presses).collect())
    }
}

impl Action<'_> {
    pub async fn click(&mut self, target: &Target, click: &Click) -> Step<()> {
        let (aimed, points) = self.aim(target, click.point, Purpose::Press).await?;
        self.press_at(points, click, aimed.target, None).await
    }

    /// Clicks whatever is at a point of the screen.
    pub async fn click_screen(&mut self, click: &Click) -> Step<()> {
        let point @ Point { x, y } = click.point.ok_or(Problem::OffScreen)?;
        self.frame = self.tab.frame();
        let hit = self.browser().call_top(&PointAt { x, y }).await?.ok_or(Problem::OffScreen)?;
        self.press_at(vec![FramePoint { frame: self.frame.clone(), x, y }], click, hit, Some(point)).await
    }

    async fn press_at(&mut self, points: Vec<FramePoint>, click: &Click, on: Mention, at: Option<Point>) -> Step<()> {
        self.send(&click.events(points)).await?;
        self.did(Done::Clicked { on, button: click.button, count: click.count, at });
        Ok(())
    }

    /// One plain click that is a step of a larger action. False if the page is no longer there.
    pub(super) async fn click_step(&mut self, target: &Target) -> Step<bool> {
        let (_, points) = self.aim(target, None, Purpose::Press).await?;
        Ok(self.send(&Click::PLAIN.events(points)).await? && self.pause().await?)
    }

    pub async fn hover(&mut self, target: &Target) -> Step<()> {
        let (aimed, points) = self.aim(target, None, Purpose::Point).await?;
        self.send(&[Input::Move(points)]).await?;
        self.did(Done::Hovered(aimed.target));
        Ok(())
    }
}
