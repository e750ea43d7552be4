//! What the benchmarks share: a plain MCP client, and a few measures.

mod mcp;

use std::time::Instant;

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
