//! Replies that show no page: the list of tabs, and the value of an expression.

use serde_json::Value;
use tabhand_snapshot::{Rendered, estimate_tokens, fitting_prefix, plain_url, quote, shorten};

use super::Writer;
use crate::facts::Step;
use crate::output::{Evaluated, Reply};
use crate::secrets::credentials::{MASK, is_credential};

impl Writer<'_> {
    /// Only what was done, and the news.
    pub fn alone(mut self) -> Reply {
        let opening = self.opening(self.budget);
        self.finish_below(opening, Rendered { text: String::new(), ..Rendered::default() })
    }

    pub fn tabs(mut self) -> Step<Reply> {
        let (tabs, current) = self.page.browser().state().map(|state| (state.tabs.clone(), state.current.clone()))?;
        let opening = self.opening(self.budget / 2);
        let (mut lines, mut room) = (Vec::new(), self.budget.saturating_sub(opening.cost + 10));
        for tab in &tabs {
            let marks = [(current.as_ref() == Some(&tab.id), " [current]"), (tab.dialog.is_some(), " [dialog open]")];
            let marks: String = marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| *mark).collect();
            let is_near = self.page.browser().state()?.exposure.is_near(&tab.id);
            let [url, title] = [&tab.url, &tab.title].map(|it| self.page.browser().vault().masked_from(is_near, it));
            let (url, title) = (shorten(&plain_url(&url), 120).into_owned(), quote(&shorten(&title, 60)));
            let line = format!("tab {} {title} {url}{marks}", tab.number);
            let Some(left) = room.checked_sub(estimate_tokens(&line) + 1) else {
                lines.push(format!("and {} more", tabs.len() - lines.len()));
                break;
            };
            room = left;
            lines.push(line);
        }
        Ok(self.finish_below(opening, Rendered { text: lines.join("\n"), ..Rendered::default() }))
    }

    pub fn value(mut self, mut value: Value) -> Evaluated {
        self.mask_value(&mut value);
        let opening = self.opening(self.budget / 2);
        let whole = value.as_str().map_or_else(|| value.to_string().replace("[ref=", "[ref\\u003d"), quote);
        let kept = fitting_prefix(&whole, self.budget.saturating_sub(opening.cost + 24), estimate_tokens);
        let text = match kept.len() < whole.len() {
            true => format!("{kept}…\ncut from {} characters; ask for a smaller part", whole.chars().count()),
            false => whole,
        };
        Evaluated { value, reply: self.finish_below(opening, Rendered { text, ..Rendered::default() }) }
    }

    fn mask_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.masked(text),
            Value::Number(number) if self.masked(&number.to_string()) != number.to_string() => {
                *value = self.masked(&number.to_string()).into()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_value(item)),
            Value::Object(fields) => {
                for (key, field) in fields.iter_mut() {
                    self.mask_value(field);
                    let is_open = |text: &str| is_credential(key, text) && !text.starts_with("{{");
                    if field.as_str().is_some_and(is_open) && !self.page.browser().vault().shows_credentials() {
                        *field = MASK.into();
                    }
                }
                *fields = std::mem::take(fields).into_iter().map(|(key, field)| (self.masked(&key), field)).collect();
            }
            _ => {}
        }
    }
}
