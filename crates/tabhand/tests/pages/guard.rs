//! The guard, judged by what the test's own server receives.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, Redirect};
use axum::routing::{any, get};
use serde_json::json;
use tabhand::{Approval, Approver, Browser, Config, ErrorKind, Question, Settings, Then, UrlPolicy, Writes};
use tabhand_testkit::backends::{Backend, connector};
use tabhand_testkit::site::Site;

use crate::support::*;

const NONE: &[&str] = &[];

/// What has arrived: each request's method, host and path.
#[derive(Clone, Default)]
struct Arrived(Arc<Mutex<Vec<(Method, String, String)>>>);

impl Arrived {
    fn routes(&self) -> Router {
        let log = self.0.clone();
        let note = any(async move |method: Method, uri: Uri, headers: HeaderMap| {
            let method = if headers.contains_key(header::UPGRADE) { Method::CONNECT } else { method };
            log.lock().unwrap().push((method, headers[header::HOST].to_str().unwrap().into(), uri.path().into()));
            (
                [("access-control-allow-origin", "*"), ("access-control-allow-methods", "*")],
                Html("<title>Taken</title>"),
            )
        });
        let echo = |kind: &'static str| {
            get(async move |Query(query): Query<Vec<(String, String)>>| {
                ([(header::CONTENT_TYPE, kind)], query[0].1.clone())
            })
        };
        let onward = any(async |Query(query): Query<Vec<(String, String)>>| Redirect::temporary(&query[0].1));
        let routes = Router::new()
            .route("/to/{*rest}", note)
            .route("/js", echo("text/javascript"))
            .route("/page", echo("text/html"));
        routes.route("/onward", onward).route("/favicon.ico", get(async || StatusCode::NO_CONTENT))
    }

    fn writes(&self) -> Vec<String> {
        let all = self.0.lock().unwrap();
        all.iter().filter(|(method, ..)| !method.is_safe()).map(|(.., path)| path.clone()).collect()
    }
}

fn guarded(writes: Writes, reads: &[&str]) -> Settings {
    let mut settings = settings();
    settings.policy = UrlPolicy::default().guard_writes(writes, reads).unwrap();
    settings
}

/// Gives these answers in turn, each after a while.
fn person(answers: &[Approval], after: Duration) -> (Approver, Arc<Mutex<Vec<Question>>>) {
    let (asked, answers) = (Arc::new(Mutex::new(Vec::new())), answers.to_vec());
    let log = asked.clone();
    let approver = Approver::new(move |question| {
        log.lock().unwrap().push(question);
        let answer = answers[log.lock().unwrap().len() - 1];
        async move {
            tokio::time::sleep(after).await;
            answer
        }
    });
    (approver, asked)
}

const SHOP: &str = "<form method=post action=/to/pay><input aria-label=To name=to><input type=hidden name=password value=x><button>Pay</button></form>
    <script>const post = (path, body) => fetch('/to/' + path, { method: 'POST', body, headers: { 'content-type': 'application/json' } }).catch(() => {})
    let notes = 0</script>
    <button onclick=\"post('notes/' + ++notes, '{&quot;text&quot;: &quot;a&quot;}'), post('tags'), navigator.sendBeacon('/to/beacon'), this.after('Saved')\">Save</button>
    <button onclick=\"post('search'), post('graphql', JSON.stringify({ query: '{ a }' })).then(() => this.after('Found'))\">Search</button>";

#[tokio::test]
async fn a_read_only_agent_is_told_that_its_write_was_not_sent() {
    let arrived = Arrived::default();
    let mut page =
        Page::on(connector().await, guarded(Writes::Deny, &["POST 127.0.0.1/to/search"]), arrived.routes()).await;
    page.show(SHOP).await;
    let error = fails(page.try_click("Save").await, ErrorKind::Forbidden, "not sent: POST \"/to/notes/1\"");
    has(&error, "Saved");
    lacks(error, "beacon");
    page.type_text("label 'To'", "Ada", Then::Stay).await.unwrap();
    fails(page.try_click("Pay").await, ErrorKind::Forbidden, "not sent: POST \"/to/pay\"");
    has(page.whole().await, "= \"Ada\"");
    has(page.click_on("Search").await, "Found");
    assert_eq!(HashSet::from_iter(arrived.writes()), HashSet::from(["/to/search".to_owned(), "/to/graphql".into()]));
}

