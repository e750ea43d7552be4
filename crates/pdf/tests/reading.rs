//! Text, limits and damage, with no browser.

use std::sync::Arc;
use std::time::Duration;

use tabhand_pdf::{Doubt, Excerpt, Unreadable, Wanted, read};
use tabhand_testkit::pdf;

fn all() -> Wanted {
    Wanted { characters: usize::MAX, time: Duration::from_secs(20), ..Wanted::default() }
}

async fn excerpt(file: Vec<u8>, wanted: Wanted) -> Result<Excerpt, Unreadable> {
    read(Arc::new(file), wanted).await
}

#[tokio::test]
async fn wrapped_lines_are_one_paragraph_and_columns_stay_apart() {
    let page = "BT /F 10 Tf 50 700 Td (The goods remain the property of the seller for the long-) Tj \
        0 -12 Td (term lease.) Tj 0 -12 Td [(Ker)20(ned)-300(words)] TJ \
        0 -30 Td (Lamp) Tj 200 0 Td (12.99) Tj -200 -12 Td (Desk) Tj 200 0 Td (80.00) Tj 0 -9000 Td (Off the page) Tj ET";
    let read = excerpt(pdf::with_contents(&[page.into()]), all()).await.unwrap();
    let paragraph = "The goods remain the property of the seller for the long-term lease.";
    assert_eq!(read.pages[0].lines(), [paragraph, "Kerned words", "Lamp | 12.99", "Desk | 80.00"]);
    assert_eq!(read.pages[0].doubt, None);
}

#[tokio::test]
async fn only_the_wanted_pages_are_read() {
    let file = pdf::with_lines(&["one", "two", "three"]);
    let read = excerpt(file.clone(), Wanted { first: 1, characters: 0, ..all() }).await.unwrap();
    assert_eq!((read.count, read.first, read.pages.len(), &*read.pages[0].lines()[0]), (3, 1, 1, "two"));
    assert_eq!(excerpt(file, Wanted { first: 9, ..all() }).await.unwrap().first, 2);
}

#[tokio::test]
async fn a_scan_needs_vision_and_a_blank_page_does_not() {
    let read = excerpt(pdf::with_contents(&[pdf::SCAN.into(), String::new()]), all()).await.unwrap();
    assert_eq!(read.pages.iter().map(|page| page.doubt).collect::<Vec<_>>(), [Some(Doubt::Picture), None]);
}

#[tokio::test]
async fn a_page_of_endless_text_is_over_the_limit() {
    let page = format!("BT /F 0.001 Tf 50 700 Td {} ET", format!("({}) Tj 0 0 Td ", "ab".repeat(5000)).repeat(120));
    assert_eq!(excerpt(pdf::with_contents(&[page]), all()).await.unwrap_err(), Unreadable::OverLimit);
}

#[tokio::test]
async fn a_damaged_file_gives_pages_or_an_error() {
    let (whole, mut random) = (pdf::with_lines(&["one", "two", "three"]), fastrand::Rng::with_seed(20));
    let (mut read, mut refused) = (0, 0);
    for _ in 0..300 {
        let mut file = whole.clone();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..file.len());
            match random.u8(..8) {
                0 => file.truncate(at + 1),
                1 => _ = file.splice(at..at, b"[<<".repeat(random.usize(..2000))),
                2 => _ = file.splice(at..at, *b"99999999999999999999"),
                _ => file[at] = random.u8(..),
            }
        }
        match excerpt(file, all()).await {
            Ok(excerpt) => {
                assert_eq!(excerpt.first + excerpt.pages.len(), excerpt.count);
                read += 1;
            }
            Err(why) => {
                assert_eq!(why, Unreadable::Damaged);
                refused += 1;
            }
        }
    }
    assert!(read > 20 && refused > 20, "{read} read, {refused} refused");
}

async fn lines_of(content: &str) -> Vec<String> {
    excerpt(pdf::with_contents(&[content.into()]), all()).await.unwrap().pages.remove(0).lines()
}

fn text(x: usize, y: usize, text: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET ")
}

