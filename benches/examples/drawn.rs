//! What the hooks add to a frame of 1,000 labels. Frames with and without them take turns in one page.

use serde_json::{Value, json};
use tabhand_benches::{Server, tabhand_mcp};
use tabhand_testkit::site::Site;

#[tokio::main]
async fn main() {
    let site = Site::start().await;
    let server = Server::start(tabhand_mcp().args(["--set", "timeouts.call=5m"])).await;
    server.call("browser_navigate", json!({"url": site.url("/drawn-frames.html")})).await.expect("the page opens");
    let measured = json!({"expression": "measure(600).then(JSON.stringify)"});
    let reply = server.call("browser_console", measured).await.expect("the frames are drawn");
    let scenes: Value = serde_json::from_str(&serde_json::from_str::<String>(&reply).expect("a text")).expect("JSON");
    for (scene, times) in scenes.as_object().expect("the scenes") {
        for part in ["frame", "script"] {
            let [bare, hooked] = [0, 1].map(|side| times[part][side].as_f64().expect("a time"));
            println!("{scene}, {part}: {bare:.2} ms, and {hooked:.2} ms with the hooks ({:.2}x)", hooked / bare);
        }
    }
    server.stop().await;
}
