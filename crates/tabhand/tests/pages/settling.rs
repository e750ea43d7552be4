//! An action waits for its own work, and for no other.

use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use tabhand::{ErrorKind, WaitOptions};
use tabhand_testkit::backends::connector;

use crate::support::*;

#[tokio::test]
async fn the_reply_holds_what_the_action_caused() {
    let mut page = Page::blank(settings()).await;
    for (kind, work) in [
        (
            "a debounce, a fetch and a frame",
            "setTimeout(async () => { await (await fetch('/slow?ms=300')).text(); requestAnimationFrame(done) }, 400)",
        ),
        ("two requests in turn", "fetch('/slow?ms=200&body=a').then(() => fetch('/slow?ms=200&body=b')).then(done)"),
        (
            "XMLHttpRequest",
            "const request = new XMLHttpRequest(); request.onload = () => setTimeout(done, 200); request.open('GET', '/slow?ms=200'); request.send()",
        ),
        ("an interval used as a debounce", "const timer = setInterval(() => { clearInterval(timer); done() }, 300)"),
        (
            "a script that loads late",
            "document.head.append(Object.assign(document.createElement('script'), { src: '/slow?ms=400&body=0', onload: done, onerror: done }))",
        ),
        ("a fade", "out.textContent = 'Arrived'; out.animate({ opacity: [0, 0, 1] }, 400)"),
        (
            "a scheduler's message",
            "const { port1, port2 } = new MessageChannel(); port1.onmessage = () => fetch('/slow?ms=200').then(done); port2.postMessage(0)",
        ),
        ("a long timer behind a busy sign", "out.textContent = 'Loading…'; setTimeout(done, 1500)"),
    ] {
        page.show(&format!("<button id=go>Go</button><p id=out></p><script>const done = () => out.textContent = 'Arrived'; go.onclick = () => {{ {work} }}</script>")).await;
        let reply = page.click_on("Go").await;
        assert_eq!(reply, "clicked button \"Go\"\n+ text \"Arrived\"", "{kind}");
    }
    has(page.show("<p id=out></p><script>onload = () => fetch('/slow?ms=300').then(() => out.textContent = 'Arrived')</script>").await, "Arrived");
}

#[tokio::test]
async fn polling_tickers_loops_and_stuck_images_are_not_waited_for() {
    let mut page =
        Page::on(connector().await, settings(), Router::new().route("/never", get(std::future::pending::<()>))).await;
    let noise = "new Image().src = '/never?' + Math.random(); setInterval(() => tick.textContent = Math.random(), 10);
        (async () => { for (let n = 0; ; n++) await fetch('/slow?ms=50&body=' + n) })();
        (function again() { setTimeout(again, 100) })(); (function draw() { requestAnimationFrame(draw) })();
        tick.animate({ rotate: ['0deg', '9deg'] }, { duration: 300, iterations: Infinity }); setTimeout(() => log('late'), 60000)";
    let opened = page
        .show(&format!("<p id=tick></p><button id=go>Go</button><script>(go.onclick = () => {{ {noise} }})()</script>"))
        .await;
    lacks(opened, "still busy");
    lacks(page.click_on("Go").await, "still busy");
}

#[tokio::test]
async fn when_time_runs_out_the_reply_says_what_is_pending_and_wait_does_the_rest() {
    let (release, released) = tokio::sync::watch::channel(false);
    let held = get(move || {
        let mut released = released.clone();
        async move { Html(released.wait_for(|is_released| *is_released).await.map(|_| "Report ready").unwrap()) }
    });
    let mut settings = settings();
    settings.settle = Duration::from_millis(500);
    let mut page = Page::on(connector().await, settings, Router::new().route("/held", held)).await;
    page.show("<button onclick='out.textContent = `Working`; fetch(`/held`).then((r) => r.text()).then((text) => out.textContent = text)'>Go</button><p id=out></p>").await;
    assert_eq!(
        page.click_on("Go").await,
        "clicked button \"Go\"\nstill busy: the request \"/held\"\n+ text \"Working\""
    );

    let mut options = WaitOptions::default();
    (options.text, options.gone, options.timeout) =
        (Some("report READY".into()), Some("Working".into()), Some(Duration::from_millis(100)));
    fails(page.wait(&options).await, ErrorKind::Timeout, "does not show");
    options.timeout = Some(Duration::from_secs(30));
    let (reply, ()) = tokio::join!(page.wait(&options), async { release.send(true).unwrap() });
    has(reply.unwrap(), "~ text \"Report ready\"");
}

#[tokio::test]
async fn without_hooks_requests_are_still_waited_for() {
    let mut settings = settings();
    settings.page_hooks = false;
    let mut page = Page::blank(settings).await;
    page.show("<button onclick='fetch(`/slow?ms=300`).then(() => this.after(`Arrived`))'>Go</button>").await;
    has(page.click_on("Go").await, "Arrived");
}

#[tokio::test]
async fn a_look_after_an_expression_sees_what_its_scrolling_caused() {
    let mut page = Page::of("<p id=at style='position: fixed'></p><div style='height: 9000px'></div><script>onscroll = () => at.textContent = `At ${scrollY}`</script>").await;
    for top in (100..=1000).step_by(100) {
        page.js(&format!("scrollTo(0, {top})")).await;
        has(page.view().await, &format!("\"At {top}\""));
    }
}
