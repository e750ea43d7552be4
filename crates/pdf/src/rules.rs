//! The lines that a page draws, and the frames that they make where they cross.

use std::collections::BTreeMap;

use hayro_interpret::kurbo::{Affine, BezPath, PathEl, Point, Rect};

/// Lines this near, in points, touch or are one, as the two of a double border are.
pub(crate) const NEAR: f64 = 3.5;
/// A page with more, once those in a row are joined, is a drawing.
const MAX_RULES: usize = 600;
const MAX_SEGMENTS: usize = 100_000;

/// A level or an upright line: where it lies, and where it begins and ends.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule {
    pub at: f64,
    pub from: f64,
    pub to: f64,
}

/// Lines that hang together, each way in order.
#[derive(Default)]
pub(crate) struct Frame {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
}

/// What may part cells on a page.
#[derive(Default)]
pub(crate) struct Rules {
    lines: Vec<Rect>,
    /// Filled boxes, with their colours.
    shades: Vec<(Rect, [u8; 3])>,
}

impl Rules {
    fn add(&mut self, area: Rect) {
        if self.lines.len() < MAX_SEGMENTS && area.size().min_side() <= NEAR && area.is_finite() {
            self.lines.push(area);
        }
    }

    /// Each straight piece of a stroke is a line, and so is a filled shape that is thin.
    pub fn draw(&mut self, path: &BezPath, is_stroked: bool, colour: Option<[u8; 3]>) {
        for shape in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
            let points = || shape.iter().filter_map(PathEl::end_point);
            let Some(start) = points().next() else { continue };
            if !is_stroked {
                let area = points().fold(Rect::from_points(start, start), |area, point| area.union_pt(point));
                self.add(area);
                self.shade(area, colour.filter(|_| shape.len() <= 6));
                continue;
            }
            let mut last = start;
            for element in &shape[1..] {
                let end: Point = element.end_point().unwrap_or(start);
                let area = Rect::from_points(std::mem::replace(&mut last, end), end);
                if matches!(element, PathEl::LineTo(_) | PathEl::ClosePath) && area.size().min_side() < 1.0 {
                    self.add(area);
                }
            }
        }
    }

    fn shade(&mut self, area: Rect, colour: Option<[u8; 3]>) {
        // Word shades each line of a cell once more.
        let repeats =
            |(known, its): &(Rect, [u8; 3])| Some(*its) == colour && known.inflate(1.0, 1.0).contains_rect(area);
        let is_new = self.shades.len() < MAX_SEGMENTS && !self.shades.iter().rev().take(32).any(repeats);
        self.shades.extend(
            colour.filter(|_| is_new && area.size().min_side() > NEAR && area.is_finite()).map(|it| (area, it)),
        );
    }

    /// The frames of the lines, once the page is turned. `with_shades` also takes the edges of shaded boxes for lines.
    pub fn frames(&self, turn: Affine, with_shades: bool) -> Vec<Frame> {
        let edges = |(Rect { x0, y0, x1, y1 }, _): (Rect, _)| {
            [Rect::new(x0, y0, x1, y0), Rect::new(x0, y1, x1, y1), Rect::new(x0, y0, x0, y1), Rect::new(x1, y0, x1, y1)]
        };
        let shades = self.shades.iter().copied().filter(|_| with_shades).flat_map(edges);
        let mut all = Frame::default();
        for area in self.lines.iter().copied().chain(shades).map(|area| turn.transform_rect_bbox(area)) {
            match area.width() > area.height() {
                true => all.level.push(Rule { at: area.center().y, from: area.x0, to: area.x1 }),
                false => all.upright.push(Rule { at: area.center().x, from: area.y0, to: area.y1 }),
            }
        }
        let (level, upright) = (joined(all.level), joined(all.upright));
        if level.len() + upright.len() > MAX_RULES {
            return Vec::new();
        }
        let mut groups = Groups::new(level.len() + upright.len());
        let reaches = |rule: &Rule, at: f64| (rule.from - NEAR..=rule.to + NEAR).contains(&at);
        for (row, across) in level.iter().enumerate() {
            for (column, down) in (level.len()..).zip(&upright) {
                if reaches(across, down.at) && reaches(down, across.at) {
                    groups.join(row, column);
                }
            }
        }
        let mut frames = BTreeMap::<usize, Frame>::new();
        for (index, rule) in level.iter().chain(&upright).enumerate() {
            let frame = frames.entry(groups.first_of(index)).or_default();
            if index < level.len() { &mut frame.level } else { &mut frame.upright }.push(*rule);
        }
        frames.into_values().filter(|frame| !frame.upright.is_empty()).collect()
    }
}

/// Makes one line of those that go on from one another. Those that lie side by side get the same place.
fn joined(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by(|one, other| one.at.total_cmp(&other.at));
    let mut at = f64::MIN;
    for rule in &mut rules {
        at = if rule.at - at > NEAR { rule.at } else { at };
        rule.at = at;
    }
    rules.sort_by(|one, other| one.at.total_cmp(&other.at).then(one.from.total_cmp(&other.from)));
    rules.dedup_by(|next, last| {
        let goes_on = next.at == last.at && next.from <= last.to + NEAR;
        last.to = if goes_on { last.to.max(next.to) } else { last.to };
        goes_on
    });
    rules.retain(|rule| rule.to - rule.from > 1.5 * NEAR);
    rules
}

/// Disjoint sets, each known by its lowest member.
pub(crate) struct Groups(Vec<usize>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn first_of(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first_of(one), self.first_of(other));
        self.0[one.max(other)] = one.min(other);
    }
}
