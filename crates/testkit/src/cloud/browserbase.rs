//! Browserbase's API, as its SDK describes it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Multipart, Path, Query, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde_json::{Value, json};

use super::sessions::Session;
use super::{Answer, Cloud, KEY, PROJECT, Refusal, SIGNING_KEY, Shared, only_fields, require};

const REGIONS: &[&str] = &["us-west-2", "us-east-1", "eu-central-1", "ap-southeast-1"];
const TIME: &str = "2026-01-01T00:00:00.000Z";
const TIMESTAMP: usize = 1_767_225_600_000;

pub fn routes() -> Router<Arc<Cloud>> {
    let authorised = async |request: Request| {
        require(request.headers().get("x-bb-api-key").is_some_and(|key| key == KEY), 401, "Unauthorized")
            .map(|()| request)
    };
    Router::new()
        .route("/v1/sessions", post(create).get(list))
        .route("/v1/sessions/{id}", get(retrieve).post(release))
        .route("/v1/sessions/{id}/debug", get(debug))
        .route("/v1/sessions/{id}/uploads", post(upload).layer(DefaultBodyLimit::disable()))
        .route("/v1/downloads", get(list_downloads))
        .route("/v1/downloads/{id}", get(download))
        .route("/v1/contexts", post(async |State(cloud): Shared| Json(json!({"id": cloud.new_context()}))))
        .layer(middleware::map_request(authorised))
}

fn describe(session: &Session) -> Value {
    let request = &session.request;
    let mut described = json!({
        "id": session.id, "status": if session.browser.is_some() { "RUNNING" } else { "COMPLETED" },
        "createdAt": TIME, "startedAt": TIME, "updatedAt": TIME, "expiresAt": TIME,
        "keepAlive": request["keepAlive"] == true, "projectId": PROJECT, "proxyBytes": 0,
        "region": request["region"].as_str().unwrap_or(REGIONS[0]),
    });
    for (field, value) in
        [("userMetadata", &request["userMetadata"]), ("contextId", &request["browserSettings"]["context"]["id"])]
    {
        if !value.is_null() {
            described[field] = value.clone();
        }
    }
    described
}

fn check_proxy(proxy: &Value) -> Answer<()> {
    match proxy["type"].as_str() {
        Some("browserbase") => only_fields(proxy, &["type", "geolocation", "domainPattern"]),
        Some("external") => only_fields(proxy, &["type", "server", "username", "password", "domainPattern"])
            .and(require(proxy["server"].is_string(), 400, "an external proxy needs a server")),
        kind => require(kind == Some("none"), 400, "unknown proxy type"),
    }
}

async fn create(State(cloud): Shared, Json(request): Json<Value>) -> Answer<impl IntoResponse> {
    only_fields(
        &request,
        &["projectId", "timeout", "keepAlive", "region", "proxies", "userMetadata", "browserSettings"],
    )?;
    require(request["projectId"].is_null() || request["projectId"] == PROJECT, 401, "unknown project")?;
    require(request["region"].as_str().is_none_or(|region| REGIONS.contains(&region)), 400, "unknown region")?;
    require(request["timeout"].as_u64().is_none_or(|seconds| (60..=21_600).contains(&seconds)), 400, "bad timeout")?;
    request["proxies"].as_array().into_iter().flatten().try_for_each(check_proxy)?;
    let context = request["browserSettings"]["context"]["id"].as_str();
    require(context.is_none_or(|id| cloud.folder.path().join(id).is_dir()), 404, "no such context")?;
    let ends_with_socket = request["keepAlive"] != true;
    let id = cloud.create(request, ends_with_socket).await?;
    Ok((StatusCode::CREATED, retrieve(State(cloud), Path(id)).await?))
}

async fn retrieve(State(cloud): Shared, Path(id): Path<String>) -> Answer {
    let mut session = cloud.with(&id, |session| Ok(describe(session)))?;
    if session["status"] == "RUNNING" {
        session["connectUrl"] = cloud.connect_url(&id).into();
        session["seleniumRemoteUrl"] = format!("{}/webdriver", cloud.origin).into();
        session["signingKey"] = SIGNING_KEY.into();
    }
    Ok(Json(session))
}

