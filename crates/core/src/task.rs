//! The outline of a task, to build the front ends against.
#![allow(missing_docs)]
use crate::*;
use std::path::PathBuf;
use std::sync::Arc;
use tabhand_backend::Connector;
pub struct Task;
impl Task {
    /// The browser starts at the first call.
    pub fn new(connector: Arc<dyn Connector>, settings: Settings) -> Self {
        Self
    }
    pub fn settings(&self) -> &Settings {
        unimplemented!()
    }
    /// The most recent 1,000 entries.
    pub fn console(&mut self) -> Vec<ConsoleEntry> {
        unimplemented!()
    }
    pub fn clear_console(&mut self, which: impl Fn(&ConsoleEntry) -> bool) {
        unimplemented!()
    }
    /// Replaces secret values by their placeholders.
    pub fn mask(&self, text: &str) -> String {
        unimplemented!()
    }
    pub async fn navigate(&mut self, url: &str) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn back(&mut self) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn forward(&mut self) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn reload(&mut self) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn snapshot(&mut self, options: &SnapshotOptions) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn find(&mut self, text: &str, role: Option<&str>) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn read(&mut self, target: Option<&str>, cursor: Option<&str>) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn click(&mut self, target: &str, options: &ClickOptions) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn hover(&mut self, target: &str) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn drag(&mut self, target: &str, to: &str) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn type_text(&mut self, target: &str, text: &str, then: Then) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn press(&mut self, key: &str) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn select(&mut self, target: &str, values: &[String]) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn fill_form(&mut self, fields: &[Field], then: Then) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn upload(&mut self, target: &str, paths: &[PathBuf]) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn scroll(&mut self, direction: Direction, target: Option<&str>) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn dialog(&mut self, answer: Answer) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn tabs(&mut self, action: TabAction) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn wait(&mut self, options: &WaitOptions) -> Result<Reply> {
        unimplemented!()
    }
    pub async fn evaluate(&mut self, expression: &str) -> Result<Evaluated> {
        unimplemented!()
    }
    pub async fn images(&mut self) -> Result<Vec<Image>> {
        unimplemented!()
    }
    pub async fn screenshot(&mut self, area: &Area) -> Result<Screenshot> {
        unimplemented!()
    }
    pub async fn storage_state(&mut self) -> Result<StorageState> {
        unimplemented!()
    }
    pub async fn load_storage_state(&mut self, state: &StorageState) -> Result<()> {
        unimplemented!()
    }
    pub async fn live_view_url(&mut self) -> Result<Option<String>> {
        unimplemented!()
    }
    pub async fn close(&mut self) -> Result<()> {
        unimplemented!()
    }
}
