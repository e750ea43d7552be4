//! Which letters a person can see: not those in the colour of their ground, painted over, or drawn with no ink.

use hayro_interpret::kurbo::{Point, Rect, Vec2};

use crate::lines::Letter;

/// The page is cut into this many strips, so that a letter is compared only with what lies near it.
const STRIPS: usize = 128;
/// A strip with more is a drawing, in which no letter is judged.
const MAX_IN_STRIP: usize = 512;
/// Colours that differ by less, of 255, look the same.
const SAME_COLOUR: u8 = 8;
pub(crate) const PAPER: [u8; 3] = [255; 3];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ink {
    /// An opaque colour. For a ground, one that fills all its box.
    Solid([u8; 3]),
    Picture,
    /// A pattern, a shape or something translucent.
    Other,
    None,
}

#[derive(Clone, Copy)]
struct Ground {
    area: Rect,
    ink: Ink,
    /// How many letters had been drawn before it.
    after: usize,
}

/// All that a page has drawn.
pub(crate) struct Canvas {
    paper: Rect,
    letters: Vec<(Letter, Ink)>,
    strips: Vec<Vec<Ground>>,
}

pub(crate) fn middle_of(letter: &Letter) -> Point {
    let up = Vec2::new(letter.direction.y, -letter.direction.x);
    letter.at + letter.direction * letter.width / 2.0 + up * letter.size * 0.3
}

impl Canvas {
    pub fn new(paper: Rect) -> Self {
        Self { paper, letters: Vec::new(), strips: vec![Vec::new(); STRIPS] }
    }

    fn strip_at(&self, y: f64) -> usize {
        ((y / self.paper.height() * STRIPS as f64) as usize).min(STRIPS - 1)
    }

    pub fn write(&mut self, letter: Letter, ink: Ink) {
        self.letters.push((letter, ink));
    }

    pub fn paint(&mut self, area: Rect, ink: Ink) {
        let (ground, strips) =
            (Ground { area, ink, after: self.letters.len() }, self.strip_at(area.y0)..=self.strip_at(area.y1));
        let strips = self.strips.get_mut(strips).unwrap_or_default();
        strips.iter_mut().filter(|strip| strip.len() <= MAX_IN_STRIP).for_each(|strip| strip.push(ground));
    }

    fn shows(&self, index: usize) -> bool {
        let (letter, ink) = &self.letters[index];
        let middle = middle_of(letter);
        let strip = &self.strips[self.strip_at(middle.y)];
        if strip.len() > MAX_IN_STRIP {
            return true;
        }
        let here = || strip.iter().filter(|ground| ground.area.contains(middle));
        // A line through a word does not hide it.
        let hides = |it: &Ground| matches!(it.ink, Ink::Solid(_)) && it.area.size().min_side() > 0.6 * letter.size;
        // That is how a scan holds its recognised words.
        let is_on_picture = here().any(|ground| ground.ink == Ink::Picture);
        let ground = here().rfind(|ground| ground.after <= index).map_or(Ink::Solid(PAPER), |ground| ground.ink);
        match (*ink, ground) {
            _ if here().any(|ground| ground.after > index && hides(ground)) => false,
            (Ink::None, _) => is_on_picture,
            (Ink::Solid(one), Ink::Solid(other)) => {
                is_on_picture || one.iter().zip(other).any(|(one, other)| one.abs_diff(other) > SAME_COLOUR)
            }
            _ => true,
        }
    }

    /// How many letters are seen only as a part of the picture below them.
    pub fn inkless(&self) -> usize {
        let is_on_scan = |letter: &Letter| {
            let is_scan = |ground: &Ground| ground.ink == Ink::Picture && ground.area.area() > 0.7 * self.paper.area();
            self.strips[self.strip_at(letter.at.y)].iter().rfind(|ground| is_scan(ground)).map(|ground| ground.after)
        };
        let is_hidden = |(index, (letter, ink)): &(usize, &(Letter, Ink))| {
            (*ink == Ink::None || is_on_scan(letter).is_some_and(|after| after > *index)) && self.shows(*index)
        };
        self.letters.iter().enumerate().filter(is_hidden).count()
    }

    pub fn seen(self) -> Vec<Letter> {
        let shown: Vec<bool> = (0..self.letters.len()).map(|index| self.shows(index)).collect();
        self.letters.into_iter().zip(shown).filter_map(|((letter, _), is_shown)| is_shown.then_some(letter)).collect()
    }
}
