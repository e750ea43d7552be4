//! Readies an element for an action, and carries its point up through every frame around it.

use tabhand_backend::{FrameId, FramePoint, Input, Rect};
use tabhand_snapshot::prune;

use super::{Action, Press};
use crate::boxed;
use crate::facts::{Fault, Note, Problem, Step, Target};
use crate::observe::Observer;
use crate::protocol::{
    Aim, AimThrough, Aimed, Begin, Describe, Extent, Focused, Measure, Observe, Point, RawPage, Ready, Refusal, Request,
};

/// Whether a button will be pressed at the point, so that a guard must watch where it lands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Press,
    /// A press that a move follows.
    Drag,
    Point,
}

impl<'a> Action<'a> {
    /// Begins an action that has no target, in the frame that has the keyboard focus.
    pub async fn begin_at_focus(page: &'a mut Observer) -> Step<Self> {
        page.browser_mut().wait_for_commit().await?;
        let mut action = Self::begin(page)?;
        loop {
            let frame = action.frame.clone();
            let begun = action.browser().call(&action.tab, &frame, &Begin {}, None).await?;
            action.adopt_baseline(begun.before, &frame).await?;
            match begun.frame.and_then(|id| action.page.refs().frame_in(&frame, id)) {
                Some(inner) => action.frame = inner,
                None => return Ok(action),
            }
        }
    }

    /// The element that has the focus in the action's frame, or its body.
    pub async fn focused(&mut self) -> Step<Target> {
        let focus = self.browser().call(&self.tab, &self.frame, &Focused {}, None).await?;
        let document = self.page.refs().document_with(&focus.document).ok_or(Fault::Moved)?;
        Ok(Target { document, id: focus.id, number: 0 })
    }

    pub(super) fn frame_of(&self, target: &Target) -> Step<FrameId> {
        Ok(self.page.refs().document(target.document).ok_or(Problem::LeftBehind(*target))?.frame.clone())
    }

    /// Makes an element ready by a method of the page script. Returns its answer too, for what else it holds.
    pub(super) async fn ready<T>(
        &mut self,
        target: &Target,
        request: &impl Request<Reply = Ready<T>>,
    ) -> Step<(Aimed, T)> {
        let mut answer = self.page.call_on(target, request).await;
        if let Err(Fault::Failed(problem)) = &answer
            && let Problem::Refused(Refusal::ShowsOnHover { trigger, .. }, _) = &**problem
        {
            let (_, points) = self.aim(&target.beside(trigger.id), None, Purpose::Point).await?;
            self.input(&[Input::Move(points)]).await?;
            answer = self.page.call_on(target, request).await;
        }
        let Ready { mut aimed, more } = answer?;
        self.frame = self.frame_of(target)?;
        if aimed.target.id != target.id && target.number != 0 {
            self.page.browser_mut().note(Note::Redrawn { was: *target, now: aimed.target.clone() });
        }
        self.adopt_baseline(aimed.before.take(), &self.frame.clone()).await?;
        Ok((aimed, more))
    }

    /// After scrolling, a change is compared with the screen as it is now.
    async fn adopt_baseline(&mut self, before: Option<RawPage>, frame: &FrameId) -> Step<()> {
        let Some(before) = before else { return Ok(()) };
        let request = Observe::of(Extent::Baseline, 0);
        let observation = if *frame == self.tab.frame() {
            self.page.complete(before, frame, &request, None).await?
        } else {
            self.page.observe_once(&request, None).await?
        };
        self.page.rebase(&observation.header, prune(observation.root));
        Ok(())
    }

    /// Finds a point that hits the element through every frame.
    #[boxed]
    pub(super) async fn aim(
        &mut self,
        target: &Target,
        offset: Option<Point>,
        purpose: Purpose,
    ) -> Step<(Aimed, Vec<FramePoint>)> {
        let presses = purpose != Purpose::Point;
        let (aimed, ()) = self.ready(target, &Aim { offset, presses, drags: purpose == Purpose::Drag }).await?;
        let points = self.carry_up(target, aimed.point.ok_or(Fault::Moved)?, purpose).await?;
        if presses {
            self.press = Some(Press { target: *target, on: aimed.target.clone(), then: None });
        }
        Ok((aimed, points))
    }

    pub(super) async fn carry_up(
        &mut self,
        target: &Target,
        mut point: Point,
        purpose: Purpose,
    ) -> Step<Vec<FramePoint>> {
        let (mut points, mut at) = (Vec::new(), *target);
        loop {
            points.push(FramePoint { frame: self.frame_of(&at)?, x: point.x, y: point.y });
            let owner = self.page.refs().document(at.document).and_then(|document| document.owner);
            let Some(owner) = owner else { return Ok(points) };
            at = Target { number: target.number, ..owner };
            let outer = self.page.call_on(&at, &AimThrough { point, presses: purpose != Purpose::Point }).await?;
            self.adopt_baseline(outer.before, &self.frame_of(&at)?).await?;
            point = outer.point.ok_or(Fault::Moved)?;
        }
    }
}

/// Where an element is on screen. Only one that its scroll box or frame hides is scrolled to.
#[boxed]
pub(crate) async fn element_box(page: &mut Observer, target: &Target) -> Step<Rect> {
    let element = page.call_on(target, &Describe {}).await?;
    let target = Target { id: element.id, ..*target };
    let measured = page.call_on(&target, &Measure { ids: vec![target.id] }).await?;
    if measured.is_scrolled_away || page.refs().document(target.document).is_some_and(|it| it.owner.is_some()) {
        Action::begin(page)?.aim(&target, None, Purpose::Point).await?;
    }
    let rect = page.boxes(vec![target.handle()]).await?.remove(&target.handle());
    let hidden = Problem::Refused(Refusal::Hidden { target: Some(element) }, target);
    Ok(rect.filter(|rect| rect.width >= 1.0 && rect.height >= 1.0).ok_or(hidden)?)
}
