//! What the benchmarks share: a plain MCP client, and a few measures.

mod mcp;

use std::time::{Duration, Instant};

use serde_json::json;

pub use mcp::Server;

/// The middle value.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The result of some work, and its time in milliseconds.
pub async fn timed<T>(work: impl Future<Output = T>) -> (T, f64) {
    let start = Instant::now();
    (work.await, start.elapsed().as_secs_f64() * 1000.0)
}

/// The command that serves tabhand's tools. The program is built in the folder above the benchmarks.
pub fn tabhand_mcp() -> tokio::process::Command {
    let mut command =
        tokio::process::Command::new(std::env::current_exe().expect("a path").with_file_name("../tabhand"));
    command.arg("mcp");
    command
}

/// The median time of a click on a page's first control, through a plain server and through this one, taken in turn.
pub async fn click_beside_plain(other: &mut tokio::process::Command, url: &str) -> [f64; 2] {
    const CLICKS: u64 = 300;
    let servers = [Server::start(&mut tabhand_mcp()).await, Server::start(other).await];
    for server in &servers {
        server.call("browser_navigate", json!({"url": url})).await.expect("the page opens");
    }
    let mut times = [Vec::new(), Vec::new()];
    for click in 0..CLICKS {
        for (server, times) in servers.iter().zip(&mut times) {
            // A click ends on a frame, so a pause that varies keeps the next from starting in step with the frames.
            tokio::time::sleep(Duration::from_millis(20 + click * 7 % 17)).await;
            let (outcome, time) = timed(server.call("browser_click", json!({"ref": "e1"}))).await;
            times.push(outcome.map(|_| time).expect("the click works"));
        }
    }
    for server in servers {
        server.stop().await;
    }
    times.map(median)
}
