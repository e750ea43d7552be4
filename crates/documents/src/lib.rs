//! Reads the text and the tables of a file: plain text, CSV, JSON and workbooks. The files are untrusted.

mod delimited;
mod json;
#[cfg(feature = "spreadsheets")]
mod workbook;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use tabhand_snapshot::Grid;
#[cfg(feature = "spreadsheets")]
pub use tabhand_worker::Unreadable;
#[cfg(feature = "spreadsheets")]
pub use workbook::{isolate_workbooks, read_workbook};

/// Viewers look this far into each end of a PDF, since a server may print a warning before it.
const PDF_MARGIN: usize = 1024;

/// What a file is. Its name is not asked, since sites give the ending `.xls` to anything that Excel opens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A PDF.
    Pdf,
    /// A ZIP or a compound file, as workbooks are.
    Container,
    /// Text, if anything that can be read.
    Other,
}

impl Kind {
    /// By the file's first bytes.
    pub fn of(file: &[u8]) -> Self {
        let holds = |part: &[u8], word: &[u8]| part.windows(word.len()).any(|it| it == word);
        let (head, tail) = (&file[..file.len().min(PDF_MARGIN)], &file[file.len().saturating_sub(PDF_MARGIN)..]);
        match file.trim_ascii_start() {
            [b'%', b'P', b'D', b'F', b'-', ..] => Self::Pdf,
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Container,
            _ if holds(head, b"%PDF-") && holds(tail, b"startxref") => Self::Pdf,
            _ => Self::Other,
        }
    }
}

/// A file of text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    /// Without a byte order mark.
    pub text: String,
    /// The name of its encoding, if that had to be guessed.
    pub guessed: Option<&'static str>,
}

/// Why a text gives no table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoTable {
    /// It is HTML or XML.
    Markup,
    /// It begins as JSON, and has this fault.
    BadJson(String),
    /// A quoted field begins in this line, and does not end.
    OpenQuote(u64),
    /// It has more cells than a table may.
    TooLarge,
}

impl Text {
    /// Decodes a file as a browser would. `None` if it is no text.
    pub fn of(file: &[u8]) -> Option<Self> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(file, true);
        // A byte order mark overrules the guess.
        let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(file);
        let odd = text.chars().filter(|c| c.is_control() && !c.is_whitespace() && *c != '\u{1b}').count();
        let guessed = (encoding.output_encoding() != encoding_rs::UTF_8).then(|| encoding.name());
        (odd <= 1 + text.len() / 100).then(|| Self { text: text.into_owned(), guessed })
    }

    /// Its tables: one for CSV, and one for each list of records in JSON.
    pub fn grids(&self) -> Result<Vec<Grid>, NoTable> {
        let text = self.text.trim_start();
        let after_bracket = text.strip_prefix(['[', '{']).map(str::trim_start);
        if after_bracket.is_some_and(|rest| rest.starts_with(['{', '[', '"', ']', '}'])) {
            json::grids(text)
        } else if text.starts_with('<') && text.trim_end().ends_with('>') {
            Err(NoTable::Markup)
        } else {
            delimited::grid(&self.text).map(|grid| vec![grid])
        }
    }
}

#[cfg(test)]
mod tests {
    use tabhand_snapshot::{Sheet, TableFormat};

    use super::*;

    pub fn csv_of(grid: Grid) -> String {
        Sheet::of_grid(grid).unwrap().0.finish(None).unwrap().write(TableFormat::Csv)
    }

    fn table(file: &[u8]) -> Result<String, NoTable> {
        Ok(csv_of(Text::of(file).unwrap().grids()?.remove(0)))
    }

    #[test]
    fn a_csv_gives_the_same_table_however_a_spreadsheet_saved_it() {
        let clean = "Name,Town,Fee\nZoë Müller,Köln,\"1,5\"\nAda,\"São Paulo, SP\",20\n";
        let semicolons = "Name;Town;Fee\r\nZoë Müller;Köln;1,5\r\nAda;São Paulo, SP;20\r\n";
        let wide = format!("\u{feff}{}", semicolons.replace(';', "\t"));
        let files: [Vec<u8>; 10] = [
            clean.replace("Fee\n", "Fee\n-,,(EUR)\n").into(),
            clean.replace("ë ", "e\u{308}\u{a0}").into(),
            clean.into(),
            format!("\u{feff}{semicolons}").into(),
            encoding_rs::WINDOWS_1252.encode(semicolons).0.into(),
            wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            format!("sep=;\n{semicolons};;\n\n").into(),
            format!("Fees, 2031\nExported;2031-02-03\n\n{}", semicolons.replace("\r\n", ";\r")).into(),
            format!("Fees;;\n;;\n{semicolons}").into(),
            clean.replace(",K", ", K").replace(",\"", ", \"").into(),
        ];
        for file in files {
            assert_eq!(table(&file).unwrap(), clean, "{}", String::from_utf8_lossy(&file));
        }
        assert_eq!(table(b"Fee\n1,5\n2,25\n").unwrap(), "Fee\n\"1,5\"\n\"2,25\"\n");
    }

    #[test]
    fn any_table_comes_back_through_any_separator() {
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..300 {
            let (columns, rows) = (random.usize(2..6), random.usize(2..8));
            let mut cell = |row, column| match row {
                0 => format!("Head {column}"),
                _ => (0..random.usize(1..6))
                    .map(|_| ["a", ",", ";", "\"", "7", "é", "|", "b\nc"][random.usize(..8)])
                    .collect(),
            };
            let cells: Vec<Vec<String>> =
                (0..rows).map(|row| (0..columns).map(|column| cell(row, column)).collect()).collect();
            let mut writer = csv::WriterBuilder::new().delimiter(b",;\t|"[round % 4]).from_writer(Vec::new());
            cells.iter().for_each(|row| writer.write_record(row).unwrap());
            let grid = Text::of(&writer.into_inner().unwrap()).unwrap().grids().unwrap().remove(0);
            let table = Sheet::of_grid(grid).unwrap().0.finish(None).unwrap();
            assert_eq!((&table.columns, &table.rows[..]), (&cells[0], &cells[1..]));
        }
    }

    #[test]
    fn a_pdf_may_follow_a_warning_and_a_text_may_speak_of_one() {
        assert_eq!(Kind::of(b"Notice: no font\n%PDF-1.4\nstartxref\n9\n%%EOF"), Kind::Pdf);
        assert_eq!(Kind::of(b"Name,Header\nreport,%PDF-1.4"), Kind::Other);
    }

    #[test]
    fn json_records_are_rows_and_other_files_say_what_they_are() {
        let nested =
            br#"{"count": 2, "items": [{"id": 1, "by": {"name": "Ada"}}, {"id": 2.5, "tags": ["a"], "by": null}]}"#;
        assert_eq!(table(nested).unwrap(), "id,by / name,tags\n1,Ada,\n2.5,,\"[\"\"a\"\"]\"\n");
        assert_eq!(table(b"{\"a\": 1}\n{\"a\": 2}\n").unwrap(), "a\n1\n2\n");
        assert!(matches!(table(b"[{\"a\": 1},"), Err(NoTable::BadJson(_))));
        assert_eq!(table(b"<table><tr><td>1,2</table>"), Err(NoTable::Markup));
        assert_eq!(table(b"a,b\n1,2\n3,\"4\n5,6\n"), Err(NoTable::OpenQuote(3)));
        assert_eq!(Text::of(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"), None);
    }
}
