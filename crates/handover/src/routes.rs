//! Who gets the page and its socket. Every other request gets the same empty answer.

use std::sync::Arc;

use axum::Router;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use url::Position;

use crate::{Room, Shared, socket};

const PAGE: &str = concat!(include_str!("page.html"), "<script type=\"module\">", include_str!("page.js"), "</script>");
/// The page holds no text but its own, so its one script may be inline.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src blob: data:; \
    connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";
const MAX_MESSAGE_BYTES: usize = 64 << 10;

pub(crate) fn all(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/{token}", get(page))
        .route("/{token}/live", get(live))
        .fallback(async || nothing())
        .with_state(shared)
}

fn nothing() -> Response {
    (StatusCode::NOT_FOUND, "This link is wrong, or has ended. Ask for a new one.\n").into_response()
}

/// A wrong `Host` is a page that has bound its own name to this address, and a wrong `Origin` is any other page.
fn admitted(shared: &Shared, token: &str, headers: &HeaderMap) -> Option<Arc<Room>> {
    let host = headers.get(header::HOST)?.to_str().ok()?;
    let is_our_host =
        shared.origins.iter().any(|url| url[Position::BeforeHost..Position::AfterPort].eq_ignore_ascii_case(host));
    let is_ours = |origin| shared.origins.iter().any(|url| origin == &url.origin().ascii_serialization());
    (is_our_host && headers.get(header::ORIGIN).is_none_or(is_ours)).then(|| shared.room(token))?
}

async fn page(State(shared): State<Arc<Shared>>, Path(token): Path<String>, headers: HeaderMap) -> Response {
    let safety = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    admitted(&shared, &token, &headers).map_or_else(nothing, |_| (safety, Html(PAGE)).into_response())
}

async fn live(
    State(shared): State<Arc<Shared>>,
    Path(token): Path<String>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    match (admitted(&shared, &token, &headers), upgrade) {
        (Some(room), Ok(upgrade)) if headers.contains_key(header::ORIGIN) => {
            upgrade.max_message_size(MAX_MESSAGE_BYTES).on_upgrade(|stream| socket::serve(stream, room))
        }
        _ => nothing(),
    }
}
