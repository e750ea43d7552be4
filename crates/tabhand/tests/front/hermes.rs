use serde_json::{Value, json};
use tabhand_testkit::chromium::Chromium;
use tabhand_testkit::site::http_client;

use crate::shop;
use crate::support::{BINARY, Home, assert_has, client, installed, succeeded};

#[tokio::test]
async fn unmodified_hermes_agent_works_through_the_link() {
    let (site, home) = (shop::start().await, Home::new());
    assert_has(home.ok(&["link-hermes", "bin"]).await, "first on PATH");
    let path = format!("{}/bin:{}", home.path().display(), std::env::var("PATH").unwrap());
    let mut python = home.command(installed("hermes/bin/python"));
    python.arg(client("hermes.py")).arg(site.url("/shop")).env("PATH", path).env("HERMES_HOME", home.path());
    succeeded(python.output().await.expect("hermes-agent; see scripts/test"));
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn replies_have_agent_browsers_shape() {
    let home = Home::new();
    home.ok(&["link-hermes", "bin"]).await;
    home.ok(&["link-hermes", "bin"]).await;
    let run = async |words: &[&str]| {
        let mut command = home.command(home.path().join("bin/agent-browser"));
        let output = command.args(["--session", "s", "--json"]).args(words).output().await.unwrap();
        (output.status.code().unwrap(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
    };
    assert_eq!(run(&["close"]).await, (0, json!({"success": true, "data": {"closed": true}, "error": null})));
    assert_eq!(run(&["eval", "-1"]).await, (0, json!({"success": true, "data": {"result": -1}, "error": null})));
    assert!(home.processes().iter().any(|process| process.contains("agent-browser")), "for Hermes's sweep");
    let (code, failed) = run(&["click", "@e99"]).await;
    assert_eq!((code, &failed["success"], failed.get("data")), (1, &json!(false), Some(&Value::Null)));
    assert_eq!(run(&["fill", "@e1"]).await.1["type"], "missing_arguments");
    assert_eq!(run(&["record", "start", "x.webm"]).await.1["type"], "unknown_command");
}

#[tokio::test]
async fn the_link_never_replaces_another_program() {
    let home = Home::new();
    std::fs::write(home.path().join("agent-browser"), "the real one").unwrap();
    assert!(!home.run(&["link-hermes", "."]).await.status.success());
    assert_eq!(std::fs::read_to_string(home.path().join("agent-browser")).unwrap(), "the real one");
}

#[tokio::test]
async fn with_cdp_the_session_is_named_by_its_folder_and_the_browser_outlives_it() {
    let (site, chromium, home) = (shop::start().await, Chromium::start().await, Home::new());
    home.ok(&["link-hermes", "bin"]).await;
    let folder = home.path().join("agent-browser-cdp_1");
    let run = async |words: &[&str]| {
        let mut command = home.command(home.path().join("bin/agent-browser"));
        command.args(["--cdp", &chromium.url(), "--json"]).args(words).env("AGENT_BROWSER_SOCKET_DIR", &folder);
        succeeded(command.output().await.unwrap())
    };
    for (expression, result) in [("localStorage.kept = 'yes'", "yes"), ("localStorage.kept + ' again'", "yes again")] {
        run(&["open", &site.url("/shop/login")]).await;
        assert_has(run(&["eval", expression]).await, result);
        assert!(folder.join("cdp_1.pid").exists());
        run(&["close"]).await;
    }
}

#[tokio::test]
async fn given_a_cdp_url_hermes_evaluates_in_the_tab_that_it_navigated() {
    let (site, chromium, home) = (shop::start().await, Chromium::start().await, Home::new());
    home.ok(&["link-hermes", "bin"]).await;
    let path = format!("{}/bin:{}", home.path().display(), std::env::var("PATH").unwrap());
    let mut python = home.command(installed("hermes/bin/python"));
    python.arg(client("hermes.py")).arg(site.url("/shop")).env("PATH", path).env("HERMES_HOME", home.path());
    succeeded(python.env("BROWSER_CDP_URL", chromium.url()).output().await.unwrap());
    let tabs = http_client().get(format!("http://127.0.0.1:{}/json/list", chromium.port)).send().await.unwrap();
    assert_has(tabs.text().await.unwrap(), "/shop/widgets");
}

#[tokio::test]
async fn link_hermes_asks_hermes_whether_it_will_use_the_link() {
    let home = Home::new();
    let path = format!(
        "{}/bin:{}:{}",
        home.path().display(),
        installed("hermes/bin").display(),
        std::env::var("PATH").unwrap()
    );
    for (camofox, verdict) in [("", "Hermes will use it."), ("http://127.0.0.1:9", "Unset CAMOFOX_URL")] {
        let mut link = home.command(BINARY);
        link.args(["link-hermes", "bin"])
            .env("PATH", &path)
            .env("HERMES_HOME", home.path())
            .env("CAMOFOX_URL", camofox);
        assert_has(succeeded(link.output().await.unwrap()), verdict);
    }
}

#[tokio::test]
async fn the_cdp_url_leads_to_the_sessions_tab_unless_that_would_bypass_the_config() {
    let (site, home) = (shop::start().await, Home::new());
    home.ok(&["link-hermes", "bin"]).await;
    let run = async |expressions: &str, words: &[&str]| {
        let mut command = home.command(home.path().join("bin/agent-browser"));
        command.args(["--session", expressions, "--json"]).args(words).env("TABHAND_POLICY_EXPRESSIONS", expressions);
        command.env("AGENT_BROWSER_SOCKET_DIR", home.path().join("s")).env("AGENT_BROWSER_ARGS", "--lang=en");
        serde_json::from_slice::<Value>(&command.output().await.unwrap().stdout).unwrap()
    };
    let page = site.url("/shop/login");

    let given = run("on", &["get", "cdp-url"]).await;
    let opened = run("on", &["open", &page]).await;
    let socket = given["data"]["cdpUrl"].as_str().unwrap_or_default().replacen("ws", "http", 1);
    let tabs = async {
        http_client()
            .get(format!("{}/json/list", socket.split("/devtools").next()?))
            .send()
            .await
            .ok()?
            .text()
            .await
            .ok()
    };
    let tabs = tabs.await;
    run("on", &["close"]).await;
    assert!(tabs.is_some_and(|tabs| tabs.contains(&page)), "{given} {opened}");

    assert_has(run("off", &["get", "cdp-url"]).await, "browser.backend: off");
    run("off", &["open", &page]).await;
    let guard = run("off", &["eval", "window.location.href"]).await;
    run("off", &["close"]).await;
    assert_eq!(guard["data"]["result"], page, "Hermes's guard against private addresses needs no script");
}
