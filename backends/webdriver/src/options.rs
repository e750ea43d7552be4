//! Which browser to drive, and how to start it.

use std::fmt;
use std::path::PathBuf;

/// The settings of a [`WebDriverConnector`](crate::WebDriverConnector). The default finds a local Chromium or Firefox.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct WebDriverOptions {
    /// The browser's executable, whose name tells Firefox from Chromium. With [`url`](Self::url), a path on the server.
    pub browser: Option<PathBuf>,
    /// The browser to ask a server for, such as `chrome` (the default), `firefox`, `MicrosoftEdge`, `webkit` or
    /// `safari`.
    ///
    /// Without a server, it says which browser to look for.
    pub browser_name: Option<String>,
    /// The driver's executable. By default it is looked for on `PATH`, then in
    /// `~/.cache/tabhand/bin`.
    pub driver: Option<PathBuf>,
    /// A running WebDriver server or Selenium Grid, to use instead of starting a driver. It may hold a password.
    pub url: Option<String>,
    /// Shows the browser's windows.
    pub headed: bool,
    /// More arguments for the browser.
    pub args: Vec<String>,
    /// A language tag such as `de-DE`.
    pub locale: Option<String>,
    /// An IANA time zone such as `Europe/Berlin`.
    pub timezone: Option<String>,
    /// Replaces the browser's own user agent.
    pub user_agent: Option<String>,
    /// An `http`, `socks4` or `socks5` proxy, such as `http://proxy.test:3128`.
    pub proxy: Option<String>,
    /// More capabilities to ask for, such as a device farm's `sauce:options`. They may hold a key.
    ///
    /// Objects are merged with tabhand's and lists are added to. `webSocketUrl: false` chooses classic WebDriver.
    pub capabilities: serde_json::Map<String, serde_json::Value>,
}

// By hand, because the two URLs and the capabilities may hold passwords.
impl fmt::Debug for WebDriverOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("WebDriverOptions")
            .field("browser", &self.browser)
            .field("browser_name", &self.browser_name)
            .field("driver", &self.driver)
            .field("headed", &self.headed)
            .finish_non_exhaustive()
    }
}
