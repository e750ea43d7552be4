//! Shrinks or enlarges a screenshot and draws refs on it, here rather than in the page, which stays unchanged.

use std::io::Cursor;

use image::{ImageError, ImageFormat, ImageReader, Rgb, RgbImage, imageops};
use tabhand_backend::Rect;
use tabhand_core::{Error, ErrorKind, Result, Screenshot, Shown};

/// Dark enough for white text, and distinct enough to tell which label belongs to which box.
const COLOURS: [[u8; 3]; 5] = [[200, 0, 40], [0, 80, 200], [0, 115, 50], [135, 0, 175], [165, 75, 0]];
/// Pixels to one dot of the font.
const DOT: u32 = 2;
const LABEL_HEIGHT: u32 = 9 * DOT;
/// A region is enlarged to this length, but by no more than this factor, past which it only blurs.
const ENLARGED: (u32, f64) = (1280, 4.0);
/// Neighbouring pixels that differ by this much, of 255, are the edge of a letter or a line.
const EDGE_CONTRAST: u8 = 40;

/// The digits and `e`, in seven rows of five dots.
const FONT: [[u8; 7]; 11] = [
    [0x0e, 0x11, 0x11, 0x11, 0x11, 0x11, 0x0e],
    [0x04, 0x0c, 0x04, 0x04, 0x04, 0x04, 0x0e],
    [0x0e, 0x11, 0x01, 0x02, 0x04, 0x08, 0x1f],
    [0x1e, 0x01, 0x01, 0x0e, 0x01, 0x01, 0x1e],
    [0x02, 0x06, 0x0a, 0x12, 0x1f, 0x02, 0x02],
    [0x1f, 0x10, 0x1e, 0x01, 0x01, 0x11, 0x0e],
    [0x06, 0x08, 0x10, 0x1e, 0x11, 0x11, 0x0e],
    [0x1f, 0x01, 0x02, 0x04, 0x08, 0x08, 0x08],
    [0x0e, 0x11, 0x11, 0x0e, 0x11, 0x11, 0x0e],
    [0x0e, 0x11, 0x11, 0x0f, 0x01, 0x02, 0x0c],
    [0x00, 0x00, 0x0e, 0x11, 0x1f, 0x10, 0x0e],
];

/// The largest image that a provider takes without shrinking it, which would shift every point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limit {
    side: u32,
    short_side: u32,
    /// The side of a square, and how many of them the image may take.
    patches: (u32, u32),
}

impl Limit {
    pub const ANTHROPIC: Self = Self { side: 1568, short_side: u32::MAX, patches: (28, 1568) };
    /// Even noise of this size is within its 20 MB.
    pub const GEMINI: Self = Self { side: 2048, ..Self::NONE };
    /// Some of its models cut the short side, and others count patches.
    pub const OPENAI: Self = Self { side: 2048, short_side: 768, patches: (32, 1536) };
    /// For a caller whose model is unknown. Anthropic's patches are the smaller, so OpenAI's fit too.
    pub const STRICTEST: Self = Self { short_side: Self::OPENAI.short_side, ..Self::ANTHROPIC };
    const NONE: Self = Self { side: u32::MAX, short_side: u32::MAX, patches: (32, u32::MAX) };

    pub fn scale_for(self, size: (u32, u32)) -> f64 {
        self.scale_up_to(1.0, size)
    }

    fn scale_up_to(self, most: f64, (width, height): (u32, u32)) -> f64 {
        let fit = |limit: u32, length: u32| (f64::from(limit) / f64::from(length)).min(most);
        let mut scale = fit(self.side, width.max(height)).min(fit(self.short_side, width.min(height)));
        let (patch, most) = self.patches;
        while scaled(width, scale).div_ceil(patch) * scaled(height, scale).div_ceil(patch) > most {
            scale *= 0.99;
        }
        scale
    }
}

fn scaled(length: u32, scale: f64) -> u32 {
    ((f64::from(length) * scale) as u32).max(1)
}

/// A part of a screenshot, in its pixels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Region([u32; 4]);

impl Region {
    pub fn parse(text: &str) -> Result<Self> {
        let words = text.split(|c: char| c.is_whitespace() || ",;()[]".contains(c)).filter(|word| !word.is_empty());
        let pixels = |word: &str| word.parse::<f64>().ok().filter(|it| (0.0..1e6).contains(it)).map(|it| it as u32);
        match words.map(pixels).collect::<Option<Vec<u32>>>().as_deref() {
            Some(&[x, y, width, height]) if width > 0 && height > 0 => Ok(Self([x, y, width, height])),
            _ => Err(Error::new(ErrorKind::Argument, "region is x,y,width,height in pixels, such as 40,80,300,200.")),
        }
    }

    pub fn divided_by(self, scale: f64) -> Self {
        Self(self.0.map(|pixels| (f64::from(pixels) / scale) as u32))
    }

