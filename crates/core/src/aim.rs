//! Readies an element for an action, and carries its point up through every frame around it.

use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::{FrameId, FramePoint};
use tabhand_snapshot::prune;

use crate::Task;
use crate::action::Action;
use crate::fault::{Fault, Step};
use crate::observe::{Extent, Look, RawPage};
use crate::refs::Target;
use crate::refusal::Mention;

#[derive(Debug, Clone, Copy, Deserialize, serde::Serialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

/// What the page script says of an element that it has made ready.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Aimed {
    pub target: Mention,
    pub point: Option<Point>,
    /// The screen just before the action, if the last look no longer shows it.
    pub before: Option<RawPage>,
    pub draggable: bool,
}

/// Whether a button will be pressed at the point, so that a guard must watch where it lands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Press,
    Point,
}

impl Task {
    /// Makes an element ready by a method of the page script. Returns its answer too, for what else it holds.
    pub(crate) async fn ready<T: serde::de::DeserializeOwned>(
        &mut self,
        action: &mut Action,
        target: &Target,
        method: &str,
        request: Value,
    ) -> Step<(Aimed, T)> {
        #[derive(Deserialize)]
        struct Answer<T> {
            aimed: Aimed,
            more: T,
        }
        let Answer { mut aimed, more } = self.call_on(target, method, request).await?;
        action.frame = self.refs.document(target.document).ok_or(Fault::Moved)?.frame.clone();
        if aimed.target.id != target.id && target.number != 0 {
            let now = self.ref_of(&aimed.target, target);
            self.note(format!("{} was drawn again, and is now {now}", target.label()));
        }
        self.adopt_baseline(action, aimed.before.take(), &action.frame).await?;
        Ok((aimed, more))
    }

    /// After scrolling, a change is compared with the screen as it is now.
    pub(crate) async fn adopt_baseline(
        &mut self,
        action: &Action,
        before: Option<RawPage>,
        frame: &FrameId,
    ) -> Step<()> {
        let Some(before) = before else { return Ok(()) };
        let look = Look::of(Extent::Baseline, 0);
        let observation = if *frame == action.tab.frame() {
            self.complete(before, frame, &look, None).await?
        } else {
            self.look(&look, None).await?
        };
        self.rebase(&observation.header, prune(observation.root));
        Ok(())
    }

    /// Finds a point that hits the element through every frame.
    pub(crate) async fn aim(
        &mut self,
        action: &mut Action,
        target: &Target,
        offset: Option<Point>,
        purpose: Purpose,
    ) -> Step<(Aimed, Vec<FramePoint>)> {
        let request = json!({"offset": offset, "presses": purpose == Purpose::Press});
        let (aimed, ()) = self.ready(action, target, "aim", request).await?;
        let points = self.carry_up(action, target, aimed.point.ok_or(Fault::Moved)?, purpose).await?;
        if purpose == Purpose::Press {
            action.pressed = Some((*target, self.say(&aimed.target)));
        }
        Ok((aimed, points))
    }

    pub(crate) async fn carry_up(
        &mut self,
        action: &Action,
        target: &Target,
        mut point: Point,
        purpose: Purpose,
    ) -> Step<Vec<FramePoint>> {
        let (mut points, mut number) = (Vec::new(), target.document);
        loop {
            let document = self.refs.document(number).ok_or_else(|| target.left_behind())?;
            points.push(FramePoint { frame: document.frame.clone(), x: point.x, y: point.y });
            let Some(owner) = document.owner else { return Ok(points) };
            let request = json!({"point": point, "presses": purpose == Purpose::Press});
            let outer: Aimed = self.call_on(&Target { number: target.number, ..owner }, "aimThrough", request).await?;
            let frame = self.refs.document(owner.document).ok_or_else(|| target.left_behind())?.frame.clone();
            self.adopt_baseline(action, outer.before, &frame).await?;
            (point, number) = (outer.point.ok_or(Fault::Moved)?, owner.document);
        }
    }

    /// Begins an action that has no target, in the frame that has the keyboard focus.
    pub(crate) async fn begin_at_focus(&mut self) -> Step<Action> {
        #[derive(Deserialize)]
        struct Begun {
            before: Option<RawPage>,
            frame: Option<u32>,
        }
        self.arrive().await?;
        let (session, mut action) = (self.session()?, self.action()?);
        loop {
            let begun: Begun = session.call(&action.tab, &action.frame, "begin", &json!({})).await?;
            self.adopt_baseline(&action, begun.before, &action.frame).await?;
            match begun.frame.and_then(|id| self.refs.frame_in(&action.frame, id)) {
                Some(inner) => action.frame = inner,
                None => return Ok(action),
            }
        }
    }
}
