//! Pictures of the page, with where its controls are in them.

use std::collections::BTreeMap;

use tabhand_backend::Rect;
use tabhand_snapshot::{Handle, Node, Place, prune};

use super::Observer;
use super::refs::by_document;
use crate::boxed;
use crate::facts::{Fault, Step, Target};
use crate::options::Area;
use crate::output::Screenshot;
use crate::protocol::{Measure, Measured, Observe, ScaledRect};

/// No vision model takes a longer side.
const MAX_SIDE: f64 = 8000.0;
/// More labels than this would hide the picture.
const MAX_CONTROLS: usize = 1000;

impl Observer {
    /// A picture of an area. For an element, `element` is its box on the screen.
    #[boxed]
    pub async fn screenshot(&mut self, area: &Area, element: Option<Rect>) -> Step<Screenshot> {
        let observation = self.observe(&Observe { placed: true, ..Observe::default() }, None).await?;
        let top = Target::whole(observation.header.document);
        let Measured { screen, page, .. } = self.call_on(&top, &Measure { ids: Vec::new() }).await?;
        let wanted = match (area, element) {
            (_, Some(rect)) => Rect {
                x: (rect.x + screen.x).max(0.0).floor(),
                y: (rect.y + screen.y).max(0.0).floor(),
                width: rect.width.ceil(),
                height: rect.height.ceil(),
            },
            (Area::Page, _) => Rect { x: 0.0, y: 0.0, width: page.0, height: page.1 },
            _ => screen,
        };
        let part = Rect { width: wanted.width.min(MAX_SIDE), height: wanted.height.min(MAX_SIDE), ..wanted };
        let origin = (part.x - screen.x, part.y - screen.y);

        let tree = prune(observation.root);
        let is_pictured = |node: &&Node| node.acts() && (*area != Area::Screen || node.flags.place() == Place::Screen);
        let nodes: Vec<&Node> = tree.entries().iter().map(|entry| &entry.node).filter(is_pictured).collect();
        let boxes = self.boxes(nodes.iter().filter_map(|node| node.handle).collect()).await?;
        let mut controls = Vec::new();
        for (node, handle) in nodes.into_iter().filter_map(|node| Some((node, node.handle?))) {
            let Some(rect) =
                boxes.get(&handle).map(|rect| Rect { x: rect.x - origin.0, y: rect.y - origin.1, ..*rect })
            else {
                continue;
            };
            if rect.x < part.width
                && rect.y < part.height
                && rect.x + rect.width > 0.0
                && rect.y + rect.height > 0.0
                && controls.len() < MAX_CONTROLS
            {
                let number = self.refs.number(handle, node);
                controls.extend(self.refs.shown(number).map(|shown| (shown, rect)));
            }
        }
        let png = self.picture((*area != Area::Screen).then_some(part)).await?;
        Ok(Screenshot { png, origin, controls, cut: part != wanted })
    }

    /// The boxes of nodes on the top frame's screen.
    pub async fn boxes(&self, handles: Vec<Handle>) -> Step<BTreeMap<Handle, Rect>> {
        let mut all = BTreeMap::new();
        for (document, ids) in by_document(handles.into_iter()) {
            let mut at = Target::whole(document);
            let measured = self.call_on(&at, &Measure { ids: ids.clone() }).await?;
            let mut boxes: Vec<(u32, Rect)> = ids
                .into_iter()
                .zip(measured.boxes)
                .filter_map(|(id, found)| {
                    found.map(|ScaledRect { x, y, width, height, .. }| (id, Rect { x, y, width, height }))
                })
                .collect();
            while let Some(owner) = self.refs.document(at.document).and_then(|document| document.owner) {
                let outer = self.call_on(&owner, &Measure { ids: vec![owner.id] }).await?;
                let frame = outer.boxes.first().copied().flatten().ok_or(Fault::Moved)?;
                let scale = frame.scale.unwrap_or(1.0);
                for (_, rect) in &mut boxes {
                    *rect = Rect {
                        x: frame.x + rect.x * scale,
                        y: frame.y + rect.y * scale,
                        width: rect.width * scale,
                        height: rect.height * scale,
                    };
                }
                at = owner;
            }
            all.extend(boxes.into_iter().map(|(id, rect)| (Handle::Node { document, id }, rect)));
        }
        Ok(all)
    }
}
