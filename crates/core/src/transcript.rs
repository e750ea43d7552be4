//! Writes steps in the flow format, which `tabhand-check` reads. Passwords and the site's address become variables.

use std::path::PathBuf;

use tabhand_backend::Button;
use tabhand_snapshot::{Locator, quote};
use url::{Position, Url};

use crate::durable::Derived;
use crate::secrets::Vault;
use crate::{Answer, ClickOptions, Direction, Field, TabAction, Then, WaitOptions};

/// The first line of a flow.
pub const FLOW_HEADER: &str = "tabhand flow 1";

/// Whether a text that holds this value must have it from the value. `admin` is on many pages by itself.
pub fn is_distinctive(value: &str) -> bool {
    value.chars().count() >= if value.chars().all(char::is_alphabetic) { 10 } else { 4 }
}

/// A call that changes something, without its elements.
pub(crate) enum Deed {
    Open(String),
    /// `back`, `forward` or `reload`.
    Go(&'static str),
    Click(ClickOptions),
    Hover,
    Drag,
    Type(String, Then),
    /// One more element than fields is the button that submitted them.
    Fill {
        fields: Vec<Field>,
        set: Vec<bool>,
        then: Then,
    },
    Select(Vec<String>),
    Upload(Vec<PathBuf>),
    Press(String),
    Scroll(Direction),
    Dialog(Answer),
    Tabs(TabAction),
    Wait(WaitOptions),
    Remark(&'static str),
}

/// A part of a line. Texts are kept apart until the end, since a password may be typed elsewhere before it is known.
enum Piece {
    Words(String),
    Text(String),
    Address(String),
    Element(Locator),
}

#[derive(Default)]
pub(crate) struct Transcript {
    lines: Vec<Vec<Piece>>,
    base: Option<String>,
    passwords: Vec<String>,
    /// The placeholders of the task's secrets.
    placeholders: Vec<String>,
    title: String,
}

fn words(text: &str) -> Piece {
    Piece::Words(text.into())
}

fn password_name(index: usize) -> String {
    if index == 0 { "password".into() } else { format!("password_{}", index + 1) }
}

impl Transcript {
    pub fn add(&mut self, deed: Deed, targets: Vec<Option<Derived>>, vault: &Vault) {
        self.placeholders = vault.placeholders().collect();
        let text = |text: &str| Piece::Text(vault.masked(text));
        let texts = |verb: &str, values: &[String], link: &str| {
            std::iter::once(words(verb)).chain(values.iter().map(|value| text(value))).chain([words(link)]).collect()
        };
        let mut targets = targets.into_iter();
        match deed {
            Deed::Open(url) => self.open("open", &vault.masked(&url)),
            Deed::Go(verb) => self.lines.push(vec![words(verb)]),
            Deed::Click(options) => self.click(&options, targets.next()),
            Deed::Hover => self.on(vec![words("hover")], targets.next().flatten()),
            Deed::Drag => {
                self.on(vec![words("drag")], targets.next().flatten());
                self.on(vec![words("  onto")], targets.next().flatten());
            }
            Deed::Type(typed, then) => {
                self.enter(("type", "into"), &[typed], targets.next().flatten(), vault);
                self.lines.extend((then == Then::Submit).then(|| vec![words("press"), text("Enter")]));
            }
            Deed::Fill { fields, set, then } => {
                for ((field, was_set), target) in fields.iter().zip(set).zip(&mut targets) {
                    if was_set {
                        self.enter(("set", "in"), &field.values, target, vault);
                    }
                }
                match (then, targets.next()) {
                    (Then::Submit, Some(button)) => self.on(vec![words("click")], button),
                    (Then::Submit, None) => self.lines.push(vec![words("press"), text("Enter")]),
                    _ => {}
                }
            }
            Deed::Select(values) => self.on(texts("select", &values, "in"), targets.next().flatten()),
            Deed::Upload(paths) => {
                let whole = |path: &PathBuf| std::path::absolute(path).unwrap_or(path.clone()).to_string_lossy().into();
                self.on(texts("upload", &paths.iter().map(whole).collect::<Vec<_>>(), "to"), targets.next().flatten());
            }
            Deed::Press(key) => self.lines.push(vec![words("press"), text(&key)]),
            Deed::Scroll(direction) => {
                let scroll = format!("scroll {direction:?}").to_lowercase();
                match targets.next() {
                    Some(target) => self.on(vec![words(&scroll), words("in")], target),
                    None => self.lines.push(vec![words(&scroll)]),
                }
            }
            Deed::Dialog(Answer::Dismiss) => self.lines.push(vec![words("dialog dismiss")]),
            Deed::Dialog(Answer::Accept(typed)) => {
                self.lines.push(std::iter::once(words("dialog accept")).chain(typed.as_deref().map(text)).collect());
            }
            Deed::Tabs(TabAction::List) => {}
            Deed::Tabs(TabAction::Open(None)) => self.lines.push(vec![words("tab open")]),
            Deed::Tabs(TabAction::Open(Some(url))) => self.open("tab open", &vault.masked(&url)),
            Deed::Tabs(TabAction::Switch(tab)) => self.lines.push(vec![words(&format!("tab switch {tab}"))]),
            Deed::Tabs(TabAction::Close(None)) => self.lines.push(vec![words("tab close")]),
            Deed::Tabs(TabAction::Close(Some(tab))) => self.lines.push(vec![words(&format!("tab close {tab}"))]),
            Deed::Wait(WaitOptions { text: shown, gone, timeout }) => {
                let mut line = vec![words("wait")];
                line.extend(timeout.map(|time| words(&format!("{}s", time.as_secs_f64().ceil()))));
                line.extend(shown.iter().flat_map(|shown| [words("for"), text(shown)]));
                line.extend(gone.iter().flat_map(|gone| [words("gone"), text(gone)]));
                self.lines.push(line);
            }
            Deed::Remark(remark) => self.lines.push(vec![words("#"), words(remark)]),
        }
    }

    /// A new title is expected on replay, so that a failed login is not taken for a success. Digits tend to change.
    pub fn arrive_at(&mut self, title: &str) {
        if self.title != title && !title.is_empty() && !title.contains(char::is_numeric) && !self.lines.is_empty() {
            self.lines.push(vec![words("expect title"), Piece::Text(title.into())]);
        }
        self.title = title.into();
    }

    fn open(&mut self, verb: &str, address: &str) {
        let url = crate::address::complete_url(address).ok().and_then(|url| Url::parse(&url).ok());
        let Some(url) = url.filter(|url| url.origin().is_tuple()) else {
            return self.lines.push(vec![words(verb), Piece::Text(address.into())]);
        };
        let origin = url.origin().ascii_serialization();
        let address = match url.password() {
            Some(password) => {
                let variable = format!(":${{{}}}@", self.password_variable(password));
                [&url[..Position::AfterUsername], &variable, &escaped(&url[Position::BeforeHost..])].concat()
            }
            None if *self.base.get_or_insert(origin.clone()) == origin && url.username().is_empty() => {
                format!("${{base}}{}", escaped(&url[Position::BeforePath..]))
            }
            None => escaped(url.as_str()),
        };
        self.lines.push(vec![words(verb), Piece::Address(address)]);
    }

    fn click(&mut self, options: &ClickOptions, target: Option<Option<Derived>>) {
        let verb = match (options.count.unwrap_or(1), options.button) {
            (2, _) => "double-click",
            (3, _) => "triple-click",
            (_, Button::Right) => "right-click",
            (_, Button::Middle) => "middle-click",
            _ => "click",
        };
        match target {
            Some(target) => self.on(vec![words(verb)], target),
            None => self.lines.push(vec![words(verb), words("screen")]),
        }
        self.lines.extend(options.point.map(|(x, y)| vec![words(&format!("  at {x} {y}"))]));
        if !options.modifiers.is_empty() {
            let keys = options.modifiers.iter().map(|key| words(key.trim()));
            self.lines.push(std::iter::once(words("  with")).chain(keys).collect());
        }
    }

    fn enter(&mut self, (verb, link): (&str, &str), values: &[String], target: Option<Derived>, vault: &Vault) {
        let mut line = vec![words(verb)];
        for value in values.iter().map(|value| vault.masked(value)) {
            // An element that could not be examined may have been a password field.
            let is_password = target.as_ref().is_none_or(|target| target.takes_password);
            line.push(if is_password && !value.is_empty() && !self.placeholders.contains(&value) {
                words(&format!("\"${{{}}}\"", self.password_variable(&value)))
            } else {
                Piece::Text(value)
            });
        }
        line.push(words(link));
        self.on(line, target);
    }

    fn password_variable(&mut self, password: &str) -> String {
        let known = self.passwords.iter().position(|known| known == password);
        self.passwords.extend(known.is_none().then(|| password.into()));
        password_name(known.unwrap_or(self.passwords.len() - 1))
    }

    fn on(&mut self, mut line: Vec<Piece>, target: Option<Derived>) {
        let Some(Derived { locator, fallback, is_positional, .. }) = target else {
            // No locator, so that the flow is refused until someone writes one.
            line.push(words("UNKNOWN"));
            return self.lines.extend([vec![words("# nothing names this element: write a locator for it")], line]);
        };
        self.lines.extend(is_positional.then(|| vec![words("# only its position tells this element from others")]));
        line.push(Piece::Element(locator));
        self.lines.push(line);
        self.lines.extend(fallback.map(|fallback| vec![words("  or"), Piece::Element(fallback)]));
    }

    pub fn text(&self) -> String {
        let mut lines = vec![FLOW_HEADER.to_owned()];
        lines.extend(self.base.iter().map(|base| format!("var base = {}", quote(base))));
        lines.extend((0..self.passwords.len()).map(|index| format!("var {}", password_name(index))));
        lines.push(String::new());
        let written = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Text(text) => quote(&self.without_passwords(&self.with_literal_braces(&escaped(text)))),
            Piece::Address(address) => quote(&self.without_passwords(address)),
            Piece::Element(locator) => {
                let mut locator = locator.clone();
                for text in locator.texts_mut() {
                    *text = self.without_passwords(&self.with_literal_braces(&escaped(text)));
                }
                locator.to_string()
            }
        };
        lines.extend(self.lines.iter().map(|line| line.iter().map(written).collect::<Vec<_>>().join(" ")));
        lines.join("\n").replace('\u{a0}', "\\u00a0") + "\n"
    }

    /// Marks each `{{` that starts no secret's placeholder.
    fn with_literal_braces(&self, text: &str) -> String {
        let (mut marked, mut rest) = (String::new(), text);
        while let Some(at) = rest.find("{{") {
            let (before, from) = rest.split_at(at);
            let is_secret = |text: &str| self.placeholders.iter().any(|placeholder| text.starts_with(placeholder));
            let (written, taken) = match (is_secret(from), is_secret(&from[1..])) {
                (true, _) => ("{{", 2),
                (_, true) => ("{", 1),
                _ => ("${{", 2),
            };
            marked.extend([before, written]);
            rest = &from[taken..];
        }
        marked + rest
    }

    /// A password that turns up elsewhere, such as in a field that shows it, is a variable there too.
    fn without_passwords(&self, text: &str) -> String {
        let sought = self.passwords.iter().enumerate().filter(|(_, it)| is_distinctive(it));
        let sought: Vec<_> = sought.map(|(index, it)| (index, self.with_literal_braces(&escaped(it)))).collect();
        let (mut kept, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let variable = ["$$", "${base}"].into_iter().find(|it| rest.starts_with(it)).map(str::len);
            let variable = variable.or_else(|| rest.starts_with("${password").then(|| rest.find('}'))?);
            let found = sought.iter().filter(|(_, it)| rest.starts_with(it.as_str())).max_by_key(|(_, it)| it.len());
            let taken = found.map(|(_, password)| password.len()).or(variable).unwrap_or(next.len_utf8());
            match found {
                Some((index, _)) => kept.push_str(&format!("${{{}}}", password_name(*index))),
                None => kept.push_str(&rest[..taken]),
            }
            rest = &rest[taken..];
        }
        kept
    }
}

/// `$$` is a dollar sign. One that could not be misread is left alone, so that prices stay readable.
fn escaped(text: &str) -> String {
    let mut written = String::new();
    for (at, c) in text.char_indices() {
        written.push(c);
        written.extend(
            (c == '$' && !text[at + 1..].starts_with(|next: char| next.is_ascii_digit() || next == ' ')).then_some('$'),
        );
    }
    written
}
