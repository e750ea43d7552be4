//! What a task keeps beside its page: logins, the console and a recording.

use std::path::Path;

use super::Task;
use crate::browser::{Overrides, logins, logs, overrides};
use crate::error::{Error, ErrorKind, Result};
use crate::facts::Problem;
use crate::output::ConsoleEntry;
use crate::storage::StorageState;

impl Task {
    /// The latest 1,000 console messages and uncaught exceptions, oldest first.
    pub fn console(&mut self) -> Vec<ConsoleEntry> {
        logs::console_after(self.page.browser_mut(), 0).0
    }

    /// Forgets the console entries that pass a test.
    pub fn clear_console(&mut self, which: impl Fn(&ConsoleEntry) -> bool) {
        self.page.browser_mut().history().console.retain(|entry| !which(entry));
    }

    /// Where a person can watch this task's browser, if the backend offers that.
    pub async fn live_view_url(&mut self) -> Result<Option<String>> {
        run!(self, self.page.browser().live_view_url())
    }

    /// The cookies, and the local storage and IndexedDB of every origin that the task has visited.
    pub async fn storage_state(&mut self) -> Result<StorageState> {
        if self.page.browser().is_open() {
            run!(self, logins::read(self.page.browser_mut()))?;
        }
        Ok(self.page.browser().saved.state().clone())
    }

    /// Adds cookies and storage to the task, without any request to their sites.
    pub async fn load_storage_state(&mut self, state: &StorageState) -> Result<()> {
        self.load_logins(state).await.map(drop)
    }

    /// Like [`load_storage_state`](Self::load_storage_state). Returns a phrase for each cookie that the browser did not
    /// keep, with its name and the reason.
    pub async fn load_logins(&mut self, state: &StorageState) -> Result<Vec<String>> {
        run!(self, logins::load(self.page.browser_mut(), state))
    }

    /// Its emulation and fixed responses.
    #[doc(hidden)]
    pub fn overrides(&self) -> Overrides {
        overrides::kept(self.page.browser())
    }

    /// Gives a task that has had no call the emulation and fixed responses of an earlier one.
    #[doc(hidden)]
    pub async fn adopt(&mut self, earlier: &Overrides) -> Result<()> {
        for mock in overrides::adopt(self.page.browser_mut(), earlier) {
            self.mock(mock).await?;
        }
        Ok(())
    }

    /// Records every action from now on as a flow, which starts on the current page. Replaces an earlier recording.
    ///
    /// With a file, the flow is written there after each step. It holds no secret and no password.
    pub fn start_recording(&mut self, file: Option<&Path>) -> Result<()> {
        self.recording.start(file, &self.page)
    }

    /// Ends the recording, and returns the text of its flow. `None` if there was none.
    pub fn stop_recording(&mut self) -> Option<String> {
        self.recording.stop()
    }

    /// Releases the browser, and forgets cookies and storage. A later call starts afresh, and reuses no ref.
    pub async fn close(&mut self) -> Result<()> {
        match self.page.browser_mut().close().await {
            Some(Ok(()) | Err(tabhand_backend::Error::Disconnected(_))) => Ok(()),
            Some(Err(error)) => Err(self.error_of(Some(Problem::Backend(error).into())).await),
            None => Err(Error::new(ErrorKind::Timeout, "the browser did not confirm that the task was closed.")),
        }
    }
}
