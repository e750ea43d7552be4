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
use tabhand::{Approval, Approver, ErrorKind, Question, Settings, Then, UrlPolicy, Writes};
use tabhand_testkit::backends::{Backend, connector};

use crate::support::*;

mod hostile;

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

#[tokio::test]
async fn no_write_goes_with_a_frame_or_a_pop_up_that_ends() {
    // A browser that we did not start holds WebSockets in another way.
    for backend in [Backend::chosen(), Backend::Cloud] {
        end_busy_pages(backend).await;
    }
}

async fn end_busy_pages(backend: Backend) {
    let (arrived, mut settings) = (Arrived::default(), guarded(Writes::Ask, NONE));
    settings.approver = Some(person(&[Approval::No; 50], Duration::from_millis(800)).0);
    let mut page = Page::on(backend.shared().await, settings, arrived.routes()).await;
    let opens = [
        "const frame = document.body.appendChild(document.createElement('iframe')); frame.src = url; end = () => frame.remove()",
        "const tab = open(url); end = () => tab.close()",
    ];
    // A busy page cannot take back what is held as it ends, and goes on sending afterwards.
    let code = "<body><script>const socket = `new WebSocket('${origin}/to/socket')`;
        const post = `fetch('${origin}/to/write', { method: 'POST' }); ${socket}`; eval(post);
        const worker = new Worker(URL.createObjectURL(new Blob([`${post}; postMessage(''); setInterval(() => { ${socket} }, 5)`])));
        worker.onmessage = () => ((opener ?? parent).postMessage('', '*'), setTimeout(() => {
          for (let round = 0; round < 4; round++) {
            for (const until = Date.now() + 300; Date.now() < until; );
            eval(post), document.body.appendChild(document.createElement('iframe')).contentWindow.eval(post);
          }
        }, 20))</script>";
    let query: String = url::form_urlencoded::byte_serialize(code.as_bytes()).collect();
    let url = json!(page.site.other_url(&format!("/page?a={query}")));
    for open in opens {
        let script = format!(
            "var end; onmessage = () => setTimeout(() => (end(), go.after('Ended')), 200); go.onclick = () => {{ const url = {url}; {open} }}"
        );
        page.show(&format!("<button id=go>Go</button><script>{script}</script>")).await;
        _ = page.try_click("Go").await;
        let mut options = tabhand::WaitOptions::default();
        options.pause = Some(Duration::from_millis(1500));
        _ = page.wait(&options).await;
        has(page.whole().await, "Ended");
        assert_eq!(arrived.writes(), NONE, "{open}");
    }
}
