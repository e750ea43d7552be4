//! What a service that leases out browsers must provide.

use std::path::Path;

use tabhand_backend::{Result, TabId, async_trait};
use tabhand_rpc::Transport;

/// What the service adds to plain CDP.
#[async_trait]
pub trait Host: Send + Sync {
    /// The service's way of moving files. Without one, uploads go through the page and downloads are refused.
    fn files(&self) -> Option<&dyn Files>;

    /// Opens another connection to the same browser after one has dropped, if the browser is still there.
    async fn reconnect(&self) -> Option<Transport>;

    /// What to tell the user if the browser has gone now, such as the setting that ends a session at this age.
    fn advice_on_loss(&self) -> Option<String> {
        None
    }

    /// Whether the default context may hold what an earlier session left, so that this one needs a fresh context.
    fn reuses_profile(&self) -> bool;

    /// Where a person can watch the browser, and this tab if the service has a view of each.
    async fn live_view_url(&self, tab: Option<&TabId>) -> Result<Option<String>>;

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
