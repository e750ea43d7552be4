//! Text, limits and damage, with no browser.

use std::sync::Arc;
use std::time::Duration;

use tabhand_pdf::{Excerpt, Unreadable, Wanted, read};
use tabhand_testkit::pdf;

const ALL: Wanted = Wanted { first: 0, characters: usize::MAX, time: Duration::from_secs(20) };

async fn excerpt(file: Vec<u8>, wanted: Wanted) -> Result<Excerpt, Unreadable> {
    read(Arc::new(file), wanted).await
}

#[tokio::test]
async fn wrapped_lines_are_one_paragraph_and_columns_stay_apart() {
    let page = "BT /F 10 Tf 50 700 Td (The goods remain the property of the seller until the in-) Tj \
        0 -12 Td (voice is paid.) Tj 0 -12 Td [(Ker)20(ned)-300(words)] TJ \
        0 -30 Td (Lamp) Tj 200 0 Td (12.99) Tj -200 -12 Td (Desk) Tj 200 0 Td (80.00) Tj 0 -9000 Td (Off the page) Tj ET";
    let read = excerpt(pdf::with_contents(&[page.into()]), ALL).await.unwrap();
    let paragraph = "The goods remain the property of the seller until the invoice is paid.";
    assert_eq!(read.pages[0].paragraphs, [paragraph, "Kerned words", "Lamp | 12.99", "Desk | 80.00"]);
    assert!(!read.pages[0].needs_vision);
}

#[tokio::test]
async fn only_the_wanted_pages_are_read() {
    let file = pdf::with_lines(&["one", "two", "three"]);
    let read = excerpt(file.clone(), Wanted { first: 1, characters: 0, ..ALL }).await.unwrap();
    assert_eq!((read.count, read.first, read.pages.len(), &*read.pages[0].paragraphs[0]), (3, 1, 1, "two"));
    assert_eq!(excerpt(file, Wanted { first: 9, ..ALL }).await.unwrap().first, 2);
}

#[tokio::test]
async fn a_scan_needs_vision_and_a_blank_page_does_not() {
    let read = excerpt(pdf::with_contents(&[pdf::SCAN.into(), String::new()]), ALL).await.unwrap();
    assert_eq!(read.pages.iter().map(|page| page.needs_vision).collect::<Vec<_>>(), [true, false]);
}

#[tokio::test]
async fn a_page_of_endless_text_is_over_the_limit() {
    let page = format!("BT /F 0.001 Tf 50 700 Td {} ET", format!("({}) Tj 0 0 Td ", "ab".repeat(5000)).repeat(120));
    assert_eq!(excerpt(pdf::with_contents(&[page]), ALL).await.unwrap_err(), Unreadable::OverLimit);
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
        match excerpt(file, ALL).await {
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
