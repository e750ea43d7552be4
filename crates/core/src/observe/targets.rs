//! From what an agent wrote, a ref, an index or a locator, to an element or a fold.

use tabhand_snapshot::{Handle, Locator, Part, Pattern, Place};
use tokio::time::Instant;

use super::refs::{Written, document_of};
use super::walk::Observation;
use super::{Observer, Sought, request_for};
use crate::boxed;
use crate::facts::{Fault, Mismatch, Problem, Step, Target};
use crate::protocol::{NextChange, Observe};

impl Observer {
    /// The number and the handle that a ref, an index or a locator stands for. It must be in the current tab.
    async fn handle(&mut self, written: &str) -> Step<(u32, Handle)> {
        let Some(written) = Written::parse(written) else { return self.locate(written).await };
        let current = self.browser.page()?;
        let (number, handle) = self.refs.look_up(written)?;
        let (document, state) = (document_of(handle), self.browser.state()?);
        match self.refs.document(document).and_then(|document| state.tab(&document.tab)) {
            Some(tab) if tab.id == current => Ok((number, handle)),
            Some(tab) => Err(Problem::InOtherTab { number, tab: tab.number }.into()),
            None => Err(Problem::LeftBehind(Target { number, ..Target::whole(document) }).into()),
        }
    }

    /// The element that a ref, an index or a locator stands for.
    pub async fn target(&mut self, written: &str) -> Step<Target> {
        match self.handle(written).await? {
            (number, Handle::Node { document, id }) => Ok(Target { document, id, number }),
            (number, Handle::Region { .. }) => Err(Problem::IsFold(number).into()),
        }
    }

    /// Like [`target`](Self::target). A locator that matches nothing yet is waited for, and then searched for.
    #[boxed]
    pub async fn await_target(&mut self, written: &str) -> Step<Target> {
        let limit = Instant::now() + self.browser.target_wait();
        let is_missing =
            |problem: &Problem| matches!(problem, Problem::NoSoleMatch { mismatch: Mismatch::Nothing { .. }, .. });
        loop {
            match self.target(written).await {
                Err(Fault::Failed(problem)) if is_missing(&problem) && Instant::now() < limit => {
                    _ = self.browser.call_top(&NextChange {}).await
                }
                Err(Fault::Failed(problem)) if is_missing(&problem) => return self.search(written, *problem).await,
                outcome => return outcome,
            }
        }
    }

    /// Looks where a snapshot does not. `missing` is the error if that does not help.
    async fn search(&mut self, written: &str, missing: Problem) -> Step<Target> {
        let Ok(locator) = written.parse::<Locator>() else { return Err(missing.into()) };
        let mut sight = self.sight(&request_for(&locator)).await?;
        if let Part::Line(Pattern { name: Some(name), .. }) = &locator.subject {
            let lines = self.openers(&mut sight, name, &locator.scopes).await?;
            if !lines.is_empty() {
                return Err(
                    Problem::NoSoleMatch { locator: locator.to_string(), mismatch: Mismatch::Closed, lines }.into()
                );
            }
        }
        // The action needs the other half of its time.
        let limit = Instant::now() + self.browser.deadline().saturating_duration_since(Instant::now()) / 2;
        match self.sweep_for(&mut sight, Sought::Locator(&locator), limit).await? {
            true => self.target(written).await,
            false => Err(missing.into()),
        }
    }

    /// Observes all that a ref holds. For a fold, that is the whole page and the place to keep.
    pub async fn observe_within(
        &mut self,
        written: Option<&str>,
        request: Observe,
    ) -> Step<(Observation, Option<Place>)> {
        let Some(written) = written else { return Ok((self.observe(&request, None).await?, None)) };
        match self.handle(written).await? {
            (number, Handle::Node { document, id }) => {
                Ok((self.observe(&request, Some(Target { document, id, number })).await?, None))
            }
            (number, Handle::Region { document, place }) => {
                let observation = self.observe(&Observe { placed: true, ..request }, None).await?;
                if observation.header.document != document {
                    return Err(Problem::LeftBehind(Target { document, id: 0, number }).into());
                }
                Ok((observation, Some(place)))
            }
        }
    }
}
