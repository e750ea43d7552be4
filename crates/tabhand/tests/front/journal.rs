//! The journal, its timeline, the log and the HTTP Archive, from the shell.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};
use tabhand_testkit::site::Site;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::mcp_stdio::sessionless;
use crate::support::{BINARY, Home, assert_has, browser, call};

const HOSTILE: &str = "</pre><img src=x onerror=document.title=`run`>";

fn page(site: &Site) -> String {
    site.page(&format!(
        "<input aria-label=Key><input type=password aria-label=Word><p>{}</p>
        <button onclick='fetch(`/none`, {{ method: `POST`, body: document.querySelector(`input`).value }})'>Save</button>",
        HOSTILE.replace('<', "&lt;")
    ))
}

fn journal_files(home: &Home, ending: &str) -> Vec<std::path::PathBuf> {
    let all = home.path().join("kept").read_dir().unwrap().map(|file| file.unwrap().path());
    all.filter(|path| path.extension().unwrap() == ending).collect()
}

#[tokio::test]
async fn every_call_is_kept_masked_and_whole_after_a_kill_and_its_timeline_is_text() {
    let (site, home) = (Site::start().await, Home::new());
    let config = format!("journal.dir = 'kept'\n[secrets.pw]\nenv = 'PW'\norigins = ['{}']", site.url(""));
    home.configure(config).await;
    let mut server = home.command(BINARY);
    server.arg("mcp").envs([("PW", "plum-otter-41"), ("TABHAND_LOG", "info"), ("TABHAND_LOG_FORMAT", "json")]);
    let log = std::fs::File::create(home.path().join("log")).unwrap();
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    let (mut input, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let calls = [
        ("browser_navigate", json!({"url": page(&site)})),
        ("browser_type", json!({"ref": "label 'Key'", "text": "plum-otter-41"})),
        ("browser_type", json!({"ref": "label 'Word'", "text": "open sesame"})),
        ("browser_type", json!({"ref": "e99", "text": "other sesame"})),
        ("browser_click", json!({"ref": "button"})),
        ("browser_press", json!({HOSTILE: 1})),
    ];
    for (id, (name, arguments)) in (1..).zip(&calls) {
        let mut arguments = arguments.clone();
        arguments["task_id"] = "night".into();
        let request = sessionless(id, "tools/call", json!({"name": name, "arguments": arguments}));
        input.write_all(format!("{request}\n").as_bytes()).await.unwrap();
        replies.next_line().await.unwrap().unwrap();
    }
    server.kill().await.unwrap();

    let (runs, pictures) = (journal_files(&home, "jsonl"), journal_files(&home, "png"));
    assert_eq!((runs.len(), pictures.len()), (1, 2));
    assert!(runs.iter().chain(&pictures).all(|file| file.metadata().unwrap().permissions().mode() & 0o077 == 0));
    let (kept, log) =
        (std::fs::read_to_string(&runs[0]).unwrap(), std::fs::read_to_string(home.path().join("log")).unwrap());
    assert!(!format!("{kept}{log}").contains("otter") && !format!("{kept}{log}").contains("sesame"), "{kept}{log}");
    let entries: Vec<Value> = kept.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(entries.iter().map(|it| it["tool"].as_str().unwrap()).collect::<Vec<_>>(), calls.map(|(name, _)| name));
    assert_eq!((&entries[3]["error"], &entries[3]["task"]), (&json!("not_found"), &json!("night")));
    let logged: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let told = logged.iter().find(|line| line["outcome"] == "not_found").expect(&log);
    assert_eq!((&told["span"]["tool"], &told["span"]["task"]), (&json!("browser_type"), &json!("night")));

    assert_has(home.ok(&["journal"]).await, "task \"night\", 6 calls, ");
    home.ok(&["journal", "last", "-o", "timeline.html"]).await;
    let viewer = browser(&[("policy.allow_files", "true"), ("budget", "0")]);
    let url = format!("file://{}/timeline.html", home.path().display());
    call(viewer.registry(), "navigate", json!({"url": url})).await;
    let shown = call(viewer.registry(), "snapshot", json!({"full": true})).await;
    for part in ["4. type failed: not found", "POST 404", HOSTILE, "title: \"tabhand journal"] {
        assert_has(&shown, part);
    }
    let widths = json!({"expression": "[...document.images].map((it) => it.naturalWidth)"});
    assert_eq!(call(viewer.registry(), "console", widths).await, "[1280,1280]");
    viewer.shutdown().await;
}

#[tokio::test]
async fn a_request_that_fails_after_its_call_marks_that_call_in_the_sessions_journal() {
    let released = std::sync::Arc::new(tokio::sync::Notify::new());
    let held = released.clone();
    let late = async move || (held.notified().await, axum::http::StatusCode::GATEWAY_TIMEOUT).1;
    let (site, home) = (Site::with(axum::Router::new().route("/pay", axum::routing::get(late))).await, Home::new());
    let page = site
        .page("<button onclick='fetch(`/pay`).then((it) => it.text()).then(() => this.after(`Over`))'>Pay</button>");
    home.ok(&["open", &page, "--set", "journal.dir=kept", "--set", "timeouts.settle=1s"]).await;
    home.ok(&["click", "button"]).await;
    released.notify_one();
    home.ok(&["wait", "Over"]).await;

    assert_has(home.ok(&["journal", "last", "-o", "run.html"]).await, "3 calls, ");
    let timeline = std::fs::read_to_string(home.path().join("run.html")).unwrap();
    let calls: Vec<_> = timeline.split("<section").collect();
    for part in ["class=\"faulty\"", "its request failed later", "GET 504", "alt=\"The screen after call 3\""] {
        assert_has(calls[2], part);
    }
    assert!(!calls[3].contains("GET 504"), "{}", calls[3]);
}

#[tokio::test]
async fn the_shell_exports_a_valid_archive_and_keeps_what_emulate_leaves_out() {
    let (site, home) = (Site::start().await, Home::new());
    home.ok(&["open", &page(&site)]).await;
    home.ok(&["type", "label 'Key'", "lamp"]).await;
    assert_has(home.ok(&["click", "button"]).await, "POST \"/none\", got status 404");
    home.ok(&["emulate", "--offline"]).await;
    assert_has(home.ok(&["emulate", "--viewport", "400x800"]).await, "400x800, offline");
    assert_has(home.ok(&["click", "button"]).await, "ERR_INTERNET_DISCONNECTED");
    assert!(!home.ok(&["emulate", "--offline", "false"]).await.contains("offline"));

    home.ok(&["network", "--har", "run.har"]).await;
    home.node("har.mjs", &["run.har"]).await;
    let archive: Value = serde_json::from_slice(&std::fs::read(home.path().join("run.har")).unwrap()).unwrap();
    let entries = archive["log"]["entries"].as_array().unwrap();
    assert_has(&entries[0]["response"]["content"]["text"], "Save");
    let posts: Vec<_> = entries.iter().filter(|it| it["request"]["postData"]["text"] == "lamp").collect();
    assert_eq!(posts.iter().map(|it| &it["response"]["status"]).collect::<Vec<_>>(), [404, 0]);
}

#[tokio::test]
async fn a_suite_and_its_flow_run_on_fixed_data() {
    let (site, home) = (Site::start().await, Home::new());
    let show = |path| format!("fetch('{path}').then((it) => it.text()).then((it) => document.body.append(it + ';'))");
    let url = site.page(&format!("<body><script>{}.then(() => {})</script>", show("/api/a"), show("/api/b")));
    let write = |name: &str, text: String| std::fs::write(home.path().join(name), text).unwrap();
    write("a.json", "[\"Lamp\"]".into());
    let steps = "mock \"/api/b\" 200 \"Desk\"\nemulate viewport \"390x844\"";
    write("a.flow", format!("tabhand flow 1\n{steps}\nopen {}\nexpect text ~\"Desk\"", json!(url)));
    write("s.toml", "version = 1\n[[mock]]\nurl = '/api/*'\nfile = 'a.json'\n[[flow]]\nfile = 'a.flow'".into());
    home.ok(&["check", "s.toml", "--update"]).await;
    assert_has(std::fs::read_to_string(home.path().join("baselines/a.txt")).unwrap(), "Lamp\\\"];Desk;");
}
