//! How the cost of a click and of a snapshot grows with the page, and how little of it is spent in Rust.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use serde::Deserialize;
use serde_json::json;
use tabhand_backend::{Connector, Event, Navigation, SessionOptions};
use tabhand_benches::{Server, median, tabhand_mcp, timed};
use tabhand_cdp::{CdpConnector, CdpOptions};
use tabhand_snapshot::{Format, Header, Pages, RawNodes, fold, prune};
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::replies::find_ref;
use tabhand_testkit::site::Site;

const ROUNDS: usize = 15;

/// Each row's button counts in a box whose change needs no new layout of the table.
fn table(rows: usize) -> Html<String> {
    let rows: String =
        (0..rows).map(|row| format!("<tr><td>Order {row}<td>Crates of apples<td><button>Edit</button>")).collect();
    Html(format!(
        "<!doctype html><p id=count style='position: fixed; right: 0; width: 9em; height: 2em; contain: strict'>0</p>\
        <table onclick='count.firstChild.data++'>{rows}</table>"
    ))
}

struct Costs {
    click: f64,
    /// The same change and its frame, made by an expression, which waits for that frame: the browser's own layout and paint.
    repaint: f64,
    open: f64,
    whole: f64,
    own_megabytes: f64,
    all_megabytes: f64,
}

async fn costs(site: &Site, rows: usize) -> Costs {
    let server = Server::start(&mut tabhand_mcp()).await;
    let call =
        async |tool, arguments| timed(async { server.call(tool, arguments).await.expect("the call works") }).await;
    call("browser_navigate", json!({"url": site.url("/rows/1")})).await;
    let (view, open) = call("browser_navigate", json!({"url": site.url(&format!("/rows/{rows}"))})).await;
    let repaint = "count.firstChild.data++";
    let (mut clicks, mut repaints, mut wholes) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        clicks.push(call("browser_click", json!({"ref": find_ref(&view, "Edit")})).await.1);
    }
    for _ in 0..ROUNDS {
        repaints.push(call("browser_console", json!({"expression": repaint})).await.1);
    }
    for _ in 0..5 {
        wholes.push(call("browser_snapshot", json!({"full": true, "max_tokens": 0})).await.1);
    }
    let own_megabytes = Process::with_id(server.id()).expect("a running server").megabytes("Pss");
    let all_megabytes =
        own_megabytes + descendants(server.id()).iter().map(|process| process.megabytes("Pss")).sum::<f64>();
    server.stop().await;
    Costs {
        click: median(clicks),
        repaint: median(repaints),
        open,
        whole: median(wholes),
        own_megabytes,
        all_megabytes,
    }
}

/// The milliseconds of the page script's whole walk, and of pruning, folding and rendering what it gave.
async fn shares(url: String) -> (f64, f64) {
    #[derive(Deserialize)]
    struct Answer {
        ok: Walked,
    }
    #[derive(Deserialize)]
    struct Walked {
        nodes: RawNodes,
    }
    let (connector, folder) = (CdpConnector::new(CdpOptions::default()), tempfile::tempdir().expect("a folder"));
    let backend = connector
        .connect(SessionOptions::new(Arc::clone(&tabhand_core::PAGE_SCRIPT), folder.path().into()))
        .await
        .expect("a browser");
    let (tab, mut events) = (backend.open_tab().await.expect("a tab"), backend.events().expect("events"));
    backend.navigate(&tab, Navigation::Url(url.clone())).await.expect("a page");
    while !matches!(events.recv().await.expect("an event"), Event::Committed { url: shown, .. } if shown == url) {}
    backend.call(&tab.frame(), "settle", r#"{"since": 1e9, "limit": 20000}"#).await.expect("a loaded page");
    let (mut walks, mut renders) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (text, walk) = timed(backend.call(&tab.frame(), "observe", r#"{"extent": "whole", "placed": true}"#)).await;
        let root = serde_json::from_str::<Answer>(&text.expect("a walk")).expect("a raw tree").ok.nodes.nest(1);
        let (start, header) = (Instant::now(), Header::default());
        let tree = prune(root);
        std::hint::black_box(fold(&tree, &header, Format::Tree, 2000, &mut |_, _| 1));
        std::hint::black_box(Pages::new(tree, Format::Tree, usize::MAX).page(
            &header,
            0,
            |_| String::new(),
            &mut |_, _| 1,
        ));
        renders.push(start.elapsed().as_secs_f64() * 1000.0);
        walks.push(walk);
    }
    connector.shutdown().await;
    (median(walks), median(renders))
}

#[tokio::main]
async fn main() {
    let site = Site::with(Router::new().route("/rows/{count}", get(async |Path(count)| table(count)))).await;
    let (small, medium, large) = (costs(&site, 20).await, costs(&site, 2000).await, costs(&site, 20_000).await);
    let show = |what: &str, unit: &str, from: f64, to: f64| {
        println!("{what:<58} {from:>7.1} {to:>7.1} {unit}  x{:.2}", to / from)
    };
    show("click, 20 and 20,000 rows", "ms", small.click, large.click);
    show("  the browser's own frame for the same change", "ms", small.repaint, large.repaint);
    show(
        "  click, less what that frame grew by",
        "ms",
        small.click,
        large.click - (large.repaint - small.repaint).max(0.0),
    );
    show("open and see, 2,000 and 20,000 rows", "ms", medium.open, large.open);
    show("whole page, 2,000 and 20,000 rows", "ms", medium.whole, large.whole);
    show("tabhand's memory, 2,000 and 20,000 rows", "MB", medium.own_megabytes, large.own_megabytes);
    show("with its browser's", "MB", medium.all_megabytes, large.all_megabytes);
    let (walk, render) = shares(site.url("/rows/2000")).await;
    show("page script; pruning, folding and rendering, 2,000 rows", "ms", walk, render);
}
