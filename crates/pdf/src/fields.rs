//! A form's values and ticks, as letters at their places. A file need not draw them: ISO 32000-2, 12.7.

use hayro_interpret::hayro_syntax::object::{Array, Dict, Name, String as PdfString};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Point, Rect, Vec2};

use crate::lines::Letter;
use crate::sight::middle_of;

const MAX_FIELDS: usize = 2000;
const MAX_PARENTS: usize = 16;
const MAX_VALUE_CHARS: usize = 10_000;
/// Of an annotation's flags: hidden, and not for the screen.
const UNSHOWN: i32 = 1 << 1 | 1 << 5;
/// Of a field's flags: a password, and a button that holds no state.
const NO_VALUE: i32 = 1 << 13 | 1 << 16;
const TYPE_SIZE: f64 = 10.0;

/// ISO 32000-2, 7.9.2.2. The one-byte encoding is read as Latin-1, from which it differs in a few signs.
fn text_of(string: PdfString<'_>) -> String {
    match string.as_bytes() {
        [0xfe, 0xff, rest @ ..] => {
            String::from_utf16_lossy(&rest.as_chunks().0.iter().map(|it| u16::from_be_bytes(*it)).collect::<Vec<_>>())
        }
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest).into(),
        bytes => bytes.iter().map(|byte| if *byte == 0xa0 { '€' } else { char::from(*byte) }).collect(),
    }
}

/// What a widget shows, and whether that is a tick.
fn shown_by(widget: &Dict<'_>) -> Option<(String, bool)> {
    let chain = || std::iter::successors(Some(widget.clone()), |it| it.get::<Dict<'_>>("Parent")).take(MAX_PARENTS);
    let flags = chain().find_map(|it| it.get::<i32>("Ff")).unwrap_or(0);
    if widget.get::<i32>("F").unwrap_or(0) & UNSHOWN != 0 || flags & NO_VALUE != 0 {
        return None;
    }
    if chain().find_map(|it| it.get::<Name<'_>>("FT"))?.as_str() == "Btn" {
        let state = widget.get::<Name<'_>>("AS").or_else(|| chain().find_map(|it| it.get("V")));
        return Some((
            if state.is_some_and(|it| !matches!(it.as_str(), "Off" | "")) { "[x]" } else { "[ ]" }.into(),
            true,
        ));
    }
    let several = |it: Dict<'_>| Some(it.get::<Array<'_>>("V")?.iter().map(text_of).collect::<Vec<_>>().join(", "));
    let value = chain().find_map(|it| it.get("V").map(text_of).or_else(|| several(it.clone())))?;
    // A choice is kept by a code, which its option may pair with a label.
    let options = chain().find_map(|it| it.get::<Array<'_>>("Opt"));
    let pairs = options.iter().flat_map(Array::iter::<Array<'_>>).map(|pair| Vec::from_iter(pair.iter().map(text_of)));
    let label = pairs.into_iter().find(|pair| pair.len() == 2 && pair[0] == value).map(|mut pair| pair.remove(1));
    Some((label.unwrap_or(value).chars().take(MAX_VALUE_CHARS).collect(), false))
}

/// Adds what the page's fields hold and its letters do not show.
pub(crate) fn add_values(page: &Page<'_>, upright: Affine, letters: &mut Vec<Letter>) {
    let annotations = page.raw().get::<Array<'_>>("Annots");
    for widget in annotations.iter().flat_map(Array::iter::<Dict<'_>>).take(MAX_FIELDS) {
        let Some(([x0, y0, x1, y1], (text, is_tick))) = widget.get::<[f64; 4]>("Rect").zip(shown_by(&widget)) else {
            continue;
        };
        let area = upright.transform_rect_bbox(Rect::new(x0, y0, x1, y1));
        let is_inside = |letter: &Letter| area.contains(middle_of(letter));
        let drawn: String = letters.iter().filter(|it| is_inside(it)).map(|it| it.text.trim()).collect();
        let digits_and_letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        let start: String = digits_and_letters(&text).chars().take(3).collect();
        if !is_tick && (text.trim().is_empty() || digits_and_letters(&drawn).contains(&start)) {
            continue;
        }
        // A tick is drawn as some letter of a symbol font.
        letters.retain(|letter| !(is_tick && is_inside(letter)));
        let at = Point::new(area.x0, area.y0 + area.height().min(2.0 * TYPE_SIZE) / 2.0 + 0.35 * TYPE_SIZE);
        // Narrower than its box, so that a space stays before the next word.
        let width = (area.width() - 0.2 * TYPE_SIZE).min(text.chars().count() as f64 * TYPE_SIZE / 2.0).max(0.0);
        let text = text.replace(['\r', '\n'], " ");
        letters.push(Letter { text, at, direction: Vec2::new(1.0, 0.0), size: TYPE_SIZE, width, order: usize::MAX });
    }
}
