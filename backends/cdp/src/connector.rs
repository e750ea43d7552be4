//! Hands out sessions of one shared browser.

use std::sync::Arc;

use tabhand_backend::{BrowserBackend, Connector, Result, SessionOptions, async_trait};
use tokio::sync::Mutex;

use crate::browser::Browser;
use crate::session::Session;
use crate::setup::Place;
use crate::{CdpOptions, discover};

/// Launches one browser, or attaches to one, and gives each session a browser context of its own.
///
/// Nothing starts before the first session. A browser that has died is replaced at the next.
pub struct CdpConnector {
    options: CdpOptions,
    browser: Mutex<Option<Arc<Browser>>>,
}

impl CdpConnector {
    /// A connector that has not started anything yet.
    pub fn new(options: CdpOptions) -> Self {
        Self { options, browser: Mutex::default() }
    }

    /// The running browser, and whether it was started just now.
    async fn browser(&self, session: &SessionOptions) -> Result<(Arc<Browser>, bool)> {
        let mut slot = self.browser.lock().await;
        if let Some(browser) = &*slot {
            if browser.is_alive() {
                return Ok((browser.clone(), false));
            }
            // It must let go of the profile folder first.
            browser.shutdown().await;
        }
        let browser = match &self.options.url {
            Some(url) if discover::is_auto(url) => {
                let url = discover::running_browser(self.options.profile_dir.as_deref()).await?;
                Browser::attach(&url, &CdpOptions { default_context: true, profile_dir: None, ..self.options.clone() })
                    .await?
            }
            Some(url) => Browser::attach(url, &self.options).await?,
            None => Browser::launch(&self.options, session).await?,
        };
        Ok((slot.insert(browser).clone(), true))
    }
}

#[async_trait]
impl Connector for CdpConnector {
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        loop {
            let (browser, is_new) = self.browser(&options).await?;
            match Session::open(browser.clone(), options.clone()).await {
                // It had died, and we had not heard yet.
                Err(_) if !is_new && !browser.is_alive() => {}
                outcome => return Ok(outcome?),
            }
        }
    }

    async fn shutdown(&self) {
        if let Some(browser) = self.browser.lock().await.take() {
            browser.shutdown().await;
        }
    }

    fn process_ids(&self) -> Vec<u32> {
        let browser = self.browser.try_lock().ok().and_then(|browser| browser.clone());
        match browser.as_ref().map(|browser| &browser.setup.place) {
            Some(Place::Launched(process)) => vec![process.id],
            _ => Vec::new(),
        }
    }
}
