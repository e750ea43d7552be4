//! The links that stand on the next page of a site too, such as its menu. They are counted, and keep their refs.

use std::collections::HashMap;

use crate::{Flags, Handle, Node, Place, Tree};

/// Fewer links cost little more than the note that counts them.
const MIN_KEPT: usize = 5;

/// The links on screen that carry their address, by all that they say. `None` where two say the same.
fn links(tree: &Tree) -> HashMap<(&str, &str, u32), Option<usize>> {
    let mut links = HashMap::new();
    for (index, entry) in tree.entries().iter().enumerate() {
        let (node, href) = (&entry.node, entry.node.details().href.as_str());
        if node.role == "link" && !href.is_empty() && entry.end == index + 1 && node.flags.place() == Place::Screen {
            let key = (node.name.as_str(), href, node.flags.0 & Flags::ANY_STATE & !Flags::FOCUSED);
            links.entry(key).and_modify(|twice| *twice = None).or_insert(Some(index));
        }
    }
    links
}

/// A new page without the links of its landmarks that the last page showed too.
///
/// `is_shown` tells whether a handle was ever printed. Also returns each such link's old handle with its new one.
pub fn without_kept_links(
    before: &Tree,
    after: &Tree,
    is_shown: impl Fn(Handle) -> bool,
) -> (Tree, Vec<(Handle, Handle)>) {
    let is_landmark = |node: &Node| matches!(node.role, "navigation" | "banner" | "complementary" | "contentinfo");
    let earlier = links(before);
    let mut by_landmark: HashMap<usize, Vec<_>> = HashMap::new();
    for (key, index) in links(after) {
        let kept = || {
            let (index, was) = (index?, before.entries()[(*earlier.get(&key)?)?].node.handle?);
            let landmark = after.ancestors(index).find(|up| is_landmark(&after.entries()[*up].node))?;
            is_shown(was).then_some((landmark, (index, (was, after.entries()[index].node.handle?))))
        };
        if let Some((landmark, link)) = kept() {
            by_landmark.entry(landmark).or_default().push(link);
        }
    }
    by_landmark.retain(|_, links| links.len() >= MIN_KEPT);
    let kept: HashMap<usize, (Handle, Handle)> = by_landmark.values().flatten().copied().collect();
    let is_emptied = |index: usize| {
        let is_wrapper = |inner: usize| {
            let entry = &after.entries()[inner];
            entry.node.name.is_empty() && !entry.node.acts() && entry.end > inner + 1
        };
        !by_landmark.contains_key(&index)
            && after.subtree(index).all(|inner| kept.contains_key(&inner) || is_wrapper(inner))
            && !after.subtree(index).any(|inner| by_landmark.contains_key(&inner))
    };
    let rest = after.entries().iter().enumerate().filter(|(index, _)| !is_emptied(*index)).map(|(index, entry)| {
        let mut node = entry.node.clone();
        if let Some(links) = by_landmark.get(&index) {
            node.details_mut().kept = links.len() as u32;
        }
        (entry.depth, node)
    });
    (Tree::from_depths(rest), kept.values().copied().collect())
}
