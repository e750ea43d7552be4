//! Scrolling the page, or the box around an element.

use serde::Deserialize;
use serde_json::json;
use tabhand_backend::{FramePoint, Input};

use crate::aim::{Point, Purpose};
use crate::fault::{Fault, Step};
use crate::transcript::RecordedCall;
use crate::{Direction, Reply, Result, Task};

#[derive(Debug, Deserialize)]
struct Wheel {
    /// Where the wheel moves the right box; otherwise the page script moves it.
    point: Option<Point>,
    by: (f64, f64),
}

impl Task {
    /// Scrolls by most of a screen, or to an end, and shows the new view. With a target, scrolls the box that holds it.
    pub async fn scroll(&mut self, direction: Direction, target: Option<&str>) -> Result<Reply> {
        self.intend(|| RecordedCall::Scroll(direction));
        run!(self, self.scroll_by_wheel(direction, target))
    }

    async fn scroll_by_wheel(&mut self, direction: Direction, target: Option<&str>) -> Step<Reply> {
        let (word, way) = match direction {
            Direction::Up => ("up", "up"),
            Direction::Down => ("down", "down"),
            Direction::Left => ("left", "left"),
            Direction::Right => ("right", "right"),
            Direction::Top => ("top", "to the top"),
            Direction::Bottom => ("bottom", "to the bottom"),
        };
        self.arrive().await?;
        let (session, mut action, request) = (self.session()?, self.action()?, json!({"direction": word}));
        let (wheel, points) = match target {
            Some(written) => {
                let target = self.target(written).await?;
                let wheel: Wheel = self.call_on(&target, "readyScroll", request).await?;
                action.frame = self.refs.document(target.document).ok_or(Fault::Moved)?.frame.clone();
                let points = match wheel.point {
                    Some(point) => self.carry_up(&action, &target, point, Purpose::Point).await.ok(),
                    None => None,
                };
                (wheel, points)
            }
            None => {
                let wheel: Wheel = self.call_top("readyScroll", request).await?;
                let points = wheel.point.map(|Point { x, y }| vec![FramePoint { frame: action.frame.clone(), x, y }]);
                (wheel, points)
            }
        };
        let wheeled = points.is_some();
        if let Some(points) = points {
            self.send(&mut action, &[Input::Move(points), Input::Wheel(wheel.by.0, wheel.by.1)]).await?;
        }
        let moved = session
            .call::<Option<bool>>(&action.tab, &action.frame, "finishScroll", &json!({"wheeled": wheeled}))
            .await;
        let moved = self.tolerate(&mut action, moved).await?.flatten();
        action.wants_view = moved == Some(true);
        action.reports_stillness = moved.is_none();
        action.said.push(match moved {
            Some(true) => format!("scrolled {way}"),
            Some(false) => "did not scroll: this is the end".into(),
            None => format!("nothing here has a scroll bar; turned the wheel {way}"),
        });
        self.conclude(action).await
    }
}
