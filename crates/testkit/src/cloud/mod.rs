//! A loopback stand-in for the cloud providers. It follows their documented contracts and hands out real browsers.

mod browserbase;
mod others;
mod sessions;
mod steel_server;
mod tls;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use serde_json::{Value, json};
use sessions::Session;
use tabhand_cloud::{CloudOptions, Provider};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::probe::eventually;

/// The only key that the stand-in accepts.
pub const KEY: &str = "stand-in-key-7f3a";
/// The only Browserbase project.
pub const PROJECT: &str = "stand-in-project";
/// Every connect URL holds this.
pub const SIGNING_KEY: &str = "stand-in-signature-91c2";

/// What goes wrong with one request to create a browser.
#[derive(Debug, Clone)]
pub enum Fault {
    /// It is refused with this status, and told to come back in a millisecond. The body quotes the key and a connect URL.
    Refuse(u16),
    /// The browser starts, and a gateway answers 504.
    LoseAnswer,
    /// The browser starts, and its socket refuses every connection.
    RefuseSocket,
    /// The browser starts, and its proxy dismisses every dialog, as Browserbase's is said to.
    DismissDialogs,
    /// The browser starts, and the answer waits for this.
    Hold(Arc<Notify>),
}

/// The server and its browsers, which end when it is dropped.
pub struct StandIn {
    cloud: Arc<Cloud>,
    server: JoinHandle<()>,
}

struct Cloud {
    origin: String,
    /// Holds the contexts' profiles and the certificate.
    folder: TempDir,
    state: Mutex<State>,
    cut: Notify,
}

#[derive(Default)]
struct State {
    sessions: Vec<Session>,
    faults: VecDeque<Fault>,
    creates: Vec<Value>,
    commands: Vec<String>,
    contexts: usize,
    steel_server: steel_server::Server,
}

impl StandIn {
    /// Serves plain HTTP.
    pub async fn start() -> Self {
        Self::serve(false).await
    }

    /// Serves HTTPS, which a process trusts when it has [`env`](Self::env).
    pub async fn start_tls() -> Self {
        Self::serve(true).await
    }

    async fn serve(secure: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let origin = format!("http{}://{}", if secure { "s" } else { "" }, listener.local_addr().expect("an address"));
        let folder = tempfile::tempdir().expect("a temporary folder");
        let cloud = Arc::new(Cloud { origin, folder, state: Mutex::default(), cut: Notify::new() });
        let routes = browserbase::routes()
            .merge(others::routes())
            .merge(steel_server::routes())
            .route("/connect/{id}", get(sessions::connect));
        let app = routes.with_state(cloud.clone());
        let server = if secure {
            let listener = tls::Listener::new(listener, &cloud.certificate());
            tokio::spawn(async { axum::serve(listener, app).await.expect("the server runs") })
        } else {
            let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
            tokio::spawn(async { axum::serve(listener, app).await.expect("the server runs") })
        };
        Self { cloud, server }
    }

    /// The address of a provider's API.
    pub fn url(&self, provider: Provider) -> String {
        match provider {
            Provider::Browserbase => self.cloud.origin.clone(),
            other => format!("{}/{other}", self.cloud.origin),
        }
    }

    /// The address of a self-hosted Steel.
    pub fn steel_server_url(&self) -> String {
        format!("{}/steel-server", self.cloud.origin)
    }

    /// Options that lead to this stand-in.
    pub fn options(&self, provider: Provider) -> CloudOptions {
        let mut options = CloudOptions::default();
        (options.provider, options.api_key, options.base_url) = (provider, Some(KEY.into()), Some(self.url(provider)));
        options.project_id = (provider == Provider::Browserbase).then(|| PROJECT.into());
        options
    }

    /// The variables that lead another process to this stand-in's Browserbase.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        let mut variables = vec![
            ("BROWSERBASE_API_KEY", KEY.into()),
            ("BROWSERBASE_PROJECT_ID", PROJECT.into()),
            ("BROWSERBASE_BASE_URL", self.cloud.origin.clone()),
        ];
        if self.cloud.origin.starts_with("https") {
            let certificate = self.cloud.certificate().display().to_string();
            variables.extend([("SSL_CERT_FILE", certificate.clone()), ("NODE_EXTRA_CA_CERTS", certificate)]);
        }
        variables
    }

    /// Makes a Browserbase context, and returns its id.
    pub fn new_context(&self) -> String {
        self.cloud.new_context()
    }

    /// Applies these faults to the next requests to create a browser, one each.
    pub fn inject(&self, faults: impl IntoIterator<Item = Fault>) {
        self.cloud.state().faults.extend(faults);
    }

    /// Drops every open socket, as a network would.
    pub fn cut_connections(&self) {
        self.cloud.cut.notify_waiters();
    }

    /// The body of every request to create a browser, refused or not.
    pub fn creates(&self) -> Vec<Value> {
        self.cloud.state().creates.clone()
    }

    /// The method of every CDP command so far.
    pub fn commands(&self) -> Vec<String> {
        self.cloud.state().commands.clone()
    }

    /// How many browsers are being paid for.
    pub fn running(&self) -> usize {
        self.cloud.state().sessions.iter().filter(|session| session.browser.is_some()).count()
    }

    /// Waits until that many browsers are being paid for. Panics after a minute.
    pub async fn until_running(&self, count: usize) {
        eventually(&format!("{count} browsers run"), || self.running() == count).await;
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.abort();
        self.cloud.state().sessions.clear();
    }
}

impl Cloud {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn certificate(&self) -> PathBuf {
        self.folder.path().join("authority.pem")
    }

    fn new_context(&self) -> String {
        let mut state = self.state();
        state.contexts += 1;
        let id = format!("context-{}", state.contexts);
        std::fs::create_dir(self.folder.path().join(&id)).expect("a profile folder");
        id
    }
}

type Shared = axum::extract::State<Arc<Cloud>>;
type Answer<T = Json<Value>> = Result<T, Refusal>;

struct Refusal(u16, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0).expect("a status");
        (status, [("retry-after-ms", "1")], Json(json!({"statusCode": self.0, "message": self.1}))).into_response()
    }
}

fn require(holds: bool, status: u16, message: &str) -> Answer<()> {
    if holds { Ok(()) } else { Err(Refusal(status, message.into())) }
}

/// Refuses a body that has a field which the provider does not document.
fn only_fields(body: &Value, known: &[&str]) -> Answer<()> {
    let unknown = body.as_object().into_iter().flatten().find(|(field, _)| !known.contains(&field.as_str()));
    unknown.map_or(Ok(()), |(field, _)| Err(Refusal(400, format!("unknown field {field}"))))
}
