//! Reads one page of a table. One that draws only what is in sight is scrolled to its end, and put back.

use std::time::Duration;

use tabhand_snapshot::{Added, Handle, Node, Sheet, Source, TooLarge, source_around, sources};
use tokio::time::Instant;

use crate::facts::{Fault, Problem, Step, Target};
use crate::observe::Observer;
use crate::protocol::{LoadMore, LookAround, Mention, Observe, Patience, Point, Surroundings, Sweep, Swept};

/// How long scrolling through a table, or turning its pages, may take beyond the deadline of a call.
pub(crate) const MAX_SWEEP: Duration = Duration::from_secs(300);
/// Each reading overlaps the last, so that no row falls between them.
const STEP_SHARE: f64 = 0.9;
/// A grid that fetches its rows in blocks is followed for this many at least. It may be a feed with no end.
const MIN_LOADS: usize = 20;
/// Placeholders that outlast this many changes to their table are there to stay.
const MAX_WAITS: usize = 4;

/// Which table to read.
#[derive(Clone, Copy)]
pub(crate) enum Which<'a> {
    Largest,
    /// The one that is, holds or lies around this element.
    At(Target),
    /// The one that was read before, though the page has drawn it anew.
    Like(&'a Mark),
}

/// How to know a table again.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    handle: Option<Handle>,
    likeness: String,
    /// How many with that likeness come before it, if it was not the largest of them.
    rank: Option<usize>,
}

/// The rows that a table shows without a click, and what the page says of the rest.
pub(crate) struct TablePage {
    pub sheet: Sheet,
    pub mark: Mark,
    /// How many rows the page says there are.
    pub total: Option<u32>,
    /// The control that shows more, and its document.
    pub next: Option<(Mention, u32)>,
    pub has_earlier: bool,
    /// Whether it was still loading more as it was scrolled.
    pub is_growing: bool,
    /// Whether no rows could be made out at some place that it was scrolled to.
    pub has_gaps: bool,
    pub decimal_mark: Option<char>,
    /// The page's other tables, if none was named.
    pub others: Vec<Node>,
}

impl From<TooLarge> for Fault {
    fn from(_: TooLarge) -> Self {
        Problem::TableTooLarge.into()
    }
}

fn target_of(handle: Handle) -> Option<Target> {
    let Handle::Node { document, id } = handle else { return None };
    Some(Target { document, id, number: 0 })
}

/// All of the page, or one element, as tables are read from it.
pub(crate) async fn observe_tables(page: &mut Observer, scope: Option<Target>) -> Step<Node> {
    Ok(page.observe(&Observe { positions: true, links: true, ..Observe::default() }, scope).await?.root)
}

impl Mark {
    /// `all` has the largest first.
    fn of(source: &Source<'_>, all: &[Source<'_>]) -> Self {
        let likeness = source.likeness();
        let alike: Vec<usize> = all.iter().filter(|it| it.likeness() == likeness).map(|it| it.order).collect();
        let is_largest = !source.is_table() && alike.first() == Some(&source.order);
        let rank = (!is_largest).then(|| alike.iter().filter(|order| **order < source.order).count());
        Self { handle: source.node.handle, likeness, rank }
    }

    fn find<'a>(&self, mut all: Vec<Source<'a>>) -> Option<Source<'a>> {
        all.retain(|source| source.likeness() == self.likeness);
        if self.rank.is_some() {
            all.sort_by_key(|source| source.order);
        }
        let same = all.iter().position(|source| self.handle.is_some() && source.node.handle == self.handle);
        all.into_iter().nth(same.or(self.rank).unwrap_or(0))
    }
}

