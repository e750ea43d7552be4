use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use futures_util::future::join_all;
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use serde_json::Value;

use crate::shop;
use crate::support::{BINARY, Home, assert_has, ref_of, succeeded};

#[track_caller]
fn assert_fails(output: Output, code: i32, part: &str) {
    assert_has(String::from_utf8_lossy(&output.stderr), part);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0));
}

fn sockets(home: &Home) -> std::path::PathBuf {
    home.path().join(format!("tabhand-{}", geteuid()))
}

#[tokio::test]
async fn a_session_lasts_between_commands_and_is_apart_from_others() {
    let (site, home) = (shop::start().await, Home::new());
    let page = home.ok(&["open", &site.url("/shop/login")]).await;
    home.ok(&["type", &format!("@{}", ref_of(&page, "User")), "ada"]).await;
    assert_has(home.ok(&["type", &ref_of(&page, "Password"), "open sesame", "--submit"]).await, "Welcome");

    let account = site.url("/shop/account");
    assert_has(home.ok(&["open", &account]).await, "Hello ada");
    assert_has(home.ok(&["open", &account, "--task", "guest"]).await, "title: \"Sign in\"");
    assert_has(home.ok(&["--session", "other", "open", &account]).await, "title: \"Sign in\"");
    assert_has(home.ok(&["snapshot"]).await, "Hello ada");
    assert_eq!(home.ok(&["sessions"]).await, "default\nother\n");

    let mode = |file: &str| sockets(&home).join(file).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(""), mode("default.sock")), (0o700, 0o600));
    assert_eq!(home.ok(&["close", "--all"]).await, "closed session default\nclosed session other\n");
    assert_eq!(std::fs::read_dir(sockets(&home)).unwrap().count(), 0);
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn json_and_exit_codes_tell_a_script_what_happened() {
    let (site, home) = (shop::start().await, Home::new());
    let json = async |words: &[&str]| {
        let output = home.run(&[words, &["--json"]].concat()).await;
        (output.status.code().unwrap(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
    };
    let (code, page) = json(&["open", &site.url("/shop/login")]).await;
    assert_eq!((code, &page["ok"], &page["title"]), (0, &true.into(), &"Sign in".into()));
    assert_eq!(page["refs"][0]["name"], "User");
    assert_eq!(json(&["eval", "[1, 'a']"]).await.1["data"], serde_json::json!([1, "a"]));
    for (words, code, kind) in [
        (&["click", "@e999"][..], 1, "not_found"),
        (&["click", "--count", "many"], 2, "argument"),
        (&["type"], 2, "argument"),
        (&["wait", "never", "--timeout", "0.1"], 4, "timeout"),
        (&["open", &format!("file://{}", home.path().display())], 5, "forbidden"),
        (&["doctor", "--browser", "./no-browser"], 3, "browser"),
    ] {
        let (got, reply) = json(words).await;
        assert_eq!((got, reply["error"]["kind"].as_str()), (code, Some(kind)), "{reply}");
    }
    assert_fails(home.run(&["snapshot", "--set", "viewport=800x600"]).await, 2, "started with another viewport");
    assert_fails(home.run(&["back", "--session", "../x"]).await, 2, "cannot name a session");
}

#[tokio::test]
async fn racing_commands_share_one_session_even_after_a_kill() {
    let home = Home::new();
    for _ in 0..2 {
        let counts =
            join_all((0..8).map(|_| home.ok(&["eval", "window.calls = (window.calls ?? 0) + 1", "--json"]))).await;
        let count = |reply: &String| serde_json::from_str::<Value>(reply).unwrap()["data"].as_u64().unwrap();
        let mut counts: Vec<_> = counts.iter().map(count).collect();
        counts.sort();
        assert_eq!(counts, [1, 2, 3, 4, 5, 6, 7, 8]);

        let pid = std::fs::read_to_string(sockets(&home).join("default.pid")).unwrap();
        kill(Pid::from_raw(pid.parse().unwrap()), Signal::SIGKILL).unwrap();
        home.assert_nothing_runs().await;
    }
}

#[tokio::test]
async fn a_session_keeps_the_profile_of_its_first_command() {
    let home = Home::new();
    let config = "profile = 'wide'\nprofiles.wide.viewport = '900x500'\nprofiles.narrow.viewport = '600x500'";
    home.configure(config).await;
    assert_has(home.ok(&["eval", "innerWidth", "--profile", "narrow"]).await, "600");
    assert_has(home.ok(&["eval", "innerWidth"]).await, "600");
    assert_fails(home.run(&["eval", "innerWidth", "--profile", "wide"]).await, 2, "started with another viewport");
}

#[tokio::test]
async fn an_idle_session_ends_by_itself() {
    let home = Home::new();
    assert_has(home.ok(&["eval", "6 * 7", "--set", "timeouts.idle=1s"]).await, "42");
    home.assert_nothing_runs().await;
    assert_eq!(home.ok(&["sessions"]).await, "no session is running\n");
}

#[tokio::test]
async fn a_socket_folder_that_others_can_write_to_is_refused() {
    let home = Home::new();
    std::fs::create_dir(sockets(&home)).unwrap();
    std::fs::set_permissions(sockets(&home), PermissionsExt::from_mode(0o777)).unwrap();
    assert_fails(home.run(&["back"]).await, 2, "others can write to");
}

#[tokio::test]
async fn one_page_is_printed_from_a_file_with_no_session() {
    let home = Home::new();
    std::fs::write(home.path().join("my page #1.html"), "<!doctype html><p>Some text</p><button>Go</button>").unwrap();
    assert_has(home.ok(&["snapshot", "my page #1.html"]).await, "text \"Some text\"\nbutton \"Go\" [ref=e1]");
    let indexed = home.ok(&["snapshot", "my page #1.html", "--full", "--max-tokens", "0", "--format", "indexed"]).await;
    assert!(indexed.contains("[0] button \"Go\"") && !indexed.contains("Some text"), "{indexed}");
    assert_fails(home.run(&["snapshot", "missing.html"]).await, 1, "there is no file missing.html");
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn the_config_supplies_secrets_and_policy() {
    let (site, home) = (shop::start().await, Home::new());
    let config = format!(
        "[policy]\ndeny = ['localhost']\nexpressions = false\n[secrets.password]\nenv = 'SHOP_PASSWORD'\norigins = ['{}']",
        site.url("")
    );
    home.configure(config).await;
    assert_fails(home.run(&["back"]).await, 2, "secrets.password.env names is not set");

    let mut first = home.command(BINARY);
    first.args(["open", &site.url("/shop/login")]).env("SHOP_PASSWORD", "open sesame");
    let page = succeeded(first.output().await.unwrap());
    home.ok(&["type", &ref_of(&page, "User"), "ada"]).await;
    assert_has(home.ok(&["type", &ref_of(&page, "Password"), "{{password}}", "--submit"]).await, "Welcome");
    assert_has(home.ok(&["open", &site.page("It is open sesame.")]).await, "It is {{password}}.");
    assert_fails(home.run(&["open", &site.other_url("/shop/login")]).await, 5, "deny list");
    assert_eq!(home.run(&["eval", "1"]).await.status.code(), Some(5));
}

#[tokio::test]
async fn config_shows_each_value_with_its_source() {
    let home = Home::new();
    home.configure("budget = 900\n[profiles.prod]\ncloud.region = 'eu-central-1'").await;
    let mut command = home.command(BINARY);
    command.args(["config", "--profile", "prod", "--headed"]).env("TABHAND_CLOUD_API_KEY", "hunter2");
    let shown = succeeded(command.output().await.unwrap()).split_whitespace().collect::<Vec<_>>().join(" ");
    for line in [
        "backend = \"cdp\" # default",
        "budget = 900 # tabhand.toml",
        "headed = true # override",
        "cloud.region = \"eu-central-1\" # tabhand.toml, profile prod (not used by this backend)",
        "cloud.api_key = \"***\" # TABHAND_CLOUD_API_KEY",
    ] {
        assert_has(&shown, line);
    }
}

#[tokio::test]
async fn doctor_uses_the_chosen_backend() {
    let home = Home::new();
    assert_has(home.ok(&["doctor"]).await, "Chrome/");
    assert_has(home.ok(&["doctor", "--backend", "webdriver", "--browser", "firefox-esr"]).await, "Firefox/");
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn bash_completes_commands() {
    let home = Home::new();
    let script = r#"source <("$0" completions bash); COMP_WORDS=(tabhand fil); COMP_CWORD=1; _tabhand tabhand fil tabhand
                    echo "${COMPREPLY[@]}""#;
    assert_eq!(succeeded(home.command("bash").args(["-c", script, BINARY]).output().await.unwrap()), "fill-form\n");
}

#[tokio::test]
async fn open_takes_a_local_page_for_a_file_and_still_obeys_the_policy() {
    let home = Home::new();
    std::fs::write(home.path().join("Page.HTML"), "<h1>Local</h1>").unwrap();
    assert_fails(home.run(&["open", "Page.HTML"]).await, 5, "policy.allow_files");
    assert_has(home.ok(&["open", "./Page.HTML", "--session", "b", "--set", "policy.allow_files=true"]).await, "Local");
}

#[tokio::test]
async fn uploads_keep_their_names_in_any_locale() {
    let home = Home::new();
    let page = "data:text/html,<input type=file onchange='document.title=files[0].name;value=``'>";
    std::fs::write(home.path().join("hóa đơn.csv"), "a,b").unwrap();
    let upload = async |session: &str, flags: &[&str]| {
        let mut open = home.command(BINARY);
        succeeded(
            open.env("LC_ALL", "C").args(["open", page, "--session", session]).args(flags).output().await.unwrap(),
        );
        home.run(&["upload", "e1", "hóa đơn.csv", "--session", session]).await
    };
    for backend in ["cdp", "webdriver"] {
        assert_has(succeeded(upload(backend, &["--backend", backend]).await), "title: \"hóa đơn.csv\"");
    }

    // Where the browser's locale is beyond tabhand's reach, the loss is an error.
    let wrapper = home.path().join("in-c-locale");
    std::fs::write(&wrapper, "#!/bin/sh\nLC_ALL=C exec chromium \"$@\"\n").unwrap();
    std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();
    assert_fails(upload("wrapped", &["--browser", "./in-c-locale"]).await, 1, "got 0 of 1 files");
}

#[tokio::test]
async fn a_script_runs_from_a_file_and_a_table_goes_to_one() {
    let (site, home) = (shop::start().await, Home::new());
    home.ok(&["open", &site.url("/orders.html")]).await;
    let write = |code: &[u8]| std::fs::write(home.path().join("job.js"), code).unwrap();
    write("\u{feff}const rows = await table()\r\nreturn rows.length\r\n".as_bytes());
    assert_has(home.ok(&["script", "job.js"]).await, "returned: 50");
    write(b"// first\rawait click('e999')");
    assert_fails(home.run(&["script", "job.js"]).await, 1, "stopped at line 2");
    write(b"\xff\xfer\0");
    assert_fails(home.run(&["script", "job.js"]).await, 2, "not UTF-8");
    assert_fails(home.run(&["script", "none.js"]).await, 2, "cannot be read");

    let read = |name: &str| std::fs::read_to_string(home.path().join(name)).unwrap();
    assert_has(home.ok(&["table", "--output", "all.csv"]).await, "rows: 50");
    home.ok(&["table", "-o", "all.JSON"]).await;
    assert_eq!(read("all.csv").lines().count(), 51);
    assert_eq!(serde_json::from_str::<Value>(&read("all.JSON")).unwrap()[1]["Customer"], "Ben Boyd");
    home.ok(&["close"]).await;
}

#[tokio::test]
async fn a_page_is_saved_as_a_pdf_and_a_bomb_costs_one_message() {
    // Each filter makes 128 bytes of every two, so this unpacks to 137 GB. The rest passes an end mark on to each.
    let ends = (0..5).fold(vec![0x80], |inner, _| [vec![inner.len() as u8 - 1], inner, vec![0x80]].concat());
    let stream = [vec![0x81; 2], ends].concat();
    let bomb = tabhand_testkit::pdf::with_streams(&[("/Filter [/RL /RL /RL /RL /RL /RL]", &stream)]);
    let home = Home::new();
    let saved = home.path().join("saved.pdf");
    let serve = |file: Vec<u8>| ([("content-type", "application/pdf")], file);
    let file = saved.clone();
    let routes = axum::Router::new()
        .route("/bomb.pdf", axum::routing::get(async move || serve(bomb)))
        .route("/saved.pdf", axum::routing::get(async move || serve(std::fs::read(file).unwrap())));
    let site = tabhand_testkit::site::Site::with(routes).await;
    assert_fails(home.run(&["pdf"]).await, 2, "Open a page first");
    home.ok(&["open", &site.page("<h1>Receipt 88</h1>")]).await;
    assert_has(home.ok(&["pdf", saved.to_str().unwrap()]).await, "saved.pdf");
    assert_has(home.ok(&["open", &site.url("/bomb.pdf")]).await, "more time or memory than is allowed");
    assert_has(home.ok(&["open", &site.url("/saved.pdf")]).await, "Receipt 88");
    home.ok(&["close"]).await;
}
