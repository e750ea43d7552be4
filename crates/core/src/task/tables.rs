//! Whole tables: of the page, over the pages of its pager, of a PDF and of a download.

use std::collections::HashSet;
use std::time::Duration;

use tabhand_snapshot::{Missing, Sheet, Table, TableFormat};
use tokio::time::{Instant, sleep};

use super::{Task, batch};
use crate::act::{MAX_SWEEP, TablePage, Which, drawn_table, drawn_tables, observe_tables, read_table};
use crate::error::{Error, ErrorKind, Result};
use crate::facts::{Fault, PagerEnd, Problem, Remark, Step};
use crate::observe::{FileTables, is_pdf_part, pdf_in};
use crate::options::{ClickOptions, TableOptions};
use crate::output::Reply;

const MAX_PAGES: usize = 1000;
/// How long a table may stay as it was after a click on its pager, with no work to be seen.
const PAGE_TURN: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(150);

enum Found {
    OnPage(Box<TablePage>),
    InFile(FileTables),
    Drawn(Table, Vec<Remark>),
}

impl Task {
    /// A whole table, grid or run of like cards: the page's largest, or the one that is, holds or lies around `target`.
    ///
    /// One that draws only some rows is scrolled to its end and put back. [`read`](Self::read) takes the reply's cursor.
    pub async fn table(&mut self, target: Option<&str>, format: TableFormat) -> Result<(Table, Reply)> {
        self.table_with(&TableOptions { target: target.map(Into::into), format, ..TableOptions::default() }).await
    }

    /// Like [`table`](Self::table), and can follow a pager or read a download.
    pub async fn table_with(&mut self, options: &TableOptions) -> Result<(Table, Reply)> {
        let pages = options.pages.unwrap_or(1);
        if !(1..=MAX_PAGES).contains(&pages) {
            return Err(Error::new(ErrorKind::Argument, format!("pages is from 1 to {MAX_PAGES}.")));
        }
        if options.file.is_some() {
            batch::finish_downloads(self, self.settings().deadline).await;
        }
        let mut read = match run!(self, self.settings().deadline + MAX_SWEEP, self.find_table(options, pages))? {
            Found::OnPage(read) => *read,
            Found::InFile(tables) => {
                return run!(self, async {
                    let (table, remarks) = tables.into_table()?;
                    let reply = self.writer()?.table(&table, &remarks, options.format);
                    Ok((table, reply))
                });
            }
            Found::Drawn(table, remarks) => {
                let reply = run!(self, async { Ok(self.writer()?.table(&table, &remarks, options.format)) })?;
                return Ok((table, reply));
            }
        };
        let (length, name) = (self.recording.trail_length(), self.lasting_name(options.target.as_deref()).await);
        let (turns, end) = self.follow_pager(&mut read, pages).await?;
        if name.is_some() || options.target.is_none() {
            self.recording.add_reading(length, tabhand_flow::Reading::Table(name, pages as u32), &self.page);
        }
        run!(self, async {
            let (table, remarks) = finish(read, turns, end)?;
            let reply = self.writer()?.table(&table, &remarks, options.format);
            Ok((table, reply))
        })
    }

    async fn find_table(&mut self, options: &TableOptions, pages: usize) -> Step<Found> {
        let part = options.target.as_deref();
        if let Some(file) = &options.file {
            return self.page.download_tables(file, part).await.map(Found::InFile);
        }
        let whole = observe_tables(&mut self.page, None).await?;
        let (pdf, names_table) = (pdf_in(&whole), part.is_some_and(FileTables::is_name));
        let target = match part.filter(|_| !(names_table && pdf.is_some())) {
            Some(written) => Some(self.page.await_target(written).await?),
            None => None,
        };
        let is_only_pdf = || part.is_none() && tabhand_snapshot::sources(&whole).is_empty();
        if let Some(pdf) = target.filter(is_pdf_part).or(pdf.filter(|_| names_table || is_only_pdf())) {
            return self.page.pdf_tables(&pdf, part.filter(|_| names_table)).await.map(Found::InFile);
        }
        if let Some((table, remarks)) = drawn_table(&mut self.page, &whole, target).await? {
            return Ok(Found::Drawn(table, remarks));
        }
        let drawn = if target.is_none() { drawn_tables(&whole) } else { Vec::new() };
        let which = target.map_or(Which::Largest, Which::At);
        let mut read = read_table(&mut self.page, whole, which, pages, Sheet::default()).await?;
        read.others.extend(drawn);
        Ok(Found::OnPage(read.into()))
    }

