//! What the journal adds to a click: two servers, one with it and one without, are clicked in turn.

use serde_json::json;
use tabhand_benches::{Server, median, tabhand_mcp, timed};
use tabhand_testkit::site::Site;

const CLICKS: usize = 300;

#[tokio::main]
async fn main() {
    let (site, folder) = (Site::start().await, tempfile::tempdir().expect("a folder"));
    let servers = [
        Server::start(&mut tabhand_mcp()).await,
        Server::start(tabhand_mcp().env("TABHAND_JOURNAL_DIR", folder.path())).await,
    ];
    let page = site.page("<button onclick='count.value++'>Go</button><output id=count>0</output>");
    let mut times = [Vec::new(), Vec::new()];
    for server in &servers {
        server.call("browser_navigate", json!({"url": page})).await.expect("the page opens");
    }
    // A click ends on a frame, so a pause of any length keeps the next from starting in step with the frames.
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..CLICKS {
        for (server, times) in servers.iter().zip(&mut times) {
            tokio::time::sleep(std::time::Duration::from_millis(random.u64(20..37))).await;
            let (outcome, time) = timed(server.call("browser_click", json!({"ref": "e1"}))).await;
            times.push(outcome.map(|_| time).expect("the click works"));
        }
    }
    let [without, with] = times.map(median);
    assert_eq!(folder.path().read_dir().expect("the folder").count(), 1, "one run was kept, and no picture");
    println!("a click: {without:.2} ms without the journal, {with:.2} ms with it, ratio {:.2}", with / without);
    for server in servers {
        server.stop().await;
    }
}