#[tokio::test]
async fn every_cell_of_a_table_keeps_its_place_in_any_order_of_drawing() {
    let mut random = fastrand::Rng::with_seed(30);
    for _ in 0..200 {
        let (columns, mut drawn, mut expected) = (random.usize(2..6), Vec::new(), Vec::new());
        for row in 0..random.usize(2..9) {
            let cell = |column| match (row, column) {
                (0, _) => format!("Head{column}"),
                (_, 0) => format!("Item {row}"),
                _ if random.u8(..3) == 0 => String::new(),
                _ => random.u32(..99_999).to_string(),
            };
            let cells: Vec<String> = (0..columns).map(cell).collect();
            // Amounts stand at the right of their column, and a digit is 5.56 wide.
            let x = |column: usize| {
                50 + 90 * column + if row * column == 0 { 0 } else { 45 - cells[column].len() * 556 / 100 }
            };
            drawn.extend((0..columns).map(|column| text(x(column), 700 - 14 * row, &cells[column])));
            expected.push(cells.join(" | ").replace("  ", " ").trim_end_matches([' ', '|']).to_owned());
        }
        if random.bool() {
            random.shuffle(&mut drawn);
        }
        assert_eq!(lines_of(&drawn.concat()).await, expected);
    }
}

#[tokio::test]
async fn columns_of_prose_stay_apart_with_their_headings() {
    let column = |x, word: &str| {
        let lines = (1..5).map(|line| text(x, 700 - 12 * line, &format!("{word} ").repeat(8)));
        text(x, 706, word) + &lines.collect::<String>()
    };
    let read = lines_of(&(column(50, "heron") + &column(320, "otter"))).await;
    assert_eq!(read, ["heron", "heron ".repeat(32).trim(), "otter", "otter ".repeat(32).trim()]);
}

#[tokio::test]
async fn a_raised_digit_joins_no_number_and_bold_comes_once() {
    let page = "BT /F 10 Tf 50 700 Td (83,190,556) Tj /F 6 Tf 4 Ts (2) Tj ET BT 0 Ts ET ".to_owned();
    let bold = text(50, 600, "Total due") + &text(50, 600, "Total due");
    assert_eq!(lines_of(&(page + &bold)).await, ["83,190,556²", "Total due"]);
}

#[tokio::test]
async fn text_that_cannot_be_seen_is_left_out_except_on_a_scan() {
    let page = [
        text(50, 700, "40.00"),
        "1 g 45 695 60 15 re f ".into(),
        text(50, 650, "white on white"),
        "0 g 45 595 200 15 re f 1 g ".into(),
        text(50, 600, "white on black"),
        "0 g ".into(),
        text(50, 700, "25.00"),
        text(50, 550, "struck"),
        "45 552 60 1 re f BT 3 Tr ET ".into(),
        text(50, 500, "invisible"),
    ];
    assert_eq!(lines_of(&page.concat()).await, ["25.00", "white on black", "struck"]);
    assert_eq!(lines_of(&format!("{} BT 3 Tr ET {}", pdf::SCAN, text(50, 500, "recognised"))).await, ["recognised"]);
}

#[tokio::test]
async fn a_forms_values_and_ticks_stand_beside_their_labels() {
    let fields = "/Annots [<< /Subtype /Widget /FT /Tx /V (Ada Ames) /Rect [150 695 300 712] >> \
        << /Subtype /Widget /FT /Tx /Rect [150 665 300 682] >> \
        << /Subtype /Widget /Parent << /FT /Btn >> /AS /Yes /Rect [150 637 162 649] >>] /Contents";
    let labels = text(50, 700, "Name") + &text(50, 670, "City") + &text(50, 640, "Insured");
    let file = String::from_utf8(pdf::with_contents(&[labels])).unwrap().replace("/Contents", fields);
    let read = excerpt(file.into(), all()).await.unwrap();
    assert_eq!(read.pages[0].lines(), ["Name | Ada Ames", "City", "Insured | [x]"]);
}

#[tokio::test]
async fn headers_that_stand_close_are_parted_by_the_columns_below() {
    let row = |y, cells: [&str; 3]| text(50, y, cells[0]) + &text(150, y, cells[1]) + &text(209, y, cells[2]);
    let page = row(700, ["Boat", "Length in m", "Fee"]) + &row(686, ["Heron", "7", "25"]);
    assert_eq!(lines_of(&page).await, ["Boat | Length in m | Fee", "Heron | 7 | 25"]);
}

