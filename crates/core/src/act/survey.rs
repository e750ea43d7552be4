//! Reads a grid that is drawn on a canvas, or the values of a chart. The page script says where the pointer goes.

use tabhand_backend::Input;
use tabhand_snapshot::{Cell, Grid, Handle, Missing, Node, Paint, Sheet, Table, sources};

use super::Action;
use super::aim::Purpose;
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Remark, Step, Target, invalid};
use crate::observe::Observer;
use crate::protocol::{BeginSurvey, NextSurveyMove, SurveyMove, Surveyed};

/// This many cards are what a page is about, and a chart beside them only sums them up.
const MANY_CARDS: usize = 12;

/// The lines of the drawn grids and charts: grids first, and of each the largest first.
pub(crate) fn drawn_tables(root: &Node) -> Vec<Node> {
    fn collect(node: &Node, found: &mut Vec<Node>) {
        let Node { role, name, flags, handle, details, children } = node;
        if node.details().paint.is_some_and(Paint::has_table) {
            let (name, details) = (name.clone(), details.clone());
            found.push(Node { role, name, flags: *flags, handle: *handle, details, children: Vec::new() });
        }
        children.iter().for_each(|child| collect(child, found));
    }
    let mut found = Vec::new();
    collect(root, &mut found);
    found.sort_by_key(|node| {
        let area = node.details().size.map_or(0, |(width, height)| u64::from(width) * u64::from(height));
        (node.details().paint == Some(Paint::Chart), std::cmp::Reverse(area))
    });
    found
}

/// The table that is drawn at the target. With none, the page's largest, unless the page has one of elements.
#[boxed]
pub(crate) async fn drawn_table(
    page: &mut Observer,
    whole: &Node,
    target: Option<Target>,
) -> Step<Option<(Table, Vec<Remark>)>> {
    let mut others = if target.is_none() { drawn_tables(whole) } else { Vec::new() };
    let paint = others.first().and_then(|first| first.details().paint);
    let target = match (target, others.first().and_then(|first| first.handle)) {
        (Some(target), _) => target,
        (None, Some(Handle::Node { document, id })) => {
            let written = sources(whole);
            let has_cards = paint == Some(Paint::Chart) && written.iter().any(|it| it.rows.len() >= MANY_CARDS);
            let written = written.iter().filter(|source| source.is_table() && source.rows.len() > 1);
            if has_cards || (written.clone().next().is_some() && paint != Some(Paint::Sheet)) {
                return Ok(None);
            }
            others.remove(0);
            others.extend(written.map(|source| source.alone()));
            Target { document, id, number: 0 }
        }
        _ => return Ok(None),
    };
    if !page.call_on(&target, &BeginSurvey {}).await? {
        return Ok(None);
    }
    let Surveyed { rows, has_header, doubt } = survey(&mut Action::begin(page)?, &target).await?;
    if rows.is_empty() {
        let why = "that picture has no rows, and showed no tooltip under the pointer. Use browser_vision.";
        return Err(invalid(ErrorKind::NotFound, why));
    }
    let vault = page.browser().vault();
    let cell = |mut text: String| {
        vault.mask(&mut text);
        Cell::from(text)
    };
    let rows = rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect();
    let (sheet, titles) = Sheet::of_grid(Grid { rows, starts_with_header: has_header, ..Grid::default() })?;
    let mut table = sheet.finish(None)?;
    table.missing.extend(doubt.map(|_| Missing::Unshown));
    let mut remarks = Vec::from_iter(doubt.map(Remark::Surveyed));
    remarks.extend((!titles.is_empty()).then_some(Remark::Titles(titles)));
    remarks.extend(others.into_iter().map(Remark::OtherTable));
    Ok(Some((table, remarks)))
}

async fn survey(action: &mut Action<'_>, target: &Target) -> Step<Surveyed> {
    action.frame = action.frame_of(target)?;
    loop {
        let (point, wheel) = match action.page.call_on(&target.beside(0), &NextSurveyMove {}).await? {
            SurveyMove::End { read } => return Ok(read),
            SurveyMove::Hover { point } => (point, None),
            SurveyMove::Wheel { point, by: (right, down) } => (point, Some(Input::Wheel(right, down))),
        };
        let points = action.carry_up(target, point, Purpose::Point).await?;
        action.input(&Vec::from_iter(std::iter::once(Input::Move(points)).chain(wheel))).await?;
    }
}
