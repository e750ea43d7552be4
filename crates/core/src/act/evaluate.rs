//! Expressions, evaluated in the page's own world.

use serde_json::Value;
use tabhand_backend::Evaluation;
use tokio::time::{Instant, timeout_at};

use crate::boxed;
use crate::browser::Browser;
use crate::facts::{Fault, Problem, Step};
use crate::protocol::{NextFrame, Origin};

/// The value, not yet masked. `None` if the expression opened a dialog, and has none yet.
#[boxed]
pub(crate) async fn evaluate(browser: &mut Browser, expression: &str) -> Step<Option<Value>> {
    // The expression goes to whichever document the tab has, so that must be the one whose origin was checked.
    loop {
        browser.wait_for_commit().await?;
        let place = |browser: &Browser| browser.about_tab(|tab| (tab.commits, tab.loading.is_none()));
        let before = place(browser);
        match browser.call_top(&Origin {}).await {
            Ok(origin) if place(browser) == before => break browser.admit_expression(&origin)?,
            Ok(_) | Err(Fault::Moved) => tokio::task::yield_now().await,
            Err(fault) => return Err(fault),
        }
    }
    browser.set_last_action(Instant::now());
    let json = match timeout_at(browser.deadline(), browser.evaluate(expression)).await {
        Err(_) => return Err(Problem::PromisePending.into()),
        Ok(Ok(Evaluation::Value(json))) => json,
        Ok(Ok(Evaluation::Threw(what))) => return Err(Problem::Threw(what).into()),
        Ok(Err(Fault::Dialog)) => return Ok(None),
        Ok(Err(fault)) => return Err(fault),
    };
    // Scroll and resize handlers run in the next frame, and the next observation must see what they do.
    _ = browser.call_top(&NextFrame {}).await;
    browser.checkpoint().await;
    browser.learn_saved_tokens();
    // The page can bend the formatter, so its text is read as JSON and written again.
    Ok(Some(serde_json::from_str(&json).unwrap_or(Value::String(json))))
}
