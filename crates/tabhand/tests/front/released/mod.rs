//! What earlier releases wrote must still open, and the programs that their docs showed must still run.
//!
//! `files/` is of commit 0f33e37, and `files/afc78c1/` of that commit. Never edit one to make a test pass: users cannot.

mod programs;

use std::path::{Path, PathBuf};

use axum::Router;
use axum::http::HeaderMap;
use axum::response::Html;
use axum::routing::get;
use serde_json::Value;
use tabhand::tools::read_storage_state;
use tabhand::{Config, Dialect, Toolset};
use tabhand_testkit::site::Site;

use crate::support::{BINARY, Home, assert_has};

const RELEASES: [&str; 2] = [".", "afc78c1"];

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/front/released/files").join(name)
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(file(name)).unwrap()).unwrap()
}

/// Serves the page that the files were made on, with one text replaced.
async fn shop(from: &'static str, to: &'static str) -> Site {
    let page = Html(include_str!("shop.txt").replace(from, to));
    let cookies = async |headers: HeaderMap| format!("{:?}", headers.get("cookie"));
    Site::with(Router::new().route("/shop", get(page)).route("/cookies", get(cookies))).await
}

#[test]
fn its_config_gives_the_same_values() {
    for release in RELEASES {
        let entries = Config::load_from(Some(&file(release).join("tabhand.toml")), Some("prod")).unwrap().entries();
        let released = json(&format!("{release}/config.json"));
        assert!(released["settings"].as_object().unwrap().len() > 50);
        for (key, was) in released["settings"].as_object().unwrap() {
            let now = entries.iter().find(|entry| entry.key == *key).unwrap_or_else(|| panic!("{key} is gone"));
            assert_eq!(now.value.as_deref(), was["value"].as_str(), "{key} of {release}");
        }
    }
}

#[tokio::test]
async fn its_state_file_loads_whole() {
    let (site, home) = (shop("", "").await, Home::new());
    for (release, contents) in RELEASES.into_iter().zip(["items: 1)", "items: 1, databases: 1)"]) {
        let name = format!("{release}/state.json");
        assert_grew(&json(&name), &serde_json::to_value(read_storage_state(&file(&name)).unwrap()).unwrap(), &name);
        assert_has(home.ok(&["state", "load", file(&name).to_str().unwrap(), "--task", release]).await, contents);
        assert_has(home.ok(&["open", &site.url("/cookies"), "--task", release]).await, "visitor=ada");
    }
}

#[tokio::test]
async fn its_suite_flow_and_baselines_pass_on_the_same_page_and_fail_on_a_broken_one() {
    let home = Home::new();
    for (release, checkpoints) in RELEASES.into_iter().zip([&["shop", "order.filled", "order"][..], &["shop", "order"]])
    {
        let check = async |site: Site| {
            let mut command = home.command(BINARY);
            command.env("CI", "1").arg("check").arg(file(release).join("suite.toml"));
            command.args(["--json", "--var", "password=open sesame", "--var", &format!("base={}", site.url(""))]);
            let output = command.output().await.unwrap();
            (output.status.code().unwrap(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
        };
        // The page holds only what every revision of the snapshot rules reads alike.
        let (code, report) = check(shop("", "").await).await;
        assert_eq!(code, 0, "{report:#}");
        let names: Vec<_> =
            report["results"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
        assert_eq!(names, checkpoints);

        let (code, report) = check(shop("<a href=\"/help\">Help</a>", "").await).await;
        assert_eq!((code, &report["results"][0]["verdict"]), (1, &"changed".into()), "{report:#}");
        let mut findings = report["results"][0]["findings"].as_array().unwrap().iter();
        let finding = findings.find(|finding| finding["kind"] == "control removed").expect("a removed control");
        assert_has(&finding["detail"], "Help");
    }
}

#[tokio::test]
async fn its_journal_shows_every_call() {
    let (home, journal) = (Home::new(), file("afc78c1/journal.jsonl"));
    let calls = std::fs::read_to_string(&journal).unwrap().lines().count() - 1;
    assert_has(home.ok(&["journal", journal.to_str().unwrap(), "-o", "run.html"]).await, &format!("{calls} calls"));
    let timeline = std::fs::read_to_string(home.path().join("run.html")).unwrap();
    for part in ["ArrowLeft", "Sent for Ada", "e99"] {
        assert_has(&timeline, part);
    }
}

/// Newer rules may read that page otherwise, so this holds only that every kind of line can still be read.
#[tokio::test]
async fn its_baseline_of_many_widgets_opens() {
    let (site, home) = (Site::start().await, Home::new());
    let mut command = home.command(BINARY);
    command.env("CI", "1").args(["check", "--json", &site.url("/widgets.html"), "--baselines"]).arg(file("widgets"));
    let output = command.output().await.unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(matches!(output.status.code(), Some(0 | 1)) && !report.contains("no baseline"), "{report}");
}

/// Holds that `now` has all of `was`, apart from descriptions, and requires nothing more.
fn assert_grew(was: &Value, now: &Value, place: &str) {
    match (was, now) {
        (Value::Object(was), Value::Object(now)) => {
            for (key, was) in was.iter().filter(|(key, _)| !["description", "required"].contains(&key.as_str())) {
                assert_grew(was, now.get(key).unwrap_or(&Value::Null), &format!("{place}.{key}"));
            }
            let required = |schema: &serde_json::Map<_, _>| schema.get("required").and_then(Value::as_array).cloned();
            for name in required(now).unwrap_or_default() {
                assert!(required(was).unwrap_or_default().contains(&name), "{place} now requires {name}");
            }
        }
        (Value::Array(was), Value::Array(now)) => {
            let name = |item: &Value| {
                let named = ["/name", "/function/name", "/origin"].iter().find_map(|path| item.pointer(path));
                named.or(item.is_string().then_some(item)).cloned()
            };
            for item in was {
                let place = format!("{place}[{}]", name(item).unwrap_or_default());
                assert_grew(item, now.iter().find(|it| name(it) == name(item)).unwrap_or(&Value::Null), &place);
            }
        }
        _ => assert_eq!(was, now, "{place}"),
    }
}

#[test]
fn its_tools_take_the_same_arguments() {
    let dialects = [("openai", Dialect::OpenAi), ("anthropic", Dialect::Anthropic), ("gemini", Dialect::Gemini)];
    for (name, dialect) in dialects {
        assert_grew(&json("schemas.json")[name], &Toolset::default().schemas(dialect), name);
    }
}

#[tokio::test]
async fn its_commands_take_the_same_flags_and_words() {
    let home = Home::new();
    for line in std::fs::read_to_string(file("commands.txt")).unwrap().lines() {
        let (command, rest) = line.split_once(' ').unwrap();
        let help = home.ok(&[command, "--help"]).await;
        let (flags, was): (Vec<_>, Vec<_>) = rest.split(' ').partition(|word| word.starts_with("--"));
        let words: Vec<_> = help.split([' ', '\n', ',']).collect();
        assert!(flags.iter().all(|flag| words.contains(flag)), "{line}\n{help}");

        let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap().split(' ');
        let now: Vec<_> = usage.filter(|word| word.starts_with(['<', '[']) && *word != "[OPTIONS]").collect();
        let required = |words: &[&str]| words.iter().filter(|word| word.starts_with('<')).count();
        assert!(now.len() >= was.len() && required(&now) <= required(&was), "{line}\n{help}");
    }
}
