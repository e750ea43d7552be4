//! What differs from provider to provider: how a browser is created, released, and found again.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tabhand_backend::{Error, Result};
use url::Url;

use crate::api::Api;
use crate::retry::{Failure, retrying};
use crate::{CloudOptions, Provider, browserbase};

/// A release holds up the program's exit, so it gets less time than other requests.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(10);

/// A browser that a provider has started for us.
pub(crate) struct Created {
    pub id: String,
    /// A secret.
    pub connect_url: String,
    pub live_view_url: Option<String>,
}

pub(crate) struct Service {
    pub api: Api,
    /// The body of a create request, less its tag.
    terms: Value,
    timeout: Option<Duration>,
}

impl Service {
    pub fn new(options: &CloudOptions) -> Result<Self> {
        let api = Api::new(options)?;
        let timeout = options.session_timeout;
        let limit = |field: &str, unit: Duration| match timeout {
            Some(timeout) => json!({ field: timeout.div_duration_f64(unit).ceil() as u64 }),
            None => json!({}),
        };
        let terms = match options.provider {
            Provider::Browserbase => return Ok(Self { api, terms: browserbase::terms(options)?, timeout }),
            Provider::Steel => limit("timeout", Duration::from_millis(1)),
            Provider::Kernel => limit("timeout_seconds", Duration::from_secs(1)),
            Provider::BrowserUse => limit("timeout", Duration::from_secs(60)),
            Provider::Browserless => json!({}),
        };
        let browserbase_only = [
            ("a project", options.project_id.is_some()),
            ("a region", options.region.is_some()),
            ("a context", options.context_id.is_some()),
            ("a proxy", options.proxies || options.proxy_country.is_some() || options.proxy.is_some()),
            ("keep-alive", options.keep_alive),
        ];
        if let Some((what, _)) = browserbase_only.iter().find(|(_, is_set)| *is_set) {
            let provider = options.provider;
            return Err(Error::Start(format!(
                "{what} can be set for browserbase only, not for {provider}. Remove the setting."
            )));
        }
        Ok(Self { api, terms, timeout })
    }

    /// One attempt. `tag` is a new UUID, by which the browser can be found if the answer is lost.
    pub async fn create(&self, tag: &str) -> Result<Created, Failure> {
        let mut terms = self.terms.clone();
        let (path, [id, connect_url, live_view_url]): (&[&str], _) = match self.api.provider {
            Provider::Browserbase => {
                terms["userMetadata"] = json!({ browserbase::TAG: tag });
                (&["v1", "sessions"], ["id", "connectUrl", ""])
            }
            Provider::Steel => {
                terms["sessionId"] = tag.into();
                (&["v1", "sessions"], ["id", "websocketUrl", "sessionViewerUrl"])
            }
            Provider::Kernel => {
                terms["name"] = kernel_name(tag).into();
                (&["browsers"], ["session_id", "cdp_ws_url", "browser_live_view_url"])
            }
            Provider::BrowserUse => (&["browsers"], ["id", "cdpUrl", "liveUrl"]),
            Provider::Browserless => return Ok(self.browserless(tag)),
        };
        let reply: Value = self.api.json(self.api.request(Method::POST, path).json(&terms)).await?;
        let text = |field: &str| reply[field].as_str().map(String::from);
        let id = text(id).ok_or_else(|| Failure::unanswered("its answer names no session".into(), true))?;
        // Without a URL the connection fails, and the browser is then released like any other.
        let mut connect_url = text(connect_url).unwrap_or_default();
        if self.api.provider == Provider::Steel
            && let Ok(url) = Url::parse(&connect_url)
        {
            connect_url = with_parameter(url, "apiKey", &self.api.key).into();
        }
        Ok(Created { id, connect_url, live_view_url: text(live_view_url) })
    }

    /// Browserless starts a browser for each socket, and ends it with the socket.
    fn browserless(&self, tag: &str) -> Created {
        let mut url = with_parameter(self.api.base.clone(), "token", &self.api.key);
        let _ = url.set_scheme(&url.scheme().replace("http", "ws"));
        let timeout = self.timeout.map(|timeout| timeout.as_millis().to_string()).unwrap_or_default();
        Created { id: tag.into(), connect_url: with_parameter(url, "timeout", &timeout).into(), live_view_url: None }
    }

    pub async fn release(&self, id: &str) -> Result<(), Failure> {
        let api = &self.api;
        let request = || match api.provider {
            Provider::Browserbase => {
                Some(api.request(Method::POST, &["v1", "sessions", id]).json(&json!({"status": "REQUEST_RELEASE"})))
            }
            Provider::Steel => Some(api.request(Method::POST, &["v1", "sessions", id, "release"]).json(&json!({}))),
            Provider::Kernel => Some(api.request(Method::DELETE, &["browsers", id])),
            Provider::BrowserUse => {
                Some(api.request(Method::PATCH, &["browsers", id]).json(&json!({"action": "stop"})))
            }
            Provider::Browserless => None,
        };
        let attempt = || async {
            let Some(request) = request() else { return Ok(()) };
            match api.send(request.timeout(RELEASE_TIMEOUT)).await {
                Ok(_) | Err(Failure { status: Some(404 | 410), .. }) => Ok(()),
                // A session that ended with its connection may refuse to be released.
                Err(Failure { status: Some(400 | 409), .. })
                    if api.provider == Provider::Browserbase
                        && matches!(browserbase::running(api, id).await, Ok(None)) =>
                {
                    Ok(())
                }
                Err(failure) => Err(failure),
            }
        };
        retrying(attempt).await
    }

    /// Whether [`release_tagged`](Self::release_tagged) works, without which an uncertain create must not be repeated.
    pub fn can_find_by_tag(&self) -> bool {
        self.api.provider != Provider::BrowserUse
    }

    /// Releases the browser that a failed create may have started.
    pub async fn release_tagged(&self, tag: &str) -> Result<(), Failure> {
        let ids = match self.api.provider {
            Provider::Browserbase => browserbase::tagged(&self.api, tag).await?,
            Provider::Steel => vec![tag.to_owned()],
            Provider::Kernel => vec![kernel_name(tag)],
            Provider::BrowserUse | Provider::Browserless => Vec::new(),
        };
        for id in ids {
            self.release(&id).await?;
        }
        Ok(())
    }
}

fn kernel_name(tag: &str) -> String {
    format!("tabhand-{tag}")
}

fn with_parameter(mut url: Url, name: &str, value: &str) -> Url {
    if !value.is_empty() && !url.query_pairs().any(|(present, _)| present == name) {
        url.query_pairs_mut().append_pair(name, value);
    }
    url
}
