//! What a program adds to the library: typed settings, a subset of the tools, and tools of its own.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::json;
use tabhand::tools::{Effect, Kind, Parameter};
use tabhand::{Browser, Config, Dialect, ErrorKind, Output, Secret, Toolset, UrlPolicy};

use crate::support::{Home, assert_has, browser, call, eventually, log_in};
use crate::{forgetful, shop};

#[tokio::test]
async fn a_secret_and_a_policy_from_memory_reach_the_built_in_backend() {
    let site = shop::start().await;
    let mut builder = Browser::builder(&Config::default()).unwrap();
    builder.settings.secrets.push(Secret::new("password", "open sesame", &[site.url("")]).unwrap());
    builder.settings.policy = UrlPolicy::new(&["127.0.0.1"], &[""; 0]).unwrap();
    assert!(!format!("{builder:?}").contains("sesame"));
    let browser = builder.build().unwrap();
    assert!(format!("{browser:?}").contains("browser_click") && !format!("{browser:?}").contains("sesame"));

    let registry = browser.registry();
    call(registry, "navigate", json!({"url": site.url("/shop/login")})).await;
    let fields = json!({"label 'User'": "ada", "label 'Password'": "{{password}}"});
    assert_has(call(registry, "fill_form", json!({"fields": fields, "submit": true})).await, "Welcome");
    let refused = browser.task().await.unwrap().navigate(&site.other_url("/shop/login")).await.unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::Forbidden);
    browser.shutdown().await;
}

#[tokio::test]
async fn a_registry_offers_a_subset_and_tools_of_the_programs_own() {
    const PARAMETERS: &[Parameter] = &[Parameter::required("text", Kind::Text, "What to count")];
    let (site, mut builder) = (shop::start().await, Browser::builder(&Config::default()).unwrap());
    let mut tools = Toolset::only(&["click", "browser_navigate"]).unwrap();
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let added = tools.add("count_text", "Count a text.", PARAMETERS, Effect::Reads, move |task, arguments| {
        counted.fetch_add(1, Ordering::Relaxed);
        Box::pin(async move {
            let page = task.read(None, None).await?.text;
            Ok(Output::text(format!("{} times", page.matches(arguments.text("text")).count())))
        })
    });
    added.unwrap();
    const TAKEN: &[Parameter] = &[Parameter::optional("taskId", Kind::Text, "")];
    for (name, parameters) in [("Click", PARAMETERS), ("two words", PARAMETERS), ("other", TAKEN)] {
        let refused = tools.add(name, "", parameters, Effect::Reads, |_, _| Box::pin(async { Ok(Output::default()) }));
        assert_has(refused.unwrap_err(), "cannot be added");
    }
    builder.registry.tools = tools;
    let browser = builder.build().unwrap();
    let registry = browser.registry();

    let schemas = registry.tools().schemas(Dialect::Anthropic);
    let names: Vec<_> = schemas.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["browser_navigate", "browser_click", "count_text"]);
    call(registry, "navigate", json!({"url": site.page("<p>plum pear plum"), "task_id": "a"})).await;
    assert_eq!(call(registry, "count_text", json!({"Text": "pear plum", "task_id": "a"})).await, "1 times");
    for (tool, told) in [
        ("count_text", "text is missing: give a string. Call count_text(text)."),
        ("count_txt", "Did you mean count_text?"),
        ("console", "browser_console is switched off here. The tools are browser_navigate, browser_click, count_text."),
    ] {
        assert_has(registry.dispatch(tool, json!({}), "").await.unwrap_err(), told);
    }
    assert_eq!(calls.load(Ordering::Relaxed), 1);
    browser.shutdown().await;
}

#[tokio::test]
async fn the_setting_tools_holds_for_schemas_and_the_shell() {
    let home = Home::new();
    std::fs::write(home.path().join("tabhand.toml"), "tools = ['navigate', 'Browser_Click', 'fill-form']").unwrap();
    assert_eq!(home.ok(&["schemas", "anthropic"]).await.matches("\"name\": \"browser_").count(), 3);
    assert_eq!(home.run(&["eval", "1"]).await.status.code(), Some(5));
    for (value, told) in [("tools=clik", "Did you mean browser_click?"), ("tools=[]", "names no tool")] {
        assert_has(String::from_utf8_lossy(&home.run(&["config", "--set", value]).await.stderr), told);
    }
}