    pub fn corner(self) -> (f64, f64) {
        (self.0[0].into(), self.0[1].into())
    }
}

pub(crate) struct Fitted {
    pub png: Vec<u8>,
    pub size: (u32, u32),
    pub scale: f64,
}

/// The screenshot as a PNG of the same size, with a box and a ref on each control.
pub(crate) fn draw_refs(screenshot: Screenshot) -> Result<Vec<u8>> {
    Ok(fit(screenshot, None, Limit::NONE)?.png)
}

pub(crate) fn fit(screenshot: Screenshot, region: Option<Region>, limit: Limit) -> Result<Fitted> {
    let unreadable =
        |error: ImageError| Error::new(ErrorKind::Browser, format!("the browser's screenshot is unreadable: {error}"));
    let reader = || ImageReader::with_format(Cursor::new(&screenshot.png), ImageFormat::Png);
    let whole = reader().into_dimensions().map_err(unreadable)?;
    let Region([x, y, width, height]) = region.unwrap_or(Region([0, 0, whole.0, whole.1]));
    if x >= whole.0 || y >= whole.1 {
        let message = format!("the region begins outside the picture, which is {}x{}.", whole.0, whole.1);
        return Err(Error::new(ErrorKind::Argument, message));
    }
    let size = (width.min(whole.0 - x), height.min(whole.1 - y));
    let scale = match region {
        Some(_) => {
            limit.scale_up_to((f64::from(ENLARGED.0) / f64::from(size.0.max(size.1))).clamp(1.0, ENLARGED.1), size)
        }
        None => limit.scale_for(size),
    };
    if size == whole && scale == 1.0 && screenshot.controls.is_empty() {
        return Ok(Fitted { png: screenshot.png, size, scale });
    }
    let mut image = reader().decode().map_err(unreadable)?.crop_imm(x, y, size.0, size.1).into_rgb8();
    if scale < 1.0 {
        image = imageops::thumbnail(&image, scaled(size.0, scale), scaled(size.1, scale));
    } else if scale > 1.0 {
        image = imageops::resize(&image, scaled(size.0, scale), scaled(size.1, scale), imageops::CatmullRom);
    }
    let inside = |(shown, place): (Shown, Rect)| {
        let place = Rect { x: place.x - f64::from(x), y: place.y - f64::from(y), ..place };
        let meets = |from: f64, length: f64, end: u32| from < end.into() && from + length > 0.0;
        (meets(place.x, place.width, size.0) && meets(place.y, place.height, size.1))
            .then_some((shown.reference, place))
    };
    annotate(&mut image, &screenshot.controls.into_iter().filter_map(inside).collect::<Vec<_>>(), scale);
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).map_err(unreadable)?;
    Ok(Fitted { png: png.into_inner(), size: image.dimensions(), scale })
}

/// Whole pixels, with the right and bottom edges outside.
#[derive(Clone, Copy)]
struct Patch {
    left: u32,
    top: u32,
    right: u32,
    bottom: u32,
}

