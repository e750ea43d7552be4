//! A snapshot test of what an agent sees. `cargo insta review` accepts a change.

use tabhand::check::{StableOptions, stable_text};
use tabhand::{Browser, Config};

const PAGE: &str = "data:text/html,<title>Orders</title><h1>Orders</h1>\
    <p>Updated <script>document.write(new Date().toISOString().slice(0, 10))</script></p>\
    <div class=advert>Buy now</div><input aria-label=Search><button disabled>Export</button>";

#[tokio::test]
async fn the_orders_page_reads_the_same_to_an_agent() -> tabhand::Result<()> {
    let browser = Browser::new(&Config::default())?;
    let mut task = browser.task().await?;
    task.navigate(PAGE).await?;
    let options = StableOptions::default().mask("Updated {date}")?.ignore("css=.advert")?;
    let text = stable_text(&mut task, &options).await?;
    browser.shutdown().await;

    insta::assert_snapshot!(text, @r#"
    url: "data:"
    title: "Orders"
    heading "Orders" [level=1]
    text "Updated {date}"
    textbox "Search"
    button "Export" [disabled]
    "#);
    Ok(())
}
