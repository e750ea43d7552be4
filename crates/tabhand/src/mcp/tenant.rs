//! One caller of the HTTP server: its browser, its sessions and its files, which no other token reaches.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::future::join_all;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tabhand_store::{Claim, Store};

use super::files::Files;
use super::server::{Served, Server};
use super::sessions::{self, Sessions};
use crate::{Browser, Config};

/// With status 421, names the replica that has a session.
const HOLDER_HEADER: &str = "tabhand-replica";

pub(super) struct Tenant {
    /// Empty for the server's own config.
    pub name: String,
    pub token: Option<String>,
    pub browser: Browser,
    replica: String,
    store: Option<Store>,
    sessions: Arc<LocalSessionManager>,
    service: StreamableHttpService<Server, LocalSessionManager>,
}

/// What all tenants of a server have alike.
pub(super) struct Common {
    pub replica: String,
    pub store: Option<Store>,
    pub transport: StreamableHttpServerConfig,
}

impl Tenant {
    pub fn new(name: String, token: Option<String>, browser: Browser, config: &Config, common: &Common) -> Self {
        browser.uploads.leave_working_dir();
        let (replica, store) = (common.replica.clone(), common.store.as_ref().map(|store| store.of_tenant(&name)));
        let files = Files::new(
            &replica,
            config.count("mcp.max_file_megabytes").saturating_mul(1 << 20),
            config.flag("mcp.give_logins"),
        );
        let mut transport = common.transport.clone();
        transport.max_request_body_bytes = files.max_body_bytes();
        if let Some(store) = &store {
            browser.registry().keep_in(store.clone());
            transport.session_store = Some(Arc::new(Sessions(store.clone())));
        }
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = config.duration("timeouts.idle").filter(|idle| !idle.is_zero());
        let (sessions, registry) = (Arc::new(sessions), browser.registry().clone());
        let served = Arc::new(Served { replica: replica.clone(), files });
        let server = move || Ok(Server::new(registry.clone(), Some(served.clone())));
        let service = StreamableHttpService::new(server, sessions.clone(), transport);
        Self { name, token, browser, replica, store, sessions, service }
    }

    pub async fn answer(&self, mut request: Request) -> Response {
        let session = sessions::unmark(request.headers_mut());
        if let Some((store, (_, id))) = self.store.as_ref().zip(session.as_ref())
            && let Ok(Claim::Held(holder)) = store.claim(&sessions::record(id), true).await
        {
            let message =
                format!("This request has reached replica {:?}, and replica {holder:?} has its session.", self.replica);
            return (StatusCode::MISDIRECTED_REQUEST, [(HOLDER_HEADER, holder)], message).into_response();
        }
        let is_end = request.method() == Method::DELETE;
        let mut response = self.service.handle(request).await.into_response();
        sessions::mark(response.headers_mut(), &self.replica);
        match (response.status(), session) {
            // The Python SDK logs the transport's 202 as a failure.
            (StatusCode::ACCEPTED, _) if is_end => StatusCode::NO_CONTENT.into_response(),
            (StatusCode::NOT_FOUND, Some((home, _))) if home != self.replica => {
                let here = &self.replica;
                let advice = "Either the load balancer does not route by the session's id, or that replica has ended.";
                (
                    StatusCode::NOT_FOUND,
                    format!("Session not found: it was made by replica {home:?}, and this is {here:?}. {advice}"),
                )
                    .into_response()
            }
            _ => response,
        }
    }

    pub async fn note_load(&self) {
        let leaders: Vec<u32> =
            self.browser.connectors().iter().flat_map(|connector| connector.process_ids()).collect();
        let bytes = tokio::task::spawn_blocking(move || tabhand_platform::process::memory_of_groups(&leaders)).await;
        self.browser.registry().note_load(bytes.ok().flatten());
    }

    pub async fn drain(&self, time: Duration) {
        let sessions = async {
            let ids: Vec<String> = self.sessions.sessions.read().await.keys().map(|id| sessions::record(id)).collect();
            join_all(self.store.iter().flat_map(|store| ids.iter().map(|id| store.release(id, None)))).await
        };
        tokio::join!(self.browser.registry().drain(time), sessions);
    }
}
