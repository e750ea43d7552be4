//! HTTP authentication, private certificates, one's own browser, IndexedDB and walls.

use std::process::Stdio;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, Redirect};
use axum::routing::get;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use serde_json::{Value, json};
use tabhand_testkit::chromium::Chromium;
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::site::{Site, http_client};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::{BINARY, Home, assert_has, browser, call, eventually, succeeded};

/// A real nginx that wants `ada` and `plum-otter-41`, with a certificate from the authority in `ca.pem`.
async fn nginx(home: &Home) -> (Child, u16) {
    let write = |name: &str, text: &str| std::fs::write(home.path().join(name), text).unwrap();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "private authority");
    let (authority, key) =
        (CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap(), KeyPair::generate().unwrap());
    write("ca.pem", &authority.pem());
    write(
        "site.pem",
        &CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap().pem(),
    );
    write("site.key", &key.serialize_pem());
    write("users", "ada:{PLAIN}plum-otter-41\n");
    write("index.html", "<h1>Staff wiki</h1>");
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path .;")).concat();
    let server = format!(
        "listen 127.0.0.1:{port} ssl; ssl_certificate site.pem; ssl_certificate_key site.key; root .;
        auth_basic wiki; auth_basic_user_file users; add_header x-seen $http_authorization;"
    );
    write(
        "nginx.conf",
        &format!(
            "daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} server {{ {server} }} }}"
        ),
    );
    let process =
        home.command("/usr/sbin/nginx").arg("-p").arg(home.path()).args(["-c", "nginx.conf", "-e", "stderr"]).spawn();
    let process = process.expect("nginx; see scripts/test");
    eventually("nginx listens", async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok()).await;
    (process, port)
}

