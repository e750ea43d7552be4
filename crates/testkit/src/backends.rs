//! The backends that one test body can run on.

use std::sync::Arc;

use tabhand_backend::{BrowserBackend, Connector, Result, SessionOptions, async_trait};
use tabhand_cdp::{CdpConnector, CdpOptions};
use tabhand_cloud::{CloudConnector, Provider};
use tabhand_webdriver::{WebDriverConnector, WebDriverOptions};

use crate::cloud::StandIn;
use crate::shared::SharedChromium;

/// A backend and its browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    /// A local Chromium over CDP.
    Cdp,
    /// A local Chromium through chromedriver.
    WebDriverChromium,
    /// A local Firefox through geckodriver.
    WebDriverFirefox,
    /// A local Chromium through chromedriver, with BiDi off.
    ClassicChromium,
    /// A local WebKitGTK, which has no BiDi.
    WebKit,
    /// A Chromium leased from the Browserbase stand-in.
    Cloud,
}

impl Backend {
    /// Every backend.
    pub const ALL: &[Self] =
        &[Self::Cdp, Self::WebDriverChromium, Self::WebDriverFirefox, Self::ClassicChromium, Self::WebKit, Self::Cloud];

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
            Self::ClassicChromium => "classic-chromium",
            Self::WebKit => "webkit",
            Self::Cloud => "cloud",
        }
    }

    /// A connector whose sessions open in a browser that other tests use too, if the backend can share one.
    pub async fn shared(self) -> Arc<dyn Connector> {
        if self == Self::Cdp { Arc::new(SharedChromium::default()) } else { self.connector().await }
    }

    /// A new connector, which ends its browsers when dropped.
    pub async fn connector(self) -> Arc<dyn Connector> {
        match self {
            Self::Cdp => Arc::new(CdpConnector::new(CdpOptions::default())),
            Self::WebDriverChromium => webdriver("chrome", true),
            Self::WebDriverFirefox => webdriver("firefox", true),
            Self::ClassicChromium => webdriver("chrome", false),
            Self::WebKit => webdriver("webkit", false),
            Self::Cloud => {
                let stand_in = StandIn::start().await;
                Arc::new(StandInConnector {
                    connector: CloudConnector::new(stand_in.options(Provider::Browserbase)),
                    _stand_in: stand_in,
                })
            }
        }
    }
}

/// Keeps the stand-in running for as long as its connector lives.
struct StandInConnector {
    connector: CloudConnector,
    _stand_in: StandIn,
}

#[async_trait]
impl Connector for StandInConnector {
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        self.connector.connect(options).await
    }

    async fn shutdown(&self) {
        self.connector.shutdown().await;
    }
}

fn webdriver(browser: &str, bidi: bool) -> Arc<dyn Connector> {
    let mut options = WebDriverOptions::default();
    options.browser_name = Some(browser.into());
    options.capabilities.insert("webSocketUrl".into(), bidi.into());
    Arc::new(WebDriverConnector::new(options))
}

/// A [shared](Backend::shared) connector for the [chosen](Backend::chosen) backend.
pub async fn connector() -> Arc<dyn Connector> {
    Backend::chosen().shared().await
}
