use std::path::Path;

use serde_json::json;
use tabhand_backend::{Connector, Event};
use tabhand_cloud::{CloudConnector, CloudOptions, Provider};
use tabhand_testkit::cloud::{Fault, KEY, PROJECT, SIGNING_KEY, StandIn};
use tabhand_testkit::probe::{Probe, eventually};
use tabhand_testkit::site::Site;
use tokio::process::Command;

use crate::{connector, kept_alive};

#[tokio::test]
async fn region_and_proxies_are_sent_as_documented() {
    let external =
        json!([{"type": "external", "server": "http://proxy.test:3128", "username": "ada", "password": "p@ss"}]);
    let cases: [(fn(&mut CloudOptions), _); 3] = [
        (|options| options.proxies = true, json!(true)),
        (
            |options| options.proxy_country = Some("de".into()),
            json!([{"type": "browserbase", "geolocation": {"country": "DE"}}]),
        ),
        (|options| options.proxy = Some("ada:p%40ss@proxy.test:3128".into()), external),
    ];
    for (adjust, proxies) in cases {
        let cloud = StandIn::start().await;
        cloud.inject([Fault::Refuse(402)]);
        let connector = connector(&cloud, Provider::Browserbase, |options| {
            options.region = Some("EU-central-1".into());
            adjust(options);
        });
        assert!(Probe::refusal(&connector).await.contains("402"));
        let body = &cloud.creates()[0];
        assert_eq!(
            json!([body["projectId"], body["region"], body["proxies"]]),
            json!([PROJECT, "eu-central-1", proxies])
        );
    }
}

#[tokio::test]
async fn a_context_keeps_the_login_and_serves_one_session_at_a_time() {
    let (cloud, site) = (StandIn::start().await, Site::start().await);
    let connector = connector(&cloud, Provider::Browserbase, |options| options.context_id = Some(cloud.new_context()));
    let mut first = Probe::open(&connector).await;
    first.visit(&site.page("<script>document.cookie = 'user=ada; max-age=999'</script>")).await;
    assert!(Probe::refusal(&connector).await.contains("one task at a time"));
    first.backend.close().await.unwrap();

    let mut second = Probe::open(&connector).await;
    second.visit(&site.page("")).await;
    assert_eq!(second.value("document.cookie").await, "user=ada");
}

#[tokio::test]
async fn a_kept_alive_session_goes_on_in_the_same_page_after_its_connection_drops() {
    let (cloud, site) = (StandIn::start().await, Site::start().await);
    let mut probe = Probe::open(&kept_alive(&cloud)).await;
    probe
        .visit(&site.page("<iframe src='{{OTHER_SITE}}/html?body=far'></iframe><script>draft = 'unsaved'</script>"))
        .await;
    for _ in 0..2 {
        let (backend, frame) = (probe.backend.clone(), probe.tab.frame());
        let wait = "new Promise((done) => (globalThis.held = done, console.log('waiting')))";
        let call = tokio::spawn(async move { backend.call(&frame, "", wait).await });
        probe.event(|event| matches!(event, Event::Console { .. }).then_some(())).await;
        cloud.cut_connections();
        call.await.unwrap().expect_err("a call under way is not repeated");

        assert_eq!(probe.value("draft").await, "unsaved");
        assert_eq!(probe.backend.call(&probe.tab.frame(), "", "1").await.unwrap(), "1");
        let frame = probe.backend.reveal(&probe.tab.frame()).await.unwrap().remove(0).unwrap();
        assert_eq!(probe.backend.call(&frame, "", "document.body.textContent").await.unwrap(), "far");
        let events: Vec<_> = std::iter::from_fn(|| probe.events.try_recv().ok()).collect();
        // The request for the page's icon may be told at any time.
        let is_request = |event: &Event| matches!(event, Event::Network { .. });
        assert!(events.iter().all(is_request), "nothing is reported twice: {events:?}");
    }
    probe.visit(&site.page("next")).await;
    assert_eq!((cloud.creates().len(), probe.value("innerWidth").await), (1, json!(1280)));
}

#[tokio::test]
async fn the_live_view_shows_the_tab_in_use() {
    let cloud = StandIn::start().await;
    let probe = Probe::open(&kept_alive(&cloud)).await;
    let second = probe.backend.open_tab().await.unwrap();
    for tab in [&second, &probe.tab] {
        probe.backend.activate_tab(tab).await.unwrap();
        let view = probe.backend.live_view_url().await.unwrap().unwrap();
        assert!(view.ends_with(&format!("/page/{}", tab.0)), "{view}");
    }
}