fn row(y: usize, cells: &[(usize, &str)]) -> String {
    cells.iter().map(|(x, cell)| text(*x, y, cell)).collect()
}

#[tokio::test]
async fn a_word_that_flush_text_breaks_is_joined_and_overlapping_copies_come_once() {
    let line = "the tide turns twice and the boats wait for the har-";
    let flush = text(50, 700, line) + &text(50, 688, line) + &text(50, 676, "bour.");
    assert!(lines_of(&flush).await[0].ends_with("wait for the harbour."));
    let bold = text(50, 700, "2,007") + &text(50, 700, "2,007,367");
    assert_eq!(lines_of(&bold).await, ["2,007,367"]);
}

#[tokio::test]
async fn a_record_of_several_lines_is_one_row() {
    let head = row(700, &[(50, "Date"), (120, "Details"), (400, "Out"), (460, "In")]);
    let long = "Standing order to the harbour office for the mooring";
    let wrapped =
        row(688, &[(50, "1 May"), (120, long), (400, "40.00")]) + &text(120, 676, long) + &text(120, 664, "of Heron");
    let page = head + &wrapped + &row(652, &[(50, "2 May"), (120, "Refund"), (460, "15.00")]);
    let rows = [
        "Date | Details | Out | In".into(),
        format!("1 May | {long} {long} of Heron | 40.00"),
        "2 May | Refund | | 15.00".into(),
    ];
    assert_eq!(lines_of(&page).await, rows);

    let record =
        |y, [a, b, c, d, e]: [&str; 5]| row(y, &[(50, a), (150, b), (300, c)]) + &row(y - 12, &[(50, d), (220, e)]);
    let page =
        record(700, ["Boat", "Kind", "Fee", "Owner", "Berth"]) + &record(670, ["Heron", "Sail", "40", "Ada", "North"]);
    assert_eq!(lines_of(&page).await, ["Boat | Kind | Fee | Owner | Berth", "Heron | Sail | 40 | Ada | North"]);
}

#[tokio::test]
async fn the_upright_lines_of_a_header_part_the_rows_below_it() {
    let rules = "40 640 300 75 re S 40 695 m 340 695 l S 140 695 m 140 715 l S 240 695 m 240 715 l S ";
    let page = row(700, &[(45, "Item"), (145, "Out"), (245, "In")])
        + &row(680, &[(45, "Rent"), (210, "500")])
        + &row(660, &[(45, "Pay"), (310, "900")]);
    assert_eq!(lines_of(&(page + rules)).await, ["Item | Out | In", "Rent | 500", "Pay | | 900"]);
}

#[tokio::test]
async fn a_drawn_box_tells_whether_it_is_ticked() {
    let boxes = "50 699 9 9 re S 120 699 9 9 re S 120 699 m 129 708 l 129 699 m 120 708 l S ";
    assert_eq!(lines_of(&(row(700, &[(64, "Yes"), (134, "No")]) + boxes)).await, ["[ ] Yes | [x] No"]);
}

#[tokio::test]
async fn a_scans_recognised_words_are_in_doubt() {
    let page = format!(
        "{} BT 3 Tr ET {}",
        pdf::SCAN,
        (0..9).map(|line| text(50, 500 - 12 * line, "recognised words")).collect::<String>()
    );
    assert_eq!(excerpt(pdf::with_contents(&[page]), all()).await.unwrap().pages[0].doubt, Some(Doubt::Recognised));
}

#[tokio::test]
async fn spaced_letters_are_a_word_and_notes_in_a_margin_do_not_break_a_text() {
    assert_eq!(lines_of("BT /F 10 Tf 3 Tc 50 700 Td (FINAL INVOICE) Tj ET").await, ["FINAL INVOICE"]);
    let body = (0..6).map(|line| text(150, 700 - 12 * line, &"heron ".repeat(10)));
    let notes = (0..4).map(|note| text(50, 695 - 36 * note, "Note"));
    let read =
        lines_of(&(text(150, 730, "Birds") + &body.chain([text(150, 620, "End")]).chain(notes).collect::<String>()))
            .await;
    assert_eq!(read, ["Birds", "heron ".repeat(60).trim(), "End", "Note", "Note", "Note", "Note"]);
}
