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

fn routes() -> Router {
    use axum::http::{StatusCode, header::CONTENT_TYPE};
    let module = async || ([(CONTENT_TYPE, "text/javascript")], "export const ready = true");
    let picture = async || {
        tokio::time::sleep(Duration::from_millis(300)).await;
        ([(CONTENT_TYPE, "image/svg+xml")], "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>")
    };
    let refreshing = async || ([("refresh", "2; url=/html?body=Arrived")], Html("<p>Moving</p>"));
    Router::new()
        .route("/module.js", get(module))
        .route("/picture", get(picture))
        .route("/refreshing", get(refreshing))
        .route("/orders", axum::routing::any(async || StatusCode::CREATED))
}

/// A page whose button runs this. It changes an attribute first, so that no wait for a first change can help.
fn going(work: &str) -> String {
    format!(
        "<button id=go>Go</button><p id=out></p><script>const done = () => out.textContent = 'Arrived';
        const spin = (ms) => {{ for (const end = performance.now() + ms; performance.now() < end; ); }};
        const times = async (count, step) => {{ while (count--) await step(); done() }};
        go.onclick = async () => {{ go.dataset.used = 1; {work} }}</script>"
    )
}

#[tokio::test]
async fn work_is_followed_through_schedulers_and_the_browsers_services() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    let mut missed = Vec::new();
    for (kind, work) in [
        (
            "slices through a channel",
            "const { port1, port2 } = new MessageChannel(); let left = 120;
            port1.onmessage = () => { spin(5); --left ? port2.postMessage(0) : setTimeout(() => setTimeout(done)) }; setTimeout(() => port2.postMessage(0))",
        ),
        (
            "a port to a worker",
            "const { port1, port2 } = new MessageChannel(), code = 'onmessage = ({ ports: [port] }) => { postMessage(0); port.onmessage = () => setTimeout(() => port.postMessage(0), 300) }';
            const worker = new Worker(URL.createObjectURL(new Blob([code]))); worker.postMessage(0, [port2]);
            worker.onmessage = () => { port1.onmessage = done; port1.postMessage(0) }",
        ),
        ("posted tasks", "times(40, () => scheduler.postTask(() => spin(5), { priority: 'background' }))"),
        ("a delayed task", "scheduler.postTask(done, { delay: 300 })"),
        ("yielding", "times(40, () => (spin(5), scheduler.yield()))"),
        ("idle callbacks", "times(4, () => new Promise((next) => requestIdleCallback(next)))"),
        ("a timer with code", "setTimeout('done()', 300)"),
        ("import()", "await import('/module.js?a'); await import('/module.js?b'); done()"),
        (
            "WebAssembly",
            "await fetch('/slow'); times(6, () => WebAssembly.instantiateStreaming(new Response(new ReadableStream({ start: (it) => { it.enqueue(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
              AbortSignal.timeout(60).onabort = () => it.close() } }), { headers: { 'content-type': 'application/wasm' } })))",
        ),
        (
            "crypto.subtle",
            "const key = await crypto.subtle.importKey('raw', new Uint8Array(16), 'PBKDF2', false, ['deriveBits']);
            await crypto.subtle.deriveBits({ name: 'PBKDF2', hash: 'SHA-256', salt: new Uint8Array(8), iterations: 1e6 }, key, 256); done()",
        ),
        ("the Cache API", "await (await caches.open('a')).add('/slow?ms=300'); await caches.match('/slow?ms=300'); done()"),
        ("an image", "Object.assign(new Image(), { src: '/picture?a', onload: done })"),
        ("an image with a listener", "const image = new Image(); image.addEventListener('load', done); image.src = '/picture?b'"),
        ("an image by its attribute", "Object.assign(new Image(), { onload: done }).setAttribute('src', '/picture?d')"),
        ("a change of colour that is listened to", "go.ontransitionend = done; go.style = 'transition: color .3s; color: red'"),
        ("the end of an animation", "go.animate({ marginLeft: [0, '9px'] }, 300).onfinish = done"),
        ("decoding an image", "await Object.assign(new Image(), { src: '/picture?c' }).decode(); done()"),
        (
            "reading a file",
            "const reader = new FileReader(); reader.onload = done; reader.readAsDataURL(new Blob([new Uint8Array(3e7)]))",
        ),
        ("a blob", "await new Blob([new Uint8Array(3e7)]).text(); done()"),
        (
            "iterating a stream",
            "for await (const _ of new ReadableStream({ start: (it) => { AbortSignal.timeout(300).onabort = () => it.close() } })); done()",
        ),
        ("requests in turn to one address", "times(4, () => fetch('/slow?ms=50'))"),
        ("frames that come late", "times(6, () => (spin(120), new Promise(requestAnimationFrame)))"),
    ] {
        page.show(&going(work)).await;
        let reply = page.click_on("Go").await;
        missed.extend((reply != "clicked button \"Go\"\n+ text \"Arrived\"").then(|| format!("{kind}: {reply}")));
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[tokio::test]
async fn work_that_is_not_waited_for_is_named() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    for (work, note) in [
        ("setTimeout(done, 30000)", "a timer of 30 s is pending"),
        ("for (;;) await fetch('/slow?ms=50')", "the page keeps asking \"/slow?ms=50\""),
        ("window.sound = new Audio('/slow?ms=9000')", "the page is still loading \"/slow?ms=9000\""),
        ("setInterval(() => {}, 100)", "a timer keeps running"),
        (
            "new ReadableStream({ start: (it) => it.enqueue(1) }).pipeTo(new WritableStream())",
            "the page is still awaiting an answer",
        ),
        (
            "for await (const _ of new ReadableStream({ start: (it) => it.enqueue(1) }));",
            "a streamed answer has paused, and has not ended",
        ),
        ("setTimeout(done, 3600000); clearTimeout(setTimeout(done, 2000))", "nothing changed in view"),
        ("setTimeout(done, 4500)", "a timer of 4.5 s is pending"),
    ] {
        page.show(&going(work)).await;
        assert_eq!(page.click_on("Go").await, format!("clicked button \"Go\"\n{note}"));
    }
    has(page.wait(&WaitOptions::default()).await.unwrap(), "Arrived");
}

