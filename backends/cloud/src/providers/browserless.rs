//! Browserless, which starts a browser for each socket and ends it with the socket.

use std::sync::Arc;
use std::time::Duration;

use tabhand_backend::async_trait;

use super::Description;
use crate::api::{Access, Api, with_parameter};
use crate::options::Feature;
use crate::retry::Failure;
use crate::service::{Created, Service};

pub(super) static DESCRIPTION: Description = Description {
    access: Access {
        key_variable: "BROWSERLESS_TOKEN",
        url_variable: "BROWSERLESS_URL",
        hosted_url: "wss://production-sfo.browserless.io",
        key_header: None,
        can_self_host: true,
    },
    features: &[Feature::UserAgent],
    new: |api, options| Ok(Arc::new(Browserless { api, milliseconds: options.timeout_in(Duration::from_millis(1)) })),
};

struct Browserless {
    api: Api,
    milliseconds: Option<u64>,
}

#[async_trait]
impl Service for Browserless {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn create(&self, tag: &str) -> Result<Created, Failure> {
        let mut url = with_parameter(self.api.base.clone(), "token", &self.api.key);
        let _ = url.set_scheme(&url.scheme().replace("http", "ws"));
        let timeout = self.milliseconds.map(|timeout| timeout.to_string()).unwrap_or_default();
        let connect_url = with_parameter(url, "timeout", &timeout).into();
        Ok(Created { id: tag.into(), connect_url, live_view_url: None, reuses_profile: false })
    }

    fn usual_limit(&self) -> Option<Duration> {
        self.milliseconds.is_none().then_some(Duration::from_secs(30))
    }

    async fn find(&self, _: &str) -> Result<Vec<String>, Failure> {
        Ok(Vec::new())
    }

    async fn release(&self, _: &str) -> Result<(), Failure> {
        Ok(())
    }
}
