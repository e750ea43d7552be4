//! From placed letters to words, lines and paragraphs. A PDF has none of these, only places.

use hayro_interpret::kurbo::{Point, Vec2};
use unicode_normalization::UnicodeNormalization;

// Distances, in ems.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 2.0;
/// Raised and lowered letters stay on their line.
const SAME_LINE: f64 = 0.6;
const MAX_LEADING: f64 = 1.6;
/// A line that wraps is at least this long, and is shorter than the next by no more than a long word.
const MIN_WRAPPED: f64 = 16.0;
const LONG_WORD: f64 = 6.0;
/// Letters that are drawn twice, this near, make bold type.
const OVERPRINT: f64 = 0.1;

pub(crate) struct Letter {
    pub text: String,
    /// Where its baseline begins.
    pub at: Point,
    pub direction: Vec2,
    pub size: f64,
    pub width: f64,
}

struct Line {
    text: String,
    start: Point,
    size: f64,
    has_columns: bool,
    last: Letter,
}

#[derive(Default)]
pub(crate) struct Lines(Vec<Line>);

impl Line {
    /// How far along it a point lies.
    fn reach(&self, point: Point) -> f64 {
        (point - self.start).dot(self.last.direction)
    }

    fn end(&self) -> Point {
        self.last.at + self.last.direction * self.last.width
    }

    /// Gives the letter back if it belongs on another line.
    fn add(&mut self, letter: Letter) -> Option<Letter> {
        let (last, size) = (&self.last, self.last.size.max(letter.size));
        if letter.text == last.text && (letter.at - last.at).hypot() < OVERPRINT * size {
            return None;
        }
        let step = (letter.at - self.end()) / size;
        let (gap, rise) = (step.dot(last.direction), step.cross(last.direction));
        if !(rise.abs() < SAME_LINE && gap > -1.0 && letter.direction.dot(last.direction) > 0.9) {
            return Some(letter);
        }
        if gap > COLUMN_GAP {
            self.text.push_str(" | ");
            self.has_columns = true;
        } else if gap > WORD_GAP {
            self.text.push(' ');
        }
        self.text.push_str(&letter.text);
        self.last = letter;
        None
    }

    fn wraps_into(&self, next: &Self) -> bool {
        let length = self.reach(self.end()) / self.size;
        let leading = self.last.direction.cross(next.start - self.start) / self.size;
        !(self.has_columns || next.has_columns)
            && (SAME_LINE..MAX_LEADING).contains(&leading)
            && (next.size / self.size - 1.0).abs() < 0.15
            && length > MIN_WRAPPED
            && self.reach(next.end()) / self.size < length + LONG_WORD
            && !next.text.starts_with(['•', '◦', '–'])
    }
}

impl Lines {
    pub fn add(&mut self, letter: Letter) {
        let left = match self.0.last_mut() {
            Some(line) => line.add(letter),
            None => Some(letter),
        };
        self.0.extend(left.filter(|letter| !letter.text.trim().is_empty()).map(|last| Line {
            text: last.text.clone(),
            start: last.at,
            size: last.size,
            has_columns: false,
            last,
        }));
    }

    pub fn paragraphs(self) -> Vec<String> {
        let mut paragraphs: Vec<String> = Vec::new();
        for (index, line) in self.0.iter().enumerate() {
            let text = plain(&line.text);
            match paragraphs.last_mut().filter(|_| self.0[index - 1].wraps_into(line)) {
                Some(paragraph) => continue_with(paragraph, &text),
                None => paragraphs.push(text),
            }
        }
        paragraphs.retain(|text| !text.is_empty());
        paragraphs
    }
}

/// With ligatures spelled out, and one space between words.
fn plain(text: &str) -> String {
    let mut letters = String::new();
    for letter in text.chars().filter(|letter| !letter.is_control()) {
        match letter {
            '\u{fb00}'..='\u{fb06}' => letters.extend(letter.nfkc()),
            _ => letters.push(letter),
        }
    }
    letters.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

fn continue_with(paragraph: &mut String, line: &str) {
    // Chinese and Japanese have no spaces.
    let is_unspaced = |letter: char| matches!(letter, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    let stem = paragraph.strip_suffix(['-', '\u{2010}', '\u{ad}']).filter(|stem| stem.ends_with(char::is_alphabetic));
    match stem.map(str::len) {
        Some(length) if line.starts_with(char::is_lowercase) => paragraph.truncate(length),
        Some(_) => {}
        None if paragraph.ends_with(is_unspaced) && line.starts_with(is_unspaced) => {}
        None => paragraph.push(' '),
    }
    paragraph.push_str(line);
}