async fn list(State(cloud): Shared, Query(query): Query<HashMap<String, String>>) -> Answer {
    let pair = |search: &'_ String| {
        let pair = search.strip_prefix("user_metadata['").and_then(|rest| rest.strip_suffix('\'')?.split_once("']:'"));
        pair.map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or_else(|| Refusal(400, "bad query".into()))
    };
    let search = query.get("q").map(pair).transpose()?;
    let matches = |session: &Value| {
        query.get("status").is_none_or(|status| session["status"] == **status)
            && search.as_ref().is_none_or(|(key, value)| session["userMetadata"][key] == **value)
    };
    Ok(Json(cloud.state().sessions.iter().map(describe).filter(matches).collect()))
}

async fn release(State(cloud): Shared, Path(id): Path<String>, Json(body): Json<Value>) -> Answer {
    require(body["status"] == "REQUEST_RELEASE", 400, "bad status")?;
    cloud.end(&id).await?;
    retrieve(State(cloud), Path(id)).await
}

async fn debug(State(cloud): Shared, Path(id): Path<String>) -> Answer {
    let port = cloud
        .with(&id, |session| session.folder("").map(|_| session.browser.as_ref().map_or(0, |browser| browser.port)))?;
    let live = format!("{}/live/{id}", cloud.origin);
    let targets = crate::site::http_client().get(format!("http://127.0.0.1:{port}/json/list")).send().await;
    let targets: Vec<Value> = targets.expect("the browser answers").json().await.expect("its targets");
    let pages = targets.iter().filter(|target| target["type"] == "page").map(|page| {
        let view = format!("{live}/page/{}", page["id"].as_str().unwrap_or_default());
        json!({
            "id": page["id"], "url": page["url"], "title": page["title"], "faviconUrl": "",
            "debuggerUrl": format!("{view}/framed"), "debuggerFullscreenUrl": view,
        })
    });
    Ok(Json(
        json!({"debuggerUrl": format!("{live}/framed"), "debuggerFullscreenUrl": live, "wsUrl": cloud.connect_url(&id), "pages": Value::from_iter(pages)}),
    ))
}

async fn upload(State(cloud): Shared, Path(id): Path<String>, mut form: Multipart) -> Answer {
    let folder = cloud.with(&id, |session| session.folder("uploads"))?;
    let field = form.next_field().await.ok().flatten().filter(|field| field.name() == Some("file"));
    let field = field.ok_or_else(|| Refusal(400, "no file".into()))?;
    let name = field.file_name().unwrap_or_default().to_owned();
    require(!name.is_empty() && !name.contains('/'), 400, "bad file name")?;
    std::fs::write(folder.join(&name), field.bytes().await.expect("the file's bytes")).expect("the file is written");
    Ok(Json(json!({"message": format!("File uploaded successfully, available at /tmp/.uploads/{name}")})))
}

/// Storage lags by one request, so that a client must poll.
async fn list_downloads(State(cloud): Shared, Query(query): Query<HashMap<String, String>>) -> Answer {
    let id = query.get("sessionId").ok_or_else(|| Refusal(400, "sessionId is required".into()))?;
    let number = |name: &str, default: usize| query.get(name).and_then(|text| text.parse().ok()).unwrap_or(default);
    cloud.with(id, |session| {
        let stored = session.stored.iter().enumerate().map(|(index, (name, bytes))| {
            json!({"id": format!("{id}.{index}"), "sessionId": id, "filename": name, "size": bytes.len(), "createdAt": TIME})
        });
        let page = stored.skip(number("offset", 0)).take(number("limit", 20));
        let body = json!({"downloads": Value::from_iter(page), "total": session.stored.len()});
        let files = session.folder("downloads").into_iter().flat_map(|folder| folder.read_dir().expect("a folder"));
        for path in files.flatten().map(|file| file.path()) {
            let extension = path.extension().map(|text| format!(".{}", text.display())).unwrap_or_default();
            if let (Some(stem), Ok(bytes), false) = (path.file_stem(), std::fs::read(&path), extension == ".crdownload")
            {
                session
                    .stored
                    .push((format!("{}-{}{extension}", stem.display(), TIMESTAMP + session.stored.len()), bytes));
                let _ = std::fs::remove_file(&path);
            }
        }
        Ok(Json(body))
    })
}

async fn download(State(cloud): Shared, headers: HeaderMap, Path(id): Path<String>) -> Answer<Vec<u8>> {
    require(
        headers.get("accept").is_some_and(|kind| kind == "application/octet-stream"),
        406,
        "not asked for as bytes",
    )?;
    let (session, index) = id.rsplit_once('.').unwrap_or_default();
    cloud.with(session, |session| {
        let stored = index.parse().ok().and_then(|index: usize| session.stored.get(index));
        stored.map(|(_, bytes)| bytes.clone()).ok_or_else(|| Refusal(404, "no such download".into()))
    })
}
