//! What changed between two stable texts, said as it matters to an agent.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};
use tabhand_snapshot::{is_field_role, quote, shorten};

use crate::baseline::Line;

/// Lines around a change in a diff.
const CONTEXT: usize = 3;
/// Past this, a diff is still right, but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(5);
/// Pairing is quadratic, and in a larger change one line is rarely the successor of another.
const MAX_PAIRED: usize = 250_000;

/// One change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Finding {
    /// Such as `control removed`.
    pub kind: &'static str,
    pub detail: String,
    pub spot: Spot,
}

/// Where a change is among the new lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spot {
    Nowhere,
    At(usize),
    /// It is gone, and this line came before it.
    After(usize),
}

/// A line of a diff: ` `, `-` or `+` and its text, or `@` between hunks.
pub(crate) type DiffLine = (char, String);

#[derive(Default)]
pub(crate) struct Comparison {
    pub findings: Vec<Finding>,
    pub diff: Vec<DiffLine>,
}

fn operations<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + DIFF_TIME))
}

pub(crate) fn compare(old: &[Line], new: &[Line]) -> Comparison {
    fn key(line: &Line) -> (&str, &str, &str) {
        (line.role, &line.name, &line.rest)
    }
    let (old_keys, new_keys): (Vec<_>, Vec<_>) = (old.iter().map(key).collect(), new.iter().map(key).collect());
    let (mut hunks, mut nested) = (Vec::new(), None);
    for operation in operations(&old_keys, &new_keys) {
        let (tag, gone, come) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            nested = nested.or(gone.zip(come).find(|(was, now)| old[*was].depth != new[*now].depth));
        } else if !is_same_prose(&old[gone.clone()], &new[come.clone()]) {
            hunks.push((come.start, gone.collect::<Vec<_>>(), come.collect::<Vec<_>>()));
        }
    }

    // A line that left one place and came to another has moved.
    let mut left: HashMap<_, Vec<usize>> = HashMap::new();
    hunks
        .iter()
        .flat_map(|(_, gone, _)| gone)
        .rev()
        .for_each(|was| left.entry((key(&old[*was]), context(old, *was))).or_default().push(*was));
    let (mut findings, mut has_moved) = (Vec::new(), vec![false; old.len()]);
    for (_, _, come) in &mut hunks {
        come.retain(|now| {
            let was = left.get_mut(&(key(&new[*now]), context(new, *now))).and_then(Vec::pop);
            was.into_iter().for_each(|was| has_moved[was] = true);
            findings.extend(was.map(|_| Finding { kind: "moved", detail: placed(new, *now), spot: Spot::At(*now) }));
            was.is_none()
        });
    }
    for (start, mut gone, mut come) in hunks {
        gone.retain(|was| !has_moved[*was]);
        for (was, now) in pair(old, new, &mut gone, &mut come) {
            let kind = change_kind(&old[was], &new[now]);
            let detail = format!("{} → {}", short(&old[was]), placed(new, now));
            findings.push(Finding { kind, detail, spot: Spot::At(now) });
        }
        for was in gone {
            let kind = if old[was].is_control() { "control removed" } else { "removed" };
            let spot = start.checked_sub(1).map_or(Spot::Nowhere, Spot::After);
            findings.push(Finding { kind, detail: placed(old, was), spot });
        }
        for now in come {
            let kind = if new[now].is_control() { "control added" } else { "added" };
            findings.push(Finding { kind, detail: placed(new, now), spot: Spot::At(now) });
        }
    }
    if let Some((_, now)) = nested.filter(|_| findings.is_empty()) {
        findings.push(Finding { kind: "moved", detail: placed(new, now), spot: Spot::At(now) });
    }
    findings.sort_by_key(|finding| !finding.kind.starts_with("control"));
    let diff = if findings.is_empty() { Vec::new() } else { diff(old, new) };
    Comparison { findings, diff }
}

/// A new wrapper may break a text into other lines.
fn is_same_prose(old: &[Line], new: &[Line]) -> bool {
    let prose = |lines: &[Line]| lines.iter().map(|line| line.name.as_str()).collect::<Vec<_>>().join(" ");
    old.iter().chain(new).all(|line| line.role == "text" && line.rest.is_empty()) && prose(old) == prose(new)
}

/// Takes out the lines that became one another, surest first.
fn pair(old: &[Line], new: &[Line], gone: &mut Vec<usize>, come: &mut Vec<usize>) -> Vec<(usize, usize)> {
    let is_even = |role: &str, gone: &[usize], come: &[usize]| {
        gone.iter().filter(|was| old[**was].role == role).count()
            == come.iter().filter(|now| new[**now].role == role).count()
    };
    let mut pairs = Vec::new();
    for round in (0..4).filter(|_| gone.len() * come.len() <= MAX_PAIRED).collect::<Vec<_>>() {
        let before = (gone.clone(), come.clone());
        gone.retain(|was| {
            let one = &old[*was];
            let is_even = round == 3 && is_even(one.role, &before.0, &before.1);
            let is_successor = |now: &usize| {
                let other = &new[*now];
                match round {
                    0 => one.role == other.role && one.name == other.name && one.text != other.text,
                    1 => one.name == other.name && !one.name.is_empty() && one.role != other.role,
                    2 => {
                        one.role == other.role
                            && one.name != other.name
                            && strsim::sorensen_dice(&one.name, &other.name) > 0.6
                    }
                    _ => one.role == other.role && one.text != other.text && is_even,
                }
            };
            let now = come.iter().position(is_successor).map(|at| come.remove(at));
            pairs.extend(now.map(|now| (*was, now)));
            now.is_none()
        });
    }
    pairs.sort_unstable();
    pairs
}

