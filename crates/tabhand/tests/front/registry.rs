use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use futures_util::future::join_all;
use serde_json::{Value, json};
use tabhand::tools::TOOLS;
use tabhand::{Dialect, ErrorKind, Toolset};
use tabhand_testkit::site::Site;
use tokio::sync::Notify;

use crate::shop;
use crate::support::{assert_has, browser, call, eventually, log_in, ref_of};

#[tokio::test]
async fn every_tool_does_its_job() {
    let (site, folder) = (shop::start().await, tempfile::tempdir().unwrap());
    let receipt = folder.path().join("receipt.txt");
    std::fs::write(&receipt, "paid").unwrap();
    let browser = browser(&[("policy.upload_dirs", folder.path().to_str().unwrap())]);
    let page = call(browser.registry(), "browser_navigate", json!({"url": site.url("/shop/widgets")})).await;
    let at = |label: &str| ref_of(&page, &format!("{label:?}"));
    let steps = [
        ("snapshot", json!({"format": "interactive"}), "button \"Help\""),
        ("find", json!({"text": "very end"}), "The very end"),
        ("read", json!({}), "# Widgets"),
        ("get_images", json!({}), "image \"Logo\" 40x20 \"http://127.0.0.1"),
        ("job", json!({}), "no jobs"),
        ("script", json!({"code": "return text('button \"Help\"')"}), "returned: \"Help\""),
        ("type", json!({"ref": at("Note"), "text": "fragile"}), "fragile"),
        ("press", json!({"key": "F2"}), "pressed F2"),
        ("select", json!({"ref": at("Size"), "values": ["Large"]}), "Large"),
        ("fill_form", json!({"fields": [{"ref": at("Gift"), "value": "true"}]}), "checked"),
        ("upload", json!({"ref": at("Receipt"), "paths": [receipt]}), "receipt.txt"),
        ("hover", json!({"ref": at("Help")}), "\"hovered\""),
        ("drag", json!({"ref": at("Card"), "to": at("Tray")}), "\"dropped\""),
        ("click", json!({"ref": at("Rename")}), "Name?"),
        ("dialog", json!({"action": "accept", "prompt_text": "Ada"}), "named Ada"),
        ("wait", json!({"text": "named Ada", "timeout": 5000}), "named Ada"),
        ("click", json!({"ref": at("Break")}), "clicked"),
        ("console", json!({"clear": true}), "log \"line one\\nline two\"\nexception \""),
        ("console", json!({}), "no console messages"),
        ("console", json!({"expression": "6 * 7"}), "42"),
        ("vision", json!({"question": "What is here?"}), ".png (1280x720)"),
        ("scroll", json!({"direction": "bottom"}), "scrolled"),
        ("navigate", json!({"url": site.url("/shop/login").trim_start_matches("http://")}), "title: \"Sign in\""),
        ("back", json!({}), "title: \"Widgets\""),
        ("reload", json!({}), "title: \"Widgets\""),
        ("hover", json!({"ref": "button \"Help\"", "x": 3, "y": 3}), "hovering"),
        ("click", json!({"ref": "button \"Help\"", "hold": 0.1}), "holding it for 0.1 s"),
        ("drag", json!({"ref": "button \"Help\"", "path": "5,0 (9, 4)"}), "by 9,4"),
        ("type", json!({"ref": "textbox \"Note\"", "text": "a", "append": true}), "typed into"),
        ("press", json!({"key": "Home", "count": 2}), "2 times"),
        ("type", json!({"text": "zz"}), "= \"zz"),
        ("forward", json!({}), "title: \"Sign in\""),
        ("tabs", json!({"action": "open", "url": site.url("/shop/login")}), "Sign in"),
        ("navigate", json!({"url": site.url("/orders.html")}), "Orders"),
        ("table", json!({"format": "csv"}), "\n1041,Ada Ames,12.50"),
        ("network", json!({"filter": "orders"}), "GET 200"),
        ("emulate", json!({"device": "phone"}), "390x844"),
        ("handover", json!({"reason": "Pay"}), "http://127.0.0.1:"),
    ];
    assert!(TOOLS.iter().all(|tool| steps.iter().any(|step| step.0 == tool.short_name())));
    for (tool, arguments, expected) in steps {
        assert_has(call(browser.registry(), &format!("browser_{tool}"), arguments).await, expected);
    }
    browser.shutdown().await;
}

#[tokio::test]
async fn bad_input_is_explained_and_the_task_goes_on() {
    let (site, browser) = (shop::start().await, browser(&[]));
    let outside = tempfile::NamedTempFile::new().unwrap();
    let registry = browser.registry();
    let page = call(registry, "navigate", json!({"url": site.url("/shop/widgets")})).await;
    for (tool, arguments, kind) in [
        ("browser_fly", json!({}), ErrorKind::Argument),
        ("click", json!({}), ErrorKind::Argument),
        ("click", json!({"x": 5}), ErrorKind::Argument),
        ("click", json!({"ref": "e9999"}), ErrorKind::NotFound),
        ("tabs", json!({"action": "switch"}), ErrorKind::Argument),
        ("wait", json!({"timeout": -1}), ErrorKind::Argument),
        ("navigate", json!({"url": format!("file://{}", outside.path().display())}), ErrorKind::Forbidden),
        ("upload", json!({"ref": ref_of(&page, "Receipt"), "paths": [outside.path()]}), ErrorKind::Forbidden),
    ] {
        let error = registry.dispatch(tool, arguments, "").await.unwrap_err();
        assert_eq!(error.kind(), kind, "{tool}: {error}");
    }
    assert_has(call(registry, "hover", json!({"ref": ref_of(&page, "Help")})).await, "\"hovered\"");
    browser.shutdown().await;
}

