//! Turns a task's calls into the steps of a flow. Passwords and the site's address become variables.

use std::path::PathBuf;

use tabhand_backend::Button;
use tabhand_flow::trail::{Effect, Entry, Sighting, Trail};
use tabhand_flow::{self as flow, Click, ClickKind, Element, Expectation, Statement, Step, Wait, template};
use tabhand_snapshot::Locator;
use url::{Position, Url};

use crate::observe::Derived;
use crate::options::{
    Answer, ClickOptions, Direction, DragOptions, Field, Side, TabAction, Then, TypeOptions, WaitOptions,
};
use crate::protocol::Place;
use crate::secrets::{Vault, credentials};

/// A call that changes something, without its elements. It gives no step, one or several.
#[derive(Clone)]
pub(crate) enum RecordedCall {
    Open(String),
    /// One that has no text, such as [`Step::Back`].
    Plain(Step),
    /// Steps whose texts are no templates yet.
    Literal(Vec<Step>),
    Click(ClickOptions),
    Hover(Option<(f64, f64)>),
    /// With whether it begins at a point of the screen.
    Drag(DragOptions, bool),
    Type(String, Place, TypeOptions),
    /// One more element than fields is the button that submitted them.
    Fill {
        fields: Vec<Field>,
        set: Vec<bool>,
        then: Then,
    },
    Select(Vec<String>),
    Upload(Vec<PathBuf>),
    Press(String, u32),
    Scroll(Direction),
    Dialog(Answer),
    /// The answer to a prompt that asks for one.
    Password(String),
    Tabs(TabAction),
    Wait(WaitOptions),
    Remark(&'static str),
}

#[derive(Default)]
pub(crate) struct Transcript {
    entries: Vec<Entry>,
    /// The elements of the step that is being made.
    sightings: Vec<Sighting>,
    base: Option<String>,
    passwords: Vec<String>,
    /// The placeholders of the task's secrets.
    placeholders: Vec<String>,
}

/// A job has no more steps than this.
const MAX_TRAIL: usize = 1000;

fn password_name(index: usize) -> String {
    if index == 0 { "password".into() } else { format!("password_{}", index + 1) }
}

impl Transcript {
    /// `targets` are the call's elements, in order. `None` stands for one that nothing names.
    pub fn add(&mut self, call: RecordedCall, targets: Vec<Option<Derived>>, effect: Effect, vault: &Vault) {
        let first = self.entries.len();
        self.add_steps(call, targets, vault);
        // What a call sent, it sent by its last step.
        if let Some((last, earlier)) = self.entries[first..].split_last_mut() {
            earlier.iter_mut().for_each(|entry| {
                entry.effect = Effect { url: effect.url.clone(), asks_for_password: true, ..Effect::default() }
            });
            last.effect = effect;
        }
    }

