//! What no task reaches: a name that leads to a guarded address, a driver's port, and a socket that a list forbids.
//!
//! Every name here ends in `localhost`, so a guard that fails lets a request through to the test's own server only.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, RawQuery};
use axum::response::{Html, Redirect};
use axum::routing::{any, get};
use tabhand::backend::{Connector, Door};
use tabhand::{ClickOptions, ErrorKind, Settings, UrlPolicy};
use tabhand_cdp::{CdpConnector, CdpOptions};
use tabhand_testkit::backends::Backend;
use tabhand_testkit::chromium::Chromium;
use tabhand_testkit::probe::eventually;
use tabhand_webdriver::{WebDriverConnector, WebDriverOptions};

use crate::support::*;

const STAND_IN: IpAddr = IpAddr::V4(Ipv4Addr::new(127, 0, 0, 2));
const NONE: &[&str] = &[];

type Log = Arc<Mutex<BTreeSet<String>>>;

fn resolving(policy: UrlPolicy, asked: &Log) -> Settings {
    let (mut settings, asked) = (settings(), asked.clone());
    let resolver = move |name: &str| {
        asked.lock().unwrap().insert(name.into());
        [Ipv4Addr::LOCALHOST.into()].into_iter().chain(name.contains("guarded").then_some(STAND_IN)).collect()
    };
    settings.policy = policy.resolving(resolver, STAND_IN);
    settings
}

async fn logging(connector: Arc<dyn Connector>, settings: Settings) -> (Page, Log) {
    let arrived = Log::default();
    let noted = arrived.clone();
    let note = any(async move |Path(way): Path<String>| {
        noted.lock().unwrap().insert(way);
        Html("Arrived")
    });
    let redirect = get(async |RawQuery(to): RawQuery| Redirect::to(&to.unwrap()));
    let routes = Router::new().route("/to/{*way}", note).route("/redirect", redirect);
    (Page::on(connector, settings, routes).await, arrived)
}

#[tokio::test]
async fn a_name_that_leads_to_a_guarded_address_is_refused() {
    for backend in Backend::ALL.iter().copied() {
        let asked = Log::default();
        let (mut page, arrived) = logging(backend.connector().await, resolving(UrlPolicy::default(), &asked)).await;
        let base = page.site.url("/to");
        let at = |name: &str| format!("{}/{name}", base.replace("127.0.0.1", &format!("{name}.localhost")));
        page.show("<img src='/to/own'><img src='{{OTHER_SITE}}/to/own'>").await;
        assert!(asked.lock().unwrap().is_empty(), "loopback needs no look-up");
        fails(page.navigate(&at("guarded")).await, ErrorKind::Forbidden, "leads to a link-local address");
        if matches!(backend, Backend::Cdp | Backend::WebDriverChromium | Backend::WebDriverFirefox) {
            let redirect = page.site.url(&format!("/redirect?{}", at("1guarded")));
            fails(page.navigate(&redirect).await, ErrorKind::Forbidden, "leads to a link-local address");
            page.show(&format!("<iframe src='{}'></iframe><a href='{}'>Link</a>", at("guarded2"), at("lguarded")))
                .await;
            for name in ["x.guarded", "plain"] {
                page.js(&format!("fetch('{}', {{ mode: 'no-cors' }}).then(() => 1, () => 0)", at(name))).await;
            }
            assert!(arrived.lock().unwrap().remove("plain"), "{backend:?}");
            let mut in_new_tab = ClickOptions::default();
            in_new_tab.modifiers = vec!["Control".into()];
            _ = page.click("link \"Link\"", &in_new_tab).await;
        }
        assert_eq!(*arrived.lock().unwrap(), ["own".to_owned()].into(), "{backend:?}");
    }
}

#[tokio::test]
async fn only_its_address_in_the_allow_list_opens_such_a_host_and_a_proxy_resolves_for_itself() {
    let (asked, policy) = (Log::default(), UrlPolicy::new(&["guarded.localhost", "127.0.0.2/to/it"], NONE).unwrap());
    let (mut page, _) = logging(Backend::Cdp.connector().await, resolving(policy, &asked)).await;
    let (url, unnamed) = (page.site.url("/to/it"), page.site.url("/to/more"));
    has(page.navigate(&url.replace("127.0.0.1", "guarded.localhost")).await.unwrap(), "Arrived");
    fails(page.navigate(&unnamed.replace("127.0.0.1", "guarded.localhost")).await, ErrorKind::Forbidden, "link-local");

    let (asked, mut options) = (Log::default(), CdpOptions::default());
    options.proxy = Some(page.site.url(""));
    let mut task = tabhand::Task::new(Arc::new(CdpConnector::new(options)), resolving(UrlPolicy::default(), &asked));
    has(task.navigate(&url.replace("127.0.0.1", "plain.localhost")).await.unwrap(), "Arrived");
    assert!(asked.lock().unwrap().is_empty());
}

