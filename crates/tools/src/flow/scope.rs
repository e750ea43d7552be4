//! The values of a flow's variables.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tabhand_flow::source::suggestion;
use tabhand_flow::template::{self, Token};

use super::Variables;

/// The variables declared so far.
#[derive(Clone, Default)]
pub(super) struct Scope {
    values: BTreeMap<String, String>,
    /// Those that the file gives no value.
    private: Vec<String>,
    /// Those that a job's caller gave.
    inputs: Vec<String>,
}

impl Scope {
    pub fn with_inputs(inputs: Vec<String>) -> Self {
        Self { inputs, ..Self::default() }
    }

    pub fn has_inputs(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub fn declare(&mut self, name: &str, given: &Variables, default: Option<String>) -> Result<(), String> {
        let default = default.map(|text| self.fill(&text, &mut Vec::new())).transpose()?;
        if let Some(value) = self.values.get(name) {
            let late = format!("an included flow has declared {name} already. Move this line above the include");
            return if default.is_none_or(|default| default == *value) { Ok(()) } else { Err(late) };
        }
        let variable = format!("TABHAND_VAR_{}", name.to_uppercase());
        self.private.extend(default.is_none().then(|| name.into()));
        // CI systems give a secret that is not set as an empty variable.
        let value =
            given.get(name).cloned().or_else(|| std::env::var(&variable).ok().filter(|it| !it.is_empty())).or(default);
        self.values.insert(name.into(), value.clone().unwrap_or_default());
        value.map(drop).ok_or_else(|| format!("{name} has no value. Set {variable}, or give --var {name}=VALUE"))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// The text with its variables' values. Secrets stay placeholders, and their names are added to `secrets`.
    pub fn fill(&self, text: &str, secrets: &mut Vec<String>) -> Result<String, String> {
        self.fill_with(text, secrets, |_, input| Ok(input.into()))
    }

    /// An input that is a part of an address cannot lead to another path.
    pub fn fill_address(&self, text: &str, secrets: &mut Vec<String>) -> Result<String, String> {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        self.fill_with(text, secrets, |name, input| match input {
            _ if text == template::variable(name) => Ok(input.into()),
            "" | "." | ".." => Err(format!("{name} is a part of an address, so it cannot be {input:?}")),
            _ => Ok(utf8_percent_encode(input, ESCAPED).to_string()),
        })
    }

    /// In a locator an input has single spaces, as the page shows it. An empty one would match anything.
    pub fn fill_name(&self, text: &str, secrets: &mut Vec<String>) -> Result<String, String> {
        self.fill_with(text, secrets, |name, input| match input.split_whitespace().collect::<Vec<_>>().join(" ") {
            words if words.is_empty() => Err(format!("{name} names something on the page, so it cannot be empty")),
            words => Ok(words),
        })
    }

    fn fill_with(
        &self,
        text: &str,
        secrets: &mut Vec<String>,
        write_input: impl Fn(&str, &str) -> Result<String, String>,
    ) -> Result<String, String> {
        let mut filled = String::new();
        for token in template::tokens(text)? {
            match token {
                Token::Text(text) => filled.push_str(text),
                Token::Secret(name) => secrets.push(name.into()),
                Token::Variable(name)
                    if let Some(value) = self.values.get(name)
                        && self.inputs.iter().any(|it| it == name) =>
                {
                    filled.push_str(&write_input(name, value)?)
                }
                Token::Variable(name) => filled.push_str(self.values.get(name).ok_or_else(|| {
                    let known: Vec<_> = self.names().collect();
                    format!("no var line above declares {name:?}. {}", suggestion(name, &known))
                })?),
            }
        }
        Ok(filled)
    }

    pub fn conceal(&self, text: &str) -> String {
        let mut private: Vec<_> = self.private.iter().filter_map(|name| Some((name, self.values.get(name)?))).collect();
        private.retain(|(_, value)| template::is_distinctive(value));
        private.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        let mut text = text.to_owned();
        for (name, value) in private {
            let (quoted, placeholder) = (tabhand_snapshot::quote(value), template::variable(name));
            let in_form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let mut spellings = vec![value.as_str(), &quoted[1..quoted.len() - 1], &in_form];
            spellings.dedup();
            text = spellings.into_iter().fold(text, |text, spelling| text.replace(spelling, &placeholder));
        }
        text
    }
}
