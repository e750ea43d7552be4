//! Interprets a file's pages, and collects their glyphs.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::Instant;

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro_interpret::kurbo::{BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt, interpret_page,
};

use crate::layout::{Letter, Lines};
use crate::{Excerpt, Page, Unreadable, Wanted};

/// Glyph space has this many units to the em.
const EM: f64 = 1000.0;
const MAX_GLYPHS_ON_A_PAGE: usize = 1_000_000;
/// A page with fewer letters than this, and a picture on half of it, is taken for a scan with a stamp or a number.
const FEW_LETTERS: usize = 100;

/// Unwinds with [`Unreadable::OverLimit`] when a limit is passed, since the interpreter cannot be told to stop.
pub(crate) fn extract(file: Arc<Vec<u8>>, wanted: Wanted) -> Result<Excerpt, Unreadable> {
    let began = Instant::now();
    let pdf = Pdf::new(file).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Unreadable::Locked,
        _ => Unreadable::Damaged,
    })?;
    let count = pdf.pages().len();
    let first = wanted.first.min(count.checked_sub(1).ok_or(Unreadable::Damaged)?);
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    let (mut pages, mut characters) = (Vec::new(), 0);
    for page in pdf.pages().iter().skip(first) {
        let (width, height) = page.render_dimensions();
        let paper = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut reader = Reader { paper, deadline: began + wanted.time, seen: Seen::default() };
        let upright = page.initial_transform(true).to_kurbo();
        interpret_page(page, &mut Context::new(upright, paper, &cache, pdf.xref(), settings.clone()), &mut reader);
        let page = reader.finish();
        // An empty page still costs a line.
        characters += 100 + page.paragraphs.iter().map(|text| text.chars().count()).sum::<usize>();
        pages.push(page);
        if characters >= wanted.characters || began.elapsed() > wanted.time / 2 {
            break;
        }
    }
    Ok(Excerpt { count, first, pages })
}

#[derive(Default)]
struct Seen {
    lines: Lines,
    named: usize,
    unnamed: usize,
    picture_area: f64,
    paths: usize,
}

struct Reader {
    paper: Rect,
    deadline: Instant,
    seen: Seen,
}

impl Reader {
    fn check_limits(&self) {
        if Instant::now() > self.deadline || self.seen.named > MAX_GLYPHS_ON_A_PAGE {
            resume_unwind(Box::new(Unreadable::OverLimit));
        }
    }

    fn finish(self) -> Page {
        let Seen { lines, named, unnamed, picture_area, paths } = self.seen;
        let is_scan = named < FEW_LETTERS && picture_area > self.paper.area() / 2.0;
        let is_drawing = named == 0 && (picture_area > 0.0 || paths > 1);
        Page { paragraphs: lines.paragraphs(), needs_vision: is_scan || is_drawing || unnamed > named / 4 }
    }
}

impl Device<'_> for Reader {
    // Invisible text is read too: that is how a scan holds its recognised words.
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        self.check_limits();
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let at = transform * Point::ZERO;
            if !self.paper.inflate(1.0, 1.0).contains(at) {
                continue;
            }
            let text = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.to_string(),
                Some(BfString::String(letters)) => letters,
                None => {
                    self.seen.unnamed += 1;
                    continue;
                }
            };
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let em: Vec2 = transform * Point::new(EM, 0.0) - at;
            let width = advance.map_or(0.5, |units| f64::from(units) / EM) * em.hypot();
            self.seen.named += 1;
            self.seen.lines.add(Letter { text, at, direction: em.normalize(), size: em.hypot(), width });
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        self.check_limits();
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.seen.picture_area += pixels * props.transform.determinant().abs();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.check_limits();
        self.seen.paths += 1;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.check_limits();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
