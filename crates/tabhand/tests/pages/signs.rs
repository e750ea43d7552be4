//! A page that says that it is loading is waited for, and an idle one is never called busy.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::sse::{Event, Sse};
use axum::routing::get;
use futures_util::stream;
use tabhand_testkit::backends::connector;
use tokio::sync::Notify;

use crate::support::*;

const STYLE: &str =
    "<style>@keyframes turn { to { transform: rotate(360deg) } } @keyframes pulse { to { opacity: .4 } }
    .ring { display: block; width: 20px; height: 20px; border: 2px solid; animation: turn 1s linear infinite }
    .bone { display: block; width: 200px; height: 14px; background: gray; animation: pulse 1s infinite }</style>";

/// The server pushes the result a while after `/begin`, which no hook can tell from any other push.
fn pushing() -> Router {
    let begun = Arc::new(Notify::new());
    let begin = begun.clone();
    let push = async move || {
        Sse::new(stream::unfold(begun, async |begun| {
            begun.notified().await;
            tokio::time::sleep(Duration::from_millis(400)).await;
            Some((Ok::<_, std::convert::Infallible>(Event::default().data("Arrived")), begun))
        }))
    };
    Router::new().route("/push", get(push)).route("/begin", get(async move || begin.notify_waiters()))
}

#[tokio::test]
async fn a_fresh_sign_is_waited_on_in_any_language() {
    let mut page = Page::on(connector().await, settings(), pushing()).await;
    page.show(&format!(
        "{STYLE}<button id=go>Go</button><div><div id=out></div></div><script>
        new EventSource('/push').onmessage = (event) => out.textContent = event.data;
        go.onclick = () => {{ out.innerHTML = sign; fetch('/begin') }}</script>"
    ))
    .await;
    for sign in [
        "Loading editor…",
        "Wird geladen ...",
        "<p role=status>読み込み中…</p>",
        "<p aria-busy=true>Zoznam</p>",
        "<progress></progress>",
        "<i class=ring></i>",
        "<i class=bone></i>",
        "<button disabled>Envoi…</button>",
    ] {
        page.js(&format!("out.textContent = ''; window.sign = {sign:?}")).await;
        page.view().await;
        assert_eq!(page.click_on("Go").await, "clicked button \"Go\"\n+ text \"Arrived\"", "{sign}");
    }
}

#[tokio::test]
async fn a_new_page_that_says_so_is_waited_for_and_a_sign_that_stays_is_named() {
    let mut page = Page::on(connector().await, settings(), pushing()).await;
    let late = "<a href=/>Home</a><p id=out>Loading scene…</p><script>let turns = 0;
        const timer = setInterval(() => { if (++turns > 6) { out.textContent = 'Arrived'; clearInterval(timer) } }, 100)</script>";
    has(page.show(late).await, "Arrived");
    page.show(&format!("{STYLE}<button onclick='out.className = `ring`'>Go</button><i id=out></i>")).await;
    has(page.click_on("Go").await, "still busy: the page says so");

    has(page.show("<button>Go</button><progress></progress>").await, "still busy: the page says so");
    let waited = page.wait(&Default::default()).await.unwrap();
    has(&waited, "still shows a busy sign");
    lacks(waited, "still busy");
}

#[tokio::test]
async fn what_only_looks_like_a_sign_is_not_called_busy() {
    let mut page = Page::blank(settings()).await;
    for (before, after) in [
        ("<div class='table-loading-wrapper spinner'>Rows</div>", "<p class=loading>Sent</p>"),
        ("<i class=ring></i><p role=status>Loading…</p>", "Sent"),
        ("", "<h2>Loading dock</h2><p>Saving account</p>"),
        ("", "<button>Save as…</button><div><span>Select…</span><input></div><ul><li>A title that was cu…</ul>"),
        ("", "<p>Coming soon…</p>"),
        ("", "Sent<i class=ring style=display:none></i><p aria-busy=true style='margin-top: 3000px'>Far below</p>"),
        ("", "Sent<p role=progressbar style='height: 4px; animation: pulse 9s'></p>"),
    ] {
        let script = format!("go.onclick = () => {{ out.innerHTML = {after:?}; setTimeout(() => {{}}, 1200) }}");
        page.show(&format!("{STYLE}{before}<button id=go>Go</button><div id=out></div><script>{script}</script>"))
            .await;
        lacks(page.click_on("Go").await, "still busy");
    }
}
