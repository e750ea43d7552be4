//! Runs a command that owns a browser, and ends the browser however the command ends.

use std::process::ExitCode;

use tabhand::{Browser, Config};
use tabhand_platform::process::end_requested;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::outcome::{Failure, Outcome};

pub fn with_browser(config: &Config, work: impl AsyncFnOnce(&Browser) -> Outcome) -> Outcome {
    with_browsers(&[config], async |browsers| work(&browsers[0]).await)
}

pub fn with_browsers(configs: &[&Config], work: impl AsyncFnOnce(&[Browser]) -> Outcome) -> Outcome {
    block_on(async {
        let ending = end_requested().map_err(Failure::broken)?;
        let browsers = configs.iter().copied().map(Browser::new).collect::<Result<Vec<_>, _>>()?;
        // Kept until the browsers have ended, so that a server can still tell its clients why their calls did.
        let mut work = std::pin::pin!(work(&browsers));
        let outcome = tokio::select! {
            outcome = &mut work => outcome,
            code = ending => Ok(ExitCode::from(code)),
        };
        for browser in &browsers {
            browser.shutdown().await;
        }
        outcome
    })
}

/// One thread serves, which keeps requests in the order in which they came. The registry runs each call on another.
pub fn block_on(work: impl Future<Output = Outcome>) -> Outcome {
    tabhand_platform::share_one_heap();
    start_logging();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Failure::broken)?;
    let outcome = runtime.block_on(work);
    // A read of standard input cannot be cancelled, and must not be waited for.
    runtime.shutdown_background();
    outcome
}

/// Only tabhand's own crates log: the protocol libraries would print keys and typed text.
fn start_logging() {
    let level = std::env::var("TABHAND_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::WARN);
    let filter = tracing_subscriber::registry().with(Targets::new().with_target("tabhand", level));
    let log = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(std::io::stderr);
    let is_json = std::env::var("TABHAND_LOG_FORMAT").is_ok_and(|format| format.trim().eq_ignore_ascii_case("json"));
    _ = if is_json {
        filter.with(log.json().flatten_event(true).with_span_list(false)).try_init()
    } else {
        filter.with(log).try_init()
    };
}
