//! What a control does beyond its line: whether a click would reach it, and where it leads.

use std::collections::HashMap;

use tabhand_snapshot::Handle;

use super::{Observer, by_document};
use crate::facts::{Step, Target};
use crate::protocol::{Behaviours, RawBehaviour, RawObstacle};

/// What one control does.
pub struct Behaviour {
    /// Why a click would not reach it.
    pub obstacle: Option<Obstacle>,
    /// A link's address, or the method and action of the form that it submits.
    pub target: Option<String>,
}

/// Why a click would not reach a control.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// Something lies over all of it.
    Covered,
    /// Its style lets the pointer through.
    NoPointer,
}

impl Observer {
    /// One round trip for each document. What lies in an `ignored` element counts as no cover.
    pub async fn behaviours(&self, controls: Vec<Handle>, ignored: &[Handle]) -> Step<HashMap<Handle, Behaviour>> {
        let (mut ignored, mut all) = (by_document(ignored.iter().copied()), HashMap::new());
        for (document, ids) in by_document(controls.into_iter()) {
            let request = Behaviours { ids, ignored: ignored.remove(&document).unwrap_or_default() };
            let found = self.call_on(&Target::whole(document), &request).await?;
            for (id, RawBehaviour { obstacle, target }) in request.ids.into_iter().zip(found) {
                let obstacle = obstacle.map(|obstacle| match obstacle {
                    RawObstacle::Covered => Obstacle::Covered,
                    RawObstacle::NoPointer => Obstacle::NoPointer,
                });
                let target = target.map(|target| self.browser.vault().without_secrets(&target));
                all.insert(Handle::Node { document, id }, Behaviour { obstacle, target });
            }
        }
        Ok(all)
    }
}
