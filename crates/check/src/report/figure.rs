//! A picture in the HTML report: the part of a screenshot that matters, with its marks.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Mark, View};

/// How much of the page shows above and below the marks, and at most in all, in pixels.
const MARGIN: f64 = 110.0;
const MAX_HEIGHT: f64 = 1000.0;
/// A mark's number stands to its left, if there is this much room.
const NUMBER_ROOM: f64 = 30.0;

fn size_of(png: &[u8]) -> Option<(f64, f64)> {
    let side = |at: usize| Some(f64::from(u32::from_be_bytes(png.get(at..at + 4)?.try_into().ok()?)));
    side(16).zip(side(20)).filter(|(width, height)| *width > 0.0 && *height > 0.0)
}

/// Lengths are shares of the picture, so that it can be drawn at any size. `None` if it does not hold the place.
pub(super) fn figure(view: &View, caption: &str, alt: &str) -> Option<String> {
    let sizes: Vec<_> = view.strips.iter().map_while(|png| size_of(png)).collect();
    let (width, full_height) = (sizes.first()?.0, sizes.iter().map(|(_, height)| height).sum::<f64>());
    let first = view.focus.first().copied().unwrap_or_default();
    let near = || view.focus.iter().filter(|rect| (rect.y - first.y).abs() < MAX_HEIGHT - 2.0 * MARGIN);
    let top = near().map(|rect| rect.y - MARGIN).reduce(f64::min).unwrap_or(0.0).max(0.0);
    let bottom = near().map(|rect| rect.y + rect.height + MARGIN).reduce(f64::max).unwrap_or(f64::MAX);
    let height = Some(bottom.min(full_height).min(top + MAX_HEIGHT) - top).filter(|height| *height > 0.0)?;

    // A phone shows the part round the start of the first mark, at a size that can be read.
    let middle = (first.x + first.width.min(300.0) / 2.0) / width;
    let mut html = format!(
        r#"<figure><figcaption><span>{caption}</span> <label><input type="checkbox"> whole width</label></figcaption><div class="window"><div class="shot" style="aspect-ratio:{width}/{height:.0};--full:{width}px;--middle:{middle:.3}">"#
    );
    let mut start = 0.0;
    for (png, (_, strip_height)) in view.strips.iter().zip(sizes) {
        if start < top + height && start + strip_height > top {
            let (offset, png) = (100.0 * (start - top) / width, BASE64_STANDARD.encode(png));
            _ = write!(html, r#"<img alt="{alt}" style="margin-top:{offset:.3}%" src="data:image/png;base64,{png}">"#);
        }
        start += strip_height;
    }
    for (at, Mark { rect, is_gone, .. }) in view.marks.iter().enumerate() {
        let is_same = |other: &&Mark| other.rect == *rect && other.is_gone == *is_gone;
        if view.marks[..at].iter().any(|other| is_same(&other)) {
            continue;
        }
        let mut numbers: Vec<_> = view.marks.iter().filter(is_same).map(|mark| mark.number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let [x, y, across, down] = [rect.x / width, (rect.y - top) / height, rect.width / width, rect.height / height]
            .map(|share| 100.0 * share);
        _ = write!(
            html,
            r#"<div class="mark{}" style="left:{x:.3}%;top:{y:.3}%;width:{across:.3}%;height:{down:.3}%"><b>{}</b></div>"#,
            match is_gone {
                true => " gone",
                false if rect.x < NUMBER_ROOM => " at-edge",
                false => "",
            },
            numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
        );
    }
    Some(html + "</div></div></figure>\n")
}
