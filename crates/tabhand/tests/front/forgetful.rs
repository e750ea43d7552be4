//! A backend of a program's own. It passes the work on to a real one, and can be made to hide its cookies.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tabhand::backend::{
    BrowserBackend, Capabilities, Connector, Cookie, Error, Evaluation, Events, FrameId, Input, Navigation, Rect,
    Result, SessionOptions, TabId, async_trait,
};

pub struct Forgetful<T: ?Sized> {
    inner: Arc<T>,
    /// Makes every read of the cookies fail.
    pub hides_cookies: Arc<AtomicBool>,
}

pub async fn connector() -> Arc<Forgetful<dyn Connector>> {
    Arc::new(Forgetful { inner: tabhand_testkit::backends::connector().await, hides_cookies: Arc::default() })
}

#[async_trait]
impl Connector for Forgetful<dyn Connector> {
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        let inner = self.inner.connect(options).await?;
        Ok(Arc::new(Forgetful { inner, hides_cookies: self.hides_cookies.clone() }))
    }

    async fn shutdown(&self) {
        self.inner.shutdown().await;
    }
}

#[async_trait]
impl BrowserBackend for Forgetful<dyn BrowserBackend> {
    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        let real = self.inner.capabilities();
        (capabilities.insert_text, capabilities.storage_access) = (real.insert_text, real.storage_access);
        capabilities
    }

    fn events(&self) -> Option<Events> {
        self.inner.events()
    }

    async fn open_tab(&self) -> Result<TabId> {
        self.inner.open_tab().await
    }

    async fn activate_tab(&self, tab: &TabId) -> Result<()> {
        self.inner.activate_tab(tab).await
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        self.inner.close_tab(tab).await
    }

    async fn navigate(&self, tab: &TabId, to: Navigation) -> Result<()> {
        self.inner.navigate(tab, to).await
    }

    async fn call(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        self.inner.call(frame, method, json).await
    }

    async fn reveal(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>> {
        self.inner.reveal(frame).await
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        self.inner.evaluate(frame, expression, format).await
    }

    async fn input(&self, tab: &TabId, frame: &FrameId, events: &[Input]) -> Result<()> {
        self.inner.input(tab, frame, events).await
    }

    async fn set_files(&self, frame: &FrameId, files: &[PathBuf]) -> Result<()> {
        self.inner.set_files(frame, files).await
    }

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        self.inner.answer_dialog(tab, accept, text).await
    }

    async fn screenshot(&self, tab: &TabId, part: Option<Rect>) -> Result<Vec<u8>> {
        self.inner.screenshot(tab, part).await
    }

    async fn print(&self, tab: &TabId) -> Result<Vec<u8>> {
        self.inner.print(tab).await
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        if self.hides_cookies.load(Ordering::Relaxed) {
            return Err(Error::Protocol("the cookies are hidden".into()));
        }
        self.inner.cookies().await
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.inner.set_cookies(cookies).await
    }

    async fn interrupt(&self, tab: &TabId) -> Result<()> {
        self.inner.interrupt(tab).await
    }

    async fn stop_loading(&self, tab: &TabId) -> Result<()> {
        self.inner.stop_loading(tab).await
    }

    async fn close(&self) -> Result<()> {
        self.inner.close().await
    }
}