#[tokio::test]
async fn the_default_caller_cannot_reach_a_named_callers_task() {
    let (site, browser) = (shop::start().await, browser(&[]));
    log_in(browser.registry(), &site, "ada", "ada").await;
    let account = |task: &str| json!({"url": site.url("/shop/account"), "task_id": task});
    for caller in ["", "default", "ben"] {
        let page = browser.registry().dispatch("navigate", account("ada"), caller).await.unwrap();
        assert_has(page, "title: \"Sign in\"");
    }
    assert_has(browser.registry().dispatch("navigate", account(""), "ada").await.unwrap(), "Hello ada");
    browser.shutdown().await;
}

/// The handler blocks its thread as the rendering of a huge page does. This test's runtime has only one.
#[tokio::test]
async fn work_that_never_yields_holds_up_no_other_task() {
    let (started, has_started) = tokio::sync::watch::channel(false);
    let (release, released) = mpsc::channel::<()>();
    let (released, mut builder) = (Mutex::new(released), Browser::builder(&Config::default()).unwrap());
    let added = builder.registry.tools.add("grind", "", &[], Effect::Reads, move |_, _| {
        started.send_replace(true);
        let was_released = released.lock().unwrap().recv_timeout(Duration::from_secs(60)).is_ok();
        Box::pin(async move { Ok(Output::text(was_released.to_string())) })
    });
    added.unwrap();
    let browser = builder.build().unwrap();
    let (ground, ()) = tokio::join!(call(browser.registry(), "grind", json!({"task_id": "heavy"})), async {
        eventually("the work starts", async || *has_started.borrow()).await;
        assert_has(call(browser.registry(), "console", json!({"expression": "6 * 7"})).await, "42");
        _ = release.send(());
    });
    assert_eq!(ground, "true");
    browser.shutdown().await;
}

#[tokio::test]
async fn an_idle_task_whose_logins_cannot_be_read_keeps_those_saved_before() {
    let (site, connector, mut config) = (shop::start().await, forgetful::connector().await, Config::default());
    config.set("timeouts.idle", "2s").unwrap().set("max_tasks", "1").unwrap();
    let browser = Browser::with_connector(connector.clone(), &config).unwrap();
    let registry = browser.registry();
    log_in(registry, &site, "ada", "ada").await;
    connector.hides_cookies.store(true, Ordering::Relaxed);
    eventually("the place is free", async || registry.dispatch("console", json!({}), "ben").await.is_ok()).await;
    registry.close_task("ben").await;
    connector.hides_cookies.store(false, Ordering::Relaxed);

    let page = registry.dispatch("navigate", json!({"url": site.url("/shop/account")}), "ada").await.unwrap();
    for part in ["this task was idle", "Hello ada", "Theme dark"] {
        assert_has(&page, part);
    }
    browser.shutdown().await;
}

#[tokio::test]
async fn an_output_serialises_and_the_shell_prints_an_errors_facts() {
    let (browser, home) = (browser(&[]), Home::new());
    let page = "data:text/html,<button>Pay</button><button style='position:fixed;inset:0;width:100%'>Accept</button>";
    call(browser.registry(), "navigate", json!({"url": page})).await;
    let output = json!(browser.registry().dispatch("vision", json!({}), "").await.unwrap());
    assert!(output["picture"]["png"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    assert_has(&output["reply"]["text"], output["picture"]["path"].as_str().unwrap());
    browser.shutdown().await;

    home.ok(&["open", page]).await;
    let refused = home.run(&["click", "button 'Pay'", "--json"]).await.stdout;
    let error = &serde_json::from_slice::<serde_json::Value>(&refused).unwrap()["error"];
    assert_eq!([&error["kind"], &error["outcome"], &error["cover"]["name"]], ["refused", "not_done", "Accept"]);
}
