//! The sheets of an XLSX, XLSB, XLS or ODS file, with each cell's value as text.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use calamine::{Data, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, Xlsx, XlsxError};
use tabhand_snapshot::{Cell, Grid, MAX_CELLS, MAX_TABLE_BYTES};
use tabhand_worker::{Unreadable, Worker};

static WORKER: Worker<(), Vec<Grid>> = Worker::new("__read-workbook", parse);

/// Has each workbook read by a short-lived copy of this program. Call it first in `main`.
pub fn isolate_workbooks() {
    WORKER.isolate();
}

/// Its sheets, in order.
pub async fn read_workbook(file: Arc<Vec<u8>>, time: Duration) -> Result<Vec<Grid>, Unreadable> {
    WORKER.run(file, (), time).await
}

/// Cells by their row and column. A sheet with one cell in each corner has billions between them.
type Placed = BTreeMap<(u32, u32), Cell>;

/// What the workbook may still hold.
struct Room {
    cells: usize,
    bytes: usize,
}

impl Room {
    fn put(&mut self, cells: &mut Placed, place: (u32, u32), cell: Cell) -> Result<(), Unreadable> {
        if !cell.text.is_empty() {
            self.cells = self.cells.checked_sub(1).ok_or(Unreadable::OverLimit)?;
            self.bytes = self.bytes.checked_sub(cell.text.len()).ok_or(Unreadable::OverLimit)?;
            cells.insert(place, cell);
        }
        Ok(())
    }

    /// A program that writes a formula often leaves it to the spreadsheet to work out.
    fn put_formula(&mut self, cells: &mut Placed, place: (u32, u32), formula: &str) -> Result<(), Unreadable> {
        if formula.is_empty() || cells.contains_key(&place) || formula.contains("\"\"") {
            return Ok(());
        }
        // ODS names the language of a formula before its equals sign.
        self.put(cells, place, format!("={}", formula.trim_start_matches("of:=")).into())
    }
}

fn parse(file: Arc<Vec<u8>>, (): ()) -> Result<Vec<Grid>, Unreadable> {
    let bytes = || Cursor::new(file.as_slice());
    let mut book = calamine::open_workbook_auto_from_rs(bytes()).map_err(|_| match Xlsx::new(bytes()) {
        Err(XlsxError::Password) => Unreadable::Locked,
        _ => Unreadable::Damaged,
    })?;
    let (mut grids, mut room) = (Vec::new(), Room { cells: MAX_CELLS, bytes: MAX_TABLE_BYTES });
    for sheet in book.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let (mut cells, merged) = match &mut book {
            Sheets::Xlsx(book) => {
                let cells = with_formats(book, &sheet.name, &mut room)?;
                (cells, book.merge_cells_by_sheet_name(&sheet.name).unwrap_or_default())
            }
            book => {
                let (range, mut cells) = (book.worksheet_range(&sheet.name).map_err(damaged)?, Placed::new());
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    room.put(&mut cells, (top + row as u32, left + column as u32), cell_of(value, ""))?;
                }
                let formulas = book.worksheet_formula(&sheet.name).unwrap_or_default();
                let (top, left) = formulas.start().unwrap_or_default();
                for (row, column, formula) in formulas.used_cells() {
                    room.put_formula(&mut cells, (top + row as u32, left + column as u32), formula)?;
                }
                let merged =
                    if let Sheets::Xls(book) = book { book.merge_cells_by_sheet_name(&sheet.name).ok() } else { None };
                (cells, merged.unwrap_or_default())
            }
        };
        repeat_labels(&mut cells, &merged, &mut room)?;
        let is_hidden = sheet.visible != SheetVisible::Visible;
        grids.push(Grid { name: sheet.name, rows: rows_of(cells)?, is_hidden, ..Grid::default() });
    }
    Ok(grids)
}

fn damaged<E>(_: E) -> Unreadable {
    Unreadable::Damaged
}

fn with_formats(book: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, room: &mut Room) -> Result<Placed, Unreadable> {
    let (mut reader, mut cells) = (book.worksheet_cells_reader(sheet).map_err(damaged)?, Placed::new());
    let mut has_empty = false;
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let value = Data::from(cell.get_value().clone());
        has_empty |= value == Data::Empty;
        room.put(&mut cells, cell.get_position(), cell_of(&value, format.map_or("", |it| &it.format_code)))?;
    }
    drop(reader);
    let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
    while has_empty && let Some(formula) = reader.next_formula().map_err(damaged)? {
        room.put_formula(&mut cells, formula.get_position(), formula.get_value())?;
    }
    Ok(cells)
}

/// As on a page, a label that spans rows stands in each, and an amount only in the first.
fn repeat_labels(cells: &mut Placed, merged: &[Dimensions], room: &mut Room) -> Result<(), Unreadable> {
    let last_row = cells.last_key_value().map_or(0, |((row, _), _)| *row);
    for Dimensions { start, end } in merged {
        if let Some(label) = cells.get(start).filter(|cell| cell.number.is_none() || start.1 == 0).cloned() {
            (start.0..=end.0.min(last_row))
                .skip(1)
                .try_for_each(|row| room.put(cells, (row, start.1), label.clone()))?;
        }
    }
    Ok(())
}

/// Without the columns and the rows that are empty.
fn rows_of(cells: Placed) -> Result<Vec<Vec<Cell>>, Unreadable> {
    let columns: Vec<u32> = cells.keys().map(|(_, column)| *column).collect::<BTreeSet<_>>().into_iter().collect();
    let (mut rows, mut last) = (Vec::<Vec<Cell>>::new(), None);
    for ((row, column), cell) in cells {
        if last.replace(row) != Some(row) {
            if (rows.len() + 1) * columns.len() > MAX_CELLS {
                return Err(Unreadable::OverLimit);
            }
            rows.push(vec![Cell::default(); columns.len()]);
        }
        if let (Some(row), Ok(place)) = (rows.last_mut(), columns.binary_search(&column)) {
            row[place] = cell;
        }
    }
    Ok(rows)
}

