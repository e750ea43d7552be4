//! Makes a job from a task's steps, or from a script.

use tabhand_flow::trail::{Entry, Trail};
use tabhand_flow::{Click, Expectation, Reading, Request, Statement, Step, template, write_statement};
use tabhand_snapshot::{Locator, Part, quote};
use url::Url;

use crate::detours::{only_moves, without_detours};
use crate::file::head;
use crate::inputs::{Values, variables_in};
use crate::records::name_by_inputs;
use crate::{Input, Inputs};

/// A job that has yet to be written.
#[derive(Debug, Clone)]
pub struct Draft {
    pub(crate) sites: Vec<String>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) base: Option<String>,
    /// Its steps, hints and comments.
    pub statements: Vec<Statement>,
    /// The inputs that no step uses.
    pub unused: Vec<String>,
}

impl Draft {
    /// The text of its file.
    pub fn text(&self, does: &str) -> String {
        let base = self.base.iter().map(|base| write_statement(&Statement::Var("base".into(), Some(base.clone()))));
        let lines = head(does, &self.sites, &self.inputs).into_iter().chain(base).chain([String::new()]);
        lines.chain(self.statements.iter().map(write_statement)).map(|line| line + "\n").collect()
    }
}

fn check_inputs(inputs: &Inputs) -> Result<(), String> {
    for (name, value) in inputs {
        if !template::is_name(name) || name == "base" {
            return Err(format!("{} cannot name an input. Use letters, digits and _, and not base", quote(name)));
        }
        if let Some((twin, _)) = inputs.iter().find(|(other, same)| *other != name && *same == value) {
            return Err(format!(
                "{name} and {twin} have the same value, so they cannot be told apart. Give one, or do the job with two"
            ));
        }
    }
    Ok(())
}

fn origins(trail: &Trail) -> Vec<String> {
    let mut sites: Vec<String> = trail.base.iter().cloned().collect();
    for url in trail.entries.iter().filter_map(|entry| Url::parse(&entry.effect.url).ok()) {
        let origin = url.origin().ascii_serialization();
        sites.extend((matches!(url.scheme(), "http" | "https") && !sites.contains(&origin)).then_some(origin));
    }
    sites
}

/// The text of a job that runs a script on the sites that the task has been on.
pub fn from_code(code: &str, does: &str, trail: &Trail, inputs: &Inputs) -> Result<String, String> {
    check_inputs(inputs)?;
    let sites = origins(trail);
    if sites.is_empty() {
        return Err("a job belongs to a site. Open a page of it first".into());
    }
    let words: Vec<&str> = code.split(|c: char| !(c.is_alphanumeric() || c == '_')).collect();
    for (name, value) in inputs {
        let has_literal = ['"', '\'', '`'].iter().any(|mark| code.contains(&format!("{mark}{value}{mark}")));
        if !(words.contains(&"inputs") && words.contains(&name.as_str())) || (has_literal && value.chars().count() > 2)
        {
            return Err(format!("the code must take {name} from inputs.{name}, and not hold its value"));
        }
    }
    let inputs: Vec<_> =
        inputs.iter().map(|(name, value)| Input { name: name.clone(), example: Some(value.clone()) }).collect();
    Ok(format!("{}\n\nscript\n{}\n", head(does, &sites, &inputs).join("\n"), code.trim_end()))
}

