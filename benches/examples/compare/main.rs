//! tabhand beside agent-browser and Playwright MCP, each through its MCP server, on any folder of pages.

mod chart;
mod floor;
mod tools;

use std::path::{Path, PathBuf};

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use serde_json::json;
use tabhand_benches::{median, timed};
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::replies::find_ref;
use tabhand_testkit::site::Site;

use crate::chart::chart;
use crate::tools::{Running, Tool};

const ROUNDS: usize = 3;
const EXTRA_SESSIONS: usize = 3;
/// Put on every page, so that there is the same thing to click and the same change to see.
const PROBE: &str = "<div style='position: fixed; inset: 0 auto auto 0; z-index: 2147483647; background: white'>\
    <button onclick='nextSibling.value = `Probe count ${++dataset.count}`' data-count=0>Raise probe</button><input type=button value=Probe></div>";
const MEASURES: [&str; 10] = [
    "default view, tokens",
    "whole page, tokens",
    "click and see, tokens",
    "default view, ms",
    "whole page again, ms",
    "click and see, ms",
    "first whole page, ms",
    "open and see, ms",
    "cold start, ms",
    "one more session, MB",
];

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

    let (running, mut sums) = (begin().await, [0.0; 8]);
    for page in pages {
        let (_, open) = timed(running.open_and_see(&site.url(&format!("/pages/{page}")))).await;
        let mut rounds: [Vec<f64>; 6] = Default::default();
        for round in 1..=ROUNDS + 1 {
            let ((whole, whole_ms), (view, view_ms)) = (timed(running.whole()).await, timed(running.view()).await);
            if tool == Tool::AgentBrowser {
                running.changes().await;
            }
            let probe = find_ref(&view.replace("\\n", "\n"), "Raise probe")
                .unwrap_or_else(|| panic!("{tool:?} does not show the probe on {page}"));
            let (change, click_ms) = timed(running.click_and_see(&probe)).await;
            assert!(
                change.contains(&format!("Probe count {round}")),
                "{tool:?} did not show the click's effect on {page}"
            );
            let figures = [tokens(&view), tokens(&whole), tokens(&change), view_ms, whole_ms, click_ms];
            rounds.iter_mut().zip(figures).for_each(|(all, figure)| all.push(figure));
        }
        // The first round meets elements that no earlier snapshot has read, so it stands apart.
        let [.., first_whole, _] = rounds.each_mut().map(|all| all.remove(0));
        let figures = rounds.into_iter().map(median).chain([first_whole, open]);
        sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
    }
    running.stop().await;
    sums.iter().map(|sum| sum / pages.len() as f64).chain([median(starts), per_session]).collect()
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
        printf '%s\\n' \"$@\" >\"${0%/*}/flags\"\n\
        exec \"$(readlink \"${0%/*}/real\")\" --disable-gpu --disable-background-networking \
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \"$@\"\n";
    std::fs::write(&browser, script).expect("a file");
    std::fs::set_permissions(&browser, std::os::unix::fs::PermissionsExt::from_mode(0o755)).expect("a mode");

    let (names, mut results) = (["tabhand", "agent-browser", "Playwright MCP"], Vec::new());
    results.push(measure(Tool::Tabhand, &browser, &site, &pages).await);
    // The floor has the flags that tabhand has just used, and begins on a small page as the tools do.
    let flags = std::fs::read_to_string(launcher.path().join("flags")).expect("the browser's flags");
    let urls = pages.iter().map(|page| site.url(&format!("/pages/{page}")));
    let urls: Vec<_> = [site.page("<button>Begin</button>")].into_iter().chain(urls).collect();
    let floor = floor::open_each(&browser, &flags, &urls).await[1..].iter().sum::<f64>() / pages.len() as f64;
    for tool in [Tool::AgentBrowser, Tool::Playwright] {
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
    let open = MEASURES.iter().position(|measure| measure.starts_with("open")).map_or(0.0, |row| results[0][row]);
    println!("\nThe floor for opening is {floor:.0} ms, and tabhand takes {:.2} times that.", open / floor);
    if let Some(path) = arguments.get(1) {
        std::fs::write(path, chart(names, &results)).expect("the chart can be written");
    }
}
