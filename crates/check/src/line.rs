//! One line of a baseline, taken apart.

use tabhand_snapshot::{CLICKABLE_MARK, is_control_role, known_role, quote, read_quoted};

/// Lines that tell of the page as a whole.
const PAGE_FACTS: [&str; 4] = ["url:", "title:", "status:", EXCEPTION];
pub(crate) const EXCEPTION: &str = "exception:";
pub(crate) const COVERED: &str = "[covered]";
pub(crate) const NO_POINTER: &str = "[no-pointer]";
/// Comes before where a link or a form leads.
pub(crate) const ARROW: &str = "->";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Line {
    pub depth: usize,
    pub role: &'static str,
    pub name: String,
    /// Its notes, states and value, without guessed hints.
    pub rest: String,
    /// [`COVERED`] or [`NO_POINTER`], if a click would not reach it.
    pub obstacle: Option<&'static str>,
    /// Where it leads.
    pub target: Option<String>,
    /// As a snapshot shows it: with its hints, and without its indentation, obstacle and target.
    pub text: String,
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

    /// Returns how many bytes at the end the obstacle and the target take.
    fn read_rest(&mut self, mut rest: &str) -> Result<usize, String> {
        let (mut kept, mut facts) = (Vec::new(), 0);
        while !rest.is_empty() {
            let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
            let obstacle = [COVERED, NO_POINTER].into_iter().find(|mark| *mark == word);
            if obstacle.is_some() || word == ARROW {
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
        format!("{}{}{obstacle}{target}", "  ".repeat(self.depth), self.text)
    }

    /// The line as the first version of the format has it, if it has it.
    pub fn without_behaviour(&self) -> Option<Self> {
        (self.role != EXCEPTION).then(|| Self { obstacle: None, target: None, ..self.clone() })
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
    let written =
        r#"  textbox (near "a) b") (icon x, email) [required] = "-> [covered] (icon y)" [covered] -> "GET /""#;
    let line = Line::parse(written).unwrap();
    assert_eq!(line.rest, r#"(email) [required] = "-> [covered] (icon y)""#);
    assert_eq!((line.obstacle, line.target.as_deref()), (Some(COVERED), Some("GET /")));
    assert_eq!(line.written(), written);
    assert_eq!(Line::parse("link -> \"/\"").unwrap().text, "link");
}
