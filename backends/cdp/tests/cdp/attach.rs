use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use serde_json::Value;
use tabhand_backend::{Connector, Event, RequestFilter, conformance};
use tabhand_testkit::chromium::Chromium;
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;

use crate::connector;

async fn ask(browser: &Chromium, method: reqwest::Method, path: &str) -> Value {
    let request =
        tabhand_testkit::site::http_client().request(method, format!("http://127.0.0.1:{}{path}", browser.port));
    request.send().await.unwrap().json().await.unwrap()
}

async fn tabs(browser: &Chromium) -> usize {
    let targets = ask(browser, reqwest::Method::GET, "/json/list").await;
    targets.as_array().unwrap().iter().filter(|target| target["type"] == "page").count()
}

#[tokio::test]
async fn every_form_of_address_attaches_and_the_browser_is_left_as_it_was() {
    let browser = Chromium::start().await;
    let port = browser.port;
    for url in [browser.url(), format!("http://127.0.0.1:{port}/"), format!(" localhost:{port} "), port.to_string()] {
        let connector = connector(|options| options.url = Some(url));
        let probe = Probe::open(&connector).await;
        assert_eq!(probe.value("innerWidth").await, 1280);
        assert_eq!(tabs(&browser).await, 2);
        connector.shutdown().await;
        assert_eq!(tabs(&browser).await, 1);
    }
}

#[tokio::test]
async fn files_move_to_and_from_an_attached_browser() {
    let browser = Chromium::start().await;
    conformance::run_matching(&connector(|options| options.url = Some(browser.url())), "files::").await;
}

#[tokio::test]
async fn the_default_context_shares_logins_and_leaves_other_tabs_alone() {
    let (browser, site) = (Chromium::start().await, Site::start().await);
    let connector = connector(|options| (options.url, options.default_context) = (Some(browser.url()), true));
    let mut filter = RequestFilter::new(|url| !url.ends_with("forbidden"));
    filter.hold = Some(Arc::new(|request| (request.method == "POST").then(|| Box::pin(async { false }) as _)));
    let mut guarded = Probe::with(&connector, |options| options.filter = Some(filter)).await.unwrap();
    guarded.visit(&site.page("")).await;
    for (call, outcome) in
        [("'/html'", "sent"), ("'/html?forbidden'", "stopped"), ("'/html', { method: 'POST' }", "stopped")]
    {
        assert_eq!(guarded.value(&format!("fetch({call}).then(() => 'sent', () => 'stopped')")).await, outcome);
    }
    guarded.backend.close().await.unwrap();

    let mut probe = Probe::open(&connector).await;
    probe.visit(&site.page("<script>document.cookie = 'user=ada'</script>")).await;
    ask(&browser, reqwest::Method::PUT, "/json/new").await;
    probe.value("1").await;
    assert!(std::iter::from_fn(|| probe.events.try_recv().ok()).all(|event| !matches!(event, Event::TabOpened { .. })));
    probe.backend.close().await.unwrap();
    while tabs(&browser).await > 2 {}
    assert_eq!(tabs(&browser).await, 2, "the first tab and the person's new one stay");
    assert_eq!(Probe::open(&connector).await.backend.cookies().await.unwrap()[0].value, "ada");
}

#[tokio::test]
async fn headers_are_sent_and_no_error_quotes_a_key() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let refuse = get(async move |headers: HeaderMap| {
        log.lock().unwrap().push(headers["authorization"].clone());
        StatusCode::UNAUTHORIZED
    });
    let site = Site::with(Router::new().route("/hush", refuse.clone()).route("/hush/json/version", refuse)).await;
    let url = site.url("/hush?key=hush");
    let cases = [(url.replace("http", "ws"), "401"), (url.clone(), "401"), (url.replace("http", "ftp"), "not a ws")];
    for (url, cause) in
        cases.into_iter().chain([(url.replace("http", "wss"), "attach"), (url.replace("http", "https"), "attach")])
    {
        let headers = vec![("Authorization".into(), "Bearer hush".into())];
        let error = Probe::refusal(&connector(|options| (options.url, options.headers) = (Some(url), headers))).await;
        assert!(error.contains(cause) && !error.contains("hush"), "{error}");
    }
    assert_eq!(*seen.lock().unwrap(), ["Bearer hush"; 2]);
}
