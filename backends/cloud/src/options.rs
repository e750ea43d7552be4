//! Which provider to lease from, and with what settings.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// A service that leases browsers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Provider {
    /// Browserbase.
    #[default]
    Browserbase,
    /// Steel.
    Steel,
    /// Kernel.
    Kernel,
    /// Browser Use.
    BrowserUse,
    /// Browserless, hosted or your own.
    Browserless,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] = &[Self::Browserbase, Self::Steel, Self::Kernel, Self::BrowserUse, Self::Browserless];

    /// Its name in a config file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Browserbase => "browserbase",
            Self::Steel => "steel",
            Self::Kernel => "kernel",
            Self::BrowserUse => "browser-use",
            Self::Browserless => "browserless",
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Ignores letter case, spaces, hyphens and underscores. The error lists the known names.
impl FromStr for Provider {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |name: &str| name.replace([' ', '-', '_'], "").to_ascii_lowercase();
        Self::ALL.iter().copied().find(|provider| plain(provider.name()) == plain(text)).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|provider| provider.name()).collect();
            format!("{text:?} is not a cloud provider. Use one of {}.", names.join(", "))
        })
    }
}

/// How a [`CloudConnector`](crate::CloudConnector) leases browsers.
///
/// A setting that the provider lacks is an error at the first connection, not silently ignored.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct CloudOptions {
    /// The service.
    pub provider: Provider,
    /// Its key. By default the value of [`Provider::key_variable`].
    pub api_key: Option<String>,
    /// The address of its API. By default the value of [`Provider::url_variable`], or the hosted service.
    pub base_url: Option<String>,
    /// The Browserbase project. By default the value of `BROWSERBASE_PROJECT_ID`, or the key's own project.
    pub project_id: Option<String>,
    /// Where Browserbase runs the browser, such as `eu-central-1`.
    pub region: Option<String>,
    /// A Browserbase context, in which cookies and storage last from run to run. It serves one session at a time.
    pub context_id: Option<String>,
    /// Routes traffic through the proxies of Browserbase or Browser Use, which are metered.
    pub proxies: bool,
    /// The country of those proxies, such as `DE`. Implies [`proxies`](Self::proxies).
    pub proxy_country: Option<String>,
    /// Your own proxy, such as `http://user:password@host:3128`. Browserbase only.
    pub proxy: Option<String>,
    /// Keeps a Browserbase session running when its connection drops, and reconnects to the same tabs.
    pub keep_alive: bool,
    /// When the provider ends a session by itself. By default the provider decides.
    pub session_timeout: Option<Duration>,
    /// A language tag such as `de-DE`.
    pub locale: Option<String>,
    /// An IANA time zone such as `Europe/Berlin`.
    pub timezone: Option<String>,
    /// Replaces the browser's user agent.
    pub user_agent: Option<String>,
}

/// A setting that not every provider has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feature {
    Project,
    Region,
    Context,
    ProviderProxies,
    OwnProxy,
    KeepAlive,
    UserAgent,
}

impl CloudOptions {
    /// Refuses a setting that is not among those which the provider honours.
    pub(crate) fn check(&self, honoured: &[Feature]) -> tabhand_backend::Result<()> {
        let settings = [
            (Feature::Project, "cloud.project_id", self.project_id.is_some()),
            (Feature::Region, "cloud.region", self.region.is_some()),
            (Feature::Context, "cloud.context_id", self.context_id.is_some()),
            (Feature::ProviderProxies, "cloud.proxies", self.proxies),
            (Feature::ProviderProxies, "cloud.proxy_country", self.proxy_country.is_some()),
            (Feature::OwnProxy, "proxy", self.proxy.is_some()),
            (Feature::KeepAlive, "cloud.keep_alive", self.keep_alive),
            (Feature::UserAgent, "user_agent", self.user_agent.is_some()),
        ];
        match settings.iter().find(|(feature, _, is_set)| *is_set && !honoured.contains(feature)) {
            Some((_, name, _)) => Err(tabhand_backend::Error::Start(format!(
                "{name} has no effect with {}. Remove the setting, or choose another provider.",
                self.provider
            ))),
            None => Ok(()),
        }
    }

    /// The session timeout in whole units, rounded up.
    pub(crate) fn timeout_in(&self, unit: Duration) -> Option<u64> {
        Some(self.session_timeout?.div_duration_f64(unit).ceil() as u64)
    }
}

/// Leaves out the key, the address and the proxy.
impl fmt::Debug for CloudOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CloudOptions")
            .field("provider", &self.provider)
            .field("region", &self.region)
            .field("keep_alive", &self.keep_alive)
            .finish_non_exhaustive()
    }
}
