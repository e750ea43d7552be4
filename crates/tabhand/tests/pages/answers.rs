//! Results that come by a message, a stream or a scripted animation, and prompts of the browser's own.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::WebSocketUpgrade;
use axum::routing::get;
use futures_util::stream;
use tabhand::TabAction;
use tabhand_testkit::backends::connector;
use tokio::time::sleep;

use crate::support::*;

fn routes() -> Router {
    let echo = async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket| {
            while let Some(Ok(message)) = socket.recv().await {
                sleep(Duration::from_millis(300)).await;
                _ = socket.send(message).await;
            }
        })
    };
    let endless = async || {
        Body::from_stream(stream::unfold((), async |()| {
            sleep(Duration::from_millis(50)).await;
            Some((Ok::<_, Infallible>("word "), ()))
        }))
    };
    let late = async || sleep(Duration::from_millis(1600)).await;
    let file = async || ([("content-disposition", "attachment; filename=late.csv")], "a,b");
    Router::new()
        .route("/echo", get(echo))
        .route("/endless", get(endless))
        .route("/late", get(late))
        .route("/late.csv", get(file))
}

#[tokio::test]
async fn the_answer_of_a_worker_or_a_socket_is_in_the_reply() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    page.show(
        "<button onclick='worker.postMessage(0)'>Work</button><button onclick='socket.send(`Echo`)'>Send</button><p id=out></p>
        <script>const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(() => postMessage(`Sum`), 300)'])));
        const socket = new WebSocket(`ws://${location.host}/echo`); socket.onmessage = worker.onmessage = (event) => out.textContent = event.data</script>",
    )
    .await;
    has(page.click_on("\"Work").await, "\"Sum\"");
    has(page.click_on("\"Send").await, "\"Echo\"");
    assert_eq!(page.js("socket instanceof WebSocket && socket.constructor == WebSocket && WebSocket.OPEN").await, 1);
}

#[tokio::test]
async fn an_answer_that_is_still_streaming_says_so() {
    let mut settings = settings();
    settings.settle = Duration::from_secs(2);
    let mut page = Page::on(connector().await, settings, routes()).await;
    page.show(
        "<button id=ask>Ask</button><p id=out></p><script>ask.onclick = async () => {
          for (const reader = (await fetch('/endless')).body.getReader(); ;) out.append(new TextDecoder().decode((await reader.read()).value)) }</script>",
    )
    .await;
    has(page.click_on("\"Ask").await, "still busy: an answer is still streaming");
}

#[tokio::test]
async fn an_animation_by_an_interval_and_an_app_in_a_custom_element_are_waited_for() {
    let mut page = Page::of(
        "<shop-app id=app></shop-app><script src='/html?body='></script>
        <script>setTimeout(() => { app.innerHTML = '<button id=fade>Fade</button><p id=panel>Panel</p>';
          fade.onclick = () => { const start = Date.now(), timer = setInterval(() => { panel.style.marginTop = `${(Date.now() - start) / 10}px`;
            if (Date.now() - start > 900) { clearInterval(timer); panel.remove() } }, 13) } }, 1500)</script>",
    )
    .await;
    has(&page.opened, "button \"Fade\"");
    has(page.click_on("\"Fade").await, "- text \"Panel\"");
}

#[tokio::test]
async fn a_download_through_a_blank_tab_ends_on_its_opener() {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = settings();
    settings.download_dir = Some(folder.path().into());
    let mut page = Page::on(connector().await, settings, routes()).await;
    page.show("<button id=get>Export</button><script>get.onclick = async () => { const tab = open(); await fetch('/late'); tab.location = location.origin + '/late.csv' }</script>").await;
    has(page.click_on("\"Export").await, "late.csv\" (3 bytes)");
    let tabs = page.tabs(TabAction::List).await.unwrap().text;
    assert!(tabs.starts_with("tab 1 ") && tabs.ends_with("[current]") && tabs.lines().count() == 1, "{tabs}");
}

#[tokio::test]
async fn the_browsers_own_prompts_are_named_and_leave_the_page_usable() {
    let mut page = Page::of(
        "<a href='tel:+100'>Call</a> <button onclick='location = `meet://room`'>Join</button> <button onclick=log(1)>Next</button>
        <button onclick='navigator.credentials.get({ publicKey: { challenge: new Uint8Array(9) } }).catch((error) => log(error.name))'>Key</button>",
    )
    .await;
    let prompts = async {
        for (control, note) in [
            ("\"Call", "\"tel:+100\" is a link for another program"),
            ("\"Join", "another program"),
            ("\"Key", "asked for a passkey"),
        ] {
            has(page.click_on(control).await, note);
            page.click_on("\"Next").await;
        }
        assert_eq!(page.log().await, "1,1,NotAllowedError,1");
    };
    fails_on_firefox("a script that opens a link for another program times out", prompts).await;
}

#[tokio::test]
async fn the_answer_to_a_form_that_reloads_itself_stays_usable() {
    let answer = async || {
        axum::response::Html(
            "<button onclick='location.reload()'>Again</button><button onclick='this.append(`!`)'>Next</button>",
        )
    };
    let mut page =
        Page::on(connector().await, settings(), Router::new().route("/order", axum::routing::post(answer))).await;
    page.show("<form method=post action=/order><button>Order</button></form>").await;
    page.click_on("\"Order").await;
    page.click_on("\"Again").await;
    has(page.click_on("\"Next").await, "Next!");
}