#[tokio::test]
async fn work_that_is_pending_in_a_frame_is_named() {
    let mut page =
        Page::of("<iframe srcdoc='<button onclick=\"setTimeout(() => {}, 4900)\">Go</button>'></iframe>").await;
    has(page.click_on("Go").await, "a timer of 4.9 s is pending");
}

#[tokio::test]
async fn a_write_or_a_logged_error_is_named_in_place_of_no_change() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    for (work, note) in [
        ("fetch('/orders', { method: 'post' })", "sent POST \"/orders\", 201"),
        ("fetch(new Request('/orders', { method: 'DELETE' }))", "sent DELETE \"/orders\", 201"),
        (
            "const request = new XMLHttpRequest(); request.open('PUT', '/orders'); request.send()",
            "sent PUT \"/orders\", 201",
        ),
        ("fetch('/orders', { method: 'POST', keepalive: true })", "sent POST \"/orders\""),
        ("navigator.sendBeacon('/orders')", "sent POST \"/orders\""),
        ("console.error('the draft was not saved')", "the page logged the error \"the draft was not saved\""),
    ] {
        page.show(&going(work)).await;
        for _ in 0..2 {
            let reply = page.click_on("Go").await;
            has(&reply, note);
            assert_eq!(reply.lines().count(), 2, "{reply}");
        }
    }
    page.show(
        "<iframe name=sink hidden></iframe><form method=post action=/orders target=sink><button>Go</button></form>",
    )
    .await;
    has(page.click_on("Go").await, "sent POST \"/orders\", 201");
    page.show(&going("fetch('/orders?access_token=' + 'k7Qp2'.repeat(6), { method: 'POST' })")).await;
    let reply = page.click_on("Go").await;
    has(&reply, "sent POST \"/orders?access_token=");
    lacks(reply, "k7Qp2");
    page.show(&going("await fetch('/orders'); console.log('read')")).await;
    has(page.click_on("Go").await, "nothing changed");
}

#[tokio::test]
async fn a_page_that_moves_on_by_itself_is_followed_or_says_so() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    has(page.show("<meta http-equiv=refresh content='1;url=/html?body=Arrived'>Moving").await, "text \"Arrived\"");
    let note = "after 2 s the page goes on to \"/html?body=Arrived\"";
    has(page.show("<meta http-equiv=Refresh content='2;url=/html?body=Arrived'>Moving").await, note);
    has(page.wait(&WaitOptions::default()).await.unwrap(), "text \"Arrived\"");
    has(page.open("/refreshing").await, note);
    has(page.wait(&WaitOptions::default()).await.unwrap(), "text \"Arrived\"");
}

#[tokio::test]
async fn the_hooks_change_nothing_that_a_page_does() {
    let probe = "(async () => {
        const seen = [], { port1, port2 } = new MessageChannel(), stop = new AbortController();
        const failure = async (work) => { try { await work() } catch (error) { seen.push(error.name) } };
        port2.postMessage('early');
        await new Promise((done) => { port1.onmessage = (event) => seen.push(event.data, event.target === port1) > 3 && done(); port2.postMessage('late') });
        await failure(() => port2.postMessage(() => {}));
        await failure(() => MessageChannel());
        await failure(() => crypto.subtle.digest('none', new Uint8Array(1)));
        await failure(() => WebAssembly.compile(new Uint8Array(1)));
        await failure(() => { const task = scheduler.postTask(() => seen.push('ran'), { signal: stop.signal }); stop.abort(); return task });
        await failure(() => new ReadableStream({ pull: (it) => it.error(new RangeError()) }).getReader().read());
        cancelIdleCallback(requestIdleCallback(() => seen.push('cancelled')));
        seen.push(await scheduler.postTask(() => 7), await navigator.locks.request('a', (lock) => lock.name));
        seen.push(await new Promise((done) => requestIdleCallback((idle) => done(typeof idle.timeRemaining()))));
        seen.push(await new Promise((done) => setTimeout((...given) => done(given), 0, 1, 2)));
        seen.push(await new Promise((done) => { onmessage = (event) => done(event.source === window); postMessage(0) }));
        class Own extends MessageChannel {}
        const setter = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, 'src').set;
        seen.push(new Own() instanceof Own, new MessageChannel().constructor === MessageChannel, Object.keys(SubtleCrypto.prototype));
        return seen.concat([MessageChannel, setter, port1.postMessage, caches.open, WebAssembly.compile].map((it) => `${it.name} ${it.length} ${it}`));
    })()";
    let mut seen = Vec::new();
    for has_hooks in [true, false] {
        let mut settings = settings();
        settings.page_hooks = has_hooks;
        let mut page = Page::blank(settings).await;
        page.show("<p>Probe</p>").await;
        seen.push(page.js(probe).await);
    }
    has(&seen[0], "DataCloneError");
    assert_eq!(seen[0], seen[1]);
}
