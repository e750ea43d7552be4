//! Whether ten times the page costs at most twelve times as much, whatever its shape.

use std::process::ExitCode;

use axum::Router;
use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};
use tabhand_benches::{Server, median, tabhand_mcp};
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::replies::find_ref;
use tabhand_testkit::site::Site;

const MAX_RATIO: f64 = 12.0;
const MEASURES: [&str; 5] = ["open", "view", "find", "type", "memory"];
/// Each with its smaller size.
const SHAPES: [(&str, usize); 9] = [
    ("links", 2000),
    ("lines", 2000),
    ("fields", 500),
    ("deep", 38),
    ("text", 70),
    ("frames", 9),
    ("roots", 500),
    ("slotted", 500),
    ("options", 1000),
];

fn page(shape: &str, size: usize) -> Html<String> {
    let each = |part: &dyn Fn(usize) -> String| (0..size).map(part).collect::<String>();
    let shadow = |inner: &str| format!("<template shadowrootmode=open>{inner}</template>");
    let body = match shape {
        "links" => each(&|n| format!("<a href=/{n}>Item {n}</a> ")),
        "lines" => each(&|n| format!("Item {n}<br>")),
        "fields" => each(&|n| format!("<p><label>Item {n} <input></label>")),
        "deep" => each(&|n| format!("<div><button>Item {n}</button>")),
        "text" => each(&|n| format!("<p>Item {n} {}", "word ".repeat(2000))),
        "frames" => each(&|n| format!("<iframe srcdoc='<button>Item {n}</button>'></iframe>")),
        "roots" => each(&|n| format!("<div>{}</div>", shadow(&format!("<button>Item {n}</button>")))),
        "slotted" => {
            format!("<div>{}{}</div>", shadow("<slot></slot>"), each(&|n| format!("<p><button>Item {n}</button>")))
        }
        _ => format!("<select>{}</select>", each(&|n| format!("<option>Item {n}"))),
    };
    Html(format!("<!doctype html><p><textarea aria-label=Notes></textarea></p>{body}"))
}

/// The milliseconds that a process and its descendants have spent on a CPU, which other work hardly changes.
fn cpu_time(root: i32) -> f64 {
    let ids = descendants(root).into_iter().map(|process| process.id).chain([root]);
    let threads = ids.filter_map(|id| std::fs::read_dir(format!("/proc/{id}/task")).ok()).flatten().flatten();
    let nanoseconds = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    threads.filter_map(nanoseconds).sum::<f64>() / 1e6
}

async fn costs(site: &Site, shape: &str, size: usize) -> [f64; 5] {
    let server = Server::start(&mut tabhand_mcp()).await;
    let call = async |tool, arguments: Value| {
        let before = cpu_time(server.id());
        let reply = server.call(tool, arguments).await.expect("the call works");
        (reply, cpu_time(server.id()) - before)
    };
    call("browser_navigate", json!({"url": site.url("/shape/links/1")})).await;
    let (opened, open) = call("browser_navigate", json!({"url": site.url(&format!("/shape/{shape}/{size}"))})).await;
    let (mut views, mut finds, mut typings) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..3 {
        views.push(call("browser_snapshot", json!({})).await.1);
        finds.push(call("browser_find", json!({"text": "Item"})).await.1);
        let text = format!("Round {round}");
        typings.push(call("browser_type", json!({"ref": find_ref(&opened, "Notes"), "text": text})).await.1);
    }
    let processes = descendants(server.id()).into_iter().chain(Process::with_id(server.id()));
    let megabytes = processes.map(|process| process.megabytes("Pss")).sum();
    server.stop().await;
    [open, median(views), median(finds), median(typings), megabytes]
}

#[tokio::main]
async fn main() -> ExitCode {
    let route = get(async |Path((shape, size)): Path<(String, usize)>| page(&shape, size));
    let site = Site::with(Router::new().route("/shape/{shape}/{size}", route)).await;
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let mut is_linear = true;
    println!("CPU time in ms and memory in MB, of tabhand with its browser, at one size and at ten times that");
    for (shape, size) in
        SHAPES.into_iter().filter(|(shape, _)| wanted.is_empty() || wanted.iter().any(|it| it == shape))
    {
        let (small, large) = (costs(&site, shape, size).await, costs(&site, shape, 10 * size).await);
        for ((measure, from), to) in MEASURES.into_iter().zip(small).zip(large) {
            println!("{shape:<8} {size:>5} {measure:<7} {from:>8.0} {to:>8.0}  x{:.1}", to / from);
            is_linear &= to / from <= MAX_RATIO;
        }
    }
    if is_linear { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
