//! What a control does beyond its line: whether a click would reach it, where it leads, and what it sends.

use std::collections::HashMap;

use tabhand_snapshot::{Handle, mention, shorten};

use super::{Observer, by_document};
use crate::facts::{Step, Target};
use crate::protocol::{Behaviours, RawBehaviour, RawObstacle};

/// What one control does.
pub struct Behaviour {
    /// Why a click would not reach it.
    pub obstacle: Option<Obstacle>,
    /// A link's address, or the method and action of the form that it submits.
    pub target: Option<String>,
    /// Its target by the rule of baselines of format 2.
    pub former_target: Option<String>,
    /// The names under which its form sends it, and the hidden fields that go with it.
    pub sends: Vec<String>,
    /// What a select sends for each label that is not sent as it is.
    pub options: HashMap<String, String>,
}

/// Why a click would not reach a control.
#[derive(Clone)]
pub enum Obstacle {
    /// This lies over all of it.
    Covered(String),
    /// Its style lets the pointer through.
    NoPointer,
    /// A field that cannot be seen is invalid, so the browser does not send its form.
    FormBlocked,
}

const MAX_MARKUP_CHARS: usize = 80;

impl Observer {
    /// One round trip for each document. What lies in an `ignored` element counts as no cover.
    pub async fn behaviours(&self, controls: Vec<Handle>, ignored: &[Handle]) -> Step<HashMap<Handle, Behaviour>> {
        let (mut ignored, mut all) = (by_document(ignored.iter().copied()), HashMap::new());
        for (document, ids) in by_document(controls.into_iter()) {
            let request = Behaviours { ids, ignored: ignored.remove(&document).unwrap_or_default() };
            let found = self.call_on(&Target::whole(document), &request).await?;
            let masked = |text: String| self.browser.vault().without_secrets(&text);
            for (id, RawBehaviour { obstacle, target, former_target, sends, options }) in
                request.ids.into_iter().zip(found)
            {
                let obstacle = obstacle.map(|obstacle| match obstacle {
                    RawObstacle::Covered(cover, markup) => {
                        let markup = shorten(&masked(markup), MAX_MARKUP_CHARS).replace(char::is_control, " ");
                        let cover = cover.map(|cover| self.node_of(&cover, document)).filter(|it| !it.name.is_empty());
                        Obstacle::Covered(cover.map_or(markup.clone(), |it| format!("{} ({markup})", mention(&it))))
                    }
                    RawObstacle::NoPointer => Obstacle::NoPointer,
                    RawObstacle::FormBlocked => Obstacle::FormBlocked,
                });
                let (target, former_target) = (target.map(masked), former_target.map(masked));
                let sends = sends.into_iter().map(masked).collect();
                let options = options.into_iter().map(|(label, value)| (label, masked(value))).collect();
                all.insert(
                    Handle::Node { document, id },
                    Behaviour { obstacle, target, former_target, sends, options },
                );
            }
        }
        Ok(all)
    }
}
