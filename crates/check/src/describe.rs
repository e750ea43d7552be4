//! Names each change that a comparison finds: its kind, its place, and what it shares with its repeats.

use tabhand_snapshot::{is_field_role, quote, shorten};

use crate::finding::{Change, Kind, Spot};
use crate::line::{COVERED, EXCEPTION, Line};

const MAX_LINE_CHARS: usize = 160;
const MAX_PLACE_CHARS: usize = 60;

/// A page's lines, with what each lies in.
pub(crate) struct Page<'a> {
    lines: &'a [Line],
    /// The nearest row, group or landmark with a name that each line is in.
    container: Vec<Option<usize>>,
    /// The last line before each that has a name and is no control.
    text_before: Vec<Option<usize>>,
}

impl<'a> Page<'a> {
    fn new(lines: &'a [Line]) -> Self {
        let (mut page, mut named, mut text) =
            (Self { lines, container: Vec::new(), text_before: Vec::new() }, Vec::<usize>::new(), None);
        for (index, line) in lines.iter().enumerate() {
            while named.pop_if(|outer| lines[*outer].depth >= line.depth).is_some() {}
            page.container.push(named.last().copied());
            page.text_before.push(text);
            named.extend((!line.name.is_empty()).then_some(index));
            text = if line.is_control() || line.name.is_empty() { text } else { Some(index) };
        }
        page
    }

    /// The name of the row that a line is in. Look-alikes in other rows act on other records.
    pub fn row(&self, index: usize) -> Option<&'a str> {
        let container = &self.lines[self.container[index]?];
        (!is_landmark(container.role)).then_some(&container.name)
    }

    /// The line that tells this one from its look-alikes, and the word for how they stand.
    fn anchor(&self, index: usize) -> Option<(String, &'a Line)> {
        let line = &self.lines[index];
        if let Some(container) = self.container[index].map(|at| &self.lines[at]) {
            return Some((format!("in {}", container.role), container));
        }
        // Cards have no line of their own, so the text before a control stands in.
        let text = &self.lines[self.text_before[index]?];
        let is_telling = line.is_control() && !text.is_of_page() && text.role != "option" && text.depth == line.depth;
        is_telling.then(|| ("after".into(), text))
    }

    fn place(&self, index: usize) -> String {
        let anchor = self.anchor(index).filter(|(_, anchor)| anchor.name != self.lines[index].name);
        anchor.map(|(how, line)| format!(" {how} {}", quote(&shorten(&line.name, MAX_PLACE_CHARS)))).unwrap_or_default()
    }

    /// The line without what is particular to its row, such as the `Ada` of `button "Edit Ada"`.
    fn pattern(&self, index: usize) -> String {
        let line = &self.lines[index];
        if !line.is_control() && matches!(line.role, "row" | "option") {
            return format!("{} of {:?}", line.role, self.container[index]);
        }
        let anchor = self.anchor(index).filter(|(_, anchor)| !is_landmark(anchor.role));
        let own: Vec<_> = anchor.iter().flat_map(|(_, anchor)| words(&anchor.name)).collect();
        let mut kept: Vec<_> = words(&line.name).map(|word| if own.contains(&word) { "…" } else { word }).collect();
        kept.dedup();
        let pattern = format!("{} {} {}", line.role, kept.join(" "), line.states());
        if line.is_control() { pattern } else { without_numbers(&pattern) }
    }
}

/// The page as it was and as it is.
pub(crate) struct Pages<'a> {
    pub old: Page<'a>,
    pub new: Page<'a>,
}

impl<'a> Pages<'a> {
    pub fn new(old: &'a [Line], new: &'a [Line]) -> Self {
        Self { old: Page::new(old), new: Page::new(new) }
    }

    fn at(&self, now: usize, kind: Kind, what: String, pattern: String) -> Change {
        Change { kind, what, place: self.new.place(now), pattern, spot: Spot::At(now) }
    }

    pub fn added(&self, now: usize) -> Change {
        let line = &self.new.lines[now];
        if line.role == EXCEPTION {
            return Change::of_page(Kind::error("uncaught exception"), quote(&line.name));
        }
        let kind = if line.is_control() { Kind::warning("control added") } else { Kind::notice("added") };
        self.at(now, kind, short(line), self.new.pattern(now))
    }

    /// `next` is the new line that stands where it stood.
    pub fn removed(&self, was: usize, next: usize) -> Change {
        let line = &self.old.lines[was];
        let kind = if line.is_control() { Kind::error("control removed") } else { Kind::notice("removed") };
        let spot = next.checked_sub(1).map_or(Spot::Nowhere, Spot::After);
        Change { kind, what: short(line), place: self.old.place(was), pattern: self.old.pattern(was), spot }
    }

