//! Who gets the page and its socket. Every other request gets the same empty answer.

use std::sync::Arc;

use axum::Router;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use subtle::ConstantTimeEq;
use tokio::time::Instant;
use url::Position;

use crate::{Ending, Offer, Room, Shared, driving, watching};

macro_rules! page {
    ($name:literal) => {
        concat!(
            include_str!("head.html"),
            include_str!(concat!($name, ".html")),
            "<script type=\"module\">",
            include_str!(concat!($name, ".js")),
            "</script>"
        )
    };
}

const FINISHED: &str = concat!(
    include_str!("head.html"),
    "<p id=\"notice\">You have given this task back to the agent, and can close this page."
);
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

fn is_same(one: &str, other: &str) -> bool {
    one.as_bytes().ct_eq(other.as_bytes()).into()
}

impl Room {
    fn cookie_name(&self) -> String {
        format!("tabhand-{}", &self.pass[..8])
    }

    /// The cookie that this link's page gave the browser.
    fn key_in<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
        let mut values = lines.flat_map(|line| line.split(';')).filter_map(|cookie| Some(cookie.split_once('=')?.1));
        values.find(|key| key.get(..self.pass.len()).is_some_and(|pass| is_same(pass, &self.pass)))
    }

    /// The socket makes the owner, and not the page, which a chat program fetches for its preview.
    fn lets_in(&self, headers: &HeaderMap) -> bool {
        let is_owner = |key: &str| is_same(self.owner.get_or_init(|| key.into()), key);
        self.key_in(headers).is_some_and(|key| matches!(self.offer, Offer::Watch(_)) || is_owner(key))
    }
}

async fn page(State(shared): State<Arc<Shared>>, Path(token): Path<String>, headers: HeaderMap) -> Response {
    let safety = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    if matches!(shared.ending(&token), Some(Ending::Done | Ending::Cancelled)) {
        return (StatusCode::GONE, safety, Html(FINISHED)).into_response();
    }
    let Some(room) = admitted(&shared, &token, &headers) else { return nothing() };
    let key = room.key_in(&headers).map_or_else(|| format!("{}{}", room.pass, crate::random()), String::from);
    if room.owner.get().is_some_and(|owner| !is_same(owner, &key)) {
        return (StatusCode::FORBIDDEN, "This link is in use in another browser. Ask for a new one.\n").into_response();
    }
    // A cookie takes no notice of ports, so each link has its own.
    let seconds = room.expires.saturating_duration_since(Instant::now()).as_secs() + 1;
    let cookie = format!("{}={key}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax", room.cookie_name());
    let page = if matches!(room.offer, Offer::Watch(_)) { page!("watching") } else { page!("driving") };
    (safety, [(header::SET_COOKIE, cookie)], Html(page)).into_response()
}

async fn live(
    State(shared): State<Arc<Shared>>,
    Path(token): Path<String>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    match (admitted(&shared, &token, &headers), upgrade) {
        (Some(room), Ok(upgrade)) if headers.contains_key(header::ORIGIN) && room.lets_in(&headers) => {
            upgrade.max_message_size(MAX_MESSAGE_BYTES).on_upgrade(async move |stream| match &room.offer {
                Offer::TakeOver(remote, reason) => driving::serve(stream, &room, remote, reason).await,
                Offer::Watch(tasks) => watching::serve(stream, &room, tasks).await,
            })
        }
        _ => nothing(),
    }
}
