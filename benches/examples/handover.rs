//! How long after a person's key the picture on their page shows it.

use serde_json::json;
use tabhand_benches::{Server, median, tabhand_mcp};
use tabhand_testkit::site::Site;

/// Types as the page's own field does, and times each key until a new picture has been decoded.
const TYPING: &str = "(async () => {
    const [picture, keys, times] = [document.images[0], document.getElementById('keys'), []];
    const pause = (time) => new Promise((done) => setTimeout(done, time));
    while (!picture.naturalWidth) await pause(20);
    for (let count = 0; count < 40; count++) {
        await pause(150 + (count * 137) % 900);
        const began = performance.now();
        keys.value += 'abcdefg'[count % 7];
        keys.dispatchEvent(new Event('input'));
        await new Promise((done) => picture.addEventListener('load', done, { once: true }));
        times.push(performance.now() - began);
    }
    return times.join();
})()";

#[tokio::main]
async fn main() {
    let site = Site::start().await;
    // With no caret, only a key changes the picture.
    let page = site.page("<h1>Your code</h1><input autofocus style='width: 90%; caret-color: transparent'>");
    let agent = Server::start(&mut tabhand_mcp()).await;
    let person = Server::start(tabhand_mcp().args(["--set", "timeouts.call=5m", "--set", "backend=cdp"])).await;
    agent.call("browser_navigate", json!({"url": page})).await.expect("the page opens");
    let reply = agent.call("browser_handover", json!({"reason": "Type"})).await.expect("a link");
    person.call("browser_navigate", json!({"url": reply.lines().nth(1)})).await.expect("the link opens");
    let times = person.call("browser_console", json!({"expression": TYPING})).await.expect("every key shows");
    let times: Vec<f64> = times.trim_matches('"').split(',').map(|time| time.parse().expect("a time")).collect();
    let worst = times.iter().copied().fold(0.0, f64::max);
    println!(
        "a key shows after {:.0} ms at the median of {}, and {worst:.0} ms at worst",
        median(times.clone()),
        times.len()
    );
    agent.stop().await;
    person.stop().await;
}
