//! The WebDriver BiDi backend of tabhand.

mod options;

use std::sync::Arc;

pub use options::WebDriverOptions;
use tabhand_backend::{BrowserBackend, Connector, Error, Result, SessionOptions, async_trait};

/// Opens one WebDriver session for each task.
#[derive(Debug)]
pub struct WebDriverConnector {
    options: WebDriverOptions,
}

impl WebDriverConnector {
    /// Starts nothing until the first session is asked for.
    pub fn new(options: WebDriverOptions) -> Self {
        Self { options }
    }
}

#[async_trait]
impl Connector for WebDriverConnector {
    async fn connect(&self, _options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        Err(Error::Start(format!("this build cannot open WebDriver sessions with {:?}", self.options)))
    }

    async fn shutdown(&self) {}
}
