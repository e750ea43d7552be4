//! tabhand beside agent-browser and Playwright MCP, each through its MCP server, on any folder of pages.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use serde_json::{Value, json};
use tabhand_benches::{Server, median, ref_of, tabhand_mcp, timed};
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::site::Site;
use tokio::process::Command;

const ROUNDS: usize = 3;
const EXTRA_SESSIONS: usize = 3;
/// Put on every page, so that there is the same thing to click and the same change to see.
const PROBE: &str = "<div style='position: fixed; inset: 0 auto auto 0; z-index: 2147483647; background: white'>\
    <button onclick='nextSibling.value = `Probe count ${++dataset.count}`' data-count=0>Raise probe</button><input type=button value=Probe></div>";
const MEASURES: [&str; 9] = [
    "default view, tokens",
    "whole page, tokens",
    "click and see, tokens",
    "default view, ms",
    "whole page, ms",
    "click and see, ms",
    "open and see, ms",
    "cold start, ms",
    "one more session, MB",
];

#[derive(Clone, Copy, PartialEq, Debug)]
enum Tool {
    Tabhand,
    AgentBrowser,
    Playwright,
}

struct Running {
    tool: Tool,
    server: Server,
    folder: tempfile::TempDir,
}

impl Running {
    /// `browser` is a script that starts the same Chromium for every tool.
    async fn start(tool: Tool, browser: &Path) -> Self {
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
    async fn call(&self, name: &str, arguments: Value) -> String {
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

    async fn view(&self) -> String {
        match self.tool {
            Tool::AgentBrowser => self.call("agent_browser_snapshot", json!({"interactive": true})).await,
            _ => self.call("browser_snapshot", json!({})).await,
        }
    }

    async fn whole(&self) -> String {
        match self.tool {
            Tool::Tabhand => self.call("browser_snapshot", json!({"full": true, "max_tokens": 0})).await,
            Tool::AgentBrowser => self.call("agent_browser_snapshot", json!({"interactive": false})).await,
            Tool::Playwright => self.view().await,
        }
    }

    async fn changes(&self) -> String {
        self.call("agent_browser_snapshot", json!({"interactive": true, "delta": true})).await
    }

    async fn open_and_see(&self, url: &str) -> String {
        match self.tool {
            Tool::AgentBrowser => self.call("agent_browser_open", json!({"url": url})).await + &self.view().await,
            _ => self.call("browser_navigate", json!({"url": url})).await,
        }
    }

    async fn click_and_see(&self, target: &str) -> String {
        match self.tool {
            Tool::Tabhand => self.call("browser_click", json!({"ref": target})).await,
            Tool::AgentBrowser => {
                self.call("agent_browser_click", json!({"selector": format!("@{target}")})).await
                    + &self.changes().await
            }
            Tool::Playwright => self.call("browser_click", json!({"target": target})).await,
        }
    }

    async fn stop(self) {
        if self.tool == Tool::AgentBrowser {
            self.call("agent_browser_close", json!({})).await;
        }
        self.server.stop().await;
    }
}

fn tokens(text: &str) -> f64 {
    text.split_inclusive('\n')
        .map(|line| tiktoken_rs::o200k_base_singleton().encode_ordinary(line).len())
        .sum::<usize>() as f64
}

/// The proportional memory of everything that this program started. As a subreaper, it keeps daemons below it.
fn megabytes() -> f64 {
    descendants(std::process::id() as i32).iter().map(|process: &Process| process.megabytes("Pss")).sum()
}

/// The figures of [`MEASURES`], as means over the pages.
async fn measure(tool: Tool, browser: &Path, site: &Site, pages: &[String]) -> Vec<f64> {
    let start = site.page("<button>Begin</button>");
    let begin = async || {
        let running = Running::start(tool, browser).await;
        assert!(running.open_and_see(&start).await.contains("Begin"));
        running
    };
    let mut starts = Vec::new();
    for _ in 0..ROUNDS {
        let (running, time) = timed(begin()).await;
        starts.push(time);
        running.stop().await;
    }

    let (running, mut others) = (begin().await, Vec::new());
    let before = megabytes();
    for number in 0..EXTRA_SESSIONS {
        match tool {
            Tool::Tabhand => {
                _ = running.call("browser_navigate", json!({"url": start, "task_id": number.to_string()})).await
            }
            _ => others.push(begin().await),
        }
    }
    // agent-browser keeps a session without its MCP server, so that process is not counted.
    let servers =
        others.iter().filter(|_| tool == Tool::AgentBrowser).filter_map(|other| Process::with_id(other.server.id()));
    let per_session =
        (megabytes() - servers.map(|server| server.megabytes("Pss")).sum::<f64>() - before) / EXTRA_SESSIONS as f64;
    for each in others.into_iter().chain([running]) {
        each.stop().await;
    }

    let (running, mut sums) = (begin().await, [0.0; 7]);
    for page in pages {
        let (_, open) = timed(running.open_and_see(&site.url(&format!("/pages/{page}")))).await;
        let mut rounds: [Vec<f64>; 6] = Default::default();
        for round in 1..=ROUNDS {
            let ((whole, whole_ms), (view, view_ms)) = (timed(running.whole()).await, timed(running.view()).await);
            if tool == Tool::AgentBrowser {
                running.changes().await;
            }
            let probe = ref_of(&view.replace("\\n", "\n"), "Raise probe")
                .unwrap_or_else(|| panic!("{tool:?} does not show the probe on {page}"));
            let (change, click_ms) = timed(running.click_and_see(&probe)).await;
            assert!(
                change.contains(&format!("Probe count {round}")),
                "{tool:?} did not show the click's effect on {page}"
            );
            let figures = [tokens(&view), tokens(&whole), tokens(&change), view_ms, whole_ms, click_ms];
            rounds.iter_mut().zip(figures).for_each(|(all, figure)| all.push(figure));
        }
        sums.iter_mut().zip(rounds.into_iter().map(median).chain([open])).for_each(|(sum, figure)| *sum += figure);
    }
    running.stop().await;
    sums.iter().map(|sum| sum / pages.len() as f64).chain([median(starts), per_session]).collect()
}

fn chart(names: [&str; 3], results: &[Vec<f64>]) -> String {
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 {}' font-family='sans-serif' font-size='13'>\n",
        20 + 66 * MEASURES.len()
    );
    svg.push_str("<rect width='100%' height='100%' fill='white'/>\n");
    for (row, measure) in MEASURES.iter().enumerate() {
        let most = results.iter().map(|figures| figures[row]).fold(0.0, f64::max);
        _ = writeln!(svg, "<text x='10' y='{}'>{measure}</text>", 46 + 66 * row);
        for (place, (name, colour)) in names.iter().zip(["#1a7f5a", "#8c959f", "#c4cad1"]).enumerate() {
            let (top, width) = (16 + 66 * row + 18 * place, (430.0 * results[place][row] / most).max(1.0));
            _ = writeln!(
                svg,
                "<rect x='180' y='{top}' width='{width:.0}' height='15' fill='{colour}'/><text x='{:.0}' y='{}'>{name}</text>",
                186.0 + width,
                top + 12
            );
        }
    }
    svg + "</svg>\n"
}

#[tokio::main]
async fn main() {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let folder = arguments.first().cloned().unwrap_or_default();
    let files = std::fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut pages: Vec<String> = files.filter(|name| name.to_lowercase().ends_with(".html")).collect();
    if pages.is_empty() {
        eprintln!("there is no .html file in {folder:?}. Usage: scripts/bench compare FOLDER [CHART.svg]");
        std::process::exit(2);
    }
    pages.sort();
    let file = async move |axum::extract::Path(name): axum::extract::Path<String>| {
        let mut bytes =
            std::fs::read(folder.join(&name)).ok().filter(|_| !name.contains("..")).ok_or(StatusCode::NOT_FOUND)?;
        let kind = match name.to_lowercase().rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css",
            Some("js") => "text/javascript",
            Some("svg") => "image/svg+xml",
            _ => "application/octet-stream",
        };
        let body = bytes
            .windows(5)
            .position(|tag| tag.eq_ignore_ascii_case(b"<body"))
            .and_then(|at| Some(at + 1 + bytes[at..].iter().position(|byte| *byte == b'>')?));
        let at = body.unwrap_or(bytes.len());
        bytes.splice(at..at, if kind.starts_with("text/html") { PROBE } else { "" }.bytes());
        Ok::<_, StatusCode>(([(header::CONTENT_TYPE, kind)], bytes))
    };
    let site = Site::with(Router::new().route("/pages/{*name}", get(file))).await;

