//! The same steps in each of the three tools, in its cheapest documented way.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tabhand_benches::{Server, tabhand_mcp};
use tokio::process::Command;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Tool {
    Tabhand,
    AgentBrowser,
    Playwright,
}

pub struct Running {
    tool: Tool,
    pub server: Server,
    folder: tempfile::TempDir,
}

impl Running {
    /// `browser` is a script that starts the same Chromium for every tool.
    pub async fn start(tool: Tool, browser: &Path) -> Self {
        let (peers, folder) = (
            PathBuf::from(std::env::var_os("PEERS").expect("run scripts/bench")),
            tempfile::tempdir().expect("a folder"),
        );
        let mut command = match tool {
            Tool::Tabhand => tabhand_mcp(),
            Tool::AgentBrowser => Command::new(peers.join("agent-browser")),
            Tool::Playwright => Command::new("node"),
        };
        match tool {
            Tool::Tabhand => command.env("TABHAND_BROWSER", browser),
            Tool::AgentBrowser => command
                .args(["mcp", "--tools", "all"])
                .env("AGENT_BROWSER_EXECUTABLE_PATH", browser)
                .env("AGENT_BROWSER_SOCKET_DIR", folder.path()),
            Tool::Playwright => {
                command.arg(peers.join("node_modules/@playwright/mcp/cli.js")).args([
                    "--headless",
                    "--isolated",
                    "--codegen=none",
                    "--viewport-size=1280x720",
                ]);
                command.arg("--executable-path").arg(browser).arg("--output-dir").arg(folder.path())
            }
        };
        let running = Self { tool, server: Server::start(command.current_dir(&folder)).await, folder };
        if tool == Tool::AgentBrowser {
            running.call("agent_browser_set_viewport", json!({"width": 1280, "height": 720})).await;
        }
        running
    }

    /// What an agent must read: without agent-browser's JSON envelope, and with the file that Playwright links to.
    pub async fn call(&self, name: &str, arguments: Value) -> String {
        let text = self
            .server
            .call(name, arguments)
            .await
            .unwrap_or_else(|error| panic!("{:?} failed {name}: {error}", self.tool));
        let linked = text
            .split_once("[Snapshot](")
            .and_then(|(_, rest)| std::fs::read_to_string(self.folder.path().join(rest.split(')').next()?)).ok());
        let envelope = serde_json::Deserializer::from_str(&text).into_iter::<Value>().next().and_then(Result::ok);
        match (self.tool, envelope) {
            (Tool::AgentBrowser, Some(mut envelope)) => {
                envelope["data"].as_object_mut().map(|data| data.remove("lifecycle"));
                envelope["data"].to_string()
            }
            (Tool::Playwright, _) => text + &linked.unwrap_or_default(),
            _ => text,
        }
    }

    pub async fn view(&self) -> String {
        match self.tool {
            Tool::AgentBrowser => self.call("agent_browser_snapshot", json!({"interactive": true})).await,
            _ => self.call("browser_snapshot", json!({})).await,
        }
    }

    pub async fn whole(&self) -> String {
        match self.tool {
            Tool::Tabhand => self.call("browser_snapshot", json!({"full": true, "max_tokens": 0})).await,
            Tool::AgentBrowser => self.call("agent_browser_snapshot", json!({"interactive": false})).await,
            Tool::Playwright => self.view().await,
        }
    }

    pub async fn changes(&self) -> String {
        self.call("agent_browser_snapshot", json!({"interactive": true, "delta": true})).await
    }

    pub async fn open_and_see(&self, url: &str) -> String {
        match self.tool {
            Tool::AgentBrowser => self.call("agent_browser_open", json!({"url": url})).await + &self.view().await,
            _ => self.call("browser_navigate", json!({"url": url})).await,
        }
    }

    pub async fn click_and_see(&self, target: &str) -> String {
        match self.tool {
            Tool::Tabhand => self.call("browser_click", json!({"ref": target})).await,
            Tool::AgentBrowser => {
                self.call("agent_browser_click", json!({"selector": format!("@{target}")})).await
                    + &self.changes().await
            }
            Tool::Playwright => self.call("browser_click", json!({"target": target})).await,
        }
    }

    pub async fn stop(self) {
        if self.tool == Tool::AgentBrowser {
            self.call("agent_browser_close", json!({})).await;
        }
        self.server.stop().await;
    }
}
