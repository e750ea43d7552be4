//! One line of a baseline, taken apart.

use tabhand_snapshot::{CLICKABLE_MARK, is_control_role, known_role, quote, read_quoted};

/// Lines that tell of the page as a whole.
const PAGE_FACTS: [&str; 5] = ["url:", "title:", "status:", EXCEPTION, FAILED];
pub(crate) const EXCEPTION: &str = "exception:";
pub(crate) const FAILED: &str = "failed:";
pub(crate) const COVERED: &str = "[covered]";
pub(crate) const NO_POINTER: &str = "[no-pointer]";
pub(crate) const FORM_BLOCKED: &str = "[form-blocked]";
const UNSEEN: &str = "[unseen]";
const SENDS: &str = "[sends";
/// Comes before where a link or a form leads.
pub(crate) const ARROW: &str = "->";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Line {
    pub depth: usize,
    pub role: &'static str,
    pub name: String,
    /// Its notes, states and value, without guessed hints.
    pub rest: String,
    /// [`COVERED`], [`NO_POINTER`] or [`FORM_BLOCKED`], if a click would do nothing.
    pub obstacle: Option<&'static str>,
    /// Where it leads.
    pub target: Option<String>,
    /// The names that its form sends for it, joined by `&`.
    pub sends: Option<String>,
    /// Whether a person cannot see some of its text.
    pub is_unseen: bool,
    /// As a snapshot shows it: with its hints, and without its indentation and what only a baseline has.
    pub text: String,
    pub unwritten: Unwritten,
}

/// What is known of a line that was just seen, and is not stored.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Unwritten {
    /// What covers it.
    pub cover: Option<String>,
    /// Its name with the marks of styles, as formats 1 and 2 have it.
    pub marked_name: Option<String>,
    /// Its target, as format 2 has it.
    pub former_target: Option<String>,
}

impl Line {
    pub fn parse(line: &str) -> Result<Self, String> {
        let text = line.trim_start_matches(' ');
        let indentation = line.len() - text.len();
        if text.starts_with("<<<<<<<") || text.starts_with("=======") || text.starts_with(">>>>>>>") {
            return Err("this is a marker of a merge conflict".into());
        }
        if indentation % 2 == 1 || text.starts_with(char::is_whitespace) {
            return Err("a line is indented by two spaces a level".into());
        }
        if text.contains(char::is_control) {
            return Err("the line holds a tab or another control character".into());
        }
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let role = known_role(word).or(PAGE_FACTS.into_iter().find(|fact| *fact == word));
        let (role, rest) = (role.ok_or("the line starts with no role")?, rest.trim_start());
        let has_name = !(rest.is_empty() || rest.starts_with(['(', '[', '=']) || rest.starts_with(ARROW));
        let (name, rest) = if has_name { read_quoted(rest)? } else { (String::new(), rest) };
        let mut line = Self { depth: indentation / 2, role, name, ..Self::default() };
        let facts = line.read_rest(rest)?;
        line.text = text[..text.len() - facts].trim_end().into();
        Ok(line)
    }

    /// Returns how many bytes at the end the marks that only a baseline has take.
    fn read_rest(&mut self, mut rest: &str) -> Result<usize, String> {
        let (mut kept, mut facts) = (Vec::new(), 0);
        while !rest.is_empty() {
            let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
            let obstacle = [COVERED, NO_POINTER, FORM_BLOCKED].into_iter().find(|mark| *mark == word);
            if obstacle.is_some() || [ARROW, UNSEEN, SENDS].contains(&word) {
                facts = facts.max(rest.len());
            }
            rest = match word {
                _ if obstacle.is_some() => {
                    self.obstacle = obstacle;
                    after
                }
                ARROW => {
                    let (target, after) = read_quoted(after.trim_start())?;
                    self.target = Some(target);
                    after
                }
                UNSEEN => {
                    self.is_unseen = true;
                    after
                }
                SENDS => {
                    let (names, after) = read_quoted(after.trim_start())?;
                    self.sends = Some(names);
                    after.strip_prefix(']').ok_or("[sends has no closing bracket")?
                }
                "(near" => read_quoted(after.trim_start())?.1.trim_start_matches(')'),
                "(icon" => {
                    let (notes, after) = after.split_once(')').ok_or("(icon has no closing bracket")?;
                    kept.extend(notes.split_once(", ").map(|(_, others)| format!("({others})")));
                    after
                }
                _ if word.starts_with('"') => {
                    let (text, after) = read_quoted(rest)?;
                    kept.push(quote(&text));
                    after
                }
                _ => {
                    kept.push(word.into());
                    after
                }
            }
            .trim_start();
        }
        self.rest = kept.join(" ");
        Ok(facts)
    }