    fn add_steps(&mut self, call: RecordedCall, targets: Vec<Option<Derived>>, vault: &Vault) {
        self.placeholders = vault.placeholders().collect();
        let placeholders = self.placeholders.clone();
        let text = |text: &str| template::literal(&vault.without_secrets(text), &placeholders);
        let mut targets = targets.into_iter();
        let step = match call {
            RecordedCall::Open(url) => Step::Open(self.address(&vault.without_secrets(&url), vault)),
            RecordedCall::Plain(step) => step,
            RecordedCall::Literal(steps) => {
                for mut step in steps {
                    step.change_texts(text);
                    self.push(step);
                }
                return;
            }
            RecordedCall::Click(options) => Step::Click(targets.next().map(|it| self.element(it)), click(options)),
            RecordedCall::Hover(point) => Step::Hover(targets.next().map(|it| self.element(it)), point),
            RecordedCall::Drag(DragOptions { from, path, hold, side, .. }, is_on_screen) => {
                let source = (!is_on_screen).then(|| self.element(targets.next().flatten()));
                let side = side.map(|side| if side == Side::Before { flow::Side::Before } else { flow::Side::After });
                Step::Drag(source, targets.next().map(|it| self.element(it)), flow::Gesture { from, path, hold, side })
            }
            RecordedCall::Type(typed, place, TypeOptions { replace, then, .. }) => {
                let target = targets.next().flatten();
                let typed = self.entered(&vault.without_secrets(&typed), &target);
                let step = match (place, replace) {
                    (_, Some(phrase)) => Step::Replace(self.element(target), text(&phrase), typed),
                    (Place::Whole, _) => Step::Type(self.element(target), typed),
                    (Place::End, _) => Step::Append(self.element(target), typed),
                    (Place::Caret, _) => Step::TypeAtCaret(typed),
                };
                self.push(step);
                return self.submit(then, None);
            }
            RecordedCall::Fill { fields, set, then } => {
                for ((field, _), target) in fields.iter().zip(set).zip(&mut targets).filter(|((_, set), _)| *set) {
                    let values =
                        field.values.iter().map(|value| self.entered(&vault.without_secrets(value), &target)).collect();
                    let step = Step::Set(self.element(target), values);
                    self.push(step);
                }
                return self.submit(then, targets.next());
            }
            RecordedCall::Select(values) => {
                Step::Select(self.element(targets.next().flatten()), values.iter().map(|value| text(value)).collect())
            }
            RecordedCall::Upload(paths) => {
                let whole = |path: PathBuf| text(&std::path::absolute(&path).unwrap_or(path).to_string_lossy());
                Step::Upload(self.element(targets.next().flatten()), paths.into_iter().map(whole).collect())
            }
            RecordedCall::Press(key, count) => Step::Press(text(&key), count),
            RecordedCall::Scroll(way) => Step::Scroll(targets.next().map(|it| self.element(it)), direction(way)),
            RecordedCall::Dialog(Answer::Dismiss) => Step::DismissDialog,
            RecordedCall::Dialog(Answer::Accept(typed)) => Step::AcceptDialog(typed.as_deref().map(text)),
            RecordedCall::Password(typed) => {
                Step::AcceptDialog(Some(self.entered(&vault.without_secrets(&typed), &None)))
            }
            RecordedCall::Tabs(TabAction::List) => return,
            RecordedCall::Tabs(TabAction::Open(url)) => {
                Step::OpenTab(url.map(|url| self.address(&vault.without_secrets(&url), vault)))
            }
            RecordedCall::Tabs(TabAction::Switch(tab)) => Step::SwitchTab(tab),
            RecordedCall::Tabs(TabAction::Close(tab)) => Step::CloseTab(tab),
            RecordedCall::Wait(WaitOptions { pause: Some(time), .. }) => Step::Pause(time),
            RecordedCall::Wait(options) => Step::Wait(Wait {
                seconds: options.timeout.map(|time| time.as_secs_f64().ceil() as u64),
                text: options.text.as_deref().map(text),
                gone: options.gone.as_deref().map(text),
            }),
            RecordedCall::Remark(remark) => return self.comment(remark),
        };
        self.push(step);
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= MAX_TRAIL
    }

    pub fn truncate(&mut self, length: usize) {
        self.entries.truncate(length);
    }

    fn password_variables(&self) -> impl Iterator<Item = (String, String)> {
        self.passwords.iter().enumerate().map(|(index, it)| (password_name(index), self.literal(it)))
    }

    pub fn trail(&self) -> Trail {
        // A password that turns up elsewhere, even before it was known to be one, is a variable there too.
        let is_sought = self.passwords.iter().map(|it| template::is_distinctive(it));
        let sought: Vec<_> = self.password_variables().zip(is_sought).filter_map(|(it, is)| is.then_some(it)).collect();
        let mut entries = self.entries.clone();
        for entry in &mut entries {
            if let Statement::Step(step) = &mut entry.statement {
                step.change_texts(|text| template::extract(text, &sought));
            }
            let is_private = |text: &str| sought.iter().any(|(_, password)| text.contains(password));
            entry.elements.iter_mut().for_each(|it| _ = it.follows.take_if(|before| is_private(&before.to_string())));
        }
        Trail {
            base: self.base.clone(),
            passwords: self.password_variables().collect(),
            entries,
            is_cut: self.is_full(),
        }
    }

    pub fn text(&self) -> String {
        let base = self.base.iter().map(|base| Statement::Var("base".into(), Some(base.clone())));
        let passwords = (0..self.passwords.len()).map(|index| Statement::Var(password_name(index), None));
        let (mut statements, mut password_field) = (base.chain(passwords).collect::<Vec<_>>(), None);
        for Entry { statement, elements, effect } in self.trail().entries {
            if let (Statement::Step(step), [Sighting { takes_password: true, .. }]) = (&statement, &elements[..]) {
                password_field = step.locators().first().map(|field| (*field).clone());
            }
            statements.push(statement);
            statements.extend(elements.into_iter().filter_map(|it| it.follows).take(1).map(Statement::Follows));
            // So that a failed login is not taken for a success.
            let gone = password_field.take_if(|_| !effect.asks_for_password);
            statements.extend(gone.map(|field| Statement::Step(Step::Expect(Expectation::Gone(field)))));
        }
        flow::write(&statements)
    }

