//! The text and the tables of a task's own downloads. No other file is opened here.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tabhand_documents::{Kind, NoTable, Text};
use tabhand_snapshot::{Grid, Missing, Node, Sheet, Table, TableFormat, fold_case, markdown, quote, shorten};

use super::Observer;
use crate::error::ErrorKind;
use crate::facts::{Fault, Problem, Remark, Step, invalid};
use crate::secrets::credentials::{MASK, is_credential};

/// Stated in docs/reading.md.
const MAX_FILE_BYTES: u64 = 50 << 20;
const MAX_TEXT_BYTES: usize = 20 << 20;
const LISTED_NAMES: usize = 10;

/// A download, read whole.
pub(super) struct Download {
    pub path: PathBuf,
    pub bytes: Arc<Vec<u8>>,
}

/// The tables of a file, masked.
#[derive(Default)]
pub(crate) struct FileTables {
    /// Each with the pages that it stands on, from 1, if the file has pages.
    pub(super) grids: Vec<(Grid, Range<usize>)>,
    /// The name or the page of the one that is wanted.
    pub(super) part: Option<String>,
    pub(super) remarks: Vec<Remark>,
}

fn named(path: &Path) -> String {
    quote(&path.file_name().unwrap_or_default().to_string_lossy())
}

pub(super) fn unread(path: &Path, kind: ErrorKind, why: &str) -> Fault {
    invalid(kind, format!("{} is not read: {why}.", named(path)))
}

/// Such as 3 for `page 3` or `3`.
pub(super) fn page_number(part: &str) -> Option<usize> {
    part.trim().to_lowercase().trim_start_matches("page").trim().parse().ok()
}

fn listed(names: impl DoubleEndedIterator<Item = String>) -> String {
    names.rev().take(LISTED_NAMES).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join(", ")
}

fn is_called(grid: &Grid, part: &str) -> bool {
    let (name, part) = (fold_case(&grid.name), fold_case(part));
    name == part || (FileTables::is_name(&part) && name.starts_with(&format!("{part} on ")))
}

fn no_such_part<'a>(part: &str, grids: impl Iterator<Item = &'a Grid>) -> Fault {
    let names: Vec<String> = grids.take(LISTED_NAMES).map(|grid| quote(&shorten(&grid.name, 60))).collect();
    let known = if names.len() > 1 { format!("It has {}", names.join(", ")) } else { "Leave ref out".into() };
    invalid(ErrorKind::NotFound, format!("the file has no table at {}. {known}.", quote(&shorten(part, 60))))
}

impl FileTables {
    /// Whether a text names a part of a PDF, as `table 2` and `page 3` do, and so is no locator.
    pub fn is_name(text: &str) -> bool {
        let mut words = text.split(' ');
        matches!(words.next(), Some("table" | "page")) && words.next().is_some_and(|word| word.parse::<usize>().is_ok())
    }

    /// The one that is wanted, or else the largest.
    pub fn into_table(self) -> Step<(Table, Vec<Remark>)> {
        let Self { mut grids, part, mut remarks } = self;
        grids.retain(|(grid, _)| grid.size() > 0);
        let is_wanted = |(grid, pages): &(Grid, Range<usize>)| {
            part.as_deref()
                .is_none_or(|part| is_called(grid, part) || page_number(part).is_some_and(|it| pages.contains(&it)))
        };
        // Of two as large, the first.
        let wanted = grids.iter().enumerate().rev().filter(|(_, each)| is_wanted(each));
        let Some((at, _)) = wanted.max_by_key(|(_, (grid, _))| (!grid.is_hidden, grid.size())) else {
            return Err(match part.filter(|_| !grids.is_empty()) {
                Some(part) => no_such_part(&part, grids.iter().map(|(grid, _)| grid)),
                None => {
                    invalid(ErrorKind::NotFound, "the file has no table that can be read as text. Use browser_read.")
                }
            });
        };
        let (grid, pages) = grids.remove(at);
        let is_cut = remarks.iter().any(|remark| matches!(remark, Remark::ReadUpTo(page) if pages.contains(page)));
        let chosen = (!grids.is_empty()).then(|| Remark::Chosen(grid.name.clone()));
        let (sheet, titles) = Sheet::of_grid(grid)?;
        let mut table = sheet.finish(None)?;
        table.missing.extend(is_cut.then_some(Missing::Unshown));
        remarks.extend((!titles.is_empty()).then_some(Remark::Titles(titles)).into_iter().chain(chosen));
        let other = |(grid, _): (Grid, _)| Remark::OtherGrid {
            rows: grid.rows.len(),
            name: grid.name,
            is_hidden: grid.is_hidden,
        };
        remarks.extend(grids.into_iter().map(other));
        Ok((table, remarks))
    }
}

