//! Interprets a file's pages, and collects their glyphs.

use std::sync::Arc;
use std::time::Instant;

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, TransformExt, interpret_page,
};

use crate::fields::add_values;
use crate::lines::{Letter, is_tangled, without_copies};
use crate::links::{is_mark, mark_links};
use crate::regions::blocks;
use crate::rules::Rules;
use crate::sight::{Canvas, Ink, PAPER, middle_of};
use crate::ticks::Ticks;
use crate::{Block, Doubt, Excerpt, Page, Unreadable, Wanted};

/// Glyph space has this many units to the em.
const EM: f64 = 1000.0;
const MAX_GLYPHS_ON_A_PAGE: usize = 1_000_000;
/// A page with fewer letters than this, and a picture on half of it, is taken for a scan with a stamp or a number.
const FEW_LETTERS: usize = 100;

/// Unwinds with [`Unreadable::OverLimit`] when a limit is passed, since the interpreter cannot be told to stop.
pub(crate) fn extract(file: Arc<Vec<u8>>, wanted: Wanted) -> Result<Excerpt, Unreadable> {
    let began = Instant::now();
    let pdf = Pdf::new_with_password(file, &wanted.password).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Unreadable::Locked,
        _ => Unreadable::Damaged,
    })?;
    let count = pdf.pages().len();
    let first = wanted.first.min(count.checked_sub(1).ok_or(Unreadable::Damaged)?);
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    let (mut pages, mut links, mut characters) = (Vec::new(), Vec::new(), 0);
    for page in pdf.pages().iter().skip(first) {
        let (width, height) = page.render_dimensions();
        let paper = Rect::new(0.0, 0.0, width.into(), height.into());
        let (deadline, canvas) = (began + wanted.time, Canvas::new(paper));
        let mut reader = Reader {
            paper,
            deadline,
            canvas,
            rules: Rules::default(),
            ticks: Ticks::default(),
            seen: Seen::default(),
            clips: Vec::new(),
            groups: Vec::new(),
        };
        let upright = page.initial_transform(true).to_kurbo();
        interpret_page(page, &mut Context::new(upright, paper, &cache, pdf.xref(), settings.clone()), &mut reader);
        let page = reader.finish(page, upright, wanted.links.then_some(&mut links));
        // An empty page still costs a line.
        characters += 100 + page.lines().iter().map(|text| text.chars().count()).sum::<usize>();
        pages.push(page);
        if characters >= wanted.characters || began.elapsed() > wanted.time / 2 {
            break;
        }
    }
    Ok(Excerpt { count, first, pages, links })
}

#[derive(Default)]
struct Seen {
    named: usize,
    unnamed: usize,
    picture_area: f64,
    paths: usize,
}

struct Reader {
    paper: Rect,
    deadline: Instant,
    canvas: Canvas,
    rules: Rules,
    ticks: Ticks,
    seen: Seen,
    /// What each clip leaves, and whether that is all of this box.
    clips: Vec<(Rect, bool)>,
    /// Whether each open group is drawn as it is, with nothing showing through.
    groups: Vec<bool>,
}

/// No language is written mostly in these. A font whose letters have wrong names gives them.
fn is_odd(letter: char) -> bool {
    matches!(letter, '\u{80}'..='\u{9f}' | '\u{a1}'..='\u{ff}' | '\u{e000}'..='\u{f8ff}' | '\u{fffd}')
        || (letter.is_control() && !letter.is_whitespace())
}

/// Whether a path fills its own box.
fn is_box(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() > 0.99 * path.bounding_box().area()
}

