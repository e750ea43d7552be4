//! The boxes of a printed form, which are drawn as small squares and ticked with strokes or a letter.

use hayro_interpret::kurbo::{BezPath, PathEl, Point, Rect, Shape, Vec2};

use crate::lines::Letter;
use crate::sight::middle_of;

/// In points.
const SIDES: std::ops::Range<f64> = 5.0..16.0;
/// A page with more is a chart, or a sheet of boxes for single letters.
const MAX_BOXES: usize = 300;
const MAX_MARKS: usize = 2000;

/// The small squares that a page has outlined, and the small shapes that may lie in them.
#[derive(Default)]
pub(crate) struct Ticks {
    boxes: Vec<Rect>,
    marks: Vec<Rect>,
}

impl Ticks {
    pub fn draw(&mut self, path: &BezPath, is_stroked: bool) {
        let area = path.bounding_box();
        if area.size().max_side() > SIDES.end || area.size().min_side() < 2.0 {
            return;
        }
        let is_corner = |point: Point| {
            let near = |at: f64, one: f64, other: f64| (at - one).abs().min((at - other).abs()) < 0.5;
            near(point.x, area.x0, area.x1) && near(point.y, area.y0, area.y1)
        };
        let is_square = is_stroked
            && (area.width() - area.height()).abs() < 0.15 * area.width()
            && path
                .elements()
                .iter()
                .all(|it| it.end_point().is_none_or(is_corner) && !matches!(it, PathEl::CurveTo(..)))
            && path.segments().count() >= 3
            && path.segments().all(|side| side.bounding_box().size().min_side() < 0.5);
        let is_known = |known: &Rect| known.center().distance(area.center()) < 1.0;
        if !is_square && self.marks.len() < MAX_MARKS {
            self.marks.push(area);
        } else if is_square
            && SIDES.contains(&area.width())
            && self.boxes.len() <= MAX_BOXES
            && !self.boxes.iter().any(is_known)
        {
            self.boxes.push(area);
        }
    }

    /// Writes `[x]` or `[ ]` for each box that has a word beside it.
    pub fn add_to(self, letters: &mut Vec<Letter>) {
        for area in self.boxes.iter().filter(|_| self.boxes.len() <= MAX_BOXES) {
            let is_inside = |letter: &Letter| area.contains(middle_of(letter));
            let inside: String = letters.iter().filter(|it| is_inside(it)).map(|it| it.text.trim()).collect();
            let is_label = |letter: &&Letter| {
                let distance = (letter.at.x - area.x1).max(area.x0 - letter.end());
                (area.y0..area.y1).contains(&middle_of(letter).y)
                    && (0.0..2.0 * letter.size).contains(&distance)
                    && letter.text.contains(char::is_alphabetic)
            };
            let touches = |other: &Rect| other != area && other.inflate(1.0, 1.0).overlaps(*area);
            let label = letters.iter().find(is_label).cloned();
            let is_tick =
                inside.chars().count() == 1 && inside.chars().all(|it| "xX".contains(it) || !it.is_alphanumeric());
            let Some(label) = label.filter(|_| (inside.is_empty() || is_tick) && !self.boxes.iter().any(touches))
            else {
                continue;
            };
            let is_marked =
                self.marks.iter().any(|mark| area.contains(mark.center()) && mark.area() > 0.1 * area.area());
            letters.retain(|letter| !is_inside(letter));
            let (text, at) = (if is_tick || is_marked { "[x]" } else { "[ ]" }, Point::new(area.x0, label.at.y));
            letters.push(Letter {
                text: text.into(),
                at,
                direction: Vec2::new(1.0, 0.0),
                width: 0.7 * area.width(),
                ..label
            });
        }
    }
}
