//! Browserbase, as `@browserbasehq/sdk` and its guides describe it.

mod files;

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::{Error, Result, TabId, async_trait};
use tabhand_cdp::Proxy;
use tabhand_cdp::hosted::Files;

use super::Description;
use crate::CloudOptions;
use crate::api::{self, Access, Api};
use crate::options::Feature;
use crate::retry::{Failure, retrying};
use crate::service::{Created, RELEASE_TIMEOUT, Service};

pub(super) static DESCRIPTION: Description = Description {
    access: Access {
        key_variable: "BROWSERBASE_API_KEY",
        url_variable: "BROWSERBASE_BASE_URL",
        hosted_url: "https://api.browserbase.com",
        key_header: Some(("x-bb-api-key", "")),
        can_self_host: false,
    },
    features: &[
        Feature::Project,
        Feature::Region,
        Feature::Context,
        Feature::ProviderProxies,
        Feature::OwnProxy,
        Feature::KeepAlive,
        Feature::UserAgent,
    ],
    new: |api, options| {
        Ok(Arc::new(Browserbase {
            api,
            body: create_body(options)?,
            keep_alive: options.keep_alive,
            has_context: options.context_id.is_some(),
        }))
    },
};

/// The key of our entry in a session's metadata.
const TAG: &str = "tabhand";
const TIMEOUT_SECONDS: std::ops::RangeInclusive<u64> = 60..=21_600;
/// A context is saved "some seconds" after its session ends, and nothing in the API says when.
const CONTEXT_SAVE_TIME: Duration = Duration::from_secs(5);
const ONE_CONTEXT: &str = "a persistent context serves one task at a time, since tasks may not share cookies. Close \
                           the other task, or run without a context.";

struct Browserbase {
    api: Api,
    /// The body of a create request, less its tag.
    body: Value,
    keep_alive: bool,
    has_context: bool,
}

fn create_body(options: &CloudOptions) -> Result<Value> {
    let mut body = json!({});
    if let Some(project) = api::setting(options.project_id.as_ref(), "BROWSERBASE_PROJECT_ID") {
        body["projectId"] = project.into();
    }
    if let Some(region) = &options.region {
        body["region"] = region.trim().to_ascii_lowercase().into();
    }
    if let Some(context) = &options.context_id {
        body["browserSettings"] = json!({"context": {"id": context.trim(), "persist": true}});
    }
    if options.keep_alive {
        body["keepAlive"] = true.into();
    }
    if let Some(seconds) = options.session_timeout.map(|timeout| timeout.as_secs()) {
        if !TIMEOUT_SECONDS.contains(&seconds) {
            return Err(Error::Start(format!(
                "browserbase needs a session timeout of 60 to 21600 seconds, not {seconds}."
            )));
        }
        body["timeout"] = seconds.into();
    }
    match (&options.proxy, &options.proxy_country, options.proxies) {
        (None, None, false) => {}
        (None, None, true) => body["proxies"] = true.into(),
        (None, Some(country), _) => {
            let country = country.trim().to_ascii_uppercase();
            body["proxies"] = json!([{"type": "browserbase", "geolocation": {"country": country}}]);
        }
        (Some(own), None, false) => {
            let Proxy { server, credentials, .. } = Proxy::parse(own)?;
            body["proxies"] = match credentials {
                Some((name, password)) => {
                    json!([{"type": "external", "server": server, "username": name, "password": password}])
                }
                None => json!([{"type": "external", "server": server}]),
            };
        }
        (Some(_), ..) => return Err(Error::Start("both your own proxy and browserbase's are set. Choose one.".into())),
    }
    Ok(body)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    id: String,
    status: String,
    connect_url: Option<String>,
    #[serde(default)]
    user_metadata: Value,
}

impl Session {
    fn is_running(&self) -> bool {
        matches!(self.status.as_str(), "PENDING" | "RUNNING")
    }
}

impl Browserbase {
    /// The session, unless it has ended.
    async fn running(&self, id: &str) -> Result<Option<Session>, Failure> {
        let session = retrying(|| self.api.json(self.api.request(Method::GET, &["v1", "sessions", id]))).await?;
        Ok(Some(session).filter(Session::is_running))
    }
}

#[async_trait]
impl Service for Browserbase {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn prepare(&self) -> Result<Option<&'static str>> {
        Ok(self.has_context.then_some(ONE_CONTEXT))
    }

    async fn create(&self, tag: &str) -> Result<Created, Failure> {
        let mut body = self.body.clone();
        body["userMetadata"] = json!({TAG: tag});
        let reply = self.api.json(self.api.request(Method::POST, &["v1", "sessions"]).json(&body)).await?;
        Created::read(&reply, "id", "connectUrl", None)
    }

    async fn find(&self, tag: &str) -> Result<Vec<String>, Failure> {
        let query = [("q", format!("user_metadata['{TAG}']:'{tag}'"))];
        let found: Vec<Session> =
            retrying(|| self.api.json(self.api.request(Method::GET, &["v1", "sessions"]).query(&query))).await?;
        // Checked again here, since a search that matched too much would end other people's sessions.
        let ours = found.into_iter().filter(|session| session.is_running() && session.user_metadata[TAG] == tag);
        Ok(ours.map(|session| session.id).collect())
    }

    async fn release(&self, id: &str) -> Result<(), Failure> {
        let attempt = || async {
            let request =
                self.api.request(Method::POST, &["v1", "sessions", id]).json(&json!({"status": "REQUEST_RELEASE"}));
            match self.api.send(request.timeout(RELEASE_TIMEOUT)).await {
                Ok(_) | Err(Failure { status: Some(404 | 410), .. }) => Ok(()),
                // A session that ended with its connection may refuse to be released.
                Err(Failure { status: Some(400 | 409), .. }) if matches!(self.running(id).await, Ok(None)) => Ok(()),
                Err(failure) => Err(failure),
            }
        };
        retrying(attempt).await?;
        // The wait is here and not before the next create, which may be another process's.
        if self.has_context {
            tokio::time::sleep(CONTEXT_SAVE_TIME).await;
        }
        Ok(())
    }

    fn files(&self, id: &str) -> Option<Box<dyn Files>> {
        Some(Box::new(files::Storage::new(self.api.clone(), id.into())))
    }

    async fn reconnect_url(&self, browser: &Created) -> Option<String> {
        if !self.keep_alive {
            return None;
        }
        Some(self.running(&browser.id).await.ok()??.connect_url.unwrap_or_else(|| browser.connect_url.clone()))
    }

    /// The session's own view shows its first tab, which is not the task's.
    async fn live_view_url(&self, browser: &Created, tab: Option<&TabId>) -> Result<Option<String>, Failure> {
        let path = ["v1", "sessions", &browser.id, "debug"];
        let session: Value = retrying(|| self.api.json(self.api.request(Method::GET, &path))).await?;
        let mut pages = session["pages"].as_array().into_iter().flatten();
        let page = tab.and_then(|tab| pages.find(|page| page["id"] == tab.0));
        Ok(page.unwrap_or(&session)["debuggerFullscreenUrl"].as_str().map(String::from))
    }
}