    fn push(&mut self, step: Step) {
        let elements = std::mem::take(&mut self.sightings);
        self.entries.push(Entry { statement: Statement::Step(step), elements, effect: Effect::default() });
    }

    fn comment(&mut self, text: &str) {
        self.entries.push(Entry {
            statement: Statement::Comment(text.into()),
            elements: Vec::new(),
            effect: Effect::default(),
        });
    }

    fn literal(&self, text: &str) -> String {
        template::literal(text, &self.placeholders)
    }

    fn submit(&mut self, then: Then, button: Option<Option<Derived>>) {
        if then == Then::Submit {
            let click = button.map(|button| Step::Click(Some(self.element(button)), Click::default()));
            self.push(click.unwrap_or(Step::Press("Enter".into(), 1)));
        }
    }

    /// A token or a password in it becomes a variable.
    fn address(&mut self, address: &str, vault: &Vault) -> String {
        let url = crate::address::complete_url(address).ok().and_then(|url| Url::parse(&url).ok());
        let Some(url) = url.filter(|url| url.origin().is_tuple()) else { return self.literal(address) };
        let origin = url.origin().ascii_serialization();
        let has_login = !url.username().is_empty() || url.password().is_some();
        let (mut written, rest) = match !has_login && *self.base.get_or_insert(origin.clone()) == origin {
            true => (template::variable("base"), &url[Position::BeforePath..]),
            false => (String::new(), url.as_str()),
        };
        let mut copied = 0;
        for found in credentials::find(rest).into_iter().filter(|_| !vault.shows_credentials()) {
            written += &self.literal(&rest[copied..found.start]);
            written += &self.password_variable(&rest[found.clone()]);
            copied = found.end;
        }
        written + &self.literal(&rest[copied..])
    }

    fn entered(&mut self, value: &str, target: &Option<Derived>) -> String {
        // An element that could not be examined may have been a password field.
        let is_password = target.as_ref().is_none_or(|target| target.sighting.takes_password);
        if is_password && !value.is_empty() && !self.placeholders.iter().any(|placeholder| placeholder == value) {
            self.password_variable(value)
        } else {
            self.literal(value)
        }
    }

    fn password_variable(&mut self, password: &str) -> String {
        let known = self.passwords.iter().position(|known| known == password);
        self.passwords.extend(known.is_none().then(|| password.into()));
        template::variable(&password_name(known.unwrap_or(self.passwords.len() - 1)))
    }

    /// Adds a comment for the step that follows, if its element is poorly named.
    fn element(&mut self, target: Option<Derived>) -> Element {
        let Some(Derived { locator, fallback, uncounted, mut sighting }) = target else {
            self.sightings.push(Sighting::default());
            self.comment("nothing names this element: write a locator for it");
            return Element::new();
        };
        if sighting.is_positional {
            self.comment("only its position tells this element from others");
        }
        let mut element: Element =
            uncounted.map_or_else(|| std::iter::once(locator).chain(fallback).collect(), |it| vec![it]);
        let mut words = sighting.words.take().map(|subject| Locator { scopes: Vec::new(), subject });
        let named = element.iter_mut().chain(&mut words).chain(&mut sighting.follows).flat_map(Locator::texts_mut);
        named.chain(sighting.keys.iter_mut().map(|key| &mut key.words)).for_each(|text| *text = self.literal(text));
        self.sightings.push(Sighting { words: words.map(|it| it.subject), ..sighting });
        element
    }
}

fn click(options: ClickOptions) -> Click {
    let button = match options.button {
        Button::Right => "right",
        Button::Middle => "middle",
        _ => "left",
    };
    Click {
        kind: ClickKind { button, count: options.count.unwrap_or(1) },
        hold: options.hold,
        point: options.point,
        modifiers: options.modifiers.iter().map(|key| key.trim().into()).collect(),
    }
}

fn direction(direction: Direction) -> flow::Direction {
    match direction {
        Direction::Up => flow::Direction::Up,
        Direction::Down => flow::Direction::Down,
        Direction::Left => flow::Direction::Left,
        Direction::Right => flow::Direction::Right,
        Direction::Top => flow::Direction::Top,
        Direction::Bottom => flow::Direction::Bottom,
        Direction::Leftmost => flow::Direction::Leftmost,
        Direction::Rightmost => flow::Direction::Rightmost,
    }
}
