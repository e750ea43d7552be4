//! Steel: the hosted service as `steel-sdk` describes it, and the server of github.com/steel-dev/steel-browser.
//!
//! That server has one browser. A create takes it over from whoever has it, and a release ends it whatever the id.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tabhand_backend::{Error, Result, async_trait};
use tokio::sync::OnceCell;
use url::{Position, Url};

use super::Description;
use crate::CloudOptions;
use crate::api::{Access, Api, with_parameter};
use crate::options::Feature;
use crate::retry::{Failure, retrying};
use crate::service::{Created, Service, send_release};

pub(super) static DESCRIPTION: Description = Description {
    access: Access {
        key_variable: "STEEL_API_KEY",
        url_variable: "STEEL_BASE_URL",
        hosted_url: "https://api.steel.dev",
        key_header: Some(("steel-api-key", "")),
        can_self_host: true,
    },
    features: &[Feature::UserAgent],
    new,
};

const ONE_BROWSER: &str = "a self-hosted Steel has one browser, and another session is using it. Close that task, or \
                           end the session with a POST to the server's /v1/sessions/release.";

struct Steel {
    api: Api,
    milliseconds: Option<u64>,
    self_hosted: OnceCell<bool>,
}

fn new(api: Api, options: &CloudOptions) -> Result<Arc<dyn Service>> {
    let is_theirs = api.base.host_str().is_some_and(|host| host.ends_with(".steel.dev"));
    let self_hosted = OnceCell::new_with(is_theirs.then_some(false));
    Ok(Arc::new(Steel { api, milliseconds: options.timeout_in(Duration::from_millis(1)), self_hosted }))
}

impl Steel {
    async fn get(&self, path: &[&str]) -> Result<Value, Failure> {
        retrying(|| self.api.json(self.api.request(Method::GET, path))).await
    }

    /// The hosted service does not know a made-up session. A self-hosted server calls it released.
    async fn is_self_hosted(&self) -> Result<bool, Failure> {
        let ask = || async {
            match self.get(&["v1", "sessions", &uuid::Uuid::new_v4().to_string()]).await {
                Ok(_) => Ok(true),
                Err(Failure { status: Some(404), .. }) => Ok(false),
                Err(failure) => Err(failure),
            }
        };
        self.self_hosted.get_or_try_init(ask).await.copied()
    }

    /// The session that has a self-hosted server's browser.
    async fn live_session(&self) -> Result<Option<String>, Failure> {
        let current = &self.get(&["v1", "sessions"]).await?["sessions"][0];
        Ok(current["id"].as_str().filter(|_| current["status"] == "live").map(String::from))
    }

    /// A self-hosted server names itself by the address that it listens on, `0.0.0.0:3000` unless it is told better.
    fn at_our_address(&self, told: &str) -> Option<Url> {
        let told = Url::parse(told).ok()?;
        let (kind, secure) =
            (if told.scheme().starts_with("ws") { "ws" } else { "http" }, self.api.base.scheme() == "https");
        let address = self.api.base[Position::BeforeUsername..Position::AfterPath].trim_end_matches('/');
        Url::parse(&format!("{kind}{}://{address}{}", if secure { "s" } else { "" }, &told[Position::BeforePath..]))
            .ok()
    }
}

#[async_trait]
impl Service for Steel {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn prepare(&self) -> Result<Option<&'static str>> {
        let self_hosted = self.is_self_hosted().await;
        let self_hosted = self_hosted.map_err(|failure| Error::Start(self.api.explain("start a browser", &failure)))?;
        if self_hosted && self.milliseconds.is_some() {
            return Err(Error::Start(
                "cloud.session_timeout has no effect with a self-hosted Steel. Remove the setting.".into(),
            ));
        }
        Ok(self_hosted.then_some(ONE_BROWSER))
    }

    async fn create(&self, tag: &str) -> Result<Created, Failure> {
        let self_hosted = self.is_self_hosted().await?;
        if self_hosted && self.live_session().await?.is_some() {
            return Err(Failure::refused(ONE_BROWSER));
        }
        let mut body = json!({"sessionId": tag});
        if let Some(milliseconds) = self.milliseconds {
            body["timeout"] = milliseconds.into();
        }
        let reply = self.api.json(self.api.request(Method::POST, &["v1", "sessions"]).json(&body)).await?;
        let mut created = Created::read(&reply, "id", "websocketUrl", Some("debugUrl"))?;
        let mut socket = Url::parse(&created.connect_url).ok();
        if self_hosted {
            socket = self.at_our_address(&created.connect_url);
            created.live_view_url = created.live_view_url.and_then(|url| Some(self.at_our_address(&url)?.into()));
            created.reuses_profile = true;
        }
        created.connect_url = socket.map(|url| with_parameter(url, "apiKey", &self.api.key).into()).unwrap_or_default();
        Ok(created)
    }

    async fn find(&self, tag: &str) -> Result<Vec<String>, Failure> {
        Ok(vec![tag.into()])
    }

    async fn release(&self, id: &str) -> Result<(), Failure> {
        if self.is_self_hosted().await? && self.live_session().await?.as_deref() != Some(id) {
            return Ok(());
        }
        send_release(&self.api, || self.api.request(Method::POST, &["v1", "sessions", id, "release"]).json(&json!({})))
            .await
    }
}
