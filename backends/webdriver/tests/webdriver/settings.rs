//! The connector's settings, and the request filter, reach the browser.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::Message;
use axum::http::{HeaderMap, Uri};
use axum::response::Html;
use axum::routing::{any, get};
use tabhand_backend::{Event, RequestFilter};
use tabhand_testkit::site::Site;
use tabhand_webdriver::{WebDriverConnector, WebDriverOptions};

use crate::support::Task;

on_both_browsers!(
    the_filter_holds_for_websockets,
    locale_time_zone_user_agent_and_proxy_hold,
    the_filter_holds_for_pop_ups_frames_and_workers
);

async fn locale_time_zone_user_agent_and_proxy_hold(mut options: WebDriverOptions) {
    let echo = async |uri: Uri, headers: HeaderMap| {
        let header = |name| headers[name].to_str().unwrap().to_owned();
        Html(format!("{uri} {} {}", header("user-agent"), &header("accept-language")[..5]))
    };
    let proxy = Site::with(Router::new().route("/echo", get(echo))).await;
    options.proxy = Some(proxy.url(""));
    options.locale = Some("de-DE".into());
    options.timezone = Some("Asia/Tokyo".into());
    options.user_agent = Some("Tester/1".into());
    let task = Task::start(options).await;

    task.go("http://shop.test/echo").await;

    assert_eq!(task.value("document.body.innerText").await, "http://shop.test/echo Tester/1 de-DE");
    let seen = "[navigator.language, (1.5).toLocaleString(), new Date(0).getHours(), navigator.userAgent].join(' ')";
    assert_eq!(task.value(seen).await, "de-DE 1,5 9 Tester/1");
}

async fn the_filter_holds_for_pop_ups_frames_and_workers(options: WebDriverOptions) {
    let reached = Arc::new(Mutex::new(Vec::new()));
    let log = reached.clone();
    let note = any(async move |uri: Uri| log.lock().unwrap().push(uri.to_string()));
    let (site, denied) = (Site::start().await, Site::with(Router::new().route("/{kind}", note)).await);
    let base = denied.url("/");
    let prefix = base.clone();
    let filter = RequestFilter::new(move |url| !url.starts_with(&prefix));
    let connector = WebDriverConnector::new(options);
    let mut task = Task::on(&connector, |session| session.filter = Some(filter)).await.unwrap();

    task.go(&site.page(&format!(
        "<iframe src={base}frame></iframe><img src={base}image><script>
        const worker = (kind) => URL.createObjectURL(new Blob([`fetch('{base}${{kind}}')`]));
        new Worker(worker('worker'));
        if (window.SharedWorker) new SharedWorker(worker('shared'));
        fetch('{base}fetch');
        open('{base}pop-up');
        </script>"
    )))
    .await;

    let mut expected = BTreeSet::from(["frame", "image", "worker", "fetch", "pop-up"]);
    if task.value("'SharedWorker' in window").await == "true" {
        expected.insert("shared");
    }
    task.wait(|event| {
        if let Event::RequestBlocked { url } = event {
            expected.remove(url.trim_start_matches(&base));
        }
        expected.is_empty().then_some(())
    })
    .await;
    assert_eq!(*reached.lock().unwrap(), [""; 0]);
}

async fn the_filter_holds_for_websockets(options: WebDriverOptions) {
    let greet = get(async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket| {
            socket.send(Message::text("hello")).await.unwrap();
            socket.recv().await;
        })
    });
    let site = Site::with(Router::new().route("/open", greet.clone()).route("/denied", greet)).await;
    let filter = RequestFilter::new(|url| !url.ends_with("/denied"));
    let connector = WebDriverConnector::new(options);
    let mut task = Task::on(&connector, |session| session.filter = Some(filter)).await.unwrap();
    task.go(&site.page("Sockets")).await;

    for (path, heard) in [("open", "hello"), ("denied", "error")] {
        let listen = format!(
            "new Promise((done) => {{
                const socket = new WebSocket(`ws://${{location.host}}/{path}`);
                socket.onmessage = socket.onerror = (event) => done(event.data ?? event.type);
            }})"
        );
        assert_eq!(task.value(&listen).await, heard);
    }
    task.wait(|event| matches!(event, Event::RequestBlocked { url } if url.ends_with("/denied")).then_some(())).await;
}
