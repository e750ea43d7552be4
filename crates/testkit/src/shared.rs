//! One Chromium for all the tests of a process. Each session has a context of its own, as each task of a server has.

use std::sync::{Arc, LazyLock, Mutex, Weak};

use tabhand_backend::{BrowserBackend, Connector, Result, SessionOptions, async_trait};
use tabhand_cdp::{CdpConnector, CdpOptions};
use tokio::runtime::{Builder, Runtime};

/// The connection must outlive the runtime of the test that happened to open it.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a runtime"));
/// Its browser exits with the process, when its pipe closes.
static CHROMIUM: LazyLock<CdpConnector> = LazyLock::new(|| CdpConnector::new(CdpOptions::default()));

/// One test's sessions in the shared browser.
#[derive(Default)]
pub(crate) struct SharedChromium(Mutex<Vec<Weak<dyn BrowserBackend>>>);

#[async_trait]
impl Connector for SharedChromium {
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        assert!(options.authorities.is_empty(), "authorities hold for a whole browser: use Backend::connector");
        let session = RUNTIME.spawn(CHROMIUM.connect(options)).await.expect("connecting does not panic")?;
        self.0.lock().unwrap().push(Arc::downgrade(&session));
        Ok(session)
    }

    async fn shutdown(&self) {
        let sessions = std::mem::take(&mut *self.0.lock().unwrap());
        for session in sessions.iter().filter_map(Weak::upgrade) {
            _ = session.close().await;
        }
    }
}
