//! Pictures of the page, with where its controls are in them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use tabhand_backend::Rect;
use tabhand_snapshot::{Handle, Node, Place, prune};

use crate::aim::Purpose;
use crate::fault::{Fault, Step, fail};
use crate::observe::Look;
use crate::refs::{Target, by_document};
use crate::{Area, ErrorKind, Result, Screenshot, Task};

/// No vision model takes a longer side.
const MAX_SIDE: f64 = 8000.0;
/// More labels than this would hide the picture.
const MAX_CONTROLS: usize = 1000;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measured {
    boxes: Vec<Option<ScaledRect>>,
    is_scrolled_away: bool,
    screen: Rect,
    page: (f64, f64),
}

#[derive(Debug, Clone, Copy, Deserialize)]
struct ScaledRect {
    #[serde(flatten)]
    rect: Rect,
    /// For a frame, how large its content is drawn.
    scale: Option<f64>,
}

impl Task {
    /// A picture of the screen, the whole page or one element. It adds nothing to the page.
    pub async fn screenshot(&mut self, area: &Area) -> Result<Screenshot> {
        run!(self, async {
            let element = match area {
                Area::Element(target) => Some(self.element_box(target).await?),
                _ => None,
            };
            let observation = self.look_calmly(&Look { placed: true, ..Look::default() }, None).await?;
            let top = Target::whole(observation.header.document);
            let Measured { screen, page, .. } = self.call_on(&top, "measure", json!({"ids": []})).await?;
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
            let is_pictured =
                |node: &&Node| node.acts() && (*area != Area::Screen || node.flags.place() == Place::Screen);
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
            let (session, tab) = self.page()?;
            let png = session
                .interruptible(&tab, session.backend.screenshot(&tab, (*area != Area::Screen).then_some(part)))
                .await?;
            Ok(Screenshot { png, origin, controls, cut: part != wanted })
        })
    }

    /// Where an element is on screen. Only one that its scroll box or frame hides is scrolled to.
    async fn element_box(&mut self, written: &str) -> Step<Rect> {
        let target = self.target(written).await?;
        let element: crate::refusal::Mention = self.call_on(&target, "mention", json!({})).await?;
        let target = Target { id: element.id, ..target };
        let measured: Measured = self.call_on(&target, "measure", json!({"ids": [target.id]})).await?;
        if measured.is_scrolled_away
            || self.refs.document(target.document).is_some_and(|document| document.owner.is_some())
        {
            let mut action = self.action()?;
            self.aim(&mut action, &target, None, Purpose::Point).await?;
        }
        let rect = self
            .boxes(vec![target.handle()])
            .await?
            .remove(&target.handle())
            .filter(|rect| rect.width >= 1.0 && rect.height >= 1.0);
        rect.ok_or_else(|| {
            fail(
                ErrorKind::Refused,
                format!("not done: {} is not visible now. Take a new snapshot.", self.say(&element)),
            )
        })
    }

    /// The boxes of nodes on the top frame's screen.
    pub(crate) async fn boxes(&mut self, handles: Vec<Handle>) -> Step<BTreeMap<Handle, Rect>> {
        let mut all = BTreeMap::new();
        for (document, ids) in by_document(handles.into_iter()) {
            let mut at = Target::whole(document);
            let measured: Measured = self.call_on(&at, "measure", json!({"ids": ids})).await?;
            let mut boxes: Vec<(u32, Rect)> =
                ids.into_iter().zip(measured.boxes).filter_map(|(id, found)| Some((id, found?.rect))).collect();
            while let Some(owner) = self.refs.document(at.document).and_then(|document| document.owner) {
                let outer: Measured = self.call_on(&owner, "measure", json!({"ids": [owner.id]})).await?;
                let ScaledRect { rect: frame, scale } = outer.boxes.first().copied().flatten().ok_or(Fault::Moved)?;
                let scale = scale.unwrap_or(1.0);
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
