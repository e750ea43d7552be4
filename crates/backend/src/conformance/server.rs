//! A loopback web server that serves what its URLs spell out, and remembers what it was asked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

type Log = Arc<Mutex<Vec<String>>>;

pub struct Server {
    pub origin: String,
    paths: Log,
    task: JoinHandle<()>,
}

impl Server {
    /// `localhost` and `127.0.0.1` are two sites to a browser.
    pub async fn start(host: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let origin = format!("http://{host}:{}", listener.local_addr().expect("an address").port());
        let paths = Log::default();
        let app = axum::Router::new().fallback(answer).with_state(paths.clone());
        let task = tokio::spawn(async { axum::serve(listener, app).await.expect("the server runs") });
        Self { origin, paths, task }
    }

    /// A URL whose answer has this `body` or `status`, and any other pair as a header.
    pub fn url(&self, path: &str, answer: &[(&str, &str)]) -> String {
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(answer).finish();
        format!("{}{path}{}{query}", self.origin, if answer.is_empty() { "" } else { "?" })
    }

    pub fn page(&self, html: &str) -> String {
        self.url("/page", &[("body", &format!("<!doctype html><body style='margin:0'>{html}"))])
    }

    pub fn script(&self, source: &str) -> String {
        self.url("/script", &[("content-type", "text/javascript"), ("body", source)])
    }

    pub fn redirect(&self, to: &str) -> String {
        self.url("/redirect", &[("status", "302"), ("location", to)])
    }

    pub fn paths(&self) -> Vec<String> {
        self.paths.lock().expect("no panic holds the lock").clone()
    }

    pub fn was_asked(&self, path: &str) -> bool {
        self.paths().iter().any(|asked| asked == path)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// `/silent` never answers, `/guarded` asks for a login and shows it, and `/cookies` answers with the request's cookies.
async fn answer(
    State(paths): State<Log>,
    uri: Uri,
    request: HeaderMap,
    Query(mut query): Query<HashMap<String, String>>,
) -> Response {
    paths.lock().expect("no panic holds the lock").push(uri.path().into());
    let body = match uri.path() {
        "/silent" => std::future::pending().await,
        "/guarded" => match request.get(header::AUTHORIZATION) {
            Some(login) => login.to_str().unwrap_or_default().to_owned(),
            None => {
                return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Basic realm=\"a\"")], "no")
                    .into_response();
            }
        },
        "/cookies" => request.get(header::COOKIE).and_then(|value| value.to_str().ok()).unwrap_or("none").to_owned(),
        _ => query.remove("body").unwrap_or_default(),
    };
    let status = query.remove("status").map_or(StatusCode::OK, |status| status.parse().expect("a status"));
    query.entry("content-type".into()).or_insert_with(|| "text/html; charset=utf-8".into());
    (status, HeaderMap::try_from(&query).expect("valid headers"), body).into_response()
}