#[tokio::test]
async fn no_task_reaches_a_port_at_which_a_browser_is_driven() {
    let (running, mut options) = (Chromium::start().await, CdpOptions::default());
    options.url = Some(running.url());
    let mut connectors: Vec<(Arc<dyn Connector>, usize, bool)> = vec![(Arc::new(CdpConnector::new(options)), 1, true)];
    let mut options = CdpOptions::default();
    options.args = vec!["--remote-debugging-port=0".into()];
    connectors.push((Arc::new(CdpConnector::new(options)), 1, true));
    for (backend, ports, can_filter) in [
        (Backend::WebDriverChromium, 4, true),
        (Backend::WebDriverFirefox, 4, true),
        (Backend::ClassicChromium, 4, false),
        (Backend::WebKit, 2, false),
    ] {
        connectors.push((backend.connector().await, ports, can_filter));
    }
    for (connector, count, can_filter) in connectors {
        let settings = settings();
        let mut page = Page::on(connector.clone(), settings.clone(), Router::new()).await;
        page.show("First").await;
        let mut later = tabhand::Task::new(connector.clone(), settings.clone());
        later.navigate("about:blank").await.unwrap();
        let port = |door| if let Door::Driver(port) = door { port } else { panic!("{door:?}") };
        let ports: BTreeSet<_> = settings.policy.doors().all().into_iter().map(port).collect();
        assert_eq!(ports.len(), count);
        for port in ports {
            let url = format!("http://localhost:{port}/status");
            fails(page.navigate(&url).await, ErrorKind::Forbidden, "where a browser is driven");
            if can_filter {
                assert_eq!(page.js(&format!("fetch('{url}', {{ mode: 'no-cors' }}).then(() => 1, () => 0)")).await, 0);
            }
        }
        connector.shutdown().await;
    }
}

#[tokio::test]
async fn a_list_holds_websockets_where_there_is_no_gate() {
    let (running, mut attached) = (Chromium::start().await, CdpOptions::default());
    attached.url = Some(running.url());
    // A rule for hosts rules the gate out, as a proxy or a Grid does.
    let mut driven = WebDriverOptions::default();
    driven.args = vec!["--host-resolver-rules=MAP unused.localhost 127.0.0.1".into()];
    let connectors: [Arc<dyn Connector>; 3] = [
        Arc::new(CdpConnector::new(attached)),
        Arc::new(WebDriverConnector::new(driven)),
        Backend::Cloud.connector().await,
    ];
    for (number, connector) in connectors.into_iter().enumerate() {
        let mut settings = settings();
        settings.policy = UrlPolicy::new(&["127.0.0.1", "http://*.a.localhost/to/open"], &["*/to/denied"]).unwrap();
        let (mut page, arrived) = logging(connector, settings).await;
        page.show("Sockets").await;
        let try_all = "const all = (way, port) => Promise.all(
                ['127.0.0.1/own', '127.0.0.1/denied', 'localhost/other', 'x.a.localhost/open', 'a.localhost/opened']
                    .map((it) => `ws://${it.replace('/', `:${port}/to/`)}/${way}`)
                    .map((url) => new Promise((done) => (new WebSocket(url).onclose = () => done()))))
                .then(() => typeof WebTransport + typeof RTCPeerConnection);";
        let expression = format!(
            "(async () => {{ {try_all}
                const source = `(${{all}})('worker', ${{location.port}}).then(postMessage)`;
                const worker = new Worker(URL.createObjectURL(new Blob([source])));
                return [await new Promise((done) => (worker.onmessage = (it) => done(it.data))), await all('page', location.port)];
            }})()"
        );
        assert_eq!(page.js(&expression).await, serde_json::json!(["undefinedundefined", "undefinedundefined"]));
        let allowed = ["open/page", "open/worker", "own/page", "own/worker"].map(String::from);
        eventually("the allowed sockets arrive", || arrived.lock().unwrap().len() >= allowed.len()).await;
        assert_eq!(*arrived.lock().unwrap(), allowed.into(), "connector {number}");
    }
}
