//! The suite that every backend must pass: one body, which honours the declared [`Capabilities`](crate::Capabilities).
//!
//! It brings its own page script and its own web servers, so the browser must be able to reach this machine's loopback.
//!
//! ```no_run
//! # async fn test(connector: &dyn tabhand_backend::Connector) {
//! tabhand_backend::conformance::run(connector).await;
//! # }
//! ```

mod dialogs;
mod files;
mod filter;
mod harness;
mod input;
mod navigation;
mod network;
mod scripts;
mod server;
mod sessions;

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::Connector;

/// Only a hang takes this long, even on a busy machine that must start a browser first.
const CHECK_TIMEOUT: Duration = Duration::from_secs(120);

type Check = for<'a> fn(&'a dyn Connector) -> BoxFuture<'a, ()>;

macro_rules! checks {
    ($($module:ident: [$($check:ident),* $(,)?],)*) => {
        &[$($((
            concat!(stringify!($module), "::", stringify!($check)),
            |connector| Box::pin($module::$check(connector)),
        ),)*)*]
    };
}

const CHECKS: &[(&str, Check)] = checks! {
    sessions: [
        sessions_share_nothing,
        cookies_round_trip,
        tabs_open_and_close,
        popups_get_the_scripts_and_the_viewport,
        screenshots_have_css_pixels,
    ],
    scripts: [
        calls_run_in_a_world_of_their_own,
        a_call_fails_when_its_document_goes,
        expressions_run_in_the_pages_world,
        frames_and_closed_roots_are_revealed,
        a_frame_keeps_its_id_from_site_to_site,
        console_messages_and_exceptions_are_reported,
        endless_scripts_are_interrupted,
    ],
    navigation: [
        history_is_walked,
        a_pages_own_navigations_are_reported,
        failures_are_named_and_nothing_commits,
        a_silent_server_can_be_abandoned,
        an_empty_page_reaches_storage_without_a_request,
        requests_start_and_end,
    ],
    network: [
        requests_are_logged_with_their_bodies,
        fixed_responses_stand_in_for_a_server,
        http_authentication_is_answered_on_its_origin_alone,
        emulation_holds_for_every_tab_until_it_is_undone,
    ],
    input: [
        the_pointer_is_trusted,
        keys_type_any_script,
        input_reaches_frames,
        the_pointer_drags_and_drops,
    ],
    dialogs: [dialogs_wait_for_an_answer, a_dialog_never_names_another_frame, leaving_a_page_can_be_refused],
    files: [files_are_uploaded, downloads_arrive_within_their_limit],
    filter: [the_filter_holds_for_pages, the_filter_holds_for_workers, a_narrow_filter_refuses_its_patterns],
};

/// Runs every check, prints a line for each, and shuts the connector down.
///
/// # Panics
///
/// If any check failed, after all have run.
pub async fn run(connector: &dyn Connector) {
    run_matching(connector, "").await;
}

/// Like [`run`], for the checks whose name contains `part`, such as `input::`.
///
/// # Panics
///
/// If any of them failed, or there is none.
pub async fn run_matching(connector: &dyn Connector, part: &str) {
    let chosen: Vec<_> = CHECKS.iter().filter(|(name, _)| name.contains(part)).collect();
    assert!(!chosen.is_empty(), "no check has {part:?} in its name");
    let mut failed = Vec::new();
    for (name, check) in chosen {
        let start = Instant::now();
        let failure = match tokio::time::timeout(CHECK_TIMEOUT, AssertUnwindSafe(check(connector)).catch_unwind()).await
        {
            Ok(Ok(())) => None,
            Ok(Err(panic)) => Some(panic.downcast_ref::<String>().cloned().unwrap_or_else(|| "see above".into())),
            Err(_) => Some("it hung".into()),
        };
        eprintln!("{name} ... {} ({:.1?})", if failure.is_some() { "FAILED" } else { "ok" }, start.elapsed());
        failed.extend(failure.map(|why| format!("{name}: {why}")));
    }
    connector.shutdown().await;
    assert!(failed.is_empty(), "these checks failed:\n{}", failed.join("\n"));
}
