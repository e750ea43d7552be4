//! What the guard adds to a click that sends a request: two servers, one with it and one without, are clicked in turn.

use tabhand_benches::{click_beside_plain, tabhand_mcp};
use tabhand_testkit::site::Site;

#[tokio::main]
async fn main() {
    let site = Site::start().await;
    let page = "<button onclick='fetch(`/html?body=${++count.value}`)'>Go</button><output id=count>0</output>";
    let [without, with] = click_beside_plain(tabhand_mcp().env("TABHAND_POLICY_WRITES", "ask"), &site.page(page)).await;
    println!("a click: {without:.2} ms without the guard, {with:.2} ms with it, ratio {:.2}", with / without);
}
