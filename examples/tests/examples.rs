//! Runs the examples' own code.
#![allow(dead_code, reason = "the examples' main functions")]

#[path = "../agent_loop.rs"]
mod agent_loop;
#[path = "../backend_swap.rs"]
mod backend_swap;

use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tabhand::{Browser, Config};
use tabhand_testkit::site::Site;

/// Stands in for a paid model: opens the goal, makes a mistake, clicks the first ref, and repeats what it saw last.
async fn model(Json(request): Json<Value>) -> Json<Value> {
    assert_eq!(request["tools"][0]["function"]["name"], "browser_navigate");
    let messages = request["messages"].as_array().unwrap();
    let last = messages.last().unwrap()["content"].as_str().unwrap();
    let call = |name: &str, arguments: Value| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": function}]})
    };
    let message = match messages.len() {
        1 => call("browser_navigate", json!({"url": last})),
        3 => call("browser_clik", json!({"ref": "e1"})),
        5 if last.contains("Did you mean browser_click?") => call("browser_click", json!({"ref": "e1"})),
        _ => json!({"role": "assistant", "content": last}),
    };
    Json(json!({"choices": [{"message": message}]}))
}

#[tokio::test]
async fn the_agent_loop_carries_calls_replies_and_errors() {
    let page = Html("<button onclick=\"this.after('It costs ' + 6 * 7)\">Price</button>");
    let site = Site::with(Router::new().route("/chat/completions", post(model)).route("/page", get(page))).await;
    let browser = Browser::new(&Config::default()).unwrap();
    let model = agent_loop::Model { base_url: site.url(""), key: String::new(), name: "m".into() };
    let answer = agent_loop::pursue(&site.url("/page"), &model, browser.registry()).await.unwrap();
    browser.shutdown().await;
    assert!(answer.contains("It costs 42"), "{answer}");
    assert!(include_str!("../agent_loop.rs").lines().count() < 100);
}

#[tokio::test]
async fn a_profile_swaps_the_browser_and_the_result_is_the_same() {
    let [chromium, firefox] =
        [backend_swap::run_on("dev").await.unwrap(), backend_swap::run_on("firefox").await.unwrap()];
    assert!(chromium.text.contains("heading \"Ada\""), "{chromium}");
    assert_eq!(chromium.text, firefox.text);
}
