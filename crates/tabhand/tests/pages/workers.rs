//! Fixed responses and being offline hold for every kind of worker, whenever it started.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Path;
use axum::routing::{any, get};
use serde_json::json;
use tabhand::{EmulateOptions, Mock};
use tabhand_testkit::backends::Backend;

use crate::support::*;

/// Every kind of worker runs this. It fetches what it is sent, or passes the question to a worker of its own.
const WORKER: &str = "
    const get = (url) => url.startsWith('ws')
        ? new Promise((done) => (new WebSocket(url).onclose = () => done('closed')))
        : fetch(url).then((it) => it.text(), () => 'failed');
    const inner = location.search == '?outer' && new Worker('/worker.js');
    const answer = ({ data, ports }) => inner ? inner.postMessage(data, ports) : get(data).then((it) => ports[0].postMessage(it));
    onmessage = answer;
    self.onconnect = ({ ports }) => (ports[0].onmessage = answer);
    self.onactivate = (event) => event.waitUntil(clients.claim());
    addEventListener('fetch', (it) => it.request.url.includes('through') && it.respondWith(fetch(it.request)));";
const START: &str = "(async () => {
    window.workers = { dedicated: new Worker('/worker.js'), shared: new SharedWorker('/worker.js').port };
    const controlled = new Promise((done) => (navigator.serviceWorker.oncontrollerchange = done));
    await navigator.serviceWorker.register('/worker.js');
    await controlled;
    workers.service = navigator.serviceWorker.controller;
    const ask = (worker, url) => new Promise((done) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = ({ data }) => done(data);
        worker.postMessage(url, [port2]);
        setTimeout(done, 10000, 'silent');
    });
    // Firefox itself hangs about one in a hundred of these as they start.
    for (let tries = 0; tries < 3; tries++) {
        workers.nested = new Worker('/worker.js?outer');
        if (await ask(workers.nested, 'data:,started') != 'silent') break;
    }
    window.askAll = async (base) => {
        const answers = {};
        for (const kind in workers) answers[kind] = await ask(workers[kind], `${base}/${kind}`);
        if (!base.startsWith('ws')) answers.through = await fetch(`${base}/through`).then((it) => it.text(), () => 'failed');
        return answers;
    };
})()";

async fn all_answer(page: &mut Page, answer: &str, backend: Backend) {
    let all = json!({"dedicated": answer, "shared": answer, "service": answer, "nested": answer, "through": answer});
    assert_eq!(page.js("askAll('/data')").await, all, "{backend:?}");
}

async fn set_offline(page: &mut Page, offline: &str) {
    page.emulate(EmulateOptions::default().set("offline", offline).unwrap()).await.unwrap();
}

async fn check(backend: Backend) {
    for is_mock_first in [false, true] {
        let arrived = Arc::new(Mutex::new(Vec::new()));
        let noted = arrived.clone();
        let data = any(async move |Path(kind): Path<String>| {
            noted.lock().unwrap().push(kind);
            "real"
        });
        let script = get(async || ([("content-type", "text/javascript")], WORKER));
        let routes = Router::new().route("/worker.js", script).route("/data/{kind}", data);
        let mut page = Page::on(backend.shared().await, settings(), routes).await;
        let taken = || std::mem::take(&mut *arrived.lock().unwrap());
        let (mock, sockets) = (Mock::new("/data/*", 200, "fixed").unwrap(), "askAll(`ws://${location.host}/data`)");
        page.show("Workers").await;
        if is_mock_first {
            page.mock(mock.clone()).await.unwrap();
        }
        page.js(START).await;
        if !is_mock_first {
            all_answer(&mut page, "real", backend).await;
            page.js(sockets).await;
            assert_eq!(taken().len(), 9, "{backend:?}");
            page.mock(mock).await.unwrap();
        }
        all_answer(&mut page, "fixed", backend).await;
        page.mock(Mock::new("/data/*", 500, "broken").unwrap()).await.unwrap();
        all_answer(&mut page, "broken", backend).await;
        page.unmock().await.unwrap();
        set_offline(&mut page, "true").await;
        all_answer(&mut page, "failed", backend).await;
        page.js(sockets).await;
        assert_eq!(taken(), [""; 0], "{backend:?}");
        set_offline(&mut page, "false").await;
        all_answer(&mut page, "real", backend).await;
    }
}

#[tokio::test]
async fn on_cdp() {
    check(Backend::Cdp).await;
}

#[tokio::test]
async fn on_bidi_chromium() {
    check(Backend::WebDriverChromium).await;
}

#[tokio::test]
async fn on_bidi_firefox() {
    check(Backend::WebDriverFirefox).await;
}

#[tokio::test]
async fn in_the_cloud() {
    check(Backend::Cloud).await;
}
