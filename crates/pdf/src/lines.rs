//! From placed letters to words and cells. A PDF has neither, only places.

use std::collections::HashMap;

use hayro_interpret::kurbo::{Point, Vec2};
use unicode_bidi::{BidiClass, BidiInfo, Level, bidi_class};
use unicode_normalization::UnicodeNormalization;

// Distances, in ems.
const WORD_GAP: f64 = 0.15;
const LOOSE_LETTERS: f64 = 0.24;
/// No space between words is this wide.
const COLUMN_GAP: f64 = 2.0;
/// A space is a third of an em, or 0.6 in typewriter type. From here on a gap may part two cells.
const NARROW_COLUMN_GAP: f64 = 0.7;
const WIDE_SPACE: f64 = 0.45;
/// Raised and lowered letters stay on their line.
pub(crate) const SAME_LINE: f64 = 0.6;
/// A smaller letter that stands this far off the baseline is raised or lowered.
const SHIFT: f64 = 0.1;
/// Letters that are drawn twice, this near, make bold type.
const OVERPRINT: f64 = 0.1;

#[derive(Clone)]
pub(crate) struct Letter {
    pub text: String,
    /// Where its baseline begins.
    pub at: Point,
    pub direction: Vec2,
    pub size: f64,
    pub width: f64,
    /// How many were drawn before it.
    pub order: usize,
}

impl Letter {
    pub fn end(&self) -> f64 {
        self.at.x + self.width
    }

    fn first(&self) -> char {
        self.text.chars().next().unwrap_or(' ')
    }
}

/// Letters on one baseline, in a frame in which they run to the right.
pub(crate) struct Line {
    pub letters: Vec<Letter>,
    pub left: f64,
    pub right: f64,
    /// Those of its largest letter.
    pub baseline: f64,
    pub size: f64,
}

#[derive(Clone)]
pub(crate) struct Cell {
    pub text: String,
    pub left: f64,
    pub right: f64,
    /// Its parts, if it has gaps that may part cells. Only the rows around it can tell.
    pub parts: Vec<Cell>,
}

/// Chinese and Japanese have no spaces, and may run downwards.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3000}'..='\u{9fff}' | '\u{fe10}'..='\u{fe4f}' | '\u{ff00}'..='\u{ffef}')
}

