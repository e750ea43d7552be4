//! A clean home for the binary, and small helpers.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tabhand::{Browser, Config, Registry};
pub use tabhand_testkit::replies::ref_of;
use tabhand_testkit::site::Site;
use tempfile::TempDir;
use tokio::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tabhand");

/// A working directory, with sessions, temporary files and config of its own.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("th").tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TABHAND_") || name == "CI") {
            command.env_remove(name);
        }
        let folders = ["TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, self.path()));
        command.envs(folders).current_dir(self.path()).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Writes the working directory's config, and trusts it.
    pub async fn configure(&self, config: impl AsRef<[u8]>) {
        std::fs::write(self.path().join("tabhand.toml"), config).unwrap();
        self.ok(&["trust"]).await;
    }

    pub async fn run(&self, words: &[&str]) -> Output {
        self.command(BINARY).args(words).output().await.unwrap()
    }

    /// What a command that must succeed prints.
    pub async fn ok(&self, words: &[&str]) -> String {
        succeeded(self.run(words).await)
    }

    /// Runs one of the scripts in `clients` with Node.
    pub async fn node(&self, script: &str, words: &[&str]) -> String {
        succeeded(self.command(node()).arg(client(script)).args(words).output().await.expect("Node; see scripts/test"))
    }

    /// The command lines of the processes that were started from here: tabhand's, and its browsers'.
    pub fn processes(&self) -> Vec<String> {
        let read = |process: &Path, file| {
            String::from_utf8_lossy(&std::fs::read(process.join(file)).unwrap_or_default()).into_owned()
        };
        let all = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let ours = all.filter(|process| {
            std::fs::read_link(process.join("cwd")).is_ok_and(|folder| folder.starts_with(self.path()))
                || read(process, "cmdline").contains(self.path().to_str().unwrap())
        });
        ours.map(|process| read(&process, "cmdline")).collect()
    }

    pub async fn assert_nothing_runs(&self) {
        eventually("every process ends", async || self.processes().is_empty()).await;
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.command(BINARY).args(["close", "--all"]).as_std_mut().output();
    }
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    let (out, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{}\n{out}\n{errors}", output.status);
    out.into()
}

pub fn client(script: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/front/clients").join(script)
}

/// What `scripts/test` installs.
pub fn installed(path: &str) -> PathBuf {
    std::env::home_dir().unwrap().join(".cache/tabhand").join(path)
}

pub fn node() -> PathBuf {
    Some(installed("bin/node")).filter(|node| node.exists()).unwrap_or("node".into())
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let start = Instant::now();
    while !holds().await {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened that {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in\n{text}");
}

pub fn browser(settings: &[(&str, &str)]) -> Browser {
    let mut config = Config::default();
    for (key, value) in settings {
        config.set(key, value).unwrap();
    }
    Browser::new(&config).unwrap()
}

pub async fn call(registry: &Registry, tool: &str, arguments: Value) -> String {
    registry.dispatch(tool, arguments, "").await.unwrap_or_else(|error| panic!("{tool}: {error}")).to_string()
}

pub async fn log_in(registry: &Registry, site: &Site, task: &str, user: &str) {
    let page = registry.dispatch("navigate", json!({"url": site.url("/shop/login")}), task).await.unwrap().to_string();
    let fields = json!({ref_of(&page, "\"User\""): user, ref_of(&page, "\"Password\""): "open sesame"});
    let filled = registry.dispatch("fill_form", json!({"fields": fields, "submit": true}), task).await;
    assert_has(filled.unwrap(), "Welcome");
}
