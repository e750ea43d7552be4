//! Browsers that are not quite the tested ones.

use std::process::Stdio;

use axum::extract::ws::Message;
use axum::extract::{Query, WebSocketUpgrade};
use axum::http::{HeaderMap, Method, Uri};
use axum::routing::get;
use axum::{Json, Router};
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tabhand_backend::{RequestFilter, conformance};
use tabhand_testkit::site::{Site, http_client};
use tabhand_webdriver::WebDriverConnector;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::support::{Task, browser};

/// Stands before a real driver, and misspells some BiDi commands so that the browser does not know them.
async fn lacking(port: String, commands: &'static [&str]) -> Site {
    let forward = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
        let request =
            http_client().request(method, format!("http://127.0.0.1:{port}{}", uri.path().replacen("/wd", "", 1)));
        let mut reply: Value =
            request.header("content-type", "application/json").body(body).send().await.unwrap().json().await.unwrap();
        if let Some(socket) = reply.pointer_mut("/value/capabilities/webSocketUrl") {
            *socket = format!("ws://{}/bidi?{}", headers["host"].to_str().unwrap(), socket.as_str().unwrap()).into();
        }
        Json(reply)
    };
    let relay = async move |Query(real): Query<Vec<(String, String)>>, upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async move |mut client| {
            let mut browser = tokio_tungstenite::connect_async(&real[0].0).await.unwrap().0;
            loop {
                tokio::select! {
                    Some(Ok(Message::Text(text))) = client.next() => {
                        let misspelt = commands.iter().fold(text.to_string(), |text, name| text.replace(name, &format!("{name}2")));
                        _ = browser.send(misspelt.into()).await;
                    }
                    Some(Ok(message)) = browser.next() => drop(client.send(Message::text(message.to_string())).await),
                    else => break,
                }
            }
        })
    };
    Site::with(Router::new().route("/wd/{*rest}", axum::routing::any(forward)).route("/bidi", get(relay))).await
}

#[tokio::test]
async fn a_browser_that_lacks_a_command_loses_that_capability_and_still_starts() {
    let mut driver = Command::new("geckodriver");
    let mut driver = driver
        .args(["--port=0", "--websocket-port=0"])
        .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut output = BufReader::new(driver.stdout.take().unwrap()).lines();
    let port = output.next_line().await.unwrap().unwrap().rsplit(':').next().unwrap().to_owned();
    tokio::spawn(async move { while let Ok(Some(_)) = output.next_line().await {} });
    let server =
        lacking(port, &["browser.setDownloadBehavior", "script.addPreloadScript", "network.addIntercept"]).await;
    let mut options = browser("firefox");
    (options.url, options.browser) = (Some(server.url("/wd")), which::which("firefox-esr").ok());
    let connector = WebDriverConnector::new(options);

    let task = Task::on(&connector, |_| {}).await.unwrap();
    let declared = task.backend.capabilities();
    task.go(&server.page("<p>Old</p>")).await;
    let paragraphs = task.backend.call(&task.tab.frame(), "", "p").await;
    task.backend.close().await.unwrap();
    assert!(!declared.download && !declared.preload_scripts && !declared.filter_requests, "{declared:?}");
    assert_eq!(paragraphs.unwrap(), "1");

    let refused = Task::on(&connector, |session| session.filter = Some(RequestFilter::new(|_| true))).await;
    assert!(refused.err().unwrap().to_string().contains("a URL policy needs BiDi commands"));
}

#[tokio::test]
async fn a_farm_that_checks_its_login_and_grants_a_dead_bidi_address_gets_each_slot_back() {
    let mut driver =
        Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut output = BufReader::new(driver.stdout.take().unwrap()).lines();
    let port = loop {
        if let Some((_, port)) = output.next_line().await.unwrap().unwrap().split_once("successfully on port ") {
            break port.trim_end_matches('.').to_owned();
        }
    };
    tokio::spawn(async move { while let Ok(Some(_)) = output.next_line().await {} });
    let taken = std::sync::Arc::new(tokio::sync::watch::Sender::new(0));
    let slots = taken.clone();
    let forward = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
        // That is `ada@shop:k=1`.
        if headers.get("authorization").is_none_or(|it| it != "Basic YWRhQHNob3A6az0x") {
            return Err(axum::http::StatusCode::UNAUTHORIZED);
        }
        let path = uri.path().replacen("/wd", "", 1);
        let change =
            i32::from(path == "/session") - i32::from(method == Method::DELETE && path.matches('/').count() == 2);
        let request = http_client().request(method, format!("http://127.0.0.1:{port}{path}"));
        let mut reply: Value = request.body(body).send().await.unwrap().json().await.unwrap();
        slots.send_modify(|count| *count += change);
        reply
            .pointer_mut("/value/capabilities/webSocketUrl")
            .into_iter()
            .for_each(|it| *it = format!("ws://{}/dead", headers["host"].to_str().unwrap()).into());
        Ok(Json(reply))
    };
    let farm = Site::with(Router::new().route("/wd/{*rest}", axum::routing::any(forward))).await;
    let mut options = browser("chromium");
    options.args.extend(nix::unistd::geteuid().is_root().then(|| "--no-sandbox".into()));
    options.url = Some(farm.url("/wd").replace("://", "://ada%40shop:k=1@"));
    let connector = WebDriverConnector::new(options);
    for is_dropped in [false, true] {
        let task = Task::on(&connector, |_| {}).await.unwrap();
        assert_eq!((task.backend.capabilities().pushed_events, *taken.borrow()), (false, 1));
        if !is_dropped {
            task.backend.close().await.unwrap();
        }
        drop(task);
        let mut count = taken.subscribe();
        tokio::time::timeout(std::time::Duration::from_secs(30), count.wait_for(|it| *it == 0)).await.unwrap().unwrap();
    }
}

#[tokio::test]
#[ignore = "needs another build of Firefox, such as Camoufox or an older release: set TABHAND_BROWSER to its executable"]
async fn another_firefox_conforms() {
    let mut options = browser("firefox");
    options.browser = Some(std::env::var_os("TABHAND_BROWSER").expect("TABHAND_BROWSER is set").into());
    conformance::run(&WebDriverConnector::new(options)).await;
}
