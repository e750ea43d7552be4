//! What the length of a PDF adds to opening it and reading its first page.

use axum::{Router, body::Bytes, routing::get};
use serde_json::json;
use tabhand_benches::{Server, median, tabhand_mcp, timed};
use tabhand_testkit::{pdf, site::Site};

const LENGTHS: [usize; 2] = [20, 200];
const ROUNDS: usize = 9;

fn terms(pages: usize) -> Vec<u8> {
    let line = |clause: usize| format!("(Clause {clause} says that the buyer pays within thirty days of delivery.) ' ");
    let page =
        |page: usize| format!("BT /F 11 Tf 15 TL 50 750 Td {}ET", (page * 45..).take(45).map(line).collect::<String>());
    pdf::with_contents(&(0..pages).map(page).collect::<Vec<_>>())
}

#[tokio::main]
async fn main() {
    let mut files = Router::new();
    for pages in LENGTHS {
        let file = ([("content-type", "application/pdf")], Bytes::from(terms(pages)));
        files = files.route(&format!("/terms/{pages}"), get(file));
    }
    let site = Site::with(files).await;
    let server = Server::start(&mut tabhand_mcp()).await;
    let between = site.page("<p>Between two files</p>");
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (pages, times) in LENGTHS.iter().zip(&mut times) {
            server.call("browser_navigate", json!({"url": between})).await.expect("the page opens");
            let open = server.call("browser_navigate", json!({"url": site.url(&format!("/terms/{pages}"))}));
            let (reply, time) = timed(open).await;
            let reply = reply.expect("the file opens");
            assert!(reply.contains(&format!("Page 1 of {pages}")), "{reply}");
            times.push(time);
        }
    }
    let ([few, many], [short, long]) = (LENGTHS, times.map(median));
    println!("the first page: {short:.0} ms of {few} pages, {long:.0} ms of {many}, ratio {:.2}", long / short);
    server.stop().await;
}
