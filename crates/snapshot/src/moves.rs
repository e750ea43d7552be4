//! Where a line stands, in words, for the change that tells of its move.

use crate::{Node, Tree, mention, shorten};

/// A line with its place: the named line before it, and the heading or the named box that it is under.
struct Whereabouts<'a> {
    after: Option<&'a Node>,
    under: Option<&'a Node>,
}

/// A place is told by lines that stand this near.
const REACH: usize = 200;

fn whereabouts(tree: &Tree, index: usize) -> Whereabouts<'_> {
    let entries = tree.entries();
    let earlier = || (0..index).rev().take(REACH).filter(|at| !entries[*at].node.name.is_empty());
    let is_heading =
        |at: usize| entries[at].node.role == "heading" && entries[at].parent.is_none_or(|up| entries[up].end > index);
    let under = earlier().find(|at| entries[*at].end > index || is_heading(*at));
    // Of a card with several lines, the outermost names it.
    let after = earlier().next().filter(|at| Some(*at) != under).map(|at| {
        let beside = tree.ancestors(at).take_while(|up| entries[*up].end <= index).last();
        beside.and_then(|top| (top..at).find(|each| !entries[*each].node.name.is_empty())).unwrap_or(at)
    });
    Whereabouts { after: after.map(|at| &entries[at].node), under: under.map(|at| &entries[at].node) }
}

/// Such as `now after button "Lamp", under heading "Mended"`. `None` if the line stands where it stood.
pub(crate) fn moved(before: (&Tree, usize), after: (&Tree, usize)) -> Option<String> {
    let (was, now) = (whereabouts(before.0, before.1), whereabouts(after.0, after.1));
    let names = |place: &Whereabouts<'_>| [place.after, place.under].map(|node| node.map(|node| node.name.clone()));
    if names(&was) == names(&now) {
        return None;
    }
    let short =
        |node: &Node| mention(&Node { role: node.role, name: shorten(&node.name, 40).into(), ..Node::default() });
    Some(match (now.after.map(short), now.under.map(short)) {
        (Some(after), Some(under)) if names(&was)[1] != names(&now)[1] => format!("now after {after}, under {under}"),
        (Some(after), _) => format!("now after {after}"),
        (None, Some(under)) => format!("now first in {under}"),
        (None, None) => "now first".into(),
    })
}
