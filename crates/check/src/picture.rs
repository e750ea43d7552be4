//! Takes the pictures of the places where a page has changed.

use std::path::Path;

use tabhand_backend::Rect;
use tabhand_core::{Result, Task, inspect};
use tabhand_snapshot::{Handle, Node};

use crate::before::{Before, Whereabouts};
use crate::finding::{Finding, Spot};
use crate::report::{Mark, Place, View};
use crate::stable::Seen;

/// More marks than this would hide the picture, and more places would bury the findings.
const MAX_MARKS: usize = 60;
const MAX_MARKS_A_FINDING: usize = 10;
const MAX_PLACES: usize = 6;

/// Whether the page may be scrolled or drawn whole for a picture. That can make it load more, which a flow's next
/// snapshot would see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Care {
    KeepStill,
    MayMove,
}

/// One change, with the element that stands for it.
struct Sought {
    number: usize,
    is_gone: bool,
    handle: Handle,
    was: Option<usize>,
}

/// The node of a line, or of the nearest one that has an element. `true` if that only stands beside the change.
fn node_at(seen: &Seen, spot: Spot) -> Option<(&Node, bool)> {
    let node = |at: usize| {
        seen.nodes[at].as_ref().filter(|it| it.handle.is_some() || (it.role != "option" && !it.name.is_empty()))
    };
    let near = |at: usize| (0..=at).rev().chain(at + 1..seen.nodes.len()).find_map(node);
    match spot {
        Spot::At(at) if seen.nodes.get(at)?.is_some() => Some((near(at)?, false)),
        Spot::After(at) if at < seen.nodes.len() => Some((near(at)?, true)),
        _ => None,
    }
}

/// One for each screen that has changes, the worst first. With no change that has a place, the screen as it is.
pub(crate) async fn places(
    task: &mut Task,
    findings: &[Finding],
    seen: Option<&Seen>,
    before: Option<&Before>,
    care: Care,
) -> Result<Vec<Place>> {
    // The first change of each finding comes before any repeat.
    let nth =
        |nth: usize| findings.iter().zip(1..).filter_map(move |(it, number)| Some((it.changes().get(nth)?, number)));
    let changes = (0..MAX_MARKS_A_FINDING).flat_map(nth);
    let spots: Vec<_> =
        changes.filter_map(|(it, number)| Some((number, it.was, node_at(seen?, it.spot)?))).take(MAX_MARKS).collect();
    let handles = inspect::handles(task, &spots.iter().map(|(.., (node, _))| *node).collect::<Vec<_>>()).await?;
    let sought = spots.into_iter().zip(handles);
    let mut left: Vec<_> = sought
        .filter_map(|((number, was, (_, is_gone)), handle)| Some(Sought { number, is_gone, handle: handle?, was }))
        .collect();

    let mut places = Vec::new();
    for _ in 0..MAX_PLACES {
        let middle = left.first().map(|it| it.handle).filter(|_| care == Care::MayMove);
        let shot = inspect::screen_shot(task, middle, &left.iter().map(|it| it.handle).collect::<Vec<_>>()).await?;
        let (here, elsewhere): (Vec<_>, Vec<_>) = left.into_iter().partition(|it| shot.boxes.contains_key(&it.handle));
        left = elsewhere;
        left.retain(|it| Some(it.handle) != middle && !here.iter().any(|shown| shown.number == it.number));
        let mark = |it: &Sought| Mark { number: it.number, is_gone: it.is_gone, rect: shot.boxes[&it.handle] };
        let marks: Vec<_> = here.iter().map(mark).collect();
        let focus: Vec<_> = marks.iter().map(|mark| mark.rect).collect();
        if !marks.is_empty() || (places.is_empty() && (left.is_empty() || middle.is_none())) {
            let before = before.and_then(|before| view_before(before, &here, &focus, shot.top));
            places.push(Place { before, now: View { strips: shot.strips, marks, focus } });
        }
        if left.is_empty() || middle.is_none() {
            break;
        }
    }
    Ok(places)
}

/// The same lines in the earlier picture, or else the same part of the page. `None` if that picture lacks them.
fn view_before(before: &Before, changes: &[Sought], now: &[Rect], top: f64) -> Option<View> {
    let whereabouts = |it: &Sought| it.was.and_then(|was| before.places.get(was).copied());
    let mark = |it: &Sought| match whereabouts(it)? {
        Whereabouts::At(rect) => Some(Mark { number: it.number, is_gone: false, rect }),
        _ => None,
    };
    let marks: Vec<_> = changes.iter().filter_map(mark).collect();
    let same_part = |rect: &Rect| Rect { y: rect.y + top - before.top, ..*rect };
    let place = |(it, now): (&Sought, &Rect)| match whereabouts(it) {
        Some(Whereabouts::At(rect)) => Some(rect),
        Some(Whereabouts::Outside) => None,
        Some(Whereabouts::Unknown) | None => Some(same_part(now)),
    };
    let focus: Vec<_> = changes.iter().zip(now).filter_map(place).collect();
    if focus.is_empty() && !changes.is_empty() {
        return None;
    }
    Some(View { strips: before.strips(), marks, focus })
}

/// Keeps the page's picture beside the baseline that has this fingerprint. Returns why it could not.
pub(crate) async fn keep(
    task: &mut Task,
    seen: &Seen,
    fingerprint: String,
    baseline: &Path,
    care: Care,
) -> Option<String> {
    let handles: Vec<_> = seen.nodes.iter().flatten().filter_map(|node| node.handle).collect();
    let shot = match care {
        Care::KeepStill => inspect::screen_shot(task, None, &handles).await,
        Care::MayMove => inspect::page_shot(task, &handles).await,
    };
    match shot {
        Ok(shot) => {
            Before::new(fingerprint, &shot, &seen.nodes).write(baseline).err().map(|error| error.kind().to_string())
        }
        Err(error) => Some(error.to_string()),
    }
}
