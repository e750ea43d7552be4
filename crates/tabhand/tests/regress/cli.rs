use std::fs;

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::TokioChildProcess;
use serde_json::{Value, json};
use tabhand_testkit::cloud::StandIn;

use crate::support::{BINARY, Home, assert_has};
use crate::{App, ref_after};

pub async fn check(home: &Home, words: &[&str], variables: &[(&str, &str)]) -> (i32, String) {
    let mut command = home.command(BINARY);
    let output =
        command.env_remove("CI").envs(variables.iter().copied()).arg("check").args(words).output().await.unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_is_checked_with_no_suite() {
    let home = Home::new();
    let (page, baseline) = (home.path().join("shop.html"), home.path().join("seen/shop.txt"));
    fs::write(&page, "<title>Shop</title><button>Pay</button>").unwrap();
    let run = async |more: &[&str], variables| {
        check(&home, &[&["shop.html", "--baselines", "seen"], more].concat(), variables).await
    };

    let (code, text) = run(&[], &[("CI", "true")]).await;
    assert!(code == 1 && text.contains("no baseline") && !baseline.exists(), "{text}");
    assert_eq!(run(&[], &[]).await, (0, "new     shop\n1 new\n".into()));
    let stored = fs::read_to_string(&baseline).unwrap();
    assert_eq!(stored, "tabhand baseline 3\nrules: 3\nurl: \"shop.html\"\ntitle: \"Shop\"\nbutton \"Pay\"\n");
    fs::write(&baseline, stored.replace('\n', "\r\n")).unwrap();
    assert_eq!(run(&[], &[("CI", "true")]).await, (0, "same    shop\n1 same\n".into()));

    fs::write(&page, "<title>Shop</title><button disabled>Pay</button>").unwrap();
    let (code, text) = run(&["--color", "always", "--max-tokens", "2"], &[]).await;
    assert_eq!(code, 1, "{text}");
    for part in [
        "control disabled",
        "too many tokens",
        "\x1b[32m+ button \"Pay\" [disabled]\x1b[0m",
        "tabhand check shop.html --baselines seen --update\n",
    ] {
        assert_has(&text, part);
    }
    let (code, text) = run(&["--update", "--json"], &[]).await;
    assert_eq!((code, &serde_json::from_str::<Value>(&text).unwrap()["results"][0]["verdict"]), (0, &json!("updated")));
    assert_has(fs::read_to_string(&baseline).unwrap(), "[disabled]");
    assert_eq!(["seen", "seen/pictures"].map(|folder| fs::read_dir(home.path().join(folder)).unwrap().count()), [2, 2]);
    home.assert_nothing_runs().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_accepts_only_the_baselines_of_older_rules() {
    let home = Home::new();
    fs::create_dir(home.path().join("baselines")).unwrap();
    for (name, version, button) in [("old", "1", "Buy"), ("same", "1", "Pay"), ("new", "3\nrules: 3", "Buy")] {
        fs::write(home.path().join(format!("{name}.html")), "<button>Pay</button>").unwrap();
        let text = format!("tabhand baseline {version}\nurl: \"{name}.html\"\ntitle: \"\"\nbutton \"{button}\"\n");
        fs::write(home.path().join(format!("baselines/{name}.txt")), text).unwrap();
    }
    let run = async |more: &[&str]| check(&home, &[&["old.html", "same.html", "new.html"], more].concat(), &[]).await;

    let (code, text) = run(&[]).await;
    assert!(code == 1 && text.ends_with("2 changed, 1 same\n") && text.contains("baselines of same hold no"), "{text}");
    assert_has(&text, "note: the baselines of old follow older snapshot rules");
    assert_has(run(&["--upgrade"]).await.1, "1 changed, 2 updated");
    let (_, text) = run(&[]).await;
    assert!(text.ends_with("1 changed, 2 same\n") && text.contains("changed new") && !text.contains("note:"), "{text}");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_cannot_run_exits_with_2_and_mistakes_come_before_any_browser() {
    let home = Home::new();
    fs::write(home.path().join("tabhand-check.toml"), "version = 1\n[[page]]\nurl = '/'\n[[flow]]\nfile = 'a.flow'")
        .unwrap();
    fs::write(home.path().join("a.flow"), "tabhand flow 1\nback\nclik link \"a\"").unwrap();
    let (code, text) = check(&home, &["--browser", "/no/such/browser"], &[]).await;
    assert_eq!(code, 2);
    assert_has(&text, "tabhand-check.toml:3: a path needs a base");
    assert_has(&text, "a.flow:3: there is no step \"clik\". Did you mean click?");
    let (code, text) = check(&home, &["file:///no/such/page.html"], &[]).await;
    assert!(code == 2 && text.contains("could not run") && !home.path().join("baselines").exists(), "{text}");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_backends_are_compared_with_each_other() {
    let (home, cloud, site) = (Home::new(), StandIn::start().await, tabhand_testkit::site::Site::start().await);
    let (same, sized) =
        (site.page("<button>Pay</button>"), site.page("<p><script>document.write(innerWidth)</script>"));
    let output =
        home.command(BINARY).envs(cloud.env()).args(["check", &same, "--against", "cloud"]).output().await.unwrap();
    assert_has(crate::support::succeeded(output), "1 same");
    cloud.until_running(0).await;

    fs::write(home.path().join("tabhand.toml"), "[profiles.phone]\nviewport = '600x800'").unwrap();
    let (code, text) = check(&home, &[&sized, "--against", "phone"], &[]).await;
    assert!(code == 1 && text.contains("text \"1280\" → text \"600\""), "{text}");
    assert_eq!(check(&home, &[&same, "--against", "cdp"], &[]).await.0, 2);
    assert!(!home.path().join("baselines").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_is_recorded_and_replayed() {
    let (home, app) = (Home::new(), App::start().await);
    let page = home.ok(&["open", &app.url()]).await;
    let edit = ref_after(&page, "\"Ben", "Edit");
    assert_eq!(home.ok(&["locator", &edit]).await, "row \"Ben\" >> button \"Edit\"\n");
    home.ok(&["record", "start", "edit.flow"]).await;
    assert_has(home.ok(&["click", &edit]).await, "clicked button \"Edit\"");
    home.ok(&["fill-form", "id=billing-city=a=b"]).await;
    let flow = home.ok(&["record", "stop"]).await;
    assert_eq!(fs::read_to_string(home.path().join("edit.flow")).unwrap(), flow);
    assert_eq!(home.run(&["record", "start", "edit.flow"]).await.status.code(), Some(2));
    home.ok(&["close"]).await;

    let moved = App::start().await;
    let base = format!("base={}", moved.site.url(""));
    assert_has(
        home.ok(&["run", "edit.flow", "--var", &base]).await,
        "set \"a=b\" in form \"Billing\" >> textbox \"City\"",
    );
    moved.change("all('tr')[2].remove()");
    let output = home.run(&["run", "edit.flow", "--var", &base, "--patience", "0"]).await;
    assert_eq!(output.status.code(), Some(1));
    assert_has(String::from_utf8_lossy(&output.stderr), "edit.flow:5: stopped at click row \"Ben\" >> button \"Edit\"");
    assert_eq!(home.run(&["run", "edit.flow", "--var", "bsae=x"]).await.status.code(), Some(2));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_mcp_server_takes_locators_and_records_each_task() {
    let (home, app) = (Home::new(), App::start().await);
    let mut server = home.command(BINARY);
    server.args(["mcp", "--set", "record.dir=flows"]);
    let client = ().serve(TokioChildProcess::new(server).unwrap()).await.unwrap();
    for (tool, arguments) in
        [("browser_navigate", json!({"url": app.url()})), ("browser_click", json!({"ref": "css=#export"}))]
    {
        let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        assert_ne!(client.call_tool(request).await.unwrap().is_error, Some(true));
    }
    client.cancel().await.unwrap();
    assert_has(
        fs::read_to_string(home.path().join("flows/task-1.flow")).unwrap(),
        "click button \"Export\"\n  or id=export\n",
    );
    assert_eq!(fs::read_dir(home.path().join("flows")).unwrap().count(), 1);
}
