//! Names each change that a comparison finds: its kind, its place, and what it shares with its repeats.

use tabhand_snapshot::{is_field_role, quote, shorten};

use crate::finding::{Change, Kind, REQUEST_FAILED, Spot};
use crate::line::{COVERED, EXCEPTION, FAILED, FORM_BLOCKED, Line};
use crate::requests::is_vital;
use crate::styles::{first_letters, letters};

const MAX_LINE_CHARS: usize = 160;
const MAX_PLACE_CHARS: usize = 60;
const UNSEEN: &str = "text cannot be seen";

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

    /// Whether a text only repeats the name of what it is in. A style's mark in that name is enough to bring one out.
    pub fn is_echo(&self, index: usize) -> bool {
        let line = &self.lines[index];
        line.role == "text" && self.container[index].is_some_and(|at| self.lines[at].name == line.name)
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
    /// The letters of each text that the page has now, and draws with no ink.
    inkless: Vec<String>,
}

impl<'a> Pages<'a> {
    pub fn new(old: &'a [Line], new: &'a [Line], inkless: &[String]) -> Self {
        let inkless = inkless.iter().map(|text| first_letters(text)).filter(|text| !text.is_empty()).collect();
        Self { old: Page::new(old), new: Page::new(new), inkless }
    }

    /// Whether a line has lost a text, or a cell, that is still in its place on the page.
    fn has_faded(&self, was: &Line, now: Option<&Line>) -> bool {
        /// A shorter text may be a part of a longer one by chance.
        const MIN_PART: usize = 6;
        let (old, new) = (letters(&was.name), now.map(|line| letters(&line.name)).unwrap_or_default());
        let is_lost = |text: &String| {
            old.contains(text)
                && !new.contains(text)
                && (text.len() >= MIN_PART || was.name.split(" | ").any(|cell| letters(cell) == *text))
        };
        !was.is_control() && !was.is_of_page() && self.inkless.iter().any(is_lost)
    }

    fn at(&self, now: usize, kind: Kind, what: String, pattern: String) -> Change {
        Change { kind, what, place: self.new.place(now), pattern, spot: Spot::At(now), was: None }
    }

    pub fn added(&self, now: usize) -> Change {
        let line = &self.new.lines[now];
        if line.role == EXCEPTION {
            return Change::of_page(Kind::error("uncaught exception"), quote(&line.name));
        }
        if line.role == FAILED {
            let kind = if is_vital(&line.name) { Kind::error(REQUEST_FAILED) } else { Kind::warning(REQUEST_FAILED) };
            return Change::of_page(kind, quote(&line.name));
        }
        let kind = match line.role {
            _ if line.is_control() => Kind::warning("control added"),
            "option" => Kind::warning("option added"),
            _ if line.is_unseen => Kind::warning(UNSEEN),
            _ => Kind::notice("added"),
        };
        self.at(now, kind, short(line), self.new.pattern(now))
    }

    /// `next` is the new line that stands where it stood.
    pub fn removed(&self, was: usize, next: usize) -> Change {
        let line = &self.old.lines[was];
        let (kind, pattern) = match line.role {
            FAILED => return Change::of_page(Kind::notice("request no longer fails"), quote(&line.name)),
            _ if line.is_control() => (Kind::error("control removed"), self.old.pattern(was)),
            "option" => (Kind::error("option removed"), self.old.pattern(was)),
            _ if self.has_faded(line, None) => (Kind::error(UNSEEN), String::new()),
            _ => (Kind::notice("removed"), self.old.pattern(was)),
        };
        let spot = next.checked_sub(1).map_or(Spot::Nowhere, Spot::After);
        Change { kind, what: short(line), place: self.old.place(was), pattern, spot, was: Some(was) }
    }

    /// All that moved is taken for one change, since one moved block moves every line in it.
    pub fn moved(&self, was: usize, now: usize) -> Change {
        Change { was: Some(was), ..self.at(now, Kind::notice("moved"), short(&self.new.lines[now]), String::new()) }
    }

