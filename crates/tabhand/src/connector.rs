//! The one place that knows every backend.

use std::sync::Arc;

use tabhand_backend::Connector;
use tabhand_core::{Error, ErrorKind, Result};

use crate::Config;

pub(crate) fn from(config: &Config) -> Result<Arc<dyn Connector>> {
    match config.text("backend").unwrap_or_default().as_str() {
        #[cfg(feature = "cdp")]
        "cdp" => cdp(config),
        #[cfg(feature = "webdriver")]
        "webdriver" => Ok(webdriver(config)),
        #[cfg(feature = "cloud")]
        "cloud" => cloud(config),
        backend => {
            let message = format!("this build has no {backend} backend. Build tabhand with the feature {backend:?}.");
            Err(Error::new(ErrorKind::Unsupported, message))
        }
    }
}

#[cfg(feature = "cdp")]
fn cdp(config: &Config) -> Result<Arc<dyn Connector>> {
    let mut options = tabhand_cdp::CdpOptions::default();
    options.browser = config.path("browser");
    options.headed = config.flag("headed");
    options.args = config.list("args");
    options.locale = config.text("locale");
    options.timezone = config.text("timezone");
    options.user_agent = config.text("user_agent");
    options.proxy = config.text("proxy");
    options.profile_dir = config.path("cdp.profile_dir");
    options.url = config.text("cdp.url");
    options.default_context = config.flag("cdp.default_context");
    options.first_tab = config.flag("cdp.first_tab");
    for line in config.text("cdp.headers").iter().flat_map(|headers| headers.lines()) {
        let (name, value) = line.split_once(':').ok_or_else(|| {
            Error::new(ErrorKind::Argument, "TABHAND_CDP_HEADERS needs one `Name: value` on each line.")
        })?;
        options.headers.push((name.trim().into(), value.trim().into()));
    }
    Ok(Arc::new(tabhand_cdp::CdpConnector::new(options)))
}

#[cfg(feature = "webdriver")]
fn webdriver(config: &Config) -> Arc<dyn Connector> {
    let mut options = tabhand_webdriver::WebDriverOptions::default();
    options.browser = config.path("browser");
    options.headed = config.flag("headed");
    options.args = config.list("args");
    options.locale = config.text("locale");
    options.timezone = config.text("timezone");
    options.user_agent = config.text("user_agent");
    options.proxy = config.text("proxy");
    options.browser_name = config.text("webdriver.browser_name");
    options.driver = config.path("webdriver.driver");
    options.url = config.text("webdriver.url");
    options.capabilities =
        config.text("webdriver.capabilities").and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    Arc::new(tabhand_webdriver::WebDriverConnector::new(options))
}

#[cfg(feature = "cloud")]
fn cloud(config: &Config) -> Result<Arc<dyn Connector>> {
    let mut options = tabhand_cloud::CloudOptions::default();
    let provider = config.text("cloud.provider").unwrap_or_default().parse();
    options.provider = provider.map_err(|why: String| Error::new(ErrorKind::Argument, why))?;
    options.locale = config.text("locale");
    options.timezone = config.text("timezone");
    options.user_agent = config.text("user_agent");
    options.proxy = config.text("proxy");
    options.api_key = config.text("cloud.api_key");
    options.base_url = config.text("cloud.base_url");
    options.project_id = config.text("cloud.project_id");
    options.region = config.text("cloud.region");
    options.context_id = config.text("cloud.context_id");
    options.proxies = config.flag("cloud.proxies");
    options.proxy_country = config.text("cloud.proxy_country");
    options.keep_alive = config.flag("cloud.keep_alive");
    options.session_timeout = config.duration("cloud.session_timeout");
    Ok(Arc::new(tabhand_cloud::CloudConnector::new(options)))
}
