//! MCP over Streamable HTTP, and who may use it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use futures_util::future::join_all;
use rmcp::transport::streamable_http_server::StreamableHttpServerConfig;
use subtle::ConstantTimeEq;
use tabhand_core::{Error, ErrorKind, Result};
use tabhand_store::Store;
use tokio::net::TcpListener;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

use super::tenant::{Common, Tenant};
use super::{connections, handles};
use crate::{Browser, Config, Registry};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// For the last replies to leave.
const FLUSH: Duration = Duration::from_millis(200);

/// An MCP endpoint at `/mcp`, with `/health`, `/ready` and `/metrics`, that listens, and does not yet answer.
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    routes: Router,
    shared: Arc<Shared>,
    drain: Duration,
}

struct Shared {
    /// The first is the server's own config.
    tenants: Vec<Tenant>,
    store: Option<Store>,
    is_draining: AtomicBool,
}

fn wrong(message: String) -> Error {
    Error::new(ErrorKind::Argument, message)
}

impl HttpServer {
    /// Listens on an address. Any but a loopback address needs the setting `mcp.token`, or tenants.
    ///
    /// A request from a web page is refused unless its origin is in `mcp.allowed_origins`. From now on the browser's tools
    /// upload only a task's own downloads, unless `policy.upload_dirs` is set. Each tenant gets a browser of its own.
    pub async fn bind(address: SocketAddr, browser: &Browser, config: &Config) -> Result<Self> {
        let (token, others) = (config.text("mcp.token"), config.tenants()?);
        let transport = transport_for(address, token.is_some() || !others.is_empty())?;
        let replica = config.text("mcp.replica").unwrap_or_default();
        if !handles::is_replica(&replica) {
            return Err(wrong("mcp.replica takes up to 63 small letters, digits and hyphens.".into()));
        }
        let store = open_store(config, &replica).await?;
        let unusable = |error| wrong(format!("cannot listen on {address}: {error}. Choose another address."));
        let listener = TcpListener::bind(address).await.map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        let pages = config.list("mcp.allowed_origins");
        let own = ["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{}", address.port()));
        let common = Common { replica, store, transport: transport.with_allowed_origins([&pages[..], &own].concat()) };

        let mut tenants = vec![Tenant::new(String::new(), token, browser.clone(), config, &common)];
        for tenant in &others {
            let built = Browser::builder(&tenant.config).and_then(|mut builder| {
                // Or one tenant could drive another's browser, or open its hand-over.
                builder.settings.policy.share_doors(&browser.settings.policy);
                builder.registry.metrics = browser.registry().counts().of_tenant(&tenant.name);
                builder.others_paths =
                    others.iter().map(|it| &it.config).chain([config]).flat_map(Config::private_paths).collect();
                builder.build()
            });
            let built = built.map_err(|error| error.with_prefix(&format!("tenants.{}: ", tenant.name)))?;
            tenants.push(Tenant::new(tenant.name.clone(), Some(tenant.token.clone()), built, &tenant.config, &common));
        }
        let shared = Arc::new(Shared { tenants, store: common.store, is_draining: AtomicBool::new(false) });
        let routes = Router::new().route("/mcp", any(mcp)).layer(cors(&pages)).route("/metrics", get(metrics));
        // A probe carries no token.
        let routes = routes.route("/health", get("ok\n")).route("/ready", get(ready)).with_state(shared.clone());
        Ok(Self { listener, address, routes, shared, drain: config.duration("timeouts.drain").unwrap_or_default() })
    }

    /// The endpoint, with the port that was chosen if 0 was asked for.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Each tenant's name and tasks.
    pub fn tenants(&self) -> impl Iterator<Item = (&str, &Registry)> {
        self.shared.tenants[1..].iter().map(|tenant| (tenant.name.as_str(), tenant.browser.registry()))
    }

    /// Answers requests until the future is dropped.
    pub async fn serve(self) -> io::Result<()> {
        self.serve_until(std::future::pending()).await
    }

    /// Answers requests until `stop` ends. Then it takes no more calls, saves every task and ends every browser.
    ///
    /// If `stop` gives true, the calls in progress first get `timeouts.drain`.
    pub async fn serve_until(self, stop: impl Future<Output = bool>) -> io::Result<()> {
        let Self { listener, routes, shared, drain, .. } = self;
        let ending = async {
            let time = if stop.await { drain } else { Duration::ZERO };
            shared.is_draining.store(true, Ordering::Relaxed);
            join_all(shared.tenants.iter().map(|tenant| tenant.drain(time))).await;
            join_all(shared.store.iter().map(Store::leave)).await;
            tokio::join!(join_all(shared.tenants.iter().map(|it| it.browser.shutdown())), tokio::time::sleep(FLUSH));
        };
        tokio::select! {
            failed = connections::serve(listener, routes) => failed,
            () = ending => Ok(()),
        }
    }
}

