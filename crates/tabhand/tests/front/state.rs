use std::os::unix::fs::PermissionsExt;

use tabhand_testkit::cloud::StandIn;

use crate::shop;
use crate::support::{BINARY, Home, assert_has, ref_of, succeeded};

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
