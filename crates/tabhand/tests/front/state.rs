use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tabhand::Mock;
use tabhand_testkit::cloud::StandIn;

use crate::shop;
use crate::support::{BINARY, Home, assert_has, browser, call, ref_of, succeeded};

const BACKENDS: [&[&str]; 4] = [
    &["--backend", "cdp"],
    &["--backend", "webdriver"],
    &["--backend", "webdriver", "--browser", "firefox-esr"],
    &["--backend", "cloud"],
];

async fn first_command(home: &Home, cloud: &StandIn, backend: &[&str], words: &[&str]) -> String {
    succeeded(home.command(BINARY).args(words).args(backend).envs(cloud.env()).output().await.unwrap())
}

#[tokio::test]
async fn playwrights_state_file_logs_tabhand_in() {
    let (site, cloud, home) = (shop::start().await, StandIn::start().await, Home::new());
    home.node("playwright.mjs", &["save", &site.url("/shop"), "login.json"]).await;
    for backend in BACKENDS {
        first_command(&home, &cloud, backend, &["state", "load", "login.json"]).await;
        let page = home.ok(&["open", &site.url("/shop/account")]).await;
        assert!(page.contains("Hello pat") && page.contains("Theme dark"), "{backend:?}: {page}");
        home.ok(&["close"]).await;
    }
    assert_has(
        home.ok(&["snapshot", &site.url("/shop/account"), "--set", "storage_state=login.json"]).await,
        "Hello pat",
    );
}

#[tokio::test]
async fn tabhands_state_file_logs_playwright_in() {
    let (site, cloud, home) = (shop::start().await, StandIn::start().await, Home::new());
    let file = home.path().join("login.json");
    for backend in BACKENDS {
        std::fs::write(&file, "readable by all").unwrap();
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
        assert!(!home.run(&["state", "save", "login.json"]).await.status.success(), "no session, so nothing to save");

        let page = first_command(&home, &cloud, backend, &["open", &site.url("/shop/login")]).await;
        let fields = [format!("{}=ada", ref_of(&page, "User")), format!("{}=open sesame", ref_of(&page, "Password"))];
        home.ok(&["fill-form", &fields[0], &fields[1], "--submit"]).await;
        home.ok(&["state", "save", "login.json"]).await;
        home.ok(&["close"]).await;

        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        let page = home.node("playwright.mjs", &["load", &site.url("/shop"), "login.json"]).await;
        assert!(page.contains("Hello ada") && page.contains("Theme dark"), "{backend:?}: {page}");
    }
}

#[tokio::test]
async fn loading_counts_only_the_cookies_that_were_kept() {
    let home = Home::new();
    let cookie = |name, expires| json!({"name": name, "value": "hush", "url": "http://127.0.0.1/", "expires": expires});
    let file = json!({"cookies": [cookie("old", 1000), cookie("new", -1)]});
    std::fs::write(home.path().join("login.json"), file.to_string()).unwrap();
    let told = home.ok(&["state", "load", "login.json"]).await;
    assert_has(&told, "cookies: 1,");
    assert_has(&told, "not loaded, the cookie \"old\" of \"127.0.0.1\": it has expired");
    assert!(!told.contains("hush"));
}

#[tokio::test]
async fn fixed_responses_and_emulation_outlast_an_idle_spell() {
    let (site, agent) = (shop::start().await, browser(&[("timeouts.idle", "200ms")]));
    let mut task = agent.registry().task("").await.unwrap();
    task.mock(Mock::new("/shop", 200, "<script>document.write(`Fixed at ${innerWidth}`)</script>").unwrap())
        .await
        .unwrap();
    task.emulate(tabhand::EmulateOptions::default().set("viewport", "400x700").unwrap()).await.unwrap();
    drop(task);
    // Any look at the task would end its idle spell.
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    let reply = call(agent.registry(), "navigate", json!({"url": site.url("/shop")})).await;
    assert_has(&reply, "So are its fixed responses and emulation");
    assert_has(&reply, "Fixed at 400");
}