fn is_right_to_left(letter: char) -> bool {
    matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

pub(crate) fn runs_right_to_left(text: impl Iterator<Item = char> + Clone) -> bool {
    2 * text.clone().filter(|it| is_right_to_left(*it)).count() > text.filter(|it| it.is_alphabetic()).count()
}

/// Turns letters that were drawn one below the other into a line that runs downwards.
pub(crate) fn find_vertical(letters: &mut [Letter]) {
    let is_below = |above: &Letter, below: &Letter| {
        let step = (below.at - above.at) / above.size;
        above.direction.x > 0.9 && below.direction.x > 0.9 && step.x.abs() < SAME_LINE && (0.3..1.6).contains(&step.y)
    };
    for column in letters.chunk_by_mut(is_below) {
        if column.len() > 2 && 2 * column.iter().filter(|it| is_unspaced(it.first())).count() > column.len() {
            let (x, steps) = (column[0].at.x, Vec::from_iter(column.windows(2).map(|it| it[1].at.y - it[0].at.y)));
            for (letter, step) in column.iter_mut().zip(steps.into_iter().map(Some).chain([None])) {
                (letter.direction, letter.width, letter.at.x) = (Vec2::new(0.0, 1.0), step.unwrap_or(letter.size), x);
            }
        }
    }
}

/// The letters that were drawn one after another on a baseline.
pub(crate) fn as_drawn(letters: impl Iterator<Item = Letter>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for letter in letters {
        let follows = |line: &&mut Line| {
            let (last, size) = (&line.letters[line.letters.len() - 1], line.size.max(letter.size));
            let is_on_it =
                (letter.at.y - line.baseline).abs() < SAME_LINE * line.size.min(1.5 * letter.size.max(last.size));
            is_on_it && letter.at.x - last.end() > -size
        };
        let alone = |letter: Letter| {
            let (left, right, baseline, size) = (letter.at.x, letter.end(), letter.at.y, letter.size);
            Line { letters: vec![letter], left, right, baseline, size }
        };
        match lines.last_mut().filter(follows) {
            Some(line) => line.take(alone(letter)),
            None if letter.text.trim().is_empty() => {}
            None => lines.push(alone(letter)),
        }
    }
    lines
}

/// Without the second and later drawings of a letter in one place.
pub(crate) fn without_copies(letters: Vec<Letter>) -> Vec<Letter> {
    const SQUARE: f64 = 4.0;
    let mut drawn = HashMap::<(char, i64, i64), Point>::new();
    let is_first = |letter: &Letter| {
        let reach = (OVERPRINT * letter.size).min(SQUARE / 2.0);
        let square = |x: f64, y: f64| (letter.first(), (x / SQUARE).floor() as i64, (y / SQUARE).floor() as i64);
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
        let mut near =
            corners.iter().filter_map(|(x, y)| drawn.get(&square(letter.at.x + x * reach, letter.at.y + y * reach)));
        let is_copy = near.any(|at| at.distance(letter.at) < reach);
        if !is_copy {
            drawn.insert(square(letter.at.x, letter.at.y), letter.at);
        }
        !is_copy
    };
    letters.into_iter().filter(is_first).collect()
}

/// One line for each baseline, from the top.
pub(crate) fn by_baseline(mut lines: Vec<Line>) -> Vec<Line> {
    lines.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));
    let mut joined: Vec<Line> = Vec::new();
    for line in lines {
        match joined.last_mut().filter(|last| line.baseline - last.baseline < SAME_LINE * last.size.max(line.size)) {
            Some(last) => last.take(line),
            None => joined.push(line),
        }
    }
    joined
}

/// Whether several letters lie on other letters, as where one text runs into the next column.
pub(crate) fn is_tangled(letters: &[Letter]) -> bool {
    const SEVERAL: usize = 6;
    let is_level = |letter: &&Letter| letter.direction.x > 0.99 && letter.first().is_alphanumeric();
    let mut level: Vec<&Letter> = letters.iter().filter(is_level).collect();
    let baseline = |letter: &Letter| (letter.at.y / 2.0).round() as i64;
    level.sort_by(|one, other| baseline(one).cmp(&baseline(other)).then(one.at.x.total_cmp(&other.at.x)));
    let lies_on = |two: &&[&Letter]| {
        let (one, next) = (two[0], two[1]);
        baseline(one) == baseline(next) && one.order.abs_diff(next.order) > 2 && next.at.x < one.at.x + one.width / 2.0
    };
    level.windows(2).filter(lies_on).count() >= SEVERAL
}

impl Cell {
    /// Whether it is one number, with at most a sign or a currency beside it.
    pub fn is_amount(&self) -> bool {
        let number = self.text.trim_matches(|c: char| !c.is_numeric());
        let letters = self.text.chars().filter(|c| c.is_alphabetic()).count();
        let is_code = letters == 3 && !self.text.contains(char::is_lowercase);
        let is_date = number.matches('.').count() == 2 && number.rsplit('.').next().is_some_and(|end| end.len() != 3);
        !number.is_empty()
            && !is_date
            && (letters == 0 || is_code)
            && number.chars().all(|c| c.is_numeric() || ".,' ".contains(c))
    }

    pub fn is_figure(&self) -> bool {
        let count = |test: fn(char) -> bool| self.text.chars().filter(|c| test(*c)).count();
        count(char::is_numeric) > count(char::is_alphabetic)
    }
}

