//! Spells texts, calls and statements in either language.

use std::collections::{BTreeMap, BTreeSet};

use tabhand_snapshot::quote;

use super::Language;
use crate::source::suggestion;
use crate::template::{self, Token};

/// The code of an expression, or why there is none.
pub(super) type Code = Result<String, String>;

/// Named arguments: each name as TypeScript spells it, and the code of its value.
pub(super) type Options<'a> = &'a [(&'a str, String)];

pub(super) struct Writer {
    pub language: Language,
    /// The helpers that the test calls.
    pub helpers: BTreeSet<&'static str>,
    /// How long its steps may take.
    pub millis: u128,
    /// How many of the coming `dialog` steps have their answer ready.
    pub answers_ready: usize,
    variables: Vec<String>,
    /// Each secret's name, by its environment variable.
    secrets: BTreeMap<String, String>,
    /// These come first, so that a value that is missing fails the test before it has done anything.
    values: Vec<String>,
    lines: Vec<String>,
}

impl Writer {
    pub fn new(language: Language) -> Self {
        let (variables, secrets, values, lines) = Default::default();
        Self {
            language,
            helpers: BTreeSet::from(["Tabs"]),
            millis: 0,
            answers_ready: 0,
            variables,
            secrets,
            values,
            lines,
        }
    }

    pub fn either<'a>(&self, typescript: &'a str, python: &'a str) -> &'a str {
        if self.language == Language::Python { python } else { typescript }
    }

    /// The test's statements, indented.
    pub fn body(&self) -> String {
        let start = self.either("const tabs = watchTabs(page);", "tabs = Tabs(page)").to_owned();
        let lines = self.values.iter().chain([&start]).chain(&self.lines);
        lines.map(|line| format!("{}{line}", self.either("  ", "    ")).trim_end().to_owned() + "\n").collect()
    }

    pub fn blank_line(&mut self) {
        self.lines.push(String::new());
    }

    /// Nothing in it can end the line.
    pub fn comment(&mut self, text: &str) {
        let text = text
            .replace(|c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), " ");
        self.lines.push(format!("{} {text}", self.either("//", "#")));
    }

    /// A statement that waits for its call.
    pub fn run(&mut self, call: String) {
        self.lines.push(format!("{}{call}{}", self.either("await ", ""), self.either(";", "")));
    }

    /// A call of `tabs` that gives the tab that is current afterwards.
    pub fn go_on_in(&mut self, method: &str, arguments: &[String]) {
        let call = self.call("tabs", method, arguments, &[]);
        self.lines.push(format!("page = {}{call}{}", self.either("await ", ""), self.either(";", "")));
    }

    fn keep(&mut self, name: &str, variable: &str, default: Option<String>) {
        let value = self.helper("env", &[quote(variable)].into_iter().chain(default).collect::<Vec<_>>());
        self.values.push(format!("{}{name} = {value}{}", self.either("const ", ""), self.either(";", "")));
    }

    /// The first declaration holds, as that of a flow does over an included one's.
    pub fn declare(&mut self, name: &str, default: Option<&str>) -> Result<(), String> {
        if !is_word(name) {
            return Err("a variable's name takes letters, digits and _".into());
        }
        if !self.variables.iter().any(|known| known == name) {
            let default = default.map(|text| self.text(text)).transpose();
            self.variables.push(name.into());
            self.keep(&format!("var_{name}"), &format!("TABHAND_VAR_{}", name.to_uppercase()), default?);
        }
        Ok(())
    }

    fn secret(&mut self, name: &str) -> Code {
        let word = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_lowercase();
        let variable = format!("TABHAND_SECRET_{}", word.to_uppercase());
        match self.secrets.insert(variable.clone(), name.into()) {
            None => self.keep(&format!("secret_{word}"), &variable, None),
            Some(other) if other != name => {
                return Err(format!(
                    "the secrets {other:?} and {name:?} would both be read from {variable}. Rename one"
                ));
            }
            Some(_) => {}
        }
        Ok(format!("secret_{word}"))
    }

    /// A template as literals and variables, joined by `+`. Both languages read JSON's escapes.
    pub fn text(&mut self, template: &str) -> Code {
        let (mut parts, mut literal, mut placeholder_left) = (Vec::new(), String::new(), 0usize);
        for token in template::tokens(template)? {
            let value = match token {
                Token::Text(text) if placeholder_left > 0 => {
                    placeholder_left = placeholder_left.saturating_sub(text.len());
                    continue;
                }
                Token::Text(text) => {
                    literal.push_str(text);
                    continue;
                }
                Token::Secret(name) if name.is_empty() || name.contains(['$', '{']) => {
                    return Err(format!("{name:?} cannot name a secret. Write plain braces as ${{{{"));
                }
                Token::Secret(name) => {
                    placeholder_left = name.len() + "{{}}".len();
                    self.secret(name)?
                }
                Token::Variable(name) if self.variables.iter().any(|known| known == name) => format!("var_{name}"),
                Token::Variable(name) => {
                    let known: Vec<_> = self.variables.iter().map(String::as_str).collect();
                    return Err(format!("no var line above declares {name:?}. {}", suggestion(name, &known)));
                }
            };
            parts.extend((!literal.is_empty()).then(|| quote(&std::mem::take(&mut literal))));
            parts.push(value);
        }
        parts.extend((!literal.is_empty() || parts.is_empty()).then(|| quote(&literal)));
        Ok(parts.join(" + "))
    }

    pub fn texts<'a>(&mut self, templates: impl IntoIterator<Item = &'a str>) -> Code {
        let texts: Vec<_> = templates.into_iter().map(|template| self.text(template)).collect::<Result<_, _>>()?;
        Ok(format!("[{}]", texts.join(", ")))
    }

    pub fn boolean(&self, value: bool) -> String {
        if value { self.either("true", "True") } else { self.either("false", "False") }.into()
    }

    pub fn nothing(&self) -> String {
        self.either("null", "None").into()
    }

    /// An object, or a dictionary.
    pub fn record(&self, fields: Options) -> String {
        let field = |(name, value): &(&str, String)| format!("{0}{name}{0}: {value}", self.either("", "\""));
        let fields = fields.iter().map(field).collect::<Vec<_>>().join(", ");
        format!("{{{0}{fields}{0}}}", self.either(" ", ""))
    }

    fn name(&self, name: &str) -> String {
        match (self.language, name) {
            (Language::TypeScript, _) => name.into(),
            (_, "or" | "and") => format!("{name}_"),
            _ => name
                .replace("URL", "Url")
                .chars()
                .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()))
                .collect(),
        }
    }

    pub fn call(&self, receiver: &str, method: &str, arguments: &[String], options: Options) -> String {
        let named: Vec<_> = match self.language {
            Language::TypeScript => (!options.is_empty()).then(|| self.record(options)).into_iter().collect(),
            Language::Python => options.iter().map(|(name, value)| format!("{}={value}", self.name(name))).collect(),
        };
        format!("{receiver}.{}({})", self.name(method), [arguments, &named].concat().join(", "))
    }

    pub fn helper(&mut self, name: &'static str, arguments: &[String]) -> String {
        self.helpers.insert(name);
        format!("{}({})", self.name(name), arguments.join(", "))
    }

    pub fn expect(&mut self, subject: &str, matcher: &str, arguments: &[String], options: Options) {
        self.run(self.call(&format!("{}({subject})", self.either("expect", "pw.expect")), matcher, arguments, options));
    }
}

fn is_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The text of a template that must be known before the test runs.
pub(super) fn fixed(template: &str) -> Result<String, String> {
    let plain = |token| match token {
        Token::Text(text) => Ok(text),
        _ => {
            Err("this step is translated when the test is written, so it takes no variable. Write the value".to_owned())
        }
    };
    template::tokens(template)?.into_iter().map(plain).collect()
}
