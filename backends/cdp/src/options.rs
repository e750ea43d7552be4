//! Which browser to use, and how it presents itself.

use std::fmt;
use std::path::PathBuf;

/// How a [`CdpConnector`](crate::CdpConnector) gets its browser. The default launches a local one, headless.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct CdpOptions {
    /// The executable, as a path or a name on `PATH`. By default Chromium, Chrome or Edge is looked for.
    pub browser: Option<PathBuf>,
    /// Shows the browser's window.
    pub headed: bool,
    /// More command-line arguments for the browser.
    pub args: Vec<String>,
    /// A language tag such as `de-DE`.
    pub locale: Option<String>,
    /// An IANA time zone such as `Europe/Berlin`.
    pub timezone: Option<String>,
    /// Replaces the browser's user agent.
    pub user_agent: Option<String>,
    /// A proxy such as `http://user:password@host:3128` or `socks5://host:1080`.
    pub proxy: Option<String>,
    /// A folder in which cookies and storage last from run to run. It serves one session at a time.
    pub profile_dir: Option<PathBuf>,
    /// The `ws`, `wss`, `http` or `https` URL of a running browser to attach to, instead of launching one.
    ///
    /// `auto` finds the browser that the person is using, in its usual profile folder or in
    /// [`profile_dir`](Self::profile_dir), and implies [`default_context`](Self::default_context).
    pub url: Option<String>,
    /// Names and values of headers to send to [`url`](Self::url).
    pub headers: Vec<(String, String)>,
    /// Uses the cookies and storage of the browser at [`url`](Self::url) instead of a fresh context, and so serves one
    /// session at a time.
    pub default_context: bool,
    /// With [`default_context`](Self::default_context), works in the browser's first open tab instead of a new one, and
    /// leaves it open. This is for sharing a tab with Hermes Agent, whose stand-ins for dialogs then count as dialogs.
    pub first_tab: bool,
}

/// Leaves out the URL, the headers and the proxy, which may hold keys.
impl fmt::Debug for CdpOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CdpOptions")
            .field("browser", &self.browser)
            .field("headed", &self.headed)
            .field("profile_dir", &self.profile_dir)
            .finish_non_exhaustive()
    }
}