    nix::sys::prctl::set_child_subreaper(true).expect("Linux");
    let launcher = tempfile::tempdir().expect("a folder");
    let (browser, real) = (launcher.path().join("chromium"), launcher.path().join("real"));
    std::os::unix::fs::symlink(tabhand_cdp::find_browser(None).expect("a browser"), real).expect("a link");
    let script = "#!/bin/sh\n[ \"$(id -u)\" != 0 ] || set -- --no-sandbox \"$@\"\n\
        exec \"$(readlink \"${0%/*}/real\")\" --disable-gpu --disable-background-networking \
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \"$@\"\n";
    std::fs::write(&browser, script).expect("a file");
    std::fs::set_permissions(&browser, std::os::unix::fs::PermissionsExt::from_mode(0o755)).expect("a mode");

    let (names, mut results) = (["tabhand", "agent-browser", "Playwright MCP"], Vec::new());
    for tool in [Tool::Tabhand, Tool::AgentBrowser, Tool::Playwright] {
        results.push(measure(tool, &browser, &site, &pages).await);
    }
    println!(
        "| Mean of {} pages | {} | Better peer / tabhand |\n|---|--:|--:|--:|--:|",
        pages.len(),
        names.join(" | ")
    );
    for (row, measure) in MEASURES.iter().enumerate() {
        let [ours, one, other] = [0, 1, 2].map(|tool| results[tool][row]);
        println!("| {measure} | {ours:.0} | {one:.0} | {other:.0} | {:.1} |", one.min(other) / ours);
    }
    if let Some(path) = arguments.get(1) {
        std::fs::write(path, chart(names, &results)).expect("the chart can be written");
    }
}
