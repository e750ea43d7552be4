//! Reads a whole table. One that draws only what is in sight is scrolled to its end, and put back.

use std::time::Duration;

use tabhand_snapshot::{Handle, Node, Sheet, Source, Table, source_around, sources};
use tokio::time::Instant;

use crate::boxed;
use crate::facts::{Problem, Step, Target};
use crate::observe::Observer;
use crate::protocol::{Observe, Point, Sweep, Swept};

/// How long scrolling through a table may take, beyond the deadline of a call.
pub(crate) const MAX_SWEEP: Duration = Duration::from_secs(300);
/// Each reading overlaps the last, so that no row falls between them.
const STEP_SHARE: f64 = 0.9;

/// A table, and what else the reply says of it.
pub(crate) struct TableRead {
    pub table: Table,
    /// How many rows the page says there are.
    pub total: Option<u32>,
    /// The page's other tables, if none was named.
    pub others: Vec<Node>,
}

fn request() -> Observe {
    Observe { positions: true, ..Observe::default() }
}

fn target_of(handle: Handle) -> Option<Target> {
    let Handle::Node { document, id } = handle else { return None };
    Some(Target { document, id, number: 0 })
}

#[boxed]
pub(crate) async fn read_table(page: &mut Observer, written: Option<&str>) -> Step<TableRead> {
    let whole = page.observe(&request(), None).await?.root;
    let (within, mut others);
    let source = match written {
        None => {
            others = sources(&whole);
            (!others.is_empty()).then(|| others.remove(0))
        }
        Some(written) => {
            let target = page.await_target(written).await?;
            within = page.observe(&request(), Some(target)).await?.root;
            let (around, inside) = (source_around(&whole, target.handle()), sources(&within).into_iter().next());
            others = Vec::new();
            // The whole page also knows the scroll box and the header that stand outside the element.
            let same = |inside: &Source| inside.node.handle.and_then(|handle| source_around(&whole, handle));
            let is_itself = |around: &Source| around.node.handle == Some(target.handle());
            around.clone().filter(is_itself).or(inside.map(|inside| same(&inside).unwrap_or(inside))).or(around)
        }
    };
    let source = source.ok_or(Problem::NoTable { was_named: written.is_some() })?;
    let mut sheet = Sheet::default();
    match source.partial.and_then(target_of) {
        Some(target) => sweep(page, &target, &source, &mut sheet).await?,
        None => _ = sheet.add(&source, None),
    }
    let others = others.iter().filter(|other| other.is_table());
    let others = others.map(|other| Node { children: Vec::new(), ..other.node.clone() }).collect();
    let (mut table, total) = (sheet.finish(), source.node.details().total);
    table.total = total.filter(|total| *total as usize > table.rows.len());
    Ok(TableRead { table, total, others })
}

async fn sweep(page: &mut Observer, target: &Target, first: &Source<'_>, sheet: &mut Sheet) -> Step<()> {
    let start = page.call_on(target, &Sweep { to: None, settles: false }).await?;
    let swept = read_all(page, target, first, sheet).await;
    let put_back = page.call_on(target, &Sweep { to: Some(start.at), settles: false }).await;
    swept.and(put_back)?;
    match sheet.missing_rows() {
        0 => Ok(()),
        missing => Err(Problem::RowsNotDrawn(missing).into()),
    }
}

async fn read_all(page: &mut Observer, target: &Target, first: &Source<'_>, sheet: &mut Sheet) -> Step<()> {
    let limit = Instant::now() + MAX_SWEEP;
    let columns = first.node.details().position.across as usize;
    let hides_columns = first.rows.iter().all(|row| row.children.len() < columns);
    // Its header may be a table of its own, outside what is read again.
    sheet.add(&first.only_header(), None);
    let (mut to, mut last) = (Point { x: 0.0, y: 0.0 }, None);
    loop {
        let Swept { at, size, end } = read_at(page, target, to, sheet).await?;
        let has_moved = last.replace((at.x, at.y)) != Some((at.x, at.y));
        to = if has_moved && hides_columns && at.x + 1.0 < end.x {
            Point { x: at.x + size.x * STEP_SHARE / 2.0, y: at.y }
        } else if has_moved && at.y + 1.0 < end.y {
            Point { x: 0.0, y: at.y + size.y * STEP_SHARE }
        } else {
            return Ok(());
        };
        if Instant::now() > limit {
            return Err(Problem::TableTooLong { rows: sheet.row_count(), after: MAX_SWEEP }.into());
        }
    }
}

/// If nothing new is drawn there at once, it waits for the page's work and reads again.
async fn read_at(page: &mut Observer, target: &Target, to: Point, sheet: &mut Sheet) -> Step<Swept> {
    let mut settles = false;
    loop {
        let swept = page.call_on(target, &Sweep { to: Some(to), settles }).await?;
        let root = page.observe(&request(), Some(*target)).await?.root;
        let has_new = sources(&root).first().is_some_and(|source| sheet.add(source, Some(swept.at.y.round() as i64)));
        if has_new || std::mem::replace(&mut settles, true) {
            return Ok(swept);
        }
    }
}
