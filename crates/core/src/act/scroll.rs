//! Scrolling the page, or the box around an element.

use tabhand_backend::{FramePoint, Input};
use tabhand_snapshot::Focus;

use super::aim::Purpose;
use super::{Action, Show};
use crate::boxed;
use crate::facts::{Done, Step, Target};
use crate::options::Direction;
use crate::protocol::{FinishScroll, Point, ReadyScroll};

impl Action<'_> {
    #[boxed]
    pub async fn scroll(&mut self, direction: Direction, target: Option<&Target>) -> Step<()> {
        self.scroll_past(direction, target, false).await
    }

    async fn scroll_past(&mut self, direction: Direction, target: Option<&Target>, skips_clipped: bool) -> Step<()> {
        let request = ReadyScroll { direction, skips_clipped };
        let (wheel, points) = match target {
            Some(target) => {
                let wheel = self.page.call_on(target, &request).await?;
                self.frame = self.frame_of(target)?;
                let points = match wheel.point {
                    Some(point) => self.carry_up(target, point, Purpose::Point).await.ok(),
                    None => None,
                };
                (wheel, points)
            }
            None => {
                let wheel = self.browser().call_top(&request).await?;
                let points = wheel.point.map(|Point { x, y }| vec![FramePoint { frame: self.frame.clone(), x, y }]);
                (wheel, points)
            }
        };
        let wheeled = points.is_some();
        if let Some(points) = points {
            self.send(&[Input::Move(points), Input::Wheel(wheel.by.0, wheel.by.1)]).await?;
        }
        let moved = self.browser().call(&self.tab, &self.frame, &FinishScroll { wheeled }, None).await;
        let moved = self.unless_interrupted(moved).await?.flatten();
        // A box that clips its content may have no use for the wheel, and then the box around it is meant.
        if wheel.is_guess && moved != Some(true) && !skips_clipped {
            return Box::pin(self.scroll_past(direction, target, true)).await;
        }

        self.show = match moved {
            Some(true) => Show::View,
            Some(false) => Show::AnyChange,
            None => Show::Change(Focus::Ignored),
        };
        self.did(Done::Scrolled { direction, moved });
        Ok(())
    }
}