#[tokio::test]
async fn an_agent_gets_into_nginx_with_a_private_authority_and_sees_no_secret() {
    let home = Home::new();
    let (_nginx, port) = nginx(&home).await;
    let (origin, other) = (format!("https://127.0.0.1:{port}"), format!("https://localhost:{port}"));
    let login = format!("[secrets.wiki]\nenv = 'PW'\nhttp_user = 'ada'\norigins = ['{origin}']");
    let open = async |config: String, password: &str, url: &str| {
        home.configure(config).await;
        let output = home.command(BINARY).args(["snapshot", url]).env("PW", password).output().await.unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let (trust, accept) = ("tls.authorities = ['ca.pem']\n", format!("tls.accept = ['{origin}']\n"));
    assert_has(open(login.clone(), "plum-otter-41", &origin).await, "tls.authorities");
    assert_has(open(trust.into(), "", &origin).await, "a secret with http_user");
    assert_has(open(format!("{trust}{login}"), "wrong one", &origin).await, "a secret with http_user");
    for settings in [trust, &accept, &format!("backend = 'webdriver'\n{trust}")] {
        assert_has(open(format!("{settings}{login}"), "plum-otter-41", &origin).await, "Staff wiki");
        // Neither setting lets a certificate pass for another name.
        assert_has(open(format!("{settings}{login}"), "plum-otter-41", &other).await, "certificate is not trusted");
    }
    home.configure(format!("{trust}{login}")).await;
    let run = async |words: &[&str]| {
        succeeded(home.command(BINARY).args(words).env("PW", "plum-otter-41").output().await.unwrap())
    };
    run(&["open", &origin]).await;
    assert_has(run(&["network", "--id", "r1"]).await, "x-seen: \"Basic {{wiki}}\"");
}

#[tokio::test]
async fn auto_uses_the_persons_login_and_leaves_their_tab_as_it_was() {
    let mine = (
        [("set-cookie", "user=pat")],
        Html(
            "<title>Mine</title><input id=draft>
        <script>draft.value = 'half a letter'; var lost = 0; document.onvisibilitychange = () => lost++;
        setInterval(() => document.title = [draft.value, lost, innerWidth, document.cookie].join(), 50)</script>",
        ),
    );
    let whose = async |headers: HeaderMap| {
        Html(format!("<p>{:?}</p><button onclick='this.append(`d`)'>Save</button>", headers.get("cookie")))
    };
    let (site, home) =
        (Site::with(Router::new().route("/mine", get(mine)).route("/whose", get(whose))).await, Home::new());
    let auto = ["open", &site.url("/whose"), "--set", "cdp.url=auto"];
    let refusal = home.command(BINARY).args(auto).env("HOME", home.path()).output().await.unwrap();
    assert_has(String::from_utf8_lossy(&refusal.stderr), "chrome://inspect/#remote-debugging");
    home.ok(&["close"]).await;

    let mut screen = Command::new("Xvfb");
    let mut screen =
        screen.args(["-displayfd", "1", "-nolisten", "tcp"]).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let display = BufReader::new(screen.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let own =
        Chromium::launch(Some(&home.path().join("chromium")), Some(&format!(":{display}")), &site.url("/mine")).await;
    let tabs = async || {
        let all = http_client().get(format!("http://127.0.0.1:{}/json", own.port)).send().await.unwrap();
        let all: Vec<Value> = all.json().await.unwrap();
        all.iter().filter(|it| it["type"] == "page").map(|it| it["title"].to_string()).collect::<Vec<_>>()
    };
    eventually("the person's page runs", async || tabs().await.concat().contains("user=pat")).await;
    let before = tabs().await;

    assert_has(home.ok(&auto).await, "user=pat");
    assert_has(home.ok(&["click", "button"]).await, "Saved");
    home.ok(&["vision"]).await;
    home.ok(&["tabs", "open", "--url", &site.url("/whose")]).await;
    home.ok(&["tabs", "switch", "--tab", "1"]).await;
    let listed = home.ok(&["tabs"]).await;
    assert!(listed.lines().count() == 2 && !listed.contains("mine"), "{listed}");
    home.ok(&["close"]).await;
    eventually("only the person's tab is left", async || tabs().await.len() == 1).await;
    assert_eq!(tabs().await, before);
}

const GREETING: &str = "Hello Ada 9 200 true true NaN";

#[tokio::test]
async fn a_login_in_indexed_db_goes_to_and_from_playwright() {
    let (site, home) = (Site::start().await, Home::new());
    let url = site.url("/database-login.html");
    home.node("databases.mjs", &["save", &url, "theirs.json"]).await;
    for backend in [&["--backend", "cdp"][..], &["--backend", "webdriver", "--browser", "firefox-esr"]] {
        assert_has(home.ok(&[&["state", "load", "theirs.json"], backend].concat()).await, "databases: 1");
        home.ok(&["open", &format!("{url}?with-a-blob")]).await;
        home.ok(&["wait", GREETING]).await;
        home.ok(&["click", "button"]).await;
        let saved = home.ok(&["state", "save", "ours.json"]).await;
        assert_has(&saved, "its session storage");
        assert_has(&saved, "that hold a Blob");
        home.ok(&["close"]).await;
        assert_has(home.node("databases.mjs", &["load", &url, "ours.json"]).await, GREETING);
    }
}

#[tokio::test]
async fn a_recovery_restores_indexed_db() {
    let (site, home) = (Site::start().await, Home::new());
    let url = site.url("/database-login.html");
    assert_has(home.ok(&["open", &url]).await, "Nobody");
    assert_has(home.ok(&["click", "button"]).await, GREETING);
    let pid = std::fs::read_to_string(crate::sessions::folder(&home).join("default.pid")).unwrap();
    descendants(pid.trim().parse().unwrap()).into_iter().filter(Process::is_browser).for_each(|it| it.kill());
    eventually("the page opens again", async || home.run(&["open", &url]).await.status.success()).await;
    home.ok(&["wait", GREETING]).await;
}

#[tokio::test]
async fn a_login_wall_and_a_bot_check_are_named_and_other_pages_are_not() {
    let routes = Router::new()
        .route("/account", get(async || Redirect::to("/login")))
        .route("/login", get(Html("<input type=password>")))
        .route("/refused", get((StatusCode::FORBIDDEN, Html("Verify that you are human"))))
        .route("/proxy", get((StatusCode::PROXY_AUTHENTICATION_REQUIRED, Html("Who are you?"))));
    let (site, browser) = (Site::with(routes).await, browser(&[]));
    let open = async |url: String| call(browser.registry(), "navigate", json!({"url": url})).await;
    assert_has(open(site.url("/account")).await, "this is a login wall. If you have no login, browser_handover");
    assert_has(open(site.url("/refused")).await, "this is a bot check");
    assert_has(
        open(site.page("<iframe title='CAPTCHA widget' width=300 height=70></iframe>")).await,
        "this is a bot check",
    );
    for url in [site.url("/login"), site.page("<h1>Why you are human</h1><iframe title=captcha hidden></iframe>")] {
        assert!(!open(url).await.contains("browser_handover"));
    }
    let through = crate::support::browser(&[("proxy", &site.url("")), ("args", "--proxy-bypass-list=<-loopback>")]);
    let reply = through.registry().dispatch("navigate", json!({"url": site.url("/proxy")}), "").await;
    assert_has(reply.map_or_else(|error| error.to_string(), |output| output.to_string()), "the proxy wants a login");
}
