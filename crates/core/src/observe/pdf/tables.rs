//! The tables of a PDF that a tab shows, and the text and tables of one that was downloaded.

use std::sync::Arc;

use tabhand_pdf::{Excerpt, Unreadable, Wanted};
use tabhand_snapshot::{Cell, Flags, Grid, Node};

use super::pages::{MAX_CHARACTERS, Style, heading_of, nodes_of};
use super::{Observer, SAVE};
use crate::error::ErrorKind;
use crate::facts::{Fault, Remark, Step, Target, invalid};
use crate::observe::files::{Download, FileTables, page_number};

fn failure(why: Unreadable) -> Fault {
    let (kind, why) = match why {
        Unreadable::Damaged => (ErrorKind::File, "the file is damaged. Ask the site for it again"),
        Unreadable::Locked => {
            (ErrorKind::Argument, "it needs a password. Give the right one to browser_read as password")
        }
        Unreadable::OverLimit => (ErrorKind::Limit, "it takes more time or memory than is allowed"),
        Unreadable::NoWorker => (ErrorKind::Limit, "no process could be started to read it. Try again"),
    };
    invalid(kind, format!("the PDF is not read: {why}."))
}

fn end_of(excerpt: &Excerpt) -> usize {
    excerpt.first + excerpt.pages.len()
}

impl Observer {
    /// As much as the limits allow, from a page on.
    async fn excerpt(&self, file: &Arc<Vec<u8>>, password: &str, first: usize) -> Step<Excerpt> {
        let wanted = Wanted {
            first,
            characters: MAX_CHARACTERS,
            time: self.parsing_time(),
            password: password.into(),
            links: true,
        };
        let excerpt = tabhand_pdf::read(file.clone(), wanted).await.map_err(failure)?;
        if first >= excerpt.count {
            return Err(invalid(ErrorKind::NotFound, format!("the PDF has only {} pages.", excerpt.count)));
        }
        Ok(excerpt)
    }

    async fn tables_in(&self, file: &Arc<Vec<u8>>, password: &str, part: Option<String>) -> Step<FileTables> {
        let mut excerpt = self.excerpt(file, password, 0).await?;
        if let Some(page) = part.as_deref().and_then(page_number).filter(|page| *page > end_of(&excerpt)) {
            excerpt = self.excerpt(file, password, page - 1).await?;
        }
        let mut tables = FileTables { part, ..FileTables::default() };
        for ((pages, table), number) in tabhand_pdf::tables(&excerpt).into_iter().zip(1..) {
            let cell = |(text, link)| Cell { text, link, number: None };
            let rows = table.rows.iter().map(|row| row.iter().map(|text| cell(excerpt.unmarked(text))).collect());
            let name = format!("table {number} on page {}", pages.start + 1);
            let mut grid = Grid { name, rows: rows.collect(), ..Grid::default() };
            self.mask_grid(&mut grid);
            tables.grids.push((grid, pages.start + 1..pages.end + 1));
        }
        let doubtful = (excerpt.first + 1..).zip(&excerpt.pages).filter(|(_, page)| page.doubt.is_some());
        let doubtful: Vec<usize> = doubtful.map(|(number, _)| number).collect();
        tables.remarks.extend((!doubtful.is_empty()).then_some(Remark::DoubtfulPages(doubtful)));
        tables.remarks.extend((end_of(&excerpt) < excerpt.count).then_some(Remark::ReadUpTo(end_of(&excerpt))));
        Ok(tables)
    }

    /// `target` is the PDF's button, or the heading of the page whose table is wanted.
    pub async fn pdf_tables(&mut self, target: &Target, part: Option<&str>) -> Step<FileTables> {
        let file = self.pdfs.of(target.document).and_then(|file| Some((file.bytes.as_ref().ok()?, &file.password)));
        let (bytes, password) = file.ok_or(Fault::Moved)?;
        let page = (target.id > SAVE).then(|| format!("page {}", target.id - SAVE));
        self.tables_in(bytes, password, part.map(Into::into).or(page)).await
    }

    pub(in crate::observe) async fn downloaded_pdf_tables(
        &mut self,
        file: &Download,
        part: Option<&str>,
    ) -> Step<FileTables> {
        let password = self.pdfs.passwords.get(&file.path).map_or("", String::as_str);
        self.tables_in(&file.bytes, password, part.map(Into::into)).await
    }

    /// `part` is the page to begin with. A secret must be one for the site that the tab is on.
    pub(in crate::observe) async fn downloaded_pdf(
        &mut self,
        file: &Download,
        part: Option<&str>,
        password: Option<&str>,
    ) -> Step<(Vec<Node>, Vec<Remark>)> {
        let wrong = || invalid(ErrorKind::Argument, "for a PDF, ref is the page to begin with, such as \"page 3\".");
        let first = part.map(|part| page_number(part).ok_or_else(wrong)).transpose()?.unwrap_or(1).saturating_sub(1);
        let password = match password {
            Some(written) => {
                self.filled_password(written, &self.browser.about_tab(|tab| tab.url.clone()).unwrap_or_default())?
            }
            None => self.pdfs.passwords.get(&file.path).cloned().unwrap_or_default(),
        };
        let excerpt = self.excerpt(&file.bytes, &password, first).await?;
        self.pdfs.passwords.insert(file.path.clone(), password);
        let mut nodes = Vec::new();
        for (number, page) in (first..).zip(&excerpt.pages) {
            nodes.push(heading_of(number, excerpt.count));
            nodes.extend(nodes_of(&excerpt, page, number, Style::Download, Flags::default()));
        }
        Ok((nodes, Vec::from_iter((end_of(&excerpt) < excerpt.count).then_some(Remark::ReadUpTo(end_of(&excerpt))))))
    }
}