async fn open_store(config: &Config, replica: &str) -> Result<Option<Store>> {
    let Some(address) = config.text("state.store") else { return Ok(None) };
    let expiry = config.duration("state.expiry").filter(|time| *time >= Duration::from_secs(1));
    let expiry = expiry.ok_or_else(|| wrong("state.expiry must be a second or more.".into()))?;
    let key = config.text("state.key").unwrap_or_default();
    let opened = Store::open(tabhand_store::Options { address: &address, replica, key: &key, expiry }).await;
    opened.map(Some).map_err(|why| wrong(format!("state.store cannot be used: {why}.")))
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

/// A browser writes an origin without its usual port.
fn cors(pages: &[String]) -> CorsLayer {
    let as_sent =
        |page: &String| HeaderValue::from_str(&url::Url::parse(page).ok()?.origin().ascii_serialization()).ok();
    let layer = CorsLayer::new().allow_origin(Vec::from_iter(pages.iter().filter_map(as_sent))).allow_methods(Any);
    layer.allow_headers(AllowHeaders::mirror_request()).expose_headers([HeaderName::from_static("mcp-session-id")])
}

impl Shared {
    /// The server's own config serves only its own token, unless there is no token at all.
    fn in_use(&self) -> &[Tenant] {
        &self.tenants[usize::from(self.tenants.len() > 1 && self.tenants[0].token.is_none())..]
    }

    fn caller(&self, headers: &HeaderMap) -> Option<&Tenant> {
        let offered = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let offered =
            offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, it)| it.trim());
        self.in_use()
            .iter()
            .find(|it| it.token.as_ref().is_none_or(|token| token.as_bytes().ct_eq(offered.as_bytes()).into()))
    }
}

fn unauthorized(token: &str) -> Response {
    let advice = format!("Send the header `Authorization: Bearer TOKEN`, with {token}.");
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response()
}

/// Nothing of the request was done, so a load balancer may send it to another replica.
fn unavailable(why: &'static str) -> Response {
    (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "1")], why).into_response()
}

async fn mcp(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    match shared.caller(request.headers()) {
        None => unauthorized("your tenant's token or the server's TABHAND_MCP_TOKEN"),
        Some(_) if shared.is_draining.load(Ordering::Relaxed) => unavailable("shutting down\n"),
        Some(tenant) => tenant.answer(request).await,
    }
}

async fn ready(State(shared): State<Arc<Shared>>) -> Response {
    match () {
        () if shared.is_draining.load(Ordering::Relaxed) => unavailable("shutting down\n"),
        () if !shared.in_use().iter().any(|tenant| tenant.browser.registry().has_room()) => unavailable("full\n"),
        () => "ok\n".into_response(),
    }
}

/// They tell of every tenant, so no tenant may read them.
async fn metrics(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Response {
    let Some(operator) = shared.caller(&headers).filter(|caller| caller.name.is_empty()) else {
        return unauthorized("the server's TABHAND_MCP_TOKEN");
    };
    join_all(shared.tenants.iter().map(Tenant::note_load)).await;
    ([(header::CONTENT_TYPE, OPEN_METRICS)], operator.browser.registry().metrics()).into_response()
}

#[test]
fn only_loopback_goes_without_a_token() {
    for (address, is_loopback) in [("127.0.0.2:1", true), ("[::1]:1", true), ("0.0.0.0:1", false), ("[::]:1", false)] {
        assert_eq!(transport_for(address.parse().unwrap(), false).is_ok(), is_loopback);
        assert!(transport_for(address.parse().unwrap(), true).is_ok());
    }
}
