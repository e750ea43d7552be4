//! After any fault the call has ended, the answer is true, and the task is still logged in.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, Redirect};
use axum::routing::get;
use futures_util::{StreamExt, stream};
use tabhand::backend::Connector;
use tabhand::{ErrorKind, Settings};
use tabhand_cdp::{CdpConnector, CdpOptions};
use tabhand_testkit::backends::connector;
use tabhand_testkit::processes::{Process, descendants};

use crate::support::*;

async fn logged_in(connector: Arc<dyn Connector>, settings: Settings, routes: Router) -> Page {
    let whoami = async |headers: HeaderMap| {
        Html(format!("<body>{:?} <script>document.body.append(localStorage.token)</script>", headers.get("cookie")))
    };
    let routes = routes
        .route(
            "/login",
            get(async || {
                ([("set-cookie", "user=ada; HttpOnly")], Html("<script>localStorage.token = 'kept'</script>Welcome"))
            }),
        )
        .route("/whoami", get(whoami));
    let mut page = Page::on(connector, settings, routes).await;
    page.open("/login").await;
    page
}

async fn still_logged_in(page: &mut Page) -> String {
    let view = page.open("/whoami").await;
    has(&view, "user=ada\\\") kept");
    view
}

fn hasty() -> Settings {
    let mut settings = settings();
    (settings.deadline, settings.settle) = (Duration::from_secs(8), Duration::from_secs(1));
    settings
}

#[tokio::test]
async fn an_endless_script_is_stopped() {
    let mut page = logged_in(connector().await, settings(), Router::new()).await;
    page.show("<button onclick='for (;;);'>Spin</button>").await;
    let stopped = page.click_on("Spin").await;
    has(&stopped, "a script was blocking the page");
    has(stopped, "raise timeouts.call");
    fails(page.evaluate("for (;;);").await, ErrorKind::Timeout, "script blocking the page");
    has(page.show("<p>Before</p><script>for (;;);</script>").await, "a script was blocking the page");
    still_logged_in(&mut page).await;
}

#[tokio::test]
async fn a_server_that_fails_is_named_with_its_cause() {
    let routes = Router::new()
        .route("/loop", get(async || Redirect::to("/loop")))
        .route("/empty", get(async || StatusCode::NO_CONTENT))
        .route("/broken", get(async || (StatusCode::INTERNAL_SERVER_ERROR, "Oops")));
    let mut page = logged_in(connector().await, settings(), routes).await;
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    for (url, cause) in
        [(closed.clone(), "the connection was refused"), (page.site.url("/loop"), "redirects in a loop")]
    {
        fails(page.navigate(&url).await, ErrorKind::Navigation, cause);
        still_logged_in(&mut page).await;
    }
    let empty = page.site.url("/empty");
    fails(page.navigate(&empty).await, ErrorKind::Navigation, "gave no page");
    has(page.open("/broken").await, "HTTP status 500");
    page.show(&format!("<a href='http://{closed}/'>Dead</a>")).await;
    fails(page.try_click("Dead").await, ErrorKind::Navigation, "clicked link \"Dead\", but could not open");
    fails(page.navigate("two words").await, ErrorKind::Argument, "is not a URL");
    let bare = page.site.url("/whoami").replace("http://", "");
    has(page.navigate(&bare).await.unwrap(), "user=ada");
}

#[tokio::test]
async fn what_never_ends_is_given_up_with_its_phase() {
    let start = format!("<!doctype html><button>Early part</button>{}", " ".repeat(4096));
    let endless =
        async move || Html(Body::from_stream(stream::iter([Ok::<_, std::io::Error>(start)]).chain(stream::pending())));
    let routes = Router::new().route("/silent", get(std::future::pending::<()>)).route("/endless", get(endless));
    let mut page = logged_in(connector().await, hasty(), routes).await;
    let silent = page.site.url("/silent");
    fails(page.navigate(&silent).await, ErrorKind::Timeout, "no response");
    has(page.view().await, "Welcome");
    fails(page.evaluate("new Promise((done) => window.done = done)").await, ErrorKind::Timeout, "promise pending");
    let partial = page.open("/endless").await;
    has(&partial, "still loading");
    has(&partial, "Early part");
    still_logged_in(&mut page).await;
}

#[tokio::test]
async fn a_cancelled_call_leaves_the_task_usable() {
    let (arrived, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
    let silent = get(async move || {
        arrived.send(()).unwrap();
        std::future::pending::<()>().await;
    });
    let mut page = logged_in(connector().await, settings(), Router::new().route("/silent", silent)).await;
    let url = page.site.url("/silent");
    tokio::select! {
        outcome = page.navigate(&url) => panic!("{outcome:?}"),
        _ = arrivals.recv() => {}
    }
    still_logged_in(&mut page).await;
}

#[tokio::test]
async fn a_crash_is_told_and_recovered_from_without_repeating_anything() {
    let mut options = CdpOptions::default();
    options.args = vec!["--tabhand-crash-test".into()];
    let orders = Arc::new(AtomicUsize::new(0));
    let counted = orders.clone();
    let order = get(async move || Html(format!("<button>Order {}</button>", counted.fetch_add(1, Ordering::SeqCst))));
    let mut page =
        logged_in(Arc::new(CdpConnector::new(options)), settings(), Router::new().route("/order", order)).await;
    for (round, news) in ["the page crashed", "the browser was lost"].into_iter().enumerate() {
        let old = ref_of(&page.open("/order").await, "Order");
        let browser = descendants(std::process::id() as i32)
            .into_iter()
            .find(|process| process.is_browser() && process.command.contains("crash-test"))
            .unwrap();
        let victims = if round == 0 {
            descendants(browser.id).into_iter().filter(Process::is_renderer).collect()
        } else {
            vec![browser]
        };
        victims.iter().for_each(Process::kill);
        let view = page.snapshot(&Default::default()).await.unwrap();
        has(&view, news);
        has(&view, "/order; browser_navigate opens it again");
        fails(page.click_ref(&old).await, ErrorKind::Stale, "no longer shown");
        lacks(still_logged_in(&mut page).await, news);
        assert_eq!(orders.load(Ordering::SeqCst), round + 1);
    }
}