fn code_block(text: String) -> Node {
    let mut block = Node { role: "code", name: text.trim_end().replace("\r\n", "\n"), ..Node::default() };
    block.details_mut().kind = "block".into();
    block
}

impl Download {
    fn text(&self) -> Step<Text> {
        if self.bytes.len() > MAX_TEXT_BYTES {
            let why = format!("a text may have {} MB. Ask the site for a smaller part", MAX_TEXT_BYTES >> 20);
            return Err(unread(&self.path, ErrorKind::Limit, &why));
        }
        Text::of(&self.bytes).ok_or_else(|| self.of_other_kind())
    }

    fn of_other_kind(&self) -> Fault {
        let why = "it is damaged, or no text, CSV, JSON, PDF or spreadsheet. Ask the site for one of those";
        unread(&self.path, ErrorKind::File, why)
    }

    fn without_table(&self, why: NoTable) -> Fault {
        let why = match why {
            NoTable::TooLarge => return Problem::TableTooLarge.into(),
            NoTable::Markup => "it is HTML or XML".into(),
            NoTable::BadJson(fault) => format!("it is no valid JSON: {fault}"),
            NoTable::OpenQuote(line) => format!("a quote in line {line} is never closed"),
        };
        unread(&self.path, ErrorKind::File, &format!("{why}. browser_read gives its text"))
    }
}