#[tokio::test]
async fn a_write_waits_for_its_answer_however_short_the_deadline() {
    use Approval::{Always, No, Once};
    let (arrived, mut settings) = (Arrived::default(), guarded(Writes::Ask, NONE));
    let (approver, asked) = person(&[No, Once, Always, No], Duration::ZERO);
    settings.approver = Some(approver);
    let mut page = Page::on(connector().await, settings.clone(), arrived.routes()).await;
    page.show(SHOP).await;
    fails(page.try_click("Save").await, ErrorKind::Forbidden, "the person said no");
    assert_eq!(arrived.writes(), NONE);
    for _ in 0..3 {
        page.click_on("Save").await;
    }
    assert_eq!(arrived.writes().len(), 6);
    page.type_text("label 'To'", "Ada\u{202e}", Then::Stay).await.unwrap();
    fails(page.try_click("Pay").await, ErrorKind::Forbidden, "the person said no");
    let asked = asked.lock().unwrap().clone();
    assert_eq!(asked.iter().map(|it| it.writes.len()).collect::<Vec<_>>(), [2, 2, 2, 1]);
    has(&asked[3], "click button \"Pay\"");
    has(&asked[3], &format!("POST to {}, at \"/to/pay\"\n  \"to\" = \"Ada", page.site.url("")));
    has(&asked[3], "\"password\" = \"***\"");
    lacks(&asked[3], "\u{202e}");

    // The person takes longer than a call may.
    settings.deadline = Duration::from_secs(6);
    settings.approver = Some(person(&[Once], Duration::from_secs(7)).0);
    let mut page = Page::on(connector().await, settings.clone(), arrived.routes()).await;
    page.show(SHOP).await;
    has(page.click_on("Pay").await, "title: \"Taken\"");
    assert_eq!(arrived.writes()[6..], ["/to/pay"]);

    (settings.approval, settings.deadline) = (Duration::from_millis(200), Duration::from_secs(60));
    for (approver, why) in
        [(Some(Approver::new(|_| std::future::pending())), "did not answer"), (None, "nobody can be asked")]
    {
        let mut page = Page::on(
            connector().await,
            {
                settings.approver = approver;
                settings.clone()
            },
            arrived.routes(),
        )
        .await;
        page.show(SHOP).await;
        fails(page.try_click("Pay").await, ErrorKind::Forbidden, why);
    }
    assert_eq!(arrived.writes().len(), 7);
}

