//! The backends that one test body can run on.

use std::sync::Arc;

use tabhand_backend::Connector;
use tabhand_cdp::{CdpConnector, CdpOptions};
use tabhand_webdriver::{WebDriverConnector, WebDriverOptions};

/// A backend and its browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    /// A local Chromium over CDP.
    Cdp,
    /// A local Chromium through chromedriver.
    WebDriverChromium,
    /// A local Firefox through geckodriver.
    WebDriverFirefox,
}

impl Backend {
    /// Every backend.
    pub const ALL: &[Self] = &[Self::Cdp, Self::WebDriverChromium, Self::WebDriverFirefox];

    /// The one that `TABHAND_TEST_BACKEND` names, or CDP.
    pub fn chosen() -> Self {
        let Ok(name) = std::env::var("TABHAND_TEST_BACKEND") else { return Self::Cdp };
        let names: Vec<_> = Self::ALL.iter().map(|backend| backend.name()).collect();
        let known = Self::ALL.iter().find(|backend| backend.name() == name);
        *known.unwrap_or_else(|| panic!("TABHAND_TEST_BACKEND is {name:?}, and must be one of {names:?}"))
    }

    /// Its name in `TABHAND_TEST_BACKEND`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cdp => "cdp",
            Self::WebDriverChromium => "webdriver-chromium",
            Self::WebDriverFirefox => "webdriver-firefox",
        }
    }

    /// A new connector, which ends its browsers when dropped.
    pub async fn connector(self) -> Arc<dyn Connector> {
        match self {
            Self::Cdp => Arc::new(CdpConnector::new(CdpOptions::default())),
            Self::WebDriverChromium => webdriver("chrome"),
            Self::WebDriverFirefox => webdriver("firefox"),
        }
    }
}

fn webdriver(browser: &str) -> Arc<dyn Connector> {
    let mut options = WebDriverOptions::default();
    options.browser_name = Some(browser.into());
    Arc::new(WebDriverConnector::new(options))
}

/// A new connector for the [chosen](Backend::chosen) backend.
pub async fn connector() -> Arc<dyn Connector> {
    Backend::chosen().connector().await
}