fn change_kind(was: &Line, now: &Line) -> &'static str {
    match (was.is_control(), now.is_control()) {
        _ if was.is_of_page() => "page changed",
        // Its label is what is left.
        (true, false) if is_field_role(was.role) => "control removed",
        (true, false) => "control no longer usable",
        (true, true) if now.name.is_empty() && !was.name.is_empty() => "control no longer named",
        (true, true) if was.name != now.name => "control renamed",
        (true, true) if was.role != now.role => "control's role changed",
        (true, true) if now.has_state("disabled") && !was.has_state("disabled") => "control disabled",
        (true, true) if was.has_state("disabled") && !now.has_state("disabled") => "control enabled",
        (true, true) => "control's state changed",
        (false, true) => "control added",
        (false, false) if now.name.is_empty() && !was.name.is_empty() => "no longer named",
        (false, false) if was.name != now.name => "text changed",
        (false, false) => "changed",
    }
}

fn short(line: &Line) -> String {
    shorten(&line.text, 160).into_owned()
}

/// The row, group or landmark with a name that a line is in.
fn context(lines: &[Line], index: usize) -> Option<(&str, &str)> {
    let mut depth = lines[index].depth;
    for line in lines[..index].iter().rev() {
        if depth == 0 {
            break;
        }
        if line.depth < depth && !line.name.is_empty() {
            return Some((line.role, &line.name));
        }
        depth = depth.min(line.depth);
    }
    None
}

fn placed(lines: &[Line], index: usize) -> String {
    let place = context(lines, index).map(|(role, name)| format!(" in {role} {}", quote(&shorten(name, 60))));
    // Cards have no line of their own, so the text before a control tells it from its look-alikes.
    let before = || {
        let text = lines[..index].iter().rev().find(|line| !line.is_control() && !line.name.is_empty())?;
        let is_telling = lines[index].is_control()
            && !text.is_of_page()
            && text.role != "option"
            && text.depth == lines[index].depth;
        is_telling.then(|| format!(" after {}", quote(&shorten(&text.name, 60))))
    };
    short(&lines[index]) + &place.or_else(before).unwrap_or_default()
}

fn diff(old: &[Line], new: &[Line]) -> Vec<DiffLine> {
    let written = |lines: &[Line]| lines.iter().map(|line| "  ".repeat(line.depth) + &line.text).collect::<Vec<_>>();
    let (old, new, mut lines) = (written(old), written(new), Vec::new());
    for hunk in similar::group_diff_ops(operations(&old, &new), CONTEXT) {
        lines.extend((!lines.is_empty()).then(|| ('@', String::new())));
        for (tag, gone, come) in hunk.iter().map(DiffOp::as_tag_tuple) {
            lines.extend(old[gone].iter().map(|line| (if tag == DiffTag::Equal { ' ' } else { '-' }, line.clone())));
            lines.extend(new[come].iter().filter(|_| tag != DiffTag::Equal).map(|line| ('+', line.clone())));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn findings(old: &str, new: &str) -> Vec<String> {
        let lines =
            |text: &str| text.replace('\'', "\"").lines().map(|line| Line::parse(line).unwrap()).collect::<Vec<_>>();
        let found = compare(&lines(old), &lines(new)).findings;
        found.iter().map(|it| format!("{}: {}", it.kind, it.detail).replace('"', "'")).collect()
    }

    #[test]
    fn a_change_is_named_for_what_it_does_to_an_agent() {
        let rows = "row 'Ada'\n  button 'Edit'\nrow 'Ben'\n  button 'Edit'";
        for (old, new, told) in [
            ("button 'Save'", "button (icon disk)", "control no longer named: button 'Save' → button (icon disk)"),
            ("button 'Save'", "button 'Send'", "control renamed: button 'Save' → button 'Send'"),
            ("button 'Save'", "button 'Save' [disabled]", "control disabled: button 'Save' → button 'Save' [disabled]"),
            ("link 'Help'", "text 'Help'", "control no longer usable: link 'Help' → text 'Help'"),
            (rows, "row 'Ada'\nrow 'Ben'\n  button 'Edit'", "control removed: button 'Edit' in row 'Ada'"),
            ("form 'A'\n  button 'Go'", "form 'A'\nbutton 'Go'", "moved: button 'Go' after 'A'"),
            ("text 'Gus'\nbutton 'Add'", "text 'Gus'", "control removed: button 'Add' after 'Gus'"),
            ("text 'to day'", "text 'today'", "text changed: text 'to day' → text 'today'"),
        ] {
            assert_eq!(findings(old, new), [told]);
        }
        assert_eq!(findings("text 'Total: 12'", "text 'Total:'\ntext '12'"), [""; 0]);
    }

    #[test]
    fn any_other_difference_is_found() {
        let mut random = fastrand::Rng::with_seed(4);
        let lines =
            ["row 'A'", "row 'B'", "  button 'Edit'", "  button 'Edit' [disabled]", "button 'Edit'", "link 'A'"];
        let mut page =
            || (0..random.usize(..6)).map(|_| lines[random.usize(..lines.len())]).collect::<Vec<_>>().join("\n");
        for _ in 0..3000 {
            let (old, new) = (page(), page());
            assert_eq!(findings(&old, &new).is_empty(), old == new, "{old}\n--\n{new}");
        }
    }
}
