//! Why an action failed, the log of requests, and fixed responses.

use std::time::Duration;

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::any;
use serde_json::{Value, json};
use tabhand::{ErrorKind, Mock, Registry, Secret, Settings, UrlPolicy};
use tabhand_testkit::backends::connector;
use tabhand_testkit::site::Site;

use crate::support::*;

fn routes() -> Router {
    let answer = async |Path(status): Path<u16>| {
        let body = if status == 422 { r#"{"error":"the name is taken"}"# } else { "<h1>Sorry</h1>" };
        (StatusCode::from_u16(status).unwrap(), [("set-cookie", "visit=daisy")], body)
    };
    Router::new()
        .route("/api/{status}", any(answer))
        .route("/api/hang", any(std::future::pending::<()>))
        .route("/api/slowly", any(|| tokio::time::sleep(Duration::from_millis(400))))
        .route("/api/moved", any(async || Redirect::to("/api/401")))
        .route("/echo", any(async |body: String| body))
}

async fn tools(site: &Site, settings: Settings, html: &str) -> impl AsyncFn(&str, Value) -> String + use<> {
    let registry = Registry::new(connector().await, settings, Default::default(), None);
    registry.dispatch("navigate", json!({"url": site.page(html)}), "").await.unwrap();
    async move |tool, arguments| {
        registry.dispatch(tool, arguments, "").await.map_or_else(|error| error.to_string(), |it| it.to_string())
    }
}

#[tokio::test]
async fn each_of_ten_faults_is_named_in_the_actions_reply_and_noise_is_not() {
    let mut settings = settings();
    settings.settle = Duration::from_secs(4);
    let mut page = Page::on(connector().await, settings, routes()).await;
    page.open("/faulty-app.html").await;
    // What the page asked for while it loaded is the load's own, and is told with it or the call after.
    page.click_on("Archive").await;
    for (button, cause) in [
        ("Save", r#"POST "/api/500", got status 500"#),
        ("Rename", r#"POST "/api/422", got status 422: "{\"error\":\"the name is taken\"}""#),
        ("Pay", "CORS"),
        ("Add up", "the page threw \"TypeError: "),
        ("Refresh", "the page threw \"SyntaxError: "),
        ("Sync", r#"GET "/api/401", got status 401"#),
        ("Chart", r#"GET "/api/404", got status 404"#),
        ("Mail", "CONNECTION_REFUSED"),
        ("Near me", "asked for the location, and was denied. The setting permissions.location grants it"),
        ("Archive", "done"),
        ("Export", "still busy: the request \"/api/hang\""),
    ] {
        let reply = page.click_on(button).await;
        has(&reply, cause);
        lacks(&reply, "noise");
    }
}

#[tokio::test]
async fn a_request_that_fails_after_the_reply_is_told_with_the_next() {
    let release = std::sync::Arc::new(tokio::sync::Notify::new());
    let held = release.clone();
    let late = any(async move || (StatusCode::GATEWAY_TIMEOUT, held.notified().await));
    let mut settings = settings();
    settings.settle = Duration::from_secs(1);
    let mut page = Page::on(connector().await, settings, Router::new().route("/late", late)).await;
    page.show("<button onclick='window.asked = fetch(`/late`)'>Go</button>").await;
    has(page.click_on("Go").await, "still busy");
    release.notify_one();
    let told = page.evaluate("asked.then(() => 1)").await.unwrap().reply.text + &page.view().await;
    has(told, "GET \"/late\", got status 504");
}

#[tokio::test]
async fn requests_are_listed_filtered_paged_and_masked() {
    let (site, mut settings) = (Site::with(routes()).await, settings());
    settings.secrets = vec![Secret::new("key", "plum otter&41", &[site.url("")]).unwrap()];
    settings.budget = 400;
    let html = "<img src=/api/200><input aria-label=Key><input type=password aria-label=Word><button>Send</button><script>
        document.querySelector('button').onclick = async () => {
          const [key, word] = [...document.querySelectorAll('input')].map((it) => it.value);
          const body = new URLSearchParams({ key, word, long: 'some words '.repeat(200) + 'end' });
          await (await fetch(`/echo?key=${encodeURIComponent(key)}`, { method: 'POST', body, headers: { 'x-api-key': 'tulip' } })).text();
          await Promise.all(Array.from({ length: 30 }, (_, at) => fetch(`/api/${at ? 200 : 403}?n=${at}`)));
        }</script>";
    let call = tools(&site, settings, html).await;
    call("fill_form", json!({"fields": {"label \"Key\"": "{{key}}", "label \"Word\"": "open sesame"}})).await;
    call("click", json!({"ref": "button"})).await;

    let follow = async |mut arguments: Value| {
        let mut pages = vec![call("network", arguments.clone()).await];
        while let Some((_, rest)) = pages.last().unwrap().split_once("with cursor \"") {
            arguments["cursor"] = rest.split('"').next().into();
            pages.push(call("network", arguments.clone()).await);
        }
        assert!(pages.len() > 1 && pages.iter().all(|page| tokens(page) <= 400), "{pages:#?}");
        pages.join("\n")
    };
    let list = follow(json!({})).await;
    assert_eq!(list.matches("?n=").count(), 30, "{list}");
    lacks(&list, "image");
    has(call("network", json!({"filter": "image"})).await, "/api/200\" image");
    for filter in ["403", "4xx n=", "FAILED api"] {
        assert_eq!(call("network", json!({"filter": filter})).await.matches("?n=").count(), 1, "{filter}");
    }
    let posts = call("network", json!({"filter": "post"})).await;
    let one = follow(json!({"id": posts.split(' ').next()})).await;
    for part in [
        "/echo?key={{key}}",
        "request body: \"key={{key}}&word=(password)&",
        "response body: \"key={{key}}",
        "+end\"",
        "x-api-key: \"***\"",
    ] {
        has(&one, part);
    }
    ["otter", "sesame", "tulip"].into_iter().for_each(|word| lacks(format!("{one}{list}"), word));
    has(call("network", json!({"id": "r999"})).await, "does not exist");
}

#[tokio::test]
async fn the_console_names_each_messages_page() {
    let site = Site::start().await;
    let call = tools(&site, settings(), "<script>console.log('first')</script>").await;
    call("navigate", json!({"url": site.other_url("/html?body=b")})).await;
    call("console", json!({"expression": "console.log('second')"})).await;
    let console = call("console", json!({})).await;
    assert!(console.starts_with(&format!("on \"{}", site.url("/html"))), "{console}");
    has(console, &format!("log \"first\"\non \"{}\":\nlog \"second\"", site.other_url("/html?body=b")));
}

#[tokio::test]
async fn a_script_fixes_a_response_unless_expressions_are_off() {
    let site = Site::with(routes()).await;
    let html = "<button onclick='fetch(`/api/422?a=1`).then(async (it) => out.value = it.status + await it.text())'>Load</button>
        <output id=out>none</output>";
    let code = "await mock('/api/*', {items: [1]}, {status: 201}); await click('button')
        const fixed = await text('id=out'); await unmock(); await click('button'); return fixed";
    let reply = tools(&site, settings(), html).await("script", json!({"code": code})).await;
    has(&reply, r#"201{\"items\":[1]}"#);
    has(&reply, "got status 422");

    let mut strict = settings();
    strict.expressions = false;
    has(tools(&site, strict, html).await("script", json!({"code": code})).await, "turned off with expressions");
}

#[tokio::test]
async fn a_fixed_response_does_not_open_a_forbidden_address() {
    let mut settings = settings();
    settings.policy = UrlPolicy::new(&["127.0.0.1"], &[] as &[&str]).unwrap();
    let mut page = Page::blank(settings).await;
    page.mock(Mock::new("/fixed", 200, "<h1>Fixed page</h1>").unwrap()).await.unwrap();
    has(page.open("/fixed").await, "Fixed page");
    let foreign = format!("fetch('{}').then(() => 'reached', () => 'stopped')", page.site.other_url("/fixed"));
    assert_eq!(page.js(&foreign).await, "stopped");
    fails(Mock::new("fixed", 200, ""), ErrorKind::Argument, "would match no address");
}

#[tokio::test]
async fn fixed_responses_and_offline_are_marked_in_the_reply_the_log_and_the_archive() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    page.show(
        "<button onclick='fetch(`/api/200`, { method: `POST` }).then(() => this.after(`Paid`), () => {})'>Pay</button>",
    )
    .await;
    page.mock(Mock::new("/api/*", 200, "{}").unwrap()).await.unwrap();
    has(page.click_on("Pay").await, "a fixed response, not the server, answered \"/api/200\"");
    page.unmock().await.unwrap();
    lacks(page.click_on("Pay").await, "fixed");
    page.emulate(tabhand::EmulateOptions::default().set("offline", "true").unwrap()).await.unwrap();
    has(page.click_on("Pay").await, "offline is emulated");
    has(page.reload().await.unwrap_err(), "offline is emulated");

    let posts: Vec<_> = page.requests().unwrap().into_iter().filter(|it| it.method == "POST").collect();
    let marks: Vec<_> = posts.iter().map(|it| (it.is_fixed, it.was_offline)).collect();
    assert_eq!(marks, [(true, false), (false, false), (false, true)], "{posts:#?}");
    let archive = tabhand::tools::har(&mut page).await.unwrap();
    has(&archive, &format!("\"{}, fixed response\"", posts[0].id));
    has(&archive, &format!("\"{}, offline\"", posts[2].id));
}

#[tokio::test]
async fn the_log_marks_a_fixed_response_and_says_what_it_has_dropped() {
    let site = Site::with(routes()).await;
    let call = tools(&site, settings(), "<button onclick='fetch(`/api/500`)'>Go</button>").await;
    has(call("script", json!({"code": "await mock('/api/500', {}); await click('button')"})).await, "a fixed response");
    let listed = call("network", json!({"filter": "fixed"})).await;
    has(&listed, " ms, fixed response");
    lacks(listed, "dropped");
    call("script", json!({"code": "await unmock()"})).await;
    let many = "Promise.all(Array.from({ length: 1020 }, (_, at) => fetch(`/api/204?${at}`))).then(() => 1)";
    call("console", json!({"expression": many})).await;
    has(call("network", json!({"filter": "fixed"})).await, "the log has dropped its oldest requests, up to r");
}

#[tokio::test]
async fn a_request_shows_its_cookies_and_a_socket_and_a_stream_are_listed() {
    let site = Site::with(routes()).await;
    let html = "<button onclick='await_all()'>Go</button><script>async function await_all() {
        await fetch('/api/200'); await fetch('/api/201'); new EventSource('/api/403');
        new WebSocket(`ws://${location.host}/api/404`).onclose = () => document.body.append('Closed') }</script>";
    let call = tools(&site, settings(), html).await;
    call("click", json!({"ref": "e1"})).await;
    call("wait", json!({"text": "Closed"})).await;
    let listed = call("network", json!({})).await;
    let line = |part: &str| listed.lines().find(|line| line.contains(part)).unwrap_or_else(|| panic!("{listed}"));
    let details = call("network", json!({"id": line("/api/201").split(' ').next()})).await.to_lowercase();
    assert!(details.contains("  cookie: \"***\"") && details.contains("  set-cookie: \"***\""), "{details}");
    assert!(line("/api/403").contains(" stream") && line("/api/404").contains(" socket"), "{listed}");
}

#[tokio::test]
async fn an_exception_has_its_place_in_the_source() {
    let source = "const prices = [];\n\nfunction sum(items) {\n  return items[0].price;\n}\ndocument.querySelector('button').onclick = () => sum(prices);";
    let script =
        tabhand_testkit::bundle::bundle_with(source, &["--sourcemap=inline", "--sourcefile=src/money.js"]).await;
    let site = Site::with(Router::new().route("/app.js", any(async move || script))).await;
    let html = "<button>Sum</button><script src=/app.js></script>\n<button onclick='null.a'>Inline</button>";
    let call = tools(&site, settings(), html).await;
    let reply = call("click", json!({"ref": "e1"})).await;
    assert!(reply.contains(" at \"/src/money.js:4:"), "{reply}");
    call("click", json!({"ref": "e2"})).await;
    let console = call("console", json!({})).await;
    assert!(console.contains("< /src/money.js:6:") && console.contains(":2:"), "{console}");
    assert_eq!(
        call("network", json!({"filter": "all"})).await.matches("/app.js\" ").count(),
        1,
        "our own is not listed"
    );
}

#[tokio::test]
async fn a_public_page_reaches_a_local_address_only_with_the_permission() {
    let site =
        Site::with(Router::new().route("/open", any(async || ([("access-control-allow-origin", "*")], "Reached"))))
            .await;
    let html = format!(
        "<button onclick='fetch(`{}`).then((it) => it.text()).then((it) => this.after(it))'>Go</button>",
        site.url("/open")
    );
    for (is_granted, told) in [(false, "permissions.local_network"), (true, "Reached")] {
        let mut settings = settings();
        settings
            .permissions
            .extend(is_granted.then(|| (tabhand::backend::Permission::LocalNetwork, "https://public.test".into())));
        let mut task = tabhand::Task::new(connector().await, settings);
        task.mock(Mock::with_type("https://public.test/", 200, "text/html", html.as_bytes()).unwrap()).await.unwrap();
        task.navigate("https://public.test").await.unwrap();
        has(&task.click("e1", &Default::default()).await.unwrap().text, told);
    }
}

#[tokio::test]
async fn a_device_has_its_screen_and_its_client_hints() {
    let site = Site::start().await;
    let call = tools(&site, settings(), "").await;
    let device =
        async || call("console", json!({"expression": "`${screen.width} ${navigator.userAgentData.mobile}`"})).await;
    has(&device().await, "1280 false");
    call("emulate", json!({"device": "android"})).await;
    call("reload", json!({})).await;
    has(&device().await, "412 true");
}
