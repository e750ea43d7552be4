//! Expressions, evaluated in the page's own world.

use serde_json::Value;
use tabhand_backend::Evaluation;
use tabhand_snapshot::{Rendered, estimate_tokens, fitting_prefix, quote};
use tokio::time::timeout_at;

use crate::fault::{Fault, Step, fail};
use crate::transcript::RecordedCall;
use crate::{Error, ErrorKind, Evaluated, Result, Task, script};

impl Task {
    /// Evaluates JavaScript in the page's own world, and awaits a promise.
    pub async fn evaluate(&mut self, expression: &str) -> Result<Evaluated> {
        if !self.settings.expressions {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "not done: expressions are turned off by a setting. Use the other tools.",
            ));
        }
        self.intend(|| RecordedCall::Remark("an expression was evaluated here, and is not replayed"));
        run!(self, self.evaluate_in_page(expression))
    }

    async fn evaluate_in_page(&mut self, expression: &str) -> Step<Evaluated> {
        self.arrive().await?;
        let ((session, tab), budget) = (self.page()?, self.budget(None)?);
        let frame = tab.frame();
        (self.has_acted, self.last_action) = (true, tokio::time::Instant::now());
        let evaluation = session.watched(&tab, &frame, session.backend.evaluate(&frame, expression, &script::FORMAT));
        let json = match timeout_at(self.deadline, evaluation).await {
            Err(_) => {
                return Err(fail(
                    ErrorKind::Timeout,
                    "promise pending: the expression gave a promise that did not settle in time. The page is still usable.",
                ));
            }
            Ok(Ok(Evaluation::Value(json))) => json,
            Ok(Ok(Evaluation::Threw(what))) => {
                return Err(fail(ErrorKind::Script, format!("the expression threw {}", self.quoted(&what, 500))));
            }
            Ok(Err(Fault::Dialog)) => {
                let reply = self.dialog_reply(
                    vec!["the expression opened a dialog, and has no value yet".into()],
                    Default::default(),
                    budget,
                );
                return Ok(Evaluated { value: Value::Null, reply });
            }
            Ok(Err(fault)) => return Err(fault),
        };
        // Scroll and resize handlers run in the next frame, and the next look must see what they do.
        _ = self.call_top::<()>("nextFrame", serde_json::json!({})).await;
        self.checkpoint().await;
        // The page can bend the formatter, so its text is read as JSON and written again.
        let mut value = serde_json::from_str(&json).unwrap_or(Value::String(json));
        self.mask_value(&mut value);
        let opening = self.opening(Vec::new(), budget);
        let whole = value.as_str().map_or_else(|| value.to_string().replace("[ref=", "[ref\\u003d"), quote);
        let kept = fitting_prefix(&whole, budget.saturating_sub(opening.cost + 24), estimate_tokens);
        let text = match kept.len() < whole.len() {
            true => format!("{kept}…\ncut from {} characters; ask for a smaller part", whole.chars().count()),
            false => whole,
        };
        Ok(Evaluated { value, reply: self.reply_with(opening, Rendered { text, refs: Vec::new() }) })
    }

    fn mask_value(&self, value: &mut Value) {
        match value {
            _ if self.vault.is_empty() => {}
            Value::String(text) => self.vault.mask(text),
            Value::Number(number) if self.mask(&number.to_string()) != number.to_string() => {
                *value = self.mask(&number.to_string()).into()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_value(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.mask_value(field));
                *fields = std::mem::take(fields).into_iter().map(|(key, field)| (self.mask(&key), field)).collect();
            }
            _ => {}
        }
    }
}
