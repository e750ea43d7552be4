//! Scrolling the page, or the box around an element.

use tabhand_backend::{FramePoint, Input};
use tabhand_snapshot::Focus;

use super::aim::Purpose;
use super::{Action, Show};
use crate::boxed;
use crate::facts::{Done, Step, Target};
use crate::options::Direction;
use crate::protocol::{FinishScroll, Point, ReadyScroll};

#[boxed]
pub(crate) async fn scroll(action: &mut Action<'_>, direction: Direction, target: Option<&Target>) -> Step<()> {
    scroll_past(action, direction, target, false).await
}

async fn scroll_past(
    action: &mut Action<'_>,
    direction: Direction,
    target: Option<&Target>,
    skips_clipped: bool,
) -> Step<()> {
    let request = ReadyScroll { direction, skips_clipped };
    let (wheel, points) = match target {
        Some(target) => {
            let wheel = action.page.call_on(target, &request).await?;
            action.frame = action.frame_of(target)?;
            let points = match wheel.point {
                Some(point) => action.carry_up(target, point, Purpose::Point).await.ok(),
                None => None,
            };
            (wheel, points)
        }
        None => {
            let wheel = action.browser().call_top(&request).await?;
            let points = wheel.point.map(|Point { x, y }| vec![FramePoint { frame: action.frame.clone(), x, y }]);
            (wheel, points)
        }
    };
    let wheeled = points.is_some();
    if let Some(points) = points {
        action.send(&[Input::Move(points), Input::Wheel(wheel.by.0, wheel.by.1)]).await?;
    }
    let moved = action.browser().call(&action.tab, &action.frame, &FinishScroll { wheeled }, None).await;
    let moved = action.unless_interrupted(moved).await?.flatten();
    // A box that clips its content may have no use for the wheel, and then the box around it is meant.
    if wheel.is_guess && moved != Some(true) && !skips_clipped {
        return Box::pin(scroll_past(action, direction, target, true)).await;
    }

    action.show = match moved {
        Some(true) => Show::View,
        Some(false) => Show::AnyChange,
        None => Show::Change(Focus::Ignored),
    };
    action.did(Done::Scrolled { direction, moved });
    Ok(())
}
