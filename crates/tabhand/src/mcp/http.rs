//! MCP over Streamable HTTP, and who may use it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tabhand_core::{Error, ErrorKind, Result};
use tokio::net::TcpListener;

use super::{Server, connections};
use crate::{Browser, Config};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// An MCP endpoint at `/mcp`, with `/health` and `/metrics`, that listens, and does not yet answer.
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    routes: Router,
}

impl HttpServer {
    /// Listens on an address. Any but a loopback address needs the setting `mcp.token`.
    ///
    /// A request from a web page is refused unless its origin is in `mcp.allowed_origins`. From now on the browser's tools
    /// upload only a task's own downloads, unless `policy.upload_dirs` is set.
    pub async fn bind(address: SocketAddr, browser: &Browser, config: &Config) -> Result<Self> {
        let token = config.text("mcp.token");
        let mut origins = config.list("mcp.allowed_origins");
        let transport = transport_for(address, token.is_some())?;
        let unusable = |error| {
            Error::new(ErrorKind::Argument, format!("cannot listen on {address}: {error}. Choose another address."))
        };
        let listener = TcpListener::bind(address).await.map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        origins.extend(["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{}", address.port())));

        browser.uploads.leave_working_dir();
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = config.duration("timeouts.idle").filter(|idle| !idle.is_zero());
        let registry = browser.registry().clone();
        let server = move || Ok(Server::for_one_of_many(registry.clone()));
        let service = StreamableHttpService::new(server, Arc::new(sessions), transport.with_allowed_origins(origins));
        let registry = browser.registry().clone();
        let metrics = get(async move || ([(header::CONTENT_TYPE, OPEN_METRICS)], registry.metrics()));
        let routes =
            Router::new().route_service("/mcp", service).layer(from_fn(confirm_end)).route("/metrics", metrics);
        // A probe carries no token.
        let routes = routes.layer(from_fn_with_state(token, require_token)).route("/health", get("ok\n"));
        Ok(Self { listener, address, routes })
    }

    /// The endpoint, with the port that was chosen if 0 was asked for.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Answers requests until the future is dropped.
    pub async fn serve(self) -> io::Result<()> {
        connections::serve(self.listener, self.routes).await
    }
}

fn transport_for(address: SocketAddr, has_token: bool) -> Result<StreamableHttpServerConfig> {
    let mut transport = StreamableHttpServerConfig::default();
    if has_token {
        // A page that rebinds its name to this server still lacks the token, so any name may lead here.
        return Ok(transport.disable_allowed_hosts());
    }
    if !address.ip().is_loopback() {
        let advice = "Set TABHAND_MCP_TOKEN to a long random secret, or listen on 127.0.0.1.";
        return Err(Error::new(ErrorKind::Argument, format!("{address} is open to other machines. {advice}")));
    }
    transport.allowed_hosts.push(address.ip().to_string());
    Ok(transport)
}

/// The transport answers the end of a session with 202, which the Python SDK logs as a failure.
async fn confirm_end(request: Request, next: Next) -> Response {
    let is_end = request.method() == Method::DELETE;
    let response = next.run(request).await;
    if is_end && response.status() == StatusCode::ACCEPTED { StatusCode::NO_CONTENT.into_response() } else { response }
}

async fn require_token(State(token): State<Option<String>>, request: Request, next: Next) -> Response {
    let offered = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let offered = offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, it)| it.trim());
    if token.is_some_and(|token| !bool::from(token.as_bytes().ct_eq(offered.as_bytes()))) {
        let advice = "Send the header `Authorization: Bearer TOKEN`, with the server's TABHAND_MCP_TOKEN.";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response();
    }
    next.run(request).await
}

#[test]
fn only_loopback_goes_without_a_token() {
    for (address, is_loopback) in [("127.0.0.2:1", true), ("[::1]:1", true), ("0.0.0.0:1", false), ("[::]:1", false)] {
        assert_eq!(transport_for(address.parse().unwrap(), false).is_ok(), is_loopback);
        assert!(transport_for(address.parse().unwrap(), true).is_ok());
    }
}
