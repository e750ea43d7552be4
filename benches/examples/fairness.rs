//! One task's click, alone and beside another task that reads 7 million characters, on one server.

use std::sync::atomic::{AtomicBool, Ordering};

use axum::response::Html;
use axum::routing::get;
use serde_json::json;
use tabhand_benches::{Server, median, tabhand_mcp, timed};
use tabhand_testkit::site::Site;

const ROUNDS: usize = 3;
const CLICKS_ALONE: usize = 30;

#[tokio::main]
async fn main() {
    let paragraph = format!("<p>{}</p>", "plum otter ".repeat(909));
    let site = Site::with(axum::Router::new().route("/long", get(Html(paragraph.repeat(700))))).await;
    let server = Server::start(tabhand_mcp().args(["--set", "timeouts.call=5m"])).await;
    let call = async |tool: &str, arguments| server.call(tool, arguments).await.expect("the call works");
    call("browser_navigate", json!({"url": site.page("<button onclick='this.append(1)'>Go</button>")})).await;
    let click = async || timed(call("browser_click", json!({"ref": "css=button"}))).await.1;

    println!("| Beside | Its time | Click alone | Median beside | Ratio | Worst alone | Worst beside |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (tool, arguments) in [
        ("browser_read", json!({"task_id": "reader"})),
        ("browser_snapshot", json!({"task_id": "reader", "full": true})),
    ] {
        let (mut alone, mut beside, mut reads) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            call("browser_navigate", json!({"url": site.url("/long"), "task_id": "reader"})).await;
            for _ in 0..CLICKS_ALONE {
                alone.push(click().await);
            }
            let is_done = AtomicBool::new(false);
            let read = async {
                let (text, time) = timed(call(tool, arguments.clone())).await;
                assert!(text.contains("plum otter"), "the long page was not read: {text}");
                reads.push(time);
                is_done.store(true, Ordering::Relaxed);
            };
            tokio::join!(read, async {
                while !is_done.load(Ordering::Relaxed) {
                    beside.push(click().await);
                }
            });
        }
        let worst = |times: &[f64]| times.iter().copied().fold(0.0, f64::max);
        let (worst_alone, worst_beside) = (worst(&alone), worst(&beside));
        let (read, alone, beside) = (median(reads), median(alone), median(beside));
        println!(
            "| `{tool}` | {read:.0} ms | {alone:.1} ms | {beside:.1} ms | {:.2} | {worst_alone:.0} ms | {worst_beside:.0} ms |",
            beside / alone
        );
    }
    server.stop().await;
}
