//! A self-hosted Steel, after the source of steel-dev/steel-browser: one browser and one profile for all callers.

use std::sync::Arc;

use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{Answer, Cloud, Shared};

/// The server's name for itself when `DOMAIN` is not set. Nothing listens there for a client on another machine.
const OWN_ADDRESS: &str = "steel.invalid:3000";

#[derive(Default)]
pub struct Server {
    /// The session that was created last, until any release.
    live: Option<String>,
    /// The stand-in's id for the one browser.
    browser: Option<String>,
    profile: Option<String>,
}

pub fn routes() -> Router<Arc<Cloud>> {
    Router::new()
        .route("/steel-server/", get(socket))
        .route("/steel-server/v1/sessions", post(create).get(list))
        .route("/steel-server/v1/sessions/{id}", get(retrieve))
        .route("/steel-server/v1/sessions/{id}/release", post(release))
}

fn describe(id: &str, status: &str) -> Value {
    let (socket, viewer) = (format!("ws://{OWN_ADDRESS}/"), format!("http://{OWN_ADDRESS}/"));
    json!({"id": id, "status": status, "websocketUrl": socket, "debugUrl": viewer})
}

async fn create(State(cloud): Shared, Json(request): Json<Value>) -> Answer {
    let id = request["sessionId"].as_str().unwrap_or("unnamed");
    if cloud.state().steel_server.browser.is_none() {
        let profile = cloud.state().steel_server.profile.clone();
        let profile = profile.unwrap_or_else(|| cloud.new_context());
        let browser = cloud.create(json!({"profile": profile}), false).await?;
        let server = &mut cloud.state().steel_server;
        (server.browser, server.profile) = (Some(browser), Some(profile));
    }
    cloud.state().steel_server.live = Some(id.into());
    Ok(Json(describe(id, "live")))
}

async fn list(State(cloud): Shared) -> Json<Value> {
    let live = cloud.state().steel_server.live.clone();
    Json(json!({"sessions": [live.map_or_else(|| describe("none", "idle"), |id| describe(&id, "live"))]}))
}

async fn retrieve(State(cloud): Shared, Path(id): Path<String>) -> Json<Value> {
    let is_live = cloud.state().steel_server.live.as_ref() == Some(&id);
    Json(describe(&id, if is_live { "live" } else { "released" }))
}

async fn release(State(cloud): Shared) -> Answer {
    let browser = cloud.state().steel_server.browser.take();
    if let Some(browser) = browser {
        cloud.end(&browser).await?;
    }
    cloud.state().steel_server.live = None;
    Ok(Json(json!({"success": true})))
}

async fn socket(State(cloud): Shared, upgrade: WebSocketUpgrade) -> Answer<Response> {
    let browser = cloud.state().steel_server.browser.clone();
    cloud.accept(browser.unwrap_or_default(), upgrade)
}