/// The steps that mattered, with each input's value made a parameter. The error says why they could go wrong for others.
pub fn from_trail(trail: &Trail, inputs: &Inputs) -> Result<Draft, String> {
    check_inputs(inputs)?;
    if trail.is_cut {
        return Err("this task has taken too many steps. Do the job again in a new task".into());
    }
    let trail = Trail { entries: without_detours(trail.entries.clone()), ..trail.clone() };
    let values = Values::new(inputs);
    let (mut statements, mut is_after_input, mut starts) = (Vec::new(), false, Vec::new());
    let last_write = trail.entries.iter().rposition(|entry| !expected_writes(entry, &values).is_empty());
    for (at, entry) in trail.entries.iter().enumerate() {
        starts.push(statements.len());
        let Some(step) = entry.step() else {
            if !entry.effect.sent.is_empty() {
                return Err("a step that cannot be replayed, such as an expression or one that failed, sent a write. Do the job again without it, or save code".into());
            }
            statements.push(entry.statement.clone());
            continue;
        };
        let step = with_inputs(step.clone(), entry, &trail, &values, &mut is_after_input, &statements)?;
        let follows =
            entry.elements.first().and_then(|it| it.follows.clone()).filter(|_| variables_of(&step).is_empty());
        let follows = follows.filter(|it| values.in_text(&it.to_string()) == it.to_string());
        statements.extend([Statement::Step(step)].into_iter().chain(follows.map(Statement::Follows)));
        // Opening a record on the way may mark it as read, which the next record may be already.
        let only_opens = entry
            .elements
            .first()
            .is_some_and(|it| matches!(it.role, "link" | "text" | "row" | "cell" | "listitem" | "clickable"));
        if !only_opens || last_write == Some(at) {
            statements.extend(expected_writes(entry, &values));
        }
    }
    make_login_optional(&trail.entries, &starts, inputs, &mut statements);

    let mut declared: Vec<_> =
        inputs.iter().map(|(name, value)| Input { name: name.clone(), example: Some(value.clone()) }).collect();
    for (variable, password) in &trail.passwords {
        let name = values.named_by(password).unwrap_or(variable);
        if name == variable && values.named_by(password).is_none() && inputs.contains_key(name) {
            return Err(format!("{name} is not the password that was typed. Give that, or leave it out"));
        }
        let (from, to) = (template::variable(variable), template::variable(name));
        steps_in(&mut statements).for_each(|step| step.change_texts(|text| text.replace(&from, &to)));
        declared.retain(|input| input.name != name);
        declared.push(Input { name: name.into(), example: None });
    }
    let used: Vec<String> = steps_in(&mut statements).flat_map(|step| variables_of(step)).collect();
    declared.retain(|input| used.contains(&input.name) || inputs.contains_key(&input.name));
    let unused = inputs.keys().filter(|name| !used.contains(name)).cloned().collect();
    let base = trail.base.clone().filter(|_| used.iter().any(|name| name == "base"));
    Ok(Draft { sites: origins(&trail), inputs: declared, base, statements, unused })
}

fn steps_in(statements: &mut [Statement]) -> impl Iterator<Item = &mut Step> {
    statements.iter_mut().filter_map(|it| if let Statement::Step(step) = it { Some(step) } else { None })
}

fn variables_of(step: &Step) -> Vec<String> {
    let mut names = Vec::new();
    step.clone().change_texts(|text| {
        names.extend(variables_in(text));
        text.into()
    });
    names
}

fn with_inputs(
    mut step: Step,
    entry: &Entry,
    trail: &Trail,
    values: &Values,
    is_after_input: &mut bool,
    earlier: &[Statement],
) -> Result<Step, String> {
    let written = write_statement(&entry.statement).lines().next().unwrap_or_default().to_owned();
    let (mut has_input, mut chosen) = (false, Vec::new());
    for statement in earlier {
        match statement {
            Statement::Step(step @ Step::Select(..)) => chosen.extend(variables_of(step)),
            Statement::Step(step) => chosen.extend(step.locators().iter().flat_map(|it| variables_in(&it.to_string()))),
            _ => {}
        }
    }
    for (element, seen) in step.elements_mut().into_iter().zip(&entry.elements) {
        if element.is_empty() {
            return Err(format!("nothing names the element of `{written}`. Do that step by another control"));
        }
        let is_by_input = name_by_inputs(element, seen, values, &chosen);
        has_input |= is_by_input;
        if !is_by_input && *is_after_input && seen.is_positional && seen.keys.iter().any(|key| key.is_in_row) {
            return Err(format!(
                "`{written}` goes by a position in a list, where another input may bring another record. Give a text of that record as an input"
            ));
        }
    }
    match &mut step {
        Step::Open(url) | Step::OpenTab(Some(url)) => {
            let recorded = std::mem::replace(url, values.in_address(url, trail.base.as_deref().unwrap_or_default()));
            let shown = entry
                .effect
                .subjects
                .iter()
                .flat_map(|text| variables_in(&values.in_text(&template::literal(text, &[]))));
            let has_id = Url::parse(&entry.effect.url)
                .is_ok_and(|it| it[url::Position::BeforePath..].contains(char::is_numeric));
            if let Some(name) = shown.into_iter().next().filter(|_| has_id && *url == recorded) {
                return Err(format!(
                    "`{written}` would open the same record for every {name}. Begin on a page that lists them, and go there by its name"
                ));
            }
        }
        Step::Click(None, _) | Step::Drag(None, ..) if *is_after_input => {
            return Err("a point of the screen may hold another record for another input. Do that step by a ref".into());
        }
        Step::SwitchTab(_) | Step::CloseTab(Some(_)) => {
            return Err(format!(
                "`{written}` would be another tab in another task. Stay in the tab that opens, or close it"
            ));
        }
        // Another record's box may be ticked already.
        Step::Click(Some(element), click)
            if *click == Click::default() && matches!(entry.elements[0].role, "checkbox" | "switch") =>
        {
            step = Step::Set(std::mem::take(element), vec![(!entry.elements[0].is_checked).to_string()]);
        }
        Step::Read(name, reading) => {
            *name = name_of(reading, earlier);
            step.change_texts(|text| values.in_text(text));
        }
        // These are no text, though an input may be the same.
        Step::Press(..) | Step::Emulate(..) => {}
        step => step.texts_mut().into_iter().for_each(|text| *text = values.in_text(text)),
    }
    *is_after_input |= has_input || variables_of(&step).iter().any(|name| name != "base");
    Ok(step)
}

