//! MCP sessions behind a load balancer: their ids say whose they are, and they outlast a process as tasks do.

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue};
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::{SessionState, SessionStore, SessionStoreError};
use tabhand_store::{Claim, Store};

const HEADER: &str = "mcp-session-id";

pub(super) fn id_in(context: &RequestContext<RoleServer>) -> Option<&str> {
    context.extensions.get::<Parts>()?.headers.get(HEADER)?.to_str().ok()
}

/// Takes the replica's name off a request's session id. Returns that name, and the id.
pub(super) fn unmark(headers: &mut HeaderMap) -> Option<(String, String)> {
    let marked = headers.get(HEADER)?.to_str().ok()?.to_owned();
    let (replica, id) = marked.strip_prefix("s_").and_then(|it| it.split_once('_')).unwrap_or(("", &marked));
    headers.insert(HEADER, HeaderValue::from_str(id).ok()?);
    Some((replica.into(), id.into()))
}

pub(super) fn mark(headers: &mut HeaderMap, replica: &str) {
    let id = headers.get(HEADER).and_then(|id| id.to_str().ok()).filter(|_| !replica.is_empty());
    if let Some(Ok(marked)) = id.map(|id| HeaderValue::from_str(&format!("s_{replica}_{id}"))) {
        headers.insert(HEADER, marked);
    }
}

/// No task has such a name.
pub(super) fn record(id: &str) -> String {
    format!("\n{id}")
}

/// What a client said when its session began, from which another process can carry it on.
pub(super) struct Sessions(pub Store);

#[tabhand_backend::async_trait]
impl SessionStore for Sessions {
    async fn load(&self, id: &str) -> Result<Option<SessionState>, SessionStoreError> {
        let Claim::Taken { data, .. } = self.0.claim(&record(id), false).await? else { return Ok(None) };
        Ok(Some(serde_json::from_slice(&self.0.unseal(&record(id), data)?)?))
    }

    /// A session goes on without the store, and its tasks say that they are not being saved.
    async fn store(&self, id: &str, state: &SessionState) -> Result<(), SessionStoreError> {
        _ = self.0.save(&record(id), Some(serde_json::to_vec(state)?)).await;
        Ok(())
    }

    async fn delete(&self, id: &str) -> Result<(), SessionStoreError> {
        Ok(self.0.forget(&record(id)).await?)
    }
}
