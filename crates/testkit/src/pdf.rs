//! Small PDF files for tests.

/// The content of a page that is one picture.
pub const SCAN: &str = "q 612 0 0 792 0 0 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 40c0> EI Q";

/// A file with one line of plain letters on each page.
pub fn with_lines(lines: &[impl AsRef<str>]) -> Vec<u8> {
    let content = |line: &str| format!("BT /F 12 Tf 50 700 Td ({line}) Tj ET");
    with_contents(&lines.iter().map(|line| content(line.as_ref())).collect::<Vec<_>>())
}

/// A file with these content streams as its pages. The font `/F` is Helvetica.
pub fn with_contents(contents: &[String]) -> Vec<u8> {
    with_streams(&contents.iter().map(|content| ("", content.as_bytes())).collect::<Vec<_>>())
}

/// Like [`with_contents`], with more entries for each stream's dictionary.
pub fn with_streams(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let kids: Vec<String> = (0..streams.len()).map(|page| format!("{} 0 R", 4 + 2 * page)).collect();
    let mut objects: Vec<Vec<u8>> = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        format!("<< /Type /Pages /Kids [{}] /Count {} >>", kids.join(" "), kids.len()).into(),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into(),
    ];
    for (entries, data) in streams {
        let shared = "/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >>";
        objects.push(format!("<< {shared} /Contents {} 0 R >>", objects.len() + 2).into());
        let head = format!("<< /Length {} {entries} >>\nstream\n", data.len());
        objects.push([head.as_bytes(), data, b"\nendstream"].concat());
    }
    let (mut file, size) = (b"%PDF-1.4\n".to_vec(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), &object, b"\nendobj\n"].concat());
    }
    let end = format!("{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len());
    [file, end.into()].concat()
}