#[tokio::test]
async fn long_lists_stay_within_the_budget_and_lose_nothing_silently() {
    let (site, browser) = (shop::start().await, browser(&[("budget", "400")]));
    let registry = browser.registry();
    let script = "console.error('the cause'); for (let n = 0; n < 300; n++) console.log(n + ' ' + '字'.repeat(n));\
                  for (let n = 0; n < 90; n++) document.write(`<img alt=pic${n}. src=/logo.svg?${n}>`)";
    call(registry, "navigate", json!({"url": site.page(&format!("<script>{script}</script>"))})).await;
    let tokenizer = tiktoken_rs::o200k_base().unwrap();
    let within_budget = |text: &str| assert!(tokenizer.encode_ordinary(text).len() <= 440, "{text}");

    let console = call(registry, "console", json!({})).await;
    within_budget(&console);
    for part in ["messages are left out", "error \"the cause\"", "log \"299 "] {
        assert_has(&console, part);
    }
    let (mut all, mut cursor) = (String::new(), Value::Null);
    loop {
        let images = call(registry, "get_images", json!({"cursor": cursor})).await;
        within_budget(&images);
        all += &images;
        match images.split_once("with cursor \"") {
            Some((_, next)) => cursor = next.trim_end_matches('"').into(),
            None => break,
        }
    }
    assert!((0..90).all(|number| all.matches(&format!("\"pic{number}.\"")).count() == 1), "{all}");
    browser.shutdown().await;
}

#[tokio::test]
async fn calls_queue_on_their_own_task_and_hold_up_no_other() {
    let gate = Arc::new(Notify::new());
    let waiting = gate.clone();
    let site = Site::with(Router::new().route("/gate", get(async move || waiting.notified().await))).await;
    let browser = browser(&[("timeouts.call", "2m")]);
    let registry = browser.registry();
    call(registry, "navigate", json!({"url": site.page("<script>order = []</script>"), "task_id": "slow"})).await;

    let first = "fetch('/gate').then(() => order.push(0))".to_owned();
    let expressions = [first].into_iter().chain((1..20).map(|number| format!("order.push({number})")));
    let queued =
        join_all(expressions.map(|it| call(registry, "console", json!({"expression": it, "task_id": "slow"}))));
    tokio::join!(queued, async {
        assert_has(call(registry, "navigate", json!({"url": site.page("Free"), "task_id": "other"})).await, "Free");
        gate.notify_one();
    });
    let order = registry.dispatch("console", json!({"expression": "order", "task_id": "slow"}), "").await.unwrap();
    assert_eq!(order.data, Some((0..20).collect()));
    browser.shutdown().await;
}

#[tokio::test]
async fn past_the_limit_a_new_task_is_refused_until_one_closes() {
    let browser = browser(&[("max_tasks", "2"), ("timeouts.queue", "0s")]);
    let console = async |task| browser.registry().dispatch("console", json!({}), task).await;
    for task in ["a", "b", "a", ""] {
        console(task).await.unwrap();
    }
    assert_eq!(console("c").await.unwrap_err().kind(), ErrorKind::Limit);
    browser.registry().close_task("a").await;
    console("c").await.unwrap();
    browser.shutdown().await;
    assert_has(console("c").await.unwrap_err(), "shutting down");
}

#[tokio::test]
async fn an_idle_task_gives_up_its_place_and_keeps_its_login() {
    let (site, browser) = (shop::start().await, browser(&[("timeouts.idle", "2s"), ("max_tasks", "1")]));
    let registry = browser.registry();
    log_in(registry, &site, "ada", "ada").await;
    eventually("the place is free", async || registry.dispatch("console", json!({}), "ben").await.is_ok()).await;
    registry.close_task("ben").await;

    let page = registry.dispatch("navigate", json!({"url": site.url("/shop/account")}), "ada").await.unwrap();
    for part in ["this task was idle", "logins are kept", "Hello ada", "Theme dark"] {
        assert_has(&page, part);
    }
    browser.shutdown().await;
}

#[test]
fn each_provider_gets_the_same_schemas_in_its_own_form() {
    let tools = Toolset::default();
    let [openai, anthropic, gemini] =
        [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini].map(|it| tools.schemas(it));
    let (hover, string) = (tools.named("hover").unwrap(), json!({"type": "string"}));
    let schema = Value::from(hover.schema());
    assert_eq!((&schema["properties"]["ref"], &schema["properties"]["task_id"]), (&string, &string));
    let declared = |key: &str| json!({"name": "browser_hover", "description": hover.description, key: schema});
    let lists = |tools: &Value, tool: Value| tools.as_array().unwrap().contains(&tool);
    assert!(lists(&openai, json!({"type": "function", "function": declared("parameters")})));
    assert!(lists(&anthropic, declared("input_schema")));
    assert!(lists(&gemini[0]["functionDeclarations"], declared("parametersJsonSchema")));
    // Anthropic refuses the first three at the top, and some compatible servers refuse them all.
    assert!(["oneOf", "anyOf", "allOf", "$ref"].iter().all(|word| !anthropic.to_string().contains(word)));
}
