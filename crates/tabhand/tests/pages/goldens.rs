//! One golden for each fixture, which every backend must give byte for byte, but for what `webkit.snap` lists.

use axum::Router;
use similar::{ChangeTag, TextDiff};
use tabhand_testkit::backends::Backend;

use crate::support::*;

pub const FIXTURES: [&str; 8] =
    ["article", "hidden", "languages", "login", "nested", "orders", "poor-markup", "widgets"];

async fn matches_the_goldens(backend: Backend) {
    let connector = backend.shared().await;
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

/// Without BiDi the scripts start after the page's own, and WebKit opens no closed root.
#[tokio::test]
async fn on_webkit() {
    let without_refs = |text: &str| -> String {
        text.split(" [ref=e")
            .enumerate()
            .map(|(at, part)| if at == 0 { part } else { part.split_once(']').unwrap().1 })
            .collect()
    };
    let mut page = Page::on(Backend::WebKit.connector().await, settings(), Router::new()).await;
    let mut differences = Vec::new();
    for name in FIXTURES {
        page.open(&format!("/{name}.html")).await;
        let snapshot = page.snapshot(&tabhand::SnapshotOptions::whole_page()).await.unwrap().text;
        let stored =
            std::fs::read_to_string(tabhand_testkit::site::fixtures().join(format!("goldens/{name}.snap"))).unwrap();
        let golden = without_refs(stored.splitn(3, "---\n").last().unwrap());
        let seen = without_refs(&snapshot.replace(&page.site.url(""), "")) + "\n";
        let diff = TextDiff::from_lines(&golden, &seen);
        for difference in diff.ops() {
            let changes = diff.iter_changes(difference).filter(|change| change.tag() != ChangeTag::Equal);
            let lines: String = changes.map(|change| format!("{} {change}", change.tag())).collect();
            differences.extend((!lines.is_empty()).then(|| format!("{name}:\n{lines}")));
        }
    }
    insta::with_settings!({snapshot_path => "../../../../fixtures/goldens", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("webkit", differences.join("\n"));
    });
    assert!(differences.len() <= 5, "WebKit differs in too many places");
    page.close().await.unwrap();
}