impl Line {
    /// Adds the letters of another line after its own.
    pub fn take(&mut self, other: Self) {
        if other.letters.iter().any(|letter| !letter.text.trim().is_empty()) {
            (self.left, self.right) = (self.left.min(other.left), self.right.max(other.right));
            if other.size > self.size * 1.05 {
                (self.baseline, self.size) = (other.baseline, other.size);
            }
        }
        self.letters.extend(other.letters);
    }

    /// Its words, from left to right. Each keeps the order in which its letters were drawn.
    fn words(&self) -> Vec<Vec<&Letter>> {
        // Where spaces are letters of their own, a small gap is only a font that stands in for another.
        let has_spaces =
            self.letters.windows(3).any(|three| three[1].text == " " && three[0].text != " " && three[2].text != " ");
        // A heading may be set with room between all its letters.
        let pairs = self.letters.windows(2).filter(|two| two.iter().all(|it| it.first().is_alphabetic()));
        let mut gaps: Vec<f64> = pairs.map(|two| (two[1].at.x - two[0].end()) / two[0].size).collect();
        gaps.sort_by(f64::total_cmp);
        let tracking =
            gaps.get(gaps.len() / 2).copied().filter(|gap| gaps.len() > 3 && (0.0..WIDE_SPACE).contains(gap));
        let is_joined = |one: &Letter, next: &Letter| {
            let gap = (next.at.x - one.end()) / one.size.max(next.size);
            let is_in_word = one.first().is_alphabetic() && next.first().is_alphabetic();
            let widest = if is_in_word && has_spaces { LOOSE_LETTERS } else { WORD_GAP }
                + tracking.filter(|_| is_in_word).unwrap_or(0.0);
            !one.text.trim().is_empty() && !next.text.trim().is_empty() && (-1.0..=widest).contains(&gap)
        };
        let words = self.letters.chunk_by(is_joined).filter(|word| !word[0].text.trim().is_empty());
        let mut words: Vec<Vec<&Letter>> = words.map(Vec::from_iter).collect();
        words.sort_by(|one, other| one[0].at.x.total_cmp(&other[0].at.x));
        words
    }

