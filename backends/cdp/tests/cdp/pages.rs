use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::WebSocketUpgrade;
use axum::http::StatusCode;
use axum::routing::get;
use serde_json::json;
use tabhand_backend::{Error, Event, Navigation, RequestFilter};
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;

use crate::connector;

#[tokio::test]
async fn the_filter_holds_for_websockets() {
    let handshakes = Arc::new(AtomicUsize::new(0));
    let count = handshakes.clone();
    let greet = get(async move |upgrade: WebSocketUpgrade| {
        count.fetch_add(1, Ordering::Relaxed);
        upgrade.on_upgrade(async |mut socket| drop(socket.send("hello".into()).await))
    });
    let site = Site::with(Router::new().route("/open", greet.clone()).route("/private", greet)).await;
    let filter = RequestFilter::new(|url| !url.contains("//localhost") && !url.ends_with("/private"));
    let mut probe = Probe::with(&connector(|_| {}), |options| options.filter = Some(filter)).await.unwrap();
    probe.visit(&site.page("")).await;
    let talk = |url: &str| {
        format!(
            "new Promise((done) => Object.assign(new WebSocket('{url}'), {{ onmessage: (m) => done(m.data), onerror: () => done('refused') }}))"
        )
    };
    assert_eq!(probe.value(&talk(&site.url("/open"))).await, "hello");
    let secure = site.other_url("/").replace("http", "wss");
    for url in [site.url("/private"), site.other_url("/open"), secure].map(|url| url.replace("http", "ws")) {
        assert_eq!(probe.value(&talk(&url)).await, "refused");
        probe.event(|event| (event == Event::RequestBlocked { url: url.clone() }).then_some(())).await;
    }
    assert_eq!(handshakes.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_narrow_filter_is_enforced() {
    let site = Site::start().await;
    let mut filter = RequestFilter::new(|_| false);
    filter.only = Some(vec!["*localhost*".into()]);
    let mut probe = Probe::with(&connector(|_| {}), |options| options.filter = Some(filter)).await.unwrap();
    probe.visit(&site.page("")).await;
    let outcome = probe.backend.navigate(&probe.tab, Navigation::Url(site.other_url("/html"))).await;
    assert_eq!(outcome, Err(Error::Navigation("net::ERR_BLOCKED_BY_CLIENT".into())));
}

/// With a handle from the wrong world, this many listeners crash the renderer.
#[tokio::test]
async fn hundreds_of_listeners_are_revealed() {
    let site = Site::start().await;
    let mut probe = Probe::open(&connector(|_| {})).await;
    let html = "<body><p onkeyup=0></p><iframe srcdoc='<b onclick=0></b>'></iframe><script>
        for (let i = 0; i < 300; i++) document.body.appendChild(document.createElement('div')).addEventListener('click', () => i);
        document.addEventListener('click', () => {});
    </script>";
    probe.visit(&site.page(html)).await;
    for _ in 0..3 {
        probe.backend.reveal_listeners(&probe.tab.frame()).await.unwrap();
        assert_eq!(probe.backend.call(&probe.tab.frame(), "", "listening.length").await.unwrap(), "300");
    }
}

#[tokio::test]
async fn odd_answers_end_their_navigation_and_name_their_status() {
    let login = (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=x")], "Who?");
    let routes = Router::new().route("/empty", get(StatusCode::BAD_GATEWAY)).route("/login", get(login));
    let site = Site::with(routes).await;
    let mut probe = Probe::open(&connector(|_| {})).await;
    let go = async |probe: &Probe, url: String| probe.backend.navigate(&probe.tab, Navigation::Url(url)).await;
    assert!(go(&probe, site.url("/empty")).await.unwrap_err().to_string().contains("HTTP 502"));
    assert!(matches!(go(&probe, site.url("/login")).await, Err(Error::Navigation(_))));
    assert!(matches!(go(&probe, "not a url".into()).await, Err(Error::Navigation(_))));

    probe
        .visit(&site.page(
            "<meta http-equiv=content-security-policy content=\"form-action 'none'\"><form id=f action=/x></form>",
        ))
        .await;
    for script in ["f.submit()", "location = 'no-such-program:x'"] {
        probe.value(script).await;
        probe.event(|event| matches!(event, Event::NavigationEnded { .. }).then_some(())).await;
    }
}

#[tokio::test]
async fn console_text_is_readable_and_survives_half_an_emoji() {
    let mut probe = Probe::open(&connector(|_| {})).await;
    let value = probe.value("console.log('\\ud83d', { a: 1, b: 'x' }, [1, 2], null, undefined, NaN), await 7").await;
    assert_eq!(value, json!(7));
    let text = probe.event(|event| if let Event::Console { text, .. } = event { Some(text) } else { None }).await;
    assert_eq!(text, "\u{fffd} {a: 1, b: \"x\"} [1, 2] null undefined NaN");
}
