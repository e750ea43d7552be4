//! What the rest of this crate needs from a provider. Each has its own file in `providers`.

use std::time::Duration;

use reqwest::RequestBuilder;
use serde_json::Value;
use tabhand_backend::{TabId, async_trait};
use tabhand_cdp::hosted::Files;

use crate::api::Api;
use crate::retry::{Failure, retrying};

/// A release holds up the program's exit, so it gets less time than other requests.
pub(crate) const RELEASE_TIMEOUT: Duration = Duration::from_secs(10);

/// A browser that a provider has started for us.
pub(crate) struct Created {
    pub id: String,
    /// A secret.
    pub connect_url: String,
    pub live_view_url: Option<String>,
    /// Its default context may hold what an earlier session left.
    pub reuses_profile: bool,
}

impl Created {
    /// Reads the answer to a create request, given the names of its fields.
    pub fn read(reply: &Value, id: &str, connect_url: &str, live_view_url: Option<&str>) -> Result<Self, Failure> {
        let text = |field: &str| reply[field].as_str().map(String::from);
        Ok(Self {
            id: text(id).ok_or_else(|| Failure::unanswered("its answer names no session".into(), true))?,
            // Without a URL the connection fails, and the browser is then released like any other.
            connect_url: text(connect_url).unwrap_or_default(),
            live_view_url: live_view_url.and_then(text),
            reuses_profile: false,
        })
    }
}

#[async_trait]
pub(crate) trait Service: Send + Sync {
    fn api(&self) -> &Api;

    /// How long the provider lets a session last, where that is known and no setting has changed it.
    fn usual_limit(&self) -> Option<std::time::Duration> {
        None
    }

    /// Finds out what kind of server this is, and refuses settings that it would ignore. Runs before each create.
    ///
    /// Returns why tasks must take turns, with the next step, if they must.
    async fn prepare(&self) -> tabhand_backend::Result<Option<&'static str>> {
        Ok(None)
    }

    /// One attempt. `tag` is a new UUID, by which the browser can be found if the answer is lost.
    async fn create(&self, tag: &str) -> Result<Created, Failure>;

    /// What to release, to end a browser that a failed create with this tag may have started.
    async fn find(&self, tag: &str) -> Result<Vec<String>, Failure>;

    /// Ends a browser. One that is gone already is no failure.
    async fn release(&self, id: &str) -> Result<(), Failure>;

    /// The provider's way of moving a session's files.
    fn files(&self, _id: &str) -> Option<Box<dyn Files>> {
        None
    }

    /// Where to connect after a dropped connection, if the browser is still there.
    async fn reconnect_url(&self, _browser: &Created) -> Option<String> {
        None
    }

    async fn live_view_url(&self, browser: &Created, _tab: Option<&TabId>) -> Result<Option<String>, Failure> {
        Ok(browser.live_view_url.clone())
    }
}

/// Sends a request that ends a browser, with retries.
pub(crate) async fn send_release(api: &Api, request: impl Fn() -> RequestBuilder) -> Result<(), Failure> {
    match retrying(|| api.send(request().timeout(RELEASE_TIMEOUT))).await {
        Ok(_) | Err(Failure { status: Some(404 | 410), .. }) => Ok(()),
        Err(failure) => Err(failure),
    }
}