    /// All of it, as a baseline holds it.
    pub fn written(&self) -> String {
        let obstacle = self.obstacle.map(|mark| format!(" {mark}")).unwrap_or_default();
        let target = self.target.as_ref().map(|target| format!(" {ARROW} {}", quote(target))).unwrap_or_default();
        let sends = self.sends.as_ref().map(|names| format!(" {SENDS} {}]", quote(names))).unwrap_or_default();
        let unseen = if self.is_unseen { format!(" {UNSEEN}") } else { String::new() };
        format!("{}{}{obstacle}{unseen}{sends}{target}", "  ".repeat(self.depth), self.text)
    }

    /// Gives it another name, and keeps the first one that it had.
    pub fn rename(&mut self, name: &str) {
        self.text = self.text.replacen(&quote(&self.name), &quote(name), 1);
        let marked = std::mem::replace(&mut self.name, name.into());
        self.unwritten.marked_name.get_or_insert(marked);
    }

    /// The line as format 1 or 2 has it, if it has it. Its name gets its marks back if the baseline `has` it so.
    pub fn in_older_format(&self, format: u32, has: impl Fn(&str, &str) -> bool) -> Option<Self> {
        let is_first = format == 1;
        let mut line = Self {
            obstacle: self.obstacle.filter(|mark| !is_first && *mark != FORM_BLOCKED),
            target: self.unwritten.former_target.clone().filter(|_| !is_first),
            sends: None,
            is_unseen: false,
            ..self.clone()
        };
        if let Some(marked) = self.unwritten.marked_name.as_ref().filter(|name| has(self.role, name)) {
            line.rename(marked);
        }
        (self.role != FAILED && !(is_first && self.role == EXCEPTION)).then_some(line)
    }

    /// Whether it tells of something that happened, and not of something that is there.
    pub fn is_event(&self) -> bool {
        matches!(self.role, EXCEPTION | FAILED)
    }

    pub fn is_control(&self) -> bool {
        is_control_role(self.role) || self.rest.ends_with(CLICKABLE_MARK.trim_start())
    }

    pub fn is_of_page(&self) -> bool {
        PAGE_FACTS.contains(&self.role)
    }

    /// Its notes and states. A value and an error come after them, and may hold any text.
    pub fn states(&self) -> &str {
        self.rest.split('"').next().unwrap_or_default().trim_end_matches(['=', ' '])
    }

    pub fn has_state(&self, state: &str) -> bool {
        self.states().contains(&format!("[{state}]"))
    }
}

#[test]
fn hints_and_behaviour_are_set_apart_but_not_inside_a_text() {
    let written = r#"  textbox (near "a) b") (icon x, email) [required] = "-> [covered] (icon y)" [covered] [unseen] [sends "a[] b"] -> "GET /""#;
    let line = Line::parse(written).unwrap();
    assert_eq!(line.rest, r#"(email) [required] = "-> [covered] (icon y)""#);
    assert_eq!((line.obstacle, line.target.as_deref()), (Some(COVERED), Some("GET /")));
    assert!(line.is_unseen && line.sends.as_deref() == Some("a[] b") && line.text.ends_with("(icon y)\""));
    assert_eq!(line.written(), written);
    assert_eq!(Line::parse("link -> \"/\"").unwrap().text, "link");
}
