//! Chromium's own accessibility tree checks the page script's roles and names.

use serde_json::{Value, json};
use tabhand::{Format, SnapshotOptions};
use tabhand_rpc::{Connection, Event, Handler, Transport};
use tabhand_testkit::chromium::Chromium;

use crate::goldens::FIXTURES;
use crate::support::*;

const COMPARED: &str = "alert banner button checkbox combobox contentinfo dialog heading img link listbox main navigation \
    progressbar radio region searchbox slider spinbutton switch tab tablist textbox";

/// Every difference, with its reason. `+` is ours alone, `-` Chromium's alone.
const REVIEWED: &[(&str, &str)] = &[
    ("hidden: - button Unseen: collapsed", "a screen reader reaches it, and a person who looks does not"),
    ("hidden: - link Unseen: closed drawer", "the same"),
    ("hidden: - link Unseen: transparent link", "the same"),
    ("poor-markup: + textbox ", "Chromium gives an editable div no role, though it takes text like a field"),
    ("widgets: + alert Two items are out of stock.", "a message's text is put on its own line"),
    ("widgets: - alert ", "the same"),
];

struct Deaf;

impl Handler for Deaf {
    fn event(&mut self, _: &Connection, _: Event<'_>) {}
    fn closed(&mut self, _: &str) {}
}

fn describe(role: &str, name: &str) -> Option<String> {
    let role = match role {
        "image" => "img",
        "DisclosureTriangle" => "button",
        other => other,
    };
    // Our names are cut, at a word if there is one.
    let start: String = name.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(60).collect();
    COMPARED.split(' ').any(|compared| compared == role).then(|| format!("{role} {start}"))
}

async fn chromium_sees(connection: &Connection, url: &str) -> Vec<String> {
    let tab: Value = connection.call("Target.createTarget", json!({"url": "about:blank"})).parse().await.unwrap();
    let attached: Value = connection
        .call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}))
        .parse()
        .await
        .unwrap();
    let call = async |method, params| {
        connection.call_in(attached["sessionId"].as_str(), method, params).parse::<Value>().await.unwrap()
    };
    call("Page.navigate", json!({"url": url})).await;
    let loaded = "new Promise((done) => document.readyState == 'complete' ? done() : onload = done)";
    call("Runtime.evaluate", json!({"expression": loaded, "awaitPromise": true})).await;
    let tree = call("Accessibility.getFullAXTree", json!({})).await;
    let nodes = tree["nodes"].as_array().unwrap().iter().filter(|node| node["ignored"] == false);
    nodes
        .filter_map(|node| {
            describe(node["role"]["value"].as_str()?, node["name"]["value"].as_str().unwrap_or_default())
        })
        .collect()
}

/// The top frame only, which is all that Chromium's tree holds.
async fn we_see(page: &mut Page) -> Vec<String> {
    let mut options = SnapshotOptions::whole_page();
    options.format = Format::Json;
    let snapshot: Value = serde_json::from_str(&page.snapshot(&options).await.unwrap().text).unwrap();
    let (mut seen, mut frame_depth) = (Vec::new(), None);
    for node in snapshot["nodes"].as_array().unwrap() {
        let (depth, role) = (node["depth"].as_u64().unwrap(), node["role"].as_str().unwrap());
        if frame_depth.is_none_or(|frame| depth <= frame) {
            frame_depth = (role == "iframe").then_some(depth);
            seen.extend(describe(role, node["name"].as_str().unwrap_or_default()));
        }
    }
    seen
}

#[tokio::test]
async fn roles_and_names_agree_with_chromium_but_for_the_reviewed_differences() {
    let chromium = Chromium::start().await;
    let socket =
        Transport::websocket(&format!("ws://127.0.0.1:{}{}", chromium.port, chromium.path), &[]).await.unwrap();
    let (connection, mut page) = (Connection::start(socket, Deaf), Page::blank(settings()).await);
    let (mut differences, mut agreed) = (Vec::new(), 0);
    for name in FIXTURES {
        page.open(&format!("/{name}.html")).await;
        let mut theirs = chromium_sees(&connection, &page.site.url(&format!("/{name}.html"))).await;
        for ours in we_see(&mut page).await {
            match theirs.iter().position(|node| *node == ours) {
                Some(at) => (agreed, _) = (agreed + 1, theirs.remove(at)),
                None => differences.push(format!("{name}: + {ours}")),
            }
        }
        theirs.sort();
        differences.extend(theirs.iter().map(|node| format!("{name}: - {node}")));
    }
    assert_eq!(differences, REVIEWED.iter().map(|(difference, _)| *difference).collect::<Vec<_>>());
    assert!(agreed > 100, "{agreed}");
}
