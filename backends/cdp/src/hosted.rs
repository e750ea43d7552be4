//! Drives a browser that a service leases out for one session.

use std::path::Path;
use std::sync::Arc;

use tabhand_backend::{BrowserBackend, Result, SessionOptions, async_trait};
use tabhand_rpc::Transport;

use crate::CdpOptions;
use crate::browser::{Browser, Place};
pub use crate::endpoint::dial;
use crate::session::Session;

/// What the service adds to plain CDP.
#[async_trait]
pub trait Host: Send + Sync {
    /// The service's way of moving files. Without one, uploads go through the page and downloads are refused.
    fn files(&self) -> Option<&dyn Files>;

    /// Opens another connection to the same browser after one has dropped, if the browser is still there.
    async fn reconnect(&self) -> Option<Transport>;

    /// Where a person can watch the browser.
    async fn live_view_url(&self) -> Result<Option<String>>;

    /// Gives the browser back. Called when the session is closed, dropped or lost, perhaps more than once.
    async fn release(&self) -> Result<()>;
}

/// Moves files between this machine and the browser's.
#[async_trait]
pub trait Files: Send + Sync {
    /// The folder on the browser's machine that downloads must be sent to.
    fn download_folder(&self) -> &str;

    /// Copies a local file to the browser's machine, and returns its path there.
    async fn upload(&self, file: &Path) -> Result<String>;

    /// Copies a finished download, known by its suggested name and its size, to a local path.
    async fn download(&self, name: &str, bytes: u64, to: &Path) -> Result<(), String>;
}

/// Opens the one session of a leased browser, in its default context, where the service keeps cookies and proxies.
///
/// Of `options`, only the locale, the time zone and the user agent apply.
pub async fn connect(
    transport: Transport,
    host: Arc<dyn Host>,
    options: &CdpOptions,
    session: SessionOptions,
) -> Result<Arc<dyn BrowserBackend>> {
    let browser = Browser::over(transport, Place::Hosted(host), options, None);
    Ok(Session::open(browser, session).await?)
}
