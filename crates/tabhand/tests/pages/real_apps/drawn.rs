//! Tasks on apps that paint themselves on a canvas, with no screenshot and no point of the screen.

use serde_json::{Value, json};
use tabhand_testkit::apps::App;

use super::Agent;
use crate::support::*;

#[tokio::test]
#[ignore = "needs Luckysheet: run scripts/real-apps"]
async fn luckysheet() {
    let (app, mut agent) = (App::luckysheet().await, Agent::new().await);
    has(agent.open(app.url("/")).await, "row \"2 | Item 1 | 3 | 10\"");
    let table = agent.call("table", json!({})).await;
    assert!(table.starts_with("rows: 61\n"), "{table}");
    let price = |line: &&str| line.rsplit(',').next().and_then(|price| price.parse::<u32>().ok());
    assert_eq!(table.lines().max_by_key(price), Some("38,Item 37,4,196"));
    let cells = json!([{"ref": "text \"B4\"", "value": "77"}, {"ref": "text \"E2\"", "value": "=SUM(C2:C61)"}]);
    has(agent.call("fill_form", json!({"fields": cells})).await, "the page made it \"6116\"");
    agent.call("click", json!({"ref": "text \"E2\""})).await;
    has(agent.click("icon bold").await, "~ canvas (redrawn)");
    assert_eq!(agent.calls, 5);
    let held =
        "[luckysheet.getCellValue(3, 1), ...['v', 'bl'].map((type) => luckysheet.getCellValue(1, 4, { type }))].join()";
    has(agent.call("console", json!({"expression": held})).await, "77,6116,1");
}

#[tokio::test]
#[ignore = "needs Flet: run scripts/real-apps"]
async fn flet() {
    let (app, mut agent) = (App::flet().await, Agent::new().await);
    agent.open(app.url("/")).await;
    agent.wait_for("Add item").await;
    agent.click("Part 3 11 in stock").await;
    agent.click("Add item").await;
    let fields =
        json!([{"ref": agent.the("\"Name\""), "value": "Bolt"}, {"ref": agent.the("\"Count\""), "value": "7"}]);
    agent.call("fill_form", json!({"fields": fields})).await;
    agent.click("\"Save\"").await;
    let table = agent.call("table", json!({})).await;
    assert!(table.starts_with("rows: 60\n"), "{table}");
    let items: Value = serde_json::from_slice(&std::fs::read(app.folder().join("items.json")).unwrap()).unwrap();
    assert_eq!((&items["Bolt"], &items["Part 3"]), (&json!(7), &Value::Null));
    for (name, count) in items.as_object().unwrap() {
        has(&table, &format!(",{name},{count} in stock"));
    }
}