impl Reader {
    fn check_limits(&self) {
        if Instant::now() > self.deadline || self.seen.named > MAX_GLYPHS_ON_A_PAGE {
            tabhand_worker::give_up();
        }
    }

    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.paper, true))
    }

    fn ink_of(&self, props: &DrawProps<'_>) -> Ink {
        let is_plain =
            props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal && !self.groups.contains(&false);
        match &props.paint {
            Paint::Color(color) => match color.to_rgba().to_rgba8() {
                [.., 0] => Ink::None,
                [red, green, blue, 255] if is_plain => Ink::Solid([red, green, blue]),
                _ => Ink::Other,
            },
            Paint::Pattern(_) => Ink::Other,
        }
    }

    fn finish(
        self,
        page: &hayro_interpret::hayro_syntax::page::Page<'_>,
        upright: Affine,
        links: Option<&mut Vec<(String, String)>>,
    ) -> Page {
        let inkless = self.canvas.inkless();
        let mut letters = without_copies(self.canvas.seen());
        (0..).zip(&mut letters).for_each(|(order, letter)| letter.order = order);
        let (shown, odd) = (letters.len(), letters.iter().filter(|letter| letter.text.starts_with(is_odd)).count());
        self.ticks.add_to(&mut letters);
        add_values(page, upright, &mut letters);
        if let Some(links) = links {
            mark_links(page, upright, &mut letters, links);
        }
        let Seen { named, unnamed, picture_area, paths } = self.seen;
        let is_scan = named < FEW_LETTERS && picture_area > self.paper.area() / 2.0;
        let is_drawing = shown == 0 && (picture_area > 0.0 || paths > 1);
        let is_garbled = unnamed > named / 4 || (shown > FEW_LETTERS / 5 && odd > shown / 2);
        let (is_tangled, blocks) = (is_tangled(&letters), blocks(letters, &self.rules));
        let is_guess = blocks.iter().any(|block| matches!(block, Block::Table(table) if table.is_guess));
        let doubts = [
            (is_scan || is_drawing || is_garbled, Doubt::Picture),
            (inkless > shown / 2, Doubt::Recognised),
            (is_tangled || is_guess, Doubt::Layout),
        ];
        Page { blocks, doubt: doubts.into_iter().find_map(|(holds, doubt)| holds.then_some(doubt)) }
    }
}

impl Device<'_> for Reader {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        self.check_limits();
        let ink = match mode {
            DrawMode::Invisible => Ink::None,
            DrawMode::Fill(_) => self.ink_of(&props),
            _ => Ink::Other,
        };
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let at = transform * Point::ZERO;
            if !self.paper.inflate(1.0, 1.0).contains(at) {
                continue;
            }
            let text = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.to_string(),
                Some(BfString::String(letters)) => letters,
                None => String::new(),
            };
            if text.is_empty() || text.contains(is_mark) {
                self.seen.unnamed += 1;
                continue;
            }
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let em: Vec2 = transform * Point::new(EM, 0.0) - at;
            let width = advance.map_or(0.5, |units| f64::from(units) / EM) * em.hypot();
            self.seen.named += 1;
            let letter = Letter { text, at, direction: em.normalize(), size: em.hypot(), width, order: 0 };
            if letter.size > 0.0
                && self.clip().0.inflate(letter.size / 4.0, letter.size / 4.0).contains(middle_of(&letter))
            {
                // A font that draws its own letters may give them any colour.
                self.canvas.write(
                    letter,
                    if matches!(**glyph, Glyph::Type3(_)) && ink != Ink::None { Ink::Other } else { ink },
                );
            }
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        self.check_limits();
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.seen.picture_area += pixels * props.transform.determinant().abs();
        let area =
            props.transform.transform_rect_bbox(Rect::new(0.0, 0.0, image.width().into(), image.height().into()));
        self.canvas.paint(area.intersect(self.clip().0), Ink::Picture);
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, mode: &DrawMode) {
        self.check_limits();
        self.seen.paths += 1;
        let (path, (clip, is_whole)) = (props.transform * path, self.clip());
        let (area, ink) = (path.bounding_box().intersect(clip), self.ink_of(&props));
        if ink != Ink::None && ink != Ink::Solid(PAPER) {
            let is_stroked = !matches!(mode, DrawMode::Fill(_));
            self.rules.draw(&path, is_stroked, if let Ink::Solid(colour) = ink { Some(colour) } else { None });
            self.ticks.draw(&path, is_stroked);
        }
        match mode {
            _ if ink == Ink::None => {}
            DrawMode::Fill(_) if is_whole && is_box(&path) => self.canvas.paint(area, ink),
            // Only a thick line can be the ground of a letter.
            DrawMode::Stroke(stroke) => {
                let half = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt() / 2.0;
                if half > 2.0 {
                    self.canvas.paint(area.inflate(half, half), Ink::Other);
                }
            }
            _ => self.canvas.paint(area, Ink::Other),
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.check_limits();
        let (outer, is_whole) = self.clip();
        self.clips.push((outer.intersect(clip.path.bounding_box()), is_whole && is_box(&clip.path)));
    }

    fn push_transparency_group(&mut self, opacity: f32, mask: Option<SoftMask<'_>>, blend: BlendMode) {
        self.groups.push(opacity >= 1.0 && mask.is_none() && blend == BlendMode::Normal);
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}