/// `whole` is a fresh observation. A feed is scrolled to its end `loads` times. `sheet` is empty.
pub(crate) async fn read_table(
    page: &mut Observer,
    whole: Node,
    which: Which<'_>,
    loads: usize,
    sheet: Sheet,
) -> Step<TablePage> {
    let again = sheet.fresh();
    let (first, unswept) = read_shown(page, &whole, which, loads, sheet).await?;
    let is_counted = first.total.is_some_and(|total| total as usize <= first.sheet.row_count());
    let Some(holder) = unswept.filter(|_| first.next.is_none() && !is_counted) else { return Ok(first) };
    let (limit, mut loaded) = (Instant::now() + MAX_SWEEP, 0);
    while loaded < loads && Instant::now() < limit && page.call_on(&holder, &LoadMore {}).await? {
        loaded += 1;
    }
    if loaded == 0 {
        return Ok(first);
    }
    let whole = observe_tables(page, None).await?;
    let (later, _) = read_shown(page, &whole, Which::Like(&first.mark), loads, again).await?;
    let has_grown = later.sheet.row_count() > first.sheet.row_count();
    let is_growing = later.is_growing || (has_grown && (loaded == loads || Instant::now() >= limit));
    Ok(TablePage { is_growing, others: first.others, ..later })
}

/// Also returns what holds the rows, unless it was scrolled to its end.
async fn read_shown(
    page: &mut Observer,
    whole: &Node,
    which: Which<'_>,
    loads: usize,
    mut sheet: Sheet,
) -> Step<(TablePage, Option<Target>)> {
    let all = sources(whole);
    let within;
    let source = match which {
        Which::Largest => all.first().cloned(),
        Which::Like(mark) => mark.find(all.clone()),
        Which::At(target) => {
            within = observe_tables(page, Some(target)).await?;
            let (around, inside) = (source_around(whole, target.handle()), sources(&within).into_iter().next());
            // The whole page also knows the scroll box and the header that stand outside the element.
            let same = |inside: &Source| source_around(whole, inside.anchor()?.0);
            let is_itself = |around: &Source| around.node.handle == Some(target.handle());
            around.clone().filter(is_itself).or(inside.map(|inside| same(&inside).unwrap_or(inside))).or(around)
        }
    };
    let source = source.ok_or(Problem::NoTable { was_named: matches!(which, Which::At(_)) })?;
    let (mut around, mut holder) = (Surroundings::default(), None);
    if let Some((anchor, is_row)) = source.anchor().and_then(|(handle, is_row)| Some((target_of(handle)?, is_row))) {
        around = page.call_on(&anchor, &LookAround { is_row }).await?;
        holder = Some(anchor.beside(around.holder));
    }
    let empty = sheet.fresh();
    let is_loading = sheet.add(&source, None)?.has_placeholders;
    let scrolled = source.partial.and_then(target_of).or(holder.filter(|_| around.has_blank_room || is_loading));
    let (mut is_growing, mut has_gaps) = (false, false);
    if let Some(target) = scrolled {
        let mut sweeper = Sweeper {
            page,
            target,
            first: &source,
            sheet: empty,
            is_patient: true,
            lacks_rows: false,
            has_gaps: false,
        };
        is_growing = sweeper.sweep(loads.max(MIN_LOADS)).await?;
        (sheet, has_gaps) = (sweeper.sheet, sweeper.has_gaps);
    }
    // A count nearby is this table's if it counts as many rows.
    let rows = sheet.row_count();
    let is_its = |(from, to, total): &&(u32, u32, u32)| {
        from <= to && to <= total && rows.abs_diff((to - from) as usize + 1) <= rows.min(8) / 8
    };
    let range = around.ranges.iter().find(is_its);
    let others = all.iter().skip(1).filter(|other| other.is_table() && matches!(which, Which::Largest));
    let read = TablePage {
        mark: Mark::of(&source, &all),
        total: range.map(|(.., total)| *total).or(source.node.details().total),
        next: around.next.zip(holder.map(|it| it.document)).filter(|_| range.is_none_or(|(_, to, total)| to < total)),
        has_earlier: range.map_or(around.has_earlier, |(from, ..)| *from > 1),
        is_growing,
        has_gaps,
        decimal_mark: around.decimal_mark.chars().next(),
        others: others.map(|other| other.alone()).collect(),
        sheet,
    };
    Ok((read, holder.filter(|_| scrolled.is_none())))
}

