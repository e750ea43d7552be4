//! What changed between two pages' lines, said as it matters to an agent.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};
use tabhand_snapshot::is_field_role;

use crate::describe::Pages;
use crate::finding::Change;
use crate::line::Line;

/// Lines around a change in a diff.
const CONTEXT: usize = 3;
/// Past this, a diff is still right, but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(5);
/// Pairing is quadratic, and in a larger change one line is rarely the successor of another.
const MAX_PAIRED: usize = 250_000;

/// A line of a diff: ` `, `-` or `+` and its text, or `@` between hunks.
pub(crate) type DiffLine = (char, String);

#[derive(Default)]
pub(crate) struct Comparison {
    pub changes: Vec<Change>,
    pub diff: Vec<DiffLine>,
}

/// What makes two lines the same. Depth is left out, so that a new wrapper is one line and not all that it holds.
fn key(line: &Line) -> (&str, &str, &str, Option<&str>, Option<&str>) {
    (line.role, &line.name, &line.rest, line.target.as_deref(), line.sends.as_deref())
}

pub(crate) fn operations<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + DIFF_TIME))
}

/// `inkless` are the texts that the new page draws with no ink.
pub(crate) fn compare(old: &[Line], new: &[Line], inkless: &[String]) -> Comparison {
    let pages = Pages::new(old, new, inkless);
    let plain = compare_with(&pages, old, new, &HashSet::new());
    // A hint makes no difference, but one that stayed tells which of two unnamed controls has changed.
    let hinted = |lines| <[Line]>::iter(lines).filter(|line| line.name.is_empty()).map(|line| line.text.as_str());
    let before: HashSet<_> = hinted(old).collect();
    let kept: HashSet<_> = hinted(new).filter(|text| text.contains('(') && before.contains(text)).collect();
    let with_hints = (!plain.changes.is_empty() && !kept.is_empty()).then(|| compare_with(&pages, old, new, &kept));
    with_hints.filter(|it| it.changes.len() <= plain.changes.len()).unwrap_or(plain)
}

/// Lines whose text is one of `anchors` match only their like.
fn compare_with(pages: &Pages, old: &[Line], new: &[Line], anchors: &HashSet<&str>) -> Comparison {
    let keys = |lines| -> Vec<_> { <[Line]>::iter(lines).map(|line| (key(line), anchors.get(&*line.text))).collect() };
    let operations = operations(&keys(old), &keys(new));
    let (mut changes, mut hunks, mut nested) = (Vec::new(), Vec::new(), None);
    for (tag, gone, come) in operations.iter().map(DiffOp::as_tag_tuple) {
        if tag == DiffTag::Equal {
            changes.extend(gone.clone().zip(come.clone()).flat_map(|(was, now)| pages.obstacles(was, now)));
            nested = nested.or(gone.zip(come).find(|(was, now)| old[*was].depth != new[*now].depth));
        } else if !is_same_prose(&old[gone.clone()], &new[come.clone()]) {
            hunks.push((come.start, gone.collect::<Vec<_>>(), come.collect::<Vec<_>>()));
        }
    }

    // A line that left one place and came to another has moved.
    let mut left: HashMap<_, Vec<usize>> = HashMap::new();
    for was in hunks.iter().flat_map(|(_, gone, _)| gone).rev() {
        left.entry((key(&old[*was]), pages.old.row(*was))).or_default().push(*was);
    }
    let mut has_moved = vec![false; old.len()];
    for (_, _, come) in &mut hunks {
        come.retain(|now| {
            let Some(was) = left.get_mut(&(key(&new[*now]), pages.new.row(*now))).and_then(Vec::pop) else {
                return true;
            };
            has_moved[was] = true;
            changes.extend(pages.obstacles(was, *now).chain([pages.moved(was, *now)]));
            false
        });
    }
    for (start, mut gone, mut come) in hunks {
        gone.retain(|was| !has_moved[*was] && !pages.old.is_echo(*was));
        come.retain(|now| !pages.new.is_echo(*now));
        for (was, now) in pair(old, new, &mut gone, &mut come) {
            changes.extend(pages.changed(was, now).into_iter().chain(pages.obstacles(was, now)));
        }
        changes.extend(gone.into_iter().map(|was| pages.removed(was, start)));
        changes.extend(come.into_iter().map(|now| pages.added(now)));
    }
    let nested = nested.filter(|_| changes.is_empty());
    changes.extend(nested.map(|(was, now)| pages.moved(was, now)));
    let diff = if changes.is_empty() { Vec::new() } else { diff(old, new, anchors, nested.is_some()) };
    Comparison { changes, diff }
}

