//! One golden for each fixture, which every backend must give byte for byte.

use axum::Router;
use tabhand_testkit::backends::Backend;

use crate::support::*;

pub const FIXTURES: [&str; 8] =
    ["article", "hidden", "languages", "login", "nested", "orders", "poor-markup", "widgets"];

async fn matches_the_goldens(backend: Backend) {
    let connector = backend.connector().await;
    for name in FIXTURES {
        let mut page = Page::on(connector.clone(), settings(), Router::new()).await;
        page.open(&format!("/{name}.html")).await;
        let snapshot = page.snapshot(&tabhand::SnapshotOptions::whole_page()).await.unwrap().text;
        let golden = in_document_order(&snapshot.replace(&page.site.url(""), ""));
        insta::with_settings!({snapshot_path => "../../../../fixtures/goldens", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, golden);
        });
        page.close().await.unwrap();
    }
    connector.shutdown().await;
}

/// Refs are numbered as they are first shown, and the view before this one showed some.
fn in_document_order(snapshot: &str) -> String {
    let mut parts = snapshot.split("[ref=e");
    let start = parts.next().unwrap().to_owned();
    parts.enumerate().fold(start, |text, (index, part)| {
        format!("{text}[ref=e{}{}", index + 1, part.trim_start_matches(char::is_numeric))
    })
}

#[tokio::test]
async fn on_cdp() {
    matches_the_goldens(Backend::Cdp).await;
}

#[tokio::test]
async fn on_webdriver_with_chromium() {
    matches_the_goldens(Backend::WebDriverChromium).await;
}

#[tokio::test]
async fn on_webdriver_with_firefox() {
    matches_the_goldens(Backend::WebDriverFirefox).await;
}

#[tokio::test]
async fn on_cloud() {
    matches_the_goldens(Backend::Cloud).await;
}
