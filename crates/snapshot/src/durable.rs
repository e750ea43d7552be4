//! The ways to name a node that are likely to outlast a redesign. The caller tries which of them are unique.

use crate::locate::CELL_BREAK;
use crate::{Candidate, Facts, Locator, MAX_NAME_CHARS, Node, Part, Pattern, Tree, Wanted, is_field_role};

/// More cells than this are not worth trying as a row's second key.
const MAX_KEY_CELLS: usize = 8;

fn named(role: &'static str, name: &str) -> Part {
    Part::Line(Pattern { role, name: (!name.is_empty()).then(|| Wanted::whole(name)), ..Pattern::default() })
}

/// The node by what it says: its role and name, or else the label beside it.
pub fn by_words(node: &Node) -> Option<Part> {
    let near = &node.details().near;
    if !node.name.is_empty() {
        return Some(named(node.role, &node.name));
    }
    (!near.is_empty()).then(|| Part::Line(Pattern { role: node.role, near: Some(near.clone()), ..Pattern::default() }))
}

/// A node that says nothing, by its icon, or by a role that tells enough.
pub fn by_looks(node: &Node) -> Option<Part> {
    let icon = &node.details().icon;
    let is_plain = !icon.is_empty() && icon.chars().all(|c| c.is_ascii_alphanumeric() || " -:".contains(c));
    if is_plain {
        return Some(Part::Line(Pattern { role: node.role, icon: Some(icon.clone()), ..Pattern::default() }));
    }
    (node.name.is_empty() && (is_field_role(node.role) || !node.acts())).then(|| named(node.role, ""))
}

/// Whether a text can tell a record: not a row number, a price, a date or a time.
fn can_identify(text: &str) -> bool {
    let count = |test: fn(char) -> bool| text.chars().filter(|c| test(*c)).count();
    let (letters, digits) = (count(char::is_alphabetic), count(char::is_numeric));
    let has_clock = text
        .as_bytes()
        .windows(3)
        .any(|three| three[1] == b':' && three[0].is_ascii_digit() && three[2].is_ascii_digit());
    let is_number = digits >= 3 && text.trim_start_matches('#').chars().all(char::is_numeric);
    (letters > 0 || is_number) && !has_clock && !text.ends_with(" ago") && text.chars().count() <= MAX_NAME_CHARS
}

impl Tree {
    /// The scopes to try around a node, best first. The first that makes it unique is the one to use.
    ///
    /// A control of a record is always scoped to it, so that it is not found in another record that took its place.
    pub fn scopes_for(&self, candidate: &Candidate, facts: &Facts) -> Vec<Vec<Part>> {
        let own = &candidate.node.name;
        let mut texts = self.row_texts(candidate, facts);
        texts.sort_by_key(|text| !can_identify(text));
        let says_its_record = texts.first().is_none_or(|key| own.contains(key) || !can_identify(key));
        let is_in_record = match self.row_around(candidate) {
            Some(row) => !self.entries()[row].node.name.is_empty(),
            None => candidate.node.role != "link" && facts.row_of(candidate).is_some_and(|row| row.is_item),
        };
        texts.retain(|text| text != own && text.chars().count() <= MAX_NAME_CHARS);
        texts.truncate(MAX_KEY_CELLS);

        let mut rows = Vec::new();
        if let Some((key, others)) = texts.split_first() {
            rows.push(named("row", key));
            rows.extend(others.iter().map(|other| named("row", &[*key, other].join(CELL_BREAK))));
            rows.push(named("row", &texts.join(CELL_BREAK)));
        }
        let places = self.places_around(candidate);
        let is_the_row = |place: &&Part| {
            matches!(place, Part::Line(Pattern { name: Some(name), role, .. })
                if *role != "heading" && texts.first() == Some(&name.text.as_str()))
        };
        let alone = |parts: &[Part]| parts.iter().map(|part| vec![part.clone()]).collect::<Vec<_>>();
        let mut scopes = Vec::new();
        scopes.extend((says_its_record || !is_in_record).then(Vec::new));
        scopes.extend(places.iter().find(is_the_row).map(|place| vec![place.clone()]));
        scopes.extend(alone(&rows[..rows.len().min(1)]));
        scopes.extend(rows.iter().take(1).flat_map(|row| places.iter().map(|place| vec![place.clone(), row.clone()])));
        scopes.extend(alone(&rows).into_iter().skip(1));
        scopes.push(Vec::new());
        scopes.extend(alone(&places));
        for (at, inner) in places.iter().enumerate() {
            scopes.extend(places[at + 1..].iter().map(|outer| vec![outer.clone(), inner.clone()]));
        }
        scopes
    }

    /// The control just before a line, if it is of no record and its words name it alone.
    pub fn control_before(&self, index: usize) -> Option<Locator> {
        let before = self.candidate((0..index).rev().take(4).find(|each| self.entries()[*each].node.acts())?);
        let Part::Line(pattern) = by_words(&before.node)? else { return None };
        let is_lasting = !before.node.name.contains(char::is_numeric)
            && before.node.name.len() <= 40
            && self.row_around(&before).is_none();
        (is_lasting && self.lines_like(&pattern).len() == 1)
            .then(|| Locator { scopes: Vec::new(), subject: Part::Line(pattern) })
    }

    /// The groups, frames, landmarks and the section that hold a node: those with a name first, nearest first.
    pub(crate) fn places_around(&self, candidate: &Candidate) -> Vec<Part> {
        let has_frames = self.entries().iter().any(|entry| entry.node.role == "iframe");
        let page = (has_frames && !self.is_in_frame(candidate)).then(|| named("page", ""));
        let Some(index) = candidate.index else { return Vec::from_iter(page) };
        let node = |index: usize| &self.entries()[index].node;
        let (mut with_name, mut without) = (Vec::new(), Vec::new());
        let outer = self.around(candidate).filter(|up| *up != index || node(*up).handle != candidate.node.handle);
        for up in outer.filter(|up| !matches!(node(*up).role, "row" | "listitem" | "list")).take(6) {
            let Node { role, name, .. } = node(up);
            let lead = self.children(up).next().filter(|lead| *lead != index).map_or("", |lead| &node(lead).name);
            match *role {
                _ if !name.is_empty() => with_name.push(named(role, name)),
                "group" | "article" | "region" if can_identify(lead) => with_name.push(named(role, lead)),
                "group" | "article" | "region" => {}
                _ => without.push(named(role, "")),
            }
        }
        let mut headings = (0..index).rev().filter(|each| node(*each).role == "heading").take(20);
        let heading = headings.find(|heading| self.section_range(*heading).contains(&index));
        with_name.extend(heading.map(|heading| named("heading", &node(heading).name)));
        with_name.extend(without.into_iter().chain(page));
        with_name
    }
}