fn cell_of(value: &Data, format: &str) -> Cell {
    match value {
        Data::Int(number) => number_cell(*number as f64, format),
        Data::Float(number) => number_cell(*number, format),
        Data::DateTime(time) => time_text(time).into(),
        Data::DateTimeIso(time) => time.trim_end_matches("T00:00:00").replace('T', " ").into(),
        value => value.to_string().trim().replace("\r\n", "\n").into(),
    }
}

/// With all its digits, since a format may round. Of the format, only what changes the meaning is kept.
fn number_cell(number: f64, format: &str) -> Cell {
    let is_percent = format.split('"').step_by(2).any(|code| code.replace("\\%", "").contains('%'));
    // Spreadsheets keep 15 digits, and past them lies the noise of binary fractions.
    let number: f64 = format!("{:.14e}", if is_percent { number * 100.0 } else { number }).parse().unwrap_or(number);
    let width = if format.len() < 32 && format.bytes().all(|byte| byte == b'0') { format.len() } else { 0 };
    let text = format!("{number:0width$}{}", if is_percent { "%" } else { "" });
    Cell { text, number: number.to_string().parse().ok(), ..Cell::default() }
}

fn time_text(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    let seconds = (days.abs() * 86_400.0).round() as u64;
    let clock = |hours: u64| format!("{hours:02}:{:02}:{:02}", seconds / 60 % 60, seconds % 60);
    if time.is_duration() || days < 1.0 {
        return format!("{}{}", if days < 0.0 { "-" } else { "" }, clock(seconds / 3600));
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    match (hour, minute, second) {
        (0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        _ => format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::tests::csv_of;

    /// An XLSX file with one sheet. Style 1 is a date, 2 a percentage and 3 five digits.
    fn workbook(sheet: &str) -> Arc<Vec<u8>> {
        let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let related = |what, target| {
            format!(r#"<Relationships><Relationship Id="r1" Type="{kind}/{what}" Target="{target}"/></Relationships>"#)
        };
        let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs>
            <xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;
        let book = format!(r#"<workbook xmlns:r="{kind}"><sheets><sheet name="Fees" r:id="r1"/></sheets></workbook>"#);
        zipped([
            ("_rels/.rels", related("officeDocument", "xl/workbook.xml")),
            ("xl/_rels/workbook.xml.rels", related("worksheet", "worksheets/sheet1.xml")),
            ("xl/workbook.xml", book),
            ("xl/styles.xml", styles.into()),
            ("xl/worksheets/sheet1.xml", format!("<worksheet>{sheet}</worksheet>")),
        ])
    }

    fn zipped(files: impl IntoIterator<Item = (&'static str, String)>) -> Arc<Vec<u8>> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in files {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
        Arc::new(zip.finish().unwrap().into_inner())
    }

    fn word(place: &str, text: &str) -> String {
        format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#)
    }

    #[test]
    fn cells_read_as_a_spreadsheet_shows_them() {
        let names = ["Boat", "Day", "Rate", "Zip", "Fee"];
        let head: String = "ABCDE".chars().zip(names).map(|(column, name)| word(&format!("{column}3"), name)).collect();
        let sheet = format!(
            r#"<sheetData><row>{}</row><row>{head}</row><row>{}<c r="B4" s="1"><v>47850</v></c><c r="C4" s="2"><v>0.07</v></c>
            <c r="D4" s="3"><v>501</v></c><c r="E4"><v>0.30000000000000004</v></c></row>
            <row><c r="E5"><f>E4*2</f></c></row></sheetData><mergeCells><mergeCell ref="A4:A5"/></mergeCells>"#,
            word("A1", "Harbour fees"),
            word("A4", "Heron"),
        );
        let grid = parse(workbook(&sheet), ()).unwrap().remove(0);
        assert_eq!(grid.name, "Fees");
        assert_eq!(csv_of(grid), "Boat,Day,Rate,Zip,Fee\nHeron,2031-01-02,7%,00501,0.3\nHeron,,,,'=E4*2\n");
    }

    #[test]
    fn a_formula_with_no_value_is_given_in_ods_too() {
        let text = |word| {
            format!(r#"<table:table-cell office:value-type="string"><text:p>{word}</text:p></table:table-cell>"#)
        };
        let content = format!(
            r#"<office:spreadsheet><table:table table:name="Fees"><table:table-row>{}{}</table:table-row><table:table-row>{}<table:table-cell table:formula="of:=2*3"/></table:table-row></table:table></office:spreadsheet>"#,
            text("Boat"),
            text("Fee"),
            text("Heron"),
        );
        let file = zipped([
            ("mimetype", "application/vnd.oasis.opendocument.spreadsheet".into()),
            ("META-INF/manifest.xml", "<manifest:manifest/>".into()),
            ("content.xml", content),
        ]);
        assert_eq!(csv_of(parse(file, ()).unwrap().remove(0)), "Boat,Fee\nHeron,'=2*3\n");
    }

    #[test]
    fn far_corners_cost_nothing_and_a_cut_file_is_damaged() {
        let file =
            workbook(&format!("<sheetData><row>{}{}</row></sheetData>", word("A1", "a"), word("XFD1048576", "z")));
        assert_eq!(parse(file.clone(), ()).unwrap()[0].rows.concat().len(), 4);
        assert_eq!(parse(Arc::new(file[..200].to_vec()), ()).unwrap_err(), Unreadable::Damaged);
    }
}
