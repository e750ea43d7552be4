//! Pictures of the places where nodes are, for the report of a check.

use std::collections::BTreeMap;

use tabhand_backend::Rect;
use tabhand_snapshot::{Handle, Node};

use super::{Observer, by_document};
use crate::facts::{Step, Target};
use crate::protocol::{Bring, CutOff, Measure, Measured, NextFrame, Observe};

/// Each costs a walk of the page.
const MAX_TEXTS_PLACED: usize = 20;
/// A report holds only the strips that it shows. All of them are 45 screens, and wider pages are rare.
const STRIP_HEIGHT: f64 = 2000.0;
const MAX_STRIPS: u32 = 16;
const MAX_WIDTH: f64 = 4000.0;

/// A picture, and where nodes are in it.
pub struct Shot {
    /// PNGs of one width, from the top down.
    pub strips: Vec<Vec<u8>>,
    /// The box of each node that shows in it.
    pub boxes: BTreeMap<Handle, Rect>,
    /// How far down the page the picture begins.
    pub top: f64,
}

impl Observer {
    pub async fn handles_of(&mut self, nodes: &[&Node]) -> Step<Vec<Option<Handle>>> {
        let (mut handles, mut texts_left) = (Vec::new(), MAX_TEXTS_PLACED);
        for node in nodes {
            let cell = node.name.split(" | ").max_by_key(|cell| cell.len()).unwrap_or_default();
            if node.handle.is_some() || cell.is_empty() || texts_left == 0 {
                handles.push(node.handle);
                continue;
            }
            texts_left -= 1;
            let tree = self.sight(&Observe { needle: cell.into(), ..Observe::default() }).await?.tree;
            let same = tree.entries().iter().position(|entry| entry.node.name == node.name);
            let inside = same.into_iter().flat_map(|index| &tree.entries()[index..tree.entries()[index].end]);
            handles.push(inside.filter(|entry| entry.node.name.contains(cell)).find_map(|entry| entry.node.handle));
        }
        Ok(handles)
    }

    pub async fn screen_shot(&self, middle: Option<Handle>, nodes: &[Handle]) -> Step<Shot> {
        // A frame's page scrolls with it, so the outermost goes first and remembers where it was.
        let mut way = Vec::new();
        if let Some(Handle::Node { document, id }) = middle {
            let owner = |at: &Target| self.refs.document(at.document)?.owner;
            way.extend(std::iter::successors(Some(Target { id, ..Target::whole(document) }), owner));
        }
        let shot = async {
            for at in way.iter().rev() {
                self.call_on(&Target::whole(at.document), &Bring { node: Some(at.id) }).await?;
            }
            self.browser.call_top(&NextFrame {}).await?;
            let Measured { screen, .. } = self.browser.call_top(&Measure { ids: Vec::new() }).await?;
            let boxes = self.boxes_in(nodes, Rect { x: 0.0, y: 0.0, ..screen }).await?;
            Ok(Shot { strips: vec![self.picture(None).await?], boxes, top: screen.y })
        };
        let shot: Step<Shot> = shot.await;
        for at in &way {
            self.call_on(&Target::whole(at.document), &Bring { node: None }).await?;
        }
        shot
    }

    pub async fn page_shot(&self, nodes: &[Handle]) -> Step<Shot> {
        let Measured { screen, page, .. } = self.browser.call_top(&Measure { ids: Vec::new() }).await?;
        if page.1 <= screen.height {
            return self.screen_shot(None, nodes).await;
        }
        let (width, height) = (page.0.min(MAX_WIDTH), page.1.min(STRIP_HEIGHT * f64::from(MAX_STRIPS)));
        let boxes = self.boxes_in(nodes, Rect { x: -screen.x, y: -screen.y, width, height }).await?;
        let mut strips = Vec::new();
        for y in (0..MAX_STRIPS).map(|strip| f64::from(strip) * STRIP_HEIGHT).take_while(|y| *y < height) {
            strips.push(self.picture(Some(Rect { x: 0.0, y, width, height: STRIP_HEIGHT.min(height - y) })).await?);
        }
        Ok(Shot { strips, boxes, top: 0.0 })
    }

    /// The boxes of the nodes that show in an area, which is given from the screen's corner.
    async fn boxes_in(&self, nodes: &[Handle], area: Rect) -> Step<BTreeMap<Handle, Rect>> {
        let mut boxes = self.boxes(nodes.to_vec()).await?;
        for (document, ids) in by_document(nodes.iter().copied()) {
            for id in self.call_on(&Target::whole(document), &CutOff { ids }).await? {
                boxes.remove(&Handle::Node { document, id });
            }
        }
        boxes.retain(|_, rect| {
            (rect.x, rect.y) = (rect.x - area.x, rect.y - area.y);
            rect.x < area.width && rect.y < area.height && rect.x + rect.width > 0.0 && rect.y + rect.height > 0.0
        });
        Ok(boxes)
    }
}