    /// Adds later pages to `read`. Returns how often the page was turned, and why not more often.
    async fn follow_pager(&mut self, read: &mut TablePage, pages: usize) -> Result<(usize, Option<PagerEnd>)> {
        if pages == 1 {
            return Ok((0, None));
        }
        // The agent sees none of the clicks' replies.
        let _hold = self.page.browser_mut().history().hold_news();
        let seen = self.page.baseline().cloned();
        let (mut known, limit) = (HashSet::from([read.sheet.fingerprint()]), Instant::now() + MAX_SWEEP);
        let mut end = None;
        while known.len() < pages
            && end.is_none()
            && let Some((control, document)) = &read.next
        {
            let node = self.page.node_of(control, *document);
            let number = node.handle.map_or(0, |handle| self.page.refs_mut().number(handle, &node));
            match self.next_page(&format!("e{number}"), read).await {
                Ok(next) if known.insert(next.sheet.fingerprint()) => {
                    (read.next, read.is_growing, read.total) = (next.next, next.is_growing, read.total.or(next.total));
                    read.has_gaps |= next.has_gaps;
                    read.sheet.turn_page(next.sheet);
                    end = (Instant::now() > limit).then_some(PagerEnd::OutOfTime);
                }
                Ok(next) if next.sheet.fingerprint() == read.sheet.fingerprint() && next.next.is_some() => {
                    end = Some(PagerEnd::Unchanged)
                }
                // It has come round to its first page, or has found that there is no more.
                Ok(_) => read.next = None,
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                Err(error) => end = Some(PagerEnd::Failed(error.to_string().lines().next().unwrap_or_default().into())),
            }
        }
        self.page.restore_baseline(seen);
        Ok((known.len() - 1, end))
    }

    async fn next_page(&mut self, control: &str, last: &TablePage) -> Result<TablePage> {
        if !self.click(control, &ClickOptions::default()).await?.busy.is_empty() {
            batch::finish_work(self).await?;
        }
        let limit = Instant::now() + PAGE_TURN;
        run!(self, self.settings().deadline + MAX_SWEEP, async {
            loop {
                let whole = observe_tables(&mut self.page, None).await?;
                let read = read_table(&mut self.page, whole, Which::Like(&last.mark), 0, last.sheet.fresh()).await;
                let is_turned = match &read {
                    Ok(read) => read.sheet.row_count() > 0 && read.sheet.fingerprint() != last.sheet.fingerprint(),
                    Err(fault) => {
                        !matches!(fault, Fault::Failed(problem) if matches!(**problem, Problem::NoTable { .. }))
                    }
                };
                if is_turned || Instant::now() > limit {
                    return read;
                }
                sleep(LOOK_AGAIN).await;
            }
        })
    }
}

fn finish(read: TablePage, turns: usize, end: Option<PagerEnd>) -> Step<(Table, Vec<Remark>)> {
    let placeholders = read.sheet.placeholders();
    let mut table = read.sheet.finish(read.decimal_mark)?;
    table.total = read.total.filter(|total| *total as usize > table.rows.len());
    let may_be_short = read.total.is_none() || table.total.is_some();
    let reasons = [
        (read.has_earlier && may_be_short, Missing::EarlierPages),
        (read.next.is_some() && may_be_short, Missing::LaterPages),
        (read.is_growing && may_be_short, Missing::Unloaded),
        (placeholders > 0, Missing::Placeholders),
    ];
    table.missing = reasons.into_iter().filter_map(|(holds, missing)| holds.then_some(missing)).collect();
    if (table.total.is_some() || (read.has_gaps && may_be_short)) && table.missing.is_empty() {
        table.missing.push(Missing::Unshown);
    }
    let mut remarks = Vec::from_iter(read.next.map(|(control, document)| Remark::Pager { control, document, end }));
    remarks.extend((placeholders > 0).then_some(Remark::Placeholders(placeholders)));
    remarks.extend((turns > 0).then_some(Remark::Turned(turns)));
    remarks.extend(read.others.into_iter().map(Remark::OtherTable));
    Ok((table, remarks))
}
