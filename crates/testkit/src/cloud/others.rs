//! Steel, Kernel, Browser Use and Browserless, each under its own name.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, Query, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::{delete, get, patch, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{Answer, Cloud, KEY, Shared, only_fields, require};

pub fn routes() -> Router<Arc<Cloud>> {
    Router::new()
        .route("/steel/v1/sessions", post(steel_create))
        .route("/steel/v1/sessions/{id}", get(steel_retrieve))
        .route("/steel/v1/sessions/{id}/release", post(steel_release))
        .route("/kernel/browsers", post(kernel_create))
        .route("/kernel/browsers/{id}", delete(kernel_delete))
        .route("/browser-use/browsers", post(browser_use_create).get(browser_use_list))
        .route("/browser-use/browsers/{id}", patch(browser_use_stop))
        .route("/browser-use/cdp/{id}/json/version", get(browser_use_version))
        .route("/browserless", get(browserless))
}

fn authorise(headers: &HeaderMap, name: &str, prefix: &str) -> Answer<()> {
    require(headers.get(name).is_some_and(|value| *value == format!("{prefix}{KEY}")), 401, "Unauthorized")
}

fn live_view(cloud: &Cloud, id: &str) -> String {
    format!("{}/live/{id}", cloud.origin)
}

async fn steel_create(State(cloud): Shared, headers: HeaderMap, Json(request): Json<Value>) -> Answer {
    authorise(&headers, "steel-api-key", "")?;
    only_fields(&request, &["sessionId", "timeout"])?;
    let is_uuid = |id: &str| id.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    require(request["sessionId"].as_str().is_none_or(is_uuid), 400, "sessionId is not a UUID")?;
    let id = cloud.create(request, false).await?;
    Ok(Json(json!({"id": id, "websocketUrl": cloud.connect_url(&id), "debugUrl": live_view(&cloud, &id)})))
}

async fn steel_retrieve(State(cloud): Shared, headers: HeaderMap, Path(id): Path<String>) -> Answer {
    authorise(&headers, "steel-api-key", "")?;
    cloud.with(&id, |session| {
        Ok(Json(json!({"id": id, "status": if session.browser.is_some() { "live" } else { "released" }})))
    })
}

async fn steel_release(State(cloud): Shared, headers: HeaderMap, Path(id): Path<String>) -> Answer {
    authorise(&headers, "steel-api-key", "")?;
    cloud.end(&id).await.map(|()| Json(json!({"success": true})))
}

async fn kernel_create(State(cloud): Shared, headers: HeaderMap, Json(request): Json<Value>) -> Answer {
    authorise(&headers, "authorization", "Bearer ")?;
    only_fields(&request, &["name", "timeout_seconds"])?;
    let id = cloud.create(request, false).await?;
    Ok(Json(
        json!({"session_id": id, "cdp_ws_url": cloud.connect_url(&id), "browser_live_view_url": live_view(&cloud, &id)}),
    ))
}

async fn kernel_delete(State(cloud): Shared, headers: HeaderMap, Path(id): Path<String>) -> Answer<StatusCode> {
    authorise(&headers, "authorization", "Bearer ")?;
    cloud.end(&id).await.map(|()| StatusCode::NO_CONTENT)
}

async fn browser_use_create(State(cloud): Shared, headers: HeaderMap, Json(mut request): Json<Value>) -> Answer {
    authorise(&headers, "x-browser-use-api-key", "")?;
    only_fields(&request, &["timeout", "metadata", "proxyCountryCode", "allowResizing"])?;
    for (field, default) in [("proxyCountryCode", json!("us")), ("allowResizing", json!(false))] {
        request[field] = request.get(field).cloned().unwrap_or(default);
    }
    let id = cloud.create(request, false).await?;
    Ok(Json(
        json!({"id": id, "cdpUrl": format!("{}/browser-use/cdp/{id}", cloud.origin), "liveUrl": live_view(&cloud, &id)}),
    ))
}

async fn browser_use_list(
    State(cloud): Shared,
    headers: HeaderMap,
    Query(query): Query<HashMap<String, String>>,
) -> Answer {
    authorise(&headers, "x-browser-use-api-key", "")?;
    only_fields(&json!(query), &["filterBy", "pageSize", "pageNumber"])?;
    let number = |name: &str, default: usize| query.get(name).and_then(|text| text.parse().ok()).unwrap_or(default);
    let (size, page, state) = (number("pageSize", 10), number("pageNumber", 1), cloud.state());
    let all = state.sessions.iter().map(|session| {
        let status = if session.browser.is_some() { "active" } else { "stopped" };
        json!({"id": session.id, "status": status, "metadata": session.request["metadata"]})
    });
    let found: Vec<_> =
        all.filter(|item| query.get("filterBy").is_none_or(|status| item["status"] == **status)).collect();
    let items = found.chunks(size).nth(page - 1).unwrap_or_default();
    Ok(Json(json!({"items": items, "totalItems": found.len(), "pageNumber": page, "pageSize": size})))
}

async fn browser_use_version(State(cloud): Shared, Path(id): Path<String>) -> Json<Value> {
    Json(json!({"webSocketDebuggerUrl": cloud.connect_url(&id)}))
}

async fn browser_use_stop(
    State(cloud): Shared,
    headers: HeaderMap,
    Path(id): Path<String>,
    Json(body): Json<Value>,
) -> Answer {
    authorise(&headers, "x-browser-use-api-key", "")?;
    require(body["action"] == "stop", 422, "unknown action")?;
    cloud.end(&id).await.map(|()| Json(json!({"id": id, "status": "stopped"})))
}

async fn browserless(
    State(cloud): Shared,
    Query(mut query): Query<HashMap<String, String>>,
    upgrade: WebSocketUpgrade,
) -> Answer<Response> {
    require(query.remove("token").is_some_and(|token| token == KEY), 401, "Unauthorized")?;
    let id = cloud.create(json!(query), true).await?;
    cloud.accept(id, upgrade)
}
