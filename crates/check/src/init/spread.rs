//! Chooses the next address to try, so that a first suite has many kinds of page and not many pages of one kind.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::line::Line;

/// A page that is built like an earlier one shows that its siblings are records, and counts as this many pages.
const REPEAT: usize = 20;

/// Addresses wait here as their shapes, such as `orders/#/edit`. Two are siblings if they differ in one part.
pub(super) struct Spread<T> {
    waiting: Vec<(Vec<String>, T)>,
    /// How much of each family has been tried.
    tried: HashMap<String, usize>,
    builds: HashSet<BTreeSet<String>>,
}

/// `a/b` is of the families `*/b` and `a/*`.
fn families(shape: &str) -> Vec<String> {
    let parts: Vec<_> = shape.split('/').filter(|part| !part.is_empty()).collect();
    (0..parts.len()).map(|at| [&parts[..at], &["*"], &parts[at + 1..]].concat().join("/")).collect()
}

/// What the pages of two records share: their kinds of line, and their fields and buttons.
fn build(lines: &[Line]) -> BTreeSet<String> {
    let part = |line: &Line| {
        let is_fixed = line.is_control() && line.role != "link";
        let name = line.name.chars().filter(|c| is_fixed && !c.is_numeric());
        format!("{} {} {}", line.depth, line.role, name.collect::<String>())
    };
    lines.iter().map(part).collect()
}

impl<T> Spread<T> {
    pub fn new() -> Self {
        Self { waiting: Vec::new(), tried: HashMap::new(), builds: HashSet::new() }
    }

    pub fn add(&mut self, shape: &str, address: T) {
        self.waiting.push((families(shape), address));
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// The one whose siblings were tried least, and of those the first that was found.
    pub fn take(&mut self) -> Option<T> {
        let tried = |families: &[String]| families.iter().filter_map(|it| self.tried.get(it)).sum::<usize>();
        let at = (0..self.waiting.len()).min_by_key(|at| tried(&self.waiting[*at].0))?;
        Some(self.waiting.remove(at).1)
    }

    /// `lines` are those of its page, if it gave one.
    pub fn note(&mut self, shape: &str, lines: Option<&[Line]>) {
        let is_repeat = lines.is_some_and(|lines| !self.builds.insert(build(lines)));
        for family in families(shape) {
            *self.tried.entry(family).or_default() += if is_repeat { REPEAT } else { 1 };
        }
    }
}

#[test]
fn records_with_text_keys_do_not_crowd_out_other_kinds() {
    let mut spread = Spread::new();
    let records =
        ["tags", "users"].into_iter().flat_map(|table| ('a'..='z').map(move |key| format!("db/{table}/{table}{key}")));
    for shape in records.chain(["about", "cart", "help", "search"].map(String::from)) {
        spread.add(&shape, shape.clone());
    }
    let mut taken = Vec::new();
    while let Some(shape) = spread.take().filter(|_| taken.len() < 8) {
        let kind = shape.rsplit_once('/').map_or(&*shape, |(table, _)| table);
        spread.note(&shape, Some(&[Line::parse(&format!("button \"{kind}\"")).unwrap()]));
        taken.push(shape);
    }
    taken.sort();
    let records = ["db/tags/tagsa", "db/tags/tagsb", "db/users/usersa", "db/users/usersb"];
    assert_eq!(taken, [&["about", "cart"][..], &records, &["help", "search"]].concat());
}
