//! Tasks on real apps, through the tools alone. `scripts/real-apps` runs those that need more than Django.

mod by_scripts;
mod by_steps;
mod drawn;
mod second_factor;
mod widgets;

use serde_json::{Value, json};
use tabhand::{Registry, UrlPolicy};
use tabhand_testkit::backends::connector;

use crate::support::*;

/// A scripted agent, and what it has cost.
struct Agent {
    registry: Registry,
    downloads: tempfile::TempDir,
    /// Every reply since the last fresh view, newest first.
    seen: String,
    calls: usize,
    tokens: usize,
}

impl Agent {
    async fn new() -> Self {
        let (mut settings, downloads) = (settings(), tempfile::tempdir().unwrap());
        settings.download_dir = Some(downloads.path().into());
        // Some of the apps would ask their makers' servers for news.
        settings.policy = UrlPolicy::new(&["127.0.0.1"], &[] as &[&str]).unwrap();
        let registry = Registry::new(connector().await, settings, Default::default(), None);
        Self { registry, downloads, seen: String::new(), calls: 0, tokens: 0 }
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> String {
        println!("\n> {tool} {arguments}");
        let outcome = self.registry.dispatch(&format!("browser_{tool}"), arguments, "agent").await;
        let reply = outcome.unwrap_or_else(|error| panic!("{error}")).reply.text;
        println!("{reply}\n[{} tokens]", tokens(&reply));
        (self.calls, self.tokens) = (self.calls + 1, self.tokens + tokens(&reply));
        let is_fresh = reply.contains("\ntitle: ") && !reply.contains("\n+ ");
        self.seen = if is_fresh { reply.clone() } else { format!("{reply}\n{}", self.seen) };
        reply
    }

    fn the(&self, text: &str) -> String {
        ref_of(&self.seen, text)
    }

    async fn open(&mut self, url: String) -> String {
        self.call("navigate", json!({"url": url})).await
    }

    async fn click(&mut self, text: &str) -> String {
        self.call("click", json!({"ref": self.the(text)})).await
    }

    async fn enter(&mut self, field: &str, text: &str) -> String {
        self.call("type", json!({"ref": self.the(field), "text": text, "submit": true})).await
    }

    async fn submit(&mut self, fields: &[(&str, &str)]) -> String {
        let fields: Vec<Value> =
            fields.iter().map(|(field, value)| json!({"ref": self.the(field), "value": value})).collect();
        self.call("fill_form", json!({"fields": fields, "submit": true})).await
    }

    /// Output that comes over a socket may be in the reply already.
    async fn wait_for(&mut self, text: &str) {
        if !self.seen.contains(text) {
            self.call("wait", json!({"text": text, "timeout": 60})).await;
        }
    }

    async fn menu(&mut self, file: &str, item: &str) -> String {
        self.call("click", json!({"ref": self.the(&format!("button \"{file}\"")), "button": "right"})).await;
        self.click(&format!("menuitem \"{item}")).await
    }
}