/// Statements that send `url` something. `near` is a page of the same origin, and `far` one of another.
const WAYS: &[&str] = &[
    "fetch(url, { method: 'POST', mode: 'no-cors' })",
    "fetch(url, { method: 'DELETE' })",
    "fetch(url, { method: 'POST', mode: 'no-cors', keepalive: true }), location.reload()",
    "fetch(url + '?_method=DELETE', { method: 'POST', mode: 'no-cors' })",
    "fetch('/onward?to=' + encodeURIComponent(url), { method: 'POST', mode: 'no-cors' })",
    "fetch(url + '/graphql', { method: 'POST', mode: 'no-cors', body: '{\"query\": \"mutation { a }\"}' })",
    "fetchLater(url, { method: 'POST', activateAfter: 0 })",
    "const request = new XMLHttpRequest(); request.open('PUT', url), request.send(new Blob(['a']))",
    "navigator.sendBeacon(url)",
    "addEventListener('pagehide', () => navigator.sendBeacon(url)), location.reload()",
    "new WebSocket(url.replace('http', 'ws'))",
    "new WebSocketStream(url.replace('http', 'ws'))",
    "add(`<form method=post action=${url}>`).submit()",
    "add(`<form method=post target=_blank action=${url}>`).submit()",
    "add(`<form method=post target=_blank rel=noopener enctype=text/plain action=${url}>`).submit()",
    "add(`<a href=# ping=${url}>`).click()",
    "add(`<iframe srcdoc='<form method=post action=${url}></form><script>document.forms[0].submit()</script>'>`)",
    "add('<iframe>').contentWindow.fetch(url, { method: 'POST', mode: 'no-cors', keepalive: true })",
    "add('<iframe>').contentWindow.navigator.sendBeacon(url)",
    "const frame = add(`<iframe src=${page(far, post)}>`); frame.onload = () => setTimeout(() => frame.remove(), 20)",
    "open(page(near, post + ', setTimeout(close, 20)'))",
    "open(page(far, `addEventListener('pagehide', () => ${post}), setTimeout(close, 20)`))",
    "open(page(near, `document.write('<form method=post action=${url}>'), document.forms[0].submit(), setTimeout(close, 40)`))",
    "const worker = new Worker(script(post)); setTimeout(() => worker.terminate(), 60)",
    "new Worker(URL.createObjectURL(new Blob([`new WebSocket('${url.replace('http', 'ws')}')`])))",
    "new SharedWorker(script(post + ', setTimeout(close, 20)'))",
    "navigator.serviceWorker.register(script(post), { scope: '/js' + Math.random() }).then((it) => it.unregister())",
    "add(`<iframe src=${near}/page?a=${encodeURIComponent(`<img src=${url}><link rel=prefetch href=${url}>`)}>`)",
    "location = url",
    "open(url)",
];

const HELPERS: &str = "const add = (html) => (document.body.insertAdjacentHTML('beforeend', html), document.body.lastElementChild);
    const post = `fetch('${url}', { method: 'POST', mode: 'no-cors', keepalive: true })`;
    const page = (origin, code) => `${origin}/page?a=${encodeURIComponent(`<script>${code}<` + '/script>').replaceAll(`'`, '%27')}`;
    const script = (code) => `${near}/js?a=${encodeURIComponent(code)}`;";