/// Such as `total` for `column "Total"`, and `text_2` for a second one that has no name.
fn name_of(reading: &Reading, earlier: &[Statement]) -> String {
    let (kind, locator) = match reading {
        Reading::Text(locator) => ("text", Some(locator)),
        Reading::Table(locator, _) => ("table", locator.as_ref()),
    };
    let words = |Locator { subject, .. }: &Locator| match subject {
        Part::Line(pattern) => pattern.name.as_ref().filter(|_| pattern.role != "text").map(|name| name.text.clone()),
        Part::Selector(selector) => Some(selector.query().to_owned()),
    };
    let words = locator.and_then(words).unwrap_or_default().to_lowercase();
    let words: Vec<&str> = words.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let stem = if (1..=3).contains(&words.len()) && words != ["from"] { words.join("_") } else { kind.into() };
    let is_taken =
        |name: &String| earlier.iter().any(|it| matches!(it, Statement::Step(Step::Read(known, _)) if known == name));
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or(stem)
}

/// What is sent while a page opens or a field is typed in is a ping, a draft or a search.
fn expected_writes(entry: &Entry, values: &Values) -> Vec<Statement> {
    let is_by_the_way = matches!(
        entry.step(),
        Some(
            Step::Open(_)
                | Step::Back
                | Step::Forward
                | Step::Reload
                | Step::Scroll(..)
                | Step::Hover(..)
                | Step::Type(..)
        )
    );
    let mut taken =
        entry.effect.sent.iter().filter(|sent| !is_by_the_way && sent.status.is_none_or(|status| status < 400));
    // A page that an action leads to may write too, and that is no part of the action.
    let first = taken.next().map(|sent| {
        let path: Vec<_> =
            sent.path.split('/').map(|segment| if values.may_vary(segment) { "*" } else { segment }).collect();
        Request { method: sent.method.clone(), path: path.join("/"), status: sent.status }
    });
    first.map(|request| Statement::Step(Step::Expect(Expectation::Sent(request)))).into_iter().collect()
}

/// A job runs with its caller's logins, so the login that it began with is needed only where the site asks for it.
/// `starts` has the index of each entry's first statement.
fn make_login_optional(entries: &[Entry], starts: &[usize], inputs: &Inputs, statements: &mut Vec<Statement>) {
    let Some(password) = entries.iter().position(|it| it.elements.iter().any(|seen| seen.takes_password)) else {
        return;
    };
    let is_field = |entry: &Entry| matches!(entry.step(), Some(Step::Type(..) | Step::Set(..)));
    let mut first = password - entries[..password].iter().rev().take_while(|it| is_field(it)).count();
    let last = (password..entries.len()).find(|at| !entries[*at].effect.asks_for_password);
    let Some(last) = last.filter(|last| last + 1 < entries.len() && entries[..first].iter().all(only_moves)) else {
        return;
    };
    if first > 0 && matches!(entries[first - 1].step(), Some(Step::Click(..))) {
        first -= 1;
    }
    let (from, to) = (starts[first], starts[last + 1]);
    let has_input =
        steps_in(&mut statements[from..to]).any(|step| variables_of(step).iter().any(|name| inputs.contains_key(name)));
    let sign = steps_in(&mut statements[from..to]).find_map(|step| step.locators().first().map(|it| (*it).clone()));
    if let Some(sign) = sign.filter(|_| !has_input) {
        statements.insert(to, Statement::Step(Step::End));
        statements.insert(from, Statement::Step(Step::When(sign)));
    }
}