/// A new wrapper may break a text into other lines.
fn is_same_prose(old: &[Line], new: &[Line]) -> bool {
    let prose = |lines: &[Line]| lines.iter().map(|line| line.name.as_str()).collect::<Vec<_>>().join(" ");
    old.iter().chain(new).all(|line| line.role == "text" && line.rest.is_empty() && !line.is_unseen)
        && prose(old) == prose(new)
}

/// Takes out the lines that became one another, surest first.
fn pair(old: &[Line], new: &[Line], gone: &mut Vec<usize>, come: &mut Vec<usize>) -> Vec<(usize, usize)> {
    let rules: [fn(&Line, &Line) -> bool; 5] = [
        |one, other| one.role == other.role && one.name == other.name,
        |one, other| {
            one.role == other.role && one.target == other.target && one.target.as_deref().is_some_and(is_specific)
        },
        |one, other| one.name == other.name && !one.name.is_empty() && !one.is_of_page() && !other.is_of_page(),
        |one, other| one.role == other.role && strsim::sorensen_dice(&one.name, &other.name) > 0.6,
        |one, other| {
            one.is_control()
                && other.is_control()
                && is_field_role(one.role) == is_field_role(other.role)
                && extends(&one.name, &other.name)
        },
    ];
    let mut pairs = Vec::new();
    for is_successor in rules.iter().filter(|_| gone.len() * come.len() <= MAX_PAIRED).collect::<Vec<_>>() {
        gone.retain(|was| {
            let one = &old[*was];
            let at = come.iter().position(|now| is_successor(one, &new[*now]) && key(one) != key(&new[*now]));
            pairs.extend(at.map(|at| (*was, come.remove(at))));
            at.is_none()
        });
    }
    // What is left pairs up by place. Among other changes that is a guess, which is not made for a named control.
    let is_one_for_one = gone.iter().map(|was| old[*was].role).eq(come.iter().map(|now| new[*now].role));
    let mut by_role: HashMap<_, (Vec<_>, Vec<_>)> = HashMap::new();
    gone.iter().for_each(|was| by_role.entry(old[*was].role).or_default().0.push(*was));
    come.iter().for_each(|now| by_role.entry(new[*now].role).or_default().1.push(*now));
    for (before, after) in by_role.into_values().filter(|(before, after)| before.len() == after.len()) {
        let is_fair = |(was, now): &(usize, usize)| {
            (is_one_for_one || !old[*was].is_control() || old[*was].name.is_empty())
                && key(&old[*was]) != key(&new[*now])
        };
        pairs.extend(before.into_iter().zip(after).filter(is_fair));
    }
    let (paired_old, paired_new): (HashSet<_>, HashSet<_>) = pairs.iter().copied().unzip();
    gone.retain(|was| !paired_old.contains(was));
    come.retain(|now| !paired_new.contains(now));
    pairs.sort_unstable();
    pairs
}

/// Whether one name is the other with more words after it.
fn extends(one: &str, other: &str) -> bool {
    let rest = one.strip_prefix(other).or(other.strip_prefix(one));
    !one.is_empty() && !other.is_empty() && rest.is_some_and(|rest| rest.starts_with(' '))
}