#[tokio::test]
async fn an_idle_socket_gets_a_command_well_within_ten_minutes() {
    let cloud = StandIn::start().await;
    let _probe = Probe::open(&kept_alive(&cloud)).await;
    let before = cloud.commands().len();
    eventually("a heartbeat came", || cloud.commands()[before..].iter().any(|method| method == "Browser.getVersion"))
        .await;
}

/// The client is a process of its own, since variables and trusted roots belong to a process.
#[tokio::test]
async fn the_usual_variables_lead_over_tls_and_no_log_holds_a_secret() {
    const ROLE: &str = "TABHAND_TEST_CLOUD_CLIENT";
    if std::env::var_os(ROLE).is_some() {
        tracing_subscriber::fmt().with_env_filter("debug,tabhand=trace").init();
        let probe = Probe::open(&CloudConnector::new(CloudOptions::default())).await;
        assert_eq!(probe.value("6 * 7").await, 42);
        return probe.backend.close().await.unwrap();
    }
    let cloud = StandIn::start_tls().await;
    let untrusting = Probe::refusal(&connector(&cloud, Provider::Browserless, |_| {})).await;
    assert!(untrusting.contains("certificate") && cloud.creates().is_empty(), "{untrusting}");

    cloud.inject([Fault::Refuse(500)]);
    let name = "browserbase::the_usual_variables_lead_over_tls_and_no_log_holds_a_secret";
    let mut client = Command::new(std::env::current_exe().unwrap());
    let output = client.args(["--exact", name, "--nocapture"]).env(ROLE, "1").envs(cloud.env()).output().await.unwrap();
    let log = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && log.contains("Runtime.evaluate"), "{log}");
    assert!(!log.contains(KEY) && !log.contains(SIGNING_KEY), "{log}");
    assert_eq!(cloud.creates()[1]["projectId"], PROJECT);
}

#[tokio::test]
async fn the_official_sdk_accepts_the_stand_in() {
    let cloud = StandIn::start_tls().await;
    cloud.inject([Fault::Refuse(429)]);
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cloud/browserbase.mjs");
    let output = Command::new("node").arg(script).envs(cloud.env()).output().await.expect("Node is installed");
    assert!(output.status.success(), "(after `npm ci`?) {}", String::from_utf8_lossy(&output.stderr));
    assert_eq!((cloud.creates().len(), cloud.running()), (2, 0));
}

#[tokio::test]
async fn the_live_test_passes_on_the_stand_in() {
    let cloud = StandIn::start().await;
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["--ignored", "--exact", "browserbase::live"]).env_remove("TABHAND_CLOUD_PROVIDER").envs(cloud.env());
    let output = test.output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    assert_eq!((cloud.creates().len(), cloud.running()), (1, 0));
}

#[tokio::test]
#[ignore = "starts a paid session: needs BROWSERBASE_API_KEY, or TABHAND_CLOUD_PROVIDER and that provider's key"]
async fn live() {
    let mut options = CloudOptions::default();
    options.provider =
        std::env::var("TABHAND_CLOUD_PROVIDER").map_or(Provider::Browserbase, |name| name.parse().unwrap());
    let connector = CloudConnector::new(options);
    let mut probe = Probe::open(&connector).await;
    probe.visit("data:text/html,<input type=file>").await;
    let file = probe.folder.path().join("sent.txt");
    std::fs::write(&file, "up").unwrap();
    probe.backend.set_files(&probe.tab.frame(), &[file]).await.unwrap();
    assert_eq!(probe.value("document.querySelector('input').files[0].text()").await, "up");
    if probe.backend.capabilities().download {
        probe
            .value("Object.assign(document.createElement('a'), { href: 'data:,down', download: 'got.txt' }).click()")
            .await;
        let file =
            probe.event(|event| if let Event::DownloadEnded { file, .. } = event { Some(file) } else { None }).await;
        assert_eq!(std::fs::read_to_string(file.unwrap()).unwrap(), "down");
    }
    probe.backend.live_view_url().await.unwrap();
    probe.backend.close().await.unwrap();
    connector.shutdown().await;
}