    /// All that moved is taken for one change, since one moved block moves every line in it.
    pub fn moved(&self, now: usize) -> Change {
        self.at(now, Kind::notice("moved"), short(&self.new.lines[now]), String::new())
    }

    /// All that is covered is taken for one change, since one overlay covers many controls.
    pub fn obstacle(&self, was: usize, now: usize) -> Option<Change> {
        let (old, new) = (&self.old.lines[was], &self.new.lines[now]);
        let kind = match new.obstacle {
            _ if old.obstacle == new.obstacle || !new.is_control() || new.has_state("disabled") => return None,
            Some(COVERED) => Kind::error("control covered"),
            Some(_) => Kind::error("control takes no pointer"),
            None => Kind::notice("control can be clicked again"),
        };
        Some(self.at(now, kind, short(new), String::new()))
    }

    pub fn changed(&self, was: usize, now: usize) -> Vec<Change> {
        let (old, new) = (&self.old.lines[was], &self.new.lines[now]);
        if new.role == EXCEPTION {
            return vec![self.added(now)];
        }
        let mut changes = Vec::new();
        if (old.role, &old.name, &old.rest) != (new.role, &new.name, &new.rest) {
            let pattern = match new.is_control() || matches!(new.role, "row" | "option") {
                true => format!("{} → {}", self.old.pattern(was), self.new.pattern(now)),
                false => without_numbers(&edit(&old.text, &new.text)),
            };
            changes.push(self.at(now, change_kind(old, new), format!("{} → {}", short(old), short(new)), pattern));
        }
        // A link that became a button has lost its address, and that is told already.
        if old.target != new.target && (old.role == new.role || old.target.is_some() && new.target.is_some()) {
            let [from, to] = [old, new].map(|line| line.target.as_deref().map_or("nowhere".into(), quote));
            let kind = match old.target {
                Some(_) => Kind::error("control leads elsewhere"),
                None => Kind::warning("control leads elsewhere"),
            };
            let what =
                format!("{} from {} to {}", short(new), shorten(&from, MAX_LINE_CHARS), shorten(&to, MAX_LINE_CHARS));
            changes.push(self.at(now, kind, what, without_numbers(&edit(&from, &to))));
        }
        changes
    }
}

fn change_kind(was: &Line, now: &Line) -> Kind {
    let is_disabled = |line: &Line| line.has_state("disabled");
    match (was.is_control(), now.is_control()) {
        _ if was.role == "title:" => Kind::notice("page changed"),
        _ if was.is_of_page() => Kind::error("page changed"),
        // Its label is what is left.
        (true, false) if is_field_role(was.role) => Kind::error("control removed"),
        (true, false) => Kind::error("control no longer usable"),
        (true, true) if now.name.is_empty() && !was.name.is_empty() => Kind::error("control no longer named"),
        (true, true) if was.name != now.name && !was.name.is_empty() => Kind::error("control renamed"),
        (true, true) if was.role != now.role => Kind::error("control's role changed"),
        (true, true) if is_disabled(now) && !is_disabled(was) => Kind::error("control disabled"),
        (true, true) if now.has_state("readonly") && !was.has_state("readonly") => {
            Kind::error("control's state changed")
        }
        (true, true) if was.name != now.name => Kind::warning("control renamed"),
        (true, true) if is_disabled(was) && !is_disabled(now) => Kind::warning("control enabled"),
        (true, true) if was.states() == now.states() => Kind::warning("control's value changed"),
        (true, true) => Kind::warning("control's state changed"),
        (false, true) => Kind::warning("control added"),
        (false, false) if now.name.is_empty() && !was.name.is_empty() => Kind::notice("no longer named"),
        (false, false) if was.name != now.name => Kind::notice("text changed"),
        (false, false) => Kind::notice("changed"),
    }
}

fn is_landmark(role: &str) -> bool {
    matches!(role, "main" | "banner" | "contentinfo" | "navigation" | "complementary" | "region" | "search")
}

fn short(line: &Line) -> String {
    shorten(&line.text, MAX_LINE_CHARS).into_owned()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The words that one text loses and gains on the way to another.
fn edit(old: &str, new: &str) -> String {
    let only = |text: &str, other: &str| {
        let other: std::collections::HashSet<_> = words(other).collect();
        words(text).filter(|word| !other.contains(word)).collect::<Vec<_>>().join(" ")
    };
    format!("{} → {}", only(old, new), only(new, old))
}

fn without_numbers(text: &str) -> String {
    text.chars().filter(|c| !c.is_numeric()).collect()
}