impl Patch {
    fn at(left: u32, top: u32, width: u32, height: u32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    fn overlap(self, other: Self) -> u32 {
        let across = self.right.min(other.right).saturating_sub(self.left.max(other.left));
        across * self.bottom.min(other.bottom).saturating_sub(self.top.max(other.top))
    }

    /// How many of its pixels are at an edge, as those of any text are, whatever draws it.
    fn edges(self, image: &RgbImage) -> usize {
        let differs = |(x, y): &(u32, u32)| {
            let (one, next) = (image[(*x - 1, *y)].0, image[(*x, *y)].0);
            one.iter().zip(next).any(|(one, next)| one.abs_diff(next) >= EDGE_CONTRAST)
        };
        let row = |y| (self.left + 1..self.right.min(image.width())).map(move |x| (x, y));
        (self.top..self.bottom.min(image.height())).flat_map(row).filter(differs).count()
    }

    fn fill(self, image: &mut RgbImage, colour: [u8; 3]) {
        for y in self.top..self.bottom.min(image.height()) {
            for x in self.left..self.right.min(image.width()) {
                image.put_pixel(x, y, Rgb(colour));
            }
        }
    }

    fn outline(self, image: &mut RgbImage, colour: [u8; 3]) {
        Self { bottom: self.top + DOT, ..self }.fill(image, colour);
        Self { right: self.left + DOT, ..self }.fill(image, colour);
        Self { top: self.bottom.saturating_sub(DOT), ..self }.fill(image, colour);
        Self { left: self.right.saturating_sub(DOT), ..self }.fill(image, colour);
    }
}

fn annotate(image: &mut RgbImage, labels: &[(String, Rect)], scale: f64) {
    let (width, height) = image.dimensions();
    // The outline lies outside the control, where it hides none of its text.
    let pixel = |position: f64, outwards: f64, end: u32| {
        ((position * scale + outwards * f64::from(DOT)).round() as u32).min(end)
    };
    let boxes = labels.iter().map(|(_, place)| Patch {
        left: pixel(place.x, -1.0, width),
        top: pixel(place.y, -1.0, height),
        right: pixel(place.x + place.width, 1.0, width),
        bottom: pixel(place.y + place.height, 1.0, height),
    });
    let (boxes, bare): (Vec<_>, _) = (boxes.collect(), image.clone());
    for (control, colour) in boxes.iter().zip(COLOURS.iter().cycle()) {
        control.outline(image, *colour);
    }
    let mut placed = Vec::new();
    for (((text, _), control), colour) in labels.iter().zip(&boxes).zip(COLOURS.iter().cycle()) {
        let label_width = (6 * text.len() as u32 + 1) * DOT;
        let (above, before) = (control.top.saturating_sub(LABEL_HEIGHT), control.left.saturating_sub(label_width));
        let corners = [
            (control.right, control.top),
            (control.left, above),
            (control.left, control.bottom),
            (before, control.top),
            (control.right.saturating_sub(label_width), above),
            (control.right.saturating_sub(label_width), control.bottom),
            (control.right, above),
            (control.right, control.bottom),
        ];
        let places = corners.map(|(x, y)| {
            let (x, y) = (x.min(width.saturating_sub(label_width)), y.min(height.saturating_sub(LABEL_HEIGHT)));
            Patch::at(x, y, label_width, LABEL_HEIGHT)
        });
        // Hiding another label is far worse than hiding a text, and that is worse than a blank part of a control.
        let hidden =
            |place: &Patch, others: &[Patch]| others.iter().map(|it| u64::from(place.overlap(*it))).sum::<u64>();
        // A border that runs through a place is no text.
        let ink = |place: &Patch| place.edges(&bare).saturating_sub(2 * LABEL_HEIGHT as usize);
        let place = places.into_iter().min_by_key(|place| (hidden(place, &placed), ink(place), hidden(place, &boxes)));
        if let Some(place) = place {
            write(image, text, place, *colour);
            placed.push(place);
        }
    }
}

fn write(image: &mut RgbImage, text: &str, place: Patch, colour: [u8; 3]) {
    place.fill(image, colour);
    for (index, character) in (0..).zip(text.chars()) {
        let glyph = FONT[character.to_digit(10).unwrap_or(10) as usize];
        for (row, dots) in (1..).zip(glyph) {
            for column in (0..5).filter(|column| dots & (0x10 >> column) != 0) {
                let (x, y) = (place.left + (1 + 6 * index + column) * DOT, place.top + row * DOT);
                Patch::at(x, y, DOT, DOT).fill(image, [255; 3]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_fits_the_limit_and_a_screen_is_not_shrunk() {
        assert_eq!(Limit::STRICTEST.scale_for((1280, 720)), 1.0);
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let size @ (width, height) = (random.u32(1..6000), random.u32(1..20_000));
            let scale = Limit::STRICTEST.scale_for((width, height));
            let (width, height) = (scaled(width, scale), scaled(height, scale));
            assert!(width.max(height) <= 1568 && width.div_ceil(28) * height.div_ceil(28) <= 1568);
            for limit in [Limit::STRICTEST, Limit::OPENAI] {
                let [width, height] = [size.0, size.1].map(|side| scaled(side, limit.scale_for(size)));
                assert!(width.min(height) <= 768 && width.div_ceil(32) * height.div_ceil(32) <= 1536);
            }
        }
    }

    #[test]
    fn boxes_land_on_their_controls_and_wild_ones_are_clipped() {
        let mut image = RgbImage::new(100, 60);
        let inside = Rect { x: 20.0, y: 40.0, width: 60.0, height: 40.0 };
        let wild = Rect { x: -1e12, y: f64::NAN, width: 1e12, height: -4.0 };
        annotate(&mut image, &[("e7".into(), inside), ("e1".into(), wild)], 0.5);
        assert_eq!([image[(9, 30)].0, image[(10, 30)].0, image[(25, 40)].0], [COLOURS[0], [0; 3], COLOURS[0]]);
        assert!(image.pixels().any(|pixel| pixel.0 == [255; 3]));
    }

    #[test]
    fn a_label_keeps_off_the_text_beside_its_control() {
        let is_text = |x: u32, y: u32| x >= 64 && (30..60).contains(&y);
        let page = RgbImage::from_fn(200, 90, |x, y| Rgb([if is_text(x, y) && x % 3 == 0 { 0 } else { 255 }; 3]));
        let mut image = page.clone();
        annotate(&mut image, &[("e17".into(), Rect { x: 10.0, y: 35.0, width: 50.0, height: 20.0 })], 1.0);
        assert!(image.enumerate_pixels().all(|(x, y, pixel)| !is_text(x, y) || *pixel == page[(x, y)]));
        assert!(image.enumerate_pixels().any(|(_, y, pixel)| y < 30 && pixel.0 == COLOURS[0]));
    }
}