/// Many links share `#`, and a form's buttons share its action.
fn is_specific(target: &str) -> bool {
    target.starts_with('/') || target.starts_with("http")
}

fn diff(old: &[Line], new: &[Line], anchors: &HashSet<&str>, by_depth: bool) -> Vec<DiffLine> {
    let keys = |lines| -> Vec<_> {
        <[Line]>::iter(lines)
            .map(|line| {
                (key(line), anchors.get(&*line.text), line.obstacle, line.is_unseen, by_depth.then_some(line.depth))
            })
            .collect()
    };
    let mut lines = Vec::new();
    for hunk in similar::group_diff_ops(operations(&keys(old), &keys(new)), CONTEXT) {
        lines.extend((!lines.is_empty()).then(|| ('@', String::new())));
        for (tag, gone, come) in hunk.iter().map(DiffOp::as_tag_tuple) {
            lines.extend(old[gone].iter().filter(|_| tag != DiffTag::Equal).map(|line| ('-', line.written())));
            lines.extend(new[come].iter().map(|line| (if tag == DiffTag::Equal { ' ' } else { '+' }, line.written())));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Finding;

    fn compared(old: &str, new: &str) -> Comparison {
        let lines =
            |text: &str| text.replace('\'', "\"").lines().map(|line| Line::parse(line).unwrap()).collect::<Vec<_>>();
        compare(&lines(old), &lines(new), &["Faded away".into()])
    }

    fn findings(old: &str, new: &str) -> Vec<String> {
        let found = Finding::group(compared(old, new).changes);
        found.iter().map(|it| format!("{}: {}", it.kind().name, it.detail()).replace('"', "'")).collect()
    }

    #[test]
    fn a_change_is_named_for_what_it_does_to_an_agent() {
        let rows = "row 'Ada'\n  button 'Edit'\nrow 'Ben'\n  button 'Edit'";
        for (old, new, told) in [
            ("button 'Save'", "button (icon disk)", "control no longer named: button 'Save' → button (icon disk)"),
            ("button 'Save'", "button 'Send'", "control renamed: button 'Save' → button 'Send'"),
            ("button 'Save'", "button 'Save' [disabled]", "control disabled: button 'Save' → button 'Save' [disabled]"),
            ("button 'Save'", "button 'Save' [covered]", "control covered: button 'Save'"),
            ("button 'Save'", "button 'Save' [no-pointer]", "control takes no pointer: button 'Save'"),
            ("link 'Help' -> '/a'", "link 'Help' -> '/b'", "control leads elsewhere: link 'Help' from '/a' to '/b'"),
            ("textbox 'A' = 'x'", "textbox 'A'", "control's value changed: textbox 'A' = 'x' → textbox 'A'"),
            ("title: 'A'", "title: 'A'\nexception: 'Error: x'", "uncaught exception: 'Error: x'"),
            ("button 'A'\nbutton (icon b)", "button\nbutton (icon b)", "control no longer named: button 'A' → button"),
            ("link 'Pick'", "button 'Pick all'", "control renamed: link 'Pick' → button 'Pick all'"),
            ("link 'Help'", "text 'Help'", "control no longer usable: link 'Help' → text 'Help'"),
            (rows, "row 'Ada'\nrow 'Ben'\n  button 'Edit'", "control removed: button 'Edit' in row 'Ada'"),
            ("form 'A'\n  button 'Go'", "form 'A'\nbutton 'Go'", "moved: button 'Go' after 'A'"),
            ("text 'Gus'\nbutton 'Add'", "text 'Gus'", "control removed: button 'Add' after 'Gus'"),
            ("textbox [sends 'q']", "textbox [sends 's']", "field renamed: textbox sends 's' in place of 'q'"),
            ("button [sends 'a&b']", "button [sends 'a']", "field no longer sent: button no longer sends 'b'"),
            ("combobox\n  option 'A'", "combobox", "option removed: option 'A'"),
            ("option 'A'", "option 'A' [disabled]", "option disabled: option 'A' → option 'A' [disabled]"),
            ("text 'Due'", "text 'Due' [unseen]", "text cannot be seen: text 'Due'"),
            ("text 'Faded away'", "", "text cannot be seen: text 'Faded away'"),
            ("", "failed: 'script GET /a.js 404'", "request failed: 'script GET /a.js 404'"),
            (
                "link 'A'\nbutton 'B'",
                "link 'A' [covered]\nbutton 'B' [covered]",
                "control covered: link 'A', and 1 more like it",
            ),
            ("text 'to day'", "text 'today'", "text changed: text 'to day' → text 'today'"),
        ] {
            assert_eq!(findings(old, new), [told]);
        }
    }

    #[test]
    fn broken_lines_and_guessed_hints_make_no_difference() {
        for (old, new) in [
            ("text 'Total: 12'", "text 'Total:'\ntext '12'"),
            ("button (icon sc bd va)", "button (icon sc gs tcuz)"),
            ("button", "button (icon gear)"),
            ("group 'Ship'\n  textbox", "group 'Ship'\n  text 'Ship'\n  textbox"),
            ("textbox (near 'Age') (icon a, email)", "textbox (email)"),
        ] {
            assert_eq!(findings(old, new), [""; 0]);
        }
    }

    #[test]
    fn a_new_landmark_is_one_line() {
        let (old, new) = ("heading 'A'\nform 'B'\n  button 'C'", "main\n  heading 'A'\n  form 'B'\n    button 'C'");
        assert_eq!(findings(old, new), ["added: main"]);
        assert_eq!(compared(old, new).diff.iter().filter(|(mark, _)| *mark != ' ').count(), 1);
    }

    #[test]
    fn one_change_in_fifty_rows_is_one_finding_and_hides_no_other() {
        let table = |row: &dyn Fn(u32) -> String| (0..50).map(row).collect::<Vec<_>>().join("\n");
        let old = table(&|n| format!("row 'user{n} | x'\n  checkbox\n  link 'user{n}' -> '/u/{n}'"));
        let new = table(&|n| {
            let odd = if n == 7 { "\n  button 'Purge'" } else { "" };
            format!("row 'user{n} | x | y{n}'\n  checkbox 'Select user{n}'\n  link 'user{n}' -> '/user/{n}'{odd}")
        });
        let found = findings(&old, &new);
        assert_eq!(found.len(), 4, "{found:#?}");
        assert!(found[0].starts_with("control leads elsewhere") && found[2].contains("button 'Purge'"), "{found:#?}");
        assert_eq!(found.iter().filter(|it| it.ends_with("and 49 more like it")).count(), 3, "{found:#?}");
    }

    #[test]
    fn unrelated_controls_are_not_taken_for_one_another() {
        let found = findings("link 'Remove all'", "button 'Clear'\nlink 'Add another group'");
        assert!(found.len() == 3 && found[0] == "control removed: link 'Remove all'", "{found:#?}");
    }

    #[test]
    fn any_other_difference_is_found() {
        let mut random = fastrand::Rng::with_seed(4);
        #[rustfmt::skip]
        let lines = [
            "row 'A'", "row 'B'", "  button 'Edit'", "  button 'Edit' [disabled]", "button 'Edit'", "link 'A'",
            "link 'A' -> '/a'", "link 'B' -> '/a'", "link 'A' [covered]", "link 'A' [no-pointer]", "exception: 'A'",
            "link 'A' [unseen]", "button 'Edit' [sends 'a']", "button 'Edit' [form-blocked]", "failed: 'A'", "option 'A'",
        ];
        let mut page =
            || (0..random.usize(..5)).map(|_| lines[random.usize(..lines.len())]).collect::<Vec<_>>().join("\n");
        for _ in 0..5000 {
            let (old, new) = (page(), page());
            assert_eq!(findings(&old, &new).is_empty(), old == new, "{old}\n--\n{new}");
        }
    }
}
