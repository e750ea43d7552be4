//! The entry point of the library.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tabhand_backend::Connector;
use tabhand_core::{Result, Settings, StorageState, Task};
use tabhand_tools::{Registry, RegistryOptions};

use crate::{Config, connector};

/// How long tasks may take to close in good order, before the connector ends them anyway.
const GRACE: Duration = Duration::from_secs(1);

/// A browser on the configured backend, shared by any number of isolated tasks. Clones share it.
///
/// Nothing starts before the first call. Await [`shutdown`](Self::shutdown) before the program ends, which releases
/// paid sessions at once.
#[derive(Clone)]
pub struct Browser {
    connector: Arc<dyn Connector>,
    settings: Settings,
    logins: Option<StorageState>,
    registry: Registry,
}

impl Browser {
    /// A browser on the backend that the config names.
    pub fn new(config: &Config) -> Result<Self> {
        Self::with_connector(connector::from(config)?, config)
    }

    /// A browser on a backend of your own. The config's limits, policy and secrets still hold.
    pub fn with_connector(connector: Arc<dyn Connector>, config: &Config) -> Result<Self> {
        let (settings, options): (Settings, RegistryOptions) = (config.settings()?, config.registry_options()?);
        let logins = options.storage_state.clone();
        let mut for_models = settings.clone();
        for_models.upload_dirs.get_or_insert_with(default_upload_dirs);
        Ok(Self { registry: Registry::new(connector.clone(), for_models, options), connector, settings, logins })
    }

    /// A new task, with cookies, storage, tabs and refs of its own.
    pub async fn task(&self) -> Result<Task> {
        let mut task = Task::new(self.connector.clone(), self.settings.clone());
        if let Some(logins) = &self.logins {
            task.load_storage_state(logins).await?;
        }
        Ok(task)
    }

    /// The tools, for an agent loop.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Ends every task, and every process or lease that this browser started.
    pub async fn shutdown(&self) {
        let _ = tokio::time::timeout(GRACE, self.registry.shutdown()).await;
        self.connector.shutdown().await;
    }
}

/// The working directory, unless it holds the user's home: desktop apps start their MCP servers there.
fn default_upload_dirs() -> Vec<PathBuf> {
    let too_wide = |folder: &PathBuf| {
        folder.parent().is_none() || std::env::home_dir().is_some_and(|home| home.starts_with(folder))
    };
    std::env::current_dir().into_iter().filter(|folder| !too_wide(folder)).collect()
}
