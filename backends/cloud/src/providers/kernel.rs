//! Kernel, as `@onkernel/sdk` describes it.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use tabhand_backend::async_trait;

use super::Description;
use crate::api::{Access, Api};
use crate::options::Feature;
use crate::retry::Failure;
use crate::service::{Created, Service, send_release};

pub(super) static DESCRIPTION: Description = Description {
    access: Access {
        key_variable: "KERNEL_API_KEY",
        url_variable: "KERNEL_BASE_URL",
        hosted_url: "https://api.onkernel.com",
        key_header: Some(("authorization", "Bearer ")),
        can_self_host: false,
    },
    features: &[Feature::UserAgent],
    new: |api, options| Ok(Arc::new(Kernel { api, idle_seconds: options.timeout_in(Duration::from_secs(1)) })),
};

struct Kernel {
    api: Api,
    idle_seconds: Option<u64>,
}

/// A browser can be deleted by the name that its creator gave it.
fn name(tag: &str) -> String {
    format!("tabhand-{tag}")
}

#[async_trait]
impl Service for Kernel {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn create(&self, tag: &str) -> Result<Created, Failure> {
        let mut body = json!({"name": name(tag)});
        if let Some(seconds) = self.idle_seconds {
            body["timeout_seconds"] = seconds.into();
        }
        let reply = self.api.json(self.api.request(Method::POST, &["browsers"]).json(&body)).await?;
        Created::read(&reply, "session_id", "cdp_ws_url", Some("browser_live_view_url"))
    }

    async fn find(&self, tag: &str) -> Result<Vec<String>, Failure> {
        Ok(vec![name(tag)])
    }

    async fn release(&self, id: &str) -> Result<(), Failure> {
        send_release(&self.api, || self.api.request(Method::DELETE, &["browsers", id])).await
    }
}
