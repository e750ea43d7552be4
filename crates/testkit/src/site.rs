//! Serves `fixtures/` on loopback under two sites, beside a test's own routes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// The folder of the project's own pages.
pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

/// A web server that ends when dropped.
///
/// In a fixture, `{{OTHER_SITE}}` stands for the same server under another site. `/slow?ms=N&body=TEXT` answers late,
/// and `/html?body=HTML` answers with that page.
pub struct Site {
    port: u16,
    server: JoinHandle<()>,
}

impl Site {
    /// Serves the fixtures alone.
    pub async fn start() -> Self {
        Self::with(Router::new()).await
    }

    /// Serves these routes, and the fixtures where none matches.
    pub async fn with(routes: Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let port = listener.local_addr().expect("a bound address").port();
        let app =
            routes.route("/slow", get(reply)).route("/html", get(reply)).fallback(move |uri: Uri| fixture(uri, port));
        let server = tokio::spawn(async move { axum::serve(listener, app).await.expect("the server runs") });
        Self { port, server }
    }

    /// The URL of a path such as `/login.html`.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same path on the other site.
    pub fn other_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    /// A URL that serves this HTML.
    pub fn page(&self, html: &str) -> String {
        let html = format!("<!doctype html>{}", html.replace("{{OTHER_SITE}}", &self.other_url("")));
        self.url(&format!("/html?body={}", url::form_urlencoded::byte_serialize(html.as_bytes()).collect::<String>()))
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn reply(Query(mut query): Query<HashMap<String, String>>) -> Html<String> {
    if let Some(delay) = query.get("ms") {
        tokio::time::sleep(Duration::from_millis(delay.parse().expect("ms is a number"))).await;
    }
    Html(query.remove("body").unwrap_or_default())
}

async fn fixture(uri: Uri, port: u16) -> Response {
    let Ok(text) = tokio::fs::read_to_string(fixtures().join(uri.path().trim_start_matches('/'))).await else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match uri.path().rsplit('.').next() {
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], text.replace("{{OTHER_SITE}}", &format!("http://localhost:{port}")))
        .into_response()
}

/// A client for plain HTTP. `reqwest::Client::new` needs a TLS provider for the process, and tabhand installs none.
pub fn http_client() -> reqwest::Client {
    let tls = tabhand_rpc::tls_config(&"http://127.0.0.1".parse().expect("a URL"));
    reqwest::Client::builder().tls_backend_preconfigured(tls).no_proxy().build().expect("an HTTP client")
}
