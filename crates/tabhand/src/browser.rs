//! The entry point of the library.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tabhand_backend::Connector;
use tabhand_core::{Error, ErrorKind, Result, Settings, StorageState, Task, UploadGuard};
use tabhand_tools::{Registry, RegistryOptions, Tailor, Tailored, TaskOptions};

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
    pub(crate) settings: Settings,
    logins: Option<StorageState>,
    registry: Registry,
    #[cfg_attr(not(feature = "mcp"), expect(dead_code, reason = "only the HTTP server changes it"))]
    pub(crate) uploads: UploadGuard,
    tailor: Tailor,
    /// The browsers that tasks have to themselves.
    own_connectors: Arc<Mutex<Vec<Weak<dyn Connector>>>>,
}

/// What a [`Browser`] is made of: the config's values, typed, to change before [`build`](Self::build).
///
/// ```
/// let mut builder = tabhand::Browser::builder(&tabhand::Config::default())?;
/// builder.settings.secrets.push(tabhand::Secret::new("password", "open sesame", &["https://shop.example"])?);
/// builder.registry.tools = tabhand::Toolset::only(&["navigate", "click", "type"])?;
/// let browser = builder.build()?;
/// # Ok::<(), tabhand::Error>(())
/// ```
#[non_exhaustive]
pub struct BrowserBuilder {
    /// The limits, policy and secrets of every task.
    pub settings: Settings,
    /// The registry's tools and limits, and the logins that every task starts with.
    pub registry: RegistryOptions,
    /// A backend of your own, in place of the one that the config names.
    pub connector: Option<Arc<dyn Connector>>,
    config: Config,
    /// The files and folders of a server's other tenants.
    pub(crate) others_paths: Vec<PathBuf>,
}

impl BrowserBuilder {
    /// The browser. Nothing starts yet.
    pub fn build(self) -> Result<Browser> {
        let Self { settings, registry: options, connector, config, others_paths } = self;
        let own_connectors = Arc::<Mutex<Vec<Weak<dyn Connector>>>>::default();
        let (base, is_custom, made) = (config.clone(), connector.is_some(), own_connectors.clone());
        let tailor: Tailor = Arc::new(move |settings, options| {
            let (settings, at_start) = base.for_task(settings, options)?;
            if is_custom && at_start.is_some() {
                let message =
                    "a task's locale, timezone, user_agent and proxy cannot be passed to a connector of your own.";
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            let connector = at_start.as_ref().map(connector::from).transpose()?;
            let mut made = made.lock().unwrap_or_else(PoisonError::into_inner);
            made.retain(|connector| connector.strong_count() > 0);
            made.extend(connector.as_ref().map(Arc::downgrade));
            Ok(Tailored { settings, connector })
        });
        let connector = connector.map_or_else(|| connector::from(&config), Ok)?;
        let logins = options.storage_state.clone();
        let mut for_models = settings.clone();
        let own = config.own_paths().into_iter().chain(options.screenshot_dir.clone()).chain(others_paths);
        #[cfg(feature = "journal")]
        let own = own.chain(options.journal.as_ref().map(|journal| journal.dir.clone()));
        let uploads = for_models.guard_uploads(own).clone();
        Ok(Browser {
            registry: Registry::new(connector.clone(), for_models, options, Some(tailor.clone())),
            connector,
            settings,
            logins,
            uploads,
            tailor,
            own_connectors,
        })
    }
}

/// Logins are left out, since cookies are credentials.
impl fmt::Debug for BrowserBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("BrowserBuilder");
        fields.field("settings", &self.settings).field("tools", &self.registry.tools).finish_non_exhaustive()
    }
}

impl fmt::Debug for Browser {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Browser");
        fields.field("settings", &self.settings).field("registry", &self.registry).finish_non_exhaustive()
    }
}

impl Browser {
    /// A browser on the backend that the config names.
    pub fn new(config: &Config) -> Result<Self> {
        Self::builder(config)?.build()
    }

    /// A browser on a backend of your own. The config's limits, policy and secrets still hold.
    pub fn with_connector(connector: Arc<dyn Connector>, config: &Config) -> Result<Self> {
        BrowserBuilder { connector: Some(connector), ..Self::builder(config)? }.build()
    }

    /// Starts from a config, for a program that has secrets, a policy or tools of its own to add.
    pub fn builder(config: &Config) -> Result<BrowserBuilder> {
        let (settings, registry) = (config.settings()?, config.registry_options()?);
        Ok(BrowserBuilder { settings, registry, connector: None, config: config.clone(), others_paths: Vec::new() })
    }

    /// A new task, with cookies, storage, tabs and refs of its own.
    pub async fn task(&self) -> Result<Task> {
        self.task_with(&TaskOptions::default()).await
    }

    /// A new task with settings, secrets and a login of its own. The settings can only narrow this browser's policy.
    ///
    /// ```
    /// # async fn example(browser: tabhand::Browser) -> tabhand::Result<()> {
    /// let mut options = tabhand::TaskOptions::default();
    /// options.settings.insert("policy.allow".into(), "shop.example".into());
    /// options.secrets.insert("password".into(), tabhand::TaskSecret::new("open sesame", &["https://shop.example"]));
    /// let task = browser.task_with(&options).await?;
    /// # Ok(()) }
    /// ```
    pub async fn task_with(&self, options: &TaskOptions) -> Result<Task> {
        let Tailored { settings, connector } = (self.tailor)(&self.settings, options)?;
        let mut task = Task::new(connector.unwrap_or_else(|| self.connector.clone()), settings);
        if let Some(logins) = options.state.as_ref().or(self.logins.as_ref()) {
            task.load_storage_state(logins).await?;
        }
        Ok(task)
    }

    pub(crate) fn connectors(&self) -> Vec<Arc<dyn Connector>> {
        let own = self.own_connectors.lock().unwrap_or_else(PoisonError::into_inner);
        own.iter().filter_map(Weak::upgrade).chain([self.connector.clone()]).collect()
    }

    /// The tools, for an agent loop.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Ends every call and task, and every process or lease that this browser started.
    pub async fn shutdown(&self) {
        let _ = tokio::time::timeout(GRACE, self.registry.abort()).await;
        for connector in self.connectors() {
            connector.shutdown().await;
        }
    }
}