struct Sweeper<'a> {
    page: &'a mut Observer,
    target: Target,
    first: &'a Source<'a>,
    sheet: Sheet,
    /// Whether rows that seem to be loading are waited for. Not once they have turned out to be the data.
    is_patient: bool,
    /// Whether the latest reading found no table, and whether any place was left so.
    lacks_rows: bool,
    has_gaps: bool,
}

impl Sweeper<'_> {
    async fn scroll(&self, to: Option<Point>, patience: Patience) -> Step<Swept> {
        self.page.call_on(&self.target, &Sweep { to, patience }).await
    }

    /// Returns whether it stopped after `loads` times that the table grew.
    async fn sweep(&mut self, loads: usize) -> Step<bool> {
        let start = self.scroll(None, Patience::Drawing).await?;
        let swept = self.read_all(&start, loads).await;
        let put_back = self.scroll(Some(start.at), Patience::Drawing).await;
        let is_growing = swept?;
        put_back?;
        match self.sheet.missing_rows() {
            0 => Ok(is_growing),
            missing => Err(Problem::RowsNotDrawn(missing).into()),
        }
    }

    async fn read_all(&mut self, start: &Swept, mut loads: usize) -> Step<bool> {
        let limit = Instant::now() + MAX_SWEEP;
        // Its header may be a table of its own, outside what is read again.
        self.sheet.add(&self.first.only_header(), None)?;
        let (mut to, mut last, mut length) = (Point { x: 0.0, y: start.top }, None, start.end.y);
        let mut has_waited = false;
        loop {
            let Swept { at, size, end, .. } = self.read_at(to).await?;
            let has_moved = last.replace((at.x, at.y)) != Some((at.x, at.y));
            let has_grown = end.y > std::mem::replace(&mut length, end.y) + size.y / 2.0;
            loads = loads.saturating_sub((has_grown && self.first.node.details().total.is_none()).into());
            let goes_on = has_moved || has_grown;
            if goes_on && self.first.hides_columns() && at.x + 1.0 < end.x {
                (to, has_waited) = (Point { x: at.x + size.x * STEP_SHARE / 2.0, y: at.y }, false);
            } else if goes_on && at.y + 1.0 < end.y && loads > 0 {
                (to, has_waited) = (Point { x: 0.0, y: at.y + size.y * STEP_SHARE }, false);
            } else if loads == 0 || std::mem::replace(&mut has_waited, true) {
                return Ok(loads == 0);
            } else {
                // Its end in sight may make it load more.
                self.scroll(Some(at), Patience::Work).await?;
                to = at;
            }
            if Instant::now() > limit {
                return Err(Problem::TableTooLong { rows: self.sheet.row_count(), after: MAX_SWEEP }.into());
            }
        }
    }

    async fn read(&mut self, to: Point, patience: Patience) -> Step<(Swept, Added)> {
        let swept = self.scroll(Some(to), patience).await?;
        let root = observe_tables(self.page, Some(self.target)).await?;
        let source = sources(&root).into_iter().find(|source| source.is_table() == self.first.is_table());
        self.lacks_rows = source.is_none();
        let added = source.map(|source| self.sheet.add(&source, Some(swept.at.y.round() as i64))).transpose()?;
        Ok((swept, added.unwrap_or_default()))
    }

    /// If nothing new is drawn there at once, or only placeholders, it waits and reads again.
    async fn read_at(&mut self, to: Point) -> Step<Swept> {
        let (mut swept, mut added) = self.read(to, Patience::Drawing).await?;
        if !added.has_new || added.has_like_rows {
            (swept, added) = self.read(to, Patience::Work).await?;
        }
        for _ in 0..MAX_WAITS {
            if !(added.has_placeholders || added.has_like_rows) || !self.is_patient {
                break;
            }
            let before = self.sheet.fingerprint();
            (swept, added) = self.read(to, Patience::Change).await?;
            self.is_patient = self.sheet.fingerprint() != before;
        }
        self.has_gaps |= self.lacks_rows;
        // Rows that were merely alike say nothing of placeholders further on.
        self.is_patient |= !added.has_placeholders && !added.has_like_rows;
        Ok(swept)
    }
}
