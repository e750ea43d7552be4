//! Where a page's links lead: ISO 32000-2, 12.5.6.5. A link is a box, and its text is what lies in that box.

use hayro_interpret::hayro_syntax::object::{Array, Dict, String as PdfString};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Rect};

use crate::Excerpt;
use crate::lines::Letter;
use crate::sight::middle_of;

const MAX_LINKS: usize = 500;
/// Link `n` ends with this character plus `n`, which stays with its letter through the layout. No script uses the plane.
const FIRST_MARK: u32 = 0x10_0000;

/// A part of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Piece<'a> {
    /// What it says.
    pub text: &'a str,
    /// Where it leads, if it is a link.
    pub address: Option<&'a str>,
}

pub(crate) fn is_mark(letter: char) -> bool {
    letter as u32 >= FIRST_MARK
}

/// Marks the last letter of each link to the web, and adds their texts and addresses to `links`.
pub(crate) fn mark_links(page: &Page<'_>, upright: Affine, letters: &mut [Letter], links: &mut Vec<(String, String)>) {
    let annotations = page.raw().get::<Array<'_>>("Annots");
    for annotation in annotations.iter().flat_map(Array::iter::<Dict<'_>>).take(MAX_LINKS) {
        let address = annotation.get::<Dict<'_>>("A").and_then(|action| action.get::<PdfString<'_>>("URI"));
        let Some((address, [x0, y0, x1, y1])) = address.zip(annotation.get::<[f64; 4]>("Rect")) else { continue };
        let area = upright.transform_rect_bbox(Rect::new(x0, y0, x1, y1));
        let mut inside: Vec<&mut Letter> = letters.iter_mut().filter(|it| area.contains(middle_of(it))).collect();
        let text: String = inside.iter().flat_map(|it| it.text.chars()).filter(|it| it.is_alphanumeric()).collect();
        if let Some(last) = inside.iter_mut().rfind(|it| !it.text.trim().is_empty()) {
            last.text.extend(char::from_u32(FIRST_MARK + links.len() as u32));
            links.push((text, String::from_utf8_lossy(address.as_bytes()).into_owned()));
        }
    }
}

impl Excerpt {
    /// One of its texts without marks, and the address of its first link.
    pub fn unmarked(&self, text: &str) -> (String, Option<String>) {
        (text.replace(is_mark, ""), self.pieces(text).iter().find_map(|piece| piece.address).map(Into::into))
    }

    /// One of its texts, parted at its links.
    pub fn pieces<'a>(&'a self, text: &'a str) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        for part in text.split_inclusive(is_mark) {
            let text = part.trim_end_matches(is_mark);
            let link =
                part[text.len()..].chars().next().and_then(|mark| self.links.get((mark as u32 - FIRST_MARK) as usize));
            let Some((letters, address)) = link else {
                pieces.push(Piece { text, address: None });
                continue;
            };
            let mut starts = text.char_indices().rev().filter(|(_, it)| it.is_alphanumeric());
            let start = starts.nth(letters.chars().count().saturating_sub(1)).map_or(0, |(at, _)| at);
            pieces.extend([
                Piece { text: &text[..start], address: None },
                Piece { text: &text[start..], address: Some(address) },
            ]);
        }
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }
}
