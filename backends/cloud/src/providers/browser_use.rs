//! Browser Use, as version 3 of `browser-use-sdk` describes it. Its browsers ignore a user agent that is set over CDP.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tabhand_backend::{Result, async_trait};

use super::Description;
use crate::CloudOptions;
use crate::api::{Access, Api};
use crate::options::Feature;
use crate::retry::{Failure, retrying};
use crate::service::{Created, Service, send_release};

pub(super) static DESCRIPTION: Description = Description {
    access: Access {
        key_variable: "BROWSER_USE_API_KEY",
        url_variable: "BROWSER_USE_BASE_URL",
        hosted_url: "https://api.browser-use.com/api/v3",
        key_header: Some(("x-browser-use-api-key", "")),
        can_self_host: false,
    },
    features: &[Feature::ProviderProxies],
    new,
};

/// The key of our entry in a browser's metadata.
const TAG: &str = "tabhand";
const PAGE_SIZE: usize = 100;
/// More browsers than any plan runs at once.
const MAX_PAGES: usize = 50;

struct BrowserUse {
    api: Api,
    /// The body of a create request, less its tag.
    body: Value,
}

fn new(api: Api, options: &CloudOptions) -> Result<Arc<dyn Service>> {
    let country = options.proxy_country.as_deref().or(options.proxies.then_some("us"));
    // Left out, these two mean a metered proxy and a size that CDP cannot change.
    let mut body = json!({"proxyCountryCode": country.map(|code| code.trim().to_lowercase()), "allowResizing": true});
    if let Some(minutes) = options.timeout_in(Duration::from_secs(60)) {
        body["timeout"] = minutes.into();
    }
    Ok(Arc::new(BrowserUse { api, body }))
}

#[async_trait]
impl Service for BrowserUse {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn create(&self, tag: &str) -> Result<Created, Failure> {
        let mut body = self.body.clone();
        body["metadata"] = json!({TAG: tag});
        let reply = self.api.json(self.api.request(Method::POST, &["browsers"]).json(&body)).await?;
        Created::read(&reply, "id", "cdpUrl", Some("liveUrl"))
    }

    /// The SDK does not say how a filter on metadata is written, so the tag is compared here.
    async fn find(&self, tag: &str) -> Result<Vec<String>, Failure> {
        let mut ids = Vec::new();
        for page in 1..=MAX_PAGES {
            let query = json!({"filterBy": "active", "pageSize": PAGE_SIZE, "pageNumber": page});
            let list: Value =
                retrying(|| self.api.json(self.api.request(Method::GET, &["browsers"]).query(&query))).await?;
            let browsers = list["items"].as_array().map_or(&[][..], Vec::as_slice);
            let ours = browsers.iter().filter(|browser| browser["metadata"][TAG] == tag);
            ids.extend(ours.filter_map(|browser| browser["id"].as_str().map(String::from)));
            if browsers.len() < PAGE_SIZE {
                break;
            }
        }
        Ok(ids)
    }

    async fn release(&self, id: &str) -> Result<(), Failure> {
        send_release(&self.api, || self.api.request(Method::PATCH, &["browsers", id]).json(&json!({"action": "stop"})))
            .await
    }
}