    /// What now keeps a person or an agent from a line, or no longer does. Each kind is taken for one change, since
    /// one overlay covers many controls, and one rule of a style hides many texts.
    pub fn obstacles(&self, was: usize, now: usize) -> impl Iterator<Item = Change> {
        let (old, new) = (&self.old.lines[was], &self.new.lines[now]);
        let obstacle = match new.obstacle {
            _ if old.obstacle == new.obstacle || !new.is_control() || new.has_state("disabled") => None,
            Some(COVERED) => {
                let cover = new.unwritten.cover.as_ref().map(|cover| format!(", under {cover}"));
                Some((Kind::error("control covered"), cover.unwrap_or_default()))
            }
            Some(FORM_BLOCKED) => {
                Some((Kind::error("form cannot be sent"), ", since a hidden field is invalid".into()))
            }
            Some(_) => Some((Kind::error("control takes no pointer"), String::new())),
            None => Some((Kind::notice("control can be clicked again"), String::new())),
        };
        let sight = match (old.is_unseen, new.is_unseen) {
            (false, true) if new.obstacle != Some(COVERED) => Some(Kind::error(UNSEEN)),
            (true, false) => Some(Kind::notice("text can be seen again")),
            _ => None,
        };
        obstacle.into_iter().chain(sight.map(|kind| (kind, String::new()))).map(move |(kind, why)| {
            let change = self.at(now, kind, short(new), String::new());
            Change { place: change.place.clone() + &why, was: Some(was), ..change }
        })
    }

    /// A name that is no longer sent breaks the form, though every label reads the same.
    fn sent_names(&self, was: usize, now: usize) -> Option<Change> {
        let (old, new) = (&self.old.lines[was], &self.new.lines[now]);
        if old.sends == new.sends {
            return None;
        }
        let only = |line: &Line, other: &Line, page: &Page| {
            // A button stands for its form's hidden fields, and one that is shown has a line of its own.
            let fields =
                page.lines.iter().filter(|it| other.target.is_some() && it.target.is_none() && it.is_control());
            let others: Vec<_> =
                fields.chain([other]).flat_map(|it| &it.sends).flat_map(|names| names.split('&')).collect();
            let names = line.sends.iter().flat_map(|names| names.split('&')).filter(|name| !others.contains(name));
            names.map(quote).collect::<Vec<_>>().join(", ")
        };
        let (lost, gained) = (only(old, new, &self.new), only(new, old, &self.old));
        let (kind, how) = match (lost.is_empty(), gained.is_empty()) {
            (true, true) => return None,
            (true, false) => (Kind::warning("field added"), format!("sends {gained} too")),
            (false, true) => (Kind::error("field no longer sent"), format!("no longer sends {lost}")),
            (false, false) => (Kind::error("field renamed"), format!("sends {gained} in place of {lost}")),
        };
        Some(self.at(now, kind, format!("{} {}", short(new), shorten(&how, MAX_LINE_CHARS)), how))
    }

    pub fn changed(&self, was: usize, now: usize) -> Vec<Change> {
        let (old, new) = (&self.old.lines[was], &self.new.lines[now]);
        if new.is_event() {
            return vec![self.added(now)];
        }
        let mut changes = Vec::new();
        if (old.role, &old.name, &old.rest) != (new.role, &new.name, &new.rest) {
            let pattern = match new.is_control() || matches!(new.role, "row" | "option") {
                true => format!("{} → {}", self.old.pattern(was), self.new.pattern(now)),
                false => without_numbers(&edit(&old.text, &new.text)),
            };
            let (kind, pattern) = match self.has_faded(old, Some(new)) {
                true => (Kind::error(UNSEEN), String::new()),
                false => (change_kind(old, new), pattern),
            };
            changes.push(self.at(now, kind, format!("{} → {}", short(old), short(new)), pattern));
        }
        changes.extend(
            self.sent_names(was, now).filter(|_| new.is_control() || (new.role == "option" && old.name == new.name)),
        );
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
        changes.into_iter().map(|change| Change { was: Some(was), ..change }).collect()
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
        (false, false) if was.role == "option" && now.role != "option" => Kind::error("option removed"),
        (false, false) if was.role == "option" && was.name != now.name => Kind::error("option renamed"),
        (false, false) if was.role == "option" && is_disabled(now) && !is_disabled(was) => {
            Kind::error("option disabled")
        }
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
