//! Turns a task's calls into the steps of a flow. Passwords and the site's address become variables.

use std::path::PathBuf;

use tabhand_backend::Button;
use tabhand_flow::{self as flow, Click, ClickKind, Element, Expectation, Statement, Step, Wait, template};
use tabhand_snapshot::Wanted;
use url::{Position, Url};

use crate::observe::Derived;
use crate::options::{
    Answer, ClickOptions, Direction, DragOptions, Field, Side, TabAction, Then, TypeOptions, WaitOptions,
};
use crate::protocol::Place;
use crate::secrets::{Vault, credentials};

/// A call that changes something, without its elements. It gives no step, one or several.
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
    statements: Vec<Statement>,
    base: Option<String>,
    passwords: Vec<String>,
    /// The placeholders of the task's secrets.
    placeholders: Vec<String>,
    title: String,
}

fn password_name(index: usize) -> String {
    if index == 0 { "password".into() } else { format!("password_{}", index + 1) }
}

impl Transcript {
    /// `targets` are the call's elements, in order. `None` stands for one that nothing names.
    pub fn add(&mut self, call: RecordedCall, targets: Vec<Option<Derived>>, vault: &Vault) {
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

    /// A new title is expected on replay, so that a failed login is not taken for a success. Digits tend to change.
    pub fn arrive_at(&mut self, title: &str) {
        let is_telling = self.title != title && !title.is_empty() && !title.contains(char::is_numeric);
        if is_telling && !self.statements.is_empty() {
            self.push(Step::Expect(Expectation::Title(Wanted::whole(self.literal(title)))));
        }
        self.title = title.into();
    }

    pub fn text(&self) -> String {
        let base = self.base.iter().map(|base| Statement::Var("base".into(), Some(base.clone())));
        let passwords = (0..self.passwords.len()).map(|index| Statement::Var(password_name(index), None));
        let mut statements: Vec<_> = base.chain(passwords).chain(self.statements.iter().cloned()).collect();
        // A password that turns up elsewhere, even before it was known to be one, is a variable there too.
        let sought = self.passwords.iter().enumerate().filter(|(_, it)| template::is_distinctive(it));
        let sought: Vec<_> = sought.map(|(index, it)| (password_name(index), self.literal(it))).collect();
        for statement in &mut statements {
            if let Statement::Step(step) = statement {
                step.change_texts(|text| template::extract(text, &sought));
            }
        }
        flow::write(&statements)
    }

    fn push(&mut self, step: Step) {
        self.statements.push(Statement::Step(step));
    }

    fn comment(&mut self, text: &str) {
        self.statements.push(Statement::Comment(text.into()));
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
        let is_password = target.as_ref().is_none_or(|target| target.takes_password);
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
        let Some(Derived { locator, fallback, is_positional, .. }) = target else {
            self.comment("nothing names this element: write a locator for it");
            return Element::new();
        };
        if is_positional {
            self.comment("only its position tells this element from others");
        }
        let mut element: Element = std::iter::once(locator).chain(fallback).collect();
        element.iter_mut().flat_map(|locator| locator.texts_mut()).for_each(|text| *text = self.literal(text));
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
