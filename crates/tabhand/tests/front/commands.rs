//! Every front end passes the one dispatcher, so each obeys the setting `tools` and gets the journal.

use serde_json::{Value, json};
use tabhand::{Command, ErrorKind};
use tabhand_testkit::site::Site;

use crate::support::{BINARY, Home, assert_has, browser, call};

const PAGE: &str = "<input aria-label=Code><button onclick='this.append(event.offsetX)' style=border:0>Go</button>";

/// The calls of all runs, oldest first.
fn journal(home: &Home) -> Vec<Value> {
    let files = home.path().join("kept").read_dir().unwrap().map(|file| file.unwrap().path());
    let runs = files.filter(|path| path.extension().unwrap() == "jsonl");
    let text: String = runs.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let mut calls: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    calls.retain(|call| call["tool"].is_string());
    calls.sort_by_key(|call| call["time"].to_string());
    calls
}

fn tools(calls: &[Value]) -> Vec<&str> {
    calls.iter().map(|call| call["tool"].as_str().unwrap().trim_start_matches("browser_")).collect()
}

async fn assert_forbidden(home: &Home, words: &[&str], told: &str) {
    let output = home.run(words).await;
    assert_has(String::from_utf8_lossy(&output.stderr), told);
    // A check has one code for whatever keeps it from running.
    assert_eq!(output.status.code(), Some(if words[0] == "check" { 2 } else { 5 }), "{words:?}");
}

#[tokio::test]
async fn flows_and_suites_obey_tools_and_are_kept_without_their_variables() {
    let (site, home) = (Site::start().await, Home::new());
    let write = |name: &str, text: &str| std::fs::write(home.path().join(name), text).unwrap();
    let url = site.page(PAGE);
    let steps = "type \"${code}\" into textbox\nclick button\n at 0 0\nexpect button \"Go0\"\nclick link";
    write("a.flow", &format!("tabhand flow 1\nvar code\nopen {}\n{steps}", json!(url)));
    write("s.toml", &format!("version = 1\n[[mock]]\nurl = '/a'\nbody = 'b'\n[[page]]\nurl = {}", json!(url)));
    home.configure("journal.dir = 'kept'\ntools = ['navigate', 'type']").await;
    let run = ["run", "a.flow", "--var", "code=plum-otter-41", "--patience", "0"];
    assert_forbidden(&home, &run, "a.flow:5: browser_click is switched off").await;
    assert_forbidden(&home, &["check", "a.flow", "--var", "code=1"], "browser_click is switched off").await;
    assert_forbidden(&home, &["check", "s.toml"], "mock is switched off").await;
    assert_forbidden(&home, &["check", &url, "--set", "tools=click"], "browser_navigate is switched off").await;

    home.configure("journal.dir = 'kept'").await;
    assert_has(String::from_utf8_lossy(&home.run(&run).await.stderr), "a.flow:8: stopped at click link");
    home.ok(&["check", &url, "--update"]).await;
    let calls = journal(&home);
    assert_eq!(tools(&calls), ["navigate", "type", "click", "flow", "navigate"]);
    assert_eq!([&calls[1]["arguments"]["text"], &calls[1]["task"], &calls[3]["error"]], ["${code}", "a", "not_found"]);
    assert!(calls[3]["picture"].is_string() && !json!(calls).to_string().contains("otter"), "{calls:?}");
}

#[tokio::test]
async fn the_shells_other_commands_and_hermes_obey_tools_and_are_kept() {
    let (site, home) = (Site::start().await, Home::new());
    home.configure("journal.dir = 'kept'\ntools = ['navigate', 'snapshot', 'load_state']").await;
    let stand_in = home.path().join("agent-browser");
    std::os::unix::fs::symlink(BINARY, &stand_in).unwrap();
    let hermes = async |words: &[&str]| {
        let output = home.command(&stand_in).args(["--session", "default"]).args(words).output().await.unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let url = site.page(PAGE);
    assert_eq!(hermes(&["open", &url]).await["success"], true);
    for words in [&["click", "button"][..], &["eval", "1"], &["screenshot", "a.png"], &["console"]] {
        assert_has(&hermes(words).await["error"], "is switched off");
    }
    assert_eq!(hermes(&["eval", "window.location.href"]).await["data"]["result"], url);
    for words in [&["pdf"][..], &["state", "save", "a.json"], &["network", "--har", "a.har"]] {
        assert_forbidden(&home, words, "add it to the setting tools").await;
    }
    std::fs::write(home.path().join("a.json"), r#"{"cookies":[]}"#).unwrap();
    home.ok(&["state", "load", "a.json"]).await;
    assert_has(home.ok(&["locator", "button"]).await, "button \"Go\"");
    home.ok(&["record", "start", "a.flow"]).await;

    let (refused, done): (Vec<_>, Vec<_>) = journal(&home).into_iter().partition(|it| it["error"] == "forbidden");
    assert_eq!(tools(&done), ["navigate", "location", "load_state", "locator", "start_recording"]);
    assert_eq!(refused.len(), 8);
}

#[tokio::test]
async fn a_command_survives_json_and_only_a_program_may_send_one_that_is_no_tool() {
    let (site, browser, home) = (Site::start().await, browser(&[]), Home::new());
    let (registry, file) = (browser.registry(), home.path().join("a.json"));
    call(registry, "navigate", json!({"url": site.page(PAGE)})).await;
    let save: Command = serde_json::from_value(json!(Command::new("save_state", json!({"file": file})))).unwrap();
    assert_has(registry.dispatch(&save.name, save.arguments.clone(), "").await.unwrap_err(), "there is no tool");
    assert_has(registry.run(save.clone(), "mistyped").await.unwrap_err(), "nothing to save");
    assert!(!file.exists());
    registry.run(save.clone(), "").await.unwrap();
    std::fs::remove_file(&file).unwrap();

    call(registry, "handover", json!({"reason": "Pay"})).await;
    assert_eq!(registry.run(save, "").await.unwrap_err().kind(), ErrorKind::Refused);
    assert!(!file.exists());
    browser.shutdown().await;
}

#[tokio::test]
async fn the_shell_proposes_a_rule_for_a_read_by_post() {
    let (site, home) = (Site::start().await, Home::new());
    let page = site.page("<button onclick='fetch(`/items/7/preview`, { method: `POST` })'>Look</button>");
    home.ok(&["open", &page, "--set", "policy.writes=deny"]).await;
    assert!(!home.run(&["click", "button"]).await.status.success());
    assert_has(home.ok(&["reads"]).await, "/items/*/preview\",");
}
