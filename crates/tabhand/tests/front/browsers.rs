//! Choosing a browser, on the machines that people have.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::Value;
use tabhand_testkit::site::Site;

use crate::support::{BINARY, Home, assert_has, succeeded};

fn script(home: &Home, body: &str) -> PathBuf {
    let file = home.path().join("chromium-browser");
    std::fs::write(&file, format!("#!/bin/sh\n{body}\n")).unwrap();
    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o755)).unwrap();
    file
}

#[tokio::test]
async fn doctor_and_config_warn_of_a_section_that_is_not_used() {
    let home = Home::new();
    let config = "[webdriver]\nbrowser_name = 'firefox'\ncapabilities.'sauce:options'.accessKey = 'hush'";
    home.configure(config).await;
    for command in ["config", "doctor"] {
        let said = home.ok(&[command]).await;
        assert_has(
            &said,
            "warning: webdriver.browser_name (from tabhand.toml) is not used, because the backend is cdp.",
        );
        assert!(!said.contains("hush") && !said.contains("is ready"), "{said}");
    }
    assert!(!home.ok(&["config", "--backend", "webdriver"]).await.contains("warning"));
}

#[tokio::test]
async fn each_side_of_a_comparison_has_its_own_browser() {
    let (home, site) = (Home::new(), Site::start().await);
    let config = "[profiles.other]\nbackend = 'webdriver'\nwebdriver.browser_name = 'webkit'";
    home.configure(config).await;
    let page = site.page("<h1></h1><script>document.querySelector('h1').append(navigator.vendor)</script>");
    for other in ["other", "webkit"] {
        let mut check = home.command(BINARY);
        check
            .args(["check", &page, "--against", other])
            .env("TABHAND_BROWSER", "chromium")
            .env("TABHAND_BACKEND", "cdp");
        let said = String::from_utf8(check.output().await.unwrap().stdout).unwrap();
        assert!(said.contains("Google") && said.contains("Apple"), "{said}");
    }
}

#[tokio::test]
async fn the_responses_api_gets_flat_tools_whose_arguments_stay_optional() {
    let tools: Value = serde_json::from_str(&Home::new().ok(&["schemas", "openai-responses"]).await).unwrap();
    let snapshot = tools.as_array().unwrap().iter().find(|tool| tool["name"] == "browser_snapshot").unwrap();
    assert!(snapshot["type"] == "function" && snapshot["strict"] == false, "{snapshot}");
    assert!(
        snapshot["parameters"]["properties"]["max_tokens"].is_object() && snapshot["parameters"]["required"].is_null()
    );
}

/// Like a snap, this browser sees empty folders in place of ours, but for its own below `~/snap`.
#[tokio::test]
async fn files_reach_a_browser_that_is_a_snap() {
    let site = Site::start().await;
    let page = site.page(
        "<input type=file aria-label=File onchange='this.files[0].text().then((text) => out.append(text))'><p id=out></p>
         <a download=got.txt href='data:,down'>Get</a>",
    );
    for backend in ["cdp", "webdriver"] {
        let home = Home::new();
        let files = home.path().join("files");
        std::fs::create_dir(&files).unwrap();
        std::fs::write(files.join("sent.txt"), "sent up").unwrap();
        let as_root = if nix::unistd::geteuid().is_root() { "" } else { "--map-root-user" };
        let hide = format!("mount -t tmpfs none {} && exec chromium --no-sandbox \"$@\"", files.display());
        let browser = script(
            &home,
            &format!("# In place of /snap/bin/chromium\nexec unshare --mount {as_root} sh -c '{hide}' sh \"$@\""),
        );
        let run = async |words: &[&str]| {
            let mut command = home.command(BINARY);
            command
                .args(words)
                .env("HOME", home.path())
                .env("TABHAND_BROWSER", &browser)
                .env("TABHAND_BACKEND", backend);
            succeeded(
                command
                    .env("TABHAND_DOWNLOADS_DIR", &files)
                    .env("TABHAND_POLICY_UPLOAD_DIRS", &files)
                    .output()
                    .await
                    .unwrap(),
            )
        };
        run(&["open", &page]).await;
        run(&["upload", "e1", "files/sent.txt"]).await;
        run(&["wait", "sent up"]).await;
        run(&["click", "link \"Get\""]).await;
        assert_eq!(std::fs::read_to_string(files.join("got.txt")).unwrap(), "down", "{backend}");
    }
}

#[tokio::test]
async fn a_sandbox_that_cannot_start_is_named_with_the_way_out() {
    let home = Home::new();
    let browser =
        script(&home, "echo '[1:1:FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox!' >&2; seq 1000 >&2");
    let output = home.run(&["doctor", "--browser", browser.to_str().unwrap()]).await;
    assert_has(String::from_utf8_lossy(&output.stderr), r#"args = ["--no-sandbox"]. Its error output: FATAL"#);
}