impl Observer {
    /// `name` is the name or the path that a reply gave.
    fn download(&self, name: &str) -> Step<Download> {
        let (all, coming) = self
            .browser
            .state()
            .map(|it| (it.all_downloads().to_vec(), it.downloading.values().any(|it| it == name)))?;
        let is_it = |path: &&PathBuf| path.as_os_str() == name || path.file_name().is_some_and(|own| own == name);
        let Some(path) = all.iter().rev().find(is_it) else {
            let known = match () {
                () if coming => "It is still under way: call again".into(),
                () if all.is_empty() => "It has none yet, and no other file can be read".into(),
                () => format!("It has {}", listed(all.iter().map(|path| named(path)))),
            };
            let name = self.browser.vault().quoted(name, 120);
            return Err(invalid(ErrorKind::NotFound, format!("{name} is none of this task's downloads. {known}.")));
        };
        let gone =
            |error: std::io::Error| unread(path, ErrorKind::File, &format!("{}. Download it again", error.kind()));
        // Whatever has taken its place, such as a link or a pipe, is not the download.
        let about = std::fs::symlink_metadata(path).map_err(gone)?;
        if !about.is_file() {
            return Err(gone(std::io::ErrorKind::NotFound.into()));
        }
        if about.len() > MAX_FILE_BYTES {
            let why = format!("it is over {} MB. Ask the site for a smaller part", MAX_FILE_BYTES >> 20);
            return Err(unread(path, ErrorKind::Limit, &why));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)).map_err(gone)?;
        Ok(Download { path: path.clone(), bytes: bytes.into() })
    }

    /// A secret in a file stays masked after the task has left the site that it came from.
    pub(super) fn file_mask(&self) -> impl Fn(&mut String) + '_ {
        let vault = self.browser.vault();
        let is_near = vault.is_near() || self.browser.state().is_ok_and(|state| state.has_download_near_secret());
        move |text| *text = vault.masked_from(is_near, text)
    }

    pub(super) fn mask_grid(&self, grid: &mut Grid) {
        let mask = self.file_mask();
        mask(&mut grid.name);
        let names: Vec<String> = grid.rows.first().into_iter().flatten().map(|cell| cell.text.clone()).collect();
        let hides_tokens = grid.starts_with_header && !self.browser.vault().shows_credentials();
        for (at, row) in grid.rows.iter_mut().enumerate() {
            for (column, cell) in row.iter_mut().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
                let before = cell.text.clone();
                mask(&mut cell.text);
                let is_token = |name: &String| is_credential(name, &cell.text) && cell.text == before;
                if hides_tokens && at > 0 && names.get(column).is_some_and(is_token) {
                    cell.text = MASK.into();
                }
                cell.number.take_if(|_| cell.text != before);
                cell.link.iter_mut().for_each(&mask);
            }
        }
    }

    #[cfg(feature = "spreadsheets")]
    async fn sheets(&self, file: &Download) -> Step<Vec<Grid>> {
        use tabhand_documents::Unreadable;
        tabhand_documents::read_workbook(file.bytes.clone(), self.parsing_time()).await.map_err(|why| {
            let (kind, why) = match why {
                Unreadable::Damaged => return file.of_other_kind(),
                Unreadable::Locked => (ErrorKind::File, "it has a password. Ask the user for a copy without one"),
                Unreadable::OverLimit => (
                    ErrorKind::Limit,
                    "it takes more cells, time or memory than is allowed. Ask the site for a smaller part",
                ),
                Unreadable::NoWorker => (ErrorKind::Limit, "no process could be started to read it. Try again"),
            };
            unread(&file.path, kind, why)
        })
    }

    #[cfg(not(feature = "spreadsheets"))]
    async fn sheets(&self, file: &Download) -> Step<Vec<Grid>> {
        Err(unread(&file.path, ErrorKind::File, "this build lacks the feature `spreadsheets`. Ask the site for CSV"))
    }

    /// `part` is a sheet's name, or a PDF's table or page.
    pub async fn download_tables(&mut self, name: &str, part: Option<&str>) -> Step<FileTables> {
        let (file, mut remarks) = (self.download(name)?, Vec::new());
        let mut grids = match Kind::of(&file.bytes) {
            Kind::Pdf => return self.downloaded_pdf_tables(&file, part).await,
            Kind::Container => self.sheets(&file).await?,
            Kind::Other => {
                let text = file.text()?;
                remarks.extend(text.guessed.map(Remark::GuessedEncoding));
                text.grids().map_err(|why| file.without_table(why))?
            }
        };
        grids.iter_mut().for_each(|grid| self.mask_grid(grid));
        Ok(FileTables {
            grids: grids.into_iter().map(|grid| (grid, 0..0)).collect(),
            part: part.map(Into::into),
            remarks,
        })
    }

    /// A download as Markdown. Text that is not a PDF's is fenced, so that it comes out as it is.
    pub async fn download_text(
        &mut self,
        name: &str,
        part: Option<&str>,
        password: Option<&str>,
    ) -> Step<(String, Vec<Remark>)> {
        let (file, mut remarks) = (self.download(name)?, Vec::new());
        let mut root = Node { role: "generic", ..Node::default() };
        match Kind::of(&file.bytes) {
            Kind::Pdf => (root.children, remarks) = self.downloaded_pdf(&file, part, password).await?,
            Kind::Container => {
                let mut grids = self.sheets(&file).await?;
                grids.iter_mut().for_each(|grid| self.mask_grid(grid));
                if let Some(part) = part.filter(|part| !grids.iter().any(|grid| is_called(grid, part))) {
                    return Err(no_such_part(part, grids.iter()));
                }
                for grid in grids {
                    if part.map_or(grid.is_hidden, |part| !is_called(&grid, part)) {
                        let Grid { name, rows, is_hidden, .. } = grid;
                        remarks.push(Remark::OtherGrid { name, rows: rows.len(), is_hidden });
                        continue;
                    }
                    let (mut rows, mut table) = (
                        grid.rows.into_iter().map(|row| row.into_iter().map(|it| it.text).collect()),
                        Table::default(),
                    );
                    table.columns = rows.next().unwrap_or_default();
                    table.rows = rows.collect();
                    root.children.push(Node { role: "heading", name: grid.name, ..Node::default() });
                    root.children
                        .extend((!table.columns.is_empty()).then(|| code_block(table.write(TableFormat::Csv))));
                }
            }
            Kind::Other => {
                let Text { text, guessed } = file.text()?;
                remarks.extend(guessed.map(Remark::GuessedEncoding));
                root.children.extend((!text.trim().is_empty()).then(|| code_block(text)));
            }
        }
        root.each_string(&mut self.file_mask());
        Ok((markdown(&root, None), remarks))
    }
}