    /// Its texts from left to right, parted where a gap is too wide for a space.
    pub fn cells(&self) -> Vec<Cell> {
        let words = self.words();
        let last = |word: &[&'_ Letter]| (word[word.len() - 1].end(), word[word.len() - 1].size);
        let gap = |one: &[&Letter], next: &[&Letter]| (next[0].at.x - last(one).0) / last(one).1.max(next[0].size);
        // A justified line stretches all its spaces alike.
        let spaces = words.windows(2).map(|pair| gap(&pair[0], &pair[1])).filter(|gap| *gap > WORD_GAP);
        let space = spaces.fold(f64::INFINITY, f64::min);
        let is_number = |word: &[&Letter]| {
            word.iter().any(|it| it.first().is_numeric()) && word.iter().all(|it| !it.first().is_alphabetic())
        };
        let is_same_cell = |one: &Vec<&Letter>, next: &Vec<&Letter>| {
            let gap = gap(one, next);
            let stands_out = gap > 4.0 * space && gap > 1.2 && !(one.len() < 5 && std::ptr::eq(one, &words[0]));
            gap < COLUMN_GAP && !stands_out && !(gap > NARROW_COLUMN_GAP && is_number(one) && is_number(next))
        };
        let cell = |words: &[Vec<&Letter>]| {
            let mut pieces = Vec::new();
            for (index, word) in words.iter().enumerate() {
                let apart = index.checked_sub(1).map(|before| gap(&words[before], word));
                pieces.extend(apart.filter(|gap| !(-1.0..=WORD_GAP / 2.0).contains(gap)).map(|_| None));
                pieces.extend(word.iter().copied().map(Some));
            }
            let right = words.iter().map(|word| last(word).0).fold(f64::MIN, f64::max);
            Cell { text: plain(&in_reading_order(&written(&pieces))), left: words[0][0].at.x, right, parts: Vec::new() }
        };
        // A form's box belongs to the word after it.
        let is_box = |word: &[&Letter]| matches!(word, [letter] if matches!(&*letter.text, "[ ]" | "[x]"));
        let with_parts = |words: &[Vec<&Letter>]| {
            let parts: Vec<_> =
                words.chunk_by(|one, next| gap(one, next) < WIDE_SPACE || (is_box(one) && !is_box(next))).collect();
            Cell {
                parts: if parts.len() > 1 { parts.into_iter().map(cell).collect() } else { Vec::new() },
                ..cell(words)
            }
        };
        words.chunk_by(is_same_cell).map(with_parts).filter(|cell| !cell.text.is_empty()).collect()
    }
}

/// Each letter's text, with small digits off the baseline as in `10³`, so that they join no number. `None` is a space.
fn written(pieces: &[Option<&Letter>]) -> Vec<String> {
    let mut base: Option<&Letter> = None;
    let write = |piece: &Option<_>| {
        let Some(letter): Option<&Letter> = *piece else { return " ".into() };
        let rise = base.filter(|base| letter.size < 0.9 * base.size).map(|base| (base.at.y - letter.at.y) / base.size);
        let forms = match rise {
            Some(rise) if rise > SHIFT => "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻",
            Some(rise) if rise < -SHIFT => "₀₁₂₃₄₅₆₇₈₉₊₋₋",
            _ => {
                base = Some(letter);
                return letter.text.clone();
            }
        };
        let shifted = |c: char| "0123456789+-−".chars().position(|it| it == c).and_then(|at| forms.chars().nth(at));
        letter.text.chars().map(|c| shifted(c).unwrap_or(c)).collect()
    };
    pieces.iter().map(write).collect()
}

/// A file places letters as they are seen. The Unicode rules, applied to that order, give back the order of reading.
fn in_reading_order(pieces: &[String]) -> String {
    let firsts: String = pieces.iter().map(|piece| piece.chars().next().unwrap_or(' ')).collect();
    if !firsts.chars().any(is_right_to_left) {
        return pieces.concat();
    }
    let level = if runs_right_to_left(firsts.chars()) { Level::rtl() } else { Level::ltr() };
    let levels = BidiInfo::new(&firsts, Some(level)).levels;
    let levels: Vec<Level> = firsts.char_indices().map(|(at, _)| levels[at]).collect();
    let mirrored = |c: char| "()[]<>«»".chars().position(|it| it == c).and_then(|at| ")(][><»«".chars().nth(at));
    let piece = |at: usize| match pieces[at].parse().ok().and_then(mirrored) {
        Some(turned) if levels[at].is_rtl() => turned.into(),
        _ => pieces[at].clone(),
    };
    BidiInfo::reorder_visual(&levels).into_iter().map(piece).collect()
}

/// With ligatures and the shapes of Arabic and of vertical type spelled out, and one space between words.
fn plain(text: &str) -> String {
    let mut letters = String::new();
    for letter in text.chars().filter(|letter| !letter.is_control()) {
        match letter {
            '\u{fb00}'..='\u{feff}' | '\u{2f00}'..='\u{2fdf}' => letters.extend(letter.nfkc()),
            // The bullets and boxes of the fonts Symbol and Wingdings.
            '\u{f0b7}' | '\u{f0a7}' => letters.push('•'),
            '\u{f0a8}' | '\u{f06f}' => letters.push('☐'),
            '\u{f0fd}' | '\u{f0fe}' | '\u{f078}' => letters.push('☒'),
            '\u{f0fc}' => letters.push('✓'),
            _ => letters.push(letter),
        }
    }
    letters.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// A text with its next line.
pub(crate) fn continued(mut text: String, line: &str) -> String {
    let is_broken = text.strip_suffix(['-', '\u{2010}']).is_some_and(|stem| stem.ends_with(char::is_alphanumeric));
    if text.ends_with('\u{ad}') {
        text.pop();
    } else if !(text.is_empty() || is_broken || (text.ends_with(is_unspaced) && line.starts_with(is_unspaced))) {
        text.push(' ');
    }
    text + line
}
