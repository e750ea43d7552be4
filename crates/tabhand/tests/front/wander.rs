//! Random clicks on the fixtures, which the browser judges. `clients/wander.mjs` takes any other pages too.

use tabhand_testkit::site::Site;

use crate::support::*;

#[tokio::test]
async fn random_clicks_lose_no_text_leave_no_change_untold_and_are_not_refused() {
    let (site, home) = (Site::with(axum::Router::new()).await, Home::new());
    let pages = ["widgets", "poor-markup", "setters", "hidden"].map(|name| site.url(&format!("/{name}.html")));
    let arguments: Vec<&str> = [BINARY, "1", "4"].into_iter().chain(pages.iter().map(String::as_str)).collect();
    assert_eq!(home.node("wander.mjs", &arguments).await, "16 screens\n");
}
