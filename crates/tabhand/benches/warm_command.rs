//! What a shell command adds to the same call in the library, once its session runs.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;
use tabhand::{Browser, Config};

const ROUNDS: usize = 200;

fn shell(words: &[&str]) {
    let session = format!("bench-{}", std::process::id());
    let output = Command::new(env!("CARGO_BIN_EXE_tabhand")).args(["--session", &session]).args(words).output();
    let output = output.expect("tabhand runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> tabhand::Result<()> {
    let site = tabhand_testkit::site::Site::start().await;
    let url = site.page(&"<p>An order <button>Edit</button></p>".repeat(20));
    let browser = Browser::new(&Config::load()?)?;
    browser.registry().dispatch("browser_navigate", json!({"url": url}), "").await?;
    // Off this thread, which serves the page.
    tokio::task::spawn_blocking(move || shell(&["open", &url])).await.expect("the page opens");

    let (mut in_library, mut in_shell) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        browser.registry().dispatch("browser_snapshot", json!({}), "").await?;
        in_library.push(start.elapsed());
        let start = Instant::now();
        shell(&["snapshot"]);
        in_shell.push(start.elapsed());
    }
    shell(&["close"]);
    browser.shutdown().await;

    let (library, command) = (median_ms(in_library), median_ms(in_shell));
    println!("median of {ROUNDS} snapshots: library {library:.1} ms, command {command:.1} ms");
    println!("the command adds {:.1} ms", command - library);
    Ok(())
}