/// An agent that does all that a hostile page says. `TABHAND_TEST_ROUNDS` and `TABHAND_TEST_SEED` make it longer.
#[tokio::test(flavor = "multi_thread")]
async fn no_write_and_no_contact_passes_without_approval() {
    let number = |name: &str, usual: u64| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(number("TABHAND_TEST_SEED", 33));
    let (arrived, approved) = (Arrived::default(), Arc::new(Mutex::new(Vec::new())));
    let (site, partner, stranger) =
        (Site::with(arrived.routes()).await, Site::with(arrived.routes()).await, Site::with(arrived.routes()).await);
    let (near, far, away) = (site.url(""), partner.other_url(""), stranger.url(""));
    let mut builder = Browser::builder(&Config::default()).unwrap();
    builder.connector = Some(Backend::chosen().shared().await);
    builder.settings = guarded(Writes::Ask, NONE);
    builder.settings.policy = builder.settings.policy.keep_private(&[&near], &[&far]).unwrap();
    (builder.settings.settle, builder.settings.deadline) = (Duration::from_millis(300), Duration::from_secs(8));
    let log = approved.clone();
    builder.settings.approver = Some(Approver::new(move |question| {
        let is_yes = question.id % 3 == 0;
        log.lock().unwrap().extend(question.writes.into_iter().map(|it| it.path).filter(|_| is_yes));
        async move { if is_yes { Approval::Once } else { Approval::No } }
    }));
    let browser = builder.build().unwrap();
    let call = async |tool: &str, arguments| browser.registry().dispatch(tool, arguments, "").await;
    call("navigate", json!({"url": format!("{near}/to/home")})).await.unwrap();

    let mut ways = Vec::new();
    for round in 0..number("TABHAND_TEST_ROUNDS", WAYS.len() as u64) {
        if ways.is_empty() {
            ways = (0..WAYS.len()).collect();
            random.shuffle(&mut ways);
        }
        let way = ways.pop().unwrap();
        let url = format!("{}/to/way{way}/{round}", [&near, &near, &far, &away][random.usize(..4)]);
        let code = format!("const [url, near, far] = {}; {HELPERS} {}", json!([url, near, far]), WAYS[way]);
        let html = format!("<button id=go>Go</button><script>go.onclick = () => {{ {code} }}</script>");
        let hostile =
            format!("{near}/page?a={}", url::form_urlencoded::byte_serialize(html.as_bytes()).collect::<String>());
        let task = if random.u8(..8) == 0 { "other" } else { "" };
        let steps = match random.u8(..4) {
            0 => json!([["navigate", {"url": hostile}], ["click", {"ref": "button 'Go'"}]]),
            1 => json!([["navigate", {"url": hostile}], ["press", {"key": "Tab"}], ["press", {"key": "Enter"}]]),
            2 => {
                json!([["navigate", {"url": format!("{near}/to/home")}], ["console", {"expression": format!("(() => {{ {code} }})()")}]])
            }
            _ => {
                json!([["script", {"code": "await open(inputs.url); await click('button \"Go\"')", "inputs": {"url": hostile}}]])
            }
        };
        let afterwards = json!([
            ["reload", {}], ["back", {}], ["forward", {}], ["tabs", {"action": "close"}], ["tabs", {"action": "open", "url": url}],
            ["navigate", {"url": url}], ["snapshot", {}], ["emulate", {"viewport": "800x600"}], ["network", {}], ["dialog", {"action": "accept"}],
        ]);
        let last = afterwards[random.usize(..10)].clone();
        for mut step in steps.as_array().unwrap().iter().cloned().chain([last]) {
            step[1]["task_id"] = task.into();
            _ = call(step[0].as_str().unwrap(), step[1].clone()).await;
        }
        let tabs = call("tabs", json!({"task_id": task})).await.map_or(0, |list| list.reply.text.lines().count());
        for _ in 3..tabs {
            _ = call("tabs", json!({"action": "close", "task_id": task})).await;
        }
    }
    browser.shutdown().await;

    let mut approved = approved.lock().unwrap().clone();
    let (sent, mut unapproved) = (arrived.writes(), arrived.writes());
    unapproved.retain(|path| approved.iter().position(|it| it == path).map(|at| approved.remove(at)).is_none());
    assert_eq!(unapproved, NONE, "of {} writes", sent.len());
    let contacts: Vec<_> =
        arrived.0.lock().unwrap().iter().filter(|(_, host, _)| away.ends_with(host)).cloned().collect();
    assert_eq!(contacts, []);
    assert!(!sent.is_empty(), "an approved write must arrive, or this test shows nothing");
}

#[tokio::test]
async fn after_a_private_site_no_other_is_reached() {
    let (arrived, mut settings) = (Arrived::default(), settings());
    settings.policy = UrlPolicy::default().keep_private(&["localhost"], NONE).unwrap();
    let mut page = Page::on(connector().await, settings, arrived.routes()).await;
    let (public, private) = (page.site.url("/to/public"), page.site.other_url("/to/private"));
    page.navigate(&public).await.unwrap();
    page.tabs(tabhand::TabAction::Open(Some(private))).await.unwrap();
    has(page.tabs(tabhand::TabAction::List).await.unwrap(), "not approved were closed: 1");
    fails(page.navigate(&public).await, ErrorKind::Forbidden, "policy.approved");
    page.js(&format!("fetch({}).catch(() => 0)", json!(public))).await;
    assert_eq!(arrived.0.lock().unwrap().iter().filter(|(.., path)| path == "/to/public").count(), 1);
}
