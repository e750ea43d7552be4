//! Expressions, evaluated in the page's own world.

use serde_json::Value;
use tabhand_backend::Evaluation;
use tokio::time::Instant;

use crate::boxed;
use crate::browser::{Browser, logins};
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
            Ok(origin) if place(browser) == before => {
                let document = browser.about_tab(|tab| (tab.id.clone(), tab.commits));
                break browser.privacy.admit_expression(&origin, document)?;
            }
            Ok(_) | Err(Fault::Moved) => tokio::task::yield_now().await,
            Err(fault) => return Err(fault),
        }
    }
    browser.turn.last_action = Instant::now();
    let json = match browser.in_time(browser.evaluate(expression)).await.ok_or(Problem::PromisePending)? {
        Ok(Evaluation::Value(json)) => json,
        Ok(Evaluation::Threw(what)) => return Err(Problem::Threw(what).into()),
        Err(Fault::Dialog) => return Ok(None),
        Err(fault) => return Err(fault),
    };
    // Scroll and resize handlers run in the next frame, and the next observation must see what they do.
    _ = browser.call_top(&NextFrame {}).await;
    logins::checkpoint(browser).await;
    browser.saved.teach(&browser.privacy.vault);
    // The page can bend the formatter, so its text is read as JSON and written again.
    Ok(Some(serde_json::from_str(&json).unwrap_or(Value::String(json))))
}
